// Augmented vertex block descent over the movers. The unknowns are displacements from the start of the step.

// A penalty is this many times the mass that its constraint is holding back, over the square of the step. That mass is
// the force over the deflection that it causes, so it needs no tuning to sizes or units. Stacks need a high penalty,
// and hits a low one.
const PENALTY_AT_REST = 3.0;
const PENALTY_IN_A_HIT = 0.5;
const PENALTY_AGAINST_FIXED = 4.0;
const MAX_PENALTY_RATIO = 2e4;

const FIRST_HIT = 2u;

struct System { stiffness: Block, load: Six }

struct Pressing {
    trial: vec4f, pressure: vec4f,
    centre: vec3f, radius: f32,
    drag: vec3f, twist: f32,
    slide: vec3f, spin: f32,
    grip: vec2f, // 1 while it sticks, and less the harder it slides or spins.
}

fn six_of(shift: Shift) -> Six { return Six(shift.linear, shift.angular); }

fn arms_of(m: Manifold) -> mat4x3f {
    return mat4x3f(m.points[0].xyz, m.points[1].xyz, m.points[2].xyz, m.points[3].xyz);
}

fn shares_of(pressure: vec4f) -> vec4f {
    let total = sum4(pressure);
    return select(vec4f(1.0, 0.0, 0.0, 0.0), pressure / max(total, 1e-30), total > 1e-30);
}

fn press(m: Manifold, a: Six, b: Six) -> Pressing {
    let arms = arms_of(m);
    let normal = m.normal;
    let relative = minus(motion_at(b, m.offset), a);
    let gaps = vec4f(m.points[0].w, m.points[1].w, m.points[2].w, m.points[3].w) + dot(normal, relative.linear)
        + cross(normal, relative.angular) * arms;
    var p: Pressing;
    p.trial = m.pressure - gaps * (m.penalty / f32(m.count));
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
    let centre = arms_of(m) * shares_of(m.pressure) + m.offset * f32(side);
    return times(load_from(Six(m.normal * sum4(m.pressure) + m.drag, m.normal * m.twist), centre), f32(2u * side)
        - 1.0);
}

fn contact_system(m: Manifold, side: u32, own: Six) -> System {
    let arms = arms_of(m);
    let on_b = side == 1u;
    let other = six_of(shift_at(select(m.b, m.a, on_b)));
    let p = press(m, Six(select(own.linear, other.linear, on_b), select(own.angular, other.angular, on_b)),
                  Six(select(other.linear, own.linear, on_b), select(other.angular, own.angular, on_b)));
    let normal = m.normal;
    let offset = m.offset * f32(side);
    let each = m.penalty / f32(m.count);
    // An open point stiffens the step too, the more the nearer it is to closing, so that steps do not overshoot.
    let near = sum4(p.pressure) / f32(m.count) + each * 0.1 * fall_per_step() + 1e-30;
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

fn add_systems(a: System, b: System) -> System { return System(add_blocks(a.stiffness, b.stiffness),
    plus(a.load, b.load)); }

fn constraint_system(item: u32, first_link: u32, own: Six) -> System {
    let index = item >> 1u;
    let side = item & 1u;
    if index >= first_link { return link_system(index - first_link, side); }
    return contact_system(manifold_at(index), side, own);
}

fn descend(slot: u32, own: Six, constraints: System) -> Shift {
    let aim = aim_at(slot);
    let inertia = symmetric(aim.moments, aim.products);
    let system = add_systems(constraints, System(Block(diagonal(vec3f(aim.mass)), mat3x3f(), inertia),
        Six((aim.linear - own.linear) * aim.mass, inertia * (aim.angular - own.angular))));
    let moved = plus(own, solve_block(factorise(system.stiffness), system.load));
    return Shift(moved.linear, distance(moved.linear, aim.linear), moved.angular);
}

fn awake_or_none(slot: u32) -> u32 { return select(NONE, slot, aim_at(slot).mass > 0.0); }

@compute @workgroup_size(GROUP)
fn list_mover_ends(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= constraint_count() { return; }
    let ends = ends_of(id.x);
    let first_link = counter(MANIFOLD_COUNT);
    var key: vec2u;
    if id.x < first_link {
        key = vec2u(manifold_at(id.x).part_a, manifold_at(id.x).part_b);
    } else {
        key = vec2u(NONE, links[id.x - first_link].bond);
    }
    add_ends(id.x, vec2u(awake_or_none(ends.x), awake_or_none(ends.y)), key);
}

// The penalty with which a lone hit between two movers converges fastest, or 0 if both are still.
fn natural_penalty(a: u32, b: u32) -> f32 {
    let masses = vec2f(aim_at(a).mass, aim_at(b).mass);
    if masses.x == 0.0 || masses.y == 0.0 { return PENALTY_AGAINST_FIXED * (masses.x + masses.y); }
    return masses.x * (masses.y / (masses.x + masses.y));
}

@compute @workgroup_size(GROUP)
fn set_penalties(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= constraint_count() { return; }
    let ends = ends_of(id.x);
    var least = natural_penalty(ends.x, ends.y);
    let first_link = counter(MANIFOLD_COUNT);
    if id.x >= first_link {
        set_link_penalty(id.x - first_link, least);
        return;
    }
    // Islands meet at many manifolds, which share the work.
    let sharing = max(vec2u(list_size(ends.x), list_size(ends.y)), vec2u(1u));
    least /= max(f32(min(sharing.x, sharing.y)) / 8.0, 1.0);
    var m = manifold_at(id.x);
    m.least_penalty = least;
    m.penalty = max(m.penalty, least);
    put_penalties(id.x, m);
}

// A mover's threads add up their shares in groups of so many.
const FOLD = 8u;

var<workgroup> partial_systems: array<vec4f, 7u * GROUP>;

fn share_system(thread: u32, system: System) {
    let k = system.stiffness;
    partial_systems[thread] = vec4f(moments_of(k.linear), system.load.linear.x);
    partial_systems[thread + GROUP] = vec4f(products_of(k.linear), system.load.linear.y);
    partial_systems[thread + 2u * GROUP] = vec4f(moments_of(k.angular), system.load.linear.z);
    partial_systems[thread + 3u * GROUP] = vec4f(products_of(k.angular), system.load.angular.x);
    partial_systems[thread + 4u * GROUP] = vec4f(k.coupling[0], system.load.angular.y);
    partial_systems[thread + 5u * GROUP] = vec4f(k.coupling[1], system.load.angular.z);
    partial_systems[thread + 6u * GROUP] = vec4f(k.coupling[2], 0.0);
}

fn shared_system(thread: u32) -> System {
    let a = partial_systems[thread];
    let b = partial_systems[thread + GROUP];
    let c = partial_systems[thread + 2u * GROUP];
    let d = partial_systems[thread + 3u * GROUP];
    let e = partial_systems[thread + 4u * GROUP];
    let f = partial_systems[thread + 5u * GROUP];
    return System(Block(symmetric(a.xyz, b.xyz), mat3x3f(e.xyz, f.xyz, partial_systems[thread + 6u * GROUP].xyz),
        symmetric(c.xyz, d.xyz)),
                  Six(vec3f(a.w, b.w, c.w), vec3f(d.w, e.w, f.w)));
}

// One Newton step for each mover of the colour that the argument gives. The most crowded start first. In the spare
// colour, the results wait in `velocities`, which the step will write afresh, until all have been found.
@compute @workgroup_size(GROUP)
fn solve_movers(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let batch = TIERS * argument.x;
    let counts = vec3u(counter(COLOUR_COUNTS + batch), counter(COLOUR_COUNTS + batch + 1u),
                       counter(COLOUR_COUNTS + batch + 2u));
    let start = counter(COLOUR_STARTS + batch);
    let crowded_groups = counts.z + (counts.y * lanes_of(1u) + GROUP - 1u) / GROUP;
    let tier = u32(group.x < crowded_groups) + u32(group.x < counts.z);
    let lanes = lanes_of(tier);
    let lane = thread & (lanes - 1u);
    // The tier's first workgroup, and its range in the colour.
    let span = select(select(vec3u(crowded_groups, 0u, counts.x), vec3u(counts.z, counts.x, counts.y), tier == 1u),
                      vec3u(0u, counts.x + counts.y, counts.z), tier == 2u);
    let index = ((group.x - span.x) * GROUP + thread) >> firstTrailingBit(lanes);
    let present = index < span.z;
    var slot = 0u;
    var own = Six();
    var system = System();
    var busy_lanes = 0u;
    if present {
        slot = words[params.order + start + span.y + index];
        own = six_of(shift_at(slot));
        let range = list_of(slot);
        let first_link = counter(MANIFOLD_COUNT);
        busy_lanes = min(range.y - range.x, lanes);
        for (var i = range.x + lane; i < range.y; i += lanes) {
            // Two movers that step at once must each go half the way, or they would overshoot ever further.
            let together = argument.x == SPARE_COLOUR && list_neighbour(i) != NONE
                && counter(params.tallies + list_neighbour(i)) == SPARE_COLOUR;
            let added = constraint_system(list_item(i), first_link, own);
            system = add_systems(system, added);
            if together { system.stiffness = add_blocks(system.stiffness, added.stiffness); }
        }
        if lane % FOLD > 0u { share_system(thread, system); }
    }
    if LANES > 1u {
        workgroupBarrier();
        for (var i = lane + 1u; lane % FOLD == 0u && i < min(lane + FOLD, busy_lanes); i++) {
            system = add_systems(system, shared_system(thread + i - lane));
        }
        if lane % FOLD == 0u && lane > 0u { share_system(thread, system); }
        workgroupBarrier();
    }
    if !present || lane > 0u { return; }
    for (var i = FOLD; i < busy_lanes; i += FOLD) { system = add_systems(system, shared_system(thread + i)); }
    let moved = packed_shift(descend(slot, own, system));
    if argument.x == SPARE_COLOUR { velocity_quads[slot] = moved; } else { shifts[slot] = moved; }
}

@compute @workgroup_size(GROUP)
fn release_held_shifts(@builtin(global_invocation_id) id: vec3u) {
    let counts = COLOUR_COUNTS + TIERS * SPARE_COLOUR;
    if id.x >= counter(counts) + counter(counts + 1u) + counter(counts + 2u) { return; }
    let slot = words[params.order + counter(COLOUR_STARTS + TIERS * SPARE_COLOUR) + id.x];
    shifts[slot] = velocity_quads[slot];
}

fn next_penalty(penalty: f32, least: f32, force: f32, a: Shift, b: Shift) -> f32 {
    let jolt = max(max(a.deflection, b.deflection) - 1.1 * fall_per_step(), 0.0);
    let wanted = clamp(force / (fall_per_step() / PENALTY_AT_REST + jolt / PENALTY_IN_A_HIT + 0.001 * params.dt), 0.7
        * penalty, 2.0 * penalty);
    return clamp(wanted, least, MAX_PENALTY_RATIO * least);
}

@compute @workgroup_size(GROUP)
fn update_forces(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= constraint_count() { return; }
    let first_link = counter(MANIFOLD_COUNT);
    if id.x >= first_link {
        update_link(id.x - first_link);
        return;
    }
    var m = manifold_at(id.x);
    if m.least_penalty == 0.0 { return; }
    let a = shift_at(m.a);
    let b = shift_at(m.b);
    let p = press(m, six_of(a), six_of(b));
    m.pressure = p.pressure;
    m.drag = p.drag;
    m.twist = p.twist;
    m.penalty = next_penalty(m.penalty, m.least_penalty, sum4(p.pressure), a, b);
    put_forces(id.x, m);
}

// Until the solve converges, the two sides of a contact have felt different forces, which makes or loses momentum.
// So a mover that was hit takes one more step under the final forces, unless they are too stiff for that to be safe.
@compute @workgroup_size(GROUP)
fn balance_momentum(@builtin(global_invocation_id) id: vec3u) {
    if !is_awake(id.x) || shift_at(id.x).deflection < 2.0 * fall_per_step() || list_size(id.x) > CROWDED { return; }
    let own = six_of(shift_at(id.x));
    let range = list_of(id.x);
    var system = System();
    var penalties = 0.0;
    for (var i = range.x; i < range.y; i++) {
        let item = list_item(i);
        if item >> 1u >= counter(MANIFOLD_COUNT) { return; }
        if list_neighbour(i) == NONE {
            system = add_systems(system, constraint_system(item, NONE, own));
        } else if sum4(manifold_at(item >> 1u).pressure) > 0.0 {
            system.load = plus(system.load, stored_load(item >> 1u, item & 1u));
            penalties += manifold_at(item >> 1u).penalty;
        }
    }
    if penalties > 0.0 && penalties < 3.0 * aim_at(id.x).mass {
        shifts[id.x] = packed_shift(descend(id.x, own, system));
    }
}

@compute @workgroup_size(GROUP)
fn finish_contacts(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= counter(MANIFOLD_COUNT) { return; }
    var m = manifold_at(id.x);
    if m.least_penalty == 0.0 { return; }
    let p = press(m, six_of(shift_at(m.a)), six_of(shift_at(m.b)));
    m.slip = select(vec3f(), m.slip + p.slide, p.grip.x == 1.0);
    m.twist_slip = select(0.0, m.twist_slip + p.spin, p.grip.y == 1.0);
    // A hit takes two steps: one to arrive, and one to stop.
    let struck = m.approach >= min(BOUNCE_SPEED, max(params.hit_speed, STILL_SPEED)) && sum4(m.pressure) > 0.0;
    m.hit = select(0u, FIRST_HIT - m.hit, struck);
    put_outcome(id.x, m);
    report_hit(m);
}

// After the host has made room for them.
@compute @workgroup_size(GROUP)
fn report_hits_again(@builtin(global_invocation_id) id: vec3u) {
    if id.x < counter(MANIFOLD_COUNT) { report_hit(manifold_at(id.x)); }
}

fn report_hit(m: Manifold) {
    if m.hit != FIRST_HIT || m.approach < params.hit_speed { return; }
    let at = counter(STRIKE_HITS) + atomicAdd(&atoms[CONTACT_HITS], 1u);
    if at >= params.hit_capacity { return; }
    let arm = arms_of(m) * shares_of(m.pressure);
    let closing = dot(motion_at(minus(six_of(shift_at(m.a)), motion_at(six_of(shift_at(m.b)), m.offset)), arm).linear,
        m.normal);
    // What it took to shed part of the speed tells what the whole will take.
    let shed = clamp(1.0 - closing / (params.dt * m.approach), 0.02, 1.0);
    let impulse = sum4(m.pressure) * params.dt * (1.0 + m.rebound / m.approach) / shed;
    hits[at] = Hit(movers[m.a].position + arm, m.approach, m.normal, impulse, m.body_a, m.body_b);
}
