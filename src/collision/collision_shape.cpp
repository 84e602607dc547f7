#include "collision/collision_shape.h"

#include "collision/collision_mesh.h"
#include "core/try.h"
#include "geometry/convex_hull.h"
#include "geometry/shape_checks.h"

namespace spall {
namespace {

void link_edges(Polytope& polytope) {
    std::vector<Polytope::Edge> halves;
    halves.reserve(polytope.corners.size());
    for (std::size_t index = 0; index < polytope.faces.size(); ++index) {
        const Polytope::Face& face = polytope.faces[index];
        for (int i = 0; i < face.count; ++i) {
            halves.push_back({polytope.corners[face.first + i], polytope.corners[face.first + (i + 1) % face.count],
                              static_cast<std::uint16_t>(index), 0});
        }
    }
    std::ranges::sort(halves, {}, [](const Polytope::Edge& half) {
        return std::uint64_t{std::min(half.from, half.to)} << 48U | std::uint64_t{std::max(half.from, half.to)} << 32U |
               std::uint64_t{half.from} << 16U | half.left;
    });
    polytope.edges.reserve(halves.size() / 2);
    for (std::size_t i = 0; i + 1 < halves.size(); i += 2) {
        polytope.edges.push_back({halves[i].from, halves[i].to, halves[i].left, halves[i + 1].left});
    }
}

/// Bits 0, 1 and 2 of a vertex's index are its sides in x, y and z. The faces are -x, +x, -y, +y, -z, +z.
Polytope box_polytope(Vec3f half) {
    Polytope box;
    box.vertices.reserve(8);
    for (unsigned i = 0; i < 8; ++i) {
        box.vertices.push_back(
            {(i & 1U) != 0 ? half.x : -half.x, (i & 2U) != 0 ? half.y : -half.y, (i & 4U) != 0 ? half.z : -half.z});
    }
    box.corners = {0, 4, 6, 2, 1, 3, 7, 5, 0, 1, 5, 4, 2, 6, 7, 3, 0, 2, 3, 1, 4, 5, 7, 6};
    box.faces = {{{-1, 0, 0}, half.x, 0, 4}, {{1, 0, 0}, half.x, 4, 4},   {{0, -1, 0}, half.y, 8, 4},
                 {{0, 1, 0}, half.y, 12, 4}, {{0, 0, -1}, half.z, 16, 4}, {{0, 0, 1}, half.z, 20, 4}};
    link_edges(box);
    return box;
}

void place(Convex& part, const Pose& pose) {
    part.position = pose.position.as<float>();
    part.rotation = pose.rotation.as<float>();
}

Result<Convex> convex_of(const Box& box, const Pose& pose) {
    Convex part;
    place(part, pose);
    part.half_size = (box.size / 2).as<float>();
    part.reach = length(part.half_size);
    part.thickness = 2 * smallest(part.half_size);
    part.polytope = box_polytope(part.half_size);
    return part;
}

Result<Convex> convex_of(const Capsule& capsule, const Pose& pose) {
    Convex part;
    part.kind = capsule.length > 0 ? ConvexKind::capsule : ConvexKind::sphere;
    place(part, pose);
    part.half_size.y = float(capsule.length / 2);
    part.radius = float(capsule.radius);
    part.reach = part.half_size.y + part.radius;
    part.thickness = 2 * part.radius;
    return part;
}

Result<Convex> convex_of(const Sphere& sphere, const Pose& pose) { return convex_of(Capsule{sphere.radius, 0}, pose); }

Result<Convex> convex_of(const Hull& shape, const Pose& pose) {
    SPALL_TRY_ASSIGN(const ConvexHull hull, convex_hull(shape.points, max_polytope_vertices));
    const Bounds bounds = bounds_around(hull.vertices);
    const auto is_corner = [&](Vec3 vertex) {
        return largest(extent(bounds) / 2 - absolute(vertex - centre(bounds))) < 1e-7 * smallest(extent(bounds));
    };
    if (hull.vertices.size() == 8 && hull.faces.size() == 6 && std::ranges::all_of(hull.vertices, is_corner)) {
        // Boxes collide faster, and faster still about their body's centre, which only rounding may keep them from.
        const Vec3 middle = pose * centre(bounds);
        return convex_of(Box{extent(bounds)},
                         {length(middle) < 1e-9 * smallest(extent(bounds)) ? Vec3{} : middle, pose.rotation});
    }

    Convex part;
    part.kind = ConvexKind::hull;
    place(part, {pose * centre(bounds), pose.rotation});
    part.half_size = (extent(bounds) / 2).as<float>();
    Polytope& polytope = part.polytope;
    polytope.vertices.reserve(hull.vertices.size());
    for (const Vec3 vertex : hull.vertices) {
        polytope.vertices.push_back((vertex - centre(bounds)).as<float>());
        part.reach = std::max(part.reach, length(polytope.vertices.back()));
    }
    double thickness = unlimited;
    polytope.faces.reserve(hull.faces.size());
    for (const ConvexHull::Face& face : hull.faces) {
        // Measured over all vertices, so that a tiny face with a noisy normal never cuts into the hull.
        const auto [low, high] = range_of(hull.vertices, [&](Vec3 v) { return dot(face.normal, v - centre(bounds)); });
        if (high > low) thickness = std::min(thickness, high - low);
        polytope.faces.push_back({face.normal.as<float>(), float(high), static_cast<std::uint16_t>(face.first),
                                  static_cast<std::uint16_t>(face.count)});
    }
    part.thickness = float(thickness);
    polytope.corners.assign(hull.corners.begin(), hull.corners.end());
    link_edges(polytope);
    return part;
}

/// Relative to the shape's position, with the shape turned by `rotation`.
Bounds part_bounds(const Convex& part, Quat rotation) {
    const Vec3 middle = rotation * part.position.as<double>();
    const Mat3 axes = to_matrix(rotation * part.rotation.as<double>());
    if (part.kind != ConvexKind::hull) {
        const Vec3 half = turned_half_size(axes, part.half_size.as<double>());
        return grown({middle - half, middle + half}, part.radius);
    }
    return bounds_around(part.polytope.vertices,
                         [&](const Vec3f vertex) { return middle + axes * vertex.as<double>(); });
}

double reach_from_origin(const Convex& part) {
    const Pose pose{part.position.as<double>(), part.rotation.as<double>()};
    const Vec3 end{0, part.half_size.y, 0};
    if (part.polytope.vertices.empty()) return std::max(length(pose * end), length(pose * -end)) + part.radius;
    return range_of(part.polytope.vertices, [&](Vec3f vertex) { return length(pose * vertex.as<double>()); }).second;
}

template <class ConvexShape> Status add(CollisionShape& shape, const ConvexShape& source, const Pose& pose) {
    SPALL_TRY_ASSIGN(Convex part, convex_of(source, pose));
    shape.bounds = merged(shape.bounds, part_bounds(part, {}));
    shape.reach = std::max(shape.reach, reach_from_origin(part));
    shape.thickness = std::min<double>(shape.thickness, part.thickness);
    shape.parts.push_back(std::move(part));
    return {};
}

Status add(CollisionShape& shape, const Compound& compound, const Pose& pose) {
    shape.parts.reserve(compound.parts.size());
    for (const Compound::Part& part : compound.parts) {
        const Pose placed = pose * Pose{part.pose.position, normalized(part.pose.rotation)};
        const Status status = std::visit([&](const auto& source) { return add(shape, source, placed); }, part.shape);
        if (!status) return in_part(shape.parts.size(), status.error());
    }
    return {};
}

Status add(CollisionShape& shape, const TriangleMesh& mesh, const Pose& pose) {
    shape.kind = ShapeKind::triangle_mesh;
    shape.triangles = std::make_shared<CollisionMesh>(mesh, -pose.position);
    if (shape.triangles->mesh().triangles.empty()) return Error{"no triangle of the mesh has any area"};
    for (const Vec3 position : shape.triangles->mesh().positions) {
        shape.bounds = merged(shape.bounds, position);
        shape.reach = std::max(shape.reach, length(position));
    }
    shape.thickness = 0;
    return {};
}

Status add(CollisionShape& shape, const Plane& /*plane*/, const Pose& pose) {
    if (pose.position.y != 0) return Error{"a plane's centre must lie on it"};
    shape.kind = ShapeKind::plane;
    shape.bounds = {{-unlimited, -unlimited, -unlimited}, {unlimited, 0, unlimited}};
    shape.reach = unlimited;
    return {};
}

Bounds plane_bounds(const Pose& pose) {
    Bounds bounds{{-unlimited, -unlimited, -unlimited}, {unlimited, unlimited, unlimited}};
    const Vec3 normal = pose.rotation * Vec3{0, 1, 0};
    for (int axis = 0; axis < 3; ++axis) {
        if (std::abs(normal[(axis + 1) % 3]) + std::abs(normal[(axis + 2) % 3]) > 1e-14) continue;
        (normal[axis] > 0 ? bounds.high : bounds.low)[axis] = pose.position[axis];
    }
    return bounds;
}

} // namespace

Result<std::shared_ptr<const CollisionShape>> prepare_shape(const Shape& shape, Vec3 centre) {
    SPALL_TRY(check_shape(shape));
    if (!is_finite(centre)) return Error{"the shape's centre is not finite"};
    auto prepared = std::make_shared<CollisionShape>();
    prepared->thickness = unlimited;
    SPALL_TRY(std::visit([&](const auto& source) { return add(*prepared, source, {-centre, {}}); }, shape));
    return std::shared_ptr<const CollisionShape>(std::move(prepared));
}

Bounds world_bounds(const CollisionShape& shape, const Pose& pose) {
    if (shape.kind == ShapeKind::plane) return plane_bounds(pose);
    Bounds bounds;
    if (shape.kind == ShapeKind::triangle_mesh) {
        const Vec3 middle = pose.rotation * centre(shape.bounds);
        const Vec3 half = turned_half_size(to_matrix(pose.rotation), extent(shape.bounds) / 2);
        bounds = {middle - half, middle + half};
    }
    for (const Convex& part : shape.parts) bounds = merged(bounds, part_bounds(part, pose.rotation));
    return {bounds.low + pose.position, bounds.high + pose.position};
}

} // namespace spall
