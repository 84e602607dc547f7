#include "vehicle/substeps.h"

#include "vehicle/contact_search.h"
#include "vehicle/wheels.h"

namespace spall::soft {
namespace {

constexpr int substeps_per_search = 4, contact_passes = 2;
/// Baumgarte stabilisation: an overlap beyond the slop is undone at this rate, per second, and at most this speed.
constexpr double contact_slop = 0.003, recovery_rate = 50, recovery_speed = 0.5;
constexpr double air_density = 1.2;
constexpr double steering_rate = 2.5; ///< Locks per second.
/// Links damp only the shortest waves. This share of a part's ringing is lost each second, as it is to trim and seals.
constexpr double ringing_loss = 12;
constexpr double resting_speed = 0.02;

/// A vehicle's working memory for one step.
struct StepScratch {
    Vehicle& vehicle;
    std::vector<Index> points;
    std::vector<float> rests_before;
    Vec3 velocity;
    Row acceleration{};
    std::vector<Row> forces;
    std::vector<Carrier> carriers;
    bool yielded = false;
};

StepScratch begin_run(Vehicle& vehicle, const StepSettings& rules) {
    StepScratch run{vehicle, live_points(vehicle), vehicle.links.rest};
    const Lump lump = lump_of(vehicle, run.points);
    run.velocity = lump.velocity;
    const double drag = air_density * vehicle.model->design.drag_area * length(lump.velocity) / (2 * lump.mass);
    add_to(run.acceleration, rules.gravity - lump.velocity * (drag / (1 + drag * rules.dt)));
    run.forces.resize(vehicle.positions.size());
    run.carriers.resize(vehicle.wheels.size());
    const double turn = steering_rate * rules.dt;
    vehicle.steering += std::clamp(vehicle.controls.steering - vehicle.steering, -turn, turn);
    if (const Vec3 shift = (lump.centre - vehicle.origin).as<float>().as<double>(); length_squared(shift) > 1) {
        for (const Index point : run.points) add_to(vehicle.positions[point], -shift);
        vehicle.origin += shift;
    }
    return run;
}

void accelerate(StepScratch& run, float dt) {
    Vehicle& vehicle = run.vehicle;
    const VehicleModel& model = *vehicle.model;
    std::ranges::fill(run.forces, Row{});
    run.yielded =
        add_link_forces(model.links, vehicle.links, vehicle.positions.data(), run.forces.data(), dt) || run.yielded;
    const Row acceleration = run.acceleration;
    for (const Index point : run.points) {
        Row velocity = vehicle.velocities[point];
        const Row force = run.forces[point];
        const float inverse_mass = model.inverse_mass[point];
        for (std::size_t k = 0; k < 4; ++k) velocity[k] += (force[k] * inverse_mass + acceleration[k]) * dt;
        vehicle.velocities[point] = velocity;
    }
    for (std::size_t wheel = 0; wheel < vehicle.wheels.size(); ++wheel) {
        if (vehicle.holds(model.wheel_joint(wheel))) run.carriers[wheel] = carry_wheel(vehicle, wheel, dt);
    }
    limit_hinges(vehicle, dt);
}

void move(StepScratch& run, float dt) {
    Vehicle& vehicle = run.vehicle;
    for (const Index point : run.points) {
        Row position = vehicle.positions[point];
        const Row velocity = vehicle.velocities[point];
        for (std::size_t k = 0; k < 4; ++k) position[k] += velocity[k] * dt;
        vehicle.positions[point] = position;
    }
    for (Vehicle::Wheel& wheel : vehicle.wheels) wheel.roll += wheel.spin * dt;
}

/// One sequential-impulse iteration. The accumulated impulses are clamped to λn ≥ 0 and |λt| ≤ μ λn (Coulomb).
void solve(Contact& contact, double dt) {
    const double depth = -contact.gap - contact_slop;
    const double least = contact.gap > 0 ? -contact.gap / dt : std::clamp(depth * recovery_rate, 0.0, recovery_speed);
    const double excess = least - dot(contact.velocity(), contact.normal);
    if ((excess <= 0 && contact.normal_impulse == 0) || contact.gave_way()) return;
    const double normal_impulse = std::max(0.0, contact.normal_impulse + excess / contact.mobility(contact.normal));
    contact.push(contact.normal * (normal_impulse - contact.normal_impulse));
    contact.normal_impulse = normal_impulse;

    const Vec3 velocity = contact.velocity(), slip = velocity - contact.normal * dot(velocity, contact.normal);
    if (contact.friction == 0 || slip == Vec3{}) return;
    Vec3 friction_impulse = contact.friction_impulse - slip / contact.mobility(normalized(slip));
    if (const double size = length(friction_impulse); size > contact.friction * normal_impulse)
        friction_impulse *= contact.friction * normal_impulse / size;
    contact.push(friction_impulse - contact.friction_impulse);
    contact.friction_impulse = friction_impulse;
}

/// Adds a substep's impulses to the obstacles' totals, and integrates the gap.
void close(Contact& contact, double dt) {
    contact.gap += dot(contact.velocity(), contact.normal) * dt;
    if (contact.normal_impulse == 0) return;
    const Vec3 impulse = contact.normal * contact.normal_impulse + contact.friction_impulse;
    for (const auto& [side, sign] : {std::pair{&contact.a, 1.0}, std::pair{&contact.b, -1.0}}) {
        if (side->obstacle == nullptr) continue;
        Obstacle& obstacle = *side->obstacle;
        const Pose& pose = side->solver_body->pose;
        side->solver_body->touched = true;
        obstacle.impulse += impulse * sign;
        obstacle.angular_impulse += cross(side->arm - pose.rotation * obstacle.offset.position, impulse * sign);
        obstacle.normal_impulse += contact.normal_impulse;
        obstacle.weighted_point += (pose.position + side->arm) * contact.normal_impulse;
        obstacle.weighted_speed += contact.speed * contact.normal_impulse;
    }
    contact.normal_impulse = 0;
    contact.friction_impulse = {};
}

void note_knock(const Contact& contact, std::span<const StepScratch> runs, const Surroundings& around,
                std::vector<Knock>& knocks) {
    if (contact.normal_impulse == 0 || contact.wheel != no_index || contact.a.vehicle == contact.b.vehicle) return;
    const auto index_of = [&](const Vehicle* vehicle) {
        const auto is_its = [&](const StepScratch& run) { return &run.vehicle == vehicle; };
        return vehicle == nullptr ? no_index : Index(std::ranges::find_if(runs, is_its) - runs.begin());
    };
    const Index a = index_of(contact.a.vehicle), b = index_of(contact.b.vehicle);
    const Index obstacle = b == no_index ? Index(contact.b.obstacle - around.obstacles.data()) : no_index;
    const Knock key{std::min(a, b), obstacle, std::max(a, b)};
    auto knock = std::ranges::find_if(knocks, [&](const Knock& known) {
        return known.vehicle == key.vehicle && known.obstacle == key.obstacle && known.other == key.other;
    });
    if (knock == knocks.end()) knock = knocks.insert(knock, key);
    const double impulse = contact.normal_impulse;
    knock->impulse += impulse;
    for (std::size_t i = 0; i < 3; ++i)
        knock->point += contact.a.vehicle->place(contact.a.points[i]) * (contact.a.weights[i] * impulse);
    knock->normal += contact.normal * (a < b ? impulse : -impulse);
    const Vec3 coming = b == no_index ? around.obstacles[obstacle].first_velocity : runs[b].velocity;
    knock->speed += (contact.speed + dot(coming, contact.normal)) * impulse;
}

void move(SolverBody& solver_body, double dt) {
    solver_body.pose.position += solver_body.velocity * dt;
    if (solver_body.spin == Vec3{}) return;
    const Vec3 half = solver_body.spin * (dt / 2);
    solver_body.pose.rotation = normalized(Quat{half.x, half.y, half.z, 1} * solver_body.pose.rotation);
}

/// Damps each point's velocity relative to the rigid motion of the same momentum, by an implicit Euler step.
void damp_vibration(Vehicle& vehicle, std::span<const Index> points, double dt) {
    const Lump lump = lump_of(vehicle, points);
    const double share = ringing_loss * dt / (1 + ringing_loss * dt);
    for (const Index point : points) {
        const Vec3 ringing = vehicle.velocity(point) - lump.velocity_at(vehicle.place(point));
        add_to(vehicle.velocities[point], ringing * -share);
    }
}

void end_run(StepScratch& run, const StepSettings& rules, EventList& events) {
    Vehicle& vehicle = run.vehicle;
    const VehicleModel& model = *vehicle.model;
    if (!run.yielded) damp_vibration(vehicle, model.body, rules.dt);
    for (Index index = 0; index < model.window_part(0); ++index) {
        Vehicle::Part& part = vehicle.parts[index];
        const Cluster& cluster = model.parts[index].cluster;
        if (part.gone || (index > 0 && model.parts[index].in_body)) continue;
        if (part.attachment == Attachment::detached) {
            part.loose_time += rules.dt;
            vehicle.rest_time = 0;
        }
        if (model.is_wheel(index)) continue;
        if (index > 0) damp_vibration(vehicle, cluster.points, rules.dt);
        const Vec3 centre = lump_of(vehicle, cluster.points).centre;
        for (int round = 0; round < 4; ++round) part.rotation = refit(vehicle, cluster, centre, part.rotation);
    }
    for (std::size_t i = 0; i < model.design.joints.size(); ++i) {
        if (vehicle.parts[model.joints[i].part].attachment == Attachment::attached)
            vehicle.joints[i].seat_rotation = vehicle.parts[0].rotation;
    }
    if (run.yielded) note_dents(vehicle, run.rests_before, events);
    shatter_windows(vehicle, events);

    const auto is_still = [&](Index point) { return length_squared(vehicle.velocity(point)) < square(resting_speed); };
    const bool resting = vehicle.controls.throttle == 0 && vehicle.steering == vehicle.controls.steering &&
                         std::ranges::all_of(run.points, is_still);
    vehicle.rest_time = resting ? vehicle.rest_time + rules.dt : 0;
}

} // namespace

std::vector<EventList> advance(std::span<Vehicle* const> vehicles, Surroundings& around, const StepSettings& rules,
                               std::vector<Knock>& knocks) {
    knocks.clear();
    const int substeps = std::max(1, static_cast<int>(std::ceil(rules.dt / longest_substep - 1e-3)));
    const double dt = rules.dt / substeps;
    auto runs = mapped(vehicles, [&](Vehicle* vehicle) { return begin_run(*vehicle, rules); });
    const auto run_of = [&](const Contact& contact) -> StepScratch& {
        return runs[std::ranges::find(vehicles, contact.a.vehicle) - vehicles.begin()];
    };
    std::vector<EventList> events(vehicles.size());
    std::vector<Contact> contacts, supports;
    ContactSearch search;
    for (int done = 0; done < substeps;) {
        const int count = std::min(substeps_per_search, substeps - done);
        search.find(vehicles, around, count * dt, contacts);
        for (Contact& contact : contacts) contact.speed = -dot(run_of(contact).velocity, contact.normal);
        for (const int last = done + count; done < last; ++done) {
            for (StepScratch& run : runs) accelerate(run, static_cast<float>(dt));
            for (SolverBody& solver_body : around.solver_bodies)
                solver_body.velocity += rules.gravity * (solver_body.falls ? dt : 0);
            for (Contact& contact : contacts) {
                if (contact.wheel != no_index && !contact.gave_way())
                    roll_tyre(contact, run_of(contact).carriers[contact.wheel], dt);
            }
            for (int pass = 0; pass < contact_passes; ++pass) {
                for (Contact& contact : contacts) {
                    if (contact.wheel == no_index) solve(contact, dt);
                }
                for (Contact& support : supports) solve(support, dt);
            }
            for (Contact& contact : contacts) {
                note_knock(contact, runs, around, knocks);
                close(contact, dt);
            }
            for (Contact& support : supports) close(support, dt);
            for (StepScratch& run : runs) move(run, static_cast<float>(dt));
            for (SolverBody& solver_body : around.solver_bodies) move(solver_body, dt);
            const std::size_t known = supports.size();
            add_supports(around, (substeps - done) * dt, supports);
            for (Contact& support : std::span(supports).subspan(known)) {
                for (const StepScratch& run : runs)
                    support.speed = std::max(support.speed, -dot(run.velocity, support.normal));
            }
        }
        for (std::size_t i = 0; i < runs.size(); ++i) wear_joints(*vehicles[i], count * dt, events[i]);
    }
    for (std::size_t i = 0; i < runs.size(); ++i) end_run(runs[i], rules, events[i]);
    return events;
}

} // namespace spall::soft
