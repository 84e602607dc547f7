// Records the dispatches of a tick, in the order of the CPU's step.
#pragma once

#include "gpu/work_space.h"

#include <optional>

namespace spall::gpu {

struct TickRequest {
    Vec3 gravity;
    double dt = 0, effort = 1, hit_speed = 0;
    double push_time = 0; ///< Over which impulses on bonded bodies act.
    bool sleep = false, wake_all = false;
    bool edited = false; ///< Something was changed by hand since the last step.
    bool pushed = false; ///< By impulses.
    bool ends_step = false;
    bool settling = false; ///< Finds the loads of new islands at rest, and breaks nothing.
    Word pass = 0;         ///< Of settling.
};

/// What one tick hands to the next on the host's side.
struct StepMemory {
    Word tries = 0;
    Word epoch = 1; ///< Once a tick has halted, all do so until this has changed.
    Word manifolds = 0;
    bool any_asleep = false;
    /// What recent slices have needed. A host that cannot wait records as much for the next.
    Word team_rounds = 0, wide_substeps = 0, wide_work = 0;
};

/// The substeps of the contact islands that are too large for one workgroup: see motion/wide.wgsl. Only the sizes of
/// the group's ranges are used. Passes that the card's own group has no need of do nothing.
void record_wide_solve(Machine& machine, const Group& group);
/// A group that has every kind of pass that the world may need, for a host that cannot wait to read the true one.
Group guessed_group(Word substeps, Word work, const Population& population);

/// What has happened to the bonds: some have gone, some have come, or some have changed.
enum class Regrouping : std::uint8_t { split, anew, new_laws };

class Stepper {
public:
    Stepper(Machine& machine, WorkSpace& space) : machine_(machine), space_(space) {}

    /// Finds the islands that edits have marked, or, after bonds were added, all of them.
    void regroup(Regrouping kind) { record_regrouping(between_steps, kind); }
    /// Makes sure that the broad phase's grid holds the parts as they are now.
    void file_parts();
    /// Call it when a part comes, goes or is moved.
    void forget_grid() { filed_.reset(); }

    /// If a buffer fills, the tick halts before the slice has changed anything.
    Status record(const TickRequest& request);
    /// Fits the buffers and the coming ticks to what a tick needed.
    Status learn_from(const TickRequest& request, const Counters& counters);

    void time_phases() { timing_ = true; }

    StepMemory memory;

private:
    void phase(std::string_view name);
    void set_params(const TickRequest& request);

    void record_settling(const TickRequest& request);
    Status record_slices(const TickRequest& request);
    void record_search(const TickRequest& request, bool first);
    void record_look_ahead(const TickRequest& request, bool first);
    void record_loads(const TickRequest& request);
    void record_grouping(const TickRequest& request);
    void record_filling();
    void record_teams(Word rounds);
    void record_outcomes();
    void record_regrouping(Word moment, Regrouping kind);
    void record_rest(const TickRequest& request);

    Machine& machine_;
    WorkSpace& space_;
    std::optional<Word> filed_; ///< The edition of the work space in which the grid is up to date.
    bool timing_ = false;
};

} // namespace spall::gpu
