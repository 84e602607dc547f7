// Rewinding and saving a scene that is being played: its world, its buildings and its balls.
#include "core/random.h"
#include "io/scene/player_state.h"
#include "io/text/bad_input.h"
#include "world/saved_types.h"

namespace spall {
namespace {

constexpr Format format{"SPALLSCN", "save of a scene", 1};

struct SavedScene {
    std::uint64_t fingerprint = 0;
    std::set<BodyId> projectiles;
    SceneTown::Saved town;
    std::vector<std::uint8_t> world;

    friend SPALL_FIELDS(SavedScene, fingerprint, projectiles, town, world);
};

/// Of what names stand for. Events are left out, so a run may go on with others.
std::uint64_t fingerprint_of(const PlayerState& state) {
    std::uint64_t hash = 0;
    for (const Scene::Body& body : state.scene.bodies) hash = hash_real(hash, body.def.position);
    for (const Scene::Instance& instance : state.scene.instances) {
        hash = hash_combine(hash_real(hash, instance.def.position), instance.asset->pieces.size());
    }
    for (const auto& [name, named] : state.names) {
        for (const char c : name) hash = hash_combine(hash, static_cast<std::uint8_t>(c));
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
};

Result<SceneSnapshot> ScenePlayer::snapshot() const {
    Result<Snapshot> world = state_->world.snapshot();
    if (!world) return world.error();
    SceneSnapshot snapshot;
    snapshot.data_ = std::make_shared<SceneSnapshot::Data>(
        SceneSnapshot::Data{fingerprint_of(*state_), state_->projectiles, state_->town, *world});
    return snapshot;
}

Status ScenePlayer::restore(const SceneSnapshot& snapshot) {
    if (!snapshot.data_) return Error{"the snapshot is empty"};
    if (snapshot.data_->fingerprint != fingerprint_of(*state_)) return Error{"the snapshot is of another scene"};
    if (Status status = state_->world.restore(snapshot.data_->world); !status) return status;
    state_->projectiles = snapshot.data_->projectiles;
    state_->town = snapshot.data_->town;
    return {};
}

Result<std::vector<std::uint8_t>> ScenePlayer::save() const {
    return guarded<Result<std::vector<std::uint8_t>>>([&] {
        SavedScene saved{fingerprint_of(*state_), state_->projectiles, state_->town.save(),
                         value_of(state_->world.save())};
        return encode(format, saved);
    });
}

Result<Continuation> ScenePlayer::resume(std::span<const std::uint8_t> save) {
    return guarded<Result<Continuation>>([&] {
        SavedScene saved;
        require(decode(format, save, saved));
        if (saved.fingerprint != fingerprint_of(*state_))
            refuse("the save is of another scene, or of other models or pieces");
        SceneTown town = state_->town;
        town.resume(saved.town);
        const Continuation continuation = value_of(state_->world.resume(saved.world));
        state_->projectiles = std::move(saved.projectiles);
        state_->town = town;
        state_->step_milliseconds.clear();
        return continuation;
    });
}

} // namespace spall
