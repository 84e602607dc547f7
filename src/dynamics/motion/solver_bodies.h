// The rigid bodies of one slice: a loose body, a piece of a live island, or a whole lump.
#pragma once

#include "core/parallel.h"
#include "dynamics/islands/islands.h"

#include <optional>

namespace spall::cpu {

struct SolverBody : Lump {
    Slot body = no_slot;     ///< Its only body, or the first of its lump's.
    Slot lump = no_slot;     ///< The island, if it is a whole one.
    double inverse_mass = 0; ///< Zero if it is kinematic.
    Mat3 inverse_inertia;
    bool locked = false; ///< About some axis. Its inertia then does not turn with it, and it does not tumble.
    Vec3 force, torque;  ///< Gravity included.

    // Over the slice. The motion solve sets these, and updates the velocities.
    Vec3 shift, turn;
    std::optional<Quat> rotation; ///< If the solve has followed its turning; else that is worked out from `turn`.
};

class SolverBodies {
public:
    /// Stands for all that does not move in this slice: fixed, asleep or standing. Kinematic bodies follow it.
    static constexpr std::uint32_t still = 0;

    void gather(const State& state, const StepSettings& slice);
    /// Moves the bodies as these have moved. Lists those not finite or past 1e9 m/s, and leaves them at rest.
    void scatter(State& state, const StepSettings& slice, std::vector<Slot>& failed);

    /// Adds a copy that keeps its velocity, for one-way debris to be pushed by. It counts as dynamic, and has no
    /// pieces.
    std::uint32_t add_stand_in(std::uint32_t index);

    std::uint32_t size() const { return static_cast<std::uint32_t>(bodies_.size()); }
    std::uint32_t first_dynamic() const { return first_dynamic_; }
    bool dynamic(std::uint32_t index) const { return index >= first_dynamic_; }
    SolverBody& operator[](std::uint32_t index) { return bodies_[index]; }
    const SolverBody& operator[](std::uint32_t index) const { return bodies_[index]; }
    std::uint32_t of(Slot body) const { return body == no_slot ? still : index_of_[body]; }

private:
    std::vector<SolverBody> bodies_;
    std::vector<std::uint32_t> index_of_;
    std::vector<Slot> gathered_, leaders_;
    std::uint32_t first_dynamic_ = 1;
    ParallelList<Slot> slot_list_;
};

std::span<const Slot> bodies_of(const State& state, const SolverBody& body);

/// The greater of what a force does to a body over the size of its `piece`, and what a torque does, in 1/s².
float acceleration_of(const Body& piece, const SolverBody& body, Vec3 force, Vec3 torque);
/// Turns its loads into world axes.
Quat axes_of(const State& state, const Bond& bond);

/// Moves a body that nothing touches along its exact parabola.
void fly(SolverBody& body, double time);

} // namespace spall::cpu
