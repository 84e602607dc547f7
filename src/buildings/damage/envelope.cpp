#include "buildings/damage/envelope.h"

#include "core/algebra.h"

#include <bit>

namespace spall {
namespace {

constexpr std::int64_t fixed_one = std::int64_t{1} << 30U;
constexpr std::int64_t fixed_pi = 3'373'259'426;

std::int64_t whole_root(std::int64_t value) {
    if (value < 2) return value;
    const auto bits = static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(value)));
    std::int64_t root = std::int64_t{1} << ((bits + 1) / 2);
    while (root > value / root) root = (root + value / root) / 2;
    return root;
}

std::int64_t whole_distance_to_segment(WidePoint a, WidePoint b, WidePoint point) {
    const WidePoint edge = b - a;
    if (dot(point - a, edge) <= 0) return whole_root(length_squared(point - a));
    if (dot(point - b, edge) >= 0) return whole_root(length_squared(point - b));
    return whole_root(length_squared(cross(edge, point - a)) / length_squared(edge));
}

std::int64_t distance_to_triangle(WidePoint a, WidePoint b, WidePoint c, WidePoint point) {
    WidePoint normal = cross(b - a, c - a);
    const auto inside = [&](WidePoint from, WidePoint to) { return dot(cross(to - from, point - from), normal) >= 0; };
    if (!inside(a, b) || !inside(b, c) || !inside(c, a)) {
        return std::min({whole_distance_to_segment(a, b, point), whole_distance_to_segment(b, c, point),
                         whole_distance_to_segment(c, a, point)});
    }
    // The whole root of a short normal's length would be too coarse.
    while (length_squared(normal) < (std::int64_t{1} << 56U)) normal *= 2;
    return std::abs(dot(normal, point - a)) / whole_root(length_squared(normal));
}

/// Whether the plane through `origin` has `point` strictly on one side, and no point of the envelope there.
bool separates(std::span<const Centimetres> envelope, WidePoint origin, WidePoint normal, WidePoint point) {
    const std::int64_t height = dot(normal, point - origin);
    if (height == 0) return false;
    if (height < 0) normal = -normal;
    return std::ranges::none_of(envelope,
                                [&](Centimetres p) { return dot(normal, p.as<std::int64_t>() - origin) > 0; });
}

/// In units of 1 / `fixed_one`.
std::int64_t fixed_sine(std::int64_t degrees) {
    degrees = (degrees % 360 + 360) % 360;
    if (degrees > 180) return -fixed_sine(degrees - 180);
    degrees = std::min(degrees, 180 - degrees);
    if (degrees == 90) return fixed_one;
    const std::int64_t angle = fixed_pi * degrees / 180;
    std::int64_t sum = 0;
    for (std::int64_t term = angle, power = 1; term != 0; power += 2) {
        sum += term;
        term = -(term * angle / fixed_one * angle / fixed_one) / ((power + 1) * (power + 2));
    }
    return sum;
}

std::int64_t from_fixed(std::int64_t value) { return (value + (value < 0 ? -fixed_one : fixed_one) / 2) / fixed_one; }

} // namespace

IntegerBounds bounds_of(std::span<const Centimetres> points) {
    IntegerBounds bounds{points[0].as<std::int64_t>(), points[0].as<std::int64_t>()};
    for (const Centimetres point : points) {
        bounds = {lowest(bounds.low, point.as<std::int64_t>()), highest(bounds.high, point.as<std::int64_t>())};
    }
    return bounds;
}

bool within_reach(const IntegerBounds& bounds, WidePoint point, std::int64_t reach) {
    return largest(highest(bounds.low - point, point - bounds.high)) <= reach;
}

bool spans_volume(std::span<const Centimetres> points) {
    WidePoint edge, normal;
    for (const Centimetres point : points) {
        const WidePoint offset = (point - points[0]).as<std::int64_t>();
        if (edge == WidePoint{}) {
            edge = offset;
        } else if (normal == WidePoint{}) {
            normal = cross(edge, offset);
        } else if (dot(normal, offset) != 0) {
            return true;
        }
    }
    return false;
}

std::int64_t distance_to_envelope(std::span<const Centimetres> envelope, WidePoint point) {
    // The nearest point lies on a face that looks at the point. Envelopes are small enough to try every triple.
    std::int64_t nearest = INT64_MAX;
    for (std::size_t i = 0; i < envelope.size(); ++i) {
        for (std::size_t j = i + 1; j < envelope.size(); ++j) {
            for (std::size_t k = j + 1; k < envelope.size(); ++k) {
                const WidePoint a = envelope[i].as<std::int64_t>(), b = envelope[j].as<std::int64_t>(),
                                c = envelope[k].as<std::int64_t>();
                if (separates(envelope, a, cross(b - a, c - a), point)) {
                    nearest = std::min(nearest, distance_to_triangle(a, b, c, point));
                }
            }
        }
    }
    return nearest == INT64_MAX ? 0 : nearest;
}

WidePoint turned_about_y(WidePoint point, std::int64_t degrees) {
    const std::int64_t sine = fixed_sine(degrees), cosine = fixed_sine(degrees + 90);
    return {from_fixed(point.x * cosine + point.z * sine), point.y, from_fixed(point.z * cosine - point.x * sine)};
}

WidePoint to_building_frame(const Placement& placement, Centimetres point) {
    return turned_about_y(point.as<std::int64_t>() - placement.position.as<std::int64_t>(),
                          -std::int64_t{placement.heading});
}

std::uint8_t nearest_spot(const IntegerBounds& bounds, WidePoint point) {
    std::int64_t spot = 0;
    for (int axis = 2; axis >= 0; --axis) {
        const std::int64_t cell = (point[axis] - bounds.low[axis]) * spot_grid / (bounds.high - bounds.low)[axis];
        spot = spot * spot_grid + std::clamp<std::int64_t>(cell, 0, spot_grid - 1);
    }
    return static_cast<std::uint8_t>(spot);
}

WidePoint spot_position(const IntegerBounds& bounds, std::uint8_t spot) {
    const WidePoint cell{spot % spot_grid, spot / spot_grid % spot_grid, spot / (spot_grid * spot_grid)};
    return bounds.low + scaled(bounds.high - bounds.low, cell * 2 + WidePoint{1, 1, 1}) / (std::int64_t{2} * spot_grid);
}

} // namespace spall
