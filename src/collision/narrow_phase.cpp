#include "collision/narrow_phase.h"

#include "collision/part_pairs.h"

#include <optional>

namespace spall {
namespace {

constexpr float infinite = std::numeric_limits<float>::infinity();

/// The time of impact: the share of `travel` at which the pair overlaps by `depth`, or 1 if it only gets as far as a
/// lesser overlap. Conservative advancement: the gap is convex in time, so Newton's method never overshoots.
std::optional<float> time_of_overlap(const PartPair& pair, Vec3f travel, float depth) {
    const float tolerance = 0.01F * pair.slop() + 2e-7F * length(travel);
    float time = 0;
    for (int iteration = 0; iteration < 32; ++iteration) {
        const Separation separation = pair.separation(travel * time, 0);
        if (separation.gap <= tolerance - depth) break;
        const float closing = -dot(travel, separation.normal);
        if (closing <= 0 || separation.gap > closing * (1 - time)) return std::nullopt;
        if (time == 1) break;
        time = std::min(1.0F, time + (separation.gap + depth) / closing);
    }
    return time;
}

/// Rules out most pairs of boxes, and of whatever else fits loosely in one, for a fraction of their cost.
bool stays_clear(const PartPair& pair, Vec3f travel, float margin) {
    if (pair.first == nullptr) return false;
    const auto clear_of = [=](const Convex& own, const Convex& other, const RelativePose& at, Vec3f step) {
        const Vec3f reach = own.half_size + absolute(at.axes.x) * other.half_size.x +
                            absolute(at.axes.y) * other.half_size.y + absolute(at.axes.z) * other.half_size.z;
        const Vec3f nearest =
            highest(lowest(at.position, at.position + step), -highest(at.position, at.position + step));
        return largest(nearest - reach) > own.radius + other.radius + margin;
    };
    return clear_of(*pair.first, *pair.second, pair.placement, travel) ||
           clear_of(*pair.second, *pair.first, pair.placement.inverted(),
                    -transposed_times(pair.placement.axes, travel));
}

bool is_along_face(const PartPair& pair, Vec3f normal) {
    return std::abs(dot(normal, pair.first_polytope.normal(0))) > 1 - 2e-7F;
}

/// On a mesh, only the faces and the ridges and peaks between them can be touched.
bool is_on_surface(const PartPair& pair, const CollisionMesh& mesh, Vec3f normal) {
    if (is_along_face(pair, normal)) return true;
    // A shape that lies along a ridge needs the points that it is about to touch; a sphere has only one.
    const bool along_ridge = pair.second->kind != ConvexKind::sphere &&
                             std::abs(dot(normal, pair.first_polytope.normal(0))) < face_preference;
    return mesh.is_exposed(pair.triangle, normal.as<double>(), along_ridge ? 0.03 : 1e-3);
}

/// The point that says which side of a mesh the second part is on: the body's centre of mass, if it has no other part.
Vec3f centre_of(const PartPair& pair, const PairQuery& query, Vec3f shift) {
    return (query.b->parts.size() == 1 ? inverse(pair.first_pose).position.as<float>() : Vec3f{}) + shift;
}

/// A shard that has stuck in the seam between two tiles is pushed sideways by both, or hooked under one, and would
/// stay. So a tile lifts it instead, if its middle is over the tile, or above one that holds it down.
void lift_from_seam(const PartPair& pair, const PairQuery& query, ContactLimits limits, Manifold& out) {
    if (pair.swapped || is_round(*pair.second) || -least_gap(out) < pair.second->thickness / 2) return;
    const Vec3f up = inverse(pair.first_pose.rotation.as<float>()) * normalized(query.up);
    std::optional<std::uint32_t> top;
    bool beside = false;
    for (std::uint32_t i = 0; i < pair.first_polytope.faces.size(); ++i) {
        const Polytope::Face& face = pair.first_polytope.faces[i];
        if (dot(face.normal, pair.placement.position) <= face.offset) continue;
        if (dot(face.normal, up) > 0.7F) {
            top = i;
        } else {
            beside = true;
        }
    }
    if (!top || dot(pair.first_polytope.normal(*top), out.normal) > (beside ? 0 : face_preference)) return;
    Manifold lifting = out;
    if (polytope_face_contact(pair.first_polytope, *top, PolytopeView(pair.second->polytope), pair.placement, limits,
                              lifting))
        out = lifting;
}

/// With the second part moved by `shift`.
bool surface_contact(const PartPair& pair, const PairQuery& query, Vec3f shift, float margin,
                     std::uint32_t& cached_axis, Manifold& out) {
    const ContactLimits limits{margin, pair.slop(), query.turning};
    if (!pair.contact(shift, limits, cached_axis, out)) return false;
    if (pair.first != nullptr) {
        if (query.up != Vec3f{} && shift == Vec3f{}) lift_from_seam(pair, query, limits, out);
        return true;
    }
    const CollisionMesh& mesh = *query.a->triangles;
    if (is_round(*pair.second)) return is_on_surface(pair, mesh, out.normal);
    const Vec3f centre = centre_of(pair, query, shift);
    const Vec3 in_mesh = mesh.corners(pair.triangle)[0] + (centre - pair.first_polytope.vertices[0]).as<double>();
    std::uint32_t side = dot(pair.first_polytope.normal(0), centre) >= pair.first_polytope.faces[0].offset ? 0 : 1;
    if (least_gap(out) < -pair.slop() &&
        mesh.is_over_ridge(pair.triangle, pair.first_polytope.normal(side).as<double>(), in_mesh))
        side = 1 - side;
    const float facing = dot(out.normal, pair.first_polytope.normal(side));
    bool from_behind = facing < 0 && is_along_face(pair, out.normal);
    if (from_behind) {
        // It tips over a ridge, or else it has pierced the surface and must come out on the side that it came from.
        const Separation parting = pair.separation(shift, margin);
        if (!is_along_face(pair, parting.normal)) {
            const bool pierced = mesh.screens(pair.triangle, parting.normal.as<double>(), in_mesh);
            if (!pierced && is_on_surface(pair, mesh, parting.normal)) return true;
            if (parting.gap > -pair.second->thickness / 4) return false;
        }
    } else {
        // A plate whose tip has slid under the far side of a valley would be held there by the valley's edge.
        from_behind = facing < 0 && mesh.screens(pair.triangle, out.normal.as<double>(), in_mesh);
        if (!from_behind && is_on_surface(pair, mesh, out.normal)) return true;
    }
    // A corner that sinks in on a seam leaves every triangle there sideways, so their faces must hold it. A face that
    // finds it far deeper than that belongs to the top of a step, which the part has only met from the side.
    const float deepest = from_behind ? -infinite : 4 * std::min(least_gap(out), 0.0F) - 2 * pair.slop();
    const RelativePose moved{pair.placement.axes, pair.placement.position + shift};
    return polytope_face_contact(pair.first_polytope, side, PolytopeView(pair.second->polytope), moved, limits, out) &&
           least_gap(out) > deepest;
}

bool swept_contact(const PartPair& pair, const PairQuery& query, Vec3f travel, Manifold& out) {
    if (stays_clear(pair, travel, 0)) return false;
    // The sweep goes on to an overlap deeper than a graze, so that a part that slides along a seam gets no contact.
    const float slop = pair.slop();
    std::optional<float> time = time_of_overlap(pair, travel, 1.5F * graze_depth(slop));
    // A ball's normal turns as it sinks in, and is right only at its first touch.
    if (time && is_round(*pair.second)) time = time_of_overlap(pair, travel, 0);
    std::uint32_t no_cache = 0;
    if (!time ||
        !surface_contact(pair, query, travel * *time, query.margin + slop + 1e-6F * length(travel), no_cache, out))
        return false;
    const float closing = -dot(travel, out.normal);
    if (closing <= 0) return false;
    for (ManifoldPoint& point : std::span(out.points).first(out.count)) {
        // Arms are measured from B, which has come this far unless it is the frame itself.
        if (!pair.swapped) point.arm -= travel * *time;
        point.gap += closing * *time;
    }
    out.time = std::clamp(least_gap(out) / closing, 0.0F, 1.0F);
    return true;
}

/// Whether the plane of `found` would stop a motion that runs more along it than into it.
bool may_be_passed(const Manifold& found, Vec3f travel, float graze) {
    const float closing = -dot(travel, found.normal);
    return least_gap(found) > -graze && closing > std::max(least_gap(found), graze) &&
           square(closing) < 0.99F * length_squared(travel);
}

/// Replaces a contact that `may_be_passed`. A pair that goes no deeper than a graze needs none, unless it may turn.
bool passing_contact(const PartPair& pair, const PairQuery& query, Vec3f travel, Manifold& out) {
    const Separation last = pair.separation(travel, query.margin);
    if (dot(last.normal, out.normal) > 0.99999F) return true;
    const float graze = graze_depth(pair.slop());
    if (Manifold hit; swept_contact(pair, query, travel, hit) && least_gap(hit) + dot(travel, hit.normal) < -graze) {
        if (is_round(*pair.second) || dot(hit.normal, out.normal) < face_preference) out = hit;
        return true;
    }
    std::uint32_t no_cache = 0;
    if (is_round(*pair.second) || !surface_contact(pair, query, travel, query.margin, no_cache, out)) return false;
    const float closing = -dot(travel, out.normal);
    for (ManifoldPoint& point : std::span(out.points).first(out.count)) {
        if (!pair.swapped) point.arm -= travel;
        point.gap += closing;
    }
    return closing > -graze;
}

bool part_contact(const PartPair& pair, const PairQuery& query, std::uint32_t& cached_axis, Manifold& out) {
    const Quatf to_world = pair.first_pose.rotation.as<float>();
    const float sign = pair.swapped ? -1.0F : 1.0F;
    out.time = 0;
    if ((cached_axis == 0 && stays_clear(pair, {}, query.margin)) ||
        !surface_contact(pair, query, {}, query.margin, cached_axis, out)) {
        if (query.travel == Vec3f{}) return false;
        const Vec3f travel = inverse(to_world) * query.travel * sign;
        if (cached_axis != 0 && axis_stays_open(pair.first_polytope, PolytopeView(pair.second->polytope),
                                                pair.placement, cached_axis, travel))
            return false;
        if (!swept_contact(pair, query, travel, out)) return false;
    } else if (query.passing != Vec3f{}) {
        const Vec3f travel = inverse(to_world) * query.passing * sign;
        if (may_be_passed(out, travel, graze_depth(pair.slop())) && !passing_contact(pair, query, travel, out))
            return false;
    }
    const Mat3f axes = to_matrix(to_world);
    const Vec3f origin = pair.first_pose.position.as<float>();
    out.key = pair.key;
    out.normal = axes * out.normal * sign;
    for (ManifoldPoint& point : std::span(out.points).first(out.count)) point.arm = axes * point.arm + origin;
    return true;
}

bool plane_contact(const PairQuery& query, const Convex& part, Manifold& out) {
    const Vec3 up = query.pose_a.rotation * Vec3{0, 1, 0};
    const Pose pose = part_pose({{}, query.pose_b.rotation}, part);
    const auto height = float(dot(up, query.pose_b.position - query.pose_a.position + pose.position) - part.radius);
    out.normal = up.as<float>();
    const RelativePose placement{to_matrix(pose.rotation).as<float>(), pose.position.as<float>()};
    const Vec3f local_up = transposed_times(placement.axes, out.normal);
    const std::array<Vec3f, 2> ends{-part.half_size, part.half_size};
    const std::span<const Vec3f> vertices = is_round(part)
                                                ? std::span(ends).first(part.kind == ConvexKind::sphere ? 1 : 2)
                                                : std::span(part.polytope.vertices);

    float least = infinite;
    for (const Vec3f vertex : vertices) least = std::min(least, height + dot(local_up, vertex));
    const float closing = -dot(query.travel, out.normal);
    if (least > query.margin && least > closing) return false;
    out.time = least > query.margin ? least / closing : 0;
    const float advance = least > query.margin ? least : 0;
    with_points<max_polytope_vertices>(vertices.size(), [&](std::span<ManifoldPoint> points) {
        std::size_t count = 0;
        for (std::uint32_t i = 0; i < vertices.size(); ++i) {
            const float gap = height + dot(local_up, vertices[i]);
            if (gap - advance > query.margin) continue;
            points[count++] = {placement * vertices[i] - out.normal * (part.radius + (gap - advance) / 2), gap, i};
        }
        keep_best_points(points.first(count), contact_slop(part.thickness), out);
    });
    return out.count > 0;
}

/// Whether both are one box about their own origin, and so alike in size that floats will do throughout.
bool are_plain_boxes(const CollisionShape& a, const CollisionShape& b) {
    const auto is_plain = [](const Convex& part) {
        return part.kind == ConvexKind::box && part.position == Vec3f{} && part.rotation.w == 1 &&
               Vec3f{part.rotation.x, part.rotation.y, part.rotation.z} == Vec3f{};
    };
    return is_plain(a.parts[0]) && is_plain(b.parts[0]) && a.reach + b.reach < 32 * std::min(a.thickness, b.thickness);
}

/// The commonest pair by far, without the detour through parts.
bool plain_box_contact(const PairQuery& query, Manifold& out) {
    const Convex& a = query.a->parts[0];
    const Convex& b = query.b->parts[0];
    const Vec3f between = (query.pose_b.position - query.pose_a.position).as<float>();
    if (length_squared(between) > square(a.reach + b.reach + query.margin)) return false;
    const Quatf turn = query.pose_a.rotation.as<float>();
    const Mat3f axes = to_matrix(turn);
    const RelativePose pose{to_matrix(inverse(turn) * query.pose_b.rotation.as<float>()),
                            transposed_times(axes, between)};
    if (!box_contact(a.half_size, b.half_size, pose, {query.margin, contact_slop(std::min(a.thickness, b.thickness))},
                     out))
        return false;
    out.normal = axes * out.normal;
    out.key = 0;
    out.time = 0;
    for (ManifoldPoint& point : std::span(out.points).first(out.count)) point.arm = axes * point.arm - between;
    return true;
}

} // namespace

std::size_t collide(const PairQuery& query, PairCache& cache, std::span<Manifold, max_manifolds_per_pair> out) {
    if (query.a->parts.size() == 1 && query.b->parts.size() == 1) {
        if (are_plain_boxes(*query.a, *query.b)) {
            const bool near = plain_box_contact(query, out[0]);
            const float graze = graze_depth(contact_slop(float(std::min(query.a->thickness, query.b->thickness))));
            const bool stuck = near && query.up != Vec3f{} && -least_gap(out[0]) >= query.b->thickness / 2;
            if (near ? !stuck && !may_be_passed(out[0], query.passing, graze) : query.travel == Vec3f{})
                return near ? 1 : 0;
        }
        bool found = false;
        for_each_part_pair(query, [&](const PartPair& pair) { found = part_contact(pair, query, cache.axis, out[0]); });
        return found ? 1 : 0;
    }
    if (query.a->kind == ShapeKind::plane && query.b->parts.size() == 1) {
        out[0].key = 0;
        return plane_contact(query, query.b->parts[0], out[0]) ? 1 : 0;
    }
    // The triangles of one flat stretch act as one face. Parts keep their own manifolds, whose keys are steadier.
    ManifoldSet manifolds(out, query.a->kind == ShapeKind::triangle_mesh ? 0.99999F : infinite,
                          contact_slop(float(query.b->thickness)));
    Manifold manifold{};
    if (query.a->kind == ShapeKind::plane) {
        for (std::uint32_t part = 0; part < query.b->parts.size(); ++part) {
            manifold.key = part;
            if (plane_contact(query, query.b->parts[part], manifold)) manifolds.add(manifold);
        }
    } else {
        for_each_part_pair(query, [&](const PartPair& pair) {
            std::uint32_t no_cache = 0;
            if (part_contact(pair, query, no_cache, manifold)) manifolds.add(manifold);
        });
    }
    return manifolds.finish();
}

} // namespace spall
