// Bodies that are spawned in one place, or shards that fly out of one, overlap all the others' bounds, and their pairs
// would grow as the square of their number. Each then takes only its nearest neighbours, afresh in every search.
#pragma once

#include "dynamics/state.h"

namespace spall::cpu {

/// With more pairs than this, so many moving bodies are a crowd. A dense pile has a third as many.
constexpr std::size_t most_pairs_among(std::size_t bodies) { return 4096 + 48 * bodies; }

/// Appends the keys of the pairs that a body in a crowd should gain. The broad phase must be wholly in its tree.
void choose_neighbours(const State& state, Slot body, const StepSettings& settings, std::vector<std::uint64_t>& keys);

} // namespace spall::cpu
