#include "geometry/triangle_tree.h"

#include "core/algebra.h"

namespace spall {
namespace {

/// Keys have 62 bits, and each level of the tree uses up at least one.
constexpr std::size_t max_depth = 64;

std::optional<TriangleTree::Hit> crossing(const TrianglePoints& triangle, Vec3 origin, Vec3 direction) {
    // Two triangles get exactly opposite values for the edge that they share, so no ray slips between them.
    const Vec3 a = triangle[0] - origin, b = triangle[1] - origin, c = triangle[2] - origin;
    const auto passes_left = [&](Vec3 from, Vec3 to) {
        const double turn = dot(cross(from, to), direction);
        return turn != 0 ? turn > 0 : std::array{from.x, from.y, from.z} < std::array{to.x, to.y, to.z};
    };
    const bool leaves = passes_left(a, b);
    if (passes_left(b, c) != leaves || passes_left(c, a) != leaves) return {};
    const Vec3 normal = area_normal(triangle);
    const double distance = dot(a, normal) / dot(direction, normal);
    if (!(distance > 0 && distance < unlimited)) return {};
    return TriangleTree::Hit{distance, 0, leaves};
}

} // namespace

Vec3 nearest_on_triangle(const TrianglePoints& triangle, Vec3 point) {
    const Vec3 normal = area_normal(triangle);
    Vec3 best;
    double best_distance = unlimited;
    for (int i = 0; i < 3; ++i) {
        const Vec3 start = triangle[i], edge = triangle[(i + 1) % 3] - start;
        if (dot(cross(edge, point - start), normal) > 0) continue;
        const double share = dot(point - start, edge) / std::max(length_squared(edge), 1e-300);
        const Vec3 candidate = start + edge * std::clamp(share, 0.0, 1.0);
        if (length_squared(candidate - point) >= best_distance) continue;
        best_distance = length_squared(candidate - point);
        best = candidate;
    }
    if (best_distance < unlimited) return best;
    return point - normal * (dot(point - triangle[0], normal) / length_squared(normal));
}

TriangleTree::TriangleTree(std::vector<TrianglePoints> triangles) : triangles_(std::move(triangles)) {
    if (triangles_.empty()) return;
    const std::vector<Vec3> middles = mapped(triangles_, centroid);
    nodes_.reserve(2 * triangles_.size());
    build(curve_keys(middles));
}

void TriangleTree::build(std::span<const std::uint64_t> keys) {
    const std::uint32_t index = count_of(nodes_);
    if (keys.size() == 1) {
        const auto triangle = static_cast<std::uint32_t>(keys[0]);
        const auto& [a, b, c] = triangles_[triangle];
        const Bounds box{lowest(a, lowest(b, c)), highest(a, highest(b, c))};
        const Bounds safe = grown(box, 3e-7 + 1e-7 * std::max(largest(box.high), -smallest(box.low)));
        nodes_.push_back({safe.low.as<float>(), safe.high.as<float>(), 0, triangle});
        return;
    }
    const std::uint64_t bit = std::bit_floor(keys.front() ^ keys.back());
    const auto half = static_cast<std::size_t>(
        std::partition_point(keys.begin(), keys.end(), [&](std::uint64_t key) { return (key & bit) == 0; }) -
        keys.begin());
    nodes_.emplace_back();
    build(keys.first(half));
    const std::uint32_t second = count_of(nodes_);
    build(keys.subspan(half));
    nodes_[index] = {lowest(nodes_[index + 1].low, nodes_[second].low),
                     highest(nodes_[index + 1].high, nodes_[second].high), second, no_index};
}

void TriangleTree::cast(Vec3 origin, Vec3 direction, std::vector<Hit>& hits) const {
    hits.clear();
    const auto reciprocal = [](double value) { return std::abs(value) > 1e-100 ? 1 / value : 1e100; };
    const Vec3 slowness{reciprocal(direction.x), reciprocal(direction.y), reciprocal(direction.z)};
    std::array<std::uint32_t, max_depth> stack{};
    for (std::size_t size = nodes_.empty() ? 0 : 1; size > 0;) {
        const std::uint32_t index = stack[--size];
        const Node& node = nodes_[index];
        const Vec3 to_low = scaled(node.low.as<double>() - origin, slowness);
        const Vec3 to_high = scaled(node.high.as<double>() - origin, slowness);
        if (std::max(0.0, largest(lowest(to_low, to_high))) > smallest(highest(to_low, to_high))) continue;
        if (node.second_child != 0) {
            stack[size++] = node.second_child;
            stack[size++] = index + 1;
        } else if (const auto hit = crossing(triangles_[node.triangle], origin, direction)) {
            hits.push_back({hit->distance, node.triangle, hit->leaves});
        }
    }
    std::sort(hits.begin(), hits.end(), [](const Hit& a, const Hit& b) {
        return std::pair(a.distance, a.triangle) < std::pair(b.distance, b.triangle);
    });
}

int TriangleTree::winding_at(Vec3 point) const {
    std::vector<Hit> hits;
    cast(point, {0.2357, 0.9428, 0.1309}, hits); // Along no axis or diagonal that a modeller would use.
    return sum_of(hits, [](const Hit& hit) { return hit.leaves ? 1 : -1; });
}

std::optional<TriangleTree::Nearest> TriangleTree::nearest(Vec3 point, double reach, const Grouping* grouping,
                                                           std::uint32_t ignored) const {
    const auto squared_gap = [&](std::uint32_t index) {
        const Node& node = nodes_[index];
        return length_squared(highest(node.low.as<double>(), lowest(node.high.as<double>(), point)) - point);
    };
    std::optional<Nearest> best;
    std::array<std::uint32_t, max_depth> stack{};
    for (std::size_t size = nodes_.empty() ? 0 : 1; size > 0;) {
        const std::uint32_t index = stack[--size];
        if (squared_gap(index) > square(reach) || (grouping != nullptr && grouping->of_node[index] == ignored))
            continue;
        const Node& node = nodes_[index];
        if (node.second_child != 0) {
            const bool first_is_nearer = squared_gap(index + 1) < squared_gap(node.second_child);
            stack[size++] = first_is_nearer ? node.second_child : index + 1;
            stack[size++] = first_is_nearer ? index + 1 : node.second_child;
            continue;
        }
        const Vec3 candidate = nearest_on_triangle(triangles_[node.triangle], point);
        if (const double distance = length(candidate - point); distance < reach) {
            reach = distance;
            best = {candidate, distance, node.triangle};
        }
    }
    return best;
}

TriangleTree::Grouping TriangleTree::grouped(std::vector<std::uint32_t> group_of_triangle) const {
    std::vector<std::uint32_t> of_node(nodes_.size());
    for (std::size_t i = nodes_.size(); i-- > 0;) {
        const Node& node = nodes_[i];
        if (node.second_child == 0) {
            of_node[i] = group_of_triangle[node.triangle];
        } else {
            of_node[i] = of_node[i + 1] == of_node[node.second_child] ? of_node[i + 1] : no_index;
        }
    }
    return {std::move(group_of_triangle), std::move(of_node)};
}

void TriangleTree::visit_close_pairs(void (*visit)(void*, std::uint32_t, std::uint32_t), void* context) const {
    std::array<std::pair<std::uint32_t, std::uint32_t>, 2 * max_depth> stack{};
    std::size_t size = 0;
    const auto push_if_close = [&](std::uint32_t first, std::uint32_t second) {
        const Node &a = nodes_[first], &b = nodes_[second];
        stack[size] = {first, second};
        size += largest(highest(a.low - b.high, b.low - a.high)) <= 0 ? 1 : 0;
    };
    for (std::uint32_t parent = 0; parent < nodes_.size(); ++parent) {
        if (nodes_[parent].second_child != 0) push_if_close(parent + 1, nodes_[parent].second_child);
        while (size > 0) {
            auto [first, second] = stack[--size];
            const Node &a = nodes_[first], &b = nodes_[second];
            if (a.second_child == 0 && b.second_child == 0) {
                visit(context, a.triangle, b.triangle);
                continue;
            }
            const bool second_is_larger = largest(b.high - b.low) > largest(a.high - a.low);
            if (a.second_child == 0 || (b.second_child != 0 && second_is_larger)) std::swap(first, second);
            push_if_close(first + 1, second);
            push_if_close(nodes_[first].second_child, second);
        }
    }
}

} // namespace spall
