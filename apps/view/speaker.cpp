#include "view/speaker.h"

#include <SDL3/SDL_audio.h>
#include <SDL3/SDL_init.h>

namespace spall::app {

Speaker::Speaker() : has_subsystem_(SDL_InitSubSystem(SDL_INIT_AUDIO)) {
    if (!has_subsystem_) return;
    const SDL_AudioSpec format{SDL_AUDIO_F32, 2, audio::sample_rate};
    const auto on_demand = [](void* self, SDL_AudioStream* stream, int bytes, int /*total*/) {
        static_cast<Speaker*>(self)->supply(stream, bytes);
    };
    stream_ = SDL_OpenAudioDeviceStream(SDL_AUDIO_DEVICE_DEFAULT_PLAYBACK, &format, on_demand, this);
    if (stream_ != nullptr) SDL_ResumeAudioStreamDevice(stream_);
}

Speaker::~Speaker() {
    if (stream_ != nullptr) SDL_DestroyAudioStream(stream_);
    if (has_subsystem_) SDL_QuitSubSystem(SDL_INIT_AUDIO);
}

void Speaker::hear(const Events& events, const render::Camera& camera, double duration) {
    if (muted || stream_ == nullptr) return;
    const std::lock_guard lock(mutex_);
    mixer_.hear(events, listener_at(camera), duration);
}

void Speaker::supply(SDL_AudioStream* stream, int bytes) {
    std::array<float, 512> block{};
    for (; bytes > 0; bytes -= int(sizeof block)) {
        const std::lock_guard lock(mutex_);
        mixer_.render(block);
        SDL_PutAudioStreamData(stream, block.data(), sizeof block);
    }
}

} // namespace spall::app
