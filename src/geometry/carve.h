// Takes small convex bites out of a mesh, for drawing. The mesh may be open, and the result has T-junctions.
#pragma once

#include "geometry/polyhedron.h"

#include <spall/mesh.h>

#include <optional>

namespace spall {

/// Where a line passes through a mesh's surface.
struct Crossing {
    double distance = 0;
    Vec3 normal; ///< Unit and outward, so it is against the line where that goes in.
};

/// Along the whole line, behind `from` too, by rising distance. Details do not count.
std::vector<Crossing> crossings(const Mesh& mesh, Vec3 from, Vec3 direction);

/// Removes what lies in `bite`, and gives the hollow faces wherever the mesh is closed around it. Returns the volume
/// that was lost, or nothing if the mesh is as it was.
std::optional<double> carve(Mesh& mesh, const Polyhedron& bite);

/// Adds what of each convex polygon lies within the solid, as a crack: two faces back to back.
void add_cracks(Mesh& mesh, std::span<const std::vector<Vec3>> sheets);

double enclosed_volume(const Mesh& mesh);

} // namespace spall
