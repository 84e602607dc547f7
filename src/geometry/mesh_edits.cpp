#include "geometry/mesh_edits.h"

#include <utility>

namespace spall {

void select_vertices(Mesh& mesh, std::span<const std::uint32_t> vertices) {
    const auto select = [&](auto& values) {
        if (values.empty()) return;
        const auto all = std::exchange(values, {});
        values.reserve(vertices.size());
        for (const std::uint32_t vertex : vertices) values.push_back(all[vertex]);
    };
    const auto select_each = [&](auto&... arrays) { (select(arrays), ...); };
    select_each(mesh.positions, mesh.normals, mesh.uvs, mesh.second_uvs, mesh.tangents, mesh.colours);
}

void drop_unused_vertices(Mesh& mesh) {
    std::vector<std::uint32_t> renumbered(mesh.positions.size(), UINT32_MAX), kept;
    for (const Triangle& triangle : mesh.triangles) {
        for (const std::uint32_t corner : triangle.corners) renumbered[corner] = 0;
    }
    for (std::uint32_t vertex = 0; vertex < renumbered.size(); ++vertex) {
        if (renumbered[vertex] != 0) continue;
        renumbered[vertex] = static_cast<std::uint32_t>(kept.size());
        kept.push_back(vertex);
    }
    for (Triangle& triangle : mesh.triangles) {
        for (std::uint32_t& corner : triangle.corners) corner = renumbered[corner];
    }
    if (kept.size() < mesh.positions.size()) select_vertices(mesh, kept);
}

} // namespace spall
