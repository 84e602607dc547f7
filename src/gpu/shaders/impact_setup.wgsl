// Chooses the pieces and bonds that take part in an impact, and how stiff its short steps let them be.

// Beyond so many, an anchored island's pieces are held still.
const MAX_NEAR_PIECES = 320.0;
// A gentle hit takes so many, and one more for each weakest bond that its force could break.
const FEWEST_NEAR_PIECES = 48.0;
const MAX_BLASTED_PIECES = 1024.0;
// Of the speed of sound.
const CRACK_SPEED = 0.25;

var<workgroup> near_count: atomic<u32>;
var<workgroup> next_shock: atomic<u32>;
var<workgroup> next_strike: atomic<u32>;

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
    nodes[slot].range = graph[slot];
    for (var k = graph[slot].x; k < graph[slot].y; k++) {
        let item = graph[k].x;
        let other = graph[k].y;
        put_end_load(k, Six());
        if !owns_bond(item, is_near(other)) { continue; }
        var other_end = select(k, graph[other].x, is_near(other));
        while graph[other_end].x >> 1u != item >> 1u { other_end++; }
        // A piece that is held still throws back waves which it would really have passed on.
        let breakable = is_near(other) || nodes[other].near == 0u;
        let sides = vec4u(slot, other, k, select(NO_END, other_end, is_near(other)));
        let ordered = select(sides, sides.yxwz, (item & 1u) == 1u);
        put_shock(atomicAdd(&next_shock, 1u), Shock(item >> 1u, ordered.xy, ordered.zw, breakable));
        let bond = &bonds[item >> 1u];
        let limit = STABLE_STIFFNESS / (substep * substep);
        let gives = row_mobilities(item, slot, other);
        bond.softened = Six(min(bond.stiffness.linear, limit / gives.linear),
                            min(bond.stiffness.angular, limit / gives.angular));
        bond.shock = standing_load(*bond);
        bond.felt = Six();
        bond.damage = 0.0;
        if bond.state == CRACKED { bond.dents = vec4f(); }
        let sound = 2.0 * length(arm_of(item)) * sqrt(bond.stiffness.linear.x / nodes[slot].mass);
        bond.delay = 2.0 * sqrt(bond.half_y * bond.half_z) / (CRACK_SPEED * sound * substep + 1e-20);
    }
    for (var k = list_of(slot).x; k < list_of(slot).y; k++) {
        let strike = &strikes[list_item(k) >> 1u];
        coast_strike(list_item(k) >> 1u, strike.velocity * arrival);
        strikes[atomicAdd(&next_strike, 1u)].listed = list_item(k) >> 1u;
        if strike.striker == NONE { continue; }
        var first = list_of(strike.striker).x;
        while !is_near(strikes[list_item(first) >> 1u].piece) { first++; }
        strike.lead = list_item(first) >> 1u;
    }
}

fn open_impact(team: Team, contact_time: f32, arrival: f32) {
    if thread_in_team != 0u { return; }
    let island = &islands[team.root];
    island.near_count = atomicLoad(&near_count);
    island.substeps = 0u;
    island.quiet = 0u;
    island.harmless = 0u;
    island.substep = contact_time / f32(SUBSTEPS_PER_CONTACT);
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

@compute @workgroup_size(TEAM)
fn prepare_impacts(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let root = listed_island(group, thread);
    if root == NONE { return; }
    let island = &islands[root];
    if agreed_that(island.impact == 0u) { return; }
    let team = team_for(root);
    var owned = vec2f();
    for (var i = thread; i < island.near_count; i += TEAM) {
        owned.y += f32(list_size(near_piece(team, i)));
        let range = graph[near_piece(team, i)];
        for (var k = range.x; k < range.y; k++) { owned.x += f32(owns_bond(graph[k].x, is_near(graph[k].y))); }
    }
    let counts = vec2u(team_fold(vec4f(owned, 0.0, 0.0), false).xy);
    if thread == 0u {
        island.shocks = atomicAdd(&atoms[SHOCK_COUNT], counts.x) + vec2u(0u, counts.x);
        island.contacts = atomicAdd(&atoms[LISTED_STRIKES], counts.y) + vec2u(0u, counts.y);
        atomicStore(&next_shock, island.shocks.x);
        atomicStore(&next_strike, island.contacts.x);
    }
    workgroupBarrier();
    for (var i = thread; i < island.near_count; i += TEAM) {
        prepare_piece(near_piece(team, i), island.substep, island.arrival);
    }
}
