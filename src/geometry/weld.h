// Reads a mesh into a `Solid`, which may still be open.
#pragma once

#include "geometry/solid.h"

#include <spall/result.h>

namespace spall {

/// Joins equal positions, and makes normals where they are missing. Fails, saying why, for a malformed mesh.
Result<Solid> weld(const Mesh& mesh);

/// The half-edges along each edge, whichever way they run.
Groups half_edges_by_edge(const Solid& solid);

} // namespace spall
