#include "dynamics/motion/motion_step.h"

#include "dynamics/contacts/cracks.h"
#include "dynamics/contacts/pair_lists.h"
#include "dynamics/islands/liveness.h"
#include "dynamics/motion/continuous.h"
#include "dynamics/motion/hits.h"

namespace spall::cpu {
namespace {

/// A group is shared among all the threads, one after another, if it has more contacts than this, or their like.
constexpr float least_shared_work = 3072;

template <class T> void move_to_end(std::vector<T>& from, std::vector<T>& to) {
    to.insert(to.end(), from.begin(), from.end());
    from.clear();
}

Vec3 point_of(const State& state, const Joint& joint) {
    const Vec3 first = state.bodies[joint.a].motion.pose * joint.frame_a.position;
    const Vec3 second =
        joint.b == no_slot ? joint.frame_b.position : state.bodies[joint.b].motion.pose * joint.frame_b.position;
    return joint.law.kind == JointKind::slider ? second : (first + second) / 2.0;
}

} // namespace

void MotionStep::solve_groups(State& state, std::span<Push> pushes, const StepSettings& slice) {
    const std::size_t count = islands_.group_count();
    solvers_.resize(worker_count(slice.tasks));
    if (outcomes_.size() < count) outcomes_.resize(count);
    const auto solve = [&](std::size_t group, int worker, TaskSystem* tasks) {
        solvers_[worker].solve({state, bodies_, islands_, pushes, group, slice.dt, tasks}, outcomes_[group]);
    };
    for (std::size_t group = 0; group < count; ++group) {
        if (islands_.work(group) > least_shared_work) solve(group, 0, slice.tasks);
    }
    parallel_for(slice.tasks, count, 1, [&](std::size_t begin, std::size_t end, int worker) {
        for (std::size_t group = begin; group < end; ++group) {
            if (islands_.work(group) <= least_shared_work) solve(group, worker, nullptr);
        }
    });
    parallel_each(slice.tasks, bodies_.size(), 512, [&](std::size_t i) {
        const auto index = static_cast<std::uint32_t>(i);
        if (bodies_.dynamic(index) && islands_.is_free(index)) fly(bodies_[index], slice.dt);
    });
}

void MotionStep::apply_outcomes(State& state, const StepSettings& slice, std::size_t contacts, StepRecords& records) {
    for (MotionOutcome& outcome : std::span(outcomes_).first(islands_.group_count())) {
        move_to_end(outcome.breaks, all_.breaks);
        move_to_end(outcome.damaged, all_.damaged);
        move_to_end(outcome.crushed, records.crushed_bodies);
        move_to_end(outcome.joint_loads, all_.joint_loads);
    }
    for (const Slot body : all_.damaged) {
        Island& island = state.islands[state.bodies[body].island];
        island.live_time = std::max(island.live_time, static_cast<float>(slice.dt) + live_spell(island));
    }
    std::ranges::sort(all_.breaks, {}, [](const auto& broken) { return std::pair(broken.time, broken.record.slot); });
    for (const MotionOutcome::Break& broken : all_.breaks) {
        records.broken_bonds.push_back(broken.record);
        crack(state, broken.record.slot);
    }
    all_.breaks.clear();
    regroup(state);
    calm_islands(state, slice.dt, contacts);
    all_.damaged.clear();
}

void MotionStep::advance(State& state, const Input& input, const StepSettings& slice, StepRecords& records) {
    bodies_.gather(state, slice);
    islands_.find({state, bodies_, input.contacts, input.approaches, input.pushes}, slice);
    solve_groups(state, input.pushes, slice);
    for (Push& push : input.pushes) {
        // A standing island has felt it in its load solve.
        if (!bodies_.dynamic(bodies_.of(push.force.slot))) push.time_left = std::max(0.0, push.time_left - slice.dt);
    }
    const std::size_t earlier = records.hits.size();
    hit_list_.append(slice.tasks, islands_.contacts.size(), 1024, records.hits, [&](std::size_t i, auto& hits) {
        record_hit(state, bodies_, islands_.contacts[i], slice.hit_speed, hits);
    });
    const auto has_thrown = [&](const HitRecord& hit) {
        return is_thrown(state.bodies[hit.a]) || is_thrown(state.bodies[hit.b]);
    };
    if (std::ranges::any_of(std::span(records.hits).subspan(earlier), has_thrown)) {
        for (const SolverContact& contact : islands_.contacts) record_touch(state, contact, slice.hit_speed, records);
    }
    stop_at_fixed_bodies(state, bodies_, slice);
    const std::size_t failed = records.failed_bodies.size();
    bodies_.scatter(state, slice, records.failed_bodies);
    // Their contacts' forces are as wrong as they were.
    for (const Slot body : std::span(records.failed_bodies).subspan(failed)) {
        forget_body(state, body);
        pair_again(state, body);
    }
    apply_outcomes(state, slice, input.contacts.size(), records);
    records.contacts = islands_.contacts.size();
    records.report.work += islands_.cost;
    records.least_work += islands_.least_cost;
    records.report.slices += 1;
    records.report.substeps += static_cast<std::uint32_t>(islands_.most_substeps);
    records.report.out_of_substeps = records.report.out_of_substeps || islands_.out_of_substeps;
}

void MotionStep::judge_joints(State& state, StepRecords& records) {
    std::vector<MotionOutcome::JointLoad>& loads = all_.joint_loads;
    for (const MotionOutcome::JointLoad& load : loads) state.joints[load.joint].reading = {};
    // Until the last loop, a reading holds integrals, and `utilisation` their time.
    for (const MotionOutcome::JointLoad& load : loads) {
        Load& sum = state.joints[load.joint].reading;
        sum = {sum.force + load.force, sum.torque + load.torque, {}, sum.utilisation + load.time};
    }
    std::ranges::sort(loads, {}, &MotionOutcome::JointLoad::joint);
    for (std::size_t i = 0; i < loads.size(); ++i) {
        if (i > 0 && loads[i].joint == loads[i - 1].joint) continue;
        Joint& joint = state.joints[loads[i].joint];
        const Vec3 force = joint.reading.force / joint.reading.utilisation,
                   torque = joint.reading.torque / joint.reading.utilisation;
        joint.reading = {force, torque, point_of(state, joint),
                         std::max(length(force) / joint.law.break_force, length(torque) / joint.law.break_torque)};
        if (joint.reading.utilisation <= 1) continue;
        records.broken_joints.push_back(joint.slot);
        release_joint(state, joint.slot);
    }
    loads.clear();
}

void MotionStep::trim() {
    bodies_ = {};
    islands_ = {};
    solvers_.clear();
}

} // namespace spall::cpu
