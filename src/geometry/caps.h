// Lids for the holes in a shell.
#pragma once

#include "geometry/shells.h"

namespace spall {

/// Triangles over the solid's own points that close every rim of the shell.
std::vector<Corners> cap_holes(const Solid& solid, const Shell& shell);

} // namespace spall
