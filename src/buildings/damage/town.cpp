// Finds the buildings that an event reaches, through a grid over the ground.
#include <spall/town.h>

#include "buildings/building_index.h"
#include "core/algebra.h"
#include "core/text.h"
#include "core/try.h"

namespace spall {
namespace {

constexpr unsigned cell_bits = 12; // 40.96 m
/// Covers the rounding of a turn into the building's frame and out of it.
constexpr std::int64_t rounding_margin = 4;

IntegerBounds around(WidePoint point, std::int64_t reach) {
    return {point - WidePoint{reach, reach, reach}, point + WidePoint{reach, reach, reach}};
}

IntegerBounds placed_bounds(const Town::Site& site) {
    const IntegerBounds& local = BuildingIndex::of(site.building).bounds;
    IntegerBounds bounds{{INT64_MAX, INT64_MAX, INT64_MAX}, {INT64_MIN, INT64_MIN, INT64_MIN}};
    for (const WidePoint corner : {local.low, local.high, WidePoint{local.low.x, local.low.y, local.high.z},
                                   WidePoint{local.high.x, local.low.y, local.low.z}}) {
        const IntegerBounds near =
            around(turned_about_y(corner, site.placement.heading) + site.placement.position.as<std::int64_t>(),
                   rounding_margin);
        bounds = {lowest(bounds.low, near.low), highest(bounds.high, near.high)};
    }
    return bounds;
}

template <class Visit> void for_each_cell(const IntegerBounds& bounds, const Visit& visit) {
    for (std::int64_t x = bounds.low.x >> cell_bits; x <= bounds.high.x >> cell_bits; ++x) {
        for (std::int64_t z = bounds.low.z >> cell_bits; z <= bounds.high.z >> cell_bits; ++z) {
            visit(static_cast<std::uint64_t>(x) << 32U | static_cast<std::uint32_t>(z));
        }
    }
}

} // namespace

Status Town::add(Lot lot, Site site) {
    if (sites_.contains(lot)) return Error{concat("lot ", lot, " already holds a building")};
    SPALL_TRY(check_damage(site.building, site.damage));
    for_each_cell(placed_bounds(site), [&](std::uint64_t cell) { grid_[cell].push_back(lot); });
    sites_.emplace(lot, std::move(site));
    return {};
}

Result<Town::Site> Town::remove(Lot lot) {
    auto node = sites_.extract(lot);
    if (!node) return Error{concat("lot ", lot, " is empty")};
    for_each_cell(placed_bounds(node.mapped()), [&](std::uint64_t cell) {
        std::erase(grid_[cell], lot);
        if (grid_[cell].empty()) grid_.erase(cell);
    });
    return std::move(node.mapped());
}

const Town::Site* Town::find(Lot lot) const {
    const auto found = sites_.find(lot);
    return found == sites_.end() ? nullptr : &found->second;
}

std::vector<Town::Lot> Town::lots_near(Centimetres position, std::int32_t radius) const {
    std::vector<Lot> lots;
    const IntegerBounds reached = around(position.as<std::int64_t>(), radius);
    if (radius > max_event_radius) { // There may be far more cells than buildings.
        for (const auto& entry : sites_) lots.push_back(entry.first);
    } else {
        for_each_cell(reached, [&](std::uint64_t cell) {
            const auto found = grid_.find(cell);
            if (found != grid_.end()) lots.insert(lots.end(), found->second.begin(), found->second.end());
        });
    }
    sort_unique(lots);
    std::erase_if(lots, [&](Lot lot) {
        const Site& site = *find(lot);
        return !within_reach(BuildingIndex::of(site.building).bounds, to_building_frame(site.placement, position),
                             radius);
    });
    return lots;
}

Result<std::vector<Town::Change>> Town::apply_damage(const DamageEvent& event) {
    SPALL_TRY(check_event(event));
    return apply_damage(event, lots_near(event.position, event.radius));
}

Result<std::vector<Town::Change>> Town::apply_damage(const DamageEvent& event, std::span<const Lot> lots) {
    SPALL_TRY(check_event(event));
    std::vector<Change> changes;
    for (const Lot lot : lots) {
        if (!sites_.contains(lot)) continue;
        Site& site = sites_.find(lot)->second;
        DamageOutcome outcome = apply_checked_damage(site.building, site.placement, site.damage, event);
        if (outcome.damage == site.damage) continue;
        site.damage = std::move(outcome.damage);
        changes.push_back({lot, std::move(outcome.timeline)});
    }
    return changes;
}

} // namespace spall
