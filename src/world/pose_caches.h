// What a world derives from poses. Each cache reads poses only when it is used, and then only those that changed.
#pragma once

#include "collision/bounds_tree.h"
#include "world/world_state.h"

namespace spall {

/// The slots that have changed since a cache last looked.
class StaleSlots {
public:
    /// While this holds, there is no need to ask a back end what moved.
    bool all() const { return all_; }
    void mark(Slot slot);
    /// Gives up listing once most of `slot_count` are stale.
    void mark(std::span<const Slot> slots, Slot slot_count);
    /// Returns them, and starts afresh.
    std::vector<Slot> take(Slot slot_count);

private:
    bool all_ = true;
    std::vector<Slot> slots_;
    std::vector<bool> marked_;
};

/// The bounds of every body, for queries.
struct QueryIndex {
    StaleSlots stale;
    BoundsTree tree;

    void refresh(const WorldState& state, const Backend& backend);
};

/// Poses as they were before the last step of an `update`.
struct PoseHistory {
    StaleSlots stale;
    std::vector<std::optional<Pose>> before; ///< Empty for a body that was put in place after that.
    bool wanted = false;
    bool current = false; ///< Whether `before` belongs to the last step.

    void refresh(const WorldState& state, const Backend& backend);
};

} // namespace spall
