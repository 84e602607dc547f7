#include "render/facets.h"

#include "core/algebra.h"
#include "geometry/polyhedron.h"

namespace spall::render {
namespace {

constexpr double widest_facet = 8;

/// `half_width / widest_facet`, quantised as a vertex colour is: to 8 bits of its square root.
double storable_share(double half_width) {
    return square(std::clamp(std::round(std::sqrt(half_width / widest_facet) * 255), 1.0, 255.0) / 255);
}

Vec3 along_face(const std::vector<Vec3>& loop, Vec3 normal, Vec3 grain, Vec3 up) {
    Vec3 along = grain - normal * dot(normal, grain);
    if (length(along) < 0.3) along = cross(up, normal);
    if (length(along) < 0.05) along = loop[1] - loop[0];
    return normalized(dot(cross(normal, along), up) < 0 ? -along : along);
}

void add_facet(Mesh& mesh, const std::vector<Vec3>& loop, Vec3 normal, Vec3 along) {
    const Mat3 axes{along, cross(normal, along), normal};
    const Bounds bounds = bounds_around(loop, [&](Vec3 corner) { return transposed_times(axes, corner); });
    double area = 0;
    for (std::size_t i = 2; i < loop.size(); ++i)
        area += dot(cross(loop[i - 1] - loop[0], loop[i] - loop[0]), normal) / 2;
    // A face that is far from a rectangle gets edges too distant to show.
    Vec3 half = extent(bounds) * 0.5;
    if (area <= 0.6 * 4 * half.x * half.y) half = {widest_facet, widest_facet, 0};
    const double width = storable_share(half.x), height = storable_share(half.y);

    const auto first = std::uint32_t(mesh.positions.size());
    for (const Vec3 corner : loop) {
        const Vec3 place = transposed_times(axes, corner) - centre(bounds);
        mesh.positions.push_back(corner);
        mesh.normals.push_back(normal.as<float>());
        mesh.uvs.push_back(
            {float(place.x / half.x * width * widest_facet), float(place.y / half.y * height * widest_facet)});
        mesh.colours.push_back({float(width), float(height), 0, 1});
    }
    for (std::uint32_t i = 2; i < loop.size(); ++i) mesh.triangles.push_back({{first, first + i - 1, first + i}});
}

} // namespace

Mesh faceted_mesh(const Hull& hull, Vec3 grain, Vec3 up) {
    Mesh mesh;
    const auto solid = convex_hull(hull.points);
    if (!solid) return mesh;
    for (const auto& [loop, normal, label] : to_polyhedron(*solid).faces)
        add_facet(mesh, loop, normal, along_face(loop, normal, grain, up));
    return mesh;
}

} // namespace spall::render
