// Adding, removing, pushing and reading bodies.
#include "asset/rotation_locks.h"
#include "dynamics/body_setup.h"
#include "world/world_impl.h"

namespace spall {
namespace {

std::vector<Slot> links_at(const BondGraph& graph, std::span<const Slot> bodies, Slot node_offset) {
    std::vector<Slot> links;
    for (const Slot body : bodies) {
        graph.for_each_link(body + node_offset, [&](Slot link, Slot /*other*/) { links.push_back(link); });
    }
    sort_unique(links);
    return links;
}

Status check_push(const BodyType& type, std::string_view name, Vec3 push, std::optional<Vec3> point) {
    if (!type.dynamic()) return Error{concat("only a dynamic body can be given ", name)};
    return first_failure(
        {check_vector(name, push, limits::load), check_vector("point", point.value_or(Vec3{}), limits::coordinate)});
}

BodyPush push_at(const Backend& backend, Slot body, Vec3 push, std::optional<Vec3> point) {
    return {body, push, point ? cross(*point - backend.motion(body).pose.position, push) : Vec3{}};
}

} // namespace

BodySetup setup_of(const BodyRecord& record, BodyMotion motion, Slot slot) {
    if (record.type->motion == Motion::fixed) motion = {motion.pose};
    BodySetup setup = setup_of(BodyPlan{record.type, motion}, slot);
    setup.added_whole = !record.instance && !record.shard;
    if (record.pierced) setup.shape = record.pierced;
    if (record.weighed_type && record.weighed_type->dynamic()) {
        setup.mass = record.weighed_type->mass.mass;
        setup.inertia = record.weighed_type->mass.inertia;
    }
    if (record.led && record.type->dynamic()) setup.kind = Motion::kinematic;
    return setup;
}

Status World::Impl::submit_bodies(std::span<const BodyPlan> plans, bool whole) {
    if (state.bodies.size() + plans.size() > limits::bodies) {
        return Error{concat("a world holds at most ", limits::bodies, " bodies")};
    }
    const auto setup_at = [&](std::size_t i) {
        BodySetup setup = setup_of(plans[i], state.bodies.upcoming(i));
        setup.added_whole = whole;
        return setup;
    };
    return submit_in_batches(
        plans.size(), setup_at, [&](std::span<const BodySetup> batch) { return backend->add_bodies(batch); },
        [&](std::size_t count) { backend->remove_bodies(state.bodies.upcoming_slots(count)); });
}

std::vector<BodyId> World::Impl::record_bodies(std::span<const BodyPlan> plans, InstanceId instance) {
    std::vector<BodyId> ids;
    ids.reserve(plans.size());
    for (const BodyPlan& plan : plans) {
        const BodyId id = state.bodies.add({plan.type, nullptr, instance, static_cast<std::uint32_t>(ids.size())},
                                           hash_real(hash_real(0, plan.type->mass.mass), plan.motion.pose.position));
        ids.push_back(id);
        state.bond_graph.set_anchor(id.index, !plan.type->dynamic());
        note_placed(id.index);
        if (!instance) note_velocity(id, plan.motion.velocity);
    }
    std::vector<BodyId>& added = state.gathering.events.added;
    added.insert(added.end(), ids.begin(), ids.end());
    return ids;
}

Status World::Impl::check_network_ids(std::span<const BodyDef> defs) const {
    std::set<std::uint32_t> given;
    for (const BodyDef& def : defs) {
        if (def.network_id != 0 && (state.networked.contains(def.network_id) || !given.insert(def.network_id).second))
            return Error{concat("another body has the network_id ", def.network_id)};
    }
    return {};
}

void World::Impl::record_traits(BodyId body, const BodyDef& def) {
    state.bodies[body.index].user_data = def.user_data;
    state.bodies[body.index].network_id = def.network_id;
    if (def.network_id != 0) state.networked[def.network_id] = body.index;
    if (def.sensor) state.sensors[body] = {def.filter};
}

void World::Impl::note_placed(Slot body) {
    state.gathering.moved.push_back(body);
    index.stale.mark(body);
    history.stale.mark(body);
    if (body < history.before.size()) history.before[body].reset();
}

void World::Impl::remove_bodies(std::span<const Slot> slots) {
    if (slots.empty()) return;
    SPALL_ASSERT(std::ranges::adjacent_find(slots, std::greater_equal()) == slots.end());
    place_events();
    const std::vector<Slot> bonds = links_at(state.bond_graph, slots, 0);
    cut_bonds(bonds, slots);
    discard_bonds(bonds);
    remove_joints(links_at(state.joint_graph, slots, 1));
    backend->remove_bodies(slots);
    // In falling order, so that the next batch gets these slots in rising order.
    for (auto slot = slots.rbegin(); slot != slots.rend(); ++slot) {
        state.gathering.events.removed.push_back(state.bodies.id(*slot));
        state.gathering.events.removed_user_data.push_back(state.bodies[*slot].user_data);
        state.networked.erase(state.bodies[*slot].network_id);
        state.sensors.erase(id(*slot));
        if (state.bodies[*slot].debris) --state.debris_count;
        SPALL_ASSERT(!state.bond_graph.holds(*slot) && !is_jointed(*slot));
        state.bodies.remove(*slot);
        index.stale.mark(*slot);
    }
}

void World::Impl::push(Slot body, Vec3 point, Vec3 impulse) {
    if (!type(body).dynamic()) return;
    const BodyPush push = push_at(*backend, body, impulse, point);
    backend->apply_impulses({&push, 1});
}

void World::Impl::set_motion(Slot body, const BodyMotion& motion) {
    backend->set_motion(body, motion);
    note_moved();
}

Result<BodyId> World::Impl::add_body(const BodyDef& def) {
    SPALL_TRY_ASSIGN(const auto plan, planner.plan(def));
    SPALL_TRY(check_network_ids({&def, 1}));
    SPALL_TRY(submit_bodies({&plan, 1}, true));
    const BodyId body = record_bodies({&plan, 1}, {}).front();
    record_traits(body, def);
    return body;
}

Result<BodyId> World::add_body(const BodyDef& def) { return impl_->add_body(def); }

Result<std::vector<BodyId>> World::add_bodies(std::span<const BodyDef> defs) {
    if (defs.size() > limits::bodies) return Error{concat("a world holds at most ", limits::bodies, " bodies")};
    std::vector<BodyPlan> plans;
    plans.reserve(defs.size());
    for (const BodyDef& def : defs) {
        auto plan = impl_->planner.plan(def);
        if (!plan) return in_place(concat("body ", plans.size()), plan.error());
        plans.push_back(std::move(*plan));
    }
    SPALL_TRY(impl_->check_network_ids(defs));
    SPALL_TRY(impl_->submit_bodies(plans, true));
    std::vector<BodyId> bodies = impl_->record_bodies(plans, {});
    for (std::size_t i = 0; i < bodies.size(); ++i) impl_->record_traits(bodies[i], defs[i]);
    return bodies;
}

Result<BodyId> World::fire(const ProjectileDef& def) {
    auto ball = add_body(
        BodyDef{.shape = Sphere{def.radius}, .position = def.from, .velocity = def.velocity, .material = def.material});
    if (!ball) return in_place("projectile", ball.error());
    std::deque<BodyId>& projectiles = impl_->state.projectiles;
    std::erase_if(projectiles, [&](BodyId old) { return !contains(old); });
    projectiles.push_back(*ball);
    if (projectiles.size() > impl_->state.max_projectiles) impl_->remove_bodies({&projectiles.front().index, 1});
    return ball;
}

Status World::remove(BodyId body) { return remove(std::span<const BodyId>{&body, 1}); }

Status World::remove(std::span<const BodyId> bodies) {
    SPALL_TRY_ASSIGN(const auto slots, slots_of(impl_->state.bodies, bodies, "body"));
    impl_->remove_bodies(slots);
    return {};
}

Status World::set_pose(BodyId body, const Pose& pose) {
    SPALL_TRY(first_failure({impl_->check(body), check_pose(pose)}));
    impl_->place_events();
    BodyMotion motion = impl_->backend->motion(body.index);
    motion.pose = impl_->type(body.index).centre_pose({pose.position, normalized(pose.rotation)});
    impl_->set_motion(body.index, motion);
    const bool dynamic = impl_->type(body.index).dynamic();
    const auto carried = impl_->free_islands({&body.index, dynamic ? 1U : 0U});
    for (const Slot slot : carried.empty() ? PartSearch::Part{body.index} : carried.front()) impl_->note_placed(slot);
    return {};
}

Status World::set_velocity(BodyId body, Vec3 velocity, Vec3 angular_velocity) {
    SPALL_TRY(first_failure({impl_->check(body), check_velocities(velocity, angular_velocity)}));
    if (impl_->type(body.index).motion == Motion::fixed) {
        return Error{"a fixed body cannot have a velocity; make it kinematic"};
    }
    const BodyType& type = impl_->type(body.index);
    if (type.dynamic()) angular_velocity = free_part(angular_velocity, type.locks);
    impl_->backend->set_motion(body.index, {impl_->backend->motion(body.index).pose, velocity, angular_velocity});
    impl_->state.steered.erase(body);
    impl_->note_velocity(body, velocity);
    return {};
}

Status World::apply_force(BodyId body, Vec3 force, std::optional<Vec3> point) {
    SPALL_TRY(impl_->check(body));
    SPALL_TRY(check_push(impl_->type(body.index), "a force", force, point));
    const BodyPush push = push_at(*impl_->backend, body.index, force, point);
    impl_->backend->apply_forces({&push, 1});
    return {};
}

Status World::apply_torque(BodyId body, Vec3 torque) {
    SPALL_TRY(impl_->check(body));
    SPALL_TRY(check_push(impl_->type(body.index), "a torque", torque, {}));
    const BodyPush push{.slot = body.index, .angular = torque};
    impl_->backend->apply_forces({&push, 1});
    return {};
}

Status World::apply_impulse(BodyId body, Vec3 impulse, std::optional<Vec3> point) {
    SPALL_TRY(impl_->check(body));
    SPALL_TRY(check_push(impl_->type(body.index), "an impulse", impulse, point));
    const BodyPush push = push_at(*impl_->backend, body.index, impulse, point);
    impl_->backend->apply_impulses({&push, 1});
    return {};
}

Result<BodyState> World::state(BodyId body) const {
    SPALL_TRY(impl_->check(body));
    const BodyMotion motion = impl_->backend->motion(body.index);
    const Pose frame = impl_->type(body.index).frame_pose(motion.pose);
    const bool asleep = impl_->state.bodies[body.index].led
                            ? motion.velocity == Vec3{} && motion.angular_velocity == Vec3{}
                            : impl_->backend->asleep(body.index);
    return BodyState{frame.position, frame.rotation, motion.velocity, motion.angular_velocity, asleep};
}

Result<std::vector<BodyContact>> World::contacts(BodyId body) const {
    SPALL_TRY(first_failure({impl_->check(body), impl_->check_prompt("contacts")}));
    std::vector<ContactReading> found = impl_->backend->contacts(body.index);
    std::ranges::stable_sort(found, {}, &ContactReading::other);
    return mapped(found, [&](const ContactReading& contact) {
        return BodyContact{impl_->id(contact.other), contact.point, contact.normal, contact.force};
    });
}

Result<BodyInfo> World::info(BodyId body) const {
    SPALL_TRY(impl_->check(body));
    const BodyRecord& record = impl_->state.bodies[body.index];
    const BodyType& type = *record.type;
    const auto& destructible = record.held ? record.held_destructible : record.destructible;
    const auto& mesh = destructible && destructible->absorbed > 0 ? destructible->mesh : type.mesh;
    const auto sensor = impl_->state.sensors.find(body);
    const bool is_sensor = sensor != impl_->state.sensors.end();
    return BodyInfo{.shape = &type.shape->shape,
                    .material = &(record.first_type ? *record.first_type : type).material,
                    .mesh = record.holes ? record.holes->mesh : mesh,
                    .mass = type.mass,
                    .motion = type.motion,
                    .grain = type.grain,
                    .instance = record.instance,
                    .has_holes = record.holes != nullptr,
                    .destructible = destructible != nullptr,
                    .piece = record.instance ? record.piece : 0,
                    .filter = is_sensor ? sensor->second.filter : type.filter,
                    .locks = type.locks,
                    .sensor = is_sensor,
                    .held = record.held};
}

bool World::contains(BondId bond) const { return impl_->state.bonds.contains(bond); }
bool World::contains(InstanceId instance) const { return impl_->state.instances.contains(instance); }
bool World::contains(VehicleId vehicle) const { return impl_->state.vehicles.contains(vehicle); }
bool World::contains(BodyId body) const { return impl_->state.bodies.contains(body); }

std::vector<BodyId> World::bodies() const {
    std::vector<BodyId> ids = impl_->state.bodies.ids();
    std::erase(ids, impl_->state.ground);
    return ids;
}

BodyId World::ground() const { return contains(impl_->state.ground) ? impl_->state.ground : BodyId{}; }

} // namespace spall
