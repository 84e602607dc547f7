// Owned WebGPU handles, and short ways to make the few kinds of object that drawing needs.
#pragma once

#include "gpu/native_context.h"

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

namespace spall::render {

using Buffer = Owned<WGPUBuffer, wgpuBufferRelease>;
using TextureView = Owned<WGPUTextureView, wgpuTextureViewRelease>;
using Sampler = Owned<WGPUSampler, wgpuSamplerRelease>;
using BindGroup = Owned<WGPUBindGroup, wgpuBindGroupRelease>;
using Pipeline = Owned<WGPURenderPipeline, wgpuRenderPipelineRelease>;
using Encoder = Owned<WGPUCommandEncoder, wgpuCommandEncoderRelease>;

void end_pass(WGPURenderPassEncoder pass);
using Pass = Owned<WGPURenderPassEncoder, end_pass>;

struct TextureDef {
    std::uint32_t width = 1, height = 1;
    WGPUTextureFormat format = WGPUTextureFormat_RGBA8Unorm;
    WGPUTextureUsage usage = WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_TextureBinding;
    std::uint32_t samples = 1, levels = 1, layers = 1;
};

struct Texture {
    TextureDef def;
    Owned<WGPUTexture, wgpuTextureRelease> handle;
    TextureView view;

    TextureView view_of(std::uint32_t layer, std::uint32_t level) const;
};

enum class Binding : std::uint8_t {
    uniform,
    storage,
    writable_storage,
    image,
    image_array,
    depth,
    multisampled_depth,
    sampler,
    shadow_sampler
};

/// One entry of a bind group.
struct Resource {
    Resource(WGPUBuffer buffer) : entry{.buffer = buffer, .size = WGPU_WHOLE_SIZE} {}
    Resource(const Buffer& buffer) : Resource(buffer.get()) {}
    Resource(const TextureView& view) : entry{.textureView = view.get()} {}
    Resource(const Sampler& sampler) : entry{.sampler = sampler.get()} {}
    WGPUBindGroupEntry entry;
};

struct PipelineDef {
    WGPUShaderModule shader = nullptr;
    const char* vertex = "cover_screen";
    const char* fragment = nullptr;
    std::vector<WGPUBindGroupLayout> layouts;
    WGPUTextureFormat colour = WGPUTextureFormat_Undefined;
    /// Blends premultiplied colour, and this much of the source's alpha.
    std::optional<WGPUBlendFactor> blend;
    std::optional<WGPUCompareFunction> depth_test;
    bool depth_write = false;
    std::uint32_t samples = 1;
    WGPUCullMode cull = WGPUCullMode_None;
    WGPUPrimitiveTopology topology = WGPUPrimitiveTopology_TriangleList;
    const WGPUVertexBufferLayout* vertex_layout = nullptr;
};

inline constexpr WGPUTextureFormat depth_format = WGPUTextureFormat_Depth32Float;

class Graphics {
public:
    explicit Graphics(std::shared_ptr<NativeContext> context) : context_(std::move(context)) {}
    NativeContext& context() const { return *context_; }
    const std::shared_ptr<NativeContext>& shared_context() const { return context_; }

    Buffer buffer(std::uint64_t size, WGPUBufferUsage usage) const;
    Texture texture(const TextureDef& def) const;
    Sampler sampler(WGPUAddressMode wrap, std::uint16_t anisotropy = 1,
                    WGPUCompareFunction compare = WGPUCompareFunction_Undefined) const;
    BindLayout layout(std::initializer_list<Binding> bindings) const;
    BindGroup group(const BindLayout& layout, std::initializer_list<Resource> resources) const;
    Pipeline pipeline(const PipelineDef& def) const;

    void write(const Buffer& buffer, std::span<const std::byte> bytes, std::uint64_t offset = 0) const;
    template <class T> void write_value(const Buffer& buffer, const T& value) const {
        write(buffer, std::as_bytes(std::span(&value, 1)));
    }
    /// Fills one level with tightly packed RGBA texels.
    void write(const Texture& texture, std::uint32_t level, const std::uint8_t* texels) const;

    Encoder encoder() const;
    Status submit(Encoder encoder) const;
    /// Returns once the device has done all that was submitted.
    Status wait() const;

private:
    std::shared_ptr<NativeContext> context_;
};

/// A pass onto one colour target, which it clears unless told to `keep` it.
Pass begin_pass(const Encoder& encoder, WGPUTextureView target, bool keep = false);
void set_group(const Pass& pass, std::uint32_t index, const BindGroup& group);

/// A buffer that is replaced by a larger one when its contents outgrow it.
class GrowingBuffer {
public:
    explicit GrowingBuffer(WGPUBufferUsage usage = WGPUBufferUsage_Storage) : usage_(usage) {}

    /// Items before `first_changed` are sent only if the buffer had to grow.
    template <class T>
    void assign(const Graphics& graphics, const std::vector<T>& items, std::size_t first_changed = 0) {
        assign_bytes(graphics, std::as_bytes(std::span(items)), first_changed * sizeof(T));
    }
    /// Returns whether it had to grow, which loses its contents.
    bool reserve(const Graphics& graphics, std::size_t bytes);
    WGPUBuffer get() const { return buffer_.get(); }

private:
    void assign_bytes(const Graphics& graphics, std::span<const std::byte> bytes, std::size_t first_changed);

    WGPUBufferUsage usage_;
    Buffer buffer_;
    std::uint64_t capacity_ = 0;
};

} // namespace spall::render
