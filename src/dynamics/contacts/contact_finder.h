// Keeps pairs and their contacts up to date.
#pragma once

#include "dynamics/contacts/pair_lists.h"

namespace spall::cpu {

class ContactFinder {
public:
    /// Updates the contacts of every awake body.
    void update(State& state, const StepSettings& settings);
    /// The same, when only the given bodies have woken, moved or gone live since `update`.
    void update_around(State& state, const StepSettings& settings, std::span<const Slot> bodies);
    /// The contacts of awake bodies, as of the last update.
    std::span<const ContactEdge> touching() const { return touching_; }
    /// What its pairs have cost since the last call.
    double take_work() { return std::exchange(work_, 0); }

private:
    using Placement = BroadPhase::Placement;

    void list_awake_pairs(State& state, const StepSettings& settings);
    void find_pairs(State& state, const StepSettings& settings, std::span<const Slot> bodies);
    /// Both leave what is to be added in `new_pairs_`: the first from `placements_`, the second from `keys_`.
    void search_crowd(State& state, const StepSettings& settings);
    void list_new_pairs(const State& state, const StepSettings& settings);
    void update_pairs(State& state, const StepSettings& settings, std::span<const Slot> pairs);
    void list_touching(State& state, const StepSettings& settings);

    std::vector<std::uint64_t> keys_;
    std::vector<Placement> placements_;
    std::vector<PairChanges> changes_;
    std::vector<Slot> chosen_;
    std::vector<PairEnds> new_pairs_;
    std::vector<ContactEdge> touching_;
    ParallelList<std::uint64_t> key_list_;
    ParallelList<PairEnds> pair_list_;
    ParallelList<Placement> placement_list_;
    ParallelList<Slot> slot_list_;
    ParallelList<ContactEdge> touch_list_;
    double work_ = 0;
};

} // namespace spall::cpu
