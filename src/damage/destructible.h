// The state of a destructible body, and the blows that it takes.
#pragma once

#include "damage/cutting.h"
#include "damage/specimen.h"

#include <spall/destructible.h>

namespace spall {

/// Immutable: a change makes a new one, so that snapshots can share it.
struct Destructible {
    DestructibleDef def;
    Specimen specimen;
    std::shared_ptr<const Mesh> mesh; ///< With its dents.
    std::uint64_t seed = 0; ///< Follows from the order of adding and breaking. It names the body in a break log.
    double strength = 0;
    double absorbed = 0; ///< The plastic work done on it so far.
    bool cutting = false;
    bool cuts_alike = false; ///< Its seed has no say in its cracks, so that it can share a cut with its equals.

    friend SPALL_FIELDS(Destructible, def, specimen, mesh, seed, strength, absorbed, cutting, cuts_alike);
};

/// A hit on one body, in the frame of its centre of mass.
struct Blow {
    Vec3 point, impulse;
    double energy = 0;
    bool from_collision = false;
    int cells = 0;    ///< Into how many it cuts the body, once that is settled.
    double force = 0; ///< At its peak, if a collision's on one spot.

    friend SPALL_FIELDS(Blow, point, impulse, energy, from_collision, cells, force);
};

double surface_area(const Mesh& mesh);
std::uint64_t destructible_seed(const Flaws& flaws, std::uint64_t number);
Status check_destructible(const BodyDef& body, const DestructibleDef& def);
/// `number` picks its strength and its cuts.
Result<Destructible> make_destructible(const BodyType& type, const DestructibleDef& def, std::uint64_t number);
/// For the piece with this number, counted from 1. Null if it breaks no further.
std::shared_ptr<const Destructible> destructible_piece(const Destructible& parent, const BodyType& piece,
                                                       std::size_t number);

} // namespace spall
