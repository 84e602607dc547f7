// The reader of each format. Each checks as it reads, keeps positions in doubles, and throws its faults.
#pragma once

#include "io/files/files.h"

namespace spall {

/// The default scene of a glTF or GLB file, and the asset that rides in it if there is one.
Model read_gltf(std::span<const std::uint8_t> bytes, const std::string& source, const ModelFolder& folder);
std::vector<NodeAnimation> read_gltf_animation(std::span<const std::uint8_t> bytes, const std::string& source,
                                               const ModelFolder& folder, const AnimationOptions& options);
/// What an FBX file of version 7 shows, in metres and with y up.
Model read_fbx(std::string_view bytes, const std::string& source, const ModelFolder& folder);
Model read_obj(std::string_view bytes, const std::string& source, const ModelFolder& folder);
Model read_ply(std::string_view bytes, const std::string& source, const ModelFolder& folder);
Model read_stl(std::string_view bytes, const std::string& source, const ModelFolder& folder);

} // namespace spall
