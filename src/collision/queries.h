// Ray casts, sweeps and overlap tests against one posed shape.
#pragma once

#include "collision/collision_shape.h"

#include <optional>

namespace spall {

struct ShapeHit {
    double distance = 0; ///< How far the ray, or the sphere's centre, went.
    Vec3 point;          ///< On the shape.
    Vec3 normal;         ///< Out of the shape; for a triangle mesh, towards the side that was hit.
};

/// `direction` is a unit vector. A ray does not hit a convex part, or a plane, inside which it starts.
std::optional<ShapeHit> ray_cast(const CollisionShape& shape, const Pose& pose, Vec3 from, Vec3 direction,
                                 double max_distance);

/// `direction` is a unit vector. A sphere that overlaps the shape from the start hits it at distance 0.
std::optional<ShapeHit> sphere_sweep(const CollisionShape& shape, const Pose& pose, Vec3 from, Vec3 direction,
                                     double max_distance, double radius);

/// Moves `moving`, which has convex parts, from `start`. Parts that overlap from the start count only if they close.
std::optional<ShapeHit> shape_sweep(const CollisionShape& shape, const Pose& pose, const CollisionShape& moving,
                                    const Pose& start, Vec3 direction, double max_distance);

/// The point of `b` that lies deepest in `a`, with that depth as its distance, and the normal out of `a`.
std::optional<ShapeHit> deepest_point(const CollisionShape& a, const Pose& pose_a, const CollisionShape& b,
                                      const Pose& pose_b);

/// Either may be of any kind, but two shapes of which neither has convex parts never overlap.
bool overlap(const CollisionShape& a, const Pose& pose_a, const CollisionShape& b, const Pose& pose_b);

} // namespace spall
