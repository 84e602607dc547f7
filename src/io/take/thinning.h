// Chooses the frames that need keys.
#pragma once

#include "io/take/shot.h"

namespace spall {

struct KeyFrames {
    std::vector<std::uint32_t> translations, rotations;
    bool fits_shorts = false; ///< In a compact shot: the tolerance holds even if rotations are stored in 16 bits.
};

/// A player that blends these keys has every vertex within the shot's tolerance at every frame, whether it turns by
/// slerp, as glTF and USD say, or by blending the components, as Blender does.
KeyFrames thin_keys(const Shot& shot, const Track& track, const Samples& samples);

} // namespace spall
