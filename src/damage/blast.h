// The loads that an explosion puts on the bodies around it.
#pragma once

#include "damage/airblast.h"
#include "damage/exposure.h"

#include <spall/world.h>

namespace spall::damage {

/// A push on one body, which dies away linearly.
struct Pulse {
    BodyId body;
    Vec3 impulse, angular_impulse; ///< About the centre of mass.
    Vec3 point;                    ///< The centre of pressure, from the centre of mass.
    /// What a charge puts into straining a destructible body.
    std::optional<double> energy;
    std::uint64_t delay = 0; ///< The steps until it arrives.
    double duration = 0, elapsed = 0;

    friend SPALL_FIELDS(Pulse, body, impulse, angular_impulse, point, energy, delay, duration, elapsed);
};

Status check_explosion(const ExplosionDef& def);
double reach_of(const ExplosionDef& def);

/// The impulse on a square metre at `cosine` to the charge, by ConWep's rule: i_r cos²θ + i_s (1 - cos θ)².
double impulse_on_face(const Airblast& wave, double cosine);

/// For each body that can move or break. Every load is found before anything breaks, so a body shelters what lies
/// behind it even so.
std::vector<Pulse> blast_pulses(const Target& target, const Surroundings& around, const ExplosionDef& def);

} // namespace spall::damage
