// How each kind of material looks and crumbles. The figures are in palettes.json, which the demo page reads too.
#pragma once

#include <spall/material.h>

#include <array>

namespace spall {

/// The layers of the pattern texture, as in screen.wgsl.
enum class PatternLayer : std::int32_t { stone, concrete, clay, wood, steel, soil, grass, cloud, count };
/// As in surfaces.wgsl.
enum class Style : std::uint32_t { plain, brick, timber, plate, tile, glass, imported };

/// `Surface` in surfaces.wgsl. Colours are linear.
struct SurfaceUniform {
    Vec3f dark;
    float roughness = 0.9F;
    Vec3f light;
    float metallic = 0;
    Vec3f stain;
    float stain_amount = 0;
    Vec3f emission;
    float opacity = 1;
    PatternLayer pattern = PatternLayer::stone;
    float tile_width = 1; ///< Metres across one repeat of the pattern.
    float relief = 1;
    float variation = 0; ///< Of tone, from one box or brick to the next.
    Style style = Style::plain;
    float cutoff = 0;
    std::uint32_t has_normal_image = 0;
    std::uint32_t is_blended = 0;
    std::uint32_t maps_by_uvs = 0; ///< Lays a pattern by the mesh's own UVs, which are in metres.
    std::array<std::uint32_t, 3> padding{};
};

/// Colours are linear.
struct Palette {
    SurfaceUniform surface;
    Vec3f dust;
    double dustiness; ///< Stone's is 1.
    Vec3f chip_shape;
    int chips; ///< The most in one burst.
};

/// The same for materials that share a palette.
std::uint32_t palette_number(const Material& material);
const Palette& palette_of(const Material& material);
/// For fresh faces: rougher and cleaner than the weathered outside.
SurfaceUniform freshly_broken(SurfaceUniform surface);
/// Keeps the pattern's contrast, about another mean colour.
SurfaceUniform tinted(SurfaceUniform surface, Vec3f colour);

} // namespace spall
