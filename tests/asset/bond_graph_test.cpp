#include "asset/bond_graph.h"
#include "core/disjoint_sets.h"
#include "core/random.h"

#include <gtest/gtest.h>

#include <map>
#include <set>

namespace spall {
namespace {

using Index = BondGraph::Index;
using Parts = std::vector<PartSearch::Part>;

BondGraph chain(Index nodes) {
    BondGraph graph;
    for (Index link = 0; link + 1 < nodes; ++link) graph.add(link, link, link + 1);
    return graph;
}

Parts cut(BondGraph& graph, const std::vector<Index>& links) {
    for (const Index link : links) graph.cut(link);
    return PartSearch().parts_set_free(graph, links);
}

TEST(BondGraph, TheSmallerSideLeavesAFreeIsland) {
    BondGraph graph = chain(20);
    EXPECT_EQ(cut(graph, {1, 16}), (Parts{{0, 1}, {17, 18, 19}}));
}

TEST(BondGraph, TheSideWithoutAnAnchorLeavesHoweverLarge) {
    BondGraph graph = chain(6);
    graph.set_anchor(0, true);
    EXPECT_EQ(cut(graph, {1}), (Parts{{2, 3, 4, 5}}));
}

TEST(BondGraph, RemovedLinksAreNoLongerListed) {
    BondGraph graph;
    for (Index link = 0; link < 4; ++link) graph.add(link, link % 2 == 0 ? 9 : link, link % 2 == 0 ? link : 9);
    graph.remove(1);
    graph.remove(3);
    std::vector<Index> others;
    graph.for_each_link(9, [&](Index, Index other) { others.push_back(other); });
    EXPECT_EQ(others, (std::vector<Index>{2, 0}));
}

/// Node 0 stands for the ground.
DisjointSets islands_of(const BondGraph& graph, Index nodes, Index links) {
    DisjointSets islands(nodes);
    for (Index node = 0; node < nodes; ++node) {
        if (graph.anchor(node)) islands.join(0, node);
    }
    for (Index link = 0; link < links; ++link) {
        if (graph.intact(link)) islands.join(graph.ends(link)[0], graph.ends(link)[1]);
    }
    return islands;
}

TEST(BondGraph, LocalSearchAgreesWithAFullOneOnRandomGraphs) {
    constexpr Index nodes = 60;
    constexpr Index links = 80;
    PartSearch search;
    for (int seed = 0; seed < 200; ++seed) {
        Random random(seed);
        BondGraph graph;
        for (Index link = 0; link < links; ++link) {
            const Index a = 1 + random.below(nodes - 5);
            graph.add(link, a, a + 1 + random.below(4));
        }
        for (int anchors = seed % 3; anchors > 0; --anchors) graph.set_anchor(1 + random.below(nodes - 1), true);
        DisjointSets before = islands_of(graph, nodes, links);
        std::vector<Index> cuts;
        for (Index link = 0; link < links; ++link) {
            if (random.below(20) <= Index(seed % 7)) cuts.push_back(link);
        }
        for (const Index link : cuts) graph.cut(link);
        DisjointSets after = islands_of(graph, nodes, links);

        std::map<Index, PartSearch::Part> staying;
        std::vector<Index> all;
        for (Index node = 0; node < nodes; ++node) staying[after.root(node)].push_back(node);
        for (Index node = 1; node < nodes; ++node) all.push_back(node);
        EXPECT_EQ(search.unanchored_parts(graph, all).size(), staying.size() - 1);
        for (const auto& part : search.parts_set_free(graph, cuts)) {
            ASSERT_NE(after.root(part[0]), 0U) << seed;
            ASSERT_EQ(part, staying[part[0]]) << seed;
            staying.erase(part[0]);
        }
        std::set<Index> old_islands;
        for (const auto& [root, part] : staying) {
            EXPECT_TRUE(old_islands.insert(before.root(root)).second) << "two parts of one island stay, seed " << seed;
        }
    }
}

} // namespace
} // namespace spall
