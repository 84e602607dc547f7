#include "io/files/mesh_assembly.h"

#include "core/algebra.h"
#include "text/bad_input.h"
#include "text/limits.h"
#include "text/words.h"

#include <utility>

namespace spall {
namespace {

bool is_direction(Vec3f normal) { return is_finite(normal) && normal != Vec3f{}; }

/// Gives each triangle vertices of its own, so that the normals which are then filled in are flat, as glTF has it.
void separate_triangles(Mesh& mesh) {
    std::vector<std::uint32_t> corners;
    for (Triangle& triangle : mesh.triangles) {
        for (std::uint32_t& corner : triangle.corners)
            corners.push_back(std::exchange(corner, static_cast<std::uint32_t>(corners.size())));
    }
    select_vertices(mesh, corners);
}

/// Gives the vertices from `first` on that have no usable normal the mean of their triangles'.
void fill_normals(Mesh& mesh, std::size_t first_vertex, std::size_t first_triangle) {
    std::vector<Vec3> sums(mesh.positions.size() - first_vertex);
    for (const Triangle& triangle : std::span(mesh.triangles).subspan(first_triangle)) {
        const auto& [a, b, c] = triangle.corners;
        const Vec3 area = cross(mesh.positions[b] - mesh.positions[a], mesh.positions[c] - mesh.positions[a]);
        for (const std::uint32_t corner : triangle.corners) sums[corner - first_vertex] += area;
    }
    for (std::size_t i = 0; i < sums.size(); ++i) {
        Vec3f& normal = mesh.normals[first_vertex + i];
        if (!is_direction(normal)) normal = normalized(sums[i]).as<float>();
    }
}

template <class T>
void append_attribute(std::vector<T>& all, const std::vector<T>& part, std::size_t before, std::size_t after,
                      const T& filler) {
    if (all.empty() && part.empty()) return;
    all.resize(before, filler);
    all.insert(all.end(), part.begin(), part.end());
    all.resize(after, filler);
}

template <std::size_t size> void zero_what_is_not_finite(std::vector<std::array<float, size>>& values) {
    for (auto& value : values) {
        for (float& component : value) component = std::isfinite(component) ? component : 0;
    }
}

} // namespace

void check_mesh_size(std::uint64_t vertices, std::uint64_t triangles, const std::string& place) {
    if (triangles > input_limits::triangles) {
        refuse(place, ": ", triangles, " triangles are more than the limit of ", input_limits::triangles);
    }
    if (vertices > input_limits::vertices) {
        refuse(place, ": ", vertices, " vertices are more than the limit of ", input_limits::vertices);
    }
}

void give_flat_normals(Mesh& mesh) {
    separate_triangles(mesh);
    mesh.normals.assign(mesh.positions.size(), {});
    fill_normals(mesh, 0, 0);
}

void append_part(Mesh& mesh, Mesh part, const Affine& transform, const std::string& place) {
    if (part.triangles.empty()) return;
    drop_unused_vertices(part);
    if (std::ranges::none_of(part.normals, is_direction)) part.normals.clear();
    if (part.normals.empty() != mesh.normals.empty()) separate_triangles(part.normals.empty() ? part : mesh);
    const std::size_t before = mesh.positions.size(), after = before + part.positions.size();
    const std::size_t first_triangle = mesh.triangles.size();
    check_mesh_size(after, first_triangle + part.triangles.size(), place);
    for (const Vec3& local : part.positions) {
        const Vec3 position = transform.linear * local + transform.offset;
        if (!is_finite(position)) refuse(place, ": a vertex position is not a finite number (NaN or infinity)");
        if (largest(absolute(position)) > input_limits::coordinate) {
            refuse(place, ": a vertex lies beyond the limit of ±", input_limits::coordinate);
        }
        mesh.positions.push_back(position);
    }
    const bool mirrored = determinant(transform.linear) < 0;
    for (Triangle triangle : part.triangles) {
        for (std::uint32_t& corner : triangle.corners) corner += static_cast<std::uint32_t>(before);
        if (mirrored) std::swap(triangle.corners[1], triangle.corners[2]);
        mesh.triangles.push_back(triangle);
    }
    if (transform.linear != Mat3::identity()) {
        const Mat3 normal_matrix = transposed(inverse(transform.linear));
        for (Vec3f& normal : part.normals) normal = normalized(normal_matrix * normal.as<double>()).as<float>();
        for (auto& [x, y, z, sign] : part.tangents) {
            const Vec3f turned = normalized(transform.linear * Vec3{x, y, z}).as<float>();
            x = turned.x, y = turned.y, z = turned.z, sign = mirrored ? -sign : sign;
        }
    }
    const bool first_normals = mesh.normals.empty();
    append_attribute(mesh.normals, part.normals, before, after, {});
    if (!mesh.normals.empty()) fill_normals(mesh, first_normals ? 0 : before, first_normals ? 0 : first_triangle);
    zero_what_is_not_finite(part.uvs);
    zero_what_is_not_finite(part.second_uvs);
    zero_what_is_not_finite(part.tangents);
    zero_what_is_not_finite(part.colours);
    append_attribute(mesh.uvs, part.uvs, before, after, {});
    append_attribute(mesh.second_uvs, part.second_uvs, before, after, {});
    append_attribute(mesh.tangents, part.tangents, before, after, {});
    append_attribute(mesh.colours, part.colours, before, after, {1, 1, 1, 1});
}

std::optional<Image> make_image(std::string name, Bytes bytes) {
    const std::string_view start = as_text(bytes);
    std::string type;
    if (start.starts_with("\x89PNG\r\n")) type = "image/png";
    if (start.starts_with("\xFF\xD8\xFF")) type = "image/jpeg";
    if (start.starts_with("\xABKTX 20")) type = "image/ktx2";
    if (start.size() > 12 && start.starts_with("RIFF") && start.substr(8, 4) == "WEBP") type = "image/webp";
    if (type.empty()) return {};
    return Image{std::move(name), type, std::make_shared<const Bytes>(std::move(bytes))};
}

} // namespace spall
