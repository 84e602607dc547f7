// The triangulated hull of points on an integer lattice, where every test is exact.
#pragma once

#include <spall/math.h>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace spall {

/// Coordinates lie in [0, lattice_size], so that triple products fit 64 bits.
inline constexpr std::int64_t lattice_size = 1 << 20;
using LatticePoint = Vector3<std::int64_t>;

struct HullTriangle {
    std::array<std::uint32_t, 3> corners;    ///< Indices of points, anticlockwise seen from outside.
    std::array<std::uint32_t, 3> neighbours; ///< Across the edge that starts at each corner.
};

/// Quickhull, farthest point first, from a right-handed tetrahedron. Points that stand out by no more than
/// the rounding to the lattice are left out.
std::vector<HullTriangle> lattice_hull(std::span<const LatticePoint> points, std::array<std::uint32_t, 4> tetrahedron,
                                       std::size_t max_vertices);

} // namespace spall
