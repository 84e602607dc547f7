// What makes a shape valid, short of its hulls having volume.
#pragma once

#include <spall/mesh.h>
#include <spall/shape.h>

namespace spall {

/// The range of a shape's dimensions in metres, within which collision in floats is sound.
inline constexpr double least_shape_size = 1e-6;
inline constexpr double greatest_shape_size = 1e7;

/// Names the first fault.
Status check_shape(const Shape& shape);
/// That its arrays are equally long, and that each vertex of a triangle exists and is finite.
Status check_vertices(const Mesh& mesh);

/// Says which part of a compound is at fault.
Error in_part(std::size_t part, const Error& error);

/// Leaves out the vertices that no triangle uses. The mesh has passed `check_vertices`.
Bounds bounds_of_triangles(const Mesh& mesh);

} // namespace spall
