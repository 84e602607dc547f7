// Gives a take's tracks the meshes and materials that are written.
#pragma once

#include "io/take/take.h"

namespace spall {

/// Fills in each track's `shapes`, and returns the one appearance that they share. In it each surface has a name of
/// its own and its `gltf` text, glass is clear, and what the preview draws with a pattern has that as a texture.
std::shared_ptr<const Appearance> texture_tracks(std::span<Track> tracks, bool textures_fresh_faces);

} // namespace spall
