#pragma once

#include "io/gltf/glb_builder.h"
#include "io/take/shot.h"

namespace spall {

/// The clip named "simulation". The tracks must be the file's first nodes, in this order.
void add_clip(GlbBuilder& builder, const Shot& shot, std::span<const Track* const> tracks);

} // namespace spall
