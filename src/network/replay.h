// Does to a follower what its server's changes say.
#pragma once

#include "network/census.h"

namespace spall::net {

/// Whether the world holds the instances that they name, and those have the pieces and bonds.
Status check_fit(const WorldImpl& world, const Changes& changes);
/// The same for a join, and whether the world is as it was loaded.
Status check_fit_of_join(const WorldImpl& world, const Changes& changes);

/// Turns a join's lists of what is left into lists of what this world must lose.
void invert_join(const WorldImpl& world, Changes& changes);
/// All but the launches. They must fit.
Status replay(World& world, const Changes& changes);

} // namespace spall::net
