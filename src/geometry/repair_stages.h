// The stages of `make_solid`, in their order. geometry/shells.h comes after `stitch`.
#pragma once

#include "geometry/repair.h"
#include "geometry/shells.h"

#include <spall/result.h>

namespace spall {

/// Joins equal positions, and makes normals where they are missing. Fails, saying why, for a malformed mesh.
Result<Solid> weld(const Mesh& mesh);

/// The half-edges along each edge, whichever way they run.
Groups half_edges_by_edge(const Solid& solid);

/// Closes fine cracks, and drops faces that repeat another or have two corners at one point.
void stitch(Solid& solid, Repairs& repairs);

/// Splits each open edge at the ends of others that lie on it, so that faces which are divided differently join.
void split_at_t_junctions(Solid& solid);

/// Triangles over the solid's own points that close every rim of the shell.
std::vector<Corners> cap_holes(const Solid& solid, const Shell& shell);

/// A run of a solid's faces: a shell's own, and then the lids on its holes.
struct CappedShell {
    std::uint32_t first = 0, first_lid = 0, end = 0;
    bool is_cavity = false;
};

/// Caps or thickens each open shell, and turns those that are inside out. Faces that are in no shell are dropped.
/// `thickness` is in the solid's units; 0 picks one. In a building, holes that other shells cover count for nothing.
std::vector<CappedShell> close_shells(Solid& solid, const std::vector<Shell>& shells, Fill fill, double thickness,
                                      bool is_building, Repairs& repairs);

/// Sinks each lid that hides faces of `model`, until they show. It reorders the faces.
Recesses sink_lids(Solid& solid, std::span<const CappedShell> shells, const Mesh& model);

/// For what is united more than once. Faces that lay in one plane leave clusters of points about as far apart as the
/// next union would move them, which would tangle them, and multiply them each time.
void collapse_tiny_edges(Solid& solid);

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
