// What `Building::create` works out once, so that events are quick.
#pragma once

#include "buildings/damage/envelope.h"
#include "buildings/damage/support.h"

#include <functional>

namespace spall {

inline constexpr std::size_t max_building_parts = 100'000;

struct BuildingIndex {
    BuildingDef def;
    SupportGraph graph;
    std::vector<IntegerBounds> part_bounds;
    std::vector<std::uint64_t> key_hashes;
    std::vector<std::uint32_t> parts_by_key;
    IntegerBounds bounds;
    std::uint64_t fingerprint = 0;

    static const BuildingIndex& of(const Building& building) { return *building.index_; }
};

/// Whether some run of events could have left the building so.
Status check_damage(const Building& building, const BuildingDamage& damage);
Status check_event(const DamageEvent& event);

/// What a hit of some damage counts as in a part that has been made weaker or stronger.
using DamageFelt = std::function<std::int64_t(std::uint32_t part, std::int64_t damage)>;

/// `apply_damage` for arguments that have been checked.
DamageOutcome apply_checked_damage(const Building& building, const Placement& placement, const BuildingDamage& before,
                                   const DamageEvent& event, const DamageFelt& felt = {});

} // namespace spall
