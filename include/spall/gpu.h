// The GPU back end. Link spall::gpu, which defines SPALL_HAS_GPU.
#pragma once

#include <spall/world.h>

#include <array>
#include <cstddef>
#include <memory>
#include <string>

namespace spall {

/// An open graphics card. Worlds on one thread can share it, and its compiled shaders with it.
class GpuDevice;

/// Opens the fastest adapter. Fails with `ErrorKind::unavailable` if there is none.
Result<std::shared_ptr<GpuDevice>> open_gpu();

/// The adapter's own name for itself.
std::string gpu_name(const GpuDevice& device);

/// A back end for `WorldDef::backend`. Without a device it opens one.
Result<std::shared_ptr<Backend>> make_gpu_backend(std::shared_ptr<GpuDevice> device = nullptr);

/// One element of the pose buffer. In WGSL: `struct { position: vec3f, present: f32, rotation: vec4f }`.
struct GpuPose {
    std::array<float, 3> position; ///< Of the centre of mass, which is `BodyInfo::mass.centre` in the body's frame.
    float present;                 ///< 1, or 0 where there is no body.
    std::array<float, 4> rotation; ///< x, y, z, w.
};

/// Borrowed WebGPU handles, for a renderer that draws straight from the simulation.
struct GpuPoseBuffer {
    void* instance = nullptr; ///< WGPUInstance
    void* adapter = nullptr;  ///< WGPUAdapter
    void* device = nullptr;   ///< WGPUDevice
    void* buffer = nullptr;   ///< WGPUBuffer of `GpuPose`, indexed by `BodyId::index`, for storage or vertex use.
    std::size_t count = 0;
};

/// Adding bodies can replace the buffer, so ask again for each frame. Fails for a CPU back end.
Result<GpuPoseBuffer> gpu_poses(Backend& backend);

} // namespace spall
