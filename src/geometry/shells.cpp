#include "geometry/shells.h"

#include "core/algebra.h"
#include "core/disjoint_sets.h"
#include "core/elementary.h"
#include "geometry/repair_stages.h"

namespace spall {
namespace {

/// In each patch that plain edges connect, the smaller area gives way. Returns how many faces were flipped.
int orient(Solid& solid, const Groups& edges) {
    std::vector<std::uint32_t> across(solid.half_edge_count(), no_index);
    bool agreed = true;
    for (std::uint32_t i = 0; i < edges.size(); ++i) {
        if (edges[i].size() != 2) continue;
        across[edges[i][0]] = edges[i][1];
        across[edges[i][1]] = edges[i][0];
        agreed = agreed && solid.start_of(edges[i][0]) != solid.start_of(edges[i][1]);
    }
    if (agreed) return 0;
    std::vector<int> sides(solid.faces.size(), 0);
    std::vector<std::uint32_t> patch, wrong;
    for (std::uint32_t first = 0; first < sides.size(); ++first) {
        if (sides[first] != 0) continue;
        sides[first] = 1;
        patch.assign(1, first);
        double vote = 0;
        for (std::size_t i = 0; i < patch.size(); ++i) {
            const std::uint32_t face = patch[i];
            vote += sides[face] * length(area_normal(solid.triangle(face)));
            for (std::uint32_t edge = 3 * face; edge < 3 * face + 3; ++edge) {
                const std::uint32_t other = across[edge];
                if (other == no_index || sides[other / 3] != 0) continue;
                sides[other / 3] = solid.start_of(edge) == solid.start_of(other) ? -sides[face] : sides[face];
                patch.push_back(other / 3);
            }
        }
        for (const std::uint32_t face : patch) {
            if ((sides[face] > 0) != (vote >= 0)) wrong.push_back(face);
        }
    }
    for (const std::uint32_t face : wrong) turn_over(solid, solid.faces[face]);
    return static_cast<int>(wrong.size());
}

class ShellFinder {
public:
    ShellFinder(Solid& solid, const Groups& edges, Repairs& repairs)
        : solid_(solid), repairs_(repairs), twins_(solid.half_edge_count(), no_index),
          backs_(solid.faces.size(), no_index) {
        for (std::uint32_t i = 0; i < edges.size(); ++i) {
            if (edges[i].size() == 2) pair_up(edges[i][0], edges[i][1]);
            if (edges[i].size() > 2) pair_around(edges[i]);
        }
    }

    std::vector<Shell> find() {
        SetLabels labels = connected_faces(twins_);
        if (open_flat_shells(labels.groups())) labels = connected_faces(twins_);
        split_points();
        const Groups faces = labels.groups();
        std::vector<Shell> shells;
        for (std::uint32_t shell = 0; shell < faces.size(); ++shell) {
            if (is_back_of_another(shell, faces, labels)) {
                repairs_.dropped_triangles += static_cast<int>(faces[shell].size());
            } else {
                shells.push_back({{faces[shell].begin(), faces[shell].end()}, rims_of(faces[shell])});
            }
        }
        return shells;
    }

private:
    std::uint32_t apex_of(std::uint32_t edge) const { return solid_.start_of(previous_half_edge(edge)); }

    /// Whether two faces on one edge are the same triangle, seen from its two sides.
    bool note_back_to_back(std::uint32_t a, std::uint32_t b) {
        if (apex_of(a) != apex_of(b)) return false;
        backs_[a / 3] = b / 3;
        backs_[b / 3] = a / 3;
        return true;
    }

    void pair_up(std::uint32_t a, std::uint32_t b) {
        if (solid_.start_of(a) == solid_.start_of(b) || note_back_to_back(a, b)) return;
        twins_[a] = b;
        twins_[b] = a;
    }

    /// Going round the edge, faces open and close wedges of material like brackets.
    void pair_around(std::span<const std::uint32_t> edges) {
        ++repairs_.non_manifold_edges;
        const std::uint32_t start = solid_.start_of(edges[0]);
        const Vec3 origin = solid_.points[start], axis = normalized(solid_.points[solid_.end_of(edges[0])] - origin);
        const Vec3 right = perpendicular(axis), up = cross(axis, right);
        const auto closes = [&](std::uint32_t edge) { return solid_.start_of(edge) == start; };
        std::vector<std::pair<double, std::uint32_t>> around;
        for (const std::uint32_t edge : edges) {
            const Vec3 spoke = solid_.points[apex_of(edge)] - origin;
            // Where two faces coincide, one wedge closes before the next opens.
            const double angle = portable::atan2(dot(spoke, up), dot(spoke, right)) - (closes(edge) ? 1e-4 : 0);
            around.emplace_back(angle < -pi ? angle + 2 * pi : angle, edge);
        }
        std::sort(around.begin(), around.end());
        std::vector<std::uint32_t> open;
        for (std::size_t i = 0; i < 2 * around.size(); ++i) {
            const std::uint32_t edge = around[i % around.size()].second;
            note_back_to_back(edge, around[(i + 1) % around.size()].second);
            if (!closes(edge) && i < around.size()) open.push_back(edge);
            if (!closes(edge) || open.empty() || twins_[edge] != no_index) continue;
            pair_up(open.back(), edge);
            open.pop_back();
        }
    }

    /// A closed shell without volume is a sheet with two sides; it is parted along its folds.
    bool open_flat_shells(const Groups& shells) {
        bool any = false;
        const auto normal_at = [&](std::uint32_t edge) { return normalized(area_normal(solid_.triangle(edge / 3))); };
        for (std::uint32_t shell = 0; shell < shells.size(); ++shell) {
            const SurfaceMeasure size = measure(triangles_of(solid_, shells[shell]));
            if (std::abs(size.volume) > 1e-6 * size.area) continue;
            for (const std::uint32_t face : shells[shell]) {
                for (std::uint32_t edge = 3 * face; edge < 3 * face + 3; ++edge) {
                    if (twins_[edge] == no_index || dot(normal_at(edge), normal_at(twins_[edge])) > -0.9) continue;
                    twins_[twins_[edge]] = no_index;
                    twins_[edge] = no_index;
                    any = true;
                }
            }
        }
        return any;
    }

    /// One point for each fan of faces.
    void split_points() {
        DisjointSets fans(twins_.size());
        for (std::uint32_t edge = 0; edge < twins_.size(); ++edge) {
            if (twins_[edge] != no_index) fans.join(edge, next_half_edge(twins_[edge]));
        }
        const SetLabels labels(fans, twins_.size());
        std::vector<Vec3> points(labels.count);
        for (std::uint32_t corner = 0; corner < twins_.size(); ++corner) {
            std::uint32_t& point = solid_.faces[corner / 3].points[corner % 3];
            points[labels.of[corner]] = solid_.points[point];
            point = labels.of[corner];
        }
        solid_.points = std::move(points);
    }

    bool is_back_of_another(std::uint32_t shell, const Groups& faces, const SetLabels& labels) const {
        if (backs_[faces[shell][0]] == no_index) return false;
        const std::uint32_t front = labels.of[backs_[faces[shell][0]]];
        for (const std::uint32_t face : faces[shell]) {
            if (backs_[face] == no_index || labels.of[backs_[face]] != front) return false;
        }
        return faces[front].size() > faces[shell].size() || front < shell;
    }

    std::vector<std::vector<std::uint32_t>> rims_of(std::span<const std::uint32_t> faces) {
        walked_.resize(twins_.size(), false);
        std::vector<std::vector<std::uint32_t>> rims;
        for (const std::uint32_t face : faces) {
            for (std::uint32_t first = 3 * face; first < 3 * face + 3; ++first) {
                if (twins_[first] != no_index || walked_[first]) continue;
                rims.emplace_back();
                for (std::uint32_t edge = first; !walked_[edge];) {
                    walked_[edge] = true;
                    rims.back().push_back(edge);
                    edge = next_half_edge(edge);
                    while (twins_[edge] != no_index) edge = next_half_edge(twins_[edge]);
                }
            }
        }
        return rims;
    }

    Solid& solid_;
    Repairs& repairs_;
    std::vector<std::uint32_t> twins_, backs_;
    std::vector<bool> walked_;
};

} // namespace

SetLabels connected_faces(std::span<const std::uint32_t> twins) {
    DisjointSets sets(twins.size() / 3);
    for (std::uint32_t edge = 0; edge < twins.size(); ++edge) {
        if (twins[edge] < edge) sets.join(edge / 3, twins[edge] / 3);
    }
    return {sets, twins.size() / 3};
}

std::vector<Shell> find_shells(Solid& solid, Repairs& repairs) {
    Groups edges = half_edges_by_edge(solid);
    repairs.flipped_triangles = orient(solid, edges);
    if (repairs.flipped_triangles > 0) edges = half_edges_by_edge(solid);
    return ShellFinder(solid, edges, repairs).find();
}

SurfaceMeasure measure(std::span<const TrianglePoints> triangles) {
    SurfaceMeasure result;
    for (const TrianglePoints& triangle : triangles) {
        const Vec3 normal = area_normal(triangle);
        result.area += length(normal) / 2;
        result.volume += dot(normal, triangle[0] - triangles[0][0]) / 6;
        for (const Vec3 point : triangle) result.bounds = merged(result.bounds, point);
    }
    return result;
}

std::vector<TrianglePoints> triangles_of(const Solid& solid, std::span<const std::uint32_t> faces) {
    return mapped(faces, [&](std::uint32_t face) { return solid.triangle(face); });
}

std::vector<Vec3> offset_directions(const Solid& solid) {
    // Least squares over the faces' planes, damped so that a flat or knife-edged point still has an answer.
    // Uniting faces that lay in one plane leaves slivers, whose normals are noise.
    constexpr double sliver_width = 1e-7;
    std::vector<Mat3> planes(solid.points.size());
    std::vector<Vec3> directions(solid.points.size());
    for (std::uint32_t face = 0; face < solid.faces.size(); ++face) {
        const Vec3 area = area_normal(solid.triangle(face));
        if (length_squared(area) < 1e-28) continue;
        const Vec3 normal = normalized(area);
        const auto [a, b, c] = solid.triangle(face);
        const double longest = std::max({length_squared(b - a), length_squared(c - b), length_squared(a - c)});
        const double weight = square(std::min(1.0, length_squared(area) / (longest * square(sliver_width))));
        for (const std::uint32_t point : solid.faces[face].points) {
            planes[point] += outer(normal, normal) * weight;
            directions[point] += normal * weight;
        }
    }
    for (std::size_t i = 0; i < directions.size(); ++i) {
        const Vec3 step = inverse(planes[i] + Mat3::identity() * (1e-3 * trace(planes[i]))) * directions[i];
        directions[i] = step * std::min(1.0, 2 / (length(step) + 1e-30));
    }
    return directions;
}

} // namespace spall
