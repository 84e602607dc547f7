#include "geometry/repair.h"

#include "core/text.h"
#include "geometry/weld.h"

namespace spall {

std::string describe(const Repairs& repairs) {
    std::string text;
    const auto add = [&](const char* verb, int count, const char* one, const char* many) {
        if (count > 0) text += concat(text.empty() ? "" : ", ", verb, " ", count, " ", count == 1 ? one : many);
    };
    add("dropped", repairs.dropped_triangles, "duplicate or empty triangle", "duplicate or empty triangles");
    add("stitched", repairs.stitched_vertices, "vertex", "vertices");
    add("flipped", repairs.flipped_triangles, "triangle", "triangles");
    add("untangled", repairs.non_manifold_edges, "non-manifold edge", "non-manifold edges");
    add("capped", repairs.capped_holes, "hole", "holes");
    add("thickened", repairs.thickened_sheets, "sheet", "sheets");
    add("trimmed", repairs.overlapping_triangles, "overlapping triangle", "overlapping triangles");
    add("attached", repairs.attached_parts, "separate part", "separate parts");
    return text;
}

Result<RepairedSolid> make_solid(const Mesh& mesh, Fill, double) {
    Result<Solid> solid = weld(mesh);
    if (!solid) return solid.error();
    const Groups edges = half_edges_by_edge(*solid);
    for (std::uint32_t edge = 0; edge < edges.size(); ++edge) {
        int balance = 0;
        for (const std::uint32_t half : edges[edge]) {
            balance +=
                int(solid->start_of(half) < solid->end_of(half)) - int(solid->start_of(half) > solid->end_of(half));
        }
        if (balance != 0) return Error{concat("the mesh is open at triangle ", edges[edge][0] / 3)};
    }
    TriangleTree tree = make_tree(*solid);
    return RepairedSolid{*std::move(solid), std::move(tree), {}};
}

} // namespace spall
