#include "gpu/work_space.h"

#include "core/text.h"

#include <bit>
#include <utility>

namespace spall::gpu {
namespace {

Word with_room(Word needed, Word capacity) {
    return needed > capacity - capacity / 32 ? needed + std::min(needed / 4, 100000 + needed / 32) + 256 : capacity;
}

std::uint64_t in_whole_sheets(Word places) { return (places / places_per_sheet + 1) * std::uint64_t{places_per_sheet}; }

std::uint64_t most_groups(const Params& params) {
    const auto joint_work = static_cast<std::uint64_t>(params.jointed != 0 ? law::joint_work : 1);
    return 1 + schedule_classes +
           (params.manifold_capacity + joint_work * params.tie_count + params.body_count) / team_work;
}

std::uint64_t graph_size(const Params& params) {
    return params.tie_count == 0 ? 0 : graph_ranges(params.body_count) + 2 * std::uint64_t{params.tie_count};
}

} // namespace

Status WorkSpace::provide_for(const Population& population, Word manifolds) {
    const Population before = std::exchange(population_, population);
    const Params capacities = params;
    params.pair_capacity = std::max(params.pair_capacity, 4 * population.parts + 256);
    params.manifold_capacity = std::max({params.manifold_capacity, population.parts + 256, manifolds});
    params.hit_capacity = std::max(params.hit_capacity, Word{256});
    Status status = lay_out();
    if (status) return status;
    population_ = before;
    params = capacities;
    return status;
}

Status WorkSpace::reserve_work() {
    struct Need {
        Store store;
        std::uint64_t bytes;
        std::string_view what;
    };
    const std::uint64_t bodies = params.body_count;
    const std::uint64_t manifolds = params.manifold_capacity, ties = params.tie_count;
    const std::uint64_t nodes = ties > 0 ? bodies : 0, graph = graph_size(params);
    for (const Need& need : std::initializer_list<Need>{
             {Store::bodies, bodies * sizeof(Body), "the bodies"},
             {Store::poses, bodies * sizeof(GpuPose), "the bodies"},
             {Store::velocities, bodies * sizeof(Velocity), "the bodies"},
             {Store::movers, bodies * mover_bytes, "the bodies"},
             {Store::parts, std::uint64_t{population_.parts} * sizeof(Part), "the convex parts"},
             {Store::entries, (level_rows + population_.parts) * entry_bytes, "the convex parts"},
             {Store::ties, ties * sizeof(Tie), "the bonds"},
             {Store::readings, ties * sizeof(Reading), "the bonds"},
             {Store::graph, 8 * graph, "the bonds"},
             {Store::nodes, nodes * node_bytes, "the bonded pieces"},
             {Store::sheets, 16 * (params.further_ends + fields_per_end * graph), "the bonded pieces"},
             {Store::islands, nodes * island_bytes, "the bonded pieces"},
             {Store::notes, (bodies + ties) * sizeof(Note), "the breaks"},
             {Store::manifolds, manifolds * manifold_bytes, "the contacts"},
             {Store::history, manifolds * manifold_bytes, "the contacts"},
             {Store::groups, most_groups(params) * sizeof(Group), "the contacts"},
             {Store::solver_rows, 16 * (params.members + bodies), "the contacts"},
             {Store::hits, std::uint64_t{params.hit_capacity} * sizeof(Hit), "the hits"}}) {
        SPALL_TRY(machine_.reserve(need.store, need.bytes, need.what));
    }
    return {};
}

Status WorkSpace::lay_out() {
    ++edition_;
    Params& p = params;
    const Word bodies = p.body_count = population_.bodies + 1;
    p.part_count = population_.parts;
    p.tie_count = population_.ties;
    p.jointed = population_.jointed ? 1 : 0;
    const std::uint64_t links = std::uint64_t{p.manifold_capacity} + p.tie_count;
    if (std::max<std::uint64_t>({links, 4 * std::uint64_t{bodies}, p.part_count}) > max_threads) {
        return Error{concat("the GPU back end holds at most ", max_threads / 4, " bodies, and ", max_threads,
                            " each of convex parts, and of bonds and contacts together"),
                     ErrorKind::failed};
    }
    p.further_ends = population_.bonded ? Word(in_whole_sheets(bodies) * sheet_fields) : 0;
    p.bucket_mask = std::bit_ceil(p.part_count + 64) - 1;
    p.history_mask = std::bit_ceil(p.manifold_capacity) - 1;

    std::uint64_t end = counter_words;
    const auto take = [&](std::uint64_t count) { return Word(std::exchange(end, end + count)); };
    p.bucket_sizes = take(p.bucket_mask + 1);
    p.degrees = take(bodies + 1);
    p.history_heads = take(p.history_mask + 1);
    p.body_words = take(std::uint64_t{words_per_body} * bodies);
    p.bins = take(bins_per_group * most_groups(p));
    for (Word* region : {&p.parents, &p.tallies, &p.anchors, &p.cursors}) *region = take(bodies);
    SPALL_TRY(machine_.reserve(Store::atoms, end * sizeof(Word), "the contacts"));

    end = 0;
    p.buckets = take(p.bucket_mask + 1);
    p.list_ranges = take(bodies);
    p.ranks = take(std::max(bodies, p.part_count));
    p.planes = take(p.part_count);
    p.lists = take(std::max<std::uint64_t>(links + p.manifold_capacity, p.pair_capacity));
    SPALL_TRY(machine_.reserve(Store::tables, 8 * end, "the contacts"));
    p.unsorted = p.manifold_capacity;
    end = std::max<std::uint64_t>(links, population_.bonded ? 3 * p.manifold_capacity : 0);
    SPALL_TRY(machine_.reserve(Store::ends, 16 * end, "the contacts"));

    end = in_whole_sheets(p.manifold_capacity) * contact_fields;
    p.tie_rows = take(in_whole_sheets(p.tie_count) * tie_fields);
    p.pulls = take(2 * graph_size(p));
    p.members = take(bodies);
    SPALL_TRY(reserve_work());
    write_params();
    return {};
}

void WorkSpace::write_params() { machine_.write<Params>(Store::params, 0, {&params, 1}); }

Status WorkSpace::provide_for(const Counters& counters) {
    const Params before = params;
    params.pair_capacity = with_room(counters.pairs_needed, params.pair_capacity);
    params.manifold_capacity = with_room(counters.manifolds_needed, params.manifold_capacity);
    params.hit_capacity = with_room(counters.hits_needed, params.hit_capacity);
    if (params.pair_capacity == before.pair_capacity && params.manifold_capacity == before.manifold_capacity &&
        params.hit_capacity == before.hit_capacity) {
        return {};
    }
    Status status = lay_out();
    if (status) return status;
    params = before;
    // Room that was only wanted in advance can be done without.
    return counters.halt == 0 ? Status{} : status;
}

} // namespace spall::gpu
