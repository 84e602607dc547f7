// What game code needs: casts, contacts, sensors, setters, debug lines and characters.
#include "stage.h"

#include "player/physics_json.h"

#include <spall/character.h>
#include <spall/debug_lines.h>

namespace spall::web {
namespace {

void cast_shape(Call& call) {
    const World& world = world_of(call);
    const Json options = call.options();
    options.allow_keys(
        joined_keys(shape_keys, {"position", "rotation", "direction", "max_distance", "mask", "vehicles"}));
    const Pose start = read_pose(options);
    const Ray path{start.position, options["direction"].direction(), options["max_distance"].number_or(unlimited, 0),
                   read_filter(options).mask, options["vehicles"].boolean_or(false)};
    put_hit(call, value_of(world.cast({read_shape(options), start.rotation, path, call.id<BodyId>()})));
}

void put_debug_lines(Call& call) {
    const World& world = world_of(call);
    const DebugDef def{call.boolean(), call.boolean(), call.boolean(), call.number(), {call.vector(), call.vector()}};
    std::vector<Vec3f> positions;
    std::vector<Colour> colours;
    for (const DebugLine& line : world.debug_lines(def)) {
        for (const Vec3 end : {line.from, line.to}) {
            positions.push_back(end.as<float>());
            colours.push_back(line.colour);
        }
    }
    call.put_array(positions);
    call.put_array(colours);
}

void define_queries() {
    define("world.cast", cast_shape);
    define("world.debug_lines", put_debug_lines);
    define("world.moved", [](Call& call) { call.put_list(world_of(call).moved_bodies()); });
    define("world.penetrations", [](Call& call) {
        const Json options = call.options();
        options.allow_keys(joined_keys(shape_keys, {"position", "rotation", "mask"}));
        const auto found =
            value_of(world_of(call).penetrations(read_shape(options), read_pose(options), read_filter(options).mask));
        call.put(found.size());
        for (const Penetration& each : found) call.put(each.body, each.point, each.normal, each.depth);
    });
    define("body.contacts", [](Call& call) {
        const World& world = world_of(call);
        const auto found = value_of(world.contacts(call.id<BodyId>()));
        call.put(found.size());
        for (const BodyContact& each : found) call.put(each.other, each.point, each.normal, each.force);
    });
    define("body.inside", [](Call& call) {
        const World& world = world_of(call);
        call.put_list(value_of(world.bodies_in(call.id<BodyId>())));
    });
}

/// For a command that reads a body, and then what it is to be given.
template <Status (*change)(World&, BodyId, Call&)> void setter(Call& call) {
    World& world = world_of(call);
    const auto body = call.id<BodyId>();
    require(change(world, body, call));
}

Status set_motion(World& world, BodyId body, Call& call) {
    return world.set_motion_type(body, Motion(call.whole("motion", 2)));
}
Status set_filter(World& world, BodyId body, Call& call) {
    return world.set_filter(body, {call.whole("group"), call.whole("mask")});
}
Status set_locks(World& world, BodyId body, Call& call) {
    return world.set_locks(body, {call.boolean(), call.boolean(), call.boolean()});
}
Status set_asleep(World& world, BodyId body, Call& call) {
    return call.boolean() ? world.put_to_sleep(body) : world.wake(body);
}
Status set_target(World& world, BodyId body, Call& call) {
    return world.set_kinematic_target(body,
                                      {call.vector(), {call.number(), call.number(), call.number(), call.number()}});
}

void add_character(Call& call) {
    World& world = world_of(call);
    const Json options = call.options();
    options.allow_keys({"position", "radius", "height", "mass", "step_height", "max_slope", "strength", "group", "mask",
                        "network_id"});
    CharacterDef def{.position = options["position"].vector_or({}),
                     .filter = read_filter(options),
                     .network_id = read_network_id(options)};
    for (const auto& [key, value] : {std::pair("radius", &def.radius),
                                     {"height", &def.height},
                                     {"mass", &def.mass},
                                     {"step_height", &def.step_height},
                                     {"max_slope", &def.max_slope},
                                     {"strength", &def.strength}})
        *value = options[key].number_or(*value);
    const auto body = call.id<BodyId>();
    const auto character = std::make_shared<Character>(
        value_of(body ? Character::attach(world, body, def) : Character::create(world, def)));
    call.put_handle(character);
    call.put(character->body());
}

void move_character(Call& call) {
    World& world = world_of(call);
    auto& character = call.object<Character>();
    const CharacterState now = value_of(character.move(world, {call.vector(), call.number()}));
    call.put(now.ground, now.position, now.velocity, now.on_ground, now.ground_normal, now.landing_speed,
             now.crushing_force);
}

} // namespace

void put_hit(Call& call, const std::optional<RayHit>& found) {
    const RayHit hit = found.value_or(RayHit{});
    call.put(hit.body, hit.vehicle, hit.point, hit.normal, hit.distance);
}

std::uint32_t read_network_id(const Json& options) {
    return std::uint32_t(options["network_id"].whole_or(0, 0, UINT32_MAX));
}

void define_game() {
    define_queries();
    define("body.set_motion", setter<set_motion>);
    define("body.set_filter", setter<set_filter>);
    define("body.set_locks", setter<set_locks>);
    define("body.set_asleep", setter<set_asleep>);
    define("body.set_target", setter<set_target>);
    define("world.add_character", add_character);
    define("character.move", move_character);
}

} // namespace spall::web
