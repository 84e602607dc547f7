#include "dynamics/islands/nudges.h"

#include "core/lists.h"
#include "dynamics/contacts/pair_contacts.h"
#include "dynamics/islands/sleep.h"

namespace spall::cpu {
namespace {

/// A change too small to be reviewed at once waits no longer than this, in seconds.
constexpr float longest_review_wait = 0.25F;

bool has_reserve(const State& state, Slot body) {
    const Island* island = state.island_of(body);
    return island != nullptr && island->has_reserve;
}

/// Of forces and of other dynamic bodies, about its centre.
Vec6 outside_load(const State& state, Slot slot) {
    const Body& body = state.bodies[slot];
    Vec6 load = joined(body.force, body.torque);
    state.pairs_of.for_each(slot, [&](Slot pair, Slot other) {
        const Body& loader = state.bodies[other];
        if (!loader.dynamic() || loader.one_way || loader.island == body.island) return;
        for (Slot next = state.pairs[pair].first_contact; next != no_slot; next = state.contacts[next].next) {
            const Contact& contact = state.contacts[next];
            const Vec3 arm = state.bodies[contact.b].motion.pose.position - body.motion.pose.position;
            add_scaled(load, wrench_from(load_of(contact), arm), contact.b == slot ? 1 : -1);
        }
    });
    return load;
}

double size_on(const Body& body, const Vec6& load) {
    return length(linear_part(load)) + length(angular_part(load)) / body.shape->reach;
}

/// It allows the share that would wake any sleeper, but of one piece's weight and not of the whole island's.
bool is_due(const State& state, const Body& body, Nudge& watched, double dt) {
    if (!watched.judged) return true;
    Vec6 difference = watched.load;
    add_scaled(difference, *watched.judged, -1);
    const double change = size_on(body, difference), size = size_on(body, watched.load);
    watched.waited = change > law::load_tolerance * size ? watched.waited + static_cast<float>(dt) : 0;
    return change > law::waking_share * (size + body.mass * length(state.gravity)) ||
           watched.waited > longest_review_wait;
}

} // namespace

bool nudge(State& state, Slot body) {
    if (!has_reserve(state, body)) return false;
    const auto [entry, is_new] = state.nudges.try_emplace(body);
    if (is_new && state.bodies[body].asleep) entry->second.judged = outside_load(state, body);
    entry->second.fresh = true;
    return true;
}

void nudge_or_wake(State& state, Slot body) {
    if (!nudge(state, body)) wake(state, body);
}

std::vector<Slot> islands_to_review(State& state, std::span<const Push> pushes, double dt) {
    for (const Push& push : pushes) {
        if (push.time_left > 0) nudge(state, push.force.slot);
    }
    std::vector<Slot> lapsed, due;
    for (auto& [slot, watched] : state.nudges) {
        if (!state.bodies[slot].exists() || !has_reserve(state, slot)) lapsed.push_back(slot);
    }
    for (const Slot slot : lapsed) {
        state.nudges.erase(slot);
        wake(state, slot);
    }
    for (auto& [slot, watched] : state.nudges) watched.load = outside_load(state, slot);
    for (const Push& push : pushes) {
        if (const auto found = state.nudges.find(push.force.slot); found != state.nudges.end())
            add_scaled(found->second.load, joined(push.force.linear, push.force.angular), share_of(push, dt));
    }
    for (auto& [slot, watched] : state.nudges) {
        const Body& body = state.bodies[slot];
        // It may fall asleep in the middle of a swing.
        if (!body.asleep) watched.judged.reset();
        if (body.asleep && is_due(state, body, watched, dt)) due.push_back(body.island);
    }
    sort_unique(due);
    for (auto entry = state.nudges.begin(); entry != state.nudges.end();) {
        const Body& body = state.bodies[entry->first];
        Nudge& watched = entry->second;
        if (std::ranges::binary_search(due, body.island)) {
            watched.judged = watched.load;
            watched.waited = 0;
        }
        const bool is_over = !std::exchange(watched.fresh, false) && watched.judged && watched.waited == 0 &&
                             body.force == Vec3{} && body.torque == Vec3{};
        entry = is_over ? state.nudges.erase(entry) : std::next(entry);
    }
    return due;
}

} // namespace spall::cpu
