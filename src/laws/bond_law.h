// The stiffness and strength of a bond, shared by both back ends.
#pragma once

#include "core/fields.h"

#include <spall/asset.h>

#include <array>

namespace spall {

/// Six numbers in a bond's frame: along its normal x and its principal axes y and z, then about them.
/// As a strain it is how the second body has moved from the first; as a load, what the bond exerts on the first.
/// So tension is positive.
using BondVector = std::array<double, 6>;

struct BondLaw {
    BondVector stiffness{};
    /// The load at which each component alone fails, or, in a ductile bond, yields. The first is for tension.
    BondVector capacity{};
    double compression_capacity = unlimited;
    double friction = 0;           ///< Adds to a brittle bond's shear capacity, and acts across the crack afterwards.
    double half_y = 0, half_z = 0; ///< Of the rectangle with the patch's radii of gyration.
    double crack_energy = 0;       ///< J that a crack across the whole patch costs.
    double break_bend = unlimited; ///< Lasting bend at which a ductile bond tears.
    double break_slip = unlimited; ///< Lasting stretch or slip, in metres, likewise.
    /// A weld's limits on the sizes of its force and torque, which snap it even if it is ductile.
    double break_force = unlimited, break_torque = unlimited;
    bool break_on_pull = false;
    bool ductile = false;
    bool rigid_in_hits = false; ///< Another rule or another world judges them, as though nothing gave.

    friend SPALL_FIELDS(BondLaw, stiffness, capacity, compression_capacity, friction, half_y, half_z, crack_energy,
                        break_bend, break_slip, break_force, break_torque, break_on_pull, ductile, rigid_in_hits);
};

/// One of the two bodies of a bond, in world coordinates.
struct BondSide {
    Pose pose; ///< Of its centre of mass.
    const Material* material = nullptr;
    Vec3 grain;         ///< Unit or zero.
    bool rigid = false; ///< A fixed or kinematic body adds no give, and does not limit strength.
};

struct BondGeometry {
    Pose frame_a, frame_b; ///< The bond's frame in each body's frame.
    BondLaw law;

    friend SPALL_FIELDS(BondGeometry, frame_a, frame_b, law);
};

/// `patch` is in world coordinates. `joint` and `weld` may be null.
BondGeometry make_bond(const Patch& patch, const BondSide& a, const BondSide& b, const Material* joint,
                       const Weld* weld);

inline double elastic_energy(const BondLaw& law, const BondVector& load) {
    double energy = 0;
    for (std::size_t i = 0; i < load.size(); ++i) energy += load[i] * load[i] / law.stiffness[i];
    return energy / 2;
}

/// Load over capacity: a brittle bond breaks, and a ductile one yields, at 1. `work` has been spent on cracking it.
double utilisation(const BondLaw& law, const BondVector& load, float work = 0);

/// The least energy that breaks or bends it.
double break_energy(const BondLaw& law);

/// The pull that breaks or yields it or, if none does, the force across it that does.
double least_failing_force(const BondGeometry& bond);

namespace law {
struct BondStrength;
}
law::BondStrength strength_of(const BondLaw& law);

BondLaw with_scaled_strength(BondLaw law, double factor);

/// Raises or lowers every strength so that `load` uses 1 / `margin` of the bond, but keeps the strength in tension
/// and shear at `least_force` or more.
void fit_strength(BondLaw& law, const BondVector& load, double margin, double least_force);

} // namespace spall
