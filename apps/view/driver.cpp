// Drives a vehicle from the keyboard, with the camera in tow.
#include "view/controls.h"

#include <spall/vehicle.h>

#include <imgui.h>

#include <algorithm>
#include <utility>

namespace spall::app {
namespace {

/// Against the motion, a pedal brakes. Steering narrows with speed, as a key has no half way.
VehicleControls controls_for(int pedal, int turn, const VehicleState& state) {
    constexpr double standstill = 0.5, full_lock_speed = 9;
    const double speed = dot(state.velocity, state.rotation * Vec3{0, 0, 1});
    const bool brakes = pedal * speed < -standstill;
    return {.throttle = brakes ? 0.0 : pedal,
            .brake = brakes || (pedal == 0 && std::abs(speed) < standstill) ? 1.0 : 0.0,
            .steering = turn / (1 + std::pow(speed / full_lock_speed, 2))};
}

} // namespace

void Driver::steer(Session& session) {
    World& world = session.world();
    const std::vector<VehicleId> vehicles = world.vehicles();
    if (std::exchange(world_, session.worlds_built()) != world_ || !world.state(driven_)) driven_ = {};
    if (vehicles.empty()) return;
    const auto held = [](ImGuiKey key) { return int(!ImGui::GetIO().WantTextInput && ImGui::IsKeyDown(key)); };
    const int pedal = held(ImGuiKey_UpArrow) - held(ImGuiKey_DownArrow);
    const int turn = held(ImGuiKey_RightArrow) - held(ImGuiKey_LeftArrow);
    const bool changes = held(ImGuiKey_V) != 0 && ImGui::IsKeyPressed(ImGuiKey_V, false);
    if (changes || (!driven_ && (pedal != 0 || turn != 0))) {
        if (driven_) session.report(world.drive(driven_, {.brake = 1}));
        const auto next = std::ranges::upper_bound(vehicles, driven_);
        driven_ = next != vehicles.end() ? *next : vehicles.front();
    }
    if (!driven_) return;
    const VehicleState state = *world.state(driven_);
    session.report(world.drive(driven_, controls_for(pedal, turn, state)));

    constexpr double following_rate = 8;
    Vec3& target = session.view.camera.target;
    target += (state.position + Vec3{0, 0.8, 0} - target) * std::min(1.0, following_rate * ImGui::GetIO().DeltaTime);
}

} // namespace spall::app
