// Couples vehicles to the back end, as a staggered (partitioned) scheme. The vehicles go first, in substeps, among
// copies of the bodies near them; the back end then steps under the resulting loads. Bonded pieces are immovable in the
// substeps. If the back end finds that some gave way, the vehicles step again, against only what those really bore.
#pragma once

#include "damage/rule.h"
#include "dynamics/backend.h"
#include "vehicle/vehicle.h"

#include <deque>
#include <functional>

namespace spall {

struct VehicleRecord {
    std::shared_ptr<Vehicle> vehicle;

    /// Copies it first if a snapshot shares it.
    Vehicle& changed() {
        if (vehicle.use_count() > 1) vehicle = std::make_shared<Vehicle>(*vehicle);
        return *vehicle;
    }

    friend SPALL_FIELDS(VehicleRecord, vehicle);
};

namespace soft {

struct Coupling {
    damage::Target& world;
    Backend& backend;
    const StepSettings& settings;
    SlotPool<VehicleId, VehicleRecord>& vehicles;
    const std::deque<BodyId>& projectiles;
    Events& events;
};

/// Steps the vehicles around `step_bodies`, the back end's own step.
Status step(const Coupling& coupling, const std::function<Status()>& step_bodies);

} // namespace soft
} // namespace spall
