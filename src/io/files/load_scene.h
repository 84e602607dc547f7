// The files that a scene names.
#pragma once

#include <spall/io.h>

namespace spall {

/// Options under which a scene reads its files from disk, relative to `folder`.
SceneOptions files_in(const std::filesystem::path& folder, const LoadOptions& options);

} // namespace spall
