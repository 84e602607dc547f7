// Builds the mesh and the mass of each piece.
#pragma once

#include "fracture/fragments.h"

#include <spall/asset.h>

namespace spall {

struct PieceStyle {
    std::shared_ptr<const Appearance> appearance;
    std::uint32_t interior_surface = 0;
    double density = 0;
    bool rough = false; ///< Whether walls need normals of their own at each point.
    std::uint32_t lining_surface = 0;
};

/// Keep one for each thread: it reuses its memory from piece to piece.
class PieceMesher {
public:
    PieceMesher(const Solid& solid, const Cut& cut, const Partition& partition, const PieceStyle& style);

    /// Everything but the shape and the grain.
    Piece build(std::uint32_t piece);

private:
    /// What makes a vertex differ from others at its point: the source's vertices that it mixes, or its wall.
    struct Variant {
        Corners key;
        std::uint32_t point, older;
    };

    /// The vertex, and whether it is new and still needs its attributes.
    std::pair<std::uint32_t, bool> vertex_for(std::uint32_t point, const Corners& key);
    void add_polygon(const Cut::Polygon& polygon);
    void add_wall(std::uint32_t element);
    void add_triangle(const Corners& vertices, std::uint32_t surface, FaceRole role);

    const Solid& solid_;
    const Cut& cut_;
    const Partition& partition_;
    const PieceStyle& style_;
    Mesh mesh_;
    std::vector<Variant> variants_;     ///< One for each vertex of `mesh_`.
    std::vector<std::uint32_t> newest_; ///< For each point of the cut.
};

} // namespace spall
