// Where the card's time goes in a step, and how much of its memory a scene takes.
#ifdef SPALL_HAS_GPU
#include "bench/registry.h"
#include "core/text.h"
#include "gpu/backend.h"
#include "scenes/rigid_scenes.h"

namespace spall::bench {
namespace {

Result<std::vector<Row>> time_phases(const std::string& name, bool by_kernel, const Options& options) {
    if (!options.gpu) return std::vector<Row>{};
    const scenes::RigidScene scene = *scenes::rigid_scene(name, options.size);
    const auto backend = make_gpu_backend();
    if (!backend) return backend.error();
    auto& card = static_cast<gpu::GpuBackend&>(**backend);
    Result<World> world = World::create(scenes::world_def(scene, {.effort = options.effort, .backend = *backend}));
    if (!world) return world.error();
    if (const auto added = world->add(scene.asset); !added) return added.error();

    Row row{.benchmark = name + (by_kernel ? "-kernels" : "-phases"), .pieces = scene.asset.pieces.size()};
    std::map<std::string_view, double> seconds;
    card.take_times(by_kernel);
    while (row.runs < (options.steps > 0 ? options.steps : scene.steps)) {
        Status status;
        time_run(row, [&] { status = scenes::step(scene, *world); });
        if (!status) return status.error();
        for (const GpuDevice::Lap& lap : card.take_times(by_kernel)) seconds[lap.name] += lap.seconds;
    }
    row.memory_mb = double(card.device_bytes()) / 1e6;
    for (const auto& [phase, total] : seconds) {
        row.figures.emplace_back(concat(phase, " ms"), 1e3 * total / row.runs);
        row.quality += concat(row.quality.empty() ? "" : ", ", phase, " ", std::round(1e5 * total / row.runs) / 100);
    }
    return std::vector{row};
}

Registration registered(const std::string& scene, bool by_kernel) {
    return Registration({scene + (by_kernel ? "-kernels" : "-phases"),
                         [=](const Options& options) { return time_phases(scene, by_kernel, options); }, true});
}

const std::array registrations{registered("ring", false), registered("ring", true), registered("town", false),
                               registered("town", true)};

} // namespace
} // namespace spall::bench
#endif
