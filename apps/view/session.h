// A scene being played in the viewer: its world, its clock and its settings. It needs no window.
#pragma once

#include "gpu/native_context.h"
#include "render/frame_uniforms.h"
#include "render/scenery.h"
#include "view/speaker.h"
#include "view/subjects.h"
#include "view/timeline.h"

#include <future>

namespace spall::app {

class Session {
public:
    /// These take effect through `reopen` or `rebuild`.
    struct Settings {
        std::string subject;
        ModelSetup model;
        double temperature = room_temperature;
        bool gpu = false;
    };

    Session(ViewOptions options, Scene scene);

    /// Starts the world, on the first device. On a later one, which replaces a lost one, it carries on.
    Status use_device(std::shared_ptr<NativeContext> context);
    /// Begins to open `wanted` on another thread. The present scene plays on, and stays if that fails.
    void reopen(const Settings& wanted);
    bool is_opening() const { return opening_.valid(); }
    /// Puts the scene back as it began, at `temperature` and on the wanted back end. A failure keeps the present world.
    void rebuild(double temperature, bool gpu);
    void rebuild() { rebuild(settings_.temperature, settings_.gpu); }
    void set_gravity(double downwards);
    void reset_camera(double aspect);

    /// Takes the steps that are due after `elapsed` seconds, calling `before_step` before each.
    void advance(double elapsed, const std::function<void()>& before_step = {});
    /// Pauses after one more step.
    void request_step() { step_is_requested_ = paused = true; }
    /// Pauses at one of the timeline's moments. The later ones stay until the next step.
    void rewind(std::size_t moment);
    /// Which of the timeline's moments the present is, or would be.
    std::size_t present_moment() const { return timeline_.count_before(player_->world().stats().steps); }
    /// Dust and sound for something that the world does not report, such as a blast.
    void announce(const Events& events);
    /// Readies the scenery for drawing. Gives the solver's pose buffer, or null if the scenery has the poses.
    WGPUBuffer prepare_scenery();
    /// Shows a failure to the user, and returns whether there was none.
    bool report(const Status& status);

    const Settings& settings() const { return settings_; }
    ScenePlayer& player() { return *player_; }
    World& world() { return player_->world(); }
    render::Scenery& scenery() { return *scenery_; }
    const Timeline& timeline() const { return timeline_; }
    /// These count up, so that others can tell when to start afresh.
    int scenes_opened() const { return scenes_opened_; }
    int worlds_built() const { return worlds_built_; }
    double step_milliseconds() const { return step_milliseconds_; }
    double seconds_stepping() const { return seconds_stepping_; }

    render::View view;
    bool paused = false;
    double speed = 1; ///< Below 1 for slow motion.
    std::string message;
    Speaker speaker;

private:
    Status start(const Scene& scene, double temperature, bool gpu);
    void take_opened_scene();
    bool step();
    void keep_moment();

    ViewOptions options_;
    Settings settings_, wanted_;
    std::optional<Settings> queued_;
    Scene scene_;
    std::optional<Vec3> gravity_;
    std::shared_ptr<TaskSystem> tasks_;
    std::shared_ptr<GpuDevice> device_;
    std::shared_ptr<Backend> backend_;
    std::optional<ScenePlayer> player_;
    std::unique_ptr<render::Scenery> scenery_;
    Timeline timeline_;
    double next_moment_due_ = 0;
    double unspent_time_ = 0, step_milliseconds_ = 0, seconds_stepping_ = 0;
    bool step_is_requested_ = false;
    int scenes_opened_ = 1, worlds_built_ = 0;
    std::future<Result<Scene>> opening_; ///< Last, so that it is waited for before the rest goes.
};

/// Seconds on a steady clock.
double seconds_now();

} // namespace spall::app
