#include "geometry/triangulate.h"

#include "core/algebra.h"

namespace spall {
namespace {

/// Points nearer than this to each other, or to a line, count as on it.
constexpr double tolerance = 2e-12;

template <class Point> double turn(const Point& a, const Point& b, const Point& c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}
template <class Point> double gap(const Point& a, const Point& b) { return std::abs(a.x - b.x) + std::abs(a.y - b.y); }

/// 1 if `c` is clearly left of the line from `a` to `b`, -1 if clearly right, otherwise 0.
template <class Point> int side_of_line(const Point& a, const Point& b, const Point& c) {
    const double area = turn(a, b, c), doubt = tolerance * gap(a, b);
    return area > doubt ? 1 : (area < -doubt ? -1 : 0);
}

} // namespace

std::span<const std::uint32_t> Triangulator::fill(std::span<const DirectedEdge> edges, std::span<const Vec3> points,
                                                  Vec3 normal, std::vector<Corners>& triangles) {
    trace_loops(edges, points, normal);
    if (loops_.size() > 1) find_hosts();
    for (const Loop& loop : loops_) {
        if (loop.host != no_index) bridge(loops_[loop.host].rightmost, loop.rightmost);
    }
    region_ends_.clear();
    for (const Loop& loop : loops_) {
        if (loop.host != no_index) continue;
        const std::size_t before = triangles.size();
        clip_ears(loop.rightmost, triangles);
        if (triangles.size() > before) region_ends_.push_back(count_of(triangles));
    }
    return region_ends_;
}

void Triangulator::trace_loops(std::span<const DirectedEdge> edges, std::span<const Vec3> points, Vec3 normal) {
    const Vec3 unit = length_squared(normal) > 0 ? normalized(normal) : Vec3{0, 0, 1};
    const Vec3 right = perpendicular(unit), up = cross(unit, right);
    sorted_.assign(edges.begin(), edges.end());
    std::sort(sorted_.begin(), sorted_.end(),
              [](DirectedEdge a, DirectedEdge b) { return a.from != b.from ? a.from < b.from : a.to < b.to; });
    used_.assign(sorted_.size(), 0);
    nodes_.clear();
    loops_.clear();
    for (std::size_t start = 0; start < sorted_.size(); ++start) {
        if (used_[start] != 0) continue;
        const std::uint32_t first = count_of(nodes_);
        for (std::size_t edge = start; edge < sorted_.size();) {
            used_[edge] = 1;
            const auto [from, to] = sorted_[edge];
            const std::uint32_t index = count_of(nodes_);
            nodes_.push_back({dot(points[from], right), dot(points[from], up), from, index - 1, index + 1});
            if (to == sorted_[start].from) break;
            edge = std::partition_point(sorted_.begin(), sorted_.end(),
                                        [to = to](DirectedEdge other) { return other.from < to; }) -
                   sorted_.begin();
            while (edge < sorted_.size() && used_[edge] != 0) ++edge;
        }
        nodes_[first].previous = count_of(nodes_) - 1;
        nodes_.back().next = first;
        Loop loop{first, 0};
        for (std::uint32_t i = first; i < nodes_.size(); ++i) {
            loop.area += turn(nodes_[first], nodes_[i], nodes_[nodes_[i].next]);
            if (nodes_[i].x > nodes_[loop.rightmost].x) loop.rightmost = i;
        }
        loops_.push_back(loop);
    }
}

void Triangulator::find_hosts() {
    // Bridges run rightwards, so taking holes from the right means that none crosses a hole not yet joined.
    std::sort(loops_.begin(), loops_.end(), [&](const Loop& a, const Loop& b) {
        return std::pair(-nodes_[a.rightmost].x, a.rightmost) < std::pair(-nodes_[b.rightmost].x, b.rightmost);
    });
    for (Loop& hole : loops_) {
        if (hole.area >= 0) continue;
        // A hole may touch its outline at a corner, but hardly in the middle of an edge.
        Node probe = nodes_[hole.rightmost];
        probe.x = (probe.x + nodes_[probe.next].x) / 2;
        probe.y = (probe.y + nodes_[probe.next].y) / 2;
        for (std::uint32_t i = 0; i < loops_.size(); ++i) {
            const bool tighter = hole.host == no_index || loops_[i].area < loops_[hole.host].area;
            if (loops_[i].area > -hole.area * (1 - 1e-9) && tighter && encloses(loops_[i], probe)) hole.host = i;
        }
    }
}

bool Triangulator::encloses(const Loop& loop, const Node& node) const {
    bool inside = false;
    std::uint32_t i = loop.rightmost;
    do {
        const Node &a = nodes_[i], &b = nodes_[a.next];
        if ((a.y > node.y) != (b.y > node.y) && (turn(a, b, node) > 0) == (b.y > a.y)) inside = !inside;
        i = a.next;
    } while (i != loop.rightmost);
    return inside;
}

bool Triangulator::opens_towards(const Node& corner, const Node& target) const {
    const Node *before = &nodes_[corner.previous], *after = &nodes_[corner.next];
    while (before != &corner && gap(*before, corner) <= tolerance) before = &nodes_[before->previous];
    while (after != &corner && gap(*after, corner) <= tolerance) after = &nodes_[after->next];
    const bool left_of_arrival = turn(*before, corner, target) > 0, left_of_exit = turn(corner, *after, target) > 0;
    return turn(*before, corner, *after) > 0 ? left_of_arrival && left_of_exit : left_of_arrival || left_of_exit;
}

bool Triangulator::is_clear(std::uint32_t outline, const Node& from, const Node& to) const {
    std::uint32_t i = outline;
    do {
        const Node &a = nodes_[i], &b = nodes_[a.next];
        i = a.next;
        if (gap(a, to) <= tolerance || gap(b, to) <= tolerance) continue;
        if (side_of_line(from, to, a) * side_of_line(from, to, b) <= 0 &&
            side_of_line(a, b, from) * side_of_line(a, b, to) < 0)
            return false;
    } while (i != outline);
    return true;
}

void Triangulator::bridge(std::uint32_t outline, std::uint32_t hole) {
    const Node from = nodes_[hole];
    candidates_.clear();
    std::uint32_t i = outline;
    do {
        const Node& to = nodes_[i];
        if (gap(from, to) <= tolerance || (to.x >= from.x && opens_towards(to, from))) {
            candidates_.emplace_back(square(to.x - from.x) + square(to.y - from.y), i);
        }
        i = to.next;
    } while (i != outline);
    std::sort(candidates_.begin(), candidates_.end());
    const auto visible = std::find_if(candidates_.begin(), candidates_.end(), [&](const auto& candidate) {
        return is_clear(outline, from, nodes_[candidate.second]);
    });
    const std::uint32_t target = visible != candidates_.end() ? visible->second : outline;

    const std::uint32_t hole_copy = count_of(nodes_), target_copy = hole_copy + 1;
    const Node to = nodes_[target];
    nodes_.push_back({from.x, from.y, from.point, from.previous, target_copy});
    nodes_.push_back({to.x, to.y, to.point, hole_copy, to.next});
    nodes_[from.previous].next = hole_copy;
    nodes_[to.next].previous = target_copy;
    nodes_[target].next = hole;
    nodes_[hole].previous = target;
}

/// A repeated point or the tip of a spike without width: cutting it off changes no area.
bool Triangulator::is_needless(const Node& node) const {
    const Node &a = nodes_[node.previous], &c = nodes_[node.next];
    const double back = gap(node, a), ahead = gap(node, c);
    if (back <= tolerance || ahead <= tolerance) return true;
    const bool doubles_back = (a.x - node.x) * (c.x - node.x) + (a.y - node.y) * (c.y - node.y) > 0;
    return doubles_back && std::abs(turn(a, node, c)) <= tolerance * std::max(back, ahead);
}

bool Triangulator::is_convex(const Node& node) const {
    return side_of_line(nodes_[node.next], nodes_[node.previous], node) > 0;
}

bool Triangulator::is_ear(const Node& node) const {
    if (!is_convex(node)) return false;
    const Node &a = nodes_[node.previous], &c = nodes_[node.next];
    const double left = std::min({a.x, node.x, c.x}) - tolerance, right = std::max({a.x, node.x, c.x}) + tolerance;
    const double low = std::min({a.y, node.y, c.y}) - tolerance, high = std::max({a.y, node.y, c.y}) + tolerance;
    auto blocker = std::partition_point(blockers_.begin(), blockers_.end(),
                                        [&](std::uint32_t other) { return nodes_[other].x < left; });
    for (; blocker != blockers_.end() && nodes_[*blocker].x <= right; ++blocker) {
        const Node& other = nodes_[*blocker];
        if (other.y < low || other.y > high || other.clipped) continue;
        if (side_of_line(c, a, other) < 0 || side_of_line(a, node, other) < 0 || side_of_line(node, c, other) < 0)
            continue;
        if (gap(other, a) <= tolerance || gap(other, c) <= tolerance || &other == &node) continue;
        if (side_of_line(a, node, other) > 0 && side_of_line(node, c, other) > 0) return false;
        // It touches one of the ear's own edges, which matters only if the outline goes on into the ear.
        for (const std::uint32_t neighbour : {other.previous, other.next}) {
            if (side_of_line(a, node, nodes_[neighbour]) > 0 && side_of_line(node, c, nodes_[neighbour]) > 0)
                return false;
        }
    }
    return true;
}

std::uint32_t Triangulator::smallest_corner(std::uint32_t start) const {
    std::pair<double, std::uint32_t> best{unlimited, start};
    std::uint32_t i = start;
    do {
        const Node& node = nodes_[i];
        best = std::min(best, {std::abs(turn(nodes_[node.previous], node, nodes_[node.next])), i});
        i = node.next;
    } while (i != start);
    return best.second;
}

void Triangulator::clip_ears(std::uint32_t start, std::vector<Corners>& triangles) {
    std::uint32_t left = 1;
    for (std::uint32_t i = nodes_[start].next; i != start; i = nodes_[i].next) ++left;
    const auto clip = [&](std::uint32_t index) {
        Node& node = nodes_[index];
        const std::uint32_t before = nodes_[node.previous].point, after = nodes_[node.next].point;
        if (before != after && before != node.point && after != node.point) {
            triangles.push_back({before, node.point, after});
        }
        nodes_[node.previous].next = node.next;
        nodes_[node.next].previous = node.previous;
        node.clipped = true;
        --left;
        return node.previous;
    };
    // Returns a node that is still in the loop.
    const auto tidy = [&](std::uint32_t index, std::uint32_t reach) {
        for (std::uint32_t calm = 0; left > 2 && calm < std::min(reach, left);) {
            const bool needless = is_needless(nodes_[index]);
            index = needless ? clip(index) : nodes_[index].next;
            calm = needless ? 0 : calm + 1;
        }
        return index;
    };

    std::uint32_t current = tidy(start, left);
    blockers_.clear();
    for (std::uint32_t i = 0; i < left; ++i, current = nodes_[current].next) {
        if (!is_convex(nodes_[current])) blockers_.push_back(current);
    }
    std::sort(blockers_.begin(), blockers_.end(),
              [&](std::uint32_t a, std::uint32_t b) { return std::pair(nodes_[a].x, a) < std::pair(nodes_[b].x, b); });
    std::uint32_t misses = 0;
    while (left > 2) {
        if (left == 3 || is_ear(nodes_[current])) {
            current = tidy(clip(current), 2);
            misses = 0;
        } else if (++misses > left) {
            // The outline crosses itself, so no cut is right: make the least harmful one.
            current = tidy(clip(smallest_corner(current)), 2);
            misses = 0;
        } else {
            current = nodes_[current].next;
        }
    }
}

} // namespace spall
