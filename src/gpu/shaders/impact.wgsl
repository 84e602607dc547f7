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
// Beyond so many, an anchored island's pieces are held still.
const MAX_NEAR_PIECES = 320.0;
// A gentle hit takes so many, and one more for each weakest bond that its force could break.
const FEWEST_NEAR_PIECES = 48.0;
const MAX_BLASTED_PIECES = 1024.0;
// A hit that has done no harm when its force has fallen to this share will do none.
const PAST_PEAK = 0.5;
const NEAR = 0x80000000u;
// A constraint this stiff for its share of the mass, over the square of the substep, cannot make that unstable.
const STABLE_STIFFNESS = 3.4 / (1.0 + 2.0 * VISCOSITY);
const STRIKE_STIFFNESS = STABLE_STIFFNESS / 2.5;
// In substeps. It damps the shortest waves, which pieces of this size cannot carry truly.
const VISCOSITY = 0.2;
// Broken faces that touch only along an edge crush under this share of what their whole area bears.
const EDGE_SHARE = 0.2;
// Four corners with this share of a bond's stiffness leave the step stable.
const CORNER_SHARE = 0.1;
// Of the speed of sound.
const CRACK_SPEED = 0.25;

const CRACKING = 1.0;
const BENT = 2.0;
const PARTED = 3.0;

var<workgroup> near_count: atomic<u32>;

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

fn near_radius(team: Team, centre: vec3f, pieces: f32) -> f32 {
    var bounds = vec2f(-8.0, 12.0); // Of its logarithm.
    for (var i = 0u; i < 12u; i++) {
        let middle = 0.5 * (bounds.x + bounds.y);
        var inside = 0.0;
        for (var k = thread_in_team; k < team.count; k += TEAM) {
            inside += f32(distance(nodes[member(team, k)].position, centre) <= exp2(middle));
        }
        bounds = select(vec2f(middle, bounds.y), vec2f(bounds.x, middle), team_sum(vec4f(inside)).x > pieces);
    }
    return exp2(bounds.x);
}

fn choose_near_pieces(team: Team, centre: vec3f, most: f32) {
    // wgpu-native does not clear workgroup memory.
    if thread_in_team == 0u { atomicStore(&near_count, 0u); }
    var radius = HUGE;
    if agreed_that(islands[team.root].anchored != 0u && f32(team.count) > most) {
        radius = near_radius(team, centre, most);
    }
    for (var i = thread_in_team; i < team.count; i += TEAM) {
        let slot = member(team, i);
        let node = &nodes[slot];
        let near = distance(node.position, centre) <= radius;
        var constraints = f32(list_size(slot));
        for (var k = graph[slot].x; k < graph[slot].y; k++) { constraints += f32(is_inside(graph[k].x)); }
        let inverse = inverse_definite(symmetric(node.moments, node.products));
        let share = constraints * f32(near);
        node.near = (i + 1u) | select(0u, NEAR, near);
        node.shift = Six();
        node.cracked = 0u;
        node.direction = Six(vec3f(share / node.mass), vec3f());
        node.scratch = Six(moments_of(inverse) * share, products_of(inverse) * share);
        node.residual = Six(moments_of(inverse), products_of(inverse));
        if near { nodes[team.first + atomicAdd(&near_count, 1u)].key = slot; }
    }
    team_sync();
}

// The load that a bond starts the impact with. It brings failure nearer, but drives nothing: the load solve, not the
// impact, shares it out again once the bond has gone.
fn standing_load(index: u32) -> Six {
    let load = carried_load(index);
    return times(load, select(share_within(material_utilisation(index, load), 1.0), 0.0,
        bonds[index].state == CRACKED));
}

// Moves the two sides of a contact by `travel`, which the piece makes from its striker.
fn move_strike(index: u32, travel: vec3f) {
    let strike = &strikes[index];
    if strike.radius == 0.0 {
        strike.gap += dot(travel, strike.normal);
        return;
    }
    strike.edge += travel;
    strike.gap = length(strike.edge) - strike.radius;
    strike.normal = direction_or(strike.edge, strike.normal);
    strike.lever = strike.edge;
}

// The same, over a time in which they did not press.
fn coast_strike(index: u32, travel: vec3f) {
    move_strike(index, travel);
    move_strike(index, strikes[index].normal * max(-strikes[index].gap, 0.0));
}

fn magnitudes(m: mat3x3f) -> mat3x3f { return mat3x3f(abs(m[0]), abs(m[1]), abs(m[2])); }

// For each of a bond's six rows, how readily it gives, with all that the other five may add: Gershgorin's bound.
fn row_mobilities(item: u32, slot: u32, other: u32) -> Six {
    let inward = reversed(bonds[item >> 1u].axes);
    let own = shared_inverse_inertia(slot);
    let far = shared_inverse_inertia(other);
    let linear = magnitudes(turn_tensor(inward,
        piece_mobility(slot, arm_of(item)) + piece_mobility(other, arm_of(item ^ 1u))));
    let coupling = magnitudes(turn_tensor(inward, skew(arm_of(item)) * own + skew(arm_of(item ^ 1u)) * far));
    let angular = magnitudes(turn_tensor(inward, own + far));
    let scale = Six(inverseSqrt(moments_of(linear)), inverseSqrt(moments_of(angular)));
    return each_over(Six(linear * scale.linear + coupling * scale.angular,
                         scale.linear * coupling + angular * scale.angular), scale);
}

fn prepare_piece(slot: u32, substep: f32, arrival: f32) {
    for (var k = graph[slot].x; k < graph[slot].y; k++) {
        let item = graph[k].x;
        let other = graph[k].y;
        if !owns_bond(item, is_near(other)) { continue; }
        let bond = &bonds[item >> 1u];
        let limit = STABLE_STIFFNESS / (substep * substep);
        let gives = row_mobilities(item, slot, other);
        bond.softened = Six(min(bond.stiffness.linear, limit / gives.linear),
                            min(bond.stiffness.angular, limit / gives.angular));
        bond.shock = standing_load(item >> 1u);
        bond.felt = Six();
        bond.damage = 0.0;
        if bond.state == CRACKED { bond.dents = vec4f(); }
        let sound = 2.0 * length(arm_of(item)) * sqrt(bond.stiffness.linear.x / nodes[slot].mass);
        bond.delay = 2.0 * sqrt(bond.half_y * bond.half_z) / (CRACK_SPEED * sound * substep + 1e-20);
    }
    for (var k = list_of(slot).x; k < list_of(slot).y; k++) {
        let strike = &strikes[list_item(k) >> 1u];
        coast_strike(list_item(k) >> 1u, strike.velocity * arrival);
        if strike.striker == NONE { continue; }
        var first = list_of(strike.striker).x;
        while !is_near(strikes[list_item(first) >> 1u].piece) { first++; }
        strike.lead = list_item(first) >> 1u;
    }
}

fn open_impact(team: Team, contact_time: f32, arrival: f32) {
    let substep = contact_time / f32(SUBSTEPS_PER_CONTACT);
    let count = atomicLoad(&near_count);
    for (var i = thread_in_team; i < count; i += TEAM) { prepare_piece(near_piece(team, i), substep, arrival); }
    if thread_in_team != 0u { return; }
    let island = &islands[team.root];
    island.near_count = count;
    island.substeps = 0u;
    island.quiet = 0u;
    island.harmless = 0u;
    island.substep = substep;
    island.arrival = arrival;
    island.elapsed = arrival;
    island.peak_force = 0.0;
    island.meets_fixed = 0u;
}

@compute @workgroup_size(TEAM)
fn begin_impacts(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let root = listed_island(group, thread);
    if root == NONE { return; }
    if agreed_that(islands[root].impact == 0u) { return; }
    let team = team_for(root);
    var earliest = vec4f(HUGE); // Arrival, duration, piece, and 0 if the striker is not dynamic.
    var overload = 0.0;
    for (var i = thread; i < team.count; i += TEAM) {
        let slot = member(team, i);
        for (var k = list_of(slot).x; k < list_of(slot).y; k++) {
            let strike = &strikes[list_item(k) >> 1u];
            if strike.duration == HUGE { continue; }
            let force = -dot(strike.velocity, strike.normal) * strike.stiffness * strike.duration / 3.1416;
            overload = max(overload, force / bodies[slot].weakest);
            if strike.arrival < earliest.x {
                earliest = vec4f(strike.arrival, strike.duration, f32(slot), f32(strike.striker != NONE));
            }
        }
    }
    let arrival = team_least(earliest).x;
    earliest = team_least(select(vec4f(HUGE), earliest, earliest.x == arrival));
    overload = -team_fold(vec4f(-overload), true).x;
    choose_near_pieces(team, nodes[u32(earliest.z)].position, min(FEWEST_NEAR_PIECES + overload, MAX_NEAR_PIECES));
    open_impact(team, min(earliest.y, LONGEST_HIT), arrival);
    if thread != 0u { return; }
    islands[root].meets_fixed = u32(earliest.w == 0.0);
    islands[root].tried = params.stamp;
}

// Broken faces press at their four corners, which crush, and rub until they have slid past each other.
fn shock_crack(index: u32, change: Six, substep: f32) {
    let bond = &bonds[index];
    let strain = plus(bond.shock, change);
    bond.shock = strain;
    let half = vec2f(bond.half_y, bond.half_z);
    let tilt = strain.angular.zy * half;
    let rock = abs(tilt.x) + abs(tilt.y);
    if strain.linear.x >= rock || any(abs(strain.linear.yz) > 2.0 * half) {
        bond.felt = Six();
        return;
    }
    let stiffness = CORNER_SHARE * bond.softened.linear.x;
    let crushing = 0.25 * bond.compression_capacity * select(1.0, EDGE_SHARE, strain.linear.x + rock > 0.0);
    let y = vec4f(1.0, -1.0, 1.0, -1.0);
    let z = vec4f(1.0, 1.0, -1.0, -1.0);
    let depths = y * tilt.x - z * tilt.y - strain.linear.x;
    let dents = max(bond.dents, depths - crushing / stiffness);
    let pressures = max(depths - dents, vec4f()) * stiffness;
    let friction = sliding_friction(bond.friction, length(change.linear.yz) / substep);
    let drag = bond.felt.linear.yz + bond.softened.linear.yz * change.linear.yz;
    bond.dents = dents;
    bond.felt = Six(vec3f(-sum4(pressures), drag * share_within(length(drag), friction * sum4(pressures))),
                    vec3f(0.0, -dot(pressures, z) * half.y, dot(pressures, y) * half.x));
}

// Past its strength a bond gives at constant load, and parts once that has cost the energy of a crack and the crack
// has had time to cross it, or, if it is ductile, once it has bent too far. Returns the harm done.
fn shock_bond(index: u32, change: Six, substep: f32, breakable: bool) -> f32 {
    let bond = &bonds[index];
    if bond.state == CRACKED {
        shock_crack(index, change, substep);
        return 0.0;
    }
    let softened = bond.softened;
    var load = plus(bond.shock, each_times(softened, change));
    let increase = dynamic_increase(index);
    let used = material_utilisation(index, load) / increase;
    let gives = breakable && used > 1.0;
    var parted = breakable && weld_utilisation(index, load) > 1.0;
    if gives {
        let give = each_over(times(load, 1.0 - 1.0 / used), softened);
        load = times(load, 1.0 / used);
        if (bond.flags & DUCTILE) != 0u {
            bond.damage += max(length(give.angular) / bond.break_bend, length(give.linear) / bond.break_slip);
            parted = parted || bond.damage >= 1.0;
        } else {
            bond.damage += dot6(give, load);
            bond.delay -= 1.0;
            let spent = bond.damage + 0.5 * dot6(load, each_over(load, softened));
            parted = parted || (bond.delay <= 0.0 && spent >= bond.crack_energy * increase);
        }
    }
    if !parted {
        bond.shock = load;
        bond.felt = minus(plus(load, times(each_times(softened, change), VISCOSITY)), standing_load(index));
        return select(0.0, select(CRACKING, BENT, (bond.flags & DUCTILE) != 0u), gives);
    }
    add_note(index, length(load.linear));
    load = minus(load, standing_load(index));
    bond.state = CRACKED;
    bond.shock = Six(vec3f(min(load.linear.x, 0.0) / softened.linear.x, 0.0, 0.0), vec3f());
    bond.felt = load;
    bond.dents = vec4f();
    shock_crack(index, Six(), substep);
    return PARTED;
}

fn strike_velocity(index: u32) -> vec3f {
    let strike = &strikes[index];
    var velocity = strike.velocity + motion_at(nodes[strike.piece].shift, strike.arm).linear;
    if strike.lead != NONE { velocity -= motion_at(strikes[strike.lead].gain, strike.lever).linear; }
    return velocity;
}

// A spring as stiff as the step allows, which gives way at the force of the contact law. So it hardly rebounds.
fn press_strike(index: u32, substep: f32) -> f32 {
    let strike = &strikes[index];
    let velocity = strike_velocity(index);
    let parting = dot(velocity, strike.normal);
    move_strike(index, velocity * substep);
    if strike.gap >= 0.0 {
        strike.force = vec3f();
        return 0.0;
    }
    var give = piece_mobility(strike.piece, strike.arm);
    if strike.lead != NONE {
        give += mobility(strike.inverse_mass, symmetric(strike.inverse_moments, strike.inverse_products), strike.lever)
            * f32(list_size(strike.striker));
    }
    let along = dot(strike.normal, give * strike.normal);
    let before = dot(strike.force, strike.normal);
    let pressure = clamp(before - STRIKE_STIFFNESS * parting / (along * substep), 0.0, -strike.gap
        * strike.stiffness);
    let drag = strike.force - strike.normal * before
        - (velocity - strike.normal * parting) * (STRIKE_STIFFNESS / (sum3(moments_of(give)) * substep));
    let friction = sliding_friction(strike.friction, length(velocity - strike.normal * parting));
    strike.force = strike.normal * pressure + at_most(drag, friction * pressure);
    strike.impulse += pressure * substep;
    return pressure;
}

// Returns the greatest contact force, and the worst that happened to a bond.
fn strain_piece(slot: u32, substep: f32) -> vec2f {
    var activity = vec2f();
    let own = nodes[slot].shift;
    for (var k = graph[slot].x; k < graph[slot].y; k++) {
        let item = graph[k].x;
        let other = graph[k].y;
        if !owns_bond(item, is_near(other)) { continue; }
        // A piece that is held still throws back waves which it would really have passed on.
        let breakable = is_near(other) || nodes[other].near == 0u;
        let harm = shock_bond(item >> 1u, times(strain_of(item, own, nodes[other].shift), substep), substep, breakable);
        activity.y = max(activity.y, harm);
        if harm < PARTED { continue; }
        nodes[slot].cracked = 1u;
        nodes[other].cracked = 1u;
    }
    for (var k = list_of(slot).x; k < list_of(slot).y; k++) { activity.x = max(activity.x,
        press_strike(list_item(k) >> 1u, substep)); }
    return activity;
}

fn accelerate_piece(slot: u32, substep: f32, blasting: bool) {
    var load = Six();
    if blasting { load = nodes[slot].blast; }
    for (var k = graph[slot].x; k < graph[slot].y; k++) {
        if is_inside(graph[k].x) { load = plus(load, load_on_end(graph[k].x, bonds[graph[k].x >> 1u].felt)); }
    }
    for (var k = list_of(slot).x; k < list_of(slot).y; k++) {
        let index = list_item(k) >> 1u;
        let strike = &strikes[index];
        load = plus(load, load_from(Six(strike.force, vec3f()), strike.arm));
        if strike.lead != index { continue; }
        var recoil = Six();
        for (var i = list_of(strike.striker).x; i < list_of(strike.striker).y; i++) {
            recoil = minus(recoil, load_from(Six(strikes[list_item(i) >> 1u].force, vec3f()),
                strikes[list_item(i) >> 1u].lever));
        }
        strike.gain = plus(strike.gain, times(Six(recoil.linear * strike.inverse_mass,
            symmetric(strike.inverse_moments, strike.inverse_products) * recoil.angular), substep));
    }
    let node = &nodes[slot];
    node.shift = plus(node.shift, times(Six(load.linear / node.mass,
        symmetric(node.residual.linear, node.residual.angular) * load.angular), substep));
}

// Jumps to the next touch, if there is one within `time_left`. Returns how long that takes.
fn skip_to_next_touch(team: Team, count: u32, time_left: f32) -> f32 {
    var wait = HUGE;
    for (var i = thread_in_team; i < count; i += TEAM) {
        let range = list_of(near_piece(team, i));
        for (var k = range.x; k < range.y; k++) {
            let index = list_item(k) >> 1u;
            let closing = -dot(strike_velocity(index), strikes[index].normal);
            if closing > IMPACT_SPEED && strikes[index].gap > 0.0 { wait = min(wait, strikes[index].gap / closing); }
        }
    }
    wait = team_least(vec4f(wait)).x;
    for (var i = thread_in_team; i < count && wait < time_left; i += TEAM) {
        let range = list_of(near_piece(team, i));
        for (var k = range.x; k < range.y; k++) {
            let index = list_item(k) >> 1u;
            coast_strike(index, strike_velocity(index) * wait);
        }
    }
    return wait;
}

fn end_impact(team: Team, count: u32) {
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

// An argument of 1 marks the last dispatch, which must end the impact.
@compute @workgroup_size(TEAM)
fn run_impacts(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let root = listed_island(group, thread);
    if root == NONE { return; }
    var island = islands[root];
    if agreed_that(island.impact == 0u) { return; }
    let team = team_for(root);
    let count = agreed(island.near_count);
    var over = false;
    for (var check = 0u; check < max(params.team_budget / (SUBSTEPS_PER_CHECK * team_work(count)), 1u)
        && !over; check++) {
        var activity = vec2f();
        let blasting = island.blasted != 0u && island.substeps < SUBSTEPS_PER_CONTACT;
        for (var substep = 0u; substep < SUBSTEPS_PER_CHECK; substep++) {
            for (var i = thread; i < count; i += TEAM) { activity = max(activity,
                strain_piece(near_piece(team, i), island.substep)); }
            team_sync();
            for (var i = thread; i < count; i += TEAM) {
                accelerate_piece(near_piece(team, i), island.substep, blasting);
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
            island.elapsed += skip_to_next_touch(team, count, params.dt - island.elapsed);
            island.quiet = select(0u, NONE, island.elapsed >= params.dt);
        }
        over = agreed_that(island.quiet == NONE || island.substeps >= select(MAX_SUBSTEPS, MAX_BLAST_SUBSTEPS,
            island.blasted != 0u)
            || island.harmless >= SUBSTEPS_PER_CONTACT
            || (island.harmless == island.substeps && !blasting && activity.x < PAST_PEAK * island.peak_force));
    }
    if thread == 0u { islands[root] = island; }
    if over || argument.x == 1u { end_impact(team, count); }
}
