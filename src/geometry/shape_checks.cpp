#include "geometry/shape_checks.h"

#include "core/algebra.h"
#include "core/text.h"
#include "core/try.h"

#include <span>

namespace spall {
namespace {

Status check_length(const char* what, double value, double least = least_shape_size) {
    if (value >= least && value <= greatest_shape_size) return {};
    return Error{concat(what, " must be between ", least, " and ", greatest_shape_size, " m, and is ", value)};
}

Status check_points(const char* what, std::span<const Vec3> points) {
    Bounds bounds;
    for (std::size_t i = 0; i < points.size(); ++i) {
        if (!is_finite(points[i])) return Error{concat("point ", i, " of the ", what, " is not finite")};
        bounds = merged(bounds, points[i]);
    }
    if (largest(extent(bounds)) <= greatest_shape_size) return {};
    return Error{concat("the ", what, " is ", largest(extent(bounds)), " m wide; the limit is ", greatest_shape_size)};
}

Status check_geometry(const Pose& pose) {
    if (!is_finite(pose.position)) return Error{"the position is not finite"};
    const Quat q = pose.rotation;
    const double size = square(q.x) + square(q.y) + square(q.z) + square(q.w);
    if (!(size > 1e-12 && size < 1e12)) return Error{"the rotation is zero or not finite"};
    return {};
}

Status check_geometry(const Box& box) {
    for (int axis = 0; axis < 3; ++axis) SPALL_TRY(check_length("each side of a box", box.size[axis]));
    return {};
}

Status check_geometry(const Sphere& sphere) { return check_length("a sphere's radius", sphere.radius); }

Status check_geometry(const Capsule& capsule) {
    SPALL_TRY(check_length("a capsule's radius", capsule.radius));
    return check_length("a capsule's length", capsule.length, 0);
}

Status check_geometry(const Hull& hull) { return check_points("hull", hull.points); }

Status check_geometry(const Compound& compound) {
    if (compound.parts.empty()) return Error{"a compound needs at least one part"};
    std::vector<Vec3> places;
    for (std::size_t i = 0; i < compound.parts.size(); ++i) {
        const Compound::Part& part = compound.parts[i];
        Status status = check_geometry(part.pose);
        if (status) status = std::visit([](const auto& shape) { return check_geometry(shape); }, part.shape);
        if (!status) return in_part(i, status.error());
        places.push_back(part.pose.position);
    }
    return check_points("compound", places);
}

Status check_geometry(const TriangleMesh& mesh) {
    if (mesh.triangles.empty()) return Error{"a triangle mesh needs at least one triangle"};
    for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
        const std::uint32_t last = std::ranges::max(mesh.triangles[i]);
        if (last < mesh.positions.size()) continue;
        return Error{concat("triangle ", i, " uses point ", last, ", and the mesh has ", mesh.positions.size())};
    }
    return check_points("triangle mesh", mesh.positions);
}

Status check_geometry(const Plane& /*plane*/) { return {}; }

} // namespace

Status check_shape(const Shape& shape) {
    return std::visit([](const auto& kind) { return check_geometry(kind); }, shape);
}

Status check_vertices(const Mesh& mesh) {
    const std::size_t count = mesh.positions.size();
    for (const auto& [name, size] : {std::pair{"normals", mesh.normals.size()},
                                     {"uvs", mesh.uvs.size()},
                                     {"second_uvs", mesh.second_uvs.size()},
                                     {"tangents", mesh.tangents.size()},
                                     {"colours", mesh.colours.size()}}) {
        if (size != 0 && size != count)
            return Error{concat("the mesh has ", count, " positions but ", size, " ", name)};
    }
    for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
        for (const std::uint32_t vertex : mesh.triangles[i].corners) {
            if (vertex >= count)
                return Error{concat("triangle ", i, " uses vertex ", vertex, ", but there are only ", count)};
            if (!is_finite(mesh.positions[vertex])) return Error{concat("vertex ", vertex, " is not finite")};
        }
    }
    return {};
}

Error in_part(std::size_t part, const Error& error) {
    return {concat("part ", part, " of the compound: ", error.message), error.kind};
}

Bounds bounds_of_triangles(const Mesh& mesh) {
    return bounds_around(mesh.triangles, [&](const Triangle& triangle) {
        return bounds_around(triangle.corners, [&](std::uint32_t corner) { return mesh.positions[corner]; });
    });
}

} // namespace spall
