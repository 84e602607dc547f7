#include "collision/bounds_tree.h"

#include <tuple>
#include <utility>

namespace spall {
namespace {

/// Stands for infinity, and leaves room to multiply two lengths.
constexpr double far_away = 1e15;

/// NaN gives an empty box.
float rounded_down(double value) {
    if (!(value < far_away)) return float(far_away);
    return value > -far_away ? float(value - std::abs(value) * 0x1p-23 - 1e-30) : float(-far_away);
}

CompactBounds joined(const CompactBounds& a, const CompactBounds& b) {
    return {lowest(a.low, b.low), highest(a.high, b.high)};
}

float surface(const CompactBounds& box) {
    const Vec3f size = box.high - box.low;
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

Vec3f doubled_centre(const BoundsTree::Leaf& leaf) { return leaf.bounds.low + leaf.bounds.high; }

/// Splits at the middle of the centres' widest spread, or evenly where that would be lopsided.
std::size_t split(std::span<BoundsTree::Leaf> leaves) {
    Vec3f low = doubled_centre(leaves[0]), high = low;
    for (const BoundsTree::Leaf& leaf : leaves) {
        low = lowest(low, doubled_centre(leaf));
        high = highest(high, doubled_centre(leaf));
    }
    const Vec3f spread = high - low;
    const int axis = largest_axis(spread);
    const float middle = (low[axis] + high[axis]) / 2;
    // Not std::partition, whose order differs between libraries.
    std::size_t below = 0;
    for (BoundsTree::Leaf& leaf : leaves) {
        if (doubled_centre(leaf)[axis] < middle) std::swap(leaf, leaves[below++]);
    }
    const std::size_t smaller = std::min(below, leaves.size() - below);
    const bool holds_infinite = largest(spread) > float(far_away / 4);
    if (smaller > 0 && (holds_infinite || 5 * smaller >= leaves.size())) return below;
    std::ranges::sort(leaves, {},
                      [&](const BoundsTree::Leaf& leaf) { return std::pair(doubled_centre(leaf)[axis], leaf.id); });
    return leaves.size() / 2;
}

} // namespace

CompactBounds compact(const Bounds& bounds) {
    return {{rounded_down(bounds.low.x), rounded_down(bounds.low.y), rounded_down(bounds.low.z)},
            {-rounded_down(-bounds.high.x), -rounded_down(-bounds.high.y), -rounded_down(-bounds.high.z)}};
}

void BoundsTree::set(std::uint32_t id, const Bounds& bounds) {
    remove(id);
    const CompactBounds box = compact(bounds);
    const std::uint32_t leaf = add_leaf({id, box});
    if (root_ == none) {
        root_ = leaf;
        return;
    }
    const std::uint32_t sibling = best_sibling(box);
    const std::uint32_t branch = add_node({box, {sibling, leaf}});
    replace_child(links_[sibling].parent, sibling, branch);
    links_[sibling].parent = links_[leaf].parent = branch;
    repair_upwards(branch);
}

void BoundsTree::assign(std::span<Leaf> leaves) {
    nodes_.clear();
    links_.clear();
    nodes_.reserve(2 * leaves.size());
    links_.reserve(2 * leaves.size());
    std::ranges::fill(leaf_of_, none);
    first_free_ = none;
    size_ = 0;
    root_ = leaves.empty() ? none : build(leaves);
}

void BoundsTree::remove(std::uint32_t id) {
    if (!contains(id)) return;
    const std::uint32_t leaf = std::exchange(leaf_of_[id], none);
    const std::uint32_t branch = links_[leaf].parent;
    --size_;
    free_node(leaf);
    if (branch == none) {
        root_ = none;
        return;
    }
    const std::uint32_t above = links_[branch].parent;
    replace_child(above, branch, nodes_[branch].children[nodes_[branch].children[0] == leaf ? 1 : 0]);
    free_node(branch);
    repair_upwards(above);
}

Bounds BoundsTree::bounds(std::uint32_t id) const {
    const CompactBounds& box = nodes_[leaf_of_[id]].bounds;
    const auto widened = [](float value) { return std::abs(value) < float(far_away) ? value : value * unlimited; };
    return {{widened(box.low.x), widened(box.low.y), widened(box.low.z)},
            {widened(box.high.x), widened(box.high.y), widened(box.high.z)}};
}

BoundsTree::Slabs::Slabs(Vec3 from, Vec3 direction, double radius) {
    for (int axis = 0; axis < 3; ++axis) {
        // A little is added, so that a path that lies in a face of the box is inside it.
        const double width = radius + 1e-15 * (std::abs(from[axis]) + radius) + 1e-100;
        ahead[axis] = from[axis] + width;
        behind[axis] = from[axis] - width;
        inverse[axis] = std::abs(direction[axis]) > 1e-300 ? 1 / direction[axis] : 1e300;
    }
}

std::uint32_t BoundsTree::add_node(const Node& node) {
    if (first_free_ == none) {
        nodes_.push_back(node);
        links_.push_back({none, 0});
        return static_cast<std::uint32_t>(nodes_.size() - 1);
    }
    const std::uint32_t index = std::exchange(first_free_, links_[first_free_].parent);
    nodes_[index] = node;
    links_[index] = {none, 0};
    return index;
}

std::uint32_t BoundsTree::add_leaf(const Leaf& leaf) {
    if (leaf.id >= leaf_of_.size()) leaf_of_.resize(std::size_t{leaf.id} + 1, none);
    ++size_;
    return leaf_of_[leaf.id] = add_node({leaf.bounds, {none, leaf.id}});
}

void BoundsTree::free_node(std::uint32_t node) { links_[node].parent = std::exchange(first_free_, node); }

std::uint32_t BoundsTree::build(std::span<Leaf> leaves) {
    if (leaves.size() == 1) return add_leaf(leaves[0]);
    const std::size_t count = split(leaves);
    const std::uint32_t node = add_node({});
    const std::uint32_t first = build(leaves.first(count));
    const std::uint32_t second = build(leaves.subspan(count));
    nodes_[node].children = {first, second};
    links_[first].parent = links_[second].parent = node;
    refit(node);
    return node;
}

/// Picks the sibling by the surface area heuristic, descending while that lowers the cost.
std::uint32_t BoundsTree::best_sibling(const CompactBounds& box) const {
    std::uint32_t index = root_;
    while (!nodes_[index].is_leaf()) {
        const Node& node = nodes_[index];
        const auto cost_below = [&](std::uint32_t child) {
            const CompactBounds& bounds = nodes_[child].bounds;
            const float whole = surface(joined(bounds, box));
            const float cost = nodes_[child].is_leaf() ? whole : whole - surface(bounds) + surface(box);
            return std::tuple(cost, whole, links_[child].height, child);
        };
        const auto best = std::min(cost_below(node.children[0]), cost_below(node.children[1]));
        if (surface(node.bounds) < std::get<0>(best)) break;
        index = std::get<3>(best);
    }
    return index;
}

void BoundsTree::replace_child(std::uint32_t parent, std::uint32_t old_child, std::uint32_t new_child) {
    (parent == none ? root_ : nodes_[parent].children[nodes_[parent].children[0] == old_child ? 0 : 1]) = new_child;
    links_[new_child].parent = parent;
}

void BoundsTree::refit(std::uint32_t node) {
    const auto [first, second] = nodes_[node].children;
    nodes_[node].bounds = joined(nodes_[first].bounds, nodes_[second].bounds);
    links_[node].height = 1 + std::max(links_[first].height, links_[second].height);
}

/// A tree rotation: swaps a child with a grandchild where that lowers the surface area.
void BoundsTree::rotate(std::uint32_t node) {
    float best_saving = 0;
    std::uint32_t child = none, grandchild = none;
    for (std::size_t side = 0; side < 2; ++side) {
        const Node& branch = nodes_[nodes_[node].children[side]];
        const std::uint32_t other = nodes_[node].children[1 - side];
        if (branch.is_leaf()) continue;
        for (std::size_t kept = 0; kept < 2; ++kept) {
            const float saving =
                surface(branch.bounds) - surface(joined(nodes_[branch.children[kept]].bounds, nodes_[other].bounds));
            if (saving <= best_saving) continue;
            best_saving = saving;
            child = other;
            grandchild = branch.children[1 - kept];
        }
    }
    if (child == none) return;
    const std::uint32_t branch = links_[grandchild].parent;
    replace_child(branch, grandchild, child);
    replace_child(node, child, grandchild);
    refit(branch);
}

void BoundsTree::repair_upwards(std::uint32_t node) {
    for (; node != none; node = links_[node].parent) {
        rotate(node);
        refit(node);
    }
    // Those rotations do not bound the height, as with nested boxes, and searches have a fixed stack.
    if (links_[root_].height + 2 < max_height) return;
    std::vector<Leaf> leaves;
    for (const std::uint32_t leaf : leaf_of_) {
        if (leaf != none) leaves.push_back({nodes_[leaf].id(), nodes_[leaf].bounds});
    }
    assign(leaves);
}

} // namespace spall
