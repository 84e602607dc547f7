// Gives a building's bonds the strength that its own weight needs.
#include "asset/asset_edits.h"
#include "buildings/model/modeller.h"
#include "core/try.h"
#include "dynamics/backend.h"

#include <map>

namespace spall::buildings {
namespace {

/// The most of its strength that a bond may use at rest: the usual safety factor of 1.5.
constexpr double working_share = 2.0 / 3;
/// Each grade of a material is this much stronger than the last, so that bonds can share a few.
constexpr double grade_ratio = 1.25;
constexpr int highest_grade = 40;

Material next_grade(Material material) {
    for (double* value : {&material.tensile_strength, &material.compressive_strength, &material.shear_strength,
                          &material.yield_strength, &material.bar_strength, &material.fracture_energy}) {
        *value *= grade_ratio;
    }
    return material;
}

} // namespace

Status strengthen(Asset& asset) {
    const std::shared_ptr<Backend> backend = make_cpu_backend();
    SPALL_TRY_ASSIGN(World world, World::create({.backend = backend}));
    SPALL_TRY_ASSIGN(const InstanceId instance, world.add(asset));
    SPALL_TRY(world.overstressed_bonds(instance));

    std::map<std::uint32_t, std::uint32_t> next_grade_of;
    const auto raised = [&](std::uint32_t material) {
        const auto [entry, is_new] = next_grade_of.try_emplace(material, std::uint32_t(asset.materials.size()));
        if (is_new) asset.materials.push_back(next_grade(asset.materials[material]));
        return entry->second;
    };
    const std::vector<BondId> ids = *world.bonds(instance);
    for (std::size_t i = 0; i < ids.size(); ++i) {
        Bond& bond = asset.bonds[i];
        double used = world.state(ids[i])->load.utilisation;
        // Strength does not change stiffness, so the loads stay as they are.
        for (int grade = 0; used > working_share && grade < highest_grade; ++grade) {
            bond.material = raised(bond.material.value_or(weaker_material(asset, bond)));
            const BondSide side{.material = &asset.materials[*bond.material]};
            used = utilisation(make_bond(bond.patch, side, side, side.material, nullptr).law,
                               backend->bond_reading(ids[i].index).load);
        }
    }
    return {};
}

} // namespace spall::buildings
