// Takes every awake body through one slice, and applies what broke in it.
#pragma once

#include "dynamics/motion/motion_solver.h"

namespace spall::cpu {

class MotionStep {
public:
    struct Input {
        std::span<const ContactEdge> contacts;
        std::span<const Approach> approaches;
        std::span<Push> pushes;
    };
    void advance(State& state, const Input& input, const StepSettings& slice, StepRecords& records);

    /// At the end of a step: sets each joint's reading to its mean load, and breaks those that it exceeds.
    void judge_joints(State& state, StepRecords& records);

    /// Gives back its working memory.
    void trim();

private:
    void solve_groups(State& state, std::span<Push> pushes, const StepSettings& slice);
    void apply_outcomes(State& state, const StepSettings& slice, std::size_t contacts, StepRecords& records);

    SolverBodies bodies_;
    ContactIslands islands_;
    std::vector<MotionSolver> solvers_;   ///< By worker.
    std::vector<MotionOutcome> outcomes_; ///< By group.
    MotionOutcome all_;
    ParallelList<HitRecord> hit_list_;
};

} // namespace spall::cpu
