// Which bodies take part in a step. Bodies that bonds or joints tie sleep as one, but a heap need not: to what is
// awake, a sleeper is immovable, and islands/knocks.h wakes it before that would matter.
#pragma once

#include "core/disjoint_sets.h"
#include "dynamics/state.h"

namespace spall::cpu {

/// Wakes a body and what is tied to it, for long enough to see whether it moves.
void rouse(State& state, Slot body);
/// Wakes a body, and every sleeper that bears on it, however indirectly. A body that cannot move is left alone.
void wake(State& state, Slot body);
/// The same, from a body that may itself be awake or immovable.
void wake_around(State& state, Slot body);
/// Rouses only what touches a dynamic body. That passes on any change that matters.
void rouse_around(State& state, Slot body);
void wake_all(State& state);
/// Puts a body to sleep, and what is tied to it, whether or not they have rested.
void lull(State& state, Slot body);

/// Drops what has stopped from the awake list, and sorts it.
void tidy_awake(State& state, TaskSystem* tasks);

inline void note_travel(Body& body, Vec3 shift, Vec3 turn) {
    body.rest_shift += shift.as<float>();
    body.rest_turn += turn.as<float>();
}

class Sleep {
public:
    /// Advances the rest timers by a step, and puts to sleep what has rested among neighbours that have too.
    void update(State& state, std::span<const ContactEdge> contacts, const StepSettings& settings);

private:
    /// Keeps awake all that a moving kinematic body bears on. It may lead them slowly towards a collapse, as a support
    /// that spreads does an arch, and sleepers would prop up the rest.
    void hold_driven(const State& state);
    void find_disturbed(State& state, std::span<const ContactEdge> contacts);

    DisjointSets sets_;
    std::vector<std::uint32_t> place_of_;       ///< By body, in the awake list.
    std::vector<std::uint8_t> restless_, held_; ///< By body.
    std::vector<Slot> queue_;
};

inline bool is_active(const Body& body) { return body.exists() && (body.dynamic() ? !body.asleep : body.moving()); }

} // namespace spall::cpu
