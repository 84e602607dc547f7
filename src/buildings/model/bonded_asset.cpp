// Cuts a building into bonded pieces, for true loads.
#include "buildings/model/modeller.h"
#include "core/algebra.h"
#include "core/try.h"

#include <spall/builder.h>
#include <spall/town_bodies.h>

namespace spall {
namespace buildings {
namespace {

constexpr double piece_size = 1.5;
constexpr double joint_tolerance = 1e-3;
/// A smaller joint is an accident of the cutting. It would be overstressed by the least movement, and hold nothing.
constexpr double least_joint_area = 2e-3;

/// Lumps of the part, and each of its panes; every detail goes with the piece nearest to it.
std::vector<Solids> pieces_of(const Modeller& modeller, std::uint32_t part) {
    const Solids& whole = modeller.intact(part)->solids;
    const auto masonry = [&](const Solid& solid) { return !solid.detail && !modeller.is_glass(solid); };
    if (modeller.building().def().parts[part].anchor || std::ranges::none_of(whole, masonry)) return {whole};
    std::vector<Solids> pieces = modeller.lumps(part, whole, piece_size);
    if (pieces.size() < 2 && std::ranges::all_of(whole, masonry)) return {whole};
    for (const Solid& solid : whole) {
        if (!solid.detail && modeller.is_glass(solid)) pieces.push_back({solid});
    }
    if (pieces.empty()) return {whole};
    const auto middles = mapped(pieces, [](const Solids& piece) { return centre(bounds_of(piece)); });
    for (const Solid& solid : whole) {
        if (!solid.detail) continue;
        const Vec3 middle = centre(bounds_of({solid}));
        const auto nearest =
            std::ranges::min_element(middles, {}, [&](Vec3 other) { return length_squared(other - middle); });
        pieces[static_cast<std::size_t>(nearest - middles.begin())].push_back(solid);
    }
    return pieces;
}

} // namespace

Result<BondedBuilding> bonded_building(const Modeller& modeller) {
    const BuildingDef& def = modeller.building().def();
    BondedBuilding bonded;
    Builder builder;
    for (std::uint32_t part = 0; part < def.parts.size(); ++part) {
        for (Solids& solids : pieces_of(modeller, part)) {
            const BodyDef body = modeller.body(part, solids);
            const std::uint32_t material = modeller.is_glass(solids[0]) ? solids[0].material : def.parts[part].material;
            builder.add_piece(body.shape, {body.position, {}},
                              {.material = def.materials[material].physical,
                               .fixed = def.parts[part].anchor,
                               .name = def.parts[part].key,
                               .mesh = body.mesh});
            bonded.part_of_piece.push_back(part);
            bonded.solids_of_piece.push_back(std::move(solids));
        }
    }
    builder.auto_bond({.tolerance = joint_tolerance});
    SPALL_TRY_ASSIGN(bonded.asset, builder.build());
    std::erase_if(bonded.asset.bonds, [](const Bond& bond) { return bond.patch.area < least_joint_area; });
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
