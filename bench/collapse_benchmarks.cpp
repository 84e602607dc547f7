// The time of a step while a structure comes down, with and without a budget.
#include "bench/engine.h"
#include "core/text.h"

#include <spall/io.h>
#include <spall/scene.h>

#include <algorithm>

namespace spall::bench {
namespace {

/// Buildings in rows, each of a seed of its own. Every fifth loses the east two thirds of its ground floor.
Result<Scene> blocks(int count, int storeys, int width, int depth) {
    const int across = int(std::ceil(std::sqrt(count))), spacing = 7 * storeys;
    std::string buildings, events;
    for (int i = 0; i < count; ++i) {
        const int east = (i % across - across / 2) * spacing, south = (i / across - across / 2) * spacing;
        buildings += concat(i == 0 ? "" : ",", R"({"roof": "flat", "true_loads": true, "seed": )", 7 + i,
                            R"(, "storeys": )", storeys, R"(, "width": )", width, R"(, "depth": )", depth,
                            R"(, "position": [)", east, ", 0, ", south, "]}");
        for (int x = width / 2; i % 5 == 0 && x >= -width / 6; x -= 2) {
            for (int z = -depth / 2; z <= depth / 2; z += 2)
                events += concat(events.empty() ? "" : ",", R"({"step": 2, "damage": {"position": [)", east + x,
                                 ", 1, ", south + z, R"(], "radius": 1.9, "energy": 8000}})");
        }
    }
    return parse_scene(concat(R"({"buildings": [)", buildings, R"(], "events": [)", events, "]}"));
}

Result<Row> play(const std::string& name, Result<Scene> scene, const Options& options, const Budget& budget = {}) {
    if (!scene) return scene.error();
    scene->world.threads = options.threads;
    scene->world.effort = options.effort;
    scene->world.budget = budget;
    scene->measure_peak_speed = !options.gpu;
    if (const Result<std::string> adapter = options.gpu ? use_gpu(scene->world) : std::string(); !adapter)
        return adapter.error();
    Result<ScenePlayer> player = ScenePlayer::create(*std::move(scene));
    if (!player) return player.error();
    const World& world = player->world();
    Row row{.benchmark = name, .pieces = player->piece_count()};
    Status status = player->step(); // It finds the standing loads, and compiles the shaders.
    double work = 0, most_work = 0, broken = 0;
    double later_worst = 0;      // After the step with the scene's events.
    std::vector<double> held_ms; // Of the steps that spent most of their budget, after the one with the scene's events.
    for (int step = 1; step < (options.steps > 0 ? options.steps : 360) && status; ++step) {
        const double before = row.mean_ms * row.runs;
        time_run(row, [&] { status = player->step(); });
        const double took = row.mean_ms * row.runs - before;
        if (step > 1) later_worst = std::max(later_worst, took);
        if (step > 1 && world.report().work > 0.75 * budget.work) held_ms.push_back(took);
        work += world.report().work;
        most_work = std::max(most_work, world.report().work);
        broken += double(world.events().breaks.size());
    }
    if (!status) return status.error();
    row.passed = broken > 0 && player->failures().count == 0;
    row.figures = {{"broken", broken}, {"work", work / row.runs}, {"most_work", most_work}};
    row.figures.emplace_back("later_worst_ms", later_worst);
    row.quality = concat(broken, " bonds break; after the cut, ", std::round(10 * later_worst) / 10, " ms at worst");
    if (!options.gpu)
        row.quality += concat("; work ", std::lround(work / row.runs), ", at most ", std::lround(most_work));
    if (held_ms.empty()) return row;
    std::ranges::sort(held_ms);
    const double typical = held_ms[held_ms.size() / 2];
    row.figures.emplace_back("typical_ms", typical);
    row.quality += concat("; the worst step takes ", std::round(100 * held_ms.back() / typical) / 100,
                          " of the budget's typical time");
    row.passed = row.passed && held_ms.back() <= 1.5 * typical;
    return row;
}

Result<Scene> showcase(const std::string& name) { return load_scene(concat(SPALL_SHOWCASES, "/", name, ".json")); }

Result<std::vector<Row>> rows_of(Result<Row> row) {
    if (!row) return row.error();
    return std::vector{*std::move(row)};
}

/// Each has about half of what its worst step would take.
Result<std::vector<Row>> hold_to_budgets(const Options& options) {
    std::vector<Row> rows;
    for (const auto& [name, work] :
         {std::pair<std::string, double>{"barn", 200000}, {"chimney", 150000}, {"block", 800000}}) {
        Result<Row> row = play("budget/" + name, name == "block" ? blocks(1, 6, 12, 10) : showcase(name), options,
                               {.work = work, .freeze = true, .retire = true, .one_way = true});
        if (!row) return row.error();
        rows.push_back(*std::move(row));
    }
    return rows;
}

[[maybe_unused]] const bool offered = [] {
    std::vector<Benchmark> first;
    const auto add = [&](const std::string& name, const std::function<Result<Scene>(const Options&)>& make) {
        first.push_back(
            {name, [=](const Options& options) { return rows_of(play(name, make(options), options)); }, true});
    };
    for (const std::string name : {"barn", "chimney", "water-tower"})
        add("collapse-" + name, [=](const Options&) { return showcase(name); });
    add("collapse-block", [](const Options&) { return blocks(1, 6, 12, 10); });
    add("collapse-tall-block", [](const Options& options) {
        // It has about 4,200 pieces, and grows in every direction.
        const double scale = options.size > 0 ? std::cbrt(options.size / 4200.0) : 1;
        const auto scaled = [&](int length) { return int(std::lround(length * scale)); };
        return blocks(1, scaled(10), scaled(20), scaled(14));
    });
    add("collapse-town", [](const Options& options) {
        constexpr int pieces_each = 1320;
        const int pieces = options.size > 0 ? options.size : (options.gpu ? 250000 : 5 * pieces_each);
        return blocks((pieces + pieces_each - 1) / pieces_each, 6, 12, 10);
    });
    first.push_back({"budget", hold_to_budgets});
    benchmarks().insert(benchmarks().begin(), first.begin(), first.end());
    return true;
}();

} // namespace
} // namespace spall::bench
