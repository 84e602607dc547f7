// The inside of a World. Its methods take slots and trust them; World's own check ids and input first.
#pragma once

#include "asset/checks.h"
#include "collision/queries.h"
#include "core/random.h"
#include "core/text.h"
#include "vehicle/skin.h"
#include "world/pose_caches.h"

#include <map>

namespace spall {

template <class Handle, class Record>
Status check_id(const SlotPool<Handle, Record>& pool, Handle id, std::string_view kind) {
    if (pool.contains(id)) return {};
    if (!id) return Error{concat("the ", kind, " id is null")};
    const char* cause =
        pool.has_given_out(id) ? "it was removed" : "it comes from another world, or from before a rewind";
    return Error{concat("the id of ", kind, " ", id.index, " is stale: ", cause)};
}

/// The slots of `ids`, in rising order and each once.
template <class Handle, class Record>
Result<std::vector<Slot>> slots_of(const SlotPool<Handle, Record>& pool, std::span<const Handle> ids,
                                   std::string_view kind) {
    std::vector<Slot> slots;
    slots.reserve(ids.size());
    for (const Handle id : ids) {
        if (const Status status = check_id(pool, id, kind); !status) return status.error();
        slots.push_back(id.index);
    }
    sort_unique(slots);
    return slots;
}

/// Hands `make(0)` to `make(count - 1)` to `submit` in batches, so that a million setups are never held at once.
/// If one fails, `withdraw(n)` takes back the first n.
template <class Make, class Submit, class Withdraw>
Status submit_in_batches(std::size_t count, const Make& make, const Submit& submit, const Withdraw& withdraw) {
    constexpr std::size_t batch_size = 32768;
    std::vector<decltype(make(0))> batch;
    batch.reserve(std::min(count, batch_size));
    for (std::size_t done = 0; done < count; done += batch.size()) {
        batch.clear();
        for (std::size_t i = done; i < std::min(count, done + batch_size); ++i) batch.push_back(make(i));
        if (Status status = submit(batch); !status) {
            if (done > 0) withdraw(done);
            return status;
        }
    }
    return {};
}

struct World::Impl final : damage::Target {
    WorldState state;
    std::shared_ptr<Backend> backend;
    std::shared_ptr<TaskSystem> tasks;

    BodyPlanner planner;
    PartSearch search;
    RecentCuts cuts;
    mutable QueryIndex index;
    mutable PoseHistory history;
    mutable std::map<VehicleId, soft::SkinCache> skins;
    mutable std::map<VehicleId, std::shared_ptr<const CollisionShape>> outlines; ///< Until the next step.
    bool lists_moves = true; ///< Whether the back end can say cheaply what moved.

    BodyPlan plan_of(Slot body) const { return {state.bodies[body].type, backend->motion(body)}; }
    Status check(BodyId id) const { return check_id(state.bodies, id, "body"); }
    Status check(BondId id) const { return check_id(state.bonds, id, "bond"); }
    Status check(JointId id) const { return check_id(state.joints, id, "joint"); }
    Status check(InstanceId id) const { return check_id(state.instances, id, "instance"); }
    Status check(VehicleId id) const { return check_id(state.vehicles, id, "vehicle"); }
    Status check_prompt(std::string_view what) const;

    // What the damage rules and the vehicles see.
    Status emit(damage::Command command) override;
    void push(Slot body, Vec3 point, Vec3 impulse) override;
    void set_motion(Slot body, const BodyMotion& motion) override;
    bool contains(BodyId body) const override { return state.bodies.contains(body); }
    BodyId id(Slot body) const override { return state.bodies.id(body); }
    const BodyType& type(Slot body) const override { return *state.bodies[body].type; }
    const CollisionShape& shape(Slot body) const override { return state.bodies[body].collision(); }
    BodyMotion motion(Slot body) const override { return backend->motion(body); }
    std::shared_ptr<const Destructible> destructible(Slot body) const override {
        return state.bodies[body].destructible;
    }
    bool make_breakable(Slot piece) override;
    std::shared_ptr<const Holes> holes(Slot body) const override { return state.bodies[body].holes; }
    damage::IntegrityNode integrity(Slot body) override;
    bool may_turn_to_dust(Slot body) const override {
        const BodyRecord& record = state.bodies[body];
        return !record.held && (record.instance ? breaks_under_load(state, record.instance) : record.shard);
    }
    RecentCuts& recent_cuts() override { return cuts; }
    bool is_held(Slot body) const override { return state.bodies[body].held; }
    bool is_jointed(Slot body) const override { return state.joint_graph.holds(body + 1); }
    std::vector<Slot> bodies_near(const Bounds& bounds) const override;
    std::optional<RayHit> cast(const Ray& ray, double radius) const override;
    const BondGraph& bond_graph() const override { return state.bond_graph; }
    const BondPlan& bond(Slot bond) const override { return *state.bonds[bond].plan; }
    std::vector<PartSearch::Part> free_islands(std::span<const Slot> bodies) override {
        return search.unanchored_parts(state.bond_graph, bodies);
    }
    std::size_t room_for_pieces(Slot body) const override;
    Settings settings() const override {
        return {state.settings.dt, tasks.get(), state.cutting_per_step > 0, state.follower};
    }

    // world.cpp
    Status advance();
    StepSettings step_settings() const;
    void note_moved();
    /// Solves for the standing loads of what was newly bonded.
    Status settle();
    /// Takes the place of the state, once the back end has followed.
    void adopt(WorldState other);

    // bodies.cpp. Adding has two stages: the back end may refuse the first, and the second cannot fail.
    Status submit_bodies(std::span<const BodyPlan> plans, bool whole);
    std::vector<BodyId> record_bodies(std::span<const BodyPlan> plans, InstanceId instance);
    Result<BodyId> add_body(const BodyDef& def);
    Status check_network_ids(std::span<const BodyDef> defs) const;
    /// Keeps what a body's type leaves out.
    void record_traits(BodyId body, const BodyDef& def);
    void remove_bodies(std::span<const Slot> slots);
    void note_placed(Slot body);

    // body_settings.cpp
    /// Leaves the back end to `renew_bodies`.
    Status record_type(Slot body, BodyType changed);
    Status change_type(Slot body, BodyType type);
    /// Tells the back end of a change to their records.
    void renew_bodies(std::span<const Slot> bodies);
    void stop_steered_bodies();

    // sensors.cpp
    void update_sensors();

    // bonds.cpp. `body_slots` maps the plans' ends to slots; if it is empty, they are slots already.
    Status submit_bonds(const std::shared_ptr<const std::vector<BondPlan>>& plans, std::span<const Slot> body_slots,
                        bool breakable);
    std::vector<BondId> record_bonds(const std::shared_ptr<const std::vector<BondPlan>>& plans,
                                     std::span<const Slot> body_slots, InstanceId instance);
    Result<std::vector<BondId>> add_bonds(std::vector<BondPlan> plans);
    void discard_bonds(std::span<const Slot> slots);
    Load bond_load(Slot bond) const;
    double bond_utilisation(Slot bond) const;

    // joints.cpp
    void remove_joints(std::span<const Slot> slots);

    // instances.cpp
    Result<InstanceRecord> build(std::shared_ptr<const Blueprint> blueprint, InstanceId id, bool breakable);
    Result<InstanceRecord> build_first(Blueprint blueprint, InstanceId id);
    /// Null if it has none. It is copied first if a snapshot shares it.
    IntegrityGraph* integrity_of(InstanceId instance);
    /// Removes its pieces, and their shards.
    void clear(const InstanceRecord& record, InstanceId id);
    Status advance_arrivals();

    // events.cpp
    /// `leaving_bodies` is in rising order.
    void cut_bonds(std::span<const Slot> bonds, std::span<const Slot> leaving_bodies = {});
    std::span<const HitEvent> note_hits(std::span<const HitRecord> hits);
    /// Call this before anything moves or goes.
    void place_events();
    void publish_events();

    // commands.cpp
    Status carry_out(const damage::BreakBonds& command);
    Status carry_out(const damage::BreakJoint& command);
    Status carry_out(const damage::WeakenBond& command);
    Status carry_out(const damage::Dent& command);
    Status carry_out(const damage::Shatter& command);
    Status carry_out(const damage::StartCut& command);
    Status carry_out(const damage::TurnToDust& command);
    Status carry_out(const damage::CutHoles& command);
    void reshape(Slot body);
    Status lighten(Slot body, double kept);
    CrushEvent crush_event(Slot body) const;

    // impacts.cpp
    Status judge_hits(std::span<const HitEvent> hits, damage::Touches& touches, std::span<const BondId> just_broken);
    Status judge_pair(std::span<const HitEvent> hits, damage::Touches& touches);
    /// Whether its two bodies can be taken back to it.
    bool is_first_blow(const HitEvent& hit, const damage::Touches& touches) const;
    /// The destructible pieces at the ends of `bonds`.
    std::vector<damage::TornPiece> pieces_torn_by(std::span<const Slot> bonds) const;

    // solids.cpp. `just_broken` is in rising order.
    Status judge_solids(std::span<const HitEvent> hits, damage::Touches& touches, std::span<const BondId> just_broken);
    void renew_bond_laws(std::span<const BodyId> pieces);
    /// Judges the object that the last of `hits` struck, and takes all the hits on it out of them.
    Status judge_whole(std::vector<HitEvent>& hits, damage::Touches& touches, std::span<const BondId> just_broken);
    /// Judges the objects on which `pulses` are about to arrive, and takes out those that it has delivered.
    Status judge_solids(std::vector<damage::Pulse>& pulses);
    /// `solid` needs its pieces and its bonds, in rising order, and its hits or its pulses.
    Status judge_solid(damage::StruckSolid solid);
    /// Whether a piece of a solid structure is so large beside a projectile that it may have to break again.
    bool is_coarse_for(Slot piece, Slot striker) const;
    /// It may be a piece of a solid, which is then made destructible.
    BodyId destructible_with(std::uint64_t seed);
    std::vector<BodyId> shards_of(InstanceId instance) const;

    // blasts.cpp
    /// Applies what is due in the next step, and leaves the rest in `pulses`.
    Status deliver(std::vector<damage::Pulse>& pulses);
    Status advance_blasts();

    // shots.cpp
    void note_velocity(BodyId body, Vec3 velocity);
    Status advance_bullets();

    // ground_motion.cpp
    /// Returns the ground's mean acceleration in the next step.
    Vec3 advance_quakes();

    // destructibles.cpp
    void set_cutting(BodyId body, bool cutting);
    Status receive_cuts();

    // break_log.cpp
    Status check_logged(BodyId body, const Blow& blow) const;
    Status follow(const BreakLog::Strike& logged);
    Status follow(const BreakLog::Cut& logged);

    // debris.cpp
    void note_debris(Slot body);
    void sweep_debris();
    // budget.cpp
    /// What the step under way may still spend on cutting bodies. Unlimited between steps.
    double cutting_left = unlimited;
    void allow_cutting();
    void pay_for_cut(std::size_t pieces);
    /// `work` is what the last step could not have saved.
    void shed_debris(double work);
    /// bars.cpp. Adds the bars of reinforced bonds to the meshes of their bodies.
    void draw_bars(std::span<const BondId> bonds);

    // vehicles.cpp
    Status shed_vehicle_parts();

    // queries.cpp
    const BoundsTree& tree() const;
    /// In rising order.
    std::vector<Slot> overlapping(const CollisionShape& shape, const Pose& pose, std::uint32_t mask) const;
    using Sweep = std::function<std::optional<ShapeHit>(const CollisionShape& shape, const Pose& pose)>;
    /// Replaces `nearest` if the ray asks for vehicles, and `sweep`, within `radius` of it, meets one sooner.
    void meet_vehicles(const Ray& ray, double radius, std::uint32_t group, const Sweep& sweep,
                       std::optional<RayHit>& nearest) const;
};

/// For the layers above that need more than the public calls.
struct WorldAccess {
    using Impl = World::Impl;
    static Impl& of(const World& world) { return *world.impl_; }
};

} // namespace spall
