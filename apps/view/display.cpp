#include "core/text.h"
#include "view/photographer.h"
#include "view/window.h"

namespace spall::app {
namespace {

Result<WGPUTextureFormat> choose_format(WGPUSurface surface, const NativeContext& context) {
    if (surface == nullptr) return WGPUTextureFormat_RGBA8Unorm;
    WGPUSurfaceCapabilities offered{};
    std::optional<WGPUTextureFormat> chosen;
    if (wgpuSurfaceGetCapabilities(surface, context.adapter, &offered) == WGPUStatus_Success) {
        for (const WGPUTextureFormat format : std::span(offered.formats, offered.formatCount)) {
            if (format == WGPUTextureFormat_BGRA8Unorm || format == WGPUTextureFormat_RGBA8Unorm) chosen = format;
        }
        wgpuSurfaceCapabilitiesFreeMembers(offered);
    }
    if (chosen) return *chosen;
    return Error{concat("the GPU \"", context.name, "\" cannot draw to this display; --png and --video need none"),
                 ErrorKind::unavailable};
}

} // namespace

Result<std::unique_ptr<Display>> Display::create(Window& window) {
    const auto context = NativeContext::open();
    if (!context) return no_adapter(context.error());
    const auto made = window.make_surface((*context)->instance);
    if (!made) return made.error();
    Owned<WGPUSurface, wgpuSurfaceRelease> surface(*made);
    const auto format = choose_format(surface.get(), **context);
    if (!format) return format.error();
    const render::Graphics graphics(*context);
    auto renderer = render::Renderer::create(graphics, *format);
    if (!renderer) return renderer.error();
    if (const Status warmed = renderer->warm_up(); !warmed) return warmed.error();
    return std::make_unique<Display>(graphics, surface.release(), *format, std::move(*renderer));
}

Display::Display(const render::Graphics& graphics, WGPUSurface surface, WGPUTextureFormat format,
                 render::Renderer renderer)
    : graphics_(graphics), surface_(surface), renderer_(std::move(renderer)), overlay_(graphics, format) {}

Status Display::show(const render::Scenery& scenery, const render::View& view, WGPUBuffer solver_poses,
                     std::array<std::uint32_t, 2> size) {
    if (!canvas_.handle || size != std::array{canvas_.def.width, canvas_.def.height}) {
        auto canvas = renderer_.make_canvas(size[0], size[1]);
        if (!canvas) return canvas.error();
        canvas_ = std::move(*canvas);
        is_configured_ = false;
    }
    // The frame is finished on a canvas first, so that a loss is usually found with no image of the window in hand:
    // wgpu-native cannot give one back to a lost device.
    Status status = renderer_.draw(scenery, view, render::target_of(canvas_), solver_poses);
    if (status) status = overlay_.draw(render::target_of(canvas_));
    if (!status) return status;
    return surface_ ? present() : graphics_.wait();
}

Status Display::present() {
    if (!is_configured_) {
        const WGPUSurfaceConfiguration configuration{.device = graphics_.context().device,
                                                     .format = canvas_.def.format,
                                                     .usage = WGPUTextureUsage_RenderAttachment,
                                                     .width = canvas_.def.width,
                                                     .height = canvas_.def.height,
                                                     .alphaMode = WGPUCompositeAlphaMode_Auto,
                                                     .presentMode = WGPUPresentMode_Fifo};
        wgpuSurfaceConfigure(surface_.get(), &configuration);
    }
    WGPUSurfaceTexture next{};
    wgpuSurfaceGetCurrentTexture(surface_.get(), &next);
    const Owned<WGPUTexture, wgpuTextureRelease> image(next.texture);
    is_configured_ = next.status == WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal;
    if (next.status == WGPUSurfaceGetCurrentTextureStatus_DeviceLost) graphics_.context().fail("the GPU was lost");
    if (!is_configured_ && next.status != WGPUSurfaceGetCurrentTextureStatus_SuccessSuboptimal) {
        return graphics_.context().status();
    }

    const render::TextureView target(wgpuTextureCreateView(image.get(), nullptr));
    if (Status copied = overlay_.copy(canvas_, target.get()); !copied) return copied;
    wgpuSurfacePresent(surface_.get());
    return graphics_.context().status();
}

} // namespace spall::app
