// The stages of the rule for destructible bodies, for crushing, pre-cut solids, cuts in the background and break logs.
#pragma once

#include "damage/rule.h"

namespace spall::damage {

/// Dents the body, or cuts it without changing it. There are no pieces if it holds.
Result<BodyCut> strike_at_once(Target& target, BodyId body, Blow blow);
/// Breaks it, unless it holds, and leaves the pieces moving as it was.
Status cut_in_place(Target& target, BodyId body, const Blow& blow);
bool is_pane(const Bounds& bounds);
/// Gives the pieces their parent's momentum, and at most `spare_energy` with which to fly apart.
Shatter launched(const Target& target, BodyId body, BodyCut cut, const Blow& blow, double spare_energy,
                 double hit_speed = unlimited);
/// Emits that, with all the energy that the cracks leave. The pieces take `motions` instead, if there is one for each.
Status shatter(Target& target, BodyId body, Result<BodyCut> cut, const Blow& blow,
               std::span<const BodyMotion> motions = {});

} // namespace spall::damage
