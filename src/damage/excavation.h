// Cutting tunnels and craters out of whatever they reach, for rounds and for charges.
#pragma once

#include "damage/rule.h"

#include <functional>

namespace spall::damage {

Cavity cavity_along(Vec3 from, Vec3 direction, double length, double first_radius, double last_radius);

/// Cuts every body that the cavities reach, so that the hole is the same however the wall was divided. They are in
/// world coordinates, and begin in the body `struck`. Adds those that it cuts to `holed`.
Status cut_cavities(Target& target, std::span<const Cavity> cavities, Slot struck,
                    const std::function<bool(Slot)>& may_cut, std::vector<Slot>& holed);

bool is_eaten_away(const Target& target, Slot body);

/// What holes have left too little of.
struct Losses {
    std::vector<Slot> pieces; ///< In rising order.
    std::vector<Slot> bonds;
};
Losses losses_of(const Target& target, std::vector<Slot> holed);

} // namespace spall::damage
