// Explosions and other sudden impulses on bonded pieces go through the impact solve, as forces.

// An impulse says nothing of how long it takes; this is about a blast's or a hammer's time.
const BLAST_TIME = 0.002;

@compute @workgroup_size(GROUP)
fn admit_blasts(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count { return; }
    // No contacts take part.
    tables[params.list_ranges + id.x] = vec2u();
    let body = &bodies[id.x];
    if (body.flags & BREAKABLE) == 0u { return; }
    let blow = nodes[id.x].blow;
    if length(blow.linear) + length(blow.angular) / body.reach <= HARD_SHARE * body.weakest * BLAST_TIME { return; }
    islands[body.island].impact = UNDER_WAY;
    islands[body.island].blasted = 1u;
}

@compute @workgroup_size(TEAM)
fn begin_blasts(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let root = listed_island(group, thread);
    if root == NONE { return; }
    if agreed_that(islands[root].impact == 0u) { return; }
    let team = team_for(root);
    let mover = &movers[islands[root].mover];
    var total = Six();
    var moment = vec4f();
    for (var i = thread; i < team.count; i += TEAM) {
        let node = &nodes[member(team, i)];
        let blow = turn6(reversed(mover.rotation), node.blow);
        node.blast = times(blow, 1.0 / BLAST_TIME);
        total = plus(total, load_from(blow, node.position));
        moment += vec4f(node.position, 1.0) * (dot(blow.linear, blow.linear) + 1e-20);
    }
    total = Six(team_sum3(total.linear), team_sum3(total.angular));
    moment = team_sum(moment);
    choose_near_pieces(team, moment.xyz / moment.w, MAX_BLASTED_PIECES);
    // A free island already shows the impulses as a whole, so its pieces start that much behind it.
    var behind = Six();
    if islands[root].anchored == 0u {
        behind = Six(-total.linear / mover.mass,
                     inverse_definite(symmetric(mover.moments, mover.products)) * -total.angular);
    }
    for (var i = thread; i < team.count; i += TEAM) {
        let node = &nodes[member(team, i)];
        node.shift = motion_at(behind, node.position);
        if !is_near(member(team, i)) { node.blow = Six(); }
    }
    open_impact(team, BLAST_TIME, 0.0);
}
