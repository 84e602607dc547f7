// Lists the convex parts and triangles of two shapes that come near each other.
#pragma once

#include "collision/collision_mesh.h"
#include "collision/convex_pair.h"

namespace spall {

/// The second of the two is a polytope only if the first is.
struct PartPair {
    const Convex* first; ///< Null for a triangle.
    PolytopeView first_polytope;
    const Convex* second;
    Pose first_pose;        ///< In world axes, from B's origin.
    RelativePose placement; ///< Of the second.
    bool swapped;           ///< Whether the first belongs to B.
    std::uint32_t key;      ///< For a triangle, its index times the number of B's parts, plus the part's.
    std::uint32_t triangle;

    float slop() const {
        return contact_slop(first != nullptr ? std::min(first->thickness, second->thickness) : second->thickness);
    }
    /// With the second moved by `shift`. For polytopes, it may stop at any axis with a gap above `enough`.
    Separation separation(Vec3f shift, float enough) const;
    bool contact(Vec3f shift, ContactLimits limits, std::uint32_t& cached_axis, Manifold& out) const;
};

inline bool is_round(const Convex& part) { return part.kind == ConvexKind::sphere || part.kind == ConvexKind::capsule; }

inline Pose part_pose(const Pose& body, const Convex& part) {
    if (part.rotation == Quatf{}) return {body * part.position.as<double>(), body.rotation};
    return body * Pose{part.position.as<double>(), part.rotation.as<double>()};
}

/// Works in the frame of the larger part, in which the smaller keeps its precision.
PartPair pair_of_parts(const Convex& a, const Pose& pose_a, const Convex& b, const Pose& pose_b, std::uint32_t key);

/// Whether a point that moves from `start` by `travel` comes within `distance` of the origin.
inline bool passes_within(Vec3 start, Vec3 travel, double distance) {
    const double towards = -dot(start, travel);
    if (towards > 0) start += travel * std::min(1.0, towards / length_squared(travel));
    return length_squared(start) <= square(distance);
}

/// Calls `visit(pair)`. A has convex parts or is a triangle mesh; B has convex parts.
template <class Visit> void for_each_part_pair(const PairQuery& query, const Visit& visit) {
    const Pose body_a{query.pose_a.position - query.pose_b.position, query.pose_a.rotation};
    const Pose body_b{{}, query.pose_b.rotation};
    const Vec3 travel = query.travel.as<double>();
    const auto parts_b = static_cast<std::uint32_t>(query.b->parts.size());
    for (std::uint32_t i = 0; i < query.a->parts.size(); ++i) {
        const Convex& a = query.a->parts[i];
        const Pose pose_a = part_pose(body_a, a);
        if (!passes_within(-pose_a.position, travel, a.reach + query.b->reach + query.margin)) continue;
        for (std::uint32_t j = 0; j < parts_b; ++j) {
            const Convex& b = query.b->parts[j];
            const Pose pose_b = part_pose(body_b, b);
            if (!passes_within(pose_b.position - pose_a.position, travel, a.reach + b.reach + query.margin)) continue;
            visit(pair_of_parts(a, pose_a, b, pose_b, i * parts_b + j));
        }
    }
    if (query.a->kind != ShapeKind::triangle_mesh) return;
    const CollisionMesh& mesh = *query.a->triangles;
    for (std::uint32_t j = 0; j < parts_b; ++j) {
        const Convex& b = query.b->parts[j];
        const Pose pose_b = part_pose(body_b, b);
        const Pose in_mesh = inverse(body_a) * pose_b;
        const RelativePose placement{to_matrix(in_mesh.rotation).as<float>(), {}};
        const Vec3 half = (absolute(placement.axes.x) * b.half_size.x + absolute(placement.axes.y) * b.half_size.y +
                           absolute(placement.axes.z) * b.half_size.z)
                              .as<double>();
        const Vec3 end = in_mesh.position + inverse(body_a.rotation) * travel;
        const Bounds swept{lowest(in_mesh.position, end) - half, highest(in_mesh.position, end) + half};
        mesh.tree().query(grown(swept, b.radius + query.margin), [&](std::uint32_t index) {
            const FlatTriangle triangle(mesh.corners(index), in_mesh.position);
            visit(PartPair{nullptr,
                           triangle.view(),
                           &b,
                           {pose_b.position, body_a.rotation},
                           placement,
                           false,
                           index * parts_b + j,
                           index});
        });
    }
}

} // namespace spall
