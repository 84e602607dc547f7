// Whether a collapse takes the same course at other steps, and on the GPU.
#include "core/random.h"
#include "core/text.h"
#include "registry.h"

#ifdef SPALL_HAS_GPU
#include <spall/gpu.h>
#endif
#include <spall/io.h>
#include <spall/scene.h>

#include <map>

namespace spall::bench {
namespace {

constexpr int runs = 8;
constexpr double seconds = 8;

struct Outcome {
    double drop = 0; ///< Of the pieces' centre of mass.
    double broken = 0;
};

/// Each run has slightly other gravity, which is enough to send every brick its own way. A shot is over before that
/// tells, so what it hits is also moved by a few centimetres.
Result<Outcome> collapse(Scene scene, int run, double dt, Row& row) {
    for (Scene::Event& event : scene.events)
        event.step = static_cast<std::uint64_t>(std::ceil(double(event.step) * scene.world.dt / dt));
    scene.world.dt = dt;
    scene.world.gravity *= 1 + 1e-4 * run;
    Random random(static_cast<std::uint64_t>(run));
    for (Scene::Instance& instance : scene.instances)
        instance.def.position += random.in_box({-0.05, 0, -0.2}, {0.05, 0, 0.2});
    Result<ScenePlayer> player = ScenePlayer::create(scene);
    if (!player) return player.error();
    const World& world = player->world();
    const auto height_of = [&](BodyId body) {
        const BodyState state = *world.state(body);
        return (state.position + state.rotation * world.info(body)->mass.centre).y;
    };
    std::map<BodyId, double> heights;
    for (const BodyId body : world.bodies()) {
        if (world.info(body)->motion == Motion::dynamic) heights[body] = height_of(body);
    }
    Status status;
    double broken = 0;
    for (int step = 0; step * dt < seconds && status; ++step) {
        time_run(row, [&] { status = player->step(); });
        broken += double(world.events().breaks.size());
    }
    if (!status) return status.error();
    double mass = 0, fallen = 0;
    for (const auto& [body, height] : heights) {
        if (!world.contains(body)) continue;
        mass += world.info(body)->mass.mass;
        fallen += world.info(body)->mass.mass * (height - height_of(body));
    }
    row.pieces = heights.size();
    return Outcome{fallen / mass, broken};
}

Result<Outcome> mean_collapse(Scene scene, double dt, [[maybe_unused]] bool on_gpu, Row& row) {
    Outcome mean;
    for (int run = 0; run < runs; ++run) {
#ifdef SPALL_HAS_GPU
        if (on_gpu) {
            static const auto device = open_gpu();
            const auto backend = device ? make_gpu_backend(*device) : device.error();
            if (!backend) return backend.error();
            scene.world.backend = *backend;
        }
#endif
        const Result<Outcome> outcome = collapse(scene, run, dt, row);
        if (!outcome) return outcome;
        mean = {mean.drop + outcome->drop / runs, mean.broken + outcome->broken / runs};
    }
    return mean;
}

/// The first row is the CPU's at 60 steps a second. The others are on the back end that was asked for.
Result<std::vector<Row>> compare(const std::string& name, const Options& options) {
    Result<Scene> scene = load_scene(concat(SPALL_SHOWCASES, "/", name, ".json"));
    if (!scene) return scene.error();
    scene->world.threads = options.threads;
    scene->world.effort = options.effort;
    std::vector<std::pair<int, bool>> settings{{60, false}, {30, options.gpu}, {240, options.gpu}};
    if (options.gpu) settings.emplace_back(60, true);
    std::vector<Row> rows;
    Outcome usual;
    for (const auto& [rate, on_gpu] : settings) {
        Row& row =
            rows.emplace_back(Row{concat("agreement-", name), concat(on_gpu ? "GPU" : "CPU", " at ", rate, " Hz")});
        const Result<Outcome> mean = mean_collapse(*scene, 1.0 / rate, on_gpu, row);
        if (!mean) return mean.error();
        if (rows.size() == 1) usual = *mean;
        row.passed = std::abs(mean->drop / usual.drop - 1) < 0.2 && std::abs(mean->broken / usual.broken - 1) < 0.3;
        row.figures = {{"drop", mean->drop}, {"broken", mean->broken}};
        row.quality = concat("drops ", std::round(100 * mean->drop) / 100, " m, and breaks ", std::lround(mean->broken),
                             " bonds");
    }
    return rows;
}

[[maybe_unused]] const bool offered = [] {
    for (const std::string name : {"barn", "chimney", "water-tower", "brick-wall"})
        benchmarks().push_back(
            {"agreement-" + name, [=](const Options& options) { return compare(name, options); }, true});
    return true;
}();

} // namespace
} // namespace spall::bench
