// --png, --video and --wav.
#include "core/algebra.h"
#include "core/text.h"
#include "io/take/frame_clock.h"
#include "view/photographer.h"
#include "view/speaker.h"
#include "view/video_writer.h"

#include <algorithm>
#include <utility>

namespace spall::app {
namespace {

/// The steps of this run that a contact sheet shows; 0 is the start.
std::vector<std::uint64_t> sheet_moments(const MediaOptions& options) {
    std::vector<std::uint64_t> moments = options.moments;
    for (int i = 0; i < options.sheet; ++i) {
        moments.push_back(options.sheet == 1 ? options.steps : options.steps * i / (options.sheet - 1));
    }
    std::sort(moments.begin(), moments.end());
    moments.erase(std::unique(moments.begin(), moments.end()), moments.end());
    return moments;
}

/// Around most of the bodies that can move, leaving out those that flew furthest.
Bounds bulk_of(const World& world) {
    std::array<std::vector<double>, 3> places;
    for (const BodyId body : world.bodies()) {
        const BodyInfo info = *world.info(body);
        if (info.motion == Motion::fixed) continue;
        const BodyState state = *world.state(body);
        const Vec3 place = Pose{state.position, state.rotation} * info.mass.centre;
        for (int axis = 0; axis < 3; ++axis) places[axis].push_back(place[axis]);
    }
    Bounds bulk;
    for (int axis = 0; axis < 3 && !places[axis].empty(); ++axis) {
        std::vector<double>& along = places[axis];
        std::sort(along.begin(), along.end());
        bulk.low[axis] = along[along.size() / 4];
        bulk.high[axis] = along[along.size() - 1 - along.size() / 4];
    }
    return bulk;
}

class Recorder final : public MediaRecorder {
public:
    Recorder(const MediaOptions& options, const World& world)
        : options_(options), moments_(sheet_moments(options)),
          clock_({options.frame_rate, options.speed}, world.dt(), double(world.stats().steps) * world.dt()) {}

    Status start(const World& world) {
        if (!moments_.empty() && moments_.back() > options_.steps) {
            return Error{concat("--moments names step ", moments_.back(), ", but the run has ", options_.steps)};
        }
        scenery_.follow(world);
        view_ = choose_view(options_, scenery_.home());
        if (!options_.video.empty()) {
            auto video = VideoWriter::start(options_.video, options_.width, options_.height, options_.frame_rate);
            if (!video) return video.error();
            video_ = std::move(*video);
        }
        if (video_ || !options_.png.empty()) {
            auto photographer = Photographer::create(options_.supersample);
            if (!photographer) return photographer.error();
            photographer_ = std::move(*photographer);
        }
        return take_due_pictures(world);
    }

    Status after_step(const ScenePlayer& player) override {
        const World& world = player.world();
        ++step_;
        if (video_ || !options_.wav.empty()) listen(world);
        if (!photographer_) return {};
        scenery_.after_step(world, 0);
        return take_due_pictures(world);
    }

    Result<std::vector<Output>> finish(const ScenePlayer& player) override {
        std::vector<Output> outputs;
        if (!options_.png.empty()) {
            // A run that came to rest early looks the same at its remaining moments.
            while (cells_ < moments_.size()) {
                if (const Status added = add_to_sheet(player.world()); !added) return added.error();
            }
            if (moments_.empty()) keep_in_view(player.world());
            const auto picture = moments_.empty() ? take(player.world(), options_.width, options_.height) : sheet_;
            auto file = picture ? picture_file(*picture, options_.png) : picture.error();
            if (!file) return file.error();
            outputs.push_back(std::move(*file));
        }
        const Bytes wav = audio::encode_wav(sound_);
        if (!options_.wav.empty()) outputs.push_back({options_.wav, wav});
        if (video_) {
            auto bytes = video_->finish(wav);
            if (!bytes) return bytes.error();
            outputs.push_back({options_.video, std::move(*bytes)});
        }
        return outputs;
    }

private:
    void listen(const World& world) {
        const double now = clock_.time_of(double(step_));
        mixer_.hear(world.events(), listener_at(view_.camera), now - clock_.time_of(double(step_ - 1)));
        const std::size_t heard = sound_.size();
        sound_.resize(2 * std::size_t(std::llround(now * audio::sample_rate)));
        mixer_.render(std::span(sound_).subspan(heard));
    }

    /// Widens the camera's own choice of view if the scene has left it, as after a long fall or slide.
    void keep_in_view(const World& world) {
        if (options_.camera || options_.look_at || options_.zoom != 1) return;
        const Bounds bulk = bulk_of(world);
        if (!is_finite(extent(bulk))) return;
        const Vec3 seen = view_.camera.project(centre(bulk), double(options_.width) / options_.height);
        if (seen.z > 0 && std::min(seen.x, seen.y) > 0 && std::max(seen.x, seen.y) < 1) return;
        view_ = choose_view(options_, merged(scenery_.home(), bulk));
    }

    Result<render::Picture> take(const World& world, int width, int height, const std::string& caption = {},
                                 double share = 1) {
        scenery_.read_poses(world, share);
        if (view_.loads) scenery_.read_loads(world);
        return photographer_->take(scenery_, view_, width, height, caption);
    }

    Status add_to_sheet(const World& world) {
        const int count = int(moments_.size());
        const int columns = count <= 3 ? count : int(std::ceil(std::sqrt(count)));
        const int width = std::max(options_.width / columns, 1), height = std::max(options_.height / columns, 1);
        if (cells_ == 0) sheet_ = render::Picture::blank(width * columns, height * ((count - 1) / columns + 1));
        std::array<char, 32> caption{};
        std::snprintf(caption.data(), caption.size(), "%.2f s", double(world.stats().steps) * world.dt());
        const auto picture = take(world, width, height, caption.data());
        if (!picture) return picture.error();
        render::paste(sheet_, *picture, cells_ % columns * width, cells_ / columns * height);
        ++cells_;
        return {};
    }

    void move_dust_on(const World& world, double steps) {
        scenery_.raise_dust({}, (steps - std::exchange(dust_steps_, steps)) * world.dt(), world.gravity());
    }

    /// A frame that falls within the last step shows the poses of that moment, blended from those at its two ends.
    Status film(const World& world) {
        const auto next_frame = [&] { return clock_.step_at(frames_); };
        constexpr double rounding = 1e-6;
        for (; next_frame() <= double(step_) + rounding; ++frames_) {
            const double share = std::min(next_frame() + 1 - double(step_), 1.0);
            move_dust_on(world, double(step_) - 1 + share);
            const auto frame = take(world, options_.width, options_.height, {}, share);
            if (Status added = frame ? video_->add(*frame) : frame.error(); !added) return added;
        }
        scenery_.remember_poses(world);
        return {};
    }

    Status take_due_pictures(const World& world) {
        if (Status filmed = video_ ? film(world) : Status(); !filmed) return filmed;
        move_dust_on(world, double(step_));
        const bool is_due = !options_.png.empty() && cells_ < moments_.size() && moments_[cells_] == step_;
        return is_due ? add_to_sheet(world) : Status();
    }

    MediaOptions options_;
    std::vector<std::uint64_t> moments_;
    FrameClock clock_;
    std::uint64_t step_ = 0, frames_ = 0;
    double dust_steps_ = 0; ///< How far the dust has been moved on.
    render::Scenery scenery_;
    render::View view_;
    std::unique_ptr<Photographer> photographer_;
    render::Picture sheet_;
    std::uint32_t cells_ = 0;
    std::unique_ptr<VideoWriter> video_;
    audio::Mixer mixer_;
    std::vector<float> sound_;
};

} // namespace

Result<std::unique_ptr<MediaRecorder>> make_media_recorder(const MediaOptions& options, const ScenePlayer& player) {
    auto recorder = std::make_unique<Recorder>(options, player.world());
    if (const Status started = recorder->start(player.world()); !started) return started.error();
    return std::unique_ptr<MediaRecorder>(std::move(recorder));
}

Result<Output> draw_asset(const MediaOptions& options, const Asset& asset) {
    const auto photographer = Photographer::create(options.supersample);
    if (!photographer) return photographer.error();
    render::Scenery scenery;
    scenery.show(asset);
    const auto picture =
        (*photographer)->take(scenery, choose_view(options, scenery.home()), options.width, options.height);
    if (!picture) return picture.error();
    return picture_file(*picture, options.png);
}

} // namespace spall::app
