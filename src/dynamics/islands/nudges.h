// Light loads on heavy structures. A standing island that has strength in reserve sleeps through them, since it is
// immovable to others either way. The pieces that they act on are watched, and once those loads have changed the
// island is *reviewed*: solved statically, in its sleep. It wakes only if that finds the change to matter.
#pragma once

#include "dynamics/motion/pushes.h"
#include "dynamics/state.h"

namespace spall::cpu {

/// Call it before the load on a body changes. Returns false, and does nothing, unless its island has a reserve.
bool nudge(State& state, Slot body);
/// The same, but wakes any other body.
void nudge_or_wake(State& state, Slot body);

/// Once in each tick. Returns the sleeping islands that are to be reviewed, and takes their present loads as judged.
std::vector<Slot> islands_to_review(State& state, std::span<const Push> pushes, double dt);

} // namespace spall::cpu
