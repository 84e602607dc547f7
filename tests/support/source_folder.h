#pragma once

#include <cstdlib>
#include <filesystem>

namespace spall {

inline std::filesystem::path source_folder() {
    const char* folder = std::getenv("SPALL_SOURCE_DIR");
    return folder != nullptr ? folder : ".";
}

} // namespace spall
