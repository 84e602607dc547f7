// The loads in each island's bonds, by linear elasticity and conjugate gradients. The bonds' loads are the state and
// the unknowns are their changes, since a float position could not hold the stretch of a stiff bond. An anchored
// island's pieces also have their inertia, by implicit Euler, so it sways and can ride out a brief load.

// The solve stops when the energy of its error is about this share of the strain energy.
const LOAD_TOLERANCE = 1e-7;
const RESUME_TOLERANCE = 1e-8;
// A sway shows in the loads of the two steps after it.
const STIRRED_STEPS = 2u;

// When an island must be solved again.
const NEXT_ROUND = 1u;
const NEXT_STEP = 2u;

const FLEXED = 1u;
const OVERLOADED = 2u;
const GIVING_WAY = 4u;
const GROUNDED = 8u;
const YIELDED = 16u;

const FIRST_ROUND = 1u;
const LAST_ROUND = 2u;

// What acts on a piece, less what it takes to follow its mover's spin.
fn outside_load(slot: u32, spin: vec3f) -> Six {
    let node = &nodes[slot];
    return minus(turn6(node.rotation, node.applied), Six(cross(spin, cross(spin, node.position)) * node.mass,
                                                         cross(spin, symmetric(node.moments, node.products) * spin)));
}

fn momentum_of(slot: u32, motion: Six) -> Six {
    return Six(motion.linear * nodes[slot].mass, symmetric(nodes[slot].moments, nodes[slot].products) * motion.angular);
}

// Tension turns a piece into line, and compression out of it, with a stiffness that the solve leaves out, so a light
// piece would flap or leap. This much more rotary inertia, over the square of the step, keeps it steady and changes
// nothing at rest.
fn steadying(slot: u32, inertia: f32) -> f32 {
    var tension = 0.0;
    for (var k = graph[slot].x; k < graph[slot].y && inertia > 0.0; k++) {
        let item = graph[k].x;
        if is_inside(item) { tension += dot(load_on_end(item, carried_load(item >> 1u)).linear, arm_of(item)); }
    }
    return max(abs(tension) - inertia * sum3(nodes[slot].moments) / 6.0, 0.0);
}

// Copies the piece's mass and bonds into its sheet.
fn fill_sheet(team: Team, index: u32) {
    let slot = member(team, index);
    let place = team.first + index;
    let range = graph[slot];
    var filled = 0u;
    for (var k = range.x; k < range.y; k++) {
        if !is_inside(graph[k].x) { continue; }
        let beyond = nodes[graph[k].y].near;
        put_end(end_at(place, range.x, filled), graph[k].x, select(f32(team.first + beyond - 1u), -1.0, beyond == 0u));
        filled++;
    }
    for (; filled % 3u != 0u; filled++) { put_idle_end(end_at(place, range.x, filled)); }
    let node = &nodes[slot];
    let inertia = islands[team.root].inertia;
    sheets[field_at(place, POSITION_FIELD)] = vec4f(node.position, node.mass * inertia);
    sheets[field_at(place, MOMENTS_FIELD)] = vec4f(node.moments * inertia + node.taut, f32(filled));
    sheets[field_at(place, PRODUCTS_FIELD)] = vec4f(node.products * inertia, bitcast<f32>(range.x | NOT_DENORMAL));
}

// Returns the strain energy, with a floor for islands that carry nothing; then the size of the residuals, and of their
// change since the last iteration.
fn find_residuals(team: Team) -> vec3f {
    let mover = &movers[islands[team.root].mover];
    let spin = unturn(mover.rotation, mover.spin);
    var total = Six();
    for (var i = thread_in_team; i < team.count; i += TEAM) {
        total = plus(total, load_from(outside_load(member(team, i), spin), nodes[member(team, i)].position));
    }
    total = Six(team_sum3(total.linear), team_sum3(total.angular));
    // In a free island's frame gravity vanishes, and its pieces' inertia balances the other loads.
    var acceleration = Six(-unturn(mover.rotation, params.gravity), vec3f());
    if islands[team.root].anchored == 0u {
        acceleration = Six(total.linear / mover.mass, inverse_definite(symmetric(mover.moments, mover.products))
            * total.angular);
    }
    var energy = 0.0;
    var sizes = vec2f();
    for (var i = thread_in_team; i < team.count; i += TEAM) {
        let slot = member(team, i);
        let node = &nodes[slot];
        if (argument.x & FIRST_ROUND) != 0u {
            node.last_sway = times(node.sway, f32(1u - params.settling));
            node.sway = Six();
        }
        let flexing = times(minus(node.sway, node.last_sway), islands[team.root].inertia);
        var residual = minus(outside_load(slot, spin),
            momentum_of(slot, plus(motion_at(acceleration, node.position), flexing)));
        residual.angular -= (node.sway.angular - node.last_sway.angular) * node.taut;
        let range = graph[slot];
        for (var k = range.x; k < range.y; k++) {
            if !is_inside(graph[k].x) { continue; }
            let load = carried_load(graph[k].x >> 1u);
            residual = plus(residual, load_on_end(graph[k].x, load));
            energy += dot6(load, each_over(load, bonds[graph[k].x >> 1u].stiffness));
        }
        let place = team.first + i;
        let factor = block_at(place, FACTOR_FIELD);
        energy += node.mass * node.mass * sum3(moments_of(factor.linear));
        let change = minus(residual, six_at(place, RESIDUAL_FIELD));
        sizes += vec2f(dot6(residual, solve_block(factor, residual)), dot6(change, solve_block(factor, change)));
        put_six(place, SCRATCH_FIELD, residual);
        put_six(place, SHIFT_FIELD, Six());
        fill_sheet(team, i);
    }
    return team_sum3(vec3f(0.5 * energy, sizes));
}

// What flowed in the last step stays, so yielding gives no energy back. The secants are the best guess for this step.
fn keep_bends(team: Team) {
    for (var i = thread_in_team; i < team.count; i += TEAM) {
        let range = graph[member(team, i)];
        for (var k = range.x; k < range.y; k++) {
            let bond = &bonds[graph[k].x >> 1u];
            if !owns_bond(graph[k].x, nodes[graph[k].y].near != 0u) || bond.state == CRACKED { continue; }
            let lasting = times(each_over(bond.load, bond.stiffness), 1.0 - bond.secant.x);
            bond.dents += vec4f(lasting.angular, length(lasting.linear));
            bond.load = carried_load(graph[k].x >> 1u);
        }
    }
    team_sync();
}

@compute @workgroup_size(TEAM)
fn begin_loads(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let root = listed_island(group, thread);
    if root == NONE { return; }
    let island = &islands[root];
    if thread == 0u { raise_to(LARGEST_ISLAND, island.count); }
    let mover = &movers[island.mover];
    let may_change = select(mover.asleep == 0u, (island.stirred | params.edited) != 0u, mover.kind == FIXED);
    let due = island.pending == NEXT_ROUND || ((argument.x & FIRST_ROUND) != 0u && (island.pending != 0u
        || may_change));
    if agreed_that(island.solving != 0u || !due) { return; }
    let team = team_for(root);
    let inertia = select(0.0, 1.0 / (params.dt * params.dt), island.anchored != 0u && params.settling == 0u);
    let stale = agreed_that(island.stale != 0u || island.inertia != inertia);
    if stale {
        if thread == 0u { island.inertia = inertia; }
        build_preconditioner(team);
    }
    for (var i = thread; i < team.count && (argument.x & FIRST_ROUND) != 0u; i += TEAM) {
        nodes[member(team, i)].taut = steadying(member(team, i), inertia);
    }
    team_sync();
    if agreed_that((island.flexed & GIVING_WAY) != 0u && (argument.x & FIRST_ROUND) != 0u && inertia > 0.0) {
        keep_bends(team);
    }
    // A solve that ran out of time goes on where it stopped, unless its loads have changed.
    let unfinished = island.unfinished != 0u && !stale;
    let found = find_residuals(team);
    let resumes = unfinished && found.z < 0.05 * found.y + RESUME_TOLERANCE * found.x;
    for (var i = thread; i < team.count && !resumes; i += TEAM) {
        put_six(team.first + i, RESIDUAL_FIELD, six_at(team.first + i, SCRATCH_FIELD));
        put_six(team.first + i, DIRECTION_FIELD, Six());
    }
    if thread == 0u {
        if island.pending == 0u { island.adjustments = 0u; }
        if island.stirred > 0u && (argument.x & FIRST_ROUND) != 0u { island.stirred--; }
        island.stale = 0u;
        island.solving = 1u;
        island.energy = found.x;
        if !resumes {
            island.iterations = 0u;
            island.product = HUGE;
            island.last_product = HUGE;
        }
    }
}
