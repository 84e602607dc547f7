// Ground motion: see World::shake.
#pragma once

#include <spall/math.h>
#include <spall/result.h>

#include <cstdint>
#include <vector>

namespace spall {

inline constexpr double standard_gravity = 9.80665; ///< The g of records, in m/s².

/// A record of the ground's acceleration, which is linear between samples and zero outside them.
struct GroundMotion {
    struct Sample {
        double time = 0;   ///< s, from 0 and rising.
        Vec3 acceleration; ///< m/s²
    };
    std::vector<Sample> samples;
};

struct QuakeDef {
    double peak = 3;      ///< The greatest acceleration, m/s².
    double duration = 10; ///< s, from 1 to 600.
    std::uint64_t seed = 1;
    Vec3 direction; ///< The line along which it shakes. Zero for every level direction.
};

/// Makes up a quake on firm ground: it has EN 1998's spectrum for its peak, and swells, holds and dies away.
Result<GroundMotion> make_quake(const QuakeDef& def);

} // namespace spall
