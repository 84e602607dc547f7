// Takes vehicles that may touch each other through one step of the world, in explicit substeps.
#pragma once

#include "vehicle/damage.h"

namespace spall::soft {

/// All that one vehicle's bodywork took in a step from one obstacle, or else from one other vehicle.
struct Knock {
    Index vehicle = 0, obstacle = no_index, other = no_index;
    double impulse = 0;
    /// Sums that are weighted by the impulse.
    Vec3 point, normal;
    double speed = 0;
};

/// Moves the solver bodies too, and leaves with each obstacle what it was given. Returns each vehicle's events.
std::vector<EventList> advance(std::span<Vehicle* const> vehicles, Surroundings& around, const StepSettings& rules,
                               std::vector<Knock>& knocks);

} // namespace spall::soft
