// What a round does to what it meets: a hitscan one, or a small, fast body.
#pragma once

#include "damage/rule.h"

#include <spall/shot.h>

namespace spall::damage {

/// A window or a panel of a vehicle, where a round's line crosses it.
struct Sheet {
    VehicleId vehicle;
    std::uint32_t part = 0;
    const Material* material = nullptr;
    double distance = 0, thickness = 0; ///< Along the line.
};

Status check_shot(const ShotDef& def);
/// `sheets` are by rising distance. Those that it reaches get a passage each, which the caller acts on.
Result<ShotResult> shoot(Target& target, const ShotDef& def, std::span<const Sheet> sheets);

/// Whether a body is so small and fast that it bores into things, where contacts would have it knock them.
bool is_bullet(const BodyType& type, Vec3 velocity);
/// Takes it through all that it would meet in the next step, or stops it at the mouth of its hole.
Status fly(Target& target, BodyId bullet);

} // namespace spall::damage
