// What a game does between collapses, which should cost little, and crowds, whose memory should follow their bodies.
#include "asset/checks.h"
#include "bench/registry.h"
#include "core/text.h"
#include "core/try.h"
#include "geometry/shape_mesh.h"

#include <spall/building_recipe.h>
#include <spall/character.h>
#include <spall/destructible.h>
#include <spall/shot.h>

namespace spall::bench {
namespace {

/// Of two storeys and about 490 pieces.
Result<Asset> house_asset(std::uint64_t seed) {
    SPALL_TRY_ASSIGN(auto def, generate_building({.seed = seed}));
    SPALL_TRY_ASSIGN(const auto building, Building::create(std::move(def)));
    return building_asset(building);
}

Result<World> sleeping_house(const Options& options) {
    SPALL_TRY_ASSIGN(const Asset asset, house_asset(1));
    SPALL_TRY_ASSIGN(World world, World::create({.effort = options.effort, .threads = options.threads}));
    SPALL_TRY(world.add(asset));
    SPALL_TRY(world.update(2, 120));
    return world;
}

/// Times each step together with `act`, which comes before it.
template <class Act> Result<Row> time_steps(const std::string& name, World& world, int steps, const Act& act) {
    Row row{.benchmark = name, .pieces = world.stats().bodies};
    double awake = 0, solves = 0, work = 0;
    for (int step = 0; step < steps; ++step) {
        Status status;
        time_run(row, [&] { status = first_failure({act(step), world.step()}); });
        SPALL_TRY(status);
        awake += double(world.stats().awake_bodies) / steps;
        work += world.report().work / steps;
        solves += world.report().load_solves;
    }
    row.quality = concat(std::lround(awake), " awake; load solves: ", solves);
    row.figures = {{"awake", awake}, {"load_solves", solves}, {"work", work}};
    return row;
}

Result<Row> time_steps(const std::string& name, World& world, int steps) {
    return time_steps(name, world, steps, [](int) { return Status{}; });
}

Result<std::vector<Row>> run_explosions(const Options& options) {
    std::vector<Row> rows;
    for (const auto& [name, def] :
         {std::pair{"explode/impulse", ExplosionDef{.position = {1, 1.3, 1}, .impulse = 200000, .radius = 12}},
          {"explode/grenade", {.position = {1, 0.4, 1}, .tnt = 0.2}},
          {"explode/charge", {.position = {1, 1.3, 1}, .tnt = 5}},
          {"explode/outside", {.position = {7, 0.5, 1}, .tnt = 5}}}) {
        SPALL_TRY_ASSIGN(World world, sleeping_house(options));
        SPALL_TRY_ASSIGN(const Snapshot before, world.snapshot());
        Row& row = rows.emplace_back(Row{.benchmark = name, .pieces = world.stats().bodies});
        for (int run = 0; run < 10; ++run) {
            Status status = world.restore(before);
            time_run(row, [&, &def = def] { status = first_failure({status, world.explode(def)}); });
            SPALL_TRY(status);
        }
        SPALL_TRY_ASSIGN(const Row after, time_steps(name, world, 1));
        row.passed = row.cpu_ms < after.cpu_ms;
        row.quality = concat(std::lround(100 * row.cpu_ms / after.cpu_ms), "% of the step after it");
        row.figures = {{"step_ms", after.cpu_ms}};
    }
    return rows;
}

Result<std::vector<Row>> run_idle(const Options& options) {
    std::vector<Row> rows;
    const auto keep = [&](Result<Row> row) -> Status {
        if (!row) return row.error();
        rows.push_back(*std::move(row));
        return {};
    };
    SPALL_TRY_ASSIGN(World level, World::create({.effort = options.effort, .threads = options.threads}));
    for (int i = 0; i < 4; ++i) {
        SPALL_TRY_ASSIGN(const Asset asset, house_asset(i + 1));
        SPALL_TRY(level.add(asset, {.position = {20.0 * i, 0, 0}}));
    }
    SPALL_TRY(keep(time_steps("idle/first-step", level, 1)));
    SPALL_TRY(keep(time_steps("idle/first-second", level, 59)));

    SPALL_TRY_ASSIGN(World world, sleeping_house(options));
    SPALL_TRY(keep(time_steps("idle/bullet", world, 60, [&](int step) -> Status {
        if (step == 0) SPALL_TRY(world.shoot({.from = {0.3, 2.7, 20}}));
        return {};
    })));
    const auto upper_floor = world.raycast({.from = {1, 4.5, 1}, .direction = {0, -1, 0}});
    if (!upper_floor) return Error{"the house has no upper floor"};
    SPALL_TRY_ASSIGN(Character player, Character::create(world, {.position = upper_floor->point}));
    for (const double speed : {0.0, 3.5}) {
        SPALL_TRY(keep(time_steps(speed == 0 ? "idle/standing" : "idle/walking", world, 600, [&](int step) -> Status {
            SPALL_TRY(player.move(world, {rotation_about({0, 1, 0}, step / 20.0) * Vec3{speed, 0, 0}}));
            return {};
        })));
    }
    for (Row& row : rows) row.passed = level.stats().broken_bonds + world.stats().broken_bonds == 0;
    return rows;
}

/// `fill` is given an empty world.
template <class Fill> Result<Row> time_crowd(const std::string& name, const Options& options, const Fill& fill) {
    const double before = resident_megabytes();
    SPALL_TRY_ASSIGN(World world, World::create({.effort = options.effort, .threads = options.threads}));
    SPALL_TRY(fill(world));
    Row row{.benchmark = name, .pieces = world.stats().bodies, .memory_mb = 0};
    for (int step = 0; step < (options.steps > 0 ? options.steps : 10); ++step) {
        Status status;
        time_run(row, [&] { status = world.step(); });
        SPALL_TRY(status);
        row.memory_mb = std::max(*row.memory_mb, resident_megabytes() - before);
    }
    const double kilobytes = 1024 * *row.memory_mb / double(row.pieces);
    row.quality = concat(std::lround(kilobytes), " KB a body");
    row.passed = kilobytes < 64;
    return row;
}

Result<std::vector<Row>> run_crowds(const Options& options) {
    const int boxes = options.size > 0 ? options.size : 1000;
    SPALL_TRY_ASSIGN(const Row coincident, time_crowd("crowd/one-place", options, [&](World& world) -> Status {
                         SPALL_TRY(world.add_bodies(std::vector(boxes, BodyDef{Box{}, {0, 0.5, 0}})));
                         return {};
                     }));
    SPALL_TRY_ASSIGN(Asset cut, fracture(shape_mesh(Box{}), {.pieces = 14 * boxes}));
    cut.bonds.clear();
    SPALL_TRY_ASSIGN(const Row shards, time_crowd("crowd/shards", options, [&](World& world) -> Status {
                         SPALL_TRY(world.add(cut, {.position = {0, 0.5, 0}}));
                         return world.explode({.position = {0, 0.5, 0}, .impulse = 1e5, .shielding = false});
                     }));
    return std::vector{coincident, shards};
}

const Registration explosions({"explode", run_explosions}), idle({"idle", run_idle}), crowds({"crowd", run_crowds});

} // namespace
} // namespace spall::bench
