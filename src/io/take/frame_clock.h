// Relates an output's frames to a take's steps, through a speed ramp.
#pragma once

#include <spall/delivery.h>

#include <cstddef>

namespace spall {

class FrameClock {
public:
    /// `start` is the world's time at step 0. Throws if the rate or the ramp is unsound.
    FrameClock(const DeliveryDef& def, double dt, double start);

    double frame_rate() const { return frame_rate_; }
    /// In seconds of the output.
    double time_of(double step) const;
    /// Whole if the frame falls on a step.
    double step_at(std::size_t frame) const;
    /// How many reach as far as this step. Throws if that is past the limit.
    std::size_t frames_for(double step) const;

private:
    /// From its key on, the speed rises by `slope` in each simulated second.
    struct Span {
        SpeedKey key;
        double slope = 0;
        double output_time = 0;
    };
    double output_time(double simulated) const;

    std::vector<Span> spans_;
    double frame_rate_, dt_, start_, output_start_ = 0;
};

} // namespace spall
