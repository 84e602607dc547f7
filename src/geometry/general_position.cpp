// Prepares a closed surface so that its faces either cross cleanly or miss each other.
#include "geometry/repair_stages.h"

#include "core/algebra.h"
#include "core/disjoint_sets.h"
#include "geometry/exact.h"
#include "geometry/shells.h"

namespace spall {
namespace {

constexpr double growth = 4e-9;
constexpr double jitter = 4e-10;
/// Over the most that a shell grows by.
constexpr double tiny_edge = 3e-7;

/// Replaces a face by a fan round `point`, leaving out the triangle on the half-edge that `point` lies on, if any.
void split_face(Solid& solid, std::uint32_t index, std::uint32_t point, std::uint32_t on_edge) {
    const Solid::Face face = solid.faces[index];
    Vec3f weights{0.34F, 0.33F, 0.33F};
    for (std::uint32_t i = 0; i < 3 && on_edge != no_index; ++i) {
        weights[static_cast<int>(i)] = i == (on_edge + 2) % 3 ? 0 : 0.5F;
    }
    const std::uint32_t vertex = append_blend(solid.attributes, solid.attributes, face.vertices, weights);
    for (std::uint32_t i = 0; i < 3; ++i) {
        if (3 * index + i == on_edge) continue;
        Solid::Face part = face;
        part.points[(i + 2) % 3] = point;
        part.vertices[(i + 2) % 3] = vertex;
        solid.faces.push_back(part);
    }
    solid.faces[index] = solid.faces.back();
    solid.faces.pop_back();
}

/// One pass; a face that was split waits for the next. Returns whether every edge was already simple.
bool pair_or_split(Solid& solid, std::vector<std::uint32_t>& twins) {
    const Groups edges = half_edges_by_edge(solid);
    twins.assign(solid.half_edge_count(), no_index);
    std::vector<bool> split(solid.faces.size(), false);
    bool simple = true;
    for (std::uint32_t i = 0; i < edges.size(); ++i) {
        const std::span<const std::uint32_t> uses = edges[i];
        if (std::any_of(uses.begin(), uses.end(), [&](std::uint32_t edge) { return split[edge / 3]; })) continue;
        const std::uint32_t a = uses[0];
        const std::uint32_t b = *std::find_if(uses.begin() + 1, uses.end() - 1, [&](std::uint32_t edge) {
            return solid.start_of(edge) != solid.start_of(a);
        });
        twins[a] = b;
        twins[b] = a;
        const bool same_corners = solid.start_of(previous_half_edge(a)) == solid.start_of(previous_half_edge(b));
        if (uses.size() == 2 && !same_corners) continue;
        simple = false;
        split[a / 3] = split[b / 3] = true;
        const std::uint32_t point = count_of(solid.points);
        if (same_corners) {
            solid.points.push_back(centroid(solid.triangle(a / 3)));
            split_face(solid, a / 3, point, no_index);
        } else {
            solid.points.push_back((solid.points[solid.start_of(a)] + solid.points[solid.end_of(a)]) * 0.5);
            split_face(solid, a / 3, point, a);
            split_face(solid, b / 3, point, b);
        }
    }
    return simple;
}

} // namespace

void collapse_tiny_edges(Solid& solid) {
    DisjointSets joined(solid.points.size());
    for (std::uint32_t edge = 0; edge < solid.half_edge_count(); ++edge) {
        const std::uint32_t from = solid.start_of(edge), to = solid.end_of(edge);
        if (length_squared(solid.points[to] - solid.points[from]) < square(tiny_edge)) joined.join(from, to);
    }
    // Faces that come to lie back to back cancel, so the surface stays closed.
    Numbering<Corners> sorted;
    std::vector<int> surplus;
    std::vector<std::pair<std::uint32_t, int>> sides;
    for (Solid::Face& face : solid.faces) {
        for (std::uint32_t& point : face.points) point = joined.root(point);
        const auto [a, b, c] = face.points;
        Corners key = face.points;
        std::ranges::sort(key);
        const int side = (a < b) - (b < a) + (b < c) - (c < b) + (c < a) - (a < c);
        sides.emplace_back(sorted.insert(key).first, side);
        surplus.resize(sorted.keys().size());
        surplus[sides.back().first] += side;
    }
    std::size_t kept = 0;
    for (std::size_t face = 0; face < sides.size(); ++face) {
        const auto [number, side] = sides[face];
        if (surplus[number] * side <= 0) continue;
        surplus[number] -= side;
        solid.faces[kept++] = solid.faces[face];
    }
    solid.faces.resize(kept);
}

std::vector<std::uint32_t> make_edges_simple(Solid& solid) {
    std::vector<std::uint32_t> twins;
    while (!pair_or_split(solid, twins)) {}
    return twins;
}

std::vector<Vec3> perturbed_points(const Solid& solid, const SetLabels& shells, std::uint64_t attempt) {
    Random random(attempt);
    std::vector<Vec3> points = solid.points;
    if (shells.count > 1) {
        const std::vector<Vec3> directions = offset_directions(solid);
        const Groups faces = shells.groups();
        for (std::uint32_t shell = 0; shell < shells.count; ++shell) {
            const SurfaceMeasure size = measure(triangles_of(solid, faces[shell]));
            const double smallness = std::min(8.0, std::sqrt(4 / (length(extent(size.bounds)) + 1e-9)));
            // A recess grows most of all, so that it breaks through the face in which it lies.
            const double step = growth * (size.volume < 0 ? -15 : smallness) * random.uniform(1, 1.3);
            for (const std::uint32_t face : faces[shell]) {
                for (const std::uint32_t i : solid.faces[face].points)
                    points[i] = solid.points[i] + directions[i] * step;
            }
        }
    }
    for (Vec3& point : points) point = on_exact_grid(point + random.in_box({-1, -1, -1}, {1, 1, 1}) * jitter);
    return points;
}

} // namespace spall
