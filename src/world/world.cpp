// Making, stepping, rewinding and summing up a world.
#include "world/world_impl.h"

#include "core/random.h"
#include "damage/rewind.h"

namespace spall {

struct Snapshot::Data {
    WorldState state;
    std::shared_ptr<const BackendState> backend;
};

namespace {

constexpr double longest_update = 60;
constexpr double default_update_cap = 1; // s

} // namespace

World::World() : World(*create({})) {}
World::World(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
World::World(World&&) noexcept = default;
World& World::operator=(World&&) noexcept = default;
World::~World() = default;

Result<World> World::create(const WorldDef& def) {
    if (def.backend && def.backend->claimed) return Error{"this back end already serves a world; make another"};
    SPALL_TRY(check_range("max_projectiles", def.max_projectiles, 1, double(limits::bodies)));
    SPALL_TRY(check_range("cutting_per_step", def.cutting_per_step, 0, unlimited));
    SPALL_TRY(check_range("threads", def.threads, 0, 256));
    World world(std::make_unique<Impl>());
    Impl& impl = *world.impl_;
    impl.backend = def.backend ? def.backend : make_cpu_backend();
    impl.tasks = def.tasks || def.threads == 1 ? def.tasks : make_thread_pool(def.threads);
    impl.history.wanted = !def.backend;
    impl.lists_moves = impl.backend->name() == "cpu";
    WorldState& state = impl.state;
    state.settings = {
        .gravity = def.gravity, .dt = def.dt, .effort = def.effort, .sleep = def.sleep, .tasks = impl.tasks.get()};
    state.max_projectiles = static_cast<std::size_t>(def.max_projectiles);
    state.cutting_per_step = static_cast<std::size_t>(def.cutting_per_step);
    state.debris_def = def.debris;
    state.follower = def.follower;
    SPALL_TRY(first_failure({check_settings(state), world.set_budget(def.budget)}));
    if (def.ground) {
        const auto ground = world.add_body({.shape = Plane{},
                                            .material = def.ground_material,
                                            .motion = Motion::fixed,
                                            .filter = {.group = CollisionFilter::ground}});
        if (!ground) return in_place("the ground", ground.error());
        state.ground = *ground;
        state.gathering = {};
    }
    impl.backend->claimed = true;
    return world;
}

Status World::Impl::check_prompt(std::string_view what) const {
    if (backend->is_prompt()) return {};
    return Error{concat("in a browser, ", what, " need a CPU world"), ErrorKind::unavailable};
}

StepSettings World::Impl::step_settings() const {
    StepSettings settings = state.settings;
    settings.follower = state.follower;
    settings.work = state.budget.work;
    settings.focus = state.budget.focus;
    return settings;
}

void World::Impl::note_moved() {
    if (lists_moves) {
        std::vector<Slot>& moved = state.gathering.moved;
        moved.insert(moved.end(), backend->moved_bodies().begin(), backend->moved_bodies().end());
        if (moved.size() > std::size_t{4} * state.bodies.slot_count()) sort_unique(moved);
    }
    for (StaleSlots* stale : {&index.stale, &history.stale}) {
        if (!stale->all()) stale->mark(backend->moved_bodies(), state.bodies.slot_count());
    }
}

Status World::Impl::settle() {
    place_events();
    Status status = backend->settle(step_settings());
    if (status) note_moved();
    return status;
}

void World::Impl::adopt(WorldState other) {
    state = std::move(other);
    state.settings.tasks = tasks.get();
    index = {};
    skins.clear();
    outlines.clear();
    history = {.wanted = history.wanted};
}

Status World::Impl::advance() {
    place_events();
    const Status struck = first_failure({advance_blasts(), advance_bullets()});
    stop_steered_bodies();
    outlines.clear();
    StepSettings settings = step_settings();
    if (!state.quakes.empty()) settings.gravity -= advance_quakes();
    StepRecords records;
    const auto step_bodies = [&] {
        Status status = backend->step(settings, records);
        if (status) note_moved();
        return status;
    };
    const soft::Coupling coupling{*this, *backend, settings, state.vehicles, state.projectiles, state.gathering.events};
    SPALL_TRY(state.vehicles.size() == 0 ? step_bodies() : soft::step(coupling, step_bodies));
    ++state.steps;
    state.awake_bodies = records.awake_bodies;
    state.contacts = records.contacts;
    add_to(state.gathering.report, records.report);

    // The back end has judged the true loads. The other rules follow.
    const std::vector<Slot> bonds = mapped(records.broken_bonds, &BreakRecord::slot);
    const std::vector<double> forces = mapped(records.broken_bonds, &BreakRecord::force);
    for (const Slot joint : records.broken_joints) (void)emit(damage::BreakJoint{joint, true});
    (void)emit(damage::BreakBonds{bonds, forces});
    for (const Slot body : records.failed_bodies) state.gathering.events.failed.push_back(id(body));
    auto crushed = mapped(records.crushed_bodies, [&](Slot body) { return id(body); });
    sort_unique(crushed);
    const std::vector<damage::TornPiece> torn = pieces_torn_by(bonds);
    auto just_broken = mapped(bonds, [&](Slot bond) { return state.bonds.id(bond); });
    sort_unique(just_broken);
    allow_cutting();
    damage::Touches touches(records.touches);
    Status status = first_failure({struck, judge_hits(note_hits(records.hits), touches, just_broken)});
    std::erase_if(crushed, [&](BodyId body) { return touches.is_rewound(body.index); });
    status = first_failure({status, judge(*this, damage::CrushedBodies{crushed}), receive_cuts(), advance_arrivals(),
                            shed_vehicle_parts()});
    for (const damage::TornPiece& piece : torn) status = first_failure({status, judge(*this, piece)});
    cutting_left = unlimited;
    sweep_debris();
    shed_debris(records.least_work);
    update_sensors();
    return status;
}

Status World::step() {
    impl_->state.published = {};
    impl_->history.current = false;
    Status status = impl_->advance();
    impl_->publish_events();
    return status;
}

Result<int> World::update(double elapsed, std::optional<int> max_steps) {
    SPALL_TRY(check_range("elapsed", elapsed, 0, longest_update));
    if (max_steps) SPALL_TRY(check_positive("max_steps", *max_steps));
    if (!max_steps) elapsed = std::min(elapsed, default_update_cap);
    WorldState& state = impl_->state;
    PoseHistory& history = impl_->history;
    const double dt = state.settings.dt;
    // Without the allowance, three thirds of a step could add up to less than one.
    const int due = static_cast<int>((state.unspent_time + elapsed) / dt + 1e-9);
    state.unspent_time = std::max(0.0, state.unspent_time + elapsed - due * dt);
    const int steps = std::min(due, max_steps.value_or(due));
    // With no step, the same bodies are still moving between their interpolated poses.
    state.published = {.moved = steps == 0 ? std::move(state.published.moved) : std::vector<Slot>{}};
    Status status;
    for (int left = steps; left > 0 && status; --left) {
        history.current = left == 1 && history.wanted;
        if (history.current) history.refresh(state, *impl_->backend);
        status = impl_->advance();
    }
    if (steps > 0) impl_->publish_events();
    SPALL_TRY(status);
    return steps;
}

Result<Pose> World::interpolated_pose(BodyId body) const {
    SPALL_TRY(impl_->check(body));
    PoseHistory& history = impl_->history;
    history.wanted = true;
    Pose pose = impl_->backend->pose(body.index);
    if (history.current && body.index < history.before.size() && history.before[body.index]) {
        pose = interpolate(*history.before[body.index], pose, impl_->state.unspent_time / dt());
    }
    return impl_->type(body.index).frame_pose(pose);
}

std::vector<BodyId> World::moved_bodies() const {
    const auto& bodies = impl_->state.bodies;
    std::vector<Slot> slots = filtered(impl_->state.published.moved, [&](Slot slot) { return bodies.used(slot); });
    if (!impl_->lists_moves) {
        bodies.for_each([&](Slot slot) {
            if (impl_->type(slot).motion != Motion::fixed) slots.push_back(slot);
        });
    }
    sort_unique(slots);
    return mapped(slots, [&](Slot slot) { return bodies.id(slot); });
}

Result<std::vector<Pose>> World::poses(std::span<const BodyId> bodies) const {
    for (const BodyId body : bodies) SPALL_TRY(impl_->check(body));
    return mapped(bodies,
                  [&](BodyId body) { return impl_->type(body.index).frame_pose(impl_->backend->pose(body.index)); });
}

Result<std::vector<Pose>> World::interpolated_poses(std::span<const BodyId> bodies) const {
    for (const BodyId body : bodies) SPALL_TRY(impl_->check(body));
    return mapped(bodies, [&](BodyId body) { return *interpolated_pose(body); });
}

Status World::set_gravity(Vec3 gravity) {
    Status status = check_vector("gravity", gravity, limits::acceleration);
    if (status) impl_->state.settings.gravity = gravity;
    return status;
}

Result<Snapshot> World::snapshot() const {
    SPALL_TRY_ASSIGN(auto backend, impl_->backend->snapshot());
    Snapshot snapshot;
    snapshot.data_ = std::make_shared<Snapshot::Data>(Snapshot::Data{impl_->state, std::move(backend)});
    return snapshot;
}

Status World::restore(const Snapshot& snapshot) {
    if (!snapshot.data_) return Error{"the snapshot is empty"};
    SPALL_TRY(impl_->backend->restore(*snapshot.data_->backend));
    const bool was_follower = impl_->state.follower;
    impl_->adopt(snapshot.data_->state);
    if (!was_follower || impl_->state.follower) return {};
    // A follower stays one. The back end's copy has the server's strengths, which only resuming replaces.
    const Result<Bytes> saved = save();
    impl_->state.follower = true;
    const Result<Continuation> resumed = saved ? resume(*saved) : saved.error();
    return resumed ? Status{} : resumed.error();
}

const StepReport& World::report() const { return impl_->state.published.report; }

Vec3 World::gravity() const { return impl_->state.settings.gravity; }
double World::dt() const { return impl_->state.settings.dt; }
std::string_view World::backend_name() const { return impl_->backend->name(); }

WorldStats World::stats() const {
    const WorldState& state = impl_->state;
    const std::size_t bodies = state.bodies.size() - (ground() ? 1 : 0);
    return {.steps = state.steps,
            .bodies = bodies,
            .awake_bodies = std::min(state.awake_bodies, bodies),
            .bonds = state.bonds.size(),
            .broken_bonds = state.bond_graph.cut_count(),
            .contacts = state.contacts};
}

std::uint64_t World::state_hash() const {
    const WorldState& state = impl_->state;
    std::uint64_t hash = 0;
    state.bodies.for_each([&](Slot slot) {
        const BodyMotion motion = impl_->backend->motion(slot);
        hash = hash_real(hash_real(hash_combine(hash, slot), motion.pose.position), motion.pose.rotation);
        hash = hash_real(hash_real(hash, motion.velocity), motion.angular_velocity);
    });
    state.bonds.for_each([&](Slot slot) {
        hash = hash_combine(hash, slot);
        if (!state.bond_graph.intact(slot)) return;
        const BondReading reading = impl_->backend->bond_reading(slot);
        for (const double component : reading.load) hash = hash_real(hash, component);
        hash = hash_real(hash, reading.bend);
    });
    state.joints.for_each(
        [&](Slot slot) { hash = hash_combine(hash, state.joint_graph.intact(slot) ? slot : no_slot); });
    state.vehicles.for_each(
        [&](Slot slot) { hash = soft::hash_of(*state.vehicles[slot].vehicle, hash_combine(hash, slot)); });
    return hash;
}

} // namespace spall
