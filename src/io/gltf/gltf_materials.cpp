#include "io/gltf/gltf_materials.h"

#include "io/files/mesh_assembly.h"
#include "player/physics_json.h"
#include "text/words.h"

#include <algorithm>

namespace spall {
namespace {

using Replace = std::function<std::optional<RawJson>(const Json& index, const Json& reference)>;

/// Copies an object, with the "index" of each texture reference replaced, or the reference dropped.
JsonObject rewrite_textures(const Json& object, const Replace& replace, std::set<std::string>& extensions) {
    JsonObject copy;
    for (const Json& member : object.members()) {
        if (object.key() == "extensions") extensions.emplace(member.key());
        if (!member.is(JsonKind::object) || member.key() == "extras") {
            copy.add(member.key(), member);
        } else if (!member.key().ends_with("Texture") || !member["index"]) {
            copy.add(member.key(), rewrite_textures(member, replace, extensions));
        } else if (const auto index = replace(member["index"], member)) {
            JsonObject reference;
            for (const Json& part : member.members()) {
                reference.add(part.key(), part.key() == "index" ? *index : RawJson{to_json(part)});
            }
            for (const Json& extension : member["extensions"].members()) extensions.emplace(extension.key());
            copy.add(member.key(), reference);
        }
    }
    return copy;
}

std::uint64_t uv_set_of(const Json& reference) {
    return reference["extensions"]["KHR_texture_transform"]["texCoord"].whole_or(reference["texCoord"].whole_or(0));
}

class AppearanceReader {
public:
    explicit AppearanceReader(GltfFile& file) : file_(file) {}

    Appearance read() {
        for (const Json& material : file_.root()["materials"].elements())
            appearance_.surfaces.push_back(surface(material));
        appearance_.surfaces.push_back({.name = "default"});
        if (const Json notice = file_.root()["asset"]["copyright"]; notice.is(JsonKind::text))
            appearance_.copyright = notice.text();
        return std::move(appearance_);
    }

private:
    /// The place in the appearance of the image that `index` gives, or -1.
    int image(const Json& index) {
        if (!index) return -1;
        const Json given = file_.root()["images"].at(index);
        const auto [entry, added] = images_.try_emplace(index.whole(), -1);
        if (!added) return entry->second;
        const auto bytes = [&]() -> Result<Bytes> {
            if (given["uri"]) return file_.read_uri(given["uri"]);
            const auto view = file_.view(given["bufferView"]);
            return Bytes(view.begin(), view.end());
        }();
        auto made = bytes ? make_image(std::string(given["name"].text_or("")), *bytes) : std::nullopt;
        if (!made) {
            const std::string cause = bytes ? "it is not a PNG, JPEG, WebP or KTX2 image" : bytes.error().message;
            file_.folder().warn(concat(given.place(), ": a texture is left out: ", cause));
            return -1;
        }
        appearance_.images.push_back(std::move(*made));
        return entry->second = static_cast<int>(appearance_.images.size() - 1);
    }

    /// The texture's plain image, or failing that one that an extension supplies.
    int image_of(const Json& reference) {
        if (!reference["index"] || uv_set_of(reference) > 1) return -1;
        const Json texture = file_.root()["textures"].at(reference["index"]);
        int found = image(texture["source"]);
        for (const Json& extension : texture["extensions"].members()) {
            if (found < 0) found = image(extension["source"]);
        }
        return found;
    }

    Surface surface(const Json& material) {
        Surface made{.name = std::string(material["name"].text_or(""))};
        const Json metal = material["pbrMetallicRoughness"];
        const Json glossy = material["extensions"]["KHR_materials_pbrSpecularGlossiness"];
        const Json colour = glossy ? glossy["diffuseFactor"] : metal["baseColorFactor"];
        const std::vector<double> channels = colour ? colour.numbers(4) : std::vector<double>(4, 1);
        std::transform(channels.begin(), channels.end(), made.base_colour.begin(), [](double c) { return float(c); });
        made.metallic = glossy ? 0 : static_cast<float>(metal["metallicFactor"].number_or(1));
        made.roughness = static_cast<float>(glossy ? 1 - glossy["glossinessFactor"].number_or(1)
                                                   : metal["roughnessFactor"].number_or(1));
        made.double_sided = material["doubleSided"].boolean_or(false);
        made.base_colour_image = image_of(glossy ? glossy["diffuseTexture"] : metal["baseColorTexture"]);
        made.normal_image = image_of(material["normalTexture"]);
        made.metallic_roughness_image = image_of(metal["metallicRoughnessTexture"]);

        if (const Json extras = material["extras"]; extras.is(JsonKind::object) && extras["spall_pattern"]) {
            made.pattern = static_cast<MaterialKind>(extras["spall_pattern"].choice("pattern", material_kind_names));
        }

        const auto embed = [&](const Json& index, const Json& reference) -> std::optional<RawJson> {
            if (uv_set_of(reference) > 1) {
                file_.folder().warn(concat(reference.place(), ": a texture is left out: only two UV sets are kept"));
            }
            if (image_of(reference) < 0) return {};
            JsonObject texture;
            texture.add("source", image_of(reference));
            if (const Json sampler = file_.root()["textures"].at(index)["sampler"]) {
                texture.add("sampler", file_.root()["samplers"].at(sampler));
            }
            return RawJson{to_json(texture)};
        };
        std::set<std::string> extensions;
        made.gltf = to_json(rewrite_textures(material, embed, extensions));
        return made;
    }

    GltfFile& file_;
    Appearance appearance_;
    std::map<std::size_t, int> images_;
};

std::string describe(const Surface& surface) {
    const auto add_texture = [](JsonObject& object, std::string_view key, int image) {
        if (image >= 0) object.add(key, JsonObject().add("index", JsonObject().add("source", image)));
    };
    const auto share = [](float value) { return value > 0 ? std::min(value, 1.0F) : 0; };
    JsonArray colour;
    for (const float channel : surface.base_colour) colour.add(share(channel));
    JsonObject material, metal;
    metal.add("baseColorFactor", colour).add("metallicFactor", share(surface.metallic));
    metal.add("roughnessFactor", share(surface.roughness));
    add_texture(metal, "baseColorTexture", surface.base_colour_image);
    add_texture(metal, "metallicRoughnessTexture", surface.metallic_roughness_image);
    material.add_any("name", surface.name).add("pbrMetallicRoughness", metal);
    add_texture(material, "normalTexture", surface.normal_image);
    if (surface.pattern) {
        material.add("extras", JsonObject().add("spall_pattern",
                                                material_kind_names.at(static_cast<std::size_t>(*surface.pattern))));
    }
    if (surface.base_colour[3] < 1) material.add("alphaMode", "BLEND");
    return to_json(material.add_unless("doubleSided", surface.double_sided, false));
}

} // namespace

Appearance read_appearance(GltfFile& file) { return AppearanceReader(file).read(); }

Surface plain_surface(MaterialKind kind) {
    switch (kind) {
    case MaterialKind::concrete: return {"concrete", {0.42F, 0.41F, 0.39F, 1}};
    case MaterialKind::brick: return {"brick", {0.36F, 0.11F, 0.06F, 1}};
    case MaterialKind::mortar: return {"mortar", {0.55F, 0.52F, 0.46F, 1}};
    case MaterialKind::wood: return {"wood", {0.33F, 0.18F, 0.08F, 1}, 0, 0.7F};
    case MaterialKind::metal: return {"metal", {0.32F, 0.33F, 0.35F, 1}, 1, 0.45F};
    case MaterialKind::glass: return {"glass", {0.6F, 0.8F, 0.85F, 0.35F}, 0, 0.05F};
    case MaterialKind::ceramic: return {"ceramic", {0.85F, 0.83F, 0.78F, 1}, 0, 0.3F};
    case MaterialKind::tile: return {"tile", {0.42F, 0.14F, 0.07F, 1}, 0, 0.6F};
    case MaterialKind::ice: return {"ice", {0.7F, 0.85F, 0.95F, 0.7F}, 0, 0.15F};
    default: return {"stone", {0.46F, 0.44F, 0.41F, 1}};
    }
}

std::string material_text(const Surface& surface) { return surface.gltf.empty() ? describe(surface) : surface.gltf; }

Surface with_images_moved(Surface surface, const std::function<int(int)>& new_index) {
    const auto move = [&](const Json& embedded, const Json& /*reference*/) {
        const int image = new_index(static_cast<int>(embedded["source"].whole(0, INT32_MAX)));
        return std::optional(RawJson{to_json(with_member(embedded, "source", to_json(image)))});
    };
    const JsonDocument material(material_text(surface), concat("surface ", in_quotes(surface.name)));
    std::set<std::string> extensions;
    surface.gltf = to_json(rewrite_textures(material.root(), move, extensions));
    for (int* image : {&surface.base_colour_image, &surface.normal_image, &surface.metallic_roughness_image}) {
        if (*image >= 0) *image = new_index(*image);
    }
    return surface;
}

Surface as_transparent(Surface surface, MaterialKind kind) {
    const JsonDocument document(material_text(surface), concat("surface ", in_quotes(surface.name)));
    const Json material = document.root(), metal = material["pbrMetallicRoughness"];
    if (material["extensions"]["KHR_materials_transmission"]["transmissionFactor"].number_or(0) > 0 ||
        (surface.base_colour[3] < 1 && material["alphaMode"].text_or("") == "BLEND"))
        return surface;

    // Its colour tints it, unless that is only the grey of a model without materials. A metal would let no light
    // through.
    const bool is_ice = kind == MaterialKind::ice;
    if (surface.base_colour == Surface{}.base_colour) surface.base_colour = {0.92F, 0.98F, 0.96F, 1};
    JsonObject clear, extensions, glass;
    clear.add("baseColorFactor", JsonArray(surface.base_colour)).add("metallicFactor", 0);
    clear.add("roughnessFactor", std::min(surface.roughness, is_ice ? 0.25F : 0.05F));
    const Json glossy = material["extensions"]["KHR_materials_pbrSpecularGlossiness"];
    if (const Json texture = glossy ? glossy["diffuseTexture"] : metal["baseColorTexture"])
        clear.add("baseColorTexture", texture);
    // glTF forbids the first two beside transmission.
    static constexpr auto replaced =
        std::to_array<std::string_view>({"KHR_materials_pbrSpecularGlossiness", "KHR_materials_unlit",
                                         "KHR_materials_transmission", "KHR_materials_ior"});
    for (const Json& member : material["extensions"].members()) {
        if (std::ranges::count(replaced, member.key()) == 0) extensions.add(member.key(), member);
    }
    extensions.add("KHR_materials_transmission", JsonObject().add("transmissionFactor", 1));
    extensions.add("KHR_materials_ior", JsonObject().add("ior", is_ice ? 1.31 : 1.5));
    for (const Json& member : material.members()) {
        if (member.key() != "pbrMetallicRoughness" && member.key() != "extensions") glass.add(member.key(), member);
    }
    surface.gltf = to_json(glass.add("pbrMetallicRoughness", clear).add("extensions", extensions));
    return surface;
}

WrittenMaterial write_surface(const Surface& surface, std::span<const Image> images, const MaterialTables& tables) {
    WrittenMaterial written;
    const auto link = [&](const Json& embedded, const Json& reference) -> std::optional<RawJson> {
        const Image& image = images[embedded["source"].index(images.size())];
        if (!image.bytes || image.bytes->empty()) return {};
        written.uv_sets = std::max<std::size_t>(written.uv_sets, uv_set_of(reference) + 1);
        JsonObject texture, sampler;
        if (image.mime_type == "image/webp" || image.mime_type == "image/ktx2") {
            const std::string extension = image.mime_type == "image/webp" ? "EXT_texture_webp" : "KHR_texture_basisu";
            texture.add("extensions", JsonObject().add(extension, JsonObject().add("source", tables.add_image(image))));
            tables.extensions_used.insert(extension);
            tables.extensions_required.insert(extension);
        } else {
            texture.add("source", tables.add_image(image));
        }
        for (const std::string_view key : {"magFilter", "minFilter", "wrapS", "wrapT"}) {
            if (const Json setting = embedded["sampler"][key]) sampler.add(key, setting);
        }
        if (!sampler.empty()) texture.add("sampler", tables.share("samplers", sampler));
        return RawJson{to_json(tables.share("textures", texture))};
    };
    const JsonDocument material(material_text(surface), concat("surface ", in_quotes(surface.name)));
    written.json.text = to_json(rewrite_textures(material.root(), link, tables.extensions_used));
    return written;
}

} // namespace spall
