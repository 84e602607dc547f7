// The viewer's window: its input goes to ImGui, and pictures come to it through WebGPU.
#pragma once

#include "view/overlay.h"

struct SDL_Window;
union SDL_Event;

namespace spall::app {

class Window {
public:
    static Result<std::unique_ptr<Window>> open(int width, int height);
    Window() = default;
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    ~Window();

    struct Input {
        bool quit = false;
        std::optional<std::string> dropped_file;
    };
    /// Hands the keys and the pointer to ImGui, and starts its frame.
    Input begin_frame(double elapsed);
    void set_title(const std::string& title);
    void show();
    bool is_minimised() const;
    std::array<std::uint32_t, 2> size_in_pixels() const;

    /// Null under SDL's offscreen driver, where frames are drawn but not shown.
    Result<WGPUSurface> make_surface(WGPUInstance instance);

private:
    SDL_Window* window_ = nullptr;
    void* metal_view_ = nullptr;
    std::string title_;
};

/// All that lives on the GPU for a window. It is made anew when the device is lost.
class Display {
public:
    static Result<std::unique_ptr<Display>> create(Window& window);
    Display(const render::Graphics& graphics, WGPUSurface surface, WGPUTextureFormat format, render::Renderer renderer);

    /// Draws the scenery, and ImGui's frame over it, and shows the result.
    Status show(const render::Scenery& scenery, const render::View& view, WGPUBuffer solver_poses,
                std::array<std::uint32_t, 2> size);
    Result<render::Picture> last_frame() const { return renderer_.read(canvas_); }
    const render::Graphics& graphics() const { return graphics_; }
    render::Renderer& renderer() { return renderer_; }

private:
    Status present();

    render::Graphics graphics_;
    Owned<WGPUSurface, wgpuSurfaceRelease> surface_;
    render::Renderer renderer_;
    OverlayRenderer overlay_;
    render::Texture canvas_;
    bool is_configured_ = false;
};

} // namespace spall::app
