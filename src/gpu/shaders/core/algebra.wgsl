// What the laws have no need of: quaternions in one vector, matrices, and 6 x 6 systems.

const NO_TURN = vec4f(0.0, 0.0, 0.0, 1.0);

fn turn(q: vec4f, v: vec3f) -> vec3f {
    let twice = 2.0 * cross(q.xyz, v);
    return v + q.w * twice + cross(q.xyz, twice);
}

fn reversed(q: vec4f) -> vec4f { return vec4f(-q.xyz, q.w); }

fn unturn(q: vec4f, v: vec3f) -> vec3f { return turn(reversed(q), v); }

fn turn_after(a: vec4f, b: vec4f) -> vec4f {
    return vec4f(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

fn rotor_of(q: vec4f) -> Rotor { return Rotor(q.xyz, q.w); }

fn quaternion_of(q: Rotor) -> vec4f { return vec4f(q.axis, q.w); }

// By series up to a radian: WGSL's sine is too coarse for small angles.
fn from_rotation_vector(v: vec3f) -> vec4f {
    let s = 0.25 * dot(v, v);
    if s > 0.25 { return normalize(vec4f(normalize(v) * sin(sqrt(s)), cos(sqrt(s)))); }
    let sine = 1.0 - s / 6.0 * (1.0 - s / 20.0 * (1.0 - s / 42.0));
    let cosine = 1.0 - s / 2.0 * (1.0 - s / 12.0 * (1.0 - s / 30.0 * (1.0 - s / 56.0)));
    return vec4f(0.5 * sine * v, cosine);
}

fn to_matrix(q: vec4f) -> mat3x3f {
    return mat3x3f(turn(q, vec3f(1.0, 0.0, 0.0)), turn(q, vec3f(0.0, 1.0, 0.0)), turn(q, vec3f(0.0, 0.0, 1.0)));
}

fn both(a: bool, b: bool) -> bool { return a && b; }

fn either(a: bool, b: bool) -> bool { return a || b; }

fn in_any_lane(flag: bool) -> bool { return flag; }

fn largest(v: vec3f) -> f32 { return max(v.x, max(v.y, v.z)); }

fn largest4(v: vec4f) -> f32 { return max(largest(v.xyz), v.w); }

fn sum4(v: vec4f) -> f32 { return v.x + v.y + v.z + v.w; }

fn direction_or(v: vec3f, fallback: vec3f) -> vec3f {
    let size = dot(v, v);
    return select(fallback, v * inverseSqrt(max(size, 1e-36)), size > 1e-36);
}

fn perpendicular(n: vec3f) -> vec3f {
    return normalize(select(vec3f(0.0, n.z, -n.y), vec3f(n.y, -n.x, 0.0), abs(n.x) > 0.57));
}

// By its bits, since a compiler may assume that every number is finite.
fn is_finite(v: vec3f) -> bool { return all((bitcast<vec3u>(v) & vec3u(0x7f800000u)) < vec3u(0x5f000000u)); }

fn scramble(value: u32) -> u32 {
    var x = (value ^ (value >> 16u)) * 0x9e3779b1u;
    x = (x ^ (x >> 15u)) * 0x85ebca6bu;
    return x ^ (x >> 13u);
}

fn is_before(a: vec2u, b: vec2u) -> bool { return (a.x < b.x) | ((a.x == b.x) & (a.y < b.y)); }

fn outer(a: vec3f, b: vec3f) -> mat3x3f { return mat3x3f(a * b.x, a * b.y, a * b.z); }

fn magnitudes(m: mat3x3f) -> mat3x3f { return mat3x3f(abs(m[0]), abs(m[1]), abs(m[2])); }

fn skew(v: vec3f) -> mat3x3f { return mat3x3f(0.0, v.z, -v.y, -v.z, 0.0, v.x, v.y, -v.x, 0.0); }

fn symmetric(d: vec3f, p: vec3f) -> mat3x3f { return mat3x3f(d.x, p.x, p.y, p.x, d.y, p.z, p.y, p.z, d.z); }

fn diagonal(d: vec3f) -> mat3x3f { return symmetric(d, vec3f()); }

fn moments_of(m: mat3x3f) -> vec3f { return vec3f(m[0].x, m[1].y, m[2].z); }

fn products_of(m: mat3x3f) -> vec3f { return vec3f(m[0].y, m[0].z, m[1].z); }

fn turn_tensor(q: vec4f, m: mat3x3f) -> mat3x3f {
    let r = to_matrix(q);
    return r * m * transpose(r);
}

// Of a positive definite matrix. It is scaled to a unit diagonal, so that neither grams nor tonnes overflow, and each
// pivot has a floor, since rounding can make the last one negative.
fn inverse_definite(m: mat3x3f) -> mat3x3f {
    let s = inverseSqrt(max(moments_of(m), vec3f(1e-30)));
    let p = clamp(products_of(m) * s.xxy * s.yzz, vec3f(-1.0), vec3f(1.0));
    let second = max(1.0 - p.x * p.x, 1e-6);
    let lower = (p.z - p.x * p.y) / second;
    let third = max(1.0 - p.y * p.y - lower * lower * second, 1e-6);
    let x = vec3f(s.x, 0.0, 0.0);
    let y = vec3f(-p.x, 1.0, 0.0) * s;
    let z = vec3f(p.x * lower - p.y, -lower, 1.0) * s;
    return outer(x, x) + outer(y, y / second) + outer(z, z / third);
}

fn tensor_of(m: mat3x3f) -> Tensor { return Tensor(moments_of(m), products_of(m)); }

fn inverse_tensor(t: Tensor) -> Tensor { return tensor_of(inverse_definite(symmetric(t.diagonal, t.across))); }

fn axes_along(normal: vec3f) -> Basis {
    let tangent = perpendicular(normal);
    return Basis(normal, tangent, cross(normal, tangent));
}

fn to_axes(axes: Basis, v: Spatial) -> Spatial { return Spatial(to_basis(axes, v.linear), to_basis(axes, v.angular)); }

fn from_axes(axes: Basis, v: Spatial) -> Spatial {
    return Spatial(from_basis(axes, v.linear), from_basis(axes, v.angular));
}

fn turn6(q: vec4f, a: Spatial) -> Spatial { return Spatial(turn(q, a.linear), turn(q, a.angular)); }

// A rigid motion, as seen at the end of `arm`.
fn motion_at(motion: Spatial, arm: vec3f) -> Spatial {
    return Spatial(motion.linear + cross(motion.angular, arm), motion.angular);
}

fn block_times(m: Block, v: Spatial) -> Spatial {
    return Spatial(m.linear * v.linear + m.coupling * v.angular, v.linear * m.coupling + m.angular * v.angular);
}

// The stiffness `m` at the end of `arm`, as seen from its start.
fn shifted_block(m: Block, arm: vec3f) -> Block {
    let lever = skew(arm);
    let coupling = m.coupling - m.linear * lever;
    return Block(m.linear, coupling, m.angular + lever * coupling - transpose(m.coupling) * lever);
}

fn add_blocks(a: Block, b: Block) -> Block {
    return Block(a.linear + b.linear, a.coupling + b.coupling, a.angular + b.angular);
}

// The stiffness of a spring at the end of `arm`, as seen from its start.
fn spring_block(linear: mat3x3f, angular: mat3x3f, arm: vec3f) -> Block {
    let coupling = linear * skew(-arm);
    return Block(linear, coupling, angular + skew(arm) * coupling);
}

// Nearly, since it serves a preconditioner. One point of support makes a block all but singular, and rounding must not
// leave its factor indefinite.
fn factorise(m: Block) -> Block {
    let first = inverse_definite(m.linear + diagonal(vec3f(1e-5 * sum_of(moments_of(m.linear)))));
    let coupling = first * m.coupling;
    let rest = m.angular - transpose(m.coupling) * coupling;
    let moments = abs(moments_of(rest)) + 1e-5 * moments_of(m.angular);
    return Block(first, coupling, inverse_definite(symmetric(moments, products_of(rest))));
}

fn solve_block(factor: Block, load: Spatial) -> Spatial {
    let angular = factor.angular * (load.angular - load.linear * factor.coupling);
    return Spatial(factor.linear * load.linear - factor.coupling * angular, angular);
}
