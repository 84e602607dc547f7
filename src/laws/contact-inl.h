// What a contact obeys in one substep. Impulses act on B; the normal points from A to B. See laws/scalar.h.

/// The greatest impulse that a point can give is min(base + (slope + curve × depth) × depth, most).
struct Crushing {
    Real base;
    Real slope;
    Real curve;
    Real most;
    /// A substep makes a contact softer than its solid, so it would store more energy at the same force. It may keep
    /// no more impulse than gives this speed: that of its approach, or σ / √(E ρ), at which the solid springs back.
    Real spring_back;
    /// From this depth on there is no limit.
    Real bottom;
};

/// What meets at a contact before any dent: a flat of `area`, whose outline or edge has `girth` halfway round, or a
/// ball of `radius`.
struct ContactShape {
    Real area;
    Real girth;
    Real radius;
    Real points;
};

/// Hankinson's formula. The length of `grain` says how much stronger it is on the end than on the `side`.
SPALL_LAW Real strength_along(Real side, const Real3& grain, const Real3& normal) {
    return side / (1.0F - dot(grain, normal) * dot(grain, normal));
}

/// The most that a part can carry along `normal`, which is in its own axes: its `strength` on its mean section. So a
/// post bears less on its end than on its side. `half` is of its bounds, and errs on the strong side for a hull.
SPALL_LAW Real squash_load(Real strength, const Real3& half, const Real3& normal) {
    return min(strength, real(far_limit)) * 4.0F * half.x * half.y * half.z * reciprocal(dot(half, abs(normal)));
}

/// The weaker side's `strength` acts on an area that grows with the dent d: by 2 π R d under a ball and by
/// (corner_spread d)² under a corner, which both confine what they crush, and by that width along each edge. No more
/// than the weaker piece's `section` can bear, nor than the lesser `squash` load of the two parts. `size` is the
/// smaller body's. All in impulses for each point.
SPALL_LAW Crushing crushing_of(Real strength, const ContactShape& shape, Real section, Real squash, Real size,
                               Real spring_back, Real bottom, Real substep) {
    const Real pressure = strength * substep;
    const Real slope =
        pressure * (shape.radius * (6.2831853F * confinement) + shape.girth * corner_spread / shape.points);
    const Real curve = pressure * (corner_spread * corner_spread * confinement);
    const Real elastic = size * elastic_dent;
    return Crushing{pressure * shape.area / shape.points + (slope * blunt_dent_share + curve * elastic) * elastic,
                    slope,
                    curve,
                    min(pressure * section, squash * substep) / shape.points,
                    spring_back,
                    bottom};
}

/// The `wanted` impulse, less what the last `impulse` held beyond its spring-back.
SPALL_LAW Real relaxed_impulse(Real wanted, Real impulse, Real crept, Real mass, Real spring_back) {
    return max(wanted - max(impulse - crept - mass * spring_back, real(0.0F)), real(0.0F));
}

/// What a point can give of the `wanted` impulse. `speed` is what its last `impulse` would leave it with.
SPALL_LAW Real crushed_impulse(const Crushing& crushing, Real wanted, Real impulse, Real crept, Real mass, Real gap,
                               Real speed, Real substep, Real rate) {
    const Real dent = max(-(gap + speed * substep), real(0.0F));
    const Real limit = min(crushing.base + (crushing.slope + crushing.curve * dent) * dent, crushing.most);
    const Real to_stop_at_bottom = impulse - mass * (speed + max(gap + crushing.bottom, real(0.0F)) * rate);
    return min(relaxed_impulse(wanted, impulse, crept, mass, crushing.spring_back), max(limit, to_stop_at_bottom));
}

SPALL_LAW Real contact_slop(Real thickness) { return min(thickness * slop_share, real(greatest_slop)); }

/// How far a force `impulse` / h has deflected a contact once it has crept. Half of `inverse_mass` h² is the
/// compliance that one sweep in each substep h leaves.
SPALL_LAW Real contact_give(Real impulse, Real inverse_mass, Real substep) {
    return impulse * inverse_mass * substep * (0.5F * contact_creep);
}

/// The speed at which to push out `overlap`: what neither load, nor crushing, nor slop accounts for.
SPALL_LAW Real push_out(Real overlap) { return min(max(overlap, real(0.0F)) * push_out_rate, real(push_out_speed)); }

/// The share of what is left that creep covers in `time`, by an implicit step.
SPALL_LAW Real creep_share(Real time) { return time * creep_rate / (1.0F + time * creep_rate); }

/// A point's impulse before it is limited by crushing. A gap may close, so the contact is speculative. `crept` is the
/// impulse that the Kelvin element holds, and `push` the speed of pushing out, which fades to nothing at 1 /
/// `inverse_push_limit`.
SPALL_LAW Real pressing_impulse(Real impulse, Real crept, Real mass, Real gap, Real speed, Real push,
                                Real inverse_push_limit, Real rate, Real creep) {
    const Real wanted = push * max(1.0F - impulse * inverse_push_limit, real(0.0F)) - max(gap, real(0.0F)) * rate;
    const Real leak = creep * (0.5F * (contact_creep - 1.0F));
    return max(impulse + mass * (wanted - speed) - leak * (impulse - crept), real(0.0F));
}

/// Two components of an impulse in the plane of a contact.
struct Planar {
    Real y;
    Real z;
};

SPALL_LAW Planar within_circle(const Planar& impulse, Real limit) {
    const Real size = sqrt(impulse.y * impulse.y + impulse.z * impulse.z);
    const Real share = select(real(1.0F), limit / size, size > limit);
    return Planar{impulse.y * share, impulse.z * share};
}

/// The coefficient of a pair whose faces move past each other at `velocity`.
SPALL_LAW Real friction_between(Real a, Real b, const Real3& velocity, const Real3& normal) {
    const Real3 slip = cross(velocity, normal);
    return sqrt(a * b) * (1.0F + static_friction_gain * weakening_slip / (weakening_slip + sqrt(dot(slip, slip))));
}

/// Coulomb friction. `mass` holds the yy, zz and yz entries of the matrix that turns slip into impulse. Sliding
/// friction must oppose the slip itself, which that matrix would turn aside, so it takes `least_mass` instead.
SPALL_LAW Planar friction_impulse(const Planar& impulse, const Planar& slip, const Real3& mass, Real least_mass,
                                  Real limit) {
    const Real y = impulse.y - mass.x * slip.y - mass.z * slip.z;
    const Real z = impulse.z - mass.z * slip.y - mass.y * slip.z;
    const Flag slides = y * y + z * z > limit * limit;
    return within_circle(
        Planar{select(y, impulse.y - least_mass * slip.y, slides), select(z, impulse.z - least_mass * slip.z, slides)},
        limit);
}

/// The effective masses of a contact's rows, but for those of its points.
struct ContactMasses {
    /// How the speed along the normal, and the spins about the two tangents, answer impulses in those rows.
    Tensor pressing;
    Real3 sliding;
    Real least_sliding;
    Real twisting;
    /// The slip that a unit twisting impulse adds.
    Planar twisting_slip;
    Real rolling;
};

SPALL_LAW Tensor pressing_response(const Mobility& body, const Real3& arm, const Basis& axes) {
    const Tensor turning = tensor_in(body.inverse_inertia, Basis{cross(arm, axes.x), axes.y, axes.z});
    return Tensor{turning.diagonal + Real3{body.inverse_mass, real(0.0F), real(0.0F)}, turning.across};
}

SPALL_LAW Tensor sliding_response(const Mobility& body, const Real3& arm, const Basis& axes) {
    const Tensor turning = tensor_in(body.inverse_inertia, Basis{cross(arm, axes.y), cross(arm, axes.z), axes.x});
    return Tensor{turning.diagonal + Real3{body.inverse_mass, body.inverse_mass, real(0.0F)}, turning.across};
}

SPALL_LAW ContactMasses contact_masses(const Mobility& a, const Real3& arm_a, const Mobility& b, const Real3& arm_b,
                                       const Basis& axes) {
    const Tensor pressing = tensor_sum(pressing_response(a, arm_a, axes), pressing_response(b, arm_b, axes));
    const Tensor sliding = tensor_sum(sliding_response(a, arm_a, axes), sliding_response(b, arm_b, axes));
    const Real3 k = Real3{sliding.diagonal.x, sliding.diagonal.y, sliding.across.x};
    return ContactMasses{pressing,
                         Real3{k.y, k.x, -k.z} * reciprocal(k.x * k.y - k.z * k.z),
                         reciprocal(max(k.x, k.y) + abs(k.z)),
                         reciprocal(sliding.diagonal.z),
                         Planar{sliding.across.y, sliding.across.z},
                         reciprocal(max(pressing.diagonal.y, pressing.diagonal.z) + abs(pressing.across.z))};
}

/// What a unit impulse at the point (y, z) adds to a contact's normal impulse and its moments about the tangents.
SPALL_LAW Real3 point_lever(Real y, Real z) { return Real3{real(1.0F), z, -y}; }

/// The part of a relative motion that the points feel: along the normal, and about the tangents.
SPALL_LAW Real3 pressing_part(const Basis& axes, const Spatial& motion) {
    return Real3{dot(axes.x, motion.linear), dot(axes.y, motion.angular), dot(axes.z, motion.angular)};
}
