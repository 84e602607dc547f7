// Takes pictures without a window.
#pragma once

#include "media.h"
#include "view/overlay.h"

namespace spall::app {

/// What the options ask for, framing `home` where they leave that open.
render::View choose_view(const MediaOptions& options, const Bounds& home);
/// As a JPEG if `path` is named like one, and otherwise as a PNG.
Result<Output> picture_file(const render::Picture& picture, const std::filesystem::path& path);
void print_warnings(render::Renderer& renderer);
/// Rewords a failure to open the GPU for someone who wanted to draw.
Error no_adapter(const Error& cause);

class Photographer {
public:
    static Result<std::unique_ptr<Photographer>> create(bool supersample);
    Photographer(const render::Graphics& graphics, render::Renderer renderer, bool supersample);

    Result<render::Picture> take(render::Scenery& scenery, const render::View& view, std::uint32_t width,
                                 std::uint32_t height, const std::string& caption = {});

private:
    Gui gui_;
    render::Renderer renderer_;
    OverlayRenderer overlay_;
    render::Texture canvas_;
    bool supersample_;
};

} // namespace spall::app
