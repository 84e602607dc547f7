#include "damage/pierced_shape.h"

#include "core/algebra.h"
#include "geometry/shape_mesh.h"

namespace spall {
namespace {

/// Each tunnel adds about eight. The narrowest of too many stay shut, which bounds the cost of the body's contacts.
constexpr std::size_t most_added_parts = 128;

/// In the frame of the body's shape.
Polyhedron polyhedron_of(const Convex& part, Vec3 centre) {
    std::vector<Vec3> points = mapped(part.polytope.vertices, [](Vec3f vertex) { return vertex.as<double>(); });
    if (points.empty()) points = shape_mesh(Capsule{part.radius, 2.0 * part.half_size.y}).positions;
    const Pose pose{centre + part.position.as<double>(), part.rotation.as<double>()};
    for (Vec3& point : points) point = pose * point;
    const Result<ConvexHull> hull = convex_hull(points, max_polytope_vertices);
    return hull ? to_polyhedron(*hull) : Polyhedron{};
}

/// Appends what is left of `part` around the tunnel, and returns whether that took anything.
bool pierce(const Convex& part, Vec3 centre, const Cavity& tunnel, std::vector<Convex>& left) {
    std::vector<Polyhedron> around;
    Polyhedron inside;
    if (tunnel.distance_from_axis(centre + part.position.as<double>()) < part.reach + 2 * tunnel.last_radius)
        inside = polyhedron_of(part, centre);
    for (const HalfSpace& plane : tunnel.planes()) {
        around.emplace_back(inside).clip(plane.flipped(), Polyhedron::uncut);
        inside.clip(plane, Polyhedron::uncut);
    }
    if (inside.faces.empty()) {
        left.push_back(part);
        return false;
    }
    for (const Polyhedron& piece : around) {
        if (const auto shape = prepare_shape(Hull{piece.corners()}, centre)) left.push_back((*shape)->parts.front());
    }
    return true;
}

} // namespace

std::shared_ptr<const CollisionShape> pierced_shape(const BodyType& type, const Holes& holes) {
    std::vector<Cavity> tunnels = filtered(holes.cavities, [](const Cavity& cavity) { return cavity.is_wide(); });
    if (tunnels.empty()) return nullptr;
    std::ranges::stable_sort(tunnels, {}, [](const Cavity& tunnel) { return -tunnel.last_radius; });
    // It keeps the whole shape's thickness: the parts back each other, so a thin one needs no finer step.
    CollisionShape shape = type.collision();
    bool is_pierced = false;
    for (auto tunnel = tunnels.begin(); tunnel != tunnels.end(); ++tunnel) {
        if (shape.parts.size() >= type.collision().parts.size() + most_added_parts) break;
        if (std::any_of(tunnels.begin(), tunnel, [&](const Cavity& wider) { return wider.nearly_holds(*tunnel); }))
            continue;
        for (const Convex& part : std::exchange(shape.parts, {}))
            is_pierced = pierce(part, type.mass.centre, *tunnel, shape.parts) || is_pierced;
    }
    return is_pierced && !shape.parts.empty() ? std::make_shared<const CollisionShape>(std::move(shape)) : nullptr;
}

} // namespace spall
