// How a rigid round slows in a solid, by the theory of an expanding spherical cavity (Forrestal and others).
#pragma once

#include <spall/material.h>

namespace spall::damage {

struct Round {
    double mass = 0, calibre = 0, nose = 0;

    /// A brittle solid breaks out in a cone within this depth of each of its faces, and resists less there.
    double crater_depth() const { return 2 * calibre; }
};

inline bool is_brittle(const Material& material) {
    return material.yield_strength == unlimited && material.compressive_strength < unlimited;
}

/// The pressure that opens a cavity slowly, in pascals. Unlimited for a material that cannot break.
double cavity_strength(const Material& material, double calibre);

/// Part of a wall, in depths from the face at which the round went in. The wall may be of many pieces.
struct Layer {
    const Material* material = nullptr;
    double from = 0, to = 0;
    double wall_thickness = 0;
};

struct Progress {
    double depth = 0, speed = 0;
};

/// Integrates m v dv/dx = -A (R + N ρ v²), until the layer ends or the round stops.
Progress penetrate(const Round& round, const Layer& layer, double speed);

} // namespace spall::damage
