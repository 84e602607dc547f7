// What makes a shape valid, short of its hulls having volume.
#pragma once

#include <spall/shape.h>

namespace spall {

/// The range of a shape's dimensions in metres, within which collision in floats is sound.
inline constexpr double least_shape_size = 1e-6;
inline constexpr double greatest_shape_size = 1e7;

/// Names the first fault.
Status check_shape(const Shape& shape);

/// Says which part of a compound is at fault.
Error in_part(std::size_t part, const Error& error);

} // namespace spall
