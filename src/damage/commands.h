// Every way in which something breaks. The rules, the back end, the user's calls and a server's break log all emit
// these. world/commands.cpp alone carries them out, and writes the events and the break log as it does.
#pragma once

#include "damage/bond_plan.h"
#include "damage/destructible.h"
#include "damage/holes.h"

namespace spall::damage {

/// Those that are broken already are skipped.
struct BreakBonds {
    std::span<const Slot> bonds;
    /// If the back end has broken them in its step, the force that each carried. Otherwise empty.
    std::span<const double> forces;
};

struct BreakJoint {
    Slot joint = 0;
    bool by_backend = false;
};

struct WeakenBond {
    Slot bond = 0;
    std::shared_ptr<const BondPlan> plan;
};

struct Dent {
    Blow blow;
    std::shared_ptr<const Destructible> dented;
    DentEvent event;
};

/// Replaces a destructible body with the pieces of `cut`, which have their poses and velocities.
struct Shatter {
    BodyId body;
    Blow blow;
    BodyCut cut;
    bool crushed = false;
};

/// Cuts it on another thread. A `Shatter` follows some steps later.
struct StartCut {
    BodyId body;
    Blow blow;
    CutOrder order;
};

struct TurnToDust {
    std::span<const Slot> bodies; ///< In rising order.
};

struct CutHoles {
    Slot body = 0;
    std::span<const Cavity> cavities; ///< In the frame of its shape.
};

using Command = std::variant<BreakBonds, BreakJoint, WeakenBond, Dent, Shatter, StartCut, TurnToDust, CutHoles>;

} // namespace spall::damage
