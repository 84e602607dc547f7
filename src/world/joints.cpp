// Adding, removing and reading joints.
#include "world/world_impl.h"

namespace spall {
namespace {

bool has_two_anchors(JointKind kind) { return kind == JointKind::distance || kind == JointKind::spring; }
bool has_axis(JointKind kind) { return kind == JointKind::hinge || kind == JointKind::slider; }

Status check_motor(JointKind kind, const Motor& motor) {
    if (!has_axis(kind) && motor.max_force != 0) return Error{"only a hinge or a slider can have a motor"};
    return first_failure(
        {check_range("motor target", motor.target.value_or(0), -limits::coordinate, limits::coordinate),
         check_range("motor speed", motor.speed, -limits::speed, limits::speed),
         check_range("motor max_force", motor.max_force, 0, unlimited)});
}

Status check_joint(const JointDef& def) {
    const JointLaw& law = def.law;
    if (law.kind > JointKind::spring) return Error{"the joint's kind is unknown"};
    if (def.a == def.b) return Error{"a joint needs two different bodies"};
    if (!(law.lower <= law.upper) || law.lower == unlimited || law.upper == -unlimited) {
        return Error{concat("the joint's limits, ", law.lower, " to ", law.upper, ", leave it no room")};
    }
    const bool is_ball = law.kind == JointKind::ball;
    if (!is_ball && law.swing != unlimited) return Error{"only a ball joint can have a swing limit"};
    const bool limited_ball = is_ball && (law.swing < unlimited || law.lower > -unlimited || law.upper < unlimited);
    if ((has_axis(law.kind) || limited_ball) && length_squared(def.axis) < 1e-24)
        return Error{"the joint's axis is zero"};
    if (def.anchor_b && !has_two_anchors(law.kind)) return Error{"only a distance joint or a spring has an anchor_b"};
    return first_failure({
        check_vector("anchor", def.anchor, limits::coordinate),
        check_vector("anchor_b", def.anchor_b.value_or(Vec3{}), limits::coordinate),
        check_vector("axis", def.axis, limits::coordinate),
        check_motor(law.kind, law.motor),
        law.kind == JointKind::distance ? check_range("upper", law.upper, 0, unlimited) : Status{},
        check_range("swing", law.swing, 0, unlimited),
        check_range("rest_length", law.rest_length, -limits::coordinate, limits::coordinate),
        check_range("stiffness", law.stiffness, 0, limits::load),
        check_range("damping", law.damping, 0, limits::load),
        check_positive("break_force", law.break_force),
        check_positive("break_torque", law.break_torque),
    });
}

JointLaw with_lengths(JointLaw law, double length) {
    if (law.kind == JointKind::spring && law.rest_length < 0) law.rest_length = length;
    if (law.kind == JointKind::distance) {
        if (law.lower == -unlimited && law.upper == unlimited) law.lower = law.upper = length;
        law.lower = std::max(law.lower, 0.0);
    }
    return law;
}

} // namespace

Result<JointId> World::add_joint(const JointDef& def) {
    SPALL_TRY(first_failure({impl_->check(def.a), def.b ? impl_->check(def.b) : Status{}, check_joint(def)}));
    if (!impl_->type(def.a.index).dynamic() && !(def.b && impl_->type(def.b.index).dynamic())) {
        return Error{"a joint needs at least one dynamic body"};
    }
    WorldState& state = impl_->state;
    const Vec3 far_anchor = def.anchor_b.value_or(def.anchor);
    const Vec3 axis = has_two_anchors(def.law.kind) ? far_anchor - def.anchor : def.axis;
    const Quat rotation = length_squared(axis) < 1e-24 ? Quat{} : rotation_between({1, 0, 0}, normalized(axis));
    const auto frame_in = [&](BodyId body, Vec3 anchor) {
        const Pose pose = body ? impl_->backend->motion(body.index).pose : Pose{};
        return Pose{inverse(pose.rotation) * (anchor - pose.position), inverse(pose.rotation) * rotation};
    };
    JointSetup setup{.slot = state.joints.upcoming(0),
                     .a = def.a.index,
                     .b = def.b ? def.b.index : no_slot,
                     .frame_a = frame_in(def.a, def.anchor),
                     .frame_b = frame_in(def.b, far_anchor),
                     .law = with_lengths(def.law, length(far_anchor - def.anchor))};
    if (state.follower) setup.law.break_force = setup.law.break_torque = unlimited;
    SPALL_TRY(impl_->backend->add_joints({&setup, 1}));
    state.joint_graph.add(setup.slot, def.a.index + 1, def.b ? def.b.index + 1 : 0);
    return state.joints.add({setup}, hash_real(state.bodies.id(setup.a).stamp, def.anchor));
}

void World::Impl::remove_joints(std::span<const Slot> slots) {
    if (slots.empty()) return;
    backend->remove_joints(slots);
    for (const Slot slot : slots) {
        state.joint_graph.remove(slot);
        state.joints.remove(slot);
    }
}

Status World::remove(JointId joint) {
    Status status = impl_->check(joint);
    if (status) impl_->remove_joints({&joint.index, 1});
    return status;
}

Status World::set_motor(JointId joint, const Motor& motor) {
    SPALL_TRY(impl_->check(joint));
    JointLaw& law = impl_->state.joints[joint.index].setup.law;
    SPALL_TRY(check_motor(law.kind, motor));
    law.motor = motor;
    impl_->backend->set_motor(joint.index, motor);
    return {};
}

Result<JointState> World::state(JointId joint) const {
    SPALL_TRY(impl_->check(joint));
    const WorldState& world = impl_->state;
    const JointSetup& setup = world.joints[joint.index].setup;
    const bool intact = world.joint_graph.intact(joint.index);
    const auto centre_of = [&](Slot body) { return body == no_slot ? Vec3{} : impl_->type(body).mass.centre; };
    return JointState{.a = world.bodies.id(setup.a),
                      .b = setup.b == no_slot ? BodyId{} : world.bodies.id(setup.b),
                      .broken = !intact,
                      .load = intact ? impl_->backend->joint_load(joint.index) : Load{},
                      .anchor_a = centre_of(setup.a) + setup.frame_a.position,
                      .anchor_b = centre_of(setup.b) + setup.frame_b.position,
                      .law = setup.law};
}

std::vector<JointId> World::joints() const {
    std::vector<JointId> ids;
    impl_->state.joints.for_each([&](Slot slot) { ids.push_back(impl_->state.joints.id(slot)); });
    return ids;
}

bool World::contains(JointId joint) const { return impl_->state.joints.contains(joint); }

} // namespace spall
