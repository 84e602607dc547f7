// Ends a load solve: adds what it found to the bonds, and cracks, softens or hinges those that are overloaded.

// As LOAD_TOLERANCE.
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
const HOPELESS_UTILISATION = 2.0;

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
