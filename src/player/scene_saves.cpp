// Rewinding and saving a scene that is being played: its world, its buildings and its balls.
#include "core/random.h"
#include "player/player_state.h"
#include "text/bad_input.h"
#include "world/saved_types.h"

#include <spall/version.h>

namespace spall {

SPALL_FIELDS(FailedBodies, count, first, step);
SPALL_FIELDS(RunRecord, peak_speed, failures, load_solves, unconverged_load_solves, steps_out_of_substeps,
             steps_out_of_slices, crushed_count, crushed_mass, dust_mass, shots);

namespace {

constexpr Format format{"SPALLSCN", "save of a scene", 1};

struct SavedScene {
    std::uint64_t fingerprint = 0;
    std::set<BodyId> projectiles;
    SceneTown::Saved town;
    std::vector<std::uint8_t> world;
    RunRecord record;
    std::array<int, 3> release{};
    std::vector<SceneTraits::Thing> things;                        ///< Empty in the first saves.
    std::set<std::pair<std::uint64_t, std::uint64_t>> past_events; ///< The step and the digest of each.

    friend SPALL_FIELDS(SavedScene, fingerprint, projectiles, town, world, record, release, things, past_events);
};

constexpr std::array this_release{SPALL_VERSION_MAJOR, SPALL_VERSION_MINOR, SPALL_VERSION_PATCH};

SceneTraits traits_of(const PlayerState& state) {
    SceneTraits traits(state.scene);
    for (const auto& describe : state.describers) describe(traits);
    return traits;
}

/// Warns of the scene's settings and events that the save overrides.
void warn_after_resuming(PlayerState& state, const SavedScene& saved, const std::string& difference) {
    if (saved.things.empty()) {
        state.warn(concat("the save is too old to be compared with the scene, so it goes on with its own gravity (",
                          to_json(state.world.gravity()), "), dt (", state.world.dt(),
                          "), effort, sizes and strengths, whatever the scene says"));
        return;
    }
    if (!difference.empty()) state.warn("the save, of another release, overrides the scene: " + difference);
    for (const Scene::Event& event : state.scene.events) {
        if (event.step == 0 || event.step + event.steps - 1 > state.world.stats().steps) continue;
        if (saved.past_events.contains({event.step, event.digest})) continue;
        state.warn(no_effect(event.origin, concat("the save is already past step ", event.step, ", without it")));
    }
}

/// A hash of the bodies, instances and names. Events are left out, so a resumed run may have different ones.
std::uint64_t fingerprint_of(const PlayerState& state) {
    std::uint64_t hash = 0;
    for (const Scene::Body& body : state.scene.bodies) hash = hash_real(hash, body.def.position);
    for (const Scene::Instance& instance : state.scene.instances) {
        hash = hash_combine(hash_real(hash, instance.def.position), instance.asset->pieces.size());
    }
    for (const auto& [name, named] : state.names) {
        hash = hash_letters(hash, name);
        hash = hash_combine(hash_combine(hash, named.ids.body.index), named.ids.instance.index);
    }
    return hash;
}

} // namespace

struct SceneSnapshot::Data {
    std::uint64_t fingerprint;
    std::set<BodyId> projectiles;
    SceneTown town;
    Snapshot world;
    RunRecord record;
};

Result<SceneSnapshot> ScenePlayer::snapshot() const {
    SPALL_TRY_ASSIGN(Snapshot world, state_->world.snapshot());
    SceneSnapshot snapshot;
    snapshot.data_ = std::make_shared<SceneSnapshot::Data>(
        SceneSnapshot::Data{fingerprint_of(*state_), state_->projectiles, state_->town, world, state_->record});
    return snapshot;
}

Status ScenePlayer::restore(const SceneSnapshot& snapshot) {
    if (!snapshot.data_) return Error{"the snapshot is empty"};
    if (snapshot.data_->fingerprint != fingerprint_of(*state_)) return Error{"the snapshot is of another scene"};
    SPALL_TRY(state_->world.restore(snapshot.data_->world));
    state_->projectiles = snapshot.data_->projectiles;
    state_->town = snapshot.data_->town;
    state_->record = snapshot.data_->record;
    return {};
}

Result<std::vector<std::uint8_t>> ScenePlayer::save() const {
    return guarded<Result<std::vector<std::uint8_t>>>([&] {
        SavedScene saved{fingerprint_of(*state_),        state_->projectiles, state_->town.save(),
                         value_of(state_->world.save()), state_->record,      this_release,
                         traits_of(*state_).things()};
        for (const Scene::Event& event : state_->scene.events) {
            if (event.step > 0 && event.step <= world().stats().steps)
                saved.past_events.emplace(event.step, event.digest);
        }
        return encode(format, saved);
    });
}

Result<Continuation> ScenePlayer::resume(std::span<const std::uint8_t> save) {
    return guarded<Result<Continuation>>([&] {
        SavedScene saved;
        require(decode(format, save, saved));
        const bool compares = !state_->resumes_any_settings;
        const std::string difference =
            compares && !saved.things.empty() ? traits_of(*state_).difference_from(saved.things) : "";
        // Presets and generators change between releases, and then the same file makes other things.
        if (!difference.empty() && saved.release == this_release) refuse("the save is of another scene: ", difference);
        if (saved.fingerprint != fingerprint_of(*state_))
            refuse("the save is of another scene, or of other models or pieces");
        SceneTown town = state_->town;
        town.resume(saved.town);
        const Continuation continuation = value_of(state_->world.resume(saved.world));
        state_->projectiles = std::move(saved.projectiles);
        state_->town = town;
        state_->record = saved.record;
        state_->step_milliseconds.clear();
        if (compares) warn_after_resuming(*state_, saved, difference);
        return continuation;
    });
}

} // namespace spall
