// Many buildings under the exact damage rule. It needs no world, so a server can run it alone.
#pragma once

#include <spall/building_damage.h>

#include <unordered_map>

namespace spall {

/// Placed buildings and their damage. An event costs what it reaches, however large the town.
class Town {
public:
    /// A number of the caller's choice, which can stay the same while a building is streamed out and in.
    using Lot = std::uint64_t;

    struct Site {
        Building building;
        Placement placement;
        BuildingDamage damage;
    };
    struct Change {
        Lot lot = 0;
        std::vector<Release> timeline;
    };

    Status add(Lot lot, Site site);
    /// Hands the building back with its damage.
    Result<Site> remove(Lot lot);
    /// Null for an empty lot. Valid until the lot is removed.
    const Site* find(Lot lot) const;
    /// The lots whose buildings may lie within `radius` centimetres, in rising order.
    std::vector<Lot> lots_near(Centimetres position, std::int32_t radius) const;
    /// Returns the buildings that changed, in rising order of lot.
    Result<std::vector<Change>> apply_damage(const DamageEvent& event);
    /// The same for some lots alone, in their order. It passes over those that are empty.
    Result<std::vector<Change>> apply_damage(const DamageEvent& event, std::span<const Lot> lots);

private:
    std::unordered_map<Lot, Site> sites_;
    std::unordered_map<std::uint64_t, std::vector<Lot>> grid_;
};

} // namespace spall
