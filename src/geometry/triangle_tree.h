// A tree of boxes over triangles, for the searches that repair and fracture make.
#pragma once

#include "geometry/indexing.h"

#include <optional>

namespace spall {

using TrianglePoints = std::array<Vec3, 3>;

/// Its length is twice the area.
inline Vec3 area_normal(const TrianglePoints& t) { return cross(t[1] - t[0], t[2] - t[0]); }
inline Vec3 centroid(const TrianglePoints& t) { return (t[0] + t[1] + t[2]) / 3.0; }
inline TrianglePoints points_at(std::span<const Vec3> points, const Corners& corners) {
    return {points[corners[0]], points[corners[1]], points[corners[2]]};
}

Vec3 nearest_on_triangle(const TrianglePoints& triangle, Vec3 point);

/// Coordinates should be of the order of 1.
class TriangleTree {
public:
    struct Hit {
        double distance;
        std::uint32_t triangle;
        bool leaves; ///< The ray passes from the triangle's back to its front.
    };
    struct Nearest {
        Vec3 point;
        double distance;
        std::uint32_t triangle;
    };
    /// A group for each triangle, and for each node whose triangles all share one.
    struct Grouping {
        std::vector<std::uint32_t> of_triangle, of_node;
    };

    TriangleTree() = default;
    explicit TriangleTree(std::vector<TrianglePoints> triangles);

    const std::vector<TrianglePoints>& triangles() const { return triangles_; }
    /// Swaps in the same triangles, moved by no more than 3e-7.
    void nudge(std::vector<TrianglePoints> triangles) { triangles_ = std::move(triangles); }
    /// Replaces `hits` with all that the ray crosses, nearest first.
    void cast(Vec3 origin, Vec3 direction, std::vector<Hit>& hits) const;
    /// How many times a closed surface winds round `point`.
    int winding_at(Vec3 point) const;
    /// With a grouping, ignores the triangles of group `ignored`.
    std::optional<Nearest> nearest(Vec3 point, double reach = unlimited, const Grouping* grouping = nullptr,
                                   std::uint32_t ignored = no_index) const;
    Grouping grouped(std::vector<std::uint32_t> group_of_triangle) const;
    /// Calls `visit(context, a, b)` once for each pair of triangles whose boxes overlap.
    void visit_close_pairs(void (*visit)(void*, std::uint32_t, std::uint32_t), void* context) const;

private:
    /// The first child follows its parent. A leaf holds one triangle.
    struct Node {
        Vec3f low, high;
        std::uint32_t second_child; ///< 0 in a leaf.
        std::uint32_t triangle;
    };
    void build(std::span<const std::uint64_t> keys);

    std::vector<TrianglePoints> triangles_;
    std::vector<Node> nodes_;
};

} // namespace spall
