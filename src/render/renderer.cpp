#include "render/renderer.h"

#include "core/try.h"

namespace spall::render {
namespace {

/// An older lavapipe's anisotropic filter crashes or never returns, as Debian 12's Mesa 22 does on the first frame.
std::uint16_t anisotropy_for(const NativeContext& context) {
    if (context.mesa > 0 && context.mesa < 25) return 1;
    return context.software ? 4 : 16;
}

/// `Puff` in finish.wgsl.
struct DrawnPuff {
    Vec3f position;
    float radius;
    Vec3f colour;
    float opacity, seed, age;
    std::array<float, 2> padding{};
};

std::vector<DrawnPuff> furthest_first(const std::vector<Particles::Puff>& puffs, const Camera& camera) {
    const Vec3 eye = camera.eye();
    const Vec3f forward = camera.forward().as<float>();
    auto drawn = mapped(puffs, [&](const Particles::Puff& puff) -> DrawnPuff {
        return {(puff.position - eye).as<float>(),
                float(puff.radius()),
                puff.colour,
                float(puff.opacity()),
                float(puff.seed),
                float(puff.age)};
    });
    std::ranges::stable_sort(drawn, std::greater(), [&](const DrawnPuff& puff) { return dot(puff.position, forward); });
    return drawn;
}

/// Without a value to clear it to, it keeps the depth that is there.
Pass begin_depth_pass(const Encoder& encoder, const Texture& texture, std::optional<float> clear,
                      const WGPURenderPassColorAttachment* colour = nullptr) {
    const WGPURenderPassDepthStencilAttachment depth{.view = texture.view.get(),
                                                     .depthLoadOp = clear ? WGPULoadOp_Clear : WGPULoadOp_Load,
                                                     .depthStoreOp = WGPUStoreOp_Store,
                                                     .depthClearValue = clear.value_or(0)};
    const WGPURenderPassDescriptor descriptor{.colorAttachmentCount = colour != nullptr ? 1U : 0U,
                                              .colorAttachments = colour,
                                              .depthStencilAttachment = &depth};
    return Pass(wgpuCommandEncoderBeginRenderPass(encoder.get(), &descriptor));
}

void draw_with(const Pass& pass, WGPURenderPipeline pipeline, std::uint32_t vertices, std::size_t instances = 1) {
    wgpuRenderPassEncoderSetPipeline(pass.get(), pipeline);
    wgpuRenderPassEncoderDraw(pass.get(), vertices, std::uint32_t(instances), 0, 0);
}

} // namespace

Result<Renderer> Renderer::create(const Graphics& graphics, WGPUTextureFormat format) {
    SPALL_TRY_ASSIGN(auto patterns, bake_patterns(graphics));
    Renderer renderer(graphics, format, std::move(patterns));
    SPALL_TRY(graphics.context().status());
    return renderer;
}

Renderer::Renderer(const Graphics& graphics, WGPUTextureFormat format, Texture patterns)
    : graphics_(graphics), format_(format), pipelines_(graphics, format), patterns_(std::move(patterns)),
      shadow_atlas_(graphics.texture({.width = 3 * shadow_unit, .height = 2 * shadow_unit, .format = depth_format})) {
    const std::vector<std::uint16_t> indices = box_indices();
    box_indices_ = graphics.buffer(indices.size() * sizeof indices[0], WGPUBufferUsage_Index);
    graphics.write(box_indices_, std::as_bytes(std::span(indices)));
    for (std::size_t i = 0; i < frames_.size(); ++i) {
        frames_[i] = graphics.buffer(sizeof(FrameUniform), WGPUBufferUsage_Uniform);
        frame_groups_[i] = graphics.group(pipelines_.frame_layout, {frames_[i]});
    }
    light_group_ = graphics.group(
        pipelines_.light_layout,
        {shadow_atlas_.view, graphics.sampler(WGPUAddressMode_ClampToEdge, 1, WGPUCompareFunction_LessEqual),
         patterns_.view, graphics.sampler(WGPUAddressMode_Repeat, anisotropy_for(graphics.context()))});
}

void Renderer::resize(std::uint32_t width, std::uint32_t height) {
    if (light_.handle && light_.def.width == width && light_.def.height == height) return;
    samples_ = graphics_.texture({width, height, light_format, WGPUTextureUsage_RenderAttachment, scene_samples});
    depth_ = graphics_.texture({.width = width, .height = height, .format = depth_format, .samples = scene_samples});
    light_ = graphics_.texture({width, height, light_format});
    occlusion_ = graphics_.texture({width, height, occlusion_format});
    depth_group_ = graphics_.group(pipelines_.depth_layout, {depth_.view});
    compose_group_ = graphics_.group(pipelines_.compose_layout, {depth_.view, light_.view, occlusion_.view});
}

void Renderer::draw_batch(const Pass& pass, const SceneryBuffers::Set& set, const Batch& batch, bool bevelled) const {
    set_group(pass, 1, set.group);
    if (!batch.key.is_box) return wgpuRenderPassEncoderDraw(pass.get(), run_length, batch.count, 0, batch.first);
    wgpuRenderPassEncoderSetIndexBuffer(pass.get(), box_indices_.get(), WGPUIndexFormat_Uint16, 0, WGPU_WHOLE_SIZE);
    if (&set == &buffers_.pieces && crowd_.has(batch)) return crowd_.draw_near(pass, batch);
    wgpuRenderPassEncoderDrawIndexed(pass.get(), bevelled ? bevelled_box_indices : sharp_box_indices, batch.count,
                                     bevelled ? sharp_box_indices : 0, 0, batch.first);
}

void Renderer::draw_shadows(const Encoder& encoder, const Scenery& scenery, std::size_t map) {
    if (!crowd_.empty()) crowd_.sort(encoder, pipelines_.sort(false), frame_groups_[map]);
    const Pass pass = begin_depth_pass(encoder, shadow_atlas_, map == 0 ? std::optional(1.0F) : std::nullopt);
    constexpr auto unit = float(shadow_unit);
    constexpr std::array<Vec3f, 3> squares{{{0, 0, 2 * unit}, {2 * unit, 0, unit}, {2 * unit, unit, unit}}};
    const auto [left, top, width] = squares[map];
    wgpuRenderPassEncoderSetViewport(pass.get(), left, top, width, width, 0, 1);
    set_group(pass, 0, frame_groups_[map]);
    const auto cast = [&](const Batch& batch, const SceneryBuffers::Set& buffers) {
        wgpuRenderPassEncoderSetPipeline(pass.get(),
                                         pipelines_.shadows(batch.key.is_box, batch.key.coverage == Coverage::blended));
        draw_batch(pass, buffers, batch, false);
    };
    for (const Batch& batch : scenery.pieces().batches) {
        if (!crowd_.has(batch)) cast(batch, buffers_.pieces);
    }
    for (const Batch& batch : scenery.ropes().batches) cast(batch, buffers_.ropes);
    if (!crowd_.empty()) crowd_.draw_outlines(pass, pipelines_.outline_shadows());
    if (map > 0) return;
    for (const Batch& batch : scenery.particles().chips().batches) cast(batch, buffers_.chips);
}

/// A depth pre-pass, so that the many pieces hidden behind others are not shaded.
void Renderer::draw_depth(const Encoder& encoder, const Scenery& scenery) {
    const Pass pass = begin_depth_pass(encoder, depth_, 0.0F);
    set_group(pass, 0, frame_groups_.back());
    for (const Batch& batch : scenery.pieces().batches) {
        if (batch.key.coverage != Coverage::opaque) continue;
        wgpuRenderPassEncoderSetPipeline(pass.get(), pipelines_.depth(batch.key.is_box));
        draw_batch(pass, buffers_.pieces, batch, !is_crowded(scenery));
    }
}

void Renderer::draw_pieces(const Pass& pass, const Scenery& scenery, bool blended) {
    const auto draw_set = [&](const PieceSet& set, const SceneryBuffers::Set& buffers) {
        for (const Batch& batch : set.batches) {
            if ((batch.key.coverage == Coverage::blended) != blended) continue;
            wgpuRenderPassEncoderSetPipeline(pass.get(), pipelines_.pieces(batch.key.is_box, batch.key.coverage));
            set_group(pass, 3, buffers_.looks[batch.key.look]);
            draw_batch(pass, buffers, batch, !is_crowded(scenery));
        }
    };
    draw_set(scenery.pieces(), buffers_.pieces);
    draw_set(scenery.particles().chips(), buffers_.chips);
    draw_set(scenery.ropes(), buffers_.ropes);
}

void Renderer::draw_scene(const Encoder& encoder, const Scenery& scenery, bool shows_ground) {
    const WGPURenderPassColorAttachment colour{.view = samples_.view.get(),
                                               .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                               .resolveTarget = light_.view.get(),
                                               .loadOp = WGPULoadOp_Clear,
                                               .storeOp = WGPUStoreOp_Discard};
    const Pass pass = begin_depth_pass(encoder, depth_, std::nullopt, &colour);
    set_group(pass, 0, frame_groups_.back());
    if (!crowd_.empty()) crowd_.draw_outlines(pass, pipelines_.outlines());
    set_group(pass, 1, buffers_.pieces.group);
    set_group(pass, 2, light_group_);
    draw_pieces(pass, scenery, false);
    constexpr std::uint32_t ring_vertices = 18, rings = 15;
    if (shows_ground) draw_with(pass, pipelines_.ground(), ring_vertices, rings);
    draw_with(pass, pipelines_.sky(), 3);
    draw_pieces(pass, scenery, true);
}

void Renderer::finish(const Encoder& encoder, const Scenery& scenery, const Camera& camera, const Target& target) {
    {
        const Pass pass = begin_pass(encoder, occlusion_.view.get());
        set_group(pass, 0, frame_groups_.back());
        set_group(pass, 1, depth_group_);
        draw_with(pass, pipelines_.occlusion(), 3);
    }
    const Pass pass = begin_pass(encoder, target.view);
    set_group(pass, 0, frame_groups_.back());
    set_group(pass, 1, compose_group_);
    draw_with(pass, pipelines_.compose(), 3);

    const std::vector<DrawnPuff> puffs = furthest_first(scenery.particles().puffs(), camera);
    if (puffs.empty()) return;
    puffs_.assign(graphics_, puffs);
    set_group(pass, 2, light_group_);
    set_group(pass, 3, graphics_.group(pipelines_.list_layout, {puffs_.get()}));
    draw_with(pass, pipelines_.dust(), 4, puffs.size());
}

Status Renderer::draw(const Scenery& scenery, const View& view, const Target& target, WGPUBuffer solver_poses) {
    const Vec3 eye = view.camera.eye();
    const std::optional<double> ground = scenery.ground_height();
    resize(target.width, target.height);
    buffers_.update(graphics_, pipelines_, scenery, eye, solver_poses);
    crowd_.update(graphics_, pipelines_, buffers_,
                  is_crowded(scenery) ? scenery.pieces().batches : std::span<const Batch>());
    const auto frames = frame_uniforms(view, scenery.home(), ground.value_or(0), target.width, target.height);
    for (std::size_t i = 0; i < frames.size(); ++i) graphics_.write_value(frames_[i], frames[i]);
    SPALL_TRY(graphics_.context().status());

    Encoder encoder = graphics_.encoder();
    for (std::size_t map = 0; map + 1 < frames.size(); ++map) draw_shadows(encoder, scenery, map);
    if (!crowd_.empty()) crowd_.sort(encoder, pipelines_.sort(true), frame_groups_.back(), &light_group_);
    draw_depth(encoder, scenery);
    draw_scene(encoder, scenery, ground && eye.y > *ground);
    finish(encoder, scenery, view.camera, target);
    return graphics_.submit(std::move(encoder));
}

} // namespace spall::render
