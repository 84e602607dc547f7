#include "geometry/booleans.h"

#include "core/algebra.h"
#include "core/disjoint_sets.h"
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

/// Slivers that the union's own jitter tangles leave specks, which may lie anywhere on either solid.
void drop_films(Solid& solid) {
    const Groups bodies = bodies_of(solid);
    std::vector<bool> is_film(solid.faces.size());
    for (std::uint32_t body = 0; body < bodies.size(); ++body) {
        const SurfaceMeasure size = measure(triangles_of(solid, bodies[body]));
        for (const std::uint32_t face : bodies[body]) is_film[face] = std::abs(size.volume) <= 1e-7 * size.area;
    }
    std::size_t kept = 0;
    for (std::size_t face = 0; face < is_film.size(); ++face) {
        if (!is_film[face]) solid.faces[kept++] = solid.faces[face];
    }
    solid.faces.resize(kept);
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
    collapse_tiny_edges(solid);
    Repairs repairs;
    unite(solid, repairs, subtracts ? 1 : 2);
    if (repairs.overlaps_remain) return Error{"the faces of two parts cross each other too often to be told apart"};
    drop_films(solid);
    solid.bounds = measure(all_triangles(solid, solid.points)).bounds;
    return solid;
}

} // namespace

Result<Solid> difference_of(Solid solid, const Solid& tool) { return combined_solids(std::move(solid), tool, true); }
Result<Solid> intersection_of(Solid solid, const Solid& tool) { return combined_solids(std::move(solid), tool, false); }

Groups bodies_of(const Solid& solid) {
    DisjointSets joined(solid.points.size());
    for (std::uint32_t edge = 0; edge < solid.half_edge_count(); ++edge)
        joined.join(solid.start_of(edge), solid.end_of(edge));
    return {solid.points.size(), solid.faces.size(),
            [&](std::uint32_t face) { return joined.root(solid.faces[face].points[0]); }};
}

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
