// What a step takes for granted about the state, checked for one that was read from a save.
#include "dynamics/islands/islands.h"
#include "dynamics/islands/sleep.h"
#include "dynamics/warm_state.h"

#include <functional>

namespace spall::cpu {
namespace {

using Marks = std::vector<bool>;

bool all_below(std::span<const Slot> slots, std::size_t count) {
    return std::ranges::all_of(slots, [&](Slot slot) { return slot < count; });
}

bool has_body(const State& state, Slot body) { return body < state.bodies.size() && state.bodies[body].exists(); }
bool is_dynamic(const State& state, Slot body) { return has_body(state, body) && state.bodies[body].dynamic(); }

/// Whether `list` holds each slot below `count` for which `belongs` is true, once, and no other.
bool lists_exactly(std::span<const Slot> list, std::size_t count, const std::function<bool(Slot)>& belongs) {
    Marks listed(count);
    for (const Slot slot : list) {
        if (slot >= count || listed[slot]) return false;
        listed[slot] = true;
    }
    for (Slot slot = 0; slot < count; ++slot) {
        if (listed[slot] != belongs(slot)) return false;
    }
    return true;
}

/// Whether bodies and islands name each other, and the islands that no body names are the free ones.
bool are_islands_listed(const State& state) {
    std::vector<std::size_t> sizes(state.islands.capacity());
    for (Slot body = 0; body < state.bodies.size(); ++body) {
        const Slot island = state.bodies[body].island;
        if (island == no_slot) continue;
        if (island >= sizes.size() || !is_dynamic(state, body)) return false;
        ++sizes[island];
    }
    Marks seen(state.bodies.size());
    for (Slot island = 0; island < sizes.size(); ++island) {
        if (sizes[island] == 0) continue;
        if (state.islands[island].bodies.size() != sizes[island]) return false;
        for (const Slot body : state.islands[island].bodies) {
            if (body >= seen.size() || seen[body] || state.bodies[body].island != island) return false;
            seen[body] = true;
        }
    }
    return lists_exactly(state.islands.free_places(), sizes.size(), [&](Slot island) { return sizes[island] == 0; });
}

bool are_lists_sound(const State& state) {
    const std::size_t count = state.bodies.size();
    const auto acts_on_a_body = [&](const auto& push) { return is_dynamic(state, push.slot); };
    const auto is_plane = [&](Slot slot) {
        return has_body(state, slot) && state.bodies[slot].shape->kind == ShapeKind::plane;
    };
    return all_below(state.regroup_from, count) && all_below(state.newly_bonded, count) &&
           all_below(state.unpaired, count) && lists_exactly(state.planes, count, is_plane) &&
           (state.nudges.empty() || state.nudges.rbegin()->first < count) &&
           std::ranges::all_of(state.impulses, acts_on_a_body) &&
           std::ranges::all_of(state.shown_kicks, acts_on_a_body) &&
           lists_exactly(state.awake, count, [&](Slot slot) { return state.bodies[slot].listed; }) &&
           lists_exactly(state.awake_pairs, state.pairs.capacity(),
                         [&](Slot slot) { return state.pairs[slot].listed; });
}

bool are_bodies_sound(const State& state) {
    Marks unpaired(state.bodies.size());
    for (const Slot slot : state.unpaired) unpaired[slot] = true;
    std::optional<std::uint32_t> group_of_immovables;
    for (const Body& body : state.bodies) {
        if (is_active(body) && !body.listed) return false;
        if (!body.exists()) continue;
        if (body.needs_pairing && !unpaired[body.slot] && !body.listed) return false;
        if (body.dynamic() || body.needs_pairing) continue;
        if (body.pair_group == 0 || group_of_immovables.value_or(body.pair_group) != body.pair_group) return false;
        group_of_immovables = body.pair_group;
    }
    const auto sleeps_unfitly = [](const Body& body) { return body.asleep && !(body.exists() && body.dynamic()); };
    return std::ranges::none_of(state.bodies, sleeps_unfitly) &&
           std::cmp_equal(std::ranges::count_if(state.bodies, &BodyStatus::asleep), state.sleepers);
}

bool are_contacts_sound(const State& state) {
    Marks used(state.contacts.capacity());
    for (Slot index = 0; index < state.pairs.capacity(); ++index) {
        const Pair& pair = state.pairs[index];
        if (pair.a != no_slot && !is_dynamic(state, pair.b)) return false;
        std::size_t count = 0;
        for (Slot slot = pair.first_contact; slot != no_slot; slot = state.contacts[slot].next, ++count) {
            if (pair.a == no_slot || slot >= used.size() || used[slot]) return false;
            used[slot] = true;
            const Contact& contact = state.contacts[slot];
            if (contact.a != pair.a || contact.b != pair.b) return false;
            if (contact.count == 0 || contact.count > contact.points.size()) return false;
        }
        if (pair.several != (count > 1)) return false;
    }
    const auto is_free_pair = [&](Slot slot) { return state.pairs[slot].a == no_slot; };
    return lists_exactly(state.pairs.free_places(), state.pairs.capacity(), is_free_pair) &&
           lists_exactly(state.contacts.free_places(), used.size(), [&](Slot slot) { return !used[slot]; });
}

/// Whether an island's bonds stay within it, and its bodies sleep together.
bool is_closed(const State& state, Slot id) {
    const Island& island = state.islands[id];
    const auto holds = [&](Slot end) {
        return state.bodies[end].dynamic() ? state.bodies[end].island == id : island.anchored;
    };
    const auto is_inside = [&](Slot slot) {
        if (slot >= state.bonds.size()) return false;
        const Bond& bond = state.bonds[slot];
        return bond.intact && holds(bond.a) && holds(bond.b);
    };
    const auto is_like_the_rest = [&](Slot body) {
        return state.bodies[body].asleep == state.bodies[island.bodies.front()].asleep &&
               (island.jointed || !state.joints_of.has_edges(body));
    };
    return std::ranges::is_sorted(island.bodies) && std::ranges::all_of(island.bonds, is_inside) &&
           std::ranges::all_of(island.bodies, is_like_the_rest) && !island.bonds.empty() && island.live_time >= 0 &&
           island.rate >= law::least_live_rate && island.rate <= law::greatest_rate;
}

/// Islands are out of date until they are regrouped, so they are judged as the next step will find them.
bool are_islands_sound(State state) {
    if (!are_islands_listed(state)) return false;
    regroup(state);
    if (!are_islands_listed(state)) return false;
    for (const Body& body : state.bodies) {
        if (body.island == no_slot || state.islands[body.island].bodies.front() != body.slot) continue;
        if (!is_closed(state, body.island)) return false;
    }
    const auto are_alike = [&](Slot a, Slot b, auto group) {
        return !is_dynamic(state, a) || !is_dynamic(state, b) || state.bodies[a].*group == state.bodies[b].*group;
    };
    const auto is_in_one_island = [&](const Bond& bond) {
        return !bond.intact || (are_alike(bond.a, bond.b, &BodyStatus::island) &&
                                (state.island_of(bond.a) != nullptr || state.island_of(bond.b) != nullptr ||
                                 !(is_dynamic(state, bond.a) || is_dynamic(state, bond.b))));
    };
    const auto sleeps_as_one = [&](const Joint& joint) {
        return !joint.intact || are_alike(joint.a, joint.b, &BodyStatus::asleep);
    };
    return std::ranges::all_of(state.bonds, is_in_one_island) && std::ranges::all_of(state.joints, sleeps_as_one);
}

} // namespace

Status check_indices(const State& state) {
    if (!are_lists_sound(state)) return Error{"its lists of bodies do not add up"};
    if (!are_bodies_sound(state)) return Error{"its sleeping and waking bodies do not add up"};
    if (!are_contacts_sound(state)) return Error{"its contacts do not add up"};
    if (!are_islands_sound(state)) return Error{"its islands do not add up"};
    return {};
}

} // namespace spall::cpu
