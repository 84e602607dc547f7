// Earthquakes. The world is the ground's own frame, in which the ground's acceleration is a change of gravity.
#include "core/elementary.h"
#include "core/random.h"
#include "world/world_impl.h"

namespace spall {
namespace {

constexpr std::size_t most_samples = 10'000'000;

/// x'' + 2ζω x' + ω² x = drive
struct Oscillator {
    double omega, zeta;
    Vec3 x, v;

    Vec3 restoring() const { return v * (2 * zeta * omega) + x * square(omega); }
    /// Returns x''.
    Vec3 step(Vec3 drive, double dt) {
        const Vec3 acceleration = drive - restoring();
        v += acceleration * dt;
        x += v * dt;
        return acceleration;
    }
};

/// Jennings, Housner and Tsai's: it rises as t², holds, and decays to a hundredth.
double envelope(double share) {
    constexpr double rise = 0.15, hold = 0.5, decay = 9.2;
    return share < rise ? square(share / rise) : portable::exp(-decay * std::max(0.0, share - hold));
}

/// What the ground gains in speed from `from` to `to`.
Vec3 change_of_velocity(const GroundMotion& motion, double from, double to) {
    const auto& samples = motion.samples;
    auto next = std::ranges::upper_bound(samples, from, {}, &GroundMotion::Sample::time);
    if (next == samples.begin()) ++next;
    Vec3 change;
    for (; next != samples.end() && next[-1].time < to; ++next) {
        const double start = std::max(from, next[-1].time), end = std::min(to, next->time);
        const double share = ((start + end) / 2 - next[-1].time) / (next->time - next[-1].time);
        change += (next[-1].acceleration * (1 - share) + next->acceleration * share) * (end - start);
    }
    return change;
}

} // namespace

Result<GroundMotion> make_quake(const QuakeDef& def) {
    SPALL_TRY(first_failure({check_positive("peak", def.peak, limits::acceleration),
                             check_range("duration", def.duration, 1, 600),
                             check_vector("direction", def.direction, limits::coordinate)}));
    constexpr double interval = 0.01;
    const auto count = static_cast<int>(std::round(def.duration / interval));
    // The second filter takes out the slowest waves, so that the ground ends nearly where it began.
    Oscillator soil{.omega = 15.6, .zeta = 0.6}, drift{.omega = 1.6, .zeta = 1};
    Random random(def.seed);
    GroundMotion motion;
    double peak = 0;
    for (int i = 0; i <= count; ++i) {
        const Vec3 noise = random.in_box({-1, 0, -1}, {1, 0, 1});
        soil.step(def.direction == Vec3{} ? noise : normalized(def.direction) * noise.x, interval);
        const Vec3 acceleration = drift.step(soil.restoring() * envelope(double(i) / count), interval);
        motion.samples.push_back({i * interval, acceleration});
        peak = std::max(peak, length(acceleration));
    }
    for (GroundMotion::Sample& sample : motion.samples) sample.acceleration *= def.peak / peak;
    return motion;
}

Status check_ground_motion(const GroundMotion& motion) {
    const auto& samples = motion.samples;
    SPALL_TRY(check_range("the number of samples", double(samples.size()), 2, most_samples));
    for (std::size_t i = 0; i < samples.size(); ++i) {
        Status status = first_failure({check_range("time", samples[i].time, 0, 1e9),
                                       check_vector("acceleration", samples[i].acceleration, limits::acceleration)});
        if (status && i > 0 && samples[i].time <= samples[i - 1].time)
            status = Error{"its time must be after the last"};
        if (!status) return in_place(concat("sample ", i), status.error());
    }
    return {};
}

Status World::shake(GroundMotion motion) {
    if (const Status status = check_ground_motion(motion); !status) return in_place("ground motion", status.error());
    impl_->state.quakes.push_back({std::make_shared<const GroundMotion>(std::move(motion))});
    return {};
}

Vec3 World::ground_offset() const { return impl_->state.ground_offset; }

Vec3 World::Impl::advance_quakes() {
    const double dt = state.settings.dt;
    Vec3 acceleration;
    for (Quake& quake : state.quakes) {
        const double from = double(quake.steps) * dt, to = double(++quake.steps) * dt;
        const Vec3 change = change_of_velocity(*quake.motion, from, to);
        state.ground_offset += (quake.velocity + change / 2.0) * dt;
        quake.velocity += change;
        acceleration += change / dt;
    }
    std::erase_if(state.quakes,
                  [&](const Quake& quake) { return double(quake.steps) * dt >= quake.motion->samples.back().time; });
    return acceleration;
}

} // namespace spall
