// Bumps on fresh faces.
#pragma once

#include "fracture/fragments.h"

namespace spall {

/// Refines each wall between two pieces and moves its inner points by up to `height`, in the solid's units. Both pieces
/// use the same wall, so they still fit. The bumps flatten towards a wall's rim and the solid's `surface`.
void roughen(Cut& cut, const Partition& partition, const TriangleTree& surface, double height, std::uint64_t seed);

} // namespace spall
