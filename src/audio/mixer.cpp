#include "audio/mixer.h"

#include <algorithm>
#include <cmath>

namespace spall::audio {
namespace {

/// Stevens's power law: ten times the `amount` is twice as loud. It saturates at `full`.
double loudness_of(double amount, double full) { return amount > 0 ? std::min(std::pow(amount / full, 0.3), 1.0) : 0; }

} // namespace

void Mixer::hear(const Events& events, const Listener& listener, double duration) {
    std::vector<Strike> strikes;
    const auto add = [&](Layer layer, MaterialKind material, double size, Vec3 point, double loudness) {
        const Vec3 offset = point - listener.position;
        const double nearness = listener.focus_distance / std::max(length(offset), listener.focus_distance);
        // The field of view is much narrower than the stereo field, so the pan is exaggerated.
        const Strike strike{layer, material, size, loudness * nearness, 1.8 * dot(normalized(offset), listener.right)};
        if (std::isfinite(strike.size + strike.loudness + strike.pan)) strikes.push_back(strike);
    };
    // A close view of something small turns the volume up.
    const double scale = std::pow(std::clamp(listener.focus_distance / 10, 0.01, 3.0), 2);
    for (const BreakEvent& event : events.breaks) {
        add(Layer::crack, event.material, event.size, event.point, 0.08 + 0.3 * loudness_of(event.force, 1e6 * scale));
    }
    for (const HitEvent& event : events.hits) {
        add(Layer::knock, event.material, event.size, event.point,
            0.8 * loudness_of(event.impulse * event.speed, 1e5 * scale));
    }
    for (const SplitEvent& event : events.splits) {
        add(Layer::rubble, event.material, event.size, event.point, 0.35 * loudness_of(event.mass, 2000 * scale));
    }
    for (const FractureEvent& event : events.fractures) {
        const double loudness = 0.1 + 0.6 * loudness_of(event.energy, 1e4 * scale);
        add(Layer::crack, event.material, event.size, event.point, loudness);
        add(Layer::rubble, event.material, 0.3 * event.size, event.point, 0.5 * loudness);
    }
    for (const CrushEvent& event : events.crushes) {
        // One that was cut again is among the fractures.
        if (!event.pieces.empty()) continue;
        const double loudness = 0.1 + 0.4 * loudness_of(event.mass, 200 * scale);
        add(Layer::crack, event.material, event.size, event.point, loudness);
        add(Layer::rubble, event.material, 0.1 * event.size, event.point, loudness);
    }
    for (const HoleEvent& event : events.holes) add(Layer::crack, event.material, event.size, event.point, 0.4);
    for (const VehicleEvent& event : events.vehicles) {
        if (event.kind == VehicleEventKind::shatter) {
            add(Layer::crack, MaterialKind::glass, 0.5, event.point, 0.3);
            add(Layer::rubble, MaterialKind::glass, 0.1, event.point, 0.2);
        } else {
            const bool is_dent = event.kind == VehicleEventKind::dent;
            add(is_dent ? Layer::knock : Layer::crack, MaterialKind::metal, is_dent ? 1.5 : 0.2, event.point,
                0.8 * loudness_of(event.energy, 5e4 * scale));
        }
    }

    // More than a few onsets in one step blur into one, and would steal the voices of earlier sounds.
    constexpr int most_starts = 3;
    std::ranges::stable_sort(strikes, std::greater(), &Strike::loudness);
    std::array<int, 3> started{};
    std::array<double, 3> unheard_power{};
    for (const Strike& strike : strikes) unheard_power[std::size_t(strike.layer)] += strike.loudness * strike.loudness;
    for (Strike& strike : strikes) {
        const auto layer = std::size_t(strike.layer);
        if (started[layer] == most_starts) continue;
        // Those that play take on the power of those that are culled, so that a large crash is louder than a small one.
        const double power = strike.loudness * strike.loudness;
        const double share = unheard_power[layer] / (most_starts - started[layer]++);
        unheard_power[layer] -= std::max(power, share);
        strike.loudness = 1.6 * std::sqrt(std::clamp(share, power, 16 * power));
        strike.delay = random_.uniform(0, duration);
        play(strike);
    }
}

void Mixer::play(const Strike& strike) {
    const Voice voice(strike, random_.bits());
    if (voices_.size() < most_voices) {
        voices_.push_back(voice);
        return;
    }
    Voice& quietest = *std::ranges::min_element(voices_, {}, &Voice::level);
    if (quietest.level() < voice.level()) quietest = voice;
}

void Mixer::limit(std::span<float> stereo) {
    constexpr float recovery = 1 / (0.15F * sample_rate);
    for (std::size_t i = 0; i + 1 < stereo.size(); i += 2) {
        const float peak = std::max(std::abs(stereo[i]), std::abs(stereo[i + 1]));
        gain_ += (1 - gain_) * recovery;
        if (peak * gain_ > ceiling) gain_ = std::nextafter(ceiling / peak, 0.0F);
        stereo[i] *= gain_;
        stereo[i + 1] *= gain_;
    }
}

void Mixer::render(std::span<float> stereo) {
    constexpr std::size_t block = 512;
    constexpr float inaudible = 1e-4F;
    std::fill(stereo.begin(), stereo.end(), 0.0F);
    for (std::size_t start = 0; start < stereo.size(); start += block) {
        for (Voice& voice : voices_) voice.add_to(stereo.subspan(start, std::min(block, stereo.size() - start)));
        std::erase_if(voices_, [](const Voice& voice) { return voice.level() < inaudible; });
    }
    limit(stereo);
}

std::vector<std::uint8_t> encode_wav(std::span<const float> stereo) {
    std::vector<std::uint8_t> bytes;
    const auto tag = [&](std::string_view name) { bytes.insert(bytes.end(), name.begin(), name.end()); };
    const auto number = [&](std::size_t value, int width) {
        for (int i = 0; i < width; ++i) bytes.push_back(std::uint8_t(value >> (8 * i)));
    };
    constexpr std::size_t channels = 2, sample_bytes = 2, plain_pcm = 1;
    tag("RIFF");
    number(36 + stereo.size() * sample_bytes, 4);
    tag("WAVEfmt ");
    number(16, 4);
    number(plain_pcm, 2);
    number(channels, 2);
    number(sample_rate, 4);
    number(sample_rate * channels * sample_bytes, 4);
    number(channels * sample_bytes, 2);
    number(8 * sample_bytes, 2);
    tag("data");
    number(stereo.size() * sample_bytes, 4);
    for (const float sample : stereo) number(std::uint16_t(std::lround(std::clamp(sample, -1.0F, 1.0F) * 32767)), 2);
    return bytes;
}

} // namespace spall::audio
