// What rotation locks do to a body's spin and inertia, in world axes.
#pragma once

#include "core/algebra.h"

#include <spall/world.h>

namespace spall {

inline Vec3 free_part(Vec3 spin, RotationLocks locks) {
    return {locks.x ? 0 : spin.x, locks.y ? 0 : spin.y, locks.z ? 0 : spin.z};
}

/// P (P I P + 1 - P)⁻¹ P, where P projects onto the free axes: the locks take up any torque about the others.
inline Mat3 free_inverse(const Mat3& inertia, RotationLocks locks) {
    if (!locks.any()) return inverse(inertia);
    const Mat3 free = Mat3::diagonal(free_part({1, 1, 1}, locks));
    return free * inverse(free * inertia * free + (Mat3::identity() - free)) * free;
}

} // namespace spall
