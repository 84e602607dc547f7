// Acting on a whole world, and asking about it.
#include "player/player_state.h"
#include "stage.h"

#include "player/item_readers.h"
#include "player/limit_readers.h"
#include "player/physics_json.h"
#include "text/words.h"

namespace spall::web {
namespace {

const NamedItem& named(Call& call, Stage& stage) {
    const std::string_view name = call.text();
    const NamedItem* found = PlayerState::of(stage.player).find(name);
    if (found == nullptr) refuse("nothing in the world is called ", in_quotes(name));
    return *found;
}

template <class AnyId> void put_named(Call& call, AnyId ScenePlayer::Named::* id, std::string_view kind) {
    const NamedItem& found = named(call, call.object<Stage>());
    if (!(found.ids.*id)) refuse("that name is among the scene's ", found.section, ", not its ", kind);
    call.put(found.ids.*id);
}

void define_names() {
    define("world.named_body", [](Call& call) { put_named(call, &ScenePlayer::Named::body, "bodies"); });
    define("world.named_instance", [](Call& call) { put_named(call, &ScenePlayer::Named::instance, "instances"); });
    define("world.named_vehicle", [](Call& call) { put_named(call, &ScenePlayer::Named::vehicle, "vehicles"); });
    define("world.named_report", [](Call& call) {
        auto& stage = call.object<Stage>();
        call.put_text(named(call, stage).report(stage.world()));
        if (call.reply.text.empty()) refuse("it has been removed");
    });
    define("world.named_remove", [](Call& call) {
        auto& stage = call.object<Stage>();
        require(named(call, stage).remove(stage.world()));
    });
    define("world.unused_name", [](Call& call) {
        const ScenePlayer& player = call.object<Stage>().player;
        const std::string_view stem = call.text();
        int number = 1;
        while (player.find(concat(stem, number))) ++number;
        call.put_text(concat(stem, number));
    });
}

void aim(Call& call) {
    const Scene& scene = call.object<Stage>().player.scene();
    const Json options = call.options();
    options.allow_keys({"flight", "direction", "target"});
    if (scene.instances.empty()) refuse("there is no model to aim at: make the world with World.fromAsset");
    const ProjectileDef shot = value_of(aim_at_model(
        scene, options["flight"].positive_or(3 * scene.world.dt), options["direction"].vector_or({0, 0, -1}),
        options["target"] ? std::optional(options["target"].vector()) : std::nullopt));
    call.put(shot.from, shot.velocity, shot.radius);
    call.put_text(to_json(write_material(shot.material)));
}

/// Returns its warnings, which call it `name`.
std::vector<std::string> act(Call& call, Stage& stage, const char* name,
                             SceneAction (*read)(const Json&, SceneReader&)) {
    SceneReader reader = plain_reader();
    PlayerState::of(stage.player).acting = name;
    require(read(call.options(), reader)(stage.player));
    warn(reader.scene.warnings);
    return stage.take_warnings();
}

void define_actions() {
    define("world.aim", aim);
    define("world.explode", [](Call& call) {
        auto& stage = call.object<Stage>();
        for (const std::string& warning : act(call, stage, "explode", read_explosion))
            stage.blast_warnings.insert(warning);
    });
    define("world.shoot", [](Call& call) {
        auto& stage = call.object<Stage>();
        const ShotResult shot = value_of(stage.player.shoot(read_shot(call.options())));
        call.put(shot.velocity, shot.passages.size());
        for (const Passage& each : shot.passages)
            call.put(each.body, each.vehicle, each.entry, each.exit, each.entry_speed, each.exit_speed);
    });
    define("world.shake", [](Call& call) {
        auto& stage = call.object<Stage>();
        warn(act(call, stage, "shake", read_quake));
    });
    define("world.damage", [](Call& call) {
        auto& stage = call.object<Stage>();
        warn(act(call, stage, "applyDamage", read_damage));
        stage.step_has_damage = true;
    });
    define("world.add_building", [](Call& call) { add_section(call.object<Stage>(), call.options(), read_buildings); });
    define("world.fire", [](Call& call) {
        call.put(value_of(call.object<Stage>().player.fire(read_projectile(call.options(), plain_reader()))));
    });
    define("world.set_budget", [](Call& call) {
        World& world = world_of(call);
        require(world.set_budget(read_budget(call.options())));
    });
    define("world.set_debris", [](Call& call) {
        World& world = world_of(call);
        require(world.set_debris(read_debris(call.options())));
    });
    define("world.set_effort", [](Call& call) {
        World& world = world_of(call);
        require(world.set_effort(call.number()));
    });
    define("world.set_gravity", [](Call& call) {
        World& world = world_of(call);
        require(world.set_gravity(call.vector()));
    });
}

void cast_ray(Call& call) {
    const World& world = world_of(call);
    const Ray ray{call.vector(), call.vector(), call.number(), call.whole("mask"), call.boolean()};
    const double radius = call.number();
    if (!(ray.max_distance >= 0 && radius >= 0)) refuse("maxDistance and radius must be 0 or more");
    put_hit(call, world.sphere_sweep(ray, radius));
}

void define_questions() {
    define("world.dt", [](Call& call) { call.put(world_of(call).dt()); });
    define("world.gravity", [](Call& call) { call.put(world_of(call).gravity()); });
    define("world.ground_offset", [](Call& call) { call.put(world_of(call).ground_offset()); });
    define("world.ground", [](Call& call) { call.put(world_of(call).ground()); });
    define("world.bodies", [](Call& call) { call.put_list(world_of(call).bodies()); });
    define("world.peak_utilisations", [](Call& call) { call.put_array(world_of(call).peak_utilisations()); });
    define("world.report", [](Call& call) { call.put_text(call.object<Stage>().player.report()); });
    define("world.raycast", cast_ray);
    define("world.overlap", [](Call& call) {
        const Json options = call.options();
        options.allow_keys(joined_keys(shape_keys, {"position", "rotation", "mask"}));
        call.put_list(
            value_of(world_of(call).overlap(read_shape(options), read_pose(options), read_filter(options).mask)));
    });
    define("world.fading", [](Call& call) {
        const std::vector<FadingBody> fading = world_of(call).fading();
        call.put(fading.size());
        for (const FadingBody& each : fading) call.put(each.body, each.opacity);
    });
    define("world.step_report", [](Call& call) {
        const StepReport& report = world_of(call).report();
        call.put(report.converged(), report.load_solves, report.unconverged_load_solves, report.slices, report.substeps,
                 report.out_of_substeps, report.out_of_slices, report.cracks_waited, report.work);
    });
    define("world.stats", [](Call& call) {
        const WorldStats stats = world_of(call).stats();
        call.put(stats.steps, stats.bodies, stats.awake_bodies, stats.bonds, stats.broken_bonds, stats.contacts);
    });
}

/// Poses of before a jump in time must not be blended with those after it.
void jumped(Stage& stage) { stage.earlier.clear(); }

void define_saves() {
    define("world.snapshot", [](Call& call) {
        call.put_handle(std::make_shared<SceneSnapshot>(value_of(call.object<Stage>().player.snapshot())));
    });
    define("world.restore", [](Call& call) {
        auto& stage = call.object<Stage>();
        require(stage.player.restore(call.object<SceneSnapshot>()));
        jumped(stage);
    });
    define("world.save", [](Call& call) { call.put_array(value_of(call.object<Stage>().player.save())); });
    define("world.resume", [](Call& call) {
        auto& stage = call.object<Stage>();
        call.put(value_of(stage.player.resume(call.bytes())) == Continuation::exact);
        warn(stage.take_warnings());
        jumped(stage);
    });
    define("world.break_log", [](Call& call) { call.put_array(world_of(call).break_log()); });
    define("world.apply_break_log", [](Call& call) { require(world_of(call).apply_break_log(call.bytes())); });
}

} // namespace

void define_worlds() {
    define_saves();
    define_names();
    define_actions();
    define_questions();
}

} // namespace spall::web
