// The meshes of a shot's tracks, in a GLB. With `compact`, they lack the vertex data that changes no pixel.
#pragma once

#include "io/gltf/glb_builder.h"
#include "io/take/take.h"

namespace spall {

/// Its shapes after the first are morph targets.
std::size_t add_track_mesh(GlbBuilder& builder, const Track& track, bool compact);

/// Adds to the attributes of a primitive whose vertices belong to these tracks.
using OwnerAttributes = std::function<void(JsonObject& attributes, std::span<const std::uint32_t> owners)>;

/// All the tracks where they first appear, with a primitive for each material. `both_uv_sets` fills in any that it
/// lacks.
std::size_t add_merged_mesh(GlbBuilder& builder, std::span<const Track* const> tracks, bool compact, bool both_uv_sets,
                            const OwnerAttributes& add_owners);

} // namespace spall
