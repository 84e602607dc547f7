#include <spall/scene.h>

#include "player/player_state.h"
#include "player/precutting.h"
#include "player/scene_report.h"
#include "player/tracks.h"
#include "text/bad_input.h"

#include <algorithm>
#include <chrono>

namespace spall {
namespace {

/// A batch's error cannot say where its culprit was written, so find the body that fails alone.
[[noreturn]] void blame_body(const Scene& scene, World& world, const Error& error) {
    for (const Scene::Body& body : scene.bodies) {
        if (!body.destructible) value_of(world.add_body(body.def), body.origin);
    }
    throw error;
}

void fill_world(PlayerState& state) {
    const Scene& scene = state.scene;
    World& world = state.world;
    std::vector<BodyDef> defs;
    defs.reserve(scene.bodies.size());
    for (const Scene::Body& body : scene.bodies) {
        if (!body.destructible) defs.push_back(body.def);
    }
    const auto bodies = world.add_bodies(defs);
    if (!bodies) blame_body(scene, world, bodies.error());
    auto next_plain = bodies->begin();
    for (const Scene::Body& given : scene.bodies) {
        const BodyId body = given.destructible
                                ? value_of(world.add_destructible(given.def, *given.destructible), given.origin)
                                : *next_plain++;
        state.bodies.push_back(body);
        if (given.destructible) state.destructibles[body] = seed_of(world, body);
        state.name(given.name, {.ids = {.body = body},
                                .section = "bodies",
                                .report = [body](const World& in) { return body_report(in, body); },
                                .remove = [body](World& in) { return in.remove(body); }});
    }
    if (scene.auto_bond && value_of(world.auto_bond(*bodies), scene.origin).empty())
        state.warn(no_effect(scene.origin + ": auto_bond", "no two of the \"bodies\" that it could bond share a face"));

    for (const Scene::Instance& given : scene.instances) {
        const InstanceId instance =
            state.instances.emplace_back(value_of(world.add(*given.asset, given.def), given.origin));
        state.name(given.name, {.ids = {.instance = instance},
                                .section = "instances",
                                .report = [instance](const World& in) { return instance_report(in, instance); },
                                .remove = [instance](World& in) { return in.remove(instance); }});
    }
}

void apply_events(ScenePlayer& player, std::uint64_t step) {
    PlayerState& state = PlayerState::of(player);
    const std::vector<Scene::Event>& events = state.scene.events;
    const auto apply = [&](const Scene::Event& event) {
        state.acting = event.origin;
        state.acted_steps = step - event.step;
        const Status status = event.act(player);
        state.acted_steps = 0;
        require(status, event.origin);
    };
    for (const std::size_t index : state.lasting_events) {
        if (events[index].step < step && step - events[index].step < events[index].steps) apply(events[index]);
    }
    std::ranges::for_each(std::ranges::equal_range(events, step, {}, &Scene::Event::step), apply);
}

} // namespace

ScenePlayer::ScenePlayer(std::unique_ptr<PlayerState> state) : state_(std::move(state)) {}
ScenePlayer::ScenePlayer(ScenePlayer&&) noexcept = default;
ScenePlayer& ScenePlayer::operator=(ScenePlayer&&) noexcept = default;
ScenePlayer::~ScenePlayer() = default;

Result<ScenePlayer> ScenePlayer::create(Scene scene) {
    return guarded<Result<ScenePlayer>>([&] {
        World world = value_of(World::create(scene.world), scene.origin);
        for (const Scene::Event& event : scene.events) {
            if (!event.act) refuse("the scene's event at step ", event.step, " has no action");
        }
        std::ranges::stable_sort(scene.events, {}, &Scene::Event::step);
        start_on_tracks(scene);
        ScenePlayer player(std::make_unique<PlayerState>(PlayerState{std::move(scene), std::move(world)}));
        player.state_->warnings = player.scene().warnings;
        for (std::size_t i = 0; i < player.scene().events.size(); ++i) {
            if (player.scene().events[i].steps > 1) player.state_->lasting_events.push_back(i);
        }
        fill_world(*player.state_);
        apply_events(player, 0);
        // Last, since a joint needs a body that can move.
        hold_at_start(*player.state_);
        record_step(*player.state_);
        return player;
    });
}

Status ScenePlayer::step() {
    return guarded<Status>([&] {
        const auto start = std::chrono::steady_clock::now();
        apply_events(*this, world().stats().steps + 1);
        follow_tracks(*state_);
        require(state_->town.before_step(world()));
        require(world().step());
        const std::chrono::duration<float, std::milli> taken = std::chrono::steady_clock::now() - start;
        state_->step_milliseconds.push_back(taken.count());
        record_step(*state_);
        return Status{};
    });
}

Result<BodyId> ScenePlayer::fire(const ProjectileDef& def) {
    SPALL_TRY_ASSIGN(auto ball, world().fire(def));
    std::set<BodyId>& projectiles = state_->projectiles;
    projectiles.insert(ball);
    // Otherwise a long game's snapshots and saves would hold every ball that it ever fired.
    if (projectiles.size() > 2 * static_cast<std::size_t>(scene().world.max_projectiles))
        std::erase_if(projectiles, [&](BodyId old) { return !world().contains(old); });
    return ball;
}

Result<ShotResult> ScenePlayer::shoot(const ShotDef& def) {
    SPALL_TRY(state_->town.show_along(world(), def));
    SPALL_TRY_ASSIGN(ShotResult shot, world().shoot(def));
    record_shot(*state_, shot);
    SPALL_TRY(state_->town.wear(world(), def, shot));
    return shot;
}

Status ScenePlayer::explode(const ExplosionDef& def) {
    SPALL_TRY(world().explode(def));
    return def.tnt > 0 ? state_->town.blast(world(), def) : Status{};
}

Status ScenePlayer::apply_damage(const DamageEvent& event) {
    const Result<bool> harmed = state_->town.damage(world(), event);
    return harmed ? Status{} : harmed.error();
}

World& ScenePlayer::world() { return state_->world; }
const World& ScenePlayer::world() const { return state_->world; }
const Scene& ScenePlayer::scene() const { return state_->scene; }
const std::vector<InstanceId>& ScenePlayer::instances() const { return state_->instances; }
const std::vector<std::string>& ScenePlayer::warnings() const { return state_->warnings; }
const FailedBodies& ScenePlayer::failures() const { return state_->record.failures; }
bool ScenePlayer::has_buildings() const { return !state_->town.empty(); }
bool ScenePlayer::is_projectile(BodyId body) const { return state_->projectiles.contains(body); }

std::size_t ScenePlayer::piece_count() const {
    const auto is_live = [&](BodyId ball) { return world().contains(ball); };
    return world().stats().bodies - std::ranges::count_if(state_->projectiles, is_live);
}

std::optional<ScenePlayer::Named> ScenePlayer::find(std::string_view name) const {
    const NamedItem* item = state_->find(name);
    return item != nullptr ? std::optional(item->ids) : std::nullopt;
}

} // namespace spall
