// What stands behind a `World` of web/src/world.ts.
#pragma once

#include "call.h"
#include "dynamics/backend.h"

namespace spall::web {

struct Stage {
    struct Earlier {
        BodyId body;
        Pose pose; ///< Of its centre of mass.
    };

    std::shared_ptr<Backend> backend;
    ScenePlayer player;
    std::map<InstanceId, std::shared_ptr<const Asset>> assets; ///< For the names of their pieces.
    /// By index, where bodies were before the last step of an `update`, and how far the clock is past that.
    std::vector<Earlier> earlier;
    double blend = 1;
    /// Beside damage to a building, a blast is there to throw the debris. So its warnings wait for the step.
    std::set<std::string> blast_warnings;
    bool step_has_damage = false;

    World& world() { return player.world(); }
    /// Those since the last time. web/src/warnings.ts drops repeats.
    std::vector<std::string> take_warnings();
    /// Of its centre of mass, at the time of the last `update`.
    Pose shown_pose(BodyId body) const;
};

inline World& world_of(Call& call) { return call.object<Stage>().world(); }

/// Adds what a section of a scene file describes to a world that is already running.
void add_section(Stage& stage, const Json& section, void (*read)(const Json&, SceneReader&),
                 const SceneOptions& options = {});

void put_hit(Call& call, const std::optional<RayHit>& found);
std::uint32_t read_network_id(const Json& options);

/// A back end on the device that the call's next numbers describe, or null if they describe none.
std::shared_ptr<Backend> read_gpu_backend(Call& call);

} // namespace spall::web
