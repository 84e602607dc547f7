// Makes a solid of any mesh.
#pragma once

#include "geometry/solid.h"

#include <spall/repair.h>
#include <spall/result.h>

namespace spall {

/// Where lids were sunk, in the solid's units.
struct Recesses {
    std::vector<TrianglePoints> reveals;
    double deepest = 0;
};

struct RepairedSolid {
    Solid solid;       ///< Closed, facing outwards, and free of overlaps.
    TriangleTree tree; ///< Of its faces.
    Repairs repairs;
    Recesses recesses;
};

/// `thickness` is in the mesh's units; 0 picks one. `Fill::building` is for a part of a building's skin: its open
/// shells are thickened, and its closed ones stay as they are. With a `model`, of which the mesh is all or a part, the
/// lids on its holes leave in sight what was seen of that through them.
Result<RepairedSolid> make_solid(const Mesh& mesh, Fill fill, double thickness, const Mesh* model = nullptr);

/// All that a building's skin encloses, also where its walls and roof are not joined.
Result<RepairedSolid> make_block(const Mesh& skin, bool has_recesses);

/// Whether `make_solid` takes this thickness for a mesh whose bounds have this diagonal.
Status check_thickness(double thickness, double diagonal);

} // namespace spall
