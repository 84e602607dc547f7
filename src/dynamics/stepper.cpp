#include "dynamics/stepper.h"

#include "dynamics/impulses.h"
#include "dynamics/islands/liveness.h"
#include "dynamics/motion/slices.h"
#include "dynamics/work.h"

namespace spall::cpu {
namespace {

/// What is woken may be about to be knocked into further sleepers.
constexpr int most_waking_rounds = 3;

/// An island that is bonded to a moving body cannot stand still for others.
void add_driven_islands(const State& state, std::vector<Threat>& threats) {
    for (std::size_t i = 0; state.islands.in_use() > 0 && i < state.awake.size(); ++i) {
        if (state.bodies[state.awake[i]].dynamic()) continue;
        state.bonds_of.for_each(state.awake[i], [&](Slot, Slot other) {
            if (state.bodies[other].dynamic()) threats.push_back({state.bodies[other].island, 0, law::longest_tick});
        });
    }
}

/// With no load solve, nothing else would take from a standing island a velocity that it was given.
void stop_standing_islands(State& state) {
    for_each_awake_island(state, [&](Slot, const Island& island) {
        if (!island.standing()) return;
        for (const Slot slot : island.bodies) state.bodies[slot].motion = {state.bodies[slot].motion.pose};
    });
}

} // namespace

void Stepper::find_contacts(State& state, const StepSettings& settings, StepReport& report) {
    if (std::exchange(state.gravity, settings.gravity) != settings.gravity) wake_all(state);
    if (!settings.sleep && state.sleepers > 0) wake_all(state);
    regroup(state);
    finder_.update(state, settings);
    if (settings.follower) state.newly_bonded.clear();
    if (state.newly_bonded.empty()) return;
    statics_.settle(state, settings, report, moved);
    finder_.update_around(state, settings, moved);
    // The contacts of what was born asleep are not those of awake bodies.
    if (state.sleepers > 0) finder_.update(state, settings);
}

void Stepper::settle(State& state, const StepSettings& settings) {
    moved.clear();
    StepReport report;
    if (!state.newly_bonded.empty()) find_contacts(state, settings, report);
}

void Stepper::refresh_contacts(State& state, const StepSettings& settings) {
    if (changed_.empty()) return;
    sort_unique(changed_);
    finder_.update_around(state, settings, changed_);
    measure_approaches(state, finder_.touching(), settings, approaches_);
    changed_.clear();
}

void Stepper::look_ahead(State& state, const StepSettings& settings) {
    measure_approaches(state, finder_.touching(), settings, approaches_);
    for (int round = 0; round < most_waking_rounds; ++round) {
        const std::size_t awake = state.awake.size();
        if (!knocks_.spread(state, finder_.touching(), approaches_)) break;
        changed_.assign(state.awake.begin() + static_cast<std::ptrdiff_t>(awake), state.awake.end());
        refresh_contacts(state, settings);
    }
    threats_.assign(knocks_.threats().begin(), knocks_.threats().end());
    add_pushed_islands(state, pushes_, threats_);
    if (settings.follower) threats_.clear();
    add_driven_islands(state, threats_);
    const std::size_t awake = state.awake.size();
    // An island that sleeps through light loads has not been woken by its pushes.
    for (const Threat& threat : threats_) rouse(state, state.islands[threat.island].bodies.front());
    changed_.insert(changed_.end(), state.awake.begin() + static_cast<std::ptrdiff_t>(awake), state.awake.end());
}

void Stepper::run_tick(State& state, const StepSettings& tick, StepRecords& records) {
    StepSettings horizon = tick;
    const double last_work = records.report.work + tick.work;
    const auto with_work_left = [&] {
        StepSettings settings = horizon;
        settings.work = std::max(0.0, last_work - records.report.work);
        return settings;
    };
    int slices_left = 0;
    for (bool first = true; horizon.dt > 0; first = false, --slices_left) {
        find_contacts(state, horizon, records.report);
        look_ahead(state, horizon);
        const std::size_t contacts = finder_.touching().size();
        const double finding =
            finder_.take_work() + work::contact * double(contacts) + work::body * double(state.awake.size());
        records.report.work += finding;
        if (first) {
            // Under a budget, half of it is kept for the substeps.
            const int wanted =
                law::slices_for(static_cast<float>(contacts + state.awake.size()), static_cast<float>(tick.effort));
            slices_left = static_cast<int>(std::clamp<double>(tick.work / (2 * finding + 1), 1, wanted));
            records.least_work += finding;
            allowance_.begin(state, with_work_left(), threats_, contacts, changed_);
        }
        // A follower's hits decide nothing, so it does not follow them through.
        if (tick.follower) slices_left = 1;
        const auto plan = [&] {
            return plan_slice(state, {finder_.touching(), approaches_, threats_, allowance_, horizon.dt, slices_left},
                              changed_);
        };
        Slice slice = plan();
        if (tick.follower) {
            stop_standing_islands(state);
        } else if (first) {
            const std::size_t broken = records.broken_bonds.size();
            statics_.update(state, {with_work_left(), pushes_, contacts, allowance_}, records, changed_);
            // Breaks renumber the islands, and those that are left are live already.
            if (records.broken_bonds.size() > broken) threats_.clear();
            slice.time = std::min(slice.time, plan().time);
        }
        refresh_contacts(state, horizon);
        records.report.out_of_slices = records.report.out_of_slices || slice.cut_short;
        records.report.cracks_waited = records.report.cracks_waited || allowance_.has_refused();
        records.report.work += finder_.take_work();
        StepSettings part = with_work_left();
        part.dt = slice.time;
        if (slice.time < horizon.dt) part.work = std::max(0.0, part.work - finding) * slice.time / horizon.dt;
        motion_.advance(state, {finder_.touching(), approaches_, pushes_}, part, records);
        horizon.dt -= slice.time;
    }
}

void Stepper::trim(const State& state) {
    constexpr std::size_t always_kept = 4096, kept_ratio = 8;
    statics_.trim();
    most_awake_ = std::max(most_awake_, state.awake.size());
    if (most_awake_ <= std::max(always_kept, kept_ratio * state.awake.size())) return;
    most_awake_ = 0;
    finder_ = {};
    approaches_ = {};
    motion_.trim();
}

void Stepper::step(State& state, const StepSettings& settings, StepRecords& records) {
    moved.clear();
    withdraw_shown_kicks(state);
    const std::span<Press> pressing = std::exchange(presses, {});
    make_pushes(state, pressing, settings.dt, pushes_);
    StepSettings tick = settings;
    const int ticks = law::ticks_for(static_cast<float>(settings.dt));
    tick.dt /= ticks;
    tick.work /= ticks;
    for (int i = 0; i < ticks; ++i) run_tick(state, tick, records);
    for (std::size_t i = 0; i < pressing.size(); ++i) pressing[i].taken = 1 - pushes_[i].idle_time / settings.dt;
    records.report.work = std::round(records.report.work);
    motion_.judge_joints(state, records);
    regroup(state);

    // What has settled may be asleep already.
    std::erase_if(moved, [&](Slot slot) { return state.bodies[slot].listed; });
    moved.insert(moved.end(), state.awake.begin(), state.awake.end());
    const auto clear_forces = [&](Slot slot) { state.bodies[slot].force = state.bodies[slot].torque = {}; };
    parallel_each(settings.tasks, moved.size(), 1024, [&](std::size_t i) { clear_forces(moved[i]); });
    for (const auto& [slot, watched] : state.nudges) clear_forces(slot);
    const std::size_t sleepers = state.sleepers;
    if (settings.sleep) sleep_.update(state, finder_.touching(), settings);
    records.awake_bodies = state.awake.size() - (state.sleepers - sleepers);
    trim(state);
}

} // namespace spall::cpu
