// The largest inputs that are read. docs/formats.md lists them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace spall::input_limits {

inline constexpr std::size_t file_bytes = std::size_t{1} << 30U;
inline constexpr std::size_t scene_bytes = std::size_t{256} << 20U;
inline constexpr std::size_t nesting = 64; ///< This and `values` are of JSON and of FBX.
inline constexpr std::size_t values = 20'000'000;
inline constexpr std::size_t vertices = 30'000'000;
inline constexpr std::size_t triangles = 10'000'000;
inline constexpr std::size_t face_corners = 10'000;
inline constexpr std::size_t fbx_models = 1'000'000;
inline constexpr std::size_t fbx_model_depth = 256;
inline constexpr std::size_t pieces = 100'000;
inline constexpr std::uint64_t steps = 1'000'000'000;
inline constexpr double coordinate = 1e9;
inline constexpr double frame_rate = 10'000;
inline constexpr double retiming = 10'000;       ///< The factor by which time is slowed or hurried.
inline constexpr std::size_t frames = 4'000'000; ///< Past twice this, the times of two frames can be one float.

} // namespace spall::input_limits
