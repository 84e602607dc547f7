#include "render/mesh_store.h"

namespace spall::render {
namespace {

Vertex make_vertex(const Mesh& mesh, std::uint32_t index, Vec3f normal, const Look& look) {
    Vertex vertex{.position = mesh.positions[index].as<float>(), .colour = {255, 255, 255, 255}};
    for (int axis = 0; axis < 3; ++axis) vertex.normal[axis] = std::int16_t(normal[axis] * 32766);
    if (!mesh.colours.empty()) {
        for (std::size_t channel = 0; channel < 4; ++channel) {
            const float value = std::clamp(mesh.colours[index][channel], 0.0F, 1.0F);
            vertex.colour[channel] = std::uint8_t(std::lround((channel < 3 ? std::sqrt(value) : value) * 255));
        }
    }
    const auto& uvs = look.uses_second_uvs && !mesh.second_uvs.empty() ? mesh.second_uvs : mesh.uvs;
    if (!uvs.empty()) {
        const auto [u, v] = uvs[index];
        const auto& rows = look.uv_transform;
        vertex.uv = {rows[0] * u + rows[1] * v + rows[2], rows[3] * u + rows[4] * v + rows[5]};
    }
    return vertex;
}

} // namespace

void MeshStore::add_part(const Mesh& mesh, const std::vector<const Triangle*>& triangles, const Look& look) {
    constexpr std::uint32_t unused = ~0U;
    std::vector<std::uint32_t> stored_as(mesh.normals.size(), unused);
    for (const Triangle* triangle : triangles) {
        const auto [a, b, c] = triangle->corners;
        const Vec3 facing = cross(mesh.positions[b] - mesh.positions[a], mesh.positions[c] - mesh.positions[a]);
        for (const std::uint32_t corner : triangle->corners) {
            const bool is_smooth = !mesh.normals.empty() && length_squared(mesh.normals[corner]) > 0;
            if (is_smooth && stored_as[corner] != unused) {
                indices_.push_back(stored_as[corner]);
                continue;
            }
            indices_.push_back(std::uint32_t(vertices_.size()));
            if (is_smooth) stored_as[corner] = indices_.back();
            const Vec3f normal = is_smooth ? normalized(mesh.normals[corner]) : normalized(facing).as<float>();
            vertices_.push_back(make_vertex(mesh, corner, normal, look));
        }
    }
    while (indices_.size() % run_length != 0) indices_.push_back(indices_.back());
}

std::shared_ptr<const StoredMesh> MeshStore::add(const Mesh& mesh, const Material& material, Looks& looks) {
    std::map<std::pair<std::uint32_t, FaceRole>, std::vector<const Triangle*>> groups;
    for (const Triangle& triangle : mesh.triangles) groups[{triangle.surface, triangle.role}].push_back(&triangle);

    auto stored = std::make_shared<StoredMesh>();
    stored->first_vertex = std::uint32_t(vertices_.size());
    stored->first_index = std::uint32_t(indices_.size());
    const auto runs_so_far = [&] { return std::uint32_t(indices_.size() - stored->first_index) / run_length; };
    for (const auto& [key, triangles] : groups) {
        StoredMesh::Part part{.look = looks.of(mesh, *triangles.front(), material),
                              .is_fresh = key.second == FaceRole::interior,
                              .first_run = runs_so_far()};
        add_part(mesh, triangles, looks[part.look]);
        part.runs = runs_so_far() - part.first_run;
        stored->parts.push_back(part);
    }
    stored->vertex_count = std::uint32_t(vertices_.size()) - stored->first_vertex;
    stored->index_count = std::uint32_t(indices_.size()) - stored->first_index;
    stored->bounds = bounds_around(mesh.positions);
    meshes_.push_back(stored);
    return stored;
}

void MeshStore::tidy() {
    std::erase_if(meshes_, [](const auto& mesh) { return mesh.use_count() == 1; });
    if (std::size_t{2} * sum_of(meshes_, &StoredMesh::index_count) >= indices_.size()) return;

    std::uint32_t vertex_end = 0, index_end = 0;
    for (const auto& mesh : meshes_) {
        for (std::uint32_t i = 0; i < mesh->vertex_count; ++i) {
            vertices_[vertex_end + i] = vertices_[mesh->first_vertex + i];
        }
        for (std::uint32_t i = 0; i < mesh->index_count; ++i) {
            indices_[index_end + i] = indices_[mesh->first_index + i] - mesh->first_vertex + vertex_end;
        }
        mesh->first_vertex = vertex_end;
        mesh->first_index = index_end;
        vertex_end += mesh->vertex_count;
        index_end += mesh->index_count;
    }
    vertices_.resize(vertex_end);
    indices_.resize(index_end);
    ++layout_;
}

} // namespace spall::render
