#include "io/models/classic_materials.h"

#include "core/algebra.h"
#include "io/files/mesh_assembly.h"
#include "text/bad_input.h"
#include "text/words.h"

namespace spall {
namespace {

/// By the colour type in a PNG's first chunk, or the number of components in a JPEG's frame header.
bool is_greyscale(const Image& image) {
    const Bytes& bytes = *image.bytes;
    if (image.mime_type == "image/png") return bytes.size() > 25 && (bytes[25] == 0 || bytes[25] == 4);
    if (image.mime_type != "image/jpeg") return false;
    for (std::size_t at = 2; at + 9 < bytes.size(); at += 2 + bytes[at + 2] * 256U + bytes[at + 3]) {
        if (bytes[at + 1] >= 0xC0 && bytes[at + 1] <= 0xC2) return bytes[at + 9] == 1;
    }
    return false;
}

bool is_transformed(const TextureMap& map) {
    return map.scale != TextureMap{}.scale || map.offset != TextureMap{}.offset;
}

/// In the form of Surface::gltf; see gltf_materials.h.
JsonObject reference_to(const TextureMap& map, int image) {
    constexpr int clamp_to_edge = 33071;
    JsonObject reference, texture, sampler;
    if (map.clamped[0]) sampler.add("wrapS", clamp_to_edge);
    if (map.clamped[1]) sampler.add("wrapT", clamp_to_edge);
    reference.add("index", texture.add("source", image).add_any("sampler", sampler))
        .add_unless("texCoord", map.uv_set, 0);
    if (!is_transformed(map)) return reference;
    // With v flipped on both sides, s v + o becomes s v + (1 - s - o).
    JsonObject transform;
    transform.add("offset", JsonArray(std::array{map.offset[0], 1 - map.scale[1] - map.offset[1]}));
    transform.add("scale", JsonArray(map.scale));
    return reference.add("extensions", JsonObject().add("KHR_texture_transform", transform));
}

double as_share(double value) { return value > 0 ? std::min(value, 1.0) : 0; }

/// Whether a Surface's own members say all, which leaves a program free to change them.
bool is_plain_material(const ClassicMaterial& material, const std::map<MapKind, int>& images) {
    const auto is_plain_map = [&](const auto& entry) {
        const TextureMap& map = material.maps.at(entry.first);
        return entry.first != MapKind::emission && entry.first != MapKind::specular &&
               entry.first != MapKind::opacity && !is_transformed(map) && !map.clamped[0] && !map.clamped[1] &&
               map.strength == 1 && map.uv_set == 0;
    };
    return material.emission.value_or(Vec3{}) == Vec3{} && material.clearcoat <= 0 && material.sheen <= 0 &&
           std::ranges::all_of(images, is_plain_map);
}

std::string gltf_of(const Surface& surface, const ClassicMaterial& material, const std::map<MapKind, int>& images) {
    const auto add_map = [&](JsonObject& object, std::string_view key, MapKind kind) {
        if (!images.contains(kind)) return;
        const TextureMap& map = material.maps.at(kind);
        JsonObject reference = reference_to(map, images.at(kind));
        object.add(key, key == "normalTexture" ? reference.add_unless("scale", map.strength, 1.0) : reference);
    };
    JsonObject json, metal, extensions, specular;
    metal.add("baseColorFactor", JsonArray(surface.base_colour));
    metal.add("metallicFactor", surface.metallic).add("roughnessFactor", surface.roughness);
    add_map(metal, "baseColorTexture", MapKind::colour);
    add_map(metal, "metallicRoughnessTexture", MapKind::roughness);
    json.add_any("name", surface.name).add("pbrMetallicRoughness", metal);
    add_map(json, "normalTexture", images.contains(MapKind::normal) ? MapKind::normal : MapKind::bump);
    if (surface.base_colour[3] < 1 || images.contains(MapKind::opacity)) json.add("alphaMode", "BLEND");

    Vec3 emission = highest(material.emission.value_or(Vec3{}), Vec3{});
    if (emission == Vec3{} && images.contains(MapKind::emission)) emission = {1, 1, 1};
    const double strength = std::max(largest(emission), 1.0);
    json.add_unless("emissiveFactor", emission / strength, {});
    add_map(json, "emissiveTexture", MapKind::emission);
    if (strength > 1) extensions.add("KHR_materials_emissive_strength", JsonObject().add("emissiveStrength", strength));
    add_map(specular, "specularColorTexture", MapKind::specular);
    extensions.add_any("KHR_materials_specular", specular);
    if (material.clearcoat > 0) {
        JsonObject coat;
        coat.add("clearcoatFactor", as_share(material.clearcoat))
            .add("clearcoatRoughnessFactor", as_share(material.clearcoat_roughness));
        extensions.add("KHR_materials_clearcoat", coat);
    }
    if (material.sheen > 0) {
        JsonObject sheen;
        sheen.add("sheenColorFactor", Vec3{1, 1, 1} * as_share(material.sheen))
            .add("sheenRoughnessFactor", surface.roughness);
        extensions.add("KHR_materials_sheen", sheen);
    }
    return to_json(json.add_any("extensions", extensions));
}

} // namespace

double roughness_of_shininess(double exponent, double highest) {
    return std::max(0.05, 1 - std::sqrt(exponent / highest));
}

void AppearanceBuilder::leave_out(const std::string& cause) const {
    folder_.warn(concat(source_, ": a texture is left out: ", cause));
}

int AppearanceBuilder::image(const TextureMap& map) {
    const auto [entry, added] = images_.try_emplace(map.file, -1);
    if (!added) return entry->second;
    const Result<Bytes> bytes = map.read();
    auto made = bytes ? make_image(map.file.substr(map.file.find_last_of("/\\") + 1), *bytes) : std::nullopt;
    if (!made) {
        leave_out(bytes ? concat(in_quotes(map.file), " is not a PNG, JPEG, WebP or KTX2 image")
                        : bytes.error().message);
        return -1;
    }
    appearance_.images.push_back(std::move(*made));
    return entry->second = static_cast<int>(appearance_.images.size() - 1);
}

AppearanceBuilder::Images AppearanceBuilder::usable_images(const ClassicMaterial& material) {
    const auto file_of = [&](MapKind kind) { return material.maps.contains(kind) ? material.maps.at(kind).file : ""; };
    // glTF reads roughness from one image's green, and metalness from its blue.
    const bool shares_image = file_of(MapKind::roughness) == file_of(MapKind::metallic);
    Images images;
    for (const auto& [kind, map] : material.maps) {
        std::string_view why;
        if (kind == MapKind::opacity && map.file != file_of(MapKind::colour))
            why = "glTF takes opacity from the colour map's alpha alone";
        if (!shares_image && (kind == MapKind::metallic || (kind == MapKind::roughness && material.metallic > 0)))
            why = "glTF needs roughness and metalness in one image";
        if (kind == MapKind::bump && images.contains(MapKind::normal)) {
            if (map.file == file_of(MapKind::normal)) continue;
            why = "the material has a normal map too";
        }
        const int number = why.empty() ? image(map) : -1;
        if (number >= 0 && kind == MapKind::bump && is_greyscale(appearance_.images[number]))
            why = "it is a height map, and glTF has only normal maps";
        if (!why.empty()) leave_out(concat(in_quotes(map.file), ": ", why));
        if (why.empty() && number >= 0) images[kind] = number;
    }
    return images;
}

std::uint32_t AppearanceBuilder::add(const ClassicMaterial& material, bool has_vertex_colours) {
    const Images images = usable_images(material);
    const auto image_for = [&](MapKind kind) { return images.contains(kind) ? images.at(kind) : -1; };
    Surface surface{.name = material.name,
                    .base_colour_image = image_for(MapKind::colour),
                    .normal_image = image_for(images.contains(MapKind::normal) ? MapKind::normal : MapKind::bump),
                    .metallic_roughness_image = image_for(MapKind::roughness)};
    // In these formats a texture stands in for its number; in glTF the two multiply.
    if (images.contains(MapKind::colour) || (has_vertex_colours && !material.colour)) {
        surface.base_colour = {1, 1, 1, 1};
    } else if (material.colour) {
        for (int i = 0; i < 3; ++i) surface.base_colour[i] = static_cast<float>(as_share((*material.colour)[i]));
    }
    // Exporters often write an opacity of 0 for what they mean to be opaque.
    surface.base_colour[3] = material.opacity > 0 ? static_cast<float>(as_share(material.opacity)) : 1;
    const auto factor = [&](MapKind kind, std::optional<double> given, float usual) {
        return images.contains(kind) ? 1 : static_cast<float>(as_share(given.value_or(usual)));
    };
    surface.roughness = factor(MapKind::roughness, material.roughness, surface.roughness);
    surface.metallic = factor(MapKind::metallic, material.metallic, surface.metallic);
    if (!is_plain_material(material, images)) surface.gltf = gltf_of(surface, material, images);
    appearance_.surfaces.push_back(std::move(surface));
    return static_cast<std::uint32_t>(appearance_.surfaces.size() - 1);
}

} // namespace spall
