// The preconditioner of the load solve: the sum of a correction for each piece, and of a rigid one for each run of
// 4, 16, 64... pieces in Morton order. The clusters of all levels lie one level after another in the island's places.

fn clusters_above(count: u32) -> u32 { return (count + 3u) / 4u; }

fn bond_block(item: u32, offset: vec3f) -> Block {
    let bond = &bonds[item >> 1u];
    let stiffness = by_secant(bond.stiffness, bond.secant);
    return spring_block(turn_tensor(bond.axes, diagonal(stiffness.linear)),
                        turn_tensor(bond.axes, diagonal(stiffness.angular)), arm_of(item) + offset);
}

// The stiffness, about `centre`, of what ties the member at `index` to anything outside its run of 2^`shift`.
fn boundary_block(team: Team, index: u32, shift: u32, centre: vec3f) -> Block {
    let slot = member(team, index);
    let offset = nodes[slot].position - centre;
    let inertia = islands[team.root].inertia;
    let pin = times(islands[team.root].pin, f32(index == team.count / 2u));
    var block = spring_block(diagonal(pin.linear + nodes[slot].mass * inertia),
                             diagonal(pin.angular) + symmetric(nodes[slot].moments, nodes[slot].products) * inertia,
                                 offset);
    let range = graph[slot];
    for (var i = range.x; i < range.y; i++) {
        let place = nodes[graph[i].y].near;
        if is_inside(graph[i].x) && (place == 0u || (place - 1u) >> shift != index >> shift) {
            block = add_blocks(block, bond_block(graph[i].x, offset));
        }
    }
    return block;
}

fn run_centre(team: Team, run: u32, shift: u32) -> vec3f {
    let start = run << shift;
    return nodes[member(team, (start + min(start + (1u << shift), team.count)) / 2u)].position;
}

// A free island's loads balance, so a spring that holds one piece carries nothing, and makes the system definite.
fn pin_island(team: Team) {
    if islands[team.root].anchored != 0u { return; }
    let range = graph[member(team, team.count / 2u)];
    var block = Block();
    for (var i = range.x; i < range.y; i++) {
        if is_inside(graph[i].x) { block = add_blocks(block, bond_block(graph[i].x, vec3f())); }
    }
    islands[team.root].pin = Six(moments_of(block.linear), moments_of(block.angular));
}

fn build_preconditioner(team: Team) {
    // Outside an impact, `near` is a piece's place in the list, from 1. It is 0 for an anchor.
    for (var i = thread_in_team; i < team.count; i += TEAM) { nodes[member(team, i)].near = i + 1u; }
    if thread_in_team == 0u { pin_island(team); }
    team_sync();
    var start = team.first;
    var count = team.count;
    for (var level = 2u; ; level += 2u) {
        // The pieces' own blocks come last, since they serve as scratch space for the clusters.
        let shift = select(level, 0u, count == 1u);
        for (var i = thread_in_team; i < team.count; i += TEAM) {
            let block = boundary_block(team, i, shift, run_centre(team, i >> shift, shift));
            nodes[member(team, i)].factor = block;
            if shift == 0u { nodes[member(team, i)].factor = factorise(block); }
        }
        team_sync();
        if shift == 0u { break; }
        count = clusters_above(count);
        for (var stride = 1u; stride < 1u << shift; stride *= 4u) {
            for (var i = 4u * stride * thread_in_team; i < team.count; i += 4u * stride * TEAM) {
                var block = nodes[member(team, i)].factor;
                for (var k = i + stride; k < min(i + 4u * stride, team.count); k += stride) {
                    block = add_blocks(block, nodes[member(team, k)].factor);
                }
                nodes[member(team, i)].factor = block;
            }
            team_sync();
        }
        for (var run = thread_in_team; run < count; run += TEAM) {
            nodes[start + run].cluster_centre = run_centre(team, run, shift);
            nodes[start + run].cluster_factor = factorise(nodes[member(team, run << shift)].factor);
        }
        team_sync();
        start += count;
    }
}

// Turns each piece's residual into a correction, in `scratch`, and returns the product of the two.
fn precondition(team: Team) -> f32 {
    var start = team.first;
    var below = team.count;
    while below > 1u {
        let count = clusters_above(below);
        for (var run = thread_in_team; run < count; run += TEAM) {
            let centre = nodes[start + run].cluster_centre;
            var load = Six();
            for (var k = 4u * run; k < min(4u * run + 4u, below); k++) {
                if start == team.first {
                    let node = &nodes[member(team, k)];
                    load = plus(load, load_from(node.residual, node.position - centre));
                } else {
                    let child = &nodes[start - below + k];
                    load = plus(load, load_from(child.cluster_residual, child.cluster_centre - centre));
                }
            }
            nodes[start + run].cluster_residual = load;
        }
        team_sync();
        start += count;
        below = count;
    }
    for (var place = team.first + thread_in_team; place < start; place += TEAM) {
        nodes[place].cluster_residual = solve_block(nodes[place].cluster_factor, nodes[place].cluster_residual);
    }
    team_sync();
    var product = 0.0;
    for (var i = thread_in_team; i < team.count; i += TEAM) {
        let node = &nodes[member(team, i)];
        var correction = solve_block(node.factor, node.residual);
        var run = i;
        var level_start = team.first;
        for (var count = team.count; count > 1u; count = clusters_above(count)) {
            run /= 4u;
            let cluster = &nodes[level_start + run];
            correction = plus(correction, motion_at(cluster.cluster_residual, node.position - cluster.cluster_centre));
            level_start += clusters_above(count);
        }
        node.scratch = correction;
        product += dot6(correction, node.residual);
    }
    return team_sum(vec4f(product)).x;
}
