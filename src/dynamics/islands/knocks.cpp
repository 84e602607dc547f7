#include "dynamics/islands/knocks.h"

#include "dynamics/contacts/pair_contacts.h"
#include "dynamics/islands/islands.h"
#include "dynamics/islands/nudges.h"
#include "dynamics/islands/sleep.h"

namespace spall::cpu {
namespace {

double mass_with(const State& state, Slot body) {
    const Island* island = state.island_of(body);
    return island != nullptr ? island->mass : state.bodies[body].mass;
}

bool is_moving(const Body& body) {
    return body.rest_time == 0 ||
           length(body.motion.velocity) + length(body.motion.angular_velocity) * body.shape->reach > law::waking_speed;
}

/// Returns whether one of them sleeps through their contact.
bool nudge_ends(State& state, Slot a, Slot b) {
    if (state.bodies[a].island == state.bodies[b].island || !state.bodies[a].dynamic()) return false;
    const bool first = nudge(state, a), second = nudge(state, b);
    return (first && state.bodies[a].asleep) || (second && state.bodies[b].asleep);
}

} // namespace

bool is_threatened_by(const Island& island, double energy) {
    return energy > law::threat_energy(static_cast<float>(island.break_energy), static_cast<float>(island.mass),
                                       island.small() && !island.rigid_in_hits);
}

void Knocks::reach(const State& state, const Knock& knock) {
    if (!state.bodies[knock.body].dynamic()) return;
    const Island* island = state.island_of(knock.body);
    const Slot first = island != nullptr ? island->bodies.front() : knock.body;
    if (knock.energy <= energy_of_[first]) return;
    const bool stirs = knock.energy > mass_with(state, first) * square(law::waking_speed) / 2;
    if (!stirs && (island == nullptr || !is_threatened_by(*island, knock.energy))) return;
    if (std::exchange(energy_of_[first], knock.energy) == 0) reached_.push_back(first);
    heap_.push_back({knock.energy, knock.time, first});
    std::ranges::push_heap(heap_, {}, &Knock::rank);
}

bool Knocks::note_threat(const State& state, const Knock& knock) {
    const Island* island = state.island_of(knock.body);
    if (island == nullptr || knock.time == unlimited || !is_threatened_by(*island, knock.energy)) return false;
    // The first counts, not the hardest: a fast ball has contacts with pieces all along its path.
    const Slot id = state.bodies[knock.body].island;
    if (id >= threat_of_.size()) threat_of_.resize(std::size_t{id} + 1);
    if (threat_of_[id] == 0) {
        threats_.push_back({id, knock.time});
        threat_of_[id] = static_cast<std::uint32_t>(threats_.size());
    }
    float& time = threats_[threat_of_[id] - 1].time;
    time = std::min(time, knock.time);
    return true;
}

void Knocks::disturb_sleeper(const State& state, Contact& contact, const Approach& approach) {
    const bool a_sleeps = state.bodies[contact.a].asleep;
    const Slot sleeper = a_sleeps ? contact.a : contact.b, other = a_sleeps ? contact.b : contact.a;
    const double weight = mass_with(state, sleeper) * length(state.gravity);
    const double change = std::abs(contact.crept() - contact.sleeping_force);
    // Where nothing is restless, forces only shift about as bodies fall asleep, and would wake them for ever.
    const bool reloaded =
        state.bodies[other].disturbed && change > law::waking_share * (contact.sleeping_force + weight);
    const bool stirred = is_moving(state.bodies[other]);
    const float borne =
        law::share_borne_awake(contact.crept(), contact.sleeping_force, static_cast<float>(mass_with(state, sleeper)));
    if (borne == 1 && !reloaded && approach.speed < law::waking_speed && !(stirred && approach.touching)) return;
    roused_.push_back(sleeper);
    for (ContactPoint& point : contact.used()) {
        point.force *= borne;
        point.crept *= borne;
    }
    contact.friction_force *= borne;
    contact.friction_torque *= borne;
    // What rests on it must not be left hanging while the change passes on, a contact at a time.
    if (reloaded)
        reach(state, {static_cast<float>(change * law::resting_distance), static_cast<float>(unlimited), sleeper});
}

void Knocks::list_neighbours(const State& state, std::span<const ContactEdge> contacts,
                             std::span<const Approach> approaches) {
    const auto count = static_cast<std::uint32_t>(state.awake.size());
    for (std::uint32_t place = 0; place < count; ++place) place_of_[state.awake[place]] = place + 1;
    neighbours_.fill(count + 1, [&](const auto& put) {
        for (std::size_t i = 0; i < contacts.size(); ++i) {
            if (!approaches[i].touching) continue;
            put(place_of_[contacts[i].a], contacts[i].b);
            put(place_of_[contacts[i].b], contacts[i].a);
        }
    });
}

void Knocks::pass_on(const State& state, const Knock& knock, Slot body) {
    const auto reach_other = [&](Slot other) { reach(state, {knock.energy * law::knock_share, knock.time, other}); };
    if (place_of_[body] != 0) {
        std::ranges::for_each(neighbours_[place_of_[body]], reach_other);
        return;
    }
    state.pairs_of.for_each(body, [&](Slot pair, Slot other) {
        const Slot first = state.pairs[pair].first_contact;
        if (first != no_slot && (state.pairs[pair].several || is_touching(state, state.contacts[first])))
            reach_other(other);
    });
}

bool Knocks::spread(State& state, std::span<const ContactEdge> contacts, std::span<const Approach> approaches) {
    threats_.clear();
    const std::size_t sleepers = state.sleepers;
    if (sleepers == 0 && state.islands.in_use() == 0) return false;
    energy_of_.resize(state.bodies.size());
    for (std::size_t i = 0; i < contacts.size(); ++i) {
        const auto [slot, a, b] = contacts[i];
        const Approach& approach = approaches[i];
        if (state.bodies[a].one_way || state.bodies[b].one_way) {
            const Slot debris = state.bodies[a].one_way ? a : b;
            if (state.bodies[debris].asleep) disturb_sleeper(state, state.contacts[slot], approach);
            continue;
        }
        if (!nudge_ends(state, a, b) && (state.bodies[a].asleep || state.bodies[b].asleep))
            disturb_sleeper(state, state.contacts[slot], approach);
        if (approach.speed < law::waking_speed) continue;
        const Slot island = state.bodies[b].island;
        if (island != no_slot && island == state.bodies[a].island) continue;
        const double inverse_mass = inverse_mass_behind(state, a) + inverse_mass_behind(state, b);
        const double mass = inverse_mass > 0 ? 1 / inverse_mass : mass_with(state, b);
        const float time = approach.speed < law::slowest_hit ? static_cast<float>(unlimited) : approach.time;
        for (const Slot body : {a, b}) {
            const Knock knock{static_cast<float>(mass / 2) * square(approach.speed), time, body};
            reach(state, knock);
            note_threat(state, knock);
        }
    }
    place_of_.resize(state.bodies.size());
    if (!heap_.empty()) list_neighbours(state, contacts, approaches);
    for (const Slot sleeper : roused_) rouse(state, sleeper);
    roused_.clear();
    // The hardest knock first, so that each body passes one on only once.
    while (!heap_.empty()) {
        std::ranges::pop_heap(heap_, {}, &Knock::rank);
        const Knock knock = heap_.back();
        heap_.pop_back();
        if (knock.energy < energy_of_[knock.body]) continue;
        const Island* island = state.island_of(knock.body);
        const bool threatens = note_threat(state, knock);
        if (state.bodies[knock.body].asleep && (threatens || island == nullptr || !island->has_reserve))
            rouse(state, knock.body);
        if (island != nullptr ? island->anchored : state.bodies[knock.body].one_way) continue;
        for (const Slot body : bodies_with(state, knock.body)) pass_on(state, knock, body);
    }
    for (const Slot body : state.awake) place_of_[body] = 0;
    for (const Slot body : reached_) energy_of_[body] = 0;
    reached_.clear();
    for (const Threat& threat : threats_) threat_of_[threat.island] = 0;
    std::ranges::sort(threats_, {}, &Threat::island);
    return state.sleepers != sleepers;
}

} // namespace spall::cpu
