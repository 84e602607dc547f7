#include "geometry/polyhedron.h"

#include "core/algebra.h"
#include "geometry/clip.h"
#include "geometry/mass_properties.h"

namespace spall {
namespace {

constexpr double on_the_plane = 1e-7;

/// Orders the points of a convex face anticlockwise about `normal`, without repeats.
std::vector<Vec3> ordered_loop(std::vector<Vec3> points, Vec3 normal) {
    const Vec3 middle = mean_of(points), first = perpendicular(normal), second = cross(normal, first);
    std::ranges::stable_sort(points, {}, [&](Vec3 point) { // A pseudo-angle, which needs no trigonometry.
        const double x = dot(point - middle, first), y = dot(point - middle, second);
        const double share = x / std::max(std::abs(x) + std::abs(y), on_the_plane);
        return y < 0 ? share - 1 : 1 - share;
    });
    const auto same = [](Vec3 a, Vec3 b) { return length_squared(a - b) < square(on_the_plane); };
    points.erase(std::unique(points.begin(), points.end(), same), points.end());
    if (points.size() > 1 && same(points.front(), points.back())) points.pop_back();
    return points;
}

} // namespace

std::pair<double, double> Polyhedron::heights(const HalfSpace& plane) const {
    double low = unlimited, high = -unlimited;
    for (const Face& face : faces) {
        for (const Vec3 point : face.loop) {
            low = std::min(low, dot(plane.normal, point));
            high = std::max(high, dot(plane.normal, point));
        }
    }
    return {low - plane.offset, high - plane.offset};
}

void Polyhedron::clip(const HalfSpace& keep, int label) {
    const auto [low, high] = heights(keep);
    if (high <= on_the_plane) return;
    if (low >= -on_the_plane) faces.clear();
    std::vector<Vec3> rim;
    for (Face& face : faces) {
        face.loop = clipped(face.loop, keep);
        for (const Vec3 point : face.loop) {
            if (keep.height(point) >= -on_the_plane) rim.push_back(point);
        }
    }
    faces.push_back({ordered_loop(std::move(rim), keep.normal), keep.normal, label});
    std::erase_if(faces, [](const Face& face) { return face.loop.size() < 3; });
}

std::vector<Vec3> Polyhedron::corners() const {
    std::vector<Vec3> points;
    for (const Face& face : faces) {
        for (const Vec3 point : face.loop) {
            const auto same = [&](Vec3 known) { return length_squared(known - point) < square(10 * on_the_plane); };
            if (std::ranges::none_of(points, same)) points.push_back(point);
        }
    }
    return points;
}

double Polyhedron::volume() const {
    if (faces.empty()) return 0;
    SolidIntegral integral(faces[0].loop[0]);
    for (const Face& face : faces) {
        for (std::size_t i = 2; i < face.loop.size(); ++i)
            integral.add_triangle(face.loop[0], face.loop[i - 1], face.loop[i]);
    }
    return integral.volume();
}

bool Polyhedron::contains(Vec3 point, double margin) const {
    return std::ranges::all_of(faces,
                               [&](const Face& face) { return dot(face.normal, point - face.loop[0]) <= margin; });
}

Polyhedron to_polyhedron(const ConvexHull& hull) {
    Polyhedron solid;
    for (const ConvexHull::Face& face : hull.faces) {
        Polyhedron::Face& copy = solid.faces.emplace_back(Polyhedron::Face{{}, face.normal});
        for (std::uint32_t i = 0; i < face.count; ++i) copy.loop.push_back(hull.vertices[hull.corners[face.first + i]]);
    }
    return solid;
}

std::vector<Vec3> clipped(const std::vector<Vec3>& loop, const HalfSpace& keep) {
    std::vector<Vec3> kept;
    clip_loop(loop, [&](Vec3 point) { return keep.height(point); }, on_the_plane, kept);
    return kept;
}

} // namespace spall
