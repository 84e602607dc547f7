// Collision shapes for pieces.
#pragma once

#include "fracture/fragments.h"

#include <spall/shape.h>
#include <spall/tasks.h>

namespace spall {

/// One to `max_hulls` hulls for each piece, in the solid's coordinates. No two pieces' hulls overlap.
std::vector<std::vector<Hull>> make_hulls(const Cut& cut, const Partition& partition, int max_hulls, TaskSystem* tasks);

} // namespace spall
