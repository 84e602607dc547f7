// Many narrow holes side by side make one wide one.
#pragma once

#include "damage/rule.h"

#include <spall/shot.h>

namespace spall::damage {

/// After a round has gone through a wall along `direction`: cuts the widest tunnel that fits into the gap around its
/// way, so that bodies can pass there. `passages` are those of the one wall.
Status open_breach(Target& target, std::span<const Passage> passages, Vec3 direction, double calibre);

} // namespace spall::damage
