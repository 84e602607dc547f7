// Everything that the CPU back end remembers between steps. A copy of it is a snapshot.
// A save holds it as warm state; state_checks.cpp checks each index in one that was read.
#pragma once

#include "collision/broad_phase.h"
#include "collision/narrow_phase.h"
#include "core/edge_lists.h"
#include "core/key_set.h"
#include "core/pool.h"
#include "dynamics/backend.h"
#include "laws/scalar.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

namespace spall::cpu {

/// Comes first in a body, so that it shares cache lines with the shape and the motion.
struct BodyStatus {
    Slot island = no_slot;        ///< None for a body without an intact bond.
    std::uint32_t pair_group = 0; ///< As the broad phase last heard it.
    float rest_time = 0;
    float hold_time = 0; ///< For which it stays awake, since a neighbour woke it.

    bool asleep = false;
    bool disturbed = false; ///< Something restless bears on it, however indirectly.
    bool round = false;     ///< Has a sphere or a capsule, whose contact points do not turn with it.
    bool listed = false;    ///< In `State::awake`.
    bool needs_pairing = false;
    bool met_wall = false; ///< Has been paired with a body that `is_wall`.
    bool met_mesh = false; ///< And that was a triangle mesh.
    bool one_way = false;  ///< See `Budget::one_way`. It has no bond and no joint.

    friend SPALL_FIELDS(BodyStatus, island, pair_group, rest_time, hold_time, asleep, disturbed, round, listed,
                        needs_pairing, met_wall, met_mesh, one_way);
};

struct Body : BodyStatus, BodySetup {
    Vec3 force, torque; ///< For the next step.

    Vec3f rest_shift, rest_turn; ///< Since `rest_time` began.
    float creeping_time = 0, last_speed = 0, lingering_time = 0;

    bool exists() const { return shape != nullptr; }
    bool dynamic() const { return kind == Motion::dynamic; }
    bool is_wall() const { return !dynamic() && shape->kind != ShapeKind::plane; }
    float roundness() const { return round ? shape->parts.front().radius : 0; }
    bool moving() const { return motion.velocity != Vec3{} || motion.angular_velocity != Vec3{}; }

    friend SPALL_OWN_FIELDS(Body, (BodyStatus, BodySetup), force, torque, rest_shift, rest_turn, creeping_time,
                            last_speed, lingering_time);
};

/// The part of a body that finding contacts reads.
inline constexpr std::size_t hot_body_bytes = sizeof(BodyStatus) + 24 + sizeof(BodyMotion);

/// What a bond remembers of having been live.
struct BondHistory {
    BondVector plastic{};       ///< The strain that it would keep if unloaded.
    std::array<float, 6> lag{}; ///< Of its Kelvin element's load behind its own.
    float work = 0;             ///< Spent on yielding or cracking.

    friend SPALL_FIELDS(BondHistory, plastic, lag, work);
};
inline constexpr BondHistory no_history;

struct Bond : BondSetup {
    BondVector load{};
    std::shared_ptr<const BondHistory> past; ///< Most bonds never need one. Copied before a change, if it is shared.
    bool intact = false;

    const BondHistory& history() const { return past ? *past : no_history; }
    void set_history(const BondHistory& history) {
        if (past.use_count() == 1) {
            const_cast<BondHistory&>(*past) = history;
        } else {
            past = std::make_shared<BondHistory>(history);
        }
    }

    friend SPALL_OWN_FIELDS(Bond, (BondSetup), load, past, intact);
};

struct Joint : JointSetup {
    Vec3 force, torque; ///< On A, at the end of the last substep.
    Load reading;       ///< The mean over the last step.
    double angle = 0;   ///< Of a hinge or a twist, counting whole turns.
    bool intact = false;

    friend SPALL_OWN_FIELDS(Joint, (JointSetup), force, torque, reading, angle, intact);
};

/// The dynamic bodies that intact bonds hold together.
///
/// While it is *live*, each piece moves by itself in the motion solve, and its bonds can yield and break. Otherwise a
/// free island is a *lump*, one rigid body, and an anchored one *stands*: to others it is immovable.
struct Island {
    std::vector<Slot> bodies; ///< Ascending.
    std::vector<Slot> bonds;
    double mass = 0;
    double break_energy = unlimited;  ///< The least that breaks or bends any bond of a size that matters.
    float rate = 0;                   ///< The substeps a second that its bonds need while it is live.
    float live_time = 0;              ///< What is left.
    std::uint32_t unsolved_ticks = 0; ///< For which the budget has put off its load solve.
    bool anchored = false;            ///< Bonded to a fixed or kinematic body.
    bool jointed = false;
    bool rigid_in_hits = true; ///< As all its bonds are.
    /// At its last load solve it stood, far from breaking, and bore little but itself: see islands/nudges.h.
    bool has_reserve = false;
    bool waiting = false; ///< The budget has kept it from going live, and it keeps its place in the queue.

    bool small() const { return bonds.size() <= law::small_island; }
    /// Joints load a lump in ways that only its true stiffness can share out.
    bool live() const { return live_time > 0 || (jointed && small()); }
    bool lumped() const { return !anchored && !live(); }
    bool standing() const { return anchored && !live(); }

    friend SPALL_FIELDS(Island, bodies, bonds, mass, break_energy, rate, live_time, unsolved_ticks, anchored, jointed,
                        rigid_in_hits, has_reserve, waiting);
};

struct ContactPoint {
    Vec3f anchor; ///< In B's frame.
    float found_gap = 0;
    Vec3f arm; ///< From B's centre, in world axes, now.
    float gap = 0;
    std::uint32_t feature = 0;
    float force = 0; ///< At the end of the last substep.
    float crept = 0; ///< What its Kelvin element holds: the force, smoothed over 25 ms.

    friend SPALL_FIELDS(ContactPoint, anchor, found_gap, arm, gap, feature, force, crept);
};

/// One manifold, with the forces that act on B.
struct Contact {
    Slot a = 0, b = 0;
    Slot next = no_slot; ///< Of the same pair.
    std::uint32_t key = 0;
    std::uint32_t count = 0;
    Vec3f local_normal; ///< In A's frame.
    Vec3f normal;
    Vec3f lead; ///< How far B moves relative to A before they touch, if the pair was swept.
    Vec3f friction_force;
    Vec3f friction_torque;    ///< Against twisting and rolling, about the centre of pressure.
    float dent = 0;           ///< The overlap that crushing has made, which is not pushed out.
    float sleeping_force = 0; ///< What it carried as one of its bodies fell asleep.
    float rate = 0;           ///< One over the substep in which its forces were found.
    std::array<ContactPoint, 4> points;

    std::span<ContactPoint> used() { return {points.data(), count}; }
    std::span<const ContactPoint> used() const { return {points.data(), count}; }
    float force() const { return points[0].force + points[1].force + points[2].force + points[3].force; }
    float crept() const { return points[0].crept + points[1].crept + points[2].crept + points[3].crept; }

    friend SPALL_FIELDS(Contact, a, b, next, key, count, local_normal, normal, lead, friction_force, friction_torque,
                        dent, sleeping_force, rate, points);
};

/// A contact and its two ends: bodies, or the solver bodies that they belong to.
struct ContactEdge {
    Slot contact;
    std::uint32_t a, b;
};

/// Two bodies whose bounds overlap.
struct Pair {
    Slot a = no_slot, b = no_slot; ///< A fixed or kinematic body is A.
    Slot first_contact = no_slot;
    PairCache cache;
    /// B's pose in A's frame when the contacts were found, and how wide a gap was searched.
    Vec3 found_offset;
    Quatf found_rotation;
    float found_margin = 0;
    float recycling_reach = 0; ///< How far its bodies may shift from there before its contacts are found again.
    bool listed = false;       ///< In `State::awake_pairs`.
    bool several = false;      ///< Has more than one contact.

    friend SPALL_FIELDS(Pair, a, b, first_contact, cache, found_offset, found_rotation, found_margin, recycling_reach,
                        listed, several);
};

/// A change of velocity.
struct Kick {
    Slot slot = 0;
    Vec3 velocity, spin;

    friend SPALL_FIELDS(Kick, slot, velocity, spin);
};

/// The outside load on a piece of an island that `has_reserve`.
struct Nudge {
    BondVector load{};
    std::optional<BondVector> judged; ///< The one that its island's loads answer to, if that is known.
    float waited = 0;                 ///< Since the two began to differ.
    bool fresh = true;                ///< It has been nudged since the last tick.

    friend SPALL_FIELDS(Nudge, load, judged, waited, fresh);
};

struct State final : BackendState {
    std::vector<Body> bodies;
    std::vector<Bond> bonds;
    std::vector<Joint> joints;
    EdgeLists bonds_of, joints_of, pairs_of;
    Pool<Island> islands;
    std::vector<Slot> regroup_from; ///< Bodies whose bonds or joints have changed.
    std::vector<Slot> newly_bonded;

    std::vector<Slot> planes;
    BroadPhase broad_phase;
    Pool<Pair> pairs;
    KeySet pair_keys;
    Pool<Contact> contacts;
    std::vector<Slot> unpaired; ///< Bodies whose pairs must be looked for again.

    std::vector<Slot> awake; ///< Dynamic bodies, and kinematic ones that move.
    std::vector<Slot> awake_pairs;
    std::size_t sleepers = 0;

    /// Impulses on bonded bodies, which the next step delivers, and the velocities that stand in for them until then.
    std::vector<BodyPush> impulses;
    std::vector<Kick> shown_kicks;
    std::map<Slot, Nudge> nudges;
    Vec3 gravity;
    bool crowded = false; ///< Some pairs were left out at the last search: see contacts/crowds.h.

    const Island* island_of(Slot body) const {
        return bodies[body].island == no_slot ? nullptr : &islands[bodies[body].island];
    }

    friend SPALL_FIELDS_EXCEPT(State, (bonds_of, joints_of, pairs_of, broad_phase, pair_keys), bodies, bonds, joints,
                               islands, regroup_from, newly_bonded, planes, pairs, contacts, unpaired, awake,
                               awake_pairs, sleepers, impulses, shown_kicks, nudges, gravity, crowded);
};

} // namespace spall::cpu
