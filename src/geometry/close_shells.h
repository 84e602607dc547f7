// Decides what each shell encloses, and closes it.
#pragma once

#include "geometry/shells.h"

namespace spall {

/// Caps or thickens each open shell, and turns those that are inside out. Faces that are in no shell are dropped.
/// `thickness` is in the solid's units; 0 picks one.
void close_shells(Solid& solid, const std::vector<Shell>& shells, Fill fill, double thickness, Repairs& repairs);

} // namespace spall
