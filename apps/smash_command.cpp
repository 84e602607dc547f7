// `spall smash` and `spall view`, which both stand a model on the ground.
#include "asset/asset_edits.h"
#include "commands.h"
#include "core/algebra.h"
#include "io/files/files.h"
#include "player/aiming.h"
#include "player/firing.h"
#include "player/standing.h"
#include "signals.h"
#include "text/bad_input.h"

namespace spall::app {
namespace {

constexpr std::uint64_t firing_step = 21, flight_steps = 3, most_steps = 600;
constexpr int stand_in_pieces = 700;
constexpr Vec3 usual_direction{0, 0, -1};

struct StoodModel {
    Scene scene;
    Vec3 direction = usual_direction; ///< Of the shot, in world coordinates.
    std::optional<Vec3> target;
    std::shared_ptr<const Asset> stand_in; ///< See `Aim`.
    bool material_is_open = false;         ///< Neither the user nor the file chose it.
};

/// From the frame of `asset`, which standing may have moved to the origin, into the world's.
Pose pose_of(const Scene& standing, const Asset& asset) {
    const Scene::Instance& model = standing.instances[0];
    return Pose{model.def.position, model.def.rotation} *
           Pose{model.asset->pieces[0].pose.position - asset.pieces[0].pose.position};
}

/// Files come in any unit, so only a size that is plausible in metres is believed.
double chosen_size(Job& job, double side) {
    if (job.options.model.size) return *job.options.model.size;
    if (side >= 0.25 && side <= 4) {
        job.console.note("Size: ", rounded(side), " m on the longest side, as in the file (--size sets another).");
        return side;
    }
    job.console.note("Size: 1 m on the longest side, scaled from ", rounded(side), " units (--size sets another).");
    return 1;
}

StoodModel stand_model(Job& job, const std::filesystem::path& path) {
    const Model model = value_of(load_model(path, job.load_options()));
    const std::string source = to_text(path);
    job.outputs.check_against_inputs();
    warn_of_idle_cutting(job, source, &model);
    const double side = longest_side(model);
    if (side == 0) refuse(source, ": the model has no size: its vertices are all in one place");
    ModelSetup setup = job.model_setup();
    setup.size = chosen_size(job, side);
    const double scale = *setup.size / side;
    Repairs repairs;
    FractureDef& def = setup.fracture;
    def.repairs = &repairs;
    Pose pose;
    const auto cut_and_stand = [&](const ModelSetup& wanted) {
        const auto asset = value_of(make_asset(model, wanted), source);
        Scene scene = value_of(standing_scene(asset), source);
        pose = pose_of(scene, *asset);
        scene.world.tasks = job.tasks;
        return scene;
    };

    // These patterns centre on the hit, which depends on how the model will stand. A rough cut tells that.
    bool aimed = job.options.given.contains("--direction");
    const bool follows_hit =
        def.pattern == Pattern::radial || def.pattern == Pattern::directional || def.pattern == Pattern::shatter;
    if (follows_hit && !model.asset && !def.impact) {
        ModelSetup rough = setup;
        rough.fracture.pattern = Pattern::uniform;
        rough.fracture.pieces = 30;
        const Scene scene = cut_and_stand(rough);
        if (!aimed) def.direction = inverse(pose.rotation) * usual_direction;
        def.impact = inverse(pose) * find_target(scene, pose.rotation * normalized(def.direction)) / scale;
        aimed = true;
    }

    StoodModel stood{cut_and_stand(setup)};
    stood.material_is_open = !setup.material && !model.asset;
    if (aimed) stood.direction = pose.rotation * def.direction;
    if (def.impact) stood.target = pose * (*def.impact * scale);

    const Scene::Instance& instance = stood.scene.instances[0];
    if (!model.asset && instance.asset->pieces.size() > 2 * stand_in_pieces) {
        ModelSetup rough = setup;
        rough.fracture.pieces = stand_in_pieces;
        rough.fracture.repairs = nullptr;
        const Vec3 moved = inverse(pose.rotation) * (pose.position - instance.def.position);
        stood.stand_in = std::make_shared<const Asset>(shifted(*value_of(make_asset(model, rough), source), moved));
    }
    if (const std::string repaired = describe(repairs); !repaired.empty()) job.console.note("Repairs: ", repaired, ".");
    job.console.note(model.asset ? "Loaded " : "Cut ", counted(instance.asset->pieces.size(), "piece"), " with ",
                     counted(instance.asset->bonds.size(), "bond"), ".");
    if ((pose.rotation * Vec3{0, 1, 0}).y < 0.95)
        job.console.note("Turned the model, which would not stand as it was.");
    if (instance.def.standing_strength) {
        job.console.note(
            "The material cannot bear the model's own weight, so bond strengths follow the standing load.");
    }
    return stood;
}

/// Tried on the run's own back end, since contacts load a weak material differently on each as they first take hold.
bool rests_whole(const Job& job, Scene scene) {
    scene.world.backend = open_backend(job.options);
    return spall::rests_whole(scene);
}

/// A solid lump of stone only chips, so a model with no material of its own may become a weaker one.
RangedShot choose_shot_and_material(Job& job, StoodModel& stood, Aim aim) {
    job.console.progress("Aiming", 0);
    const RangedShot first = range_shot(stood.scene, aim);
    if (!stood.material_is_open) return first;
    Scene weaker = stood.scene;
    auto& asset = weaker.instances[0].asset;
    asset = value_of(make_asset({{}, asset}, {.material = materials::mortar}));
    if (!first.will_do() && bears_weight(weaker, 1.5) && rests_whole(job, weaker)) {
        job.console.progress("Aiming", 0.5);
        if (aim.stand_in) aim.stand_in = value_of(make_asset({{}, aim.stand_in}, {.material = materials::mortar}));
        if (const RangedShot second = range_shot(weaker, aim); second.will_do() && second.miss() < first.miss()) {
            job.console.note(
                "Material: mortar, since a shot would only chip this shape in stone (--material sets another).");
            stood.scene = std::move(weaker);
            return second;
        }
    }
    job.console.note("Material: stone (--material sets another).");
    return first;
}

Scene::Event breaking(std::uint64_t step, std::vector<std::uint32_t> indices) {
    return {step, [indices = std::move(indices)](ScenePlayer& player) {
                World& world = player.world();
                const std::vector<BondId> all = value_of(world.bonds(player.instances()[0]));
                std::vector<BondId> bonds;
                for (const std::uint32_t index : indices) {
                    if (world.contains(all[index])) bonds.push_back(all[index]);
                }
                return world.break_bonds(bonds);
            }};
}

void add_shot(Job& job, StoodModel& stood) {
    Scene& scene = stood.scene;
    const Aim aim{flight_steps * scene.world.dt, stood.direction, stood.target, firing_step - 1, stood.stand_in};
    RangedShot shot = choose_shot_and_material(job, stood, aim);
    std::optional<CrackingShot> cracking;
    if ((!shot.will_do() || shot.shatters()) && !scene.instances[0].asset->bonds.empty())
        cracking = crack_around_hit(scene, aim);
    if (cracking && (!shot.will_do() || cracking->shot.miss() < shot.miss())) {
        shot = cracking->shot;
        job.console.note("No trial shot broke about half off and kept it near, so the ",
                         counted(cracking->bonds.size(), "bond"),
                         " at and above the hit will break as the ball lands.");
        const auto landing = firing_step - 1 + static_cast<std::uint64_t>(std::llround(shot.flight / scene.world.dt));
        scene.events.push_back(breaking(landing, std::move(cracking->bonds)));
    }
    const double mass = shot.def.material.density * 4 / 3 * pi * shot.def.radius * square(shot.def.radius);
    job.console.note("Shot: an iron ball of ", rounded(mass), " kg at ", rounded(length(shot.def.velocity)),
                     " m/s, fired at step ", firing_step, ".");
    scene.events.push_back({firing_step, firing(shot.def), {}});
}

} // namespace

void smash_command(Job& job) {
    job.plan_outputs();
    auto backend = open_backend(job.options);
    StoodModel stood = stand_model(job, job.options.inputs[0]);
    add_shot(job, stood);
    Scene& scene = stood.scene;
    scene.world.backend = std::move(backend);
    play(job, std::move(scene), job.options.steps.value_or(most_steps), !job.options.steps);
}

void view_command(Job& job) {
    const Options& options = job.options;
    const auto open = [&](const std::string& subject, const ModelSetup& model) {
        job.options.model = model;
        return guarded<Result<Scene>>([&] {
            const std::filesystem::path path = to_path(subject);
            Scene scene =
                is_model_name(path) ? stand_model(job, path).scene : value_of(load_scene(path, job.load_options()));
            if (!is_model_name(path) && !options.inputs.empty() && path == options.inputs[0])
                warn_of_idle_cutting(job, subject, nullptr);
            job.outputs.check_against_inputs();
            job.console.show_warnings();
            return scene;
        });
    };
    job.plan_outputs();
    ViewOutcome outcome = value_of(view({.subject = options.inputs.empty() ? "" : to_text(options.inputs[0]),
                                         .gpu = options.gpu,
                                         .threads = options.threads,
                                         .frames = options.frames,
                                         .media = options.media,
                                         .model = options.model,
                                         .open = open}));
    clean_up_on_interrupt();
    for (Output& output : outcome.outputs) job.outputs.stage(std::move(output));
    job.outputs.commit();
    for (const std::string& warning : outcome.warnings) job.console.warn(warning);
    job.console.note("Showed ", counted(static_cast<std::size_t>(outcome.frames), "frame"), " at ",
                     rounded(outcome.frame_milliseconds), " ms each, ", rounded(outcome.stepping_milliseconds),
                     " of it stepping: ", counted(outcome.stats.bodies, "piece"), ", ", outcome.stats.broken_bonds,
                     " of ", counted(outcome.stats.bonds, "bond"), " broken.");
    check_failed_bodies(job, outcome.failures);
}

} // namespace spall::app
