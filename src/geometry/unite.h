// Removes overlaps from a closed surface.
#pragma once

#include "geometry/solid.h"

#include <spall/repair.h>

namespace spall {

/// Leaves the boundary of all that the surface winds round, either way. Shells that cross nothing are untouched.
/// Returns the tree of the resulting faces.
TriangleTree unite(Solid& solid, Repairs& repairs);

} // namespace spall
