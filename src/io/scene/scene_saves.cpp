// Rewinding and saving a scene that is being played: its world, its buildings and its balls.
#include "core/random.h"
#include "io/scene/scene_town.h"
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

} // namespace

struct SceneSnapshot::Data {
    std::uint64_t fingerprint;
    std::set<BodyId> projectiles;
    SceneTown town;
    Snapshot world;
};

/// Of what names stand for. Events are left out, so a run may go on with others.
std::uint64_t ScenePlayer::fingerprint() const {
    std::uint64_t hash = 0;
    for (const Scene::Body& body : scene_.bodies) hash = hash_real(hash, body.def.position);
    for (const Scene::Instance& instance : scene_.instances) {
        hash = hash_combine(hash_real(hash, instance.def.position), instance.asset->pieces.size());
    }
    for (const auto& [name, named] : names_) {
        for (const char c : name) hash = hash_combine(hash, static_cast<std::uint8_t>(c));
        hash = hash_combine(hash_combine(hash, named.body.index), named.instance.index);
    }
    return hash;
}

Result<SceneSnapshot> ScenePlayer::snapshot() const {
    Result<Snapshot> world = world_.snapshot();
    if (!world) return world.error();
    SceneSnapshot snapshot;
    snapshot.data_ =
        std::make_shared<SceneSnapshot::Data>(SceneSnapshot::Data{fingerprint(), projectiles_, *town_, *world});
    return snapshot;
}

Status ScenePlayer::restore(const SceneSnapshot& snapshot) {
    if (!snapshot.data_) return Error{"the snapshot is empty"};
    if (snapshot.data_->fingerprint != fingerprint()) return Error{"the snapshot is of another scene"};
    if (Status status = world_.restore(snapshot.data_->world); !status) return status;
    projectiles_ = snapshot.data_->projectiles;
    *town_ = snapshot.data_->town;
    return {};
}

Result<std::vector<std::uint8_t>> ScenePlayer::save() const {
    return guarded<Result<std::vector<std::uint8_t>>>([&] {
        SavedScene saved{fingerprint(), projectiles_, town_->save(), value_of(world_.save())};
        return encode(format, saved);
    });
}

Result<Continuation> ScenePlayer::resume(std::span<const std::uint8_t> save) {
    return guarded<Result<Continuation>>([&] {
        SavedScene saved;
        require(decode(format, save, saved));
        if (saved.fingerprint != fingerprint()) refuse("the save is of another scene, or of other models or pieces");
        SceneTown town = *town_;
        town.resume(saved.town);
        const Continuation continuation = value_of(world_.resume(saved.world));
        projectiles_ = std::move(saved.projectiles);
        *town_ = town;
        step_milliseconds_.clear();
        return continuation;
    });
}

} // namespace spall
