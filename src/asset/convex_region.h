// A region, checked and ready for questions.
#pragma once

#include "geometry/convex_hull.h"

#include <spall/region.h>

namespace spall {

class ConvexRegion {
public:
    static Result<ConvexRegion> create(const Region& region);

    bool holds(Vec3 point) const { return height(point) <= 0; }
    /// Whether it holds any point of the segment.
    bool meets(Vec3 from, Vec3 to) const;
    const Bounds& bounds() const { return bounds_; }

private:
    /// A convex function that is negative inside, and changes no faster than the point moves.
    double height(Vec3 point) const;

    Pose to_local_;
    std::vector<ConvexHull::Face> faces_; ///< Empty for a sphere or a capsule.
    Capsule round_;
    Bounds bounds_;
};

/// The lowest y of a shape that is turned about its own origin.
double lowest_y(const Shape& shape, Quat rotation);

} // namespace spall
