// Chunks of pieces, with weaker seams between them.
#pragma once

#include <spall/fracture.h>

namespace spall {

/// Names each piece by its chunks, as in "chunk2/chunk0/piece17", and gives each level's seams a material.
void group_into_chunks(Asset& asset, const Hierarchy& hierarchy);

} // namespace spall
