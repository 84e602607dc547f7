#include "view/controls.h"

#include <imgui.h>

#include <algorithm>

namespace spall::app {
namespace {

double window_aspect() { return ImGui::GetIO().DisplaySize.x / ImGui::GetIO().DisplaySize.y; }

Ray ray_at(const render::Camera& camera, ImVec2 point) {
    const ImVec2 size = ImGui::GetIO().DisplaySize;
    return camera.ray(point.x / size.x, point.y / size.y, window_aspect());
}

void orbit(render::Camera& camera, ImVec2 moved) {
    constexpr double radians_per_unit = 0.006, steepest = 1.55;
    camera.azimuth -= moved.x * radians_per_unit;
    camera.elevation = std::clamp(camera.elevation + moved.y * radians_per_unit, -steepest, steepest);
}

/// What lies at the target's distance follows the pointer.
void pan(render::Camera& camera, ImVec2 moved) {
    const double metres_per_unit = 2 * camera.distance * camera.tan_half_height / ImGui::GetIO().DisplaySize.y;
    camera.target += (camera.up() * moved.y - camera.right() * moved.x) * metres_per_unit;
}

void stay_above(render::Camera& camera, double ground) {
    camera.target.y = std::max(camera.target.y, ground);
    const double lowest_sine = std::max((ground - camera.target.y) / camera.distance + 0.02, -1.0);
    camera.elevation = std::max(camera.elevation, std::asin(lowest_sine));
}

} // namespace

void Pilot::read_keys(Session& session, Tools& tools) {
    const auto pressed = [](ImGuiKey key) { return ImGui::IsKeyPressed(key, false); };
    for (std::size_t i = 0; i < tool_names.size(); ++i) {
        if (pressed(ImGuiKey(ImGuiKey_1 + i))) tools.tool = Tool(i);
    }
    if (pressed(ImGuiKey_R)) session.rebuild();
    if (pressed(ImGuiKey_G)) walker.toggle(session);
    // The walker has the space bar and S.
    const bool walks = walker.character().has_value();
    if (pressed(ImGuiKey_P) || (!walks && pressed(ImGuiKey_Space))) session.paused = !session.paused;
    if (ImGui::IsKeyPressed(ImGuiKey_Period)) session.request_step();
    if (ImGui::IsKeyPressed(ImGuiKey_Comma) && session.present_moment() > 0) {
        session.rewind(session.present_moment() - 1);
    }
    if (!walks && pressed(ImGuiKey_S)) session.speed = session.speed < 1 ? 1 : slow_motion;
    if (pressed(ImGuiKey_L)) session.view.loads = !session.view.loads;
    if (pressed(ImGuiKey_E)) session.view.explode = session.view.explode > 0 ? 0 : 0.5;
    if (pressed(ImGuiKey_F)) session.reset_camera(window_aspect());
    if (pressed(ImGuiKey_M)) session.speaker.muted = !session.speaker.muted;
    if (pressed(ImGuiKey_H)) shows_panel = !shows_panel;
    wants_to_quit |= pressed(ImGuiKey_Q);
}

void Pilot::read_left_button(Session& session, Tools& tools, const Ray& ray) {
    const ImGuiIO& io = ImGui::GetIO();
    render::Camera& camera = session.view.camera;
    if (ImGui::IsMouseClicked(ImGuiMouseButton_Left) && !io.WantCaptureMouse) {
        drag_ = tools.press(ray) ? Drag::tool : Drag::undecided;
    } else if (drag_ == Drag::undecided && ImGui::IsMouseDragging(ImGuiMouseButton_Left)) {
        drag_ = Drag::camera;
    }
    if (drag_ == Drag::camera) (io.KeyShift && !walker.character() ? pan : orbit)(camera, io.MouseDelta);
    if (ImGui::IsMouseDown(ImGuiMouseButton_Left)) return;
    if (drag_ == Drag::undecided) tools.click(ray_at(camera, io.MouseClickedPos[ImGuiMouseButton_Left]));
    tools.release();
    drag_ = Drag::none;
}

void Pilot::steer(Session& session, Tools& tools) {
    const ImGuiIO& io = ImGui::GetIO();
    render::Camera& camera = session.view.camera;
    if (!io.WantTextInput) read_keys(session, tools);
    driver_.steer(session);
    const Ray ray = ray_at(camera, io.MousePos);
    const bool is_over_scene = ImGui::IsMousePosValid() && !io.WantCaptureMouse;
    tools.point(is_over_scene && drag_ != Drag::camera ? std::optional(ray) : std::nullopt);
    read_left_button(session, tools, ray);
    if (is_over_scene) {
        if (ImGui::IsMouseDragging(ImGuiMouseButton_Right, 0) || ImGui::IsMouseDragging(ImGuiMouseButton_Middle, 0)) {
            pan(camera, io.MouseDelta);
        }
        camera.distance = std::clamp(camera.distance * std::pow(0.88, io.MouseWheel), 1e-3, 1e5);
    }
    if (const auto ground = session.scenery().ground_height()) stay_above(camera, *ground);
    walker.steer(session);
}

} // namespace spall::app
