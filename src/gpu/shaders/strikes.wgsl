// Chooses the hits that are hard enough to need an impact solve, and afterwards hands its results to the step.

// A hit is hard if its peak force would use this share of the struck piece's weakest bond.
const HARD_SHARE = 0.5;
const ROOT_BITS = 0xffffffu;

fn may_be_struck(slot: u32) -> bool {
    return (bodies[slot].flags & BREAKABLE) != 0u && islands[bodies[slot].island].tried != params.stamp;
}

fn mass_or_huge(mover: u32) -> f32 { return select(HUGE, movers[mover].mass, movers[mover].kind == DYNAMIC); }

// Hertz's secant stiffness at the peak of the hit, or that of crushing if it is less.
fn contact_stiffness(a: u32, b: u32, mass: f32, speed: f32) -> f32 {
    let radius = min(bodies[a].reach, bodies[b].reach);
    let modulus = 1.0 / (1.0 / bodies[a].modulus + 1.0 / bodies[b].modulus);
    let depth = pow(0.9375 * mass * speed * speed / (modulus * sqrt(radius)), 0.4);
    return min(1.333 * modulus * sqrt(radius * depth), 6.283 * radius
        * min(bodies[a].crush_strength, bodies[b].crush_strength));
}

struct Meeting { arm: vec3f, gap: f32 }

// The middle of the points that touch first.
fn first_meeting(index: u32, relative: Six) -> Meeting {
    let m = &manifolds[index];
    let arms = arms_of(index);
    let gaps = max(vec4f(m.points[0].w, m.points[1].w, m.points[2].w, m.points[3].w), vec4f());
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
    let m = &manifolds[id.x];
    if !may_be_struck(m.body_a) && !may_be_struck(m.body_b) { return; }
    // Of two islands, the heavier has its turn first.
    let on_b = may_be_struck(m.body_b) && (!may_be_struck(m.body_a) || mass_or_huge(m.b) >= mass_or_huge(m.a));
    let side = select(-1.0, 1.0, on_b);
    let relative = minus(motion_at(Six(movers[m.b].velocity, movers[m.b].spin), m.offset),
        Six(movers[m.a].velocity, movers[m.a].spin));
    let meeting = first_meeting(id.x, relative);
    let velocity = motion_at(relative, meeting.arm).linear;
    let speed = -dot(velocity, m.normal);
    let struck = select(m.a, m.b, on_b);
    let striker = select(m.b, m.a, on_b);
    let inward = reversed(movers[struck].rotation);
    let mass = 1.0 / (1.0 / mass_or_huge(m.a) + 1.0 / mass_or_huge(m.b));

    var strike = Strike();
    strike.piece = select(m.body_a, m.body_b, on_b);
    strike.other = select(m.body_b, m.body_a, on_b);
    strike.island = bodies[strike.piece].island;
    strike.striker = select(NONE, striker, movers[striker].kind == DYNAMIC);
    strike.lead = id.x;
    strike.normal = turn(inward, m.normal * side);
    strike.gap = meeting.gap;
    strike.point = meeting.arm + m.offset * f32(on_b);
    strike.arm = turn(inward, strike.point) - bodies[strike.piece].local_position;
    strike.point += movers[struck].position;
    strike.lever = turn(inward, meeting.arm + m.offset * f32(!on_b));
    strike.velocity = turn(inward, velocity * side);
    strike.friction = m.friction;
    strike.stiffness = contact_stiffness(m.body_a, m.body_b, mass, max(speed, IMPACT_SPEED));
    strike.arrival = meeting.gap / max(speed, 1e-9);
    strike.duration = HUGE;
    if strike.striker != NONE {
        let inverse = turn_tensor(compose(inward, movers[striker].rotation),
                                  inverse_definite(symmetric(movers[striker].moments, movers[striker].products)));
        strike.inverse_mass = 1.0 / movers[striker].mass;
        strike.inverse_moments = moments_of(inverse);
        strike.inverse_products = products_of(inverse);
    }
    if speed > IMPACT_SPEED && strike.arrival < params.dt
        && speed * sqrt(strike.stiffness * mass) > HARD_SHARE * bodies[strike.piece].weakest {
        strike.duration = 3.1416 * sqrt(mass / strike.stiffness);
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
        vec2u(manifolds[strike.lead].part_a, manifolds[strike.lead].part_b));
    strike.lead = NONE;
    if strike.duration < HUGE {
        islands[strike.island].impact = 1u;
        raise_to(IMPACT_ROUNDS, argument.x);
    }
}

// An impact that broke nothing is forgotten, and the step treats it as any other contact.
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
    let gain = turn6(rotation, strike.gain);
    // The step will move it at its new speed throughout, though it kept the old one until it arrived.
    mover.position -= at_most(gain.linear, length(strike.velocity)) * islands[strike.island].arrival;
    mover.velocity += gain.linear;
    mover.spin += gain.angular;
    wake(strike.striker);
}

@compute @workgroup_size(GROUP)
fn commit_pieces(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count || (bodies[id.x].flags & NETWORKED) == 0u { return; }
    let island = &islands[bodies[id.x].island];
    if island.shattered == 0u { return; }
    let rotation = movers[island.mover].rotation;
    let gain = turn6(rotation, nodes[id.x].shift);
    velocities[id.x].linear += gain.linear;
    velocities[id.x].angular += gain.angular;
    if island.meets_fixed != 0u { poses[id.x].position += turn(rotation, island.approach); }
    bodies[id.x].changed = 1u;
    raise_to(REGROUP_DUE, 1u);
}
