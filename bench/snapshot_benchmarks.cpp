// What it costs to go back one step, beside the step itself.
#include "bench/registry.h"
#include "core/text.h"
#include "scenes/rigid_scenes.h"

namespace spall::bench {
namespace {

constexpr int steps_before = 60;

/// As rollback does it: each frame takes a snapshot, steps, and restores.
Result<Row> rewind(const scenes::RigidScene& scene, const Options& options) {
    Result<World> world = World::create(scenes::world_def(scene, {.threads = options.threads}));
    if (!world) return world.error();
    if (const auto added = world->add(scene.asset); !added) return added.error();
    Status status;
    for (int step = 0; step < steps_before && status; ++step) status = scenes::step(scene, *world);

    Row row{.benchmark = "snapshot " + scene.name, .pieces = scene.asset.pieces.size()}, taking, restoring, stepping;
    Result<Snapshot> snapshot = Snapshot{};
    for (int run = 0; run < (options.steps > 0 ? options.steps : 30) && status; ++run) {
        time_run(taking, [&] { snapshot = world->snapshot(); });
        if (!snapshot) return snapshot.error();
        time_run(stepping, [&] { status = scenes::step(scene, *world); });
        const std::uint64_t hash = world->state_hash();
        if (status) time_run(restoring, [&] { status = world->restore(*snapshot); });
        if (status) status = scenes::step(scene, *world);
        row.passed = row.passed && world->state_hash() == hash;
    }
    if (!status) return status.error();
    const auto save = world->save();
    if (!save) return save.error();

    row.runs = taking.runs;
    row.mean_ms = taking.mean_ms + restoring.mean_ms;
    row.worst_ms = taking.worst_ms + restoring.worst_ms;
    row.cpu_ms = taking.cpu_ms + restoring.cpu_ms;
    const double share = row.cpu_ms / stepping.cpu_ms;
    row.quality = concat(std::round(100 * share), "% of an awake step; the replay ", row.passed ? "matches" : "differs",
                         "; a save takes ", save->size() / 1000, " kB");
    row.passed = row.passed && share < 1;
    row.figures = {{"share_of_step", share}, {"step_cpu_ms", stepping.cpu_ms}, {"save_bytes", double(save->size())}};
    return row;
}

Result<std::vector<Row>> run(const Options& options) {
    std::vector<Row> rows;
    for (const char* name : {"wall", "breakable-wall", "pile"}) {
        scenes::RigidScene scene = *scenes::rigid_scene(name, options.size);
        scene.sleep = false;
        Result<Row> row = rewind(scene, options);
        if (!row) return row.error();
        rows.push_back(*std::move(row));
    }
    return rows;
}

const Registration snapshot({"snapshot", run});

} // namespace
} // namespace spall::bench
