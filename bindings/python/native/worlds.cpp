// Making, stepping and saving a world.
#include "stage.h"

#include "player/player_state.h"

#ifdef SPALL_HAS_GPU
#include <spall/gpu.h>
#endif

#include <chrono>

namespace spall::python {
namespace {

std::shared_ptr<Backend> gpu_backend() {
#ifdef SPALL_HAS_GPU
    return value_of(make_gpu_backend());
#else
    throw Error{"this build has no GPU back end: it needs wgpu-native", ErrorKind::unavailable};
#endif
}

/// Reads the scene in `text`, whose files are in the folder `path`, or without any text the scene that `path` names.
std::shared_ptr<Stage> open_stage(const std::string& text, const Geometries& given, const std::filesystem::path& path,
                                  const Reading& reading, bool on_gpu) {
    Scene scene;
    reading.run([&](const LoadOptions& options) {
        scene = text.empty() ? value_of(load_scene(path, options)) : read_scene_text(text, given, path, options);
    });
    scene.world.threads = reading.threads;
    if (on_gpu) scene.world.backend = gpu_backend();
    const bool is_empty = scene.bodies.empty() && scene.instances.empty() && scene.events.empty();
    auto stage = std::make_shared<Stage>(value_of(ScenePlayer::create(std::move(scene))));
    PlayerState::of(stage->player).resumes_any_settings = is_empty;
    const Turn turn(*stage);
    return stage;
}

void add_events(std::map<std::string, Table>& tables, const Events& events, std::uint64_t step) {
    const auto start = [&]<class Event>(const char* name, const std::vector<Event>& list) -> Table& {
        Table& table = tables[name].add("steps", list, [&](const Event&) { return step; });
        return table.add("points", list, &Event::point).add("materials", list, &Event::material);
    };
    const auto pair = [](const auto& event) { return std::array{packed(event.a), packed(event.b)}; };
    const auto& [breaks, hits, fractures] = std::tie(events.breaks, events.hits, events.fractures);
    start("breaks", breaks).add("bonds", breaks, &BreakEvent::bond).add("bodies", breaks, pair);
    tables["breaks"].add("sizes", breaks, &BreakEvent::size).add("forces", breaks, &BreakEvent::force);
    start("hits", hits).add("bodies", hits, pair).add("normals", hits, &HitEvent::normal);
    tables["hits"].add("speeds", hits, &HitEvent::speed).add("impulses", hits, &HitEvent::impulse);
    start("fractures", fractures).add("bodies", fractures, &FractureEvent::body);
    tables["fractures"].add("energies", fractures, &FractureEvent::energy);
    start("crushes", events.crushes).add("bodies", events.crushes, &CrushEvent::body);
    tables["crushes"].add("masses", events.crushes, &CrushEvent::mass);
    tables["ids"].add("added", events.added).add("removed", events.removed).add("failed", events.failed);
    tables["ids"].add("broken_joints", events.broken_joints);
}

/// Takes at least one step, and returns in time for Python to see Ctrl-C.
std::pair<std::uint64_t, std::map<std::string, Table>> advance(Stage& stage, std::uint64_t most) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
    std::erase_if(stage.recorders, [](const auto& recorder) { return recorder.expired(); });
    std::map<std::string, Table> tables;
    std::uint64_t done = 0;
    do {
        stage.viewpoint.settle(stage.world());
        require(stage.player.step());
        for (const auto& each : stage.recorders) {
            if (const auto recorder = each.lock()) recorder->record();
        }
        add_events(tables, stage.world().events(), stage.world().stats().steps);
    } while (++done < most && std::chrono::steady_clock::now() < deadline);
    return {done, std::move(tables)};
}

Blob save(Stage& stage) { return {value_of(stage.player.save())}; }
SceneSnapshot snapshot(Stage& stage) { return value_of(stage.player.snapshot()); }

// After a jump in time an id may mean another body, so these two end the takes.
void restore(Stage& stage, const SceneSnapshot& snapshot) {
    require(stage.player.restore(snapshot));
    stage.recorders.clear();
}

bool resume(Stage& stage, const List<std::uint8_t>& save) {
    const bool is_exact = value_of(stage.player.resume(values_of(save))) == Continuation::exact;
    stage.recorders.clear();
    return is_exact;
}

} // namespace

Turn::~Turn() {
    const std::vector<std::string>& all = stage_.player.warnings();
    while (stage_.warnings_given < all.size()) warn(all[stage_.warnings_given++]);
}

void define_worlds(nb::module_& module) {
    nb::class_<SceneSnapshot>(module, "Snapshot").doc() = "A world's whole state at one step.";
    nb::class_<Stage> stages(module, "Stage");
    stages.def_static("open", open_stage, Unlocked());
    define_method(stages, "advance", advance);
    define_method(stages, "save", save);
    define_method(stages, "resume", resume);
    define_method(stages, "snapshot", snapshot);
    define_method(stages, "restore", restore);
    define_changes(stages);
    define_questions(stages);
    define_takes(module);
}

} // namespace spall::python
