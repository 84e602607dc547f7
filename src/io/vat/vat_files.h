// A shot as rigid vertex animation textures. docs/delivery.md gives their layout.
#pragma once

#include "io/take/shot.h"

#include <spall/io.h>

namespace spall {

inline constexpr auto vat_file_names =
    std::to_array<std::string_view>({"mesh.glb", "position.exr", "rotation.exr", "vat.json"});

/// In the order of `vat_file_names`.
std::vector<OutputFile> vat_files(const Shot& shot);
/// Throws if this many pieces and frames do not fit into a texture.
void check_vat_size(std::size_t pieces, std::size_t frames);

} // namespace spall
