// Plane geometry for floor plans. Points are Vec3 with y = 0, and a polygon's inside is to the left of its edges.
#pragma once

#include "core/algebra.h"
#include "geometry/polyhedron.h"

#include <optional>

namespace spall::plan {

inline constexpr double tolerance = 1e-6;

using Polygon = std::vector<Vec3>;

struct Span {
    double low = 0, high = 0;

    double length() const { return high - low; }
    double middle() const { return (low + high) / 2; }
    Span grown(double margin) const { return {low - margin, high + margin}; }
    Span within(Span other) const { return {std::max(low, other.low), std::min(high, other.high)}; }
};

constexpr Span centred(double middle, double length) { return {middle - length / 2, middle + length / 2}; }
/// `span` in `count` equal parts.
std::vector<Span> divided(Span span, double count);

constexpr Vec3 left_of(Vec3 direction) { return {-direction.z, 0, direction.x}; }
/// Positive if `b` points to the left of `a`.
constexpr double turn(Vec3 a, Vec3 b) { return dot(left_of(a), b); }
inline Vec3 corner(const Polygon& polygon, std::size_t index) { return polygon[index % polygon.size()]; }
inline Vec3 edge(const Polygon& polygon, std::size_t index) {
    return corner(polygon, index + 1) - corner(polygon, index);
}

/// Keeps the side that `inward` points to.
inline HalfSpace through(Vec3 point, Vec3 inward) { return {-inward, -dot(inward, point)}; }

/// Coordinates u along a line and v across it.
struct Frame {
    Vec3 origin, along, across;

    Vec3 at(double u, double v) const { return origin + along * u + across * v; }
    Polygon rectangle(Span u, Span v) const;
    Span extent_along(const Polygon& polygon) const;
    Span extent_across(const Polygon& polygon) const;
    /// The part of a convex polygon whose u lies in the span.
    Polygon slice(const Polygon& convex, Span u) const;
    Frame turned() const { return {origin, across, -along}; }
    /// Where the outline of a convex polygon runs along the line at `v`. Its length is negative if it does not.
    Span contact(const Polygon& convex, double v) const;
};

/// With v to the left.
Frame frame_between(Vec3 from, Vec3 to);
inline Frame edge_frame(const Polygon& polygon, std::size_t index) {
    return frame_between(corner(polygon, index), corner(polygon, index + 1));
}

double area(const Polygon& polygon);
Vec3 centroid(const Polygon& polygon);
double distance_to_segment(Vec3 point, Vec3 from, Vec3 to);
/// Without repeated corners, and those on a straight line.
Polygon simplified(Polygon polygon);
/// Two edges that cross or touch, though they are not neighbours.
std::optional<std::pair<std::size_t, std::size_t>> self_crossing(const Polygon& polygon);
/// Moves each edge inwards, with mitred corners. Empty if an edge would vanish or cross another.
Polygon inset(const Polygon& polygon, double distance);
Polygon outline_of(std::vector<Vec3> points);

// These take convex polygons, and return empty ones in place of those with no area.
Polygon clip(const Polygon& convex, const HalfSpace& keep);
Polygon clip(Polygon convex, std::span<const HalfSpace> keep);
std::vector<HalfSpace> sides(const Polygon& convex);
inline Polygon intersection(const Polygon& a, const Polygon& b) { return clip(a, sides(b)); }
bool overlaps_any(const Polygon& convex, std::span<const Polygon> others);
/// What lies outside the region that all the half-planes share, in convex parts.
std::vector<Polygon> subtract(Polygon convex, std::span<const HalfSpace> region);
bool contains(const Polygon& convex, Vec3 point, double clearance);
/// The length of outline that two polygons have in common.
double shared_length(const Polygon& a, const Polygon& b);
/// Joins polygons for as long as some two have a convex union.
void merge_convex(std::vector<Polygon>& parts);

} // namespace spall::plan
