// Cracks in a building's masonry. One that has closed again leaves no gap, so it is drawn as a dark line.
#pragma once

#include <spall/world.h>

namespace spall::render {

/// The body's mesh, with a mark around each of its broken bonds. Nothing if it has none, or is no part of a building.
std::optional<Mesh> with_crack_marks(const World& world, BodyId body);

} // namespace spall::render
