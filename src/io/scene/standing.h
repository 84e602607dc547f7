// An asset as one solid, for standing it up and aiming at it.
#pragma once

#include "geometry/convex_hull.h"

#include <spall/scene.h>

namespace spall {

/// In the asset's frame.
struct Outline {
    ConvexHull hull;
    MassProperties mass;
};

/// Throws if the asset has no volume.
Outline outline_of(const Asset& asset);

/// The point, in world coordinates, where a shot along `direction` meets solid material near the middle of a standing
/// scene's model. Throws if there is none.
Vec3 find_target(const Scene& standing, Vec3 direction);

/// Whether a standing scene's model would stay whole at `margin` times its weight.
bool bears_weight(const Scene& standing, double margin);

struct RangedShot {
    ProjectileDef def;
    double share_broken_off = 0; ///< Of the pieces, in the trial.
};

/// What `aim_at_model` finds, with how well it did. Throws on bad input.
RangedShot range_shot(const Scene& standing, double flight, Vec3 direction, std::optional<Vec3> target);

} // namespace spall
