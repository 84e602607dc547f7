// Records the dispatches of a step.
#pragma once

#include "gpu/work_space.h"

#include <optional>

namespace spall::gpu {

struct StepRequest {
    Vec3 gravity;
    double dt = 0, effort = 1, hit_speed = 0;
    bool sleep = false, wake_all = false;
    bool settling = false; ///< Finds the forces at rest, and moves and breaks nothing.
    bool edited = false;   ///< Something was changed by hand since the last step.
    bool blasted = false;  ///< Bodies were given sudden impulses.
    Word pass = 0;         ///< Of settling.
};

/// What one step hands to the next on the host's side.
struct StepMemory {
    Word tries = 0;
    Word epoch = 1; ///< Once a step has stopped, all do so until this has changed.
    Word manifolds = 0;
    Word colours = 4;
    Word largest_island = 0;
    bool any_fast = true;
};

Word solve_iterations(double effort);

class Stepper {
public:
    Stepper(Machine& machine, WorkSpace& space) : machine_(machine), space_(space) {}

    /// Finds the islands that edits have marked, or, after bonds were added, all of them.
    void regroup(bool anew);
    /// Sizes the dispatches of kernels that run between steps.
    void plan_edits();
    /// Makes sure that the broad phase's grid holds the parts as they are now.
    void file_parts();
    /// Call it when a part comes, goes or is moved.
    void forget_grid() { filed_.reset(); }

    /// If a buffer fills, the step stops before it has moved anything.
    void record(const StepRequest& request);
    /// Starts the search for contacts with which the next step will open if it is like this one. The card then has work
    /// while the host makes events of the last. It changes nothing that can be seen, so it may be thrown away.
    void record_ahead(const StepRequest& request);
    void report_hits_again(Word manifolds);
    /// Fits the buffers and the coming steps to what a step needed.
    Status learn_from(const StepRequest& request, const Counters& counters);

    void time_phases() { timing_ = true; }

    StepMemory memory;

private:
    /// All that an opening depends on, but for the state of the world.
    struct Opening {
        Vec3 gravity;
        double dt = 0;
        bool sleep = false, impacts = false;
        Word edition = 0;

        bool operator==(const Opening&) const = default;
    };

    Opening opening_for(const StepRequest& request) const;
    void phase(std::string_view name);

    void record_step(const StepRequest& request);
    void record_opening(bool blasts, bool impacts);
    void record_search(bool impacts_only, Word rounds_needed);
    void record_substeps(double most_substeps);
    void record_blasts();
    void record_impacts();
    void record_regrouping(Word rounds_needed, bool anew);
    void record_lists(Over over, Word argument);
    void record_colouring(const StepRequest& request);
    void record_solve(const StepRequest& request);
    void record_loads(const StepRequest& request);

    Machine& machine_;
    WorkSpace& space_;
    std::optional<Opening> opened_;
    std::optional<Word> filed_; ///< The edition of the work space in which the grid is up to date.
    bool timing_ = false;
};

} // namespace spall::gpu
