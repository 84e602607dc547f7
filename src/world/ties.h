// Whether anything still holds a body.
#pragma once

#include "world/world_state.h"

namespace spall {

inline bool has_intact_link(const BondGraph& graph, Slot node) {
    bool found = false;
    graph.for_each_link(node, [&](Slot link, Slot) { found = found || graph.intact(link); });
    return found;
}

inline bool is_jointed(const WorldState& state, Slot body) { return has_intact_link(state.joint_graph, body + 1); }

/// By a bond or a joint.
inline bool is_tied(const WorldState& state, Slot body) {
    return has_intact_link(state.bond_graph, body) || is_jointed(state, body);
}

} // namespace spall
