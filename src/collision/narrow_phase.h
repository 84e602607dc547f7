// Contact points between two shapes.
#pragma once

#include "collision/collision_shape.h"

#include <array>
#include <span>

namespace spall {

struct ManifoldPoint {
    Vec3f arm;             ///< From B's origin to the point, midway between the surfaces, in world axes.
    float gap;             ///< Along the normal, at the given poses; negative where they overlap.
    std::uint32_t feature; ///< The same from step to step while the same features touch.
};

struct Manifold {
    Vec3f normal;      ///< From A towards B, in world axes.
    std::uint32_t key; ///< Tells the manifolds of one pair apart, and is steady from step to step.
    /// The share of `travel` after which the normal and arms hold: 0 unless the pair was swept.
    float time;
    std::uint32_t count;
    std::array<ManifoldPoint, 4> points;
    float unseen_gap = std::numeric_limits<float>::infinity(); ///< The least of the points that it had no room for.
};

inline constexpr std::size_t max_manifolds_per_pair = 8;

/// Speeds up the next query of the same pair. It can affect results, so it is part of a world's state.
struct PairCache {
    std::uint32_t axis = 0;
};

struct PairQuery {
    const CollisionShape* a; ///< A plane or a triangle mesh is always A.
    const CollisionShape* b;
    Pose pose_a, pose_b;
    float margin; ///< Points are reported across gaps up to this wide.
    /// How far B will move relative to A. If not zero, shapes that are further apart than `margin` are swept: the
    /// manifold is that of their first touch along the way, with its gaps measured back to the given poses.
    Vec3f travel;
    /// The same, for shapes within `margin` that may pass each other by: their normal is then that of their first
    /// touch, if any. Else a ball would hit the edge of a tile that it is about to roll onto.
    Vec3f passing;
    float turning = 0; ///< The part of `margin` that they may close by turning.
    Vec3f up{};        ///< Against gravity, if A may be a tile of a floor.
};

/// Returns how many manifolds it wrote. With more to report than fit, it merges like ones and keeps the deepest.
std::size_t collide(const PairQuery& query, PairCache& cache, std::span<Manifold, max_manifolds_per_pair> out);

} // namespace spall
