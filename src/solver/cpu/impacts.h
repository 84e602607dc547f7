// Finds the hits that may break something, and gives each a local impact solve before the main step.
//
// A hit comes part-way through the step. So that bodies end the step in the right place, the main step sees only the
// share of each change of velocity that falls after the hit; the rest is withheld until the step is over.
#pragma once

#include "solver/cpu/contact_finder.h"
#include "solver/cpu/workshop.h"
#include "solver/impact_solver.h"

namespace spall::cpu {

class Impacts {
public:
    void resolve(State& state, ContactFinder& finder, const StepSettings& settings, std::span<Press> presses,
                 StepRecords& records);
    void release_withheld(State& state);

private:
    struct Hit {
        double energy;
        Slot contact;
        double speed, mass;
        double share; ///< Of the step, before it lands.
    };
    struct Step;

    Vec6 true_velocity(const State& state, Slot body) const;
    void find_hits(const Step& step, std::span<const Touch> touching);
    void deliver_impulses(const Step& step);
    void deliver_presses(const Step& step, std::span<Press> presses);
    void deliver_hit(const Step& step, const Hit& hit);
    /// Grows `region_` from the bodies in it, and describes it as a network.
    void build_network(const Step& step, std::size_t most_bodies, const Hit& hit);
    void add_region_contact(const Step& step, Slot slot, const Hit& hit);
    void add_node(const Node& moving, const Vec6& withheld);
    std::uint32_t remainder_of(const State& state, Slot island);
    End end_of(const State& state, Slot body);
    /// Solves the network. Returns whether anything broke or bent; if not, the hit is left to the main step.
    bool solve(const Step& step, ImpactSolver::Settings settings, double share);

    /// The part of an island that lies outside the region.
    struct Remainder {
        Slot island;
        std::uint32_t node;
    };

    std::vector<Hit> hits_;
    std::vector<Slot> region_, changed_, outside_;
    std::vector<Remainder> remainders_;
    std::vector<std::uint32_t> node_of_; ///< By body.
    std::vector<std::uint64_t> judged_;  ///< Pairs whose hit broke nothing.
    std::vector<bool> busy_;             ///< By body: changed in this round.
    std::vector<Vec6> withheld_of_;      ///< By body.
    std::vector<Kick> withheld_;
    std::vector<std::size_t> withheld_ends_; ///< One range for each hit.
    /// By node: its velocity as the main step would see it, that with what is withheld, and what the hit adds.
    std::vector<Vec6> present_, before_, changes_;
    Network network_;
    ImpactSolver solver_;
    Verdict verdict_;
    double work_left_ = 0;
};

} // namespace spall::cpu
