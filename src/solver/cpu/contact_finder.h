// Keeps pairs and their contacts up to date.
#pragma once

#include "core/parallel.h"
#include "solver/cpu/state.h"

namespace spall::cpu {

class ContactFinder {
public:
    /// Updates the contacts of every awake body, and wakes what they touch.
    void update(State& state, const StepSettings& settings);
    /// The same, when only the given bodies have changed their velocity or their bonds since `update`.
    void update_around(State& state, const StepSettings& settings, std::span<const Slot> bodies);
    /// The contacts of awake bodies, as of the last update.
    std::span<const Touch> touching() const { return touching_; }

private:
    /// What a parallel loop cannot do itself, for one fixed range of pairs.
    struct alignas(64) Changes {
        struct Change {
            Slot pair;
            std::uint32_t contacts; ///< How many of `contacts` replace the pair's own.
            bool parted;
        };
        std::vector<Change> list;
        std::vector<Contact> contacts;
    };

    struct Placement {
        Slot body;
        std::uint32_t group;
        Bounds bounds;
    };

    void list_awake_pairs(State& state, const StepSettings& settings);
    void find_pairs(State& state, const StepSettings& settings, std::span<const Slot> bodies);
    void update_pairs(State& state, const StepSettings& settings, std::span<const Slot> pairs);
    void list_touching(State& state, const StepSettings& settings);

    std::vector<std::uint64_t> keys_;
    std::vector<Placement> placements_;
    std::vector<Changes> changes_;
    std::vector<Slot> chosen_;
    std::vector<Touch> new_pairs_, touching_;
    ParallelList<Placement> placement_list_;
    ParallelList<Slot> slot_list_;
    ParallelList<Touch> touch_list_;
};

/// Takes a body out of the broad phase, with its pairs.
void forget_body(State& state, Slot body);
/// Drops the pair of two bodies, if they have one. The broad phase finds it again when it should.
void forget_pair(State& state, Slot a, Slot b);

} // namespace spall::cpu
