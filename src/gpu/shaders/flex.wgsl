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

fn flex_piece(slot: u32, share: f32) {
    let body = &bodies[slot];
    let node = &nodes[slot];
    let mover = &movers[body.mover];
    node.position += node.flex.linear * share;
    node.rotation = normalize(compose(from_rotation_vector(node.flex.angular * share), node.rotation));
    if length(node.flex.linear) * share > DISTURBING_FLEX { body.flags |= DISTURBED; }
    node.flex = times(node.flex, 1.0 - share);
    let inertia = turn_tensor(node.rotation, symmetric(body.moments, body.products));
    node.moments = moments_of(inertia);
    node.products = products_of(inertia);
    body.local_position = node.position;
    body.local_rotation = node.rotation;
    poses[slot] = Pose(mover.position + turn(mover.rotation, node.position), 1.0, compose(mover.rotation, node.rotation));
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
    let hopeless = params.settling != 0u && (islands[root].flexed == OVERLOADED || most.y > GREATEST_FLEX);
    for (var i = thread; i < team.count && hopeless; i += TEAM) { nodes[member(team, i)].flex = Six(); }
    if agreed_that(hopeless || !(most.x > LEAST_FLEX)) {
        if thread == 0u { islands[root].flexed = 0u; }
        return;
    }
    let share = select(FLEX_PER_STEP, 1.0, params.settling != 0u || islands[root].flexed == GIVING_WAY);
    for (var i = thread; i < team.count; i += TEAM) { flex_piece(member(team, i), share); }
    team_sync();
    for (var i = thread; i < team.count; i += TEAM) {
        let range = graph[member(team, i)];
        for (var k = range.x; k < range.y; k++) {
            if owns_bond(graph[k].x, nodes[graph[k].y].near != 0u) { frame_bond(graph[k].x >> 1u); }
        }
    }
    if thread == 0u {
        islands[root].stirred = STIRRED_STEPS;
        raise_to(ANY_PENDING, 1u);
        atomicAdd(&atoms[AWAKE_COUNT], team.count);
    }
}
