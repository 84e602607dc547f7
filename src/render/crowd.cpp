#include "render/crowd.h"

namespace spall::render {
namespace {

/// As in crowd.wgsl.
constexpr std::size_t outline_bytes = 96;
constexpr std::uint32_t workgroup_size = 64;
constexpr std::uint64_t near_draw_offset = 20, near_count_offset = 24;
constexpr std::array<std::uint32_t, 10> empty_draws{0, 1, 0, 0, 0, sharp_box_indices, 0, 0, 0, 0};

std::vector<std::uint32_t> outline_indices(std::uint32_t boxes) {
    constexpr std::array<std::uint32_t, 18> corners{6, 2, 0, 6, 0, 4, 5, 4, 0, 5, 0, 1, 3, 1, 0, 3, 0, 2};
    std::vector<std::uint32_t> indices;
    indices.reserve(corners.size() * boxes);
    for (std::uint32_t box = 0; box < boxes; ++box) {
        for (const std::uint32_t corner : corners) indices.push_back(8 * box + corner);
    }
    return indices;
}

} // namespace

void Crowd::update(const Graphics& graphics, const Pipelines& pipelines, const SceneryBuffers& buffers,
                   std::span<const Batch> batches) {
    std::erase_if(groups_,
                  [&](const auto& entry) { return std::ranges::count(batches, entry.first, &Batch::key) == 0; });
    const SceneryBuffers::Set& set = buffers.pieces;
    for (const Batch& batch : batches) {
        if (!batch.key.is_box || batch.key.coverage != Coverage::opaque) continue;
        Group& group = groups_[batch.key];
        if (!group.draws) {
            group.range = graphics.buffer(16, WGPUBufferUsage_Uniform);
            group.draws = graphics.buffer(sizeof empty_draws, WGPUBufferUsage_Storage | WGPUBufferUsage_Indirect);
            graphics.write_value(group.draws, empty_draws);
        }
        graphics.write_value(group.range, std::array{batch.first, batch.count});
        group.count = batch.count;
        group.look = buffers.looks[batch.key.look].get();
        group.outlines.reserve(graphics, batch.count * outline_bytes);
        group.near_instances.reserve(graphics, batch.count * sizeof(Instance));
        group.sorting =
            graphics.group(pipelines.sorting_layout,
                           {set.origin, set.drawn_poses, set.pieces.get(), set.states.get(), set.instances.get(),
                            group.outlines.get(), group.near_instances.get(), group.draws, group.range});
        group.distant = graphics.group(pipelines.list_layout, {group.outlines.get()});
        group.near = buffers.group_of(graphics, pipelines, set, group.near_instances.get());
        if (batch.count <= indexed_boxes_) continue;
        indexed_boxes_ = batch.count + batch.count / 4;
        indices_.assign(graphics, outline_indices(indexed_boxes_));
    }
}

void Crowd::sort(const Encoder& encoder, WGPUComputePipeline pipeline, const BindGroup& frame,
                 const BindGroup* light) const {
    for (const auto& [key, group] : groups_) {
        for (const std::uint64_t counter : {std::uint64_t{0}, near_count_offset})
            wgpuCommandEncoderClearBuffer(encoder.get(), group.draws.get(), counter, 4);
    }
    const Owned<WGPUComputePassEncoder, wgpuComputePassEncoderRelease> pass(
        wgpuCommandEncoderBeginComputePass(encoder.get(), nullptr));
    const auto use = [&](std::uint32_t index, WGPUBindGroup group) {
        wgpuComputePassEncoderSetBindGroup(pass.get(), index, group, 0, nullptr);
    };
    wgpuComputePassEncoderSetPipeline(pass.get(), pipeline);
    use(0, frame.get());
    if (light != nullptr) use(2, light->get());
    for (const auto& [key, group] : groups_) {
        use(1, group.sorting.get());
        if (light != nullptr) use(3, group.look);
        wgpuComputePassEncoderDispatchWorkgroups(pass.get(), (group.count + workgroup_size - 1) / workgroup_size, 1, 1);
    }
    wgpuComputePassEncoderEnd(pass.get());
}

void Crowd::draw_outlines(const Pass& pass, WGPURenderPipeline pipeline) const {
    wgpuRenderPassEncoderSetPipeline(pass.get(), pipeline);
    wgpuRenderPassEncoderSetIndexBuffer(pass.get(), indices_.get(), WGPUIndexFormat_Uint32, 0, WGPU_WHOLE_SIZE);
    for (const auto& [key, group] : groups_) {
        set_group(pass, 1, group.distant);
        wgpuRenderPassEncoderDrawIndexedIndirect(pass.get(), group.draws.get(), 0);
    }
}

void Crowd::draw_near(const Pass& pass, const Batch& batch) const {
    const Group& group = groups_.at(batch.key);
    set_group(pass, 1, group.near);
    wgpuRenderPassEncoderDrawIndexedIndirect(pass.get(), group.draws.get(), near_draw_offset);
}

} // namespace spall::render
