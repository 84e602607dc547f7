// A tick is cut into slices where one search for contacts would not do: while something fast knocks things aside, and
// around each hit on an island whose substeps are too short to afford for long.
#pragma once

#include "dynamics/islands/allowance.h"

namespace spall::cpu {

struct SliceInput {
    std::span<const ContactEdge> contacts;
    std::span<const Approach> approaches;
    std::span<const Threat> threats;
    Allowance& allowance;
    double remaining;
    int slices_left;
};

struct Slice {
    double time;
    bool cut_short = false; ///< There were too few slices left for all that it should have followed.
};

/// Makes the threatened islands live whose time has come, and adds the bodies of those that were lumps to `changed`.
Slice plan_slice(State& state, const SliceInput& input, std::vector<Slot>& changed);

} // namespace spall::cpu
