// What a charge does to the walls right beside it, on a finer scale than their pieces: a crater, a scab off the far
// face, and a breach.
#pragma once

#include "damage/exposure.h"

#include <spall/world.h>

namespace spall::damage {

/// Returns whether it changed anything, after which `around` is stale.
Result<bool> damage_close_walls(Target& target, const Surroundings& around, const ExplosionDef& def);

} // namespace spall::damage
