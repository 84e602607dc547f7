#include "dynamics/islands/allowance.h"

#include "core/elementary.h"
#include "dynamics/islands/liveness.h"
#include "dynamics/work.h"

namespace spall::cpu {
namespace {

/// About this share of contacts is closed, and so is swept.
constexpr float closed_share = 0.5F;

float least_substeps(const Island& island, float time) {
    return law::softest_share * std::min(island.rate * time, law::live_substeps);
}

} // namespace

void keep_awake(State& state, const Island& island) {
    float& hold = state.bodies[island.bodies.front()].hold_time;
    hold = std::max(hold, law::time_to_sleep_again);
}

double Allowance::cost_of(const Island& island) const {
    const float substeps = least_substeps(island, time_);
    return float(island.bonds.size()) * (work::live_bond + work::strained_bond * substeps) +
           float(island.bodies.size()) * work::moved_body * substeps +
           closed_share * contacts_ * std::max(0.0F, substeps - substeps_);
}

bool Allowance::admit(State& state, Slot id) {
    Island& island = state.islands[id];
    if (left_ == unlimited || island.live() || std::ranges::find(admitted_, island.bodies.front()) != admitted_.end())
        return true;
    if (!admitted_.empty() && cost_of(island) > left_) {
        keep_awake(state, island);
        island.waiting = refused_ = true;
        return false;
    }
    left_ -= cost_of(island);
    substeps_ = std::max(substeps_, least_substeps(island, time_));
    admitted_.push_back(island.bodies.front());
    return true;
}

void Allowance::begin(State& state, const StepSettings& tick, std::span<const Threat> threats, std::size_t contacts,
                      std::vector<Slot>& changed) {
    left_ = tick.work;
    time_ = static_cast<float>(tick.dt);
    contacts_ = static_cast<float>(contacts);
    substeps_ = 0;
    refused_ = false;
    admitted_.clear();
    if (left_ == unlimited) return;
    ranked_.clear();
    const auto rank = [&](Slot id) {
        const Island& island = state.islands[id];
        const double size = portable::cbrt(island.mass / 1000);
        const Vec3 place = state.bodies[island.bodies.front()].motion.pose.position;
        ranked_.emplace_back(-size / (size + length(place - tick.focus)), id);
    };
    for_each_awake_island(state, [&](Slot id, const Island& island) {
        if (island.live_time > 0 || island.waiting) rank(id);
    });
    for (const Threat& threat : threats) rank(threat.island);
    sort_unique(ranked_);
    for (const auto& [prominence, id] : ranked_) {
        Island& island = state.islands[id];
        const float live_time = std::exchange(island.live_time, 0);
        if (admit(state, id)) {
            island.live_time = live_time;
            // Its next load solve makes it live, so that must not be put off.
            if (std::exchange(island.waiting, false)) island.unsolved_ticks = ~0U;
        } else if (live_time > 0) {
            changed.insert(changed.end(), island.bodies.begin(), island.bodies.end());
        }
    }
}

} // namespace spall::cpu
