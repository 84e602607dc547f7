// Carries each contact's forces from one slice to the next, and measures how fast it is closing.

const MANIFOLD_QUADS = 12u;

fn gaps_of(m: Manifold) -> vec4f { return vec4f(m.points[0].w, m.points[1].w, m.points[2].w, m.points[3].w); }

fn arms_of(m: Manifold) -> mat4x3f {
    return mat4x3f(m.points[0].xyz, m.points[1].xyz, m.points[2].xyz, m.points[3].xyz);
}

fn used_points(count: u32) -> vec4<bool> { return vec4u(0u, 1u, 2u, 3u) < vec4u(count); }

fn least_gap(m: Manifold) -> f32 { return -largest4(-gaps_of(m)); }

// Whether it carries a force, or would at once.
fn is_touching(m: Manifold) -> bool { return sum4(m.forces) > 0.0 || least_gap(m) < contact_slop(m.thickness); }

fn distances_to(arms: mat4x3f, arm: vec3f) -> vec4f {
    return vec4f(distance(arm, arms[0]), distance(arm, arms[1]), distance(arm, arms[2]), distance(arm, arms[3]));
}

// Where friction acts, from b's centre, and the mean distance of the pressure from there.
fn centre_of_pressure(m: Manifold) -> vec4f {
    let arms = arms_of(m);
    // Before there is any force, the nearest points are the ones that will carry it.
    let lags = (gaps_of(m) - least_gap(m)) / (distances_to(arms, vec3f()) + 1e-6);
    var weights = select(select(vec4f(), 1.0 / (1.0 + 1e4 * lags * lags), used_points(m.count)), m.forces,
                         sum4(m.forces) > 0.0);
    weights /= sum4(weights);
    let centre = arms[0] + mat3x3f(arms[1] - arms[0], arms[2] - arms[0], arms[3] - arms[0]) * weights.yzw;
    return vec4f(centre, dot(weights, distances_to(arms, centre)));
}

fn history_bucket(pair: vec2u) -> u32 {
    return params.history_heads + (scramble(pair.x * 0x3c6ef35fu + pair.y) & params.history_mask);
}

// The contacts of resting bodies are kept as they are, and the others filed for the search.
@compute @workgroup_size(GROUP)
fn index_history(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= counter(HISTORY_COUNT) { return; }
    let old = &history[id.x];
    if has_flag(old.a, DISPLACED) || has_flag(old.b, DISPLACED) { return; }
    if is_resting(old.a) && is_resting(old.b) {
        atomicAdd(&atoms[KEPT_COUNT], 1u);
        var m = *old;
        m.speed = 0.0;
        m.lead = vec3f();
        m.marks &= COLOUR_MARKS | SQUASH_MARKS;
        manifolds[atomicAdd(&atoms[MANIFOLD_COUNT], 1u)] = m;
    } else {
        old.next = atomicExchange(&atoms[history_bucket(vec2u(old.part_a, old.part_b))], id.x + 1u) - 1u;
    }
}

fn old_manifold_of(pair: vec2u) -> u32 {
    var index = counter(history_bucket(pair)) - 1u;
    while index != NONE && (history[index].part_a != pair.x || history[index].part_b != pair.y) {
        index = history[index].next;
    }
    return index;
}

// 1 for the point that is nearest to `arm`.
fn nearest_to(arms: mat4x3f, arm: vec3f) -> vec4f {
    let d = distances_to(arms, arm);
    let nearest = select(select(select(3u, 2u, d.z <= d.w), 1u, d.y <= min(d.z, d.w)), 0u,
                         d.x <= min(d.y, min(d.z, d.w)));
    return vec4f(vec4u(nearest) == vec4u(0u, 1u, 2u, 3u));
}

// Hands each old point's force to the nearest new point.
fn inherit_forces(m: ptr<function, Manifold>, old: Manifold) {
    if dot(old.normal, m.normal) < 0.7 { return; }
    let arms = arms_of(*m);
    let heirs = mat4x4f(nearest_to(arms, old.points[0].xyz), nearest_to(arms, old.points[1].xyz),
                        nearest_to(arms, old.points[2].xyz), nearest_to(arms, old.points[3].xyz));
    m.forces = heirs * old.forces;
    m.crept = heirs * old.crept;
    m.friction_force = old.friction_force - m.normal * dot(old.friction_force, m.normal);
    m.friction_torque = old.friction_torque;
    m.sleeping_force = old.sleeping_force;
}

fn crack_between(a: u32, b: u32) -> u32 {
    for (var i = graph[b].x; i < graph[b].y; i++) {
        if graph[i].y == a && ties[graph[i].x >> 1u].state == CRACKED { return graph[i].x; }
    }
    return NONE;
}

// The contact that a crack amounts to, for the body at this end of it.
fn crack_manifold(item: u32, body: u32) -> Manifold {
    let tie = &ties[item >> 1u];
    let strength = tie.law.strength;
    let corners = crack_under(strength.half_y, strength.half_z, tie.load);
    let load = crack_load(strength, corners, tie.load);
    let same_way = (item & 1u) == 1u;
    let side = select(-1.0, 1.0, same_way);
    let axes = to_matrix(turn_after(poses[body].rotation, select(tie.rotation_a, tie.rotation_b, same_way)));
    let centre = vec4f(turn(poses[body].rotation, select(tie.position_a, tie.position_b, same_way)), 0.0);
    let y = vec4f(axes[1] * strength.half_y, 0.0);
    let z = vec4f(axes[2] * strength.half_z, 0.0);
    var m = Manifold();
    m.normal = axes[0] * side;
    m.points = mat4x4f(centre + y + z, centre - y + z, centre + y - z, centre - y - z);
    m.forces = vec4f(corners.corner_0, corners.corner_1, corners.corner_2, corners.corner_3);
    m.crept = m.forces;
    m.friction_force = axes * vec3f(0.0, load.linear.yz) * -side;
    m.friction_torque = m.normal * -load.angular.x;
    return m;
}

fn velocity_of(slot: u32) -> Spatial { return Spatial(velocities[slot].linear, velocities[slot].angular); }

fn measure_approach(m: ptr<function, Manifold>) {
    let between = poses[m.b].position - poses[m.a].position + m.lead;
    let closing = spatial_difference(motion_at(velocity_of(m.a), between), velocity_of(m.b));
    let speeds = dot(m.normal, closing.linear) + cross(m.normal, closing.angular) * arms_of(*m);
    let gaps = gaps_of(*m);
    let closes = used_points(m.count) & (speeds > vec4f()) & (gaps < speeds * horizon());
    m.speed = largest4(select(vec4f(), speeds, closes));
    m.time = -largest4(-select(vec4f(horizon()), max(gaps, vec4f()) / max(speeds, vec4f(1e-20)), closes));
    if any(closes & (speeds == vec4f(m.speed)) & (m.forces == vec4f())) { m.marks |= ARRIVING; }
}

fn is_swift_side(slot: u32, speed: f32) -> bool {
    return (bodies[slot].flags & (KIND | ADDED_WHOLE | NETWORKED)) == (DYNAMIC | ADDED_WHOLE)
        && is_swift_hit(speed, bodies[slot].reach);
}

// A swift hit is followed by its touch.
fn hit_records(m: Manifold) -> u32 { return select(1u, 4u, is_swift_side(m.a, m.speed) || is_swift_side(m.b, m.speed)); }

@compute @workgroup_size(GROUP)
fn take_over_contacts(@builtin(global_invocation_id) id: vec3u) {
    if id.x < counter(KEPT_COUNT) || id.x >= counter(MANIFOLD_COUNT) { return; }
    var m = manifolds[id.x];
    m.thickness = min(bodies[m.a].thickness, bodies[m.b].thickness);
    let old = old_manifold_of(vec2u(m.part_a, m.part_b));
    if old != NONE {
        inherit_forces(&m, history[old]);
        m.dent = history[old].dent;
        m.marks = (m.marks & SQUASH_MARKS)
            | (history[old].marks & select(COLOUR_MARKS, ~(ARRIVING | SQUASH_MARKS), params.settling > 1u));
    } else if has_flag(m.b, WAS_BONDED) {
        let item = crack_between(m.a, m.b);
        if item != NONE {
            // The hulls of pieces that were bonded may always have overlapped.
            m.dent = max(-least_gap(m), 0.0);
            // Several manifolds would each take the whole load.
            if has_flag(m.a, ONE_PART) && has_flag(m.b, ONE_PART) { inherit_forces(&m, crack_manifold(item, m.b)); }
        }
    }
    measure_approach(&m);
    if (m.marks & ARRIVING) != 0u && m.speed >= params.hit_speed { atomicAdd(&atoms[ARRIVAL_COUNT], hit_records(m)); }
    manifolds[id.x] = m;
}

// A workgroup copies its manifolds a quad to a thread, so that it moves whole lines of memory.
@compute @workgroup_size(GROUP)
fn keep_history(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let end = min((group.x + 1u) * GROUP, counter(MANIFOLD_COUNT)) * MANIFOLD_QUADS;
    for (var i = group.x * GROUP * MANIFOLD_QUADS + thread; i < end; i += GROUP) {
        history_quads[i] = manifold_quads[i];
    }
}
