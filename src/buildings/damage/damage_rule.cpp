// What one event does to one building.
#include "buildings/building_index.h"
#include "buildings/damage/part_records.h"
#include "core/assert.h"
#include "core/random.h"
#include "core/text.h"
#include "core/try.h"

#include <algorithm>

namespace spall {
namespace {

constexpr std::uint64_t scatter_percent = 20;
/// A collapse spreads by one connection in this many ticks, and each part lags by less than that.
constexpr std::uint64_t ticks_per_connection = 4;

std::uint64_t part_hash(const BuildingIndex& index, std::uint32_t part, const DamageEvent& event) {
    return hash_combine(hash_combine(0, event.seed), index.key_hashes[part]);
}

/// A part starts from the threshold that it has passed and its wear since, so hits add up.
PartRecord after_hit(PartRecord record, std::int64_t damage, const DamageThresholds& thresholds, std::uint64_t hash) {
    const auto percent = static_cast<std::int64_t>(100 - scatter_percent + hash % (2 * scatter_percent + 1));
    const std::array<std::int64_t, 4> needed{0, thresholds.cracked * percent, thresholds.breached * percent,
                                             thresholds.gone * percent};
    auto state = static_cast<std::size_t>(record.hits.state);
    const std::int64_t total = needed[state] + (record.wear + damage) * 100;
    while (state < 3 && total >= needed[state + 1]) ++state;
    if (state == 3) return {{record.hits.part, PartState::gone}};
    record.hits.state = static_cast<PartState>(state);
    record.wear = static_cast<std::uint32_t>((total - needed[state]) / 100);
    return record;
}

/// A part without support takes hits too, since under true loads it may stand.
std::vector<PartRecord> direct_hits(const BuildingIndex& index, WidePoint centre, const BuildingDamage& before,
                                    const DamageEvent& event, const DamageFelt& felt) {
    std::vector<PartRecord> hits;
    for (std::uint32_t i = 0; i < index.part_bounds.size(); ++i) {
        if (!within_reach(index.part_bounds[i], centre, event.radius)) continue;
        const BuildingPart& part = index.def.parts[i];
        const PartRecord old = record_of(before, i);
        if (part.indestructible || old.hits.state == PartState::gone) continue;
        const std::int64_t distance = distance_to_envelope(part.envelope, centre);
        std::int64_t damage = distance < event.radius ? event.energy * (event.radius - distance) / event.radius : 0;
        if (felt) damage = felt(i, damage);
        if (damage == 0) continue;
        PartRecord& hit = hits.emplace_back(
            after_hit(old, damage, index.def.materials[part.material].thresholds, part_hash(index, i, event)));
        if (hit.hits.state != old.hits.state && hit.hits.state != PartState::gone)
            hit.hits.spot = nearest_spot(index.part_bounds[i], centre);
    }
    return hits;
}

bool is_possible(const PartRecord& record, const BuildingPart& part) {
    const auto [number, state, spot] = record.hits;
    if (state == PartState::gone) return spot == 0 && record.wear == 0 && !record.unsupported;
    if (state == PartState::intact) return spot == 0 && (record.wear == 0 || !part.indestructible);
    return state < PartState::gone && spot < spot_count && !part.indestructible;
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
    SPALL_ASSERT(std::ranges::count(waiting, 1) == 0);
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
    if (damage == BuildingDamage{}) return {};
    const std::vector<BuildingPart>& parts = building.def().parts;
    std::uint32_t lowest_next = 0;
    const std::vector<PartRecord> records = records_of(damage);
    for (const PartRecord& record : records) {
        const std::uint32_t part = record.hits.part;
        if (part < lowest_next || part >= parts.size()) {
            return Error{concat("the damage names part ", part, " out of order, or the building lacks it")};
        }
        lowest_next = part + 1;
        if (!is_possible(record, parts[part]) || record == PartRecord{{part}}) {
            return Error{concat("the damage gives part \"", parts[part].key, "\" a state that it cannot have")};
        }
    }
    if (with_changes({}, records) != damage) return Error{"the damage's lists of parts disagree"};
    if (const std::vector<std::uint32_t> loose = BuildingIndex::of(building).graph.unsupported(damage);
        !loose.empty()) {
        return Error{concat("the damage leaves part \"", parts[loose[0]].key, "\" standing without support")};
    }
    return {};
}

DamageOutcome apply_checked_damage(const Building& building, const Placement& placement, const BuildingDamage& before,
                                   const DamageEvent& event, const DamageFelt& felt) {
    const BuildingIndex& index = BuildingIndex::of(building);
    const std::vector<PartRecord> hits =
        direct_hits(index, to_building_frame(placement, event.position), before, event, felt);
    DamageOutcome outcome{with_changes(before, hits), {}};
    for (const PartRecord& hit : hits) {
        if (hit.hits.state == PartState::gone && before.of(hit.hits.part).state != PartState::gone)
            outcome.timeline.push_back({hit.hits.part, event.tick, true});
    }
    if (outcome.timeline.empty()) return outcome;

    const std::vector<std::uint32_t> falling = index.graph.unsupported(outcome.damage);
    auto losses = mapped(falling, [&](std::uint32_t part) { return record_of(outcome.damage, part); });
    for (PartRecord& loss : losses) loss.unsupported = true;
    outcome.damage = with_changes(outcome.damage, losses);
    spread_collapse(index, falling, event, outcome.timeline);
    SPALL_ASSERT(bool(check_damage(building, outcome.damage)));
    return outcome;
}

Result<DamageOutcome> apply_damage(const Building& building, const Placement& placement, const BuildingDamage& before,
                                   const DamageEvent& event) {
    SPALL_TRY(check_event(event));
    SPALL_TRY(check_damage(building, before));
    return apply_checked_damage(building, placement, before, event);
}

} // namespace spall
