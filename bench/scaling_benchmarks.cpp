// How the cost of a step grows with what is asleep, with what is awake, and with threads.
#include "bench/engine.h"

#include "core/text.h"

#include <thread>

namespace spall::bench {
namespace {

using scenes::RigidScene;

double rounded(double value) { return std::round(value * 100) / 100; }

struct Run {
    Row row;
    std::uint64_t hash = 0;
    double idle_megabytes = 0; ///< Before the timed steps.
};

/// Takes `idle_steps`, then times the scene's own steps. Its shots count from the first of those.
Result<Run> run_scene(const std::string& name, RigidScene scene, int threads, int idle_steps) {
    Run run{{.benchmark = name, .pieces = scene.asset.pieces.size()}};
    for (scenes::Shot& shot : scene.shots) shot.step += idle_steps;
    const double memory_before = resident_megabytes();
    Result<World> world = World::create(scenes::world_def(scene, {.threads = threads}));
    if (!world) return world.error();
    if (const auto instance = world->add(scene.asset); !instance) return instance.error();
    Status status;
    for (int step = 0; step < idle_steps && status; ++step) status = scenes::step(scene, *world);
    run.idle_megabytes = resident_megabytes() - memory_before;
    while (run.row.runs < scene.steps && status) time_run(run.row, [&] { status = scenes::step(scene, *world); });
    if (!status) return status.error();
    run.row.memory_mb = resident_megabytes() - memory_before;
    run.row.figures = {{"broken", double(world->stats().broken_bonds)}};
    run.hash = world->state_hash();
    return run;
}

/// The same shot at the first house of a small town and of one a hundred times as large, both asleep.
Result<std::vector<Row>> among_sleepers(const Options& options) {
    constexpr int steps_to_sleep = 45;
    const int most = options.size > 0 ? options.size : 500000;
    std::vector<Row> rows;
    for (const int pieces : {std::max(1, most / 100), most}) {
        RigidScene scene = scenes::town(pieces);
        scene.steps = options.steps > 0 ? options.steps : 120;
        scene.shots = {scenes::town(1).shots.front()};
        scene.shots[0].step = 1;
        Result<Run> run = run_scene("sleepers", std::move(scene), options.threads, steps_to_sleep);
        if (!run) return run.error();
        Row& row = rows.emplace_back(run->row);
        const double ratio = row.cpu_ms / rows.front().cpu_ms;
        const double kilobytes = 1024 * run->idle_megabytes / double(row.pieces);
        row.quality = concat(row.figures[0].second, " bonds break; ", rounded(ratio), " times the small town's cost; ",
                             rounded(kilobytes), " KB a sleeping piece");
        row.figures.insert(row.figures.end(), {{"cost_ratio", ratio}, {"kilobytes_per_sleeping_piece", kilobytes}});
        row.passed = row.figures[0].second > 0 && ratio <= 2 && (rows.size() == 1 || kilobytes < 2);
    }
    return rows;
}

/// A pile, and one with ten times its pieces on ten times its ground.
Result<std::vector<Row>> more_awake(const Options& options) {
    const int most = options.size > 0 ? options.size : 36000;
    std::vector<Row> rows;
    for (const int pieces : {std::max(1, most / 10), most}) {
        RigidScene scene = *scenes::rigid_scene("pile", pieces);
        if (options.steps > 0) scene.steps = options.steps;
        Result<Run> run = run_scene("awake", std::move(scene), options.threads, 0);
        if (!run) return run.error();
        Row& row = rows.emplace_back(run->row);
        const double growth = double(row.pieces) / double(rows.front().pieces),
                     ratio = row.cpu_ms / rows.front().cpu_ms;
        row.quality = concat(rounded(growth), " times the pieces cost ", rounded(ratio), " times as much");
        row.figures = {{"piece_ratio", growth}, {"cost_ratio", ratio}};
        row.passed = ratio <= 1.2 * growth;
    }
    return rows;
}

/// On one thread, on two and on every core.
Result<std::vector<Row>> more_threads(const std::string& scene_name, const Options& options) {
    RigidScene scene = *scenes::rigid_scene(scene_name, options.size > 0 ? options.size : 50000);
    if (options.steps > 0) scene.steps = options.steps;
    const auto cores = static_cast<int>(std::thread::hardware_concurrency());
    std::vector<int> counts{1, 2};
    if (cores > 2) counts.push_back(options.threads > 2 ? options.threads : cores);
    std::vector<Row> rows;
    std::uint64_t first_hash = 0;
    for (const int threads : counts) {
        Result<Run> run = run_scene("threads-" + scene_name, scene, threads, scene.sleep ? 45 : 0);
        if (!run) return run.error();
        if (rows.empty()) first_hash = run->hash;
        Row& row = rows.emplace_back(run->row);
        const double gain = rows.front().mean_ms / row.mean_ms;
        row.engine = concat("Spall on ", threads);
        row.quality = concat(rounded(gain), " times one thread's speed; ",
                             run->hash == first_hash ? "the same" : "other", " bits");
        row.figures = {{"threads", threads}, {"speed_ratio", gain}};
        row.passed = run->hash == first_hash && gain >= (threads == 2 ? 1.7 : threads / 2.0);
    }
    return rows;
}

const std::array registrations{
    Registration({"sleepers", among_sleepers}), Registration({"awake", more_awake}),
    Registration({"threads-pile", [](const Options& options) { return more_threads("pile", options); }}),
    Registration({"threads-town", [](const Options& options) { return more_threads("town", options); }})};

} // namespace
} // namespace spall::bench
