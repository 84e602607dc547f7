// A last defence for rubble. A jammed heap holds forces that cancel; if a contact of theirs is lost, the rest would
// throw it apart.
#pragma once

#include "solver/cpu/step_plan.h"

namespace spall::cpu {

class EnergyGuard {
public:
    /// Before the rubble solver runs.
    void note(const Movers& movers, const StepPlan& plan, double dt);
    /// Slows the rubble of any heap that has gained far more energy than it could have, and drops its forces.
    void enforce(State& state, Movers& movers, const StepPlan& plan) const;

private:
    struct Budget {
        double expected, most;
    };
    std::vector<Budget> budgets_; ///< By heap.
};

} // namespace spall::cpu
