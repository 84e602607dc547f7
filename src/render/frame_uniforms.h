// Turns a view into the numbers that the shaders read.
#pragma once

#include "render/camera.h"

#include <array>
#include <cstdint>

namespace spall::render {

struct View {
    Camera camera;
    bool loads = false; ///< Colours each piece by how near its bonds are to failing.
    double explode = 0; ///< Moves pieces apart, by this share of their distance from the middle of the base.
};

/// Where a point ends up in an exploded view of a scene that stands within `home`, and the way back.
Vec3 exploded(Vec3 point, const Bounds& home, double explode);
inline Vec3 unexploded(Vec3 point, const Bounds& home, double explode) {
    return exploded(point, home, -explode / (1 + explode));
}
/// Where `bounds` end up in an exploded view of a scene whose home they are.
Bounds exploded(const Bounds& bounds, double explode);

/// `Frame` in frame.wgsl.
struct FrameUniform {
    struct Row {
        Vec3f vector;
        float scalar = 0;
    };
    std::array<std::array<float, 4>, 4> view_projection{};
    Row right, up, forward, eye, sun, sun_right, sun_up, explode_centre;
    std::array<float, 4> viewport{};
    std::array<Row, 3> shadow_maps;
};

/// The shadow atlas is 3 x 2 of these units, in texels. The near map takes 2 x 2.
inline constexpr std::uint32_t shadow_unit = 1024;

/// For the near, far and overhead shadow maps, and last for the camera.
std::array<FrameUniform, 4> frame_uniforms(const View& view, const Bounds& home, double ground_height,
                                           std::uint32_t width, std::uint32_t height);

} // namespace spall::render
