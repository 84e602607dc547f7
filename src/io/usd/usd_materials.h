// Turns glTF's materials into networks of UsdPreviewSurface.
#pragma once

#include "io/take/unique_names.h"
#include "io/usd/usda_text.h"
#include "text/json_reader.h"

#include <spall/io.h>

namespace spall::usd {

class Materials {
public:
    /// Textures go into `folder`.
    Materials(const Appearance& appearance, std::string folder, AnimationRecorder::Warn warn);

    /// The path of a surface's material. With `is_painted`, the mesh's `displayColor` stands for its base colour.
    std::string path_of(std::uint32_t surface, bool is_painted);
    /// Those that were asked for, as the children of /shot/materials.
    void write(Layer& layer);
    std::vector<OutputFile> textures() && { return std::move(textures_); }

private:
    class Network;
    /// Empty for an image that USD does not take.
    std::string file_of(std::size_t image);

    const Appearance& appearance_;
    std::string folder_;
    AnimationRecorder::Warn warn_;
    UniqueNames names_, file_names_;
    std::map<std::pair<std::uint32_t, bool>, std::string> materials_;
    std::map<std::size_t, std::string> files_;
    std::vector<OutputFile> textures_;
};

} // namespace spall::usd
