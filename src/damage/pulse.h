// A push on one body from a blast, which dies away linearly.
#pragma once

#include "core/fields.h"

#include <spall/events.h>

#include <optional>

namespace spall::damage {

struct Pulse {
    BodyId body;
    Vec3 impulse, angular_impulse; ///< About the centre of mass.
    Vec3 point;                    ///< The centre of pressure, from the centre of mass.
    /// What a charge puts into straining a destructible body.
    std::optional<double> energy;
    std::uint64_t delay = 0; ///< The steps until it arrives.
    double duration = 0, elapsed = 0;
    /// Σ i² A over its faces, from which that energy follows for a solid of which it is a piece.
    double squared_impulse = 0;

    friend SPALL_FIELDS(Pulse, body, impulse, angular_impulse, point, energy, delay, duration, elapsed,
                        squared_impulse);
};

} // namespace spall::damage
