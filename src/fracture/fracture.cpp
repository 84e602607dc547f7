#include <spall/fracture.h>

#include "asset/asset_edits.h"
#include "asset/checks.h"
#include "core/algebra.h"
#include "core/assert.h"
#include "core/parallel.h"
#include "core/text.h"
#include "fracture/piece_mesh.h"
#include "fracture/stages.h"
#include "geometry/repair.h"

namespace spall {
namespace {

constexpr int max_cells = 1'000'000;
/// How far from the model a seed or a hit may lie, in units of about half its size.
constexpr double max_distance = 1000;

bool is_direction(Vec3 v) { return is_finite(v) && length_squared(v) > 0 && std::isfinite(length_squared(v)); }
bool is_length(double value) { return value >= 0 && std::isfinite(value); }

Status check_cutout(const Cutout& cutout) {
    SPALL_TRY(first_failure({check_pose({{}, cutout.pose.rotation}),
                             check_vector("the cut-out's position", cutout.pose.position, 1e12),
                             check_range("the number of outlines", double(cutout.outlines.size()), 0, 1000)}));
    for (std::size_t i = 0; i < cutout.outlines.size(); ++i) {
        const auto& outline = cutout.outlines[i];
        SPALL_TRY(check_range(concat("the number of corners of outline ", i), double(outline.size()), 3, 10'000));
        for (const auto& [x, y] : outline) SPALL_TRY(check_vector(concat("a corner of outline ", i), {x, y, 0}, 1e12));
    }
    return {};
}

Status check_set_up(const FractureDef& def) {
    const BuildingFrame& frame = def.frame;
    const UnitSize unit = def.unit.value_or(UnitSize{});
    double cells = def.pieces;
    for (const Detail& detail : def.detail) {
        if (!detail.zone.contains || detail.pieces < 1) return Error{"a detail needs a zone, and at least one piece"};
        cells += detail.pieces;
    }
    return first_failure({check_range("the number of pieces with those of the detail", cells, 0, max_cells),
                          check_positive("the unit's height", unit.height, 1e12),
                          check_range("the unit's length", unit.length, unit.height, 100 * unit.height),
                          def.bond_material ? check_material(*def.bond_material) : Status{}, check_cutout(def.cutout),
                          check_range("chips", def.chips, 0, 8),
                          check_range("storey_height", frame.storey_height, 0.1, 1000),
                          check_range("floor_thickness", frame.floor_thickness, 0.001, frame.storey_height / 2),
                          check_range("span", frame.span, 0.1, 1000),
                          check_range("column_width", frame.column_width, 0.001, frame.span / 2),
                          check_range("partition_thickness", frame.partition_thickness, 0, frame.span / 2),
                          check_material(frame.material)});
}

Status check(const FractureDef& def, int least_pieces) {
    if (def.pieces < least_pieces || def.pieces > max_cells) {
        return Error{concat("the number of pieces must be 1 to ", max_cells, ", not ", def.pieces)};
    }
    if (def.seeds.size() > max_cells) return Error{concat("there are more than ", max_cells, " seeds")};
    SPALL_TRY(check_material(def.material));
    if (!is_direction(def.direction)) return Error{"the direction must be finite and not zero"};
    if (def.grain != Vec3{} && !is_direction(def.grain)) return Error{"the grain must be finite"};
    if (def.slice && !(is_direction(def.slice->normal) && is_finite(def.slice->point))) {
        return Error{"the slicing plane needs a finite point and a normal that is not zero"};
    }
    if (!is_length(def.thickness)) return Error{"the thickness must be finite and not negative"};
    if (!is_length(def.roughness)) return Error{"the roughness must be finite and not negative"};
    if (def.max_hulls < 1 || def.max_hulls > 256) return Error{"the number of hulls for a piece must be 1 to 256"};
    const Hierarchy& hierarchy = def.hierarchy;
    if (hierarchy.depth < 0 || hierarchy.depth > 16) return Error{"the hierarchy's depth must be 0 to 16"};
    if (hierarchy.branching < 2) return Error{"the hierarchy's branching must be at least 2"};
    if (!is_length(hierarchy.smallest_chunk)) return Error{"the smallest chunk must be finite and not negative"};
    if (!(hierarchy.seam_strength > 0 && hierarchy.seam_strength <= 1)) {
        return Error{"the seam strength must be above 0 and at most 1"};
    }
    return check_set_up(def);
}

Status check_parts(const Mesh& mesh, std::span<const MeshPart> parts) {
    SPALL_TRY(check_range("the number of parts", double(parts.size()), 0, 256));
    for (const MeshPart& part : parts) {
        Status status = part.name.empty() ? Error{"it needs a name"} : check(part.fracture, 0);
        if (part.fracture.fill == Fill::building) status = Error{"only the whole model can be filled as a building"};
        if (!part.triangles.empty() && std::ranges::max(part.triangles) >= mesh.triangles.size())
            status = Error{concat("it has a triangle past the mesh's ", mesh.triangles.size())};
        if (!status) return in_place(concat("part ", &part - parts.data(), " (", part.name, ")"), status.error());
    }
    return {};
}

Status check_points(const FractureDef& def, const Solid& solid) {
    const auto is_near = [&](Vec3 point) { return length(point - solid.origin) < max_distance * solid.scale; };
    if (def.impact && !is_near(*def.impact)) return Error{"the impact is not finite, or is far from the model"};
    for (std::size_t i = 0; i < def.seeds.size(); ++i) {
        if (!is_near(def.seeds[i])) return Error{concat("seed ", i, " is not finite, or is far from the model")};
    }
    return {};
}

Surface default_interior(MaterialKind kind) {
    Surface surface{.name = "interior", .base_colour = {0.42F, 0.40F, 0.37F, 1}};
    switch (kind) {
    case MaterialKind::brick:
    case MaterialKind::tile: surface.base_colour = {0.50F, 0.17F, 0.09F, 1}; break;
    case MaterialKind::wood: surface.base_colour = {0.66F, 0.47F, 0.25F, 1}; break;
    case MaterialKind::ceramic: surface.base_colour = {0.80F, 0.75F, 0.66F, 1}; break;
    case MaterialKind::metal: return {"interior", {0.56F, 0.57F, 0.58F, 1}, 1, 0.55F};
    case MaterialKind::glass: return {"interior", {0.45F, 0.72F, 0.64F, 1}, 0, 0.15F};
    case MaterialKind::ice: return {"interior", {0.72F, 0.86F, 0.95F, 1}, 0, 0.25F};
    default: break;
    }
    return surface;
}

/// One for each portion. They share an appearance.
Result<std::vector<PieceStyle>> styles_for(const Mesh& mesh, const Division& division, bool has_lining) {
    auto appearance = std::make_shared<Appearance>(mesh.appearance ? *mesh.appearance : Appearance{});
    std::vector<Surface>& surfaces = appearance->surfaces;
    const std::size_t own_surfaces = surfaces.size();
    if (surfaces.empty()) surfaces.push_back({.name = "exterior"});
    if (has_lining) surfaces.push_back({.name = "lining", .base_colour = {0.6F, 0.58F, 0.54F, 1}});
    const std::uint32_t lining = count_of(surfaces) - 1;
    const auto broken = std::ranges::find(mesh.triangles, FaceRole::interior, &Triangle::role);

    std::vector<PieceStyle> styles;
    for (const Portion& portion : division.portions) {
        const FractureDef& def = portion.def;
        styles.push_back({appearance, count_of(surfaces), def.material.density, def.roughness > 0, lining});
        const Surface interior = def.interior.value_or(default_interior(def.material.kind));
        for (const int image : {interior.base_colour_image, interior.normal_image, interior.metallic_roughness_image}) {
            if (image < static_cast<int>(appearance->images.size())) continue;
            return Error{concat("the interior uses image ", image, ", but the mesh has ", appearance->images.size())};
        }
        const auto alike = std::ranges::find_if(division.portions, [&](const Portion& other) {
            return &other == &portion ||
                   (!def.interior && !other.def.interior && other.def.material.kind == def.material.kind);
        });
        if (&*alike != &portion) {
            styles.back().interior_surface = styles[alike - division.portions.begin()].interior_surface;
        } else if (own_surfaces > 0 && !def.interior && broken != mesh.triangles.end()) {
            // A piece that breaks again keeps the interior that it has.
            styles.back().interior_surface = broken->surface;
        } else {
            surfaces.push_back(interior);
        }
        // Timber is left bare.
        if (has_lining && def.material.kind == MaterialKind::wood)
            styles.back().lining_surface = styles.back().interior_surface;
    }
    for (PieceStyle& style : styles) style.appearance = surfaces.size() == own_surfaces ? mesh.appearance : appearance;
    return styles;
}

std::optional<Material> bond_material_of(const FractureDef& def) {
    if (def.bond_material || !is_coursed(def)) return def.bond_material;
    const MaterialKind kind = def.material.kind;
    if (def.pattern == Pattern::planks)
        return kind == MaterialKind::wood ? std::optional(materials::nails) : std::nullopt;
    return kind == MaterialKind::brick || kind == MaterialKind::stone ? std::optional(materials::mortar) : std::nullopt;
}

Shape shape_of(std::vector<Hull> hulls) {
    if (hulls.size() == 1) return std::move(hulls[0]);
    Compound compound;
    for (Hull& hull : hulls) compound.parts.push_back({std::move(hull), {}});
    return compound;
}

void place_patch(Patch& patch, Vec3 origin, double scale) {
    patch.area *= square(scale);
    patch.centroid = origin + patch.centroid * scale;
    patch.second_moment = patch.second_moment * square(square(scale));
}

/// Gathers the pieces of a division's portions. Until it finishes, the bonds are in the frame that those share.
class Assembly {
public:
    Assembly(Division& division, const FractureDef& def) : division_(division), def_(def) {}

    /// `reached` hears of the share of this portion's work that is done.
    Status add(const Portion& portion, const PieceStyle& style, std::span<const Vec3> detail,
               const std::function<void(double)>& reached) {
        const auto& [name, def, solid, tree, way_out] = portion;
        SPALL_TRY(check_points(def, solid));
        SPALL_TRY_ASSIGN(CellLayout layout,
                         is_coursed(def) ? lay_courses(solid, tree, def, detail) : lay_out_cells(solid, tree, def));
        for (const Vec3 seed : detail) layout.seeds.push_back(layout.in_cell_space(seed));
        CutPortion& made = cuts_.emplace_back(CutPortion{cut_solid(solid, layout),
                                                         {},
                                                         count_of(asset_.pieces),
                                                         (solid.origin - division_.origin) / division_.scale,
                                                         solid.scale / division_.scale,
                                                         way_out});
        made.partition = find_pieces(made.cut);
        reached(0.375);
        const std::uint32_t material = material_index(asset_, def.material);
        const std::optional<Material> given = bond_material_of(def);
        const auto joint = given ? std::optional(material_index(asset_, *given)) : std::nullopt;
        for (Bond bond : bond_across_walls(made.cut, made.partition)) {
            place_patch(bond.patch, made.offset, made.scale);
            asset_.bonds.push_back({made.first_piece + bond.a, made.first_piece + bond.b, bond.patch, joint});
        }
        for (auto& hulls : make_hulls(made.cut, made.partition, def.max_hulls, def_.tasks)) {
            hulls_.push_back(std::move(hulls));
            joints_.push_back(joint);
            defs_.push_back(&portion.def);
        }
        if (def.roughness > 0)
            roughen(made.cut, made.partition, tree, std::max(def.roughness / solid.scale, 1e-9), def.seed);
        reached(0.75);
        add_pieces(portion, made, style, material);
        return {};
    }

    Asset finish() {
        for (Bond& bond : bond_across_portions(cuts_)) {
            bond.material = joints_[bond.a] ? joints_[bond.a] : joints_[bond.b];
            asset_.bonds.push_back(bond);
        }
        division_.repairs.attached_parts = attach_loose_parts(cuts_, asset_.bonds);
        for (Bond& bond : asset_.bonds) place_patch(bond.patch, division_.origin, division_.scale);
        separate_portions(asset_, cuts_, hulls_);
        for (std::uint32_t piece = 0; piece < defs_.size(); ++piece) {
            if (defs_[piece]->chips > 0) chip_piece(asset_, hulls_, piece, *defs_[piece]);
        }
        if (def_.hierarchy.depth > 0) group_into_chunks(asset_, def_.hierarchy);
        for (std::size_t i = 0; i < hulls_.size(); ++i) {
            Piece& piece = asset_.pieces[i];
            piece.shape = shape_of(std::move(hulls_[i]));
            if (!piece.name.empty() || def_.hierarchy.depth > 0) piece.name += concat("piece", i);
        }
        return std::move(asset_);
    }

private:
    void add_pieces(const Portion& portion, const CutPortion& made, const PieceStyle& style, std::uint32_t material) {
        const Solid& solid = portion.solid;
        const Vec3 grain = grain_of(solid, portion.def);
        const bool along_each = grain == Vec3{} && portion.def.pattern == Pattern::planks;
        asset_.pieces.resize(hulls_.size());
        std::vector<std::optional<PieceMesher>> meshers(worker_count(def_.tasks));
        parallel_for(def_.tasks, made.partition.pieces.size(), 4, [&](std::size_t begin, std::size_t end, int worker) {
            if (!meshers[worker]) meshers[worker].emplace(solid, made.cut, made.partition, style);
            for (auto index = static_cast<std::uint32_t>(begin); index < end; ++index) {
                Piece& piece = asset_.pieces[made.first_piece + index] = meshers[worker]->build(index);
                for (Hull& hull : hulls_[made.first_piece + index]) {
                    for (Vec3& point : hull.points) point = point * solid.scale + (solid.origin - piece.pose.position);
                }
                piece.material = material;
                piece.grain =
                    along_each ? Mat3::identity()[largest_axis(extent(bounds_around(piece.mesh->positions)))] : grain;
                if (!portion.name.empty()) piece.name = portion.name + '/';
            }
        });
    }

    Division& division_;
    const FractureDef& def_;
    Asset asset_;
    std::vector<CutPortion> cuts_;
    // For each piece.
    std::vector<std::vector<Hull>> hulls_;
    std::vector<std::optional<std::uint32_t>> joints_;
    std::vector<const FractureDef*> defs_;
};

} // namespace

Result<Asset> fracture(const Mesh& mesh, const FractureDef& def) { return fracture(mesh, def, {}); }

Result<Asset> fracture(const Mesh& mesh, const FractureDef& def, std::span<const MeshPart> parts) {
    const auto reached = [&](double share) {
        if (def.progress) def.progress(share);
    };
    SPALL_TRY(first_failure({check(def, 1), check_parts(mesh, parts)}));
    reached(0);
    SPALL_TRY_ASSIGN(Division division, divide(mesh, def, parts));
    SPALL_TRY_ASSIGN(const auto styles, styles_for(mesh, division, def.fill == Fill::building));
    const std::vector<std::vector<Vec3>> detail = detail_seeds(division, def);
    reached(0.2);

    Assembly assembly(division, def);
    for (std::size_t i = 0; i < styles.size(); ++i) {
        const auto advanced = [&](double share) { reached(0.2 + 0.8 * (double(i) + share) / double(styles.size())); };
        SPALL_TRY(assembly.add(division.portions[i], styles[i], detail[i], advanced));
    }
    Asset asset = assembly.finish();
    if (def.repairs != nullptr) *def.repairs = division.repairs;
    reached(1);
    return asset;
}

} // namespace spall
