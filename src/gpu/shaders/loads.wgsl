// The loads in each island's bonds, by linear elasticity and conjugate gradients. The bonds' loads are the state and
// the unknowns are their changes, since a float position could not hold the stretch of a stiff bond. An anchored
// island's pieces also have their inertia, by implicit Euler, so it sways and can ride out a brief load.

// The solve stops when the energy of its error is about this share of the strain energy.
const LOAD_TOLERANCE = 1e-7;
const RESUME_TOLERANCE = 1e-8;
const TOLERANCE_TO_BREAK = 1e-5;
const TOLERANCE_TO_YIELD = 1e-3;
// In radians. A bond that has bent so far becomes a link, so that what hangs on it can swing and collide. A free island
// shows none of its bending until then. An anchored one waits until it is GROUNDED too: a link takes an anchored piece
// to be rigid, and would tear a light one off a frame that could have stood.
const ANCHORED_HINGE = 0.25;
const FREE_HINGE = 0.05;
// Only bonds that are this near to the worst fail in one round; the rest may be relieved by that.
const FAILING_SHARE = 0.6;
// After a hit, knocks read as their impulse over the step. Judging them over a fixed time keeps a shorter step from
// breaking more.
const KNOCK_TIME = 0.02;
const MAX_ADJUSTMENTS = 12u;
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
const HOPELESS_UTILISATION = 2.0;

const FIRST_ROUND = 1u;
const LAST_ROUND = 2u;

@compute @workgroup_size(GROUP)
fn list_piece_ends(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= constraint_count() { return; }
    var owners = vec2u(NONE);
    var key = vec2u();
    if id.x < counter(MANIFOLD_COUNT) && sum4(manifold_at(id.x).pressure) > 0.0 {
        let m = manifold_at(id.x);
        let both = bodies_of(m);
        let networked = (vec2u(bodies[both.x].flags, bodies[both.y].flags) & vec2u(NETWORKED)) != vec2u();
        owners = select(owners, both, networked);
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
        nodes[id.x].blow = Six();
    }
    let range = graph[id.x];
    for (var i = range.x; i < range.y && (body.flags & LINKED) != 0u; i++) {
        let item = graph[i].x;
        let bond = &bonds[item >> 1u];
        if bond.state < YIELDING || bond.inside != 0u { continue; }
        let pulled = turn6(compose(poses[bond.a].rotation, bond.axes), bond.load);
        load = plus(load, times(load_from(pulled, turn(rotation, arm_of(item))), sign_of(item)));
    }
    let applied = turn6(reversed(rotation), load);
    let change = minus(applied, nodes[id.x].applied);
    if any(change.linear != vec3f()) || any(change.angular != vec3f()) {
        nodes[id.x].applied = applied;
        islands[body.island].stirred = STIRRED_STEPS;
    }
    nodes[id.x].cracked = u32(body.flags >= SHAKEN);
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

// What a solve has found in some bonds. All but the first are flags.
struct Findings {
    utilisation: f32,
    unsettled: f32, // A crack has changed, or a bond holds only because its load may be a passing knock.
    flowed: f32,    // A ductile bond's secant has changed.
    yielding: f32,
}

struct Judging { cracks: bool, ductile: bool, shaken: bool, anchored: bool, hinges: bool }

fn moves_secant(index: u32, secant: vec3f, share: f32, least: f32) -> bool {
    let moved = any(abs(secant - bonds[index].secant) > share * max(secant, bonds[index].secant) + least);
    if moved { bonds[index].secant = secant; }
    return moved;
}

// Past its capacity a ductile bond softens so as to carry just that.
fn judge_ductile_bond(index: u32, judging: Judging) -> Findings {
    let bond = &bonds[index];
    let used = material_utilisation(bonds[index], bond.load);
    if !judging.ductile {
        return Findings(select(0.0, used, params.settling != 0u), 0.0, 0.0, f32(bond.secant.x < 1.0));
    }
    let secant = share_within(used, 1.0);
    let flowed = moves_secant(index, vec3f(secant), 0.02, 0.0);
    let lasting = times(each_over(bond.load, bond.stiffness), 1.0 - secant);
    bond.bend = length(bond.dents.xyz + lasting.angular);
    var spent = max(bond.bend / bond.break_bend, (bond.dents.w + length(lasting.linear)) / bond.break_slip);
    let hinging = select(length(lasting.angular) / FREE_HINGE, bond.bend / ANCHORED_HINGE, judging.anchored);
    // In a free island a bend is only a forecast, so nothing tears until it has become a link and really bent.
    if !judging.anchored { spent = 0.0; }
    if judging.hinges && bond.state == INTACT { spent = max(2.0 * spent, hinging); }
    if used <= 1.0 { spent = 0.0; }
    let snapping = weld_utilisation(bonds[index], carried_load(index));
    return Findings(max(spent, snapping), 0.0, f32(flowed), f32(used > 1.0));
}

fn judge_bond(index: u32, judging: Judging) -> Findings {
    let bond = &bonds[index];
    if bond.state == CRACKED {
        return Findings(0.0, f32(judging.cracks && moves_secant(index, crack_secant(index, bond.load), 0.05, 0.001)),
            0.0,
                        0.0);
    }
    if (bond.flags & DUCTILE) != 0u { return judge_ductile_bond(index, judging); }
    let used = material_utilisation(bonds[index], bond.load);
    let relief = select(1.0, max(KNOCK_TIME / params.dt, 1.0) * dynamic_increase(bonds[index]), judging.shaken);
    let snapping = weld_utilisation(*bond, bond.load);
    return Findings(max(used / relief, snapping), f32(judging.shaken && used >= 1.0), 0.0, 0.0);
}

// Adds the solved changes to the sway of the member at `index`, and to the loads of its bonds.
fn update_piece(team: Team, index: u32, judging: Judging) -> vec4f {
    let slot = member(team, index);
    let shift = six_at(team.first + index, SHIFT_FIELD);
    if islands[team.root].inertia > 0.0 { nodes[slot].sway = plus(nodes[slot].sway, shift); }
    if judging.anchored { nodes[slot].flex = plus(nodes[slot].flex, shift); }
    var worst = vec4f();
    let range = graph[slot];
    for (var k = range.x; k < range.y; k++) {
        let item = graph[k].x;
        let beyond = nodes[graph[k].y].near;
        if !owns_bond(item, beyond != 0u) { continue; }
        var other = Six();
        if beyond != 0u { other = six_at(team.first + beyond - 1u, SHIFT_FIELD); }
        let bond = &bonds[item >> 1u];
        let on_b = (item & 1u) == 1u;
        let strain = bond_strain(*bond, select6(shift, other, on_b), select6(other, shift, on_b));
        bond.load = plus(bond.load, each_times(bond.stiffness, strain));
        let found = judge_bond(item >> 1u, judging);
        bond.utilisation = found.utilisation;
        worst = max(worst, vec4f(found.utilisation, found.unsettled, found.flowed, found.yielding));
    }
    return worst;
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

fn fail_bond(index: u32, hinges: bool) {
    let bond = &bonds[index];
    if hinges && bond.state == INTACT && (bond.flags & DUCTILE) != 0u
        && weld_utilisation(bonds[index], carried_load(index)) < 1.0 {
        bond.state = YIELDING;
        return;
    }
    add_note(index, length(carried_load(index).linear));
    bond.load = carried_load(index);
    bond.state = CRACKED;
    bond.secant = crack_secant(index, bond.load);
}

fn fail_worst_bonds(team: Team, threshold: f32, hinges: bool) {
    for (var i = thread_in_team; i < team.count; i += TEAM) {
        let slot = member(team, i);
        let range = graph[slot];
        for (var k = range.x; k < range.y; k++) {
            let index = graph[k].x >> 1u;
            let piece_beyond = nodes[graph[k].y].near != 0u;
            if !owns_bond(graph[k].x, piece_beyond) || bonds[index].utilisation < threshold { continue; }
            if is_worst_at(slot, index) && (!piece_beyond || is_worst_at(graph[k].y, index)) {
                fail_bond(index, hinges);
            }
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
    // A frame that is giving way starts each step's solve afresh, and may never get far.
    let tolerance = select(TOLERANCE_TO_BREAK, TOLERANCE_TO_YIELD, (island.flexed & YIELDED) != 0u);
    let may_break = params.settling == 0u && island.product <= tolerance * island.energy;
    let may_yield = params.settling == 0u && island.product <= TOLERANCE_TO_YIELD * island.energy;
    let last_round = (argument.x & LAST_ROUND) != 0u;
    if agreed_that(island.solving == 0u || (!converged && !last_round)) { return; }
    let team = team_for(root);
    var cracked = 0.0;
    for (var i = thread; i < team.count; i += TEAM) { cracked += f32(nodes[member(team, i)].cracked); }
    let judging = Judging(may_break && (island.adjustments < MAX_ADJUSTMENTS), may_yield,
                          team_fold(vec4f(cracked), false).x > 0.0, island.anchored != 0u,
                          island.anchored == 0u || (island.flexed & GROUNDED) != 0u);
    var most = vec4f();
    let changed = sound && (island.iterations > 0u || island.pending != 0u);
    for (var i = thread; i < team.count && changed; i += TEAM) { most = max(most, update_piece(team, i, judging)); }
    most = -team_least(-most);
    let worst = Findings(most.x, most.y, most.z, most.w);
    let failing = may_break && worst.utilisation >= 1.0;
    if failing { fail_worst_bonds(team, max(FAILING_SHARE * worst.utilisation, 1.0), judging.hinges); }
    if thread != 0u { return; }
    island.solving = 0u;
    if changed && judging.anchored {
        island.flexed = select(select(FLEXED, OVERLOADED, worst.utilisation > HOPELESS_UTILISATION),
            GIVING_WAY | YIELDED,
                               worst.yielding > 0.0) | (island.flexed & GROUNDED);
    }
    island.stale = u32(worst.flowed > 0.0);
    island.unfinished = u32(!converged && sound && worst.unsettled == 0.0);
    island.adjustments += u32(worst.unsettled);
    island.pending = select(NEXT_STEP * u32(worst.unsettled), NEXT_ROUND,
                            worst.utilisation >= 1.0 || worst.flowed > 0.0 || !converged);
    let swaying = island.inertia > 0.0 && island.iterations > 0u;
    if swaying { island.stirred = STIRRED_STEPS; }
    if swaying || island.pending == NEXT_STEP
        || (last_round && select(island.pending != 0u, !converged, params.settling != 0u)) {
        raise_to(ANY_PENDING, 1u);
    }
    if failing {
        bodies[root].changed = 1u;
        raise_to(REGROUP_DUE, 1u);
    }
}
