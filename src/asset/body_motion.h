// How a body moves, and what pushes it. Poses here are those of the centre of mass.
#pragma once

#include "core/slot_pool.h"

#include <spall/math.h>

namespace spall {

struct BodyMotion {
    Pose pose;
    Vec3 velocity;
    Vec3 angular_velocity;

    friend SPALL_FIELDS(BodyMotion, pose, velocity, angular_velocity);
};

/// Two bodies at the moment when they met, before either had felt it.
struct Touch {
    std::array<Slot, 2> bodies{};
    std::array<BodyMotion, 2> motions;
    Vec3 point, normal; ///< The normal points from the first to the second.
    double order = 0;   ///< It grows with the time of the touch.
};

/// Takes one from the start of its slice to the moment, which is `delay` later.
Touch advanced(Touch touch, double delay);

/// A force and a torque, or an impulse and an angular impulse, about a body's centre of mass.
struct BodyPush {
    Slot slot = 0;
    Vec3 linear, angular;

    friend SPALL_FIELDS(BodyPush, slot, linear, angular);
};

} // namespace spall
