// The impact solve: the pieces near a hard hit, and what hits them, in short explicit steps that span the contact, with
// bonds breaking as they go. A node's `shift` is here its velocity within the island, its `direction` holds its number
// of constraints over its mass, and its `scratch` that number over its inertia.

const SUBSTEPS_PER_CONTACT = 128u;
// In seconds, so that damage does not depend on the step. A longer contact goes on in the main step.
const LONGEST_HIT = 0.012;
const MAX_SUBSTEPS = 256u;
// A blast is briefer than the cracking that it starts.
const MAX_BLAST_SUBSTEPS = 512u;
const SUBSTEPS_PER_CHECK = 16u;
// A hit that has done no harm when its force has fallen to this share will do none.
const PAST_PEAK = 0.5;
const NEAR = 0x80000000u;
// A constraint this stiff for its share of the mass, over the square of the substep, cannot make that unstable.
const STABLE_STIFFNESS = 3.4 / (1.0 + 2.0 * VISCOSITY);
const STRIKE_STIFFNESS = STABLE_STIFFNESS / 2.5;
// In substeps. It damps the shortest waves, which pieces of this size cannot carry truly.
const VISCOSITY = 0.2;

// States of an island's `impact`, which is otherwise 0.
const UNDER_WAY = 1u;
const OVER = 2u;

// Each bond that takes part has a thread. The load solve's further ends are idle, and lend their room: the first two
// quads at each end in `graph` hold the load on that end, and the other two a row of the list of these.
struct Shock { bond: u32, pieces: vec2u, places: vec2u, breakable: bool }

// That of a piece which is held still.
const NO_END = NOT_DENORMAL / 2u;

fn shock_at(index: u32) -> Shock {
    let at = params.further_ends + 4u * index;
    let first = bitcast<vec4u>(sheets[at + 2u]) & vec4u(~NOT_DENORMAL);
    let second = bitcast<vec4u>(sheets[at + 3u]) & vec4u(~NOT_DENORMAL);
    return Shock(second.x, first.xy, first.zw, second.y != 0u);
}

fn put_shock(index: u32, shock: Shock) {
    let at = params.further_ends + 4u * index;
    sheets[at + 2u] = bitcast<vec4f>(vec4u(shock.pieces, shock.places) | vec4u(NOT_DENORMAL));
    sheets[at + 3u] = bitcast<vec4f>(vec4u(shock.bond, u32(shock.breakable), 0u, 0u) | vec4u(NOT_DENORMAL));
}

// Nothing, from `limit` on.
fn end_load(end: u32, limit: u32) -> Six {
    let at = params.further_ends + 4u * min(end, limit - 1u);
    return times(Six(sheets[at].xyz, sheets[at + 1u].xyz), f32(end < limit));
}

fn three_end_loads(end: u32, limit: u32) -> Six {
    return plus(plus(end_load(end, limit), end_load(end + 1u, limit)), end_load(end + 2u, limit));
}

fn put_end_load(end: u32, load: Six) {
    if end == NO_END { return; }
    sheets[params.further_ends + 4u * end] = vec4f(load.linear, 0.0);
    sheets[params.further_ends + 4u * end + 1u] = vec4f(load.angular, 0.0);
}

fn is_near(slot: u32) -> bool { return nodes[slot].near >= NEAR; }

fn near_piece(team: Team, index: u32) -> u32 { return nodes[team.first + index].key; }

fn mobility(inverse_mass: f32, inverse_inertia: mat3x3f, arm: vec3f) -> mat3x3f {
    return diagonal(vec3f(inverse_mass)) - skew(arm) * inverse_inertia * skew(arm);
}

fn shared_inverse_inertia(slot: u32) -> mat3x3f { return symmetric(nodes[slot].scratch.linear,
    nodes[slot].scratch.angular); }

fn piece_mobility(slot: u32, arm: vec3f) -> mat3x3f {
    return mobility(nodes[slot].direction.linear.x, shared_inverse_inertia(slot), arm);
}

// Moves the two sides of a contact by `travel`, which the piece makes from its striker.
fn move_strike(strike: ptr<function, Strike>, travel: vec3f) {
    if strike.radius == 0.0 {
        strike.gap += dot(travel, strike.normal);
        return;
    }
    strike.edge += travel;
    strike.gap = length(strike.edge) - strike.radius;
    strike.normal = direction_or(strike.edge, strike.normal);
    strike.lever = strike.edge;
}

// Only what `move_strike` changes.
fn put_strike(index: u32, strike: Strike) {
    strikes[index].gap = strike.gap;
    if strike.radius == 0.0 { return; }
    strikes[index].edge = strike.edge;
    strikes[index].normal = strike.normal;
    strikes[index].lever = strike.lever;
}

// Over a time in which the two sides did not press.
fn coast_strike(index: u32, travel: vec3f) {
    var strike = strikes[index];
    move_strike(&strike, travel);
    move_strike(&strike, strike.normal * max(-strike.gap, 0.0));
    put_strike(index, strike);
}

fn gain_of(strike: Strike) -> Six { return Six(strike.gain, strike.spin_gain); }

fn strike_velocity(strike: Strike) -> vec3f {
    let gain = gain_of(strikes[select(strike.lead, 0u, strike.lead == NONE)]);
    let striker = select(motion_at(gain, strike.lever).linear, vec3f(), strike.lead == NONE);
    return strike.velocity + motion_at(nodes[strike.piece].shift, strike.arm).linear - striker;
}

// A spring as stiff as the step allows, which gives way at the force of the contact law. So it hardly rebounds.
// Here and in `strain_bond` all is read before anything is written, since each later read would be waited for alone.
fn press_strike(index: u32, substep: f32) -> f32 {
    var strike = strikes[index];
    let velocity = strike_velocity(strike);
    let parting = dot(velocity, strike.normal);
    let sharing = select(f32(list_size(select(strike.striker, 0u, strike.lead == NONE))), 0.0, strike.lead == NONE);
    var give = piece_mobility(strike.piece, strike.arm);
    move_strike(&strike, velocity * substep);
    give += mobility(strike.inverse_mass, symmetric(strike.inverse_moments, strike.inverse_products), strike.lever)
        * sharing;
    let along = dot(strike.normal, give * strike.normal);
    let before = dot(strike.force, strike.normal);
    let most = max(-strike.gap, 0.0) * strike.stiffness;
    let pressure = clamp(before - STRIKE_STIFFNESS * parting / (along * substep), 0.0, most);
    let drag = strike.force - strike.normal * before
        - (velocity - strike.normal * parting) * (STRIKE_STIFFNESS / (sum3(moments_of(give)) * substep));
    let friction = sliding_friction(strike.friction, length(velocity - strike.normal * parting));
    put_strike(index, strike);
    strikes[index].force = strike.normal * pressure + at_most(drag, friction * pressure);
    strikes[index].impulse = strike.impulse + pressure * substep;
    return pressure;
}

// Returns the harm done.
fn strain_bond(shock: Shock, substep: f32) -> f32 {
    var bond = bonds[shock.bond];
    let change = times(bond_strain(bond, nodes[shock.pieces.x].shift, nodes[shock.pieces.y].shift), substep);
    let harm = shock_bond(&bond, shock.bond, change, substep, shock.breakable);
    let felt = turn6(bond.axes, bond.felt);
    put_end_load(shock.places.x, load_from(felt, bond.arm_a));
    put_end_load(shock.places.y, times(load_from(felt, bond.arm_b), -1.0));
    let kept = &bonds[shock.bond];
    kept.shock = bond.shock;
    if bond.state == CRACKED {
        kept.felt = bond.felt;
        kept.dents = bond.dents;
    }
    if harm > 0.0 {
        kept.damage = bond.damage;
        kept.delay = bond.delay;
    }
    if harm >= PARTED {
        kept.state = CRACKED;
        nodes[shock.pieces.x].cracked = 1u;
        nodes[shock.pieces.y].cracked = 1u;
    }
    return harm;
}

fn accelerate_striker(index: u32, substep: f32) {
    let strike = strikes[index];
    if strike.lead != index { return; }
    var recoil = Six();
    let range = list_of(strike.striker);
    for (var i = range.x; i < range.y; i++) {
        let other = &strikes[list_item(i) >> 1u];
        recoil = plus(recoil, load_from(Six(other.force * -substep, vec3f()), other.lever));
    }
    strikes[index].gain = strike.gain + recoil.linear * strike.inverse_mass;
    strikes[index].spin_gain =
        strike.spin_gain + symmetric(strike.inverse_moments, strike.inverse_products) * recoil.angular;
}

fn accelerate_piece(slot: u32, substep: f32, blasting: bool) {
    let node = &nodes[slot];
    let own_ends = node.range;
    let struck = list_of(slot);
    let velocity = node.shift;
    let mass = node.mass;
    let inverse_inertia = symmetric(node.residual.linear, node.residual.angular);
    var load = Six();
    if blasting { load = node.blast; }
    // By sixes, so that their reads are under way together.
    for (var k = own_ends.x; k < own_ends.y; k += 6u) {
        load = plus(load, plus(three_end_loads(k, own_ends.y), three_end_loads(k + 3u, own_ends.y)));
    }
    for (var k = struck.x; k < struck.y; k++) {
        let strike = &strikes[list_item(k) >> 1u];
        load = plus(load, load_from(Six(strike.force, vec3f()), strike.arm));
    }
    node.shift = plus(velocity, times(Six(load.linear / mass, inverse_inertia * load.angular), substep));
}

// Jumps to the next touch, if there is one within `time_left`. Returns how long that takes.
fn skip_to_next_touch(listed: vec2u, time_left: f32) -> f32 {
    var wait = HUGE;
    for (var i = listed.x + thread_in_team; i < listed.y; i += TEAM) {
        let strike = strikes[strikes[i].listed];
        let closing = -dot(strike_velocity(strike), strike.normal);
        if closing > IMPACT_SPEED && strike.gap > 0.0 { wait = min(wait, strike.gap / closing); }
    }
    wait = team_least(vec4f(wait)).x;
    for (var i = listed.x + thread_in_team; i < listed.y && wait < time_left; i += TEAM) {
        coast_strike(strikes[i].listed, strike_velocity(strikes[strikes[i].listed]) * wait);
    }
    team_sync();
    return wait;
}

@compute @workgroup_size(TEAM)
fn end_impacts(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let root = listed_island(group, thread);
    if root == NONE { return; }
    if agreed_that(islands[root].impact == 0u) { return; }
    let team = team_for(root);
    let count = islands[root].near_count;
    var momentum = vec4f();
    for (var i = thread_in_team; i < team.count; i += TEAM) {
        let slot = member(team, i);
        momentum += vec4f(nodes[slot].shift.linear, 1.0) * nodes[slot].mass;
        for (var k = graph[slot].x; k < graph[slot].y; k++) {
            let index = graph[k].x >> 1u;
            if owns_bond(graph[k].x, nodes[graph[k].y].near != 0u) && bonds[index].state == CRACKED {
                bonds[index].secant = min(bonds[index].secant, crack_secant(index, bonds[index].load));
            }
        }
    }
    momentum = team_sum(momentum);
    for (var i = thread_in_team; i < count; i += TEAM) { nodes[near_piece(team, i)].near &= ~NEAR; }
    if thread_in_team == 0u {
        islands[team.root].impact = 0u;
        islands[team.root].blasted = 0u;
        islands[team.root].approach = -momentum.xyz / momentum.w * islands[team.root].arrival;
    }
}

@compute @workgroup_size(TEAM)
fn run_impacts(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let root = listed_island(group, thread);
    if root == NONE { return; }
    var island = islands[root];
    if agreed_that(island.impact != UNDER_WAY) { return; }
    let team = team_for(root);
    let count = agreed(island.near_count);
    var over = false;
    for (var check = 0u; check < max(params.team_budget / (SUBSTEPS_PER_CHECK * team_work(count)), 1u)
        && !over; check++) {
        var activity = vec2f();
        let blasting = island.blasted != 0u && island.substeps < SUBSTEPS_PER_CONTACT;
        for (var substep = 0u; substep < SUBSTEPS_PER_CHECK; substep++) {
            for (var i = island.shocks.x + thread; i < island.shocks.y; i += TEAM) {
                activity.y = max(activity.y, strain_bond(shock_at(i), island.substep));
            }
            // The last threads have the least other work.
            let first_strike = island.contacts.x + TEAM - 1u - thread;
            for (var i = first_strike; i < island.contacts.y; i += TEAM) {
                activity.x = max(activity.x, press_strike(strikes[i].listed, island.substep));
            }
            team_sync();
            for (var i = thread; i < count; i += TEAM) {
                accelerate_piece(near_piece(team, i), island.substep, blasting);
            }
            for (var i = first_strike; i < island.contacts.y; i += TEAM) {
                accelerate_striker(strikes[i].listed, island.substep);
            }
            team_sync();
        }
        activity = -team_least(vec4f(-activity, 0.0, 0.0)).xy;
        island.shattered |= u32(activity.y >= BENT);
        island.harmless = select(0u, island.harmless + SUBSTEPS_PER_CHECK, activity.y == 0.0);
        island.peak_force = max(island.peak_force, activity.x);
        island.substeps += SUBSTEPS_PER_CHECK;
        island.elapsed += f32(SUBSTEPS_PER_CHECK) * island.substep;
        island.quiet = select(0u, island.quiet + 1u,
                              !blasting && activity.y < PARTED && activity.x <= 0.05 * island.peak_force);
        if agreed_that(island.quiet >= 2u) {
            island.elapsed += skip_to_next_touch(island.contacts, params.dt - island.elapsed);
            island.quiet = select(0u, NONE, island.elapsed >= params.dt);
        }
        over = agreed_that(island.quiet == NONE || island.substeps >= select(MAX_SUBSTEPS, MAX_BLAST_SUBSTEPS,
            island.blasted != 0u)
            || island.harmless >= SUBSTEPS_PER_CONTACT
            || (island.harmless == island.substeps && !blasting && activity.x < PAST_PEAK * island.peak_force));
    }
    if thread != 0u { return; }
    let kept = &islands[root];
    kept.impact = select(UNDER_WAY, OVER, over);
    kept.shattered = island.shattered;
    kept.harmless = island.harmless;
    kept.peak_force = island.peak_force;
    kept.substeps = island.substeps;
    kept.elapsed = island.elapsed;
    kept.quiet = island.quiet;
}
