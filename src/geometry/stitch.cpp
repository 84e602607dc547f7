// The repairs that change only which points the faces use.
#include "geometry/repair_stages.h"

#include "core/disjoint_sets.h"

namespace spall {
namespace {

using Edge = std::array<std::uint32_t, 2>;

/// Shares of the diagonal. Only what one leaves open meets the next, so a wide one cannot harm fine detail.
constexpr std::array tolerances{1e-6, 1e-5, 1e-4, 4e-4, 1.2e-3};
/// A point moves by at most this share of its longest open edge, so small parts never collapse.
constexpr double share_of_edge = 0.3;

int drop_redundant_faces(Solid& solid) {
    Numbering<Corners> seen(solid.faces.size());
    std::size_t kept = 0;
    for (const Solid::Face& face : solid.faces) {
        Corners key = face.points;
        if (key[0] == key[1] || key[1] == key[2] || key[2] == key[0]) continue;
        std::rotate(key.begin(), std::min_element(key.begin(), key.end()), key.end());
        if (seen.insert(key).second) solid.faces[kept++] = face;
    }
    const auto dropped = static_cast<int>(solid.faces.size() - kept);
    solid.faces.resize(kept);
    return dropped;
}

/// Those that appear an odd number of times once joined points count as one.
std::vector<Edge> still_open(const std::vector<Edge>& edges, DisjointSets& joined) {
    Numbering<Edge> distinct(edges.size());
    std::vector<bool> odd;
    for (const Edge& edge : edges) {
        const std::uint32_t a = joined.root(edge[0]), b = joined.root(edge[1]);
        if (a == b) continue;
        const auto [number, is_new] = distinct.insert({std::min(a, b), std::max(a, b)});
        if (is_new) odd.push_back(false);
        odd[number] = !odd[number];
    }
    std::vector<Edge> open;
    for (std::size_t i = 0; i < odd.size(); ++i) {
        if (odd[i]) open.push_back(distinct.keys()[i]);
    }
    return open;
}

int join_close_points(const Solid& solid, const std::vector<Edge>& open, double tolerance, DisjointSets& joined) {
    std::vector<double> reach(solid.points.size(), 0);
    for (const auto& [a, b] : open) {
        const double limit = std::min(tolerance, share_of_edge * length(solid.points[a] - solid.points[b]));
        reach[a] = std::max(reach[a], limit);
        reach[b] = std::max(reach[b], limit);
    }
    const auto box_of = [&](Vec3 point) {
        const auto [x, y, z] = ((point + Vec3{2, 2, 2}) / (2 * tolerance)).as<std::uint32_t>();
        return Corners{x, y, z};
    };
    Numbering<Corners> boxes(open.size());
    std::vector<std::uint32_t> box_numbers(solid.points.size(), no_index);
    for (std::uint32_t point = 0; point < reach.size(); ++point) {
        if (reach[point] > 0.05 * tolerance) box_numbers[point] = boxes.insert(box_of(solid.points[point])).first;
    }
    const Groups in_box(boxes.keys().size(), box_numbers.size(), [&](std::uint32_t i) { return box_numbers[i]; });
    int count = 0;
    for (std::uint32_t point = 0; point < reach.size(); ++point) {
        if (box_numbers[point] == no_index || joined.root(point) != point) continue;
        const auto [x, y, z] = box_of(solid.points[point] - Vec3{tolerance, tolerance, tolerance});
        for (std::uint32_t step = 0; step < 8; ++step) {
            const std::uint32_t box = boxes.find({x + step % 2, y + step / 2 % 2, z + step / 4});
            if (box == no_index) continue;
            for (const std::uint32_t other : in_box[box]) {
                const double distance = length(solid.points[other] - solid.points[point]);
                if (other <= point || joined.root(other) != other) continue;
                if (distance <= std::min(reach[point], reach[other]) && joined.join(point, other)) ++count;
            }
        }
    }
    return count;
}

} // namespace

void stitch(Solid& solid, Repairs& repairs) {
    repairs.dropped_triangles += drop_redundant_faces(solid);
    const Groups edges = half_edges_by_edge(solid);
    std::vector<Edge> open;
    for (std::uint32_t i = 0; i < edges.size(); ++i) {
        if (edges[i].size() % 2 == 1) open.push_back({solid.start_of(edges[i][0]), solid.end_of(edges[i][0])});
    }
    DisjointSets joined(solid.points.size());
    for (const double tolerance : tolerances) {
        if (open.empty()) break;
        repairs.stitched_vertices += join_close_points(solid, open, tolerance * solid.diagonal(), joined);
        open = still_open(open, joined);
    }
    if (repairs.stitched_vertices == 0) return;
    for (Solid::Face& face : solid.faces) {
        for (std::uint32_t& point : face.points) point = joined.root(point);
    }
    repairs.dropped_triangles += drop_redundant_faces(solid);
}

void split_at_t_junctions(Solid& solid) {
    const Groups edges = half_edges_by_edge(solid);
    // Along a direction that no wall is likely to be square to, an edge spans few of the points.
    const auto height_of = [&](std::uint32_t point) { return dot(solid.points[point], {0.64, 0.48, 0.6}); };
    Numbering<Edge> open;
    std::vector<std::pair<double, std::uint32_t>> ends; // Two to an open edge.
    for (std::uint32_t i = 0; i < edges.size(); ++i) {
        if (edges[i].size() > 1) continue;
        const Edge edge{solid.start_of(edges[i][0]), solid.end_of(edges[i][0])};
        const std::uint32_t number = open.insert(edge).first;
        for (const std::uint32_t end : {0U, 1U}) ends.emplace_back(height_of(edge[end]), 2 * number + end);
    }
    std::ranges::sort(ends);
    const double tolerance = tolerances[1] * solid.diagonal();
    for (std::uint32_t edge = 0; edge < solid.half_edge_count(); ++edge) {
        const std::uint32_t a = solid.start_of(edge), b = solid.end_of(edge), k = edge % 3, next = (k + 1) % 3;
        if (open.find({a, b}) == no_index) continue;
        const Vec3 span = solid.points[b] - solid.points[a];
        const double low = std::min(height_of(a), height_of(b)), high = std::max(height_of(a), height_of(b));
        for (auto end = std::ranges::lower_bound(ends, std::pair{low - tolerance, 0U});
             end != ends.end() && end->first < high + tolerance; ++end) {
            const Edge other = open.keys()[end->second / 2];
            const std::uint32_t point = other[end->second % 2];
            const Vec3 offset = solid.points[point] - solid.points[a];
            const double share = dot(offset, span) / length_squared(span);
            // Neighbours run against each other. An edge that runs along is that of a face lying on this one.
            const bool adjoins =
                dot(normalized(solid.points[other[1]] - solid.points[other[0]]), normalized(span)) < -0.999;
            if (!adjoins || std::min(share, 1 - share) * length(span) < 2 * tolerance ||
                length(offset - span * share) > tolerance || point == solid.start_of(previous_half_edge(edge)))
                continue;
            Solid::Face first = solid.faces[edge / 3], second = first;
            first.points[next] = second.points[k] = point;
            first.vertices[next] = second.vertices[k] = append_blend(
                solid.attributes, solid.attributes, {first.vertices[k], first.vertices[next], first.vertices[k]},
                {float(1 - share), float(share), 0});
            solid.faces[edge / 3] = first;
            solid.faces.push_back(second);
            open.insert({a, point});
            open.insert({point, b});
            --edge;
            break;
        }
    }
}

} // namespace spall
