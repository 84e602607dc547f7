#include "dynamics/contacts/pair_lists.h"

namespace spall::cpu {
namespace {

constexpr std::size_t least_shared_changes = 256;

/// Calls `ask(item)` some way ahead of `use(item)`.
template <class Ask, class Use> void for_each_ahead(std::span<const PairEnds> items, const Ask& ask, const Use& use) {
    for (std::size_t i = 0; i < items.size() + prefetch_distance; ++i) {
        if (i < items.size()) ask(items[i]);
        if (i >= prefetch_distance) use(items[i - prefetch_distance]);
    }
}

template <class Release> void drop_contacts(const State& state, Pair& pair, const Release& release) {
    for (Slot slot = pair.first_contact; slot != no_slot; slot = state.contacts[slot].next) release(slot);
    pair.first_contact = no_slot;
    pair.several = false;
}

void remove_pair(State& state, Slot slot) {
    Pair& pair = state.pairs[slot];
    drop_contacts(state, pair, [&](Slot contact) { state.contacts.release(contact); });
    state.pair_keys.erase(pair_key(pair.a, pair.b));
    state.pairs_of.remove(slot);
    pair.a = pair.b = no_slot;
    state.pairs.release(slot);
}

void link_contacts(State& state, const PairChanges& changes) {
    for (const Slot slot : changes.contact_slots) prefetch(state.contacts[slot]);
    std::size_t next = 0;
    for (const auto [index, count] : changes.replacements) {
        Pair& pair = state.pairs[index];
        pair.several = count > 1;
        for (const std::size_t end = next + count; next < end; ++next) {
            const Slot slot = changes.contact_slots[next];
            state.contacts[slot] = changes.contacts[next];
            state.contacts[slot].next = std::exchange(pair.first_contact, slot);
        }
    }
}

} // namespace

PairEnds ordered_pair(const State& state, Slot a, Slot b) {
    const Body &first = state.bodies[a], &second = state.bodies[b];
    // Arms are measured from B, so it should be the smaller.
    if (first.dynamic() && (!second.dynamic() || second.shape->reach > first.shape->reach)) std::swap(a, b);
    return {no_slot, a, b, state.bodies[a].is_wall()};
}

bool passes_filters(const Body& a, const Body& b) {
    return (a.filter.group & b.filter.mask) != 0 && (b.filter.group & a.filter.mask) != 0;
}

bool may_collide(const State& state, Slot a, Slot b) {
    if (!passes_filters(state.bodies[a], state.bodies[b]) || (state.bodies[a].one_way && state.bodies[b].one_way))
        return false;
    bool tied = false;
    state.bonds_of.for_each(b, [&](Slot, Slot other) { tied = tied || other == a; });
    state.joints_of.for_each(b, [&](Slot joint, Slot other) {
        const JointKind kind = state.joints[joint].law.kind;
        tied = tied || (other == a && kind != JointKind::distance && kind != JointKind::spring);
    });
    return !tied;
}

void add_pairs(State& state, TaskSystem* tasks, std::span<PairEnds> pairs) {
    for (PairEnds& ends : pairs) ends.pair = state.pairs.take();
    const auto add_records = [&] {
        for_each_ahead(
            pairs, [&](const PairEnds& ends) { prefetch(state.pairs[ends.pair]); },
            [&](const PairEnds& ends) {
                if (ends.at_wall) state.bodies[ends.b].met_wall = true;
                if (ends.at_wall && state.bodies[ends.a].shape->triangles) state.bodies[ends.b].met_mesh = true;
                if (!state.pairs[ends.pair].listed) state.awake_pairs.push_back(ends.pair);
                state.pairs[ends.pair] = {.a = ends.a, .b = ends.b, .listed = true};
            });
    };
    const auto add_keys = [&] {
        for_each_ahead(
            pairs, [&](const PairEnds& ends) { state.pair_keys.prefetch(pair_key(ends.a, ends.b)); },
            [&](const PairEnds& ends) { state.pair_keys.insert(pair_key(ends.a, ends.b)); });
    };
    const auto add_edges = [&] {
        for_each_ahead(
            pairs,
            [&](const PairEnds& ends) {
                state.pairs_of.prefetch_edge(ends.pair);
                state.pairs_of.prefetch_node(ends.a);
                state.pairs_of.prefetch_node(ends.b);
            },
            [&](const PairEnds& ends) { state.pairs_of.add(ends.pair, ends.a, ends.b); });
    };
    side_by_side(if_many(tasks, pairs.size(), least_shared_changes), add_records, add_keys, add_edges);
}

void PairChanges::part(State& state, Slot slot) {
    Pair& pair = state.pairs[slot];
    drop_contacts(state, pair, [&](Slot contact) { contact_slots.push_back(contact); });
    parted.push_back({slot, std::exchange(pair.a, no_slot), std::exchange(pair.b, no_slot)});
}

void PairChanges::replace(State& state, Slot slot, std::size_t count) {
    drop_contacts(state, state.pairs[slot], [&](Slot contact) { contact_slots.push_back(contact); });
    if (count > 0) replacements.push_back({slot, static_cast<std::uint32_t>(count)});
}

void apply(State& state, TaskSystem* tasks, std::span<PairChanges> changes) {
    std::size_t count = 0;
    for (PairChanges& some : changes) {
        for (const Slot slot : some.contact_slots) state.contacts.release(slot);
        some.contact_slots.resize(some.contacts.size());
        for (Slot& slot : some.contact_slots) slot = state.contacts.take();
        count += some.contacts.size() + some.parted.size();
    }
    const auto remove_keys = [&] {
        for (const PairChanges& some : changes) {
            for (const PairEnds& ends : some.parted) state.pair_keys.prefetch(pair_key(ends.a, ends.b));
            for (const PairEnds& ends : some.parted) state.pair_keys.erase(pair_key(ends.a, ends.b));
        }
    };
    const auto remove_edges = [&] {
        for (const PairChanges& some : changes) {
            for (const PairEnds& ends : some.parted) state.pairs_of.prefetch_edge(ends.pair);
            for (const PairEnds& ends : some.parted) {
                state.pairs_of.remove(ends.pair);
                state.pairs.release(ends.pair);
            }
        }
    };
    // The two long jobs come first.
    parallel_each(if_many(tasks, count, least_shared_changes), 2 + changes.size(), 1, [&](std::size_t job) {
        if (job >= 2) return link_contacts(state, changes[job - 2]);
        job == 0 ? remove_keys() : remove_edges();
    });
    for (PairChanges& some : changes) {
        some.replacements.clear();
        some.contacts.clear();
        some.contact_slots.clear();
        some.parted.clear();
    }
}

void forget_body(State& state, Slot body) {
    state.pairs_of.for_each(body, [&](Slot pair, Slot) { remove_pair(state, pair); });
    state.broad_phase.remove(body);
}

void forget_idle_pairs(State& state, Slot body) {
    state.pairs_of.for_each(body, [&](Slot pair, Slot) {
        if (state.pairs[pair].first_contact == no_slot) remove_pair(state, pair);
    });
}

void forget_pair(State& state, Slot a, Slot b) {
    if (b == no_slot || !state.pair_keys.contains(pair_key(a, b))) return;
    if (!state.bodies[a].dynamic()) std::swap(a, b);
    state.pairs_of.for_each(a, [&](Slot pair, Slot other) {
        if (other == b) remove_pair(state, pair);
    });
}

} // namespace spall::cpu
