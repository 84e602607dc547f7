#include "gpu/shader_library.h"

namespace spall {

extern const char* const solver_wgsl;

std::string_view gpu::solver_text() { return solver_wgsl; }

} // namespace spall
