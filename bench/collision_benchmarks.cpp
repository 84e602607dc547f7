// The parts of collision on their own, for whoever works on them.
#include "bench/registry.h"

#include "collision/broad_phase.h"
#include "collision/narrow_phase.h"
#include "core/random.h"
#include "core/text.h"
#include "scenes/rigid_scenes.h"

namespace spall::bench {
namespace {

/// `moving` of `count` bricks in a dense heap shift a little before each search.
Row search_pairs(const std::string& name, std::uint32_t count, std::uint32_t moving, const Options& options) {
    Row row{.benchmark = name, .pieces = count};
    const auto tasks = make_thread_pool(options.threads);
    const auto brick = *prepare_shape(Box{scenes::brick_size}, {});
    const double side = std::sqrt(count * 0.025 / 2);
    Random random(1);
    BroadPhase broad_phase;
    for (std::uint32_t id = 0; id < count; ++id) {
        broad_phase.set(id, world_bounds(*brick, {random.in_box({}, {side, 2, side}), random.rotation()}), 0);
    }
    std::vector<std::uint64_t> pairs;
    const auto search = [&] {
        for (std::uint32_t id = 0; id < moving; ++id) broad_phase.set(id, grown(broad_phase.bounds(id), 1e-5), 0);
        broad_phase.find_pairs(tasks.get(), pairs);
    };
    search();
    search();
    for (int run = 0; run < 50; ++run) time_run(row, search);
    row.quality = concat(moving, " move, in ", pairs.size(), " pairs");
    return row;
}

/// Pairs that rest against each other, flat or at any angle.
Row find_contacts(const std::string& name, const Shape& source, bool flat) {
    Row row{.benchmark = name, .pieces = 20000};
    const auto shape = *prepare_shape(source, {});
    Random random(1);
    std::array<Manifold, max_manifolds_per_pair> out{};
    std::vector<std::pair<PairQuery, PairCache>> pairs(row.pieces / 2);
    for (auto& [query, cache] : pairs) {
        const Vec3 away = flat ? Vec3{0, 1, 0} : random.direction();
        const Pose start{away + (flat ? random.in_box({-0.2, 0, -0.1}, {0.2, 0, 0.1}) : Vec3{}),
                         flat ? Quat{} : random.rotation()};
        query = {shape.get(), shape.get(), {}, start, 0.02F, -away.as<float>()};
        if (collide(query, cache, out) > 0) query.pose_b.position -= away * double(out[0].time);
        query.travel = {};
    }
    std::size_t touching = 0;
    for (int run = 0; run < 20; ++run) {
        touching = 0;
        time_run(row, [&] {
            for (auto& [query, cache] : pairs) touching += collide(query, cache, out);
        });
    }
    row.quality = concat(touching, " of ", pairs.size(), " pairs touch");
    return row;
}

const Registration collision({"collision", [](const Options& options) -> Result<std::vector<Row>> {
                                  Random random(1);
                                  Hull shard;
                                  for (int i = 0; i < 24; ++i) shard.points.push_back(random.direction() * 0.2);
                                  return std::vector{
                                      search_pairs("collision/all move", 10000, 10000, options),
                                      search_pairs("collision/few move", 500000, 100, options),
                                      find_contacts("collision/laid bricks", Box{scenes::brick_size}, true),
                                      find_contacts("collision/heaped bricks", Box{scenes::brick_size}, false),
                                      find_contacts("collision/heaped hulls", shard, false)};
                              }});

} // namespace
} // namespace spall::bench
