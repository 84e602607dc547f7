// How the contacts of awake bodies stand as a slice begins.
#pragma once

#include "core/parallel.h"
#include "dynamics/state.h"

namespace spall::cpu {

struct Approach {
    float speed = 0;       ///< Of the fastest point that is touching, or will within the horizon.
    float time = 0;        ///< Until the first of those touches.
    bool arriving = false; ///< That point carried no force.
    bool touching = false; ///< By `is_touching`.
};

/// One for each of `contacts`. The horizon is `settings.dt`.
void measure_approaches(const State& state, std::span<const ContactEdge> contacts, const StepSettings& settings,
                        std::vector<Approach>& approaches);

} // namespace spall::cpu
