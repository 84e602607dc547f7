// What the `spall` command needs from the parts that draw and sound. apps/view defines these functions as the target
// spall_view; a build without that target gets the ones in no_media.cpp.
#pragma once

#include "player/model_setup.h"

#include <spall/io.h>

#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace spall::app {

/// Files that a run may ask for. An empty path is not wanted.
struct MediaOptions {
    std::filesystem::path png, video, wav;
    int width = 1280, height = 720;
    std::optional<Vec3> camera, look_at;
    std::optional<std::array<double, 2>> orbit; ///< Degrees round from +z, and up from the level.
    double zoom = 1;
    bool loads = false;
    double explode = 0;
    bool supersample = false;
    double frame_rate = 30;
    std::vector<SpeedKey> speed; ///< Of the video and the sound.
    /// Makes `png` a contact sheet: of this many evenly spaced moments, and of these steps of the run.
    int sheet = 0;
    std::vector<std::uint64_t> moments;
    std::uint64_t steps = 0; ///< The most that the run will take.
};

/// A finished file that is not yet in place. The command puts all of a run's outputs in place together.
struct Output {
    std::filesystem::path path;
    Bytes bytes;
};

class MediaRecorder {
public:
    virtual ~MediaRecorder() = default;
    virtual Status after_step(const ScenePlayer& player) = 0;
    virtual Result<std::vector<Output>> finish(const ScenePlayer& player) = 0;
};

/// Called before the first step, and only if some file is wanted.
Result<std::unique_ptr<MediaRecorder>> make_media_recorder(const MediaOptions& options, const ScenePlayer& player);

/// The picture for `options.png` of pieces that are in no world.
Result<Output> draw_asset(const MediaOptions& options, const Asset& asset);

struct ViewOptions {
    std::string subject; ///< A scene file, a built-in name or a model; empty for the viewer's own choice.
    bool gpu = false;
    int threads = 0;
    int frames = 0; ///< Closes the window after this many; 0 leaves it open.
    MediaOptions media;
    ModelSetup model; ///< The command line's, which the window's controls start from.
    /// Turns any subject into a scene: a model is sized, cut and stood up.
    std::function<Result<Scene>(const std::string& subject, const ModelSetup& model)> open;
};

struct ViewOutcome {
    int frames = 0;
    double frame_milliseconds = 0;    ///< The mean, after the first frame.
    double stepping_milliseconds = 0; ///< The part of that which went into steps.
    WorldStats stats;
    std::vector<std::string> warnings; ///< This and `failures` are of the scene that was shown last.
    FailedBodies failures;
    std::vector<Output> outputs;
};

/// Runs the window until it is closed.
Result<ViewOutcome> view(const ViewOptions& options);

} // namespace spall::app
