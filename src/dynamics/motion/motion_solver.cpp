#include "dynamics/motion/motion_solver.h"

namespace spall::cpu {
namespace {

constexpr std::size_t bodies_per_task = 32 * batch_width;
/// Rounding gathers in the warm start that the bodies carry, so it is made afresh at least this often.
constexpr int longest_warm_run = 16;

std::uint32_t solver_body_at(const Group& group, std::size_t place) {
    const std::uint32_t first = group.bodies.first_dynamic();
    return place < first ? static_cast<std::uint32_t>(place) : group.islands.bodies_in[group.index][place - first];
}

} // namespace

template <class Update> void MotionSolver::for_each_range(const Update& update) {
    parallel_for(contacts_.tasks(), bodies_.motions.size(), bodies_per_task,
                 [&](std::size_t begin, std::size_t end, int) { update(begin, end); });
}

void MotionSolver::enter_bodies(const Group& group) {
    const std::size_t count = bodies_.count =
        group.bodies.first_dynamic() + group.islands.bodies_in[group.index].size();
    const std::size_t rows = (count + batch_width - 1) / batch_width * batch_width;
    bodies_.motions.resize(rows);
    bodies_.frames.resize(rows);
    bodies_.drives.resize(rows);
    const bool turns = group.islands.schedule(group.index).stage > 0;
    bodies_.turnings.assign(turns ? rows / batch_width : 0, {});
    const double substep = group.time / group.substeps();
    parallel_each(group.tasks, rows, bodies_per_task, [&](std::size_t place) {
        const SolverBody& body = group.bodies[place < count ? solver_body_at(group, place) : SolverBodies::still];
        const law::Tensor inverse = law::tensor_of(body.inverse_inertia);
        const auto inverse_mass = static_cast<float>(body.inverse_mass);
        bodies_.motions[place] = {row_of(body.velocity.as<float>()), row_of(body.spin.as<float>())};
        bodies_.frames[place] = {row_of(inverse.diagonal), row_of(inverse.across), {}, {inverse_mass, 0, 1, 0}};
        bodies_.drives[place].gain =
            rounded(joined(body.force * (body.inverse_mass * substep), body.inverse_inertia * body.torque * substep));
        if (!turns || inverse_mass == 0) return;
        TurningBatch& turning = bodies_.turnings[place / batch_width];
        const std::size_t lane = place % batch_width;
        turning.first_inertia.put(lane, law::tensor_of(body.inertia));
        turning.first_inverse.put(lane, inverse);
        put(turning.torque, lane, body.torque.as<float>());
        turning.free[lane] = body.locked ? 0 : 1;
    });
}

void MotionSolver::push(const Group& group, float substep) {
    for (const std::uint32_t index : group.islands.pushes_in[group.index]) {
        Push& push = group.pushes[index];
        const double time = std::min<double>(push.time_left, substep);
        if (time <= 0) continue;
        push.time_left -= time;
        const Slot slot = push.force.slot;
        const std::uint32_t place = group.place_of(slot);
        const Vec3f arm = (group.state.bodies[slot].motion.pose.position - group.centre_of(slot)).as<float>();
        const law::Spatial force = law::about_centre(law::spatial_of(push.force.linear, push.force.angular), arm);
        if (law::spatial_dot(force, bodies_.motions[place].velocities()) > length(push.force.linear) * push.speed) {
            push.idle_time += time;
        } else {
            bodies_.kick(place, law::spatial_scaled(force, static_cast<float>(time)));
        }
    }
}

void MotionSolver::run_substeps(const Group& group, int first, int count) {
    const float substep = group.substep();
    for (int i = 0; i < count; ++i) {
        push(group, substep);
        contacts_.bounce(bodies_, substep);
        for_each_range(
            [&](std::size_t begin, std::size_t end) { integrate_velocities(bodies_, begin, end, substep, i > 0); });
        if (i == 0) {
            contacts_.warm_start(bodies_);
            joints_.warm_start(bodies_);
        }
        joints_.solve(bodies_, substep);
        contacts_.watch(group, bodies_, first + i);
        contacts_.solve(bodies_, substep, (float(first + i) + 0.5F - float(group.substeps()) / 2) * substep);
        for_each_range([&](std::size_t begin, std::size_t end) { integrate_positions(bodies_, begin, end, substep); });
        bonds_.strain(bodies_, {substep, float(first + i + 1) * substep, (float(i) + 0.5F - float(count) / 2) * substep,
                                substep});
    }
}

void MotionSolver::store_bodies(const Group& group) const {
    const std::span<const std::uint32_t> members = group.islands.bodies_in[group.index];
    parallel_each(group.tasks, members.size(), bodies_per_task, [&](std::size_t i) {
        const std::size_t place = group.bodies.first_dynamic() + i;
        const BodyMotionRows& motion = bodies_.motions[place];
        SolverBody& body = group.bodies[members[i]];
        body.velocity = vector_of(motion.velocity).as<double>();
        body.spin = vector_of(motion.spin).as<double>();
        body.shift = vector_of(motion.shift).as<double>();
        body.turn = vector_of(motion.turn).as<double>();
        if (!bodies_.turnings.empty()) body.rotation = normalized(law::quat_of(bodies_.frames[place].rotation()));
        // Symplectic Euler runs ahead of a parabola by half of each substep's gain, which would cost a bouncing ball
        // its height.
        const bool tied = bodies_.frames[place].scalars[1] > 0 || !joints_.empty();
        if (pressed_[place] == 0 && !tied)
            body.shift -= vector_of(bodies_.drives[place].gain.linear).as<double>() * (group.time / 2);
    });
}

void MotionSolver::solve(const Group& group, MotionOutcome& outcome) {
    enter_bodies(group);
    bonds_.fill(group, bodies_);
    joints_.fill(group, bodies_);
    const Schedule schedule = group.islands.schedule(group.index);
    const int stage = schedule.stage > 0 ? schedule.stage : longest_warm_run;
    const float substep = group.substep();
    for (int first = 0; first < schedule.substeps; first += stage) {
        const int count = std::min(stage, schedule.substeps - first);
        const float length = float(count) * substep;
        if (schedule.stage > 0) begin_turning(bodies_, substep, length);
        if (first == 0) contacts_.fill(group, bodies_);
        bonds_.stage(bodies_, float(first) * substep, length);
        if (first == 0) bonds_.strain(bodies_, {.substep = substep});
        if (first > 0 && schedule.stage > 0) contacts_.prepare(bodies_);
        run_substeps(group, first, count);
        if (schedule.stage > 0) end_turning(bodies_);
    }
    bonds_.stage(bodies_, static_cast<float>(group.time), 0);
    pressed_.assign(bodies_.count, 0);
    contacts_.store(group, bodies_, pressed_, outcome);
    bonds_.store(group, outcome);
    joints_.store(group, outcome);
    store_bodies(group);
}

} // namespace spall::cpu
