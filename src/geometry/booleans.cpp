#include "geometry/booleans.h"

#include "core/algebra.h"
#include "geometry/repair_stages.h"

namespace spall {
namespace {

void append_attributes(Mesh& to, const Mesh& from) {
    const auto append = [&](auto& values, const auto& more, const auto& filler) {
        for (std::size_t i = 0; !values.empty() && i < from.normals.size(); ++i)
            values.push_back(more.empty() ? filler(from.normals[i]) : more[i]);
    };
    const auto no_uv = [](Vec3f) { return std::array<float, 2>{}; };
    append(to.uvs, from.uvs, no_uv);
    append(to.second_uvs, from.second_uvs, no_uv);
    append(to.colours, from.colours, [](Vec3f) { return std::array<float, 4>{1, 1, 1, 1}; });
    append(to.tangents, from.tangents, [](Vec3f normal) {
        const Vec3f along = perpendicular(normal);
        return std::array{along.x, along.y, along.z, 1.0F};
    });
    to.normals.insert(to.normals.end(), from.normals.begin(), from.normals.end());
}

/// With the tool turned inside out, the difference is where the sum winds once. As it is, the intersection is where
/// it winds twice.
Result<Solid> combined_solids(Solid solid, const Solid& tool, bool subtracts) {
    if (solid.faces.empty() || tool.faces.empty() || !overlaps(solid.bounds, tool.bounds)) {
        if (!subtracts) solid.faces.clear();
        return solid;
    }
    const std::uint32_t first_point = count_of(solid.points), first_vertex = count_of(solid.attributes.normals);
    solid.points.insert(solid.points.end(), tool.points.begin(), tool.points.end());
    append_attributes(solid.attributes, tool.attributes);
    for (Solid::Face face : tool.faces) {
        for (std::uint32_t& point : face.points) point += first_point;
        for (std::uint32_t& vertex : face.vertices) vertex += first_vertex;
        if (subtracts) turn_over(solid, face);
        solid.faces.push_back(face);
    }
    Repairs repairs;
    const TriangleTree tree = unite(solid, repairs, subtracts ? 1 : 2);
    if (repairs.overlaps_remain) return Error{"the faces of two parts cross each other too often to be told apart"};
    solid.bounds = measure(tree.triangles()).bounds;
    return solid;
}

} // namespace

Result<Solid> difference_of(Solid solid, const Solid& tool) { return combined_solids(std::move(solid), tool, true); }
Result<Solid> intersection_of(Solid solid, const Solid& tool) { return combined_solids(std::move(solid), tool, false); }

Solid reframed(Solid solid, Vec3 origin, double scale) {
    for (Vec3& point : solid.points) point = (point * solid.scale + (solid.origin - origin)) / scale;
    solid.origin = origin;
    solid.scale = scale;
    solid.bounds = bounds_around(solid.points);
    return solid;
}

Solid extracted(const Solid& solid, std::span<const std::uint32_t> faces) {
    Solid part{.origin = solid.origin, .scale = solid.scale};
    Numbering<std::array<std::uint32_t, 1>> points, vertices;
    for (const std::uint32_t index : faces) {
        Solid::Face face = solid.faces[index];
        for (std::uint32_t& point : face.points) {
            const auto [number, is_new] = points.insert({point});
            if (is_new) part.points.push_back(solid.points[point]);
            point = number;
        }
        for (std::uint32_t& vertex : face.vertices) {
            const auto [number, is_new] = vertices.insert({vertex});
            if (is_new) append_blend(part.attributes, solid.attributes, {vertex, vertex, vertex}, {1, 0, 0});
            vertex = number;
        }
        part.faces.push_back(face);
    }
    const Bounds bounds = bounds_around(part.points);
    return reframed(std::move(part), solid.origin + centre(bounds) * solid.scale,
                    solid.scale * scale_for(largest(extent(bounds))));
}

} // namespace spall
