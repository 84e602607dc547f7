#include "gpu/records.h"

#include "collision/collision_mesh.h"
#include "core/algebra.h"
#include "laws/joint_rule.h"

namespace spall::gpu {
namespace {

/// As MAX_CORNERS in patch.wgsl. A face with more touches with an even choice of them.
constexpr std::size_t max_corners = 12;

void pack_polytope(const Polytope& polytope, Part& part, std::vector<GeometryEntry>& geometry) {
    const std::size_t start = geometry.size();
    part.geometry = Word(start);
    part.vertex_count = Word(polytope.vertices.size());
    part.face_count = Word(polytope.faces.size());
    for (const Vec3f& vertex : polytope.vertices) geometry.push_back({vertex});
    std::size_t entry = geometry.size();
    geometry.resize(entry + 2 * polytope.faces.size());
    for (const Polytope::Face& face : polytope.faces) {
        const std::size_t count = std::min<std::size_t>(face.count, max_corners);
        geometry[entry++] = {face.normal, face.offset};
        geometry[entry++] = {{float(geometry.size() - start), float(count), 0}};
        for (std::size_t i = 0; i < count; ++i) {
            geometry.push_back({polytope.vertices[polytope.corners[face.first + i * face.count / count]]});
        }
    }
}

Part pack_convex(const Convex& convex, std::vector<GeometryEntry>& geometry) {
    Part part{.local_position = convex.position, .local_rotation = convex.rotation, .thickness = convex.thickness};
    switch (convex.kind) {
    case ConvexKind::sphere:
        part.kind = sphere_part;
        part.radius = convex.radius;
        break;
    case ConvexKind::capsule:
        part.kind = capsule_part;
        part.radius = convex.radius;
        part.half_size.y = convex.half_size.y;
        break;
    case ConvexKind::box:
        part.kind = box_part;
        part.half_size = convex.half_size;
        part.face_count = 6;
        break;
    case ConvexKind::hull:
        part.kind = hull_part;
        part.half_size = convex.half_size;
        pack_polytope(convex.polytope, part, geometry);
        break;
    }
    return part;
}

/// The way from the edge between two vertices into the triangle beyond it, which is not the one with `third`.
Vec3f wing_of(const CollisionMesh& mesh, Word from, Word to, Word third) {
    const std::vector<Vec3>& positions = mesh.mesh().positions;
    const Vec3 along = normalized(positions[to] - positions[from]);
    for (const Word wing : mesh.neighbours(from)) {
        if (wing == third || !std::ranges::binary_search(mesh.neighbours(to), wing)) continue;
        const Vec3 step = positions[wing] - positions[from];
        return normalized(step - along * dot(along, step)).as<float>();
    }
    return {};
}

/// What seams.wgsl needs to know of the triangles around one. It follows the triangle's own geometry.
void pack_seams(const CollisionMesh& mesh, Word triangle, std::span<const Word> fans, const Part& part,
                std::vector<GeometryEntry>& geometry) {
    const auto& vertices = mesh.mesh().triangles[triangle];
    for (std::size_t i = 0; i < 3; ++i) {
        geometry.push_back({wing_of(mesh, vertices[i], vertices[(i + 1) % 3], vertices[(i + 2) % 3]),
                            float(mesh.neighbours(vertices[i]).size())});
    }
    const auto way_back = [&](std::size_t i) { return float(part.geometry - fans[vertices[i]]); };
    geometry.push_back({{way_back(0), way_back(1), way_back(2)}});
}

Part pack_triangle(const std::array<Vec3, 3>& corners, std::vector<GeometryEntry>& geometry) {
    const Bounds bounds = bounds_around(corners);
    Polytope flat{.corners = {0, 1, 2, 2, 1, 0}};
    for (const Vec3& corner : corners) flat.vertices.push_back((corner - centre(bounds)).as<float>());
    const Vec3f normal = normalized(cross(corners[1] - corners[0], corners[2] - corners[0])).as<float>();
    const float offset = dot(normal, flat.vertices[0]);
    flat.faces = {{normal, offset, 0, 3}, {-normal, -offset, 3, 3}};
    Part part{.local_position = centre(bounds).as<float>(),
              .half_size = (extent(bounds) / 2).as<float>(),
              .kind = hull_part,
              .thickness = to_float(unlimited)};
    pack_polytope(flat, part, geometry);
    return part;
}

void pack_mesh(const CollisionMesh& mesh, PackedShape& packed) {
    const std::vector<Vec3>& positions = mesh.mesh().positions;
    std::vector<Word> fans(positions.size(), none);
    for (Word i = 0; i < mesh.mesh().triangles.size(); ++i) {
        // The directions to a vertex's neighbours come before the first triangle that needs them.
        for (const Word vertex : mesh.mesh().triangles[i]) {
            if (fans[vertex] != none) continue;
            fans[vertex] = Word(packed.geometry.size());
            for (const Word other : mesh.neighbours(vertex))
                packed.geometry.push_back({normalized(positions[other] - positions[vertex]).as<float>()});
        }
        packed.parts.push_back(pack_triangle(mesh.corners(i), packed.geometry));
        pack_seams(mesh, i, fans, packed.parts.back(), packed.geometry);
    }
}

Word flags_of(const BodySetup& setup) {
    const std::vector<Convex>& parts = setup.shape->parts;
    const Word flags = displaced_flag | (parts.size() > 1 ? 0U : one_part_flag);
    if (setup.kind != Motion::dynamic) return flags | (setup.kind == Motion::fixed ? fixed_kind : kinematic_kind);
    return flags | dynamic_kind | (may_roll(setup) ? may_roll_flag : 0U) |
           (may_flatten(setup) ? may_flatten_flag : 0U) | (setup.added_whole ? whole_flag : 0U);
}

Tie tie_record(Slot a, Slot b, const Pose& frame_a, const Pose& frame_b) {
    return {.a = a,
            .b = b,
            .position_a = frame_a.position.as<float>(),
            .rotation_a = frame_a.rotation.as<float>(),
            .position_b = frame_b.position.as<float>(),
            .rotation_b = frame_b.rotation.as<float>()};
}

} // namespace

PackedShape pack_shape(const CollisionShape& shape) {
    PackedShape packed;
    if (shape.kind == ShapeKind::plane) {
        packed.parts.push_back({.kind = plane_part, .thickness = to_float(unlimited)});
    } else if (shape.kind == ShapeKind::triangle_mesh) {
        pack_mesh(*shape.triangles, packed);
    } else {
        for (const Convex& convex : shape.parts) packed.parts.push_back(pack_convex(convex, packed.geometry));
    }
    return packed;
}

Velocity velocity_record(const BodyMotion& motion) {
    return {motion.velocity.as<float>(), 0, {motion.angular_velocity.as<float>()}};
}

GpuPose pose_record(const Pose& pose) {
    const Vec3f position = pose.position.as<float>();
    const Quatf rotation = pose.rotation.as<float>();
    return {{position.x, position.y, position.z}, 1, {rotation.x, rotation.y, rotation.z, rotation.w}};
}

Pose pose_of(const GpuPose& pose) {
    return {{pose.position[0], pose.position[1], pose.position[2]},
            {pose.rotation[0], pose.rotation[1], pose.rotation[2], pose.rotation[3]}};
}

Body body_record(const BodySetup& setup) {
    const bool dynamic = setup.kind == Motion::dynamic;
    const Mat3f inertia = dynamic ? setup.inertia.as<float>() : Mat3f{};
    const CollisionShape& shape = *setup.shape;
    const Crushability& crushing = setup.crushing;
    const bool round = std::ranges::any_of(shape.parts, [](const Convex& part) { return part.radius > 0; });
    return {.moments = {inertia.x.x, inertia.y.y, inertia.z.z},
            .mass = dynamic ? to_float(setup.mass) : 0,
            .products = {inertia.x.y, inertia.x.z, inertia.y.z},
            .flags = flags_of(setup) |
                     first_lock_flag * (Word{setup.locks.x} + 2 * Word{setup.locks.y} + 4 * Word{setup.locks.z}),
            .friction = to_float(setup.friction),
            .restitution = to_float(setup.restitution),
            .rolling_resistance = to_float(setup.rolling_resistance),
            .modulus = to_float(setup.youngs_modulus),
            .linear_damping = to_float(setup.linear_damping),
            .angular_damping = to_float(setup.angular_damping),
            .reach = to_float(std::min(shape.reach, 1e6)),
            // A mesh stands for something solid.
            .thickness = to_float(shape.kind == ShapeKind::triangle_mesh ? unlimited : shape.thickness),
            .grain = crushing.grain,
            .end_strength = to_float(crushing.end_strength),
            .strength = to_float(crushing.strength),
            .spring_back = to_float(crushing.spring_back),
            .radius = to_float(crushing.radius),
            .section = to_float(crushing.section),
            .crushed_depth = to_float(crushing.depth),
            .roundness = round ? shape.parts.front().radius : 0,
            .island = setup.slot,
            .clan = setup.slot,
            .woken = wake_it | wake_around};
}

Spatial spatial_record(const BondVector& v) {
    return {{{to_float(v[0]), to_float(v[1]), to_float(v[2])}}, {{to_float(v[3]), to_float(v[4]), to_float(v[5])}}};
}

BondVector bond_vector(const Spatial& record) { return law::widened({record.linear.value, record.angular.value}); }

TieLaw law_record(const BondGeometry& geometry) {
    const law::BondStrength s = strength_of(geometry.law);
    return {.strength = {{{s.inverse_capacity.linear}, {s.inverse_capacity.angular}},
                         s.inverse_compression,
                         s.friction,
                         s.half_y,
                         s.half_z,
                         s.ductile,
                         to_float(s.crack_energy),
                         s.inverse_weld_force,
                         s.inverse_weld_torque,
                         s.inverse_break_slip,
                         s.inverse_break_bend},
            .break_energy = to_float(break_energy(geometry.law)),
            .failing_force = to_float(least_failing_force(geometry)),
            .rigid_in_hits = geometry.law.rigid_in_hits ? 1U : 0U};
}

Tie bond_record(const BondSetup& setup, bool passes_through) {
    Tie bond = tie_record(setup.a, setup.b, setup.geometry->frame_a, setup.geometry->frame_b);
    bond.state = intact_state;
    bond.marks = unsettled_mark | (passes_through ? passes_through_mark : 0U);
    bond.stiffness = spatial_record(setup.geometry->law.stiffness);
    bond.law = law_record(*setup.geometry);
    return bond;
}

Tie joint_record(const JointSetup& setup) {
    Tie joint = tie_record(setup.a, setup.b, setup.frame_a, setup.frame_b);
    joint.state = joint_state;
    joint.marks = no_joint_colour_mark;
    joint.law.rule = rule_of(setup.law);
    joint.law.break_force = to_float(setup.law.break_force);
    joint.law.break_torque = to_float(setup.law.break_torque);
    return joint;
}

} // namespace spall::gpu
