#include "pictures.h"

#ifdef SPALL_HAS_RENDERER
#include "render/renderer.h"

#include <mutex>
#endif

namespace spall::python {
namespace {

using Pixels = nb::ndarray<const std::uint8_t, nb::shape<-1, -1, 4>, nb::c_contig, nb::device::cpu>;

#ifdef SPALL_HAS_RENDERER

render::View view_from(const Framing& framing, const Bounds& home) {
    const auto point = [](const std::array<double, 3>& at) { return Vec3{at[0], at[1], at[2]}; };
    render::Camera camera;
    if (framing.orbit)
        camera = {.azimuth = (*framing.orbit)[0] * pi / 180, .elevation = (*framing.orbit)[1] * pi / 180};
    camera.frame(render::exploded(home, framing.explode), double(framing.width) / framing.height);
    camera.distance /= framing.zoom;
    if (framing.look_at) camera.target = point(*framing.look_at);
    if (framing.camera) camera.place(point(*framing.camera));
    return {camera, framing.loads, framing.explode};
}

render::Renderer* open_renderer() {
    const auto context = NativeContext::open();
    if (!context && context.error().kind == ErrorKind::unavailable) {
        throw Error{
            "there is nothing to draw with: install a Vulkan driver, or Mesa's lavapipe, which draws on the CPU",
            ErrorKind::unavailable};
    }
    const render::Graphics graphics(value_of(context));
    return new render::Renderer(value_of(render::Renderer::create(graphics, WGPUTextureFormat_RGBA8Unorm)));
}

Table draw_scenery(render::Scenery& scenery, const Framing& framing) {
    // Compiling its shaders takes seconds, so there is one. It is never freed, since drivers unload first at exit.
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    static render::Renderer* const renderer = open_renderer();
    const render::Texture canvas = value_of(renderer->make_canvas(framing.width, framing.height));
    scenery.show_hidden_faces(framing.explode > 0);
    scenery.arrange();
    renderer->forget_scenery();
    require(renderer->draw(scenery, view_from(framing, scenery.home()), render::target_of(canvas)));
    std::ranges::for_each(renderer->take_warnings(), warn);
    const render::Picture picture = value_of(renderer->read(canvas));
    const std::span texels(reinterpret_cast<const std::array<std::uint8_t, 4>*>(picture.texels.data()),
                           picture.texels.size() / 4);
    return std::move(Table().add("pixels", texels));
}

Blob encode_picture(const Pixels& pixels, bool as_jpeg) {
    const render::Picture picture{
        std::uint32_t(pixels.shape(1)), std::uint32_t(pixels.shape(0)), {pixels.data(), pixels.data() + pixels.size()}};
    return {value_of(as_jpeg ? render::encode_jpeg(picture) : render::encode_png(picture))};
}

} // namespace

void Viewpoint::settle(const World& world) {
    if (scenery_ || (world.stats().bodies == 0 && world.vehicles().empty())) return;
    scenery_ = std::make_shared<render::Scenery>();
    scenery_->follow(world);
}

Table Viewpoint::draw(const World& world, const Framing& framing) {
    render::Scenery fresh;
    render::Scenery& scenery = scenery_ ? *scenery_ : fresh;
    scenery_ ? scenery.follow_afresh(world) : scenery.follow(world);
    scenery.read_poses(world);
    if (framing.loads) scenery.read_loads(world);
    return draw_scenery(scenery, framing);
}

Table draw(const Asset& asset, const Framing& framing) {
    render::Scenery scenery;
    scenery.show(asset);
    return draw_scenery(scenery, framing);
}

#else

[[noreturn]] void no_renderer() {
    throw Error{"this build has no renderer: it needs wgpu-native, libpng and libjpeg", ErrorKind::unavailable};
}

Blob encode_picture(const Pixels& /*pixels*/, bool /*as_jpeg*/) { no_renderer(); }

} // namespace

void Viewpoint::settle(const World& /*world*/) {}
Table Viewpoint::draw(const World& /*world*/, const Framing& /*framing*/) { no_renderer(); }
Table draw(const Asset& /*asset*/, const Framing& /*framing*/) { no_renderer(); }

#endif

void define_pictures(nb::module_& module) {
    nb::class_<Framing>(module, "Framing")
        .def(nb::init<std::uint32_t, std::uint32_t, decltype(Framing::orbit), double, decltype(Framing::camera),
                      decltype(Framing::look_at), double, bool>(),
             nb::arg("width"), nb::arg("height"), nb::arg("orbit").none(), nb::arg("zoom"), nb::arg("camera").none(),
             nb::arg("look_at").none(), nb::arg("explode"), nb::arg("loads"));
    module.def("encode_picture", encode_picture, Unlocked());
}

} // namespace spall::python
