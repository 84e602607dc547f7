// What a joint obeys in one substep: all its rows at once, solved directly. Rows measure B from A, and impulses act
// on A. These laws branch, so they are not for vector lanes. See laws/scalar.h.

// In the order of JointKind.
constexpr int joint_fixed = 0;
constexpr int joint_ball = 1;
constexpr int joint_hinge = 2;
constexpr int joint_slider = 3;
constexpr int joint_distance = 4;
constexpr int joint_spring = 5;

struct JointRule {
    int kind;
    /// Of a hinge's angle, a ball joint's twist, a slider's travel or a distance.
    Real low;
    Real high;
    Real swing;
    Real motor_speed;
    Real motor_force;
    /// Of a motor that drives to a position; else `far_limit`.
    Real motor_goal;
    Real rest_length;
    Real stiffness;
    Real damping;
};

/// In world axes.
struct JointEnd {
    Rotor frame;
    Real3 anchor;
    Spatial velocity;
    Mobility mobility;
};

/// Rows 0 to 2 are along `linear`, and rows 3 to 5 about `angular`.
struct JointPlacement {
    Basis linear;
    Basis angular;
    Real3 arm_a;
    Real3 arm_b;
    Spatial strain;
};

/// What a joint keeps from one substep to the next, in world axes.
struct JointImpulse {
    /// With its moment about the joint.
    Spatial on_a;
    /// The moments about each body's centre with which it was last applied.
    Real3 moment_a;
    Real3 moment_b;
    /// Of a hinge or a twist, counting whole turns.
    Real angle;
};

SPALL_LAW Basis basis_around(const Real3& x, const Basis& near) {
    const Real3 y = normalize(cross(select(near.z, near.y, abs(dot(x, near.z)) > 0.7F), x));
    return Basis{x, y, cross(x, y)};
}

/// `separation` runs from A's centre to B's.
SPALL_LAW JointPlacement joint_placement(int kind, const JointEnd& a, const JointEnd& b, const Real3& separation,
                                         Real last_angle) {
    const Basis axes = basis_of(a.frame);
    const Real3 parted = separation + b.anchor - a.anchor;
    const Real3 zero = repeated(0.0F);
    if (kind >= joint_distance) {
        const Real apart = length(parted);
        const Basis along = basis_around(select(axes.x, parted * reciprocal(apart), apart > 0.0F), axes);
        return JointPlacement{along, along, a.anchor, b.anchor, Spatial{Real3{apart, 0.0F, 0.0F}, zero}};
    }
    // Both bodies feel the joint at one point, so that it keeps angular momentum.
    const Real3 arm_b = select(b.anchor - parted * 0.5F, b.anchor, kind == joint_slider);
    const Rotor turn = compose(conjugate(a.frame), b.frame);
    JointPlacement placement =
        JointPlacement{axes, axes, separation + arm_b, arm_b, Spatial{to_basis(axes, parted), turn_of(turn)}};
    if (kind != joint_hinge && kind != joint_ball) {
        return placement;
    }
    const Real turned = 2.0F * atan2(turn.axis.x, turn.w) - last_angle;
    const Real angle = last_angle + turned - 6.2831853F * floor(turned / 6.2831853F + 0.5F);
    const Real3 other = rotate(b.frame, Real3{1.0F, 0.0F, 0.0F});
    const Real3 tilt = cross(axes.x, other);
    if (kind == joint_hinge) {
        placement.strain.angular = Real3{angle, dot(tilt, axes.y), dot(tilt, axes.z)};
        return placement;
    }
    // Swing and twist. The twist changes at (ω_b - ω_a) · (x_a + x_b) / (1 + cos swing).
    const Real sine = length(tilt);
    const Real cosine = dot(axes.x, other);
    placement.angular.x = (axes.x + other) * (1.0F / max(1.0F + cosine, 0.01F));
    placement.angular.y = select(axes.y, tilt * reciprocal(sine), sine > 1e-6F);
    placement.strain.angular = Real3{angle, atan2(sine, cosine), 0.0F};
    return placement;
}

SPALL_LAW JointEnd advanced_end(const JointEnd& now, Real time) {
    const Rotor turn = turned_by(Rotor{repeated(0.0F), 1.0F}, now.velocity.angular * time);
    return JointEnd{compose(turn, now.frame), rotate(turn, now.anchor), now.velocity, now.mobility};
}

/// A bit for each row that allows no motion.
SPALL_LAW int locked_rows(const JointRule& rule) {
    if (rule.kind >= joint_distance) {
        return select(0, 1, rule.kind == joint_distance && rule.low == rule.high);
    }
    Array<int, 4> rows = Array<int, 4>{63, 7, 55, 62};
    return rows[rule.kind];
}

/// A bit for each row with a limit, a motor or a spring.
SPALL_LAW int bounded_rows(const JointRule& rule) {
    const Flag bounded = rule.low > -far_limit || rule.high < far_limit || rule.motor_force > 0.0F;
    if (rule.kind >= joint_distance) {
        return 1 - locked_rows(rule);
    }
    if (rule.kind == joint_ball) {
        return select(0, 8, bounded) + select(0, 16, rule.swing < far_limit);
    }
    return select(0, 63 - locked_rows(rule), bounded);
}

SPALL_LAW Flag has_row(int rows, int row) { return (rows & (1 << unsigned(row))) != 0; }

/// One free row of a joint. `speed` is what it would be without any impulse, which takes `mobility` from it.
struct JointRow {
    Real strain;
    Real speed;
    Real mobility;
    Real impulse;
};

/// The greatest speed towards a limit that is `room` away.
SPALL_LAW Real speed_to_limit(Real room, Real leak, Real substep) {
    return max(room, 0.0F) / substep + min(room, 0.0F) * creep_share(substep) / substep + max(leak, 0.0F);
}

/// The motor acts first, and the limits have the last word.
SPALL_LAW Real bounded_impulse(const JointRule& rule, const JointRow& row, Real substep) {
    const Real leak = joint_creep * creep_share(substep) * row.mobility * row.impulse;
    const Real reach = rule.motor_force * substep * row.mobility;
    Real wanted = rule.motor_speed;
    if (rule.motor_goal < far_limit) {
        // It comes no faster than half its force can brake.
        const Real way = rule.motor_goal - row.strain;
        const Real most = min(abs(rule.motor_speed), sqrt(reach / substep * abs(way)));
        wanted = clamp(way * creep_share(substep) / substep, -most, most) + leak;
    }
    const Real driven = clamp(wanted, row.speed - reach, row.speed + reach);
    const Real allowed = max(min(driven, speed_to_limit(rule.high - row.strain, leak, substep)),
                             -speed_to_limit(row.strain - rule.low, -leak, substep));
    return (row.speed - allowed) / row.mobility;
}

/// Symplectic Euler, which keeps a swing for ever. A spring too stiff for that is taken implicitly.
SPALL_LAW Real spring_impulse(const JointRule& rule, const JointRow& row, Real substep) {
    const Real implicit_share = clamp(rule.stiffness * row.mobility * substep * substep * 4.0F - 0.5F, 0.0F, 1.0F);
    const Real drag = substep * (rule.damping + implicit_share * substep * rule.stiffness);
    return (substep * rule.stiffness * (row.strain - rule.rest_length) + drag * row.speed) /
           (1.0F + drag * row.mobility);
}

SPALL_LAW Real free_row_impulse(const JointRule& rule, int index, const JointRow& row, Real substep) {
    if (rule.kind == joint_spring) {
        return spring_impulse(rule, row, substep);
    }
    JointRule own = rule;
    if (index == 4) {
        own.low = -far_limit;
        own.high = rule.swing;
    }
    return bounded_impulse(own, row, substep);
}

SPALL_LAW Array<Real, 6> rows_of(const Spatial& v) {
    return Array<Real, 6>{v.linear.x, v.linear.y, v.linear.z, v.angular.x, v.angular.y, v.angular.z};
}

SPALL_LAW Spatial along_rows(const JointPlacement& placement, const Spatial& v) {
    return Spatial{to_basis(placement.linear, v.linear), to_basis(placement.angular, v.angular)};
}

/// The fastest motion that a joint must stop within `time`: along a locked row, or into a limit. A turn counts at
/// `reach` from its axis. As the links turn, a free row's speed may change by as much as their own.
SPALL_LAW Real joint_arrival(const JointRule& rule, const JointPlacement& placement, const Spatial& velocity_a,
                             const Spatial& velocity_b, Real reach, Real time) {
    Array<Real, 6> speed =
        rows_of(along_rows(placement, relative_motion(velocity_a, placement.arm_a, velocity_b, placement.arm_b)));
    Array<Real, 6> strain = rows_of(placement.strain);
    const int bounded = select(bounded_rows(rule), 0, rule.kind == joint_spring);
    const Real spin = max(length(velocity_a.angular), length(velocity_b.angular));
    Real fastest = 0.0F;
    for (int i = 0; i < 6; ++i) {
        const Real change =
            select(0.0F, spin * min(spin * time, 1.0F) * select(1.0F, reach, i < 3), has_row(bounded, i));
        const Real least = strain[i] + (speed[i] - change) * time;
        const Real most = strain[i] + (speed[i] + change) * time;
        const Flag passes = select(least < rule.low || most > rule.high, most > rule.swing, i == 4);
        const Flag stops = has_row(locked_rows(rule), i) || (has_row(bounded, i) && passes);
        fastest = max(fastest, select(0.0F, (abs(speed[i]) + change) * select(reach, 1.0F, i < 3), stops));
    }
    return fastest;
}

SPALL_LAW JointImpulse joint_impulse(const JointPlacement& placement, const Array<Real, 6>& rows) {
    const Spatial on_a = Spatial{from_basis(placement.linear, Real3{rows[0], rows[1], rows[2]}),
                                 from_basis(placement.angular, Real3{rows[3], rows[4], rows[5]})};
    return JointImpulse{on_a, about_centre(on_a, placement.arm_a).angular, about_centre(on_a, placement.arm_b).angular,
                        placement.strain.angular.x};
}

/// What putting `after` in the place of `before` adds to A's velocity, and takes from B's.
SPALL_LAW Spatial change_of_a(const Mobility& a, const JointImpulse& before, const JointImpulse& after) {
    return response_to(a, Spatial{after.on_a.linear - before.on_a.linear, after.moment_a - before.moment_a});
}
SPALL_LAW Spatial change_of_b(const Mobility& b, const JointImpulse& before, const JointImpulse& after) {
    return response_to(b, Spatial{before.on_a.linear - after.on_a.linear, before.moment_b - after.moment_b});
}

/// J M⁻¹ Jᵀ, row by row.
SPALL_LAW Array<Real, 36> joint_mobility(const JointPlacement& placement, const Mobility& a, const Mobility& b,
                                         int used) {
    Array<Real3, 6> axes = Array<Real3, 6>{placement.linear.x,  placement.linear.y,  placement.linear.z,
                                           placement.angular.x, placement.angular.y, placement.angular.z};
    Array<Real, 36> matrix = Array<Real, 36>{};
    for (int i = 0; i < 6; ++i) {
        if (!has_row(used, i)) {
            continue;
        }
        const Real3 zero = repeated(0.0F);
        const Spatial unit = Spatial{select(zero, axes[i], i < 3), select(axes[i], zero, i < 3)};
        const Spatial on_a = spatial_scaled(response_to(a, about_centre(unit, placement.arm_a)), -1.0F);
        const Spatial on_b = response_to(b, about_centre(unit, placement.arm_b));
        Array<Real, 6> row =
            rows_of(along_rows(placement, relative_motion(on_a, placement.arm_a, on_b, placement.arm_b)));
        for (int j = 0; j < 6; ++j) {
            matrix[6 * i + j] = row[j];
        }
        // Rounding must not make a pivot vanish.
        matrix[7 * i] = row[i] * 1.000002F;
    }
    return matrix;
}

/// The ends' velocities include `last`, as a warm start. Impulses act along the rows as they are now, and speeds are
/// measured along them as they will be half a substep on. That is SHAKE, which loses no energy to turning.
SPALL_LAW JointImpulse solve_joint(const JointRule& rule, const JointEnd& a, const JointEnd& b, const Real3& separation,
                                   const JointImpulse& last, Real substep) {
    const int locked = locked_rows(rule);
    const int bounded = bounded_rows(rule);
    const JointPlacement now = joint_placement(rule.kind, a, b, separation, last.angle);
    const Real creep = creep_share(substep);
    Array<Real, 6> impulse = rows_of(along_rows(now, last.on_a));
    impulse[3] = impulse[3] / dot(now.angular.x, now.angular.x);
    for (int i = 0; i < 6; ++i) {
        impulse[i] = select(0.0F, impulse[i], has_row(locked | bounded, i));
    }
    const JointImpulse aimed = joint_impulse(now, impulse);
    const Spatial velocity_a = spatial_sum(a.velocity, change_of_a(a.mobility, last, aimed));
    const Spatial velocity_b = spatial_sum(b.velocity, change_of_b(b.mobility, last, aimed));
    const Real half_step = 0.5F * substep;
    const JointPlacement soon =
        joint_placement(rule.kind, advanced_end(a, half_step), advanced_end(b, half_step),
                        separation + (b.velocity.linear - a.velocity.linear) * half_step, last.angle);
    Array<Real, 6> speed = rows_of(along_rows(soon, relative_motion(velocity_a, soon.arm_a, velocity_b, soon.arm_b)));
    Array<Real, 6> strain = rows_of(now.strain);
    const Real rod = select(0.0F, rule.low, rule.kind == joint_distance);
    Array<Real, 36> matrix = joint_mobility(now, a.mobility, b.mobility, locked | bounded);
    // A joint yields to its load, implicitly, and only the strain beyond that is taken out. Taking out all of it would
    // lag behind a slow swing, and feed it.
    for (int i = 0; i < 6; ++i) {
        if (!has_row(locked, i)) {
            continue;
        }
        speed[i] = speed[i] + (strain[i] - rod) * creep / substep;
        for (int j = 0; j < 6; ++j) {
            const Real compliance = select(0.0F, joint_creep * creep * matrix[6 * i + j], has_row(locked, j));
            speed[i] = speed[i] - compliance * impulse[j];
            matrix[6 * i + j] = matrix[6 * i + j] + compliance;
        }
    }

    // Gauss-Jordan elimination of the locked rows leaves the others their Schur complement.
    for (int k = 0; k < 6; ++k) {
        const Real inverse = select(0.0F, reciprocal(matrix[7 * k]), has_row(locked, k));
        for (int i = 0; i < 6 && inverse > 0.0F; ++i) {
            const Real share = select(matrix[6 * i + k] * inverse, 0.0F, i == k);
            speed[i] = speed[i] - share * speed[k];
            for (int j = 0; j < 6; ++j) {
                matrix[6 * i + j] = matrix[6 * i + j] - share * matrix[6 * k + j];
            }
        }
    }
    for (int k = 0; k < 6; ++k) {
        if (!has_row(bounded, k) || matrix[7 * k] <= 0.0F) {
            continue;
        }
        const JointRow row = JointRow{strain[k], speed[k] + matrix[7 * k] * impulse[k], matrix[7 * k], impulse[k]};
        const Real change = free_row_impulse(rule, k, row, substep) - impulse[k];
        impulse[k] = impulse[k] + change;
        for (int i = 0; i < 6; ++i) {
            speed[i] = speed[i] - matrix[6 * i + k] * change;
        }
    }
    for (int k = 0; k < 6; ++k) {
        impulse[k] = impulse[k] + select(0.0F, speed[k] * reciprocal(matrix[7 * k]), has_row(locked, k));
    }
    return joint_impulse(now, impulse);
}
