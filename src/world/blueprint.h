// An asset, checked and placed, ready to be added in one batch.
#pragma once

#include "world/body_types.h"

namespace spall {

struct BondPlan {
    std::uint32_t a = 0, b = 0; ///< Slots, or in a blueprint indices into its bodies.
    std::shared_ptr<const BondGeometry> geometry;
    double area = 0;
    float standing_margin = 0;
    MaterialKind material = MaterialKind::stone;
    bool flawed = false; ///< Whether cracks run through it by Griffith's criterion.

    /// Gives it a geometry that nothing shares, whose law may then be changed.
    BondLaw& own_law();

    friend SPALL_FIELDS(BondPlan, a, b, geometry, area, standing_margin, material, flawed);
};

/// `patch` is in world coordinates. `joint` and `weld` may be null. The caller fills in the two ends.
BondPlan plan_bond(const BodyPlan& a, const BodyPlan& b, const Patch& patch, const Material* joint, const Weld* weld);

/// Masonry repeats a few bonds many times over. Gives most of those that are equal one geometry between them.
void share_geometries(std::span<BondPlan> plans);

/// The plan's own, or a copy with no limit to its strength.
std::shared_ptr<const BondGeometry> geometry_of(const std::shared_ptr<const BondPlan>& plan, bool breakable);

/// Sets a brittle bond's strength in tension, and with it that in bending.
void set_tensile_capacity(BondLaw& law, double force);

struct Blueprint {
    InstanceDef def;
    std::vector<BodyPlan> bodies;
    std::vector<BondPlan> bonds;
    std::shared_ptr<IntegrityGraph> integrity; ///< Undamaged; never changed.

    /// Checks what can be checked at once, and gives a blueprint with nothing in it.
    static Result<Blueprint> begin(const Asset& asset, const InstanceDef& def);
    /// Takes in up to `count` more of the asset's pieces and bonds.
    Status extend(const Asset& asset, BodyPlanner& planner, std::size_t count);
    bool covers(const Asset& asset) const {
        return bodies.size() == asset.pieces.size() && bonds.size() == asset.bonds.size();
    }

    friend SPALL_FIELDS(Blueprint, def, bodies, bonds, integrity);
};

} // namespace spall
