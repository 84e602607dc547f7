// The entries of a scene's report, as JSON text. Each is empty once its subject is gone.
#pragma once

#include "text/json_writer.h"

#include <spall/shot.h>
#include <spall/world.h>

#include <string>

namespace spall {

std::string body_report(const World& world, BodyId body);
std::string instance_report(const World& world, InstanceId instance);

struct PlayerState;
/// Takes the last step into the run's record.
void record_step(PlayerState& state);
void record_shot(PlayerState& state, const ShotResult& shot);

/// Sums bodies up as a mass and its centre.
struct MassTally {
    double mass = 0;
    Vec3 moment;

    /// Passes over one that is gone.
    void add(const World& world, BodyId body);
    JsonObject& write(JsonObject& report) const;
};

} // namespace spall
