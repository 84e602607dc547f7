// Hull against hull: separating axes, pruned on the Gauss map, then the incident face clipped to the reference face.
#include "collision/convex_pair.h"
#include "collision/polygon_clip.h"
#include "collision/polytope_lanes.h"

#include <utility>

namespace spall {
namespace {

constexpr float no_gap = -std::numeric_limits<float>::infinity();
constexpr std::size_t max_clipped = 3 * max_polytope_vertices + 2;

enum class AxisKind : std::uint8_t { none, face_of_a, face_of_b, edges };

struct Axis {
    AxisKind kind = AxisKind::none;
    std::uint32_t index = 0, edge_of_b = 0;
    float gap = no_gap;
    Vec3f normal; ///< From A to B, in A's frame.

    std::uint32_t packed() const { return std::uint32_t(kind) << 30U | index << 15U | edge_of_b; }
};

/// One polytope, and the other in that polytope's frame.
struct View {
    const PolytopeView& own;
    const PolytopeView& other;
    RelativePose placement;

    float face_gap(std::size_t index) const {
        const Polytope::Face& face = own.faces[index];
        const Vec3f direction = transposed_times(placement.axes, face.normal);
        float least = -no_gap;
        for (const Vec3f vertex : other.vertices) least = std::min(least, dot(direction, vertex));
        return least + (dot(face.normal, placement.position) - face.offset);
    }

    /// Fills in the `gaps` of all its faces.
    Axis best_face(AxisKind kind, FaceGaps& gaps) const {
        find_face_gaps(own, other, placement, gaps);
        std::uint32_t best = 0;
        for (std::uint32_t face = 1; face < own.faces.size(); ++face) best = gaps[face] > gaps[best] ? face : best;
        return {kind, best, 0, gaps[best], own.normal(best)};
    }

    /// Whether the other barely passes both this face and one at a sharp angle to it, or lies beyond both and in line
    /// with the second, as a neighbour in a wall does.
    bool grazes(const Axis& face, const FaceGaps& gaps, float slop) const {
        if (face.gap <= -slop) return false;
        for (std::size_t side = 0; side < own.faces.size(); ++side) {
            const float gap = gaps[side];
            if (gap <= -slop || std::abs(dot(own.normal(side), own.normal(face.index))) >= 0.5F) continue;
            const Vec3f facing = transposed_times(placement.axes, -own.normal(side));
            const auto is_in_line = [&](const Polytope::Face& f) { return dot(f.normal, facing) > face_preference; };
            if (gap < slop || std::ranges::any_of(other.faces, is_in_line)) return true;
        }
        return false;
    }

    std::uint32_t face_towards(Vec3f direction) const {
        const auto best =
            std::ranges::max_element(own.faces, {}, [&](const auto& f) { return dot(f.normal, direction); });
        return static_cast<std::uint32_t>(best - own.faces.begin());
    }
};

bool crosses_circle(const PolytopeView& a, std::uint32_t index, const PlacedEdge& b) {
    return dot(a.normal(a.edges[index].left), b.step) * dot(a.normal(a.edges[index].right), b.step) < 0;
}

/// Two edges give an axis only if their arcs cross on the Gauss map; this test supposes that A's crosses B's circle.
Axis crossing_axis(const PolytopeView& a, std::uint32_t index, const PlacedEdge& b, std::uint32_t index_b) {
    const Polytope::Edge& edge = a.edges[index];
    const Vec3f start = a.vertices[edge.from], step = a.vertices[edge.to] - start;
    const float left = dot(b.left, step), right = dot(b.right, step);
    if (!(left * right < 0)) return {};
    Vec3f normal = cross(step, b.step);
    if (length_squared(normal) <= 1e-6F * length_squared(step) * length_squared(b.step)) return {};
    if (dot(normal, a.normal(edge.left) + a.normal(edge.right)) < 0) normal = -normal;
    if (dot(normal, b.left + b.right) >= 0) return {};
    normal = normalized(normal);
    return {AxisKind::edges, index, index_b, dot(normal, b.start - start), normal};
}

/// Measured over all vertices: next to a knife edge, rounding can pass a pair of edges that are not the outermost.
float gap_along(const View& a, Vec3f normal) {
    const Vec3f direction = transposed_times(a.placement.axes, normal);
    float top = no_gap, bottom = -no_gap;
    for (const Vec3f vertex : a.own.vertices) top = std::max(top, dot(normal, vertex));
    for (const Vec3f vertex : a.other.vertices) bottom = std::min(bottom, dot(direction, vertex));
    return bottom + dot(normal, a.placement.position) - top;
}

/// Finds none unless it beats `floor`.
Axis best_edge_pair(const View& a, const View& b, float floor, float enough) {
    if (floor > enough) return {};
    EdgeList list_a, list_b, crossing;
    const auto edges_a = promising_edges(a.own, a.other, a.placement, floor, list_a);
    if (edges_a.empty()) return {};
    const EdgeLanes lanes(a.own, edges_a);
    Axis best;
    for (const std::uint16_t j : promising_edges(b.own, b.other, b.placement, floor, list_b)) {
        const PlacedEdge edge(a.other, a.placement, j);
        for (const std::uint16_t i : lanes.parted_from(edge, floor, crossing)) {
            Axis axis = crossing_axis(a.own, i, edge, j);
            if (axis.gap <= floor) continue;
            axis.gap = gap_along(a, axis.normal);
            if (axis.gap <= floor) continue;
            if (axis.gap > enough) return axis;
            best = axis;
            floor = axis.gap;
        }
    }
    return best;
}

/// Of the faces at the vertex that lies farthest along `direction`, the one that best faces that way.
std::pair<std::size_t, std::size_t> incident_face(const PolytopeView& polytope, Vec3f direction) {
    std::size_t vertex = 0;
    float farthest = no_gap;
    for (std::size_t i = 0; i < polytope.vertices.size(); ++i) {
        const float height = dot(polytope.vertices[i], direction);
        vertex = height > farthest ? i : vertex;
        farthest = std::max(farthest, height);
    }
    std::size_t best = 0;
    float greatest = no_gap;
    for (std::size_t face = 0; face < polytope.faces.size(); ++face) {
        const float cosine = dot(polytope.normal(face), direction);
        const auto loop = polytope.loop(polytope.faces[face]);
        if (cosine <= greatest || std::ranges::find(loop, vertex) == loop.end()) continue;
        greatest = cosine;
        best = face;
    }
    return {best, vertex};
}

bool lies_over(const PolytopeView& polytope, const Polytope::Face& face, Vec3f point) {
    const auto outline = polytope.loop(face);
    Vec3f from = polytope.vertices[outline.back()];
    return std::ranges::all_of(outline, [&](std::uint16_t corner) {
        const Vec3f to = polytope.vertices[corner];
        return dot(cross(to - std::exchange(from, to), face.normal), point - to) <= 0;
    });
}

/// In `view`'s frame, with the normal leaving its face. Returns whether the two faces cover each other at all.
bool face_contact(const View& view, std::uint32_t index, ContactLimits limits, Manifold& out) {
    const Polytope::Face& face = view.own.faces[index];
    const auto [incident, deepest] = incident_face(view.other, transposed_times(view.placement.axes, -face.normal));
    std::array<ClipCorner, max_clipped> polygon, spare;
    std::span<ClipCorner> current = polygon, other = spare;
    const auto corners = view.other.loop(view.other.faces[incident]);
    std::size_t count = corners.size();
    for (std::size_t i = 0; i < count; ++i) {
        const Vec3f p = view.placement * view.other.vertices[corners[i]];
        current[i] = {p.x, p.y, p.z, static_cast<std::uint16_t>((i == 0 ? count : i) - 1),
                      static_cast<std::uint16_t>(i)};
    }
    const auto outline = view.own.loop(face);
    Vec3f from = view.own.vertices[outline.back()];
    for (std::size_t i = 0; i < outline.size(); ++i) {
        const Vec3f to = view.own.vertices[outline[i]];
        const Vec3f outwards = cross(to - from, face.normal);
        const float allowance = clip_allowance * limits.slop * length(outwards);
        // A side too short to have a direction would cut across the face.
        if (length_squared(outwards) > square(clip_allowance * limits.slop)) {
            const auto beyond = [&](const ClipCorner& c) { return dot(outwards, c.position() - to) - allowance; };
            count = clip_polygon(current.first(count), static_cast<std::uint16_t>(0x8000U | i), beyond, other);
            std::swap(current, other);
        }
        from = to;
    }
    const bool covered = count > 0;
    if (!covered) {
        const Vec3f p = view.placement * view.other.vertices[deepest];
        current[count++] = {p.x, p.y, p.z, 0xffff, static_cast<std::uint16_t>(deepest)};
    }

    // A shard that slaps down lands on a face that may not even touch its deepest corner yet.
    const Vec3f down = transposed_times(view.placement.axes, face.normal);
    const float highest = limits.margin + face.offset - dot(face.normal, view.placement.position);
    for (std::uint16_t i = 0; limits.turning > limits.slop && i < view.other.vertices.size(); ++i) {
        if (dot(down, view.other.vertices[i]) > highest || std::ranges::find(corners, i) != corners.end()) continue;
        const Vec3f p = view.placement * view.other.vertices[i];
        if (lies_over(view.own, face, p)) current[count++] = {p.x, p.y, p.z, 0xffff, i};
    }

    out.normal = face.normal;
    const std::uint32_t faces = index << 16U | static_cast<std::uint32_t>(incident);
    const auto finish = [&](std::span<ManifoldPoint> points) {
        std::size_t kept = 0;
        for (const ClipCorner& corner : current.first(count)) {
            const float gap = dot(face.normal, corner.position()) - face.offset;
            if (gap > limits.margin) continue;
            points[kept++] = {corner.position() - face.normal * (gap / 2), gap, mix_features(faces, corner.feature())};
        }
        keep_best_points(points.first(kept), limits.slop, out);
    };
    with_points<max_clipped>(count, finish);
    return covered;
}

/// Returns whether the contact lies within the axis's own features.
bool contact_along(const Axis& axis, const View& a, const View& b, ContactLimits limits, Manifold& out) {
    if (axis.kind == AxisKind::face_of_a) return face_contact(a, axis.index, limits, out);
    if (axis.kind == AxisKind::face_of_b) {
        const bool covered = face_contact(b, axis.index, limits, out);
        out.normal = -(a.placement.axes * out.normal);
        for (ManifoldPoint& point : std::span(out.points).first(out.count)) {
            point.arm = a.placement * point.arm;
            point.feature = ~point.feature;
        }
        return covered;
    }
    const Polytope::Edge& edge = a.own.edges[axis.index];
    const Vec3f start = a.own.vertices[edge.from], step = a.own.vertices[edge.to] - start;
    const PlacedEdge other(a.other, a.placement, axis.edge_of_b);
    const auto [share_a, share_b] = closest_shares(start, step, other.start, other.step);
    out.normal = axis.normal;
    out.count = 1;
    out.points[0] = {(start + step * share_a + other.start + other.step * share_b) / 2, axis.gap, axis.packed()};
    return share_a > 0 && share_a < 1 && share_b > 0 && share_b < 1;
}

Axis recalled_axis(std::uint32_t packed, const View& a, const View& b) {
    Axis axis{AxisKind(packed >> 30U), (packed >> 15U) & 0x7fffU, packed & 0x7fffU};
    if (axis.kind == AxisKind::edges) {
        if (axis.index >= a.own.edges.size() || axis.edge_of_b >= b.own.edges.size()) return {};
        const PlacedEdge other(a.other, a.placement, axis.edge_of_b);
        if (!crosses_circle(a.own, axis.index, other)) return {};
        axis = crossing_axis(a.own, axis.index, other, axis.edge_of_b);
        if (axis.kind != AxisKind::none) axis.gap = gap_along(a, axis.normal);
        return axis;
    }
    const View& view = axis.kind == AxisKind::face_of_a ? a : b;
    if (axis.kind == AxisKind::none || axis.index >= view.own.faces.size()) return {};
    axis.gap = view.face_gap(axis.index);
    return axis;
}

Axis moved_to_face(const Axis& edges, const View& a, const View& b) {
    const Vec3f backwards = b.placement.axes * -edges.normal;
    const std::uint32_t face_a = a.face_towards(edges.normal), face_b = b.face_towards(backwards);
    const float cosine_a = dot(a.own.normal(face_a), edges.normal), cosine_b = dot(b.own.normal(face_b), backwards);
    if (cosine_a >= face_preference) return {AxisKind::face_of_a, face_a};
    return cosine_b >= face_preference ? Axis{AxisKind::face_of_b, face_b} : edges;
}

} // namespace

bool polytope_contact(const PolytopeView& first, const PolytopeView& second, const RelativePose& placement,
                      ContactLimits limits, std::uint32_t& cached_axis, Manifold& out) {
    const View a{first, second, placement}, b{second, first, placement.inverted()};
    const float lead = 0.1F * limits.slop;
    // The distance between any two surface points bounds every separation, so a pair this close confirms the cached
    // axis.
    const Axis recalled = recalled_axis(cached_axis, a, b);
    if (recalled.gap > limits.margin) return false;
    if (recalled.gap > -limits.slop / 2 &&
        (recalled.kind != AxisKind::edges || moved_to_face(recalled, a, b).kind == AxisKind::edges) &&
        contact_along(recalled, a, b, limits, out) && has_gap_below(out, recalled.gap + lead)) {
        return true;
    }
    const auto parts = [&](const Axis& axis) {
        cached_axis = axis.gap > limits.margin ? axis.packed() : 0;
        return axis.gap > limits.margin;
    };
    FaceGaps gaps;
    const Axis face_a = a.best_face(AxisKind::face_of_a, gaps);
    if (parts(face_a) || a.grazes(face_a, gaps, graze_depth(limits.slop))) return false;
    const Axis face_b = b.best_face(AxisKind::face_of_b, gaps);
    if (parts(face_b) || b.grazes(face_b, gaps, graze_depth(limits.slop))) return false;
    const Axis edges = best_edge_pair(a, b, std::max(face_a.gap, face_b.gap) + lead, limits.margin);
    if (parts(edges)) return false;

    Axis axis = face_b.gap > face_a.gap + lead ? face_b : face_a;
    if (edges.kind != AxisKind::none) axis = moved_to_face(edges, a, b);
    const bool covered = contact_along(axis, a, b, limits, out);
    if (edges.kind != AxisKind::none && !(covered && has_gap_below(out, edges.gap + 2 * lead))) {
        axis = edges; // The face has missed the place where the edges cross.
        contact_along(axis, a, b, limits, out);
    }
    cached_axis = axis.packed();
    return out.count > 0;
}

bool polytope_face_contact(const PolytopeView& a, std::uint32_t face, const PolytopeView& b,
                           const RelativePose& placement, ContactLimits limits, Manifold& out) {
    return face_contact({a, b, placement}, face, limits, out) && out.count > 0;
}

bool axis_stays_open(const PolytopeView& first, const PolytopeView& second, const RelativePose& placement,
                     std::uint32_t cached_axis, Vec3f travel) {
    const View a{first, second, placement}, b{second, first, placement.inverted()};
    Axis axis = recalled_axis(cached_axis, a, b);
    if (axis.gap <= 0) return false;
    if (axis.kind == AxisKind::face_of_a) axis.normal = first.normal(axis.index);
    if (axis.kind == AxisKind::face_of_b) axis.normal = -(placement.axes * second.normal(axis.index));
    return axis.gap > -dot(travel, axis.normal);
}

Separation polytope_separation(const PolytopeView& first, const PolytopeView& second, const RelativePose& placement,
                               float enough) {
    const View a{first, second, placement}, b{second, first, placement.inverted()};
    FaceGaps gaps;
    Axis best = a.best_face(AxisKind::face_of_a, gaps);
    if (best.gap <= enough) {
        Axis face_b = b.best_face(AxisKind::face_of_b, gaps);
        face_b.normal = -(placement.axes * face_b.normal);
        if (face_b.gap > best.gap) best = face_b;
    }
    const Axis edges = best_edge_pair(a, b, best.gap, enough);
    return edges.kind == AxisKind::none ? Separation{best.normal, best.gap, {}}
                                        : Separation{edges.normal, edges.gap, {}};
}

} // namespace spall
