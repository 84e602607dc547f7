// Triangles for drawing and exporting shapes.
#pragma once

#include <spall/mesh.h>
#include <spall/shape.h>

namespace spall {

/// Closed for a solid, with normals and with UVs in metres. A plane becomes a square `plane_width` across.
/// Empty for a hull that spans no volume.
Mesh shape_mesh(const Shape& shape, double plane_width = 100);

} // namespace spall
