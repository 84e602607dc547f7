// Takes vehicles that may touch each other through one step of the world, in explicit substeps.
#pragma once

#include "vehicle/damage.h"

namespace spall::soft {

/// Moves the solver bodies too, and leaves with each obstacle what it was given. Returns each vehicle's events.
std::vector<EventList> advance(std::span<Vehicle* const> vehicles, Surroundings& around, const StepSettings& rules);

} // namespace spall::soft
