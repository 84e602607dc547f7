// Rounds through a vehicle's windows and bodywork.
#pragma once

#include "damage/shot.h"
#include "vehicle/damage.h"

namespace spall::soft {

/// Adds those that the round's line crosses.
void add_sheets(const Vehicle& vehicle, VehicleId id, const ShotDef& def, std::vector<damage::Sheet>& sheets);
/// A window, being of toughened glass, shatters.
void take_round(Vehicle& vehicle, const damage::Sheet& sheet, Vec3 point, Vec3 impulse, EventList& events);

} // namespace spall::soft
