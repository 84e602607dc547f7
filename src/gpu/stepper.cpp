#include "gpu/stepper.h"

#include <cstddef>
#include <utility>

namespace spall::gpu {
namespace {

/// Of a load solve. Each has so many iterations, and the next starts again if supports have let go.
constexpr Word load_rounds = 4;
constexpr double iterations_per_round = 100, iterations_to_settle = 700;
constexpr Word most_settling_passes = 8;
/// A knock loses all but 0.03% of its energy through so many contacts.
constexpr Word knock_rounds = 16;
/// Links keep their colours, so only new things need many rounds.
constexpr Word colouring_rounds = 5, first_colouring_rounds = 10;
/// Stands for as many passes as are wanted, where the host reads each slice's plan.
constexpr Word any_number = 1U << 16U;
constexpr std::array filing_kernels{"place_parts", "allocate_buckets", "fill_buckets"};
constexpr Word first_slice_word = word_of(offsetof(Counters, is_last_slice));

} // namespace

void Stepper::phase(std::string_view name) {
    if (timing_) machine_.device().start_lap(name);
}

void Stepper::record_regrouping(Word moment, Regrouping kind) {
    phase("islands");
    machine_.run("plan", 1, moment);
    machine_.run("start_regrouping", Over::bodies_to_regroup, Word(kind));
    machine_.run("join_islands", Over::ties_to_regroup);
    for (const auto* kernel : {"count_members", "allocate_islands", "fill_islands"})
        machine_.run(kernel, Over::bodies_to_regroup);
    machine_.run("plan", 1, moment);
    machine_.run("build_islands", Over::rebuilt, Word(kind));
    if (space_.population().jointed) {
        machine_.run("start_clans", Over::bodies_to_regroup);
        machine_.run("join_clans", Over::ties_to_regroup);
    }
    machine_.run("end_regrouping", Over::bodies_to_regroup, space_.params.jointed);
}

void Stepper::file_parts() {
    if (std::exchange(filed_, space_.edition()) == space_.edition()) return;
    machine_.clear_atoms(first_slice_word, space_.params.degrees);
    // Even with no parts, the grid must be told so.
    for (const auto* kernel : filing_kernels) machine_.run(kernel, std::max(space_.population().parts, Word{1}));
}

void Stepper::record_search(const TickRequest& request, bool first) {
    phase("broad phase");
    machine_.clear_atoms(first_slice_word, space_.params.parents);
    machine_.run("open_slice", 1, first ? 1 : 0);
    if (first && (request.edited || request.wake_all)) {
        machine_.run("start_heaps", Over::bodies);
        machine_.run("join_heaps", Over::history);
        machine_.run("mark_heaps", Over::bodies);
        machine_.run("wake_heaps", Over::bodies);
    }
    machine_.run("index_history", Over::history);
    for (const auto* kernel : filing_kernels) machine_.run(kernel, Over::parts);
    machine_.run("find_pairs", Over::parts);
    machine_.run("plan", 1);
    phase("narrow phase");
    machine_.run("collide_boxes", Over::box_pairs);
    machine_.run("collide_convex", Over::convex_pairs);
    machine_.run("plan", 1);
    machine_.run("take_over_contacts", Over::manifolds);
    machine_.run("plan", 1);
    // The card works on what it has while the rest is recorded.
    machine_.device().submit();
}

void Stepper::record_loads(const TickRequest& request) {
    const GpuDevice::Description& device = machine_.device().description();
    const Population& population = space_.population();
    // As in `iterate_loads`, for the largest island that there can be.
    const Word turns = 48 * (std::min(population.bodies, population.ties + 1) / team_size(device) + 1) + 100;
    const Word dispatches = std::min(space_.params.load_iterations * std::uint64_t{turns} / team_budget(device) + 1,
                                     std::uint64_t{request.settling ? 64U : 16U});
    phase("loads");
    machine_.run("plan", 1);
    machine_.run("list_piece_ends", Over::loading_manifolds);
    machine_.run("allocate_lists", Over::loading_bodies);
    machine_.run("scatter_lists", Over::loading_manifolds);
    machine_.run("sort_lists", Over::loading_manifolds);
    machine_.run("frame_ties", Over::loading_ties);
    for (Word round = 0; round < load_rounds; ++round) {
        machine_.run("gather_loads", Over::loading_bodies);
        machine_.run("begin_loads", Over::loading_islands);
        for (Word i = 0; i < dispatches; ++i) machine_.run("iterate_loads", Over::loading_islands);
        machine_.run("release_supports", Over::loading_manifolds);
    }
    machine_.run("judge_loads", Over::loading_islands);
    machine_.run("load_supports", Over::loading_manifolds);
    machine_.run("move_pieces", Over::loading_bodies);
}

void Stepper::record_look_ahead(const TickRequest& request, bool first) {
    const Population& population = space_.population();
    const bool spreads = population.ties > 0 || memory.any_asleep || (request.sleep && !machine_.can_wait());
    phase("knocks");
    machine_.run("start_knocks", Over::manifolds, spreads ? 1 : 0);
    if (spreads) {
        for (Word round = 1; round <= knock_rounds; ++round) machine_.run("spread_knocks", Over::manifolds, round);
        machine_.run("stir_ties", Over::ties);
        machine_.run("rouse_bodies", Over::bodies);
    }
    if (population.bonded) {
        machine_.run("threaten_islands", Over::islands);
        if (first) record_loads(request);
        machine_.run("time_brief_islands", Over::bodies);
    }
    machine_.run("plan_slice", 1);
}

void Stepper::record_grouping(const TickRequest& request) {
    const bool bonded = space_.population().bonded;
    phase("contact islands");
    machine_.run("gather_bodies", Over::bodies);
    if (bonded) machine_.run("gather_lumps", Over::islands);
    machine_.run("join_movers", Over::links);
    machine_.run("add_link_demands", Over::coloured);
    if (bonded) machine_.run("add_island_demands", Over::islands);
    machine_.run("sum_modest_work", Over::bodies);
    machine_.run("schedule_islands", Over::bodies);
    machine_.run("plan_groups", 1);
    machine_.run("enrol_movers", Over::bodies);
    phase("colouring");
    for (Word round = 0; round < (request.edited ? first_colouring_rounds : colouring_rounds); ++round) {
        machine_.run("claim_colours", Over::coloured, round);
        machine_.run("grant_colours", Over::coloured, round);
    }
    machine_.run("count_items", Over::links);
    machine_.run("count_items", Over::bodies, 1);
    machine_.run("allocate_groups", Over::groups);
}

void Stepper::record_filling() {
    phase("filling");
    machine_.run("fill_movers", Over::bodies);
    machine_.run("fill_contacts", Over::manifolds);
    if (space_.population().ties == 0) return;
    machine_.run("place_ties", Over::ties);
    machine_.run("fill_ties", Over::ties);
}

void Stepper::record_teams(Word rounds) {
    phase("solve");
    for (Word round = 0; round < rounds; ++round)
        machine_.run(space_.population().jointed ? "run_jointed_teams" : "run_teams", Over::teams);
}

void Stepper::record_outcomes() {
    const Population& population = space_.population();
    phase("integration");
    machine_.run("store_contacts", Over::manifolds);
    if (population.ties > 0) machine_.run("store_ties", Over::ties);
    machine_.run("find_stops", Over::parts);
    machine_.run("scatter_bodies", Over::bodies);
    machine_.run("keep_history", Over::manifolds);
    if (population.bonded) {
        record_regrouping(in_slice, Regrouping::split);
        machine_.run("calm_islands", Over::islands);
    }
    machine_.run("close_slice", 1);
}

Status Stepper::record_slices(const TickRequest& request) {
    const Params& params = space_.params;
    const Population& population = space_.population();
    for (Word slice = 0; slice < params.most_slices; ++slice) {
        record_search(request, slice == 0);
        record_look_ahead(request, slice == 0);
        record_grouping(request);
        Counters plan{.team_rounds = params.team_rounds};
        Group wide = guessed_group(params.wide_substeps, memory.wide_work, population);
        const std::array reads{machine_.reading<Counters>(Store::atoms, 0, {&plan, 1}),
                               machine_.reading<Group>(Store::groups, 0, {&wide, 1})};
        // The card has work that does not depend on the plan while that comes back.
        if (machine_.can_wait()) machine_.device().start_read(reads);
        record_filling();
        record_teams(1);
        machine_.device().submit();
        if (machine_.can_wait()) {
            if (Status status = machine_.device().finish_read(); !status || plan.halt != 0) return status;
        }
        record_teams(std::max(plan.team_rounds, Word{1}) - 1);
        record_wide_solve(machine_, wide);
        record_outcomes();
        if (plan.is_last_slice != 0) break;
    }
    record_rest(request);
    return {};
}

void Stepper::record_rest(const TickRequest& request) {
    phase("sleep");
    machine_.run("plan", 1, after_slices);
    machine_.run("note_rest", Over::bodies);
    if (request.sleep) machine_.run("hold_neighbours", Over::history);
    machine_.run("fall_asleep", Over::bodies);
    if (request.sleep) machine_.run("note_sleeping_forces", Over::history);
    if (!space_.population().jointed || !request.ends_step) return;
    machine_.run("judge_joints", Over::ties);
    record_regrouping(after_slices, Regrouping::split);
}

void Stepper::record_settling(const TickRequest& request) {
    record_search(request, true);
    machine_.run("choose_newborn", Over::islands);
    record_loads(request);
    machine_.run("end_settling", Over::bodies);
    machine_.run("keep_history", Over::manifolds);
    machine_.run("close_slice", 1);
}

void Stepper::set_params(const TickRequest& request) {
    Params& params = space_.params;
    params.gravity = request.gravity.as<float>();
    params.dt = float(request.dt);
    params.hit_speed = to_float(request.hit_speed);
    params.effort = float(request.effort);
    params.push_time = float(request.push_time);
    params.push_time_left = request.pushed ? params.push_time : 0;
    params.sleep = request.sleep ? 1 : 0;
    params.wake_all = request.wake_all ? 1 : 0;
    params.settling = request.settling ? 1 + request.pass : 0;
    params.ends_step = request.ends_step || request.pass + 1 == most_settling_passes ? 1 : 0;
    params.load_iterations =
        Word((request.settling ? iterations_to_settle : iterations_per_round) * std::max(request.effort, 1.0));
    params.epoch = memory.epoch;
    params.most_slices = params.team_rounds = params.wide_substeps = any_number;
    if (!machine_.can_wait()) {
        // Each slice would repeat a huge heap's many passes, and only what is bonded cannot do without.
        params.most_slices = memory.wide_substeps > 0 && !space_.population().bonded ? 1 : Word(law::fewest_slices);
        params.team_rounds = 2 * memory.team_rounds + (machine_.device().description().software ? 32 : 1);
        params.wide_substeps = memory.wide_substeps;
    }
    space_.write_params();
}

Status Stepper::record(const TickRequest& request) {
    ++memory.tries;
    filed_.reset();
    set_params(request);
    machine_.clear_atoms(word_of(offsetof(Counters, notes)), first_slice_word);
    Status status;
    if (request.settling) {
        record_settling(request);
    } else {
        status = record_slices(request);
    }
    machine_.run("close_tick", 1);
    phase("");
    return status;
}

Status Stepper::learn_from(const TickRequest& request, const Counters& counters) {
    memory.manifolds = std::max(memory.manifolds, counters.halt == 0 ? counters.manifolds_needed : 0);
    if (counters.halt != 0) {
        ++memory.epoch;
    } else if (!request.settling) {
        memory.any_asleep = counters.any_asleep != 0;
        memory.team_rounds = counters.most_team_rounds;
        // Each pass costs the host a dispatch, so only heaps that no team could keep up with are worth guessing at.
        const bool huge = counters.most_wide_work > 10 * wide_island;
        memory.wide_substeps = huge ? counters.most_wide_substeps + counters.most_wide_substeps / 2 : 0;
        memory.wide_work = counters.most_wide_work;
    }
    return space_.provide_for(counters);
}

} // namespace spall::gpu
