// Explosions, and the pushes of those whose wave is still on its way.
#include "damage/close_charge.h"
#include "laws/scalar.h"
#include "vehicle/blast.h"
#include "world/world_impl.h"

namespace spall {
namespace {

damage::Surroundings surroundings_of(const damage::Target& target, const ExplosionDef& def) {
    return {target, grown({def.position, def.position}, damage::reach_of(def)), def.mask};
}

/// Of its impulse, by a time after its arrival.
double share_delivered(const damage::Pulse& pulse, double time) {
    return time >= pulse.duration ? 1 : 1 - square(1 - time / pulse.duration);
}

} // namespace

Status World::explode(const ExplosionDef& def) {
    if (const Status status = damage::check_explosion(def); !status) return in_place("explosion", status.error());
    WorldState& state = impl_->state;
    damage::Surroundings around = surroundings_of(*impl_, def);
    const damage::Charge charge(def.tnt);
    ExplosionDef placed = def;
    if (def.tnt > 0) placed.position = around.room_for(def.position, charge.radius());
    SPALL_TRY_ASSIGN(const bool has_holed, damage::damage_close_walls(*impl_, around, placed));
    if (has_holed) around = surroundings_of(*impl_, def);

    std::vector<damage::Pulse> pulses = damage::blast_pulses(*impl_, around, placed);
    state.vehicles.for_each([&](Slot slot) {
        VehicleRecord& record = state.vehicles[slot];
        const Bounds bounds = soft::reach_of(*record.vehicle, 0);
        const double distance = length(highest(bounds.low, lowest(bounds.high, def.position)) - def.position);
        if ((record.vehicle->filter.group & def.mask) == 0 || distance >= damage::reach_of(def)) return;
        if (def.tnt == 0) return soft::blast(record.changed(), def, around);
        const auto delay = static_cast<std::uint64_t>(charge.at(distance).arrival / dt());
        state.vehicle_blasts.push_back({state.vehicles.id(slot), placed, delay});
    });
    if (def.tnt == 0) return impl_->deliver(pulses);
    state.pulses.insert(state.pulses.end(), pulses.begin(), pulses.end());
    return {};
}

Status World::Impl::deliver(std::vector<damage::Pulse>& pulses) {
    Status outcome = judge_solids(pulses);
    const double dt = state.settings.dt;
    std::vector<BodyPush> impulses, forces;
    std::vector<damage::Impact> on_pieces, on_destructibles;
    std::vector<damage::Pulse> unfinished;
    for (damage::Pulse pulse : pulses) {
        if (!contains(pulse.body)) continue;
        if (pulse.delay > 0) {
            --pulse.delay;
            unfinished.push_back(pulse);
            continue;
        }
        const Slot slot = pulse.body.index;
        if (pulse.elapsed == 0) {
            (destructible(slot) ? on_destructibles : on_pieces)
                .push_back({pulse.body, motion(slot).pose.position + pulse.point, pulse.impulse, {}, pulse.energy});
        }
        if (destructible(slot) || !type(slot).dynamic()) continue;
        // A back end gives an impulse its own short time, and a force the whole step. This takes the nearer.
        if (square(pulse.duration) <= law::impulse_time * dt && pulse.duration <= dt) {
            impulses.push_back({slot, pulse.impulse, pulse.angular_impulse});
            continue;
        }
        const double share = share_delivered(pulse, pulse.elapsed + dt) - share_delivered(pulse, pulse.elapsed);
        forces.push_back({slot, pulse.impulse * (share / dt), pulse.angular_impulse * (share / dt)});
        pulse.elapsed += dt;
        if (pulse.elapsed < pulse.duration) unfinished.push_back(pulse);
    }
    pulses = std::move(unfinished);

    for (const damage::Impact& impact : on_pieces) outcome = first_failure({outcome, judge(*this, impact)});
    if (!impulses.empty()) backend->apply_impulses(impulses);
    if (!forces.empty()) backend->apply_forces(forces);
    for (const damage::Impact& impact : on_destructibles)
        outcome = first_failure({outcome, damage::apply_impact(*this, impact)});
    return outcome;
}

Status World::Impl::advance_blasts() {
    for (const VehicleBlast& blast : std::exchange(state.vehicle_blasts, {})) {
        if (!state.vehicles.contains(blast.vehicle)) continue;
        if (blast.delay > 0) {
            state.vehicle_blasts.push_back({blast.vehicle, blast.def, blast.delay - 1});
        } else {
            soft::blast(state.vehicles[blast.vehicle.index].changed(), blast.def, surroundings_of(*this, blast.def));
        }
    }
    return deliver(state.pulses);
}

} // namespace spall
