// Prepares a closed surface so that its faces either cross cleanly or miss each other.
#pragma once

#include "geometry/solid.h"

namespace spall {

/// Splits faces until each edge has exactly two and no two have the same corners. Returns each half-edge's twin.
std::vector<std::uint32_t> make_edges_simple(Solid& solid);

/// The solid's points on the exact grid, moved by less than a float can show. Each shell grows a little, so parts that
/// touch overlap, and the smaller grows more, so a decal wins over its wall. `shells` labels the faces.
std::vector<Vec3> perturbed_points(const Solid& solid, const SetLabels& shells, std::uint64_t attempt);

} // namespace spall
