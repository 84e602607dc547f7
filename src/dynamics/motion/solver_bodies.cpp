#include "dynamics/motion/solver_bodies.h"

#include "asset/rotation_locks.h"
#include "core/block.h"
#include "core/elementary.h"
#include "dynamics/islands/sleep.h"

namespace spall::cpu {
namespace {

constexpr std::size_t bodies_per_task = 256;

void scale_sliver(const State& state, const Island& island, SolverBody& body) {
    const float greatest = law::greatest_mass_scaling(static_cast<float>(body.mass),
                                                      static_cast<float>(island.mass / double(island.bodies.size())));
    if (island.small() || greatest <= 1) return;
    float acceleration = 0, links = 0;
    state.bonds_of.for_each(body.body, [&](Slot slot, Slot) {
        const Bond& bond = state.bonds[slot];
        ++links;
        if (bond.geometry->law.ductile) return;
        // Only what lasts counts, so that a knock leaves the masses of a free island, and its momentum, alone.
        BondVector lasting = bond.load;
        for (std::size_t i = 0; i < lasting.size(); ++i) lasting[i] -= bond.history().lag[i];
        acceleration = std::max(acceleration, acceleration_of(state.bodies[body.body], body, linear_part(lasting),
                                                              axes_of(state, bond) * angular_part(lasting)));
    });
    const double factor = law::mass_scaling(acceleration * links, island.rate, greatest);
    body.mass *= factor;
    body.inertia = body.inertia * factor;
    body.inverse_mass /= factor;
    body.inverse_inertia = body.inverse_inertia * (1 / factor);
}

void describe(const State& state, const StepSettings& slice, SolverBody& body) {
    const Body& first = state.bodies[body.body];
    const BodyMotion& motion = first.motion;
    Lump& lump = body;
    if (body.lump == no_slot) {
        lump = {first.mass, rotated(first.inertia, motion.pose.rotation), motion.pose.position, motion.velocity,
                motion.angular_velocity};
    } else {
        lump = lump_of(state, state.islands[body.lump].bodies);
    }
    if (!first.dynamic()) {
        body.shift = body.velocity * slice.dt;
        body.turn = body.spin * slice.dt;
        return;
    }
    body.inverse_mass = 1 / body.mass;
    body.inverse_inertia = free_inverse(body.inertia, first.locks);
    body.locked = first.locks.any();
    body.force = slice.gravity * body.mass;
    double linear_damping = 0, angular_damping = 0;
    for (const Slot slot : bodies_of(state, body)) {
        const Body& piece = state.bodies[slot];
        const Vec3 offset = piece.motion.pose.position - body.centre;
        body.force += piece.force;
        body.torque += piece.torque + cross(offset, piece.force);
        linear_damping += piece.linear_damping * piece.mass;
        angular_damping += piece.angular_damping * piece.mass;
    }
    if (linear_damping > 0) body.velocity *= portable::exp(-linear_damping * body.inverse_mass * slice.dt);
    if (angular_damping > 0) body.spin *= portable::exp(-angular_damping * body.inverse_mass * slice.dt);
    if (body.lump == no_slot && first.island != no_slot) scale_sliver(state, state.islands[first.island], body);
}

/// Returns the slice's rotation, and changes the spin so that the turned body has the same angular momentum.
Quat tumble(SolverBody& body, double dt) {
    const double angle = length(body.spin) * dt;
    if (body.inverse_mass == 0 || body.locked || angle < 1e-3) return from_rotation_vector(body.turn);
    const Vec3 momentum = body.inertia * body.spin;
    const auto spin_after = [&](Quat q) { return q * (body.inverse_inertia * (inverse(q) * momentum)); };
    const int parts = 1 + static_cast<int>(std::min(angle / 0.2, 15.0));
    Quat free;
    Vec3 spin = body.spin;
    for (int part = 0; part < parts; ++part) {
        const Vec3 midway = spin_after(from_rotation_vector(spin * (dt / parts / 2)) * free);
        free = from_rotation_vector(midway * (dt / parts)) * free;
        spin = spin_after(free);
    }
    const Quat rotation = from_rotation_vector(body.turn - body.spin * dt) * free;
    spin = spin_after(rotation);
    const double energy_ratio = dot(body.spin, momentum) / dot(spin, momentum);
    body.spin = energy_ratio < 1 ? spin * std::sqrt(energy_ratio) : spin;
    return rotation;
}

/// What outruns light has gone as wrong as what is not a number.
bool is_sound(const SolverBody& body) {
    const Vec3 sum = absolute(body.shift) + absolute(body.turn) + absolute(body.velocity) + absolute(body.spin);
    return sum.x + sum.y + sum.z < 1e9;
}

} // namespace

std::span<const Slot> bodies_of(const State& state, const SolverBody& body) {
    if (body.body == no_slot) return {};
    return body.lump == no_slot ? std::span(&body.body, 1) : std::span<const Slot>(state.islands[body.lump].bodies);
}

float acceleration_of(const Body& piece, const SolverBody& body, Vec3 force, Vec3 torque) {
    if (body.inverse_mass == 0) return 0;
    return static_cast<float>(
        std::max(length(force) * body.inverse_mass / piece.shape->reach, length(body.inverse_inertia * torque)));
}

Quat axes_of(const State& state, const Bond& bond) {
    return state.bodies[bond.a].motion.pose.rotation * bond.geometry->frame_a.rotation;
}

void fly(SolverBody& body, double time) {
    const Vec3 gain = body.force * (body.inverse_mass * time), spin_gain = body.inverse_inertia * body.torque * time;
    body.shift = (body.velocity + gain * 0.5) * time;
    body.turn = (body.spin + spin_gain * 0.5) * time;
    body.velocity += gain;
    body.spin += spin_gain;
}

void SolverBodies::gather(const State& state, const StepSettings& slice) {
    for (const Slot slot : gathered_) index_of_[slot] = still;
    gathered_ = state.awake;
    if (index_of_.size() < state.bodies.size()) index_of_.resize(state.bodies.size(), still);
    const auto append_leaders = [&](std::size_t kept, bool dynamic) {
        slot_list_.extend(slice.tasks, state.awake.size(), 4 * bodies_per_task, leaders_, kept,
                          [&](std::size_t i, auto& out) {
                              const Slot slot = state.awake[i];
                              const Island* island = state.island_of(slot);
                              const bool leads = island == nullptr || island->live() ||
                                                 (!island->anchored && island->bodies.front() == slot);
                              if (leads && state.bodies[slot].dynamic() == dynamic) out.push_back(slot);
                          });
    };
    append_leaders(1, false);
    first_dynamic_ = static_cast<std::uint32_t>(leaders_.size());
    append_leaders(first_dynamic_, true);
    bodies_.resize(leaders_.size());
    bodies_[still] = {};
    parallel_each(slice.tasks, bodies_.size(), bodies_per_task, [&](std::size_t index) {
        if (index == still) return;
        SolverBody& body = bodies_[index] = {};
        body.body = leaders_[index];
        const Slot island = state.bodies[body.body].island;
        if (island != no_slot && state.islands[island].lumped()) body.lump = island;
        for (const Slot slot : bodies_of(state, body)) index_of_[slot] = static_cast<std::uint32_t>(index);
        describe(state, slice, body);
    });
}

std::uint32_t SolverBodies::add_stand_in(std::uint32_t index) {
    const Lump lump = bodies_[index];
    static_cast<Lump&>(bodies_.emplace_back()) = lump;
    return size() - 1;
}

void SolverBodies::scatter(State& state, const StepSettings& slice, std::vector<Slot>& failed) {
    slot_list_.append(slice.tasks, bodies_.size(), bodies_per_task, failed, [&](std::size_t index, auto& unsound) {
        if (index == still) return;
        SolverBody& body = bodies_[index];
        if (!is_sound(body)) {
            body.shift = body.turn = body.velocity = body.spin = {};
            body.rotation = {};
            for (const Slot slot : bodies_of(state, body)) unsound.push_back(slot);
        }
        const Quat rotation = body.rotation ? *body.rotation : tumble(body, slice.dt);
        for (const Slot slot : bodies_of(state, body)) {
            Body& piece = state.bodies[slot];
            Pose& pose = piece.motion.pose;
            const Vec3 before = pose.position - body.centre;
            const Vec3 after = rotation * before, shift = body.shift + (after - before);
            pose = {pose.position + shift, normalized(rotation * pose.rotation)};
            piece.motion.velocity = body.velocity + cross(body.spin, after);
            piece.motion.angular_velocity = body.spin;
            note_travel(piece, shift, body.turn);
        }
    });
}

} // namespace spall::cpu
