#include "gpu/work_space.h"

#include "core/text.h"

#include <bit>
#include <utility>

namespace spall::gpu {
namespace {

Word with_room(Word needed, Word capacity) {
    return needed > capacity - capacity / 32 ? needed + std::min(needed / 4, 100000 + needed / 32) + 256 : capacity;
}

} // namespace

Status WorkSpace::provide_for(const Population& population, Word manifolds) {
    const Population before = std::exchange(population_, population);
    const Params capacities = params;
    params.pair_capacity = std::max(params.pair_capacity, 4 * population.parts + 256);
    params.manifold_capacity = std::max({params.manifold_capacity, population.parts + 256, manifolds});
    params.strike_capacity = std::max(params.strike_capacity, Word{256});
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
    const std::uint64_t manifolds = (params.manifold_capacity + 3) / 4 * std::uint64_t{4};
    const std::uint64_t nodes = population_.bonds > 0 ? bodies : 0;
    const std::uint64_t graph = graph_ranges(Word(nodes)) + 2 * std::uint64_t{population_.bonds};
    for (const Need& need : std::initializer_list<Need>{
             {Store::bodies, bodies * sizeof(Body), "the bodies"},
             {Store::poses, bodies * sizeof(GpuPose), "the bodies"},
             {Store::velocities, bodies * sizeof(Velocity), "the bodies"},
             {Store::movers, bodies * sizeof(Mover), "the bodies"},
             {Store::shifts, bodies * shift_bytes, "the bodies"},
             {Store::aims, bodies * aim_bytes, "the bodies"},
             {Store::parts, std::uint64_t{population_.parts} * sizeof(Part), "the convex parts"},
             {Store::entries, (level_rows + population_.parts) * entry_bytes, "the convex parts"},
             {Store::bonds, std::uint64_t{population_.bonds} * sizeof(Bond), "the bonds"},
             {Store::readings, std::uint64_t{population_.bonds} * sizeof(Reading), "the bonds"},
             {Store::graph, 8 * graph, "the bonds"},
             {Store::links, population_.may_link * link_bytes, "the joints"},
             {Store::nodes, nodes * node_bytes, "the bonded pieces"},
             {Store::sheets, 16 * (params.further_ends + fields_per_end * graph), "the bonded pieces"},
             {Store::islands, nodes * island_bytes, "the bonded pieces"},
             {Store::notes, (bodies + population_.bonds) * sizeof(Note), "the breaks"},
             {Store::manifolds, manifolds * manifold_bytes, "the contacts"},
             {Store::old_manifolds, manifolds * manifold_bytes, "the contacts"},
             {Store::strikes, params.strike_capacity * strike_bytes, "the impacts"},
             {Store::hits, std::uint64_t{params.hit_capacity} * sizeof(Hit), "the hits"}}) {
        if (Status status = machine_.reserve(need.store, need.bytes, need.what); !status) return status;
    }
    return {};
}

Status WorkSpace::lay_out() {
    ++edition_;
    Params& p = params;
    const Word bodies = p.body_count = population_.bodies + 1;
    p.part_count = population_.parts;
    p.bond_count = population_.bonds;
    p.hit_capacity = std::max(p.hit_capacity, impact_rounds * p.strike_capacity + 256);
    const std::uint64_t constraints = std::uint64_t{p.manifold_capacity} + population_.may_link;
    if (std::max<std::uint64_t>({constraints, 4 * std::uint64_t{bodies}, p.part_count, p.bond_count}) > max_threads) {
        return Error{concat("the GPU back end holds at most ", max_threads / 4, " bodies, and ", max_threads,
                            " each of convex parts, bonds and contacts"),
                     ErrorKind::failed};
    }
    p.further_ends = population_.bonded ? (bodies / places_per_sheet + 1) * places_per_sheet * sheet_fields : 0;
    p.bucket_mask = std::bit_ceil(p.part_count + 64) - 1;
    p.history_mask = std::bit_ceil(p.manifold_capacity) - 1;

    std::uint64_t end = counter_words;
    const auto take = [&](std::uint64_t count) { return Word(std::exchange(end, end + count)); };
    p.bucket_sizes = take(p.bucket_mask + 1);
    p.claims = take(bodies);
    p.degrees = take(bodies + 1);
    p.history = take(p.history_mask + 1);
    for (Word* region : {&p.parents, &p.tallies, &p.anchors, &p.cursors}) *region = take(bodies);
    if (Status status = machine_.reserve(Store::atoms, end * sizeof(Word), "the contacts"); !status) return status;

    end = 0;
    p.buckets = take(p.bucket_mask + 1);
    p.list_ranges = take(bodies);
    p.ranks = take(std::max(bodies, p.part_count));
    p.lists = take(std::max<std::uint64_t>(2 * constraints, p.pair_capacity));
    if (Status status = machine_.reserve(Store::tables, 8 * end, "the contacts"); !status) return status;
    // The order of the movers takes the room of the ends, once those are sorted.
    p.unsorted = Word(constraints);
    end = std::max<std::uint64_t>(3 * constraints, colour_rows + bodies);
    if (Status status = machine_.reserve(Store::ends, 16 * end, "the contacts"); !status) return status;
    if (Status status = reserve_work(); !status) return status;
    write_params();
    return {};
}

void WorkSpace::write_params() { machine_.write<Params>(Store::params, 0, {&params, 1}); }

Status WorkSpace::provide_for_hits(Word hits) {
    const Word before = std::exchange(params.hit_capacity, hits);
    Status status = lay_out();
    if (!status) params.hit_capacity = before;
    return status;
}

Status WorkSpace::provide_for(const Counters& counters) {
    const Params before = params;
    params.pair_capacity = with_room(counters.pairs_needed, params.pair_capacity);
    params.manifold_capacity = with_room(counters.manifolds_needed, params.manifold_capacity);
    params.strike_capacity = with_room(counters.strikes_needed, params.strike_capacity);
    params.manifold_capacity = std::max(params.manifold_capacity, params.strike_capacity);
    if (params.pair_capacity == before.pair_capacity && params.manifold_capacity == before.manifold_capacity &&
        params.strike_capacity == before.strike_capacity) {
        return {};
    }
    Status status = lay_out();
    if (status) return status;
    params = before;
    // Room that was only wanted in advance can be done without.
    return counters.halt == 0 ? Status{} : status;
}

} // namespace spall::gpu
