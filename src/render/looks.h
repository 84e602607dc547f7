// How materials and imported surfaces are drawn.
#pragma once

#include "core/algebra.h"

#include <spall/material.h>
#include <spall/mesh.h>

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

namespace spall::render {

/// The layers of the pattern texture, as in screen.wgsl.
enum class PatternLayer : std::int32_t { stone, concrete, clay, wood, steel, soil, grass, cloud, count };
/// As in surfaces.wgsl.
enum class Style : std::uint32_t { plain, brick, timber, plate, tile, glass, imported };
/// `cutout` also shows both sides.
enum class Coverage : std::uint8_t { opaque, cutout, blended };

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

struct Look {
    SurfaceUniform uniform;
    Coverage coverage = Coverage::opaque;
    float edge_width = 0.012F; ///< Of a box's rounded edges, in metres.
    /// Base colour, normals and metallic-roughness. Those without bytes are absent.
    std::array<Image, 3> images;
    bool uses_second_uvs = false;
    std::array<float, 6> uv_transform{1, 0, 0, 0, 1, 0}; ///< Two rows.
};

/// Numbers the looks of a scene. Numbers are never reused.
class Looks {
public:
    /// Generated from code, for the outside of a piece or for a fresh face.
    std::uint32_t generated(const Material& material, bool is_fresh = false);
    /// For a triangle of a piece's mesh.
    std::uint32_t of(const Mesh& mesh, const Triangle& triangle, const Material& material);

    const Look& operator[](std::uint32_t number) const { return looks_[number]; }
    std::size_t size() const { return looks_.size(); }

private:
    /// The appearance, the surface in it, the role, and the generated look that it may fall back on.
    using Key = std::tuple<std::shared_ptr<const Appearance>, std::uint32_t, FaceRole, std::uint32_t>;
    std::uint32_t add(const Key& key, Look look);

    std::vector<Look> looks_;
    std::map<Key, std::uint32_t> numbers_;
};

/// Reads what `Surface` leaves in its glTF text: transparency, glow and the placing of its images.
void apply_gltf_material(const std::string& text, Look& look);

} // namespace spall::render
