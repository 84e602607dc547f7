// Adds and removes pairs and their contacts. Slots, keys and edges are apart, so many can change side by side.
#pragma once

#include "core/parallel.h"
#include "dynamics/state.h"

namespace spall::cpu {

struct PairEnds {
    Slot pair = no_slot, a = 0, b = 0;
    bool at_wall = false;
};

PairEnds ordered_pair(const State& state, Slot first, Slot second);
bool passes_filters(const Body& a, const Body& b);
/// Whether their filters allow it, and nothing ties them that forbids it.
bool may_collide(const State& state, Slot a, Slot b);

/// Sets each one's `pair`.
void add_pairs(State& state, TaskSystem* tasks, std::span<PairEnds> pairs);

/// What a parallel loop cannot do itself, for one fixed range of pairs.
struct alignas(64) PairChanges {
    struct Replacement {
        Slot pair;
        std::uint32_t count; ///< How many of `contacts` are its.
    };
    std::vector<Replacement> replacements;
    std::vector<Contact> contacts;
    std::vector<Slot> contact_slots; ///< Those that are given up, then those of `contacts`.
    std::vector<PairEnds> parted;
    float work = 0;

    void part(State& state, Slot pair);
    /// The last `count` of `contacts` are to be the pair's.
    void replace(State& state, Slot pair, std::size_t count);
};

/// Leaves them empty.
void apply(State& state, TaskSystem* tasks, std::span<PairChanges> changes);

/// Takes a body out of the broad phase, with its pairs.
void forget_body(State& state, Slot body);
/// Drops those of its pairs that have no contact. It must be paired again.
void forget_idle_pairs(State& state, Slot body);
/// Drops the pair of two bodies, if they have one. The broad phase finds it again when it should.
void forget_pair(State& state, Slot a, Slot b);

} // namespace spall::cpu
