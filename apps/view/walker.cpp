// Walks a character from the keyboard.
#include "view/controls.h"

#include <imgui.h>

#include <algorithm>
#include <utility>

namespace spall::app {
namespace {

constexpr double walking_speed = 3, running_speed = 6, jump_speed = 4.5;
/// The user data by which its body is found again in a world that was rewound.
constexpr std::uint64_t walker_mark = 0x57414c4b;

} // namespace

void Walker::toggle(Session& session) {
    World& world = session.world();
    catch_up(session);
    if (character_) return void(session.report(world.remove(std::exchange(character_, std::nullopt)->body())));
    const CharacterDef usual;
    const Vec3 eye = session.view.camera.eye(), above = eye + Vec3{0, usual.height, 0};
    const auto floor = world.sphere_sweep({above, {0, -1, 0}}, usual.radius);
    if (!floor) return void(session.report(Error{"There is nothing under the camera to stand on."}));
    auto made = Character::create(
        world, {.position = above - Vec3{0, floor->distance + usual.radius, 0}, .user_data = walker_mark});
    if (!made) return void(session.report(made.error()));
    character_ = *made;
    camera_distance_ = 4;
}

void Walker::catch_up(Session& session) {
    const World& world = session.world();
    if (character_ && !world.contains(character_->body())) character_.reset();
    if (std::exchange(world_, session.worlds_built()) == session.worlds_built()) return;
    character_.reset();
    for (const BodyId body : world.bodies()) {
        if (*world.user_data(body) != walker_mark) continue;
        if (const auto found = Character::attach(world, body, {})) character_ = *found;
    }
}

void Walker::steer(Session& session) {
    const World& world = session.world();
    catch_up(session);
    if (!character_) return;
    const ImGuiIO& io = ImGui::GetIO();
    render::Camera& camera = session.view.camera;
    const auto held = [&](ImGuiKey key) { return double(!io.WantTextInput && ImGui::IsKeyDown(key)); };
    const Vec3 heading = cross({0, 1, 0}, camera.right()) * (held(ImGuiKey_W) - held(ImGuiKey_S)) +
                         camera.right() * (held(ImGuiKey_D) - held(ImGuiKey_A));
    input_ = {normalized(heading) * (io.KeyShift ? running_speed : walking_speed), held(ImGuiKey_Space) * jump_speed};

    // The camera stays on the character's side of any wall.
    const auto reach = [&](Vec3 from, Vec3 direction, double wanted) {
        const auto hit = world.cast({Sphere{0.15}, {}, {from, direction, wanted}, character_->body()});
        return hit && *hit ? (*hit)->distance : wanted;
    };
    const Vec3 head = world.state(character_->body())->position + Vec3{0, 0.7, 0};
    if (!io.WantCaptureMouse)
        camera_distance_ = std::clamp(camera_distance_ * std::pow(0.88, io.MouseWheel), 1.0, 50.0);
    camera.target = head + camera.right() * reach(head, camera.right(), 0.55);
    camera.distance = std::max(reach(camera.target, -camera.forward(), camera_distance_), 0.2);
}

void Walker::move(Session& session) {
    catch_up(session);
    if (!character_) return;
    if (const auto moved = character_->move(session.world(), input_); !moved) session.report(moved.error());
}

} // namespace spall::app
