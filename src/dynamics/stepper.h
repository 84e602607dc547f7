// The order of a step, and its working memory. Nothing here outlives a step except to save time.
//
// A step is one tick, or several if it is longer than a sixtieth of a second. A tick is one slice, or several.
#pragma once

#include "dynamics/contacts/contact_finder.h"
#include "dynamics/islands/allowance.h"
#include "dynamics/islands/sleep.h"
#include "dynamics/motion/motion_step.h"
#include "dynamics/statics/statics.h"

namespace spall::cpu {

class Stepper {
public:
    void settle(State& state, const StepSettings& settings);
    void step(State& state, const StepSettings& settings, StepRecords& records);

    /// The bodies that the last call may have moved.
    std::vector<Slot> moved;
    std::span<Press> presses; ///< For the next step.

private:
    /// Finds contacts up to the horizon of `settings.dt`, and settles what is new.
    void find_contacts(State& state, const StepSettings& settings, StepReport& report);
    /// Finds again the contacts of the bodies in `changed_`.
    void refresh_contacts(State& state, const StepSettings& settings);
    /// Wakes what will be knocked, and lists the islands that are threatened.
    void look_ahead(State& state, const StepSettings& settings);
    void run_tick(State& state, const StepSettings& tick, StepRecords& records);
    /// Gives back the working memory of a scene that has mostly fallen asleep.
    void trim(const State& state);

    ContactFinder finder_;
    std::vector<Approach> approaches_;
    Knocks knocks_;
    Allowance allowance_;
    std::vector<Threat> threats_;
    std::vector<Push> pushes_;
    std::vector<Slot> changed_;
    Statics statics_;
    MotionStep motion_;
    Sleep sleep_;
    std::size_t most_awake_ = 0;
};

} // namespace spall::cpu
