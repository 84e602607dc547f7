// One implicit Euler step of a network, by Newton's method.
#pragma once

#include "solver/linear_solver.h"
#include "solver/link_law.h"

namespace spall {

class NetworkSolver {
public:
    struct Settings {
        double dt = 0; ///< A long step gives the static solution.
        double effort = 1;
        bool breaking = true;
        /// Zero, or just after a hit, how many times too large this step makes the loads of its passing knocks. Bonds
        /// then also have the strength that they had in the hit.
        double relief = 0;
        bool passive = false; ///< Nothing but the nodes' forces can add energy: no motor, spring or moving support.
    };

    /// Leaves each link's load in the network. Overloaded bonds break a few at a time, worst first, each batch on
    /// forces solved anew; what the budget of work does not reach stays overloaded for the next step.
    void solve(Network& network, const Settings& settings);

    /// Each node's shift and turn.
    std::span<const Vec6> motions() const { return motions_; }
    std::span<const Vec6> strains() const { return strains_; }
    std::span<const LinkBreak> breaks() const { return breaks_; }
    bool overloaded() const { return overloaded_; }

private:
    struct Attempt {
        bool first;
        bool cautious; ///< As in `linearise`.
    };

    void enter_link(Network& network, std::size_t index);
    void assemble(Network& network, double dt, Attempt attempt);
    /// Returns whether the forces have converged.
    bool iterate(Network& network, const Settings& settings, Attempt attempt);
    bool break_worst(Network& network, double relief, bool converged);
    void cap_overloads(Network& network) const;
    /// Keeps a solve that ran out of work from leaving the nodes more energy than they could have gained.
    void limit_energy(const Network& network, double dt, double spare_speed);

    LinearSolver linear_;
    std::vector<Vec6> motions_;
    std::vector<Vec6> steps_; ///< The unbalanced forces, then the motions that balance them.
    std::vector<Vec6> strains_;
    std::vector<Linearisation> models_;   ///< Of the nonlinear links.
    double stored_ = 0, energy_ = 0;      ///< In the bonds: as the step began, and now.
    std::vector<std::uint32_t> strained_; ///< Bonds past their strength.
    std::vector<std::pair<double, std::uint32_t>> worst_;
    std::vector<bool> near_break_, was_overloaded_;
    Buckets links_at_;
    std::vector<LinkBreak> breaks_;

    bool overloaded_ = false;
};

} // namespace spall
