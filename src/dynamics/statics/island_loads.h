// The loads in an island that is not live, as a linear problem. They are exact while it holds, and say when it must
// go live.
#pragma once

#include "dynamics/statics/island_network.h"

namespace spall::cpu {

struct LoadOutcome {
    bool solved = false, converged = true;
    bool goes_live = false;
    /// Its pieces are to move by `Input::motion_of`, and some turn by enough to change their levers.
    bool moves = false, turns = false;
    /// The first to fail as the load rose, where that is certain. All others break in the motion solve.
    std::vector<BreakRecord> breaks;
};

/// Finds the standing loads of a new island, and how an anchored one sags under them; or does so `again`, from there.
LoadOutcome settle_island(const IslandNetwork::Input& input, bool again, IslandNetwork& network);

/// Finds a standing island's static loads, and moves nothing. If it is harmed by none of their change, and no piece
/// would travel too far, it keeps them and `has_reserve`.
LoadOutcome review_island(const IslandNetwork::Input& input, std::span<const Push> pushes, double allowed_travel,
                          IslandNetwork& network);

/// Takes a standing island through a tick by implicit Euler, or finds a lump's loads by inertia relief.
LoadOutcome load_island(const IslandNetwork::Input& input, std::span<const Push> pushes, bool brief,
                        IslandNetwork& network);

} // namespace spall::cpu
