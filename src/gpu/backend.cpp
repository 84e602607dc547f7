#include "gpu/device.h"

namespace spall {

Result<std::shared_ptr<Backend>> make_gpu_backend(std::shared_ptr<GpuDevice> /*device*/) {
    return Error{"this build has no GPU solver", ErrorKind::unavailable};
}

Result<GpuPoseBuffer> gpu_poses(Backend& /*backend*/) { return Error{"this is not a GPU back end"}; }

} // namespace spall
