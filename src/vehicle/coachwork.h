// What a vehicle looks like: its points' outside, rounded off, with arches, windows and lamps; or else a user's mesh.
#pragma once

#include "vehicle/facets.h"

namespace spall::soft {

/// How far the paint stands out from the body's points. Doors and lids lie within that.
inline constexpr double paint_offset = 0.06;

/// Not yet bound to the points.
std::vector<Skin> make_skins(const VehicleModel& model);
/// The design's own skin, stretched over the points. What looks like a wheel goes to the nearest wheel.
Facets fitted_skin(const VehicleModel& model);
/// The outside of a part or, for part 0, of the whole body. `roundness` runs from 0 to 1.
Facets rounded_outside(const VehicleModel& model, Index part, double roundness, double offset);

} // namespace spall::soft
