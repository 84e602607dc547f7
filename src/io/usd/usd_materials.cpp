#include "io/usd/usd_materials.h"

#include "core/elementary.h"
#include "io/files/files.h"
#include "text/words.h"

#include <algorithm>

namespace spall::usd {
namespace {

using Rgba = std::array<float, 4>;

/// A UsdPreviewSurface with less opacity keeps its highlights. None at all makes some renderers drop them.
constexpr float glass_opacity = 0.2F;

Rgba numbers_or(const Json& array, Rgba values) {
    for (std::size_t i = 0; i < std::min<std::size_t>(array.size(), 4); ++i) values[i] = float(array.at(i).number());
    return values;
}

Rgba all(double value) { return {float(value), float(value), float(value), float(value)}; }

std::string_view wrap_mode(const Json& mode) {
    constexpr std::uint64_t clamp_to_edge = 33071, mirrored_repeat = 33648;
    return mode.whole_or(0) == clamp_to_edge ? "clamp" : (mode.whole_or(0) == mirrored_repeat ? "mirror" : "repeat");
}

} // namespace

/// The shaders of one material.
class Materials::Network {
public:
    Network(Materials& materials, Layer& layer, std::string path)
        : materials_(materials), layer_(layer), path_(std::move(path)) {}

    void write(const Surface& surface, bool is_painted) {
        const JsonDocument document(surface.gltf, concat("surface ", in_quotes(surface.name)));
        const Json material = document.root(), metal = material["pbrMetallicRoughness"], more = material["extensions"];
        const Json glossy = more["KHR_materials_pbrSpecularGlossiness"], coat = more["KHR_materials_clearcoat"];
        const Json base = glossy ? glossy["diffuseTexture"] : metal["baseColorTexture"];
        const Json packed = metal["metallicRoughnessTexture"];
        Rgba colour = numbers_or(glossy ? glossy["diffuseFactor"] : metal["baseColorFactor"], all(1));
        const std::string_view mode = material["alphaMode"].text_or("OPAQUE");
        const double through = more["KHR_materials_transmission"]["transmissionFactor"].number_or(0);
        colour[3] = (mode == "OPAQUE" ? 1 : colour[3]) * float(1 - through * (1 - glass_opacity));

        if (is_painted) {
            reader("paint", "float3", "displayColor");
            inputs_.push_back(concat("color3f inputs:diffuseColor.connect = <", path_, "/paint.outputs:result>"));
        } else {
            input("diffuseColor", base, "rgb", colour, true);
        }
        if (mode != "OPAQUE" || through > 0)
            input("opacity", mode == "OPAQUE" ? base.absent("") : base, "a", all(colour[3]), true);
        if (mode == "MASK") constant("opacityThreshold", material["alphaCutoff"].number_or(0.5));
        input("metallic", packed, "b", all(glossy ? 0 : metal["metallicFactor"].number_or(1)));
        input("roughness", packed, "g",
              all(glossy ? 1 - glossy["glossinessFactor"].number_or(1) : metal["roughnessFactor"].number_or(1)));
        Rgba glow = numbers_or(material["emissiveFactor"], all(0));
        for (float& channel : glow)
            channel *= float(more["KHR_materials_emissive_strength"]["emissiveStrength"].number_or(1));
        if (glow != all(0)) input("emissiveColor", material["emissiveTexture"], "rgb", glow, true);
        if (texture("normal", material["normalTexture"], "rgb", {2, 2, 2, 1}, {-1, -1, -1, 0}, false))
            connect("normal3f", "normal", "rgb");
        const double shade = material["occlusionTexture"]["strength"].number_or(1);
        if (texture("occlusion", material["occlusionTexture"], "r", all(shade), all(1 - shade), false))
            connect("float", "occlusion", "r");
        if (coat) constant("clearcoat", coat["clearcoatFactor"].number_or(0));
        if (coat) constant("clearcoatRoughness", coat["clearcoatRoughnessFactor"].number_or(0));
        if (const Json ior = more["KHR_materials_ior"]["ior"]) constant("ior", ior.number());

        shader("surface", "UsdPreviewSurface");
        for (const std::string& line : inputs_) layer_.line(line);
        layer_.line("token outputs:surface");
        layer_.close();
        layer_.line("token outputs:surface.connect = <", path_, "/surface.outputs:surface>");
    }

private:
    void shader(const std::string& name, const std::string& id) {
        layer_.open("def Shader \"", name, "\"");
        layer_.line("uniform token info:id = \"", id, "\"");
    }

    void reader(const std::string& name, std::string_view type, std::string_view primvar) {
        shader(name, concat("UsdPrimvarReader_", type));
        layer_.line("string inputs:varname = \"", primvar, "\"");
        layer_.line(type, " outputs:result");
        layer_.close();
    }

    /// KHR_texture_transform's v runs down the image, and USD's t runs up it: t = 1 - v on both sides of the transform.
    std::string coordinates(const std::string& name, const Json& reference) {
        const Json placing = reference["extensions"]["KHR_texture_transform"];
        const bool is_second = placing["texCoord"].whole_or(reference["texCoord"].whole_or(0)) == 1;
        reader(name + "_uv", "float2", is_second ? "st1" : "st");
        if (!placing) return name + "_uv";
        const Rgba scale = numbers_or(placing["scale"], all(1)), offset = numbers_or(placing["offset"], all(0));
        const double angle = placing["rotation"].number_or(0);
        const std::array shift{float(offset[0] + portable::sin(angle) * scale[1]),
                               float(1 - offset[1] - portable::cos(angle) * scale[1])};
        shader(name + "_placing", "UsdTransform2d");
        layer_.line("float2 inputs:in.connect = <", path_, "/", name, "_uv.outputs:result>");
        layer_.line("float inputs:rotation = ", real(float(angle * 180 / pi)));
        layer_.line("float2 inputs:scale = ", tuple(std::span(scale).first(2)));
        layer_.line("float2 inputs:translation = ", tuple(shift));
        layer_.line("float2 outputs:result");
        layer_.close();
        return name + "_placing";
    }

    /// False if there is none.
    bool texture(const std::string& name, const Json& reference, std::string_view output, Rgba scale, Rgba bias,
                 bool is_srgb) {
        if (!reference) return false;
        const Json embedded = reference["index"];
        const std::string file = materials_.file_of(embedded["source"].index(materials_.appearance_.images.size()));
        if (file.empty()) return false;
        const std::string source = coordinates(name, reference);
        shader(name, "UsdUVTexture");
        layer_.line("asset inputs:file = @", file, "@");
        layer_.line("float2 inputs:st.connect = <", path_, "/", source, ".outputs:result>");
        layer_.line("token inputs:sourceColorSpace = \"", is_srgb ? "sRGB" : "raw", "\"");
        layer_.line("token inputs:wrapS = \"", wrap_mode(embedded["sampler"]["wrapS"]), "\"");
        layer_.line("token inputs:wrapT = \"", wrap_mode(embedded["sampler"]["wrapT"]), "\"");
        layer_.line("float4 inputs:scale = ", tuple(scale));
        layer_.line("float4 inputs:bias = ", tuple(bias));
        layer_.line(output == "rgb" ? "float3" : "float", " outputs:", output);
        layer_.close();
        return true;
    }

    void connect(std::string_view type, const std::string& name, std::string_view output) {
        inputs_.push_back(concat(type, " inputs:", name, ".connect = <", path_, "/", name, ".outputs:", output, ">"));
    }
    void constant(const std::string& name, double value) {
        inputs_.push_back(concat("float inputs:", name, " = ", real(float(value))));
    }

    /// The factor, times the texture if there is one.
    void input(const std::string& name, const Json& reference, std::string_view output, Rgba factor,
               bool is_srgb = false) {
        const std::string_view type = output == "rgb" ? "color3f" : "float";
        if (texture(name, reference, output, factor, all(0), is_srgb)) return connect(type, name, output);
        inputs_.push_back(concat(type, " inputs:", name, " = ", tuple(std::span(factor).first(output.size()))));
    }

    Materials& materials_;
    Layer& layer_;
    std::string path_;
    std::vector<std::string> inputs_;
};

Materials::Materials(const Appearance& appearance, std::string folder, AnimationRecorder::Warn warn)
    : appearance_(appearance), folder_(std::move(folder)), warn_(std::move(warn)) {}

std::string Materials::path_of(std::uint32_t surface, bool is_painted) {
    const Surface& shown = appearance_.surfaces[surface];
    const bool is_textured = shown.base_colour_image >= 0;
    const auto [entry, added] = materials_.try_emplace({surface, is_painted});
    if (added) entry->second = names_.claim(identifier(shown.name));
    if (added && is_painted && is_textured && warn_)
        warn_(concat("USD cannot multiply a texture by vertex colours, so ", in_quotes(shown.name),
                     " has its texture alone"));
    return "/shot/materials/" + entry->second;
}

std::string Materials::file_of(std::size_t index) {
    const auto [entry, added] = files_.try_emplace(index);
    const Image& image = appearance_.images[index];
    if (!added || !image.bytes || image.bytes->empty()) return entry->second;
    if (image.mime_type != "image/png" && image.mime_type != "image/jpeg") {
        if (warn_)
            warn_(concat("the texture ", in_quotes(image.name), " is left out: USD takes PNG and JPEG, not ",
                         image.mime_type));
        return {};
    }
    // In lower case, since some file systems would take two names for one.
    const std::string stem = lower_case(identifier(image.name.empty() ? "texture" : image.name)).substr(0, 64);
    entry->second = concat(folder_, "/", file_names_.claim(stem), image.mime_type == "image/png" ? ".png" : ".jpg");
    textures_.push_back({to_path(entry->second), *image.bytes});
    return entry->second;
}

void Materials::write(Layer& layer) {
    layer.open("def Scope \"materials\"");
    for (const auto& [key, name] : materials_) {
        const Surface& surface = appearance_.surfaces[key.first];
        layer.open("def Material \"", name, "\" (displayName = ", string_literal(surface.name), ")");
        Network(*this, layer, "/shot/materials/" + name).write(surface, key.second && surface.base_colour_image < 0);
        layer.close();
    }
    layer.close();
}

} // namespace spall::usd
