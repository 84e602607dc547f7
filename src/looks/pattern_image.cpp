#include "looks/pattern_image.h"

#include "core/algebra.h"
#include "core/elementary.h"
#include "core/random.h"

namespace spall {
namespace {

using Period = std::array<int, 2>;

double saturate(double x) { return std::clamp(x, 0.0, 1.0); }
double fraction(double x) { return x - std::floor(x); }
Vec3 mix(Vec3 from, Vec3 to, double share) { return from + (to - from) * share; }

double smoothstep(double from, double to, double x) {
    const double share = saturate((x - from) / (to - from));
    return share * share * (3 - 2 * share);
}

/// Three values in [0, 1) for a point of a lattice that repeats, within one period of the first.
Vec3 lattice(int x, int y, Period period, int seed) {
    const auto wrapped = [](int i, int count) {
        return std::uint64_t(i < 0 ? i + count : (i >= count ? i - count : i));
    };
    const std::uint64_t bits =
        mix_bits(wrapped(x, period[0]) | wrapped(y, period[1]) << 16U | std::uint64_t(seed) << 32U);
    return Vec3{double(bits & 1023U), double((bits >> 10U) & 1023U), double((bits >> 20U) & 1023U)} * (1.0 / 1024);
}

/// Octaves of gradient noise, but for those with more cells than `finest`, which would alias.
double octaves(double u, double v, Period period, int count, double falloff, int finest) {
    double sum = 0, weight = 1.8;
    for (int octave = 0; octave < count && std::max(period[0], period[1]) <= finest; ++octave) {
        const double x = u * period[0], y = v * period[1];
        const double along = smoothstep(0, 1, fraction(x)), across = smoothstep(0, 1, fraction(y));
        for (int corner = 0; corner < 4; ++corner) {
            const int column = int(x) + corner % 2, row = int(y) + corner / 2;
            const Vec3 slope = lattice(column, row, period, octave + period[1]) * 2.0 - Vec3{1, 1, 1};
            sum += weight * (slope.x * (x - column) + slope.y * (y - row)) * (corner % 2 == 1 ? along : 1 - along) *
                   (corner / 2 == 1 ? across : 1 - across);
        }
        weight *= falloff;
        period = {2 * period[0], 2 * period[1]};
    }
    return sum;
}

/// The distance to the nearest of some scattered points, in cells, and that point's own random value.
std::pair<double, double> nearest_spot(double u, double v, int period) {
    std::pair nearest{unlimited, 0.0};
    for (int i = 0; i < 9; ++i) {
        const int column = int(u * period) + i % 3 - 1, row = int(v * period) + i / 3 - 1;
        const Vec3 random = lattice(column, row, {period, period}, 77);
        const double gap = length(Vec3{column + random.x - u * period, row + random.y - v * period, 0});
        nearest = std::min(nearest, {gap, random.z});
    }
    return nearest;
}

/// Shade and stain.
std::pair<double, double> layer_at(PatternLayer layer, double u, double v, int finest) {
    const bool is_wood = layer == PatternLayer::wood, is_steel = layer == PatternLayer::steel;
    const Period wide = is_wood ? Period{1, 5} : (is_steel ? Period{2, 6} : Period{4, 4});
    const Period narrow = is_wood ? Period{3, 60} : (is_steel ? Period{24, 24} : Period{40, 40});
    const double broad = octaves(u, v, wide, is_wood ? 3 : 5, 0.55, finest);
    const double fine = octaves(u, v, narrow, 3, 0.7, finest);
    const auto [gap, spot] = nearest_spot(u, v, is_wood ? 4 : 48);
    const double dome = std::sqrt(saturate(1 - square(gap / std::max(spot * 1.6 - 1.1, 0.001))));
    switch (layer) {
    case PatternLayer::concrete:
        return {0.55 + 0.2 * broad + 0.12 * fine - 0.4 * smoothstep(0.5, 0.9, dome) * smoothstep(0.3, 0.15, gap),
                smoothstep(0, 1.1, -broad)};
    case PatternLayer::clay: return {0.5 + 0.25 * broad + 0.2 * (fine - dome), smoothstep(0.2, 1, broad + 0.4 * fine)};
    case PatternLayer::wood: {
        const double knot = spot < 0.7 ? 0 : smoothstep(0.16, 0, gap);
        const double ring = fraction(v * 34 + 1.7 * broad + 1.5 * knot);
        const double late_wood = smoothstep(0.35, 0.9, ring) * smoothstep(1, 0.9, ring);
        return {0.66 + 0.22 * broad + 0.24 * fine - 0.36 * late_wood - 0.7 * square(knot),
                smoothstep(-0.2, 0.9, 0.5 * fine - broad)};
    }
    case PatternLayer::steel:
        return {0.425 - 0.25 * broad + 0.15 * spot, smoothstep(0.35, 0.9, broad + 0.3 * fine + 0.15 * dome)};
    default: return {0.4 + 0.2 * (broad + fine + spot), smoothstep(0.1, 1, -broad)};
    }
}

Vec3 albedo_at(const SurfaceUniform& look, const Courses& courses, double u, double v, std::uint32_t size) {
    const bool has_joints = courses.count[1] > 1;
    const int course = int(v * courses.count[1]);
    const double along = u * courses.count[0] + 0.5 * (course % 2), across = fraction(v * courses.count[1]);
    const Vec3 random = has_joints ? lattice(int(along), course, courses.count, 1) : Vec3{0.5, 0.5, 0.5};
    const double repeats_u = std::round(courses.side(0) / look.tile_width);
    const double repeats_v = std::round(courses.side(1) / look.tile_width);
    const auto [raw_shade, stain] = layer_at(look.pattern, fraction(u * repeats_u + random.x),
                                             fraction(v * repeats_v + random.y), int(size / repeats_v / 2));
    const double shade = saturate(raw_shade);
    const Vec3 tone = (random - Vec3{0.5, 0.5, 0.5}) * double{look.variation};
    Vec3 albedo = scaled(mix(look.dark.as<double>(), look.light.as<double>(), shade) * (1 + tone.z),
                         Vec3{1, 1, 1} + Vec3{-0.1, 0.25, 0.3} * tone.x);
    albedo = mix(albedo, look.stain.as<double>(), saturate(stain * look.stain_amount * (1 + 2 * tone.y)));
    if (!has_joints) return albedo;

    const double to_bed = (0.5 - std::abs(across - 0.5)) * courses.unit[1];
    const double to_joint = std::min(to_bed, (0.5 - std::abs(fraction(along) - 0.5)) * courses.unit[0]);
    const auto cover = [&](double gap, double half_width) {
        return saturate((half_width - gap) * size / courses.side(1) + 0.5);
    };
    if (look.style == Style::brick)
        return mix(albedo, Vec3{0.47, 0.43, 0.36} * (0.7 + 0.6 * shade), cover(to_joint, 0.0048 + 0.003 * shade));
    if (look.style == Style::timber) return albedo * (1 - 0.7 * cover(to_bed, 0.004));
    // Each tile lies in the shadow of the one above it.
    return albedo * ((1 - 0.45 * smoothstep(0.65, 1, across)) * (1 - 0.7 * cover(to_joint, 0.008)));
}

std::uint8_t to_srgb(double linear) {
    static const auto table = [] {
        std::array<std::uint8_t, 4096> values{};
        for (std::size_t i = 0; i < values.size(); ++i) {
            const double x = double(i) / 4095;
            values[i] = std::uint8_t(
                std::lround(255 * (x <= 0.0031308 ? 12.92 * x : 1.055 * portable::pow(x, 1 / 2.4) - 0.055)));
        }
        return values;
    }();
    return table[std::size_t(std::lround(4095 * (linear > 0 ? std::min(linear, 1.0) : 0)))];
}

} // namespace

Courses courses_of(const SurfaceUniform& look, bool coursed) {
    switch (coursed ? look.style : Style::plain) {
    case Style::brick: return {{0.225, 0.075}, {8, 24}};
    case Style::tile: return {{0.24, 0.3}, {8, 6}};
    case Style::timber: return {{3, 0.15}, {1, 10}};
    default: return {{look.tile_width, look.tile_width}, {1, 1}};
    }
}

PatternImage bake_pattern(const SurfaceUniform& look, bool coursed) {
    const Courses courses = courses_of(look, coursed);
    PatternImage image{courses.count[1] > 1 ? 512U : 256U};
    for (std::uint32_t row = 0; row < image.size; ++row) {
        for (std::uint32_t column = 0; column < image.size; ++column) {
            const Vec3 albedo =
                albedo_at(look, courses, (column + 0.5) / image.size, (row + 0.5) / image.size, image.size);
            for (int channel = 0; channel < 3; ++channel) image.texels.push_back(to_srgb(albedo[channel]));
        }
    }
    return image;
}

} // namespace spall
