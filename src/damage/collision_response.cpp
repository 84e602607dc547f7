#include "damage/collision_response.h"

#include "collision/queries.h"

namespace spall::damage {
namespace {

/// A striker is carried past a body that awaits its pieces by no more than its travel in this many steps.
constexpr double longest_leap = 2;

} // namespace

double inverse_effective_mass(const MassProperties& mass, const Pose& pose, Vec3 point, Vec3 direction) {
    const Vec3 lever = inverse(pose.rotation) * cross(point - pose.position, direction);
    return 1 / mass.mass + dot(lever, inverse(mass.inertia) * lever);
}

Collider collider_of(const BodyType& type, const Pose& pose, const HitEvent& hit) {
    const Vec3 point = pose * on_body(inverse(pose) * hit.point, type.collision().bounds);
    return {&type.material,
            pose,
            type.size(),
            type.mass.mass,
            type.dynamic() ? inverse_effective_mass(type.mass, pose, point, hit.normal) : 0,
            point};
}

Approach::Approach(const Target& target, const HitEvent& hit) {
    for (std::size_t side = 0; side < 2; ++side) {
        const Slot body = (side == 0 ? hit.a : hit.b).index;
        const BodyMotion motion = target.motion(body);
        sides[side] = collider_of(target.type(body), motion.pose, hit);
        const Vec3 velocity =
            motion.velocity + cross(motion.angular_velocity, sides[side].point - motion.pose.position);
        closing_speed += dot(velocity, side == 0 ? hit.normal : -hit.normal);
    }
}

void give_back(Target& target, const HitEvent& hit, double speed) {
    const Approach approach(target, hit);
    SPALL_ASSERT(approach.inverse_mass() != 0);
    // A hit's impulse includes what a contact that closed late in the step has yet to deliver.
    const double delivered = hit.impulse - std::max(0.0, approach.closing_speed) / approach.inverse_mass();
    const double returned =
        std::min(std::max(0.0, delivered), (speed - approach.closing_speed) / approach.inverse_mass());
    target.push(hit.a.index, approach.sides[0].point, hit.normal * returned);
    target.push(hit.b.index, approach.sides[1].point, hit.normal * -returned);
}

HitEvent without_backing(Target& target, HitEvent hit, Vec3 resultant, BodyId body, double share) {
    const BodyId striker = body == hit.a ? hit.b : hit.a;
    const BodyType &struck = target.type(body.index), &striking = target.type(striker.index);
    if (!struck.dynamic() || !striking.dynamic() || striking.mass.mass < struck.mass.mass) return hit;
    const double restitution = std::max(struck.material.restitution, striking.material.restitution);
    const double unbacked = (1 + restitution) * hit.speed / (1 / struck.mass.mass + 1 / striking.mass.mass);
    const double borne = std::min(length(resultant), hit.speed * striking.mass.mass) - unbacked;
    if (borne <= 0) return hit;
    target.push(striker.index, target.motion(striker.index).pose.position,
                normalized(resultant) * (striker == hit.a ? share * borne : -share * borne));
    hit.impulse = unbacked;
    return hit;
}

bool let_pass(Target& target, const HitEvent& hit, BodyId body, Blow& blow) {
    const Slot striker = (body == hit.a ? hit.b : hit.a).index;
    const BodyType &struck = target.type(body.index), &striking = target.type(striker);
    if (!striking.dynamic()) return true;

    // Plugging: the striker collides inelastically with the part of the body that lies in its path.
    const Vec3 along = body == hit.b ? hit.normal : -hit.normal;
    const Pose pose = target.motion(body.index).pose;
    const Vec3 sides = extent(struck.collision().bounds), facing = absolute(inverse(pose.rotation) * along);
    const double outline = dot(facing, {sides.y * sides.z, sides.z * sides.x, sides.x * sides.y});
    const double plug = struck.mass.mass * std::min(1.0, pi / 4 * square(striking.size()) / outline);
    const double impulse = hit.speed / (1 / striking.mass.mass + 1 / plug);
    if (impulse > hit.impulse / 2) return true;
    if (target.bond_graph().holds(striker) || target.is_jointed(striker)) return false;

    const Approach approach(target, hit);
    const double exit_speed = hit.speed - impulse * approach.inverse_mass();
    BodyMotion motion = target.motion(striker);
    const Vec3 velocity = motion.velocity + along * ((exit_speed - approach.closing_speed) /
                                                     (approach.inverse_mass() * striking.mass.mass));
    const double depth = dot(pose * centre(struck.collision().bounds) - motion.pose.position, along) +
                         dot(facing, sides) / 2 + striking.collision().reach;
    if (depth <= 0 || depth > longest_leap * target.settings().dt * dot(velocity, along)) return false;
    const Vec3 leap = velocity * (depth / dot(velocity, along));
    const Bounds start = world_bounds(striking.collision(), motion.pose);
    for (const Slot other : target.bodies_near(merged(start, Bounds{start.low + leap, start.high + leap}))) {
        if (other != striker && other != body.index &&
            sphere_sweep(target.type(other).collision(), target.motion(other).pose, motion.pose.position,
                         normalized(leap), length(leap), striking.collision().thickness / 2))
            return false;
    }

    give_back(target, hit, exit_speed);
    motion = target.motion(striker);
    motion.pose.position += leap;
    target.set_motion(striker, motion);
    blow = {blow.point, normalized(blow.impulse) * impulse, std::min(blow.energy, impulse * hit.speed / 2), false};
    return true;
}

} // namespace spall::damage
