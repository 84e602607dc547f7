// Earthquakes. The world is the ground's own frame, in which the ground's acceleration is a change of gravity.
#include "world/world_impl.h"

namespace spall {
namespace {

constexpr std::size_t most_samples = 10'000'000;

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
