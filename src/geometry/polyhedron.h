// A convex polyhedron that is cut by planes, and remembers which cut made each face.
#pragma once

#include "geometry/convex_hull.h"

namespace spall {

/// Keeps the points with `dot(normal, point) <= offset`.
struct HalfSpace {
    Vec3 normal;
    double offset = 0;

    double height(Vec3 point) const { return dot(normal, point) - offset; }
    HalfSpace flipped() const { return {-normal, -offset}; }
};

struct Polyhedron {
    static constexpr int uncut = -1;
    struct Face {
        std::vector<Vec3> loop; ///< Anticlockwise, seen from outside.
        Vec3 normal;
        int label = uncut;
    };
    std::vector<Face> faces;

    std::vector<Vec3> corners() const;
    double volume() const;
    bool contains(Vec3 point, double margin) const;
    /// Its least and greatest height above the plane.
    std::pair<double, double> heights(const HalfSpace& plane) const;
    /// The new face gets `label`.
    void clip(const HalfSpace& keep, int label);
};

Polyhedron to_polyhedron(const ConvexHull& hull);
std::vector<Vec3> clipped(const std::vector<Vec3>& loop, const HalfSpace& keep);

} // namespace spall
