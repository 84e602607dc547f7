// A force on a bonded body that acts for a set time: an impulse from the user, or a vehicle's press.
#pragma once

#include "dynamics/backend.h"

namespace spall::cpu {

struct Push {
    BodyPush force;
    double speed = unlimited; ///< It pauses while the body gives way faster than this.
    double time_left = 0;
    double idle_time = 0; ///< For which it has paused.
};

/// Of a tick, that for which it acts.
inline double share_of(const Push& push, double dt) { return std::min(1.0, push.time_left / dt); }

} // namespace spall::cpu
