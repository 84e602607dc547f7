#include "collision/queries.h"

#include "collision/part_pairs.h"

namespace spall {
namespace {

/// A ray, or a sphere's path, in some shape's frame.
struct Path {
    Vec3 from, direction;
    double max_distance, radius;

    Vec3 at(double distance) const { return from + direction * distance; }
    Path into(const Pose& pose) const {
        const Quat back = inverse(pose.rotation);
        return {back * (from - pose.position), back * direction, max_distance, radius};
    }
};

using Hit = std::optional<ShapeHit>;

Hit placed(Hit hit, const Pose& pose) {
    if (hit) *hit = {hit->distance, pose * hit->point, pose.rotation * hit->normal};
    return hit;
}

/// Where a line first comes within `radius` of the origin; negative if it does so behind its start, or never.
double entry(Vec3 start, Vec3 step, double radius) {
    if (step == Vec3{}) return -1;
    const double closest = -dot(start, step) / length_squared(step);
    const double clearance = square(radius) - length_squared(start + step * closest);
    return clearance < 0 ? -1 : closest - std::sqrt(clearance / length_squared(step));
}

/// Against a capsule from `start` to `end`. Returns the point on its axis.
Hit hit_capsule(const Path& path, Vec3 start, Vec3 end, double radius) {
    const Vec3 axis = normalized(end - start);
    const auto across = [&](Vec3 v) { return v - axis * dot(axis, v); };
    double distance = entry(across(path.from - start), across(path.direction), radius);
    const double along = dot(axis, path.at(distance) - start);
    Vec3 on_axis = start + axis * along;
    if (distance < 0 || along < 0 || along > length(end - start)) {
        distance = unlimited;
        for (const Vec3 centre : {start, end}) {
            const double to_end = entry(path.from - centre, path.direction, radius);
            if (to_end < 0 || to_end >= distance) continue;
            distance = to_end;
            on_axis = centre;
        }
    }
    if (distance > path.max_distance || distance == unlimited) return std::nullopt;
    return ShapeHit{distance, on_axis, normalized(path.at(distance) - on_axis)};
}

Hit hit_round(const Path& path, const Convex& part) {
    const Vec3 end{0, part.half_size.y, 0};
    const Vec3 nearest{0, std::clamp(path.from.y, -end.y, end.y), 0};
    const double radius = part.radius + path.radius;
    Hit hit;
    if (length(path.from - nearest) >= radius) {
        hit = hit_capsule(path, -end, end, radius);
    } else if (path.radius > 0) {
        hit = ShapeHit{0, nearest, path.from == nearest ? -path.direction : normalized(path.from - nearest)};
    }
    if (hit) hit->point += hit->normal * double(part.radius);
    return hit;
}

Hit ray_polytope(const Path& path, const Polytope& polytope) {
    double enter = -unlimited, leave = path.max_distance;
    Vec3 entered;
    for (const Polytope::Face& face : polytope.faces) {
        const Vec3 normal = face.normal.as<double>();
        const double height = dot(normal, path.from) - face.offset, rate = dot(normal, path.direction);
        if (rate >= 0 && height > 0) return std::nullopt;
        if (rate > 0) leave = std::min(leave, -height / rate);
        if (rate < 0 && height >= 0 && -height / rate > enter) {
            enter = -height / rate;
            entered = normal;
        }
        if (enter > leave) return std::nullopt;
    }
    if (enter < 0) return std::nullopt;
    return ShapeHit{enter, path.at(enter), normalized(entered)};
}

/// Against the front of a convex polygon. `corner(i)` goes round anticlockwise.
template <class Corner> Hit hit_polygon(const Path& path, Vec3 normal, std::size_t count, const Corner& corner) {
    const double height = dot(normal, path.from - corner(0)) - path.radius, rate = dot(normal, path.direction);
    if (height < 0 || rate >= 0 || -height / rate > path.max_distance) return std::nullopt;
    const Vec3 point = path.at(-height / rate) - normal * path.radius;
    for (std::size_t i = 0; i < count; ++i) {
        const Vec3 side = corner((i + 1) % count) - corner(i);
        // With a little to spare, so that no ray slips between two triangles.
        if (dot(cross(side, normal), point - corner(i)) > 1e-9 * length_squared(side)) return std::nullopt;
    }
    return ShapeHit{-height / rate, point, normal};
}

void keep_nearer(Hit& nearest, Path& path, const Hit& hit) {
    if (!hit || (nearest && hit->distance >= nearest->distance)) return;
    nearest = hit;
    path.max_distance = hit->distance;
}

Hit overlap_at_start(const PolytopeView& polytope, Vec3 centre, double radius) {
    const Separation start = round_separation(polytope, {centre.as<float>(), {}, float(radius)});
    if (start.gap > 0) return std::nullopt;
    return ShapeHit{0, start.point.as<double>(), start.normal.as<double>()};
}

Hit sweep_polytope(Path path, const Polytope& polytope) {
    // The start is tested in floats and the sweep in doubles, so the first must take in the rounding between them.
    const double rounding = 4e-7 * length(path.from);
    if (Hit hit = overlap_at_start(PolytopeView(polytope), path.from, path.radius + rounding)) return hit;
    const auto vertex = [&](std::size_t i) { return polytope.vertices[i].as<double>(); };
    Hit nearest;
    for (const Polytope::Face& face : polytope.faces) {
        const auto corner = [&](std::size_t i) { return vertex(polytope.corners[face.first + i]); };
        keep_nearer(nearest, path, hit_polygon(path, normalized(face.normal.as<double>()), face.count, corner));
    }
    if (nearest) return nearest;
    for (const Polytope::Edge& edge : polytope.edges) {
        keep_nearer(nearest, path, hit_capsule(path, vertex(edge.from), vertex(edge.to), path.radius));
    }
    return nearest;
}

Hit hit_triangle(Path path, const std::array<Vec3, 3>& corners) {
    if (path.radius > 0) {
        const FlatTriangle triangle(corners, path.from);
        if (Hit hit = overlap_at_start(triangle.view(), {}, path.radius * (1 + 1e-6)))
            return placed(hit, {path.from, {}});
    }
    const Vec3 normal = normalized(cross(corners[1] - corners[0], corners[2] - corners[0]));
    const bool front = dot(normal, path.direction) < 0;
    Hit nearest =
        hit_polygon(path, front ? normal : -normal, 3, [&](std::size_t i) { return corners[front ? i : 2 - i]; });
    if (nearest || path.radius == 0) return nearest;
    for (std::size_t i = 0; i < 3; ++i) {
        keep_nearer(nearest, path, hit_capsule(path, corners[i], corners[(i + 1) % 3], path.radius));
    }
    return nearest;
}

Hit hit_plane(const Path& path) {
    const double height = path.from.y - path.radius;
    if (height < 0 ? path.radius == 0 : path.direction.y >= 0) return std::nullopt;
    const double distance = height < 0 ? 0 : -height / path.direction.y;
    if (distance > path.max_distance) return std::nullopt;
    return ShapeHit{distance, scaled(path.at(distance), {1, 0, 1}), {0, 1, 0}};
}

Hit hit_shape(Path path, const CollisionShape& shape) {
    if (shape.kind == ShapeKind::plane) return hit_plane(path);
    Hit nearest;
    if (shape.kind == ShapeKind::triangle_mesh) {
        const auto visit = [&](std::uint32_t triangle, double /*max_distance*/) {
            keep_nearer(nearest, path, hit_triangle(path, shape.triangles->corners(triangle)));
            return path.max_distance;
        };
        shape.triangles->tree().cast(path.from, path.direction, path.max_distance, path.radius, visit);
    }
    for (const Convex& part : shape.parts) {
        const Vec3 position = part.position.as<double>();
        if (length_squared(cross(path.from - position, path.direction)) > square(1.001 * part.reach + path.radius))
            continue;
        const Pose pose{position, normalized(part.rotation.as<double>())};
        const Path local = path.into(pose);
        const Hit hit = is_round(part)    ? hit_round(local, part)
                        : path.radius > 0 ? sweep_polytope(local, part.polytope)
                                          : ray_polytope(local, part.polytope);
        keep_nearer(nearest, path, placed(hit, pose));
    }
    return nearest;
}

} // namespace

std::optional<ShapeHit> ray_cast(const CollisionShape& shape, const Pose& pose, Vec3 from, Vec3 direction,
                                 double max_distance) {
    return sphere_sweep(shape, pose, from, direction, max_distance, 0);
}

std::optional<ShapeHit> sphere_sweep(const CollisionShape& shape, const Pose& pose, Vec3 from, Vec3 direction,
                                     double max_distance, double radius) {
    return placed(hit_shape(Path{from, direction, max_distance, radius}.into(pose), shape), pose);
}

bool overlap(const CollisionShape& a, const Pose& pose_a, const CollisionShape& b, const Pose& pose_b) {
    const PairQuery query =
        b.parts.empty() ? PairQuery{&b, &a, pose_b, pose_a, 0, {}} : PairQuery{&a, &b, pose_a, pose_b, 0, {}};
    if (query.a->kind == ShapeKind::plane) {
        std::array<Manifold, max_manifolds_per_pair> manifolds;
        PairCache cache;
        return collide(query, cache, manifolds) > 0;
    }
    bool found = false;
    for_each_part_pair(query, [&](const PartPair& pair) { found = found || pair.separation({}, 0).gap <= 0; });
    return found;
}

} // namespace spall
