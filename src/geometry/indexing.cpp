#include "geometry/indexing.h"

#include "core/algebra.h"

namespace spall {
namespace {

constexpr std::uint32_t axis_bits = 10;
constexpr std::uint32_t axis_steps = 1U << axis_bits;

/// Puts two zeros between each pair of bits.
std::uint32_t spread_bits(double share) {
    auto bits = static_cast<std::uint32_t>(share * (axis_steps - 1));
    bits = (bits | bits << 16U) & 0x030000FFU;
    bits = (bits | bits << 8U) & 0x0300F00FU;
    bits = (bits | bits << 4U) & 0x030C30C3U;
    return (bits | bits << 2U) & 0x09249249U;
}

} // namespace

std::vector<std::uint64_t> curve_keys(std::span<const Vec3> points) {
    const Bounds bounds = bounds_around(points);
    const double scale = 1 / std::max(largest(extent(bounds)), 1e-30);
    std::vector<std::uint64_t> keys(points.size());
    for (std::uint32_t i = 0; i < keys.size(); ++i) {
        const Vec3 share = (points[i] - bounds.low) * scale;
        keys[i] =
            std::uint64_t{spread_bits(share.x) << 2U | spread_bits(share.y) << 1U | spread_bits(share.z)} << 32U | i;
    }
    if (keys.size() < axis_steps) {
        std::sort(keys.begin(), keys.end());
        return keys;
    }
    std::vector<std::uint64_t> sorted(keys.size());
    for (std::uint32_t shift = 32; shift < 32 + 3 * axis_bits; shift += axis_bits) {
        std::array<std::uint32_t, axis_steps + 1> starts{};
        for (const std::uint64_t key : keys) ++starts[(key >> shift) % axis_steps + 1];
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        for (const std::uint64_t key : keys) sorted[starts[(key >> shift) % axis_steps]++] = key;
        keys.swap(sorted);
    }
    return keys;
}

std::vector<std::uint32_t> curve_order(std::span<const Vec3> points) {
    return mapped(curve_keys(points), [](std::uint64_t key) { return static_cast<std::uint32_t>(key); });
}

} // namespace spall
