// The actions of a scene file's "events". One whose subject is already gone does nothing.
#include "io/scene/firing.h"
#include "io/scene/item_readers.h"
#include "io/scene/player_state.h"
#include "io/text/limits.h"
#include "io/text/words.h"

namespace spall {
namespace {

SceneAction for_each_body(BodyReference reference, std::function<Status(World&, BodyId)> act) {
    return [reference = std::move(reference), act = std::move(act)](ScenePlayer& player) {
        for (const BodyId body : reference.find(player)) {
            if (Status status = act(player.world(), body); !status) return status;
        }
        return Status{};
    };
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

SceneAction read_explosion(const Json& given, SceneReader& /*reader*/) {
    given.allow_keys({"position", "impulse", "radius", "shielding", "mask"});
    ExplosionDef def;
    def.position = given["position"].vector();
    def.impulse = given["impulse"].number_or(def.impulse, 0);
    def.radius = given["radius"].positive_or(def.radius);
    def.shielding = given["shielding"].boolean_or(def.shielding);
    def.mask = static_cast<std::uint32_t>(given["mask"].whole_or(def.mask, 0, UINT32_MAX));
    return [def](ScenePlayer& player) { return player.world().explode(def); };
}

SceneAction read_remove(const Json& given, SceneReader& reader) {
    if (!reader.names.contains(given.text()) && given.text().find('/') != std::string_view::npos) {
        return
            [pieces = reader.bodies(given)](ScenePlayer& player) { return player.world().remove(pieces.find(player)); };
    }
    return [name = reader.known_name(given)](ScenePlayer& player) -> Status {
        const NamedItem* named = PlayerState::of(player).find(name);
        if (named == nullptr) return Error{concat(in_quotes(name), " cannot be removed")};
        const bool gone = named->report(player.world()).empty();
        return gone ? Status{} : named->remove(player.world());
    };
}

SceneAction read_gravity(const Json& given, SceneReader& /*reader*/) {
    return [gravity = given.vector()](ScenePlayer& player) { return player.world().set_gravity(gravity); };
}

SceneAction read_impulse(const Json& given, SceneReader& reader) {
    given.allow_keys({"body", "impulse", "point"});
    const Vec3 impulse = given["impulse"].vector();
    const auto point = given["point"] ? std::optional(given["point"].vector()) : std::nullopt;
    return for_each_body(reader.one_body(given["body"]),
                         [=](World& world, BodyId body) { return world.apply_impulse(body, impulse, point); });
}

SceneAction read_impact(const Json& given, SceneReader& reader) {
    given.allow_keys({"body", "impulse", "point"});
    const Vec3 impulse = given["impulse"].vector(), point = given["point"].vector();
    return for_each_body(reader.one_body(given["body"]),
                         [=](World& world, BodyId body) { return world.apply_impact(body, impulse, point); });
}

SceneAction read_velocity(const Json& given, SceneReader& reader) {
    given.allow_keys({"body", "velocity", "angular_velocity"});
    const Vec3 velocity = given["velocity"].vector_or({}), spin = given["angular_velocity"].vector_or({});
    return for_each_body(reader.bodies(given["body"]),
                         [=](World& world, BodyId body) { return world.set_velocity(body, velocity, spin); });
}

SceneAction read_break(const Json& given, SceneReader& reader) {
    return for_each_body(reader.bodies(given), [](World& world, BodyId body) {
        const auto bonds = world.bonds(body);
        return bonds ? world.break_bonds(*bonds) : bonds.error();
    });
}

SceneAction read_motor(const Json& given, SceneReader& reader) {
    given.allow_keys({"joint", "speed", "max_force"});
    const std::string name = reader.known_name(given["joint"]);
    if (!reader.joint_names.contains(name)) given["joint"].fail(in_quotes(name), " is not a joint");
    return [name, motor = Motor{given["speed"].number(), given["max_force"].number(0)}](ScenePlayer& player) {
        const JointId joint = player.find(name)->joint;
        return is_intact(player.world(), joint) ? player.world().set_motor(joint, motor) : Status{};
    };
}

} // namespace spall
