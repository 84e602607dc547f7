#include "view/session.h"

#include "view/photographer.h"

#include <chrono>
#include <utility>

namespace spall::app {
namespace {

/// When steps cannot keep up, the world slows down rather than the window.
constexpr int most_steps_per_frame = 4;
constexpr double most_stepping_per_frame = 0.02;
/// Blending reads every pose twice, which larger scenes can spare only in slow motion.
constexpr std::size_t most_blended_bodies = 20000;

} // namespace

double seconds_now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Session::Session(ViewOptions options, Scene scene)
    : options_(std::move(options)),
      settings_{.subject = subject_or_default(options_.subject), .model = options_.model, .gpu = options_.gpu},
      scene_(std::move(scene)), tasks_(make_thread_pool(options_.threads)),
      scenery_(std::make_unique<render::Scenery>()) {}

Status Session::start(const Scene& scene, double temperature, bool gpu) {
    Scene played = at_temperature(scene, temperature);
    played.world.tasks = tasks_;
    played.measure_peak_speed = false;
    played.world.gravity = gravity_.value_or(played.world.gravity);
    if (gpu) {
        const auto backend = make_gpu_backend(device_);
        if (!backend) return backend.error();
        played.world.backend = *backend;
    }
    const std::shared_ptr<Backend> backend = played.world.backend;
    auto player = ScenePlayer::create(std::move(played));
    if (!player) return player.error();

    player_ = std::move(*player);
    backend_ = backend;
    settings_.temperature = temperature;
    settings_.gpu = gpu;
    timeline_ = {};
    unspent_time_ = next_moment_due_ = 0;
    // Not by `keep_moment`, whose pause would leave a GPU world's first second without a copy of what the user did.
    static_cast<void>(timeline_.keep(*player_));
    ++worlds_built_;
    scenery_->forget_bodies();
    scenery_->follow(world());
    return {};
}

Status Session::use_device(std::shared_ptr<NativeContext> context) {
    device_ = make_native_device(std::move(context));
    const bool is_first = !player_;
    if (!is_first && !settings_.gpu) return {};

    // A GPU world goes with its device, but its timeline does not.
    Timeline past = timeline_;
    const std::size_t reached = is_first ? 0 : past.count_before(world().stats().steps + 1);
    if (Status started = start(scene_, settings_.temperature, settings_.gpu); !started) return started;
    if (is_first) view = choose_view(options_.media, scenery_->home());
    if (reached == 0) return {};
    timeline_ = std::move(past);
    report(player_->restore(timeline_.moments()[reached - 1].snapshot));
    return {};
}

void Session::reopen(const Settings& wanted) {
    if (is_opening()) {
        queued_ = wanted;
        return;
    }
    wanted_ = wanted;
    opening_ =
        std::async(std::launch::async, [this, wanted] { return open_subject(options_, wanted.subject, wanted.model); });
}

void Session::take_opened_scene() {
    if (!is_opening() || opening_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
    Result<Scene> scene = opening_.get();
    if (queued_) return reopen(*std::exchange(queued_, std::nullopt));
    if (!scene) return void(report(scene.error()));

    const bool is_another = wanted_.subject != settings_.subject;
    auto former_scenery = std::exchange(scenery_, std::make_unique<render::Scenery>());
    const auto former_gravity = is_another ? std::exchange(gravity_, std::nullopt) : gravity_;
    if (!report(start(*scene, settings_.temperature, settings_.gpu))) {
        scenery_ = std::move(former_scenery);
        gravity_ = former_gravity;
        return;
    }
    scene_ = std::move(*scene);
    settings_.subject = wanted_.subject;
    settings_.model = wanted_.model;
    message.clear();
    ++scenes_opened_;
    if (is_another) reset_camera(double(options_.media.width) / options_.media.height);
}

void Session::rebuild(double temperature, bool gpu) {
    if (report(start(scene_, temperature, gpu))) message.clear();
}

void Session::set_gravity(double downwards) {
    if (report(world().set_gravity({0, -downwards, 0}))) gravity_ = world().gravity();
}

void Session::reset_camera(double aspect) {
    view.camera = {};
    view.camera.frame(render::exploded(scenery_->home(), view.explode), aspect);
}

bool Session::report(const Status& status) {
    if (!status) message = status.error().message;
    return bool(status);
}

void Session::announce(const Events& events) {
    scenery_->raise_dust(events, 0, {});
    speaker.hear(events, view.camera, 0);
}

bool Session::step() {
    const double start = seconds_now();
    const Vec3 ground = world().ground_offset();
    if (!report(player_->step())) return false;
    // The camera stays where it is while the ground shakes.
    view.camera.target -= world().ground_offset() - ground;
    const double taken = seconds_now() - start;
    seconds_stepping_ += taken;
    step_milliseconds_ += (taken * 1000 - step_milliseconds_) * 0.1;
    scenery_->after_step(world(), 0);
    speaker.hear(world().events(), view.camera, world().dt() / speed);
    keep_moment();
    return true;
}

/// This takes about a twentieth of the time. On the GPU, which must stop for it, it takes a hundredth.
void Session::keep_moment() {
    timeline_.forget_from(world().stats().steps);
    const double start = seconds_now();
    if (start < next_moment_due_) return;
    // A world too large to copy plays on all the same.
    static_cast<void>(timeline_.keep(*player_));
    const double end = seconds_now();
    next_moment_due_ = end + (backend_ ? std::max(1.0, 100 * (end - start)) : 20 * (end - start));
}

void Session::rewind(std::size_t moment) {
    if (moment >= timeline_.moments().size()) return;
    const SceneSnapshot wanted = timeline_.moments()[moment].snapshot;
    const bool is_at_the_end = world().stats().steps >= timeline_.moments().back().step;
    if ((is_at_the_end && !report(timeline_.keep(*player_))) || !report(player_->restore(wanted))) return;
    paused = true;
    unspent_time_ = 0;
    ++worlds_built_;
    scenery_->follow_afresh(world());
}

void Session::advance(double elapsed, const std::function<void()>& before_step) {
    take_opened_scene();
    const double dt = world().dt();
    double passed = paused ? 0 : std::min(elapsed * speed, most_steps_per_frame * dt);
    if (std::exchange(step_is_requested_, false)) passed = dt;
    unspent_time_ += passed;

    const double start = seconds_now();
    const bool blends = speed < 1 || (!backend_ && world().stats().bodies <= most_blended_bodies);
    for (int steps = 0; unspent_time_ >= dt; ++steps, unspent_time_ -= dt) {
        if (steps > 0 && seconds_now() - start > most_stepping_per_frame) {
            passed = std::max(passed - dt, 0.0);
            continue;
        }
        if (blends) scenery_->remember_poses(world());
        if (before_step) before_step();
        if (step()) continue;
        paused = true;
        unspent_time_ = 0;
        break;
    }
    if (!blends) scenery_->forget_poses();
    scenery_->raise_dust({}, passed, world().gravity());
}

WGPUBuffer Session::prepare_scenery() {
    if (paused || scenery_->is_behind(world())) scenery_->follow(world());
    WGPUBuffer solver_poses = nullptr;
    // The solver's buffer holds whole steps only, which would stutter in slow motion.
    if (backend_ && speed == 1) {
        if (const auto poses = gpu_poses(*backend_)) solver_poses = static_cast<WGPUBuffer>(poses->buffer);
    }
    if (solver_poses == nullptr) {
        scenery_->read_poses(world(), paused ? 1 : unspent_time_ / world().dt());
    } else {
        scenery_->read_ropes(world());
    }
    if (view.loads) scenery_->read_loads(world());
    scenery_->show_hidden_faces(view.explode > 0);
    scenery_->arrange();
    return solver_poses;
}

} // namespace spall::app
