// Finds what intact bonds hold together, wherever a tie has changed.

fn is_regrouping(slot: u32) -> bool { return slot < params.body_count && has_flag(slot, REGROUPING); }

fn island_changed(tie: u32) {
    bodies[bodies[ties[tie].a].island].changed = 1u;
    if ties[tie].b != NONE { bodies[bodies[ties[tie].b].island].changed = 1u; }
    raise_to(REGROUP_DUE, 1u);
}

// The arguments of `start_regrouping` and `build_islands`, as in `Regrouping`.
const SPLIT = 0u;
const ANEW = 1u;

// Islands that split share out their old range of places. Once bonds have been added, all are given out anew.
@compute @workgroup_size(GROUP)
fn start_regrouping(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count { return; }
    if id.x == 0u { atomicStore(&atoms[ISLAND_COUNT], 0u); }
    let body = &bodies[id.x];
    let node = &nodes[id.x];
    let anew = argument.x == ANEW;
    let networked = (body.flags & NETWORKED) != 0u;
    let due = is_dynamic(id.x) && (bodies[body.island].changed != 0u || (anew && networked));
    let damaged = due && networked && islands[body.island].damaged != 0u;
    body.flags = (body.flags & ~(REGROUPING | DAMAGED)) | select(0u, REGROUPING, due) | select(0u, DAMAGED, damaged);
    if due { node.live_time = select(0.0, renewed_live_time(body.island), networked); }
    if due && networked {
        node.old_threat_energy = islands[body.island].threat_energy;
        node.old_rate = islands[body.island].rate;
        node.old_gives = islands[body.island].gives;
    }
    if anew { node.range_start = 0u; }
    if !has_flag(id.x, WAS_BONDED) {
        node.near = 0u;
        node.shown = Spatial();
        node.kick = Spatial();
    }
    atomicStore(&atoms[params.parents + id.x], id.x);
    atomicStore(&atoms[params.tallies + id.x], 0u);
    atomicStore(&atoms[params.anchors + id.x], 0u);
    atomicStore(&atoms[params.cursors + id.x], 0u);
}

@compute @workgroup_size(GROUP)
fn join_islands(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.tie_count || ties[id.x].state != INTACT { return; }
    if is_regrouping(ties[id.x].a) && is_regrouping(ties[id.x].b) { join(ties[id.x].a, ties[id.x].b); }
}

// What `anchors` gathers of an island.
const IS_ANCHORED = 1u;
const IS_JOINTED = 2u;
const IS_NEWBORN = 4u;
const ONE_BOND = 8u;

@compute @workgroup_size(GROUP)
fn count_members(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count { return; }
    let body = &bodies[id.x];
    body.changed = 0u;
    if !is_regrouping(id.x) { return; }
    let root = root_of(id.x);
    var flags = body.flags & ~(NETWORKED | JOINTED);
    var found = 0u;
    var owned = 0u;
    for (var i = graph[id.x].x; i < graph[id.x].y; i++) {
        let tie = &ties[graph[i].x >> 1u];
        if tie.state == JOINT {
            flags |= JOINTED;
            found |= IS_JOINTED;
        }
        if tie.state == CRACKED { flags |= WAS_BONDED; }
        if tie.state != INTACT { continue; }
        flags |= NETWORKED | WAS_BONDED;
        owned += u32(owns_bond(graph[i], is_dynamic(graph[i].y)));
        found |= select(IS_ANCHORED, 0u, is_dynamic(graph[i].y))
            | select(0u, IS_NEWBORN, (tie.marks & UNSETTLED) != 0u);
    }
    set_bits(params.anchors + root, found);
    if owned > 0u { atomicAdd(&atoms[params.anchors + root], owned * ONE_BOND); }
    body.flags = flags;
    body.island = root;
    body.clan = root;
    tables[params.ranks + id.x].x = atomicAdd(&atoms[params.tallies + root], 1u);
}

@compute @workgroup_size(GROUP)
fn allocate_islands(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count || !has_flag(id.x, NETWORKED) || bodies[id.x].island != id.x { return; }
    nodes[atomicAdd(&atoms[ISLAND_COUNT], 1u)].listed = id.x;
    if !is_regrouping(id.x) { return; }
    nodes[atomicAdd(&atoms[REBUILT_COUNT], 1u)].rebuilt = id.x;
    let found = counter(params.anchors + id.x);
    var island = Island();
    island.count = counter(params.tallies + id.x);
    island.first = nodes[id.x].range_start + atomicAdd(&atoms[params.cursors + nodes[id.x].range_start], island.count);
    island.bond_count = found / ONE_BOND;
    island.threat_energy = nodes[id.x].old_threat_energy;
    island.rate = nodes[id.x].old_rate;
    island.gives = nodes[id.x].old_gives;
    island.anchored = found & IS_ANCHORED;
    island.jointed = found & IS_JOINTED;
    island.newborn = found & IS_NEWBORN;
    island.live_time = nodes[id.x].live_time;
    island.damaged = u32(has_flag(id.x, DAMAGED));
    island.stale = 1u;
    islands[id.x] = island;
}

@compute @workgroup_size(GROUP)
fn fill_islands(@builtin(global_invocation_id) id: vec3u) {
    if !is_regrouping(id.x) || !has_flag(id.x, NETWORKED) { return; }
    let first = islands[bodies[id.x].island].first;
    let place = &nodes[first + tables[params.ranks + id.x].x];
    place.member = id.x;
    place.found = id.x;
    place.key = nodes[id.x].near;
    nodes[id.x].range_start = first;
    nodes[id.x].sag = Spatial();
}

// The rates that bonds need, in steps of an eighth of an octave from `least_live_rate`.
const RATE_STEPS = 64u;
var<workgroup> rate_counts: array<atomic<u32>, RATE_STEPS>;

fn quarter_area(tie: u32) -> f32 { return ties[tie].law.strength.half_y * ties[tie].law.strength.half_z; }

fn count_rate(tie: u32, slot: u32, other: u32, links: f32) {
    let law = &ties[tie].law;
    if law.failing_force >= HUGE { return; }
    let second = select(slot, other, is_dynamic(other));
    let inverse_mass = links / bodies[slot].mass + select(0.0, links / bodies[second].mass, second != slot);
    let rate = breaking_rate(ties[tie].stiffness.linear.x, law.failing_force,
                             min(bodies[slot].reach, bodies[second].reach),
                             inverse_mass, law.strength.ductile > 0.0);
    atomicAdd(&rate_counts[u32(round(8.0 * log2(clamp(rate, least_live_rate, greatest_rate) / least_live_rate)))], 1u);
}

fn median_rate() -> f32 {
    var total = 0u;
    for (var i = 0u; i < RATE_STEPS; i++) { total += atomicLoad(&rate_counts[i]); }
    var step = 0u;
    for (var seen = atomicLoad(&rate_counts[0]); total > 0u
        && seen <= total / 2u; seen += atomicLoad(&rate_counts[step])) {
        step++;
    }
    return least_live_rate * exp2(f32(step) / 8.0);
}

@compute @workgroup_size(TEAM)
fn build_islands(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    thread_in_team = thread;
    let index = group.x + group.y * ROW;
    if agreed_that(index >= counter(REBUILDING)) { return; }
    let team = team_for(agreed(nodes[index].rebuilt));
    if agreed_that(argument.x != ANEW && (team.count > TILE || islands[team.root].live_time > 0.0)) {
        inherit_order(team);
    } else {
        sort_members(team);
    }
    var mass = 0.0;
    for (var i = thread; i < team.count; i += TEAM) {
        nodes[member(team, i)].near = i + 1u;
        mass += bodies[member(team, i)].mass;
    }
    mass = team_sum(vec4f(mass)).x;
    if thread == 0u { islands[team.root].mass = mass; }
    // One team would be slow to read all of a large island's bonds. It keeps the figures of what it split from, whose
    // weakest bond was no stronger.
    if agreed_that(argument.x == SPLIT && team.count > 2u * TILE) { return; }
    for (var i = thread; i < RATE_STEPS; i += TEAM) { atomicStore(&rate_counts[i], 0u); }
    // The bonds' number, their area, and how many of them give in hits.
    var sums = vec4f();
    for (var i = thread; i < team.count; i += TEAM) {
        let slot = member(team, i);
        for (var k = graph[slot].x; k < graph[slot].y; k++) {
            if !owns_bond(graph[k], is_dynamic(min(graph[k].y, still_slot()))) { continue; }
            sums += vec4f(0.0, 1.0, quarter_area(graph[k].x >> 1u), f32(1u - ties[graph[k].x >> 1u].law.rigid_in_hits));
        }
    }
    sums = team_sum(sums);
    var energy = HUGE;
    for (var i = thread; i < team.count; i += TEAM) {
        let slot = member(team, i);
        for (var k = graph[slot].x; k < graph[slot].y; k++) {
            if !owns_bond(graph[k], is_dynamic(min(graph[k].y, still_slot()))) { continue; }
            let tie = graph[k].x >> 1u;
            if quarter_area(tie) * sums.y >= sliver_share * sums.z { energy = min(energy, ties[tie].law.break_energy); }
            count_rate(tie, slot, graph[k].y, max(2.0 * sums.y / f32(team.count), 1.0));
        }
    }
    energy = team_least(vec4f(energy)).x;
    if thread != 0u { return; }
    let island = &islands[team.root];
    island.threat_energy = threat_energy(energy, mass, is_small(team.root) && sums.w > 0.0);
    island.rate = median_rate();
    island.gives = u32(sums.w > 0.0);
    // Bonds that have lost their limits would let a hit wring a sliver round.
    if sums.w == 0.0 && !is_anchored(team.root) { island.live_time = 0.0; }
}

@compute @workgroup_size(GROUP)
fn start_clans(@builtin(global_invocation_id) id: vec3u) {
    if id.x < params.body_count { atomicStore(&atoms[params.parents + id.x], bodies[id.x].island); }
}

@compute @workgroup_size(GROUP)
fn join_clans(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.tie_count || ties[id.x].state != JOINT || ties[id.x].b == NONE { return; }
    if is_dynamic(ties[id.x].a) && is_dynamic(ties[id.x].b) { join(ties[id.x].a, ties[id.x].b); }
}

// An argument of 1 names the clans too.
@compute @workgroup_size(GROUP)
fn end_regrouping(@builtin(global_invocation_id) id: vec3u) {
    if id.x == 0u { atomicStore(&atoms[REGROUP_DUE], 0u); }
    if id.x < params.body_count && argument.x == 1u { bodies[id.x].clan = root_of(id.x); }
}

// An island's pieces, taken as one rigid body with their momentum.
struct Lump { centre: vec3f, mass: f32, velocity: Spatial, inertia: Tensor }

fn inertia_of(slot: u32) -> Tensor {
    return rotated_tensor(Tensor(bodies[slot].moments, bodies[slot].products), rotor_of(poses[slot].rotation));
}

// As `free_inverse` in asset/rotation_locks.h.
fn free_inverse(inertia: Tensor, slot: u32) -> Tensor {
    let free = vec3f((vec3u(bodies[slot].flags) & (vec3u(1u, 2u, 4u) * FIRST_LOCK)) == vec3u());
    let inverse = inverse_tensor(Tensor(inertia.diagonal * free + (1.0 - free), inertia.across * free.xxy * free.yzz));
    return Tensor(inverse.diagonal * free, inverse.across);
}

fn point_inertia(arm: vec3f, mass: f32) -> Tensor {
    let squares = arm * arm;
    return Tensor((squares.yxx + squares.zzy) * mass, arm.xxy * arm.yzz * -mass);
}

fn lump_of(team: Team) -> Lump {
    // Sums are taken about the first piece, so that they keep their precision.
    let origin = poses[team.root].position;
    let drift = velocities[team.root].linear;
    var moment = vec4f();
    var momentum = vec3f();
    for (var i = thread_in_team; i < team.count; i += TEAM) {
        let slot = member(team, i);
        moment += vec4f(poses[slot].position - origin, 1.0) * bodies[slot].mass;
        momentum += (velocities[slot].linear - drift) * bodies[slot].mass;
    }
    moment = team_sum(moment);
    let offset = moment.xyz / moment.w;
    let velocity = drift + team_sum3(momentum) / moment.w;
    var inertia = Tensor();
    var turning = vec3f();
    for (var i = thread_in_team; i < team.count; i += TEAM) {
        let slot = member(team, i);
        let arm = (poses[slot].position - origin) - offset;
        let own = inertia_of(slot);
        inertia = tensor_sum(inertia, tensor_sum(own, point_inertia(arm, bodies[slot].mass)));
        turning += tensor_times(own, velocities[slot].angular)
            + cross(arm, velocities[slot].linear - velocity) * bodies[slot].mass;
    }
    inertia = Tensor(team_sum3(inertia.diagonal), team_sum3(inertia.across));
    return Lump(origin + offset, moment.w, Spatial(velocity, tensor_times(inverse_tensor(inertia), team_sum3(turning))),
                inertia);
}
