// Reads the limits that a world puts on its debris and on its work.
#pragma once

#include "text/json_reader.h"

#include <spall/world.h>

namespace spall {

DebrisDef read_debris(const Json& given);
Budget read_budget(const Json& given);

} // namespace spall
