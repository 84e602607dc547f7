// An open wgpu-native device, with the errors that it has reported. The solver and the renderer share one.
#pragma once

#include <spall/gpu.h>

#include <memory>
#include <string>
#include <string_view>
#include <webgpu.h>
#include <wgpu.h>

namespace spall {

inline WGPUStringView to_wgpu(std::string_view text) { return {text.data(), text.size()}; }
std::string from_wgpu(WGPUStringView text);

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

    WGPUInstance instance = nullptr;
    WGPUAdapter adapter = nullptr;
    WGPUDevice device = nullptr;
    WGPUQueue queue = nullptr;
    WGPULimits limits{};
    std::string name;
    bool software = false;
    bool has_timer = false;

private:
    Status find_adapter();
    Status open_device();

    std::string failure_;
};

/// The solver's view of a context, for `make_gpu_backend`.
std::shared_ptr<GpuDevice> make_native_device(std::shared_ptr<NativeContext> context);

} // namespace spall
