#include "render/frame_uniforms.h"

#include "core/algebra.h"

namespace spall::render {
namespace {

/// As in light.wgsl.
constexpr double shadow_depth = 8;

void set_row(FrameUniform& frame, std::size_t row, Vec3 vector, double constant) {
    for (int column = 0; column < 3; ++column) frame.view_projection[column][row] = float(vector[column]);
    frame.view_projection[3][row] = float(constant);
}

FrameUniform::Row row_of(Vec3 vector, double scalar) { return {vector.as<float>(), float(scalar)}; }

Vec3 base_centre(const Bounds& bounds) {
    return is_finite(extent(bounds)) ? Vec3{centre(bounds).x, bounds.low.y, centre(bounds).z} : Vec3{};
}

struct ShadowMap {
    Mat3 axes; ///< Right, up and towards the light.
    double half_width;
    std::uint32_t texels;
};

/// Along the map's axes, from the eye. It moves by whole texels, so that shadows do not crawl as the camera does.
Vec3 map_centre(const ShadowMap& map, const Camera& camera) {
    const double texel = 2 * map.half_width / map.texels;
    Vec3 middle = transposed_times(map.axes, camera.target);
    middle = {std::round(middle.x / texel) * texel, std::round(middle.y / texel) * texel, middle.z};
    return middle - transposed_times(map.axes, camera.eye());
}

} // namespace

Vec3 exploded(Vec3 point, const Bounds& home, double explode) { return point + (point - base_centre(home)) * explode; }

Bounds exploded(const Bounds& bounds, double explode) {
    return {exploded(bounds.low, bounds, explode), exploded(bounds.high, bounds, explode)};
}

std::array<FrameUniform, 4> frame_uniforms(const View& view, const Bounds& home, double ground_height,
                                           std::uint32_t width, std::uint32_t height) {
    const Camera& camera = view.camera;
    const Vec3 eye = camera.eye();
    const double near = camera.distance * 0.004;
    const double tan_half_width = camera.tan_half_height * width / height;
    const Vec3 sun = normalized(Vec3{-0.52, 0.56, 0.64});
    const Vec3 sun_right = normalized(cross({0, 1, 0}, sun));
    const Mat3 sun_axes{sun_right, cross(sun, sun_right), sun};

    FrameUniform frame{.right = row_of(camera.right(), tan_half_width),
                       .up = row_of(camera.up(), camera.tan_half_height),
                       .forward = row_of(camera.forward(), near),
                       .eye = row_of(eye, camera.distance),
                       .sun = row_of(sun, ground_height - eye.y),
                       .sun_right = row_of(sun_axes.x, view.loads ? 1 : 0),
                       .sun_up = row_of(sun_axes.y, view.explode),
                       .explode_centre = row_of(base_centre(home) - eye, std::max(900.0, 40 * camera.distance)),
                       .viewport = {float(width), float(height)}};

    const double reach = std::exp2(std::round(4 * std::log2(camera.distance)) / 4);
    const std::array<ShadowMap, 3> maps{{{sun_axes, 0.62 * reach, 2 * shadow_unit},
                                         {sun_axes, 3 * reach, shadow_unit},
                                         {{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}, 1.1 * reach, shadow_unit}}};
    std::array<FrameUniform, 4> frames{};
    for (std::size_t i = 0; i < maps.size(); ++i) {
        const ShadowMap& map = maps[i];
        const Vec3 middle = map_centre(map, camera);
        const double depth = shadow_depth * map.half_width;
        frame.shadow_maps[i] = row_of(middle, map.half_width);
        frames[i] = frame;
        frames[i].viewport = {float(map.texels), float(map.texels)};
        set_row(frames[i], 0, map.axes.x / map.half_width, -middle.x / map.half_width);
        set_row(frames[i], 1, map.axes.y / map.half_width, -middle.y / map.half_width);
        set_row(frames[i], 2, -map.axes.z / depth, 0.5 + middle.z / depth);
        set_row(frames[i], 3, {}, 1);
    }
    set_row(frame, 0, camera.right() / tan_half_width, 0);
    set_row(frame, 1, camera.up() / camera.tan_half_height, 0);
    set_row(frame, 2, {}, near);
    set_row(frame, 3, camera.forward(), 0);
    frames.back() = frame;
    return frames;
}

} // namespace spall::render
