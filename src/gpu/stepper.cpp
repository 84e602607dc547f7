#include "gpu/stepper.h"

#include <cstddef>
#include <utility>

namespace spall::gpu {
namespace {

constexpr double iterations_per_step = 10;
constexpr Word iterations_to_settle = 120;
constexpr Word most_impact_pieces = 2048;
/// At most, as in impact.wgsl.
constexpr double substeps_of_a_hit = 256, substeps_of_a_blast = 512;
constexpr Word load_rounds = 3;
/// Turns of its loops that a thread may take in one dispatch; see `team_work` in team.wgsl.
constexpr Word team_budget = 40000;
constexpr std::array filing_kernels{"place_parts", "allocate_buckets", "fill_buckets"};

bool follows_a_change(const StepRequest& request) { return request.edited || request.wake_all || request.settling; }

/// The dispatches that an island of so many pieces needs for so many passes over them.
Word dispatches_for(double passes, Word pieces, Word team) {
    const double work = 48.0 * ((pieces + team - 1) / team) + 100; // NOLINT(bugprone-integer-division)
    return Word(std::clamp(std::ceil(passes * work / team_budget), 1.0, 32.0));
}

} // namespace

Word solve_iterations(double effort) { return Word(std::clamp(std::round(iterations_per_step * effort), 1.0, 1000.0)); }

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

void Stepper::file_parts() {
    if (std::exchange(filed_, space_.edition()) == space_.edition()) return;
    opened_.reset();
    machine_.clear_atoms(word_of(offsetof(Counters, box_pairs)), space_.params.claims);
    // Even with no parts, the grid must be told so.
    for (const auto* kernel : filing_kernels) machine_.run(kernel, std::max(space_.population().parts, Word{1}));
}

void Stepper::record_search(bool impacts_only, Word rounds_needed) {
    const Word mode = impacts_only ? 1 : 0;
    phase("broad phase");
    machine_.clear_atoms(word_of(offsetof(Counters, box_pairs)), space_.params.history);
    machine_.run("plan", 1, rounds_needed);
    for (const auto* kernel : filing_kernels) machine_.run(kernel, Over::parts);
    machine_.run("find_pairs", Over::parts, mode);
    machine_.run("plan", 1, rounds_needed);
    phase("narrow phase");
    machine_.run("collide_boxes", Over::box_pairs, mode);
    machine_.run("collide_convex", Over::convex_pairs, mode);
}

void Stepper::record_lists(Over over, Word argument) {
    machine_.run("allocate_lists", Over::bodies);
    machine_.run("scatter_lists", over, argument);
    machine_.run("sort_lists", over, argument);
}

void Stepper::record_substeps(double most_substeps) {
    const Word dispatches = dispatches_for(most_substeps, std::min(memory.largest_island, most_impact_pieces),
                                           team_size(machine_.device().description()));
    machine_.run("prepare_impacts", Over::islands);
    for (Word i = 0; i < dispatches; ++i) machine_.run("run_impacts", Over::islands);
    machine_.run("end_impacts", Over::islands);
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
        if (round > 1) record_search(true, round - 1);
        phase("impacts");
        machine_.run("plan", 1, round - 1);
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

void Stepper::record_colouring(const StepRequest& request) {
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
}

void Stepper::record_solve(const StepRequest& request) {
    phase("solve");
    const bool linked = space_.population().may_link > 0;
    const Word iterations = request.settling ? iterations_to_settle : solve_iterations(request.effort);
    for (Word iteration = 0; iteration < iterations; ++iteration) {
        // The card works on what it has while the rest is recorded.
        if (iteration % 2 == 0) machine_.device().submit();
        for (Word colour = 0; colour < memory.colours; ++colour) {
            machine_.run("solve_movers", Over(Word(Over::colour) + colour),
                         colour + (iteration > 0 ? later_iteration : 0U));
        }
        if (memory.colours == max_colours) {
            machine_.run("release_held_shifts", Over(Word(Over::colour) + max_colours - 1),
                         iteration + 1 < iterations ? 1 : 0);
        }
        if (linked) machine_.run("update_links", Over::links);
    }
    machine_.run("finish_contacts", Over::manifolds);
    phase("integration");
    if (!request.settling) {
        machine_.run("balance_momentum", Over::bodies);
        machine_.run("report_hits", Over::manifolds);
        machine_.run("advance_movers", Over::bodies);
    }
    if (linked) machine_.run("finish_links", Over::links);
}

void Stepper::record_loads(const StepRequest& request) {
    const double iterations = (request.settling || request.edited ? 200 : 40) * std::max(request.effort, 1.0);
    const Word dispatches =
        dispatches_for(iterations, memory.largest_island, team_size(machine_.device().description()));
    const Word rounds = request.settling || space_.population().breakable ? load_rounds : 1;
    for (Word round = 1; round <= rounds; ++round) {
        const Word which = (round == 1 ? first_round : 0U) | (round == rounds ? last_round : 0U);
        phase("loads");
        machine_.run("begin_loads", Over::islands, which);
        for (Word i = 0; i < dispatches * load_rounds / rounds; ++i) machine_.run("iterate_loads", Over::islands);
        machine_.run("finish_loads", Over::islands, which);
        if (space_.population().breakable && !request.settling) record_regrouping(0, false);
    }
    phase("loads");
    machine_.run("flex_islands", Over::islands);
}

Stepper::Opening Stepper::opening_for(const StepRequest& request) const {
    const bool impacts = space_.population().breakable && !request.settling && (memory.any_fast || request.edited);
    return {request.gravity, request.dt, request.sleep, impacts, space_.edition()};
}

void Stepper::record_opening(bool blasts, bool impacts) {
    machine_.clear_atoms(word_of(offsetof(Counters, halt)), space_.params.parents);
    phase("narrow phase");
    machine_.run("open_step", 1);
    machine_.run("index_old_manifolds", Over::old_manifolds);
    if (blasts) record_blasts();
    record_search(impacts, 0);
}

void Stepper::record_step(const StepRequest& request) {
    machine_.clear_atoms(word_of(offsetof(Counters, notes)), word_of(offsetof(Counters, halt)));
    const Opening opening = opening_for(request);
    filed_.reset();
    if (std::exchange(opened_, {}) != opening || follows_a_change(request)) {
        record_opening(opening.impacts && request.blasted, opening.impacts);
    }
    if (opening.impacts) {
        record_impacts();
        record_search(false, 0);
    }
    phase("narrow phase");
    if (space_.population().may_link > 0) machine_.run("prepare_links", Over::bonds);
    machine_.run("plan", 1);
    record_colouring(request);
    record_solve(request);
    if (space_.population().bonded) {
        phase("loads");
        machine_.run("list_piece_ends", Over::constraints);
        record_lists(Over::constraints, 0);
        machine_.run("gather_loads", Over::bodies);
    }
    phase("integration");
    machine_.run("follow_movers", Over::bodies, 1);
    if (space_.population().bonded) record_loads(request);
    machine_.run("close_step", 1);
    phase("");
}

void Stepper::report_hits_again(Word manifolds) {
    constexpr Word contact_hits = word_of(offsetof(Counters, contact_hits));
    machine_.clear_atoms(contact_hits, contact_hits + 1);
    machine_.run("report_hits", manifolds, 1);
}

void Stepper::record(const StepRequest& request) {
    Params& params = space_.params;
    params.team_budget = team_budget;
    params.gravity = request.gravity.as<float>();
    params.dt = float(request.dt);
    params.hit_speed = to_float(request.hit_speed);
    params.sleep = request.sleep ? 1 : 0;
    params.wake_all = request.wake_all ? 1 : 0;
    params.settling = request.settling ? 1 : 0;
    params.edited = follows_a_change(request) ? 1 : 0;
    params.load_iterations = request.settling ? 2000 : Word(200 * std::max(request.effort, 1.0));
    params.epoch = memory.epoch;
    params.stamp = ++memory.tries;
    // What the last report says is out of date if the host does not wait for each.
    if (!machine_.can_wait()) {
        memory.colours = max_colours;
        memory.any_fast = true;
    }
    params.colours = memory.colours;
    space_.write_params();
    record_step(request);
}

void Stepper::record_ahead(const StepRequest& request) {
    if (follows_a_change(request)) return;
    opened_ = opening_for(request);
    filed_ = space_.edition();
    record_opening(false, opened_->impacts);
    phase("");
    machine_.device().submit();
}

Status Stepper::learn_from(const StepRequest& request, const Counters& counters) {
    if (counters.halt != 0) {
        ++memory.epoch;
        opened_.reset();
        filed_.reset();
    } else {
        memory.manifolds = counters.manifolds;
        memory.largest_island = counters.largest_island;
        if (!request.settling) memory.any_fast = counters.any_fast != 0;
    }
    if (counters.halt == 0 || counters.colours_needed > memory.colours) {
        memory.colours = std::clamp(std::max(counters.colours_needed + 2, memory.colours - 1), Word{2}, max_colours);
    }
    return space_.provide_for(counters);
}

} // namespace spall::gpu
