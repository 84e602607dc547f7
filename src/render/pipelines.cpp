#include "render/pipelines.h"

#include "core/text.h"
#include "core/try.h"

namespace spall {
extern const char* const scene_shader;
extern const char* const finish_shader;
extern const char* const pattern_shader;
} // namespace spall

namespace spall::render {

Pipelines::Pipelines(Graphics graphics, WGPUTextureFormat output_format)
    : graphics_(std::move(graphics)), output_format_(output_format),
      scene_shader_(graphics_.context().shader(scene_shader)),
      finish_shader_(graphics_.context().shader(finish_shader)) {
    using enum Binding;
    frame_layout = graphics_.layout({uniform});
    set_layout = graphics_.layout({uniform, storage, storage, storage, storage, storage, storage});
    light_layout = graphics_.layout({depth, shadow_sampler, image_array, sampler});
    surface_layout = graphics_.layout({uniform, image, image, image});
    depth_layout = graphics_.layout({multisampled_depth});
    compose_layout = graphics_.layout({multisampled_depth, image, image});
    list_layout = graphics_.layout({storage});
    sorting_layout = graphics_.layout(
        {uniform, storage, storage, storage, storage, writable_storage, writable_storage, writable_storage, uniform});
}

WGPURenderPipeline Pipelines::compiled(const PipelineDef& def) {
    Pipeline& pipeline = compiled_[concat(def.vertex, ' ', def.fragment != nullptr ? def.fragment : "")];
    if (!pipeline) pipeline = graphics_.pipeline(def);
    return pipeline.get();
}

PipelineDef Pipelines::scene_def(const char* vertex, const char* fragment) const {
    return {.shader = scene_shader_.get(),
            .vertex = vertex,
            .fragment = fragment,
            .layouts = {frame_layout.get(), set_layout.get(), light_layout.get()},
            .colour = light_format,
            .depth_test = WGPUCompareFunction_GreaterEqual,
            .depth_write = true,
            .samples = scene_samples};
}

WGPURenderPipeline Pipelines::pieces(bool is_box, Coverage coverage) {
    constexpr std::array fragments{"shade_opaque", "shade_cutout", "shade_blended"};
    PipelineDef def = scene_def(is_box ? "place_box" : "place_mesh", fragments[std::size_t(coverage)]);
    def.layouts.push_back(surface_layout.get());
    if (coverage != Coverage::cutout) def.cull = WGPUCullMode_Back;
    if (coverage == Coverage::blended) {
        // Alpha holds the share of the light that occlusion may dim, which falls behind glass.
        def.blend = WGPUBlendFactor_Zero;
        def.depth_test = WGPUCompareFunction_Greater;
        def.depth_write = false;
    }
    return compiled(def);
}

WGPURenderPipeline Pipelines::shadows(bool is_box, bool is_thin) {
    return compiled({.shader = scene_shader_.get(),
                     .vertex = is_box ? "place_box_shadow" : "place_mesh_shadow",
                     .fragment = is_thin ? "thin_shadow" : nullptr,
                     .layouts = {frame_layout.get(), set_layout.get()},
                     .depth_test = WGPUCompareFunction_Less,
                     .depth_write = true,
                     .cull = is_box ? WGPUCullMode_Back : WGPUCullMode_None});
}

WGPURenderPipeline Pipelines::depth(bool is_box) {
    PipelineDef def = scene_def(is_box ? "place_box_depth" : "place_mesh_depth", nullptr);
    def.layouts.pop_back();
    def.cull = WGPUCullMode_Back;
    return compiled(def);
}

WGPUComputePipeline Pipelines::sort(bool is_lit) {
    const std::array layouts{frame_layout.get(), sorting_layout.get(), light_layout.get(), surface_layout.get()};
    const char* entry = is_lit ? "sort_for_camera" : "sort_for_shadows";
    Kernel& kernel = sorts_[is_lit ? 1 : 0];
    if (!kernel) kernel = graphics_.context().kernel(scene_shader_, entry, std::span(layouts).first(is_lit ? 4 : 2));
    return kernel.get();
}

WGPURenderPipeline Pipelines::outlines() {
    PipelineDef def = scene_def("place_outline", "shade_outline");
    def.layouts = {frame_layout.get(), list_layout.get()};
    return compiled(def);
}

WGPURenderPipeline Pipelines::outline_shadows() {
    return compiled({.shader = scene_shader_.get(),
                     .vertex = "place_outline_shadow",
                     .layouts = {frame_layout.get(), list_layout.get()},
                     .depth_test = WGPUCompareFunction_Less,
                     .depth_write = true});
}

WGPURenderPipeline Pipelines::ground() {
    PipelineDef def = scene_def("place_ground", "shade_ground");
    def.topology = WGPUPrimitiveTopology_TriangleStrip;
    return compiled(def);
}

WGPURenderPipeline Pipelines::sky() { return compiled(scene_def("cover_screen", "shade_sky")); }

WGPURenderPipeline Pipelines::occlusion() {
    return compiled({.shader = finish_shader_.get(),
                     .fragment = "find_occlusion",
                     .layouts = {frame_layout.get(), depth_layout.get()},
                     .colour = occlusion_format});
}

WGPURenderPipeline Pipelines::compose() {
    return compiled({.shader = finish_shader_.get(),
                     .fragment = "compose",
                     .layouts = {frame_layout.get(), compose_layout.get()},
                     .colour = output_format_});
}

WGPURenderPipeline Pipelines::dust() {
    return compiled({.shader = finish_shader_.get(),
                     .vertex = "place_puff",
                     .fragment = "shade_puff",
                     .layouts = {frame_layout.get(), compose_layout.get(), light_layout.get(), list_layout.get()},
                     .colour = output_format_,
                     .blend = WGPUBlendFactor_One,
                     .topology = WGPUPrimitiveTopology_TriangleStrip});
}

Result<Texture> bake_patterns(const Graphics& graphics) {
    Texture patterns =
        graphics.texture({.width = 512, .height = 512, .levels = 10, .layers = std::uint32_t(PatternLayer::count)});
    const Shader shader = graphics.context().shader(pattern_shader);
    const Sampler sampler = graphics.sampler(WGPUAddressMode_Repeat);
    const BindLayout layout = graphics.layout({Binding::image, Binding::sampler});
    const Pipeline bake =
        graphics.pipeline({.shader = shader.get(), .fragment = "bake_pattern", .colour = patterns.def.format});
    const Pipeline shrink = graphics.pipeline(
        {.shader = shader.get(), .fragment = "shrink", .layouts = {layout.get()}, .colour = patterns.def.format});

    Encoder encoder = graphics.encoder();
    for (std::uint32_t layer = 0; layer < patterns.def.layers; ++layer) {
        for (std::uint32_t level = 0; level < patterns.def.levels; ++level) {
            const TextureView target = patterns.view_of(layer, level);
            const Pass pass = begin_pass(encoder, target.get());
            wgpuRenderPassEncoderSetPipeline(pass.get(), level == 0 ? bake.get() : shrink.get());
            if (level > 0) set_group(pass, 0, graphics.group(layout, {patterns.view_of(layer, level - 1), sampler}));
            wgpuRenderPassEncoderDraw(pass.get(), 3, 1, 0, layer);
        }
    }
    SPALL_TRY(graphics.submit(std::move(encoder)));
    return patterns;
}

} // namespace spall::render
