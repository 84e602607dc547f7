#pragma once

#include "io/files/files.h"

namespace spall {

/// The default scene of a glTF or GLB file, and the asset that rides in it if there is one.
Model read_gltf(std::span<const std::uint8_t> bytes, const std::string& source, const ModelFolder& folder);

} // namespace spall
