#include "collision/broad_phase.h"
#include "collision/contact_points.h"
#include "core/disjoint_sets.h"
#include "core/random.h"

#include <spall/builder.h>
#include <spall/structures.h>

#include <gtest/gtest.h>

namespace spall {
namespace {

void expect_no_overlaps(const Asset& asset) {
    std::vector<std::shared_ptr<const CollisionShape>> shapes;
    BroadPhase broad_phase;
    for (const Piece& piece : asset.pieces) {
        shapes.push_back(*prepare_shape(piece.shape, {}));
        broad_phase.set(std::uint32_t(shapes.size() - 1), world_bounds(*shapes.back(), piece.pose), 0);
    }
    std::vector<std::uint64_t> pairs;
    broad_phase.find_pairs(nullptr, pairs);
    std::array<Manifold, max_manifolds_per_pair> found{};
    for (const std::uint64_t pair : pairs) {
        const std::size_t a = pair >> 32U, b = std::uint32_t(pair);
        PairCache cache;
        if (collide({shapes[a].get(), shapes[b].get(), asset.pieces[a].pose, asset.pieces[b].pose, 0, {}}, cache,
                    found) == 0)
            continue;
        ASSERT_GT(least_gap(found[0]), -1e-4) << asset.pieces[a].name << " and " << asset.pieces[b].name;
    }
}

void expect_all_held(const Asset& asset) {
    const auto ground = std::uint32_t(asset.pieces.size());
    DisjointSets sets(ground + 1);
    for (const Bond& bond : asset.bonds) sets.join(bond.a, bond.b);
    for (const std::uint32_t footing : pieces_named(asset, "footing")) sets.join(footing, ground);
    for (std::uint32_t i = 0; i < ground; ++i) ASSERT_EQ(sets.root(i), sets.root(ground)) << asset.pieces[i].name;
}

void expect_sound(const Result<Asset>& asset) {
    ASSERT_TRUE(asset) << asset.error().message;
    expect_no_overlaps(*asset);
    expect_all_held(*asset);
}

TEST(Structures, EachIsAHundredPiecesOrMoreThatFitTogether) {
    for (const std::string& name : structure_names()) {
        SCOPED_TRACE(name);
        const Result<Asset> asset = structure(name);
        expect_sound(asset);
        EXPECT_GE(asset->pieces.size(), 100U);
        EXPECT_LT(asset->pieces.size(), 1000U);
    }
    EXPECT_EQ(chimney()->bonds.size(), 1672U);
}

TEST(Structures, FitTogetherAtAnySize) {
    Random random(1);
    for (unsigned trial = 0; trial < 24; ++trial) {
        SCOPED_TRACE(trial);
        // The corners of the allowed range first.
        const auto pick = [&](unsigned bit, double low, double high) {
            return trial >= 8 ? random.uniform(low, high) : (((trial >> bit) & 1U) != 0 ? high : low);
        };
        expect_sound(barn({pick(0, 4, 14), pick(1, 3, 12), pick(2, 2.4, 6)}));
        expect_sound(water_tower({pick(0, 3, 30), pick(1, 1, 5), pick(2, 1, 8), pick(2, 0, 1)}));
        expect_sound(brick_wall({pick(0, 0.5, 10), pick(1, 0.5, 4)}));
        expect_sound(chimney({int(pick(0, 1, 20)), int(pick(1, 1, 5))}));
    }
}

TEST(Structures, TheBarnsCladdingHangsByOneBond) {
    const Asset asset = *barn({.glass_ground_only = true});
    std::vector<int> bonds(asset.pieces.size());
    for (const Bond& bond : asset.bonds) {
        ++bonds[bond.a];
        ++bonds[bond.b];
    }
    for (const char* name : {"board", "tile"}) {
        for (const std::uint32_t piece : pieces_named(asset, name)) EXPECT_EQ(bonds[piece], 1) << name;
    }
    for (const char* name : {"post/north-east", "plate", "brace", "rafter", "board", "tile", "pane", "nogging"}) {
        EXPECT_FALSE(pieces_named(asset, name).empty()) << name;
    }
    for (const Piece& piece : asset.pieces) {
        EXPECT_EQ(piece.filter.mask == CollisionFilter::ground, piece.name.starts_with("pane"));
        if (piece.name == "post/north-east") {
            EXPECT_TRUE(piece.pose.position.x > 4 && piece.pose.position.z < -2.5);
        }
    }
}

TEST(Structures, RefuseSizesOutOfRangeAndUnknownNames) {
    EXPECT_TRUE(barn({.width = 1e9}).error().message.starts_with("barn: width"));
    EXPECT_FALSE(water_tower({.fill = std::nan("")}));
    EXPECT_FALSE(brick_wall({.length = -1}));
    EXPECT_FALSE(chimney({.courses = 0}));
    EXPECT_NE(structure("shed").error().message.find("water-tower"), std::string::npos);
}

} // namespace
} // namespace spall
