// Adding, driving and reading vehicles, and adding what they shed.
#include "vehicle/damage.h"
#include "vehicle/scrap.h"
#include "world/world_impl.h"

namespace spall {

Result<VehicleId> World::add_vehicle(const VehicleDef& def) {
    SPALL_TRY(impl_->check_prompt("vehicles"));
    if (!def.model) return Error{"the vehicle has no model; make one with make_vehicle_model"};
    SPALL_TRY(first_failure({check_pose({def.position, def.rotation}),
                             check_vector("velocity", def.velocity, soft::fastest_speed),
                             check_vector("angular_velocity", def.angular_velocity, soft::fastest_spin)}));
    return impl_->state.vehicles.add({std::make_shared<Vehicle>(soft::spawn(def))}, hash_real(0, def.position));
}

Status World::remove(VehicleId vehicle) {
    SPALL_TRY(impl_->check(vehicle));
    impl_->state.vehicles.remove(vehicle.index);
    impl_->skins.erase(vehicle);
    impl_->outlines.erase(vehicle);
    return {};
}

Status World::drive(VehicleId id, const VehicleControls& controls) {
    Status status = first_failure({impl_->check(id), soft::check_controls(controls)});
    if (!status || controls == impl_->state.vehicles[id.index].vehicle->controls) return status;
    Vehicle& vehicle = impl_->state.vehicles[id.index].changed();
    vehicle.controls = controls;
    vehicle.wake();
    return {};
}

std::vector<VehicleId> World::vehicles() const { return impl_->state.vehicles.ids(); }

Result<VehicleState> World::state(VehicleId vehicle) const {
    SPALL_TRY(impl_->check(vehicle));
    return soft::reading_of(*impl_->state.vehicles[vehicle.index].vehicle);
}

Result<std::vector<Vec3>> World::points(VehicleId id) const {
    SPALL_TRY(impl_->check(id));
    const Vehicle& vehicle = *impl_->state.vehicles[id.index].vehicle;
    return mapped(soft::live_points(vehicle), [&](soft::Index point) { return vehicle.place(point); });
}

Result<std::vector<VehicleSkin>> World::skins(VehicleId id) const {
    SPALL_TRY(impl_->check(id));
    const Vehicle& vehicle = *impl_->state.vehicles[id.index].vehicle;
    return soft::skins_of(vehicle, impl_->skins[id]);
}

Status World::Impl::shed_vehicle_parts() {
    Status outcome;
    const auto add = [&](const BodyDef& def) {
        const Result<BodyId> body = add_body(def);
        if (body) note_debris(body->index);
        if (!body) outcome = in_place("a part that a vehicle shed", body.error());
        return body ? *body : BodyId{};
    };
    for (const VehicleEvent& event : state.gathering.events.vehicles) {
        if (event.kind != VehicleEventKind::shatter || !state.vehicles.contains(event.vehicle)) continue;
        Vehicle& vehicle = state.vehicles[event.vehicle.index].changed();
        if (!vehicle.model->is_window(event.part) || event.part >= vehicle.parts.size() ||
            vehicle.parts[event.part].gone)
            continue;
        vehicle.parts[event.part].gone = true;
        for (const BodyDef& shard : soft::shards_of(vehicle, event)) add(shard);
    }
    state.vehicles.for_each([&](Slot slot) {
        for (soft::Index part = 1; part < state.vehicles[slot].vehicle->model->window_part(0); ++part) {
            const Vehicle::Part& loose = state.vehicles[slot].vehicle->parts[part];
            if (loose.gone || loose.attachment != Attachment::detached) continue;
            Vehicle& vehicle = state.vehicles[slot].changed();
            if (!soft::is_clear(vehicle, part)) continue;
            vehicle.parts[part].body = add(soft::scrap_of(vehicle, part));
            soft::retire(vehicle, part);
        }
    });
    return outcome;
}

} // namespace spall
