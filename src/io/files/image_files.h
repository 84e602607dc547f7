// Writes PNG and OpenEXR. Rows run from the top.
#pragma once

#include <spall/bytes.h>

#include <array>
#include <span>

namespace spall {

/// From three bytes a texel.
Bytes rgb_png(std::span<const std::uint8_t> texels, std::uint32_t width);
/// Channels R, G, B and A of 32-bit floats, with lossless ZIP compression.
Bytes rgba_exr(std::span<const std::array<float, 4>> texels, std::uint32_t width);

} // namespace spall
