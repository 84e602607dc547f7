// Courses, parts, cut-outs, chips, detail and the fill of a building.
#include "fracture/test_meshes.h"

#include "core/algebra.h"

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
    for (const Mesh& mesh : {gridded_box({0, 0, 0}, {2, 1, 1}), torus(1, 0.4, 8)}) {
        for (const Pattern pattern : {Pattern::bricks, Pattern::planks}) {
            const Asset asset = *fracture(mesh, {.pieces = 60, .pattern = pattern});
            EXPECT_EQ(faults_of(asset), "");
            EXPECT_NEAR(volume_of(asset), volume_of(mesh), 1e-9);
            // The count jumps where a wall becomes too thick for one unit.
            EXPECT_GT(asset.pieces.size(), 60U / 3);
            EXPECT_LT(asset.pieces.size(), 60U * 3);
        }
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

TEST(BuildingFill, GivesASkinWallsFloorsAndColumnsOfTheirSizes) {
    const Mesh skin = without_sides(gridded_box({0, 0, 0}, {12, 9, 8}), {2});
    for (const double angle : {0.0, 0.4}) {
        const Asset asset = *fracture(transformed(skin, to_matrix(rotation_about({0, 1, 0}, angle))),
                                      {.pieces = 60, .fill = Fill::building});
        EXPECT_EQ(faults_of(asset), "");
        EXPECT_NEAR(volume_named(asset, "walls"), 12 * 9 * 8 - 11.4 * 8.4 * 7.4, 1e-2);
        EXPECT_NEAR(volume_named(asset, "floors"), 2 * 11.4 * 7.4 * 0.2, 1e-2);
        if (angle != 0) continue;
        EXPECT_NEAR(volume_named(asset, "columns"), 2 * 0.16 * (8.4 - 0.4), 1e-3);
        EXPECT_EQ(pieces_named(asset, "columns").size(), 2U * 3 * 2);
    }
    EXPECT_FALSE(fracture(gridded_box({0, 0, 0}, {0.5, 0.5, 0.5}), {.fill = Fill::building}));
}

TEST(BuildingFill, HollowsBothWingsOfAnEll) {
    const Mesh skin = joined(gridded_box({0, 0, 0}, {14, 4, 5}), gridded_box({0, 0, 0}, {5, 4, 14}));
    const Asset asset = *fracture(skin, {.pieces = 40, .fill = Fill::building});
    EXPECT_EQ(faults_of(asset), "");
    EXPECT_NEAR(volume_named(asset, "walls"), 4 * (2 * 14 * 5 - 25) - 3.4 * (2 * 13.4 * 4.4 - 4.4 * 4.4), 5);
}

} // namespace
} // namespace spall::testing
