// The stages of `make_solid`, in their order. geometry/shells.h comes after `stitch`.
#pragma once

#include "geometry/shells.h"

#include <spall/result.h>

namespace spall {

/// Joins equal positions, and makes normals where they are missing. Fails, saying why, for a malformed mesh.
Result<Solid> weld(const Mesh& mesh);

/// The half-edges along each edge, whichever way they run.
Groups half_edges_by_edge(const Solid& solid);

/// Closes fine cracks, and drops faces that repeat another or have two corners at one point.
void stitch(Solid& solid, Repairs& repairs);

/// Triangles over the solid's own points that close every rim of the shell.
std::vector<Corners> cap_holes(const Solid& solid, const Shell& shell);

/// Caps or thickens each open shell, and turns those that are inside out. Faces that are in no shell are dropped.
/// `thickness` is in the solid's units; 0 picks one.
void close_shells(Solid& solid, const std::vector<Shell>& shells, Fill fill, double thickness, Repairs& repairs);

/// Splits faces until each edge has exactly two and no two have the same corners. Returns each half-edge's twin.
std::vector<std::uint32_t> make_edges_simple(Solid& solid);

/// The solid's points on the exact grid, moved by less than a float can show. Each shell grows a little, so parts that
/// touch overlap, and the smaller grows more, so a decal wins over its wall. `shells` labels the faces.
std::vector<Vec3> perturbed_points(const Solid& solid, const SetLabels& shells, std::uint64_t attempt);

/// Leaves the boundary of all that the surface winds round, either way. Shells that cross nothing are untouched.
/// With `least_winding`, which is 1 or more, it is the boundary of what it winds round at least so often.
/// Returns the tree of the resulting faces.
TriangleTree unite(Solid& solid, Repairs& repairs, std::optional<int> least_winding = {});

} // namespace spall
