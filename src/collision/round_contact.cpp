// Spheres and capsules, as a point or a segment with a radius.
#include "collision/convex_pair.h"

namespace spall {
namespace {

constexpr float infinite = std::numeric_limits<float>::infinity();

/// The closest points yet, between a polytope and a point or a segment outside it.
struct Nearest {
    float distance_squared = infinite;
    Vec3f on_polytope, offset;

    void consider(Vec3f point, Vec3f between) {
        if (length_squared(between) < distance_squared) *this = {length_squared(between), point, between};
    }
};

bool covers(const PolytopeView& polytope, const Polytope::Face& face, Vec3f point) {
    const auto loop = polytope.loop(face);
    Vec3f from = polytope.vertices[loop.back()];
    for (const std::uint16_t corner : loop) {
        const Vec3f to = polytope.vertices[corner];
        if (dot(cross(to - from, face.normal), point - from) > 0) return false;
        from = to;
    }
    return true;
}

/// The shares of the segment that lie over a face, from the first to the second.
std::pair<float, float> shares_over(const PolytopeView& polytope, const Polytope::Face& face, const RoundShape& round) {
    float enter = 0, leave = 1;
    const auto loop = polytope.loop(face);
    Vec3f from = polytope.vertices[loop.back()];
    for (const std::uint16_t corner : loop) {
        const Vec3f to = polytope.vertices[corner];
        const Vec3f outwards = cross(to - from, face.normal);
        const float beyond = dot(outwards, round.start - from), rate = dot(outwards, round.step);
        if (rate < 0) enter = std::max(enter, -beyond / rate);
        if (rate > 0) leave = std::min(leave, -beyond / rate);
        if (rate == 0 && beyond > 0) return {1, 0};
        from = to;
    }
    return {enter, leave};
}

/// The face that best separates the polytope from the bare segment, with the point under the segment's lower end.
std::pair<Separation, const Polytope::Face*> best_face_axis(const PolytopeView& polytope, const RoundShape& round) {
    Separation best{{}, -infinite, {}};
    const Polytope::Face* best_face = polytope.faces.data();
    for (const Polytope::Face& face : polytope.faces) {
        const Vec3f end = dot(face.normal, round.step) < 0 ? round.start + round.step : round.start;
        const float gap = dot(face.normal, end) - face.offset;
        if (gap <= best.gap) continue;
        best = {face.normal, gap, end - face.normal * gap};
        best_face = &face;
    }
    return {best, best_face};
}

/// Tries to better `best` with the axes across the segment and each edge.
Separation best_axis(const PolytopeView& polytope, const RoundShape& round, Separation best) {
    if (round.step == Vec3f{}) return best;
    for (const Polytope::Edge& edge : polytope.edges) {
        const Vec3f left = polytope.normal(edge.left), right = polytope.normal(edge.right);
        if ((dot(left, round.step) > 0) == (dot(right, round.step) > 0)) continue;
        const Vec3f start = polytope.vertices[edge.from], step = polytope.vertices[edge.to] - start;
        Vec3f normal = cross(step, round.step);
        if (length_squared(normal) <= 1e-6F * length_squared(step) * length_squared(round.step)) continue;
        normal = normalized(dot(normal, left + right) < 0 ? -normal : normal);
        const float gap = dot(normal, round.start - start);
        if (gap <= best.gap) continue;
        best = {normal, gap, start + step * closest_shares(start, step, round.start, round.step).first};
    }
    return best;
}

void set_one_point(const Separation& separation, Manifold& out) {
    out.normal = separation.normal;
    out.count = 1;
    out.points[0] = {separation.point + separation.normal * (separation.gap / 2), separation.gap, 0};
}

/// Turns a capsule's one point into the two ends of the stretch that lies along the other part, if that loses nothing.
void widen(Vec3f normal, const std::array<ManifoldPoint, 2>& ends, float radius, float margin, Manifold& out) {
    if (std::min(ends[0].gap, ends[1].gap) > out.points[0].gap + 0.01F * radius) return;
    if (std::min(ends[0].gap, ends[1].gap) > margin) return;
    out.normal = normal;
    out.count = 0;
    for (const ManifoldPoint& end : ends) {
        if (end.gap <= margin) out.points[out.count++] = end;
    }
}

} // namespace

Separation round_separation(const RoundShape& a, const RoundShape& b) {
    const auto [share_a, share_b] = closest_shares(a.start, a.step, b.start, b.step);
    const Vec3f on_a = a.start + a.step * share_a;
    const Vec3f between = b.start + b.step * share_b - on_a;
    const float distance = length(between);
    Vec3f normal = distance > 1e-5F * (a.radius + b.radius) ? between / distance : normalized(cross(a.step, b.step));
    if (normal == Vec3f{}) {
        const Vec3f along = a.step == Vec3f{} ? b.step : a.step;
        normal = along == Vec3f{} ? Vec3f{0, 1, 0} : perpendicular(normalized(along));
    }
    return {normal, distance - a.radius - b.radius, on_a + normal * a.radius};
}

Separation round_separation(const PolytopeView& a, const RoundShape& b) {
    auto [best, face] = best_face_axis(a, b);
    const bool over_face = best.gap >= 0 && covers(a, *face, best.point);
    if (!over_face) best = best_axis(a, b, best);
    if (!over_face && best.gap >= 0) {
        Nearest nearest;
        for (const Polytope::Edge& edge : a.edges) {
            const Vec3f start = a.vertices[edge.from], step = a.vertices[edge.to] - start;
            const auto [share_a, share_b] = closest_shares(start, step, b.start, b.step);
            Vec3f between = b.start - start + b.step * share_b - step * share_a;
            // Far along a long edge, rounding would tilt the normal.
            if (share_a > 0 && share_a < 1) between -= step * (dot(between, step) / length_squared(step));
            nearest.consider(start + step * share_a, between);
        }
        const float distance = std::sqrt(nearest.distance_squared);
        if (distance > 0) best = {nearest.offset / distance, distance, nearest.on_polytope};
    }
    best.gap -= b.radius;
    return best;
}

bool round_contact(const RoundShape& a, const RoundShape& b, float margin, Manifold& out) {
    const Separation separation = round_separation(a, b);
    if (separation.gap > margin) return false;
    set_one_point(separation, out);
    const float along = dot(a.step, b.step);
    if (square(along) <= square(face_preference) * length_squared(a.step) * length_squared(b.step)) return true;

    // Side by side: the shares of B that lie level with A's two ends.
    const auto end_at = [&](Vec3f end_of_a, std::uint32_t feature) {
        const Vec3f on_b = b.start + b.step * std::clamp(dot(end_of_a - b.start, a.step) / along, 0.0F, 1.0F);
        const Vec3f on_a = a.start + a.step * closest_shares(a.start, a.step, on_b, {}).first;
        const float gap = length(on_b - on_a) - a.radius - b.radius;
        return ManifoldPoint{on_b - separation.normal * (b.radius + gap / 2), gap, feature};
    };
    const std::array ends{end_at(a.start, 1), end_at(a.start + a.step, 2)};
    if (ends[0].arm != ends[1].arm) widen(separation.normal, ends, b.radius, margin, out);
    return true;
}

bool round_contact(const PolytopeView& a, const RoundShape& b, float margin, Manifold& out) {
    const Separation separation = round_separation(a, b);
    if (separation.gap > margin) return false;
    set_one_point(separation, out);
    if (b.step == Vec3f{}) return true;

    const Polytope::Face& face =
        *std::ranges::max_element(a.faces, {}, [&](const auto& f) { return dot(f.normal, separation.normal); });
    if (dot(face.normal, separation.normal) < face_preference) return true;
    const auto [enter, leave] = shares_over(a, face, b);
    const auto end_at = [&](float share, std::uint32_t feature) {
        const Vec3f centre = b.start + b.step * share;
        const float gap = dot(face.normal, centre) - face.offset - b.radius;
        return ManifoldPoint{centre - face.normal * (b.radius + gap / 2), gap, feature};
    };
    if (enter < leave) widen(face.normal, {end_at(enter, 1), end_at(leave, 2)}, b.radius, margin, out);
    return true;
}

} // namespace spall
