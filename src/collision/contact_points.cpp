#include "collision/contact_points.h"

namespace spall {
namespace {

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
    // Points that are still far off would crowd out those that bear the load.
    std::size_t near = 0;
    for (ManifoldPoint& point : points) {
        if (point.gap <= std::max(deepest, 0.0F) + slop) std::swap(point, points[near++]);
    }
    manifold.count = 0;
    const auto take = [&](const auto& score) {
        const std::size_t taken = manifold.count++;
        const auto rest = points.subspan(taken, (taken < near ? near : points.size()) - taken);
        std::swap(rest[0], rest[best_point(rest, 0.02F, score)]);
        manifold.points[taken] = rest[0];
        return rest[0].arm;
    };
    const Vec3f a = take([&](const ManifoldPoint& p) { return -std::max(p.gap - deepest, 0.1F * slop); });
    const Vec3f b = take([&](const ManifoldPoint& p) { return length_squared(p.arm - a); });
    const auto area = [&](Vec3f from, Vec3f to, Vec3f p) { return dot(cross(to - from, p - from), manifold.normal); };
    // Among points in one line there is no area to gain, but there may be length beyond the deepest.
    const Vec3f c = take([&](const ManifoldPoint& p) {
        return std::abs(area(a, b, p.arm)) + 0.1F * std::max(0.0F, dot(p.arm - a, p.arm - b));
    });
    const float outwards = area(a, b, c) > 0 ? -1.0F : 1.0F;
    take([&](const ManifoldPoint& p) {
        return largest(Vec3f{area(a, b, p.arm), area(b, c, p.arm), area(c, a, p.arm)} * outwards);
    });
}

void ManifoldSet::add(const Manifold& manifold) {
    const auto held = out_.first(size_);
    const auto likeness = [&](const Manifold& other) { return dot(other.normal, manifold.normal); };
    const auto closest = std::ranges::max_element(held, {}, likeness);
    const bool full = size_ == out_.size();
    if (closest != held.end() && likeness(*closest) > (full ? std::min(alike_, 0.95F) : alike_)) {
        merge(*closest, manifold);
    } else if (!full) {
        out_[size_++] = manifold;
    } else {
        const auto urgency = [](const Manifold& m) { return std::pair(m.time, least_gap(m)); };
        Manifold& least_urgent = *std::ranges::max_element(held, {}, urgency);
        if (urgency(manifold) < urgency(least_urgent)) least_urgent = manifold;
    }
}

void ManifoldSet::merge(Manifold& into, const Manifold& other) const {
    std::array<ManifoldPoint, 8> points;
    std::ranges::copy(into.points, points.begin());
    std::size_t count = into.count;
    for (ManifoldPoint point : std::span(other.points).first(other.count)) {
        point.feature = mix_features(other.key, point.feature);
        const auto held = std::span(points).first(into.count);
        const auto twin = std::ranges::find_if(
            held, [&](const ManifoldPoint& p) { return length_squared(p.arm - point.arm) < square(slop_); });
        if (twin == held.end()) {
            points[count++] = point;
        } else {
            twin->gap = std::min(twin->gap, point.gap);
        }
    }
    if (least_gap(other) < least_gap(into)) into.normal = other.normal;
    into.time = std::min(into.time, other.time);
    keep_best_points(std::span(points).first(count), slop_, into);
}

} // namespace spall
