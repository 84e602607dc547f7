// Joints that a user places by hand, and the loads that joints and bonds report.
#pragma once

#include <spall/ids.h>
#include <spall/math.h>

#include <cstdint>
#include <optional>

namespace spall {

enum class JointKind : std::uint8_t { fixed, ball, hinge, slider, distance, spring };

/// Drives a hinge (rad/s, N·m) or a slider (m/s, N).
struct Motor {
    double speed = 0;
    double max_force = 0;
    /// An angle or a travel to drive to and hold, at no more than `speed`; a speed of 0 then sets no limit.
    std::optional<double> target;
};

struct JointLaw {
    JointKind kind = JointKind::fixed;
    /// A hinge's angle, a ball joint's twist about its axis or a slider's travel, from where it was made. For
    /// `distance`, the least and greatest length; left unlimited, it keeps the length that it was made with.
    double lower = -unlimited, upper = unlimited;
    Motor motor;
    double rest_length = -1; ///< Springs only; negative for the length that it was made with.
    double stiffness = 0;    ///< Springs only, N/m.
    double damping = 0;      ///< Springs only, N·s/m.
    double break_force = unlimited;
    double break_torque = unlimited;
    double swing = unlimited; ///< Ball joints only: the angle by which the axis may tilt, in any direction.
};

struct JointDef {
    BodyId a, b;                  ///< A null `b` is the world.
    Vec3 anchor;                  ///< In world coordinates.
    std::optional<Vec3> anchor_b; ///< The far end of a distance joint or a spring.
    Vec3 axis{0, 1, 0};
    JointLaw law;
};

/// What a bond or a joint exerts on its first body, in world axes. The second body gets the opposite.
struct Load {
    Vec3 force;
    Vec3 torque; ///< About `point`.
    Vec3 point;
    double utilisation = 0; ///< Load over capacity: it breaks or yields at 1.
    double bend = 0;        ///< Lasting bend, in radians.
};

struct JointState {
    BodyId a, b; ///< A null `b` is the world.
    bool broken = false;
    Load load;               ///< Zero once it is broken.
    Vec3 anchor_a, anchor_b; ///< Each in its own body's frame.
    JointLaw law;            ///< With the lengths that it was made with filled in.
};

} // namespace spall
