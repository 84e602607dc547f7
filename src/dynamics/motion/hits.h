// Records the contacts that arrived at speed in a slice.
#pragma once

#include "dynamics/motion/contact_islands.h"

namespace spall::cpu {

/// After the motion solve, and before the bodies are moved.
void record_hit(const State& state, const SolverBodies& bodies, const SolverContact& contact, double least_speed,
                std::vector<HitRecord>& hits);
void record_touch(const State& state, const SolverContact& contact, double least_speed, StepRecords& records);
inline bool is_thrown(const Body& body) { return body.added_whole && body.dynamic() && body.island == no_slot; }

} // namespace spall::cpu
