// A palette's colours as an image that tiles, for files. It follows patterns.wgsl and surfaces.wgsl.
#pragma once

#include "looks/palettes.h"

#include <array>
#include <vector>

namespace spall {

/// The bricks, tiles or boards of one repeat of an image. Every other course is shifted by half a unit.
struct Courses {
    std::array<double, 2> unit; ///< Metres, along a course and across it.
    std::array<int, 2> count;

    double side(std::size_t axis) const { return unit[axis] * count[axis]; }
};

/// Without `coursed`, and for a style that has no courses, one unit with no joints.
Courses courses_of(const SurfaceUniform& look, bool coursed);

/// Square, in sRGB, with three bytes a texel. Its rows run up a wall, as the v of a patterned surface does.
struct PatternImage {
    std::uint32_t size = 0;
    std::vector<std::uint8_t> texels;
};

PatternImage bake_pattern(const SurfaceUniform& look, bool coursed);

} // namespace spall
