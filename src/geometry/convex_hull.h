// Convex hulls with polygonal faces.
#pragma once

#include <spall/math.h>
#include <spall/result.h>

#include <cstdint>
#include <span>
#include <vector>

namespace spall {

struct ConvexHull {
    struct Face {
        Vec3 normal;                ///< Outward, unit.
        double offset;              ///< dot(normal, p) for p on the face.
        std::uint32_t first, count; ///< Its loop in `corners`, anticlockwise seen from outside.
    };
    std::vector<Vec3> vertices;
    std::vector<Face> faces; ///< Coplanar triangles are merged.
    std::vector<std::uint32_t> corners;
};

/// The hull of `points`, or of the `max_vertices` of them that keep most of it; so it never exceeds the true hull.
/// Fails if the points span no volume.
Result<ConvexHull> convex_hull(std::span<const Vec3> points, std::size_t max_vertices = SIZE_MAX);

double volume(const ConvexHull& hull);

} // namespace spall
