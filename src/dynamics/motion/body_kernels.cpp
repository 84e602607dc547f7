// Built once for each instruction set. Only exactly rounded operations are used, so all give the same bits.
#include "core/simd_targets.h"
#include "dynamics/motion/body_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dynamics/motion/body_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "dynamics/motion/body_rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spall::HWY_NAMESPACE {
namespace {

// A velocity and a spin lie side by side, as do a shift and a turn.
using Eight = hn::CappedTag<float, 8>;

void move_bodies(BodyRows& bodies, std::size_t begin, std::size_t end, float time) {
    const Eight d;
    for (BodyMotionRows& body : std::span(bodies.motions).subspan(begin, end - begin)) {
        auto* rows = reinterpret_cast<float*>(&body);
        for (std::size_t i = 0; i < 8; i += hn::MaxLanes(d))
            hn::Store(hn::Load(d, rows + 8 + i) + hn::Load(d, rows + i) * hn::Set(d, time), d, rows + 8 + i);
    }
}

/// Replaces the bonds' pulls by the velocities that they add.
HWY_INLINE void answer_pulls(BodyRows& bodies, std::size_t first, float substep) {
    const Wide6 pull = load(&bodies.pulls[first], in_order.data());
    const Mobility body = Window{first % batch_width}.get<Mobility>(bodies.turnings[first / batch_width].mobility);
    // A body that has failed must not spoil the immovable ones, which other islands share.
    const Spatial change = spatial_select({repeated(real(0)), repeated(real(0))},
                                          response_to(body, spatial_scaled({pull.linear, pull.angular}, all(substep))),
                                          body.inverse_mass > 0.0F);
    store(&bodies.pulls[first], {change.linear, change.angular});
}

void speed_bodies(BodyRows& bodies, std::size_t begin, std::size_t end, float substep, bool warm) {
    const Eight d;
    const bool bonded = !bodies.pulls.empty();
    for (std::size_t first = begin; bonded && first < end; first += lane_count) answer_pulls(bodies, first, substep);
    for (std::size_t body = begin; body < end; ++body) {
        auto *velocity = reinterpret_cast<float*>(&bodies.motions[body]),
             *drive = reinterpret_cast<float*>(&bodies.drives[body]);
        for (std::size_t i = 0; i < 8; i += hn::MaxLanes(d)) {
            const auto now = hn::Load(d, velocity + i), constrained = now - hn::Load(d, drive + i);
            auto gain = hn::Load(d, drive + 8 + i);
            if (bonded) {
                float* pull = reinterpret_cast<float*>(&bodies.pulls[body]) + i;
                gain = gain + hn::Load(d, pull);
                hn::Store(hn::Zero(d), d, pull);
            }
            hn::Store(now + gain, d, drive + i);
            hn::Store(warm ? (now + gain) + constrained : now + gain, d, velocity + i);
        }
    }
}

HWY_INLINE Tensor chosen(const Tensor& unless_so, const Tensor& if_so, Flag condition) {
    return {select(unless_so.diagonal, if_so.diagonal, condition), select(unless_so.across, if_so.across, condition)};
}

void begin_turns(BodyRows& bodies, float substep, float length) {
    for (std::size_t first = 0; first < bodies.count; first += lane_count) {
        cpu::TurningBatch& batch = bodies.turnings[first / batch_width];
        const Window at{first % batch_width};
        BodyFrameRows* frames = &bodies.frames[first];
        const BodyFrame frame = frame_of(frames, in_order.data());
        const Flag free = at.get(batch.free) > 0.0F;
        const Turning turning =
            turning_for(at.get<Tensor>(batch.first_inertia), at.get<Tensor>(batch.first_inverse), frame.rotation,
                        gather(&bodies.motions[first], in_order.data(), &BodyMotionRows::spin), real(length));
        const Tensor inverse = chosen(frame.mobility.inverse_inertia, turning.inverse_inertia, free);
        scatter(frames, in_order.data(), &BodyFrameRows::inverse_diagonal, inverse.diagonal);
        scatter(frames, in_order.data(), &BodyFrameRows::inverse_across, inverse.across);
        at.set(batch.mobility, Mobility{frame.mobility.inverse_mass, inverse});
        at.set(batch.inertia, turning.inertia);
        at.set(batch.surplus, turning.surplus);
        const Real3 torque = at.get(batch.torque) + select(repeated(real(0)), turning.gyroscopic, free);
        std::array<NodeValue, lane_count> gains;
        scatter(gains.data(), in_order.data(), &NodeValue::angular, tensor_times(inverse, torque * real(substep)));
        for (std::size_t lane = 0; lane < lane_count; ++lane)
            bodies.drives[first + lane].gain.angular = gains[lane].angular;
    }
}

void end_turns(BodyRows& bodies) {
    for (std::size_t first = 0; first < bodies.count; first += lane_count) {
        cpu::TurningBatch& batch = bodies.turnings[first / batch_width];
        const Window at{first % batch_width};
        BodyMotionRows* motions = &bodies.motions[first];
        BodyFrameRows* frames = &bodies.frames[first];
        const Real3 turned = gather(motions, in_order.data(), &BodyMotionRows::turn);
        const Real3 turn = turned - at.get(batch.staged_turn);
        at.set(batch.staged_turn, turned);
        const BodyFrame frame = frame_of(frames, in_order.data());
        const Rotor rotation = turned_by(frame.rotation, turn);
        scatter(frames, in_order.data(), &BodyFrameRows::axis, rotation.axis);
        scatter(frames, in_order.data(), &BodyFrameRows::scalars,
                {frame.mobility.inverse_mass, frame.links, rotation.w});

        const Real3 spin = gather(motions, in_order.data(), &BodyMotionRows::spin);
        const Real3 momentum = tensor_times(at.get<Tensor>(batch.inertia), spin) - at.get(batch.surplus);
        const Real3 after =
            spin_after_turn(momentum, at.get<Tensor>(batch.first_inverse), frame.rotation, rotation, turn);
        scatter(motions, in_order.data(), &BodyMotionRows::spin, select(spin, after, at.get(batch.free) > 0.0F));
    }
}

} // namespace
} // namespace spall::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spall {

HWY_EXPORT(move_bodies);
HWY_EXPORT(speed_bodies);
HWY_EXPORT(begin_turns);
HWY_EXPORT(end_turns);

void cpu::integrate_positions(BodyRows& bodies, std::size_t begin, std::size_t end, float time) {
    HWY_DYNAMIC_DISPATCH(move_bodies)(bodies, begin, end, time);
}

void cpu::integrate_velocities(BodyRows& bodies, std::size_t begin, std::size_t end, float substep, bool warm) {
    HWY_DYNAMIC_DISPATCH(speed_bodies)(bodies, begin, end, substep, warm);
}

void cpu::begin_turning(BodyRows& bodies, float substep, float length) {
    HWY_DYNAMIC_DISPATCH(begin_turns)(bodies, substep, length);
}

void cpu::end_turning(BodyRows& bodies) { HWY_DYNAMIC_DISPATCH(end_turns)(bodies); }

} // namespace spall
#endif
