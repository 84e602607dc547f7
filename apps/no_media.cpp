#include "media.h"

namespace spall::app {
namespace {

Error no_viewer() {
    return {"this build has no viewer or renderer; docs/install.md says how to get them", ErrorKind::unavailable};
}

} // namespace

Result<std::unique_ptr<MediaRecorder>> make_media_recorder(const MediaOptions& /*options*/,
                                                           const ScenePlayer& /*player*/) {
    return no_viewer();
}

Result<Output> draw_asset(const MediaOptions& /*options*/, const Asset& /*asset*/) { return no_viewer(); }

Result<ViewOutcome> view(const ViewOptions& /*options*/) { return no_viewer(); }

} // namespace spall::app
