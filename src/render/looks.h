// How materials and imported surfaces are drawn.
#pragma once

#include "core/algebra.h"
#include "looks/palettes.h"

#include <spall/mesh.h>

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

namespace spall::render {

/// `cutout` also shows both sides.
enum class Coverage : std::uint8_t { opaque, cutout, blended };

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
