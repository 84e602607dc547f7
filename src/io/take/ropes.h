// Draws ropes, which to the simulation are only a greatest distance.
#pragma once

#include "io/take/take.h"

namespace spall {

/// Each rope becomes an object of rigid links, which hang in a catenary while it is slack.
void add_rope_tracks(Take& take);

} // namespace spall
