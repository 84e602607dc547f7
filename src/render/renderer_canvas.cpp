// The renderer's work off screen: canvases, reading them back, and warming up.
#include "core/text.h"
#include "core/try.h"
#include "geometry/shape_mesh.h"
#include "render/renderer.h"

#include <algorithm>

namespace spall::render {
namespace {

/// Boxes and meshes of every coverage, side by side.
Asset one_of_everything() {
    Mesh two_sided = shape_mesh(Box{});
    two_sided.appearance =
        std::make_shared<Appearance>(Appearance{.surfaces = {{.base_colour = {1, 0, 0, 1}, .double_sided = true}}});
    Asset asset{.materials = {materials::stone, materials::glass}};
    asset.pieces = {{.shape = Box{}},
                    {.shape = Sphere{}},
                    {.shape = Box{}, .material = 1},
                    {.shape = Sphere{}, .material = 1},
                    {.shape = Box{}, .mesh = std::make_shared<Mesh>(std::move(two_sided))}};
    for (std::size_t i = 0; i < asset.pieces.size(); ++i) asset.pieces[i].pose.position.x = double(i) - 2;
    return asset;
}

} // namespace

Status Renderer::warm_up() {
    Scenery scenery;
    scenery.show(one_of_everything());
    scenery.raise_dust({.hits = {{.size = 1, .speed = 40}}}, 0.1, {});
    scenery.arrange();
    SPALL_TRY_ASSIGN(const auto canvas, make_canvas(32, 32));
    forget_scenery();
    Status drawn = draw(scenery, {}, target_of(canvas));
    const std::size_t usual_size = std::exchange(crowd_size, 0);
    if (drawn) drawn = draw(scenery, {}, target_of(canvas));
    crowd_size = usual_size;
    forget_scenery();
    return drawn ? graphics_.wait() : drawn;
}

Result<Texture> Renderer::make_canvas(std::uint32_t width, std::uint32_t height) const {
    const std::uint32_t longest = graphics_.context().limits.maxTextureDimension2D;
    if (std::min(width, height) == 0 || std::max(width, height) > longest) {
        return Error{concat("a picture of ", width, " x ", height, " cannot be drawn: this GPU allows 1 to ", longest,
                            " pixels a side")};
    }
    return graphics_.texture(
        {width, height, format_,
         WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopySrc});
}

Result<Picture> Renderer::read(const Texture& canvas) const {
    const WGPUExtent3D size{canvas.def.width, canvas.def.height, 1};
    const std::uint32_t row_bytes = (size.width * 4 + 255) / 256 * 256;
    const std::size_t bytes = std::size_t{row_bytes} * size.height;
    const Buffer staging = graphics_.buffer(bytes, WGPUBufferUsage_MapRead);
    const WGPUTexelCopyTextureInfo from{.texture = canvas.handle.get(), .aspect = WGPUTextureAspect_All};
    const WGPUTexelCopyBufferInfo to{.layout = {.bytesPerRow = row_bytes, .rowsPerImage = size.height},
                                     .buffer = staging.get()};
    Encoder encoder = graphics_.encoder();
    wgpuCommandEncoderCopyTextureToBuffer(encoder.get(), &from, &to, &size);
    SPALL_TRY(graphics_.submit(std::move(encoder)));

    graphics_.context().map_for_reading(staging.get(), bytes);
    SPALL_TRY(graphics_.wait());

    const auto* rows = static_cast<const std::uint8_t*>(wgpuBufferGetConstMappedRange(staging.get(), 0, bytes));
    Picture picture = Picture::blank(size.width, size.height);
    for (std::uint32_t y = 0; y < size.height; ++y) {
        std::copy_n(rows + std::size_t{y} * row_bytes, size.width * 4, picture.at(0, y));
    }
    wgpuBufferUnmap(staging.get());
    if (format_ == WGPUTextureFormat_BGRA8Unorm) {
        for (std::size_t i = 0; i < picture.texels.size(); i += 4) std::swap(picture.texels[i], picture.texels[i + 2]);
    }
    return picture;
}

} // namespace spall::render
