// Vehicles for tests, and what to read from them.
#pragma once

#include "core/algebra.h"
#include "io/scratch.h"
#include "support/worlds.h"

#include <spall/vehicle.h>

namespace spall::test {

using CarModel = std::shared_ptr<const VehicleModel>;
using Names = std::set<std::string>;

inline const CarModel& sedan() {
    static const CarModel model = must(make_vehicle_model(must(built_in_vehicle("sedan"))));
    return model;
}
inline const CarModel& pickup() {
    static const CarModel model = must(make_vehicle_model(must(built_in_vehicle("pickup"))));
    return model;
}
/// A small cart, which uses every key of the format.
inline std::string cart_text() {
    return std::string(as_text(read_file(source_folder() / "tests/vehicle/fixtures/vehicle-v1.json")));
}

inline double metres_per_second(double kilometres_per_hour) { return kilometres_per_hour / 3.6; }

/// Its face is at z = 0.
inline BodyId add_barrier(World& world, double x = 0) {
    return add_box(world, {x, 1, 0.5}, {4, 2, 1}, materials::concrete, Motion::fixed);
}
inline VehicleId add_sedan(World& world, Vec3 position, Vec3 velocity = {}) {
    return must(world.add_vehicle({.model = sedan(), .position = position, .velocity = velocity}));
}

inline VehiclePartState part_of(const World& world, VehicleId car, std::string_view name) {
    for (const VehiclePartState& part : must(world.state(car)).parts) {
        if (part.name == name) return part;
    }
    throw std::runtime_error("no such part");
}

inline Names parts_that_are(const World& world, VehicleId car, Attachment attachment) {
    Names names;
    for (const VehiclePartState& part : must(world.state(car)).parts) {
        if (part.attachment == attachment) names.insert(part.name);
    }
    return names;
}

inline testing::AssertionResult is_undamaged(const World& world, VehicleId car) {
    const VehicleState state = must(world.state(car));
    for (const VehiclePartState& part : state.parts) {
        if (part.health < 1) return testing::AssertionFailure() << part.name << " has a health of " << part.health;
    }
    return state.crush == 0 ? testing::AssertionSuccess() : testing::AssertionFailure() << "crush " << state.crush;
}

} // namespace spall::test
