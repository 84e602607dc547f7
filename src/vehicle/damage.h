// What wears out, swings, tears and shatters. Events leave their `vehicle` for the caller to fill in.
#pragma once

#include "vehicle/contact.h"

namespace spall::soft {

using EventList = std::vector<VehicleEvent>;

/// Keeps the hinges of unlatched parts within their limits, for one substep.
void limit_hinges(Vehicle& vehicle, double dt);
/// Wears the joints by what they have been through in the last `elapsed` seconds, and frees what they no longer hold.
void wear_joints(Vehicle& vehicle, double elapsed, EventList& events);
/// Reports what has yielded since the links had the rest lengths `before`, and tears what has stretched too far.
void note_dents(Vehicle& vehicle, std::span<const float> before, EventList& events);
void shatter_windows(Vehicle& vehicle, EventList& events);
std::array<Vec3, 4> window_corners(const Vehicle& vehicle, std::size_t window);

/// Keeps a detached part's points outside their old anchors, while they are near them.
void add_guards(Vehicle& vehicle, Index part, std::vector<Contact>& contacts);
/// Whether a detached part is ready to become a body of its own.
bool is_clear(Vehicle& vehicle, Index part);
/// Takes a part's points and links out of the network.
void retire(Vehicle& vehicle, Index part);

} // namespace spall::soft
