// What a world needs of a solver. The world checks all input and chooses the slots; a back end only simulates.
// Poses here are those of the centre of mass.
#pragma once

#include "asset/body_motion.h"
#include "collision/collision_shape.h"
#include "laws/bond_law.h"

#include <spall/world.h>

#include <memory>
#include <span>
#include <vector>

namespace spall {

/// How a body gives way under a contact.
struct Crushability {
    float strength = unlimited;    ///< Pa, on a flat. With a grain, it is that on the side.
    float end_strength = strength; ///< Along the grain.
    Vec3f grain;                   ///< In the body's axes: see `law::strength_along`.
    float spring_back = unlimited; ///< m/s: see `law::Crushing`.
    float radius = unlimited;      ///< Of the ball of its volume.
    float section = unlimited;     ///< A brittle or thin-walled body bears no more than its strength on this area.
    float depth = unlimited;       ///< At which a brittle one is crushed through.
};

struct BodySetup {
    Slot slot = 0;
    std::shared_ptr<const CollisionShape> shape;
    BodyMotion motion;
    Motion kind = Motion::dynamic;
    double mass = 0; ///< Ignored, like `inertia`, unless the body is dynamic.
    Mat3 inertia;    ///< In the body's axes.
    double friction = 0, restitution = 0, rolling_resistance = 0;
    double linear_damping = 0, angular_damping = 0;
    double youngs_modulus = 0;
    Crushability crushing;
    CollisionFilter filter;
    RotationLocks locks;      ///< Never on a bonded body.
    bool added_whole = false; ///< Or else it is a piece or a shard, whose touches are not reported.
};

/// A hull may stand for something round, but a box only tips, and loses nothing until it lands.
inline bool may_roll(const BodySetup& body) {
    const std::vector<Convex>& parts = body.shape->parts;
    return body.kind == Motion::dynamic && (parts.size() > 1 || parts.front().kind != ConvexKind::box);
}

/// Whether it is ductile.
inline bool may_flatten(const BodySetup& body) {
    return body.kind == Motion::dynamic && body.crushing.strength < unlimited && body.crushing.depth == unlimited;
}

/// Bonded bodies do not collide with each other.
struct BondSetup {
    Slot slot = 0;
    Slot a = 0, b = 0;
    std::shared_ptr<const BondGeometry> geometry; ///< Mostly the world's own, since it is the bulk of a bond.
};

/// The x axis of the two frames is the joint's axis. Lengths in `law` are resolved: no defaults are left.
/// Jointed bodies do not collide with each other, except across a distance joint or a spring.
struct JointSetup {
    Slot slot = 0;
    Slot a = 0, b = no_slot; ///< With no `b`, `frame_b` is in world coordinates.
    Pose frame_a, frame_b;
    JointLaw law;

    friend SPALL_FIELDS(JointSetup, slot, a, b, frame_a, frame_b, law);
};

/// A soft body that leans on a bonded one for a whole step. What gives way is pushed no faster than `speed`.
struct Press {
    BodyPush force;
    double speed = 0;
    double taken = 1; ///< The share of the step for which the body resisted.
};

struct StepSettings {
    Vec3 gravity;
    double dt = 0;
    double effort = 1;
    bool sleep = true;
    double hit_speed = 0.5; ///< Slower contacts are not reported.
    TaskSystem* tasks = nullptr;
    bool follower = false;   ///< No bond can break, so a back end may keep islands rigid, and find no loads.
    double work = unlimited; ///< As `Budget::work`, for `dt`.
    Vec3 focus;              ///< As `Budget::focus`.

    friend SPALL_FIELDS_EXCEPT(StepSettings, (tasks, follower, work, focus), gravity, dt, effort, sleep, hit_speed);
};

struct BreakRecord {
    Slot slot = 0;
    double force = 0;
};

struct HitRecord {
    Slot a = 0, b = 0;
    Vec3 point, normal; ///< The normal points from a to b.
    double speed = 0, impulse = 0;
};

/// As `BodyContact`.
struct ContactReading {
    Slot other = 0;
    Vec3 point, normal, force;
};

inline void add_to(StepReport& sum, const StepReport& step) {
    sum.work += step.work;
    sum.load_solves += step.load_solves;
    sum.unconverged_load_solves += step.unconverged_load_solves;
    sum.slices += step.slices;
    sum.substeps += step.substeps;
    sum.out_of_substeps = sum.out_of_substeps || step.out_of_substeps;
    sum.out_of_slices = sum.out_of_slices || step.out_of_slices;
    sum.cracks_waited = sum.cracks_waited || step.cracks_waited;
}

/// Each list is in a repeatable order.
struct StepRecords {
    std::vector<BreakRecord> broken_bonds;
    std::vector<Slot> broken_joints;
    std::vector<HitRecord> hits;
    std::vector<Touch> touches;      ///< Of the hits that `law::is_swift_hit` picks, in any order.
    std::vector<Slot> failed_bodies; ///< Their motion stopped being finite, or ran away; they are put back, at rest.
    std::vector<Slot> crushed_bodies;
    StepReport report;
    double least_work = 0; ///< What of the report's no budget could have saved, but by shedding debris.
    std::size_t awake_bodies = 0;
    std::size_t contacts = 0;
};

struct BondReading {
    BondVector load{}; ///< In the bond's frame on its first body.
    double bend = 0;
    float work = 0; ///< Spent on yielding or cracking it.
};

/// A box with rounded edges, swept from `from` along a unit `direction`. For an overlap, that and `reach` are zero.
struct Probe {
    Vec3 from, direction;
    double reach = 0;
    Vec3 half_size;
    double radius = 0;
    std::uint32_t mask = ~0U;
};

/// A body that a probe may meet, no sooner than at `distance`.
struct Candidate {
    std::size_t probe = 0;
    Slot body = 0;
    double distance = 0;
    Pose pose;
};

class BackendState {
public:
    virtual ~BackendState() = default;
};

struct SolverContents;
struct SolverSave;

class Backend {
public:
    virtual ~Backend() = default;
    virtual std::string_view name() const = 0;
    /// Whether its readings are of the last step. In a browser, a GPU's are some steps old.
    virtual bool is_prompt() const { return true; }
    /// Whether it reports its work, and heeds a budget of it.
    virtual bool counts_work() const { return false; }
    /// See `Budget::one_way`. Returns false if it was so already. Only if it `counts_work`.
    virtual bool make_one_way(Slot /*body*/) { return false; }

    /// A batch that fails adds nothing.
    virtual Status add_bodies(std::span<const BodySetup> bodies) = 0;
    virtual Status add_bonds(std::span<const BondSetup> bonds) = 0;
    virtual Status add_joints(std::span<const JointSetup> joints) = 0;
    /// Their bonds and joints have been removed already. Whatever rested on them wakes.
    virtual void remove_bodies(std::span<const Slot> slots) = 0;
    virtual void remove_bonds(std::span<const Slot> slots) = 0;
    virtual void remove_joints(std::span<const Slot> slots) = 0;
    /// A broken bond or joint keeps its slot until it is removed. These breaks are not recorded.
    virtual void break_bonds(std::span<const Slot> slots) = 0;
    virtual void break_joints(std::span<const Slot> slots) = 0;
    /// Changes strengths; the frames and the stiffness must stay the same.
    virtual void set_bond_law(Slot slot, std::shared_ptr<const BondGeometry> geometry) = 0;
    virtual void set_motor(Slot joint, const Motor& motor) = 0;
    /// Gives bodies another kind, filter, locks, mass or shape. Their poses and ties stay, and they wake.
    virtual void change_bodies(std::span<const BodySetup> bodies) = 0;
    /// Both act on all that is tied to a dynamic body.
    virtual void wake_body(Slot body) = 0;
    virtual void put_to_sleep(Slot body, const StepSettings& settings) = 0;

    /// Whatever is bonded to a dynamic body moves with it.
    virtual void set_motion(Slot body, const BodyMotion& motion) = 0;
    /// Forces act during the next step. Impulses show in `motion` at once, and load the bonds in the next step.
    virtual void apply_forces(std::span<const BodyPush> forces) = 0;
    virtual void apply_impulses(std::span<const BodyPush> impulses) = 0;
    /// One for each body at most. They must last until the next step, which sets `taken`.
    virtual void apply_presses(std::span<Press> presses) = 0;

    /// Brings newly bonded structures into equilibrium, and breaks nothing. `step` does this too, if it is due.
    virtual Status settle(const StepSettings& settings) = 0;
    /// Fills `records`, which arrives empty. A change of gravity wakes everything.
    virtual Status step(const StepSettings& settings, StepRecords& records) = 0;

    /// A back end may fetch these lazily from its device, so the first read after a step is not thread-safe.
    virtual BodyMotion motion(Slot body) const = 0;
    virtual Pose pose(Slot body) const { return motion(body).pose; }
    /// Says whose poses and readings will be asked for, so that one trip to a device can fetch them.
    virtual void expect_questions(std::span<const Slot> /*bodies*/, std::span<const Slot> /*bonds*/) const {}
    virtual bool asleep(Slot body) const = 0;
    virtual BondReading bond_reading(Slot bond) const = 0;
    virtual Load joint_load(Slot joint) const = 0;
    /// Those that touch, in any repeatable order. Only if it `is_prompt`.
    virtual std::vector<ContactReading> contacts(Slot body) const = 0;
    /// Every body that the last `step`, `settle` or `set_motion` may have moved.
    virtual std::span<const Slot> moved_bodies() const = 0;
    /// Lists, in the order of the probes, each body that an overlap may meet, or a sweep may meet first. A back end
    /// whose poses are on the host declines, and the world searches a tree of its own.
    virtual bool search(std::span<const Probe> /*probes*/, std::vector<Candidate>& /*found*/) const { return false; }

    virtual Result<std::shared_ptr<const BackendState>> snapshot() const = 0;
    /// Fails for another kind of back end's state.
    virtual Status restore(const BackendState& state) = 0;
    /// Adds what `motion` and `bond_reading` have not put into `save` already.
    virtual Status complete(SolverSave& save) const = 0;
    /// Replaces everything. If the warm state is of no use, it starts from the rest.
    virtual Result<Continuation> resume(const SolverContents& contents, const SolverSave& save) = 0;

    bool claimed = false; ///< Set by the one world that it serves.
};

std::shared_ptr<Backend> make_cpu_backend();

} // namespace spall
