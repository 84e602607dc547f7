// The inside of a ScenePlayer, which the readers of a scene file's parts add to.
#pragma once

#include "io/scene/scene_town.h"

#include <map>
#include <set>

namespace spall {

/// Something with a name.
struct NamedItem {
    ScenePlayer::Named ids;
    std::string section; ///< Where the report lists it, such as "bodies".
    /// Its entry in the report, as JSON text; empty once it is gone.
    std::function<std::string(const World&)> report;
    std::function<Status(World&)> remove;
};

struct PlayerState {
    Scene scene;
    World world;
    SceneTown town;
    std::vector<InstanceId> instances;
    std::set<BodyId> projectiles;
    std::map<std::string, NamedItem, std::less<>> names;
    std::vector<float> step_milliseconds;

    static PlayerState& of(ScenePlayer& player) { return *player.state_; }

    /// An empty name is ignored.
    void name(const std::string& name, NamedItem item) {
        if (!name.empty()) names[name] = std::move(item);
    }
    /// Null for an unknown name.
    const NamedItem* find(std::string_view name) const {
        const auto found = names.find(name);
        return found != names.end() ? &found->second : nullptr;
    }
};

} // namespace spall
