#include "dynamics/islands/sleep.h"

#include "core/parallel.h"
#include "dynamics/contacts/pair_contacts.h"
#include "dynamics/islands/nudges.h"

#include <algorithm>
#include <utility>

namespace spall::cpu {
namespace {

void enlist(State& state, Slot slot) {
    if (!std::exchange(state.bodies[slot].listed, true)) state.awake.push_back(slot);
    state.pairs_of.for_each(slot, [&](Slot pair, Slot) {
        if (!std::exchange(state.pairs[pair].listed, true)) state.awake_pairs.push_back(pair);
    });
}

template <class Visit> void for_each_tied(const State& state, Slot body, const Visit& visit) {
    const auto visit_other = [&](Slot, Slot other) {
        if (other != no_slot) visit(other);
    };
    state.bonds_of.for_each(body, visit_other);
    state.joints_of.for_each(body, visit_other);
}

template <class Visit> void for_each_touching(const State& state, Slot body, const Visit& visit) {
    state.pairs_of.for_each(body, [&](Slot pair, Slot other) {
        if (state.pairs[pair].first_contact != no_slot) visit(other);
    });
}

void flood_awake(State& state, Slot seed, bool through_contacts) {
    if (seed == no_slot) return;
    Body& first = state.bodies[seed];
    if (through_contacts) first.rest_time = first.lingering_time = 0;
    if (!first.asleep) {
        if (!first.listed && is_active(first)) enlist(state, seed);
        return;
    }
    std::vector<Slot> woken;
    const auto stir = [&](Slot slot) {
        Body& body = state.bodies[slot];
        if (!std::exchange(body.asleep, false)) return;
        --state.sleepers;
        body.hold_time = law::time_to_sleep_again;
        body.disturbed = true;
        if (through_contacts) body.rest_time = body.lingering_time = 0;
        enlist(state, slot);
        woken.push_back(slot);
    };
    stir(seed);
    for (std::size_t i = 0; i < woken.size(); ++i) {
        for_each_tied(state, woken[i], stir);
        if (!through_contacts) continue;
        for_each_touching(state, woken[i], [&](Slot other) {
            if (state.bodies[other].asleep && !nudge(state, other)) stir(other);
        });
    }
}

bool is_driven(const State& state, Slot body) {
    bool driven = false;
    state.joints_of.for_each(body, [&](Slot joint, Slot) {
        const Motor& motor = state.joints[joint].law.motor;
        driven = driven || (motor.speed != 0 && motor.max_force > 0 && !motor.target);
    });
    return driven;
}

bool is_jointed(const State& state, const Body& body) {
    bool jointed = body.island != no_slot && state.islands[body.island].jointed;
    state.joints_of.for_each(body.slot, [&](Slot, Slot) { jointed = true; });
    return jointed;
}

bool has_rested(Body& body, double dt, bool jointed) {
    const auto reach = static_cast<float>(body.shape->reach);
    const auto speed = static_cast<float>(length(body.motion.velocity) + length(body.motion.angular_velocity) * reach);
    const law::Rest rest = law::rest_after({body.rest_time, body.creeping_time, body.last_speed, body.lingering_time},
                                           length(body.rest_shift) + length(body.rest_turn) * reach, speed,
                                           static_cast<float>(dt), jointed);
    body.rest_time = rest.time;
    body.creeping_time = rest.creeping;
    body.last_speed = rest.last_speed;
    body.lingering_time = rest.lingering;
    if (rest.time == 0) body.rest_shift = body.rest_turn = {};
    return law::has_rested(rest);
}

void put_to_sleep(State& state, Slot slot) {
    Body& body = state.bodies[slot];
    body.asleep = true;
    ++state.sleepers;
    body.motion.velocity = body.motion.angular_velocity = {};
    body.rest_shift = body.rest_turn = {};
    if (body.island != no_slot) state.islands[body.island].live_time = 0;
    state.pairs_of.for_each(slot, [&](Slot pair, Slot) {
        for (Slot next = state.pairs[pair].first_contact; next != no_slot; next = state.contacts[next].next)
            state.contacts[next].sleeping_force = state.contacts[next].crept();
    });
}

} // namespace

void rouse(State& state, Slot body) { flood_awake(state, body, false); }
void wake(State& state, Slot body) { flood_awake(state, body, true); }

void wake_around(State& state, Slot body) {
    wake(state, body);
    for_each_tied(state, body, [&](Slot other) { wake(state, other); });
    for_each_touching(state, body, [&](Slot other) {
        if (!state.bodies[body].dynamic() || !nudge(state, other)) wake(state, other);
    });
}

void rouse_around(State& state, Slot body) {
    for_each_touching(state, body, [&](Slot other) {
        if (!nudge(state, other)) rouse(state, other);
    });
}

void wake_all(State& state) {
    for (Slot slot = 0; slot < state.bodies.size(); ++slot) wake(state, slot);
}

void lull(State& state, Slot body) {
    std::vector<Slot> tied;
    const auto stop = [&](Slot slot) {
        if (!state.bodies[slot].dynamic() || state.bodies[slot].asleep) return;
        put_to_sleep(state, slot);
        state.bodies[slot].force = state.bodies[slot].torque = {};
        tied.push_back(slot);
    };
    stop(body);
    for (std::size_t i = 0; i < tied.size(); ++i) for_each_tied(state, tied[i], stop);
}

void tidy_awake(State& state, TaskSystem* tasks) {
    SharedFlag any_stopped, any_kinematic;
    parallel_each(tasks, state.awake.size(), 1024, [&](std::size_t i) {
        Body& body = state.bodies[state.awake[i]];
        if (!is_active(body)) body.listed = false;
        any_stopped.raise_if(!body.listed);
        any_kinematic.raise_if(body.listed && !body.dynamic());
    });
    if (any_stopped) std::erase_if(state.awake, [&](Slot slot) { return !state.bodies[slot].listed; });
    for (std::size_t i = 0; any_kinematic && i < state.awake.size(); ++i) {
        if (!state.bodies[state.awake[i]].dynamic())
            for_each_tied(state, state.awake[i], [&](Slot other) { wake(state, other); });
    }
    if (!std::ranges::is_sorted(state.awake)) std::ranges::sort(state.awake);
}

void Sleep::hold_driven(const State& state) {
    std::vector<std::uint32_t> driven;
    for (const Slot slot : state.awake) {
        if (!state.bodies[slot].dynamic()) driven.push_back(sets_.root(place_of_[slot]));
    }
    if (driven.empty()) return;
    std::ranges::sort(driven);
    for (const Slot slot : state.awake) {
        if (std::ranges::binary_search(driven, sets_.root(place_of_[slot]))) held_[slot] = 1;
    }
}

void Sleep::find_disturbed(State& state, std::span<const ContactEdge> contacts) {
    place_of_.resize(state.bodies.size());
    for (std::uint32_t i = 0; i < state.awake.size(); ++i) place_of_[state.awake[i]] = i;
    sets_.reset(state.awake.size() + 1);
    const auto join = [&](Slot a, Slot b) {
        if (state.bodies[a].listed && state.bodies[b].listed) sets_.join(place_of_[a], place_of_[b]);
    };
    const auto restless = static_cast<std::uint32_t>(state.awake.size());
    for (const ContactEdge& edge : contacts) join(edge.a, edge.b);
    for (const Slot slot : state.awake) for_each_tied(state, slot, [&](Slot other) { join(slot, other); });
    hold_driven(state);
    for (const Slot slot : state.awake) {
        if (restless_[slot] != 0) sets_.join(place_of_[slot], restless);
    }
    for (const Slot slot : state.awake)
        state.bodies[slot].disturbed = sets_.root(place_of_[slot]) == sets_.root(restless);
}

void Sleep::update(State& state, std::span<const ContactEdge> contacts, const StepSettings& settings) {
    restless_.resize(state.bodies.size());
    held_.resize(state.bodies.size());
    SharedFlag any_rested;
    parallel_each(settings.tasks, state.awake.size(), 512, [&](std::size_t i) {
        const Slot slot = state.awake[i];
        Body& body = state.bodies[slot];
        const bool rested =
            body.dynamic() && has_rested(body, settings.dt, is_jointed(state, body)) && !is_driven(state, slot);
        body.hold_time = std::max(0.0F, body.hold_time - static_cast<float>(settings.dt));
        body.disturbed = true;
        restless_[slot] = rested ? 0 : 1;
        held_[slot] = rested && body.hold_time == 0 ? 0 : 1;
        any_rested.raise_if(rested);
    });
    if (any_rested) {
        find_disturbed(state, contacts);
        for (const auto [slot, a, b] : contacts) {
            if (restless_[a] == restless_[b] || state.bodies[restless_[a] != 0 ? a : b].one_way ||
                !is_touching(state, state.contacts[slot]))
                continue;
            if (state.nudges.contains(restless_[a] != 0 ? b : a)) continue;
            held_[a] = state.bodies[a].listed ? 1 : 0;
            held_[b] = state.bodies[b].listed ? 1 : 0;
        }
        queue_.clear();
        std::ranges::copy_if(state.awake, std::back_inserter(queue_), [&](Slot slot) { return held_[slot] != 0; });
        for (std::size_t i = 0; i < queue_.size(); ++i) {
            for_each_tied(state, queue_[i], [&](Slot other) {
                if (state.bodies[other].dynamic() && std::exchange(held_[other], 1) == 0) queue_.push_back(other);
            });
        }
    }
    for (const Slot slot : state.awake) {
        restless_[slot] = 0;
        if (std::exchange(held_[slot], 0) == 0) put_to_sleep(state, slot);
    }
}

} // namespace spall::cpu
