// The integrity graph and the strength of materials, with no world.
#include "support/block_grid.h"
#include "support/outcomes.h"

#include <spall/integrity.h>
#include <spall/strength.h>

#include <algorithm>

namespace spall::test {
namespace {

using Indices = std::vector<std::uint32_t>;

Asset column(int pieces, const Material& material) { return block_grid({1, pieces, 1}, {1, 1, 1}, material, true); }

TEST(Integrity, AHitFadesByPropagationAndDecayAtEachStep) {
    auto graph = must(IntegrityGraph::create(column(7, {.brittleness = 0.5}), {.decay = 0.5, .threshold = 400}));
    EXPECT_TRUE(must(graph.hit(6, 100)).broken_bonds.empty());
    const std::array expected{0.0, 0.0, 0.0, 0.5 * 0.15 * 0.15, 0.5 * 0.15, 0.5};
    for (std::size_t bond = 0; bond < expected.size(); ++bond) EXPECT_NEAR(graph.wear()[bond], expected[bond], 1e-12);
}

TEST(Integrity, EachBondOfALoopIsLoadedOnce) {
    Asset ring = block_grid({5, 1, 1}, {1, 1, 1}, {.brittleness = 0});
    ring.bonds.push_back({4, 0, ring.bonds[0].patch});
    auto graph = must(IntegrityGraph::create(ring, {.propagation = 0.5, .decay = 1, .threshold = 100}));
    must(graph.hit(0, 80));
    const std::array expected{0.8, 0.4, 0.2, 0.4, 0.8};
    for (std::size_t bond = 0; bond < expected.size(); ++bond) EXPECT_NEAR(graph.wear()[bond], expected[bond], 1e-12);
}

int hits_to_break(const Material& material) {
    auto graph = must(IntegrityGraph::create(column(4, material)));
    int hits = 1;
    while (hits < 100 && must(graph.hit(3, 100)).broken_bonds.empty()) ++hits;
    return hits;
}

TEST(Integrity, GlassGoesAtTheFirstHitAndWoodOverSeveral) {
    EXPECT_EQ(hits_to_break(materials::glass), 1);
    EXPECT_EQ(hits_to_break(materials::wood), 4);
    EXPECT_GT(hits_to_break(materials::steel), 4);
}

TEST(Integrity, WhatLosesItsPathToAnAnchorFalls) {
    auto graph = must(IntegrityGraph::create(block_grid({2, 4, 1}, {1, 1, 1}, materials::concrete, true)));
    const IntegrityGraph untouched = graph;
    const IntegrityDamage first = must(graph.hit(2, 300));
    EXPECT_EQ(first.fallen, std::vector<Indices>{{2}});
    EXPECT_NEAR(first.spare, 75, 1e-9);
    EXPECT_EQ(must(graph.hit(3, 300)).fallen, (std::vector{Indices{3}, Indices{4, 5, 6, 7}}));
    EXPECT_EQ(std::ranges::max(untouched.wear()), 0);
}

TEST(Integrity, AHitDoesNotCrossABrokenBond) {
    auto graph = must(IntegrityGraph::create(column(4, {})));
    EXPECT_EQ(must(graph.break_bonds(Indices{1, 1})).fallen, (std::vector<Indices>{{2, 3}}));
    EXPECT_EQ(must(graph.hit(3, 1e9)).broken_bonds, Indices{2});
    EXPECT_EQ(graph.wear()[0], 0);
}

TEST(Integrity, BadInputIsRefused) {
    Asset asset = column(3, {});
    EXPECT_TRUE(refused(IntegrityGraph::create(asset, {.propagation = 2}), "propagation"));
    auto graph = must(IntegrityGraph::create(asset));
    EXPECT_TRUE(refused(graph.hit(3, 1), "no piece 3"));
    EXPECT_TRUE(refused(graph.hit(0, -1), "strength"));
    EXPECT_TRUE(refused(graph.break_bonds(Indices{2}), "no bond 2"));
    asset.pieces[1].material = 7;
    EXPECT_TRUE(refused(IntegrityGraph::create(asset), "material"));
}

TEST(Strength, GriffithsCriterionGivesThatOfGlass) {
    for (const auto& [flaw, strength] : {std::pair{10e-6, 134e6}, {50e-6, 60e6}, {1e-4, 42e6}, {1e-3, 13.4e6}}) {
        EXPECT_NEAR(griffith_strength(materials::glass, flaw), strength, 0.01 * strength);
    }
}

TEST(Strength, ScatterIsSeededAndHasTheGivenSpread) {
    const Flaws flaws{.size = 1e-4, .scatter = 0.15, .seed = 5};
    std::vector<double> shares;
    double variance = 0;
    for (int specimen = 0; specimen < 4000; ++specimen) {
        shares.push_back(flawed_strength(materials::glass, flaws, specimen) /
                         griffith_strength(materials::glass, 1e-4));
        variance += std::pow(shares.back() - 1, 2) / 4000;
    }
    std::ranges::sort(shares);
    EXPECT_NEAR(shares[2000], 1, 0.01);
    EXPECT_NEAR(std::sqrt(variance), 0.15, 0.01);
    EXPECT_NE(flawed_strength(materials::glass, {.seed = 1}, 0), flawed_strength(materials::glass, {.seed = 2}, 0));
    EXPECT_EQ(flawed_strength(materials::glass, {.scatter = 0}, 9), materials::glass.tensile_strength);
}

TEST(Strength, SteelTurnsBrittleInTheColdAndStoneDoesNotChange) {
    const Material warm = at_temperature(materials::steel, 293);
    const Material cold = at_temperature(materials::steel, 180);
    EXPECT_EQ(warm.yield_strength, materials::steel.yield_strength);
    EXPECT_NEAR(warm.fracture_energy, 98000, 1000);
    EXPECT_EQ(cold.yield_strength, unlimited);
    EXPECT_NEAR(cold.fracture_energy, 4500, 250);
    EXPECT_EQ(at_temperature(materials::stone, 100), materials::stone);
}

} // namespace
} // namespace spall::test
