// The inside of a ScenePlayer, which the readers of a scene file's parts add to.
#pragma once

#include "player/scene_reader.h"
#include "player/scene_town.h"
#include "player/scene_traits.h"

#include <deque>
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

/// What the report says of all the steps so far.
struct RunRecord {
    double peak_speed = 0;
    FailedBodies failures;
    std::uint64_t load_solves = 0, unconverged_load_solves = 0;
    std::uint64_t steps_out_of_substeps = 0, steps_out_of_slices = 0;
    std::uint64_t crushed_count = 0;
    double crushed_mass = 0;
    double dust_mass = 0;          ///< The part of `crushed_mass` that left the world.
    std::deque<std::string> shots; ///< The report's entries for the latest, as JSON text.
};

/// A body or an instance of the scene, by its index there, that has a track.
struct Follower {
    std::shared_ptr<const PoseTrack> track;
    std::size_t index = 0;
    bool is_instance = false;
};

struct PlayerState {
    Scene scene;
    World world;
    SceneTown town;
    std::vector<InstanceId> instances;
    std::set<BodyId> projectiles;
    std::map<std::string, NamedItem, std::less<>> names;
    std::vector<float> step_milliseconds;
    std::vector<BodyId> bodies; ///< In the order of the scene's.
    /// The scene's own, broken ones too, with the seeds by which their pieces are found.
    std::map<BodyId, std::uint64_t> destructibles;
    RunRecord record;
    /// For the things that actions have set up, of which the scene holds no description.
    std::vector<std::function<void(SceneTraits&)>> describers;
    /// For a world that was made without a scene, and so becomes whatever was saved.
    bool resumes_any_settings = false;
    std::vector<std::string> warnings;
    std::set<std::string> warned;
    std::vector<std::size_t> lasting_events; ///< Those of the scene's that act in more than one step.
    std::vector<Follower> followers;
    std::uint64_t acted_steps = 0; ///< In which the event that is being applied has acted before.
    std::string acting;            ///< The origin of the event that is being applied.

    static PlayerState& of(ScenePlayer& player) { return *player.state_; }
    static const PlayerState& of(const ScenePlayer& player) { return *player.state_; }

    /// Once, however often a rewind brings it about again.
    void warn(const std::string& message) {
        if (warned.insert(message).second) warnings.push_back(message);
    }
    /// Of the event that is being applied.
    void warn_no_effect(std::string_view why) { warn(no_effect(acting, why)); }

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
