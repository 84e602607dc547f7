#include "dynamics/motion/joint_constraints.h"

#include "laws/joint_rule.h"

#include <bit>

namespace spall::cpu {
namespace {

/// The joints of any other colour share no dynamic body.
constexpr std::uint32_t leftover_colour = 64;

void apply(BodyRows& bodies, std::uint32_t a, std::uint32_t b, const law::JointImpulse& before,
           const law::JointImpulse& after) {
    const law::Mobility first = bodies.frames[a].mobility(), second = bodies.frames[b].mobility();
    if (first.inverse_mass > 0) bodies.motions[a].add_velocities(law::change_of_a(first, before, after));
    if (second.inverse_mass > 0) bodies.motions[b].add_velocities(law::change_of_b(second, before, after));
}

} // namespace

void JointConstraints::fill(const Group& group, const BodyRows& bodies) {
    joints_.clear();
    const std::span<const Slot> slots = group.islands.joints_in[group.index];
    if (!slots.empty()) taken_.assign(bodies.count, 0);
    for (const Slot slot : slots) {
        const Joint& joint = group.state.joints[slot];
        // A still body may be vast, so it is taken to have its centre at the joint.
        const auto end_of = [&](Slot body, const Pose& local) {
            const Pose frame = body == no_slot ? local : group.state.bodies[body].motion.pose * local;
            const std::uint32_t place = group.place_of(body);
            const Vec3 centre = place == SolverBodies::still ? frame.position : group.centre_of(body);
            return std::pair{End{place, law::rotor_of(frame.rotation), (frame.position - centre).as<float>()}, centre};
        };
        const auto [a, centre_a] = end_of(joint.a, joint.frame_a);
        const auto [b, centre_b] = end_of(joint.b, joint.frame_b);
        const std::uint64_t taken = taken_[a.body] | taken_[b.body];
        for (const std::uint32_t body : {a.body, b.body}) {
            if (body >= group.bodies.first_dynamic()) taken_[body] |= ~taken & (taken + 1);
        }
        const law::Spatial impulse = law::spatial_scaled(law::spatial_of(joint.force, joint.torque), group.substep());
        joints_.push_back({slot,
                           static_cast<std::uint32_t>(std::countr_one(taken)),
                           a,
                           b,
                           (centre_b - centre_a).as<float>(),
                           rule_of(joint.law),
                           {impulse, law::about_centre(impulse, a.anchor).angular,
                            law::about_centre(impulse, b.anchor).angular, static_cast<float>(joint.angle)}});
    }
    // In the order of a chain, one sweep would carry every error to one end. By colours it favours neither.
    std::ranges::sort(joints_, {}, [](const Constraint& joint) { return std::pair(joint.colour, joint.slot); });
}

void JointConstraints::warm_start(BodyRows& bodies) const {
    for (const Constraint& joint : joints_) apply(bodies, joint.a.body, joint.b.body, {}, joint.impulse);
}

void JointConstraints::solve(BodyRows& bodies, float substep) {
    const auto end_now = [&](const End& end) {
        const BodyMotionRows& motion = bodies.motions[end.body];
        const law::Rotor rotation =
            law::turned_by(bodies.frames[end.body].rotation(), vector_of(motion.turn) - bodies.staged_turn(end.body));
        return law::JointEnd{law::compose(rotation, end.frame), law::rotate(rotation, end.anchor), motion.velocities(),
                             bodies.frames[end.body].mobility()};
    };
    const auto visit = [&](Constraint& joint) {
        const Vec3f moved =
            vector_of(bodies.motions[joint.b.body].shift) - vector_of(bodies.motions[joint.a.body].shift);
        const law::JointImpulse impulse = law::solve_joint(joint.rule, end_now(joint.a), end_now(joint.b),
                                                           joint.separation + moved, joint.impulse, substep);
        apply(bodies, joint.a.body, joint.b.body, std::exchange(joint.impulse, impulse), impulse);
    };
    // There and back. A sweep that runs one way is not symmetric, and with a warm start it feeds an oscillation
    // wherever three joints meet at a light body.
    for (Constraint& joint : joints_) visit(joint);
    for (std::size_t i = joints_.size(); i-- > 0;) {
        Constraint& joint = joints_[i];
        if (joint.colour < joints_.back().colour || joint.colour == leftover_colour) visit(joint);
        joint.total_force += joint.impulse.on_a.linear.as<double>();
        joint.total_torque += joint.impulse.on_a.angular.as<double>();
    }
}

void JointConstraints::store(const Group& group, MotionOutcome& outcome) const {
    for (const Constraint& solved : joints_) {
        Joint& joint = group.state.joints[solved.slot];
        // Its bodies have failed, and will be put back.
        if (!is_finite(solved.total_force + solved.total_torque)) {
            joint.force = joint.torque = {};
            continue;
        }
        joint.force = solved.impulse.on_a.linear.as<double>() / double{group.substep()};
        joint.torque = solved.impulse.on_a.angular.as<double>() / double{group.substep()};
        joint.angle = solved.impulse.angle;
        outcome.joint_loads.push_back({solved.slot, group.time, solved.total_force, solved.total_torque});
    }
}

} // namespace spall::cpu
