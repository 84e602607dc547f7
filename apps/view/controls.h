// The viewer's panels, and what its keys and pointer do. All of it runs within an ImGui frame.
#pragma once

#include "view/tools.h"

#include <spall/character.h>

namespace spall::app {

inline constexpr double slow_motion = 0.125;

/// The panel of settings.
class Panel {
public:
    void show(Session& session, Tools& tools, const std::string& adapter);

private:
    void show_scene_settings(Session& session);
    void show_world_settings(Session& session);

    /// What the sliders hold. They rebuild the scene, so they take effect only when let go.
    int pieces_ = 0;
    float celsius_ = 0;
};

/// The inspected piece's figures, and the marks that tools leave on the picture.
void show_tool_details(Session& session, Tools& tools);

/// Until an arrow key takes the wheel, vehicles do as their scene says.
class Driver {
public:
    void steer(Session& session);

private:
    VehicleId driven_;
    int world_ = 0;
};

/// The walking mode: a character, with the camera over its shoulder.
class Walker {
public:
    /// Puts one on the ground under the camera, or takes it away.
    void toggle(Session& session);
    /// Reads its keys, and moves the camera. Call it every frame.
    void steer(Session& session);
    /// Call it before each step.
    void move(Session& session);
    const std::optional<Character>& character() const { return character_; }

private:
    /// Its body may have been removed, or its world rebuilt or rewound.
    void catch_up(Session& session);

    std::optional<Character> character_;
    CharacterInput input_;
    double camera_distance_ = 0;
    int world_ = 0;
};

class Pilot {
public:
    /// Acts on the keys and the pointer.
    void steer(Session& session, Tools& tools);

    bool wants_to_quit = false;
    bool shows_panel = true;
    Walker walker;

private:
    enum class Drag : std::uint8_t { none, undecided, camera, tool };
    void read_keys(Session& session, Tools& tools);
    void read_left_button(Session& session, Tools& tools, const Ray& ray);

    Drag drag_ = Drag::none;
    Driver driver_;
};

} // namespace spall::app
