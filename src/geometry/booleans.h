// Set operations on solids, by winding number.
#pragma once

#include "geometry/indexing.h"
#include "geometry/solid.h"

#include <spall/result.h>

namespace spall {

/// Both are closed, free of overlaps, and have the same origin and scale. The result may have no faces.
/// Faces that come from `tool` keep their surfaces, and have the attributes that `solid` has.
Result<Solid> difference_of(Solid solid, const Solid& tool);
Result<Solid> intersection_of(Solid solid, const Solid& tool);

/// The faces that are connected by their points. Most groups are empty.
Groups bodies_of(const Solid& solid);

/// The same solid, measured from another origin in another unit.
Solid reframed(Solid solid, Vec3 origin, double scale);

/// Some of the faces alone, centred and scaled as a solid of their own.
Solid extracted(const Solid& solid, std::span<const std::uint32_t> faces);

} // namespace spall
