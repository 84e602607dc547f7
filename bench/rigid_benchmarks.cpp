// Runs each rigid scene on Spall and on its peers, and judges what comes out.
#include "bench/engine.h"

#include "collision/broad_phase.h"
#include "collision/contact_points.h"
#include "core/text.h"

#include <algorithm>

namespace spall::bench {

std::vector<PeerFactory>& peers() {
    static std::vector<PeerFactory> all;
    return all;
}

namespace {

using scenes::RigidScene;

struct Outcome {
    std::vector<BodyState> states;
    double worst_load_error = 0, last_load_error = 0; ///< As shares of the weight.
    std::size_t broken_unprovoked = 0, broken = 0;
};

double rounded(double value) { return std::round(value * 100) / 100 + 0.0; }

double percentile_99(std::vector<double> values) {
    if (values.empty()) return 0;
    std::ranges::sort(values);
    return values[values.size() * 99 / 100];
}

double weight_of(const Asset& asset) {
    double mass = 0;
    for (const Piece& piece : asset.pieces) {
        if (!piece.fixed) mass += mass_properties(piece.shape, asset.materials[piece.material].density)->mass;
    }
    return mass * 9.81;
}

double top_drop(const RigidScene& scene, const Outcome& outcome) {
    std::size_t top = scene.asset.pieces.size() - 1;
    while (scene.asset.pieces[top].fixed) --top;
    return scene.asset.pieces[top].pose.position.y - outcome.states[top].position.y;
}

/// The depth of every overlap, in a scene whose pieces are all alike.
std::vector<double> overlap_depths(const RigidScene& scene, const std::vector<BodyState>& states) {
    const auto shape = *prepare_shape(scene.asset.pieces[0].shape, {});
    const auto pose = [&](std::uint32_t i) { return Pose{states[i].position, states[i].rotation}; };
    std::vector<double> depths;
    BroadPhase broad_phase;
    for (std::uint32_t i = 0; i < states.size(); ++i) {
        const Bounds bounds = world_bounds(*shape, pose(i));
        if (bounds.low.y < 0) depths.push_back(-bounds.low.y);
        broad_phase.set(i, bounds, 0);
    }
    std::vector<std::uint64_t> pairs;
    broad_phase.find_pairs(nullptr, pairs);
    std::array<Manifold, max_manifolds_per_pair> manifolds{};
    for (const std::uint64_t pair : pairs) {
        PairCache cache;
        const PairQuery query{shape.get(), shape.get(), pose(std::uint32_t(pair >> 32U)), pose(std::uint32_t(pair)),
                              0,           {}};
        if (collide(query, cache, manifolds) > 0) depths.push_back(-least_gap(manifolds[0]));
    }
    return depths;
}

void judge_loads(const RigidScene& scene, const Outcome& outcome, Row& row) {
    const double sag = top_drop(scene, outcome);
    row.figures = {{"worst_base_load_error", outcome.worst_load_error},
                   {"last_base_load_error", outcome.last_load_error},
                   {"sag_m", sag}};
    row.quality = concat("base load off by ", rounded(100 * outcome.worst_load_error), "% at worst, ",
                         rounded(100 * outcome.last_load_error), "% at the end; sag ", rounded(1e3 * sag), " mm");
    row.passed = outcome.worst_load_error < 0.01 && std::abs(sag) < 0.01;
}

void judge_overlaps(const RigidScene& scene, const Outcome& outcome, Row& row) {
    const double depth = percentile_99(overlap_depths(scene, outcome.states));
    row.figures = {{"overlap_p99_m", depth}};
    row.quality = concat("99% of overlaps under ", rounded(1e3 * depth), " mm");
    row.passed = depth < 0.026;
}

void judge_pile(const RigidScene& scene, const Outcome& outcome, Row& row) {
    judge_overlaps(scene, outcome, row);
    std::vector<double> speeds;
    for (const BodyState& state : outcome.states) speeds.push_back(length(state.velocity));
    const double speed = percentile_99(speeds);
    row.figures.emplace_back("speed_p99_m_s", speed);
    row.quality += concat(", of speeds under ", rounded(100 * speed), " cm/s");
    row.passed = row.passed && speed < 0.1;
}

void judge_standing(const RigidScene& scene, const Outcome& outcome, Row& row) {
    const double drop = top_drop(scene, outcome);
    double farthest = 0;
    for (std::size_t i = 0; i < outcome.states.size(); ++i) {
        farthest = std::max(farthest, length(outcome.states[i].position - scene.asset.pieces[i].pose.position));
    }
    row.figures = {{"top_sink_m", drop}, {"greatest_move_m", farthest}};
    row.quality =
        concat("top sinks ", rounded(1e3 * drop), " mm; no piece moves over ", rounded(1e3 * farthest), " mm");
    row.passed = std::abs(drop) < 0.1 && farthest < smallest(std::get<Box>(scene.asset.pieces[0].shape).size);
}

void judge_breaks(const RigidScene& /*scene*/, const Outcome& outcome, Row& row) {
    row.figures = {{"broken_before_first_shot", double(outcome.broken_unprovoked)}, {"broken", double(outcome.broken)}};
    row.quality = concat(outcome.broken_unprovoked, " bonds break before the first shot, ", outcome.broken, " in all");
    row.passed = outcome.broken_unprovoked == 0;
}

struct Case {
    std::string name, scene;
    void (*judge)(const RigidScene&, const Outcome&, Row&);
    int cpu_size = 0;       ///< Where the usual size is meant for a GPU.
    int calm_steps = 0;     ///< If not 0, it runs this long, and is never struck.
    bool is_steady = false; ///< Whether every step costs about the same.
};

Result<Row> measure(const Case& bench, const RigidScene& scene, Engine& engine, double max_seconds,
                    double memory_before) {
    Row row{.benchmark = bench.name, .engine = engine.name(), .pieces = scene.asset.pieces.size()};
    const double weight = weight_of(scene.asset);
    Outcome outcome;
    std::uint64_t allocations = 0;
    while (row.runs < scene.steps && row.runs * row.mean_ms < 1e3 * max_seconds) {
        Status status;
        const std::uint64_t allocations_before = allocation_count();
        time_run(row, [&] { status = engine.step(); });
        allocations = allocation_count() - allocations_before;
        if (!status) return status.error();
        if (scene.sway != 0) {
            outcome.last_load_error = std::abs(engine.base_load() / weight - 1);
            outcome.worst_load_error = std::max(outcome.last_load_error, outcome.worst_load_error);
        }
        if (!scene.shots.empty() && row.runs < scene.shots[0].step) outcome.broken_unprovoked = engine.broken_bonds();
    }
    if (memory_before > 0) row.memory_mb = resident_megabytes() - memory_before;
    outcome.states = engine.states();
    outcome.broken = engine.broken_bonds();
    const auto is_sound = [](const BodyState& state) { return is_finite(state.position) && is_finite(state.velocity); };
    if (std::ranges::all_of(outcome.states, is_sound)) {
        bench.judge(scene, outcome, row);
    } else {
        row.quality = "blew up";
        row.passed = false;
    }
    row.figures.emplace_back("new_calls_in_last_step", double(allocations));
    return row;
}

Result<std::vector<Row>> run(const Case& bench, const Options& options) {
    RigidScene scene =
        *scenes::rigid_scene(bench.scene, options.size > 0 || options.gpu ? options.size : bench.cpu_size);
    if (bench.calm_steps > 0) {
        scene.shots.clear();
        scene.steps = bench.calm_steps;
    }
    if (options.steps > 0) scene.steps = options.steps;
    std::vector<Row> rows;
    for (std::size_t peer = 0; peer <= (options.peers && !options.gpu ? peers().size() : 0); ++peer) {
        const double memory = resident_megabytes();
        const auto engine = peer == 0 ? make_spall_engine(scene, options) : peers()[peer - 1](scene);
        if (!engine) return engine.error();
        if (*engine == nullptr) continue;
        const Result<Row> row =
            measure(bench, scene, **engine, peer > 0 && bench.is_steady ? options.peer_seconds : unlimited, memory);
        if (!row) return row.error();
        rows.push_back(*row);
    }
    return rows;
}

Registration registered(const Case& bench) {
    return Registration({bench.name, [bench](const Options& options) { return run(bench, options); }, true});
}

const std::array registrations{
    registered({.name = "chimney", .scene = "chimney", .judge = judge_loads, .is_steady = true}),
    registered({.name = "wall", .scene = "wall", .judge = judge_loads, .is_steady = true}),
    registered({.name = "pile", .scene = "pile", .judge = judge_pile}),
    registered({.name = "pyramid", .scene = "pyramid", .judge = judge_standing, .is_steady = true}),
    registered({.name = "breakable-wall", .scene = "breakable-wall", .judge = judge_breaks}),
    registered({.name = "ring", .scene = "ring", .judge = judge_overlaps, .cpu_size = 10000}),
    registered(
        {.name = "ring-standing", .scene = "ring", .judge = judge_standing, .cpu_size = 2400, .calm_steps = 1200}),
    registered({.name = "town", .scene = "town", .judge = judge_breaks, .cpu_size = 20000}),
};

} // namespace
} // namespace spall::bench
