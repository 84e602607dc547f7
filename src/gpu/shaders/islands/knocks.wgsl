// Looks ahead: wakes what will be knocked, and tells each island of the hardest knock that will reach it.

// A knock is a word: the high bits of its energy, then how early it lands, or zero if it is too slow to be a hit.
const TIME_BITS = 0xfffu;

struct Knock { energy: f32, time: f32 }

fn knock_word(energy: f32, time_bits: u32) -> u32 { return (bitcast<u32>(energy) & ~TIME_BITS) | time_bits; }

fn knock_on(root: u32) -> Knock {
    let word = max(counter(word_of(KNOCKS, root)), counter(word_of(KNOCKS + 1u, root)));
    let time = horizon() * f32(TIME_BITS - (word & TIME_BITS)) / f32(TIME_BITS - 1u);
    return Knock(bitcast<f32>(word & ~TIME_BITS), select(time, HUGE, (word & TIME_BITS) == 0u));
}

fn mass_with(slot: u32) -> f32 {
    if has_flag(slot, NETWORKED) { return islands[bodies[slot].island].mass; }
    return bodies[slot].mass;
}

fn is_anchored(slot: u32) -> bool { return has_flag(slot, NETWORKED) && islands[bodies[slot].island].anchored != 0u; }

fn inverse_mass_behind(slot: u32) -> f32 { return select(reciprocal(mass_with(slot)), 0.0, is_anchored(slot)); }

fn speed_of(slot: u32) -> f32 {
    return length(velocities[slot].linear) + length(velocities[slot].angular) * bodies[slot].reach;
}

// Each round reads one of a body's two words and raises the other, so the threads' timing cannot matter.
fn reach_body(slot: u32, energy: f32, time_bits: u32, round: u32) {
    if !is_dynamic(slot) { return; }
    let root = bodies[slot].island;
    let stirs = energy > 0.5 * mass_with(slot) * waking_speed * waking_speed;
    if !stirs && !(has_flag(slot, NETWORKED) && energy > islands[root].threat_energy) { return; }
    let word = knock_word(energy, time_bits);
    if word <= counter(word_of(KNOCKS + 1u - round % 2u, root)) { return; }
    if has_flag(slot, ASLEEP) { signal(bodies[slot].clan, ROUSED); }
    if atomicMax(&atoms[word_of(KNOCKS + round % 2u, root)], word) < word { raise_to(KNOCK_ROUNDS, round + 1u); }
}

// The first counts, not the hardest: a fast ball has contacts with pieces all along its path.
fn note_threat(slot: u32, energy: f32, time: f32) {
    let root = bodies[slot].island;
    if has_flag(slot, NETWORKED) && energy > islands[root].threat_energy { lower_time(word_of(FIRST_HIT, root), time); }
}

fn disturb_sleeper(index: u32) {
    let m = &manifolds[index];
    let sleeper = select(m.b, m.a, has_flag(m.a, ASLEEP));
    let other = m.a + m.b - sleeper;
    if has_flag(other, ASLEEP) || (bodies[other].flags & KIND) == FIXED { return; }
    let change = abs(sum4(m.crept) - m.sleeping_force);
    // Where nothing is restless, forces only shift about as bodies fall asleep, and would wake them for ever.
    let reloaded = has_flag(other, DISTURBED)
        && change > waking_share * (m.sleeping_force + mass_with(sleeper) * length(params.gravity));
    let stirred = (is_dynamic(other) && bodies[other].rest.time == 0.0) || speed_of(other) > waking_speed;
    let borne = share_borne_awake(sum4(m.crept), m.sleeping_force, mass_with(sleeper));
    if borne == 1.0 && !reloaded && m.speed < waking_speed && !(stirred && is_touching(*m)) { return; }
    signal(bodies[sleeper].clan, ROUSED);
    m.forces *= borne;
    m.crept *= borne;
    m.friction_force *= borne;
    m.friction_torque *= borne;
    // What rests on it must not be left hanging while the change passes on, a contact at a time.
    if reloaded { reach_body(sleeper, change * resting_distance, 0u, 0u); }
}

// When what a fast knock sets moving may have outrun the contacts that were found for it.
fn time_knock(index: u32) {
    let m = &manifolds[index];
    let heavier = &bodies[select(m.b, m.a, bodies[m.a].mass > bodies[m.b].mass)];
    var reach = heavier.reach;
    if !is_dynamic(m.a) && speed_of(m.a) == 0.0 && max(bodies[m.a].restitution, bodies[m.b].restitution) == 0.0 {
        reach = select(slapping_reach(heavier.thickness, reach), far_limit, part_at(m.part_a).kind == PLANE);
    }
    var end = knock_end(m.speed, m.time, reach, horizon());
    if end < far_limit { lower_time(FIRST_KNOCK_END, end); }
    let striker = select(m.b, m.a, has_flag(m.a, ADDED_WHOLE));
    if is_dynamic(m.a) && has_flag(m.a, ADDED_WHOLE) != has_flag(m.b, ADDED_WHOLE) && !has_flag(striker, NETWORKED) {
        end = boring_end(m.speed, m.time, bodies[striker].reach, horizon());
        if end < far_limit { lower_time(FIRST_BORING_END, end); }
    }
}

fn time_ploughing(index: u32, time: f32) {
    let m = &manifolds[index];
    let ball = select(m.b, m.a, !is_dynamic(m.a) || bodies[m.a].mass > bodies[m.b].mass);
    let struck = m.a + m.b - ball;
    if bodies[ball].roundness <= bodies[struck].reach { return; }
    let end = ploughing_end(velocities[ball].linear, velocities[struck].linear,
                            select(far_limit, bodies[ball].mass, is_dynamic(ball)), bodies[struck].mass,
                            bodies[ball].roundness, time, horizon());
    if end < far_limit { lower_time(FIRST_KNOCK_END, end); }
}

// An argument of 0 means that nothing sleeps and nothing is bonded.
@compute @workgroup_size(GROUP)
fn start_knocks(@builtin(global_invocation_id) id: vec3u) {
    if id.x < counter(KEPT_COUNT) || id.x >= counter(MANIFOLD_COUNT) { return; }
    let m = &manifolds[id.x];
    let knocks = m.speed >= bouncing_speed;
    if knocks { time_knock(id.x); }
    if knocks || (can_follow_sliding(contact_count()) && is_touching(*m)) {
        time_ploughing(id.x, select(0.0, m.time, knocks));
    }
    if argument.x == 0u { return; }
    if has_flag(m.a, ASLEEP) || has_flag(m.b, ASLEEP) { disturb_sleeper(id.x); }
    if m.speed < waking_speed || bodies[m.a].island == bodies[m.b].island { return; }
    let inverse_mass = inverse_mass_behind(m.a) + inverse_mass_behind(m.b);
    let energy = 0.5 * select(mass_with(m.b), reciprocal(inverse_mass), inverse_mass > 0.0) * m.speed * m.speed;
    let time_bits = select(TIME_BITS - u32(saturate(m.time / horizon()) * f32(TIME_BITS - 1u)), 0u,
                           m.speed < slowest_hit);
    reach_body(m.a, energy, time_bits, 0u);
    reach_body(m.b, energy, time_bits, 0u);
    if time_bits == 0u { return; }
    note_threat(m.a, energy, m.time);
    note_threat(m.b, energy, m.time);
}

fn pass_knock(source: u32, other: u32, round: u32) {
    let word = counter(word_of(KNOCKS + 1u - round % 2u, bodies[source].island));
    if word == 0u || is_anchored(source) { return; }
    reach_body(other, bitcast<f32>(word & ~TIME_BITS) * knock_share, word & TIME_BITS, round);
}

// The argument counts the rounds, from 1.
@compute @workgroup_size(GROUP)
fn spread_knocks(@builtin(global_invocation_id) id: vec3u) {
    if counter(KNOCK_ROUNDS) < argument.x || id.x >= counter(MANIFOLD_COUNT) || !is_touching(manifolds[id.x]) {
        return;
    }
    pass_knock(manifolds[id.x].a, manifolds[id.x].b, argument.x);
    pass_knock(manifolds[id.x].b, manifolds[id.x].a, argument.x);
}

// Contacts have taken over the cracks. What is tied to a moving kinematic body cannot sleep or stand.
@compute @workgroup_size(GROUP)
fn stir_ties(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.tie_count { return; }
    let tie = &ties[id.x];
    if tie.state == CRACKED { tie.state = GONE; }
    if tie.state == GONE || tie.b == NONE { return; }
    let driver = select(tie.a, tie.b, is_dynamic(tie.a));
    let driven = tie.a + tie.b - driver;
    if (bodies[driver].flags & KIND) != KINEMATIC || speed_of(driver) == 0.0 { return; }
    signal(bodies[driven].clan, WOKEN);
    if tie.state == INTACT { signal(bodies[driven].island, DRIVEN); }
}

@compute @workgroup_size(GROUP)
fn rouse_bodies(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count || !is_dynamic(id.x) { return; }
    if is_signalled(bodies[id.x].clan, ROUSED | WOKEN) { rouse(id.x); }
    if is_signalled(bodies[id.x].clan, WOKEN) { bodies[id.x].rest.time = 0.0; }
}
