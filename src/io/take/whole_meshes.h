// Hides cuts that have not opened yet.
#pragma once

#include "io/take/take.h"

#include <spall/delivery.h>

namespace spall {

/// Bonded pieces give way to one mesh of their outer faces, until one of them cracks or they bend by more than the
/// tolerance. After that, each piece of glass has a stand-in of its own until it cracks.
void add_whole_tracks(Take& take, const DeliveryDef& def);

} // namespace spall
