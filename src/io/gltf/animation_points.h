#pragma once

#include "io/gltf/glb_builder.h"
#include "io/take/shot.h"

namespace spall {

/// Breaks, hits and dust, as point clouds. They get a scene of their own, so that players do not draw them.
void add_point_scene(GlbBuilder& builder, const Shot& shot);

} // namespace spall
