// A vehicle's surface as it is now, for ray casts and sweeps.
#pragma once

#include "collision/collision_shape.h"
#include "vehicle/vehicle.h"

namespace spall::soft {

/// The faces that collide, and the tyres, about `Vehicle::origin`. Null if it has none.
std::shared_ptr<const CollisionShape> outline_of(const Vehicle& vehicle);

} // namespace spall::soft
