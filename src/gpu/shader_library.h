// Cuts one kernel, with just what it uses, out of the whole WGSL program. That keeps each compilation small, and tells
// which buffers the kernel must be given.
#pragma once

#include "gpu/device.h"

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace spall::gpu {

struct KernelSource {
    std::string text;
    std::vector<GpuDevice::Parameter> parameters;
};

/// Each declaration must begin at the start of a line, with its further lines indented, as far as its closing brace.
/// A constant named NAME_in_KERNEL, whose value is a plain number, stands for NAME in that kernel.
class ShaderLibrary {
public:
    explicit ShaderLibrary(std::string_view program);

    std::vector<std::string> kernel_names() const;
    KernelSource kernel(std::string_view name) const;

private:
    std::map<std::string, std::string, std::less<>> declarations_;
};

/// The laws and the shaders. A native build embeds them; a page fetches them with its first GPU world.
std::string_view solver_text();
/// The solver's program, with the sizes of workgroup that suit the device.
std::string solver_program(const GpuDevice::Description& device);

/// The threads that work on one island. A processor that stands in for a GPU gains nothing from more, and pays for each
/// barrier.
inline std::uint32_t team_size(const GpuDevice::Description& device) {
    return device.software ? 32 : std::min(device.largest_workgroup, 512U);
}

/// Turns of its loops that a thread may take in one dispatch. Lavapipe cuts loops short at 65,535, and a card's driver
/// resets it after about two seconds.
inline std::uint32_t team_budget(const GpuDevice::Description& device) { return device.software ? 40000 : 1000000; }

/// The whole card solves a contact island with more contacts than this, or their like.
inline constexpr std::uint32_t wide_island = 1000;

} // namespace spall::gpu
