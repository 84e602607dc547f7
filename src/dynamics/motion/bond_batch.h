// Live bonds, sixteen at a time, and their kernels. They are explicit springs, so their loads need no iteration, and
// do not depend on their order.
#pragma once

#include "dynamics/motion/body_rows.h"

namespace spall::cpu {

/// The values of `BondBatch::phase`.
inline constexpr float intact_phase = 0, cracked_phase = 1, parted_phase = 2;

/// Unused lanes are parted, and refer to body 0, which is still.
struct alignas(64) BondBatch {
    // What each substep reads. The geometry is that of the middle of the stage.
    std::array<std::uint32_t, batch_width> a, b;
    Packed<law::Basis> axes;
    VectorLanes arm_a, arm_b;
    VectorLanes centripetal;
    Packed<law::Spatial> stiffness;
    Packed<law::Spatial> bias; ///< The rate of strain from creep and from taking out drift.
    Packed<law::Spatial> load;
    Packed<law::BondStrength> strength;
    Lanes phase;

    // What only an overload or a stage reads.
    Lanes work, staged_work;
    Lanes broken_phase; ///< What it becomes: cracked, unless its bodies pass through each other.
    Lanes break_time, break_force;
    Packed<law::Crack> crack;
    Packed<law::Rotor> frame_a, frame_b; ///< In world axes as the slice began, like the anchors and the separation.
    VectorLanes anchor_a, anchor_b, separation;
    Lanes size;
    Packed<law::Spatial> crept, plastic;
    std::uint32_t used; ///< Lanes.
};

/// Softens the lasting stiffness that each bond arrives with, as far as a stable substep needs.
void prepare_bonds(std::span<BondBatch> batches, const BodyRows& bodies, float substep);
/// Finds their geometry for a stage that begins at `time`, and tears those that have flowed too far.
void stage_bonds(std::span<BondBatch> batches, const BodyRows& bodies, float time, float length);

struct BondStep {
    float length;   ///< Zero to find the pulls alone.
    float time;     ///< Of its end, in the slice.
    float past_mid; ///< From the middle of the stage to its own.
    float substep;
};
/// Strains the bonds by the bodies' velocities, and adds their loads to the pulls, in order.
void strain_bonds(std::span<BondBatch> batches, BodyRows& bodies, const BondStep& step);

} // namespace spall::cpu
