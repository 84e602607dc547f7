#include "view/photographer.h"

#include <algorithm>
#include <cstdio>

namespace spall::app {
namespace {

constexpr WGPUTextureFormat picture_format = WGPUTextureFormat_RGBA8Unorm;

} // namespace

render::View choose_view(const MediaOptions& options, const Bounds& home) {
    render::View view{.loads = options.loads, .explode = options.explode};
    render::Camera& camera = view.camera;
    if (options.orbit) {
        camera.azimuth = (*options.orbit)[0] * pi / 180;
        camera.elevation = (*options.orbit)[1] * pi / 180;
    }
    camera.frame(render::exploded(home, options.explode), double(options.width) / options.height);
    camera.distance /= options.zoom;
    if (options.look_at) camera.target = *options.look_at;
    if (options.camera) camera.place(*options.camera);
    return view;
}

Result<Output> picture_file(const render::Picture& picture, const std::filesystem::path& path) {
    std::string extension = path.extension().string();
    std::transform(extension.begin(), extension.end(), extension.begin(),
                   [](unsigned char letter) { return char(std::tolower(letter)); });
    auto bytes =
        extension == ".jpg" || extension == ".jpeg" ? render::encode_jpeg(picture) : render::encode_png(picture);
    if (!bytes) return bytes.error();
    return Output{path, std::move(*bytes)};
}

void print_warnings(render::Renderer& renderer) {
    for (const std::string& warning : renderer.take_warnings()) std::fprintf(stderr, "warning: %s\n", warning.c_str());
}

Result<std::unique_ptr<Photographer>> Photographer::create(bool supersample) {
    const auto context = NativeContext::open();
    if (!context) return no_adapter(context.error());
    const render::Graphics graphics(*context);
    auto renderer = render::Renderer::create(graphics, picture_format);
    if (!renderer) return renderer.error();
    return std::make_unique<Photographer>(graphics, std::move(*renderer), supersample);
}

Photographer::Photographer(const render::Graphics& graphics, render::Renderer renderer, bool supersample)
    : renderer_(std::move(renderer)), overlay_(graphics, picture_format), supersample_(supersample) {}

Result<render::Picture> Photographer::take(render::Scenery& scenery, const render::View& view, std::uint32_t width,
                                           std::uint32_t height, const std::string& caption) {
    const std::uint32_t scale = supersample_ ? 2 : 1;
    if (!canvas_.handle || canvas_.def.width != width * scale || canvas_.def.height != height * scale) {
        auto canvas = renderer_.make_canvas(width * scale, height * scale);
        if (!canvas) return canvas.error();
        canvas_ = std::move(*canvas);
    }
    scenery.show_hidden_faces(view.explode > 0);
    scenery.arrange();
    Status drawn = renderer_.draw(scenery, view, render::target_of(canvas_));
    print_warnings(renderer_);
    if (drawn && (view.loads || !caption.empty())) {
        const float zoom = std::max(float(width) / 1280, std::min(float(width) / 520, 0.85F));
        Gui::begin_frame({float(width) / zoom, float(height) / zoom}, zoom * float(scale), 1);
        if (view.loads) show_load_legend();
        if (!caption.empty()) show_caption(caption);
        drawn = overlay_.draw(render::target_of(canvas_));
    }
    if (!drawn) return drawn.error();
    auto picture = renderer_.read(canvas_);
    if (picture && supersample_) return render::halved(*picture);
    return picture;
}

Error no_adapter(const Error& cause) {
    if (cause.kind != ErrorKind::unavailable) return cause;
    return {"there is nothing to draw with: WebGPU found no Vulkan, Metal or Direct3D 12 adapter that it can open. "
            "Install a graphics driver, or Mesa's lavapipe, which draws on the CPU",
            ErrorKind::unavailable};
}

} // namespace spall::app
