#include "gpu/stepper.h"

#include "core/text.h"

#include <bit>
#include <cstddef>
#include <utility>

namespace spall::gpu {
namespace {

constexpr double iterations_per_step = 10;
constexpr Word iterations_to_settle = 120;
constexpr Word impact_rounds = 3;
constexpr Word most_impact_pieces = 2048;
/// At most, as in impact.wgsl.
constexpr double substeps_of_a_hit = 256, substeps_of_a_blast = 512;
constexpr Word load_rounds = 3;
/// Turns of its loops that a thread may take in one dispatch; see `team_work` in team.wgsl.
constexpr Word team_budget = 40000;

constexpr Word word_of(std::size_t offset) { return Word(offset / sizeof(Word)); }

/// The dispatches that an island of so many pieces needs for so many passes over them.
Word dispatches_for(double passes, Word pieces, Word team) {
    const double work = 48.0 * ((pieces + team - 1) / team) + 100; // NOLINT(bugprone-integer-division)
    return Word(std::clamp(std::ceil(passes * work / team_budget), 1.0, 32.0));
}

Word with_room(Word needed, Word capacity) {
    return needed > capacity - capacity / 32 ? needed + std::min(needed / 4, 100000 + needed / 32) + 256 : capacity;
}

} // namespace

Word solve_iterations(double effort) { return Word(std::clamp(std::round(iterations_per_step * effort), 1.0, 1000.0)); }

Status Stepper::provide_for(const Population& population, Word manifolds) {
    const Population before = std::exchange(population_, population);
    const Params capacities = params_;
    params_.pair_capacity = std::max(params_.pair_capacity, 4 * population.parts + 256);
    params_.manifold_capacity = std::max({params_.manifold_capacity, population.parts + 256, manifolds});
    params_.strike_capacity = std::max(params_.strike_capacity, Word{256});
    Status status = lay_out();
    if (status) return status;
    population_ = before;
    params_ = capacities;
    return status;
}

Status Stepper::reserve_work() {
    struct Need {
        Store store;
        std::uint64_t bytes;
        std::string_view what;
    };
    const std::uint64_t bodies = params_.body_count;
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
             {Store::entries, population_.parts * entry_bytes, "the convex parts"},
             {Store::bonds, std::uint64_t{population_.bonds} * sizeof(Bond), "the bonds"},
             {Store::readings, std::uint64_t{population_.bonds} * sizeof(Reading), "the bonds"},
             {Store::graph, 8 * graph, "the bonds"},
             {Store::links, population_.may_link * link_bytes, "the joints"},
             {Store::nodes, nodes * node_bytes, "the bonded pieces"},
             {Store::sheets, 16 * (params_.further_ends + fields_per_end * graph), "the bonded pieces"},
             {Store::islands, nodes * island_bytes, "the bonded pieces"},
             {Store::notes, (bodies + population_.bonds) * sizeof(Note), "the breaks"},
             {Store::manifolds, params_.manifold_capacity * manifold_bytes, "the contacts"},
             {Store::old_manifolds, params_.manifold_capacity * manifold_bytes, "the contacts"},
             {Store::strikes, params_.strike_capacity * strike_bytes, "the impacts"},
             {Store::hits, std::uint64_t{params_.hit_capacity} * sizeof(Hit), "the hits"}}) {
        if (Status status = machine_.reserve(need.store, need.bytes, need.what); !status) return status;
    }
    return {};
}

Status Stepper::lay_out() {
    Params& p = params_;
    const Word bodies = p.body_count = population_.bodies + 1;
    p.part_count = population_.parts;
    p.bond_count = population_.bonds;
    p.hit_capacity = std::max(p.hit_capacity, impact_rounds * p.strike_capacity + 256);
    p.team_budget = team_budget;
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
    p.history_next = take(p.manifold_capacity);
    p.bucket_starts = take(p.bucket_mask + 1);
    p.list_ranges = take(2 * std::uint64_t{bodies});
    p.ranks = take(bodies);
    p.order = take(bodies);
    p.lists = take(4 * constraints);
    // The pairs are spent before the lists are made, so the two share their room.
    p.pairs = p.ends = take(6 * constraints);
    p.unsorted = take(4 * constraints);
    end = std::max(end, p.pairs + 2 * std::uint64_t{p.pair_capacity});
    if (Status status = machine_.reserve(Store::words, end * sizeof(Word), "the contacts"); !status) return status;
    if (Status status = reserve_work(); !status) return status;
    write_params();
    return {};
}

void Stepper::write_params() { machine_.write<Params>(Store::params, 0, {&params_, 1}); }

void Stepper::phase(std::string_view name) {
    if (timing_) machine_.device().start_lap(name);
}

void Stepper::plan_edits() {
    machine_.clear_atoms(word_of(offsetof(Counters, halt)), counter_words);
    machine_.run("plan", 1);
}

void Stepper::regroup(bool anew) {
    machine_.clear_atoms(word_of(offsetof(Counters, halt)), counter_words);
    record_regrouping(0, anew);
}

void Stepper::record_regrouping(Word rounds_needed, bool anew) {
    phase("islands");
    machine_.run("plan", 1, rounds_needed);
    machine_.run("start_regrouping", Over::bodies_to_regroup, anew ? 1 : 0);
    machine_.run("join_islands", Over::bonds_to_regroup);
    for (const auto* kernel : {"count_members", "allocate_islands", "fill_islands"}) {
        machine_.run(kernel, Over::bodies_to_regroup);
    }
    machine_.run("plan", 1, rounds_needed);
    machine_.run("build_islands", Over::rebuilt);
    machine_.run("frame_bonds", Over::bonds_to_regroup);
}

void Stepper::record_contacts(bool impacts_only, Word rounds_needed) {
    const Word mode = impacts_only ? 1 : 0;
    phase("broad phase");
    machine_.clear_atoms(word_of(offsetof(Counters, box_pairs)), params_.history);
    machine_.run("plan", 1, rounds_needed);
    for (const auto* kernel : {"place_parts", "allocate_buckets", "fill_buckets"}) machine_.run(kernel, Over::parts);
    machine_.run("find_pairs", Over::parts, mode);
    machine_.run("plan", 1, rounds_needed);
    phase("narrow phase");
    machine_.run("collide_boxes", Over::box_pairs, mode);
    machine_.run("collide_convex", Over::convex_pairs, mode);
    if (!impacts_only && population_.may_link > 0) machine_.run("prepare_links", Over::bonds);
    machine_.run("plan", 1, rounds_needed);
}

void Stepper::record_lists(Over over, Word argument) {
    machine_.run("allocate_lists", Over::bodies);
    machine_.run("scatter_lists", over, argument);
    machine_.run("sort_lists", over, argument);
}

void Stepper::record_substeps(double most_substeps) {
    const Word dispatches = dispatches_for(most_substeps, std::min(memory.largest_island, most_impact_pieces),
                                           team_size(machine_.device().description()));
    for (Word i = 1; i <= dispatches; ++i) machine_.run("run_impacts", Over::islands, i == dispatches ? 1 : 0);
}

void Stepper::record_blasts() {
    phase("impacts");
    machine_.run("plan", 1);
    machine_.run("admit_blasts", Over::bodies);
    machine_.run("begin_blasts", Over::islands);
    record_substeps(substeps_of_a_blast);
    machine_.run("commit_pieces", Over::bodies, 1);
    record_regrouping(0, false);
}

void Stepper::record_impacts() {
    for (Word round = 1; round <= impact_rounds; ++round) {
        record_contacts(true, round - 1);
        phase("impacts");
        machine_.run("aim_strikes", Over::manifolds);
        machine_.run("plan", 1, round - 1);
        machine_.run("admit_strikes", Over::strikes, round);
        machine_.run("plan", 1, round);
        record_lists(Over::strikes, 1);
        machine_.run("begin_impacts", Over::islands);
        record_substeps(substeps_of_a_hit);
        machine_.run("commit_strikes", Over::strikes);
        machine_.run("follow_movers", Over::bodies);
        machine_.run("commit_pieces", Over::bodies);
        record_regrouping(round, false);
        machine_.device().submit();
    }
}

void Stepper::record_solve(const StepRequest& request) {
    phase("colouring");
    if (request.sleep) {
        machine_.run("start_groups", Over::bodies);
        machine_.run("join_groups", Over::constraints);
        machine_.run("rouse_groups", Over::bodies);
    }
    machine_.run("aim_movers", Over::bodies);
    machine_.run("list_mover_ends", Over::constraints);
    record_lists(Over::constraints, 0);
    machine_.run("set_penalties", Over::constraints);
    // New bodies all choose at once.
    const Word rounds = request.edited ? 12 : 4;
    for (Word round = 0; round < rounds; ++round) machine_.run("choose_colours", Over::bodies, round);
    machine_.run("count_colours", Over::bodies);
    machine_.run("plan", 1);
    machine_.run("plan_colours", 1);
    machine_.run("order_by_colour", Over::bodies);

    phase("solve");
    const Word usual = solve_iterations(request.effort);
    for (Word iteration = 0; iteration < (request.settling ? iterations_to_settle : usual); ++iteration) {
        // The card works on what it has while the rest is recorded.
        if (iteration % 2 == 0) machine_.device().submit();
        for (Word colour = 0; colour < memory.colours; ++colour) {
            machine_.run("solve_movers", Over(Word(Over::colour) + colour), colour);
        }
        if (memory.colours == max_colours)
            machine_.run("release_held_shifts", Over(Word(Over::colour) + max_colours - 1));
        machine_.run("update_forces", Over::constraints);
    }
    phase("integration");
    if (!request.settling) {
        machine_.run("balance_momentum", Over::bodies);
        machine_.run("finish_contacts", Over::manifolds);
        machine_.run("advance_movers", Over::bodies);
    }
    if (population_.may_link > 0) machine_.run("finish_links", Over::constraints);
}

void Stepper::record_loads(const StepRequest& request) {
    const double iterations = (request.settling || request.edited ? 200 : 40) * std::max(request.effort, 1.0);
    const Word dispatches =
        dispatches_for(iterations, memory.largest_island, team_size(machine_.device().description()));
    const Word rounds = request.settling || population_.breakable ? load_rounds : 1;
    for (Word round = 1; round <= rounds; ++round) {
        const Word which = (round == 1 ? first_round : 0U) | (round == rounds ? last_round : 0U);
        phase("loads");
        machine_.run("begin_loads", Over::islands, which);
        for (Word i = 0; i < dispatches * load_rounds / rounds; ++i) machine_.run("iterate_loads", Over::islands);
        machine_.run("finish_loads", Over::islands, which);
        if (population_.breakable && !request.settling) record_regrouping(0, false);
    }
    phase("loads");
    machine_.run("flex_islands", Over::islands);
}

void Stepper::record_step(const StepRequest& request) {
    machine_.clear_atoms(word_of(offsetof(Counters, halt)), params_.parents);
    phase("narrow phase");
    machine_.run("open_step", 1);
    machine_.run("index_old_manifolds", Over::old_manifolds);
    if (population_.breakable && !request.settling && request.blasted) record_blasts();
    if (population_.breakable && !request.settling && (memory.any_fast || request.edited)) record_impacts();
    record_contacts(false, 0);
    machine_.device().submit();
    record_solve(request);
    if (population_.bonded) {
        phase("loads");
        machine_.run("list_piece_ends", Over::constraints);
        record_lists(Over::constraints, 0);
        machine_.run("gather_loads", Over::bodies);
    }
    phase("integration");
    machine_.run("follow_movers", Over::bodies, 1);
    if (population_.bonded) record_loads(request);
    machine_.run("close_step", 1);
    phase("");
}

Status Stepper::provide_for_hits(Word hits) {
    const Word before = std::exchange(params_.hit_capacity, hits);
    Status status = lay_out();
    if (!status) params_.hit_capacity = before;
    return status;
}

void Stepper::report_hits_again() {
    constexpr Word contact_hits = word_of(offsetof(Counters, contact_hits));
    machine_.clear_atoms(contact_hits, contact_hits + 1);
    machine_.run("report_hits_again", Over::manifolds);
}

Status Stepper::make_room(const Counters& counters) {
    if (counters.halt == 0 || counters.colours_needed > memory.colours) {
        memory.colours = std::clamp(std::max(counters.colours_needed + 2, memory.colours - 1), Word{2}, max_colours);
    }
    const Params before = params_;
    params_.pair_capacity = with_room(counters.pairs_needed, params_.pair_capacity);
    params_.manifold_capacity = with_room(counters.manifolds_needed, params_.manifold_capacity);
    params_.strike_capacity = with_room(counters.strikes_needed, params_.strike_capacity);
    params_.manifold_capacity = std::max(params_.manifold_capacity, params_.strike_capacity);
    if (params_.pair_capacity == before.pair_capacity && params_.manifold_capacity == before.manifold_capacity &&
        params_.strike_capacity == before.strike_capacity) {
        return {};
    }
    Status status = lay_out();
    if (status) return status;
    params_ = before;
    // Room that was only wanted in advance can be done without.
    return counters.halt == 0 ? Status{} : status;
}

void Stepper::record(const StepRequest& request) {
    params_.gravity = request.gravity.as<float>();
    params_.dt = float(request.dt);
    params_.hit_speed = to_float(request.hit_speed);
    params_.sleep = request.sleep ? 1 : 0;
    params_.wake_all = request.wake_all ? 1 : 0;
    params_.settling = request.settling ? 1 : 0;
    params_.edited = request.edited || request.wake_all || request.settling ? 1 : 0;
    params_.load_iterations = request.settling ? 2000 : Word(200 * std::max(request.effort, 1.0));
    params_.epoch = memory.epoch;
    params_.stamp = ++memory.tries;
    // What the last report says is out of date if the host does not wait for each.
    if (!machine_.can_wait()) {
        memory.colours = max_colours;
        memory.any_fast = true;
    }
    params_.colours = memory.colours;
    write_params();
    record_step(request);
}

Status Stepper::learn_from(const StepRequest& request, const Counters& counters) {
    if (counters.halt != 0) {
        ++memory.epoch;
    } else {
        memory.manifolds = counters.manifolds;
        memory.largest_island = counters.largest_island;
        if (!request.settling) memory.any_fast = counters.any_fast != 0;
    }
    return make_room(counters);
}

} // namespace spall::gpu
