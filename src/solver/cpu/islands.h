// Keeps islands in step with the bonds, and treats a set of bodies as one.
#pragma once

#include "solver/cpu/state.h"

namespace spall::cpu {

/// Breaks a bond into `phase`, or lets go of a crack. Islands are out of date until `regroup`.
void release_bond(State& state, Slot bond, BondPhase phase);
void release_joint(State& state, Slot joint);
/// Has a body's pairs looked for again, as when it may collide with a neighbour that it could not before.
void pair_again(State& state, Slot body);

/// Rebuilds the islands around the bodies in `State::regroup_from`.
void regroup(State& state);

/// Some bodies, taken as one rigid body with their momentum. All in world axes.
struct Lump {
    double mass = 0;
    Mat3 inertia;
    Vec3 centre, velocity, spin;

    Vec3 velocity_at(Vec3 point) const { return velocity + cross(spin, point - centre); }
};

Lump lump_of(const State& state, std::span<const Slot> bodies);
/// Takes out whatever motion the pieces of a rigid island have relative to each other.
void share_momentum(State& state, const Island& island);

} // namespace spall::cpu
