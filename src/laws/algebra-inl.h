// Rotations and tensors for the laws. laws/scalar.h gives the rules of these files.

/// A unit quaternion.
struct Rotor {
    Real3 axis;
    Real w;
};

/// The columns of a matrix.
struct Basis {
    Real3 x;
    Real3 y;
    Real3 z;
};

/// A symmetric matrix: xx, yy, zz, then xy, xz, yz.
struct Tensor {
    Real3 diagonal;
    Real3 across;
};

/// A velocity, a strain or a load: along three axes, then about them.
struct Spatial {
    Real3 linear;
    Real3 angular;
};

SPALL_LAW Real3 repeated(Real value) { return Real3{value, value, value}; }
SPALL_LAW Real sum_of(const Real3& v) { return v.x + v.y + v.z; }
SPALL_LAW Real reciprocal(Real value) { return select(real(0.0F), 1.0F / value, value > 0.0F); }
SPALL_LAW Real3 reciprocals(const Real3& v) { return Real3{reciprocal(v.x), reciprocal(v.y), reciprocal(v.z)}; }

/// What is left of `value` outside ±`allowance`.
SPALL_LAW Real3 beyond(const Real3& value, const Real3& allowance) {
    return value - max(min(value, allowance), -allowance);
}

SPALL_LAW Real3 rotate(const Rotor& q, const Real3& v) {
    const Real3 twice = cross(q.axis, v) * real(2.0F);
    return v + twice * q.w + cross(q.axis, twice);
}

SPALL_LAW Rotor conjugate(const Rotor& q) { return Rotor{-q.axis, q.w}; }

/// Turns by `b` first.
SPALL_LAW Rotor compose(const Rotor& a, const Rotor& b) {
    return Rotor{b.axis * a.w + a.axis * b.w + cross(a.axis, b.axis), a.w * b.w - dot(a.axis, b.axis)};
}

SPALL_LAW Rotor unit_rotor(const Rotor& q) {
    const Real scale = 1.0F / sqrt(dot(q.axis, q.axis) + q.w * q.w);
    return Rotor{q.axis * scale, q.w * scale};
}

/// `q`, turned further by a rotation vector. The series is that of tan(θ/2), good to 0.1% at one radian.
SPALL_LAW Rotor turned_by(const Rotor& q, const Real3& turn) {
    const Real squared = min(dot(turn, turn), real(10.0F));
    const Real scale = 0.5F + squared * (1.0F / 24.0F + squared * (1.0F / 240.0F));
    return unit_rotor(compose(Rotor{turn * scale, real(1.0F)}, q));
}

/// The inverse of `turned_by`, by the series of 2 asin(s), the shorter way round.
SPALL_LAW Real3 turn_of(const Rotor& q) {
    const Real squared = dot(q.axis, q.axis);
    const Real scale = 2.0F + squared * (1.0F / 3.0F + squared * (0.15F + squared * 0.125F));
    return q.axis * select(scale, -scale, q.w < 0.0F);
}

SPALL_LAW Basis basis_of(const Rotor& q) {
    const Real3 twice = q.axis * real(2.0F);
    const Real3 squares = twice * q.axis;
    const Real3 spun = twice * q.w;
    const Real3 mixed = Real3{twice.x * q.axis.y, twice.x * q.axis.z, twice.y * q.axis.z};
    return Basis{Real3{1.0F - squares.y - squares.z, mixed.x + spun.z, mixed.y - spun.y},
                 Real3{mixed.x - spun.z, 1.0F - squares.x - squares.z, mixed.z + spun.x},
                 Real3{mixed.y + spun.y, mixed.z - spun.x, 1.0F - squares.x - squares.y}};
}

SPALL_LAW Real3 from_basis(const Basis& m, const Real3& v) { return m.x * v.x + m.y * v.y + m.z * v.z; }
SPALL_LAW Real3 to_basis(const Basis& m, const Real3& v) { return Real3{dot(m.x, v), dot(m.y, v), dot(m.z, v)}; }

SPALL_LAW Real3 tensor_times(const Tensor& m, const Real3& v) {
    return m.diagonal * v + Real3{m.across.x * v.y + m.across.y * v.z, m.across.x * v.x + m.across.z * v.z,
                                  m.across.y * v.x + m.across.z * v.y};
}

/// mᵀ t m
SPALL_LAW Tensor tensor_in(const Tensor& t, const Basis& m) {
    const Real3 x = tensor_times(t, m.x);
    const Real3 y = tensor_times(t, m.y);
    return Tensor{Real3{dot(m.x, x), dot(m.y, y), dot(m.z, tensor_times(t, m.z))},
                  Real3{dot(m.y, x), dot(m.z, x), dot(m.z, y)}};
}

SPALL_LAW Tensor rotated_tensor(const Tensor& t, const Rotor& q) { return tensor_in(t, basis_of(conjugate(q))); }

SPALL_LAW Tensor tensor_sum(const Tensor& a, const Tensor& b) {
    return Tensor{a.diagonal + b.diagonal, a.across + b.across};
}

SPALL_LAW Spatial spatial_sum(const Spatial& a, const Spatial& b) {
    return Spatial{a.linear + b.linear, a.angular + b.angular};
}
SPALL_LAW Spatial spatial_difference(const Spatial& a, const Spatial& b) {
    return Spatial{a.linear - b.linear, a.angular - b.angular};
}
SPALL_LAW Spatial spatial_product(const Spatial& a, const Spatial& b) {
    return Spatial{a.linear * b.linear, a.angular * b.angular};
}
SPALL_LAW Spatial spatial_scaled(const Spatial& a, Real scale) { return Spatial{a.linear * scale, a.angular * scale}; }
SPALL_LAW Real spatial_dot(const Spatial& a, const Spatial& b) {
    return dot(a.linear, b.linear) + dot(a.angular, b.angular);
}
SPALL_LAW Spatial spatial_reciprocals(const Spatial& a) {
    return Spatial{reciprocals(a.linear), reciprocals(a.angular)};
}
SPALL_LAW Spatial spatial_select(const Spatial& unless_so, const Spatial& if_so, Flag condition) {
    return Spatial{select(unless_so.linear, if_so.linear, condition),
                   select(unless_so.angular, if_so.angular, condition)};
}

/// How a body answers impulses. Zero if it cannot move.
struct Mobility {
    Real inverse_mass;
    Tensor inverse_inertia;
};

/// The change of velocity from an impulse and its moment about the centre.
SPALL_LAW Spatial response_to(const Mobility& body, const Spatial& impulse) {
    return Spatial{impulse.linear * body.inverse_mass, tensor_times(body.inverse_inertia, impulse.angular)};
}

/// How the point at `arm_b` on B moves from the point at `arm_a` on A.
SPALL_LAW Spatial relative_motion(const Spatial& a, const Real3& arm_a, const Spatial& b, const Real3& arm_b) {
    return Spatial{b.linear - a.linear + cross(b.angular, arm_b) - cross(a.angular, arm_a), b.angular - a.angular};
}

/// A load that acts at `arm`, as one about the centre.
SPALL_LAW Spatial about_centre(const Spatial& load, const Real3& arm) {
    return Spatial{load.linear, load.angular + cross(arm, load.linear)};
}

/// The gyroscopic torque -ω × I ω, for an explicit step of `time`. It fades where the step is too long to follow it.
SPALL_LAW Real3 gyroscopic_torque(const Tensor& inertia, const Real3& spin, Real time) {
    const Real turn = dot(spin, spin) * (time * time);
    return cross(tensor_times(inertia, spin), spin) * (1.0F / (1.0F + turn * turn));
}

/// The product with `t`, once that has turned by `q`.
SPALL_LAW Real3 turned_times(const Tensor& t, const Rotor& q, const Real3& v) {
    return rotate(q, tensor_times(t, rotate(conjugate(q), v)));
}

/// What a body holds still through a stage. Its angular momentum is `inertia` times its spin, less `surplus`.
struct Turning {
    Tensor inertia;
    Tensor inverse_inertia;
    Real3 gyroscopic;
    Real3 surplus;
};

/// `inertia` and `inverse` are from before its `rotation`. They are taken at the middle of the stage, as the axes of
/// its bonds are. If they lagged, a needle's stiff bending springs would act about its length, and be unstable there.
SPALL_LAW Turning turning_for(const Tensor& inertia, const Tensor& inverse, const Rotor& rotation, const Real3& spin,
                              Real time) {
    const Basis back = basis_of(conjugate(turned_by(rotation, spin * (time * 0.5F))));
    const Tensor midway = tensor_in(inertia, back);
    const Real3 gyroscopic = gyroscopic_torque(midway, spin, time);
    // That torque only stands in for the turning of the inertia, so it is taken back at the end.
    return Turning{midway, tensor_in(inverse, back), gyroscopic,
                   tensor_times(midway, spin) - turned_times(inertia, rotation, spin) + gyroscopic * time};
}

/// The spin that keeps `momentum` once a body with this first `inverse` inertia has turned from `before` to `after`.
/// A turn too large to have been followed must not add energy.
SPALL_LAW Real3 spin_after_turn(const Real3& momentum, const Tensor& inverse, const Rotor& before, const Rotor& after,
                                const Real3& turn) {
    const Real3 spin = turned_times(inverse, after, momentum);
    const Flag too_large = dot(turn, turn) > real(16.0F * allowed_turn * allowed_turn);
    if (!in_any_lane(too_large)) {
        return spin;
    }
    const Real ratio = dot(momentum, turned_times(inverse, before, momentum)) * reciprocal(dot(momentum, spin));
    return spin * select(real(1.0F), sqrt(min(ratio, real(1.0F))), too_large);
}
