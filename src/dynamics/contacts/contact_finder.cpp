#include "dynamics/contacts/contact_finder.h"

#include "collision/part_pairs.h"
#include "core/algebra.h"
#include "core/prefetch.h"
#include "dynamics/contacts/crowds.h"
#include "dynamics/contacts/pair_contacts.h"
#include "dynamics/contacts/pair_order.h"
#include "dynamics/islands/islands.h"
#include "dynamics/islands/sleep.h"
#include "dynamics/work.h"

namespace spall::cpu {
namespace {

constexpr std::size_t pairs_per_task = 256, light_items_per_task = 1024, crowded_bodies_per_task = 32;
constexpr std::uint32_t immovable_group = 1;

/// A loose body is swift if it goes this many times its reach in the time ahead. Its bounds are then nearly all air,
/// and in a burst of shards they overlap hundreds of others. So it is paired afresh in each search, and only with what
/// its path comes near. It has a group to itself, which marks it.
constexpr double swift_travel = 4;
constexpr std::uint32_t swift_groups = 1U << 31U;

bool is_swift(const Body& body) { return body.pair_group >= swift_groups && !body.asleep; }

/// Whether one of two loose bodies is swift, and the balls around them stay too far apart for a contact.
bool fly_apart(const Body& a, const Body& b, const StepSettings& settings) {
    if (!(is_swift(a) || is_swift(b)) || !a.dynamic() || !b.dynamic()) return false;
    const Vec3 offset = b.motion.pose.position - a.motion.pose.position;
    const Vec3 travel = (b.motion.velocity - a.motion.velocity) * settings.dt;
    const double margin =
        following_margin(a, b, settings.dt) + contact_margin(thinner_of(a, b)) + fall_in_a_step(settings);
    return !passes_within(offset, travel, a.shape->reach + b.shape->reach + margin);
}

std::uint32_t pair_group(const State& state, const Body& body, const StepSettings& settings) {
    if (!body.dynamic()) return immovable_group;
    if (body.island == no_slot && length(body.motion.velocity) * settings.dt > swift_travel * body.shape->reach)
        return swift_groups + body.slot;
    return body.island != no_slot && state.islands[body.island].lumped() ? immovable_group + 1 + body.island : 0;
}

/// The bounds that a body needs in the broad phase, or empty ones if those that it has will do.
Bounds renewed_bounds(const State& state, Slot slot, const StepSettings& settings) {
    const Body& body = state.bodies[slot];
    const Bounds now = world_bounds(*body.shape, body.motion.pose);
    if (!is_active(body)) return now;
    const Vec3 travel = body.motion.velocity * settings.dt;
    const double margin =
        contact_margin(body.shape->thickness) + turning_reach(body, settings.dt) + fall_in_a_step(settings);
    const Bounds needed = grown(merged(now, Bounds{now.low + travel, now.high + travel}), margin);
    const std::uint32_t group = pair_group(state, body, settings);
    if (group >= swift_groups) return needed;
    const double slack = 0.1 * body.shape->reach;
    if (!body.needs_pairing && body.pair_group == group) {
        const Bounds& held = state.broad_phase.bounds(slot);
        if (contains(held, needed) && contains(grown(needed, 3 * slack + 2 * length(travel)), held)) return {};
    }
    return grown(merged(needed, Bounds{needed.low + travel, needed.high + travel}), slack);
}

void list_if_new(const State& state, std::uint64_t key, const StepSettings& settings, std::vector<PairEnds>& pairs) {
    const auto low = static_cast<Slot>(key >> 32U), high = static_cast<Slot>(key);
    if (state.pair_keys.contains(key) || fly_apart(state.bodies[low], state.bodies[high], settings)) return;
    const PairEnds ends = ordered_pair(state, low, high);
    if (may_collide(state, ends.a, ends.b)) pairs.push_back(ends);
}

/// Within a lump, only the cracks that bear a load are kept.
bool is_idle_in_lump(const State& state, const Pair& pair) {
    const std::uint32_t group = state.bodies[pair.a].pair_group;
    if (group == 0 || group != state.bodies[pair.b].pair_group) return false;
    for (Slot slot = pair.first_contact; slot != no_slot; slot = state.contacts[slot].next) {
        if (state.contacts[slot].force() > 0) return false;
    }
    return true;
}

void prefetch_pair(const State& state, const Pair& pair) {
    if (pair.a == no_slot) return;
    prefetch(state.bodies[pair.a], hot_body_bytes);
    prefetch(state.bodies[pair.b], hot_body_bytes);
    if (pair.first_contact != no_slot) prefetch(state.contacts[pair.first_contact]);
}

} // namespace

void ContactFinder::list_awake_pairs(State& state, const StepSettings& settings) {
    // Memory order is faster, and where most pairs are awake it is cheap to restore.
    const bool all = 4 * state.awake_pairs.size() > state.pairs.capacity();
    const bool none_asleep = state.sleepers == 0;
    const auto list = [&](std::size_t i, std::vector<Slot>& awake) {
        const Slot slot = all ? static_cast<Slot>(i) : state.awake_pairs[i];
        Pair& pair = state.pairs[slot];
        if (!pair.listed) return;
        if (pair.a != no_slot && (none_asleep || state.bodies[pair.b].listed || state.bodies[pair.a].listed)) {
            awake.push_back(slot);
        } else {
            pair.listed = false;
        }
    };
    slot_list_.assign(settings.tasks, all ? state.pairs.capacity() : state.awake_pairs.size(), light_items_per_task,
                      chosen_, list);
    state.awake_pairs.resize(chosen_.size());
    parallel_each(settings.tasks, chosen_.size(), 8 * light_items_per_task,
                  [&](std::size_t i) { state.awake_pairs[i] = chosen_[i]; });
}

void ContactFinder::find_pairs(State& state, const StepSettings& settings, std::span<const Slot> bodies) {
    const auto renew = [&](Slot slot, std::vector<Placement>& placements) {
        const Bounds bounds = renewed_bounds(state, slot, settings);
        if (bounds == Bounds{}) return;
        Body& body = state.bodies[slot];
        body.pair_group = pair_group(state, body, settings);
        body.needs_pairing = false;
        placements.push_back({slot, body.pair_group, bounds});
    };
    placement_list_.assign(settings.tasks, bodies.size(), pairs_per_task, placements_,
                           [&](std::size_t i, std::vector<Placement>& placements) { renew(bodies[i], placements); });
    for (const Slot slot : state.unpaired) {
        Body& body = state.bodies[slot];
        if (body.exists() && body.needs_pairing) renew(slot, placements_);
        body.needs_pairing = false;
    }
    state.unpaired.clear();
    state.broad_phase.set(settings.tasks, placements_);
    const std::size_t most = most_pairs_among(std::max(state.awake.size(), placements_.size()));
    const bool found_all = state.broad_phase.find_pairs(settings.tasks, keys_, most);
    list_new_pairs(state, settings);
    // The list of awake pairs may still name those that were dropped.
    const std::size_t held = std::min<std::size_t>(state.awake_pairs.size(), state.pairs.in_use());
    if (!found_all || (!new_pairs_.empty() && held + new_pairs_.size() > most)) search_crowd(state, settings);
    add_pairs(state, settings.tasks, new_pairs_);
}

void ContactFinder::search_crowd(State& state, const StepSettings& settings) {
    state.crowded = true;
    state.broad_phase.settle(true);
    key_list_.assign(settings.tasks, placements_.size(), crowded_bodies_per_task, keys_,
                     [&](std::size_t i, auto& keys) { choose_neighbours(state, placements_[i].id, settings, keys); });
    sort_unique(keys_);
    list_new_pairs(state, settings);
}

void ContactFinder::list_new_pairs(const State& state, const StepSettings& settings) {
    pair_list_.assign(settings.tasks, keys_.size(), light_items_per_task, new_pairs_, [&](std::size_t i, auto& pairs) {
        if (i + prefetch_distance < keys_.size()) state.pair_keys.prefetch(keys_[i + prefetch_distance]);
        list_if_new(state, keys_[i], settings, pairs);
    });
}

void ContactFinder::update_pairs(State& state, const StepSettings& settings, std::span<const Slot> pairs) {
    const std::size_t ranges = (pairs.size() + pairs_per_task - 1) / pairs_per_task;
    if (changes_.size() < ranges) changes_.resize(ranges);
    parallel_for(settings.tasks, pairs.size(), pairs_per_task, [&](std::size_t begin, std::size_t end, int) {
        for (std::size_t i = begin; i < end; ++i) {
            if (i + prefetch_distance < end) prefetch_pair(state, state.pairs[pairs[i + prefetch_distance]]);
            Pair& pair = state.pairs[pairs[i]];
            if (pair.a == no_slot) continue;
            PairChanges& changes = changes_[i / pairs_per_task];
            const std::size_t before = changes.contacts.size();
            const bool is_idle =
                is_idle_in_lump(state, pair) || fly_apart(state.bodies[pair.a], state.bodies[pair.b], settings);
            const PairUpdate update =
                is_idle ? PairUpdate::parted : update_contacts(state, pair, settings, changes.contacts, changes.work);
            if (update == PairUpdate::parted) changes.part(state, pairs[i]);
            if (update == PairUpdate::replaced) changes.replace(state, pairs[i], changes.contacts.size() - before);
        }
    });
    work_ += work::pair * double(pairs.size());
    for (PairChanges& changes : std::span(changes_).first(ranges)) work_ += std::exchange(changes.work, 0);
    apply(state, settings.tasks, std::span(changes_).first(ranges));
}

void ContactFinder::list_touching(State& state, const StepSettings& settings) {
    touch_list_.assign(settings.tasks, state.awake_pairs.size(), light_items_per_task, touching_,
                       [&](std::size_t i, std::vector<ContactEdge>& touching) {
                           const Pair& pair = state.pairs[state.awake_pairs[i]];
                           for (Slot slot = pair.first_contact; slot != no_slot;
                                slot = pair.several ? state.contacts[slot].next : no_slot)
                               touching.push_back({slot, pair.a, pair.b});
                       });
}

void ContactFinder::update(State& state, const StepSettings& settings) {
    if (std::exchange(state.crowded, false)) {
        for (const Slot body : state.awake) {
            forget_idle_pairs(state, body);
            pair_again(state, body);
        }
    }
    tidy_awake(state, settings.tasks);
    restore_pair_order(state);
    list_awake_pairs(state, settings);
    find_pairs(state, settings, state.awake);
    update_pairs(state, settings, state.awake_pairs);
    list_touching(state, settings);
}

void ContactFinder::update_around(State& state, const StepSettings& settings, std::span<const Slot> bodies) {
    tidy_awake(state, settings.tasks);
    find_pairs(state, settings, bodies);
    chosen_.clear();
    for (const Slot body : bodies) state.pairs_of.for_each(body, [&](Slot pair, Slot) { chosen_.push_back(pair); });
    sort_unique(chosen_);
    update_pairs(state, settings, chosen_);
    list_touching(state, settings);
}

} // namespace spall::cpu
