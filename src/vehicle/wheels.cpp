#include "vehicle/wheels.h"

#include <utility>

namespace spall::soft {
namespace {

using Wheel = VehicleDesign::Wheel;

constexpr double rolling_resistance = 0.012;
/// A linear tyre, F = C N s, for the load N and the slip ratio s. These are C, and sliding friction over its peak.
constexpr double slip_stiffness = 14, sliding_share = 0.85;
/// Below this speed a tyre that sticks undoes its drift, at this rate per second, so that a parked car cannot creep.
constexpr double standstill = 0.02, drift_recovery = 20;
constexpr double reverse_power_share = 0.15;

/// The part of a hub's offset that the slide does not allow.
Vec3 strain_of(const Wheel& wheel, Vec3 offset) {
    return {offset.x, offset.y - std::clamp(offset.y, -wheel.travel, wheel.travel), offset.z};
}

double spring_force(const VehicleModel& model, std::size_t index, Vec3 offset) {
    const Wheel& wheel = model.design.wheels[index];
    return model.wheel_loads[index] - wheel.mass * 9.81 +
           wheel.stiffness * std::clamp(offset.y, -wheel.travel, wheel.travel);
}

double drive_torque(const Vehicle& vehicle, const Wheel& wheel, double spin) {
    const double throttle = vehicle.controls.throttle;
    if (throttle == 0 || wheel.drive == 0) return 0;
    const double all = sum_of(vehicle.model->design.wheels, &Wheel::drive);
    const double power = vehicle.model->design.power * wheel.drive / all * (throttle < 0 ? reverse_power_share : 1);
    return throttle * std::min(wheel.drive, power / std::max(std::abs(spin), 1e-3));
}

} // namespace

Carrier carry_wheel(Vehicle& vehicle, std::size_t index, double dt) {
    const VehicleModel& model = *vehicle.model;
    const Wheel& wheel = model.design.wheels[index];
    const Cluster& seat = model.joints[model.wheel_joint(index)].seat;
    const Index hub = model.parts[model.wheel_part(index)].first;
    Vehicle::Wheel& state = vehicle.wheels[index];
    Quat& rotation = vehicle.joints[model.wheel_joint(index)].seat_rotation;
    Carrier carrier{lump_of(vehicle, seat.points)};
    rotation = refit(vehicle, seat, carrier.lump.centre, rotation);
    carrier.axle = wheel_rotation(vehicle, index) * Vec3{1, 0, 0};

    const Vec3 arm = vehicle.place(hub) - carrier.lump.centre;
    const Vec3 rate = inverse(rotation) * (vehicle.velocity(hub) - carrier.lump.velocity_at(vehicle.place(hub)));
    state.offset = inverse(rotation) * arm - (wheel.position - seat.centre) - state.bend;
    const double stiffness = carrier_stiffness * wheel.mass;
    Vec3 strain = strain_of(wheel, state.offset);
    if (const double load = length(strain) * stiffness; load > wheel.strength) {
        const Vec3 flow = strain * (1 - wheel.strength / load);
        state.bend += flow;
        state.offset -= flow;
        strain -= flow;
    }
    const double damping = carrier_damping * wheel.mass;
    Vec3 force = strain * stiffness + scaled(rate, {damping, wheel.damping, damping});
    force.y += spring_force(model, index, state.offset);
    const Vec3 impulse = rotation * force * dt;
    add_to(vehicle.velocities[hub], impulse * (-1 / wheel.mass));

    Vec3 angular_impulse = cross(arm, impulse);
    const double inertia = wheel_inertia(wheel);
    const double spin =
        state.spin - dot(carrier.lump.spin + carrier.lump.inverse_inertia * angular_impulse, carrier.axle);
    const double drive = drive_torque(vehicle, wheel, spin) * dt;
    const double brake_limit =
        (vehicle.controls.brake * wheel.brake + rolling_resistance * model.wheel_loads[index] * wheel.radius) * dt;
    const double braking =
        std::clamp(drive + spin / (1 / inertia + carrier.lump.turning(carrier.axle)), -brake_limit, brake_limit);
    carrier.spare_brake = brake_limit - std::abs(braking);
    state.spin += (drive - braking) / inertia;
    angular_impulse -= carrier.axle * (drive - braking);
    push(vehicle, seat.points, carrier.lump, impulse, angular_impulse);
    return carrier;
}

void roll_tyre(Contact& contact, Carrier& carrier, double dt) {
    Vehicle& vehicle = *contact.a.vehicle;
    const VehicleModel& model = *vehicle.model;
    const Wheel& wheel = model.design.wheels[contact.wheel];
    const Vec3 normal = contact.normal, axle = carrier.axle;
    const double stiffness = tyre_stiffness * wheel.mass, damping = tyre_damping * wheel.mass + stiffness * dt;
    // The tyre is a spring and a damper, integrated by implicit Euler.
    const double normal_impulse = (-stiffness * contact.gap - damping * dot(contact.velocity(), normal)) * dt /
                                  (1 + damping * dt * contact.mobility(normal));
    if (contact.gap >= 0 || normal_impulse <= 0) return;
    contact.normal_impulse = normal_impulse;
    contact.push(normal * normal_impulse);

    const Vec3 across_axle = cross(axle, normal);
    const Vec3 forward = length_squared(across_axle) > 1e-6 ? normalized(across_axle) : perpendicular(normal);
    const Vec3 sideways = cross(normal, forward);
    const double radius = wheel.radius * length(across_axle), inertia = wheel_inertia(wheel);
    const Vec3 arm = normal * -radius;
    double& spin = vehicle.wheels[contact.wheel].spin;
    Vec3& drift = vehicle.wheels[contact.wheel].drift;
    const auto slip = [&] {
        const Vec3 turn = carrier.lump.spin + axle * (spin - dot(carrier.lump.spin, axle));
        return contact.velocity() + cross(turn, arm);
    };
    // F = -C N v_slip / |v|, solved implicitly with the compliance |v| / C N. At rest that is 0: static friction.
    const double speed = length(contact.velocity());
    const double slip_compliance = speed / (slip_stiffness * normal_impulse);
    const auto resist = [&](Vec3 direction, double turning) {
        return -dot(slip() + drift * drift_recovery, direction) /
               (contact.mobility(direction) + turning + slip_compliance);
    };
    const Vec3 lever = cross(arm, forward);
    double along = resist(forward, carrier.lump.turning(lever));
    const bool locked = std::abs(along) * radius <= carrier.spare_brake;
    Vec3 angular_impulse;
    if (locked) {
        carrier.spare_brake -= std::abs(along) * radius;
    } else {
        const double braking = std::copysign(std::exchange(carrier.spare_brake, 0), along);
        spin += braking / inertia;
        angular_impulse -= axle * braking;
        along = resist(forward, square(dot(lever, axle)) / inertia);
    }
    contact.friction_impulse =
        forward * along + sideways * resist(sideways, carrier.lump.turning(cross(arm, sideways)));
    const double demand = length(contact.friction_impulse), peak = contact.friction * normal_impulse;
    if (demand > peak)
        contact.friction_impulse *= peak / demand * (sliding_share + (1 - sliding_share) * peak / demand);
    contact.push(contact.friction_impulse);

    angular_impulse += cross(arm, contact.friction_impulse);
    if (!locked) {
        const double rolling = dot(cross(arm, contact.friction_impulse), axle);
        spin += rolling / inertia;
        angular_impulse -= axle * rolling;
    }
    push(vehicle, model.joints[model.wheel_joint(contact.wheel)].seat.points, carrier.lump, {}, angular_impulse);
    if (locked) spin = dot(carrier.lump.spin, axle);
    const Vec3 slipped = drift + slip() * dt;
    drift =
        length(contact.velocity()) < standstill && demand <= peak ? slipped - normal * dot(slipped, normal) : Vec3{};
}

double suspension_energy(const Vehicle& vehicle, std::size_t index) {
    const VehicleModel& model = *vehicle.model;
    const Wheel& wheel = model.design.wheels[index];
    const Vec3 offset = vehicle.wheels[index].offset;
    return square(spring_force(model, index, offset)) / (2 * wheel.stiffness) +
           carrier_stiffness * wheel.mass * length_squared(strain_of(wheel, offset)) / 2;
}

double carrier_stretch(const Vehicle& vehicle, std::size_t index) {
    const Vehicle::Wheel& state = vehicle.wheels[index];
    return length(state.bend + strain_of(vehicle.model->design.wheels[index], state.offset));
}

} // namespace spall::soft
