// What other bodies meet of a body that has wide holes.
#pragma once

#include "asset/body_types.h"
#include "damage/holes.h"

namespace spall {

/// The body's shape without its wide tunnels. Null if they take nothing from it, or everything.
std::shared_ptr<const CollisionShape> pierced_shape(const BodyType& type, const Holes& holes);

} // namespace spall
