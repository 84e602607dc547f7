// Plays a world's sounds as they happen.
#pragma once

#include "audio/mixer.h"
#include "render/camera.h"

#include <mutex>

struct SDL_AudioStream;

namespace spall::app {

inline audio::Listener listener_at(const render::Camera& camera) {
    return {camera.eye(), camera.right(), camera.distance};
}

/// Without an audio device it stays silent.
class Speaker {
public:
    Speaker();
    Speaker(const Speaker&) = delete;
    Speaker& operator=(const Speaker&) = delete;
    ~Speaker();

    void hear(const Events& events, const render::Camera& camera, double duration);
    bool has_device() const { return stream_ != nullptr; }

    bool muted = false;

private:
    void supply(SDL_AudioStream* stream, int bytes);

    std::mutex mutex_;
    audio::Mixer mixer_;
    bool has_subsystem_ = false;
    SDL_AudioStream* stream_ = nullptr;
};

} // namespace spall::app
