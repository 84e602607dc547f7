// Chooses the hits that are hard enough to need an impact solve, and afterwards hands its results to the step.

// A hit is hard if its peak force would use this share of the struck piece's weakest bond.
const HARD_SHARE = 0.5;
// Confined under a point, a material bears about this many times its crushing strength.
const CONFINEMENT = 2.0;
// An edge crushes more easily than a face.
const EDGE_STIFFNESS_SHARE = 0.25;
// Broken faces that slide faster than this grind to powder, for so long after a hit, and keep this share of friction.
const GRINDING_SPEED = 0.5;
const GRINDING_TIME = 0.15;
const GROUND_FRICTION_SHARE = 0.15;
const ROOT_BITS = 0xffffffu;

fn sliding_friction(friction: f32, speed: f32) -> f32 {
    return friction * mix(GROUND_FRICTION_SHARE, 1.0, 1.0 / (1.0 + speed * speed / (GRINDING_SPEED * GRINDING_SPEED)));
}

fn may_be_struck(slot: u32) -> bool {
    return (bodies[slot].flags & BREAKABLE) != 0u && islands[bodies[slot].island].tried != params.stamp;
}

fn mass_or_huge(mover: u32) -> f32 { return select(HUGE, mover_at(mover).mass, mover_at(mover).kind == DYNAMIC); }

// Hertz's secant stiffness at the peak of the hit, or that of crushing if it is less.
fn contact_stiffness(index: u32, mass: f32, speed: f32) -> f32 {
    let m = manifold_at(index);
    let a = &bodies[bodies_of(m).x];
    let b = &bodies[bodies_of(m).y];
    let radius = 0.5 * min(part_at(m.part_a).thickness, part_at(m.part_b).thickness);
    let modulus = 1.0 / (1.0 / a.modulus + 1.0 / b.modulus);
    let depth = pow(0.9375 * mass * speed * speed / (modulus * sqrt(radius)), 0.4);
    let crushing = 6.283 * radius * CONFINEMENT * min(a.crush_strength, b.crush_strength);
    return min(mass * speed * speed / (depth * depth), crushing);
}

// Whether the second body is a lone ball that meets no face of the first.
fn is_ball_on_edge(index: u32) -> bool {
    let m = manifold_at(index);
    let ball = part_at(m.part_b);
    if ball.kind != SPHERE || m.b != bodies_of(m).y || any(ball.position != mover_at(m.b).position) { return false; }
    let shape = shape_of(m.part_a, vec3f());
    let outward = unturn(shape.rotation, m.normal);
    for (var face = 0u; face < shape.face_count; face++) {
        if dot(face_plane(shape, face).xyz, outward) > 0.999 { return false; }
    }
    return shape.kind != PLANE;
}

struct Meeting { arm: vec3f, gap: f32 }

// The middle of the points that touch first.
fn first_meeting(index: u32, relative: Six) -> Meeting {
    let m = manifold_at(index);
    let arms = m.arms;
    let gaps = max(m.gaps, vec4f());
    let closing = max(-dot(m.normal, relative.linear) - cross(m.normal, relative.angular) * arms, vec4f(1e-3));
    let arrivals = gaps / closing;
    let shares = shares_of(select(vec4f(), vec4f(1.0),
                                  arrivals <= vec4f(min(min(arrivals.x, arrivals.y), min(arrivals.z, arrivals.w))
                                      + 1e-4)));
    return Meeting(arms * shares, dot(gaps, shares));
}

@compute @workgroup_size(GROUP)
fn aim_strikes(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= counter(MANIFOLD_COUNT) { return; }
    let m = manifold_at(id.x);
    let both = bodies_of(m);
    if !may_be_struck(both.x) && !may_be_struck(both.y) { return; }
    // Of two islands, the heavier has its turn first.
    let on_b = may_be_struck(both.y) && (!may_be_struck(both.x) || mass_or_huge(m.b) >= mass_or_huge(m.a));
    let side = select(-1.0, 1.0, on_b);
    let relative = minus(motion_at(Six(mover_at(m.b).velocity, mover_at(m.b).spin), m.offset),
        Six(mover_at(m.a).velocity, mover_at(m.a).spin));
    let meeting = first_meeting(id.x, relative);
    let velocity = motion_at(relative, meeting.arm).linear;
    let speed = -dot(velocity, m.normal);
    let struck = select(m.a, m.b, on_b);
    let striker = select(m.b, m.a, on_b);
    let inward = reversed(mover_at(struck).rotation);
    let mass = 1.0 / (1.0 / mass_or_huge(m.a) + 1.0 / mass_or_huge(m.b));

    var strike = Strike();
    strike.piece = select(both.x, both.y, on_b);
    strike.other = select(both.y, both.x, on_b);
    strike.island = bodies[strike.piece].island;
    strike.striker = select(NONE, striker, mover_at(striker).kind == DYNAMIC);
    strike.lead = id.x;
    strike.normal = turn(inward, m.normal * side);
    strike.gap = meeting.gap;
    strike.point = meeting.arm + m.offset * f32(on_b);
    strike.arm = turn(inward, strike.point) - bodies[strike.piece].local_position;
    strike.point += mover_at(struck).position;
    strike.lever = turn(inward, meeting.arm + m.offset * f32(!on_b));
    strike.velocity = turn(inward, velocity * side);
    strike.friction = m.friction;
    let stiffness = contact_stiffness(id.x, mass, max(speed, IMPACT_SPEED));
    strike.stiffness = stiffness;
    if !on_b && is_ball_on_edge(id.x) {
        let between = mover_at(m.a).position - mover_at(m.b).position;
        let gap_at_touch = meeting.gap + min(dot(between - m.offset, m.normal), 0.0);
        strike.edge = turn(inward, between + meeting.arm - m.normal * gap_at_touch);
        strike.radius = part_at(m.part_b).radius;
        strike.stiffness *= EDGE_STIFFNESS_SHARE;
        strike.friction = 0.0;
    }
    strike.arrival = meeting.gap / max(speed, 1e-9);
    strike.duration = HUGE;
    if strike.striker != NONE {
        let inverse = turn_tensor(compose(inward, mover_at(striker).rotation),
                                  inverse_definite(symmetric(mover_at(striker).moments, mover_at(striker).products)));
        strike.inverse_mass = 1.0 / mover_at(striker).mass;
        strike.inverse_moments = moments_of(inverse);
        strike.inverse_products = products_of(inverse);
    }
    if speed > IMPACT_SPEED && strike.arrival < params.dt
        && speed * sqrt(stiffness * mass) > HARD_SHARE * bodies[strike.piece].weakest {
        strike.duration = 3.1416 * sqrt(mass / stiffness);
        // A mover takes part in one impact at a time: the earliest.
        let claim = (u32(255.0 - 254.0 * strike.arrival / params.dt) << 24u) | strike.island;
        raise_to(params.claims + strike.island, claim);
        if strike.striker != NONE { raise_to(params.claims + striker, claim); }
    }
    let at = atomicAdd(&atoms[STRIKE_COUNT], 1u);
    if at < params.strike_capacity { strikes[at] = strike; }
}

fn is_claimed_by(slot: u32, island: u32) -> bool {
    let claim = counter(params.claims + slot);
    return claim != 0u && (claim & ROOT_BITS) == island;
}

// The argument counts the rounds, from 1.
@compute @workgroup_size(GROUP)
fn admit_strikes(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= counter(STRIKE_COUNT) { return; }
    let strike = &strikes[id.x];
    if !is_claimed_by(strike.island, strike.island)
        || (strike.striker != NONE && !is_claimed_by(strike.striker, strike.island)) {
        strike.island = NONE;
        add_ends(id.x, vec2u(NONE), vec2u());
        return;
    }
    add_ends(id.x, vec2u(strike.striker, strike.piece),
        vec2u(manifold_at(strike.lead).part_a, manifold_at(strike.lead).part_b));
    strike.lead = NONE;
    if strike.duration < HUGE {
        islands[strike.island].impact = UNDER_WAY;
        raise_to(IMPACT_ROUNDS, argument.x);
    }
}

// An impact that broke and bent nothing is forgotten, and the step treats it as any other contact.
@compute @workgroup_size(GROUP)
fn commit_strikes(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= counter(STRIKE_COUNT) { return; }
    let strike = strikes[id.x];
    if strike.island == NONE || islands[strike.island].shattered == 0u { return; }
    let rotation = movers[islands[strike.island].mover].rotation;
    let speed = -dot(strike.velocity, strike.normal);
    if strike.impulse > 0.0 && speed >= params.hit_speed {
        let at = atomicAdd(&atoms[STRIKE_HITS], 1u);
        if at < params.hit_capacity {
            hits[at] = Hit(strike.point, speed, turn(rotation, strike.normal), strike.impulse, strike.other,
                strike.piece);
        }
    }
    if strike.lead != id.x { return; }
    let mover = &movers[strike.striker];
    let gain = turn6(rotation, gain_of(strike));
    // The step will move it at its new speed throughout, though it kept the old one until it arrived.
    mover.position -= at_most(gain.linear, length(strike.velocity)) * islands[strike.island].arrival;
    mover.velocity += gain.linear;
    mover.spin += gain.angular;
    wake(strike.striker);
}

// An argument of 1 follows a blast.
@compute @workgroup_size(GROUP)
fn commit_pieces(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count || (bodies[id.x].flags & NETWORKED) == 0u { return; }
    let island = &islands[bodies[id.x].island];
    if island.shattered == 0u { return; }
    let rotation = mover_at(island.mover).rotation;
    if island.anchored != 0u {
        nodes[id.x].sway = plus(nodes[id.x].sway, times(nodes[id.x].shift, params.dt));
        nodes[id.x].last_sway = nodes[id.x].sway;
    } else {
        let gain = turn6(rotation, nodes[id.x].shift);
        velocities[id.x].linear += gain.linear;
        velocities[id.x].angular += gain.angular;
    }
    if island.meets_fixed != 0u { poses[id.x].position += turn(rotation, island.approach); }
    let body = &bodies[id.x];
    if argument.x == 1u {
        body.push -= nodes[id.x].blow.linear;
        body.push_angular -= nodes[id.x].blow.angular;
        nodes[id.x].blow = Six();
    }
    if nodes[id.x].cracked != 0u {
        body.flags = body.flags % SHAKEN + SHAKEN * u32(clamp(round(GRINDING_TIME / params.dt), 1.0, 65535.0));
    }
    body.changed = 1u;
    raise_to(REGROUP_DUE, 1u);
}
