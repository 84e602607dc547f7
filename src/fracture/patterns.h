// Where each pattern puts its cells.
#pragma once

#include "fracture/cut.h"

#include <spall/fracture.h>

namespace spall {

/// The unit direction of the grain that the pieces get, or zero.
Vec3 grain_of(const Solid& solid, const FractureDef& def);

/// `tree` holds the solid's faces.
CellLayout lay_out_cells(const Solid& solid, const TriangleTree& tree, const FractureDef& def);

} // namespace spall
