#include "animation_output.h"
#include "commands.h"
#include "io/files/files.h"
#include "player/scene_reader.h"
#include "player/selection.h"
#include "text/bad_input.h"
#include "text/words.h"

#include <spall/vehicle.h>
#ifdef SPALL_HAS_GPU
#include <spall/gpu.h>
#endif

namespace spall::app {
namespace {

constexpr std::uint64_t usual_steps = 600;
/// A run that ends when all is at rest still lasts long enough to watch.
constexpr std::uint64_t fewest_steps = 120;
constexpr double fastest_video = 240;

std::string summary(const Job& job, const ScenePlayer& player, std::uint64_t steps, std::size_t crushed,
                    double seconds) {
    const World& world = player.world();
    const WorldStats stats = world.stats();
    std::size_t awake = stats.awake_bodies;
    for (const VehicleId vehicle : world.vehicles()) awake += world.state(vehicle)->asleep ? 0 : 1;
    return concat("Ran ", counted(steps, "step"), " (", rounded(static_cast<double>(steps) * world.dt()), " s) on the ",
                  job.options.gpu ? "GPU" : "CPU", " in ", rounded(seconds),
                  " s: ", counted(player.piece_count(), "piece"), ", ", stats.broken_bonds, " of ",
                  counted(stats.bonds, "bond"), " broken, ",
                  crushed > 0 ? concat(counted(crushed, "piece"), " crushed, ") : "",
                  awake == 0 ? "all at rest." : concat(awake, " still awake."));
}

void resume(Job& job, ScenePlayer& player) {
    const std::string name = to_text(job.options.resume);
    if (value_of(player.resume(read_file(job.options.resume)), name) == Continuation::exact) return;
    job.console.warn(concat(
        name, " is from another back end or release, so the run goes on from the same state, but not bit for bit"));
}

} // namespace

std::shared_ptr<Backend> open_backend(const Options& options) {
    if (!options.gpu) return nullptr;
#ifdef SPALL_HAS_GPU
    return value_of(make_gpu_backend());
#else
    throw Error{"this build has no GPU back end; docs/install.md says how to get it", ErrorKind::unavailable};
#endif
}

void play(Job& job, Scene scene, std::uint64_t steps, bool until_rest) {
    const Options& options = job.options;
    job.outputs.check_against_inputs();
    scene.world.tasks = job.tasks;
    scene.measure_peak_speed = !options.report.empty() || !options.save.empty();
    const DeliveryDef delivery = scene.delivery = chosen_delivery(options, scene.delivery);
    ScenePlayer player = value_of(ScenePlayer::create(std::move(scene)));
    if (!options.resume.empty()) resume(job, player);
    std::optional<AnimationRecorder> animation;
    if (!options.output.empty() || !options.vat.empty() || !options.points.empty()) {
        check_animation_size(options, player, until_rest ? fewest_steps : steps);
        animation.emplace(player);
    }
    std::unique_ptr<MediaRecorder> media;
    if (!options.media.png.empty() || !options.media.video.empty() || !options.media.wav.empty()) {
        MediaOptions wanted = options.media;
        wanted.steps = steps;
        wanted.frame_rate = delivery.frame_rate.value_or(wanted.frame_rate);
        wanted.speed = delivery.speed;
        if (!wanted.video.empty() && wanted.frame_rate > fastest_video)
            refuse("--frame-rate: a video has at most ", fastest_video, " frames a second, not ", wanted.frame_rate);
        media = value_of(make_media_recorder(wanted, player));
    }

    const auto start = std::chrono::steady_clock::now();
    std::uint64_t done = 0;
    std::size_t crushed = 0;
    while (done < steps && !(until_rest && done >= fewest_steps && player.world().stats().awake_bodies == 0)) {
        require(player.step());
        crushed += player.world().events().crushes.size();
        if (animation) animation->record();
        if (media) require(media->after_step(player));
        job.console.progress("Simulating", static_cast<double>(++done) / static_cast<double>(steps));
    }
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;

    for (Output& output : media ? value_of(media->finish(player)) : std::vector<Output>{})
        job.outputs.stage(std::move(output));
    if (animation) stage_animation(job, *animation, delivery);
    if (!options.report.empty()) {
        const std::string report = player.report();
        job.outputs.stage({options.report, {report.begin(), report.end()}});
    }
    if (!options.save.empty()) job.outputs.stage({options.save, value_of(player.save())});
    for (const std::string& warning : player.warnings()) job.console.warn(warning);
    job.finish(summary(job, player, done, crushed, taken.count()));
    check_failed_bodies(job, player.failures());
}

void check_failed_bodies(Job& job, const FailedBodies& failed) {
    if (failed.count == 0) return;
    job.console.show_warnings();
    throw Error{concat("the run is not to be trusted: the motion of ", failed.first, " went wrong in step ",
                       failed.step, ", and it was put back at rest",
                       failed.count > 1 ? concat("; that happened ", failed.count, " times in all") : ""),
                ErrorKind::failed};
}

void run_command(Job& job) {
    job.plan_outputs();
    Scene scene = value_of(load_scene(job.options.inputs[0], job.load_options()));
    scene.world.backend = open_backend(job.options);
    const double dt = scene.world.dt;
    const std::optional<double> seconds = job.options.seconds ? job.options.seconds : scene.duration;
    if (seconds && *seconds / dt > double(input_limits::steps))
        refuse("--seconds: that is more than the limit of ", input_limits::steps, " steps");
    const std::uint64_t steps = job.options.steps.value_or(seconds ? first_step_at(*seconds, dt) - 1 : usual_steps);
    // With --steps, --seconds or --save, the user means to stop where they do.
    const bool ends_unasked =
        !job.options.steps && !job.options.seconds && job.options.save.empty() && job.options.resume.empty();
    for (const Scene::Event& event : scene.events) {
        if (!ends_unasked || event.step <= steps) continue;
        job.console.warn(no_effect(event.origin, concat("it is due at step ", event.step, ", and the run ends after ",
                                                        steps, " (--steps sets another)")));
    }
    play(job, std::move(scene), steps, false);
}

} // namespace spall::app
