// A cue acts on pieces, so a destructible body that it reaches is first cut into bonded ones.
#pragma once

#include <spall/world.h>

namespace spall {

struct PlayerState;

/// What the pieces of a destructible body remember it by.
std::uint64_t seed_of(const World& world, BodyId destructible);
/// All that are left of the destructible body with this seed, whatever broke it.
std::vector<BodyId> shards_of(const World& world, std::uint64_t seed);

/// The pieces are smallest near `point`, and move or are held as the body was. A fixed body's stand on its base.
void precut(PlayerState& state, BodyId destructible, Vec3 point);

} // namespace spall
