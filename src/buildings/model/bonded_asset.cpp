// Cuts a building into bonded pieces, for true loads.
#include "buildings/model/modeller.h"
#include "core/algebra.h"
#include "core/try.h"

#include <spall/builder.h>
#include <spall/town_bodies.h>

namespace spall {
namespace buildings {
namespace {

constexpr double joint_tolerance = 1e-3;
/// A smaller joint is an accident of the cutting. It would be overstressed by the least movement, and hold nothing.
constexpr double least_joint_area = 2e-3;

/// Lumps of the part, and each of its panes; every detail goes with the piece nearest to it.
std::vector<Solids> pieces_of(const Modeller& modeller, std::uint32_t part, bool coursed) {
    const Solids& whole = modeller.intact(part)->solids;
    const auto masonry = [&](const Solid& solid) { return !solid.detail && !modeller.is_glass(solid); };
    if (modeller.building().def().parts[part].anchor || std::ranges::none_of(whole, masonry)) return {whole};
    const double size = modeller.building().def().piece_size;
    std::vector<Solids> pieces = coursed ? modeller.blocks(part, size) : modeller.lumps(part, whole, size);
    if (pieces.size() < 2 && std::ranges::all_of(whole, masonry)) return {whole};
    const std::size_t blocks = pieces.size();
    for (const Solid& solid : whole) {
        if (!solid.detail && modeller.is_glass(solid)) pieces.push_back({solid});
    }
    if (pieces.empty()) return {whole};
    auto middles = mapped(pieces, [](const Solids& piece) { return centre(bounds_of(piece)); });
    // Glazing bars would be cut into the shards of their pane.
    if (coursed && blocks > 0) middles.resize(blocks);
    for (const Solid& solid : whole) {
        if (!solid.detail) continue;
        const Vec3 middle = centre(bounds_of({solid}));
        const auto nearest =
            std::ranges::min_element(middles, {}, [&](Vec3 other) { return length_squared(other - middle); });
        pieces[static_cast<std::size_t>(nearest - middles.begin())].push_back(solid);
    }
    return pieces;
}

/// A bond between blocks of many bricks. Shear opens a stepped crack through them, as each brick turns on its bed (Mann
/// and Müller, 1982). Across the head joints the courses interlock, which doubles the strength in tension (EN
/// 1996-1-1).
Material joint_of(Material mortar, bool is_bed) {
    constexpr double brick_height_over_half_length = 2.0 / 3;
    const double stepping = 1 + mortar.friction * brick_height_over_half_length;
    mortar.shear_strength /= stepping;
    mortar.friction /= stepping;
    if (!is_bed) mortar.tensile_strength *= 2;
    return mortar;
}

Material material_of_piece(const BuildingMaterial& material) {
    Material whole = material.physical;
    // A pane is modelled five times too thick. Pinched in rubble, the real one would snap long before it crushed.
    if (whole.kind == MaterialKind::glass)
        whole.compressive_strength = std::min(whole.compressive_strength, whole.tensile_strength / 5);
    // Masonry has a joint of 10 mm in each course of 75, which gives more than its bricks do.
    constexpr double share = 10.0 / 75;
    if (!material.mortar) return whole;
    whole.youngs_modulus = 1 / ((1 - share) / whole.youngs_modulus + share / material.mortar->youngs_modulus);
    // A block's faces are its joints. With the grip of bare brick, a wall would be stronger for having cracked.
    whole.friction = joint_of(*material.mortar, true).friction;
    return whole;
}

/// Shards are cut from the mesh. Without a glazier's gap around it, they would wedge in their opening like an arch.
BodyDef with_edge_clearance(BodyDef pane) {
    constexpr double clearance = 0.004;
    auto mesh = std::make_shared<Mesh>(*pane.mesh);
    const Vec3 size = extent(bounds_around(mesh->positions));
    const auto scale = [](double side) { return std::max(1 - 2 * clearance / side, 0.9); };
    const double level = scale(length(Vec3{size.x, 0, size.z})), upright = scale(size.y);
    for (Vec3& point : mesh->positions) point = {point.x * level, point.y * upright, point.z * level};
    pane.mesh = std::move(mesh);
    return pane;
}

/// A pane that differs from an earlier one only by rounding takes its shape and its mesh, so that they can share cuts.
BodyDef as_earlier_pane(BodyDef pane, std::vector<BodyDef>& earlier) {
    const auto is_near = [](Vec3 a, Vec3 b) { return length(a - b) < 1e-6; };
    for (const BodyDef& other : earlier) {
        if (!std::ranges::equal(other.mesh->positions, pane.mesh->positions, is_near) ||
            !std::ranges::equal(other.mesh->triangles, pane.mesh->triangles, {}, &Triangle::surface,
                                &Triangle::surface))
            continue;
        pane.shape = other.shape;
        pane.mesh = other.mesh;
        return pane;
    }
    return earlier.emplace_back(std::move(pane));
}

/// Whatever lies on masonry, or under it, is bedded in its mortar. What else meets its side is built in, like a slab.
void lay_in_mortar(Asset& asset, std::span<const BuildingMaterial* const> made_of) {
    for (Bond& bond : asset.bonds) {
        const BuildingMaterial &a = *made_of[bond.a], &b = *made_of[bond.b];
        const BuildingMaterial& masonry = a.mortar ? a : b;
        const bool is_bed = std::abs(bond.patch.normal.y) > 0.7;
        const bool glazed = a.physical.kind == MaterialKind::glass || b.physical.kind == MaterialKind::glass;
        if (!masonry.mortar || glazed || !(is_bed || (a.mortar && b.mortar))) continue;
        const Material joint = joint_of(*masonry.mortar, is_bed);
        bond.material = static_cast<std::uint32_t>(std::ranges::find(asset.materials, joint) - asset.materials.begin());
        if (bond.material == asset.materials.size()) asset.materials.push_back(joint);
    }
}

} // namespace

Result<BondedBuilding> bonded_building(const Modeller& modeller, bool coursed) {
    const BuildingDef& def = modeller.building().def();
    BondedBuilding bonded;
    Builder builder;
    std::vector<BodyDef> panes;
    std::vector<const BuildingMaterial*> made_of;
    for (std::uint32_t part = 0; part < def.parts.size(); ++part) {
        for (Solids& solids : pieces_of(modeller, part, coursed)) {
            BodyDef body = modeller.body(part, solids);
            if (modeller.is_glass(solids[0])) body = as_earlier_pane(with_edge_clearance(std::move(body)), panes);
            const std::uint32_t material = modeller.is_glass(solids[0]) ? solids[0].material : def.parts[part].material;
            builder.add_piece(body.shape, {body.position, {}},
                              {.material = material_of_piece(def.materials[material]),
                               .fixed = def.parts[part].anchor,
                               .name = def.parts[part].key,
                               .mesh = body.mesh});
            made_of.push_back(&def.materials[material]);
            bonded.part_of_piece.push_back(part);
            bonded.solids_of_piece.push_back(std::move(solids));
        }
    }
    builder.auto_bond({.tolerance = joint_tolerance});
    SPALL_TRY_ASSIGN(bonded.asset, builder.build());
    std::erase_if(bonded.asset.bonds, [](const Bond& bond) { return bond.patch.area < least_joint_area; });
    lay_in_mortar(bonded.asset, made_of);
    return bonded;
}

} // namespace buildings

Result<Asset> building_asset(const Building& building) {
    SPALL_TRY_ASSIGN(const auto modeller, buildings::Modeller::create(building));
    SPALL_TRY_ASSIGN(buildings::BondedBuilding bonded, buildings::bonded_building(*modeller));
    SPALL_TRY(buildings::strengthen(bonded.asset));
    return std::move(bonded.asset);
}

} // namespace spall
