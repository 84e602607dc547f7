// Records the dispatches of a step, and sizes the buffers that they work in.
#pragma once

#include "gpu/machine.h"

#include <vector>

namespace spall::gpu {

/// How many slots of each kind are in use or lie between those that are.
struct Population {
    Word bodies = 0; ///< One more follows them, which stands for the world in joints.
    Word parts = 0;
    Word bonds = 0;    ///< Joints too.
    Word may_link = 0; ///< Joints and ductile bonds.
    bool bonded = false, breakable = false;
};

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
    explicit Stepper(Machine& machine) : machine_(machine) {}

    /// Sizes the buffers for so many things, and tells the kernels of them.
    Status provide_for(const Population& population, Word manifolds = 0);
    /// Finds the islands that edits have marked, or, after bonds were added, all of them.
    void regroup(bool anew);
    /// Sizes the dispatches of kernels that run between steps.
    void plan_edits();
    Status provide_for_hits(Word hits);
    const Population& population() const { return population_; }
    Word hit_capacity() const { return params_.hit_capacity; }

    /// If a buffer fills, the step stops before it has moved anything.
    void record(const StepRequest& request);
    void report_hits_again();
    /// Fits the buffers and the coming steps to what a step needed.
    Status learn_from(const StepRequest& request, const Counters& counters);

    void time_phases() { timing_ = true; }

    StepMemory memory;

private:
    Status lay_out();
    Status reserve_work();
    void write_params();
    void phase(std::string_view name);

    void record_step(const StepRequest& request);
    void record_contacts(bool impacts_only, Word rounds_needed);
    void record_substeps(double most_substeps);
    void record_blasts();
    void record_impacts();
    void record_regrouping(Word rounds_needed, bool anew);
    void record_lists(Over over, Word argument);
    void record_solve(const StepRequest& request);
    void record_loads(const StepRequest& request);

    Status make_room(const Counters& counters);

    Machine& machine_;
    Population population_;
    Params params_{};
    bool timing_ = false;
};

} // namespace spall::gpu
