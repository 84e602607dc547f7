#include "dynamics/motion/motion_solver.h"

namespace spall::cpu {
namespace {

constexpr std::size_t bodies_per_task = 32 * batch_width;
/// Rounding gathers in the warm start that the bodies carry, so it is made afresh at least this often.
constexpr int longest_warm_run = 16;

void set_inverse_inertia(BodyFrameRows& frame, const law::Tensor& inverse) {
    frame.inverse_diagonal = row_of(inverse.diagonal);
    frame.inverse_across = row_of(inverse.across);
}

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
    turnings_.resize(turns ? count : 0);
    staged_turns_.assign(turns ? count : 0, {});
    const double substep = group.time / group.substeps();
    parallel_each(group.tasks, rows, bodies_per_task, [&](std::size_t place) {
        const SolverBody& body = group.bodies[place < count ? solver_body_at(group, place) : SolverBodies::still];
        const law::Tensor inverse = law::tensor_of(body.inverse_inertia);
        bodies_.motions[place] = {row_of(body.velocity.as<float>()), row_of(body.spin.as<float>())};
        bodies_.frames[place] = {.scalars = {static_cast<float>(body.inverse_mass), 0, 1, 0}};
        set_inverse_inertia(bodies_.frames[place], inverse);
        bodies_.drives[place].gain =
            rounded(joined(body.force * (body.inverse_mass * substep), body.inverse_inertia * body.torque * substep));
        if (place >= turnings_.size()) return;
        const law::Tensor inertia = law::tensor_of(body.inertia);
        turnings_[place] = {inertia, inverse, inertia, body.torque.as<float>(), {}, body.locked};
    });
}

void MotionSolver::begin_stage(const Group& group, float length) {
    for (std::size_t place = group.bodies.first_dynamic(); place < turnings_.size(); ++place) {
        Turning& turning = turnings_[place];
        if (turning.locked) continue;
        turning.gyroscopic = law::gyroscopic_torque(turning.inertia, vector_of(bodies_.motions[place].spin), length);
        bodies_.drives[place].gain.angular = row_of(law::tensor_times(
            bodies_.frames[place].mobility().inverse_inertia, (turning.torque + turning.gyroscopic) * group.substep()));
    }
}

void MotionSolver::end_stage(float length) {
    for (std::size_t place = 1; place < turnings_.size(); ++place) {
        BodyMotionRows& motion = bodies_.motions[place];
        BodyFrameRows& frame = bodies_.frames[place];
        const Vec3f turn = vector_of(motion.turn) - std::exchange(staged_turns_[place], vector_of(motion.turn));
        const law::Rotor rotation = law::turned_by(frame.rotation(), turn);
        frame.axis = row_of(rotation.axis);
        frame.scalars[2] = rotation.w;
        if (frame.scalars[0] == 0 || turnings_[place].locked) continue;
        // The gyroscopic torque only stood in for the turning of the inertia, so it is taken back.
        Turning& turning = turnings_[place];
        const Vec3f momentum = law::tensor_times(turning.inertia, vector_of(motion.spin)) - turning.gyroscopic * length;
        const law::Basis back = law::basis_of(law::conjugate(rotation));
        const law::Tensor inverse = law::tensor_in(turning.first_inverse, back);
        motion.spin = row_of(law::spin_after_turn(momentum, frame.mobility().inverse_inertia, inverse, turn));
        turning.inertia = law::tensor_in(turning.first_inertia, back);
        set_inverse_inertia(frame, inverse);
    }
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
        joints_.solve(bodies_, staged_turns_, substep);
        contacts_.solve(bodies_, substep, (float(first + i) + 0.5F - float(group.substeps()) / 2) * substep);
        for_each_range([&](std::size_t begin, std::size_t end) { integrate_positions(bodies_, begin, end, substep); });
        bonds_.strain(bodies_,
                      {substep, float(first + i + 1) * substep, (float(i) + 0.5F - float(count) / 2) * substep});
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
        if (!turnings_.empty()) body.rotation = normalized(law::quat_of(bodies_.frames[place].rotation()));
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
    contacts_.fill(group, bodies_);
    joints_.fill(group, bodies_);
    const Schedule schedule = group.islands.schedule(group.index);
    const int stage = schedule.stage > 0 ? schedule.stage : longest_warm_run;
    const float substep = group.substep();
    for (int first = 0; first < schedule.substeps; first += stage) {
        const int count = std::min(stage, schedule.substeps - first);
        const float length = float(count) * substep;
        begin_stage(group, length);
        bonds_.stage(bodies_, float(first) * substep, length);
        if (first == 0) bonds_.strain(bodies_, {});
        if (first > 0 && schedule.stage > 0) contacts_.prepare(bodies_);
        run_substeps(group, first, count);
        end_stage(length);
    }
    bonds_.stage(bodies_, static_cast<float>(group.time), 0);
    pressed_.assign(bodies_.count, 0);
    contacts_.store(group, bodies_, pressed_, outcome);
    bonds_.store(group, outcome);
    joints_.store(group, outcome);
    store_bodies(group);
}

} // namespace spall::cpu
