// What a world keeps about a destructible body.
#pragma once

#include "damage/specimen.h"
#include "world/cutting.h"

#include <spall/destructible.h>

namespace spall {

/// Immutable: a change makes a new one, so that snapshots can share it.
struct Destructible {
    DestructibleDef def;
    Specimen specimen;
    std::shared_ptr<const Mesh> mesh; ///< With its dents.
    std::uint64_t seed =
        0; ///< Follows from the order of adding and breaking, so it also names the body in a break log.
    double strength = 0;
    double absorbed = 0; ///< The plastic work done on it so far.
    bool cutting = false;

    friend SPALL_FIELDS(Destructible, def, specimen, mesh, seed, strength, absorbed, cutting);
};

} // namespace spall
