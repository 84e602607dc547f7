#include "audio/voice.h"

#include <algorithm>
#include <cmath>

namespace spall::audio {
namespace {

struct Timbre {
    double pitch;  ///< Hz, of the lowest mode of a piece 0.2 m across. It follows the speed of sound in the material.
    double cycles; ///< For that mode to fall to 1/e.
    double noisiness; ///< The share of a knock that has no pitch.
};

Timbre timbre(MaterialKind kind) {
    switch (kind) {
    case MaterialKind::glass: return {2500, 190, 0.2};
    case MaterialKind::ceramic: return {1900, 80, 0.3};
    case MaterialKind::ice: return {1300, 25, 0.5};
    case MaterialKind::metal: return {820, 170, 0.15};
    case MaterialKind::tile: return {1150, 22, 0.45};
    case MaterialKind::wood: return {330, 9, 0.3};
    case MaterialKind::stone: return {760, 7, 0.7};
    case MaterialKind::concrete: return {580, 4, 0.8};
    case MaterialKind::brick: return {640, 6, 0.7};
    case MaterialKind::mortar: return {480, 2, 0.9};
    }
    return {};
}

/// The lowest modes of a free plate, roughly, as multiples of the first.
constexpr std::array<double, 5> overtones{1, 1.47, 1.83, 2.62, 4.6};
constexpr double highest_pitch = 15000;

float decay_per_sample(double seconds) { return float(std::exp(-1 / (seconds * sample_rate))); }

} // namespace

Voice::Voice(const Strike& strike, std::uint64_t seed) : random_(seed) {
    const Timbre sound = timbre(strike.material);
    const bool is_rubble = strike.layer == Layer::rubble;
    const double size = std::clamp(strike.size, 0.005, 8.0);
    const double pitch =
        std::clamp(sound.pitch * std::pow(0.2 / size, 0.6) * random_.uniform(0.92, 1.08), 45.0, 0.6 * highest_pitch);
    const double noisiness = strike.layer == Layer::knock ? sound.noisiness : 0.5 + 0.5 * sound.noisiness;
    double longest = 0;
    const auto tune = [&](Mode& mode, double frequency, double seconds, double weight) {
        if (frequency > highest_pitch) return;
        const double angle = 2 * pi * frequency / sample_rate, decay = decay_per_sample(seconds);
        mode = {.turn_x = float(decay * std::cos(angle)),
                .turn_y = float(decay * std::sin(angle)),
                .weight = float(weight)};
        longest = std::max(longest, seconds);
    };
    for (std::size_t i = 0; i < overtones.size(); ++i) {
        const double frequency = pitch * overtones[i] * random_.uniform(0.96, 1.04);
        const double weight = (1 - 0.8 * noisiness) * random_.uniform(0.3, 0.6) / overtones[i];
        tune(modes_[i], frequency, std::min(sound.cycles / frequency, 0.6), weight);
    }
    // Anything big also thumps the ground or the air.
    if (strike.layer != Layer::crack) {
        tune(modes_.back(), std::max(42.0, 0.16 * pitch), 0.03 + 0.05 * std::min(size, 2.0),
             std::min(size, 0.6) * noisiness * (is_rubble ? 0.5 : 1.5));
    }

    const double brightness = strike.layer == Layer::crack ? 2.6 : 1.2;
    const double noise_seconds = (strike.layer == Layer::crack ? 0.008 : 0.005) + 0.04 * std::min(size, 1.0);
    noise_tuning_ = float(2 * std::sin(pi * std::min(pitch * brightness, 7000.0) / sample_rate));
    noise_weight_ = float(noisiness * 0.9 / std::sqrt(noise_tuning_));
    noise_decay_ = decay_per_sample(noise_seconds);

    // A crack is a quick run of snaps, longest where fibres tear one by one.
    const double crack_seconds = strike.material == MaterialKind::wood ? 0.06 : 0.012;
    const double patter_seconds = is_rubble ? 0.12 + 0.3 * std::sqrt(size) : crack_seconds;
    patter_ = strike.layer == Layer::knock ? 0 : 0.8F;
    patter_decay_ = decay_per_sample(patter_seconds);
    level_ = float(strike.loudness);
    level_decay_ = decay_per_sample(std::max({longest, noise_seconds, patter_ > 0 ? patter_seconds : 0}));
    const double angle = (std::clamp(strike.pan, -1.0, 1.0) + 1) * pi / 4;
    left_ = float(std::cos(angle) * strike.loudness);
    right_ = float(std::sin(angle) * strike.loudness);
    until_strike_ = int(strike.delay * sample_rate);
}

void Voice::excite(float strength) {
    for (Mode& mode : modes_) mode.x += mode.weight * strength * float(random_.uniform(0.5, 1));
    noise_ = std::max(noise_, strength);
    until_strike_ = int(sample_rate * random_.uniform(0.002, 0.03));
}

float Voice::next_sample() {
    if (until_strike_-- == 0) {
        excite(has_begun_ ? patter_ * float(random_.uniform() * random_.uniform(0.2, 1)) : 1);
        has_begun_ = true;
    }
    if (!has_begun_) return 0;
    float sample = 0;
    for (Mode& mode : modes_) {
        const float x = mode.x * mode.turn_x - mode.y * mode.turn_y;
        mode.y = mode.x * mode.turn_y + mode.y * mode.turn_x;
        mode.x = x;
        sample += mode.y;
    }
    // A state-variable filter picks the band.
    noise_low_ += noise_tuning_ * noise_band_;
    noise_band_ += noise_tuning_ * (float(random_.uniform(-1, 1)) * noise_ - noise_low_ - 1.1F * noise_band_);
    noise_ *= noise_decay_;
    patter_ *= patter_decay_;
    level_ *= level_decay_;
    return sample + noise_band_ * noise_weight_;
}

void Voice::add_to(std::span<float> stereo) {
    for (std::size_t i = 0; i + 1 < stereo.size(); i += 2) {
        const float sample = next_sample();
        stereo[i] += sample * left_;
        stereo[i + 1] += sample * right_;
    }
    // What has died away would otherwise sink into denormal numbers, which are slow.
    const auto flush = [](float& value) { value = std::abs(value) < 1e-7F ? 0 : value; };
    for (Mode& mode : modes_) {
        flush(mode.x);
        flush(mode.y);
    }
    for (float* value : {&noise_, &noise_low_, &noise_band_, &patter_}) flush(*value);
}

} // namespace spall::audio
