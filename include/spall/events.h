// What a world reports after a step: see World::events.
#pragma once

#include <spall/ids.h>
#include <spall/material.h>

#include <cstdint>
#include <vector>

namespace spall {

struct BreakEvent {
    BondId bond;
    BodyId a, b;
    Vec3 point, normal;
    MaterialKind material = MaterialKind::stone;
    double size = 0;  ///< The width of the patch, m.
    double force = 0; ///< What it carried as it broke, N.
};

/// Some pieces are no longer bonded to the rest of their island.
struct SplitEvent {
    BodyId body; ///< One of the pieces that came away.
    std::uint32_t pieces = 0;
    Vec3 point;
    MaterialKind material = MaterialKind::stone;
    double size = 0;
    double mass = 0;
    std::vector<BodyId> bodies; ///< All those pieces, by rising index.
};

/// Two bodies met at over 0.5 m/s.
struct HitEvent {
    BodyId a, b;
    Vec3 point, normal;
    MaterialKind material = MaterialKind::stone; ///< Of the smaller body.
    double size = 0;                             ///< Of the smaller body, m.
    double speed = 0;                            ///< Of approach, m/s.
    double impulse = 0;                          ///< N·s
};

/// A destructible body was replaced by its pieces.
struct FractureEvent {
    BodyId body;
    std::vector<BodyId> pieces;
    Vec3 point;
    MaterialKind material = MaterialKind::stone;
    double size = 0;       ///< Of the body, m.
    double energy = 0;     ///< That the hit put into it, J.
    double crack_area = 0; ///< m²
};

/// A ductile destructible body absorbed a hit. Its mesh has changed, and its shape has not.
struct DentEvent {
    BodyId body;
    Vec3 point, direction;
    MaterialKind material = MaterialKind::stone;
    double depth = 0;
    double energy = 0;
};

/// A brittle piece was crushed through. It has been removed, and is now either `pieces` or dust.
struct CrushEvent {
    BodyId body;
    std::vector<BodyId> pieces; ///< Empty if it went to dust.
    Vec3 point;
    MaterialKind material = MaterialKind::stone;
    double size = 0;
    double mass = 0;
};

/// A round cut a hole or a crater in a body. Its mesh has changed, and its shape has not.
struct HoleEvent {
    BodyId body;
    Vec3 point;
    MaterialKind material = MaterialKind::stone;
    double size = 0; ///< The width of the hole or its crater, m.
};

enum class VehicleEventKind : std::uint8_t { dent, unlatch, detach, shatter };

struct VehicleEvent {
    VehicleEventKind kind = VehicleEventKind::dent;
    VehicleId vehicle;
    std::uint32_t part = 0; ///< Into `VehicleState::parts`.
    Vec3 point;
    double energy = 0; ///< What the dent absorbed, or the joint released, J.
};

/// A vehicle's bodywork met a body or another vehicle at over 0.5 m/s. There is one for each step that the blow lasts.
struct VehicleHitEvent {
    VehicleId vehicle;
    BodyId body;
    VehicleId other; ///< In place of `body`.
    Vec3 point;
    Vec3 normal;        ///< Towards `vehicle`.
    double speed = 0;   ///< Of approach, m/s.
    double impulse = 0; ///< N·s
};

/// A dynamic or kinematic body entered or left a sensor. One that is removed leaves it.
struct SensorEvent {
    BodyId sensor, body;
    bool entered = false;
};

/// What happened in the last `step` or `update`, and through your calls since the step before, in a repeatable order.
/// An event may name a body that has since been removed.
struct Events {
    std::vector<BreakEvent> breaks;
    std::vector<SplitEvent> splits;
    std::vector<HitEvent> hits;
    std::vector<FractureEvent> fractures;
    std::vector<DentEvent> dents;
    std::vector<VehicleEvent> vehicles;
    std::vector<JointId> broken_joints;
    std::vector<BodyId> added, removed;
    std::vector<InstanceId> arrived; ///< From `add_gradually`.
    std::vector<BodyId> fading;      ///< Debris that began to fade.
    /// Their motion stopped being finite or, on the CPU, passed 1e9 m/s. They were put back, at rest.
    std::vector<BodyId> failed;
    std::vector<CrushEvent> crushes;
    std::vector<HoleEvent> holes;
    std::vector<VehicleHitEvent> vehicle_hits;
    std::vector<SensorEvent> sensors;
    std::vector<std::uint64_t> removed_user_data; ///< One for each of `removed`.
};

} // namespace spall
