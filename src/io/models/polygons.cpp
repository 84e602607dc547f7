#include "io/models/polygons.h"

#include "core/algebra.h"

#include <cmath>
#include <numeric>

namespace spall {
namespace {

/// Whether the outline, seen along `normal`, crosses itself more often than it has corners. Then it has no inside to
/// respect, and the search for ears would take cubic time.
bool is_tangle(std::span<const Vec3> points, Vec3 normal) {
    const Vec3 across = perpendicular(length_squared(normal) > 0 ? normalized(normal) : Vec3{0, 0, 1});
    std::vector<std::pair<Vec3, Vec3>> edges;
    for (std::size_t i = 0; i < points.size(); ++i) {
        auto& [from, to] = edges.emplace_back(points[i], points[(i + 1) % points.size()]);
        if (dot(to, across) < dot(from, across)) std::swap(from, to);
    }
    std::ranges::sort(edges, {}, [&](const auto& edge) { return dot(edge.first, across); });
    const auto parts = [&](const auto& edge, const auto& ends) {
        const Vec3 side = cross(normal, edge.second - edge.first);
        return dot(side, ends.first - edge.first) * dot(side, ends.second - edge.first) < 0;
    };
    std::size_t crossings = 0;
    for (auto a = edges.begin(); a != edges.end() && crossings <= edges.size(); ++a) {
        for (auto b = a + 1; b != edges.end() && dot(b->first, across) < dot(a->second, across); ++b)
            crossings += parts(*a, *b) && parts(*b, *a) ? 1 : 0;
    }
    return crossings > edges.size();
}

} // namespace

void PolygonSplitter::add(Mesh& mesh, std::span<const std::uint32_t> corners, std::uint32_t surface) {
    const auto count = static_cast<std::uint32_t>(corners.size());
    if (count < 3) return;
    if (count == 3) return mesh.triangles.push_back({{corners[0], corners[1], corners[2]}, surface});

    points_.clear();
    double size = 0;
    for (const std::uint32_t corner : corners)
        size = std::max(size, length(points_.emplace_back(mesh.positions[corner] - mesh.positions[corners[0]])));
    for (Vec3& point : points_) point = size > 0 ? point / size : point;
    // Newell's normal.
    Vec3 normal;
    for (std::uint32_t i = 1; i + 1 < count; ++i) normal += cross(points_[i], points_[i + 1]);

    triangles_.clear();
    if (count > 4 && is_finite(normal) && (count < 64 || !is_tangle(points_, normal))) {
        edges_.clear();
        for (std::uint32_t i = 0; i < count; ++i) edges_.push_back({i, (i + 1) % count});
        triangulator_.fill(edges_, points_, normal, triangles_);
    } else {
        // A quad is split from its first corner, as modelling programs show it, unless that leaves its outline.
        const bool folds = dot(cross(points_[1], points_[2]), cross(points_[2], points_[3])) < 0;
        const std::uint32_t hub = folds ? 1 : 0;
        for (std::uint32_t i = 1; i + 1 < count; ++i) triangles_.push_back({hub, hub + i, (hub + i + 1) % count});
    }
    for (const auto& [a, b, c] : triangles_) mesh.triangles.push_back({{corners[a], corners[b], corners[c]}, surface});
}

void PolygonSplitter::add_last(Mesh& mesh, std::size_t count, std::uint32_t surface) {
    last_.resize(count);
    std::iota(last_.begin(), last_.end(), static_cast<std::uint32_t>(mesh.positions.size() - count));
    add(mesh, last_, surface);
}

void make_linear(std::vector<std::array<float, 4>>& colours) {
    float brightest = 0;
    for (const auto& [red, green, blue, alpha] : colours) brightest = std::max({brightest, red, green, blue});
    // Rounding and high dynamic range can take a share a little past 1.
    const float full = brightest >= 2 ? 255 : 1;
    for (auto& colour : colours) {
        for (float& channel : std::span(colour).first(3)) {
            // The transfer function of IEC 61966-2-1. A channel that is not a number was not given.
            const double share = std::isnan(channel) ? 1 : std::clamp(channel / full, 0.0F, 1.0F);
            channel = static_cast<float>(share <= 0.04045 ? share / 12.92 : std::pow((share + 0.055) / 1.055, 2.4));
        }
        colour[3] = std::isnan(colour[3]) ? 1 : (colour[3] > 1 ? colour[3] / 255 : colour[3]);
    }
}

} // namespace spall
