// Reads a mesh into a `Solid`, which may still be open.
#include "geometry/repair_stages.h"

#include "core/algebra.h"
#include "core/disjoint_sets.h"
#include "core/text.h"
#include "core/try.h"
#include "geometry/shape_checks.h"

namespace spall {
namespace {

/// Faces that meet at more than 35° keep a crease between them.
constexpr double smooth_cosine = 0.82;
constexpr std::size_t max_triangles = 50'000'000;

Status check(const Mesh& mesh) {
    if (mesh.triangles.empty()) return Error{"the mesh has no triangles"};
    if (mesh.triangles.size() > max_triangles) return Error{concat("the mesh has over ", max_triangles, " triangles")};
    const std::size_t surfaces = mesh.appearance ? mesh.appearance->surfaces.size() : 0;
    for (std::size_t i = 0; i < mesh.triangles.size() && surfaces > 0; ++i) {
        if (const std::uint32_t surface = mesh.triangles[i].surface; surface >= surfaces)
            return Error{concat("triangle ", i, " uses surface ", surface, ", but there are only ", surfaces)};
    }
    return check_vertices(mesh);
}

/// Gives a new vertex to each fan of corners that lacks a usable normal.
void make_missing_normals(Solid& solid) {
    const auto vertex_at = [&](std::uint32_t corner) -> std::uint32_t& {
        return solid.faces[corner / 3].vertices[corner % 3];
    };
    std::vector<bool> usable;
    for (Vec3f& normal : solid.attributes.normals) {
        usable.push_back(is_finite(normal) && length_squared(normal) > 1e-12F);
        if (!usable.back()) normal = {0, 1, 0};
        if (std::abs(length_squared(normal) - 1) > 1e-4F) normal = normalized(normal);
    }
    if (std::find(usable.begin(), usable.end(), false) == usable.end()) return;

    auto normals = tabulated(count_of(solid.faces), [&](auto face) { return area_normal(solid.triangle(face)); });
    DisjointSets fans(solid.half_edge_count());
    const Groups edges = half_edges_by_edge(solid);
    for (std::uint32_t edge = 0; edge < edges.size(); ++edge) {
        if (edges[edge].size() != 2) continue;
        const std::uint32_t a = edges[edge][0], b = edges[edge][1];
        const double limit = smooth_cosine * std::sqrt(length_squared(normals[a / 3]) * length_squared(normals[b / 3]));
        if (solid.start_of(a) != solid.end_of(b) || dot(normals[a / 3], normals[b / 3]) <= limit) continue;
        fans.join(a, next_half_edge(b));
        fans.join(b, next_half_edge(a));
    }
    const SetLabels labels(fans, solid.half_edge_count());
    std::vector<Vec3> sums(labels.count);
    for (std::uint32_t corner = 0; corner < labels.of.size(); ++corner) sums[labels.of[corner]] += normals[corner / 3];

    const std::uint32_t first_new = count_of(solid.attributes.normals);
    const Mesh& source = solid.attributes;
    const bool only_normals =
        source.uvs.empty() && source.second_uvs.empty() && source.colours.empty() && source.tangents.empty();
    Numbering<std::array<std::uint32_t, 2>> made(labels.count);
    for (std::uint32_t corner = 0; corner < labels.of.size(); ++corner) {
        std::uint32_t& vertex = vertex_at(corner);
        if (usable[vertex]) continue;
        const auto [number, is_new] = made.insert({labels.of[corner], only_normals ? 0 : vertex});
        const Vec3 sum = sums[labels.of[corner]];
        if (is_new)
            append_with_normal(solid.attributes, vertex, sum == Vec3{} ? Vec3f{0, 1, 0} : normalized(sum).as<float>());
        vertex = first_new + number;
    }
}

} // namespace

Groups half_edges_by_edge(const Solid& solid) {
    const auto low_end = [&](std::uint32_t edge) { return std::min(solid.start_of(edge), solid.end_of(edge)); };
    const Groups by_low_end(solid.points.size(), solid.half_edge_count(), low_end);
    std::vector<std::uint32_t> edge_of(solid.half_edge_count()), edge_to(solid.points.size(), no_index);
    std::uint32_t count = 0;
    for (std::uint32_t point = 0; point < by_low_end.size(); ++point) {
        const std::uint32_t first_here = count;
        for (const std::uint32_t half_edge : by_low_end[point]) {
            std::uint32_t& edge = edge_to[std::max(solid.start_of(half_edge), solid.end_of(half_edge))];
            if (edge == no_index || edge < first_here) edge = count++;
            edge_of[half_edge] = edge;
        }
    }
    return {count, edge_of.size(), [&](std::uint32_t half_edge) { return edge_of[half_edge]; }};
}

Result<Solid> weld(const Mesh& mesh) {
    SPALL_TRY(check(mesh));
    const Bounds bounds = bounds_of_triangles(mesh);
    const double size = largest(extent(bounds));
    if (!(size > 1e-12 && size < 1e12)) return Error{concat("the mesh measures ", size, "; it must be 1e-12 to 1e12")};

    Solid solid;
    solid.scale = scale_for(size);
    solid.origin = centre(bounds);
    solid.bounds = {(bounds.low - solid.origin) / solid.scale, (bounds.high - solid.origin) / solid.scale};
    solid.attributes = {{}, mesh.normals, mesh.uvs, mesh.second_uvs, mesh.tangents, mesh.colours};
    solid.attributes.normals.resize(mesh.positions.size());

    const bool has_surfaces = mesh.appearance && !mesh.appearance->surfaces.empty();
    Numbering<Vec3> points(mesh.triangles.size() / 2);
    std::vector<std::uint32_t> point_of(mesh.positions.size(), no_index);
    solid.faces.reserve(mesh.triangles.size());
    for (const Triangle& triangle : mesh.triangles) {
        Solid::Face face{{},
                         triangle.corners,
                         has_surfaces ? triangle.surface : 0,
                         triangle.role == FaceRole::interior ? FaceRole::interior : FaceRole::exterior};
        for (int corner = 0; corner < 3; ++corner) {
            std::uint32_t& point = point_of[triangle.corners[corner]];
            if (point == no_index) {
                point = points.insert((mesh.positions[triangle.corners[corner]] - solid.origin) / solid.scale).first;
            }
            face.points[corner] = point;
        }
        solid.faces.push_back(face);
    }
    solid.points = points.keys();
    make_missing_normals(solid);
    return solid;
}

} // namespace spall
