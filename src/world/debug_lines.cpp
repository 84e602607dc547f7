// Shapes, bonds and loads as lines.
#include "collision/part_pairs.h"
#include "world/world_impl.h"

#include <spall/debug_lines.h>

namespace spall {
namespace {

/// Draws in a frame, and in one colour.
struct Pen {
    std::vector<DebugLine>& lines;
    Pose frame;
    Colour colour;
    DebugKind kind = DebugKind::shape;

    void line(Vec3 from, Vec3 to) const { lines.push_back({frame * from, frame * to, colour, kind}); }
    void loop(std::span<const Vec3> corners) const {
        for (std::size_t i = 0; i < corners.size(); ++i) line(corners[i], corners[(i + 1) % corners.size()]);
    }
};

/// Three rings about each end, of which a capsule keeps the outer halves.
void draw_round(const Pen& pen, const Convex& part) {
    constexpr int chords = 16;
    const double radius = part.radius, half = part.half_size.y;
    for (const auto& [axis, spoke] :
         {std::pair(Vec3{1, 0, 0}, Vec3{0, 0, radius}), {{0, 0, -1}, {radius, 0, 0}}, {{0, 1, 0}, {radius, 0, 0}}}) {
        const auto at = [&, axis = axis, spoke = spoke](double chord) {
            return rotation_about(axis, 2 * pi * chord / chords) * spoke;
        };
        for (int chord = 0; chord < chords; ++chord) {
            const Vec3 end{0, at(chord + 0.5).y < 0 ? -half : half, 0};
            pen.line(at(chord) + end, at(chord + 1) + end);
            if (half == 0) continue;
            if (axis.y != 0) pen.line(at(chord) - end, at(chord + 1) - end);
            if (axis.y == 0 && chord % (chords / 2) == 0) pen.line(at(chord) - end, at(chord) + end);
        }
    }
}

void draw_shape(Pen pen, const CollisionShape& shape, const Bounds& region) {
    if (shape.kind == ShapeKind::plane) {
        constexpr double reach = 10;
        for (double at = -reach; at <= reach; ++at) {
            pen.line({at, 0, -reach}, {at, 0, reach});
            pen.line({-reach, 0, at}, {reach, 0, at});
        }
    }
    for (std::uint32_t i = 0; shape.triangles && i < shape.triangles->mesh().triangles.size(); ++i) {
        const std::array<Vec3, 3> corners = shape.triangles->corners(i);
        if (overlaps(bounds_around(corners, [&](Vec3 corner) { return pen.frame * corner; }), region))
            pen.loop(corners);
    }
    const Pose body = pen.frame;
    for (const Convex& part : shape.parts) {
        pen.frame = part_pose(body, part);
        if (is_round(part)) draw_round(pen, part);
        for (const Polytope::Edge& edge : part.polytope.edges)
            pen.line(part.polytope.vertices[edge.from].as<double>(), part.polytope.vertices[edge.to].as<double>());
    }
}

Colour colour_of(Motion motion, bool asleep, bool sensor) {
    if (sensor) return {1, 0, 1};
    if (motion == Motion::dynamic) return asleep ? Colour{0.2F, 0.3F, 1} : Colour{0.1F, 1, 0.1F};
    return motion == Motion::fixed ? Colour{0.4F, 0.4F, 0.4F} : Colour{1, 1, 0};
}

/// Most standing loads are a small share of strength, so the scale is a square root.
Colour colour_of(double utilisation) {
    const auto share = static_cast<float>(std::sqrt(std::min(utilisation, 1.0)));
    return {share, 4 * share * (1 - share), 1 - share};
}

} // namespace

std::vector<DebugLine> World::debug_lines(const DebugDef& def) const {
    const WorldState& world = impl_->state;
    std::vector<DebugLine> lines;
    const auto is_shown = [&](Slot body) {
        return overlaps(world_bounds(impl_->type(body).collision(), impl_->motion(body).pose), def.region);
    };
    world.bodies.for_each([&](Slot body) {
        if (!def.shapes || !is_shown(body)) return;
        const BodyId id = impl_->id(body);
        const Colour colour = colour_of(impl_->type(body).motion, state(id)->asleep, world.sensors.contains(id));
        draw_shape({lines, impl_->motion(body).pose, colour}, impl_->shape(body), def.region);
    });
    world.bonds.for_each([&](Slot bond) {
        const auto [a, b] = world.bond_graph.ends(bond);
        if (!(def.bonds || def.loads) || !world.bond_graph.intact(bond) || !(is_shown(a) || is_shown(b))) return;
        const Load load = impl_->bond_load(bond);
        const BondGeometry& geometry = *impl_->bond(bond).geometry;
        const double y = geometry.law.half_y, z = geometry.law.half_z;
        const Pen pen{lines, impl_->motion(a).pose * geometry.frame_a, colour_of(load.utilisation), DebugKind::bond};
        if (def.bonds) pen.loop(std::array<Vec3, 4>{{{0, y, z}, {0, -y, z}, {0, -y, -z}, {0, y, -z}}});
        if (def.loads)
            lines.push_back({load.point, load.point + load.force * def.metres_per_newton, pen.colour, DebugKind::load});
    });
    return lines;
}

} // namespace spall
