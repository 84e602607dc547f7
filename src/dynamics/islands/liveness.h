// When an island goes live, and when it stops.
#pragma once

#include "dynamics/state.h"

namespace spall::cpu {

/// How long it stays live after a hit or a sign of damage.
inline float live_spell(const Island& island) { return law::live_substeps / island.rate; }

/// Whether its substeps are too short to be afforded for a whole tick, among this many contacts.
bool is_brief(const Island& island, std::size_t contacts);

/// Keeps it live for at least `time`. If it was not, its bodies are added to `changed`.
void make_live(State& state, Slot island, float time, std::vector<Slot>& changed);

/// Counts `time` off each awake live island, damps its ringing, and lets those whose spell is over be lumps or stand.
void calm_islands(State& state, double time, std::size_t contacts);

/// Calls `visit(id, island)` for each island that is awake.
template <class Visit> void for_each_awake_island(State& state, const Visit& visit) {
    for (std::size_t i = 0; state.islands.in_use() > 0 && i < state.awake.size(); ++i) {
        const Slot slot = state.awake[i], id = state.bodies[slot].island;
        if (id != no_slot && state.islands[id].bodies.front() == slot) visit(id, state.islands[id]);
    }
}

} // namespace spall::cpu
