// Meshes, to and from flat arrays.
#include "values.h"

#include "geometry/shape_checks.h"
#include "geometry/shape_mesh.h"
#include "text/limits.h"

#include <cstring>

namespace spall::c {

/// With the arrays that a Mesh does not hold in the form of `spall_mesh_data`.
struct FlatMesh {
    std::shared_ptr<const Mesh> mesh;
    std::vector<Vec3f> positions;
    std::vector<std::uint32_t> indices, surfaces;
    std::vector<std::uint8_t> interior;
};
template <> inline constexpr std::string_view kind_of<const FlatMesh> = "a mesh";

namespace {

constexpr std::uint32_t last_surface = 65535;

template <class Value> void copy_attribute(const float* values, std::size_t count, std::vector<Value>& into) {
    if (values == nullptr || count == 0) return;
    into.resize(count);
    std::memcpy(static_cast<void*>(into.data()), values, count * sizeof(Value));
}

template <class Value> const float* floats_of(const std::vector<Value>& values) {
    return values.empty() ? nullptr : reinterpret_cast<const float*>(values.data());
}

Mesh from_arrays(const spall_mesh_data& data) {
    const std::size_t vertices = data.vertex_count;
    if (data.triangle_count == 0) refuse("the mesh has no triangles");
    if (vertices > input_limits::vertices || data.triangle_count > input_limits::triangles) {
        refuse("the mesh is past the limit of ", input_limits::vertices, " vertices and ", input_limits::triangles,
               " triangles");
    }
    Mesh mesh;
    std::vector<Vec3f> positions;
    copy_attribute(needed(data.positions, "positions"), vertices, positions);
    mesh.positions = mapped(positions, [](Vec3f position) { return position.as<double>(); });
    copy_attribute(data.normals, vertices, mesh.normals);
    copy_attribute(data.uvs, vertices, mesh.uvs);
    copy_attribute(data.second_uvs, vertices, mesh.second_uvs);
    copy_attribute(data.tangents, vertices, mesh.tangents);
    copy_attribute(data.colours, vertices, mesh.colours);

    Appearance appearance;
    for (std::size_t i = 0; i < data.triangle_count; ++i) {
        const std::uint32_t* corners = needed(data.indices, "indices") + 3 * i;
        const std::uint32_t surface = data.surfaces != nullptr ? data.surfaces[i] : 0;
        if (surface > last_surface) refuse("triangle ", i, " has surface ", surface, ", past ", last_surface);
        if (surface >= appearance.surfaces.size()) appearance.surfaces.resize(surface + 1);
        mesh.triangles.push_back({{corners[0], corners[1], corners[2]}, surface});
    }
    mesh.appearance = std::make_shared<const Appearance>(std::move(appearance));
    require(check_vertices(mesh));
    return mesh;
}

} // namespace

spall_mesh keep_mesh(std::shared_ptr<const Mesh> mesh) {
    FlatMesh flat{std::move(mesh)};
    flat.positions = mapped(flat.mesh->positions, [](Vec3 position) { return position.as<float>(); });
    for (const Triangle& triangle : flat.mesh->triangles) {
        flat.indices.insert(flat.indices.end(), triangle.corners.begin(), triangle.corners.end());
        flat.surfaces.push_back(triangle.surface);
        flat.interior.push_back(triangle.role == FaceRole::interior ? 1 : 0);
    }
    return keep(std::make_shared<const FlatMesh>(std::move(flat)));
}

spall_mesh keep_mesh(const std::shared_ptr<const Mesh>& mesh, const Shape& shape) {
    return keep_mesh(mesh ? mesh : std::make_shared<const Mesh>(shape_mesh(shape)));
}

std::shared_ptr<const Mesh> mesh_of(spall_mesh mesh) { return shared<FlatMesh>(mesh)->mesh; }

} // namespace spall::c

using namespace spall;
using namespace spall::c;

spall_status spall_mesh_create(const spall_mesh_data* data, spall_mesh* mesh) {
    return give(mesh, [&] { return keep_mesh(std::make_shared<const Mesh>(from_arrays(*needed(data, "data")))); });
}

spall_status spall_mesh_read(spall_mesh mesh, spall_mesh_data* data) {
    return give(data, [&] {
        const auto flat = shared<FlatMesh>(mesh);
        const Mesh& whole = *flat->mesh;
        return spall_mesh_data{std::uint32_t(whole.positions.size()),
                               std::uint32_t(whole.triangles.size()),
                               floats_of(flat->positions),
                               floats_of(whole.normals),
                               floats_of(whole.uvs),
                               floats_of(whole.second_uvs),
                               floats_of(whole.tangents),
                               floats_of(whole.colours),
                               flat->indices.data(),
                               flat->surfaces.data(),
                               flat->interior.data()};
    });
}
