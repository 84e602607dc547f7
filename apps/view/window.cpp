#include "view/window.h"

#include "core/text.h"

#include <SDL3/SDL.h>

namespace spall::app {
namespace {

Error no_window(const char* cause) {
    return {concat("no window could be opened: ", cause, ". Without a display, use spall run with --png or --video"),
            ErrorKind::unavailable};
}

bool is_offscreen() {
    const std::string_view driver = SDL_GetCurrentVideoDriver();
    return driver == "offscreen" || driver == "dummy";
}

ImGuiKey imgui_key(SDL_Keycode key, SDL_Scancode place) {
    if (key >= SDLK_A && key <= SDLK_Z) return ImGuiKey(ImGuiKey_A + int(key - SDLK_A));
    // By place, since some layouts need Shift for digits.
    if (place >= SDL_SCANCODE_1 && place <= SDL_SCANCODE_9) return ImGuiKey(ImGuiKey_1 + (place - SDL_SCANCODE_1));
    switch (key) {
    case SDLK_SPACE: return ImGuiKey_Space;
    case SDLK_COMMA: return ImGuiKey_Comma;
    case SDLK_PERIOD: return ImGuiKey_Period;
    case SDLK_TAB: return ImGuiKey_Tab;
    case SDLK_ESCAPE: return ImGuiKey_Escape;
    case SDLK_RETURN:
    case SDLK_KP_ENTER: return ImGuiKey_Enter;
    case SDLK_BACKSPACE: return ImGuiKey_Backspace;
    case SDLK_DELETE: return ImGuiKey_Delete;
    case SDLK_LEFT: return ImGuiKey_LeftArrow;
    case SDLK_RIGHT: return ImGuiKey_RightArrow;
    case SDLK_UP: return ImGuiKey_UpArrow;
    case SDLK_DOWN: return ImGuiKey_DownArrow;
    case SDLK_HOME: return ImGuiKey_Home;
    case SDLK_END: return ImGuiKey_End;
    default: return ImGuiKey_None;
    }
}

/// `scale` is the number of ImGui's units to one of the window's.
void pass_to_imgui(const SDL_Event& event, float scale) {
    ImGuiIO& io = ImGui::GetIO();
    switch (event.type) {
    case SDL_EVENT_MOUSE_MOTION: io.AddMousePosEvent(event.motion.x * scale, event.motion.y * scale); break;
    case SDL_EVENT_MOUSE_WHEEL: io.AddMouseWheelEvent(-event.wheel.x, event.wheel.y); break;
    case SDL_EVENT_TEXT_INPUT: io.AddInputCharactersUTF8(event.text.text); break;
    case SDL_EVENT_WINDOW_FOCUS_GAINED:
    case SDL_EVENT_WINDOW_FOCUS_LOST: io.AddFocusEvent(event.type == SDL_EVENT_WINDOW_FOCUS_GAINED); break;
    case SDL_EVENT_MOUSE_BUTTON_DOWN:
    case SDL_EVENT_MOUSE_BUTTON_UP:
        if (event.button.button < SDL_BUTTON_LEFT || event.button.button > SDL_BUTTON_RIGHT) break;
        io.AddMousePosEvent(event.button.x * scale, event.button.y * scale);
        io.AddMouseButtonEvent(std::array{ImGuiMouseButton_Left, ImGuiMouseButton_Middle,
                                          ImGuiMouseButton_Right}[event.button.button - SDL_BUTTON_LEFT],
                               event.button.down);
        break;
    case SDL_EVENT_KEY_DOWN:
    case SDL_EVENT_KEY_UP:
        io.AddKeyEvent(ImGuiMod_Ctrl, (event.key.mod & SDL_KMOD_CTRL) != 0);
        io.AddKeyEvent(ImGuiMod_Shift, (event.key.mod & SDL_KMOD_SHIFT) != 0);
        io.AddKeyEvent(ImGuiMod_Super, (event.key.mod & SDL_KMOD_GUI) != 0);
        if (const ImGuiKey key = imgui_key(event.key.key, event.key.scancode)) io.AddKeyEvent(key, event.key.down);
        break;
    default: break;
    }
}

} // namespace

Result<std::unique_ptr<Window>> Window::open(int width, int height) {
    // The click that brings the window forward also counts as a click in it.
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    if (!SDL_InitSubSystem(SDL_INIT_VIDEO)) return no_window(SDL_GetError());
    auto window = std::make_unique<Window>();
    if (is_offscreen() && SDL_GetHint(SDL_HINT_VIDEO_DRIVER) == nullptr) return no_window("there is no display");
    window->window_ = SDL_CreateWindow("Spall", width, height,
                                       SDL_WINDOW_RESIZABLE | SDL_WINDOW_HIGH_PIXEL_DENSITY | SDL_WINDOW_HIDDEN);
    if (window->window_ == nullptr) return no_window(SDL_GetError());
    return window;
}

Window::~Window() {
    if (metal_view_ != nullptr) SDL_Metal_DestroyView(metal_view_);
    if (window_ != nullptr) SDL_DestroyWindow(window_);
    SDL_QuitSubSystem(SDL_INIT_VIDEO);
}

Window::Input Window::begin_frame(double elapsed) {
    const float density = std::max(SDL_GetWindowDisplayScale(window_), 0.25F);
    Input input;
    for (SDL_Event event; SDL_PollEvent(&event);) {
        input.quit |= event.type == SDL_EVENT_QUIT || event.type == SDL_EVENT_WINDOW_CLOSE_REQUESTED;
        if (event.type == SDL_EVENT_DROP_FILE && event.drop.data != nullptr) input.dropped_file = event.drop.data;
        pass_to_imgui(event, SDL_GetWindowPixelDensity(window_) / density);
    }
    if (ImGui::GetIO().WantTextInput != SDL_TextInputActive(window_)) {
        (ImGui::GetIO().WantTextInput ? SDL_StartTextInput : SDL_StopTextInput)(window_);
    }
    const auto [width, height] = size_in_pixels();
    Gui::begin_frame({float(width) / density, float(height) / density}, density, elapsed);
    return input;
}

void Window::set_title(const std::string& title) {
    if (title != title_) SDL_SetWindowTitle(window_, title.c_str());
    title_ = title;
}

void Window::show() { SDL_ShowWindow(window_); }

bool Window::is_minimised() const { return (SDL_GetWindowFlags(window_) & SDL_WINDOW_MINIMIZED) != 0; }

std::array<std::uint32_t, 2> Window::size_in_pixels() const {
    int width = 1, height = 1;
    SDL_GetWindowSizeInPixels(window_, &width, &height);
    return {std::uint32_t(std::max(width, 1)), std::uint32_t(std::max(height, 1))};
}

Result<WGPUSurface> Window::make_surface(WGPUInstance instance) {
    if (is_offscreen()) return WGPUSurface{};
    const SDL_PropertiesID properties = SDL_GetWindowProperties(window_);
    const auto pointer = [&](const char* name) { return SDL_GetPointerProperty(properties, name, nullptr); };
    const auto create = [&](const auto& source) {
        const WGPUSurfaceDescriptor descriptor{.nextInChain = &source.chain};
        return wgpuInstanceCreateSurface(instance, &descriptor);
    };
    const std::string_view driver = SDL_GetCurrentVideoDriver();
    if (driver == "x11") {
        return create(WGPUSurfaceSourceXlibWindow{
            {.sType = WGPUSType_SurfaceSourceXlibWindow},
            pointer(SDL_PROP_WINDOW_X11_DISPLAY_POINTER),
            std::uint64_t(SDL_GetNumberProperty(properties, SDL_PROP_WINDOW_X11_WINDOW_NUMBER, 0))});
    }
    if (driver == "wayland") {
        return create(WGPUSurfaceSourceWaylandSurface{{.sType = WGPUSType_SurfaceSourceWaylandSurface},
                                                      pointer(SDL_PROP_WINDOW_WAYLAND_DISPLAY_POINTER),
                                                      pointer(SDL_PROP_WINDOW_WAYLAND_SURFACE_POINTER)});
    }
    if (driver == "windows") {
        return create(WGPUSurfaceSourceWindowsHWND{{.sType = WGPUSType_SurfaceSourceWindowsHWND},
                                                   pointer(SDL_PROP_WINDOW_WIN32_INSTANCE_POINTER),
                                                   pointer(SDL_PROP_WINDOW_WIN32_HWND_POINTER)});
    }
    if (driver == "cocoa") {
        if (metal_view_ == nullptr) metal_view_ = SDL_Metal_CreateView(window_);
        return create(
            WGPUSurfaceSourceMetalLayer{{.sType = WGPUSType_SurfaceSourceMetalLayer}, SDL_Metal_GetLayer(metal_view_)});
    }
    return no_window(concat("WebGPU cannot draw through SDL's driver \"", driver, '"').c_str());
}

} // namespace spall::app
