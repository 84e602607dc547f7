// The step resolves a collision as though nothing broke. If something does, most of the impulse is given back, and
// the next step meets the loose pieces: what breaks does not also stop the ball.
#pragma once

#include "damage/collision_blows.h"
#include "damage/rule.h"

namespace spall::damage {

/// 1 / m + (r × n)ᵀ I⁻¹ (r × n): the speed that a unit impulse along `direction` gives to `point`.
double inverse_effective_mass(const MassProperties& mass, const Pose& pose, Vec3 point, Vec3 direction);

Collider collider_of(const BodyType& type, const Pose& pose, const HitEvent& hit);

/// Two bodies that have collided, along the contact's normal, as the step left them.
struct Approach {
    Approach(const Target& target, const HitEvent& hit);
    double inverse_mass() const { return sides[0].inverse_mass + sides[1].inverse_mass; }

    std::array<Collider, 2> sides;
    double closing_speed = 0;
};

/// Takes back as much of the collision's impulse as leaves the two closing at `speed`, and no more than was delivered.
void give_back(Target& target, const HitEvent& hit, double speed);

/// A light body that is held from behind stops a heavy striker only while it is whole. Now that it breaks, this gives
/// the striker back `share` of what went into the backing, and returns the rest of the hit. `resultant`
/// is the sum of its impulses on the second body, at all the places where they met.
HitEvent without_backing(Target& target, HitEvent hit, Vec3 resultant, BodyId body, double share);

/// For a body that stays whole while it is cut in the background. If the striker would go through, this carries it
/// past, and leaves in `blow` what it lost. Returns false if it needs pieces to push aside, so the cut cannot wait.
bool let_pass(Target& target, const HitEvent& hit, BodyId body, Blow& blow);

} // namespace spall::damage
