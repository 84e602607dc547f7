// An artificial accelerogram: a sum of waves, whose heights are corrected until it shakes buildings of every period
// as hard as the design spectrum for its peak says (Gasparini and Vanmarcke).
#include "asset/checks.h"
#include "core/algebra.h"
#include "core/elementary.h"
#include "core/random.h"
#include "core/try.h"

#include <spall/quake.h>

namespace spall {
namespace {

constexpr double interval = 0.01, shortest_period = 0.05, longest_period = 3;
/// From one wave's period to the next. Several lie within the band that a building responds to.
constexpr double period_ratio = 1.04;
constexpr int corrections = 6;

/// x'' + 2ζω x' + ω² x = drive
struct Oscillator {
    double omega, zeta;
    Vec3 x, v;

    /// Returns x''.
    Vec3 step(Vec3 drive) {
        const Vec3 acceleration = drive - v * (2 * zeta * omega) - x * square(omega);
        v += acceleration * interval;
        x += v * interval;
        return acceleration;
    }
};

/// Jennings, Housner and Tsai's: it rises as t², holds, and decays to a hundredth.
double envelope(double share) {
    constexpr double rise = 0.15, hold = 0.5, decay = 9.2;
    return share < rise ? square(share / rise) : portable::exp(-decay * std::max(0.0, share - hold));
}

/// The acceleration of a building with 5% damping, over the ground's peak: EN 1998-1, type 1, on ground B.
double design_spectrum(double period) {
    return std::min({1 + 1.5 * period / 0.15, 2.5, 2.5 * 0.5 / period, 2.5 * 0.5 * 2 / square(period)});
}

/// Sums the waves, to a peak of about 1. The ground ends at rest.
void sum_waves(std::vector<Oscillator> waves, std::span<GroundMotion::Sample> samples) {
    // This takes out the slowest swell, so that the ground also ends nearly where it began.
    Oscillator drift{.omega = 1.6, .zeta = 1};
    const auto swell = [&](double time) { return envelope(time / samples.back().time); };
    double peak = 0;
    for (auto& [time, acceleration] : samples) {
        Vec3 height;
        for (Oscillator& wave : waves) {
            wave.step({});
            height += wave.x;
        }
        acceleration = drift.step(height * swell(time));
        peak = std::max(peak, length(acceleration));
    }
    Vec3 sum;
    double weight = 0;
    // The spectrum is for a peak of 1, so the highest crests are cut to that, or raised to it. The next correction
    // makes up for the change.
    for (auto& [time, acceleration] : samples) {
        const double size = length(acceleration), crest = square(square(square(square(size / peak))));
        acceleration *= peak > 1 ? 1 / std::max(1.0, size) : 1 + crest * (1 / peak - 1);
        sum += acceleration;
        weight += swell(time);
    }
    for (auto& [time, acceleration] : samples) acceleration -= sum * (swell(time) / weight);
}

/// The peak is that of the worst direction, so the spectrum is too (RotD100). The two axes share it evenly.
void correct(Oscillator& wave, std::span<const GroundMotion::Sample> samples) {
    Oscillator building{.omega = wave.omega, .zeta = 0.05};
    Vec3 sway;
    double widest = 0;
    for (const GroundMotion::Sample& sample : samples) {
        building.step(sample.acceleration);
        sway = highest(sway, absolute(building.x));
        widest = std::max(widest, length(building.x));
    }
    const double usual = sway.z > 0 ? (sway.x + sway.z) / 2 : sway.x;
    const double wanted = design_spectrum(2 * pi / wave.omega) / square(wave.omega) * usual / widest;
    for (int axis = 0; axis < 3; ++axis) {
        if (sway[axis] == 0) continue;
        wave.x[axis] *= wanted / sway[axis];
        wave.v[axis] *= wanted / sway[axis];
    }
}

} // namespace

Result<GroundMotion> make_quake(const QuakeDef& def) {
    SPALL_TRY(first_failure({check_positive("peak", def.peak, limits::acceleration),
                             check_range("duration", def.duration, 1, 600),
                             check_vector("direction", def.direction, limits::coordinate)}));
    const bool is_along_line = def.direction != Vec3{};
    Random random(def.seed);
    std::vector<Oscillator> waves;
    // A short quake has no time to set slower swings going.
    for (double period = shortest_period; period < std::min(longest_period, def.duration / 4); period *= period_ratio) {
        Oscillator& wave = waves.emplace_back(Oscillator{.omega = 2 * pi / period, .zeta = 0});
        for (int axis = 0; axis < (is_along_line ? 1 : 3); axis += 2) {
            const double phase = random.uniform(0, 2 * pi), height = 0.02 * design_spectrum(period);
            wave.x[axis] = height * portable::cos(phase);
            wave.v[axis] = height * portable::sin(phase) * wave.omega;
        }
    }
    GroundMotion motion;
    for (int i = 0; i <= std::round(def.duration / interval); ++i) motion.samples.push_back({i * interval});
    sum_waves(waves, motion.samples);
    for (int round = 0; round < corrections; ++round) {
        for (Oscillator& wave : waves) correct(wave, motion.samples);
        sum_waves(waves, motion.samples);
    }
    double peak = 0;
    for (const GroundMotion::Sample& sample : motion.samples) peak = std::max(peak, length(sample.acceleration));
    for (auto& [time, acceleration] : motion.samples)
        acceleration = (is_along_line ? normalized(def.direction) * acceleration.x : acceleration) * (def.peak / peak);
    return motion;
}

} // namespace spall
