#pragma once

#include "io/take/frame_clock.h"
#include "io/take/take.h"

namespace spall {

/// A take's timed points, one a row, for programs that read no custom attributes from a mesh.
Bytes points_csv(const Take& take, const FrameClock& clock);

} // namespace spall
