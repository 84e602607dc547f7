#pragma once

#include "io/files/files.h"

namespace spall {

/// Reads OBJ, STL, PLY or FBX, as `format` says in lower case.
Mesh read_with_assimp(std::string_view bytes, std::string_view format, const std::string& source,
                      const ModelFolder& folder);

} // namespace spall
