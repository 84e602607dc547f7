// Choosing among a mesh's vertices.
#pragma once

#include <spall/mesh.h>

#include <span>

namespace spall {

/// Replaces the vertices by these of them, and leaves the triangles to the caller.
void select_vertices(Mesh& mesh, std::span<const std::uint32_t> vertices);

/// A vertex that is used by no triangle would widen the model's bounds.
void drop_unused_vertices(Mesh& mesh);

} // namespace spall
