// Where a blow cracks a solid that was cut beforehand.
#pragma once

#include "damage/rule.h"

namespace spall::damage {

struct CrackLayout {
    std::vector<Slot> bonds;
    /// Each piece that is larger than the blow leaves any, and into how many cells it must break.
    std::vector<std::pair<Slot, int>> coarse_pieces;
};

/// Lays out the `count` cells that a destructible body would be cut into, and follows them along the nearest bonds.
/// `bounds` gives the solid's proportions, and `impact` is in the frame of its poses.
CrackLayout lay_out_cracks(const Target& target, const StruckSolid& solid, const Bounds& bounds, Vec3 impact,
                           int count);

} // namespace spall::damage
