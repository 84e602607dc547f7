// How a body moves, and what pushes it. Poses here are those of the centre of mass.
#pragma once

#include "core/algebra.h"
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
    double delay = 0;   ///< From the start of its slice.
};

/// Takes one from the start of its slice to that moment.
inline Touch advanced(Touch touch) {
    for (BodyMotion& motion : touch.motions) {
        motion.pose = {motion.pose.position + motion.velocity * touch.delay,
                       normalized(from_rotation_vector(motion.angular_velocity * touch.delay) * motion.pose.rotation)};
    }
    touch.point += touch.motions[1].velocity * touch.delay;
    return touch;
}

/// A force and a torque, or an impulse and an angular impulse, about a body's centre of mass.
struct BodyPush {
    Slot slot = 0;
    Vec3 linear, angular;

    friend SPALL_FIELDS(BodyPush, slot, linear, angular);
};

} // namespace spall
