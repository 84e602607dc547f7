#include "geometry/solid.h"

#include "core/algebra.h"

namespace spall {
namespace {

template <std::size_t size>
void append_mix(std::vector<std::array<float, size>>& to, const std::vector<std::array<float, size>>& from,
                const Corners& vertices, Vec3f weights) {
    if (from.empty()) return;
    // Offsets from the heaviest corner leave its value exact, as they do a value that all three share.
    const int heaviest = largest_axis(weights);
    const std::array<float, size> base = from[vertices[heaviest]];
    std::array<float, size> mix = base;
    for (int corner = 0; corner < 3; ++corner) {
        for (std::size_t i = 0; i < size; ++i) mix[i] += weights[corner] * (from[vertices[corner]][i] - base[i]);
    }
    to.push_back(mix);
}

void make_unit_tangent(std::array<float, 4>& tangent, Vec3f normal) {
    Vec3f along{tangent[0], tangent[1], tangent[2]};
    along -= normal * dot(along, normal);
    along = length_squared(along) > 1e-12F ? normalized(along) : perpendicular(normal);
    tangent = {along.x, along.y, along.z, tangent[3] < 0 ? -1.0F : 1.0F};
}

} // namespace

double scale_for(double size) {
    int exponent = 0;
    std::frexp(size / 2, &exponent);
    return std::ldexp(1.0, exponent);
}

std::vector<TrianglePoints> all_triangles(const Solid& solid, std::span<const Vec3> points) {
    return mapped(solid.faces, [&](const Solid::Face& face) { return points_at(points, face.points); });
}

std::uint32_t append_blend(Mesh& to, const Mesh& from, const Corners& vertices, Vec3f weights) {
    Vec3f normal;
    for (int corner = 0; corner < 3; ++corner) normal += from.normals[vertices[corner]] * weights[corner];
    const bool blended = largest(weights) < 1;
    if (blended) normal = length_squared(normal) > 1e-12F ? normalized(normal) : from.normals[vertices[0]];
    to.normals.push_back(normal);
    append_mix(to.uvs, from.uvs, vertices, weights);
    append_mix(to.second_uvs, from.second_uvs, vertices, weights);
    append_mix(to.colours, from.colours, vertices, weights);
    append_mix(to.tangents, from.tangents, vertices, weights);
    if (blended && !to.tangents.empty()) make_unit_tangent(to.tangents.back(), normal);
    return count_of(to.normals) - 1;
}

std::uint32_t append_with_normal(Mesh& attributes, std::uint32_t vertex, Vec3f normal) {
    const std::uint32_t copy = append_blend(attributes, attributes, {vertex, vertex, vertex}, {1, 0, 0});
    attributes.normals[copy] = normal;
    if (!attributes.tangents.empty()) make_unit_tangent(attributes.tangents[copy], normal);
    return copy;
}

void turn_over(Solid& solid, Solid::Face& face) {
    std::swap(face.points[1], face.points[2]);
    std::swap(face.vertices[1], face.vertices[2]);
    const Vec3 front = area_normal(points_at(solid.points, face.points));
    for (std::uint32_t& vertex : face.vertices) {
        const Vec3f normal = solid.attributes.normals[vertex];
        if (dot(normal.as<double>(), front) < 0) vertex = append_with_normal(solid.attributes, vertex, -normal);
    }
}

} // namespace spall
