#include "asset/body_types.h"

#include "asset/checks.h"
#include "asset/rotation_locks.h"
#include "core/random.h"

namespace spall {
namespace {

struct ShapeHash {
    std::uint64_t operator()(const Box& box) const { return hash_real(1, box.size); }
    std::uint64_t operator()(const Sphere& sphere) const { return hash_real(2, sphere.radius); }
    std::uint64_t operator()(const Capsule& capsule) const {
        return hash_real(3, Vec3{capsule.radius, capsule.length});
    }
    std::uint64_t operator()(const Hull& hull) const { return of_points(4, hull.points); }
    std::uint64_t operator()(const TriangleMesh& mesh) const {
        return of_points(mesh.triangles.size(), mesh.positions);
    }
    std::uint64_t operator()(const Plane& /*plane*/) const { return 5; }
    std::uint64_t operator()(const Compound& compound) const {
        std::uint64_t hash = 6;
        for (const Compound::Part& part : compound.parts) {
            hash = hash_combine(hash, std::visit(*this, part.shape));
            hash = hash_real(hash_real(hash, part.pose.position), part.pose.rotation);
        }
        return hash;
    }

    static std::uint64_t of_points(std::uint64_t hash, const std::vector<Vec3>& points) {
        for (const Vec3& point : points) hash = hash_real(hash, point);
        return hash;
    }
};

/// Covers what usually differs; the rest is left to the comparison that follows.
std::uint64_t hash_of(const BodyType& type) {
    std::uint64_t hash = hash_combine(reinterpret_cast<std::uintptr_t>(type.shape.get()),
                                      reinterpret_cast<std::uintptr_t>(type.mesh.get()));
    hash = hash_real(hash, Vec3{type.mass.mass, type.material.friction, type.material.tensile_strength});
    hash = hash_combine(hash, (std::uint64_t{type.filter.group} << 32U) + type.filter.mask + unsigned(type.motion));
    return type.grain == Vec3{} ? hash : hash_real(hash, type.grain);
}

bool is_scenery(const Shape& shape) {
    return std::holds_alternative<TriangleMesh>(shape) || std::holds_alternative<Plane>(shape);
}

Status check_kind(const BodyDef& def) {
    if (def.motion > Motion::kinematic) return Error{"motion must be dynamic, fixed or kinematic"};
    if (def.motion == Motion::fixed) {
        if (def.velocity == Vec3{} && def.angular_velocity == Vec3{}) return {};
        return Error{"a fixed body cannot have a velocity; make it kinematic"};
    }
    if (is_scenery(def.shape)) return Error{"a triangle mesh or a plane can only be a fixed body"};
    return {};
}

} // namespace

double BodyType::size() const {
    return collision().kind == ShapeKind::plane ? unlimited : largest(extent(collision().bounds));
}

Status check_velocities(Vec3 velocity, Vec3 angular_velocity) {
    return first_failure({check_vector("velocity", velocity, limits::speed),
                          check_vector("angular_velocity", angular_velocity, limits::speed)});
}

Result<BodyPlan> BodyPlanner::plan(const BodyDef& def) {
    SPALL_TRY(first_failure(
        {check_pose({def.position, def.rotation}), check_velocities(def.velocity, def.angular_velocity),
         check_kind(def), check_range("linear_damping", def.linear_damping, 0, 1e6),
         check_range("angular_damping", def.angular_damping, 0, 1e6),
         check_vector("grain", def.grain, limits::coordinate), def.mass ? check_mass(*def.mass) : Status{}}));
    SPALL_TRY_ASSIGN(auto type, type_of(def));
    const Pose pose = type->centre_pose({def.position, normalized(def.rotation)});
    const Vec3 spin = type->dynamic() ? free_part(def.angular_velocity, def.locks) : def.angular_velocity;
    return BodyPlan{std::move(type), {pose, def.velocity, spin}};
}

Result<std::shared_ptr<const SharedShape>> BodyPlanner::shape_of(const BodyDef& def) {
    std::optional<Vec3> centre;
    if (def.mass) centre = def.mass->centre;
    if (is_scenery(def.shape)) centre = Vec3{};
    std::uint64_t hash = std::visit(ShapeHash{}, def.shape);
    if (centre) hash = hash_real(hash, *centre);
    const auto matches = [&](const SharedShape& known) {
        return known.given_centre == centre && known.shape == def.shape;
    };
    if (auto known = shapes_.find(hash, matches)) return known;

    SPALL_TRY_ASSIGN(const MassProperties mass,
                     centre ? MassProperties{.centre = *centre} : mass_properties(def.shape, 1));
    SPALL_TRY(check_vector("the shape's centre", mass.centre, limits::coordinate));
    SPALL_TRY_ASSIGN(auto collision, prepare_shape(def.shape, mass.centre));
    return shapes_.keep(hash, {def.shape, centre, mass, std::move(collision)});
}

Result<std::shared_ptr<const BodyType>> BodyPlanner::type_of(const BodyDef& def) {
    SPALL_TRY_ASSIGN(auto shape, shape_of(def));
    const MassProperties& unit = shape->unit_mass;
    const double density = def.material.density;
    const MassProperties mass = def.mass && !is_scenery(def.shape)
                                    ? *def.mass
                                    : MassProperties{unit.mass * density, unit.centre, unit.inertia * density};
    return share({std::move(shape), def.mesh, def.material, mass, normalized(def.grain), def.motion, def.linear_damping,
                  def.angular_damping, def.sensor ? CollisionFilter{0, 0} : def.filter, def.locks});
}

Result<std::shared_ptr<const BodyType>> BodyPlanner::share(BodyType type) {
    const std::uint64_t hash = hash_of(type);
    if (auto known = types_.find(hash, [&](const BodyType& other) { return other == type; })) return known;

    SPALL_TRY(first_failure({check_material(type.material), type.dynamic() ? check_mass(type.mass) : Status{}}));
    return types_.keep(hash, std::move(type));
}

} // namespace spall
