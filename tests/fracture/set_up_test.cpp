// Courses, parts, cut-outs, chips, detail and the fill of a building.
#include "fracture/test_meshes.h"

#include "core/algebra.h"
#include "geometry/convex_hull.h"

#include <spall/builder.h>

#include <gtest/gtest.h>

namespace spall::testing {
namespace {

Vec3 sides_of(const Piece& piece) { return extent(bounds_around(piece.mesh->positions)); }

double volume_named(const Asset& asset, std::string_view name) {
    return sum_of(pieces_named(asset, name), [&](std::uint32_t i) { return volume_of(*asset.pieces[i].mesh); });
}

std::vector<std::uint32_t> triangles_from(std::uint32_t first, std::uint32_t count) {
    return tabulated(count, [&](std::uint32_t i) { return first + i; });
}

TEST(Courses, BricksLieInRunningBondWithMortar) {
    const Asset wall =
        *fracture(gridded_box({0, 0, 0}, {2, 0.6, 0.1}),
                  {.material = materials::brick, .pattern = Pattern::bricks, .unit = UnitSize{0.25, 0.1}});
    EXPECT_EQ(faults_of(wall), "");
    // Eight whole bricks, and then seven between two halves.
    EXPECT_EQ(wall.pieces.size(), 3U * (8 + 9));
    for (const Piece& brick : wall.pieces) {
        const Vec3 middle = brick.pose.position;
        const int course = int(middle.y / 0.1);
        const bool is_half = course % 2 == 1 && std::abs(middle.x - 1) > 0.9;
        EXPECT_LT(length(sides_of(brick) - Vec3{is_half ? 0.125 : 0.25, 0.1, 0.1}), 1e-9);
        if (!is_half) {
            EXPECT_NEAR(std::remainder(middle.x - (course % 2 == 0 ? 0.125 : 0), 0.25), 0, 1e-9);
        }
    }
    EXPECT_NEAR(bonded_area(wall), 5 * 2 * 0.1 + 3 * (7 + 8) * 0.01, 1e-9);
    for (const Bond& bond : wall.bonds) EXPECT_TRUE(wall.materials[bond.material.value()] == materials::mortar);
    EXPECT_FALSE(
        fracture(gridded_box({0, 0, 0}, {9, 9, 9}), {.pattern = Pattern::bricks, .unit = UnitSize{0.003, 0.001}}));
}

TEST(Courses, ASillInABedJointLeavesNoFilm) {
    const Mesh sides = joined(gridded_box({0, 0.3, 0}, {0.5, 0.7, 0.1}), gridded_box({1.5, 0.3, 0}, {2, 0.7, 0.1}));
    const Mesh wall =
        joined(joined(gridded_box({0, 0, 0}, {2, 0.3, 0.1}), gridded_box({0, 0.7, 0}, {2, 1, 0.1})), sides);
    const Asset asset = *fracture(wall, {.pattern = Pattern::bricks, .unit = UnitSize{0.25, 0.1}});
    EXPECT_EQ(faults_of(asset), "");
    for (const Piece& brick : asset.pieces) {
        const Vec3 size = sides_of(brick);
        EXPECT_NEAR(volume_of(*brick.mesh), size.x * size.y * size.z, 1e-7);
    }
}

TEST(Courses, PlanksRunAlongEachWallAndThroughItsThickness) {
    const Mesh corner = joined(gridded_box({0, 0, 0}, {6, 1.5, 0.2}), gridded_box({0, 0, 0}, {0.2, 1.5, 6}));
    const Asset fence =
        *fracture(corner, {.material = materials::wood, .pattern = Pattern::planks, .unit = UnitSize{1.8, 0.15}});
    EXPECT_EQ(faults_of(fence), "");
    for (const Piece& plank : fence.pieces) {
        if (largest(sides_of(plank)) < 0.5) continue;
        const int along = plank.pose.position.x > plank.pose.position.z ? 0 : 2;
        EXPECT_EQ(plank.grain[along], 1);
        EXPECT_NEAR(sides_of(plank).y, 0.15, 1e-6);
        // One that reaches the corner takes the first squares of the other wall along.
        const bool at_corner = plank.pose.position[along] + bounds_around(plank.mesh->positions).low[along] < 0.2;
        EXPECT_NEAR(sides_of(plank)[2 - along], at_corner && along == 0 ? 0.3 : 0.2, 1e-6);
    }
}

TEST(Courses, TileAnySolidInAboutAsManyPiecesAsAsked) {
    Random random(21);
    for (int trial = 0; trial < 24; ++trial) {
        const Vec3 size = random.in_box({1, 0.2, 0.2}, {4, 3, 3});
        const Mesh block = gridded_box({0, 0, 0}, size);
        const std::array shapes{block,
                                gridded_box({0, 0, 0}, scaled(size, {1, 1, 0.2})),
                                ball(1, 6),
                                torus(1, 0.4, 8),
                                joined(block, flipped(gridded_box(size * 0.1, size * 0.9))),
                                transformed(block, to_matrix(random.rotation()))};
        const Mesh& mesh = shapes[trial % shapes.size()];
        const Pattern pattern = trial / shapes.size() % 2 == 0 ? Pattern::bricks : Pattern::planks;
        const int pieces = int(trial % 5 == 0 ? random.uniform(8, 30) : random.uniform(40, 120));
        const Asset asset = *fracture(mesh, {.pieces = pieces, .pattern = pattern});
        EXPECT_EQ(faults_of(asset), "") << trial;
        EXPECT_NEAR(volume_of(asset), volume_of(mesh), 1e-9) << trial;
        EXPECT_NEAR(double(asset.pieces.size()), pieces, 0.051 * pieces) << trial;
    }
}

TEST(Parts, TheSmallerKeepsItsShapeAndIsBondedOverAllThatTouches) {
    Random random(5);
    for (int trial = 0; trial < 6; ++trial) {
        const Vec3 low = random.in_box({0.2, 0.2, 0.1}, {0.6, 0.6, 0.4}),
                   high = random.in_box({1, 1, 0.7}, {1.8, 1.8, 0.9});
        const Vec3 size = high - low;
        const Mat3 turn = to_matrix(trial == 0 ? Quat{} : random.rotation());
        const Mesh mesh = transformed(joined(gridded_box({0, 0, 0}, {2, 2, 0.5}), gridded_box(low, high)), turn);
        const std::array parts{MeshPart{"lamp", triangles_from(12, 12), {.pieces = 5, .material = materials::glass}}};
        const Asset asset = *fracture(mesh, {.pieces = 15, .material = materials::brick}, parts);
        EXPECT_EQ(faults_of(asset), "");
        const double sunk = 0.5 - low.z;
        EXPECT_NEAR(volume_named(asset, "lamp"), size.x * size.y * size.z, 1e-9);
        EXPECT_NEAR(volume_of(asset), 2 + size.x * size.y * (size.z - sunk), 1e-5);
        const auto is_glass = [&](std::uint32_t piece) {
            return asset.materials[asset.pieces[piece].material] == materials::glass;
        };
        const double seam = sum_of(
            asset.bonds, [&](const Bond& bond) { return is_glass(bond.a) != is_glass(bond.b) ? bond.patch.area : 0; });
        EXPECT_NEAR(seam, size.x * size.y + 2 * sunk * (size.x + size.y), 2e-3);
        EXPECT_TRUE(std::ranges::all_of(pieces_named(asset, "lamp"), is_glass));
    }
}

TEST(Cutouts, AConcaveOutlineComesOutAsOnePieceOfItsArea) {
    const Cutout ell{{{{0, 0}, {0, 0.8}, {0.3, 0.8}, {0.3, 0.3}, {0.8, 0.3}, {0.8, 0}}},
                     {{1, 0.4, 7}, rotation_about({0, 0, 1}, 0.5)}};
    const Asset asset = *fracture(gridded_box({0, 0, 0}, {2, 2, 0.1}), {.pieces = 20, .cutout = ell});
    EXPECT_EQ(faults_of(asset), "");
    const std::vector<std::uint32_t> inside = pieces_named(asset, "cutout0");
    ASSERT_EQ(inside.size(), 1U);
    EXPECT_NEAR(volume_named(asset, "cutout0"), 0.039, 1e-6);
    EXPECT_NEAR(volume_of(asset), 0.4, 1e-6);
    const double rim = sum_of(asset.bonds, [&](const Bond& bond) { return bond.b == inside[0] ? bond.patch.area : 0; });
    EXPECT_NEAR(rim, 0.32, 1e-3);
}

TEST(Chips, AreSmallCornersOfTheSurfaceAndLoseNothing) {
    const Mesh block = gridded_box({0, 0, 0}, {1, 1, 0.2});
    const Asset plain = *fracture(block, {.pieces = 15}), chipped = *fracture(block, {.pieces = 15, .chips = 2});
    EXPECT_EQ(faults_of(chipped), "");
    EXPECT_NEAR(volume_of(chipped), 0.2, 1e-9);
    EXPECT_NEAR(double(chipped.pieces.size()), 45, 5);
    for (const Bond& bond : std::span(chipped.bonds).subspan(plain.bonds.size())) {
        const Piece& chip = chipped.pieces[bond.b];
        EXPECT_LT(chip.mass->mass, 0.1 * plain.pieces[bond.a].mass->mass);
        EXPECT_GT(std::ranges::count(chip.mesh->triangles, FaceRole::exterior, &Triangle::role), 0);
    }
}

TEST(Zones, DetailAddsItsPiecesWhereARegionOrPaintSays) {
    Mesh slab = gridded_box({0, 0, 0}, {4, 1, 0.1}, 8);
    for (const Vec3 point : slab.positions)
        slab.colours.push_back({1, point.x < 0.75 ? 0.0F : 1, point.x < 0.75 ? 0.0F : 1, 1});
    for (const Zone& zone : {*zone_of({Sphere{0.3}, {{0.5, 0.5, 0}}}), *painted_zone(slab, {1, 0, 0})}) {
        const Asset asset = *fracture(slab, {.pieces = 8, .detail = {{zone, 60}}});
        EXPECT_EQ(asset.pieces.size(), 68U);
        const std::vector<std::uint32_t> small = pieces_in(asset, zone);
        // The cells at its rim reach out of it.
        EXPECT_GT(small.size(), 60U / 2);
        for (const std::uint32_t piece : small) EXPECT_LT(asset.pieces[piece].pose.position.x, 0.8);
    }
    EXPECT_FALSE(painted_zone(gridded_box({0, 0, 0}, {1, 1, 1}), {1, 0, 0}));
}

TEST(Zones, DetailBreaksUpBricksAndLeavesTheRestOfTheWall) {
    const Mesh wall = gridded_box({0, 0, 0}, {4, 1, 0.1});
    FractureDef def{.pattern = Pattern::bricks, .unit = UnitSize{0.5, 0.25}};
    const Zone zone = *zone_of({Sphere{0.3}, {{0.5, 0.5, 0}}}), far = *zone_of({Box{{2, 2, 2}}, {{3, 0, 0}}});
    const Asset plain = *fracture(wall, def);
    def.detail = {{zone, 40}};
    const Asset fine = *fracture(wall, def);
    EXPECT_EQ(faults_of(fine), "");
    EXPECT_GT(pieces_in(fine, zone).size(), 30U);
    EXPECT_EQ(pieces_in(fine, far).size(), pieces_in(plain, far).size());
    // Were a brick left concave, its hull would hold more than it does.
    const auto hull_volume = [](const Piece& piece) { return volume(*convex_hull(piece.mesh->positions)); };
    EXPECT_NEAR(sum_of(fine.pieces, hull_volume), 0.4, 1e-4);
}

TEST(BuildingFill, GivesASkinWallsFloorsColumnsAndPartitionsOfTheirSizes) {
    const Mesh skin = without_sides(gridded_box({0, 0, 0}, {12, 9, 8}), {2});
    for (const double angle : {0.0, 0.4}) {
        const Asset asset = *fracture(transformed(skin, to_matrix(rotation_about({0, 1, 0}, angle))),
                                      {.pieces = 60, .fill = Fill::building});
        EXPECT_EQ(faults_of(asset), "");
        EXPECT_NEAR(volume_named(asset, "walls"), 12 * 9 * 8 - 11.4 * 8.4 * 7.4, 1e-2);
        EXPECT_NEAR(volume_named(asset, "floors"), 2 * 11.4 * 7.4 * 0.2, 1e-2);
        // Three bays by two, less the columns and seven doorways in each storey.
        const double plan = 2 * 7.4 + 11.4 - 4 * 0.4, doorways = 7 * 0.9 * (2.1 + 2 * 2.0);
        EXPECT_NEAR(volume_named(asset, "partitions"), 0.12 * (plan * (8.4 - 0.4) - doorways), 1e-2);
        EXPECT_NEAR(volume_named(asset, "columns"), 2 * 0.16 * (8.4 - 0.4), 1e-3);
        EXPECT_EQ(pieces_named(asset, "columns").size(), 2U * 3 * 2);
    }
    const Asset hall = *fracture(skin, {.pieces = 20, .fill = Fill::building, .frame = {.partition_thickness = 0}});
    EXPECT_EQ(volume_named(hall, "partitions"), 0);
    EXPECT_FALSE(fracture(gridded_box({0, 0, 0}, {0.5, 0.5, 0.5}), {.fill = Fill::building}));
}

TEST(BuildingFill, AHoleInTheSkinStaysOpenUnlessSomethingLiesInIt) {
    Mesh skin = gridded_box({0, 0, 0}, {9, 6, 6}, 3);
    const auto is_window = [&](const Triangle& triangle) {
        const Vec3 middle = centroid(points_at(skin.positions, triangle.corners));
        return middle.z == 6 && std::abs(middle.x - 4.5) < 1.5 && std::abs(middle.y - 3) < 1;
    };
    ASSERT_EQ(std::erase_if(skin.triangles, is_window), 2U);
    const double closed = 9 * 6 * 6 - 8.4 * 5.4 * 5.4;
    const FractureDef def{.pieces = 20, .fill = Fill::building};
    const Asset open = *fracture(skin, def);
    EXPECT_EQ(faults_of(open), "");
    EXPECT_NEAR(volume_named(open, "walls"), closed - 3 * 2 * 0.3, 1e-2);
    const Mesh boarded = joined(skin, gridded_box({2.9, 1.9, 5.8}, {6.1, 4.1, 5.9}));
    EXPECT_NEAR(volume_named(*fracture(boarded, def), "walls"), closed - 3 * 2 * 0.1, 1e-2);
}

TEST(BuildingFill, NeedsNoJoinBetweenWallsAndRoofButLeavesAFenceThin) {
    const FractureDef def{.pieces = 8, .fill = Fill::building, .frame = {.storey_height = 9, .span = 20}};
    const double walls = 12 * 9 * 3 - 11.4 * 8.4 * 2.4;
    // Each side is divided in its own way, so they meet in T-junctions.
    Mesh sides;
    for (const int side : {0, 1, 3, 4, 5}) {
        Mesh one = gridded_box({0, 0, 0}, {12, 3, 9}, side + 1);
        const std::size_t count = one.triangles.size() / 6;
        one.triangles = {one.triangles.begin() + side * count, one.triangles.begin() + (side + 1) * count};
        sides = joined(sides, one);
    }
    const Asset hut = *fracture(transformed(sides, to_matrix(rotation_about({0, 1, 0}, 0.6))), def);
    EXPECT_EQ(faults_of(hut), "");
    EXPECT_NEAR(volume_of(hut), walls, 1e-2);

    const Mesh ring = without_sides(gridded_box({0, 0, 0}, {12, 3, 9}), {2, 3});
    const Mesh eaves = without_sides(gridded_box({-1, 0, -1}, {13, 3, 10}), {0, 1, 2, 4, 5});
    const Mesh fence = without_sides(gridded_box({-9, 0, -9}, {21, 1, 18}), {2, 3});
    const double sheet = 0.005 * length(Vec3{30, 3, 27});
    EXPECT_NEAR(volume_of(*fracture(joined(joined(ring, eaves), fence), def)),
                walls + sheet * (14 * 11 - 12 * 9 + 2 * (30 + 27) - 4 * sheet), 0.2);
}

TEST(BuildingFill, HollowsBothWingsOfAnEll) {
    const Mesh skin = joined(gridded_box({0, 0, 0}, {14, 4, 5}), gridded_box({0, 0, 0}, {5, 4, 14}));
    const Asset asset = *fracture(skin, {.pieces = 40, .fill = Fill::building});
    EXPECT_EQ(faults_of(asset), "");
    EXPECT_NEAR(volume_named(asset, "walls"), 4 * (2 * 14 * 5 - 25) - 3.4 * (2 * 13.4 * 4.4 - 4.4 * 4.4), 5);
}

} // namespace
} // namespace spall::testing
