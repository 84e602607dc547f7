// Seeded hashing and random numbers with the same bits on every platform.
#pragma once

#include <spall/math.h>

#include <bit>
#include <cstdint>
#include <string_view>

namespace spall {

/// The SplitMix64 finaliser: every input bit affects every output bit.
constexpr std::uint64_t mix_bits(std::uint64_t x) {
    x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9ULL;
    x = (x ^ (x >> 27U)) * 0x94d049bb133111ebULL;
    return x ^ (x >> 31U);
}

inline constexpr std::uint64_t golden_step = 0x9e3779b97f4a7c15ULL;

constexpr std::uint64_t hash_combine(std::uint64_t hash, std::uint64_t value) {
    return mix_bits(hash + golden_step + mix_bits(value));
}

constexpr std::uint64_t hash_letters(std::uint64_t hash, std::string_view text) {
    for (const char letter : text) hash = hash_combine(hash, static_cast<std::uint8_t>(letter));
    return hash;
}

/// Zero and minus zero hash alike.
constexpr std::uint64_t hash_real(std::uint64_t hash, double value) {
    return hash_combine(hash, std::bit_cast<std::uint64_t>(value + 0.0));
}
constexpr std::uint64_t hash_real(std::uint64_t hash, Vec3 v) {
    return hash_real(hash_real(hash_real(hash, v.x), v.y), v.z);
}
constexpr std::uint64_t hash_real(std::uint64_t hash, Quat q) {
    return hash_real(hash_real(hash, Vec3{q.x, q.y, q.z}), q.w);
}

/// Never draw twice within one call's arguments: compilers evaluate them in different orders.
class Random {
public:
    explicit constexpr Random(std::uint64_t seed) : state_(mix_bits(seed)) {}

    constexpr std::uint64_t bits() { return mix_bits(state_ += golden_step); }
    /// In [0, count).
    constexpr std::uint32_t below(std::uint32_t count) {
        return static_cast<std::uint32_t>(((bits() >> 32U) * count) >> 32U);
    }
    /// In [low, high).
    constexpr double uniform(double low = 0, double high = 1) {
        return low + (high - low) * (static_cast<double>(bits() >> 11U) * 0x1p-53);
    }
    constexpr Vec3 in_box(Vec3 low, Vec3 high) {
        return {uniform(low.x, high.x), uniform(low.y, high.y), uniform(low.z, high.z)};
    }
    Vec3 direction() {
        for (;;) {
            const Vec3 v = in_box({-1, -1, -1}, {1, 1, 1});
            if (length_squared(v) <= 1 && length_squared(v) > 1e-6) return normalized(v);
        }
    }
    Quat rotation() {
        for (;;) {
            const Vec3 v = in_box({-1, -1, -1}, {1, 1, 1});
            const double w = uniform(-1, 1);
            const double size = length_squared(v) + w * w;
            if (size <= 1 && size > 1e-6) return normalized(Quat{v.x, v.y, v.z, w});
        }
    }

private:
    std::uint64_t state_;
};

} // namespace spall
