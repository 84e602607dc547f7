#include "dynamics/statics/statics.h"

#include "core/assert.h"
#include "dynamics/contacts/cracks.h"
#include "dynamics/islands/islands.h"
#include "dynamics/islands/liveness.h"
#include "dynamics/islands/nudges.h"
#include "dynamics/islands/sleep.h"
#include "dynamics/work.h"

namespace spall::cpu {
namespace {

constexpr std::size_t least_kept_nodes = 64;
/// Of what a tick's budget has left once contacts are found. The rest is for the motion solve.
constexpr double loading_share = 0.4;
/// What has sagged into equilibrium is moved no further by a second solve, but what is about to buckle is. This is as
/// far as it may, in metres: a step at the slowest speed that keeps anything awake.
constexpr double settled_travel = law::creeping_speed * law::longest_tick;

bool is_undisturbed(const Body& body) { return !body.moving() && body.force == Vec3{} && body.torque == Vec3{}; }

double cost_of(const Island& island) { return work::load_solve + work::loaded_bond * double(island.bonds.size()); }

} // namespace

IslandNetwork* Statics::keep_network(const State& state, Slot island) {
    const std::vector<Slot>& bodies = state.islands[island].bodies;
    if (bodies.size() < least_kept_nodes) return nullptr;
    auto kept = std::ranges::lower_bound(kept_, bodies.front(), {}, &Kept::first_body);
    if (kept == kept_.end() || kept->first_body != bodies.front())
        kept = kept_.insert(kept, {bodies.front(), true, std::make_unique<IslandNetwork>()});
    kept->used = true;
    return kept->network.get();
}

template <class Solve>
void Statics::run_jobs(State& state, const StepSettings& settings, StepReport& report, const Solve& solve) {
    node_of_.resize(state.bodies.size());
    if (!jobs_.empty()) motion_of_.resize(state.bodies.size());
    networks_.resize(worker_count(settings.tasks));
    runner_.run(
        settings.tasks, jobs_.size(),
        [&](std::size_t i) { return state.islands[jobs_[i].island].bodies.size() / nodes_per_thread; },
        [&](std::size_t i, int worker, TaskSystem* helpers) {
            Job& job = jobs_[i];
            StepSettings own = settings;
            own.tasks = helpers;
            IslandNetwork& network = job.network != nullptr ? *job.network : networks_[worker];
            job.outcome = solve({state, job.island, node_of_, motion_of_, own}, network);
            job.rounds = job.outcome.solved ? network.rounds : 0;
        });
    for (const Job& job : jobs_) {
        report.work += job.rounds * cost_of(state.islands[job.island]);
        report.load_solves += job.outcome.solved ? 1 : 0;
        report.unconverged_load_solves += job.outcome.converged ? 0 : 1;
    }
}

void Statics::move_pieces(State& state, TaskSystem* tasks, double rate) const {
    parallel_each(tasks, jobs_.size(), 1, [&](std::size_t i) {
        if (!jobs_[i].outcome.moves) return;
        for (const Slot slot : state.islands[jobs_[i].island].bodies) {
            Body& body = state.bodies[slot];
            const Vec3 shift = linear_part(motion_of_[slot]), turn = angular_part(motion_of_[slot]);
            Pose& pose = body.motion.pose;
            pose = {pose.position + shift, normalized(from_rotation_vector(turn) * pose.rotation)};
            note_travel(body, shift, turn);
            if (rate == 0) continue;
            body.motion.velocity = shift * rate;
            body.motion.angular_velocity = turn * rate;
        }
    });
}

void Statics::settle(State& state, const StepSettings& settings, StepReport& report, std::vector<Slot>& moved) {
    std::vector<Slot> islands = std::exchange(state.newly_bonded, {});
    for (Slot& slot : islands) slot = state.bodies[slot].island;
    std::erase(islands, no_slot);
    sort_unique(islands);
    jobs_.clear();
    for (const Slot island : islands) {
        add_job(state, island);
        moved.insert(moved.end(), state.islands[island].bodies.begin(), state.islands[island].bodies.end());
    }
    std::vector<Slot> sagged;
    for (const bool again : {false, true}) {
        run_jobs(state, settings, report, [&](IslandNetwork::Input input, IslandNetwork& network) {
            input.newborn = true;
            return settle_island(input, again, network);
        });
        move_pieces(state, settings.tasks, 0);
        for (const Job& job : jobs_) {
            if (!again && job.outcome.moves && job.outcome.converged) sagged.push_back(job.island);
        }
        // The first answer knew nothing of the stiffness that tension gives, so it leaves what hangs to swing back.
        std::erase_if(jobs_, [](const Job& job) { return !job.outcome.turns; });
    }
    if (settings.sleep) lull_settled(state, settings, sagged, report);
}

void Statics::lull_settled(State& state, const StepSettings& settings, std::span<const Slot> islands,
                           StepReport& report) {
    jobs_.clear();
    for (const Slot island : islands) {
        if (std::ranges::all_of(state.islands[island].bodies,
                                [&](Slot body) { return is_undisturbed(state.bodies[body]); }))
            add_job(state, island);
    }
    review_jobs(state, settings, {}, settled_travel, report);
    for (const Job& job : jobs_) {
        if (state.islands[job.island].has_reserve) lull(state, state.islands[job.island].bodies.front());
    }
}

void Statics::review_jobs(State& state, const StepSettings& settings, std::span<const Push> pushes,
                          double allowed_travel, StepReport& report) {
    run_jobs(state, settings, report, [&](const IslandNetwork::Input& input, IslandNetwork& network) {
        return review_island(input, pushes, allowed_travel, network);
    });
}

void Statics::review_sleepers(State& state, const Tick& tick, StepReport& report, std::vector<Slot>& changed) {
    const std::size_t awake = state.awake.size();
    jobs_.clear();
    for (const Slot island : islands_to_review(state, tick.pushes, tick.settings.dt)) add_job(state, island);
    review_jobs(state, tick.settings, tick.pushes, law::standing_shift, report);
    for (const Job& job : jobs_) {
        if (!state.islands[job.island].has_reserve) wake(state, state.islands[job.island].bodies.front());
    }
    for (const auto& [body, watched] : state.nudges) keep_network(state, state.bodies[body].island);
    changed.insert(changed.end(), state.awake.begin() + static_cast<std::ptrdiff_t>(awake), state.awake.end());
}

bool Statics::put_off_jobs(State& state, const Tick& tick) {
    if (tick.settings.work == unlimited) return false;
    // A push lasts no longer than its step.
    for (const Push& push : tick.pushes) {
        if (const Slot id = state.bodies[push.force.slot].island; id != no_slot) state.islands[id].unsolved_ticks = ~0U;
    }
    std::ranges::sort(jobs_, {},
                      [&](const Job& job) { return std::pair(~state.islands[job.island].unsolved_ticks, job.island); });
    double left = loading_share * tick.settings.work;
    bool first = true;
    return std::erase_if(jobs_, [&](const Job& job) {
               Island& island = state.islands[job.island];
               const double cost = cost_of(island);
               if (std::exchange(first, false) || cost <= left || island.unsolved_ticks == ~0U) {
                   left -= cost;
                   island.unsolved_ticks = 0;
                   return false;
               }
               ++island.unsolved_ticks;
               // One that is known to be at rest has nothing to judge.
               if (state.bodies[island.bodies.front()].rest_time < law::time_to_sleep) keep_awake(state, island);
               return true;
           }) > 0;
}

void Statics::update(State& state, const Tick& tick, StepRecords& records, std::vector<Slot>& changed) {
    review_sleepers(state, tick, records.report, changed);
    jobs_.clear();
    for_each_awake_island(state, [&](Slot id, const Island& island) {
        if (!island.live()) add_job(state, id);
    });
    if (put_off_jobs(state, tick)) records.report.cracks_waited = true;
    run_jobs(state, tick.settings, records.report, [&](const IslandNetwork::Input& input, IslandNetwork& network) {
        return load_island(input, tick.pushes, is_brief(state.islands[input.island], tick.contacts), network);
    });
    move_pieces(state, tick.settings.tasks, 1 / tick.settings.dt);
    for (const Job& job : jobs_) {
        state.islands[job.island].waiting = false;
        if (job.outcome.goes_live && tick.allowance.admit(state, job.island))
            make_live(state, job.island, live_spell(state.islands[job.island]), changed);
        SPALL_ASSERT(job.outcome.converged || job.outcome.breaks.empty());
        for (const BreakRecord& record : job.outcome.breaks) {
            records.broken_bonds.push_back(record);
            crack(state, record.slot);
            for (const Slot end : {state.bonds[record.slot].a, state.bonds[record.slot].b}) {
                if (state.bodies[end].dynamic()) changed.push_back(end);
            }
        }
    }
    regroup(state);
}

void Statics::trim() {
    std::erase_if(kept_, [](Kept& kept) { return !std::exchange(kept.used, false); });
}

} // namespace spall::cpu
