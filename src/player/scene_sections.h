// For bindings that read a part of a scene by itself. Faults are thrown.
#pragma once

#include "player/scene_reader.h"

namespace spall {

/// Reads the value of the top-level key that is named, such as "events".
void read_section(std::string_view key, const Json& section, SceneReader& reader);

} // namespace spall
