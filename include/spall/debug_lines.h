// Lines that show what the simulation sees, for a game's own debug drawing: see World::debug_lines.
#pragma once

#include <spall/appearance.h>
#include <spall/math.h>

#include <cstdint>

namespace spall {

struct DebugDef {
    bool shapes = true; ///< Green if awake, blue if asleep, grey if fixed, yellow if kinematic, magenta for a sensor.
    bool bonds = false; ///< The outline of each intact one's patch, from blue when idle to red at failure.
    bool loads = false; ///< The force that each intact bond exerts on its first body, in the same colours.
    double metres_per_newton = 1e-5;
    /// Only the bodies that reach into this are drawn.
    Bounds region{{-unlimited, -unlimited, -unlimited}, {unlimited, unlimited, unlimited}};
};

enum class DebugKind : std::uint8_t { shape, bond, load };

struct DebugLine {
    Vec3 from, to;
    Colour colour{};
    DebugKind kind = DebugKind::shape;
};

} // namespace spall
