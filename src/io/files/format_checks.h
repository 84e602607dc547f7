// assimp reads past many faults in silence, trusts counts, and names no line. So each format is checked first, and
// handed on in a plain spelling. Faults are thrown.
#pragma once

#include "io/files/files.h"

namespace spall {

struct CheckedObj {
    /// The one material library that `geometry` names.
    static constexpr const char* library_name = "materials.mtl";
    std::string geometry;
    std::string library;
};

CheckedObj checked_obj(std::string_view bytes, const std::string& source, const ModelFolder& folder);
std::string checked_stl(std::string_view bytes, const std::string& source);
std::string checked_ply(std::string_view bytes, const std::string& source);
std::string checked_fbx(std::string_view bytes, const std::string& source);

} // namespace spall
