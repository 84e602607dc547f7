#include "io/fbx/fbx_materials.h"

#include "core/try.h"
#include "text/bad_input.h"
#include "text/base64.h"
#include "text/words.h"

#include <algorithm>

namespace spall::fbx {
namespace {

/// The properties that textures feed. Those of Maya and 3ds Max follow a prefix such as "3dsMax|main|".
constexpr auto slots = std::to_array<std::pair<std::string_view, MapKind>>({
    {"DiffuseColor", MapKind::colour},
    {"DiffuseTexture", MapKind::colour},
    {"baseColor", MapKind::colour},
    {"base_color_map", MapKind::colour},
    {"TEX_color_map", MapKind::colour},
    {"NormalMap", MapKind::normal},
    {"NormalTexture", MapKind::normal},
    {"norm_map", MapKind::normal},
    {"TEX_normal_map", MapKind::normal},
    {"Bump", MapKind::bump},
    {"bump_map", MapKind::bump},
    {"normalCamera", MapKind::bump},
    {"EmissiveColor", MapKind::emission},
    {"emissionColor", MapKind::emission},
    {"emit_color_map", MapKind::emission},
    {"TEX_emissive_map", MapKind::emission},
    {"SpecularColor", MapKind::specular},
    {"TransparentColor", MapKind::opacity},
    {"TransparencyFactor", MapKind::opacity},
    {"roughness_map", MapKind::roughness},
    {"specularRoughness", MapKind::roughness},
    {"TEX_roughness_map", MapKind::roughness},
    {"metalness", MapKind::metallic},
    {"metalness_map", MapKind::metallic},
    {"TEX_metallic_map", MapKind::metallic},
});

/// Of a texture or a video.
std::string texture_file_of(const Object& object) {
    for (const char* record : {"RelativeFilename", "FileName", "Filename"}) {
        if (!object[record].text().empty()) return to_utf8(object[record].text());
    }
    return {};
}

/// Text holds it as pieces of base64.
Result<Bytes> content_of(const Record& content) {
    if (content.value().type == 'R') return Bytes(content.text().begin(), content.text().end());
    Bytes bytes;
    for (const Value& piece : content.values) {
        SPALL_TRY_ASSIGN(const Bytes decoded, from_base64(piece.bytes));
        bytes.insert(bytes.end(), decoded.begin(), decoded.end());
    }
    return bytes;
}

} // namespace

Materials::Materials(const Objects& objects, const std::string& source, const ModelFolder& folder)
    : folder_(folder), builder_(source, folder) {
    for (const auto& [id, object] : objects) {
        if (object.kind() == "Video" && !object["Content"].text().empty())
            embedded_.emplace(texture_file_of(object), &object["Content"]);
    }
}

TextureMap Materials::map_of(const Object& texture, std::string_view second_uvs) const {
    std::string file = texture_file_of(texture);
    for (const Object* video : texture.children("Video")) {
        if (file.empty() || embedded_.contains(texture_file_of(*video))) file = texture_file_of(*video);
    }
    const Vec3 scale = texture.vector("Scaling", {1, 1, 1}), offset = texture.vector("Translation");
    return {.file = file,
            .read = [this,
                     file] { return embedded_.contains(file) ? content_of(*embedded_.at(file)) : folder_.read(file); },
            .scale = {scale.x, scale.y},
            .offset = {offset.x, offset.y},
            .clamped = {texture.number("WrapModeU", 0) == 1, texture.number("WrapModeV", 0) == 1},
            .uv_set = !second_uvs.empty() && texture.property("UVSet").text(4) == second_uvs ? 1 : 0};
}

ClassicMaterial Materials::describe(const Object& material, std::string_view second_uvs) const {
    const auto colour = [&](const std::string& name, double usual) {
        return material.vector(name + "Color", Vec3{1, 1, 1} * usual) * material.number(name + "Factor", 1);
    };
    ClassicMaterial made{.name = material.name(), .colour = colour("Diffuse", 0.8), .emission = colour("Emissive", 0)};
    const Vec3 clear = material.vector("TransparentColor") * material.number("TransparencyFactor", 0);
    made.opacity = material.number("Opacity", 1 - (clear.x + clear.y + clear.z) / 3);
    if (const double exponent = material.number("ShininessExponent", 0); exponent > 0)
        made.roughness = roughness_of_shininess(exponent, 100);

    for (const auto& [child, property] : material.links) {
        const std::vector<const Object*> textures =
            child->kind() == "Texture" ? std::vector{child} : child->children("Texture");
        const auto slot = std::ranges::find(slots, property.substr(property.rfind('|') + 1),
                                            &std::pair<std::string_view, MapKind>::first);
        for (const Object* texture : textures) {
            const TextureMap map = map_of(*texture, second_uvs);
            // One without a file is procedural, and exporters repeat the colour map as the ambient one.
            if (map.file.empty() || property == "AmbientColor") continue;
            if (slot == slots.end()) {
                builder_.leave_out(concat(in_quotes(map.file), ": glTF has no place for ", in_quotes(property)));
            } else if (made.maps.try_emplace(slot->second, map).first->second.file != map.file) {
                builder_.leave_out(concat(in_quotes(map.file), ": glTF has no layers of textures"));
            }
        }
    }
    return made;
}

std::uint32_t Materials::surface(const Object* material, std::string_view second_uvs, bool has_vertex_colours) {
    const auto [entry, added] =
        surfaces_.try_emplace({material, second_uvs, material == nullptr && has_vertex_colours});
    if (added)
        entry->second =
            builder_.add(material != nullptr ? describe(*material, second_uvs) : ClassicMaterial{.name = "default"},
                         has_vertex_colours);
    return entry->second;
}

} // namespace spall::fbx
