// An asset, checked and placed, ready to be added in one batch.
#pragma once

#include "world/body_types.h"

namespace spall {

struct BondPlan {
    std::uint32_t a = 0, b = 0; ///< Slots, or in a blueprint indices into its bodies.
    BondGeometry geometry;
    double area = 0;
    float brittleness = 0, standing_margin = 0;
    MaterialKind material = MaterialKind::stone;
};

/// `patch` is in world coordinates. `joint` and `weld` may be null. The caller fills in the two ends.
BondPlan plan_bond(const BodyPlan& a, const BodyPlan& b, const Patch& patch, const Material* joint, const Weld* weld);

/// The same stiffness, with no limit to its strength.
BondLaw unbreakable(const BondLaw& law);

struct Blueprint {
    InstanceDef def;
    std::vector<BodyPlan> bodies;
    std::vector<BondPlan> bonds;

    /// Checks what can be checked at once, and gives a blueprint with nothing in it.
    static Result<Blueprint> begin(const Asset& asset, const InstanceDef& def);
    /// Takes in up to `count` more of the asset's pieces and bonds.
    Status extend(const Asset& asset, BodyPlanner& planner, std::size_t count);
    bool covers(const Asset& asset) const {
        return bodies.size() == asset.pieces.size() && bonds.size() == asset.bonds.size();
    }
};

} // namespace spall
