// A shot as a GLB with one clip.
#pragma once

#include "io/take/shot.h"

namespace spall {

/// With a node for each track.
Bytes node_glb(const Shot& shot);
/// With one mesh, and a joint for each track.
Bytes skinned_glb(const Shot& shot);

} // namespace spall
