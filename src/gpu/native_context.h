// An open wgpu-native device, with the errors that it has reported. The solver and the renderer share one.
#pragma once

#include <spall/gpu.h>

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <webgpu.h>
#include <wgpu.h>

namespace spall {

inline WGPUStringView to_wgpu(std::string_view text) { return {text.data(), text.size()}; }
std::string from_wgpu(WGPUStringView text);

template <auto release> struct Releaser {
    template <class Handle> void operator()(Handle handle) const { release(handle); }
};
template <class Handle, auto release> using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<release>>;

using Shader = Owned<WGPUShaderModule, wgpuShaderModuleRelease>;
using Kernel = Owned<WGPUComputePipeline, wgpuComputePipelineRelease>;
using BindLayout = Owned<WGPUBindGroupLayout, wgpuBindGroupLayoutRelease>;
using PipelineLayout = Owned<WGPUPipelineLayout, wgpuPipelineLayoutRelease>;

class NativeContext {
public:
    /// Asks for all that the adapter offers in limits. Fails with `ErrorKind::unavailable` if there is no adapter.
    static Result<std::shared_ptr<NativeContext>> open();

    NativeContext() = default;
    NativeContext(const NativeContext&) = delete;
    NativeContext& operator=(const NativeContext&) = delete;
    ~NativeContext();

    /// The first error, or the loss of the device.
    Status status() const;
    void fail(std::string message);

    Shader shader(std::string_view source, std::string_view label = {}) const;
    BindLayout bind_layout(std::span<const WGPUBindGroupLayoutEntry> entries) const;
    PipelineLayout pipeline_layout(std::span<const WGPUBindGroupLayout> groups) const;
    Kernel kernel(const Shader& shader, std::string_view entry, std::span<const WGPUBindGroupLayout> groups) const;
    /// A failure shows in `status`, once the device has been polled.
    void map_for_reading(WGPUBuffer buffer, std::uint64_t bytes);
    std::uint64_t largest_buffer() const { return std::min(limits.maxStorageBufferBindingSize, limits.maxBufferSize); }

    WGPUInstance instance = nullptr;
    WGPUAdapter adapter = nullptr;
    WGPUDevice device = nullptr;
    WGPUQueue queue = nullptr;
    WGPULimits limits{};
    std::string name;
    bool software = false;
    int mesa = 0; ///< The release of a software driver from Mesa.
    bool has_timer = false;

private:
    Status find_adapter();
    Status open_device();

    std::string failure_;
};

/// The solver's view of a context, for `make_gpu_backend`.
std::shared_ptr<GpuDevice> make_native_device(std::shared_ptr<NativeContext> context);

} // namespace spall
