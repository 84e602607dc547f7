// The triangles of a box, as the corner codes that pieces.wgsl turns into positions.
#pragma once

#include <cstdint>
#include <vector>

namespace spall::render {

inline constexpr std::uint32_t sharp_box_indices = 36, bevelled_box_indices = 132;

/// A box with sharp edges, followed by one with its edges and corners cut off.
std::vector<std::uint16_t> box_indices();

} // namespace spall::render
