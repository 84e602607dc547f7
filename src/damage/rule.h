// The one interface of the rules that decide what breaks. A rule is told of a cause, reads the world through a
// `Target`, and emits commands. The rule of true loads is part of the step, so the back end emits its commands.
#pragma once

#include "asset/bond_graph.h"
#include "core/algebra.h"
#include "damage/commands.h"
#include "damage/pulse.h"

namespace spall::damage {

/// A piece's place in the integrity graph of its instance.
struct IntegrityNode {
    IntegrityGraph* graph = nullptr; ///< Null if it has none.
    std::uint32_t piece = 0;
    std::span<const BondId> bonds; ///< By their index in the graph.
};

/// A world, as the layers above it see it.
class Target {
public:
    /// Carries it out at once, so that the next decision sees the result.
    virtual Status emit(Command command) = 0;
    /// These two let a rule correct a collision that the step resolved as though nothing broke.
    virtual void push(Slot body, Vec3 point, Vec3 impulse) = 0;
    virtual void set_motion(Slot body, const BodyMotion& motion) = 0;

    virtual bool contains(BodyId body) const = 0;
    virtual BodyId id(Slot body) const = 0;
    virtual const BodyType& type(Slot body) const = 0;
    /// What other bodies meet of it: its type's shape, but for its wide holes.
    virtual const CollisionShape& shape(Slot body) const = 0;
    virtual BodyMotion motion(Slot body) const = 0;
    /// Null for any other kind of body.
    virtual std::shared_ptr<const Destructible> destructible(Slot body) const = 0;
    /// Makes a piece of an instance destructible. Returns whether the body now is.
    virtual bool make_breakable(Slot body) = 0;
    /// Null for a body that no round has cut.
    virtual std::shared_ptr<const Holes> holes(Slot body) const = 0;
    virtual IntegrityNode integrity(Slot body) = 0;
    /// Whether it is a shard, or a piece of an instance that breaks under load.
    virtual bool may_turn_to_dust(Slot body) const = 0;
    /// Into how many it may break now.
    virtual std::size_t room_for_pieces(Slot body) const = 0;
    virtual RecentCuts& recent_cuts() = 0;
    virtual bool is_jointed(Slot body) const = 0;
    /// Whether the user keeps it still and whole for now.
    virtual bool is_held(Slot body) const = 0;
    /// In rising order, each body that may reach into `bounds`.
    virtual std::vector<Slot> bodies_near(const Bounds& bounds) const = 0;
    /// A ray, or the sweep of a ball.
    virtual std::optional<RayHit> cast(const Ray& ray, double radius) const = 0;

    virtual const BondGraph& bond_graph() const = 0;
    virtual const BondPlan& bond(Slot bond) const = 0;
    /// The whole islands that hold one of `bodies` and are bonded to nothing fixed.
    virtual std::vector<PartSearch::Part> free_islands(std::span<const Slot> bodies) = 0;

    struct Settings {
        double dt = 0;
        TaskSystem* tasks = nullptr;
        bool cuts_in_background = false;
        bool follower = false;
    };
    virtual Settings settings() const = 0;

protected:
    ~Target() = default;
};

inline bool is_loose(const Target& target, Slot body) {
    return target.type(body).dynamic() && !target.bond_graph().holds(body) && !target.is_jointed(body);
}

class Touches;

/// Two bodies met in the last step. There is a hit for each pair of their parts that touched.
struct Collision {
    std::span<const HitEvent> hits;
    Touches* touches = nullptr;
};

/// Something met an object that was cut from one solid in the last step, or else it is about to be pushed.
struct StruckSolid {
    std::span<const Slot> pieces, bonds; ///< In rising order, as they hung together before that step.
    std::span<const Pose> poses;         ///< Of the pieces, in any one frame, before anything broke.
    std::span<const HitEvent> hits;      ///< Each has a piece as its second body.
    std::span<const Pulse> pulses;       ///< The rule delivers those on the pieces that it makes destructible.
    Touches* touches = nullptr;          ///< With hits.

    std::size_t index_of(Slot piece) const {
        return std::size_t(std::ranges::lower_bound(pieces, piece) - pieces.begin());
    }
};

/// An impulse on one body, from the user, a blast, a round or a vehicle.
struct Impact {
    BodyId body;
    Vec3 point, impulse;
    /// Given if a contact delivers the impulse. Otherwise the caller does, after the rules, if the body is still there.
    std::optional<double> contact_energy;
    /// What strains the body, if that is not the kinetic energy that the impulse gives it.
    std::optional<double> energy;
};

/// The back end has squeezed these to half their thickness. In rising order; some may be gone.
struct CrushedBodies {
    std::span<const BodyId> bodies;
};

/// It has just broken, or is being removed.
struct CutBond {
    Slot bond = 0;
};

/// A load has broken one of the bonds of an instance's piece, in the last step.
struct TornPiece {
    BodyId body;
    Vec3 point; ///< In the frame of its centre of mass.
};

using Cause = std::variant<Collision, StruckSolid, Impact, CrushedBodies, CutBond, TornPiece>;

/// Each has a file of its name, and ignores the causes and the bodies that are not its own.
Status integrity_rule(Target& target, const Cause& cause);
Status blow_rule(Target& target, const Cause& cause);
Status solid_rule(Target& target, const Cause& cause);
Status crush_rule(Target& target, const Cause& cause);
Status griffith_rule(Target& target, const Cause& cause);

/// Asks every rule in turn. A follower asks none, since its server's log brings the commands.
inline Status judge(Target& target, const Cause& cause) {
    Status outcome;
    if (target.settings().follower) return outcome;
    for (const auto rule : {integrity_rule, blow_rule, solid_rule, crush_rule, griffith_rule}) {
        if (Status status = rule(target, cause); !status) outcome = std::move(status);
    }
    return outcome;
}

/// Judges an impact that no contact delivers, and then pushes the body, if it is still there.
inline Status apply_impact(Target& target, const Impact& impact) {
    Status status = judge(target, impact);
    if (status && target.contains(impact.body)) target.push(impact.body.index, impact.point, impact.impulse);
    return status;
}

} // namespace spall::damage
