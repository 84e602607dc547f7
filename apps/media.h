// What the `spall` command needs from the parts that draw and sound. apps/view defines these functions as the target
// spall_view; a build without that target gets the ones in no_media.cpp.
#pragma once

#include <spall/io.h>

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

struct ViewOptions {
    std::string subject; ///< A scene file, a built-in name or a model; empty for the viewer's own choice.
    bool gpu = false;
    int threads = 0;
    int frames = 0; ///< Closes the window after this many; 0 leaves it open.
    MediaOptions media;
    /// Turns any subject into a scene, with the command line's options: a model is sized, cut and stood up.
    std::function<Result<Scene>(const std::string& subject)> open;
};

/// Runs the window until it is closed.
Status view(const ViewOptions& options);

} // namespace spall::app
