// Newton's restitution, and the dents that crushing leaves. These laws branch, so they are not for vector lanes.
// See laws/scalar.h.

/// Of a flat or an edge whose gaps differ by `spread`, the share that a dent of `overlap` brings to bear.
SPALL_LAW Real flat_share(Real spread, Real overlap, Real size) {
    const Real depth = max(overlap, 0.0F) + size * elastic_dent;
    return depth / max(spread, depth);
}

/// `shape`, with that `share` of the flat or edge that its points span. Unused `arms` repeat the last.
SPALL_LAW ContactShape flat_shape(const ContactShape& shape, const Array<Real3, 4>& arms, const Real3& normal,
                                  Real share) {
    Array<Real3, 4> p = arms;
    Real twice_area = 0.0F;
    Real longest = 0.0F;
    // The points are in no order, but the true diagonals span the most.
    for (int i = 1; i < 4; ++i) {
        const Real3 first = p[i] - p[0];
        const Real3 second = p[1 + i % 3] - p[1 + (i + 1) % 3];
        twice_area = max(twice_area, abs(dot(cross(first, second), normal)));
        longest = max(longest, max(dot(first, first), dot(second, second)));
    }
    return ContactShape{share * share * twice_area * 0.5F, select(share, 1.0F, shape.points > 2.0F) * sqrt(longest),
                        shape.radius, shape.points};
}

/// A dent is as deep as the overlap that crushing made. It is left behind by a body that moves `across` it, as up a
/// slope of one in twenty.
SPALL_LAW Real dent_after(Real dent, Real overlap, Real across, Flag crushed, Real thickness) {
    const Real deepest = min(deepest_dent, thickness * deepest_dent_share);
    return select(clamp(dent - 0.05F * across, 0.0F, overlap), max(min(overlap, deepest), min(dent, overlap)), crushed);
}

/// A wedged body cannot be pushed out, and would only rock for ever. So where a `push` has `opened` the contact by less
/// than a quarter of what it asked for in `time`, the overlap becomes a dent instead.
SPALL_LAW Real wedged_dent(Real dent, Real push, Real opened, Real time) {
    return select(dent, max(dent, min(dent + push * time, deepest_dent)), opened < 0.25F * push * time);
}

/// The share of a contact's last `force`, found at `last_rate`, that starts a slice. A substep h makes it a spring of
/// m / h², so the same force in a longer one would hold more energy, and throw its bodies. What had not yet `crept`
/// therefore keeps only its impulse.
SPALL_LAW Real warm_share(Real force, Real crept, Real last_rate, Real substep) {
    const Real kept = 1.0F / max(0.999F * last_rate * substep, 1.0F);
    return 1.0F - max(force - crept, 0.0F) * reciprocal(force) * (1.0F - kept);
}

/// Of the impulse at which pushing out stops. What it squeezes into a contact is stored there, and would throw a light
/// body out from between heavy ones.
SPALL_LAW Real inverse_push_limit_of(Real heavier_mass, Real inverse_mass, Real substep) {
    return max(1.0F / (push_out_acceleration * heavier_mass * substep), inverse_mass / popping_speed);
}

/// The pushes of many overlaps in a row add up. So one fades as it sends either of its bodies out of their heap, at the
/// speed of `leaving`.
SPALL_LAW Real push_share(Real leaving) { return clamp(1.0F - leaving / popping_speed, 0.0F, 1.0F); }

/// Whether a body that leaves no grit, and so has no limiting `section`, has slowly yielded deeper against its `push`.
/// Its lasting load then needs all of the overlap as a dent. Lifted out of that, it would sink in again, for ever.
SPALL_LAW Flag is_bedded(Flag crushed, Real section, Real push, Real parting_speed) {
    return crushed && section >= far_limit && push > 0.0F && parting_speed < 0.0F && parting_speed > -push_out_speed;
}

/// Whether a contact that is as deep as `overlap` has done the work of crushing so far, and has not merely been found
/// late. Its recent impulse, which the Kelvin element holds as the force `crept`, did work at the `speed` of its
/// approach, and a lasting force does so over the dent. A point's area grows from nothing, so its mean force is a
/// third of its last; a quarter allows for what has faded.
SPALL_LAW Flag has_crushed(const Crushing& crushing, Real overlap, Real crept, Real speed, Real substep) {
    const Real force =
        min(crushing.base + (crushing.slope + crushing.curve * overlap) * overlap, crushing.most) / substep;
    return crept * (speed / creep_rate + overlap) >= 0.25F * force * overlap;
}

/// A ductile piece survives a blow that crushes it through, but not being pinned so, under more than pushing out can
/// lift; nor being jammed at rest in a dent that grit cannot fill. `load` is the contact's lasting force over the
/// piece's mass. One with a limiting `section` is thin-walled, and has folded if it is jammed under any load.
/// A compound's `thickness` is only that of its thinnest part, so it must be jammed.
SPALL_LAW Flag is_flattened(Real overlap, Real thickness, Flag one_part, Real section, Real load, Real parting_speed) {
    const Flag pinned =
        one_part && overlap >= thickness * crushed_share * nearly_crushed && abs(parting_speed) < push_out_speed;
    const Flag jammed = overlap >= jammed_dent && abs(parting_speed) < jammed_speed;
    return (load > push_out_acceleration && (pinned || jammed)) || (section < far_limit && load > 0.0F && jammed);
}

/// Whether a part has come to the bottom of its dent, and rests there under a `force` past its `squash` load. That
/// ends a compound too, whose other parts may be far thicker.
SPALL_LAW Flag is_squashed(Real overlap, Real thickness, Real force, Real squash, Real mass, Real parting_speed) {
    return overlap >= thickness * crushed_share * nearly_crushed && abs(parting_speed) < jammed_speed &&
           force > max(squash, mass * push_out_acceleration);
}

/// How far a corner at `arm` swings across the `normal` in `time`. It fades where the turn is too large to follow.
SPALL_LAW Real3 arm_swing(const Real3& arm, const Real3& spin, const Real3& normal, Real time) {
    const Real3 swing = cross(spin, arm) * (time / (1.0F + dot(spin, spin) * time * time));
    return swing - normal * dot(swing, normal);
}

/// The lever with which a contact's load resists rolling and twisting: the material's, or half the width of the seat
/// that crushing has made. A `corner` always has one, since none is sharp. `size` is the smaller body's.
SPALL_LAW Real seat_radius(Real rolling_resistance, Real diameter, Real dent, Real size, Flag corner) {
    const Real depth = dent + select(0.0F, size * elastic_dent, corner);
    return 0.5F * max(rolling_resistance * diameter, corner_spread * depth);
}

struct Bounce {
    Basis axes;
    Real3 arm_a;
    Real3 arm_b;
    Real restitution;
    Real friction;
    /// The last two entries of each point's lever, then its gap.
    Array<Real3, 4> points;
};

/// The impulse on B, at the arms. The points that the next substep would close bounce together, and friction follows.
/// Neither part can add energy.
SPALL_LAW Spatial bounce_impulse(const Bounce& bounce, const Mobility& a, const Spatial& velocity_a, const Mobility& b,
                                 const Spatial& velocity_b, Real substep) {
    const Spatial relative = relative_motion(velocity_a, bounce.arm_a, velocity_b, bounce.arm_b);
    const Real3 before = pressing_part(bounce.axes, relative);
    Array<Real3, 4> points = bounce.points;
    Real fastest = 0.0F;
    for (int i = 0; i < 4; ++i) {
        const Real closing = -dot(Real3{1.0F, points[i].x, points[i].y}, before);
        points[i].z = points[i].z - max(closing, 0.0F) * substep * 1.001F;
        fastest = max(fastest, select(0.0F, closing, points[i].z <= 0.0F));
    }
    if (fastest < bouncing_speed) {
        return Spatial{repeated(0.0F), repeated(0.0F)};
    }
    const ContactMasses masses = contact_masses(a, bounce.arm_a, b, bounce.arm_b, bounce.axes);
    Array<Real, 4> impulses = Array<Real, 4>{};
    Real3 total = repeated(0.0F);
    for (int sweep = 0; sweep < 64; ++sweep) {
        const int i = sweep % 4;
        const Real3 lever = Real3{1.0F, points[i].x, points[i].y};
        const Real excess = dot(lever, before * (1.0F + bounce.restitution) + tensor_times(masses.pressing, total));
        const Real wanted = max(impulses[i] - excess / dot(lever, tensor_times(masses.pressing, lever)), 0.0F);
        const Real change = select(0.0F, wanted - impulses[i], points[i].z <= 0.0F);
        impulses[i] = impulses[i] + change;
        total = total + lever * change;
    }
    const Spatial pressing = Spatial{bounce.axes.x * total.x, bounce.axes.y * total.y + bounce.axes.z * total.z};
    const Spatial after = relative_motion(
        spatial_difference(velocity_a, response_to(a, about_centre(pressing, bounce.arm_a))), bounce.arm_a,
        spatial_sum(velocity_b, response_to(b, about_centre(pressing, bounce.arm_b))), bounce.arm_b);
    const Planar slip = Planar{dot(bounce.axes.y, after.linear), dot(bounce.axes.z, after.linear)};
    const Planar grip =
        friction_impulse(Planar{0.0F, 0.0F}, slip, masses.sliding, masses.least_sliding, total.x * bounce.friction);
    return Spatial{pressing.linear + bounce.axes.y * grip.y + bounce.axes.z * grip.z, pressing.angular};
}
