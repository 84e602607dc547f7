// Triangle meshes for fracturing and drawing.
#pragma once

#include <spall/appearance.h>
#include <spall/math.h>

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace spall {

enum class FaceRole : std::uint8_t {
    exterior, ///< Part of the source's surface.
    interior, ///< Made by a cut.
    detail,   ///< Rides along and bounds no volume.
};

struct Triangle {
    std::array<std::uint32_t, 3> corners{}; ///< Anticlockwise, seen from outside.
    std::uint32_t surface = 0;              ///< Index into the appearance's surfaces.
    FaceRole role = FaceRole::exterior;
};

/// Every vertex array but `positions` is either empty or as long as `positions`. Attributes follow glTF's conventions.
struct Mesh {
    std::vector<Vec3> positions;
    std::vector<Vec3f> normals;
    std::vector<std::array<float, 2>> uvs;
    std::vector<std::array<float, 2>> second_uvs;
    std::vector<std::array<float, 4>> tangents;
    std::vector<std::array<float, 4>> colours;
    std::vector<Triangle> triangles;
    /// May be null. The pieces cut from one mesh share one appearance.
    std::shared_ptr<const Appearance> appearance;
};

} // namespace spall
