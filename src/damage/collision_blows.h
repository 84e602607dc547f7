// What a collision does to each of its two sides, be that one destructible body or the pieces of a pre-cut one.
#pragma once

#include "core/algebra.h"
#include "damage/destructible.h"

#include <spall/events.h>

namespace spall::damage {

struct Collider {
    const Material* material = nullptr;
    Pose pose; ///< Of its centre of mass.
    double size = 0, mass = 0;
    double inverse_mass = 0; ///< Effective, at the hit. It is 0 for what cannot move.
    Vec3 point;              ///< Where it is hit.
};

struct CollisionBlows {
    double energy = 0; ///< That the collision dissipates.
    /// None for a brittle side that was only set down.
    std::array<std::optional<Blow>, 2> blows;
};

/// Merges the hits of a compound's parts.
HitEvent whole_collision(std::span<const HitEvent> hits);
Blow blow_at(const Pose& pose, Vec3 point, Vec3 impulse, double energy, bool from_collision);
/// A body may have flown clear of its hit by the end of the step. This takes the point back to its `bounds`.
inline Vec3 on_body(Vec3 point, const Bounds& bounds) { return highest(bounds.low, lowest(bounds.high, point)); }
/// One of the sides must be able to move.
CollisionBlows blows_of(const HitEvent& hit, const std::array<Collider, 2>& sides);

/// The share of a collision's spare energy that flings the pieces apart, from the share of its closing speed that the
/// broken body lost itself.
double scatter_share(double stopped_share);

} // namespace spall::damage
