// Finds the pairs of bodies that may touch, at a cost that follows how many have moved.
#pragma once

#include "collision/column_grid.h"
#include "core/scratch.h"

#include <spall/tasks.h>

#include <cstdint>
#include <vector>

namespace spall {

/// Copyable. Its answers depend on nothing but the proxies and which of them were set.
class BroadPhase {
public:
    /// Inserts a proxy or moves it. Bounds may be infinite. Two proxies with the same non-zero `group` never pair.
    void set(std::uint32_t id, const Bounds& fat_bounds, std::uint32_t group);
    struct Placement {
        std::uint32_t id, group;
        Bounds fat_bounds;
    };
    /// Sets many, each a different one.
    void set(TaskSystem* tasks, std::span<const Placement> placements);
    void remove(std::uint32_t id);
    const Bounds& bounds(std::uint32_t id) const { return proxies_[id].bounds; }

    /// Replaces `out` with every overlapping pair of which one or both were set since the last call, sorted and
    /// unique, each as (low id << 32 | high id). If there are more than about `most`, it finds none and returns false.
    bool find_pairs(TaskSystem* tasks, std::vector<std::uint64_t>& out, std::size_t most = SIZE_MAX);

    /// Moves proxies into the tree: those that are new or have rested, or else `all`.
    void settle(bool all);
    /// Calls `visit(other)`, in any order, for each proxy in the tree that pairs with `id`.
    template <class Visit> void for_each_overlap(std::uint32_t id, const Visit& visit) const {
        const Proxy& own = proxies_[id];
        settled_.query(own.bounds, [&](std::uint32_t other) {
            const Proxy& near = proxies_[other];
            if (other != id && (own.group == 0 || own.group != near.group) && overlaps(own.bounds, near.bounds))
                visit(other);
        });
    }

private:
    static constexpr std::uint32_t none = ~0U;

    struct Proxy {
        Bounds bounds;
        std::uint32_t group = 0;
        std::uint32_t slot = none; ///< In `restless_`.
    };
    struct Restless {
        std::uint32_t id;
        std::uint16_t idle_searches; ///< Since it was last set.
        bool is_new;
    };
    struct Workspace {
        std::vector<ColumnGrid::Entry> entries;
        ColumnGrid grid;
        /// Padded, so that workers do not share cache lines.
        struct alignas(64) Found {
            std::vector<std::uint64_t> pairs;
            std::size_t place = 0;
        };
        std::vector<Found> found;
        std::vector<std::uint32_t> chosen;
        ParallelList<std::uint32_t> chooser;
        ParallelBuckets<std::uint64_t> runs;
        std::vector<BoundsTree::Leaf> leaves;
    };

    void leave_restless(std::uint32_t id);
    std::size_t gather_entries(TaskSystem* tasks);
    void sort_pairs(TaskSystem* tasks, std::size_t total, std::vector<std::uint64_t>& out);

    std::vector<Proxy> proxies_;
    std::vector<Restless> restless_; ///< Lately set. They are searched with a grid that is built anew each time.
    BoundsTree settled_;             ///< All the others.
    bool any_set_ = false;
    Scratch<Workspace> work_;
};

} // namespace spall
