// Panes, doors and frames show after a building is cut, however they were set into its skin.
#include "fracture/test_meshes.h"

#include "core/algebra.h"
#include "core/text.h"

#include <spall/builder.h>

#include <gtest/gtest.h>

namespace spall::testing {
namespace {

enum class Reveals : std::uint8_t { none, of_the_wall, of_the_frame };

/// A skin of 9 by 6 by 6 m with no bottom. Its side at z = 6 has a window and a doorway, each of one square in six by
/// six.
struct Facade {
    Mesh mesh = gridded_box({0, 0, 0}, {9, 6, 6}, 6);
    std::vector<MeshPart> parts{{"pane", {}, {.pieces = 3, .material = materials::glass, .thickness = 0.01}},
                                {"door", {}, {.pieces = 2, .material = materials::wood}},
                                {"frame", {}, {.pieces = 2, .material = materials::wood}}};

    /// `depth` is behind the skin. Things overlap their holes by `lap`, which without it share their corners.
    Facade(double depth, double lap, Reveals reveals, bool has_box_frame) {
        std::erase_if(mesh.triangles, [&](const Triangle& triangle) {
            const Vec3 middle = centroid(points_at(mesh.positions, triangle.corners));
            const bool is_window = std::abs(middle.x - 2.25) < 0.75 && std::abs(middle.y - 1.5) < 0.5;
            return middle.y == 0 ||
                   (middle.z == 6 && (is_window || (std::abs(middle.x - 6.75) < 0.75 && middle.y < 2)));
        });
        const double z = 6 - depth;
        if (reveals != Reveals::none && depth > 0) {
            MeshPart* owner = reveals == Reveals::of_the_frame ? &parts[2] : nullptr;
            add(flipped(without_sides(gridded_box({1.5, 1, z}, {3, 2, 6}), {4, 5})), owner);
            Mesh jambs = without_sides(gridded_box({6, 0, z}, {7.5, 1, 6}), {2, 3, 4, 5});
            add(flipped(joined(jambs, without_sides(gridded_box({6, 1, z}, {7.5, 2, 6}), {2, 4, 5}))), owner);
        }
        add(without_sides(gridded_box({1.5 - lap, 1 - lap, 5}, {3 + lap, 2 + lap, z}), {0, 1, 2, 3, 4}), &parts[0]);
        if (has_box_frame) {
            add(gridded_box({6 - lap, 0, z - 0.05}, {7.5 + lap, 2 + lap, z}), &parts[1]);
            add(gridded_box({1.5, 1.01, z - 0.03}, {1.7, 1.99, z + 0.03}), &parts[2]);
        } else {
            add(without_sides(gridded_box({6 - lap, 0, 5}, {7.5 + lap, 2 + lap, z}), {0, 1, 2, 3, 4}), &parts[1]);
        }
    }

    void add(const Mesh& thing, MeshPart* part) {
        for (std::uint32_t i = 0; part != nullptr && i < thing.triangles.size(); ++i)
            part->triangles.push_back(count_of(mesh.triangles) + i);
        mesh = joined(mesh, thing);
    }
};

/// From outside, each ray must meet the pieces where it met the model, and in the same part.
void expect_same_view(const Facade& facade, const Asset& asset, const Mat3& turn, bool has_parts) {
    const TriangleTree source = tree_of(facade.mesh), pieces = tree_of(asset);
    std::vector<std::string> names;
    for (const Piece& piece : asset.pieces)
        names.resize(names.size() + piece.mesh->triangles.size(), piece.name.substr(0, piece.name.find('/')));
    Random random(3);
    std::vector<TriangleTree::Hit> before, after;
    for (int ray = 0; ray < 60; ++ray) {
        const Vec3 from = turn * (ray % 3 == 0 ? random.in_box({1.51, 1.02, 7}, {2.99, 1.98, 7})
                                               : random.in_box({1, 0.01, 7}, {8, 2.5, 7}));
        source.cast(from, turn * Vec3{0, 0, -1}, before);
        pieces.cast(from, turn * Vec3{0, 0, -1}, after);
        ASSERT_FALSE(after.empty());
        ASSERT_NEAR(after[0].distance, before[0].distance, 1e-4) << ray;
        for (const MeshPart& part : has_parts ? facade.parts : std::vector<MeshPart>{}) {
            const bool was_seen = std::ranges::count(part.triangles, before[0].triangle) > 0;
            ASSERT_TRUE(!was_seen || names[after[0].triangle] == part.name)
                << part.name << ' ' << names[after[0].triangle];
        }
    }
}

void expect_facade_kept(double depth, double lap, Reveals reveals, bool has_box_frame, double angle) {
    Facade facade(depth, lap, reveals, has_box_frame);
    const Mat3 turn = to_matrix(rotation_about({0, 1, 0}, angle));
    facade.mesh = transformed(facade.mesh, turn);
    for (Vec3& point : facade.mesh.positions) point = point.as<float>().as<double>();
    for (const Fill fill : {Fill::automatic, Fill::building}) {
        for (const bool has_parts : {false, true}) {
            SCOPED_TRACE(concat("depth ", depth, ", lap ", lap, ", reveals ", int(reveals), ", box ",
                                int(has_box_frame), ", angle ", angle, ", fill ", int(fill), ", parts ",
                                int(has_parts)));
            const auto asset =
                fracture(facade.mesh, {.pieces = 6, .fill = fill, .frame = {.storey_height = 9, .span = 12}},
                         has_parts ? facade.parts : std::vector<MeshPart>{});
            ASSERT_TRUE(asset) << asset.error().message;
            EXPECT_EQ(faults_of(*asset), "");
            expect_same_view(facade, *asset, turn, has_parts);
            for (const Piece& piece : asset->pieces) {
                if (!piece.name.starts_with("door/")) continue;
                EXPECT_LT(length(extent(bounds_around(piece.mesh->positions))), 3.2) << "it has specks far off";
            }
        }
    }
}

TEST(Recesses, WhatIsSetIntoASkinStaysInSight) {
    for (const double depth : {0.4, 0.12, 0.02, 0.0, -0.02}) {
        for (const Reveals reveals : {Reveals::none, Reveals::of_the_wall, Reveals::of_the_frame}) {
            if (depth <= 0 && reveals != Reveals::none) continue;
            for (const int kind : {0, 3, 5, 6})
                expect_facade_kept(depth, kind % 2 * 0.05, reveals, kind / 2 % 2 == 1, kind < 4 ? 0 : 0.6);
        }
    }
}

TEST(Recesses, TakeOnlyTheirOwnVolumeAndLeaveWallsAsThickAsAsked) {
    const Facade facade(0.12, 0, Reveals::none, false);
    const double recesses = 0.12 * (1.5 + 3);
    EXPECT_NEAR(volume_of(*fracture(facade.mesh, {.pieces = 5})), 9 * 6 * 6 - recesses, 2e-3);
    const Asset hall =
        *fracture(facade.mesh, {.pieces = 5, .fill = Fill::building, .frame = {.storey_height = 9, .span = 12}});
    EXPECT_NEAR(volume_of(hall), 9 * 6 * 6 - 8.4 * 5.4 * 5.4 - recesses, 1e-2);
}

TEST(Recesses, APaneBetweenTwoSkinsShowsFromBothSides) {
    Mesh skins =
        joined(gridded_box({0, 0, 0}, {3, 3, 3}, 3), flipped(gridded_box({0.3, 0.3, 0.3}, {2.7, 2.7, 2.7}, 3)));
    std::erase_if(skins.triangles, [&](const Triangle& triangle) {
        const Vec3 middle = centroid(points_at(skins.positions, triangle.corners));
        return middle.z > 2.6 && std::abs(middle.x - 1.5) < 0.4 && std::abs(middle.y - 1.5) < 0.4;
    });
    const Mesh house = joined(skins, gridded_box({0.95, 0.95, 2.84}, {2.05, 2.05, 2.86}));
    const double walls = 27 - 2.4 * 2.4 * 2.4;
    EXPECT_NEAR(volume_of(*fracture(house, {.pieces = 5})), walls - 0.14 * (1 + 0.8 * 0.8), 1e-3);
}

TEST(Recesses, AreNotMadeUnderACeilingOrInWhatIsSetIntoAnotherBody) {
    const Mesh tube = without_sides(gridded_box({0, 0, 0}, {4, 4, 4}), {2});
    const Mesh ceiling = without_sides(gridded_box({0.1, 2, 0.1}, {3.9, 3, 3.9}), {0, 1, 3, 4, 5});
    EXPECT_NEAR(volume_of(*fracture(joined(tube, ceiling), {.pieces = 5})), 64, 1e-4);
    // Flared, so that its lid has a wall around it.
    const Mesh knob = transformed(lathe({{0.3, 0}, {0.6, 0.5}, {0, 0.5}}, 4),
                                  to_matrix(rotation_about({1, 0, 0}, pi / 2)), {2, 2, 3.9});
    const auto frustum = [](double low, double high, double height) {
        return 2 * height * (low * low + low * high + high * high) / 3;
    };
    EXPECT_NEAR(volume_of(*fracture(joined(tube, knob), {.pieces = 5})), 64 + frustum(0.36, 0.6, 0.4), 1e-4);
}

} // namespace
} // namespace spall::testing
