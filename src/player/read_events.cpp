// The actions of a scene file's "events". One whose subject is already gone does nothing but warn.
#include "damage/blast.h"
#include "damage/shot.h"
#include "player/firing.h"
#include "player/item_readers.h"
#include "player/physics_json.h"
#include "player/player_state.h"
#include "text/limits.h"
#include "text/words.h"

#include <algorithm>

namespace spall {
namespace {

SceneAction for_each_body(BodyReference reference, std::function<Status(PlayerState&, BodyId)> act) {
    return [reference = std::move(reference), act = std::move(act)](ScenePlayer& player) -> Status {
        const std::vector<BodyId> bodies = reference.find(player);
        if (bodies.empty()) PlayerState::of(player).warn_no_effect(subject_is_gone);
        for (const BodyId body : bodies) SPALL_TRY(act(PlayerState::of(player), body));
        return {};
    };
}

/// Whether a blow can move the body, or damage it where it stands.
bool feels_blows(const PlayerState& state, BodyId body) {
    const BodyInfo info = value_of(state.world.info(body));
    if (info.motion == Motion::dynamic || info.destructible) return true;
    for (std::size_t i = 0; i < state.instances.size(); ++i) {
        if (state.instances[i] == info.instance) return state.scene.instances[i].def.integrity.has_value();
    }
    return false;
}

bool reaches_anything(const PlayerState& state, const ExplosionDef& blast) {
    const World& world = state.world;
    const double reach = damage::reach_of(blast);
    for (const VehicleId vehicle : world.vehicles()) {
        for (const Vec3 point : value_of(world.points(vehicle))) {
            if (length(point - blast.position) < reach) return true;
        }
    }
    const auto near = world.overlap(Sphere{reach}, {blast.position}, blast.mask);
    return !near || std::ranges::any_of(*near, [&](BodyId body) { return feels_blows(state, body); });
}

} // namespace

ProjectileDef read_projectile(const Json& given, const SceneReader& reader) {
    given.allow_keys({"from", "velocity", "radius", "material"});
    ProjectileDef def;
    def.from = given["from"].vector();
    def.velocity = given["velocity"].vector_or(def.velocity);
    def.radius = given["radius"].positive_or(def.radius, input_limits::coordinate);
    def.material = reader.material(given["material"], def.material);
    return def;
}

SceneAction read_fire(const Json& given, SceneReader& reader) { return firing(read_projectile(given, reader)); }

SceneAction read_explosion(const Json& given, SceneReader& reader) {
    given.allow_keys({"position", "tnt", "impulse", "radius", "shielding", "mask"});
    ExplosionDef def;
    def.position = given["position"].vector();
    def.tnt = given["tnt"].number_or(0, 1e-9, 1e9);
    if (given["tnt"] && given["impulse"]) given["impulse"].fail("give either \"tnt\" or \"impulse\"");
    if (given["tnt"]) reader.warn_no_effect(given, {"radius"}, "the size of a charge decides how far it reaches");
    def.impulse = given["impulse"].number_or(def.impulse, 0);
    def.radius = given["radius"].positive_or(def.radius);
    def.shielding = given["shielding"].boolean_or(def.shielding);
    def.mask = static_cast<std::uint32_t>(given["mask"].whole_or(def.mask, 0, UINT32_MAX));
    return [def, with_damage = reader.step_has_damage](ScenePlayer& player) {
        PlayerState& state = PlayerState::of(player);
        const bool is_near_exact = state.town.has_exact_building_near(def.position, damage::reach_of(def));
        // Beside a "damage" event, a blast is there to throw the debris.
        if (!with_damage && is_near_exact && def.tnt == 0) {
            state.warn(concat(
                state.acting,
                ": has no effect on a building in its radius, whose exact rule ignores "
                "blasts of an \"impulse\"; give \"tnt\", add a \"damage\" event, or give the building \"true_loads\""));
        } else if (!with_damage && !is_near_exact && !reaches_anything(state, def)) {
            state.warn_no_effect("nothing that can move or break lies within its radius");
        }
        return player.explode(def);
    };
}

ShotDef read_shot(const Json& given) {
    given.allow_keys({"from", "velocity", "mass", "calibre", "nose", "range", "mask"});
    ShotDef def;
    def.from = given["from"].vector();
    def.velocity = given["velocity"].vector_or(def.velocity);
    def.mass = given["mass"].positive_or(def.mass);
    def.calibre = given["calibre"].positive_or(def.calibre);
    def.nose = given["nose"].positive_or(def.nose);
    def.range = given["range"].positive_or(def.range);
    def.mask = read_filter(given).mask;
    require(damage::check_shot(def), given.place());
    return def;
}

SceneAction read_shoot(const Json& given, SceneReader& /*reader*/) {
    return [def = read_shot(given)](ScenePlayer& player) {
        if (value_of(player.shoot(def)).passages.empty()) PlayerState::of(player).warn_no_effect("it hits nothing");
        return Status{};
    };
}

SceneAction read_gravity(const Json& given, SceneReader& /*reader*/) {
    return [gravity = given.vector()](ScenePlayer& player) { return player.world().set_gravity(gravity); };
}

SceneAction read_impulse(const Json& given, SceneReader& reader) {
    given.allow_keys({"body", "impulse", "point"});
    const Vec3 impulse = given["impulse"].vector();
    const auto point = given["point"] ? std::optional(given["point"].vector()) : std::nullopt;
    return for_each_body(reader.one_body(given["body"]), [=](PlayerState& state, BodyId body) {
        return state.world.apply_impulse(body, impulse, point);
    });
}

SceneAction read_impact(const Json& given, SceneReader& reader) {
    given.allow_keys({"body", "impulse", "point"});
    const Vec3 impulse = given["impulse"].vector(), point = given["point"].vector();
    return for_each_body(reader.one_body(given["body"]), [=](PlayerState& state, BodyId body) {
        if (!feels_blows(state, body)) state.warn_no_effect("the body cannot move, and is not destructible");
        return state.world.apply_impact(body, impulse, point);
    });
}

SceneAction read_velocity(const Json& given, SceneReader& reader) {
    given.allow_keys({"body", "velocity", "angular_velocity"});
    const Vec3 velocity = given["velocity"].vector_or({}), spin = given["angular_velocity"].vector_or({});
    return for_each_body(reader.bodies(given["body"]), [=](PlayerState& state, BodyId body) {
        return state.world.set_velocity(body, velocity, spin);
    });
}

SceneAction read_motor(const Json& given, SceneReader& reader) {
    given.allow_keys(joined_keys(motor_keys, {"joint"}));
    const std::string name = reader.known_name(given["joint"]);
    if (!reader.joint_names.contains(name)) given["joint"].fail(in_quotes(name), " is not a joint");
    return [name, motor = read_motor_settings(given)](ScenePlayer& player) {
        const JointId joint = player.find(name)->joint;
        if (is_intact(player.world(), joint)) return player.world().set_motor(joint, motor);
        PlayerState::of(player).warn_no_effect(subject_is_gone);
        return Status{};
    };
}

} // namespace spall
