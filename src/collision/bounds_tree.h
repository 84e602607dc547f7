// A dynamic bounding volume hierarchy of boxes, keyed by the caller's small integers.
#pragma once

#include "core/algebra.h"

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace spall {

/// Bounds in floats, rounded outwards.
struct CompactBounds {
    Vec3f low, high;
};

CompactBounds compact(const Bounds& bounds);

inline bool overlaps(const CompactBounds& a, const CompactBounds& b) {
    // No short-circuiting: the outcome is hard to predict, and one branch costs less than six.
    return (int(a.low.x <= b.high.x) & int(b.low.x <= a.high.x) & int(a.low.y <= b.high.y) & int(b.low.y <= a.high.y) &
            int(a.low.z <= b.high.z) & int(b.low.z <= a.high.z)) != 0;
}

/// Plain arrays, so it can be copied. Bounds may be infinite. They are kept in floats, so a search may also find a leaf
/// that it misses by a rounding error. The order of visits depends on the tree's history.
class BoundsTree {
public:
    struct Leaf {
        std::uint32_t id;
        CompactBounds bounds;
    };

    /// Inserts `id`, or moves it. Memory follows the largest id.
    void set(std::uint32_t id, const Bounds& bounds);
    /// Replaces everything, faster than by insertion and with a better tree. Reorders `leaves`.
    void assign(std::span<Leaf> leaves);
    /// Does nothing for an id that is absent.
    void remove(std::uint32_t id);
    bool contains(std::uint32_t id) const { return id < leaf_of_.size() && leaf_of_[id] != none; }
    std::size_t size() const { return size_; }
    /// Of an id that is present.
    Bounds bounds(std::uint32_t id) const;

    /// Calls `visit(id)` for each leaf that overlaps `box`.
    template <class Visit> void query(const Bounds& box, const Visit& visit) const { query(compact(box), visit); }
    template <class Visit> void query(const CompactBounds& box, const Visit& visit) const {
        if (root_ == none || !overlaps(nodes_[root_].bounds, box)) return;
        std::array<std::uint32_t, max_height> stack;
        stack[0] = root_;
        for (std::size_t depth = 1; depth > 0;) {
            const Node& node = nodes_[stack[--depth]];
            if (node.is_leaf()) {
                visit(node.id());
                continue;
            }
            for (const std::uint32_t child : node.children) {
                stack[depth] = child;
                depth += overlaps(nodes_[child].bounds, box) ? 1 : 0;
            }
        }
    }

    /// Calls `visit(id, max_distance)`, near leaves first, for each leaf that a sphere (a ray, if `radius` is 0) may
    /// meet on its way along the unit vector `direction`. `visit` returns the distance that is still of interest.
    template <class Visit>
    void cast(Vec3 from, Vec3 direction, double max_distance, double radius, const Visit& visit) const {
        if (root_ == none) return;
        struct Pending {
            std::uint32_t node;
            double distance;
        };
        const Slabs slabs(from, direction, radius);
        const auto reach = [&](std::uint32_t node) { return Pending{node, slabs.entry_distance(nodes_[node].bounds)}; };
        std::array<Pending, max_height> stack;
        stack[0] = reach(root_);
        for (std::size_t depth = 1; depth > 0;) {
            const Pending pending = stack[--depth];
            if (pending.distance > max_distance || pending.distance == unlimited) continue;
            const Node& node = nodes_[pending.node];
            if (node.is_leaf()) {
                max_distance = visit(node.id(), max_distance);
                continue;
            }
            const Pending first = reach(node.children[0]), second = reach(node.children[1]);
            stack[depth++] = first.distance <= second.distance ? second : first;
            stack[depth++] = first.distance <= second.distance ? first : second;
        }
    }

private:
    static constexpr std::uint32_t none = ~0U;
    static constexpr std::size_t max_height = 128;

    struct Node {
        CompactBounds bounds;
        std::array<std::uint32_t, 2> children; ///< A leaf has `none`, then its id.

        bool is_leaf() const { return children[0] == none; }
        std::uint32_t id() const { return children[1]; }
    };
    /// What only changes to the tree need, kept apart so that searches read half as much.
    struct Link {
        std::uint32_t parent; ///< For a free node, the next free one.
        std::uint32_t height;
    };

    /// Kay and Kajiya's test of a path against many boxes, with no division and no branch for each.
    struct Slabs {
        Vec3 ahead, behind, inverse;

        Slabs(Vec3 from, Vec3 direction, double radius);
        /// Unlimited for a miss.
        double entry_distance(const CompactBounds& box) const {
            const Vec3 a = scaled(box.low.as<double>() - ahead, inverse),
                       b = scaled(box.high.as<double>() - behind, inverse);
            const double enter = std::max(largest(lowest(a, b)), 0.0);
            return enter <= smallest(highest(a, b)) * (1 + 1e-14) ? enter : unlimited;
        }
    };

    std::uint32_t add_node(const Node& node);
    std::uint32_t add_leaf(const Leaf& leaf);
    void free_node(std::uint32_t node);
    std::uint32_t build(std::span<Leaf> leaves);
    std::uint32_t best_sibling(const CompactBounds& box) const;
    void replace_child(std::uint32_t parent, std::uint32_t old_child, std::uint32_t new_child);
    void refit(std::uint32_t node);
    void rotate(std::uint32_t node);
    void repair_upwards(std::uint32_t node);

    std::vector<Node> nodes_;
    std::vector<Link> links_;
    std::vector<std::uint32_t> leaf_of_;
    std::uint32_t root_ = none, first_free_ = none;
    std::size_t size_ = 0;
};

} // namespace spall
