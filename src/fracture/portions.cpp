#include "fracture/portions.h"

#include "asset/checks.h"
#include "core/algebra.h"
#include "core/text.h"
#include "geometry/booleans.h"
#include "geometry/repair_stages.h"
#include "geometry/triangulate.h"

namespace spall {
namespace {

constexpr double usual_wall = 0.3;
constexpr int least_shards = 12;
/// How far what is taken out of a building's wall reaches past its own faces, in the whole mesh's units. The wall has
/// those faces too, and rounding would leave films of it over them. The three differ for the same reason, and a sheet's
/// is less than the gap that a bond spans.
constexpr double opening_margin = 6e-6, part_margin = 3e-6, sheet_margin = 6e-7;

SurfaceMeasure size_of(const Solid& solid) { return measure(all_triangles(solid, solid.points)); }

/// Where two parts only touch, rounding leaves films.
bool is_substantial(const Solid& solid) {
    const SurfaceMeasure size = size_of(solid);
    return size.volume > 2e-6 * size.area;
}

Solid with_made_faces(Solid solid, FaceRole role) {
    for (Solid::Face& face : solid.faces) face = {face.points, face.vertices, made_surface, role};
    return solid;
}

Solid swollen(Solid solid, double margin) {
    collapse_tiny_edges(solid);
    const std::vector<Vec3> directions = offset_directions(solid);
    for (std::size_t i = 0; i < directions.size(); ++i) solid.points[i] += directions[i] * margin;
    solid.bounds = grown(solid.bounds, 2 * margin);
    return solid;
}

/// From -reach to reach along the z of `pose`.
Mesh prism_of(const std::vector<std::array<double, 2>>& outline, const Pose& pose, double reach) {
    std::vector<Vec3> flat = mapped(outline, [&](const auto& corner) { return Vec3{corner[0], corner[1], 0} / reach; });
    const std::uint32_t count = count_of(flat);
    const auto edges = tabulated(count, [&](std::uint32_t i) { return DirectedEdge{i, (i + 1) % count}; });
    if (sum_of(edges, [&](DirectedEdge edge) { return cross(flat[edge.from], flat[edge.to]).z; }) < 0)
        std::ranges::reverse(flat);
    std::vector<Corners> cap;
    Triangulator().fill(edges, flat, {0, 0, 1}, cap);
    Mesh prism;
    for (const double z : {1.0, -1.0}) {
        for (const Vec3 corner : flat) prism.positions.push_back(pose * (Vec3{corner.x, corner.y, z} * reach));
    }
    for (const auto& [a, b, c] : cap)
        prism.triangles.insert(prism.triangles.end(), {{{a, b, c}}, {{count + c, count + b, count + a}}});
    for (const auto& [a, b] : edges)
        prism.triangles.insert(prism.triangles.end(), {{{b, a, count + a}}, {{b, count + a, count + b}}});
    return prism;
}

/// A web of cracks belongs to one pane, so each connected body gets its own, straight through it.
std::vector<Portion> panes_of(const Portion& glazing) {
    const Solid& solid = glazing.solid;
    const Groups bodies = bodies_of(solid);
    const double area = size_of(solid).area;
    std::vector<Portion> panes;
    for (std::uint32_t body = 0; body < bodies.size(); ++body) {
        const std::vector<TrianglePoints> triangles = triangles_of(solid, bodies[body]);
        const SurfaceMeasure size = measure(triangles);
        if (size.volume < -2e-6 * size.area) return {glazing};
        if (size.volume <= 2e-6 * size.area) continue;
        Portion& pane = panes.emplace_back(Portion{glazing.name, glazing.def, extracted(solid, bodies[body])});
        const auto face_size = [](const TrianglePoints& triangle) { return length_squared(area_normal(triangle)); };
        pane.def.direction = normalized(area_normal(*std::ranges::max_element(triangles, {}, face_size)));
        pane.def.pieces = std::max(int(std::lround(glazing.def.pieces * size.area / area)),
                                   std::min(least_shards, glazing.def.pieces));
        const Vec3 hit = (pane.def.impact.value_or(Vec3{}) - pane.solid.origin) / pane.solid.scale;
        if (!pane.def.impact || !contains(grown(pane.solid.bounds, 0.1), {hit, hit}))
            pane.def.impact = pane.solid.origin;
    }
    return panes;
}

/// Every solid is in the frame of the whole mesh until the end.
class Divider {
public:
    Divider(const Mesh& mesh, const FractureDef& def, std::span<const MeshPart> parts, Solid whole)
        : mesh_(mesh), def_(def), parts_(parts), whole_(std::move(whole)), rest_(def) {
        rest_.pieces = 0;
    }

    Result<Division> run() {
        SPALL_TRY(def_.fill == Fill::building ? divide_building() : divide_by_parts());
        for (std::size_t i = 0; i < def_.cutout.outlines.size(); ++i) SPALL_TRY(cut_out(i));
        std::erase_if(portions_, [](const Portion& portion) { return !is_substantial(portion.solid); });
        if (portions_.empty()) return Error{"the mesh is too thin to be divided"};
        share_pieces();
        Division division{{}, whole_.origin, whole_.scale, repairs_};
        for (Portion& portion : portions_) {
            portion.solid = extracted(portion.solid, tabulated(count_of(portion.solid.faces)));
            const bool has_panes = portion.def.pattern == Pattern::shatter && !portion.name.empty();
            for (Portion& one : has_panes ? panes_of(portion) : std::vector{std::move(portion)}) {
                one.tree = TriangleTree(all_triangles(one.solid, one.solid.points));
                division.portions.push_back(std::move(one));
            }
        }
        return division;
    }

private:
    Result<Solid> solid_of(std::span<const std::uint32_t> triangles, Fill fill, double thickness) {
        Mesh some = mesh_;
        some.triangles = mapped(triangles, [&](std::uint32_t index) { return mesh_.triangles[index]; });
        SPALL_TRY_ASSIGN(RepairedSolid made, make_solid(some, fill, thickness, &mesh_));
        if (fill != Fill::building) add_repairs(made.repairs);
        return reframed(std::move(made.solid), whole_.origin, whole_.scale);
    }

    Result<Solid> solid_of(const MeshPart& part, Fill fill, double thickness) {
        Result<Solid> solid = solid_of(part.triangles, fill, thickness);
        return solid ? std::move(solid) : in_place(part.name, solid.error());
    }

    void add_repairs(const Repairs& more) {
        for (const auto count : {&Repairs::dropped_triangles, &Repairs::stitched_vertices, &Repairs::flipped_triangles,
                                 &Repairs::non_manifold_edges, &Repairs::capped_holes, &Repairs::thickened_sheets,
                                 &Repairs::overlapping_triangles}) {
            repairs_.*count += more.*count;
        }
        repairs_.overlaps_remain = repairs_.overlaps_remain || more.overlaps_remain;
    }

    Status divide_by_parts() {
        std::vector<bool> is_taken(mesh_.triangles.size());
        for (const MeshPart& part : parts_) {
            if (part.triangles.empty()) continue;
            for (const std::uint32_t triangle : part.triangles) is_taken[triangle] = true;
            SPALL_TRY_ASSIGN(Solid solid, solid_of(part, part.fracture.fill, part.fracture.thickness));
            portions_.push_back({part.name, part.fracture, std::move(solid)});
        }
        const auto rest = filtered(tabulated(count_of(is_taken)), [&](std::uint32_t i) { return !is_taken[i]; });
        if (!rest.empty()) {
            SPALL_TRY_ASSIGN(Solid solid, solid_of(rest, def_.fill, def_.thickness));
            portions_.insert(portions_.begin(), {"", rest_, std::move(solid)});
        }
        auto by_volume = tabulated(portions_.size(),
                                   [&](std::size_t i) { return std::pair{-size_of(portions_[i].solid).volume, i}; });
        std::ranges::sort(by_volume);
        for (auto larger = by_volume.begin(); larger != by_volume.end(); ++larger) {
            Solid& solid = portions_[larger->second].solid;
            for (auto smaller = larger + 1; smaller != by_volume.end(); ++smaller) {
                const Solid tool = with_made_faces(portions_[smaller->second].solid, FaceRole::interior);
                SPALL_TRY_ASSIGN(solid, difference_of(std::move(solid), tool));
            }
        }
        return {};
    }

    /// Without its sheets, since a pane belongs in an opening.
    TriangleTree opaque_skin(const Recesses& recesses) const {
        std::vector<bool> is_sheet(mesh_.triangles.size());
        for (const MeshPart& part : parts_) {
            for (const std::uint32_t triangle : part.triangles) is_sheet[triangle] = part.fracture.thickness > 0;
        }
        std::vector<TrianglePoints> faces = recesses.reveals;
        for (std::size_t i = 0; i < is_sheet.size(); ++i) {
            if (is_sheet[i]) continue;
            for (Vec3& point : faces.emplace_back(points_at(mesh_.positions, mesh_.triangles[i].corners)))
                point = (point - whole_.origin) / whole_.scale;
        }
        return TriangleTree(std::move(faces));
    }

    Result<Solid> with_openings(Solid walls, const Mesh& lids, double wall) const {
        if (lids.triangles.empty()) return walls;
        SPALL_TRY_ASSIGN(RepairedSolid plugs, make_solid(lids, Fill::building, opening_depth * wall));
        Solid plug = swollen(reframed(std::move(plugs.solid), whole_.origin, whole_.scale), opening_margin);
        return difference_of(std::move(walls), with_made_faces(std::move(plug), FaceRole::exterior));
    }

    /// A recess that the wall has room for does not make it thicker.
    Result<Solid> hollow_within(const RepairedSolid& block, double wall) const {
        const double deepest = block.recesses.deepest * block.solid.scale;
        if (deepest == 0 || deepest > 0.9 * wall) return hollow_of(block.solid, block.tree, wall);
        SPALL_TRY_ASSIGN(const RepairedSolid plain, make_block(mesh_, false));
        return hollow_of(plain.solid, plain.tree, wall);
    }

    /// The whole skin encloses the building, whatever its parts are made of. Each part then claims the wall behind it.
    Status divide_building() {
        SPALL_TRY_ASSIGN(const RepairedSolid block, make_block(mesh_, true));
        add_repairs(block.repairs);
        const double wall = def_.thickness > 0 ? def_.thickness : usual_wall;
        SPALL_TRY_ASSIGN(const Solid hollow, hollow_within(block, wall));
        SPALL_TRY_ASSIGN(Solid walls, difference_of(block.solid, hollow));
        SPALL_TRY_ASSIGN(
            walls, with_openings(std::move(walls),
                                 lids_over_openings(block.solid, opaque_skin(block.recesses), hollow, wall), wall));
        SPALL_TRY_ASSIGN(portions_, frame_within(hollow, block.solid, rest_));
        for (const Portion& member : portions_)
            frame_pieces_ += member.def.pieces > 0 ? double(member.def.seeds.size()) : 0;
        // Sheets come first, or the wall around a window would claim its opening.
        auto ordered = mapped(parts_, [](const MeshPart& part) { return &part; });
        std::ranges::stable_partition(ordered, [](const MeshPart* part) { return part->fracture.thickness > 0; });
        for (const MeshPart* part : ordered) {
            if (part->triangles.empty()) continue;
            const double sheet = part->fracture.thickness;
            const double depth = sheet > 0 ? std::max(sheet, opening_depth * wall) : claimed_depth * wall;
            SPALL_TRY_ASSIGN(Solid claim, solid_of(*part, Fill::building, depth));
            claim = swollen(std::move(claim), sheet > 0 ? sheet_margin : part_margin);
            SPALL_TRY_ASSIGN(Solid own,
                             sheet > 0 ? solid_of(*part, Fill::building, sheet) : intersection_of(walls, claim));
            SPALL_TRY_ASSIGN(walls, difference_of(std::move(walls), with_made_faces(claim, FaceRole::exterior)));
            FractureDef& def = portions_.emplace_back(Portion{part->name, part->fracture, std::move(own)}).def;
            // A roof's tiles are nailed on. Fused, they would be a shell stronger than concrete.
            if (def.material.kind == MaterialKind::tile && !def.bond_material) def.bond_material = materials::nails;
        }
        portions_.insert(portions_.begin(), {"walls", rest_, std::move(walls)});
        return {};
    }

    Status cut_out(std::size_t index) {
        const Cutout& cutout = def_.cutout;
        const Quat turn = normalized(cutout.pose.rotation);
        const Vec3 axis = turn * Vec3{0, 0, 1};
        const Pose pose{cutout.pose.position + axis * dot(whole_.origin - cutout.pose.position, axis), turn};
        const Mesh prism = prism_of(cutout.outlines[index], pose, 2 * whole_.scale);
        if (range_of(prism.positions, [&](Vec3 point) { return length(point - whole_.origin); }).second >
            100 * whole_.scale)
            return Error{concat("outline ", index, " is far from the model, or far larger")};
        const Result<Solid> punch = tool_for(whole_, prism, FaceRole::interior);
        if (!punch) return in_place(concat("outline ", index), punch.error());
        for (std::size_t i = 0; i < portions_.size() - punched_; ++i) {
            SPALL_TRY_ASSIGN(Solid inside, intersection_of(portions_[i].solid, *punch));
            if (!is_substantial(inside)) continue;
            SPALL_TRY_ASSIGN(portions_[i].solid, difference_of(std::move(portions_[i].solid), *punch));
            const FractureDef& source = portions_[i].def;
            FractureDef whole{
                .pieces = 1, .material = source.material, .grain = source.grain, .interior = source.interior};
            whole.max_hulls = source.max_hulls;
            portions_.push_back({concat("cutout", index), std::move(whole), std::move(inside), {}, axis});
            ++punched_;
        }
        return {};
    }

    void share_pieces() {
        const auto areas = mapped(portions_, [](const Portion& portion) {
            return portion.def.pieces == 0 ? size_of(portion.solid).area : 0;
        });
        const double total = sum_of(areas), shared = std::max(def_.pieces - frame_pieces_, def_.pieces / 2.0);
        for (std::size_t i = 0; i < areas.size(); ++i) {
            FractureDef& def = portions_[i].def;
            const int least = def.pattern == Pattern::shatter && !portions_[i].name.empty() ? least_shards : 1;
            if (def.pieces == 0) def.pieces = std::max(least, int(std::lround(shared * areas[i] / total)));
        }
    }

    const Mesh& mesh_;
    const FractureDef& def_;
    std::span<const MeshPart> parts_;
    Solid whole_;
    FractureDef rest_;
    std::vector<Portion> portions_;
    std::size_t punched_ = 0; ///< The last so many portions are cut-outs.
    double frame_pieces_ = 0; ///< Those of the columns, which do not go by area.
    Repairs repairs_;
};

} // namespace

Result<Solid> tool_for(const Solid& model, const Mesh& mesh, FaceRole role) {
    SPALL_TRY_ASSIGN(RepairedSolid made, make_solid(mesh, Fill::solid, 0));
    return with_made_faces(reframed(std::move(made.solid), model.origin, model.scale), role);
}

Result<Division> divide(const Mesh& mesh, const FractureDef& def, std::span<const MeshPart> parts) {
    if (!parts.empty() || def.fill == Fill::building || !def.cutout.outlines.empty()) {
        SPALL_TRY_ASSIGN(Solid whole, weld(mesh));
        return Divider(mesh, def, parts, std::move(whole)).run();
    }
    SPALL_TRY_ASSIGN(RepairedSolid made, make_solid(mesh, def.fill, def.thickness, &mesh));
    Division division{{}, made.solid.origin, made.solid.scale, made.repairs};
    division.portions.push_back({"", def, std::move(made.solid), std::move(made.tree)});
    return division;
}

} // namespace spall
