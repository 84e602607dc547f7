// Contacts, sixteen at a time, and their kernels. Their geometry is linearised once for a slice.
#pragma once

#include "dynamics/motion/body_rows.h"

namespace spall::cpu {

/// Contacts that share no dynamic body. Unused lanes are zero, and refer to body 0, which is still.
struct alignas(64) ContactBatch {
    struct Point {
        Lanes y, z; ///< From the centre of pressure, along the two tangents.
        Lanes gap;  ///< As the slice began.
        Lanes push;
        Lanes mass; ///< Zero for a point that is not in use.
        Lanes impulse, crept;
    };

    std::array<std::uint32_t, batch_width> a, b;
    Packed<law::Mobility> mobility_a, mobility_b;
    VectorLanes normal, tangent;
    VectorLanes arm_a, arm_b; ///< To the centre of pressure, where friction acts.
    Packed<law::ContactMasses> masses;
    Packed<law::Basis> coupling; ///< The slip and twist that impulses in the rows of `masses.pressing` add.
    Packed<law::Crushing> crushing;
    Lanes inverse_push_limit;
    Lanes friction, twist_radius, rolling_radius;
    Packed<law::Planar> sliding, rolling; ///< Impulses, like `twisting`.
    Lanes twisting;
    Packed<law::Planar> slip_rate; ///< What A's turning adds to the slip, each second from the middle of the slice.
    Lanes total;                   ///< Of the normal impulses so far.
    Lanes crushed;                 ///< Above zero once a point has been held to its crushing limit.
    std::array<Point, 4> points;   ///< Those that bore a load come first, so that the rest can often be passed over.
    std::uint32_t used;            ///< Lanes.
    std::uint32_t most_points;     ///< In any lane.
    bool rolls;                    ///< Whether any lane resists rolling.
};

/// Open contacts, which are only watched. Their lanes may share bodies.
struct alignas(64) GapBatch {
    struct Point {
        Lanes gap;         ///< As the slice began. Far for a point or a lane that is not in use.
        VectorLanes lever; ///< What B's turn adds to it.
    };

    std::array<std::uint32_t, batch_width> a, b;
    VectorLanes normal;
    VectorLanes lever_a; ///< A's lever, less B's.
    std::array<Point, 4> points;
    Lanes least;
    std::uint32_t used;
    bool any_closes;
};

/// Finds the `least` gap that each would have after `horizon` at the bodies' present velocities.
void watch_gaps(std::span<GapBatch> batches, const BodyRows& bodies, float horizon);

/// Takes up the bodies' present inertia.
void prepare_contacts(std::span<ContactBatch> batches, const BodyRows& bodies);
/// Applies the impulses that they hold.
void warm_start_contacts(std::span<ContactBatch> batches, BodyRows& bodies);
/// One sweep of projected Gauss-Seidel. It always runs the same way: alternating would make the contacts' compliance
/// change from substep to substep, and they would creep under a steady load.
void solve_contacts(std::span<ContactBatch> batches, BodyRows& bodies, float substep, float past_mid);

} // namespace spall::cpu
