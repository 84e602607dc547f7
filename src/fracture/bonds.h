// Bonds between the pieces of a cut.
#pragma once

#include "fracture/fragments.h"

#include <spall/asset.h>

namespace spall {

/// One for each pair of pieces that share walls, in the solid's coordinates.
std::vector<Bond> bond_across_walls(const Cut& cut, const Partition& partition);

/// Bonds each separate part to what is nearest, until all pieces are connected. Returns how many parts it joined on.
int attach_loose_parts(const Cut& cut, const Partition& partition, std::vector<Bond>& bonds);

} // namespace spall
