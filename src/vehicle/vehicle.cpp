#include "vehicle/vehicle.h"

#include "core/random.h"
#include "vehicle/wheels.h"

namespace spall::soft {
namespace {

/// How much closer than in the design the gauge's ends lie, along the vehicle.
double shortening(const Vehicle& vehicle, Gauge gauge) {
    const auto [rear, front] = gauge;
    const Vec3 span = vehicle.place(front) - vehicle.place(rear);
    const Vec3 before = vehicle.model->rest[front] - vehicle.model->rest[rear];
    return before.z - dot(span, vehicle.parts[0].rotation * Vec3{0, 0, 1});
}

double greatest_shortening(const Vehicle& vehicle, std::span<const Gauge> gauges) {
    const double greatest = range_of(gauges, [&](Gauge gauge) { return shortening(vehicle, gauge); }).second;
    return vehicle.dented ? std::max(0.0, greatest) : 0;
}

std::vector<VehiclePartState> part_readings(const Vehicle& vehicle) {
    const VehicleModel& model = *vehicle.model;
    std::vector<VehiclePartState> parts;
    for (const VehicleModel::Part& part : model.parts) {
        const Vehicle::Part& state = vehicle.parts[parts.size()];
        parts.push_back({.name = part.name, .attachment = state.attachment, .body = state.body});
        if (state.attachment == Attachment::shattered) parts.back().health = 0;
        if (part.gauges.empty()) continue;
        parts.back().shortening =
            greatest_shortening(vehicle, part.gauges) / extent(model.bounds_of(part.cluster.points)).z;
    }
    for (std::size_t i = 0; i < model.joints.size(); ++i) {
        VehiclePartState& part = parts[model.joints[i].part];
        part.health = std::clamp(vehicle.joints[i].health, 0.0, part.health);
        if (model.joints[i].kind == VehicleDesign::JointKind::hinge) part.angle = vehicle.joints[i].angle;
    }
    for (std::size_t i = 0; i < vehicle.wheels.size(); ++i) parts[model.wheel_part(i)].angle = vehicle.wheels[i].roll;
    return parts;
}

} // namespace

Vehicle spawn(const VehicleDef& def) {
    const VehicleModel& model = *def.model;
    const Quat rotation = normalized(def.rotation);
    Vehicle vehicle{.model = def.model, .filter = def.filter, .origin = def.position};
    vehicle.positions.resize(model.rest.size());
    vehicle.velocities.resize(model.rest.size());
    for (std::size_t i = 0; i < model.rest.size(); ++i) add_to(vehicle.positions[i], rotation * model.rest[i]);
    vehicle.links = {model.links.length, model.links.length, std::vector<float>(model.link_count, 1)};
    vehicle.links.intact.resize(model.links.ends.size());
    vehicle.parts.resize(model.parts.size(), {.rotation = rotation});
    vehicle.joints.resize(model.joints.size(), {.seat_rotation = rotation});

    const std::vector<Index> points = live_points(vehicle);
    Lump lump = lump_of(vehicle, points);
    push(vehicle, points, lump, def.velocity * lump.mass, lump.inertia * def.angular_velocity);
    for (const VehicleDesign::Wheel& wheel : model.design.wheels)
        vehicle.wheels.push_back({.spin = dot(def.velocity, rotation * Vec3{0, 0, 1}) / wheel.radius});
    return vehicle;
}

void stop(Vehicle& vehicle) {
    std::ranges::fill(vehicle.velocities, Row{});
    for (Vehicle::Wheel& wheel : vehicle.wheels) wheel.spin = 0;
}

Bounds reach_of(const Vehicle& vehicle, double time) {
    const double margin =
        std::max(0.1, 1.1 * range_of(vehicle.model->design.wheels, &VehicleDesign::Wheel::radius).second);
    Bounds bounds;
    for (const Index point : live_points(vehicle)) {
        const Vec3 place = vehicle.place(point);
        bounds = merged(merged(bounds, place), place + vehicle.velocity(point) * time);
    }
    return grown(bounds, margin);
}

Lump lump_of(const Vehicle& vehicle, std::span<const Index> points) {
    const std::vector<float>& masses = vehicle.model->mass;
    Lump lump;
    Vec3 middle, angular_momentum;
    for (const Index point : points) {
        const double mass = masses[point];
        lump.mass += mass;
        middle += vector_of(vehicle.positions[point]) * mass;
        lump.velocity += vehicle.velocity(point) * mass;
    }
    middle *= 1 / lump.mass;
    lump.velocity *= 1 / lump.mass;
    Mat3 moment;
    for (const Index point : points) {
        const Vec3 arm = vector_of(vehicle.positions[point]) - middle, weighted = arm * double(masses[point]);
        moment += outer(arm, weighted);
        angular_momentum += cross(weighted, vehicle.velocity(point));
    }
    // Regularised, so that the inertia of a single point, or of a row of them, has an inverse.
    lump.inertia = Mat3::identity() * (trace(moment) + 1e-6 * lump.mass) - moment;
    lump.inverse_inertia = inverse(lump.inertia);
    lump.centre = vehicle.origin + middle;
    lump.spin = lump.inverse_inertia * angular_momentum;
    return lump;
}

void push(Vehicle& vehicle, std::span<const Index> points, Lump& lump, Vec3 impulse, Vec3 angular_impulse) {
    const Vec3 velocity = impulse * (1 / lump.mass), spin = lump.inverse_inertia * angular_impulse;
    for (const Index point : points)
        add_to(vehicle.velocities[point], velocity + cross(spin, vehicle.place(point) - lump.centre));
    lump.velocity += velocity;
    lump.spin += spin;
}

Quat refit(const Vehicle& vehicle, const Cluster& cluster, Vec3 centre, Quat rotation) {
    constexpr double longest_turn = 0.5;
    const VehicleModel& model = *vehicle.model;
    const Mat3 axes = to_matrix(rotation);
    const Vec3 torque = sum_of(cluster.points, [&](Index point) {
        return cross(model.rest[point] - cluster.centre, transposed_times(axes, vehicle.place(point) - centre)) *
               double(model.mass[point]);
    });
    const Vec3 turn = cluster.inverse_inertia * torque;
    const Vec3 half = turn * (0.5 * longest_turn / std::max(longest_turn, length(turn)));
    return normalized(rotation * Quat{half.x, half.y, half.z, 1});
}

std::vector<Index> live_points(const Vehicle& vehicle, bool with_detached) {
    std::vector<Index> points;
    points.reserve(vehicle.positions.size());
    for (Index point = 0; point < vehicle.positions.size(); ++point) {
        const Vehicle::Part& part = vehicle.parts[vehicle.model->part_of[point]];
        if (!part.gone && (with_detached || part.attachment != Attachment::detached)) points.push_back(point);
    }
    return points;
}

Quat wheel_rotation(const Vehicle& vehicle, std::size_t wheel) {
    const VehicleModel& model = *vehicle.model;
    const Quat carrier = vehicle.joints[model.wheel_joint(wheel)].seat_rotation;
    const double angle = -vehicle.steering * model.design.wheels[wheel].steering;
    return angle == 0 ? carrier : carrier * rotation_about({0, 1, 0}, angle);
}

Pose pose_of(const Vehicle& vehicle, Index part) {
    const VehicleModel& model = *vehicle.model;
    if (model.parts[part].in_body || model.is_window(part)) part = 0;
    const Cluster& cluster = model.parts[part].cluster;
    Quat rotation = vehicle.parts[part].rotation;
    if (model.is_wheel(part)) {
        const std::size_t wheel = part - model.wheel_part(0);
        rotation = wheel_rotation(vehicle, wheel) * rotation_about({1, 0, 0}, vehicle.wheels[wheel].roll);
    }
    return {lump_of(vehicle, cluster.points).centre - rotation * cluster.centre, rotation};
}

double link_energy(const Vehicle& vehicle, std::size_t first, std::size_t count) {
    const LinkTable& table = vehicle.model->links;
    const LinkStates& links = vehicle.links;
    double energy = 0;
    for (std::size_t i = first; i < first + count; ++i) {
        // What a link holds once it has packed solid is left out.
        const double yield_stretch =
            table.yield_stretch[i] + table.hardening[i] * std::abs(links.rest[i] - table.length[i]);
        const double stretch = std::min<double>(std::abs(links.length[i] - links.rest[i]), yield_stretch);
        energy += links.intact[i] * table.stiffness[i] * square(stretch) / 2;
    }
    return energy;
}

VehicleState reading_of(const Vehicle& vehicle) {
    const VehicleModel& model = *vehicle.model;
    const std::vector<Index> points = live_points(vehicle);
    const Lump lump = lump_of(vehicle, points);
    const Pose pose = pose_of(vehicle, 0);
    VehicleState state{.position = pose.position,
                       .rotation = pose.rotation,
                       .centre = lump.centre,
                       .velocity = lump.velocity,
                       .angular_velocity = lump.spin,
                       .mass = lump.mass,
                       .energy = link_energy(vehicle, 0, model.link_count),
                       .crush = greatest_shortening(vehicle, model.gauges),
                       .links = model.link_count,
                       .asleep = vehicle.asleep,
                       .controls = vehicle.controls,
                       .parts = part_readings(vehicle)};
    for (const Index point : points) state.energy += model.mass[point] * length_squared(vehicle.velocity(point)) / 2;
    for (std::size_t i = 0; i < vehicle.wheels.size(); ++i) {
        if (vehicle.holds(model.wheel_joint(i))) state.energy += suspension_energy(vehicle, i);
        if (vehicle.parts[model.wheel_part(i)].gone) continue;
        state.energy += wheel_inertia(model.design.wheels[i]) * square(vehicle.wheels[i].spin) / 2;
    }
    for (std::size_t i = 0; i < model.link_count; ++i) {
        const auto [a, b] = model.links.ends[i];
        state.torn_links += model.in_body(a) && model.in_body(b) && vehicle.links.intact[i] == 0 ? 1 : 0;
    }
    return state;
}

std::uint64_t hash_of(const Vehicle& vehicle, std::uint64_t hash) {
    for (const Index point : live_points(vehicle))
        hash = hash_real(hash_real(hash, vehicle.place(point)), vehicle.velocity(point));
    for (std::size_t i = 0; i < vehicle.model->link_count; ++i)
        hash = hash_real(hash, vehicle.links.rest[i] * vehicle.links.intact[i]);
    for (const Vehicle::Joint& joint : vehicle.joints) hash = hash_real(hash, joint.health);
    for (const Vehicle::Wheel& wheel : vehicle.wheels) hash = hash_real(hash_real(hash, wheel.spin), wheel.bend);
    for (const Vehicle::Part& part : vehicle.parts)
        hash = hash_combine(hash, static_cast<std::uint64_t>(part.attachment));
    const VehicleControls& controls = vehicle.controls;
    return hash_real(hash_real(hash, Vec3{controls.throttle, controls.brake, controls.steering}), vehicle.steering);
}

} // namespace spall::soft
