#include "buildings/generator/polygon.h"

#include "geometry/clip.h"

namespace spall::plan {
namespace {

Span span_along(const Polygon& polygon, Vec3 origin, Vec3 direction) {
    const auto [low, high] = range_of(polygon, [&](Vec3 point) { return dot(point - origin, direction); });
    return {low, high};
}

bool segments_meet(Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
    if (turn(b - a, c - a) * turn(b - a, d - a) < -tolerance * tolerance &&
        turn(d - c, a - c) * turn(d - c, b - c) < -tolerance * tolerance) {
        return true;
    }
    return std::min({distance_to_segment(a, c, d), distance_to_segment(b, c, d), distance_to_segment(c, a, b),
                     distance_to_segment(d, a, b)}) < tolerance;
}

} // namespace

std::vector<Span> divided(Span span, double count) {
    const int whole = std::max(1, static_cast<int>(count));
    const auto mark = [&](int i) { return span.low + span.length() * i / whole; };
    return tabulated(whole, [&](int i) { return Span{mark(i), mark(i + 1)}; });
}

Polygon Frame::rectangle(Span u, Span v) const {
    Polygon corners{at(u.low, v.low), at(u.high, v.low), at(u.high, v.high), at(u.low, v.high)};
    if (turn(along, across) < 0) std::ranges::reverse(corners);
    return corners;
}

Span Frame::extent_along(const Polygon& polygon) const { return span_along(polygon, origin, along); }
Span Frame::extent_across(const Polygon& polygon) const { return span_along(polygon, origin, across); }

Polygon Frame::slice(const Polygon& convex, Span u) const {
    return clip(clip(convex, through(at(u.low, 0), along)), through(at(u.high, 0), -along));
}

Span Frame::contact(const Polygon& convex, double v) const {
    const auto is_on_line = [&](Vec3 point) { return std::abs(dot(point - origin, across) - v) <= 10 * tolerance; };
    return extent_along(filtered(convex, is_on_line));
}

Frame frame_between(Vec3 from, Vec3 to) {
    const Vec3 along = normalized(to - from);
    return {from, along, left_of(along)};
}

double area(const Polygon& polygon) {
    double twice = 0;
    for (std::size_t i = 2; i < polygon.size(); ++i)
        twice += turn(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]);
    return twice / 2;
}

Vec3 centroid(const Polygon& polygon) {
    Vec3 moment;
    for (std::size_t i = 2; i < polygon.size(); ++i) {
        const Vec3 a = polygon[i - 1] - polygon[0], b = polygon[i] - polygon[0];
        moment += (a + b) * turn(a, b);
    }
    return polygon[0] + moment / (6 * area(polygon));
}

double distance_to_segment(Vec3 point, Vec3 from, Vec3 to) {
    const double share = std::clamp(dot(point - from, to - from) / length_squared(to - from), 0.0, 1.0);
    return length(point - from - (to - from) * share);
}

Polygon simplified(Polygon polygon) {
    for (std::size_t i = 0, kept = 0; kept < polygon.size() && polygon.size() > 2;) {
        i %= polygon.size();
        const Vec3 in = edge(polygon, i + polygon.size() - 1), out = edge(polygon, i);
        if (length(out) < tolerance || (length(in) >= tolerance && dot(in, out) > 0 &&
                                        std::abs(turn(in, out)) < 0.1 * tolerance * length(in + out))) {
            polygon.erase(polygon.begin() + static_cast<std::ptrdiff_t>(i));
            kept = 0;
        } else {
            ++i;
            ++kept;
        }
    }
    return polygon;
}

std::optional<std::pair<std::size_t, std::size_t>> self_crossing(const Polygon& polygon) {
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        for (std::size_t j = i + 2; j < polygon.size() - (i == 0 ? 1 : 0); ++j) {
            if (segments_meet(polygon[i], polygon[i + 1], polygon[j], corner(polygon, j + 1))) return std::pair(i, j);
        }
    }
    return std::nullopt;
}

Polygon inset(const Polygon& polygon, double distance) {
    Polygon moved;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        const Vec3 before = edge_frame(polygon, i + polygon.size() - 1).across, after = edge_frame(polygon, i).across;
        if (1 + dot(before, after) < 1e-3) return {};
        moved.push_back(polygon[i] + (before + after) * (distance / (1 + dot(before, after))));
    }
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        if (dot(edge(moved, i), normalized(edge(polygon, i))) < 0.01) return {};
    }
    return self_crossing(moved) || area(moved) <= 0 ? Polygon{} : moved;
}

/// The convex hull, by Andrew's monotone chain.
Polygon outline_of(std::vector<Vec3> points) {
    std::ranges::sort(points, {}, [](Vec3 point) { return std::pair(point.x, point.z); });
    Polygon outline;
    for (int side = 0; side < 2; ++side) {
        const std::size_t start = outline.size();
        for (const Vec3 point : points) {
            while (outline.size() >= start + 2 &&
                   turn(outline.back() - outline[outline.size() - 2], point - outline.back()) <= 0) {
                outline.pop_back();
            }
            outline.push_back(point);
        }
        outline.pop_back();
        std::ranges::reverse(points);
    }
    return simplified(std::move(outline));
}

Polygon clip(const Polygon& convex, const HalfSpace& keep) {
    constexpr double on_the_line = 1e-9;
    Polygon kept;
    clip_loop(convex, [&](Vec3 point) { return keep.height(point); }, on_the_line, kept);
    return area(kept) < tolerance ? Polygon{} : simplified(std::move(kept));
}

Polygon clip(Polygon convex, std::span<const HalfSpace> keep) {
    for (std::size_t i = 0; i < keep.size() && !convex.empty(); ++i) convex = clip(convex, keep[i]);
    return convex;
}

std::vector<HalfSpace> sides(const Polygon& convex) {
    return tabulated(convex.size(), [&](std::size_t i) { return through(convex[i], edge_frame(convex, i).across); });
}

bool overlaps_any(const Polygon& convex, std::span<const Polygon> others) {
    const auto separated_by_a_side = [](const Polygon& a, const Polygon& b) {
        for (std::size_t i = 0; i < a.size(); ++i) {
            if (span_along(b, a[i], left_of(edge(a, i))).high < tolerance) return true;
        }
        return false;
    };
    return std::ranges::any_of(others, [&](const Polygon& other) {
        return !separated_by_a_side(convex, other) && !separated_by_a_side(other, convex);
    });
}

std::vector<Polygon> subtract(Polygon convex, std::span<const HalfSpace> region) {
    if (clip(convex, region).empty()) return {convex};
    std::vector<Polygon> parts;
    for (const HalfSpace& side : region) {
        if (Polygon outside = clip(convex, side.flipped()); !outside.empty()) parts.push_back(std::move(outside));
        convex = clip(convex, side);
    }
    return parts;
}

bool contains(const Polygon& convex, Vec3 point, double clearance) {
    for (std::size_t i = 0; i < convex.size(); ++i) {
        if (dot(point - convex[i], edge_frame(convex, i).across) < clearance - tolerance) return false;
    }
    return true;
}

double shared_length(const Polygon& a, const Polygon& b) {
    double total = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        total += std::max(0.0, edge_frame(a, i).contact(b, 0).within({0, length(edge(a, i))}).length());
    }
    return total;
}

void merge_convex(std::vector<Polygon>& parts) {
    for (std::size_t before = 0; before != parts.size();) {
        before = parts.size();
        for (std::size_t i = 0; i < parts.size(); ++i) {
            for (std::size_t j = parts.size() - 1; j > i; --j) {
                Polygon both = parts[i];
                both.insert(both.end(), parts[j].begin(), parts[j].end());
                both = outline_of(std::move(both));
                if (std::abs(area(both) - area(parts[i]) - area(parts[j])) > 0.01 * tolerance) continue;
                parts[i] = std::move(both);
                parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(j));
            }
        }
    }
}

} // namespace spall::plan
