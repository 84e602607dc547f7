// Finds the pairs of bodies that may touch, at a cost that follows how many have moved.
#pragma once

#include "collision/bounds_tree.h"

#include <spall/tasks.h>

#include <cstdint>
#include <vector>

namespace spall {

/// Copyable. Its answers depend on nothing but the proxies and which of them were set.
class BroadPhase {
public:
    /// Inserts a proxy or moves it. Bounds may be infinite. Two proxies with the same non-zero `group` never pair.
    void set(std::uint32_t id, const Bounds& fat_bounds, std::uint32_t group);
    void remove(std::uint32_t id);
    const Bounds& bounds(std::uint32_t id) const { return proxies_[id].bounds; }

    /// Replaces `out` with every overlapping pair of which one or both were set since the last call, sorted and
    /// unique, each as (low id << 32 | high id).
    void find_pairs(TaskSystem* tasks, std::vector<std::uint64_t>& out);

private:
    struct Proxy {
        Bounds bounds;
    };
    std::vector<Proxy> proxies_;
};

} // namespace spall
