// An explosion's push on a vehicle.
#pragma once

#include "damage/blast.h"
#include "vehicle/vehicle.h"

namespace spall::soft {

/// Loads each face that is turned to the blast. Of an `impulse`, one of area A takes the share A / (4π d² + 2A), which
/// tends to a half near it. The wave of a charge engulfs the vehicle, so its side-on pressure cancels.
inline void blast(Vehicle& vehicle, const ExplosionDef& def, const damage::Surroundings& around) {
    const VehicleModel& model = *vehicle.model;
    const damage::Charge charge(def.tnt);
    const double reach = damage::reach_of(def);
    for (const auto& [corners, part] : model.faces) {
        // Doors and lids lie over the body, which must not take the same share twice.
        if (!model.parts[part].in_body) continue;
        const Vec3 a = vehicle.place(corners[0]), b = vehicle.place(corners[1]), c = vehicle.place(corners[2]);
        const Vec3 middle = (a + b + c) / 3.0, direction = normalized(middle - def.position);
        const Vec3 inwards = cross(c - a, b - a) / 2.0;
        const double distance = length(middle - def.position), facing = dot(inwards, direction);
        if (facing <= 0 || distance >= reach || (def.shielding && !around.is_clear(def.position, middle))) continue;
        // Near a charge, the pressure on a face is that at its mean distance.
        const double mean_distance = std::sqrt(square(distance) + facing / (2 * pi));
        const Vec3 impulse =
            def.tnt > 0
                ? inwards * (charge.at(mean_distance).reflected_impulse * square(facing) / length_squared(inwards))
                : direction *
                      (def.impulse * facing / (4 * pi * square(mean_distance)) * (1 - square(distance / reach)));
        for (const Index corner : corners) {
            const double speed = std::min(length(impulse) / 3 / model.mass[corner], fastest_speed);
            add_to(vehicle.velocities[corner], normalized(impulse) * speed);
        }
        vehicle.wake();
    }
}

} // namespace spall::soft
