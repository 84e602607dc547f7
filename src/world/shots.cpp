// Hitscan rounds, and the bodies that are small and fast enough to count as such.
#include "vehicle/gunfire.h"
#include "world/world_impl.h"

namespace spall {

Result<ShotResult> World::shoot(const ShotDef& def) {
    if (const Status status = damage::check_shot(def); !status) return in_place("shot", status.error());
    WorldState& state = impl_->state;
    std::vector<damage::Sheet> sheets;
    for (const VehicleId id : vehicles()) soft::add_sheets(*state.vehicles[id.index].vehicle, id, def, sheets);
    std::ranges::stable_sort(sheets, {}, &damage::Sheet::distance);
    SPALL_TRY_ASSIGN(ShotResult shot, damage::shoot(*impl_, def, sheets));
    auto sheet = sheets.begin();
    for (const Passage& passage : shot.passages) {
        if (!passage.vehicle) continue;
        const Vec3 impulse = normalized(def.velocity) * (def.mass * (passage.entry_speed - passage.exit_speed));
        soft::take_round(state.vehicles[passage.vehicle.index].changed(), *sheet++, passage.entry, impulse,
                         state.gathering.events.vehicles);
    }
    return shot;
}

void World::Impl::note_velocity(BodyId body, Vec3 velocity) {
    if (damage::is_bullet(type(body.index), velocity)) state.bullets.insert(body);
}

Status World::Impl::advance_bullets() {
    Status outcome;
    for (const BodyId bullet : std::exchange(state.bullets, {})) {
        // Shards come by the hundred, and are too frail to bore into anything.
        if (!contains(bullet) || state.bodies[bullet.index].shard) continue;
        outcome = first_failure({outcome, damage::fly(*this, bullet)});
        if (contains(bullet)) note_velocity(bullet, motion(bullet.index).velocity);
    }
    return outcome;
}

} // namespace spall
