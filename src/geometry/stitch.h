// The repairs that change only which points the faces use.
#pragma once

#include "geometry/solid.h"

#include <spall/repair.h>

namespace spall {

/// Closes fine cracks, and drops faces that repeat another or have two corners at one point.
void stitch(Solid& solid, Repairs& repairs);

} // namespace spall
