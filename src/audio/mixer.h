// Turns a world's events into stereo sound. It touches no device and no file.
#pragma once

#include "audio/voice.h"

#include <spall/world.h>

#include <vector>

namespace spall::audio {

struct Listener {
    Vec3 position;
    Vec3 right{1, 0, 0};
    double focus_distance = 10; ///< Sounds at this distance or nearer are at full volume.
};

class Mixer {
public:
    static constexpr std::size_t most_voices = 48;
    /// No sample exceeds this.
    static constexpr float ceiling = 0.9F;

    /// Starts the loudest of one step's events, spread over the `duration` of that step.
    void hear(const Events& events, const Listener& listener, double duration);
    /// With every voice taken, it replaces the quietest, unless it is quieter still.
    void play(const Strike& strike);
    /// Fills interleaved stereo samples, at `sample_rate`.
    void render(std::span<float> stereo);
    std::size_t voices() const { return voices_.size(); }

private:
    void limit(std::span<float> stereo);

    std::vector<Voice> voices_;
    Random random_{1};
    float gain_ = 1;
};

/// A 16-bit WAV file of interleaved stereo samples.
std::vector<std::uint8_t> encode_wav(std::span<const float> stereo);

} // namespace spall::audio
