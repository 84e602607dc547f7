// Built once for each instruction set. Only exactly rounded operations are used, so all give the same bits.
#include "core/prefetch.h"
#include "core/simd_targets.h"
#include "dynamics/motion/contact_batch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dynamics/motion/contact_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "dynamics/motion/body_rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spall::HWY_NAMESPACE {
namespace {

using cpu::ContactBatch;

HWY_INLINE Basis axes_of(const ContactBatch& batch, Window at) {
    const Real3 normal = at.get(batch.normal), tangent = at.get(batch.tangent);
    return {normal, tangent, cross(normal, tangent)};
}

HWY_INLINE Real3 lever_of(const ContactBatch::Point& point, Window at) {
    return point_lever(at.get(point.y), at.get(point.z));
}

/// Immovable bodies are shared between threads, so their lanes are not written.
HWY_INLINE void store_velocities(BodyMotionRows* bodies, const std::uint32_t* index, const float* inverse_mass,
                                 const Spatial& velocities) {
    if (hn::AllTrue(Tag(), hn::Load(Tag(), inverse_mass) > 0.0F)) {
        scatter(bodies, index, &BodyMotionRows::velocity, velocities.linear);
        scatter(bodies, index, &BodyMotionRows::spin, velocities.angular);
        return;
    }
    std::array<NodeValue, lane_count> own;
    store(own.data(), {velocities.linear, velocities.angular});
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
        if (inverse_mass[lane] == 0) continue;
        bodies[index[lane]].velocity = own[lane].linear;
        bodies[index[lane]].spin = own[lane].angular;
    }
}

/// The two bodies of each lane of a window.
struct Ends {
    const ContactBatch& batch;
    Window at;
    Spatial a, b;

    HWY_INLINE Ends(const ContactBatch& contacts, Window window, const BodyMotionRows* bodies)
        : batch(contacts), at(window), a(velocities_of(bodies, &batch.a[at.first])),
          b(velocities_of(bodies, &batch.b[at.first])) {}

    HWY_INLINE Spatial relative() const { return relative_motion(a, at.get(batch.arm_a), b, at.get(batch.arm_b)); }
    /// To B, at the centre of pressure; A gets the opposite.
    HWY_INLINE void apply(const Spatial& impulse) {
        a = spatial_difference(
            a, response_to(at.get<Mobility>(batch.mobility_a), about_centre(impulse, at.get(batch.arm_a))));
        b = spatial_sum(b, response_to(at.get<Mobility>(batch.mobility_b), about_centre(impulse, at.get(batch.arm_b))));
    }
    HWY_INLINE void store(BodyMotionRows* bodies) const {
        store_velocities(bodies, &batch.a[at.first], &batch.mobility_a.members[0][at.first], a);
        store_velocities(bodies, &batch.b[at.first], &batch.mobility_b.members[0][at.first], b);
    }
};

HWY_INLINE Basis coupling_of(const Mobility& body, const Real3& arm, const Basis& axes) {
    const Basis sliding{cross(arm, axes.y), cross(arm, axes.z), axes.x};
    return {to_basis(sliding, tensor_times(body.inverse_inertia, cross(arm, axes.x))),
            to_basis(sliding, tensor_times(body.inverse_inertia, axes.y)),
            to_basis(sliding, tensor_times(body.inverse_inertia, axes.z))};
}

void prepare_batches(std::span<ContactBatch> batches, const BodyRows& bodies) {
    for (ContactBatch& batch : batches) {
        for (Window at{0}; at.first < batch.used; at.first += lane_count) {
            const Mobility a = frame_of(bodies.frames.data(), &batch.a[at.first]).mobility;
            const Mobility b = frame_of(bodies.frames.data(), &batch.b[at.first]).mobility;
            const Basis axes = axes_of(batch, at);
            const Real3 arm_a = at.get(batch.arm_a), arm_b = at.get(batch.arm_b);
            const ContactMasses masses = contact_masses(a, arm_a, b, arm_b, axes);
            const Basis of_a = coupling_of(a, arm_a, axes), of_b = coupling_of(b, arm_b, axes);
            at.set(batch.coupling, Basis{of_a.x + of_b.x, of_a.y + of_b.y, of_a.z + of_b.z});
            at.set(batch.mobility_a, a);
            at.set(batch.mobility_b, b);
            at.set(batch.masses, masses);
            for (ContactBatch::Point& point : std::span(batch.points).first(batch.most_points)) {
                const Real3 lever = lever_of(point, at);
                const Real mass = reciprocal(dot(lever, tensor_times(masses.pressing, lever)));
                at.set(point.mass, select(real(0), mass, at.get(point.mass) > 0.0F));
            }
        }
    }
}

void warm_start_batches(std::span<ContactBatch> batches, BodyRows& bodies) {
    for (const ContactBatch& batch : batches) {
        for (Window at{0}; at.first < batch.used; at.first += lane_count) {
            Real3 pressing = repeated(real(0));
            for (const ContactBatch::Point& point : std::span(batch.points).first(batch.most_points))
                pressing = pressing + lever_of(point, at) * at.get(point.impulse);
            const auto sliding = at.get<Planar>(batch.sliding), rolling = at.get<Planar>(batch.rolling);
            Ends ends(batch, at, bodies.motions.data());
            ends.apply(from_axes(axes_of(batch, at),
                                 {{pressing.x, sliding.y, sliding.z},
                                  {at.get(batch.twisting), pressing.y + rolling.y, pressing.z + rolling.z}}));
            ends.store(bodies.motions.data());
        }
    }
}

struct Substep {
    float length, rate, creep, past_mid;
};

/// What a sweep has done to a contact's pressing rows.
struct Pressing {
    Real3 added;
    Real impulse; ///< The sum of the points'.
};

/// Its short cuts change no bit, so they may depend on the number of lanes.
HWY_INLINE Pressing solve_points(ContactBatch& batch, Window at, const Substep& substep, const Real3& moved,
                                 const Real3& first_speeds) {
    const auto masses = at.get<ContactMasses>(batch.masses);
    const auto crushing = at.get<Crushing>(batch.crushing);
    // Adding zero leaves no negative zero, which a point that does nothing would change.
    Real3 speeds = first_speeds + repeated(real(0)), added = repeated(real(0));
    Real pressed = real(0);
    for (ContactBatch::Point& point : std::span(batch.points).first(batch.most_points)) {
        const Real3 lever = lever_of(point, at);
        const Real gap = at.get(point.gap) + (moved.x + lever.y * moved.y + lever.z * moved.z);
        const Real speed = speeds.x + lever.y * speeds.y + lever.z * speeds.z;
        const Real before = at.get(point.impulse), crept = at.get(point.crept), mass = at.get(point.mass);
        const Real wanted = pressing_impulse(before, crept, mass, gap, speed, at.get(point.push),
                                             at.get(batch.inverse_push_limit), real(substep.rate), real(substep.creep));
        if (hn::AllTrue(Tag(), wanted + before == real(0))) {
            at.set(point.crept, crept - crept * substep.creep);
            continue;
        }
        const Real after = !in_any_lane(wanted > min(crushing.base, crushing.most))
                               ? relaxed_impulse(wanted, before, crept, mass, crushing.spring_back)
                               : crushed_impulse(crushing, wanted, before, crept, mass, gap, speed,
                                                 real(substep.length), real(substep.rate));
        at.set(point.impulse, after);
        at.set(point.crept, crept + (after - crept) * substep.creep);
        const Real3 change{after - before, lever.y * (after - before), lever.z * (after - before)};
        speeds = speeds + tensor_times(masses.pressing, change);
        added = added + change;
        pressed = pressed + after;
        at.set(batch.crushed, max(at.get(batch.crushed), wanted - after));
    }
    at.add(batch.total, pressed);
    if (batch.rolls) {
        const auto before = at.get<Planar>(batch.rolling);
        const Planar after = within_circle({before.y - masses.rolling * speeds.y, before.z - masses.rolling * speeds.z},
                                           pressed * at.get(batch.rolling_radius));
        at.set(batch.rolling, after);
        added = {added.x, added.y + (after.y - before.y), added.z + (after.z - before.z)};
    }
    return {added, pressed};
}

/// `slipping` and the result are along the two tangents, and about the normal.
HWY_INLINE Real3 solve_friction(ContactBatch& batch, Window at, const Substep& substep, const Real3& slipping,
                                Real pressed) {
    const auto masses = at.get<ContactMasses>(batch.masses);
    const Real limit = pressed * at.get(batch.friction), twist_limit = limit * at.get(batch.twist_radius);
    const Real twist_before = at.get(batch.twisting);
    const Real twist = min(max(twist_before - masses.twisting * slipping.z, -twist_limit), twist_limit);
    const Real twisted = twist - twist_before;
    const auto rate = at.get<Planar>(batch.slip_rate);
    const Planar slip{slipping.x + rate.y * substep.past_mid + masses.twisting_slip.y * twisted,
                      slipping.y + rate.z * substep.past_mid + masses.twisting_slip.z * twisted};
    const auto before = at.get<Planar>(batch.sliding);
    const Planar after = friction_impulse(before, slip, masses.sliding, masses.least_sliding, limit);
    at.set(batch.twisting, twist);
    at.set(batch.sliding, after);
    return {after.y - before.y, after.z - before.z, twisted};
}

/// A large heap's batches are not in cache, and each is read in no order that the processor can follow. Asking for a
/// whole one at once would stall, so each window asks for its share of the next in three turns.
HWY_INLINE void prefetch_share(const ContactBatch* next, Window at, std::size_t turn) {
    constexpr std::size_t line = 64, lines = sizeof(ContactBatch) / line, shares = 3 * batch_width / lane_count;
    constexpr std::size_t share_lines = (lines + shares - 1) / shares;
    if (next == nullptr) return;
    const std::size_t first = std::min((3 * at.first / lane_count + turn) * share_lines, lines - share_lines);
    prefetch(*(reinterpret_cast<const char*>(next) + first * line), (share_lines - 1) * line + 1);
}

void solve_batches(std::span<ContactBatch> batches, BodyRows& bodies, float length, float past_mid) {
    const Substep substep{length, 1 / length, law::creep_share(length), past_mid};
    const BodyMotionRows* motions = bodies.motions.data();
    for (ContactBatch& batch : batches) {
        const ContactBatch* next = &batch == &batches.back() ? nullptr : &batch + 1;
        for (Window at{0}; at.first < batch.used; at.first += lane_count) {
            prefetch_share(next, at, 0);
            Ends ends(batch, at, bodies.motions.data());
            const Basis axes = axes_of(batch, at);
            prefetch_share(next, at, 1);
            const Spatial moved = relative_motion(travel_of(motions, &batch.a[at.first]), at.get(batch.arm_a),
                                                  travel_of(motions, &batch.b[at.first]), at.get(batch.arm_b));
            const Spatial speeds = to_axes(axes, ends.relative());
            const auto [pressing, pressed] = solve_points(batch, at, substep, pressing_part(axes, moved),
                                                          {speeds.linear.x, speeds.angular.y, speeds.angular.z});
            prefetch_share(next, at, 2);
            const Real3 slipping = Real3{speeds.linear.y, speeds.linear.z, speeds.angular.x} +
                                   from_basis(at.get<Basis>(batch.coupling), pressing);
            const Real3 rubbing = solve_friction(batch, at, substep, slipping, pressed);
            ends.apply(from_axes(axes, {{pressing.x, rubbing.x, rubbing.y}, {rubbing.z, pressing.y, pressing.z}}));
            ends.store(bodies.motions.data());
        }
    }
}

HWY_INLINE Spatial travel_after(const BodyMotionRows* bodies, const std::uint32_t* index, float time) {
    return spatial_sum(travel_of(bodies, index), spatial_scaled(velocities_of(bodies, index), real(time)));
}

void watch_batches(std::span<cpu::GapBatch> batches, const BodyRows& bodies, float horizon) {
    for (cpu::GapBatch& batch : batches) {
        batch.any_closes = false;
        for (Window at{0}; at.first < batch.used; at.first += lane_count) {
            const Spatial a = travel_after(bodies.motions.data(), &batch.a[at.first], horizon);
            const Spatial b = travel_after(bodies.motions.data(), &batch.b[at.first], horizon);
            const Real3 turn = b.angular - a.angular;
            Real least = real(far_limit);
            for (const cpu::GapBatch::Point& point : batch.points)
                least = min(least, at.get(point.gap) + dot(turn, at.get(point.lever)));
            least = least + dot(at.get(batch.normal), b.linear - a.linear) - dot(a.angular, at.get(batch.lever_a));
            at.set(batch.least, least);
            batch.any_closes = batch.any_closes || in_any_lane(least < 0.0F);
        }
    }
}

} // namespace
} // namespace spall::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spall {

HWY_EXPORT(prepare_batches);
HWY_EXPORT(warm_start_batches);
HWY_EXPORT(solve_batches);
HWY_EXPORT(watch_batches);

void cpu::prepare_contacts(std::span<ContactBatch> batches, const BodyRows& bodies) {
    HWY_DYNAMIC_DISPATCH(prepare_batches)(batches, bodies);
}

void cpu::warm_start_contacts(std::span<ContactBatch> batches, BodyRows& bodies) {
    HWY_DYNAMIC_DISPATCH(warm_start_batches)(batches, bodies);
}

void cpu::solve_contacts(std::span<ContactBatch> batches, BodyRows& bodies, float substep, float past_mid) {
    HWY_DYNAMIC_DISPATCH(solve_batches)(batches, bodies, substep, past_mid);
}

void cpu::watch_gaps(std::span<GapBatch> batches, const BodyRows& bodies, float horizon) {
    HWY_DYNAMIC_DISPATCH(watch_batches)(batches, bodies, horizon);
}

} // namespace spall
#endif
