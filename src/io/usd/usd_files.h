// A shot as Universal Scene Description.
#pragma once

#include "io/take/shot.h"

#include <spall/io.h>

namespace spall {

/// The text layer, and after it its textures, in a folder that is named after it.
std::vector<OutputFile> usda_files(const Shot& shot, const std::filesystem::path& name,
                                   const AnimationRecorder::Warn& warn);
/// The first file is the root layer.
Bytes usdz_archive(const std::vector<OutputFile>& files);

} // namespace spall
