// Built once for each instruction set. Only exactly rounded operations are used, and each body sums its bonds in
// their order, so all give the same bits.
#include "core/simd_targets.h"
#include "dynamics/motion/bond_batch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dynamics/motion/bond_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "dynamics/motion/body_rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spall::HWY_NAMESPACE {
namespace {

using cpu::BondBatch, cpu::BondStep;

HWY_INLINE Flag is_in_phase(const BondBatch& batch, Window at, float phase) {
    return at.get(batch.phase) == real(phase);
}
HWY_INLINE Spatial nothing() { return {repeated(real(0)), repeated(real(0))}; }

HWY_INLINE void set_where(Window at, Lanes& lanes, Real value, Flag flag) {
    at.set(lanes, select(at.get(lanes), value, flag));
}
HWY_INLINE void set_where(Window at, Packed<law::Crack>& lanes, const Crack& crack, Flag flag) {
    set_where(at, lanes.members[0], crack.corner_0, flag);
    set_where(at, lanes.members[1], crack.corner_1, flag);
    set_where(at, lanes.members[2], crack.corner_2, flag);
    set_where(at, lanes.members[3], crack.corner_3, flag);
}

HWY_INLINE BondPlacement placement_of(const BondBatch& batch, Window at, const BodyRows& bodies, const Rotor& a,
                                      const Rotor& b) {
    const Real3 moved = gather(bodies.motions.data(), &batch.b[at.first], &BodyMotionRows::shift) -
                        gather(bodies.motions.data(), &batch.a[at.first], &BodyMotionRows::shift);
    return bond_placement(compose(a, at.get<Rotor>(batch.frame_a)), rotate(a, at.get(batch.anchor_a)),
                          compose(b, at.get<Rotor>(batch.frame_b)), rotate(b, at.get(batch.anchor_b)),
                          at.get(batch.separation) + moved);
}

void prepare_bond_batches(std::span<BondBatch> batches, const BodyRows& bodies, float substep) {
    for (BondBatch& batch : batches) {
        for (Window at{0}; at.first < batch.used; at.first += lane_count) {
            const BodyFrame a = frame_of(bodies.frames.data(), &batch.a[at.first]);
            const BodyFrame b = frame_of(bodies.frames.data(), &batch.b[at.first]);
            const BondPlacement place = placement_of(batch, at, bodies, a.rotation, b.rotation);
            const Spatial stable = stable_stiffness(bond_mobility(a.mobility, a.links, place.arm_a, place.axes),
                                                    bond_mobility(b.mobility, b.links, place.arm_b, place.axes));
            const auto lasting = at.get<Spatial>(batch.stiffness);
            const Spatial live = live_stiffness(lasting, stable, real(1 / substep));
            at.set(batch.stiffness, live);
            at.set(batch.strength,
                   live_strength(at.get<BondStrength>(batch.strength), lasting, live, at.get(batch.size)));
        }
    }
}

HWY_INLINE void break_where(BondBatch& batch, Window at, const Spatial& load, float time, Flag breaks) {
    const auto strength = at.get<BondStrength>(batch.strength);
    set_where(at, batch.phase, at.get(batch.broken_phase), breaks);
    set_where(at, batch.break_time, real(time), breaks);
    set_where(at, batch.break_force, sqrt(dot(load.linear, load.linear)), breaks);
    set_where(at, batch.crack, crack_under(strength.half_y, strength.half_z, load), breaks);
}

/// Takes stock of what has flowed, and sets the bias for the coming stage.
HWY_INLINE void stage_strain(BondBatch& batch, Window at, const Spatial& strain, float time, float length) {
    const auto strength = at.get<BondStrength>(batch.strength);
    const auto load = at.get<Spatial>(batch.load), crept = at.get<Spatial>(batch.crept);
    const Spatial compliance = spatial_reciprocals(at.get<Spatial>(batch.stiffness));
    const Spatial elastic = elastic_strain(compliance, load, crept);
    const Flag intact = is_in_phase(batch, at, cpu::intact_phase);
    const Flag flowed = both(intact, at.get(batch.work) > at.get(batch.staged_work));
    const Spatial plastic = spatial_select(at.get<Spatial>(batch.plastic), spatial_difference(strain, elastic), flowed);
    at.set(batch.plastic, plastic);
    at.set(batch.staged_work, at.get(batch.work));
    break_where(batch, at, load, time, both(flowed, is_torn(strength, plastic)));
    set_where(at, batch.phase, real(cpu::parted_phase),
              both(is_in_phase(batch, at, cpu::cracked_phase), has_slid_off(strength, strain)));
    if (length == 0) return;
    const Spatial creep = spatial_scaled(spatial_difference(load, crept), real(law::creep_share(length)));
    at.set(batch.crept, spatial_sum(crept, creep));
    const Spatial bias =
        spatial_difference(drift_correction(spatial_difference(strain, plastic), elastic, at.get(batch.size)),
                           spatial_scaled(spatial_product(compliance, creep), real((dynamic_modulus - 1) / length)));
    at.set(batch.bias, spatial_select(nothing(), bias, intact));
}

void stage_bond_batches(std::span<BondBatch> batches, const BodyRows& bodies, float time, float length) {
    for (BondBatch& batch : batches) {
        for (Window at{0}; at.first < batch.used; at.first += lane_count) {
            const BondPlacement place =
                placement_of(batch, at, bodies, frame_of(bodies.frames.data(), &batch.a[at.first]).rotation,
                             frame_of(bodies.frames.data(), &batch.b[at.first]).rotation);
            stage_strain(batch, at, place.strain, time, length);
            const Spatial a = velocities_of(bodies.motions.data(), &batch.a[at.first]);
            const Spatial b = velocities_of(bodies.motions.data(), &batch.b[at.first]);
            const BondPlacement soon = placement_after(place, a, b, real(length / 2));
            at.set(batch.axes, soon.axes);
            at.set(batch.arm_a, soon.arm_a);
            at.set(batch.arm_b, soon.arm_b);
            at.set(batch.centripetal, to_basis(soon.axes, centripetal(a.angular, soon.arm_a, b.angular, soon.arm_b)));
        }
    }
}

/// The load that a strain leaves where some bond is overloaded or broken.
HWY_NOINLINE void limit_loads(BondBatch& batch, Window at, const Spatial& rate, const BondStep& step, Flag overloaded,
                              Spatial& load) {
    const auto strength = at.get<BondStrength>(batch.strength);
    const auto stiffness = at.get<Spatial>(batch.stiffness);
    if (const Flag cracked = is_in_phase(batch, at, cpu::cracked_phase); in_any_lane(cracked))
        set_where(
            at, batch.crack,
            strained_crack(strength, stiffness, at.get<Crack>(batch.crack), spatial_scaled(rate, real(step.length))),
            cracked);
    if (in_any_lane(overloaded)) {
        const BondResponse response = overloaded_response(strength, stiffness, load, rate, at.get(batch.work));
        load = spatial_select(load, response.load, overloaded);
        set_where(at, batch.work, response.work, overloaded);
        break_where(batch, at, load, step.time, both(overloaded, response.breaks));
    }
    if (const Flag cracked = is_in_phase(batch, at, cpu::cracked_phase); in_any_lane(cracked))
        load = spatial_select(load, crack_load(strength, at.get<Crack>(batch.crack), load), cracked);
    load = spatial_select(load, nothing(), is_in_phase(batch, at, cpu::parted_phase));
}

void strain_bond_batches(std::span<BondBatch> batches, BodyRows& bodies, const BondStep& step) {
    std::array<NodeValue, batch_width> on_a, on_b;
    for (BondBatch& batch : batches) {
        for (Window at{0}; at.first < batch.used; at.first += lane_count) {
            const auto axes = at.get<Basis>(batch.axes);
            const Real3 arm_a = at.get(batch.arm_a), arm_b = at.get(batch.arm_b);
            Spatial rate =
                to_axes(axes, relative_motion(velocities_of(bodies.motions.data(), &batch.a[at.first]), arm_a,
                                              velocities_of(bodies.motions.data(), &batch.b[at.first]), arm_b));
            rate.linear = rate.linear + at.get(batch.centripetal) * real(step.past_mid);
            rate = spatial_sum(rate, at.get<Spatial>(batch.bias));
            const Spatial strain = spatial_scaled(rate, real(step.length));
            const auto before = at.get<Spatial>(batch.load);
            Spatial load = spatial_sum(before, spatial_product(at.get<Spatial>(batch.stiffness), strain));
            const Flag intact = is_in_phase(batch, at, cpu::intact_phase);
            const Flag overloaded =
                both(intact, bond_utilisation(at.get<BondStrength>(batch.strength), load, at.get(batch.work)) > 1.0F);
            Real viscosity = real(bond_viscosity);
            if (in_any_lane(either(overloaded, hn::Not(intact)))) {
                Spatial limited = load;
                limit_loads(batch, at, rate, step, overloaded, limited);
                load = limited;
                viscosity = select(real(0), viscosity, is_in_phase(batch, at, cpu::intact_phase));
            }
            at.set(batch.load, load);
            const Spatial gain =
                step.length > 0 ? spatial_difference(load, before)
                                : first_gain(at.get<BondStrength>(batch.strength), at.get<Spatial>(batch.stiffness),
                                             load, spatial_scaled(rate, real(step.substep)), at.get(batch.work));
            const Spatial pull = from_axes(axes, spatial_sum(load, spatial_scaled(gain, viscosity)));
            store(&on_a[at.first], {pull.linear, about_centre(pull, arm_a).angular});
            store(&on_b[at.first], {pull.linear, about_centre(pull, arm_b).angular});
        }
        for (std::size_t lane = 0; lane < batch.used; ++lane) {
            accumulate(bodies.pulls[batch.a[lane]], on_a[lane], 1);
            accumulate(bodies.pulls[batch.b[lane]], on_b[lane], -1);
        }
    }
}

} // namespace
} // namespace spall::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spall {

HWY_EXPORT(prepare_bond_batches);
HWY_EXPORT(stage_bond_batches);
HWY_EXPORT(strain_bond_batches);

void cpu::prepare_bonds(std::span<BondBatch> batches, const BodyRows& bodies, float substep) {
    HWY_DYNAMIC_DISPATCH(prepare_bond_batches)(batches, bodies, substep);
}

void cpu::stage_bonds(std::span<BondBatch> batches, const BodyRows& bodies, float time, float length) {
    HWY_DYNAMIC_DISPATCH(stage_bond_batches)(batches, bodies, time, length);
}

void cpu::strain_bonds(std::span<BondBatch> batches, BodyRows& bodies, const BondStep& step) {
    HWY_DYNAMIC_DISPATCH(strain_bond_batches)(batches, bodies, step);
}

} // namespace spall
#endif
