#include "collision/contact_points.h"

namespace spall {
namespace {

constexpr float far_point_weight = 0.02F;

/// A later point must be clearly better, so that rounding does not pick among the corners of a symmetrical patch.
template <class Score> std::size_t best_point(std::span<const ManifoldPoint> points, float lead, const Score& score) {
    std::size_t best = 0;
    float greatest = score(points[0]);
    for (std::size_t i = 1; i < points.size(); ++i) {
        const float value = score(points[i]);
        if (value <= greatest + lead * std::abs(greatest)) continue;
        greatest = value;
        best = i;
    }
    return best;
}

} // namespace

void keep_best_points(std::span<ManifoldPoint> points, float slop, Manifold& manifold) {
    if (points.size() <= 4) {
        manifold.count = static_cast<std::uint32_t>(points.size());
        std::ranges::copy(points, manifold.points.begin());
        return;
    }
    const float deepest = std::ranges::min(points, {}, &ManifoldPoint::gap).gap;
    manifold.count = 0;
    const auto take = [&](const auto& score) {
        const auto rest = points.subspan(manifold.count);
        std::swap(rest[0], rest[best_point(rest, 0.02F, score)]);
        return (manifold.points[manifold.count++] = rest[0]).arm;
    };
    const Vec3f a = take([&](const ManifoldPoint& p) { return -std::max(p.gap - deepest, 0.03F * slop); });
    // More points than two quadrilaterals share may lie on a curve, which rests on its deepest and rolls onto the next.
    // One that is being pushed out needs all that is nearly as deep, or the push would only rock it.
    const float reluctance = points.size() > 8 ? 1 / std::max(0.1F * slop, -0.25F * (deepest + slop)) : 0;
    // Points that are still far off must not crowd out those that bear the load, but they catch a body that tips.
    const auto take_low = [&](const auto& score) {
        return take([&](const ManifoldPoint& p) {
            const bool near = p.gap <= std::max(deepest, 0.0F) + slop;
            return score(p) * std::max(near ? 1 / (1 + reluctance * (p.gap - deepest)) : 0, far_point_weight);
        });
    };
    const Vec3f b = take_low([&](const ManifoldPoint& p) { return length(p.arm - a); });
    const auto area = [&](Vec3f from, Vec3f to, Vec3f p) { return dot(cross(to - from, p - from), manifold.normal); };
    // Among points in one line there is no area to gain, but there may be length beyond the deepest.
    const Vec3f c = take_low([&](const ManifoldPoint& p) {
        return std::abs(area(a, b, p.arm)) + 0.1F * std::max(0.0F, dot(p.arm - a, p.arm - b));
    });
    const float outwards = area(a, b, c) > 0 ? -1.0F : 1.0F;
    take_low([&](const ManifoldPoint& p) {
        return std::max(0.0F, largest(Vec3f{area(a, b, p.arm), area(b, c, p.arm), area(c, a, p.arm)} * outwards));
    });
    manifold.unseen_gap = std::ranges::min(points.subspan(4), {}, &ManifoldPoint::gap).gap;
}

void ManifoldSet::add(const Manifold& manifold) {
    const auto held = out_.first(size_);
    const auto likeness = [&](const Manifold& other) { return dot(other.normal, manifold.normal); };
    const auto closest = std::ranges::max_element(held, {}, likeness);
    const bool full = size_ == out_.size();
    if (closest != held.end() && likeness(*closest) > (full ? std::min(alike_, 0.95F) : alike_)) {
        merge(std::size_t(closest - held.begin()), manifold);
    } else if (!full) {
        out_[size_++] = manifold;
    } else {
        const auto urgency = [](const Manifold& m) { return std::pair(m.time, least_gap(m)); };
        const auto least_urgent = std::ranges::max_element(held, {}, urgency);
        if (urgency(manifold) >= urgency(*least_urgent)) return;
        *least_urgent = manifold;
        outlines_[std::size_t(least_urgent - held.begin())].reset();
    }
}

void ManifoldSet::extend(Outline& outline, const ManifoldPoint& point) const {
    for (std::size_t i = 0; i < outline.directions.size(); ++i) {
        // A point that is still far off must stand well out to displace one that bears load.
        const auto score = [&](const ManifoldPoint& p) {
            return dot(outline.directions[i], p.arm) - 50 * std::max(p.gap, slop_);
        };
        if (score(point) > score(outline.points[i]) + 0.1F * slop_) outline.points[i] = point;
    }
    for (std::size_t i = 0; i < outline.directions.size(); i += 2) {
        ManifoldPoint& outermost = outline.points[outline.directions.size() + i / 2];
        if (dot(outline.directions[i], point.arm - outermost.arm) > slop_) outermost = point;
    }
    if (point.gap < outline.points.back().gap) outline.points.back() = point;
}

void ManifoldSet::merge(std::size_t slot, const Manifold& other) {
    Manifold& into = out_[slot];
    if (!outlines_[slot]) {
        // Askew to the axes, along which the sides of patches tend to run.
        const Vec3f side = perpendicular(into.normal);
        const Vec3f u = side * 0.96F + cross(into.normal, side) * 0.28F, v = cross(into.normal, u);
        outlines_[slot] = Outline{{u, u + v, v, v - u, -u, -u - v, -v, u - v}, {}};
        outlines_[slot]->points.fill(into.points[0]);
        for (std::uint32_t i = 1; i < into.count; ++i) extend(*outlines_[slot], into.points[i]);
    }
    Outline& outline = *outlines_[slot];
    if (least_gap(other) < outline.points.back().gap) into.normal = other.normal;
    into.time = std::min(into.time, other.time);
    for (const ManifoldPoint& point : std::span(other.points).first(other.count)) {
        extend(outline, {point.arm, point.gap, mix_features(other.key, point.feature)});
    }
}

std::size_t ManifoldSet::finish() {
    for (std::size_t slot = 0; slot < size_; ++slot) {
        if (!outlines_[slot]) continue;
        const auto points = std::span(outlines_[slot]->points);
        std::size_t count = 0;
        for (const ManifoldPoint point : points) {
            const auto kept = points.first(count);
            const auto twin = std::ranges::find_if(
                kept, [&](const ManifoldPoint& p) { return length_squared(p.arm - point.arm) < square(slop_); });
            if (twin == kept.end()) {
                points[count++] = point;
            } else {
                twin->gap = std::min(twin->gap, point.gap);
            }
        }
        keep_best_points(points.first(count), slop_, out_[slot]);
    }
    return size_;
}

} // namespace spall
