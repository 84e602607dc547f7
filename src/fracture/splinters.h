// What the `splinter` pattern shares with the cracks that follow it.
#pragma once

namespace spall {

/// Its cells are so many times as long along the grain.
inline constexpr double splinter_stretch = 7;

} // namespace spall
