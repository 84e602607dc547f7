// What one event does to one building.
#include "core/random.h"
#include "core/text.h"
#include "damage/building_index.h"

#include <algorithm>

namespace spall {
namespace {

constexpr std::uint64_t scatter_percent = 20;
/// A collapse spreads by one connection in this many ticks, and each part lags by less than that.
constexpr std::uint64_t ticks_per_connection = 4;

std::uint64_t part_hash(const BuildingIndex& index, std::uint32_t part, const DamageEvent& event) {
    return hash_combine(hash_combine(0, event.seed), index.key_hashes[part]);
}

PartState state_after(PartState before, std::int64_t damage, const DamageThresholds& thresholds, std::uint64_t hash) {
    const auto percent = static_cast<std::int64_t>(100 - scatter_percent + hash % (2 * scatter_percent + 1));
    const std::array<std::int64_t, 4> needed{0, thresholds.cracked * percent, thresholds.breached * percent,
                                             thresholds.gone * percent};
    if (damage * 100 < needed[1]) return before;
    // A damaged part starts from the threshold that it has passed, so hits add up without any further state.
    auto state = static_cast<std::size_t>(before);
    const std::int64_t total = needed[state] + damage * 100;
    while (state < 3 && total >= needed[state + 1]) ++state;
    return static_cast<PartState>(state);
}

std::vector<PartDamage> direct_hits(const BuildingIndex& index, WidePoint centre, const BuildingDamage& before,
                                    const DamageEvent& event) {
    std::vector<PartDamage> hits;
    for (std::uint32_t i = 0; i < index.part_bounds.size(); ++i) {
        if (!within_reach(index.part_bounds[i], centre, event.radius)) continue;
        const BuildingPart& part = index.def.parts[i];
        const PartDamage old = before.of(i);
        if (part.indestructible || old.state == PartState::gone) continue;
        const std::int64_t distance = distance_to_envelope(part.envelope, centre);
        if (distance >= event.radius) continue;
        const PartState state = state_after(old.state, event.energy * (event.radius - distance) / event.radius,
                                            index.def.materials[part.material].thresholds, part_hash(index, i, event));
        if (state == old.state) continue;
        hits.push_back(
            {i, state, state == PartState::gone ? std::uint8_t{0} : nearest_spot(index.part_bounds[i], centre)});
    }
    return hits;
}

/// Extends a timeline of destroyed parts with the `falling` ones, breadth-first from the hit.
void spread_collapse(const BuildingIndex& index, std::span<const std::uint32_t> falling, const DamageEvent& event,
                     std::vector<Release>& timeline) {
    std::vector<std::uint8_t> waiting(index.def.parts.size());
    for (const std::uint32_t part : falling) waiting[part] = 1;
    const auto release = [&](std::uint32_t part, std::uint64_t after) {
        if (!waiting[part]) return;
        waiting[part] = 0;
        timeline.push_back({part, after + ticks_per_connection, false});
    };
    std::size_t next = 0;
    const auto spread = [&] {
        for (; next < timeline.size(); ++next) {
            for (const auto& link : index.graph.links(timeline[next].part)) release(link.other, timeline[next].tick);
        }
    };
    spread();
    // A part can also fall because a standing neighbour now needs more lateral steps.
    for (const std::uint32_t part : falling) {
        release(part, event.tick + ticks_per_connection);
        spread();
    }
    for (Release& entry : timeline) {
        if (!entry.destroyed) entry.tick += mix_bits(part_hash(index, entry.part, event)) % ticks_per_connection;
    }
    std::ranges::sort(timeline, {}, [](const Release& entry) { return std::pair(entry.tick, entry.part); });
}

} // namespace

std::string_view to_string(PartState state) {
    constexpr std::array<std::string_view, 4> names{"intact", "cracked", "breached", "gone"};
    return names[static_cast<std::size_t>(state) % names.size()];
}

PartDamage BuildingDamage::of(std::uint32_t part) const {
    const auto found = std::ranges::lower_bound(parts, part, {}, &PartDamage::part);
    return found != parts.end() && found->part == part ? *found : PartDamage{part};
}

BuildingDamage with_changes(const BuildingDamage& damage, std::span<const PartDamage> changes) {
    BuildingDamage merged;
    std::ranges::set_union(changes, damage.parts, std::back_inserter(merged.parts), {}, &PartDamage::part,
                           &PartDamage::part);
    return merged;
}

Status check_event(const DamageEvent& event) {
    if (event.radius < 1 || event.radius > max_event_radius) {
        return Error{concat("the radius of damage must be from 1 cm to ", max_event_radius / 100, " m")};
    }
    if (event.energy < 0 || event.energy > max_event_energy) {
        return Error{concat("the energy of damage must be from 0 to ", max_event_energy)};
    }
    return {};
}

Status check_damage(const Building& building, const BuildingDamage& damage) {
    if (damage.parts.empty()) return {};
    const std::vector<BuildingPart>& parts = building.def().parts;
    std::uint32_t lowest_next = 0;
    for (const PartDamage& entry : damage.parts) {
        if (entry.part < lowest_next || entry.part >= parts.size()) {
            return Error{concat("the damage names part ", entry.part, " out of order, or the building lacks it")};
        }
        lowest_next = entry.part + 1;
        const bool scarred = entry.state == PartState::cracked || entry.state == PartState::breached;
        if (scarred ? parts[entry.part].indestructible || entry.spot >= spot_count
                    : entry.state != PartState::gone || entry.spot != 0) {
            return Error{concat("the damage gives part \"", parts[entry.part].key, "\" a state that it cannot have")};
        }
    }
    if (const std::vector<std::uint32_t> loose = BuildingIndex::of(building).graph.unsupported(damage);
        !loose.empty()) {
        return Error{concat("the damage leaves part \"", parts[loose[0]].key, "\" standing without support")};
    }
    return {};
}

DamageOutcome apply_checked_damage(const Building& building, const Placement& placement, const BuildingDamage& before,
                                   const DamageEvent& event) {
    const BuildingIndex& index = BuildingIndex::of(building);
    const std::vector<PartDamage> hits =
        direct_hits(index, to_building_frame(placement, event.position), before, event);
    DamageOutcome outcome{with_changes(before, hits), {}};
    for (const PartDamage& hit : hits) {
        if (hit.state == PartState::gone) outcome.timeline.push_back({hit.part, event.tick, true});
    }
    if (outcome.timeline.empty()) return outcome;

    const std::vector<std::uint32_t> falling = index.graph.unsupported(outcome.damage);
    std::vector<PartDamage> losses;
    losses.reserve(falling.size());
    for (const std::uint32_t part : falling) losses.push_back({part, PartState::gone});
    outcome.damage = with_changes(outcome.damage, losses);
    spread_collapse(index, falling, event, outcome.timeline);
    return outcome;
}

Result<DamageOutcome> apply_damage(const Building& building, const Placement& placement, const BuildingDamage& before,
                                   const DamageEvent& event) {
    if (Status status = check_event(event); !status) return status.error();
    if (Status status = check_damage(building, before); !status) return status.error();
    return apply_checked_damage(building, placement, before, event);
}

} // namespace spall
