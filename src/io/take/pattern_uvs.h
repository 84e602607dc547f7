// Texture coordinates that lay a generated pattern as the preview does: in metres, with v up a wall.
#pragma once

#include "io/take/take.h"
#include "looks/palettes.h"

namespace spall {

/// How a shape without a mesh carries its pattern. Shapes that are equal, and equal in this, can share a mesh.
struct PatternPlace {
    PatternPlace(const Track& track, const SurfaceUniform& look);

    Vec3 grain, up;
    Vec3 origin;               ///< Only for brickwork that runs on from piece to piece.
    std::uint32_t variant = 0; ///< Chooses a brick, tile or board.
    bool is_one_brick = false;
};

/// A brick gets one brick of the image on each face, and tiles and boards fit each face whole.
Mesh patterned_shape_mesh(const Shape& shape, const SurfaceUniform& look, const PatternPlace& place);

/// Projects the pattern on the chosen surfaces along the nearest axis, as `second_uvs`.
void project_pattern(Mesh& mesh, const std::vector<bool>& chosen, Vec3 origin, Vec3 grain);

} // namespace spall
