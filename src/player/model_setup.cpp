#include "player/model_setup.h"

#include "asset/asset_edits.h"
#include "buildings/model/modeller.h"
#include "core/algebra.h"
#include "core/try.h"
#include "geometry/mass_properties.h"
#include "geometry/shape_mesh.h"
#include "player/model_parts.h"
#include "player/surface_scaling.h"

#include <map>

namespace spall {
namespace {

void scale_points(std::vector<Vec3>& points, double factor) {
    for (Vec3& point : points) point *= factor;
}

struct ShapeScaler {
    double factor;

    void operator()(Box& box) const { box.size *= factor; }
    void operator()(Sphere& sphere) const { sphere.radius *= factor; }
    void operator()(Capsule& capsule) const { capsule = {capsule.radius * factor, capsule.length * factor}; }
    void operator()(Hull& hull) const { scale_points(hull.points, factor); }
    void operator()(TriangleMesh& mesh) const { scale_points(mesh.positions, factor); }
    void operator()(Plane& /*plane*/) const {}
    void operator()(Compound& compound) const {
        for (auto& part : compound.parts) {
            part.pose.position *= factor;
            std::visit(*this, part.shape);
        }
    }
};

void scale_asset(Asset& asset, double factor) {
    const double area = factor * factor, volume = area * factor;
    std::map<std::shared_ptr<const Appearance>, std::shared_ptr<const Appearance>> appearances;
    for (Piece& piece : asset.pieces) {
        std::visit(ShapeScaler{factor}, piece.shape);
        piece.pose.position *= factor;
        if (piece.mass)
            piece.mass = {piece.mass->mass * volume, piece.mass->centre * factor,
                          piece.mass->inertia * (volume * area)};
        if (!piece.mesh) continue;
        Mesh mesh = *piece.mesh;
        scale_points(mesh.positions, factor);
        auto& shared = appearances[mesh.appearance];
        if (!shared) shared = with_scaled_thickness(mesh.appearance, factor);
        mesh.appearance = shared;
        piece.mesh = std::make_shared<const Mesh>(std::move(mesh));
    }
    for (Bond& bond : asset.bonds) {
        Patch& patch = bond.patch;
        patch = {patch.area * area, patch.centroid * factor, patch.normal, patch.second_moment * (area * area)};
    }
}

void replace_materials(Asset& asset, const Material& material) {
    for (Piece& piece : asset.pieces) {
        const double ratio = material.density / asset.materials[piece.material].density;
        if (piece.mass) piece.mass = {piece.mass->mass * ratio, piece.mass->centre, piece.mass->inertia * ratio};
        piece.material = 0;
    }
    for (Bond& bond : asset.bonds) bond.material.reset();
    asset.materials = {material};
}

void scale_points(FractureDef& def, double factor) {
    if (def.impact) *def.impact *= factor;
    if (def.slice) def.slice->point *= factor;
    scale_points(def.seeds, factor);
    def.cutout.pose.position *= factor;
    for (auto& outline : def.cutout.outlines) {
        for (auto& corner : outline) corner = {corner[0] * factor, corner[1] * factor};
    }
}

/// Its loads are found as it stands on the ground, wherever the file has it.
Result<std::shared_ptr<const Asset>> made_to_stand(const Asset& building) {
    Asset founded = *fixed_at_base(building, {});
    const double lowest = range_of(founded.pieces, [](const Piece& piece) {
                              return piece.pose.position.y + bounds_around(piece.mesh->positions).low.y;
                          }).first;
    const Vec3 first = founded.pieces[0].pose.position;
    Asset standing = shifted(founded, -Vec3{first.x, lowest, first.z});
    SPALL_TRY(buildings::strengthen(standing));
    founded.materials = std::move(standing.materials);
    for (std::size_t i = 0; i < founded.bonds.size(); ++i) founded.bonds[i].material = standing.bonds[i].material;
    return std::make_shared<const Asset>(std::move(founded));
}

} // namespace

FractureDef suited_to(const Material& material) {
    FractureDef def{.pieces = 0, .material = material};
    switch (material.kind) {
    case MaterialKind::glass:
        return {.pieces = 0, .material = material, .pattern = Pattern::shatter, .thickness = 0.01};
    case MaterialKind::brick:
    case MaterialKind::tile: def.pattern = Pattern::bricks; break;
    case MaterialKind::wood: def.pattern = Pattern::planks; break;
    default: break;
    }
    return def;
}

double longest_side(const Model& model) { return std::max(0.0, largest(extent(bounds_around(model.mesh.positions)))); }

Mesh resized(Mesh mesh, double factor) {
    scale_points(mesh.positions, factor);
    mesh.appearance = with_scaled_thickness(mesh.appearance, factor);
    return mesh;
}

Result<std::shared_ptr<const Asset>> make_asset(const Model& model, const ModelSetup& setup) {
    const double side = longest_side(model);
    if (side == 0 && (setup.size || !model.asset))
        return Error{"the model has no size: its vertices are all in one place"};
    const double factor = setup.size ? *setup.size / side : 1;
    if (model.asset) {
        if (factor == 1 && !setup.material) return model.asset;
        Asset asset = *model.asset;
        if (factor != 1) scale_asset(asset, factor);
        if (setup.material) replace_materials(asset, *setup.material);
        return std::make_shared<const Asset>(std::move(asset));
    }

    FractureDef def = setup.fracture;
    def.material = setup.material.value_or(def.material);
    scale_points(def, factor);
    std::vector<MeshPart> parts = parts_of(model, setup.parts);
    for (MeshPart& part : parts) scale_points(part.fracture, factor);
    Mesh scaled_mesh;
    if (factor != 1) scaled_mesh = resized(model.mesh, factor);
    SPALL_TRY_ASSIGN(auto asset, fracture(factor != 1 ? scaled_mesh : model.mesh, def, parts));
    if (def.fill == Fill::building) return made_to_stand(asset);
    return std::make_shared<const Asset>(std::move(asset));
}

std::shared_ptr<const Asset> fixed_at_base(Asset asset, Quat rotation) {
    std::vector<double> bottoms;
    Bounds all;
    for (const Piece& piece : asset.pieces) {
        const Bounds bounds = bounds_around(shape_mesh(piece.shape).positions,
                                            [&](Vec3 point) { return rotation * (piece.pose * point); });
        bottoms.push_back(bounds.low.y);
        all = merged(all, bounds);
    }
    // Real bases are never quite flat.
    const double base = all.low.y + 0.02 * extent(all).y;
    for (std::size_t i = 0; i < bottoms.size(); ++i) asset.pieces[i].fixed |= bottoms[i] <= base;
    return std::make_shared<const Asset>(std::move(asset));
}

std::string_view why_idle(std::string_view key, bool is_fractured, const FractureDef& def) {
    const auto among = [&](std::initializer_list<std::string_view> keys) { return std::ranges::count(keys, key) > 0; };
    const bool lays_out_cells = among({"pieces", "pattern", "impact", "direction"});
    const bool shapes_chunks = among({"branching", "smallest_chunk", "seam_strength"});
    if (is_fractured) {
        const bool cuts = lays_out_cells || shapes_chunks ||
                          among({"seed", "grain", "seeds", "slice", "hierarchy", "depth", "fill", "thickness",
                                 "interior", "roughness", "max_hulls", "materials", "unit", "bond_material", "cutout",
                                 "detail", "chips", "frame"});
        return cuts ? "the model is already fractured, so it is not cut again" : "";
    }
    if (def.slice && (lays_out_cells || key == "seeds")) return "the slice takes the place of a pattern";
    if (!def.seeds.empty() && lays_out_cells) return "the seeds take the place of a pattern";
    const bool has_courses = def.pattern == Pattern::bricks || def.pattern == Pattern::planks;
    if (key == "unit" && !has_courses) return "only bricks and planks have one";
    if (key == "pieces" && has_courses && def.unit && def.fill != Fill::building)
        return "the unit decides how many there are";
    if (key == "frame" && def.fill != Fill::building) return "only a model that is filled as a building has one";
    const bool follows_direction = def.pattern == Pattern::directional || def.pattern == Pattern::shatter;
    if (key == "direction" && !follows_direction) return "only the directional and shatter patterns follow it";
    if (key == "impact" && !follows_direction && def.pattern != Pattern::radial)
        return "only the radial, directional and shatter patterns centre on it";
    return shapes_chunks && def.hierarchy.depth == 0 ? "there are no chunks without a depth" : "";
}

Result<MassProperties> piece_mass(const Asset& asset, const Piece& piece) {
    SPALL_TRY_ASSIGN(const auto own,
                     piece.mass ? *piece.mass : mass_properties(piece.shape, asset.materials[piece.material].density));
    return transformed(own, piece.pose);
}

} // namespace spall
