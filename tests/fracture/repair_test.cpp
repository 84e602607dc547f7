#include "fracture/test_meshes.h"

#include "core/algebra.h"

#include <gtest/gtest.h>

namespace spall::testing {
namespace {

const Mesh cube = gridded_box({0, 0, 0}, {1, 1, 1});

Mesh cube_at(Vec3 low, double size = 1) { return gridded_box(low, low + Vec3{size, size, size}); }
Mesh sheet() { return without_sides(cube, {0, 1, 2, 4, 5}); }

/// Fractures the mesh, checks the pieces and their volume, and returns what was repaired.
Repairs expect_volume(const Mesh& mesh, double volume, FractureDef def = {.pieces = 20}, double tolerance = 1e-6) {
    Repairs repairs;
    def.repairs = &repairs;
    const Asset asset = *fracture(mesh, def);
    EXPECT_EQ(faults_of(asset), "");
    EXPECT_NEAR(volume_of(asset), volume, tolerance);
    EXPECT_EQ(lost_triangles(mesh, asset, 1e-3), 0);
    EXPECT_FALSE(repairs.overlaps_remain);
    return repairs;
}

TEST(Repair, ACleanMeshIsLeftAlone) { EXPECT_EQ(describe(expect_volume(cube, 1, {}, 1e-11)), ""); }

TEST(Repair, AKitWallWithoutBackOrBottomIsClosed) {
    for (const Vec3 size : {Vec3{4, 3, 0.3}, Vec3{4, 1, 1}}) {
        const Mesh wall = without_sides(gridded_box({0, 0, 0}, size), {2, 4});
        EXPECT_EQ(describe(expect_volume(wall, size.x * size.y * size.z)), "capped 1 hole");
    }
}

TEST(Repair, ARingOfWallsWithoutAFloorKeepsItsCourtyard) {
    const Mesh walls = lathe({{2, 0}, {2, 1}, {1, 1}, {1, 0}}, 4);
    expect_volume(walls, 6);
    EXPECT_NEAR(area_of(*fracture(walls), FaceRole::exterior), 12 + 12 * std::sqrt(2), 1e-6);
}

TEST(Repair, CracksAreStitched) {
    Mesh cracked = cube;
    Random random(3);
    for (Vec3& position : cracked.positions) position += random.direction() * 3e-4;
    EXPECT_EQ(describe(expect_volume(cracked, 1, {}, 2e-3)), "stitched 16 vertices");
}

TEST(Repair, FlippedAndRepeatedFacesAreMended) {
    EXPECT_EQ(describe(expect_volume(flipped(cube), 1)), "flipped 12 triangles");
    Mesh mesh = cube;
    std::swap(mesh.triangles[4].corners[0], mesh.triangles[4].corners[1]);
    mesh.triangles.push_back(mesh.triangles[9]);
    EXPECT_EQ(describe(expect_volume(mesh, 1)), "dropped 1 duplicate or empty triangle, flipped 1 triangle");
    expect_volume(joined(cube, flipped(cube)), 1);
    expect_volume(joined(cube, cube), 1);
}

TEST(Repair, OverlapsCountOnce) {
    expect_volume(joined(cube, cube_at({0.5, 0.5, 0.5})), 2 - 0.125);
    expect_volume(joined(cube, cube_at({0.5, 0, 0})), 1.5);
    expect_volume(joined(cube, cube_at({0.25, 0.25, 0.25}, 0.5)), 1);
    expect_volume(joined(cube, gridded_box({0, 0, 0}, {1, 1, 1}, 3)), 1);
    const Mesh three_bars = joined(joined(gridded_box({-2, -1, -1}, {2, 1, 1}), gridded_box({-1, -2, -1}, {1, 2, 1})),
                                   gridded_box({-1, -1, -2}, {1, 1, 2}));
    expect_volume(three_bars, 32, {}, 1e-5);
}

TEST(Repair, VoxelsThatShareFacesEdgesAndCornersBecomeOneSolid) {
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
        Random random(seed);
        Mesh voxels;
        int count = 0;
        for (int i = 0; i < 27; ++i) {
            if (seed > 0 && random.below(2) == 0) continue;
            voxels = joined(voxels, cube_at(Vector3<int>{i % 3, i / 3 % 3, i / 9}.as<double>()));
            ++count;
        }
        EXPECT_GT(expect_volume(voxels, count, {.pattern = all_patterns[seed % 7]}, 1e-5).non_manifold_edges, 0);
    }
}

TEST(Repair, CavitiesAreKept) {
    const Mesh hollow = joined(cube, flipped(cube_at({0.4, 0.4, 0.4}, 0.2)));
    for (const int cells : {1, 50}) expect_volume(hollow, 1 - 0.008, {.pieces = cells});
    expect_volume(flipped(hollow), 1 - 0.008);
    EXPECT_EQ(fracture(hollow, {.pieces = 1})->pieces.size(), 1U);
}

TEST(Repair, SheetsGetAThickness) {
    EXPECT_EQ(describe(expect_volume(sheet(), 0.02, {.thickness = 0.02}, 1e-4)), "thickened 1 sheet");
    expect_volume(joined(sheet(), flipped(sheet())), 0.02, {.fill = Fill::solid, .thickness = 0.02}, 1e-4);
    const Mesh other_diagonal = transformed(sheet(), Mat3::diagonal({-1, 1, 1}), {1, 0, 0});
    expect_volume(joined(sheet(), flipped(other_diagonal)), 0.04, {.thickness = 0.02}, 1e-4);
}

TEST(Repair, TheFillDecidesWhatAnOpenBoxIs) {
    const Mesh open = without_sides(cube, {3});
    expect_volume(open, 1, {.fill = Fill::solid});
    expect_volume(open, 1 - 0.8 * 0.8 * 0.9, {.fill = Fill::shell, .thickness = 0.1}, 3e-3);
    expect_volume(cube, 1 - 0.8 * 0.8 * 0.8, {.fill = Fill::shell, .thickness = 0.1}, 3e-3);
    expect_volume(flipped(cube), 1 - 0.8 * 0.8 * 0.8, {.fill = Fill::shell, .thickness = 0.1}, 3e-3);
}

TEST(Repair, SeparateAndFloatingPartsAreBonded) {
    const Mesh parts = joined(joined(cube, cube_at({1.01, 0, 0})), cube_at({0, 5, 0}, 0.5));
    EXPECT_EQ(describe(expect_volume(parts, 2.125, {.pieces = 60})), "attached 2 separate parts");
}

Mesh random_model(Random& random) {
    Mesh model;
    const bool on_grid = random.below(2) == 0;
    for (std::uint32_t parts = 1 + random.below(4); parts > 0; --parts) {
        const std::array shapes{gridded_box({0, 0, 0}, {1, 0.5, 1}, 2), ball(0.5, 4), torus(0.5, 0.25, 4), sheet(),
                                cube};
        const Mesh& shape = shapes[random.below(5)];
        const Vec3 shift =
            on_grid ? random.in_box({0, 0, 0}, {3, 3, 3}).as<int>().as<double>() / 2.0 : random.direction() * 0.6;
        model = joined(model, transformed(shape, to_matrix(on_grid ? Quat{} : random.rotation()), shift));
    }
    return model;
}

void damage(Mesh& mesh, Random& random) {
    const std::uint32_t index = random.below(count_of(mesh.triangles)), added = count_of(mesh.positions);
    const auto [a, b, c] = mesh.triangles[index].corners;
    switch (random.below(7)) {
    case 0:
        if (mesh.triangles.size() > 2) mesh.triangles.erase(mesh.triangles.begin() + index);
        break;
    case 1: mesh.triangles[index].corners = {a, c, b}; break;
    case 2: mesh.triangles.push_back({{a, b, c}}); break;
    case 3: mesh.triangles.push_back({{a, c, b}}); break;
    case 4: // A sliver.
        mesh.positions.push_back((mesh.positions[a] + mesh.positions[b]) * 0.5);
        mesh.triangles[index].corners = {a, added, c};
        mesh.triangles.insert(mesh.triangles.end(), {{{added, b, c}}, {{a, b, added}}});
        break;
    case 5: // A fin.
        mesh.positions.push_back(mesh.positions[a] + random.direction() * 0.3);
        mesh.triangles.push_back({{a, b, added}});
        break;
    default: // A crack.
        mesh.positions.push_back(mesh.positions[a] + random.direction() * 1e-4);
        mesh.triangles[index].corners = {added, b, c};
    }
}

TEST(SlowRepair, DamagedMeshesGiveSoundPieces) {
    const char* wanted = std::getenv("SPALL_DAMAGE_CASES");
    for (int seed = 0; seed < (wanted != nullptr ? std::atoi(wanted) : 300); ++seed) {
        SCOPED_TRACE(seed);
        Random random(seed);
        Mesh mesh = random_model(random);
        for (std::uint32_t wounds = random.below(16); wounds > 0; --wounds) damage(mesh, random);
        Repairs repairs;
        FractureDef def{.pieces = 12, .pattern = all_patterns[seed % 7], .repairs = &repairs};
        def.fill = seed % 5 == 0 ? Fill::shell : (seed % 5 == 1 ? Fill::solid : Fill::automatic);
        for (int i = 0; seed % 3 == 0 && i < 12; ++i) {
            const TrianglePoints on =
                points_at(mesh.positions, mesh.triangles[random.below(count_of(mesh.triangles))].corners);
            def.seeds.push_back(i % 2 == 0 ? on[0] : (on[0] + on[1]) * 0.5);
        }
        const Result<Asset> asset = fracture(mesh, def);
        ASSERT_TRUE(asset) << asset.error().message;
        EXPECT_EQ(faults_of(*asset), "");
        EXPECT_FALSE(repairs.overlaps_remain);
        EXPECT_EQ(lost_triangles(mesh, *asset, 3e-3), 0);
        EXPECT_NEAR(volume_of(*asset), volume_of(*fracture(mesh, {.pieces = 1, .fill = def.fill})), 1e-9);
        const TriangleTree pieces = tree_of(*asset);
        for (int i = 0; i < 50; ++i) {
            const int winding = pieces.winding_at(random.in_box({-1, -1, -1}, {2, 2, 2}));
            EXPECT_TRUE(winding == 0 || winding == 1);
        }
    }
}

} // namespace
} // namespace spall::testing
