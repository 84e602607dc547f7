#include "dynamics/statics/island_loads.h"

#include "dynamics/islands/islands.h"

namespace spall::cpu {
namespace {

constexpr int settling_rounds = 16, standing_rounds = 4;
/// An island has a reserve while no brittle bond bears more than this share of its strength, and all that presses on it
/// is under this share of its weight, which is too little to make it buckle.
constexpr double reserve_utilisation = 0.9, reserve_pressing = 0.1;
/// A change is harmless if this many times as much would be: a sudden load swings to twice its static effect.
constexpr double review_margin = 4;

const BondLaw& law_of(const State& state, Slot bond) { return state.bonds[bond].geometry->law; }

void keep_motions(const IslandNetwork::Input& input, const IslandNetwork& solved, LoadOutcome& outcome) {
    const Island& island = input.state.islands[input.island];
    for (std::size_t i = 0; i < island.bodies.size(); ++i) input.motion_of[island.bodies[i]] = solved.motions()[i];
    outcome.moves = true;
}

/// Whether nothing but a spin too slow to matter loads the lump.
bool flies_freely(const State& state, const Island& island, std::span<const Push> pushes) {
    const Body& first = state.bodies[island.bodies.front()];
    double reach = 0;
    bool pressed = island.jointed || !pushes.empty();
    for (const Slot slot : island.bodies) {
        const Body& body = state.bodies[slot];
        reach = std::max(reach, length(body.motion.pose.position - first.motion.pose.position) + body.shape->reach);
        pressed = pressed || body.force != Vec3{} || body.torque != Vec3{};
        state.pairs_of.for_each(slot, [&](Slot pair, Slot other) {
            for (Slot next = state.pairs[pair].first_contact; next != no_slot; next = state.contacts[next].next)
                pressed = pressed || (state.contacts[next].force() > 0 && state.bodies[other].island != body.island);
        });
        if (pressed) return false;
    }
    const double pull = island.mass * length_squared(first.motion.angular_velocity) * reach / 2,
                 moment = pull * reach / 4;
    return std::ranges::all_of(
        island.bonds, [&](Slot slot) { return utilisation(law_of(state, slot), {pull, 0, 0, 0, moment, moment}) < 1; });
}

double failing_share(const State& state, const Island& island, const Network& network, std::size_t index) {
    const Bond& bond = state.bonds[island.bonds[index]];
    const law::BondStrength strength = strength_of(bond.geometry->law);
    const float work = bond.history().work;
    return law::failing_share(law::bond_utilisation(strength, law::spatial_of(bond.load), work),
                              law::bond_utilisation(strength, law::spatial_of(network.links[index].load), work));
}

/// Loads past a bond's strength come from its birth, and were never borne. They are taken to rise from nothing.
void forget_overloads(State& state, const Island& island) {
    const auto is_overloaded = [&](Slot slot) {
        return utilisation(law_of(state, slot), state.bonds[slot].load) > 1 + 2 * law::load_tolerance;
    };
    if (std::ranges::none_of(island.bonds, is_overloaded)) return;
    for (const Slot slot : island.bonds) state.bonds[slot].load = {};
}

double travel_of(const State& state, const Island& island, const IslandNetwork& solved, std::size_t node) {
    const Vec6& motion = solved.motions()[node];
    return length(linear_part(motion)) + length(angular_part(motion)) * state.bodies[island.bodies[node]].shape->reach;
}

bool is_too_lively(const State& state, const Island& island, const IslandNetwork& solved, double dt) {
    const auto travel = [&](std::size_t node) { return travel_of(state, island, solved, node); };
    for (std::size_t node = 0; node < island.bodies.size(); ++node) {
        if (travel(node) > law::standing_speed * dt) return true;
    }
    return std::ranges::any_of(solved.touched, [&](std::uint32_t node) { return travel(node) > law::standing_shift; });
}

bool is_flexible(const State& state, const Island& island, const IslandNetwork& solved) {
    double energy = 0;
    for (std::size_t i = 0; i < island.bonds.size(); ++i)
        energy += elastic_energy(law_of(state, island.bonds[i]), solved.network.links[i].load);
    return law::is_flexible(static_cast<float>(energy), static_cast<float>(solved.pressing));
}

bool is_lightly_pressed(const IslandNetwork::Input& input, const IslandNetwork& network) {
    const Island& island = input.state.islands[input.island];
    return island.anchored && !island.jointed &&
           network.pressing < reserve_pressing * island.mass * length(input.settings.gravity);
}

bool keeps_reserve(const State& state, const Island& island) {
    return std::ranges::all_of(island.bonds, [&](Slot slot) {
        const BondLaw& law = law_of(state, slot);
        return law.ductile ||
               utilisation(law, state.bonds[slot].load, state.bonds[slot].history().work) < reserve_utilisation;
    });
}

} // namespace

LoadOutcome review_island(const IslandNetwork::Input& input, std::span<const Push> pushes, double allowed_travel,
                          IslandNetwork& network) {
    State& state = input.state;
    Island& island = state.islands[input.island];
    island.has_reserve = false;
    network.build(input);
    network.add_pushes(input, pushes);
    if (!is_lightly_pressed(input, network)) return {};
    // An answer that has not converged is not used, so it is not reported either.
    if (!network.solve(input, anchored_solve_time, standing_rounds)) return {true};
    for (std::size_t node = 0; node < island.bodies.size(); ++node) {
        if (travel_of(state, island, network, node) > allowed_travel) return {true};
    }
    for (std::size_t i = 0; i < island.bonds.size(); ++i) {
        const Bond& bond = state.bonds[island.bonds[i]];
        Vec6 amplified = bond.load;
        add_scaled(amplified, bond.load, -review_margin);
        add_scaled(amplified, network.network.links[i].load, review_margin);
        if (utilisation(bond.geometry->law, amplified, bond.history().work) > 1 + law::load_tolerance) return {true};
    }
    network.store_loads(input, 1);
    island.has_reserve = keeps_reserve(state, island);
    return {true};
}

LoadOutcome settle_island(const IslandNetwork::Input& input, bool again, IslandNetwork& network) {
    State& state = input.state;
    const Island& island = state.islands[input.island];
    Bounds bounds;
    for (const Slot slot : island.bodies) {
        const Body& body = state.bodies[slot];
        if (length(body.motion.velocity) >= law::settled_speed) return {};
        bounds = merged(bounds, world_bounds(*body.shape, body.motion.pose));
    }
    network.build(input);
    const bool converged =
        network.solve(input, island.anchored ? anchored_solve_time : law::free_solve_time, settling_rounds);
    LoadOutcome outcome{true, converged};
    // What falls, or cannot bear itself, has no equilibrium to start in, and starts from where it was built.
    const auto is_small = [&](const Vec6& motion) { return length(linear_part(motion)) < length(extent(bounds)) / 4; };
    if (!std::ranges::all_of(network.motions(), is_small)) return outcome;
    if (again && !converged) return {};
    network.store_loads(input, 1);
    const auto holds = [&](Slot slot) {
        return utilisation(law_of(state, slot), state.bonds[slot].load) < law::hopeless_utilisation;
    };
    if (!again && (!island.anchored || !std::ranges::all_of(island.bonds, holds))) return outcome;
    keep_motions(input, network, outcome);
    const auto is_turned = [](const Vec6& motion) { return length(angular_part(motion)) > law::linear_turn; };
    outcome.turns = std::ranges::any_of(network.motions(), is_turned);
    return outcome;
}

LoadOutcome load_island(const IslandNetwork::Input& input, std::span<const Push> pushes, bool brief,
                        IslandNetwork& network) {
    State& state = input.state;
    Island& island = state.islands[input.island];
    const double dt = input.settings.dt;
    island.has_reserve = false;
    if (!island.anchored && flies_freely(state, island, pushes)) {
        for (const Slot bond : island.bonds) state.bonds[bond].load = {};
        return {};
    }
    network.build(input);
    network.add_pushes(input, pushes);
    if (!island.anchored) {
        const Lump lump = lump_of(state, island.bodies);
        relieve_inertia(network.network, lump.centre, lump.spin);
    }
    LoadOutcome outcome{true, network.solve(input, island.anchored ? dt : law::free_solve_time, standing_rounds)};
    // Live, its softened bonds would have no strength to limit a hit, which could then wring a sliver round.
    const bool may_flex = !brief && !island.rigid_in_hits;
    if (!outcome.converged) {
        // The motion solve needs no convergence. An island that cannot afford that waits for the next tick.
        outcome.goes_live = may_flex;
        return outcome;
    }
    const auto first_failure = [&] {
        double share = law::far_limit;
        for (std::size_t i = 0; i < island.bonds.size(); ++i)
            share = std::min(share, failing_share(state, island, network.network, i));
        return share;
    };
    const bool lively =
        !brief && (island.anchored ? is_too_lively(state, island, network, dt) : is_flexible(state, island, network));
    if (first_failure() == law::far_limit) {
        outcome.goes_live = lively && may_flex;
        // Its springs will find these loads as it deflects. Given them now, they would not match its shape.
        if (outcome.goes_live) return outcome;
        network.store_loads(input, 1);
        if (island.anchored) keep_motions(input, network, outcome);
        // A linear step of that length would tear it out of shape.
        if (island.anchored && lively) {
            for (const Slot body : island.bodies) input.motion_of[body] = {};
        }
        island.has_reserve = input.settings.sleep && is_lightly_pressed(input, network) && keeps_reserve(state, island);
        return outcome;
    }
    const bool steady = law::is_steady(static_cast<float>(network.unsteady), static_cast<float>(network.pressing));
    outcome.goes_live = steady || !brief;
    forget_overloads(state, island);
    if (!steady || (network.borne && !brief)) return outcome;
    const double share = first_failure();
    for (std::size_t i = 0; i < island.bonds.size(); ++i) {
        const BondLaw& law = law_of(state, island.bonds[i]);
        if (law.ductile || failing_share(state, island, network.network, i) > share * (1 + law::load_tolerance))
            continue;
        outcome.breaks.push_back({island.bonds[i]});
    }
    network.store_loads(input, share);
    for (BreakRecord& record : outcome.breaks) record.force = length(linear_part(state.bonds[record.slot].load));
    return outcome;
}

} // namespace spall::cpu
