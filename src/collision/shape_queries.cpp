// Sweeps and depths of whole shapes, built on the narrow phase.
#include "collision/part_pairs.h"
#include "collision/queries.h"

namespace spall {
namespace {

/// A path that runs along a surface to within this angle, in radians, does not meet it.
constexpr float least_closing = 1e-4F;

/// Midway between those points that lie deepest, to within `allowance`.
Vec3f middle_of_deepest(const Manifold& manifold, float allowance) {
    Vec3f sum;
    float count = 0;
    for (const ManifoldPoint& point : std::span(manifold.points).first(manifold.count)) {
        if (point.gap > least_gap(manifold) + allowance) continue;
        sum += point.arm;
        ++count;
    }
    return sum / count;
}

/// In the first part's frame, with the second moved by `shift`.
Vec3f touching_point(const PartPair& pair, Vec3f shift, const Separation& separation) {
    if (is_round(*pair.second)) return separation.point;
    std::uint32_t no_cache = 0;
    if (Manifold found; pair.contact(shift, {pair.slop(), pair.slop()}, no_cache, found))
        return middle_of_deepest(found, pair.slop());
    // Parts that only graze have no manifold.
    const Vec3f inwards = transposed_times(pair.placement.axes, separation.normal);
    const auto height = [&](Vec3f vertex) { return dot(vertex, inwards); };
    return pair.placement * std::ranges::min(pair.second->polytope.vertices, {}, height) + shift;
}

/// Conservative advancement: the gap is convex in the distance, so Newton's method never overshoots.
/// The point is measured from where B starts.
std::optional<ShapeHit> sweep_part(const PartPair& pair, Vec3 direction, double reach) {
    const double sign = pair.swapped ? -1 : 1;
    const Vec3f heading = (inverse(pair.first_pose.rotation) * direction * sign).as<float>();
    float distance = 0;
    for (int round = 0;; ++round) {
        const float tolerance = 0.01F * pair.slop() + 4e-7F * (distance + length(pair.placement.position));
        const Separation separation = pair.separation(heading * distance, tolerance);
        const float closing = -dot(heading, separation.normal);
        if (closing < least_closing || separation.gap > closing * (reach - distance)) return std::nullopt;
        if (separation.gap > tolerance && round < 32) {
            distance += separation.gap / closing;
            continue;
        }
        const Vec3 point = pair.first_pose * touching_point(pair, heading * distance, separation).as<double>();
        return ShapeHit{distance, pair.swapped ? point + direction * double{distance} : point,
                        normalized(pair.first_pose.rotation * separation.normal.as<double>()) * sign};
    }
}

std::optional<ShapeHit> sweep_to_plane(const Pose& plane, const CollisionShape& moving, const Pose& start,
                                       Vec3 direction, double reach) {
    const Vec3 up = plane.rotation * Vec3{0, 1, 0};
    const double closing = -dot(direction, up);
    if (closing < least_closing) return std::nullopt;
    std::vector<Vec3> corners;
    for (const Convex& part : moving.parts) {
        const Pose pose = part_pose(start, part);
        for (const Vec3f corner :
             is_round(part) ? std::vector{-part.half_size, part.half_size} : part.polytope.vertices)
            corners.push_back(pose * corner.as<double>() - up * double{part.radius});
    }
    const auto height = [&](Vec3 corner) { return dot(corner - plane.position, up); };
    const double gap = range_of(corners, height).first, distance = std::max(gap, 0.0) / closing;
    if (distance > reach) return std::nullopt;
    std::erase_if(corners, [&](Vec3 corner) { return height(corner) > gap + contact_slop(float(moving.thickness)); });
    const Vec3 lowest = mean_of(corners) + direction * distance;
    return ShapeHit{distance, lowest - up * height(lowest), up};
}

} // namespace

std::optional<ShapeHit> shape_sweep(const CollisionShape& shape, const Pose& pose, const CollisionShape& moving,
                                    const Pose& start, Vec3 direction, double max_distance) {
    if (shape.kind == ShapeKind::plane) return sweep_to_plane(pose, moving, start, direction, max_distance);
    double reach = std::min(max_distance, length(pose.position - start.position) + shape.reach + moving.reach);
    std::optional<ShapeHit> nearest;
    for_each_part_pair({&shape, &moving, pose, start, 0, (direction * reach).as<float>()}, [&](const PartPair& pair) {
        const auto hit = sweep_part(pair, direction, reach);
        // Of triangles that are met together, the one that is met squarely holds the true normal.
        const auto rank = [&](const ShapeHit& of) { return std::pair(of.distance, dot(of.normal, direction)); };
        if (hit && (!nearest || rank(*hit) < rank(*nearest))) nearest = hit;
        if (nearest) reach = std::min(reach, nearest->distance * (1 + 1e-5) + 1e-5);
    });
    if (nearest) nearest->point += start.position;
    return nearest;
}

std::optional<ShapeHit> deepest_point(const CollisionShape& a, const Pose& pose_a, const CollisionShape& b,
                                      const Pose& pose_b) {
    if (b.parts.empty()) {
        auto found = a.parts.empty() ? std::nullopt : deepest_point(b, pose_b, a, pose_a);
        if (found) found->normal = -found->normal;
        return found;
    }
    std::array<Manifold, max_manifolds_per_pair> manifolds;
    PairCache cache;
    std::optional<ShapeHit> deepest;
    for (const Manifold& found : std::span(manifolds).first(collide({&a, &b, pose_a, pose_b, 0}, cache, manifolds))) {
        const double depth = -least_gap(found);
        if (depth < (deepest ? deepest->distance : 0)) continue;
        deepest = {depth, pose_b.position + middle_of_deepest(found, contact_slop(float(b.thickness))).as<double>(),
                   found.normal.as<double>()};
    }
    return deepest;
}

} // namespace spall
