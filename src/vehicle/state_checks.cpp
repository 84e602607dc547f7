// What the substeps take for granted about a vehicle, checked for one that was read from a save.
#include "asset/checks.h"
#include "vehicle/vehicle.h"

namespace spall::soft {
namespace {

constexpr double greatest_number = 1e9;

bool is_modest(double value) { return std::abs(value) < greatest_number; }

bool fits_model(const Vehicle& vehicle) {
    const VehicleModel& model = *vehicle.model;
    const LinkStates& links = vehicle.links;
    const std::size_t count = model.links.ends.size();
    return vehicle.positions.size() == model.rest.size() && vehicle.velocities.size() == model.rest.size() &&
           links.rest.size() == count && links.length.size() == count && links.intact.size() == count &&
           vehicle.parts.size() == model.parts.size() && vehicle.joints.size() == model.joints.size() &&
           vehicle.wheels.size() == model.design.wheels.size();
}

bool is_plausible(const Vehicle& vehicle) {
    bool sound = std::abs(vehicle.steering) <= 1;
    for (const std::vector<Row>* rows : {&vehicle.positions, &vehicle.velocities}) {
        for (const Row& row : *rows) sound = sound && std::ranges::all_of(row, is_modest) && row[3] == 0;
    }
    for (const Vehicle::Wheel& wheel : vehicle.wheels)
        sound = sound && is_modest(wheel.spin) && std::isfinite(wheel.roll);
    for (std::size_t i = 0; i < vehicle.parts.size(); ++i) {
        const Vehicle::Part& part = vehicle.parts[i];
        sound = sound && (!vehicle.model->parts[i].in_body || (!part.gone && part.attachment == Attachment::attached));
    }
    const LinkStates& links = vehicle.links;
    return sound && std::ranges::all_of(links.rest, is_modest) && std::ranges::all_of(links.length, is_modest) &&
           std::ranges::all_of(links.intact, [](float intact) { return intact == 0 || intact == 1; });
}

} // namespace

Status check_controls(const VehicleControls& controls) {
    return first_failure({check_range("throttle", controls.throttle, -1, 1), check_range("brake", controls.brake, 0, 1),
                          check_range("steering", controls.steering, -1, 1)});
}

Status check_state(const Vehicle& vehicle) {
    if (!vehicle.model || !fits_model(vehicle)) return Error{"a vehicle does not fit its design"};
    if (!is_plausible(vehicle)) return Error{"a vehicle's numbers are out of range"};
    return first_failure({check_vector("a vehicle's place", vehicle.origin, 1e15), check_controls(vehicle.controls)});
}

} // namespace spall::soft
