// What a bond obeys. Strains say how B has moved from A, and loads are what the bond exerts on A, both in the bond's
// axes, so tension is positive. See laws/scalar.h.

/// Limits are kept as inverses, which are zero where there is none.
struct BondStrength {
    /// Of the load at which each component alone fails or, in a ductile bond, yields. The first is for tension.
    Spatial inverse_capacity;
    Real inverse_compression;
    Real friction;
    Real half_y;
    Real half_z;
    /// 1 or 0.
    Real ductile;
    Real crack_energy;
    /// A weld's limits on the sizes of its force, along each axis, and of its torque.
    Real3 inverse_weld_force;
    Real inverse_weld_torque;
    /// Of the lasting slip and bend at which a ductile bond tears.
    Real inverse_break_slip;
    Real inverse_break_bend;
};

/// Load over capacity in tension, in shear and in compression: Rankine's limit on the worst corner's stress, and
/// Mohr-Coulomb. `cohesion` multiplies the first two strengths.
SPALL_LAW Real3 brittle_modes(const BondStrength& strength, const Spatial& load, Real cohesion) {
    const Spatial inverse = strength.inverse_capacity;
    // The axial force that would stress the worst corner as much as the two moments do.
    const Real bending = (abs(load.angular.y) * strength.half_y + abs(load.angular.z) * strength.half_z) * 3.0F /
                         (strength.half_y * strength.half_z);
    const Real shear = sqrt(load.linear.y * load.linear.y + load.linear.z * load.linear.z) * inverse.linear.y +
                       abs(load.angular.x) * inverse.angular.x;
    const Real pressed = max(-load.linear.x, real(0.0F));
    return Real3{(bending + load.linear.x) * inverse.linear.x / cohesion,
                 shear / (cohesion + strength.friction * pressed * inverse.linear.y),
                 (bending - load.linear.x) * strength.inverse_compression};
}

/// Linear softening: the force falls in proportion to the opening, and so with the root of the fracture energy that is
/// left. A crack then unloads its neighbours, so that it runs as one line and leaves the pieces beside it in clumps.
SPALL_LAW Real remaining_cohesion(const BondStrength& strength, Real work) {
    return sqrt(max(1.0F - work * reciprocal(strength.crack_energy), real(1e-4F)));
}

/// The yield surface is an ellipsoid through the six capacities and that in compression (Tsai and Wu). Where that is
/// the greater, as in reinforced concrete, pressure strengthens a hinge, and turning opens it.
SPALL_LAW Real ductile_utilisation(const BondStrength& strength, const Spatial& load) {
    Spatial share = spatial_product(load, strength.inverse_capacity);
    const Real pressed = load.linear.x * strength.inverse_compression;
    const Real lean = (share.linear.x - pressed) * 0.5F;
    share.linear.x = (share.linear.x + pressed) * 0.5F;
    return lean + sqrt(spatial_dot(share, share));
}

SPALL_LAW Real weld_utilisation(const BondStrength& strength, const Spatial& load) {
    const Real3 force = load.linear * strength.inverse_weld_force;
    const Real3 torque = load.angular * strength.inverse_weld_torque;
    return sqrt(max(dot(force, force), dot(torque, torque)));
}

/// Load over capacity: a brittle bond gives, and a ductile one yields, at 1. `work` has been spent on cracking it.
SPALL_LAW Real bond_utilisation(const BondStrength& strength, const Spatial& load, Real work) {
    Real used = real(0.0F);
    if (in_any_lane(strength.ductile < 1.0F)) {
        const Real3 modes = brittle_modes(strength, load, remaining_cohesion(strength, work));
        used = max(max(modes.x, modes.y), modes.z);
    }
    if (in_any_lane(strength.ductile > 0.0F)) {
        used = select(used, ductile_utilisation(strength, load), strength.ductile > 0.0F);
    }
    if (in_any_lane(strength.inverse_weld_force.y + strength.inverse_weld_torque > 0.0F)) {
        used = max(used, weld_utilisation(strength, load));
    }
    return used;
}

/// What a load is taken to have gained in the substep before a slice, for its viscosity: that of the elastic `strain`,
/// unless the bond is giving way. Without it, slices of two substeps would drive the shortest waves at resonance.
SPALL_LAW Spatial first_gain(const BondStrength& strength, const Spatial& stiffness, const Spatial& load,
                             const Spatial& strain, Real work) {
    const Spatial gain = spatial_product(stiffness, strain);
    return spatial_select(gain, spatial_scaled(gain, real(0.0F)),
                          bond_utilisation(strength, spatial_sum(load, gain), work) > 1.0F);
}

SPALL_LAW Flag is_torn(const BondStrength& strength, const Spatial& plastic) {
    const Real3 slip = plastic.linear * strength.inverse_break_slip;
    const Real3 bend = plastic.angular * strength.inverse_break_bend;
    return max(dot(slip, slip), dot(bend, bend)) > 1.0F;
}

SPALL_LAW Spatial yield_softening(const Spatial& weight, Real flow) {
    const Real3 one = repeated(real(1.0F));
    return Spatial{one / (one + weight.linear * flow), one / (one + weight.angular * flow)};
}

/// Return mapping: the point of the yield surface that is nearest to `trial` in energy, by Newton's method on the
/// plastic multiplier. It comes from outside, and the next substep finishes what three iterations leave.
SPALL_LAW Spatial yielded_load(const BondStrength& strength, const Spatial& stiffness, const Spatial& trial) {
    // The ellipsoid's centre, and the inverses of its half axes.
    const Real pulled = strength.inverse_capacity.linear.x;
    const Real balance = 2.0F * strength.inverse_compression * reciprocal(pulled + strength.inverse_compression);
    const Real centre = (balance - 1.0F) * reciprocal(pulled * balance);
    Spatial inverse =
        spatial_scaled(strength.inverse_capacity, select(real(1.0F), sqrt(balance * (2.0F - balance)), balance > 0.0F));
    inverse.linear.x = pulled * balance;
    Spatial centred = trial;
    centred.linear.x = trial.linear.x - centre;
    const Spatial weight = spatial_product(spatial_product(stiffness, inverse), inverse);
    const Spatial share = spatial_product(centred, inverse);
    Real flow = real(0.0F);
    for (int i = 0; i < 3; ++i) {
        const Spatial softening = yield_softening(weight, flow);
        const Spatial softened = spatial_product(share, softening);
        const Spatial squares = spatial_product(softened, softened);
        const Real size = sum_of(squares.linear + squares.angular);
        flow = flow + max(sqrt(size) - 1.0F, real(0.0F)) * size *
                          reciprocal(spatial_dot(squares, spatial_product(weight, softening)));
    }
    Spatial load = spatial_product(centred, yield_softening(weight, flow));
    load.linear.x = load.linear.x + centre;
    return load;
}

struct BondResponse {
    Spatial load;
    /// What has been spent on yielding or on making a crack, in J.
    Real work;
    Flag breaks;
};

/// A cohesive zone (Hillerborg): it softens as it gives, and breaks once that has paid for the crack.
/// Only the work against cohesion counts, not that against pressure and friction, nor what its rate adds.
SPALL_LAW BondResponse cracking_response(const BondStrength& strength, const Spatial& stiffness, const Spatial& trial,
                                         const Spatial& rate, Real work) {
    const Spatial inverse = strength.inverse_capacity;
    const Real quarter_area = strength.half_y * strength.half_z;
    const Real speed = sqrt(dot(rate.linear, rate.linear) + dot(rate.angular, rate.angular) * quarter_area);
    const Real weakness = inverse.linear.x * quarter_area * (4.0F * porous_strength);
    const Real porosity = weakness / (1.0F + weakness);
    const Real gain = porosity * speed / (speed + rate_gain_speed);
    const Real cohesion = 1.0F + gain * greatest_rate_gain;
    const Real toughness =
        1.0F + gain * min(real(greatest_toughness_gain),
                          (0.5F * bridged_opening) * reciprocal(strength.crack_energy * inverse.linear.x));
    const Real3 modes = brittle_modes(strength, trial, cohesion * remaining_cohesion(strength, work));
    const Real used = max(max(modes.x, modes.y), modes.z);
    const Spatial load = spatial_scaled(trial, 1.0F / max(used, real(1.0F)));
    const Real pressed = max(-load.linear.x, real(0.0F));
    const Real opening = (cohesion + pressed * inverse.linear.x) * toughness;
    const Real sliding =
        (cohesion + pressed * strength.friction * inverse.linear.y) * max(toughness, real(shear_toughness));
    const Real share = 1.0F / select(select(opening, sliding, modes.y > modes.x), real(crushing_toughness),
                                     modes.z > max(modes.x, modes.y));
    const Real stored = spatial_dot(spatial_product(load, spatial_reciprocals(stiffness)), load) * share;
    const Real spent = work + stored * max(used - 1.0F, real(0.0F));
    return BondResponse{load, spent, both(used > 1.0F, spent + stored * 0.5F >= strength.crack_energy)};
}

/// `rate` is that of its strain.
SPALL_LAW BondResponse overloaded_response(const BondStrength& strength, const Spatial& stiffness, const Spatial& trial,
                                           const Spatial& rate, Real work) {
    const Flag ductile = strength.ductile > 0.0F;
    BondResponse response = BondResponse{trial, work, ductile};
    if (in_any_lane(strength.ductile < 1.0F)) {
        response = cracking_response(strength, stiffness, trial, rate, work);
    }
    if (in_any_lane(ductile)) {
        const Spatial yielded = yielded_load(strength, stiffness, trial);
        const Real flowed =
            spatial_dot(spatial_product(yielded, spatial_reciprocals(stiffness)), spatial_difference(trial, yielded));
        response.load = spatial_select(response.load, yielded, ductile);
        response.work = select(response.work, work + flowed, ductile);
    }
    response.breaks =
        either(both(response.breaks, strength.ductile < 1.0F), weld_utilisation(strength, response.load) > 1.0F);
    return response;
}

/// The two faces of a crack, until the next search for contacts takes them over. Each corner is a spring: a positive
/// value is its force, and a negative one its gap times the stiffness.
struct Crack {
    Real corner_0;
    Real corner_1;
    Real corner_2;
    Real corner_3;
};

/// Corner forces with the resultant of `load`, as far as pressure alone can give it.
SPALL_LAW Crack crack_under(Real half_y, Real half_z, const Spatial& load) {
    const Real quarter = max(-load.linear.x, real(0.0F)) * 0.25F;
    const Real y = min(max(load.angular.z * 0.25F / half_y, -quarter), quarter) * reciprocal(quarter);
    const Real z = min(max(-load.angular.y * 0.25F / half_z, -quarter), quarter) * reciprocal(quarter);
    return Crack{quarter * (1.0F + y) * (1.0F + z), quarter * (1.0F - y) * (1.0F + z),
                 quarter * (1.0F + y) * (1.0F - z), quarter * (1.0F - y) * (1.0F - z)};
}

/// The corners' stiffness is bounded by the bond's in each direction, so the substep stays stable.
SPALL_LAW Crack strained_crack(const BondStrength& strength, const Spatial& stiffness, const Crack& crack,
                               const Spatial& strain) {
    const Real corner = min(stiffness.linear.x, min(stiffness.angular.y / (strength.half_z * strength.half_z),
                                                    stiffness.angular.z / (strength.half_y * strength.half_y))) *
                        0.25F;
    const Real along = -strain.linear.x * corner;
    const Real y = strain.angular.z * strength.half_y * corner;
    const Real z = -strain.angular.y * strength.half_z * corner;
    const Real crushing = 0.25F / max(strength.inverse_compression, real(1e-30F));
    return Crack{min(crack.corner_0 + (along + y + z), crushing), min(crack.corner_1 + (along - y + z), crushing),
                 min(crack.corner_2 + (along + y - z), crushing), min(crack.corner_3 + (along - y - z), crushing)};
}

/// `trial` gives the shear and twist that the faces would carry if they stuck.
SPALL_LAW Spatial crack_load(const BondStrength& strength, const Crack& crack, const Spatial& trial) {
    const Real f0 = max(crack.corner_0, real(0.0F));
    const Real f1 = max(crack.corner_1, real(0.0F));
    const Real f2 = max(crack.corner_2, real(0.0F));
    const Real f3 = max(crack.corner_3, real(0.0F));
    const Real pressed = f0 + f1 + f2 + f3;
    const Planar shear = within_circle(Planar{trial.linear.y, trial.linear.z}, pressed * strength.friction);
    const Real twist = pressed * strength.friction * (strength.half_y + strength.half_z) * 0.4F;
    return Spatial{Real3{-pressed, shear.y, shear.z},
                   Real3{min(max(trial.angular.x, -twist), twist), (f2 + f3 - f0 - f1) * strength.half_z,
                         (f0 + f2 - f1 - f3) * strength.half_y}};
}

SPALL_LAW Flag has_slid_off(const BondStrength& strength, const Spatial& strain) {
    return either(either(abs(strain.linear.y) > strength.half_y * 2.0F, abs(strain.linear.z) > strength.half_z * 2.0F),
                  dot(strain.angular, strain.angular) > widest_crack_turn * widest_crack_turn);
}

/// Where a bond acts: midway between its two frames, which coincided when it was made.
struct BondPlacement {
    Basis axes;
    Real3 arm_a;
    Real3 arm_b;
    Spatial strain;
};

/// The frames and anchors are in world axes; `separation` runs from A's centre to B's.
SPALL_LAW BondPlacement bond_placement(const Rotor& frame_a, const Real3& anchor_a, const Rotor& frame_b,
                                       const Real3& anchor_b, const Real3& separation) {
    const Rotor bend = compose(conjugate(frame_a), frame_b);
    const Real side = select(real(1.0F), real(-1.0F), bend.w < 0.0F);
    const Basis axes = basis_of(unit_rotor(Rotor{frame_a.axis + frame_b.axis * side, frame_a.w + frame_b.w * side}));
    const Real3 parted = separation + anchor_b - anchor_a;
    const Real3 arm_b = anchor_b - parted * real(0.5F);
    return BondPlacement{axes, separation + arm_b, arm_b, Spatial{to_basis(axes, parted), turn_of(bend)}};
}

/// Where it will be after a short `time` at the velocities `a` and `b`.
SPALL_LAW BondPlacement placement_after(const BondPlacement& now, const Spatial& a, const Spatial& b, Real time) {
    const Real3 turn = (a.angular + b.angular) * (time * 0.5F);
    const Real3 swing = cross(b.angular, now.arm_b) * time;
    return BondPlacement{Basis{now.axes.x + cross(turn, now.axes.x), now.axes.y + cross(turn, now.axes.y),
                               now.axes.z + cross(turn, now.axes.z)},
                         now.arm_a + swing + (b.linear - a.linear) * time, now.arm_b + swing, now.strain};
}

/// What the two bodies' turning adds to the rate of a bond's strain, each second, in world axes.
SPALL_LAW Real3 centripetal(const Real3& spin_a, const Real3& arm_a, const Real3& spin_b, const Real3& arm_b) {
    return cross(spin_b, cross(spin_b, arm_b)) - cross(spin_a, cross(spin_a, arm_a));
}

/// The blocks of J M⁻¹ Jᵀ for one end of a bond.
struct BondMobility {
    Tensor linear;
    Basis mixed;
    Tensor angular;
};

/// The body is shared evenly among `links` bonds (mass splitting, Tonge et al. 2012).
SPALL_LAW BondMobility bond_mobility(const Mobility& body, Real links, const Real3& arm, const Basis& axes) {
    const Tensor inverse = Tensor{body.inverse_inertia.diagonal * links, body.inverse_inertia.across * links};
    const Basis levers = Basis{cross(arm, axes.x), cross(arm, axes.y), cross(arm, axes.z)};
    const Tensor turning = tensor_in(inverse, levers);
    return BondMobility{Tensor{turning.diagonal + repeated(body.inverse_mass * links), turning.across},
                        Basis{to_basis(levers, tensor_times(inverse, axes.x)),
                              to_basis(levers, tensor_times(inverse, axes.y)),
                              to_basis(levers, tensor_times(inverse, axes.z))},
                        tensor_in(inverse, axes)};
}

/// The stiffest springs that an explicit substep of one second could bear, by Gershgorin's bound on the scaled matrix.
SPALL_LAW Spatial stable_stiffness(const BondMobility& a, const BondMobility& b) {
    const Tensor linear = tensor_sum(a.linear, b.linear);
    const Tensor angular = tensor_sum(a.angular, b.angular);
    const Basis mixed = Basis{abs(a.mixed.x + b.mixed.x), abs(a.mixed.y + b.mixed.y), abs(a.mixed.z + b.mixed.z)};
    const Spatial scale = spatial_reciprocals(Spatial{sqrt(linear.diagonal), sqrt(angular.diagonal)});
    const Spatial rows = Spatial{
        tensor_times(Tensor{linear.diagonal, abs(linear.across)}, scale.linear) + from_basis(mixed, scale.angular),
        tensor_times(Tensor{angular.diagonal, abs(angular.across)}, scale.angular) + to_basis(mixed, scale.linear)};
    return spatial_scaled(spatial_product(scale, spatial_reciprocals(rows)), real(stable_product));
}

/// A bond's sudden stiffness: its true one, or as much as the substep allows.
SPALL_LAW Spatial live_stiffness(const Spatial& lasting, const Spatial& stable, Real rate) {
    return Spatial{min(lasting.linear * real(dynamic_modulus), stable.linear * (rate * rate)),
                   min(lasting.angular * real(dynamic_modulus), stable.angular * (rate * rate))};
}

/// A sliver's bonds are far softer than they should be, and would stretch like a catapult before their load broke
/// them. So a brittle bond is no stronger than lets softening add `greatest_brittle_strain`. `size` is the smaller
/// body's.
SPALL_LAW BondStrength live_strength(const BondStrength& strength, const Spatial& lasting, const Spatial& live,
                                     Real size) {
    const Spatial capacity = spatial_reciprocals(strength.inverse_capacity);
    const Spatial allowed =
        spatial_sum(spatial_product(capacity, spatial_reciprocals(lasting)),
                    Spatial{repeated(size * greatest_brittle_strain), repeated(real(greatest_brittle_strain))});
    const Spatial excess = spatial_product(capacity, spatial_reciprocals(spatial_product(live, allowed)));
    const Real3 worse = max(excess.linear, excess.angular);
    const Real weakening =
        select(max(max(worse.x, worse.y), max(worse.z, real(1.0F))), real(1.0F), strength.ductile > 0.0F);
    BondStrength weakened = strength;
    weakened.inverse_capacity = spatial_scaled(strength.inverse_capacity, weakening);
    weakened.inverse_compression = strength.inverse_compression * weakening;
    return weakened;
}

/// The strain that `load` explains, once the Kelvin element holds `crept`.
SPALL_LAW Spatial elastic_strain(const Spatial& compliance, const Spatial& load, const Spatial& crept) {
    return spatial_product(compliance, spatial_sum(load, spatial_scaled(crept, real(dynamic_modulus - 1.0F))));
}

SPALL_LAW Real3 drift_of(const Real3& strain, const Real3& elastic, Real allowance) {
    const Real3 drift = beyond(strain, abs(elastic) * real(softer_deflection) + repeated(allowance));
    return drift - beyond(drift, abs(elastic) + repeated(allowance * drift_at_once));
}

/// The rate of strain that takes out drift. A bond that began its live spell under load has not deflected as a
/// softened spring would, and one that deflected under a longer substep has gone further. Pulled straight by a stiffer
/// spring, that one would gain energy at each change of pace.
SPALL_LAW Spatial drift_correction(const Spatial& strain, const Spatial& elastic, Real size) {
    return Spatial{drift_of(strain.linear, elastic.linear, size * drift_allowance) * real(push_out_rate),
                   drift_of(strain.angular, elastic.angular, real(drift_allowance)) * real(push_out_rate)};
}
