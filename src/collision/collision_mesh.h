// A fixed triangle mesh, prepared for collision.
#pragma once

#include "collision/bounds_tree.h"
#include "core/buckets.h"

#include <spall/shape.h>

namespace spall {

class CollisionMesh {
public:
    /// Joins vertices with equal positions, drops triangles with no area, and moves `centre` to the origin.
    CollisionMesh(const TriangleMesh& mesh, Vec3 centre);

    const TriangleMesh& mesh() const { return mesh_; }
    /// Keyed by the triangles' indices in `mesh()`.
    const BoundsTree& tree() const { return tree_; }
    std::array<Vec3, 3> corners(std::uint32_t triangle) const;

    /// Whether the surface falls away around the triangle's farthest edge or corner along `direction`, or rises by no
    /// more than `slope`. If not, that feature lies inside the surface, and nothing can touch it from `direction`.
    bool is_exposed(std::uint32_t triangle, Vec3 direction, double slope) const;
    /// Whether the triangle has a neighbour across its furthest edge along `direction`, and `point` lies beside that
    /// edge and behind the neighbour. What touches the edge from `direction`, with its centre behind both triangles,
    /// has gone through the surface.
    bool screens(std::uint32_t triangle, Vec3 direction, Vec3 point) const;
    /// Whether `point`, which is on the `side` of the triangle's plane, lies beyond a gentle ridge and over its far
    /// slope. It is then on the other side of the surface.
    bool is_over_ridge(std::uint32_t triangle, Vec3 side, Vec3 point) const;
    /// The vertices that an edge joins it to, in rising order.
    std::span<const std::uint32_t> neighbours(std::uint32_t vertex) const { return neighbours_[vertex]; }

private:
    void link_neighbours();

    TriangleMesh mesh_;
    BoundsTree tree_;
    Buckets neighbours_;
};

} // namespace spall
