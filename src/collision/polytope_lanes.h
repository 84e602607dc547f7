// The tests of separating axes, four faces or edges at a time. Each lane stands alone, so any width gives the same
// bits.
#pragma once

#include "collision/convex_pair.h"

namespace spall {

using FaceGaps = std::array<float, 2 * max_polytope_vertices>;
using EdgeList = std::array<std::uint16_t, 3 * max_polytope_vertices>;

/// How far `other`, at `placement`, lies beyond each of the faces of `own`.
void find_face_gaps(const PolytopeView& own, const PolytopeView& other, const RelativePose& placement, FaceGaps& gaps);

/// The edges of `own` that could give an axis with a gap above `floor`, were `other` only a ball inside itself.
std::span<const std::uint16_t> promising_edges(const PolytopeView& own, const PolytopeView& other,
                                               const RelativePose& placement, float floor, EdgeList& list);

/// An edge of B, in A's frame.
struct PlacedEdge {
    Vec3f start, step, left, right;

    PlacedEdge(const PolytopeView& b, const RelativePose& placement, std::size_t index) {
        const Polytope::Edge& edge = b.edges[index];
        start = placement * b.vertices[edge.from];
        step = placement.axes * (b.vertices[edge.to] - b.vertices[edge.from]);
        left = placement.axes * b.normal(edge.left);
        right = placement.axes * b.normal(edge.right);
    }
};

/// Some of A's edges.
class EdgeLanes {
public:
    EdgeLanes(const PolytopeView& a, std::span<const std::uint16_t> edges);

    /// Those whose arcs cross that of `b` on the Gauss map, with a gap above `floor`.
    std::span<const std::uint16_t> parted_from(const PlacedEdge& b, float floor, EdgeList& list) const;

    using Four = std::array<std::array<float, 4>, 3>; ///< Vectors, by component.

private:
    struct Block {
        Four start, step, left, right;
    };

    std::span<const std::uint16_t> edges_;
    alignas(16) std::array<Block, std::tuple_size_v<EdgeList> / 4> blocks_;
};

} // namespace spall
