// The forces in a manifold, given how its two movers have moved.

const NO_POINT = 1e6;

struct System { stiffness: Block, load: Six }

struct Pressing {
    trial: vec4f, pressure: vec4f,
    centre: vec3f, radius: f32,
    drag: vec3f, twist: f32,
    slide: vec3f, spin: f32,
    grip: vec2f, // 1 while it sticks, and less the harder it slides or spins.
}

fn six_of(shift: Shift) -> Six { return Six(shift.linear, shift.angular); }

fn point_count(m: Manifold) -> f32 { return sum4(select(vec4f(), vec4f(1.0), m.gaps < vec4f(NO_POINT))); }

fn shares_of(pressure: vec4f) -> vec4f {
    let total = sum4(pressure);
    return select(vec4f(1.0, 0.0, 0.0, 0.0), pressure / max(total, 1e-30), total > 1e-30);
}

fn press(m: Manifold, a: Six, b: Six) -> Pressing {
    let arms = m.arms;
    let normal = m.normal;
    let relative = minus(motion_at(b, m.offset), a);
    let gaps = m.gaps + dot(normal, relative.linear) + cross(normal, relative.angular) * arms;
    var p: Pressing;
    p.trial = m.pressure - gaps * (m.penalty / point_count(m));
    p.pressure = max(p.trial, vec4f());
    let shares = shares_of(p.pressure);
    p.centre = arms[0] + mat3x3f(arms[1] - arms[0], arms[2] - arms[0], arms[3] - arms[0]) * shares.yzw;
    p.radius = 0.6 * dot(shares, vec4f(distance(arms[0], p.centre), distance(arms[1], p.centre),
                                       distance(arms[2], p.centre), distance(arms[3], p.centre)));
    let moved = motion_at(relative, p.centre).linear;
    p.slide = moved - normal * dot(moved, normal);
    p.spin = dot(relative.angular, normal);
    let drag = m.drag - (p.slide + m.slip * healing_share()) * m.penalty;
    let twist = m.twist - (p.spin + m.twist_slip * healing_share()) * (m.penalty * p.radius * p.radius);
    let limit = m.friction * sum4(p.pressure);
    p.grip = min(vec2f(limit, limit * p.radius) / max(vec2f(length(drag), abs(twist)), vec2f(1e-20)), vec2f(1.0));
    p.drag = drag * p.grip.x;
    p.twist = twist * p.grip.y;
    return p;
}

// What a manifold's stored forces do to one of its movers, about that mover's centre.
fn stored_load(index: u32, side: u32) -> Six {
    let m = manifold_at(index);
    let centre = m.arms * shares_of(m.pressure) + m.offset * f32(side);
    let load = Six(m.normal * sum4(m.pressure) + m.drag, m.normal * m.twist);
    return times(load_from(load, centre), f32(2u * side) - 1.0);
}

fn contact_system(m: Manifold, side: u32, a: Six, b: Six) -> System {
    let arms = m.arms;
    let on_b = side == 1u;
    let p = press(m, a, b);
    let normal = m.normal;
    let offset = m.offset * f32(side);
    let each = m.penalty / point_count(m);
    // An open point stiffens the step too, the more the nearer it is to closing, so that steps do not overshoot.
    let near = sum4(p.pressure) / point_count(m) + each * 0.1 * fall_per_step() + 1e-30;
    // A point that pressed after the last iteration holds through this one. If it let go at once, the mover would leap
    // back to its aim, and the two would alternate for ever.
    let pressure = select(p.pressure, p.trial, m.pressure > vec4f());
    let weights = each * (near / (near + select(max(-p.trial, vec4f()), vec4f(), m.pressure > vec4f())));
    let levers = mat4x3f(cross(arms[0] + offset, normal), cross(arms[1] + offset, normal),
                         cross(arms[2] + offset, normal), cross(arms[3] + offset, normal));
    let along = outer(normal, normal);
    var stiffness = spring_block((diagonal(vec3f(1.0)) - along) * (m.penalty * p.grip.x),
                                 along * (m.penalty * p.radius * p.radius * p.grip.y), p.centre + offset);
    stiffness.linear += along * sum4(weights);
    stiffness.coupling += outer(normal, levers * weights);
    stiffness.angular += outer(levers[0], levers[0] * weights.x) + outer(levers[1], levers[1] * weights.y)
        + outer(levers[2], levers[2] * weights.z) + outer(levers[3], levers[3] * weights.w);
    let load = plus(Six(normal * sum4(pressure), levers * pressure),
        load_from(Six(p.drag, normal * p.twist), p.centre + offset));
    return System(stiffness, times(load, select(-1.0, 1.0, on_b)));
}

// The dual step, which ends an iteration.
fn with_new_forces(before: Manifold, a: Shift, b: Shift) -> Manifold {
    let p = press(before, six_of(a), six_of(b));
    var m = before;
    m.pressure = p.pressure;
    m.drag = p.drag;
    m.twist = p.twist;
    m.penalty = next_penalty(m.penalty, m.least_penalty, sum4(p.pressure), a, b);
    return m;
}

// The last iteration's dual step, and what the next step must know.
@compute @workgroup_size(GROUP)
fn finish_contacts(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= counter(MANIFOLD_COUNT) { return; }
    var m = manifold_at(id.x);
    if m.least_penalty == 0.0 { return; }
    let a = shift_at(m.a);
    let b = shift_at(m.b);
    m = with_new_forces(m, a, b);
    put_forces(id.x, m);
    if params.settling != 0u { return; }
    let p = press(m, six_of(a), six_of(b));
    m.slip = select(vec3f(), m.slip + p.slide, p.grip.x == 1.0);
    m.twist_slip = select(0.0, m.twist_slip + p.spin, p.grip.y == 1.0);
    put_slip(id.x, m);
    // A hit takes two steps: one to arrive, and one to stop.
    let struck = m.approach >= min(BOUNCE_SPEED, max(params.hit_speed, STILL_SPEED)) && sum4(m.pressure) > 0.0;
    let hit = select(0u, FIRST_HIT - m.hit, struck);
    if hit != m.hit { put_hit(id.x, hit); }
}
