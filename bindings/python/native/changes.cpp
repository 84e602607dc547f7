// Adding to a world that is running, and acting on it.
#include "stage.h"

#include "io/files/load_scene.h"
#include "player/item_readers.h"
#include "player/physics_json.h"
#include "player/player_state.h"
#include "player/scene_sections.h"

namespace spall::python {
namespace {

/// A call's options, as the "item" of a document that also has the scene's "materials", and a reader that knows those.
struct Request {
    explicit Request(const std::string& text, const std::filesystem::path& folder = {})
        : document(text, "options"), item(document.root()["item"]), files(files_in(folder, {.warn = warn})),
          reader(files) {
        if (const Json materials = document.root()["materials"]) read_materials(materials, reader);
    }
    ~Request() { std::ranges::for_each(reader.scene.warnings, warn); }

    JsonDocument document;
    Json item;
    SceneOptions files;
    SceneReader reader;
};

/// `text` is a scene of one body or one model.
Table add(Stage& stage, const std::string& text, const Geometries& given, const Reading& reading) {
    Scene scene;
    reading.run([&](const LoadOptions& options) { scene = read_scene_text(text, given, {}, options); });
    // A player carries these out, and only for its own scene.
    const auto is_directed = [](const Scene::Instance& it) {
        return it.track || !it.held_pieces.empty() || !it.protected_pieces.empty();
    };
    if (!scene.events.empty() || std::ranges::any_of(scene.instances, is_directed) ||
        std::ranges::any_of(scene.bodies, [](const Scene::Body& it) { return it.track || it.held; }))
        refuse("what is held, animated, protected or has zones of strength must be in the scene from the start");
    World& world = stage.world();
    Table table;
    for (const Scene::Body& body : scene.bodies) {
        const auto added =
            body.destructible ? world.add_destructible(body.def, *body.destructible) : world.add_body(body.def);
        table.add("ids", std::array{value_of(added)});
    }
    for (const Scene::Instance& instance : scene.instances)
        table.add("ids", value_of(world.bodies(value_of(world.add(*instance.asset, instance.def)))));
    std::ranges::for_each(scene.warnings, warn);
    return table;
}

std::int64_t add_bond(Stage& stage, std::int64_t a, std::int64_t b, const std::string& text) {
    const Request request(text);
    const Json& item = request.item;
    item.allow_keys({"material", "weld"});
    BondDef def{unpacked<BodyId>(a), unpacked<BodyId>(b)};
    if (item["material"]) def.material = request.reader.material(item["material"]);
    if (item["weld"]) def.weld = read_weld(item["weld"]);
    return packed(value_of(stage.world().add_bond(def)));
}

Table auto_bond(Stage& stage, const Integers& bodies) {
    return std::move(Table().add("ids", value_of(stage.world().auto_bond(ids_in<BodyId>(stage.world(), bodies)))));
}

std::int64_t add_joint(Stage& stage, std::int64_t a, std::int64_t b, const std::string& text) {
    Request request(text);
    request.item.allow_keys(joint_keys);
    JointDef def = read_joint(request.item);
    def.a = unpacked<BodyId>(a);
    if (b != 0) def.b = unpacked<BodyId>(b);
    warn_of_idle_keys(request.item, def.law, request.reader);
    return packed(value_of(stage.world().add_joint(def)));
}

void set_motor(Stage& stage, std::int64_t joint, const std::string& text) {
    const Request request(text);
    request.item.allow_keys(motor_keys);
    require(stage.world().set_motor(unpacked<JointId>(joint), read_motor_settings(request.item)));
}

std::int64_t fire(Stage& stage, const std::string& text) {
    const Request request(text);
    return packed(value_of(stage.player.fire(read_projectile(request.item, request.reader))));
}

Table shoot(Stage& stage, const std::string& text) {
    const std::vector<Passage> passages = value_of(stage.player.shoot(read_shot(Request(text).item))).passages;
    Table table;
    table.add("bodies", passages, &Passage::body).add("entries", passages, &Passage::entry);
    table.add("exits", passages, &Passage::exit).add("entry_speeds", passages, &Passage::entry_speed);
    table.add("exit_speeds", passages, &Passage::exit_speed);
    return table;
}

/// The item is a list of one event, which is due at the first step.
void act(Stage& stage, const std::string& text, const std::filesystem::path& folder) {
    Request request(text, folder);
    SceneReader& reader = request.reader;
    PlayerState& state = PlayerState::of(stage.player);
    tell_of_scene(reader, stage.player);
    read_section("events", request.item, reader);
    for (const Scene::Event& event : reader.scene.events) {
        if (event.steps > 1) refuse(event.origin, ": this takes time, so it must be among the scene's own events");
    }
    for (const Scene::Event& event : reader.scene.events) {
        state.acting = event.origin;
        require(event.act(stage.player));
    }
}

void remove_all(Stage& stage, const Integers& ids) {
    World& world = stage.world();
    if (ids.size() == 0) return;
    if (is_kind<BondId>(ids(0))) return require(world.remove(ids_in<BondId>(world, ids)));
    if (!is_kind<JointId>(ids(0))) return require(world.remove(ids_in<BodyId>(world, ids)));
    for (const JointId joint : ids_in<JointId>(world, ids)) require(world.remove(joint));
}

void break_bonds(Stage& stage, const Integers& bonds) {
    require(stage.world().break_bonds(ids_in<BondId>(stage.world(), bonds)));
}

template <class Change> void for_each_body(Stage& stage, const Integers& ids, const Change& change) {
    std::size_t row = 0;
    for (const BodyId body : ids_in<BodyId>(stage.world(), ids)) require(change(stage.world(), body, row++));
}

void set_poses(Stage& stage, const Integers& ids, const Vectors& positions, const Rotations& rotations) {
    for_each_body(stage, ids, [&](World& world, BodyId body, std::size_t i) {
        return world.set_pose(body, {row_of(positions, i), row_of(rotations, i)});
    });
}

void set_velocities(Stage& stage, const Integers& ids, const Vectors& velocities, const Vectors& spins) {
    for_each_body(stage, ids, [&](World& world, BodyId body, std::size_t i) {
        return world.set_velocity(body, row_of(velocities, i), row_of(spins, i));
    });
}

/// With no `points`, each acts at its body's centre of mass.
void push(Stage& stage, const Integers& ids, const Vectors& pushes, const Vectors& points, bool are_impulses) {
    for_each_body(stage, ids, [&](World& world, BodyId body, std::size_t i) {
        const auto point = points.size() > 0 ? std::optional(row_of(points, i)) : std::nullopt;
        return are_impulses ? world.apply_impulse(body, row_of(pushes, i), point)
                            : world.apply_force(body, row_of(pushes, i), point);
    });
}

} // namespace

void tell_of_scene(SceneReader& reader, const ScenePlayer& player) {
    const PlayerState& state = PlayerState::of(player);
    reader.scene.world.dt = state.world.dt();
    reader.scene.instances = state.scene.instances;
    reader.buildings = state.town.buildings();
    for (const auto& [name, item] : state.names) {
        reader.names.insert(name);
        if (item.ids.body) reader.body_names.insert(name);
        if (item.ids.joint) reader.joint_names.insert(name);
        if (item.ids.vehicle) reader.vehicle_names.insert(name);
    }
}

void define_changes(nb::class_<Stage>& stages) {
    define_method(stages, "add", add);
    define_method(stages, "add_bond", add_bond);
    define_method(stages, "auto_bond", auto_bond);
    define_method(stages, "add_joint", add_joint);
    define_method(stages, "set_motor", set_motor);
    define_method(stages, "fire", fire);
    define_method(stages, "shoot", shoot);
    define_method(stages, "act", act);
    define_method(stages, "remove", remove_all);
    define_method(stages, "break_bonds", break_bonds);
    define_method(stages, "set_poses", set_poses);
    define_method(stages, "set_velocities", set_velocities);
    define_method(stages, "push", push);
}

} // namespace spall::python
