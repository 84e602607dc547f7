// All that a world knows beside its back end. A snapshot is a copy of this, so what is large and lasting is shared.
// A save holds it by the names of its fields; saved_checks.cpp checks each index in one that was read.
#pragma once

#include "asset/bond_graph.h"
#include "core/random.h"
#include "damage/blast.h"
#include "damage/destructible.h"
#include "vehicle/coupling.h"
#include "world/blueprint.h"

#include <spall/quake.h>

#include <deque>
#include <map>
#include <set>

namespace spall {

/// A blow that dented or broke the destructible body with this seed.
struct PastBlow {
    std::uint64_t seed = 0;
    Blow blow;

    friend SPALL_FIELDS(PastBlow, seed, blow);
};

/// Names a piece of a destructible body, by its parent's seed, in every world that has cut it. Users' ids are lower.
constexpr std::uint64_t shard_network_id(std::uint64_t seed, std::uint64_t piece) {
    return (hash_combine(seed, piece) >> 24U) | (std::uint64_t{1} << 40U);
}

struct BodyRecord {
    std::shared_ptr<const BodyType> type;
    std::shared_ptr<const Destructible> destructible;
    InstanceId instance;
    std::uint32_t piece = 0; ///< Its index in the instance's asset, or among its parent's shards.
    bool debris = false;
    bool shard = false; ///< Of a destructible body.
    std::shared_ptr<const Holes> holes;
    std::uint64_t user_data = 0, network_id = 0;
    /// Oldest first, what it and the bodies that it came from have taken, from which a late joiner cuts it again.
    std::shared_ptr<const std::vector<PastBlow>> blows;
    /// A follower moves it as its server says. It is then kinematic to the back end, and dynamic to all else.
    bool led = false;
    std::shared_ptr<const BodyType> first_type; ///< If it has been changed: `BodyInfo` points into this.
    bool held = false;
    std::shared_ptr<const Destructible> held_destructible; ///< Set aside while it is held, so that no rule cuts it.
    InstanceId source;                                     ///< Of a shard whose parent was a piece of a pre-cut solid.
    std::uint64_t calm_from = 0; ///< Until this step, it is still tumbling from the blow that broke its solid.
    /// What the back end still takes its mass from, if holes have made it a little lighter since.
    std::shared_ptr<const BodyType> weighed_type;
    std::shared_ptr<const CollisionShape> pierced; ///< It follows from `holes`, if any of them is wide.

    const CollisionShape& collision() const { return pierced ? *pierced : type->collision(); }

    friend SPALL_FIELDS_EXCEPT(BodyRecord, (first_type, pierced), type, destructible, instance, piece, debris, shard,
                               holes, user_data, network_id, blows, led, held, held_destructible, source, calm_from,
                               weighed_type);
};

struct SensorRecord {
    CollisionFilter filter;
    std::vector<BodyId> inside; ///< In rising order.

    friend SPALL_FIELDS(SensorRecord, filter, inside);
};

/// Its ends, and whether it is broken, are in the bond graph.
struct BondRecord {
    std::shared_ptr<const BondPlan> plan;
    InstanceId instance;
    std::uint32_t index = 0; ///< In the instance's asset.

    friend SPALL_FIELDS(BondRecord, plan, instance, index);
};

struct JointRecord {
    JointSetup setup; ///< With its present motor.

    friend SPALL_FIELDS(JointRecord, setup);
};

struct InstanceMembers {
    std::vector<BodyId> bodies;
    std::vector<BondId> bonds;

    friend SPALL_FIELDS(InstanceMembers, bodies, bonds);
};

struct InstanceRecord {
    std::shared_ptr<const Blueprint> blueprint; ///< Null, like `members`, until the instance has arrived.
    std::shared_ptr<const InstanceMembers> members;
    std::shared_ptr<IntegrityGraph> integrity; ///< Copied before a change, if it is shared.
    std::uint64_t user_data = 0;

    friend SPALL_FIELDS(InstanceRecord, blueprint, members, integrity, user_data);
};

struct ArrivingInstance {
    InstanceId id;
    std::shared_ptr<const Asset> asset;
    Blueprint blueprint;
    std::size_t per_step = 0;

    friend SPALL_FIELDS(ArrivingInstance, id, asset, blueprint, per_step);
};

struct PendingCut {
    BodyId body;
    Blow blow;
    std::uint64_t arrival = 0; ///< The step at whose end the pieces appear.
    std::shared_ptr<BackgroundCut> job;

    friend SPALL_FIELDS(PendingCut, body, blow, arrival, job);
};

struct VehicleBlast {
    VehicleId vehicle;
    ExplosionDef def;
    std::uint64_t delay = 0; ///< The steps until its wave arrives.

    friend SPALL_FIELDS(VehicleBlast, vehicle, def, delay);
};

struct Quake {
    std::shared_ptr<const GroundMotion> motion;
    std::uint64_t steps = 0; ///< Since it began.
    Vec3 velocity;           ///< That it has given the ground.

    friend SPALL_FIELDS(Quake, motion, steps, velocity);
};

struct DebrisRecord {
    BodyId body;
    std::uint64_t since = 0; ///< The step count when it came away.
    bool fading = false;
    bool too_small = false; ///< It goes at the end of the step, so it stands first.

    friend SPALL_FIELDS(DebrisRecord, body, since, fading, too_small);
};

/// What a follower needs in order to break the same things. It names nothing by a body's id, which may differ there.
struct BreakLog {
    /// A piece or a bond, by its index in the instance's asset.
    struct Member {
        InstanceId instance;
        std::uint32_t index = 0;

        friend SPALL_FIELDS(Member, instance, index);
    };
    /// A blow that dented a destructible body, or broke it into `pieces`.
    struct Strike {
        std::uint64_t seed = 0;
        Blow blow;
        std::vector<BodyMotion> pieces;

        friend SPALL_FIELDS(Strike, seed, blow, pieces);
    };

    /// Holes in a piece, or else in a destructible body, or else in a body that was added singly.
    struct Cut {
        Member piece;
        std::optional<std::uint64_t> seed;
        BodyId body;
        double mass = 0; ///< Tells a body from another that has its id.
        std::vector<Cavity> cavities;

        friend SPALL_FIELDS(Cut, piece, seed, body, mass, cavities);
    };

    std::vector<Member> bonds;
    std::vector<BondId> loose_bonds;
    std::vector<JointId> joints;
    std::vector<Strike> strikes;
    std::vector<std::pair<Member, BodyMotion>> freed; ///< One piece of each part that came away.
    std::uint64_t step = 0;                           ///< The server's count of steps; 0 in the first logs.
    std::vector<Member> crushed;                      ///< Pieces that went to dust.
    std::vector<Cut> cuts;

    friend SPALL_FIELDS(BreakLog, bonds, loose_bonds, joints, strikes, freed, step, crushed, cuts);
};

/// How far a world has followed a server.
struct Followed {
    std::uint64_t step = 0, checksum = 0; ///< Of the last log, or the step of the server's save.
    std::size_t strikes = 0;              ///< The first so many of the next log were in that save already.
    std::size_t cuts = 0;                 ///< Likewise.

    friend SPALL_FIELDS(Followed, step, checksum, strikes, cuts);
};

/// To place a break or a split is to work out where it happened. That takes poses, so it is done in batches.
struct EventBatch {
    Events events;
    BreakLog log; ///< But for `joints` and `freed`, which follow from the events.
    StepReport report;
    std::size_t placed_breaks = 0;
    std::vector<PartSearch::Part> unplaced_splits; ///< The pieces of the last so many splits.
    std::vector<Slot> moved;                       ///< In any order, and perhaps repeated.

    friend SPALL_FIELDS_EXCEPT(EventBatch, (report, placed_breaks, unplaced_splits, moved), events, log);
};

struct WorldState {
    StepSettings settings;
    std::size_t max_projectiles = 0, cutting_per_step = 0;
    DebrisDef debris_def;
    Budget budget;
    bool follower = false;
    Followed followed;
    std::uint64_t steps = 0, destructibles_added = 0;
    double unspent_time = 0;
    std::size_t awake_bodies = 0, contacts = 0;

    SlotPool<BodyId, BodyRecord> bodies;
    SlotPool<BondId, BondRecord> bonds;
    SlotPool<JointId, JointRecord> joints;
    SlotPool<InstanceId, InstanceRecord> instances;
    SlotPool<VehicleId, VehicleRecord> vehicles;
    BondGraph bond_graph;  ///< Over body and bond slots. Bodies that are not dynamic are its anchors.
    BondGraph joint_graph; ///< Over body slots plus one, so that node 0 is the world.
    BodyId ground;

    std::vector<ArrivingInstance> arriving;
    std::deque<PendingCut> cuts;     ///< In order of arrival. Only the first is being worked on.
    std::deque<BodyId> projectiles;  ///< Oldest first.
    std::deque<DebrisRecord> debris; ///< Oldest first. Some may have been removed.
    std::size_t debris_count = 0;

    std::vector<damage::Pulse> pulses; ///< Of blasts: on their way, or still pushing.
    std::vector<VehicleBlast> vehicle_blasts;
    std::set<BodyId> bullets;     ///< See `damage::is_bullet`. Some may have been removed.
    std::vector<BodyId> tumbling; ///< See `BodyRecord::calm_from`. Some may have been removed.
    double holed_mass = 0;        ///< All that rounds have ground out of bodies.
    std::vector<Quake> quakes;
    Vec3 ground_offset;

    std::map<BodyId, SensorRecord> sensors;
    std::map<BodyId, bool> steered;          ///< Kinematic bodies with a target, and whether it is for the next step.
    std::map<std::uint64_t, Slot> networked; ///< By their network ids.

    EventBatch gathering; ///< For the next step to publish.
    EventBatch published;

    friend SPALL_FIELDS_EXCEPT(WorldState, (bond_graph, joint_graph, debris_count, networked), settings,
                               max_projectiles, cutting_per_step, debris_def, follower, followed, steps,
                               destructibles_added, unspent_time, awake_bodies, contacts, bodies, bonds, joints,
                               instances, vehicles, ground, arriving, cuts, projectiles, debris, gathering, published,
                               pulses, vehicle_blasts, bullets, quakes, ground_offset, sensors, steered, budget,
                               tumbling, holed_mass);
};

/// What the back end is to know of a body.
BodySetup setup_of(const BodyRecord& record, BodyMotion motion, Slot slot);

Status check_effort(double effort);
Status check_debris(const DebrisDef& debris);
Status check_budget(const Budget& budget);
Status check_settings(const WorldState& state);
Status check_ground_motion(const GroundMotion& motion);

/// Whether the back end may break an instance's bonds and crush its pieces. If not, a rule or a server decides.
inline bool breaks_under_load(const WorldState& state, const InstanceDef& def) {
    return def.breaks_under_load && !state.follower;
}
/// `instance` is null for what the user added singly.
inline bool breaks_under_load(const WorldState& state, InstanceId instance) {
    return breaks_under_load(state, instance ? state.instances[instance.index].blueprint->def : InstanceDef{});
}
inline bool is_breakable(const WorldState& state, Slot bond) {
    return breaks_under_load(state, state.bonds[bond].instance) &&
           (state.steps >= state.bodies[state.bond_graph.ends(bond)[0]].calm_from ||
            state.bonds[bond].plan->geometry->law.ductile);
}

} // namespace spall
