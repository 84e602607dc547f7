// An asset, checked and placed, ready to be added in one batch.
#pragma once

#include "damage/bond_plan.h"

namespace spall {

/// Masonry repeats a few bonds many times over. Gives most of those that are equal one geometry between them.
void share_geometries(std::span<BondPlan> plans);

struct Blueprint {
    InstanceDef def;
    std::vector<BodyPlan> bodies;
    std::vector<BondPlan> bonds;
    std::shared_ptr<IntegrityGraph> integrity; ///< Undamaged; never changed.
    bool solid = false;  ///< Whether it was cut from one solid, and is as strong as that throughout.
    bool object = false; ///< Whether that is also so small that it feels a blow as a whole.

    /// Checks what can be checked at once, and gives a blueprint with nothing in it.
    static Result<Blueprint> begin(const Asset& asset, const InstanceDef& def);
    /// Takes in up to `count` more of the asset's pieces and bonds.
    Status extend(const Asset& asset, BodyPlanner& planner, std::size_t count);
    bool covers(const Asset& asset) const {
        return bodies.size() == asset.pieces.size() && bonds.size() == asset.bonds.size();
    }

    friend SPALL_FIELDS(Blueprint, def, bodies, bonds, integrity, solid, object);
};

} // namespace spall
