// Changing what kind of body one is, its user data and its sleep, and steering kinematic ones.
#include "asset/rotation_locks.h"
#include "world/world_impl.h"

namespace spall {

void World::Impl::renew_bodies(std::span<const Slot> bodies) {
    if (bodies.empty()) return;
    backend->change_bodies(mapped(bodies, [&](Slot slot) {
        BodyMotion now = motion(slot);
        if (type(slot).dynamic()) now.angular_velocity = free_part(now.angular_velocity, type(slot).locks);
        return setup_of(state.bodies[slot], now, slot);
    }));
}

Status World::Impl::record_type(Slot body, BodyType changed) {
    BodyRecord& record = state.bodies[body];
    SPALL_TRY_ASSIGN(auto shared, planner.share(std::move(changed)));
    if (!record.first_type) record.first_type = record.type;
    record.type = std::move(shared);
    record.weighed_type = nullptr;
    state.bond_graph.set_anchor(body, !record.type->dynamic());
    return {};
}

Status World::Impl::change_type(Slot body, BodyType changed) {
    if (changed == type(body)) return {};
    SPALL_TRY(record_type(body, std::move(changed)));
    renew_bodies({&body, 1});
    return {};
}

Status World::set_motion_type(BodyId body, Motion motion) {
    SPALL_TRY(impl_->check(body));
    if (motion > Motion::kinematic) return Error{"motion must be dynamic, fixed or kinematic"};
    BodyType type = impl_->type(body.index);
    if (type.motion == motion) return {};
    if (impl_->state.bodies[body.index].held) return Error{"the body is held; release it first"};
    if (type.collision().parts.empty()) return Error{"a triangle mesh or a plane can only be a fixed body"};
    bool joints_hold = true;
    impl_->state.joint_graph.for_each_link(body.index + 1, [&](Slot /*joint*/, Slot other) {
        joints_hold = joints_hold && (motion == Motion::dynamic || (other > 0 && impl_->type(other - 1).dynamic()));
    });
    if (!joints_hold) return Error{"a joint needs at least one dynamic body; remove the body's joint first"};
    type.motion = motion;
    SPALL_TRY(impl_->change_type(body.index, std::move(type)));
    impl_->state.steered.erase(body);
    return {};
}

Status World::set_filter(BodyId body, const CollisionFilter& filter) {
    SPALL_TRY(impl_->check(body));
    if (const auto sensor = impl_->state.sensors.find(body); sensor != impl_->state.sensors.end()) {
        sensor->second.filter = filter;
        return {};
    }
    BodyType type = impl_->type(body.index);
    type.filter = filter;
    return impl_->change_type(body.index, std::move(type));
}

Status World::set_locks(BodyId body, const RotationLocks& locks) {
    SPALL_TRY(impl_->check(body));
    if (locks.any() && impl_->state.bond_graph.holds(body.index))
        return Error{"a bonded body cannot have rotation locks"};
    BodyType type = impl_->type(body.index);
    type.locks = locks;
    return impl_->change_type(body.index, std::move(type));
}

Status World::set_kinematic_target(BodyId body, const Pose& pose) {
    SPALL_TRY(first_failure({impl_->check(body), check_pose(pose)}));
    const BodyType& type = impl_->type(body.index);
    if (type.motion != Motion::kinematic) return Error{"only a kinematic body can be given a target"};
    const Pose from = impl_->motion(body.index).pose, to = type.centre_pose({pose.position, normalized(pose.rotation)});
    SPALL_TRY(set_velocity(body, (to.position - from.position) / dt(),
                           to_rotation_vector(to.rotation * inverse(from.rotation)) / dt()));
    impl_->state.steered[body] = true;
    return {};
}

void World::Impl::stop_steered_bodies() {
    for (const auto& [body, is_due] : std::exchange(state.steered, {})) {
        if (!contains(body)) continue;
        if (is_due) {
            state.steered[body] = false;
        } else {
            backend->set_motion(body.index, {motion(body.index).pose});
            // Its interpolated pose has yet to catch up.
            state.gathering.moved.push_back(body.index);
        }
    }
}

Status World::wake(BodyId body) {
    SPALL_TRY(impl_->check(body));
    if (!impl_->type(body.index).dynamic()) return Error{"only a dynamic body sleeps and wakes"};
    impl_->backend->wake_body(body.index);
    return {};
}

Status World::put_to_sleep(BodyId body) {
    SPALL_TRY(impl_->check(body));
    if (!impl_->type(body.index).dynamic()) return Error{"only a dynamic body sleeps and wakes"};
    if (!impl_->state.settings.sleep) return Error{"nothing sleeps in a world whose `sleep` is off"};
    // What is newly bonded must have its loads before it sleeps on them.
    SPALL_TRY(impl_->settle());
    impl_->backend->put_to_sleep(body.index, impl_->state.settings);
    return {};
}

Status World::set_user_data(BodyId body, std::uint64_t data) {
    SPALL_TRY(impl_->check(body));
    impl_->state.bodies[body.index].user_data = data;
    return {};
}

Status World::set_user_data(InstanceId instance, std::uint64_t data) {
    SPALL_TRY(impl_->check(instance));
    impl_->state.instances[instance.index].user_data = data;
    return {};
}

Result<std::uint64_t> World::user_data(BodyId body) const {
    SPALL_TRY(impl_->check(body));
    return impl_->state.bodies[body.index].user_data;
}

Result<std::uint64_t> World::user_data(InstanceId instance) const {
    SPALL_TRY(impl_->check(instance));
    return impl_->state.instances[instance.index].user_data;
}

} // namespace spall
