// The nearest points of a piece of a soft body and a convex solid, by Gilbert, Johnson and Keerthi's method.
#pragma once

#include <spall/math.h>

#include <array>
#include <optional>
#include <span>

namespace spall::soft {

/// A point, a triangle, or a disc about a point.
struct Feature {
    std::array<Vec3, 3> corners;
    std::size_t count = 1;
    Vec3 axle;
    double radius = 0;
};

struct Nearest {
    double distance = 0;
    Vec3 normal;                    ///< Towards the feature.
    Vec3 point;                     ///< On the solid.
    std::array<float, 3> weights{}; ///< Of the feature's corners.
    std::array<float, 3> others{};  ///< Of the solid's vertices, if it has no more than three.
};

/// `solid` is the hull of its vertices. Gives a distance of 0 if they overlap, and nothing beyond `reach`.
std::optional<Nearest> nearest(const Feature& feature, std::span<const Vec3f> solid, double reach);

} // namespace spall::soft
