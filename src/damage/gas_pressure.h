// The hot gas of a blast in a room, which goes on pressing on the walls long after the shock has passed.
#pragma once

#include "damage/exposure.h"

namespace spall::damage {

struct GasPressure {
    Vec3 centre;        ///< Of the room.
    double reach = 0;   ///< What is further from there lies outside it.
    Ignored contents;   ///< The bodies that have gas on all sides, and so are not pushed. It reads the surroundings.
    double peak = 0;    ///< Pa
    double impulse = 0; ///< Pa·s, on a wall that stays put.

    /// On a panel, which feels it only until it has been blown clear of its opening.
    double impulse_on(const Surroundings::Body& body, Vec3 normal) const;
};

/// Sounds the space around a charge with rays. Empty if it is too open to hold the gas.
std::optional<GasPressure> gas_pressure(const Target& target, const Surroundings& around, Vec3 position, double tnt,
                                        double reach);

} // namespace spall::damage
