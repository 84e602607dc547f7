#include "asset/body_motion.h"

#include "core/algebra.h"

namespace spall {

Touch advanced(Touch touch, double delay) {
    for (BodyMotion& motion : touch.motions) {
        motion.pose = {motion.pose.position + motion.velocity * delay,
                       normalized(from_rotation_vector(motion.angular_velocity * delay) * motion.pose.rotation)};
    }
    touch.point += touch.motions[1].velocity * delay;
    touch.order += delay;
    return touch;
}

} // namespace spall
