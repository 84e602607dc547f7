// Where one network is built and solved, and what came of it.
#pragma once

#include "core/prefetch.h"
#include "solver/cpu/links.h"
#include "solver/cpu/step_plan.h"
#include "solver/network_solver.h"

namespace spall::cpu {

/// The changes that solving a network asks for. They are applied afterwards, in a fixed order.
struct Verdict {
    std::vector<BreakRecord> breaks;
    std::vector<Slot> parted_cracks;
    std::vector<Slot> broken_joints;
    std::vector<Slot> bending;  ///< Islands whose pieces must move separately for a while.
    std::vector<Slot> restless; ///< Bodies that must not fall asleep yet.
};

void apply(State& state, Verdict& verdict, StepRecords& records);

struct Workshop {
    Network network;
    NetworkSolver solver;
    std::vector<Slot> cracks;
};

/// What every network of one step reads. Each writes only to its own bodies, movers, bonds and contacts.
struct StepContext {
    State& state;
    Movers& movers;
    const StepPlan& plan;
    const StepSettings& settings;
    std::span<std::uint32_t> node_of; ///< By body.
};

/// Moves a domain's movers through the step.
void move_domain(const StepContext& step, std::span<const std::uint32_t> domain, Workshop& shop, Verdict& verdict);

/// Finds the loads in a rigid island from the forces that moved it.
void load_rigid_island(const StepContext& step, std::uint32_t mover, Workshop& shop, Verdict& verdict);

/// Finds the standing loads of a new island, and lets an anchored one sag under them.
void settle_island(State& state, Slot island, const StepSettings& settings, std::span<std::uint32_t> node_of,
                   Workshop& shop);

/// Adds an island's intact bonds, and lists its cracks in `shop`. `end_of(body)` gives each end.
template <class EndOf>
void add_intact_bonds(Workshop& shop, const State& state, const Island& island, Strain strain, double dt,
                      const EndOf& end_of) {
    for (std::size_t i = 0; i < island.bonds.size(); ++i) {
        if (i + 2 * prefetch_distance < island.bonds.size()) {
            prefetch(state.bonds[island.bonds[i + 2 * prefetch_distance]]);
            prefetch(*state.bonds[island.bonds[i + prefetch_distance]].geometry);
        }
        const Slot slot = island.bonds[i];
        const Bond& bond = state.bonds[slot];
        if (bond.phase == BondPhase::cracked) shop.cracks.push_back(slot);
        if (bond.phase == BondPhase::intact)
            add_bond(shop.network, state, slot, end_of(bond.a), end_of(bond.b), strain, dt);
    }
}

/// Adds the cracks that have been listed. They follow all the intact bonds.
template <class EndOf>
void add_cracks(Workshop& shop, const State& state, Strain strain, double dt, const EndOf& end_of) {
    for (const Slot slot : shop.cracks)
        add_bond(shop.network, state, slot, end_of(state.bonds[slot].a), end_of(state.bonds[slot].b), strain, dt);
    shop.cracks.clear();
}

/// A knock that a step resolves reads as its impulse over the step. Judging it over a fixed time instead keeps a
/// shorter step from breaking more.
inline double relief_after_hit(double dt) {
    constexpr double knock_time = 1.0 / 50;
    return std::max(1.0, knock_time / dt);
}

void record_breaks(const Workshop& shop, Verdict& verdict);

} // namespace spall::cpu
