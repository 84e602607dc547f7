// The impact solve: the pieces near a hard hit, and what hits them, in short explicit steps that span the contact, with
// bonds breaking as they go. A node's `shift` is here its velocity within the island, its `direction` holds its number
// of constraints over its mass, and its `scratch` that number over its inertia.

const SUBSTEPS_PER_CONTACT = 128.0;
const MAX_SUBSTEPS = 512u;
const SUBSTEPS_PER_CHECK = 16u;
// Beyond so many, an anchored island's pieces are held still.
const MAX_NEAR_PIECES = 512.0;
const NEAR = 0x80000000u;
// Six rows, each this stiff for its share of the mass, cannot make an explicit step unstable.
const STABLE_STIFFNESS = 0.66 / (1.0 + 2.0 * VISCOSITY);
// In substeps. It damps the shortest waves, which pieces of this size cannot carry truly.
const VISCOSITY = 0.2;
// Of its strength in compression, that a cracked bond keeps.
const EDGE_SHARE = 0.2;
// Of the speed of sound.
const CRACK_SPEED = 0.25;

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

fn near_radius(team: Team, centre: vec3f) -> f32 {
    var bounds = vec2f(-8.0, 12.0); // Of its logarithm.
    for (var i = 0u; i < 12u; i++) {
        let middle = 0.5 * (bounds.x + bounds.y);
        var inside = 0.0;
        for (var k = thread_in_team; k < team.count; k += TEAM) {
            inside += f32(distance(nodes[member(team, k)].position, centre) <= exp2(middle));
        }
        bounds = select(vec2f(middle, bounds.y), vec2f(bounds.x, middle), team_sum(vec4f(inside)).x > MAX_NEAR_PIECES);
    }
    return exp2(bounds.x);
}

fn choose_near_pieces(team: Team, centre: vec3f) {
    var radius = HUGE;
    if agreed_that(islands[team.root].anchored != 0u && f32(team.count) > MAX_NEAR_PIECES) {
        radius = near_radius(team, centre);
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

fn prepare_piece(slot: u32, substep: f32, arrival: f32) {
    for (var k = graph[slot].x; k < graph[slot].y; k++) {
        let item = graph[k].x;
        let other = graph[k].y;
        if !owns_bond(item, is_near(other)) { continue; }
        let bond = &bonds[item >> 1u];
        let inward = reversed(bond.axes);
        let linear = turn_tensor(inward, piece_mobility(slot, arm_of(item)) + piece_mobility(other, arm_of(item ^ 1u)));
        let angular = turn_tensor(inward, shared_inverse_inertia(slot) + shared_inverse_inertia(other));
        let limit = STABLE_STIFFNESS / (substep * substep);
        bond.softened = Six(min(bond.stiffness.linear, limit / moments_of(linear)),
            min(bond.stiffness.angular, limit / moments_of(angular)));
        bond.shock = standing_load(item >> 1u);
        bond.felt = Six();
        bond.damage = 0.0;
        let sound = 2.0 * length(arm_of(item)) * sqrt(bond.stiffness.linear.x / nodes[slot].mass);
        bond.delay = 2.0 * sqrt(bond.half_y * bond.half_z) / (CRACK_SPEED * sound * substep + 1e-20);
    }
    for (var k = list_of(slot).x; k < list_of(slot).y; k++) {
        let strike = &strikes[list_item(k) >> 1u];
        strike.gap = max(strike.gap + dot(strike.velocity, strike.normal) * arrival, 0.0);
        if strike.striker == NONE { continue; }
        var first = list_of(strike.striker).x;
        while !is_near(strikes[list_item(first) >> 1u].piece) { first++; }
        strike.lead = list_item(first) >> 1u;
    }
}

@compute @workgroup_size(TEAM)
fn begin_impacts(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let root = listed_island(group, thread);
    if root == NONE { return; }
    if agreed_that(islands[root].impact == 0u) { return; }
    let team = team_for(root);
    // wgpu-native does not clear workgroup memory.
    if thread == 0u { atomicStore(&near_count, 0u); }
    var earliest = vec4f(HUGE); // Arrival, duration, piece, and 0 if the striker is not dynamic.
    for (var i = thread; i < team.count; i += TEAM) {
        let slot = member(team, i);
        for (var k = list_of(slot).x; k < list_of(slot).y; k++) {
            let strike = &strikes[list_item(k) >> 1u];
            if strike.duration < HUGE && strike.arrival < earliest.x {
                earliest = vec4f(strike.arrival, strike.duration, f32(slot), f32(strike.striker != NONE));
            }
        }
    }
    let arrival = team_least(earliest).x;
    earliest = team_least(select(vec4f(HUGE), earliest, earliest.x == arrival));
    choose_near_pieces(team, nodes[u32(earliest.z)].position);
    let substep = min(earliest.y, params.dt) / SUBSTEPS_PER_CONTACT;
    let count = atomicLoad(&near_count);
    for (var i = thread; i < count; i += TEAM) { prepare_piece(near_piece(team, i), substep, arrival); }
    if thread != 0u { return; }
    let island = &islands[root];
    island.near_count = count;
    island.substeps = 0u;
    island.quiet = 0u;
    island.substep = substep;
    island.arrival = arrival;
    island.elapsed = arrival;
    island.peak_force = 0.0;
    island.meets_fixed = u32(earliest.w == 0.0);
    island.tried = params.stamp;
}

// Past its strength a bond gives at constant load, and parts once that has cost the energy of a crack, or, if it is
// ductile, once it has bent too far. Returns whether it parted.
fn shock_bond(index: u32, strain: Six) -> bool {
    let bond = &bonds[index];
    var load = plus(bond.shock, each_times(bond.softened, strain));
    var parted = false;
    if bond.state != CRACKED {
        let used = material_utilisation(index, load);
        if used > 1.0 {
            let give = each_over(times(load, 1.0 - 1.0 / used), bond.softened);
            load = times(load, 1.0 / used);
            if (bond.flags & DUCTILE) != 0u {
                bond.damage += length(give.angular) / bond.break_bend + length(give.linear) / bond.break_slip;
                parted = bond.damage >= 1.0;
            } else {
                bond.damage += dot6(give, load);
                bond.delay -= 1.0;
                // A bond that has given far more than a crack costs does not wait for the crack to run.
                let spent = bond.damage + 0.5 * dot6(load, each_over(load, bond.stiffness));
                parted = spent >= bond.crack_energy && (bond.delay <= 0.0 || bond.damage > 4.0 * bond.crack_energy);
            }
        }
        parted = parted || weld_utilisation(index, load) > 1.0;
        if parted {
            load = minus(load, standing_load(index));
            bond.state = CRACKED;
            add_note(index, length(load.linear));
        }
    }
    var acting = plus(load, times(each_times(bond.softened, strain), VISCOSITY));
    if bond.state == CRACKED {
        if parted { load.linear.x = min(load.linear.x, 0.0); }
        // Broken faces meet along an edge, which crushes, and lose their hold as they slide past each other.
        bond.damage = select(bond.damage + length(strain.linear.yz), 0.0, parted);
        let hold = saturate(1.0 - bond.damage / min(bond.half_y, bond.half_z));
        load.linear.x = max(load.linear.x, -EDGE_SHARE * hold * min(bond.compression_capacity, 1e20));
        acting = by_secant(load, crack_secant(index, load));
        // An open crack remembers its width, and nothing else.
        load = Six(vec3f(max(load.linear.x, acting.linear.x), acting.linear.yz), acting.angular);
    }
    bond.shock = load;
    bond.felt = minus(acting, standing_load(index));
    return parted;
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
    strike.gap += parting * substep;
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
    let pressure = clamp(before - 2.0 * STABLE_STIFFNESS * parting / (along * substep), 0.0, -strike.gap
        * strike.stiffness);
    let drag = strike.force - strike.normal * before
        - (velocity - strike.normal * parting) * (2.0 * STABLE_STIFFNESS / (sum3(moments_of(give)) * substep));
    strike.force = strike.normal * pressure + at_most(drag, strike.friction * pressure);
    strike.impulse += pressure * substep;
    return pressure;
}

// Returns the greatest contact force, and whether a bond parted.
fn strain_piece(slot: u32, substep: f32) -> vec2f {
    var activity = vec2f();
    let own = nodes[slot].shift;
    for (var k = graph[slot].x; k < graph[slot].y; k++) {
        let item = graph[k].x;
        if !owns_bond(item, is_near(graph[k].y)) { continue; }
        if shock_bond(item >> 1u, times(strain_of(item, own, nodes[graph[k].y].shift), substep)) { activity.y = 1.0; }
    }
    for (var k = list_of(slot).x; k < list_of(slot).y; k++) { activity.x = max(activity.x,
        press_strike(list_item(k) >> 1u, substep)); }
    return activity;
}

fn accelerate_piece(slot: u32, substep: f32) {
    var load = Six();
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
            strikes[index].gap = max(strikes[index].gap + dot(strike_velocity(index), strikes[index].normal) * wait,
                0.0);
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
        for (var substep = 0u; substep < SUBSTEPS_PER_CHECK; substep++) {
            for (var i = thread; i < count; i += TEAM) { activity = max(activity,
                strain_piece(near_piece(team, i), island.substep)); }
            team_sync();
            for (var i = thread; i < count; i += TEAM) { accelerate_piece(near_piece(team, i), island.substep); }
            team_sync();
        }
        activity = -team_least(vec4f(-activity, 0.0, 0.0)).xy;
        island.shattered |= u32(activity.y);
        island.peak_force = max(island.peak_force, activity.x);
        island.substeps += SUBSTEPS_PER_CHECK;
        island.elapsed += f32(SUBSTEPS_PER_CHECK) * island.substep;
        island.quiet = select(0u, island.quiet + 1u, activity.y == 0.0 && activity.x <= 0.05 * island.peak_force);
        if agreed_that(island.quiet >= 2u) {
            island.elapsed += skip_to_next_touch(team, count, params.dt - island.elapsed);
            island.quiet = select(0u, NONE, island.elapsed >= params.dt);
        }
        over = agreed_that(island.quiet == NONE || island.substeps >= MAX_SUBSTEPS);
    }
    if thread == 0u { islands[root] = island; }
    if over || argument.x == 1u { end_impact(team, count); }
}
