// Carries glTF materials through untouched.
//
// Surface::gltf holds a material's JSON, made independent of its file: each texture reference's "index" is replaced by
// the texture itself, with its sampler in place and with "source" an index into the appearance's images.
#pragma once

#include "io/gltf/gltf_file.h"
#include "text/json_writer.h"

#include <functional>
#include <set>

namespace spall {

/// One surface for each material, then one for primitives that have none. A texture that cannot be had is a warning.
Appearance read_appearance(GltfFile& file);

/// In the colour of a material.
Surface plain_surface(MaterialKind kind);
/// `Surface::gltf`, or what that would hold for a surface that did not come from glTF.
std::string material_text(const Surface& surface);
/// For another appearance, in which its images lie elsewhere.
Surface with_images_moved(Surface surface, const std::function<int(int)>& new_index);

/// As glass or ice, by KHR_materials_transmission, unless light passes through it already.
Surface as_transparent(Surface surface, MaterialKind kind);

/// The tables of a file being written.
struct MaterialTables {
    /// Returns the index of an entry in "textures" or "samplers", which is added unless an equal one is there.
    std::function<std::size_t(const std::string& table, const JsonObject& entry)> share;
    std::function<std::size_t(const Image&)> add_image;
    std::set<std::string>& extensions_used;
    std::set<std::string>& extensions_required;
};

struct WrittenMaterial {
    RawJson json;
    std::size_t uv_sets = 0; ///< How many its textures read.
};

WrittenMaterial write_surface(const Surface& surface, std::span<const Image> images, const MaterialTables& tables);

} // namespace spall
