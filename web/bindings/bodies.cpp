// Adding, moving and reading bodies.
#include "meshes.h"
#include "stage.h"

#include "player/item_readers.h"
#include "player/physics_json.h"

namespace spall::web {
namespace {

/// What every command of a body begins with.
struct Subject {
    explicit Subject(Call& call) : stage(call.object<Stage>()), world(stage.world()), body(call.id<BodyId>()) {}

    BodyInfo info() const { return value_of(world.info(body)); }

    Stage& stage;
    World& world;
    BodyId body;
};

std::vector<std::string_view> keys_of_a_body() { return joined_keys(body_keys, {"locks", "sensor", "network_id"}); }

void add(Call& call, const Json& item, BodyDef def) {
    World& world = world_of(call);
    SceneReader reader = plain_reader();
    if (const Json locks = item["locks"]) {
        locks.allow_keys({"x", "y", "z"});
        def.locks = {locks["x"].boolean_or(false), locks["y"].boolean_or(false), locks["z"].boolean_or(false)};
    }
    def.sensor = item["sensor"].boolean_or(false);
    def.network_id = read_network_id(item);
    add_body(item, std::move(def), reader);
    const Scene::Body& body = reader.scene.bodies.at(0);
    call.put(
        value_of(body.destructible ? world.add_destructible(body.def, *body.destructible) : world.add_body(body.def)));
    warn(reader.scene.warnings);
}

std::optional<Vec3> optional_point(Call& call) { return call.boolean() ? std::optional(call.vector()) : std::nullopt; }

void define_reading() {
    define("body.exists", [](Call& call) {
        const Subject it(call);
        call.put(it.world.contains(it.body));
    });
    define("body.state", [](Call& call) {
        const Subject it(call);
        const BodyState state = value_of(it.world.state(it.body));
        call.put(state.position, state.rotation, state.velocity, state.angular_velocity, state.asleep);
    });
    define("body.pose", [](Call& call) {
        const Subject it(call);
        const Vec3 centre = it.info().mass.centre;
        const Pose pose = it.stage.shown_pose(it.body);
        call.put(pose * -centre, pose.rotation);
    });
    define("body.info", [](Call& call) {
        const BodyInfo info = Subject(call).info();
        call.put(info.mass.mass, info.mass.centre, info.grain, info.motion, info.mesh != nullptr, info.filter.group,
                 info.filter.mask);
        call.put_text(to_json(write_material(*info.material)));
    });
    define("body.shape", [](Call& call) { put_shape(call, *Subject(call).info().shape); });
    define("body.mesh", [](Call& call) {
        const BodyInfo info = Subject(call).info();
        put_mesh(call, info.mesh, *info.shape);
    });
    define("body.mesh_id", [](Call& call) {
        const BodyInfo info = Subject(call).info();
        call.put(info.mesh ? serial_of(info.mesh) : serial_of(*info.shape));
    });
}

void define_changes() {
    define("body.set_pose", [](Call& call) {
        const Subject it(call);
        require(
            it.world.set_pose(it.body, {call.vector(), {call.number(), call.number(), call.number(), call.number()}}));
        if (it.body.index < it.stage.earlier.size()) it.stage.earlier[it.body.index] = {};
    });
    define("body.set_velocity", [](Call& call) {
        const Subject it(call);
        const Vec3 velocity = call.vector();
        require(it.world.set_velocity(it.body, velocity, call.vector()));
    });
    define("body.impulse", [](Call& call) {
        const Subject it(call);
        const Vec3 impulse = call.vector();
        require(it.world.apply_impulse(it.body, impulse, optional_point(call)));
    });
    define("body.force", [](Call& call) {
        const Subject it(call);
        const Vec3 force = call.vector();
        require(it.world.apply_force(it.body, force, optional_point(call)));
    });
    define("body.torque", [](Call& call) {
        const Subject it(call);
        require(it.world.apply_torque(it.body, call.vector()));
    });
    define("body.impact", [](Call& call) {
        const Subject it(call);
        const Vec3 impulse = call.vector();
        require(it.world.apply_impact(it.body, impulse, call.vector()));
    });
    define("body.break_bonds", [](Call& call) {
        const Subject it(call);
        require(it.world.break_bonds(value_of(it.world.bonds(it.body))));
    });
    define("body.remove", [](Call& call) {
        const Subject it(call);
        require(it.world.remove(it.body));
    });
}

} // namespace

void define_bodies() {
    define("world.add_body", [](Call& call) {
        const Json item = call.options();
        std::vector<std::string_view> keys = keys_of_a_body();
        keys.insert(keys.end(), shape_keys.begin(), shape_keys.end());
        item.allow_keys(keys);
        add(call, item, {.shape = read_shape(item)});
    });
    define("world.add_destructible", [](Call& call) {
        const Json item = call.options();
        item.allow_keys(keys_of_a_body());
        if (item["mass"]) item["mass"].fail("a mesh's mass comes from its material's density");
        add(call, item, {.mesh = std::make_shared<const Mesh>(read_mesh(call))});
    });
    define_reading();
    define_changes();
}

} // namespace spall::web
