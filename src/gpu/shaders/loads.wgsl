// The loads in each island's bonds, by linear elasticity and conjugate gradients. The bonds' loads are the state and
// the unknowns are their changes, since a float position could not hold the stretch of a stiff bond. An anchored
// island's pieces also have their inertia, by implicit Euler, so it sways and can ride out a brief load.

// The solve stops when the energy of its error is about this share of the strain energy.
const LOAD_TOLERANCE = 3e-8;
const RESUME_TOLERANCE = 1e-8;
const TOLERANCE_TO_BREAK = 1e-5;
// Only bonds that are this near to the worst fail in one round; the rest may be relieved by that.
const FAILING_SHARE = 0.6;
const MAX_ADJUSTMENTS = 12u;

// When an island must be solved again.
const NEXT_ROUND = 1u;
const NEXT_STEP = 2u;

const FIRST_ROUND = 1u;
const LAST_ROUND = 2u;

@compute @workgroup_size(GROUP)
fn list_piece_ends(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= constraint_count() { return; }
    var owners = vec2u(NONE);
    var key = vec2u();
    if id.x < counter(MANIFOLD_COUNT) && sum4(manifolds[id.x].pressure) > 0.0 {
        let m = &manifolds[id.x];
        let networked = (vec2u(bodies[m.body_a].flags, bodies[m.body_b].flags) & vec2u(NETWORKED)) != vec2u();
        owners = select(owners, vec2u(m.body_a, m.body_b), networked);
        key = vec2u(m.part_a, m.part_b);
    }
    add_ends(id.x, owners, key);
}

@compute @workgroup_size(GROUP)
fn gather_loads(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count || (bodies[id.x].flags & NETWORKED) == 0u { return; }
    let body = &bodies[id.x];
    let rotation = poses[id.x].rotation;
    var load = Six();
    let contacts = list_of(id.x);
    for (var i = contacts.x; i < contacts.y; i++) { load = plus(load,
        stored_load(list_item(i) >> 1u, list_item(i) & 1u)); }
    load = load_from(load, -turn(rotation, unturn(body.local_rotation, body.local_position)));
    if params.settling == 0u {
        load = plus(load, times(Six(body.push, body.push_angular), 1.0 / params.dt));
        body.push = vec3f();
        body.push_angular = vec3f();
    }
    let range = graph[id.x];
    for (var i = range.x; i < range.y && (body.flags & LINKED) != 0u; i++) {
        let item = graph[i].x;
        let bond = &bonds[item >> 1u];
        if bond.state < YIELDING || bond.inside != 0u { continue; }
        let pulled = turn6(compose(poses[bond.a].rotation, bond.axes), bond.load);
        load = plus(load, times(load_from(pulled, turn(rotation, arm_of(item))), sign_of(item)));
    }
    nodes[id.x].applied = turn6(reversed(rotation), load);
}

// What acts on a piece, less what it takes to follow its mover's spin.
fn outside_load(slot: u32, spin: vec3f) -> Six {
    let node = &nodes[slot];
    return minus(turn6(node.rotation, node.applied), Six(cross(spin, cross(spin, node.position)) * node.mass,
                                                         cross(spin, symmetric(node.moments, node.products) * spin)));
}

fn momentum_of(slot: u32, motion: Six) -> Six {
    return Six(motion.linear * nodes[slot].mass, symmetric(nodes[slot].moments, nodes[slot].products) * motion.angular);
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
        let range = graph[slot];
        for (var k = range.x; k < range.y; k++) {
            if !is_inside(graph[k].x) { continue; }
            let load = carried_load(graph[k].x >> 1u);
            residual = plus(residual, load_on_end(graph[k].x, load));
            energy += dot6(load, each_over(load, bonds[graph[k].x >> 1u].stiffness));
        }
        energy += node.mass * node.mass * sum3(moments_of(node.factor.linear));
        let change = minus(residual, node.residual);
        sizes += vec2f(dot6(residual, solve_block(node.factor, residual)),
            dot6(change, solve_block(node.factor, change)));
        node.scratch = residual;
        node.shift = Six();
    }
    return team_sum3(vec3f(0.5 * energy, sizes));
}

@compute @workgroup_size(TEAM)
fn begin_loads(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let root = listed_island(group, thread);
    if root == NONE { return; }
    let island = &islands[root];
    if thread == 0u { raise_to(LARGEST_ISLAND, island.count); }
    let due = island.pending == NEXT_ROUND
        || ((argument.x & FIRST_ROUND) != 0u && (island.pending != 0u || movers[island.mover].asleep == 0u));
    if agreed_that(island.solving != 0u || !due) { return; }
    let team = team_for(root);
    let inertia = select(0.0, 1.0 / (params.dt * params.dt), island.anchored != 0u && params.settling == 0u);
    let stale = agreed_that(island.stale != 0u || island.inertia != inertia);
    if stale {
        if thread == 0u { island.inertia = inertia; }
        build_preconditioner(team);
    }
    // A solve that ran out of time goes on where it stopped, unless its loads have changed.
    let unfinished = island.unfinished != 0u && !stale && island.tried != params.stamp;
    let found = find_residuals(team);
    let resumes = unfinished && found.z < 0.05 * found.y + RESUME_TOLERANCE * found.x;
    for (var i = thread; i < team.count && !resumes; i += TEAM) {
        nodes[member(team, i)].residual = nodes[member(team, i)].scratch;
        nodes[member(team, i)].direction = Six();
    }
    if thread == 0u {
        if island.pending == 0u { island.adjustments = 0u; }
        island.stale = 0u;
        island.solving = 1u;
        island.energy = found.x;
        if !resumes {
            island.iterations = 0u;
            island.product = HUGE;
        }
    }
}

// Puts the force that resists each piece's `direction` in its `scratch`, and returns the work that it does.
fn resist(team: Team) -> f32 {
    var work = 0.0;
    for (var i = thread_in_team; i < team.count; i += TEAM) {
        let slot = member(team, i);
        let own = nodes[slot].direction;
        var force = times(momentum_of(slot, own), islands[team.root].inertia);
        if i == team.count / 2u { force = plus(force, each_times(islands[team.root].pin, own)); }
        work += dot6(force, own);
        let range = graph[slot];
        for (var k = range.x; k < range.y; k++) {
            let item = graph[k].x;
            if !is_inside(item) { continue; }
            let strain = strain_of(item, own, nodes[graph[k].y].direction);
            let load = by_secant(each_times(bonds[item >> 1u].stiffness, strain), bonds[item >> 1u].secant);
            force = minus(force, load_on_end(item, load));
            // Summed by bond, since force times displacement would be lost in rounding.
            work += dot6(load, strain) * select(0.5, 1.0, nodes[graph[k].y].near == 0u);
        }
        nodes[slot].scratch = force;
    }
    return team_sum(vec4f(work)).x;
}

@compute @workgroup_size(TEAM)
fn iterate_loads(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let root = listed_island(group, thread);
    if root == NONE { return; }
    let island = &islands[root];
    var product = island.product;
    var energy = island.energy;
    if agreed_that(island.solving == 0u || product <= LOAD_TOLERANCE * energy) { return; }
    let team = team_for(root);
    var done = 0u;
    for (; done < max(params.team_budget / team_work(team.count), 1u); done++) {
        let previous = product;
        product = precondition(team);
        if agreed_that(!(product > LOAD_TOLERANCE * energy)) { break; }
        for (var i = thread; i < team.count; i += TEAM) {
            let node = &nodes[member(team, i)];
            node.direction = plus(node.scratch, times(node.direction, product / previous));
        }
        team_sync();
        let step = product / max(resist(team), 1e-36);
        for (var i = thread; i < team.count; i += TEAM) {
            let node = &nodes[member(team, i)];
            node.shift = plus(node.shift, times(node.direction, step));
            node.residual = minus(node.residual, times(node.scratch, step));
        }
        energy += step * product;
        team_sync();
    }
    if thread == 0u {
        island.product = product;
        island.energy = energy;
        island.iterations += done;
        raise_to(LOAD_ITERATIONS, island.iterations);
    }
}

// Adds the solved change to the bond's load. Returns its utilisation, and whether its secant moved.
fn update_bond(item: u32, own: Six, other: Six, adjust: bool) -> vec2f {
    let index = item >> 1u;
    let bond = &bonds[index];
    let load = plus(bond.load, each_times(bond.stiffness, strain_of(item, own, other)));
    bond.load = load;
    bond.utilisation = 0.0;
    if bond.state == INTACT {
        bond.utilisation = max(material_utilisation(index, load), weld_utilisation(index, load));
        return vec2f(bond.utilisation, 0.0);
    }
    var secant = crack_secant(index, load);
    if bond.state == YIELDING {
        secant = vec3f(share_within(material_utilisation(index, load), 1.0));
        let lasting = length(load.angular / bond.stiffness.angular) * (1.0 - bond.secant.z);
        bond.bend = max(bond.bend, lasting);
        bond.utilisation = select(0.0, 1.0, lasting > bond.break_bend);
    }
    let moved = adjust && any(abs(secant - bond.secant) > 0.05 * max(secant, bond.secant) + 0.001);
    if moved { bond.secant = secant; }
    return vec2f(bond.utilisation, f32(moved));
}

fn is_worst_at(slot: u32, index: u32) -> bool {
    let own = bonds[index].utilisation;
    let range = graph[slot];
    for (var i = range.x; i < range.y; i++) {
        let rival = graph[i].x >> 1u;
        if is_inside(graph[i].x) && (bonds[rival].utilisation > own
            || (bonds[rival].utilisation == own && rival < index)) {
            return false;
        }
    }
    return true;
}

fn fail_bond(index: u32) {
    let bond = &bonds[index];
    if bond.state == INTACT && (bond.flags & DUCTILE) != 0u && weld_utilisation(index, bond.load) < 1.0 {
        bond.state = YIELDING;
        bond.secant = vec3f(1.0 / bond.utilisation);
        return;
    }
    add_note(index, length(carried_load(index).linear));
    bond.state = CRACKED;
    bond.secant = crack_secant(index, bond.load);
}

fn fail_worst_bonds(team: Team, threshold: f32) {
    for (var i = thread_in_team; i < team.count; i += TEAM) {
        let slot = member(team, i);
        let range = graph[slot];
        for (var k = range.x; k < range.y; k++) {
            let index = graph[k].x >> 1u;
            let piece_beyond = nodes[graph[k].y].near != 0u;
            if !owns_bond(graph[k].x, piece_beyond) || bonds[index].utilisation < threshold { continue; }
            if is_worst_at(slot, index) && (!piece_beyond || is_worst_at(graph[k].y, index)) { fail_bond(index); }
        }
    }
}

@compute @workgroup_size(TEAM)
fn finish_loads(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let root = listed_island(group, thread);
    if root == NONE { return; }
    let island = &islands[root];
    let converged = island.product <= LOAD_TOLERANCE * island.energy;
    let sound = is_finite(vec3f(island.product, island.energy, 0.0));
    let may_break = params.settling == 0u && island.product <= TOLERANCE_TO_BREAK * island.energy;
    let adjust = may_break && island.adjustments < MAX_ADJUSTMENTS;
    if agreed_that(island.solving == 0u || (!converged && (argument.x & LAST_ROUND) == 0u)) { return; }
    let team = team_for(root);
    var worst = vec2f();
    let changed = sound && (island.iterations > 0u || island.pending != 0u);
    for (var i = thread; i < team.count && changed; i += TEAM) {
        let slot = member(team, i);
        if island.inertia > 0.0 { nodes[slot].sway = plus(nodes[slot].sway, nodes[slot].shift); }
        let range = graph[slot];
        for (var k = range.x; k < range.y; k++) {
            if !owns_bond(graph[k].x, nodes[graph[k].y].near != 0u) { continue; }
            worst = max(worst, update_bond(graph[k].x, nodes[slot].shift, nodes[graph[k].y].shift, adjust));
        }
    }
    worst = -team_least(vec4f(-worst, 0.0, 0.0)).xy;
    let failing = may_break && worst.x >= 1.0;
    if failing { fail_worst_bonds(team, max(FAILING_SHARE * worst.x, 1.0)); }
    if thread != 0u { return; }
    island.solving = 0u;
    island.unfinished = u32(!converged && sound && worst.y == 0.0);
    island.adjustments += u32(worst.y);
    island.pending = select(NEXT_STEP * u32(worst.y), NEXT_ROUND, worst.x >= 1.0 || !converged);
    let swaying = island.inertia > 0.0 && island.iterations > 0u;
    if swaying || island.pending == NEXT_STEP || ((argument.x & LAST_ROUND) != 0u
        && select(island.pending != 0u, !converged, params.settling != 0u)) {
        raise_to(ANY_PENDING, 1u);
    }
    if failing {
        bodies[root].changed = 1u;
        raise_to(REGROUP_DUE, 1u);
    }
}
