// Moves an anchored island's pieces by what the load solve says they have flexed. The bonds' loads turn with them, so
// the next solve feels the new shape: a structure sags, and a slender one buckles.

// In metres. Less than this is saved up, so that a stiff structure is left alone.
const LEAST_FLEX = 1e-4;
// What lies on a piece takes it to be rigid, and the two would bounce each other if it gave way within one step.
const FLEX_PER_STEP = 0.2;
// In metres a step. This wakes what lies on a piece.
const DISTURBING_FLEX = 1e-3;
// In radians. Beyond this a linear solve says nothing about the shape.
const GREATEST_FLEX = 0.3;

// In m/s. What presses on an anchored piece takes it to be rigid, so its force could fling a light one that gives way.
const GREATEST_GAIN = 1.0;

// A piece's movement in a step, held to a little more than that of the step before.
fn bounded_sway(slot: u32, sway: Six) -> Six {
    let gain = select(GREATEST_GAIN * params.dt, HUGE, params.settling != 0u);
    let before = nodes[slot].last_sway;
    return Six(at_most(sway.linear, length(before.linear) + gain),
               at_most(sway.angular, length(before.angular) + min(gain / bodies[slot].reach, HUGE)));
}

fn flex_piece(slot: u32, share: f32) {
    let body = &bodies[slot];
    let node = &nodes[slot];
    let mover = &movers[body.mover];
    let moved = bounded_sway(slot, times(node.flex, share));
    node.sway = bounded_sway(slot, node.sway);
    node.position += moved.linear;
    node.rotation = normalize(compose(from_rotation_vector(at_most(moved.angular, GREATEST_FLEX)), node.rotation));
    if length(moved.linear) > DISTURBING_FLEX { body.flags |= DISTURBED; }
    node.flex = times(node.flex, 1.0 - share);
    let inertia = turn_tensor(node.rotation, symmetric(body.moments, body.products));
    node.moments = moments_of(inertia);
    node.products = products_of(inertia);
    body.local_position = node.position;
    body.local_rotation = node.rotation;
    poses[slot] = Pose(mover.position + turn(mover.rotation, node.position), 1.0,
        compose(mover.rotation, node.rotation));
}

// Whether a piece is as low as the lowest anchor. An anchored piece meets nothing fixed, so this stands for the ground.
fn reaches_its_anchors(team: Team) -> bool {
    let down = unturn(movers[islands[team.root].mover].rotation, direction_or(params.gravity, vec3f()));
    var depths = vec2f(-HUGE);
    for (var i = thread_in_team; i < team.count; i += TEAM) {
        let slot = member(team, i);
        let depth = dot(nodes[slot].position, down);
        depths.x = max(depths.x, depth);
        for (var k = graph[slot].x; k < graph[slot].y; k++) {
            if !is_inside(graph[k].x) || nodes[graph[k].y].near != 0u { continue; }
            depths.y = max(depths.y, depth + dot(arm_of(graph[k].x), down));
        }
    }
    depths = -team_least(vec4f(-depths, 0.0, 0.0)).xy;
    return depths.x >= depths.y;
}

@compute @workgroup_size(TEAM)
fn flex_islands(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let root = listed_island(group, thread);
    if root == NONE { return; }
    if agreed_that(islands[root].flexed == 0u) { return; }
    let team = team_for(root);
    var most = vec2f();
    for (var i = thread; i < team.count; i += TEAM) {
        let slot = member(team, i);
        let angle = length(nodes[slot].flex.angular);
        most = max(most, vec2f(length(nodes[slot].flex.linear) + angle * bodies[slot].reach, angle));
    }
    most = -team_fold(vec4f(-most, 0.0, 0.0), true).xy;
    // A structure that cannot bear itself has no equilibrium to start in, and falls from where it was built.
    let hopeless = params.settling != 0u && ((islands[root].flexed & OVERLOADED) != 0u || most.y > GREATEST_FLEX);
    for (var i = thread; i < team.count && hopeless; i += TEAM) { nodes[member(team, i)].flex = Six(); }
    if agreed_that(hopeless || !(most.x > LEAST_FLEX)) {
        if thread == 0u { islands[root].flexed = 0u; }
        return;
    }
    let giving_way = agreed_that((islands[root].flexed & GIVING_WAY) != 0u);
    let share = select(FLEX_PER_STEP, 1.0, params.settling != 0u || giving_way);
    for (var i = thread; i < team.count; i += TEAM) { flex_piece(member(team, i), share); }
    team_sync();
    for (var i = thread; i < team.count; i += TEAM) {
        let range = graph[member(team, i)];
        for (var k = range.x; k < range.y; k++) {
            if owns_bond(graph[k].x, nodes[graph[k].y].near != 0u) { frame_bond(graph[k].x >> 1u); }
        }
    }
    var grounded = false;
    if giving_way { grounded = reaches_its_anchors(team); }
    if thread == 0u {
        if grounded { islands[root].flexed |= GROUNDED; }
        islands[root].stirred = STIRRED_STEPS;
        raise_to(ANY_PENDING, 1u);
        atomicAdd(&atoms[AWAKE_COUNT], team.count);
    }
}
