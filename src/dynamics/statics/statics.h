// Shares the load solves of a tick among the threads.
#pragma once

#include "core/jobs.h"
#include "dynamics/islands/allowance.h"
#include "dynamics/statics/island_loads.h"

#include <memory>

namespace spall::cpu {

class Statics {
public:
    /// Brings newly bonded islands into equilibrium, and adds their bodies to `moved`. Those that stand firm fall
    /// asleep.
    void settle(State& state, const StepSettings& settings, StepReport& report, std::vector<Slot>& moved);

    struct Tick {
        const StepSettings& settings;
        std::span<const Push> pushes;
        std::size_t contacts;
        Allowance& allowance;
    };
    /// Finds the loads of every awake island that is not live, and reviews the sleeping ones. Adds to `changed` the
    /// bodies whose contacts are out of date.
    void update(State& state, const Tick& tick, StepRecords& records, std::vector<Slot>& changed);

    /// Gives back the memory of islands that were not solved since the last call.
    void trim();

private:
    struct Job {
        Slot island;
        IslandNetwork* network; ///< Null for the worker's own.
        LoadOutcome outcome;
        int rounds = 0;
    };
    /// A large island keeps its network while it is awake or nudged, so that its matrix is ordered only when it
    /// changes.
    struct Kept {
        Slot first_body;
        bool used;
        std::unique_ptr<IslandNetwork> network;
    };

    /// Null for an island that is too small to keep one.
    IslandNetwork* keep_network(const State& state, Slot island);
    void add_job(const State& state, Slot island) { jobs_.push_back({island, keep_network(state, island)}); }
    void lull_settled(State& state, const StepSettings& settings, std::span<const Slot> islands, StepReport& report);
    void review_jobs(State& state, const StepSettings& settings, std::span<const Push> pushes, double allowed_travel,
                     StepReport& report);
    void review_sleepers(State& state, const Tick& tick, StepReport& report, std::vector<Slot>& changed);
    template <class Solve>
    void run_jobs(State& state, const StepSettings& settings, StepReport& report, const Solve& solve);
    /// Keeps the jobs that have waited longest, as far as the budget goes. Returns whether it put any off.
    bool put_off_jobs(State& state, const Tick& tick);
    /// With a `rate`, the pieces also take on their motions times that as their velocities.
    void move_pieces(State& state, TaskSystem* tasks, double rate) const;

    Jobs runner_;
    std::vector<Job> jobs_;
    std::vector<IslandNetwork> networks_; ///< By worker.
    std::vector<Kept> kept_;
    std::vector<std::uint32_t> node_of_;
    std::vector<Vec6> motion_of_;
};

} // namespace spall::cpu
