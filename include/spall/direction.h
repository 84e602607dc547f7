// Cues and force fields, as events of a scene. See docs/direction.md.
#pragma once

#include <spall/region.h>
#include <spall/scene.h>

#include <cstdint>
#include <optional>
#include <string>

namespace spall {

/// The bodies that something acts on. They are chosen afresh in each step.
struct Selection {
    /// A name, `NAME/PIECE` or `BUILDING/KEY`. Empty for everything.
    std::string of;
    std::optional<Region> in; ///< In world coordinates.
    std::optional<Vec3> to;   ///< The region's position travels here over the duration, at a steady speed.
};

enum class CueKind : std::uint8_t {
    break_bonds, ///< It releases them too.
    remove,
    weaken,
    hold,
    release,
};

struct Cue {
    CueKind kind = CueKind::break_bonds;
    double time = 0, duration = 0; ///< s
    Selection selection;
    double factor = 0.1; ///< By which `weaken` multiplies strengths.
    double scatter = 0;  ///< The speed, in m/s, at which `break_bonds` sends pieces outwards.
};

/// All that it gives adds up.
struct Field {
    double time = 0, duration = unlimited; ///< s
    Selection selection;
    /// The air's velocity. Zero is still air, which resists what moves through it.
    std::optional<Vec3> wind;
    double gusts = 0; ///< How far the wind strays from that, as a share of its speed.
    double drag = 0;  ///< Velocity and spin decay as exp(-drag t).
    // These are accelerations, in m/s², the same for every mass.
    Vec3 acceleration;
    double radial = 0;     ///< Away from `centre`.
    double vortex = 0;     ///< Anticlockwise about the `axis` through `centre`.
    double turbulence = 0; ///< The greatest, along each axis.
    /// By default the position of the region, with which it travels, or else the origin.
    std::optional<Vec3> centre;
    Vec3 axis{0, 1, 0};
    double eddy_size = 5; ///< Of gusts and turbulence, m.
    std::uint64_t seed = 1;
};

/// For `Scene::events`. `dt` is that of the scene's world. A name that the scene lacks fails the event's first step.
Result<Scene::Event> make_event(const Cue& cue, double dt);
Result<Scene::Event> make_event(const Field& field, double dt);

} // namespace spall
