#include "dynamics/islands/islands.h"

#include "dynamics/islands/sleep.h"

namespace spall::cpu {
namespace {

void list_bonds(State& state, Island& island) {
    double area = 0;
    for (const Slot slot : island.bodies) {
        state.bonds_of.for_each(slot, [&](Slot bond, Slot other) {
            if (state.bodies[other].dynamic() && other < slot) return;
            island.bonds.push_back(bond);
            area += state.bonds[bond].geometry->law.half_y * state.bonds[bond].geometry->law.half_z;
        });
    }
    const double least_area = law::sliver_share * area / static_cast<double>(island.bonds.size());
    for (const Slot bond : island.bonds) {
        const BondLaw& law = state.bonds[bond].geometry->law;
        island.rigid_in_hits = island.rigid_in_hits && law.rigid_in_hits;
        if (law.half_y * law.half_z >= least_area)
            island.break_energy = std::min(island.break_energy, break_energy(law));
    }
}

/// The median of what its breakable bonds need.
float rate_of(const State& state, const Island& island, std::vector<float>& rates) {
    const double links = std::max(1.0, 2.0 * double(island.bonds.size()) / double(island.bodies.size()));
    rates.clear();
    for (const Slot slot : island.bonds) {
        const Bond& bond = state.bonds[slot];
        const double force = least_failing_force(*bond.geometry);
        if (force == unlimited) continue;
        double inverse_mass = 0, span = unlimited;
        for (const Body* end : {&state.bodies[bond.a], &state.bodies[bond.b]}) {
            if (!end->dynamic()) continue;
            inverse_mass += links / end->mass;
            span = std::min(span, end->shape->reach);
        }
        rates.push_back(law::breaking_rate(static_cast<float>(bond.geometry->law.stiffness[0]),
                                           static_cast<float>(force), static_cast<float>(span),
                                           static_cast<float>(inverse_mass), bond.geometry->law.ductile));
    }
    if (rates.empty()) return law::least_live_rate;
    const auto median = rates.begin() + std::ssize(rates) / 2;
    std::ranges::nth_element(rates, median);
    return std::clamp(*median, law::least_live_rate, law::greatest_rate);
}

/// Gathers what intact bonds join to `seed`.
Island& flood(State& state, Slot seed) {
    const Slot id = state.islands.take();
    Island& island = state.islands[id];
    island.bonds.clear();
    island.bodies.assign(1, seed);
    island = {.bodies = std::move(island.bodies), .bonds = std::move(island.bonds)};
    state.bodies[seed].island = id;
    for (std::size_t i = 0; i < island.bodies.size(); ++i) {
        const Slot slot = island.bodies[i];
        island.mass += state.bodies[slot].mass;
        island.jointed = island.jointed || state.joints_of.has_edges(slot);
        state.bonds_of.for_each(slot, [&](Slot, Slot other) {
            Body& neighbour = state.bodies[other];
            island.anchored = island.anchored || !neighbour.dynamic();
            if (neighbour.dynamic() && std::exchange(neighbour.island, id) != id) island.bodies.push_back(other);
        });
    }
    std::ranges::sort(island.bodies);
    return island;
}

void untie(State& state, Slot a, Slot b) {
    for (const Slot end : {a, b}) {
        if (end == no_slot || !state.bodies[end].dynamic()) continue;
        wake(state, end);
        state.regroup_from.push_back(end);
        pair_again(state, end);
    }
}

} // namespace

void pair_again(State& state, Slot body) {
    if (body != no_slot && !std::exchange(state.bodies[body].needs_pairing, true)) state.unpaired.push_back(body);
}

void release_bond(State& state, Slot slot) {
    Bond& bond = state.bonds[slot];
    if (!std::exchange(bond.intact, false)) return;
    untie(state, bond.a, bond.b);
    state.bonds_of.remove(slot);
}

void release_joint(State& state, Slot slot) {
    Joint& joint = state.joints[slot];
    if (!std::exchange(joint.intact, false)) return;
    untie(state, joint.a, joint.b);
    state.joints_of.remove(slot);
}

void regroup(State& state) {
    struct Seed {
        Slot body;
        float live_time;
    };
    if (state.regroup_from.empty()) return;
    std::vector<Seed> seeds;
    std::vector<Slot> retired;
    for (const Slot slot : state.regroup_from) {
        const Slot id = state.bodies[slot].island;
        seeds.push_back({slot, id == no_slot ? 0 : state.islands[id].live_time});
        if (id != no_slot) retired.push_back(id);
    }
    state.regroup_from.clear();
    sort_unique(retired);
    for (const Slot id : retired) {
        for (const Slot slot : state.islands[id].bodies) state.bodies[slot].island = no_slot;
        state.islands.release(id);
    }
    // Every part of a changed island holds an end of a changed bond, so these seeds reach them all.
    std::vector<float> rates;
    for (const Seed& seed : seeds) {
        const Body& body = state.bodies[seed.body];
        if (!body.exists() || !body.dynamic() || body.island != no_slot || !state.bonds_of.has_edges(seed.body))
            continue;
        Island& island = flood(state, seed.body);
        list_bonds(state, island);
        island.rate = rate_of(state, island, rates);
        // Bonds that have lost their limits would let a hit wring a sliver round.
        island.live_time = island.rigid_in_hits && !island.anchored ? 0 : seed.live_time;
    }
}

std::span<const Slot> bodies_with(const State& state, const Slot& body) {
    const Island* island = state.island_of(body);
    return island != nullptr ? std::span<const Slot>(island->bodies) : std::span(&body, 1);
}

double inverse_mass_behind(const State& state, Slot slot) {
    const Island* island = state.island_of(slot);
    if (!state.bodies[slot].dynamic() || (island != nullptr && island->anchored)) return 0;
    return 1 / (island != nullptr ? island->mass : state.bodies[slot].mass);
}

Lump lump_of(const State& state, std::span<const Slot> bodies) {
    return lump_together(bodies, [&](Slot slot) -> const Body& { return state.bodies[slot]; });
}

} // namespace spall::cpu
