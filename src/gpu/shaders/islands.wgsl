// Finds what intact bonds hold together, wherever a bond has changed. A free island becomes one mover with its pieces'
// momentum, which makes it exactly rigid; an anchored one joins the mover of what it is bonded to.

fn is_regrouping(slot: u32) -> bool { return slot < params.body_count && (bodies[slot].flags & REGROUPING) != 0u; }

fn is_dynamic(slot: u32) -> bool { return (bodies[slot].flags & KIND) == DYNAMIC; }

// Islands that split share out their old range of places. Once bonds have been added, which an argument of 1 tells,
// all the places are given out anew.
@compute @workgroup_size(GROUP)
fn start_regrouping(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count { return; }
    if id.x == 0u { atomicStore(&atoms[ISLAND_COUNT], 0u); }
    let body = &bodies[id.x];
    let node = &nodes[id.x];
    let anew = argument.x == 1u;
    let due = is_dynamic(id.x) && (bodies[body.island].changed != 0u || (anew && (body.flags & NETWORKED) != 0u));
    body.flags = select(body.flags & ~REGROUPING, body.flags | REGROUPING | REGROUPED, due);
    if due { velocities[id.x].asleep = 0u; }
    if anew {
        node.range_start = 0u;
        node.sway = Six();
        node.flex = Six();
        node.blow = Six();
        node.near = 0u;
        node.shift = Six();
        node.direction = Six();
        node.scratch = Six();
    }
    atomicStore(&atoms[params.parents + id.x], id.x);
    atomicStore(&atoms[params.tallies + id.x], 0u);
    atomicStore(&atoms[params.anchors + id.x], NONE);
    atomicStore(&atoms[params.cursors + id.x], 0u);
}

@compute @workgroup_size(GROUP)
fn join_islands(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.bond_count || bonds[id.x].state != INTACT { return; }
    if is_regrouping(bonds[id.x].a) && is_regrouping(bonds[id.x].b) { join(bonds[id.x].a, bonds[id.x].b); }
}

fn least_strength(index: u32) -> f32 {
    let bond = &bonds[index];
    let moment = min(min(bond.capacity.angular.y, bond.capacity.angular.z), bond.break_torque);
    let lever = max(length(bond.position_a), length(bond.position_b)) + bond.half_y + bond.half_z;
    return min(min(min(bond.capacity.linear.x, bond.capacity.linear.y),
        min(bond.compression_capacity, bond.break_force)),
               select(moment / lever, HUGE, moment >= HUGE));
}

@compute @workgroup_size(GROUP)
fn count_members(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count { return; }
    let body = &bodies[id.x];
    body.changed = 0u;
    if !is_regrouping(id.x) { return; }
    let root = root_of(id.x);
    var flags = body.flags & ~(NETWORKED | BREAKABLE | LINKED);
    var weakest = HUGE;
    let range = graph[id.x];
    for (var i = range.x; i < range.y; i++) {
        let bond = graph[i].x >> 1u;
        let other = graph[i].y;
        if bonds[bond].state >= YIELDING { flags |= LINKED; }
        if bonds[bond].state != INTACT { continue; }
        flags |= NETWORKED | WAS_BONDED;
        weakest = min(weakest, least_strength(bond));
        // Something that moves is the better anchor, since the rest must follow it.
        if !is_dynamic(other) {
            atomicMin(&atoms[params.anchors + root],
                other | select(RESTING, 0u, (bodies[other].flags & KIND) == KINEMATIC));
        }
    }
    body.flags = flags | select(0u, BREAKABLE, weakest < HUGE);
    body.weakest = weakest;
    body.island = root;
    tables[params.ranks + id.x].x = atomicAdd(&atoms[params.tallies + root], 1u);
}

@compute @workgroup_size(GROUP)
fn allocate_islands(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count || (bodies[id.x].flags & NETWORKED) == 0u || bodies[id.x].island != id.x { return; }
    nodes[atomicAdd(&atoms[ISLAND_COUNT], 1u)].listed = id.x;
    if !is_regrouping(id.x) { return; }
    nodes[atomicAdd(&atoms[REBUILT_COUNT], 1u)].rebuilt = id.x;
    let anchor = counter(params.anchors + id.x);
    var island = Island();
    island.count = counter(params.tallies + id.x);
    island.first = nodes[id.x].range_start + atomicAdd(&atoms[params.cursors + nodes[id.x].range_start], island.count);
    island.anchored = u32(anchor != NONE);
    island.mover = select(id.x, anchor & ~RESTING, anchor != NONE);
    island.stale = 1u;
    island.flexed = GIVING_WAY * island.anchored;
    island.pending = NEXT_ROUND;
    islands[id.x] = island;
}

// A piece that has lost its anchor goes on as it was swaying.
fn release_sway(slot: u32) {
    let frame = compose(poses[slot].rotation, reversed(bodies[slot].local_rotation));
    let velocity = turn6(frame, times(bounded_sway(slot, nodes[slot].sway), 1.0 / max(params.dt, 1e-9)));
    velocities[slot].linear += velocity.linear;
    velocities[slot].angular += velocity.angular;
    nodes[slot].sway = Six();
    nodes[slot].last_sway = Six();
    nodes[slot].taut = 0.0;
}

@compute @workgroup_size(GROUP)
fn fill_islands(@builtin(global_invocation_id) id: vec3u) {
    if !is_regrouping(id.x) { return; }
    let body = &bodies[id.x];
    let networked = (body.flags & NETWORKED) != 0u;
    if (body.flags & WAS_BONDED) != 0u && (!networked || islands[body.island].anchored == 0u) { release_sway(id.x); }
    if networked {
        let first = islands[body.island].first;
        nodes[first + tables[params.ranks + id.x].x].member = id.x;
        nodes[id.x].range_start = first;
        movers[id.x] = Mover();
        return;
    }
    body.mover = id.x;
    body.local_position = vec3f();
    body.local_rotation = NO_TURN;
    movers[id.x] = Mover(poses[id.x].position, body.mass, poses[id.x].rotation, body.moments, body.reach, body.products,
                         DYNAMIC, velocities[id.x].linear, body.linear_damping, velocities[id.x].angular,
                         body.angular_damping, 1.0, 0.0, NONE, 0u, Rest());
}

fn make_island_mover(team: Team) {
    let origin = poses[team.root].position;
    var moment = vec4f();
    var momentum = vec4f();
    for (var i = thread_in_team; i < team.count; i += TEAM) {
        let slot = member(team, i);
        moment += vec4f(poses[slot].position - origin, 1.0) * bodies[slot].mass;
        momentum += vec4f(velocities[slot].linear, bodies[slot].linear_damping) * bodies[slot].mass;
    }
    moment = team_sum(moment);
    momentum = team_sum(momentum) / moment.w;
    let centre = origin + moment.xyz / moment.w;
    var inertia = mat3x3f();
    var turning = vec4f();
    var reach = 0.0;
    for (var i = thread_in_team; i < team.count; i += TEAM) {
        let slot = member(team, i);
        let body = &bodies[slot];
        let arm = poses[slot].position - centre;
        let own = turn_tensor(poses[slot].rotation, symmetric(body.moments, body.products));
        inertia += own - skew(arm) * skew(arm) * body.mass;
        turning += vec4f(own * velocities[slot].angular + cross(arm, velocities[slot].linear - momentum.xyz)
            * body.mass,
                         body.angular_damping * body.mass);
        reach = max(reach, length(arm) + body.reach);
    }
    let moments = team_sum3(moments_of(inertia));
    let products = team_sum3(products_of(inertia));
    turning = team_sum(turning);
    reach = -team_least(vec4f(-reach)).x;
    if thread_in_team == 0u {
        movers[team.root] = Mover(centre, moment.w, NO_TURN, moments, reach, products, DYNAMIC, momentum.xyz,
            momentum.w,
                                  inverse_definite(symmetric(moments, products)) * turning.xyz, turning.w / moment.w,
                                  1.0, 0.0, NONE, 0u, Rest());
    }
    team_sync();
}

@compute @workgroup_size(TEAM)
fn build_islands(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    thread_in_team = thread;
    let index = group.x + group.y * ROW;
    if agreed_that(index >= counter(REBUILDING)) { return; }
    let team = team_for(agreed(nodes[index].rebuilt));
    sort_members(team);
    if agreed_that(islands[team.root].anchored == 0u) { make_island_mover(team); }
    let mover = islands[team.root].mover;
    for (var i = thread; i < team.count; i += TEAM) {
        let slot = member(team, i);
        let body = &bodies[slot];
        let node = &nodes[slot];
        if body.mover != mover { node.flex = Six(); }
        body.mover = mover;
        body.local_position = unturn(movers[mover].rotation, poses[slot].position - movers[mover].position);
        body.local_rotation = normalize(compose(reversed(movers[mover].rotation), poses[slot].rotation));
        let inertia = turn_tensor(body.local_rotation, symmetric(body.moments, body.products));
        node.position = body.local_position;
        node.rotation = body.local_rotation;
        node.mass = body.mass;
        node.moments = moments_of(inertia);
        node.products = products_of(inertia);
    }
}

fn frame_bond(index: u32) {
    let bond = &bonds[index];
    let from_a = is_dynamic(bond.a);
    let own = &bodies[select(bond.b, bond.a, from_a)];
    let point = own.local_position + turn(own.local_rotation, select(bond.position_b, bond.position_a, from_a));
    bond.axes = compose(own.local_rotation, select(bond.rotation_b, bond.rotation_a, from_a));
    bond.arm_a = point - bodies[bond.a].local_position;
    bond.arm_b = point - bodies[bond.b].local_position;
}

// Decides which bonds each load solve holds, and puts those in their mover's frame.
@compute @workgroup_size(GROUP)
fn frame_bonds(@builtin(global_invocation_id) id: vec3u) {
    if id.x == 0u { atomicStore(&atoms[REGROUP_DUE], 0u); }
    if id.x >= params.bond_count { return; }
    let bond = &bonds[id.x];
    if bond.state == GONE || bond.state == JOINT || !(is_regrouping(bond.a) || is_regrouping(bond.b)) { return; }
    let from_a = is_dynamic(bond.a);
    let own = &bodies[select(bond.b, bond.a, from_a)];
    let other = select(bond.a, bond.b, from_a);
    let inside = (own.flags & NETWORKED) != 0u
        && select(!is_dynamic(own.mover), bodies[other].island == own.island, is_dynamic(other));
    if inside {
        frame_bond(id.x);
    } else if bond.state == CRACKED {
        bond.state = GONE;
    } else if bond.inside != 0u {
        bond.load = carried_load(id.x);
        bond.secant = vec3f(1.0);
        bond.shock = Six();
        bond.axes = bond.rotation_a;
        bond.arm_a = bond.position_a;
        bond.arm_b = bond.position_b;
    }
    bond.inside = u32(inside);
}
