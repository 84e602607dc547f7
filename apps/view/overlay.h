// Dear ImGui on WebGPU, and the captions that pictures and the window share.
#pragma once

#include "render/renderer.h"

#include <imgui.h>

#include <map>
#include <string>

namespace spall::app {

/// Owns ImGui's state, which outlives any one device. There is one at a time.
class Gui {
public:
    Gui();
    Gui(const Gui&) = delete;
    Gui& operator=(const Gui&) = delete;
    ~Gui();

    /// `size` is in ImGui's units, and `density` is the number of pixels to one of them.
    static void begin_frame(ImVec2 size, float density, double elapsed);
};

/// The load view's colours, in the bottom right corner.
void show_load_legend();
/// A line of text in the bottom left corner.
void show_caption(const std::string& text);

class OverlayRenderer {
public:
    OverlayRenderer(const render::Graphics& graphics, WGPUTextureFormat format);

    /// Ends ImGui's frame, and draws it over what `target` holds.
    Status draw(const render::Target& target);
    /// Fills `target` with a finished picture.
    Status copy(const render::Texture& picture, WGPUTextureView target) const;

private:
    void update_textures(const ImDrawData& data);
    void upload_geometry(const ImDrawData& data);

    render::Graphics graphics_;
    BindLayout layout_;
    render::Pipeline pipeline_, copy_pipeline_;
    render::Sampler sampler_;
    render::Buffer canvas_;
    render::GrowingBuffer vertices_{WGPUBufferUsage_Vertex}, indices_{WGPUBufferUsage_Index};
    std::map<ImTextureID, render::BindGroup> textures_;
};

} // namespace spall::app
