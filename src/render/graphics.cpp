#include "render/graphics.h"

#include "core/text.h"
#include "core/try.h"

#include <algorithm>

namespace spall::render {
namespace {

WGPUBindGroupLayoutEntry layout_entry(Binding binding, std::uint32_t index) {
    WGPUBindGroupLayoutEntry entry{
        .binding = index, .visibility = WGPUShaderStage_Vertex | WGPUShaderStage_Fragment | WGPUShaderStage_Compute};
    switch (binding) {
    case Binding::uniform: entry.buffer.type = WGPUBufferBindingType_Uniform; break;
    case Binding::storage:
        entry.buffer.type = WGPUBufferBindingType_ReadOnlyStorage;
        entry.visibility = WGPUShaderStage_Vertex | WGPUShaderStage_Compute;
        break;
    case Binding::writable_storage:
        entry.buffer.type = WGPUBufferBindingType_Storage;
        entry.visibility = WGPUShaderStage_Compute;
        break;
    case Binding::image:
    case Binding::image_array:
        entry.texture = {.sampleType = WGPUTextureSampleType_Float,
                         .viewDimension = binding == Binding::image ? WGPUTextureViewDimension_2D
                                                                    : WGPUTextureViewDimension_2DArray};
        break;
    case Binding::depth:
    case Binding::multisampled_depth:
        entry.texture = {.sampleType = WGPUTextureSampleType_Depth,
                         .viewDimension = WGPUTextureViewDimension_2D,
                         .multisampled = binding == Binding::multisampled_depth};
        break;
    case Binding::sampler: entry.sampler.type = WGPUSamplerBindingType_Filtering; break;
    case Binding::shadow_sampler: entry.sampler.type = WGPUSamplerBindingType_Comparison; break;
    }
    return entry;
}

} // namespace

void end_pass(WGPURenderPassEncoder pass) {
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
}

TextureView Texture::view_of(std::uint32_t layer, std::uint32_t level) const {
    const WGPUTextureViewDescriptor descriptor{.format = def.format,
                                               .dimension = WGPUTextureViewDimension_2D,
                                               .baseMipLevel = level,
                                               .mipLevelCount = 1,
                                               .baseArrayLayer = layer,
                                               .arrayLayerCount = 1,
                                               .aspect = WGPUTextureAspect_All};
    return TextureView(wgpuTextureCreateView(handle.get(), &descriptor));
}

Buffer Graphics::buffer(std::uint64_t size, WGPUBufferUsage usage) const {
    const WGPUBufferDescriptor descriptor{.usage = usage | WGPUBufferUsage_CopyDst, .size = size};
    return Buffer(wgpuDeviceCreateBuffer(context_->device, &descriptor));
}

Texture Graphics::texture(const TextureDef& def) const {
    const WGPUTextureDescriptor descriptor{.usage = def.usage,
                                           .dimension = WGPUTextureDimension_2D,
                                           .size = {def.width, def.height, def.layers},
                                           .format = def.format,
                                           .mipLevelCount = def.levels,
                                           .sampleCount = def.samples};
    Texture texture{def};
    texture.handle.reset(wgpuDeviceCreateTexture(context_->device, &descriptor));
    texture.view.reset(wgpuTextureCreateView(texture.handle.get(), nullptr));
    return texture;
}

Sampler Graphics::sampler(WGPUAddressMode wrap, std::uint16_t anisotropy, WGPUCompareFunction compare) const {
    const WGPUSamplerDescriptor descriptor{.addressModeU = wrap,
                                           .addressModeV = wrap,
                                           .addressModeW = wrap,
                                           .magFilter = WGPUFilterMode_Linear,
                                           .minFilter = WGPUFilterMode_Linear,
                                           .mipmapFilter = WGPUMipmapFilterMode_Linear,
                                           .lodMaxClamp = 32,
                                           .compare = compare,
                                           .maxAnisotropy = anisotropy};
    return Sampler(wgpuDeviceCreateSampler(context_->device, &descriptor));
}

BindLayout Graphics::layout(std::initializer_list<Binding> bindings) const {
    std::vector<WGPUBindGroupLayoutEntry> entries;
    for (const Binding binding : bindings) entries.push_back(layout_entry(binding, std::uint32_t(entries.size())));
    return context_->bind_layout(entries);
}

BindGroup Graphics::group(const BindLayout& layout, std::initializer_list<Resource> resources) const {
    std::vector<WGPUBindGroupEntry> entries;
    for (const Resource& resource : resources) {
        entries.push_back(resource.entry);
        entries.back().binding = std::uint32_t(entries.size() - 1);
    }
    const WGPUBindGroupDescriptor descriptor{
        .layout = layout.get(), .entryCount = entries.size(), .entries = entries.data()};
    return BindGroup(wgpuDeviceCreateBindGroup(context_->device, &descriptor));
}

Pipeline Graphics::pipeline(const PipelineDef& def) const {
    const PipelineLayout layout = context_->pipeline_layout(def.layouts);
    const WGPUBlendState blend{
        .color = {WGPUBlendOperation_Add, WGPUBlendFactor_One, WGPUBlendFactor_OneMinusSrcAlpha},
        .alpha = {WGPUBlendOperation_Add, def.blend.value_or(WGPUBlendFactor_One), WGPUBlendFactor_OneMinusSrcAlpha}};
    const WGPUColorTargetState target{
        .format = def.colour, .blend = def.blend ? &blend : nullptr, .writeMask = WGPUColorWriteMask_All};
    const WGPUFragmentState fragment{.module = def.shader,
                                     .entryPoint = to_wgpu(def.fragment != nullptr ? def.fragment : ""),
                                     .targetCount = def.colour == WGPUTextureFormat_Undefined ? 0U : 1U,
                                     .targets = &target};
    const WGPUDepthStencilState depth{.format = depth_format,
                                      .depthWriteEnabled =
                                          def.depth_write ? WGPUOptionalBool_True : WGPUOptionalBool_False,
                                      .depthCompare = def.depth_test.value_or(WGPUCompareFunction_Always)};
    const WGPURenderPipelineDescriptor descriptor{
        .layout = layout.get(),
        .vertex = {.module = def.shader,
                   .entryPoint = to_wgpu(def.vertex),
                   .bufferCount = def.vertex_layout != nullptr ? 1U : 0U,
                   .buffers = def.vertex_layout},
        .primitive = {.topology = def.topology, .frontFace = WGPUFrontFace_CCW, .cullMode = def.cull},
        .depthStencil = def.depth_test ? &depth : nullptr,
        .multisample = {.count = def.samples, .mask = ~0U},
        .fragment = def.fragment != nullptr ? &fragment : nullptr};
    return Pipeline(wgpuDeviceCreateRenderPipeline(context_->device, &descriptor));
}

void Graphics::write(const Buffer& buffer, std::span<const std::byte> bytes, std::uint64_t offset) const {
    if (!bytes.empty()) wgpuQueueWriteBuffer(context_->queue, buffer.get(), offset, bytes.data(), bytes.size());
}

void Graphics::write(const Texture& texture, std::uint32_t level, const std::uint8_t* texels) const {
    const WGPUExtent3D size{std::max(texture.def.width >> level, 1U), std::max(texture.def.height >> level, 1U), 1};
    const WGPUTexelCopyTextureInfo destination{
        .texture = texture.handle.get(), .mipLevel = level, .aspect = WGPUTextureAspect_All};
    const WGPUTexelCopyBufferLayout layout{.bytesPerRow = size.width * 4, .rowsPerImage = size.height};
    wgpuQueueWriteTexture(context_->queue, &destination, texels, std::size_t{size.width} * size.height * 4, &layout,
                          &size);
}

Encoder Graphics::encoder() const { return Encoder(wgpuDeviceCreateCommandEncoder(context_->device, nullptr)); }

Status Graphics::submit(Encoder encoder) const {
    const Owned<WGPUCommandBuffer, wgpuCommandBufferRelease> commands(wgpuCommandEncoderFinish(encoder.get(), nullptr));
    // wgpu-native aborts on a submission that it cannot accept, so nothing follows an error.
    SPALL_TRY(context_->status());
    WGPUCommandBuffer handle = commands.get();
    wgpuQueueSubmit(context_->queue, 1, &handle);
    return context_->status();
}

Status Graphics::wait() const {
    if (context_->status()) wgpuDevicePoll(context_->device, 1, nullptr);
    return context_->status();
}

Pass begin_pass(const Encoder& encoder, WGPUTextureView target, bool keep) {
    const WGPURenderPassColorAttachment colour{.view = target,
                                               .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                               .loadOp = keep ? WGPULoadOp_Load : WGPULoadOp_Clear,
                                               .storeOp = WGPUStoreOp_Store};
    const WGPURenderPassDescriptor descriptor{.colorAttachmentCount = 1, .colorAttachments = &colour};
    return Pass(wgpuCommandEncoderBeginRenderPass(encoder.get(), &descriptor));
}

void set_group(const Pass& pass, std::uint32_t index, const BindGroup& group) {
    wgpuRenderPassEncoderSetBindGroup(pass.get(), index, group.get(), 0, nullptr);
}

bool GrowingBuffer::reserve(const Graphics& graphics, std::size_t bytes) {
    if (buffer_ && bytes <= capacity_) return false;
    const std::uint64_t limit = graphics.context().largest_buffer() / 256 * 256;
    if (bytes > limit) {
        graphics.context().fail(concat("the scene is too large to draw: it needs a buffer of ", bytes >> 20U,
                                       " MiB, and this GPU allows ", limit >> 20U));
    }
    capacity_ = std::min<std::uint64_t>((bytes * 3 / 2 / 4096 + 1) * 4096, limit);
    buffer_ = graphics.buffer(capacity_, usage_);
    return true;
}

void GrowingBuffer::assign_bytes(const Graphics& graphics, std::span<const std::byte> bytes,
                                 std::size_t first_changed) {
    if (reserve(graphics, bytes.size())) first_changed = 0;
    if (bytes.size() <= capacity_) graphics.write(buffer_, bytes.subspan(first_changed), first_changed);
}

} // namespace spall::render
