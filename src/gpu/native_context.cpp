#include "gpu/native_context.h"

#include "core/text.h"

#include <charconv>
#include <vector>

namespace spall {
namespace {

/// Of a software adapter from Mesa, and otherwise 0.
int mesa_release(WGPUAdapter adapter) {
    WGPUAdapterInfo info{};
    wgpuAdapterGetInfo(adapter, &info);
    const std::string driver = info.adapterType == WGPUAdapterType_CPU ? from_wgpu(info.description) : "";
    wgpuAdapterInfoFreeMembers(info);
    constexpr std::string_view mark = "Mesa ";
    int release = 0;
    if (driver.starts_with(mark)) std::from_chars(driver.data() + mark.size(), driver.data() + driver.size(), release);
    return release;
}

/// A machine may have several software drivers, such as the system's and the toolchain's.
void prefer_newest_software(WGPUInstance instance, WGPUAdapter& chosen) {
    if (mesa_release(chosen) == 0) return;
    std::vector<WGPUAdapter> adapters(wgpuInstanceEnumerateAdapters(instance, nullptr, nullptr));
    wgpuInstanceEnumerateAdapters(instance, nullptr, adapters.data());
    for (WGPUAdapter other : adapters) {
        if (mesa_release(other) > mesa_release(chosen)) std::swap(other, chosen);
        wgpuAdapterRelease(other);
    }
}

} // namespace

std::string from_wgpu(WGPUStringView text) {
    if (text.data == nullptr) return {};
    return text.length == WGPU_STRLEN ? std::string(text.data) : std::string(text.data, text.length);
}

Result<std::shared_ptr<NativeContext>> NativeContext::open() {
    auto context = std::make_shared<NativeContext>();
    if (const Status found = context->find_adapter(); !found) return found.error();
    if (const Status opened = context->open_device(); !opened) return opened.error();
    return context;
}

NativeContext::~NativeContext() {
    if (queue != nullptr) wgpuQueueRelease(queue);
    if (device != nullptr) wgpuDeviceRelease(device);
    if (adapter != nullptr) wgpuAdapterRelease(adapter);
    if (instance != nullptr) wgpuInstanceRelease(instance);
}

Status NativeContext::status() const {
    if (failure_.empty()) return {};
    return Error{failure_, ErrorKind::failed};
}

void NativeContext::fail(std::string message) {
    if (failure_.empty()) failure_ = std::move(message);
}

Shader NativeContext::shader(std::string_view source, std::string_view label) const {
    const WGPUShaderSourceWGSL wgsl{{nullptr, WGPUSType_ShaderSourceWGSL}, to_wgpu(source)};
    const WGPUShaderModuleDescriptor descriptor{.nextInChain = &wgsl.chain, .label = to_wgpu(label)};
    return Shader(wgpuDeviceCreateShaderModule(device, &descriptor));
}

BindLayout NativeContext::bind_layout(std::span<const WGPUBindGroupLayoutEntry> entries) const {
    const WGPUBindGroupLayoutDescriptor descriptor{.entryCount = entries.size(), .entries = entries.data()};
    return BindLayout(wgpuDeviceCreateBindGroupLayout(device, &descriptor));
}

PipelineLayout NativeContext::pipeline_layout(std::span<const WGPUBindGroupLayout> groups) const {
    const WGPUPipelineLayoutDescriptor all{.bindGroupLayoutCount = groups.size(), .bindGroupLayouts = groups.data()};
    return PipelineLayout(wgpuDeviceCreatePipelineLayout(device, &all));
}

Kernel NativeContext::kernel(const Shader& shader, std::string_view entry,
                             std::span<const WGPUBindGroupLayout> groups) const {
    const PipelineLayout layout = pipeline_layout(groups);
    const WGPUComputePipelineDescriptor descriptor{.label = to_wgpu(entry),
                                                   .layout = layout.get(),
                                                   .compute = {.module = shader.get(), .entryPoint = to_wgpu(entry)}};
    return Kernel(wgpuDeviceCreateComputePipeline(device, &descriptor));
}

void NativeContext::map_for_reading(WGPUBuffer buffer, std::uint64_t bytes) {
    const auto done = [](WGPUMapAsyncStatus result, WGPUStringView message, void* self, void*) {
        if (result != WGPUMapAsyncStatus_Success)
            static_cast<NativeContext*>(self)->fail(concat("the GPU could not be read: ", from_wgpu(message)));
    };
    wgpuBufferMapAsync(buffer, WGPUMapMode_Read, 0, bytes,
                       {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = done, .userdata1 = this});
}

Status NativeContext::find_adapter() {
    WGPUInstanceExtras extras{};
    extras.chain.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras);
    extras.backends = WGPUInstanceBackend_Primary;
    // Any flag replaces the defaults, under which an indirect dispatch costs three times as much.
    extras.flags = WGPUInstanceFlag_DiscardHalLabels;
    const WGPUInstanceDescriptor descriptor{.nextInChain = &extras.chain};
    instance = wgpuCreateInstance(&descriptor);
    if (instance != nullptr) {
        const WGPURequestAdapterOptions options{.featureLevel = WGPUFeatureLevel_Core,
                                                .powerPreference = WGPUPowerPreference_HighPerformance};
        // wgpu-native answers its requests before it returns.
        wgpuInstanceRequestAdapter(
            instance, &options,
            {.mode = WGPUCallbackMode_AllowSpontaneous,
             .callback = [](WGPURequestAdapterStatus, WGPUAdapter found, WGPUStringView, void* self,
                            void*) { static_cast<NativeContext*>(self)->adapter = found; },
             .userdata1 = this});
    }
    if (adapter == nullptr) {
        return Error{"no GPU is available: WebGPU found no Vulkan, Metal or Direct3D 12 adapter. "
                     "Install a graphics driver, or use the CPU back end",
                     ErrorKind::unavailable};
    }
    prefer_newest_software(instance, adapter);
    mesa = mesa_release(adapter);
    WGPUAdapterInfo info{};
    wgpuAdapterGetInfo(adapter, &info);
    name = from_wgpu(info.device);
    software = info.adapterType == WGPUAdapterType_CPU;
    wgpuAdapterInfoFreeMembers(info);
    wgpuAdapterGetLimits(adapter, &limits);
    has_timer = wgpuAdapterHasFeature(adapter, WGPUFeatureName_TimestampQuery) != 0;
    return {};
}

Status NativeContext::open_device() {
    const WGPUFeatureName timer = WGPUFeatureName_TimestampQuery;
    WGPUDeviceDescriptor descriptor{
        .requiredFeatureCount = has_timer ? 1U : 0U, .requiredFeatures = &timer, .requiredLimits = &limits};
    descriptor.deviceLostCallbackInfo = {
        .mode = WGPUCallbackMode_AllowSpontaneous,
        .callback =
            [](const WGPUDevice*, WGPUDeviceLostReason, WGPUStringView message, void* self, void*) {
                static_cast<NativeContext*>(self)->fail(concat("the GPU was lost: ", from_wgpu(message)));
            },
        .userdata1 = this};
    descriptor.uncapturedErrorCallbackInfo = {
        .callback =
            [](const WGPUDevice*, WGPUErrorType, WGPUStringView message, void* self, void*) {
                static_cast<NativeContext*>(self)->fail(concat("the GPU reported an error: ", from_wgpu(message)));
            },
        .userdata1 = this};
    wgpuAdapterRequestDevice(
        adapter, &descriptor,
        {.mode = WGPUCallbackMode_AllowSpontaneous,
         .callback =
             [](WGPURequestDeviceStatus, WGPUDevice opened, WGPUStringView message, void* self, void*) {
                 auto& context = *static_cast<NativeContext*>(self);
                 context.device = opened;
                 if (opened == nullptr) context.fail(from_wgpu(message));
             },
         .userdata1 = this});
    if (device == nullptr) {
        return Error{concat("the GPU \"", name, "\" could not be opened: ", failure_), ErrorKind::unavailable};
    }
    queue = wgpuDeviceGetQueue(device);
    return {};
}

} // namespace spall
