// Adding, driving, blasting and reading vehicles.
#include "core/random.h"
#include "vehicle/skin.h"
#include "world/world_impl.h"

#include <map>

namespace spall {

/// The meshes last handed out for each vehicle, by part, and the shapes for which they were made.
struct SkinCache {
    struct Part {
        soft::Deformation shape;
        std::shared_ptr<const Mesh> mesh;
    };
    std::map<VehicleId, std::vector<Part>> vehicles;
};

namespace {

constexpr double fastest_vehicle = 300, fastest_vehicle_spin = 50;
/// A skin is bent again once a point has strayed this far from it.
constexpr float skin_tolerance = 0.004F;

Status check_vehicle(const WorldState& state, VehicleId id) {
    return state.vehicles.contains(id) ? Status{} : stale_id("vehicle", id);
}

bool looks_different(const soft::Skin& skin, const soft::Deformation& a, const soft::Deformation& b) {
    if (skin.bindings.empty()) return false;
    for (std::size_t i = 0; i < a.shifts.size(); ++i) {
        if (length_squared(a.shifts[i] - b.shifts[i]) > square(skin_tolerance)) return true;
    }
    return false;
}

} // namespace

Vehicle& World::Impl::changed_vehicle(Slot slot) {
    std::shared_ptr<Vehicle>& vehicle = state.vehicles[slot].vehicle;
    if (vehicle.use_count() > 1) vehicle = std::make_shared<Vehicle>(*vehicle);
    return *vehicle;
}

Result<VehicleId> World::add_vehicle(const VehicleDef& def) {
    if (backend_name() != "cpu") return Error{"vehicles need a CPU world", ErrorKind::unavailable};
    if (!def.model) return Error{"the vehicle has no model; make one with make_vehicle_model"};
    const Status status = first_failure({check_pose({def.position, def.rotation}),
                                         check_vector("velocity", def.velocity, fastest_vehicle),
                                         check_vector("angular_velocity", def.angular_velocity, fastest_vehicle_spin)});
    if (!status) return status.error();
    return impl_->state.vehicles.add({std::make_shared<Vehicle>(soft::spawn(def))});
}

Status World::remove(VehicleId vehicle) {
    if (Status status = check_vehicle(impl_->state, vehicle); !status) return status;
    impl_->state.vehicles.remove(vehicle.index);
    if (impl_->skins) impl_->skins->vehicles.erase(vehicle);
    return {};
}

Status World::drive(VehicleId id, const VehicleControls& controls) {
    Status status = first_failure({check_vehicle(impl_->state, id), soft::check_controls(controls)});
    if (!status || controls == impl_->state.vehicles[id.index].vehicle->controls) return status;
    Vehicle& vehicle = impl_->changed_vehicle(id.index);
    vehicle.controls = controls;
    vehicle.wake();
    return {};
}

std::vector<VehicleId> World::vehicles() const {
    std::vector<VehicleId> ids;
    impl_->state.vehicles.for_each([&](Slot slot) { ids.push_back(impl_->state.vehicles.id(slot)); });
    return ids;
}

Result<VehicleState> World::state(VehicleId vehicle) const {
    if (const Status status = check_vehicle(impl_->state, vehicle); !status) return status.error();
    return soft::reading_of(*impl_->state.vehicles[vehicle.index].vehicle);
}

Result<std::vector<Vec3>> World::points(VehicleId id) const {
    if (const Status status = check_vehicle(impl_->state, id); !status) return status.error();
    const Vehicle& vehicle = *impl_->state.vehicles[id.index].vehicle;
    std::vector<Vec3> points;
    for (const soft::Index point : soft::live_points(vehicle)) points.push_back(vehicle.place(point));
    return points;
}

Result<std::vector<VehicleSkin>> World::skins(VehicleId id) const {
    if (const Status status = check_vehicle(impl_->state, id); !status) return status.error();
    const Vehicle& vehicle = *impl_->state.vehicles[id.index].vehicle;
    const VehicleModel& model = *vehicle.model;
    if (!impl_->skins) impl_->skins = std::make_shared<SkinCache>();
    std::vector<SkinCache::Part>& cache = impl_->skins->vehicles[id];
    cache.resize(model.parts.size());
    const soft::Deformation body = soft::deformation_of(vehicle, 0);
    const soft::Deformation none{std::vector<Vec3f>(model.rest.size())};
    std::vector<VehicleSkin> skins;
    for (const soft::Skin& skin : model.skins) {
        if (vehicle.parts[skin.part].gone) continue;
        SkinCache::Part& known = cache[skin.part];
        if (!known.mesh) known = {none, skin.mesh};
        const bool has_own_points = skin.part > 0 && skin.part < model.wheel_part(0);
        soft::Deformation shape = has_own_points ? soft::deformation_of(vehicle, skin.part) : body;
        if (looks_different(skin, shape, known.shape)) {
            known.mesh = soft::deformed(skin, shape);
            known.shape = std::move(shape);
        }
        skins.push_back({skin.part, soft::pose_of(vehicle, skin.part), known.mesh});
    }
    return skins;
}

void World::Impl::blast_vehicles(const ExplosionDef& def) {
    state.vehicles.for_each([&](Slot slot) {
        const Vehicle& seen = *state.vehicles[slot].vehicle;
        const Bounds blast = grown({def.position, def.position}, def.radius);
        if ((seen.filter.group & def.mask) == 0 || !overlaps(blast, soft::reach_of(seen, 0))) return;
        Vehicle& vehicle = changed_vehicle(slot);
        const VehicleModel& model = *vehicle.model;
        for (const auto& [corners, part] : model.faces) {
            // Doors and lids lie over the body, which must not take the same share twice.
            if (!model.parts[part].in_body) continue;
            const Vec3 a = vehicle.place(corners[0]), b = vehicle.place(corners[1]), c = vehicle.place(corners[2]);
            const Vec3 middle = (a + b + c) / 3.0, direction = normalized(middle - def.position);
            const double distance = length(middle - def.position), facing = -dot(cross(b - a, c - a), direction) / 2;
            if (facing <= 0 || distance >= def.radius) continue;
            if (def.shielding && cast({middle, -direction, 0.999 * distance, def.mask}, 0)) continue;
            const double impulse =
                def.impulse * facing / (4 * pi * square(distance) + 2 * facing) * (1 - square(distance / def.radius));
            for (const soft::Index corner : corners)
                soft::add_to(vehicle.velocities[corner],
                             direction * std::min(impulse / 3 / model.mass[corner], fastest_vehicle));
            vehicle.wake();
        }
    });
}

std::uint64_t World::Impl::hash_vehicles(std::uint64_t hash) const {
    state.vehicles.for_each(
        [&](Slot slot) { hash = soft::hash_of(*state.vehicles[slot].vehicle, hash_combine(hash, slot)); });
    return hash;
}

} // namespace spall
