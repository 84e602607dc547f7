// Noise in space, with the same bits on every platform.
#pragma once

#include "core/random.h"

namespace spall {

/// Smooth, between -1 and 1, with features one unit wide.
inline double value_noise(Vec3 point, std::uint64_t seed) {
    const Vec3 base{std::floor(point.x), std::floor(point.y), std::floor(point.z)};
    double sum = 0;
    for (int corner = 0; corner < 8; ++corner) {
        const Vec3 step = Vector3<int>{corner % 2, corner / 2 % 2, corner / 4}.as<double>();
        double weight = 1;
        for (int axis = 0; axis < 3; ++axis) {
            const double nearness = 1 - std::abs(point[axis] - base[axis] - step[axis]);
            weight *= nearness * nearness * (3 - 2 * nearness);
        }
        sum += weight * Random(hash_real(seed, base + step)).uniform(-1, 1);
    }
    return sum;
}

} // namespace spall
