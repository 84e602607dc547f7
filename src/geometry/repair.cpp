#include "geometry/repair.h"

#include "core/text.h"
#include "core/try.h"
#include "geometry/repair_stages.h"

namespace spall {
namespace {

/// A share of the diagonal, below which a wall's volume would not survive rounding to floats.
constexpr double least_thickness = 1e-5;

Result<RepairedSolid> repaired(const Mesh& mesh, Fill fill, double thickness, const Mesh* model, bool is_building) {
    SPALL_TRY_ASSIGN(Solid solid, weld(mesh));
    Repairs repairs;
    stitch(solid, repairs);
    if (is_building) split_at_t_junctions(solid);
    SPALL_TRY(check_thickness(thickness, solid.diagonal() * solid.scale));
    const auto capped =
        close_shells(solid, find_shells(solid, repairs), fill, thickness / solid.scale, is_building, repairs);
    Recesses recesses = model != nullptr && !capped.empty() ? sink_lids(solid, capped, *model) : Recesses{};
    TriangleTree tree = unite(solid, repairs);
    const SurfaceMeasure size = measure(tree.triangles());
    if (!(size.volume > 1e-7 * size.area + 1e-14))
        return Error{"the mesh has no area: its triangles are lines or points"};
    return RepairedSolid{std::move(solid), std::move(tree), repairs, std::move(recesses)};
}

} // namespace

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
    if (repairs.overlaps_remain)
        text += concat(text.empty() ? "" : ", ", "left overlaps that were too dense to remove");
    return text;
}

Status check_thickness(double thickness, double diagonal) {
    if (thickness == 0 || thickness >= least_thickness * diagonal) return {};
    return Error{concat("the thickness must be at least ", least_thickness * diagonal, " for a mesh of this size")};
}

Result<RepairedSolid> make_solid(const Mesh& mesh, Fill fill, double thickness, const Mesh* model) {
    return repaired(mesh, fill, thickness, model, false);
}

Result<RepairedSolid> make_block(const Mesh& skin, bool has_recesses) {
    return repaired(skin, Fill::automatic, 0, has_recesses ? &skin : nullptr, true);
}

} // namespace spall
