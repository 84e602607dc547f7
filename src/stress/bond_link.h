// A bond as a link of a network.
#pragma once

#include "laws/bond_law.h"
#include "stress/sparse_cholesky.h"

namespace spall {

/// Its axes and its point lie midway between its frames on the two bodies, whose centres are at `a` and `b`.
inline Link bond_link(Ends ends, const BondGeometry& geometry, const Pose& a, const Pose& b, const Vec6& preload) {
    const Vec3 anchor_a = a.rotation * geometry.frame_a.position, anchor_b = b.rotation * geometry.frame_b.position;
    const Vec3 half_parted = (b.position - a.position + anchor_b - anchor_a) * 0.5;
    const Quat first = a.rotation * geometry.frame_a.rotation, second = b.rotation * geometry.frame_b.rotation;
    const double side = first.x * second.x + first.y * second.y + first.z * second.z + first.w * second.w < 0 ? -1 : 1;
    const Quat midway{first.x + side * second.x, first.y + side * second.y, first.z + side * second.z,
                      first.w + side * second.w};
    return {ends.a,
            ends.b,
            to_matrix(normalized(midway)),
            anchor_a + half_parted,
            anchor_b - half_parted,
            geometry.law.stiffness,
            preload};
}

} // namespace spall
