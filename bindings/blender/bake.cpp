// The engine of the Blender add-on. As a program of its own it suits any Blender's Python, and can be ended at once.
//
//   spall-bake SCENE FRAMES OUTPUT   plays the scene for so many frames after the first, into an animated GLB
//   spall-bake                       lists the names from which the panel makes its menus
//
// Each line that it prints is a JSON object.
#include "io/files/files.h"
#include "player/model_setup.h"
#include "player/physics_json.h"

#include <algorithm>
#include <cmath>
#include <iostream>

namespace spall {
namespace {

void say(const JsonObject& message) { std::cout << to_json(message) << std::endl; }
void reached(std::string_view stage, double share) { say(JsonObject().add("stage", stage).add("share", share)); }

/// Reports each piece's load when it has changed enough to be seen. Pieces count as in the GLB.
class LoadReporter {
public:
    explicit LoadReporter(const World& world) : pieces_(world.bodies()), shown_(pieces_.size(), -1) {}

    void report(const World& world, std::uint64_t frame) {
        constexpr float visible = 0.04F; // On the scale of the colours, which is the cube root.
        const std::vector<float> peaks = world.peak_utilisations();
        JsonArray pieces, loads;
        for (std::size_t i = 0; i < pieces_.size(); ++i) {
            if (!world.contains(pieces_[i])) continue;
            const float load = peaks[pieces_[i].index];
            if (std::abs(std::cbrt(load) - shown_[i]) < visible) continue;
            shown_[i] = std::cbrt(load);
            pieces.add(i);
            loads.add(load);
        }
        say(JsonObject().add("frame", frame).add("pieces", pieces).add("loads", loads));
    }

private:
    std::vector<BodyId> pieces_;
    std::vector<float> shown_;
};

/// The scene once its contacts have taken hold, with nothing let to break: a broken bond would show no load.
ScenePlayer at_rest(Scene scene) {
    constexpr int settling_steps = 8;
    std::erase_if(scene.events, [](const Scene::Event& event) { return event.step > 0; });
    const auto stop = [](std::shared_ptr<const PoseTrack>& track) {
        if (track) track = std::make_shared<const PoseTrack>(PoseTrack{{track->keys.at(0)}});
    };
    for (Scene::Body& body : scene.bodies) stop(body.track);
    for (Scene::Instance& instance : scene.instances) {
        stop(instance.track);
        instance.def.breaks_under_load = false;
        instance.def.velocity = instance.def.angular_velocity = {};
    }
    ScenePlayer player = value_of(ScenePlayer::create(std::move(scene)));
    for (int step = 0; step < settling_steps; ++step) require(player.step());
    return player;
}

void bake(const std::filesystem::path& file, std::uint64_t frames, const std::filesystem::path& output) {
    const auto warn = [](const std::string& message) { say(JsonObject().add("warning", message)); };
    const auto tasks = make_thread_pool();
    const auto cutting = [](double share) { reached("Cutting", share); };
    Scene scene = value_of(load_scene(file, {.warn = warn, .tasks = tasks.get(), .progress = cutting}));
    scene.world.tasks = tasks;
    scene.measure_peak_speed = false;
    const double dt = scene.world.dt, steps_in_a_frame = 1 / (dt * scene.delivery.frame_rate.value_or(1 / dt));

    ScenePlayer player = value_of(ScenePlayer::create(scene));
    AnimationRecorder take(player);
    LoadReporter loads(player.world());
    reached("Finding loads", 0);
    loads.report(at_rest(std::move(scene)).world(), 0);
    for (std::uint64_t frame = 1; frame <= frames; ++frame) {
        while (double(player.world().stats().steps) < double(frame) * steps_in_a_frame - 1e-6) {
            require(player.step());
            take.record();
        }
        loads.report(player.world(), frame);
        reached("Simulating", double(frame) / double(frames));
    }
    std::ranges::for_each(player.warnings(), warn);
    if (const FailedBodies& failed = player.failures(); failed.count > 0)
        warn(concat("the run is not to be trusted: the motion of ", failed.first, " went wrong in step ", failed.step));
    require(save_file(output, value_of(take.encode())));
    const WorldStats stats = player.world().stats();
    say(JsonObject().add("bonds", stats.bonds).add("broken", stats.broken_bonds));
}

void list_choices() {
    JsonObject choices;
    choices.add("material", JsonArray(material_preset_names())).add("pattern", JsonArray(pattern_names));
    say(choices.add("fill", JsonArray(fill_names)));
}

} // namespace
} // namespace spall

int main(int count, char** arguments) {
    using namespace spall;
    const auto done = guarded<Status>([&] {
        if (count != 1 && count != 4) refuse("usage: spall-bake SCENE FRAMES OUTPUT");
        count == 1 ? list_choices() : bake(to_path(arguments[1]), std::stoull(arguments[2]), to_path(arguments[3]));
        return Status{};
    });
    if (!done) say(JsonObject().add("error", done.error().message));
    return done ? 0 : 1;
}
