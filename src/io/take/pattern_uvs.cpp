#include "io/take/pattern_uvs.h"

#include "core/algebra.h"
#include "core/random.h"
#include "geometry/shape_mesh.h"
#include "io/files/mesh_assembly.h"
#include "looks/pattern_image.h"

#include <map>

namespace spall {
namespace {

constexpr std::uint32_t pattern_variants = 24;

int greatest_axis(Vec3 v) { return v.x == largest(v) ? 0 : (v.y == largest(v) ? 1 : 2); }

/// Along the grain or else level, and across that, rising.
Mat3 face_axes(Vec3 normal, Vec3 grain, Vec3 up) {
    Vec3 along = grain - normal * dot(normal, grain);
    if (length(along) < 0.3) along = cross(up, normal);
    if (length(along) < 0.05) along = perpendicular(normal);
    along = normalized(dot(cross(normal, along), up) < 0 ? -along : along);
    return {along, cross(normal, along), normal};
}

void map_face(Mesh& mesh, std::uint32_t first, std::uint32_t last, const SurfaceUniform& look,
              const PatternPlace& place) {
    Mat3 axes = face_axes(mesh.normals[first].as<double>(), place.grain, place.up);
    const auto outline = [&] {
        return bounds_around(std::span(mesh.positions).subspan(first, last + 1 - first),
                             [&](Vec3 corner) { return transposed_times(axes, corner); });
    };
    if (place.is_one_brick && extent(outline()).y > extent(outline()).x) std::swap(axes.x, axes.y);
    const Bounds bounds = outline();
    const Vec3 size = highest(extent(bounds), {1e-9, 1e-9, 1e-9});
    const Courses courses = courses_of(look, true);
    const auto [width, height] = courses.unit;

    // Every other course starts on a whole unit.
    Vec3 start{place.variant % 8 * width, place.variant * 5 % 12 * 2 * height, 0}, covered = size;
    if (place.is_one_brick) {
        covered = {width, height, 0};
    } else if (look.style == Style::brick) {
        start = bounds.low + transposed_times(axes, place.origin);
    } else if (look.style == Style::tile) {
        const bool is_one_tile = std::max(size.x, size.y) <= 0.54;
        covered = is_one_tile ? Vec3{width, height, 0}
                              : Vec3{std::ceil(size.x / width) * width, std::ceil(size.y / height) * height, 0};
    } else if (look.style == Style::timber) {
        start = {place.variant * 0.37, place.variant * height, 0};
        covered.y = size.y < 0.35 ? height : std::round(size.y / height) * height;
    } else {
        start = Vec3{0.37, 0.61, 0} * (place.variant * width);
    }
    for (std::uint32_t vertex = first; vertex <= last; ++vertex) {
        const Vec3 at = transposed_times(axes, mesh.positions[vertex]) - bounds.low;
        mesh.uvs[vertex] = {float(start.x + at.x / size.x * covered.x), float(start.y + at.y / size.y * covered.y)};
    }
}

} // namespace

PatternPlace::PatternPlace(const Track& track, const SurfaceUniform& look)
    : grain(normalized(track.piece.grain)), up{0, 1, 0} {
    Vec3 size{unlimited, unlimited, unlimited};
    if (const Box* box = std::get_if<Box>(&track.piece.shape)) {
        size = box->size;
        if (grain == Vec3{} && look.style == Style::timber) grain[greatest_axis(size)] = 1;
    } else if (const Hull* hull = std::get_if<Hull>(&track.piece.shape)) {
        size = extent(bounds_around(hull->points));
        if (look.style == Style::brick || look.style == Style::tile) up = inverse(track.piece.pose.rotation) * up;
    }
    is_one_brick = look.style == Style::brick && size.y < 0.28 && largest(size) < 0.72;
    if (look.style == Style::brick && !is_one_brick) origin = track.pattern_origin;
    // The segments of one timber lie on one line along their grain, and so get one board.
    const Vec3 across = (track.pattern_origin - grain * dot(track.pattern_origin, grain)) * 97.0;
    const Vec3 cell{std::floor(across.x + 0.371), std::floor(across.y + 0.371), std::floor(across.z + 0.371)};
    variant = std::uint32_t(hash_real(0, cell) % pattern_variants);
}

Mesh patterned_shape_mesh(const Shape& shape, const SurfaceUniform& look, const PatternPlace& place) {
    Mesh mesh = shape_mesh(shape);
    if (std::holds_alternative<TriangleMesh>(shape) || std::holds_alternative<Plane>(shape)) {
        project_pattern(mesh, {true}, place.origin, place.grain);
        mesh.uvs = std::exchange(mesh.second_uvs, {});
        return mesh;
    }
    // A flat face is a fan with vertices of its own. Round shapes keep the coordinates that they have.
    for (auto fan = mesh.triangles.begin(); fan != mesh.triangles.end();) {
        const auto [first, second, third] = fan->corners;
        const bool is_flat = mesh.normals[first] == mesh.normals[second] && mesh.normals[first] == mesh.normals[third];
        fan = std::find_if(fan, mesh.triangles.end(),
                           [hub = first](const Triangle& next) { return next.corners[0] != hub; });
        if (is_flat) map_face(mesh, first, (fan - 1)->corners[2], look, place);
    }
    return mesh;
}

void project_pattern(Mesh& mesh, const std::vector<bool>& chosen, Vec3 origin, Vec3 grain) {
    // A vertex is doubled for each axis that its triangles face.
    std::map<std::pair<std::uint32_t, int>, std::uint32_t> copies;
    std::vector<std::uint32_t> sources;
    std::vector<std::array<float, 2>> uvs;
    for (Triangle& triangle : mesh.triangles) {
        const auto at = [&](std::size_t corner) { return mesh.positions[triangle.corners[corner]]; };
        const bool is_chosen = triangle.surface < chosen.size() && chosen[triangle.surface];
        const int axis = is_chosen ? greatest_axis(absolute(cross(at(1) - at(0), at(2) - at(0)))) : 0;
        const Mat3 axes = face_axes(Mat3::identity()[axis], normalized(grain), {0, 1, 0});
        for (std::uint32_t& corner : triangle.corners) {
            const auto [copy, added] = copies.try_emplace({corner, axis}, sources.size());
            if (added) {
                const Vec3 place = transposed_times(axes, mesh.positions[corner] + origin);
                sources.push_back(corner);
                uvs.push_back({float(place.x), float(place.y)});
            }
            corner = copy->second;
        }
    }
    select_vertices(mesh, sources);
    mesh.second_uvs = std::move(uvs);
}

} // namespace spall
