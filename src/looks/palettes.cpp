#include "looks/palettes.h"

#include "core/algebra.h"
#include "player/physics_json.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace spall {
extern const char* const palettes_text;

namespace {

constexpr auto pattern_layer_names = std::to_array<std::string_view>({"stone", "concrete", "clay", "wood", "steel"});
constexpr auto style_names = std::to_array<std::string_view>({"plain", "brick", "timber", "plate", "tile", "glass"});

Palette read_palette(const nlohmann::json& row) {
    const auto triple = [&](const char* key) { return Vec3f{row.at(key).at(0), row.at(key).at(1), row.at(key).at(2)}; };
    const auto choice = [&](const char* key, const auto& names) {
        return std::ranges::find(names, row.at(key).get<std::string>()) - names.begin();
    };
    return {.surface = {.dark = triple("dark"),
                        .roughness = row.at("roughness"),
                        .light = triple("light"),
                        .metallic = row.at("metallic"),
                        .stain = triple("stain"),
                        .stain_amount = row.at("stainAmount"),
                        .opacity = row.at("opacity"),
                        .pattern = PatternLayer(choice("pattern", pattern_layer_names)),
                        .tile_width = row.at("width"),
                        .relief = row.at("relief"),
                        .variation = row.at("variation"),
                        .style = Style(choice("style", style_names))},
            .dust = triple("dust"),
            .dustiness = row.at("dustiness"),
            .chip_shape = triple("chipShape"),
            .chips = row.at("chips")};
}

/// In the order of MaterialKind, then cast iron.
std::vector<Palette> read_palettes() {
    const auto table = nlohmann::json::parse(palettes_text);
    auto palettes = mapped(material_kind_names, [&](std::string_view kind) { return read_palette(table.at(kind)); });
    palettes.push_back(read_palette(table.at("iron")));
    return palettes;
}

} // namespace

std::uint32_t palette_number(const Material& material) {
    constexpr auto iron = std::uint32_t(material_kind_names.size());
    // Cast iron is brittle, and steel is not; they share a kind.
    const bool is_cast_iron = material.kind == MaterialKind::metal && material.yield_strength == unlimited;
    return is_cast_iron ? iron : std::min(std::uint32_t(material.kind), iron);
}

const Palette& palette_of(const Material& material) {
    static const std::vector<Palette> palettes = read_palettes();
    return palettes[palette_number(material)];
}

SurfaceUniform freshly_broken(SurfaceUniform surface) {
    surface.stain_amount = 0;
    if (surface.style == Style::glass) {
        surface.opacity = std::max(surface.opacity, 0.55F);
        return surface;
    }
    if (surface.style != Style::timber) {
        surface.style = Style::plain;
        surface.pattern = PatternLayer::stone;
        surface.tile_width = 0.45F;
    }
    surface.dark = (surface.dark + surface.light) * 0.5F;
    surface.light *= 1.15F;
    surface.roughness = 0.9F;
    surface.relief = 1.4F;
    return surface;
}

SurfaceUniform tinted(SurfaceUniform surface, Vec3f colour) {
    const float darkness = 2 * surface.dark.y / (surface.dark.y + surface.light.y);
    surface.dark = colour * darkness;
    surface.light = colour * (2 - darkness);
    surface.stain = (surface.stain + colour) * 0.4F;
    return surface;
}

} // namespace spall
