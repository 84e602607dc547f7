// The loads that an explosion puts on the bodies around it.
#pragma once

#include "damage/airblast.h"
#include "damage/exposure.h"

#include <spall/world.h>

namespace spall::damage {

Status check_explosion(const ExplosionDef& def);
double reach_of(const ExplosionDef& def);

/// The impulse on a square metre at `cosine` to the charge, by ConWep's rule: i_r cos²θ + i_s (1 - cos θ)².
double impulse_on_face(const Airblast& wave, double cosine);

/// For each body that can move or break. Every load is found before anything breaks, so a body shelters what lies
/// behind it even so.
std::vector<Pulse> blast_pulses(const Target& target, const Surroundings& around, const ExplosionDef& def);

} // namespace spall::damage
