// Recovers an order in which a graph's edges could have been added, so that adding them again gives the same lists.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace spall {

struct OrderedEdge {
    static constexpr std::uint32_t none = ~0U;
    std::array<std::uint32_t, 2> older{none, none}; ///< The next in the list at each of its ends.
    int newer = 0;
    bool present = false;
};

/// `for_each_edge(node, visit)` calls `visit(edge, other node)` for a node's edges, newest first.
template <class ForEachEdge>
std::vector<std::uint32_t> order_of_adding(std::size_t nodes, std::size_t edges, const ForEachEdge& for_each_edge) {
    constexpr std::uint32_t none = OrderedEdge::none;
    std::vector<OrderedEdge> all(edges);
    for (std::uint32_t node = 0; node < nodes; ++node) {
        OrderedEdge* last = nullptr;
        for_each_edge(node, [&](std::uint32_t edge, std::uint32_t /*other*/) {
            all[edge].present = true;
            if (last != nullptr) {
                last->older[last->older[0] == none ? 0 : 1] = edge;
                ++all[edge].newer;
            }
            last = &all[edge];
        });
    }
    std::vector<std::uint32_t> order;
    for (std::uint32_t edge = 0; edge < edges; ++edge) {
        if (all[edge].present && all[edge].newer == 0) order.push_back(edge);
    }
    for (std::size_t next = 0; next < order.size(); ++next) {
        for (const std::uint32_t older : all[order[next]].older) {
            if (older != none && --all[older].newer == 0) order.push_back(older);
        }
    }
    std::ranges::reverse(order);
    return order;
}

} // namespace spall
