// What a contact's stored forces add up to.
#pragma once

#include "solver/cpu/movers.h"

#include <utility>

namespace spall::cpu {

/// Where friction acts, from B's centre, and the mean distance of the pressure from there.
std::pair<Vec3f, float> centre_of_pressure(const Contact& contact);

enum class ForceAt : std::uint8_t { end, mean };

/// The force on B, and its moment about each mover's centre. A gets the opposite.
struct ContactLoad {
    Vec3 force, torque_a, torque_b;
};
ContactLoad contact_load(const State& state, const Movers& movers, const Contact& contact, ForceAt when);

} // namespace spall::cpu
