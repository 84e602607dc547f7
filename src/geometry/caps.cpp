// Lids for the holes in a shell.
#include "geometry/repair_stages.h"

#include "core/algebra.h"
#include "geometry/triangulate.h"

namespace spall {
namespace {

/// The search for the least area takes time cubic in the length of a rim.
constexpr std::size_t longest_searched_rim = 160;
constexpr double rim_flatness = 2e-4;

/// Rims in one plane are capped together, so that one within another leaves a hole.
struct FlatCap {
    Vec3 area, point;
    std::vector<DirectedEdge> edges;
};

/// Of all triangulations of the rim, the one of least area that does not fold back over the shell's own faces.
void add_least_area_cap(const Solid& solid, std::span<const std::uint32_t> rim, std::vector<Corners>& triangles) {
    const std::size_t count = rim.size();
    std::vector<Vec3> points, normals;
    for (const std::uint32_t edge : rim) {
        points.push_back(solid.points[solid.start_of(edge)]);
        normals.push_back(normalized(area_normal(solid.triangle(edge / 3))));
    }
    std::vector<std::pair<double, std::size_t>> best(count * count, {0, 0});
    for (std::size_t span = 2; span < count; ++span) {
        for (std::size_t i = 0, k = span; k < count; ++i, ++k) {
            auto& choice = best[i * count + k] = {unlimited, 0};
            for (std::size_t j = i + 1; j < k; ++j) {
                const Vec3 normal = area_normal({points[k], points[j], points[i]});
                const double area = length(normal);
                const auto folds_over = [&](std::size_t edge) { return dot(normal, normals[edge]) < -0.98 * area; };
                const bool folds = (j == i + 1 && folds_over(i)) || (k == j + 1 && folds_over(j)) ||
                                   (span == count - 1 && folds_over(k));
                const double cost = area * (folds ? 20 : 1) + 1e-3 * length_squared(points[k] - points[i]);
                choice = std::min(choice, {best[i * count + j].first + best[j * count + k].first + cost, j});
            }
        }
    }
    for (std::vector<std::pair<std::size_t, std::size_t>> pending{{0, count - 1}}; !pending.empty();) {
        const auto [i, k] = pending.back();
        pending.pop_back();
        if (k - i < 2) continue;
        const std::size_t j = best[i * count + k].second;
        triangles.push_back({solid.start_of(rim[k]), solid.start_of(rim[j]), solid.start_of(rim[i])});
        pending.insert(pending.end(), {{i, j}, {j, k}});
    }
}

} // namespace

std::vector<Corners> cap_holes(const Solid& solid, const Shell& shell) {
    std::vector<Corners> triangles;
    std::vector<FlatCap> flat_caps;
    for (const std::vector<std::uint32_t>& rim : shell.rims) {
        FlatCap cap{{}, solid.points[solid.start_of(rim[0])], {}};
        for (const std::uint32_t edge : rim) {
            cap.edges.push_back({solid.end_of(edge), solid.start_of(edge)});
            cap.area += area_normal({cap.point, solid.points[solid.end_of(edge)], solid.points[solid.start_of(edge)]});
        }
        const auto lies_in = [&](const FlatCap& plane) {
            return std::all_of(cap.edges.begin(), cap.edges.end(), [&](DirectedEdge edge) {
                return square(dot(plane.area, solid.points[edge.from] - plane.point)) <
                       square(rim_flatness) * length_squared(plane.area);
            });
        };
        // A crack is thin, not flat: any plane along it would pass.
        const bool is_flat = length(cap.area) > 1e-9 && lies_in(cap);
        if (!is_flat && rim.size() <= longest_searched_rim) {
            add_least_area_cap(solid, rim, triangles);
            continue;
        }
        const auto searched_end =
            flat_caps.begin() + std::min<std::ptrdiff_t>(is_flat ? 500 : 0, std::ssize(flat_caps));
        const auto host = std::find_if(flat_caps.begin(), searched_end, [&](const FlatCap& other) {
            return lies_in(other) && std::abs(dot(normalized(other.area), normalized(cap.area))) > 0.99;
        });
        if (host == searched_end) {
            flat_caps.push_back(std::move(cap));
            continue;
        }
        host->edges.insert(host->edges.end(), cap.edges.begin(), cap.edges.end());
        if (length_squared(cap.area) > length_squared(host->area)) host->area = cap.area;
    }
    Triangulator triangulator;
    for (const FlatCap& cap : flat_caps) triangulator.fill(cap.edges, solid.points, cap.area, triangles);
    return triangles;
}

} // namespace spall
