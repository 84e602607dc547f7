// Makes a solid of any mesh.
#pragma once

#include "geometry/solid.h"

#include <spall/repair.h>
#include <spall/result.h>

namespace spall {

struct RepairedSolid {
    Solid solid;       ///< Closed, facing outwards, and free of overlaps.
    TriangleTree tree; ///< Of its faces.
    Repairs repairs;
};

/// `thickness` is in the mesh's units; 0 picks one. `Fill::building` is for a part of a building's skin: its open
/// shells are thickened, and its closed ones stay as they are.
Result<RepairedSolid> make_solid(const Mesh& mesh, Fill fill, double thickness);

/// Whether `make_solid` takes this thickness for a mesh whose bounds have this diagonal.
Status check_thickness(double thickness, double diagonal);

} // namespace spall
