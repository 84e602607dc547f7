#include <spall/scene.h>

#include "io/scene/scene_town.h"
#include "io/text/bad_input.h"
#include "io/text/json_writer.h"

#include <algorithm>
#include <chrono>
#include <numeric>

namespace spall {
namespace {

std::string body_report(const World& world, BodyId body) {
    const auto state = world.state(body);
    if (!state) return {};
    Vec3 force, torque;
    for (const BondId bond : value_of(world.bonds(body))) {
        const BondState carried = value_of(world.state(bond));
        if (carried.broken) continue;
        const Load& load = carried.load;
        const double sign = carried.a == body ? 1 : -1;
        force += load.force * sign;
        torque += (load.torque + cross(load.point - state->position, load.force)) * sign;
    }
    JsonObject report;
    report.add("position", state->position).add("rotation", state->rotation).add("velocity", state->velocity);
    report.add("angular_velocity", state->angular_velocity).add("bond_force", force).add("bond_torque", torque);
    return to_json(report.add("asleep", state->asleep));
}

std::string instance_report(const World& world, InstanceId instance) {
    const auto bodies = world.bodies(instance);
    if (!bodies) return {};
    std::size_t pieces = 0, bonds = 0, broken = 0;
    double mass = 0, fastest = 0;
    Vec3 moment;
    for (const BodyId body : *bodies) {
        const auto state = world.state(body);
        if (!state) continue;
        const MassProperties own = value_of(world.info(body)).mass;
        ++pieces;
        mass += own.mass;
        moment += (Pose{state->position, state->rotation} * own.centre) * own.mass;
        fastest = std::max(fastest, length(state->velocity));
    }
    for (const BondId bond : value_of(world.bonds(instance))) {
        const auto state = world.state(bond);
        bonds += state ? 1 : 0;
        broken += state && state->broken ? 1 : 0;
    }
    JsonObject report;
    report.add("piece_count", pieces).add("bond_count", bonds).add("bonds_broken", broken).add("mass", mass);
    return to_json(report.add("centre", mass > 0 ? moment / mass : Vec3{}).add("max_speed", fastest));
}

JsonObject timing_report(std::vector<float> times) {
    if (times.empty()) times.push_back(0);
    std::sort(times.begin(), times.end());
    const auto mean =
        static_cast<float>(std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size()));
    return JsonObject()
        .add("mean", mean)
        .add("p99", times[(times.size() * 99 + 99) / 100 - 1])
        .add("max", times.back());
}

/// A batch's error cannot say where its culprit was written, so find the body that fails alone.
[[noreturn]] void blame_body(const Scene& scene, World& world, const Error& error) {
    for (const Scene::Body& body : scene.bodies) {
        if (!body.destructible) value_of(world.add(body.def), body.origin);
    }
    throw error;
}

} // namespace

ScenePlayer::ScenePlayer(Scene scene, World world)
    : scene_(std::move(scene)), world_(std::move(world)), town_(std::make_shared<SceneTown>()) {}

Result<ScenePlayer> ScenePlayer::create(Scene scene) {
    return guarded<Result<ScenePlayer>>([&] {
        World world = value_of(World::create(scene.world), scene.origin);
        std::stable_sort(scene.events.begin(), scene.events.end(),
                         [](const auto& a, const auto& b) { return a.step < b.step; });
        ScenePlayer player(std::move(scene), std::move(world));
        player.set_up();
        return player;
    });
}

void ScenePlayer::set_up() {
    std::vector<BodyDef> defs;
    defs.reserve(scene_.bodies.size());
    for (const Scene::Body& body : scene_.bodies) {
        if (!body.destructible) defs.push_back(body.def);
    }
    const auto bodies = world_.add(defs);
    if (!bodies) blame_body(scene_, world_, bodies.error());
    auto next_plain = bodies->begin();
    for (const Scene::Body& given : scene_.bodies) {
        const BodyId body = given.destructible
                                ? value_of(world_.add_destructible(given.def, *given.destructible), given.origin)
                                : *next_plain++;
        name(given.name, {.body = body,
                          .section = "bodies",
                          .report = [body](const World& world) { return body_report(world, body); },
                          .remove = [body](World& world) { return world.remove(body); }});
    }
    if (scene_.auto_bond) value_of(world_.auto_bond(*bodies), scene_.origin);

    for (const Scene::Instance& given : scene_.instances) {
        if (!given.asset) refuse("an instance of the scene has no asset");
        const InstanceId instance =
            instances_.emplace_back(value_of(world_.add(*given.asset, given.def), given.origin));
        name(given.name, {.instance = instance,
                          .section = "instances",
                          .report = [instance](const World& world) { return instance_report(world, instance); },
                          .remove = [instance](World& world) { return world.remove(instance); }});
    }
    apply_events(0);
}

void ScenePlayer::apply_events(std::uint64_t step) {
    auto event =
        std::partition_point(scene_.events.begin(), scene_.events.end(), [&](const auto& e) { return e.step < step; });
    for (; event != scene_.events.end() && event->step == step; ++event) require(event->act(*this), event->origin);
}

Status ScenePlayer::step() {
    return guarded<Status>([&] {
        const auto start = std::chrono::steady_clock::now();
        apply_events(world_.stats().steps + 1);
        require(town_->before_step(world_));
        require(world_.step());
        const std::chrono::duration<float, std::milli> taken = std::chrono::steady_clock::now() - start;
        step_milliseconds_.push_back(taken.count());
        return Status{};
    });
}

Result<BodyId> ScenePlayer::fire(const ProjectileDef& def) {
    auto ball = world_.fire(def);
    if (ball) projectiles_.insert(*ball);
    return ball;
}

Status ScenePlayer::damage(const DamageEvent& event) { return town_->damage(world_, event); }

bool ScenePlayer::has_buildings() const { return !town_->empty(); }

const ScenePlayer::Named* ScenePlayer::find(std::string_view name) const {
    const auto found = names_.find(name);
    return found != names_.end() ? &found->second : nullptr;
}

void ScenePlayer::name(const std::string& name, Named named) {
    if (!name.empty()) names_[name] = std::move(named);
}

std::size_t ScenePlayer::piece_count() const {
    const auto is_live = [&](BodyId ball) { return world_.contains(ball); };
    return world_.stats().bodies - std::count_if(projectiles_.begin(), projectiles_.end(), is_live);
}

std::string ScenePlayer::report() const {
    const WorldStats stats = world_.stats();
    JsonObject report;
    report.add("version", 1).add("steps", stats.steps).add("backend", world_.backend_name());
    report.add("state_hash", hash_text(world_.state_hash())).add("step_ms", timing_report(step_milliseconds_));
    report.add("piece_count", piece_count()).add("bond_count", stats.bonds).add("bonds_broken", stats.broken_bonds);
    report.add("awake_count", stats.awake_bodies);

    std::map<std::string, JsonObject> sections{{"bodies", {}}, {"buildings", {}}, {"vehicles", {}}};
    for (const auto& [name, named] : names_) {
        const RawJson entry{named.report ? named.report(world_) : ""};
        if (!entry.text.empty()) sections[named.section].add(name, entry);
    }
    for (const auto& [key, section] : sections) report.add(key, section);
    return indented(to_json(report), 2);
}

} // namespace spall
