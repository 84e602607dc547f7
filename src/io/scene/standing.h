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

} // namespace spall
