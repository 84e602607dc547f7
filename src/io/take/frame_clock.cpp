// With a speed v = v₀ + k s after s simulated seconds, the output's time is t = ∫ ds / v = ln(1 + k s / v₀) / k.
#include "io/take/frame_clock.h"

#include "core/elementary.h"
#include "text/bad_input.h"
#include "text/limits.h"

#include <algorithm>
#include <cmath>

namespace spall {
namespace {

/// Below this, three terms of a series are more exact than a difference from 1.
constexpr double small_change = 1e-4;

double whole_if_nearly(double value) { return std::abs(value - std::round(value)) < 1e-6 ? std::round(value) : value; }

} // namespace

FrameClock::FrameClock(const DeliveryDef& def, double dt, double start)
    : spans_{{{0, def.speed.empty() ? 1 : def.speed[0].speed}}},
      frame_rate_(def.frame_rate.value_or(whole_if_nearly(1 / dt))), dt_(dt), start_(start) {
    using input_limits::retiming;
    if (def.frame_rate && !(frame_rate_ >= 1 && frame_rate_ <= input_limits::frame_rate))
        refuse("the frame rate must be from 1 to ", input_limits::frame_rate, ", not ", frame_rate_);
    for (const SpeedKey& key : def.speed) {
        const SpeedKey last = spans_.back().key;
        if (!(key.speed >= 1 / retiming && key.speed <= retiming))
            refuse("a speed must be from ", 1 / retiming, " to ", retiming, ", not ", key.speed);
        if (!(key.time >= last.time && std::isfinite(key.time)))
            refuse("the times of a speed ramp must rise from 0, but ", key.time, " follows ", last.time);
        if (key.time > last.time) spans_.back().slope = (key.speed - last.speed) / (key.time - last.time);
        spans_.push_back({key, 0, output_time(key.time)});
    }
    output_start_ = output_time(start);
}

double FrameClock::output_time(double simulated) const {
    const auto time = [](const Span& span) { return span.key.time; };
    const Span& span = *(std::ranges::upper_bound(spans_.begin() + 1, spans_.end(), simulated, {}, time) - 1);
    const double steady = (simulated - span.key.time) / span.key.speed, x = span.slope * steady;
    return span.output_time + steady * (std::abs(x) < small_change ? 1 - x / 2 + x * x / 3 : portable::log(1 + x) / x);
}

double FrameClock::time_of(double step) const { return output_time(start_ + step * dt_) - output_start_; }

double FrameClock::step_at(std::size_t frame) const {
    const double time = output_start_ + static_cast<double>(frame) / frame_rate_;
    const Span& span = *(std::ranges::upper_bound(spans_.begin() + 1, spans_.end(), time, {}, &Span::output_time) - 1);
    const double passed = time - span.output_time, x = span.slope * passed;
    const double growth = std::abs(x) < small_change ? 1 + x / 2 + x * x / 6 : (portable::exp(x) - 1) / x;
    return std::max(0.0, whole_if_nearly((span.key.time + span.key.speed * passed * growth - start_) / dt_));
}

std::size_t FrameClock::frames_for(double step) const {
    const double frames = std::ceil(whole_if_nearly(time_of(step) * frame_rate_)) + 1;
    if (frames > input_limits::frames)
        refuse("the animation would have ", frames, " frames, and the limit is ", input_limits::frames);
    return static_cast<std::size_t>(frames);
}

} // namespace spall
