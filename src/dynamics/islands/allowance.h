// Which islands a budget of work lets go live in a tick. The cracks of the rest wait.
#pragma once

#include "dynamics/islands/knocks.h"

namespace spall::cpu {

class Allowance {
public:
    /// Shares `tick.work` among the islands that are live or threatened, the largest as seen from the focus first. Live
    /// ones that it cannot afford turn rigid, and their bodies are added to `changed`.
    void begin(State& state, const StepSettings& tick, std::span<const Threat> threats, std::size_t contacts,
               std::vector<Slot>& changed);

    /// Returns whether it may go live. If not, it is kept awake. The first always may, so every crack has its turn.
    bool admit(State& state, Slot island);

    bool has_refused() const { return refused_; }

private:
    double cost_of(const Island& island) const;

    double left_ = unlimited;
    float time_ = 0, contacts_ = 0;
    float substeps_ = 0; ///< The most of any that is admitted, which every contact may come to share.
    bool refused_ = false;
    std::vector<Slot> admitted_; ///< The first body of each.
    std::vector<std::pair<double, Slot>> ranked_;
};

/// So that it does not fall asleep with a load unjudged.
void keep_awake(State& state, const Island& island);

} // namespace spall::cpu
