#include "asset/shared_patch.h"
#include "collision/sample_shapes.h"

#include <spall/builder.h>

#include <gtest/gtest.h>

namespace spall {
namespace {

TEST(SharedPatch, IsTheOverlapOfTwoFacesInAnyFrame) {
    Random random(1);
    for (int trial = 0; trial < 40; ++trial) {
        const double scale = trial % 4 < 2 ? 1 : 0.003;
        const Box box{Vec3{4, 1, 2} * scale};
        const Prepared a = prepared(box), b = trial % 2 == 0 ? a : prepared(hull_of(box));
        const Pose frame{random.direction() * 1e4, random.rotation()};
        const auto at = [&](Vec3 place) { return shared_patch(*a, frame, *b, frame * Pose{place * scale, {}}); };
        const Patch patch = at({1, 1, 0.5}).value();
        const double area = 4.5 * square(scale);
        EXPECT_NEAR(patch.area, area, 1e-5 * area);
        EXPECT_LT(length(patch.centroid - frame * (Vec3{0.5, 0.5, 0.25} * scale)), 1e-5 * scale);
        EXPECT_LT(length(patch.normal - frame.rotation * Vec3{0, 1, 0}), 1e-6);
        const Mat3 spread = rotated(patch.second_moment, inverse(frame.rotation)) * (12 / (area * square(scale)));
        EXPECT_LT(length(spread.x - Vec3{9, 0, 0}) + length(spread.y) + length(spread.z - Vec3{0, 0, 2.25}), 1e-4);
        EXPECT_FALSE(at({4, 1, 0}));
        EXPECT_FALSE(at({0, 1.01, 0}));
        EXPECT_FALSE(at({0, 0.9, 0}));
    }
}

TEST(SharedPatch, AddsUpTheFeetOfACompoundOnAPlane) {
    const Prepared feet = prepared(Compound{{{Box{}, {{-2, 0.5, 0}, {}}}, {Box{}, {{2, 0.5, 0}, {}}}}});
    const Patch patch = shared_patch(*feet, {}, *prepared(Plane{}), {}).value();
    EXPECT_NEAR(patch.area, 2, 1e-9);
    EXPECT_NEAR(patch.normal.y, -1, 1e-9);
    EXPECT_NEAR(patch.second_moment.x.x, 8 + 2.0 / 12, 1e-9);
}

TEST(Builder, AMemberIsBondedEndToEndAcrossItsSection) {
    Builder builder;
    const Vec3 from{1, 2, 3}, to{4, 6, 3};
    const auto pieces = builder.add_member(from, to, {0.1, 0.3}, 5, {.material = materials::wood, .name = "beam/main"});
    EXPECT_EQ(builder.auto_bond(), 0U);
    const Asset asset = *builder.build();
    ASSERT_EQ(asset.bonds.size(), 4U);
    EXPECT_EQ(pieces_named(asset, "beam"), pieces);
    EXPECT_TRUE(pieces_named(asset, "bea").empty());
    const Piece& first = asset.pieces[0];
    EXPECT_LT(length(first.pose * Vec3{-0.5, 0, 0} - from), 1e-12);
    EXPECT_LT(length(first.pose.rotation * first.grain - Vec3{0.6, 0.8, 0}), 1e-12);
    const Prepared shape = prepared(first.shape);
    const Patch found = shared_patch(*shape, first.pose, *shape, asset.pieces[1].pose).value();
    EXPECT_LT(length(found.centroid - asset.bonds[0].patch.centroid), 1e-6);
    for (int i = 0; i < 3; ++i) EXPECT_LT(length(found.second_moment[i] - asset.bonds[0].patch.second_moment[i]), 1e-9);
}

TEST(Builder, AutoBondJoinsFacesOnceAndLeavesEdgesAlone) {
    Builder builder;
    std::vector<std::uint32_t> lowest, rest;
    for (int x = 0; x < 8; ++x) {
        for (int y = 0; y < 8; ++y) {
            for (int z = 0; z < 8; ++z) {
                (y == 0 ? lowest : rest)
                    .push_back(builder.add_piece(Box{}, {{double(x), double(y), double(z)}, {}}, {.fixed = y == 0}));
            }
        }
    }
    EXPECT_EQ(builder.auto_bond(lowest, rest, {.material = materials::mortar}), 64U);
    EXPECT_EQ(builder.auto_bond({.weld = Weld{.break_force = 5}}), 3U * 7 * 64 - 64 - 2 * 7 * 8);
    const Asset asset = *builder.build();
    EXPECT_EQ(asset.materials.at(asset.bonds.front().material.value()), materials::mortar);
    EXPECT_EQ(asset.bonds.back().weld.value().break_force, 5);
    EXPECT_EQ(builder.piece_count(), 0U);
}

TEST(Builder, ReportsItsFirstFault) {
    Builder builder;
    builder.add_piece(Box{}, {}, {.name = "left"});
    builder.add_piece(Box{}, {{1.1, 0, 0}, {}});
    builder.add_bond(0, 1, {.tolerance = 0.2});
    builder.add_bond(0, 1);
    builder.add_bond(0, 7);
    EXPECT_TRUE(builder.build().error().message.starts_with("add_bond: piece 0 (left) and piece 1 share no face"));
    EXPECT_EQ(builder.add_member({}, {}, {}, 3).size(), 3U);
    builder.auto_bond();
    EXPECT_EQ(builder.build().error().message, "piece 0: a span's two ends are the same point");
    builder.add_span({}, {0, 1, 0}, {-1, 1});
    EXPECT_FALSE(builder.build());
    builder.auto_bond(std::vector<std::uint32_t>{3});
    EXPECT_FALSE(builder.build());
}

} // namespace
} // namespace spall
