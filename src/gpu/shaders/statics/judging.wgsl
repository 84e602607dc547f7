// Ends a load solve, as island_loads.cpp does: keeps the loads, makes the island live, or breaks its first bonds.

// What a support's points add to their forces as the piece shifts: along the normal, and the sum across it with its
// moment about the normal.
struct Reaction { pressing: vec4f, rubbing: vec3f, twisting: f32 }

fn reaction_of(m: Manifold, support: Support, shift: Spatial) -> Reaction {
    let centre = centre_of_pressure(m).xyz;
    var reaction = Reaction();
    for (var i = 0u; i < m.count; i++) {
        let force = motion_at(shift, m.points[i].xyz).linear * -support.pressing[i];
        let rubbing = (force - m.normal * dot(force, m.normal)) * support.shear;
        reaction.pressing[i] = dot(force, m.normal);
        reaction.rubbing += rubbing;
        reaction.twisting += dot(m.normal, cross(m.points[i].xyz - centre, rubbing));
    }
    return reaction;
}

// A support cannot pull, nor hold by more than friction. One that would lets go, and its island is solved again.
@compute @workgroup_size(GROUP)
fn release_supports(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= counter(MANIFOLD_COUNT) { return; }
    let stored = &manifolds[id.x];
    if is_dynamic(stored.a) || phase_of(stored.b) != SOLVED || !is_touching(*stored) { return; }
    let m = *stored;
    let island = &islands[bodies[m.b].island];
    let support = support_of(m, island.anchored != 0u);
    let reaction = reaction_of(m, support, nodes[m.b].shift);
    let least = load_tolerance * (bodies[m.b].mass * length(params.gravity) + sum4(m.forces));
    let pulls = m.forces + reaction.pressing < vec4f(-least);
    let limit = sqrt(bodies[m.a].friction * bodies[m.b].friction) * sum4(max(m.forces + reaction.pressing, vec4f()));
    let rubbing = m.friction_force + reaction.rubbing;
    let slides = support.shear > 0.0 && any((support.pressing > vec4f()) & !pulls) && length(rubbing) > limit + least;
    if !slides && !any(pulls) { return; }
    island.released = 1u;
    stored.forces = select(m.forces, vec4f(), pulls);
    stored.marks = m.marks | dot(vec4u(pulls), vec4u(RELEASED) << vec4u(0u, 1u, 2u, 3u)) | select(0u, SLIDING, slides);
    if slides { stored.friction_force = normalize(rubbing) * limit; }
}

fn forget_loads(team: Team) {
    for (var i = thread_in_team; i < team.count; i += TEAM) {
        let slot = member(team, i);
        for (var k = graph[slot].x; k < graph[slot].y; k++) {
            if owns_bond(graph[k], place_beyond(graph[k]) != 0u) { ties[graph[k].x >> 1u].load = Spatial(); }
        }
    }
}

fn share_to_fail(index: u32) -> f32 {
    let tie = &ties[index];
    return failing_share(bond_utilisation(tie.law.strength, tie.load, tie.work),
                         bond_utilisation(tie.law.strength, tie.trial, tie.work));
}

// What a solve has found.
struct Findings {
    energy: f32, pressing: f32, unsteady: f32, borne: f32,
    share: f32, // Of the way to the new loads at which the first bond fails.
    old_utilisation: f32, utilisation: f32,
    travel: f32, touched_travel: f32,
}

// Adds the solved changes to the trial loads.
fn find_loads(team: Team) -> Findings {
    var sums = vec4f();
    var most = vec4f();
    var share = far_limit;
    for (var i = thread_in_team; i < team.count; i += TEAM) {
        let slot = member(team, i);
        let node = &nodes[slot];
        let travel = length(node.shift.linear) + length(node.shift.angular) * node.reach;
        sums += vec4f(0.0, node.pressing, node.unsteady, f32(node.marks & BORNE));
        most = max(most, vec4f(0.0, 0.0, travel, select(0.0, travel, (node.marks & TOUCHED) != 0u)));
        for (var k = graph[slot].x; k < graph[slot].y; k++) {
            let item = graph[k].x;
            if !owns_bond(graph[k], place_beyond(graph[k]) != 0u) { continue; }
            let tie = &ties[item >> 1u];
            let other = spatial_select(Spatial(), nodes[graph[k].y].shift, place_beyond(graph[k]) != 0u);
            let strain = turn6(reversed(tie.axes), relative_motion(node.shift, arm_of(item), other, arm_of(item ^ 1u)));
            tie.trial = spatial_sum(tie.trial, spatial_product(tie.stiffness, spatial_scaled(strain, sign_of(item))));
            sums.x += 0.5 * spatial_dot(tie.trial, spatial_product(tie.trial, spatial_reciprocals(tie.stiffness)));
            most = max(most, vec4f(bond_utilisation(tie.law.strength, tie.load, 0.0),
                                   bond_utilisation(tie.law.strength, tie.trial, 0.0), 0.0, 0.0));
            share = min(share, share_to_fail(item >> 1u));
        }
    }
    sums = team_sum(sums);
    most = team_greatest(most);
    return Findings(sums.x, sums.y, sums.z, sums.w, team_least(vec4f(share)).x, most.x, most.y, most.z, most.w);
}

// Takes each bond `share` of the way to its trial load. With `breaking`, those that then fail crack.
fn store_loads(team: Team, share: f32, breaking: bool) {
    for (var i = thread_in_team; i < team.count; i += TEAM) {
        let slot = member(team, i);
        for (var k = graph[slot].x; k < graph[slot].y; k++) {
            let index = graph[k].x >> 1u;
            if !owns_bond(graph[k], place_beyond(graph[k]) != 0u) { continue; }
            let tie = &ties[index];
            let fails = breaking && tie.law.strength.ductile == 0.0
                && share_to_fail(index) <= share * (1.0 + load_tolerance);
            tie.load = spatial_sum(tie.load, spatial_scaled(spatial_difference(tie.trial, tie.load), share));
            tie.lag = Spatial();
            if !fails { continue; }
            tie.state = CRACKED;
            island_changed(index);
            add_note(index, length(tie.load.linear));
        }
    }
    if thread_in_team == 0u { islands[team.root].share = share; }
}

fn first_failure(team: Team) -> f32 {
    var share = far_limit;
    for (var i = thread_in_team; i < team.count; i += TEAM) {
        let slot = member(team, i);
        for (var k = graph[slot].x; k < graph[slot].y; k++) {
            if owns_bond(graph[k], place_beyond(graph[k]) != 0u) {
                share = min(share, share_to_fail(graph[k].x >> 1u));
            }
        }
    }
    return team_least(vec4f(share)).x;
}

// Of an island's `moves`.
const STOPS_DEAD = 2u;

// Returns whether the island goes live.
fn judge_island(team: Team, found: Findings, converged: bool) -> bool {
    let brief = agreed_that(is_brief_island(team.root));
    let anchored = agreed_that(islands[team.root].anchored != 0u);
    let holds = agreed_that(found.share >= far_limit);
    let island = &islands[team.root];
    let may_flex = agreed_that(!brief && island.gives != 0u);
    // The motion solve needs no convergence. An island that cannot afford that, or that stands and holds so far, goes
    // on solving in the next tick.
    if !converged && !((brief || anchored) && holds) { return may_flex; }
    if holds {
        let lively = agreed_that(!brief && select(is_flexible(found.energy, found.pressing),
                                                  found.travel > standing_speed * params.dt
                                                      || found.touched_travel > standing_shift, anchored));
        if lively && may_flex { return true; }
        store_loads(team, 1.0, false);
        if thread_in_team == 0u { island.moves = select(0u, select(1u, STOPS_DEAD, lively), anchored); }
        return false;
    }
    let steady = agreed_that(is_steady(found.unsteady, found.pressing));
    // Loads past a bond's strength come from its birth, and were never borne. They are taken to rise from nothing.
    if found.old_utilisation > 1.0 + 2.0 * load_tolerance { forget_loads(team); }
    if agreed_that(steady && (brief || found.borne == 0.0)) { store_loads(team, first_failure(team), true); }
    return steady || !brief;
}

// Joints that held it as springs take up their share.
fn load_joints(team: Team) {
    for (var i = thread_in_team; i < team.count; i += TEAM) {
        let slot = member(team, i);
        for (var k = graph[slot].x; k < graph[slot].y; k++) {
            let item = graph[k].x;
            if ties[item >> 1u].state != JOINT || ties[item >> 1u].trial.angular.x == 0.0 { continue; }
            let resisted = block_times(joint_spring_block(item >> 1u, team.root, nodes[slot].reach),
                                       motion_at(nodes[slot].shift, arm_of(item)));
            ties[item >> 1u].load = spatial_sum(ties[item >> 1u].load, spatial_scaled(resisted, -sign_of(item)));
        }
    }
}

// It keeps what each pass finds, and moves by their sum once it has converged.
fn settle_island(team: Team, found: Findings, converged: bool) {
    let island = &islands[team.root];
    let sound = agreed_that(island.released == 0u && is_finite(vec3f(island.product, found.energy, found.travel)));
    var low = vec4f(HUGE);
    var high = vec4f(-HUGE);
    for (var i = thread_in_team; i < team.count; i += TEAM) {
        let node = &nodes[member(team, i)];
        if sound { node.sag = spatial_sum(node.sag, node.shift); }
        low = min(low, vec4f(node.position - node.reach, -length(node.sag.angular)));
        high = max(high, vec4f(node.position + node.reach, length(node.sag.linear)));
    }
    low = team_least(low);
    high = team_greatest(high);
    // What falls, or cannot bear itself, has no equilibrium to start in, and starts from where it was built.
    let falls = agreed_that(high.w > 0.25 * distance(low.xyz, high.xyz));
    if falls {
        forget_loads(team);
    } else if sound {
        store_loads(team, 1.0, false);
        load_joints(team);
    }
    if thread_in_team != 0u { return; }
    let done = converged || falls || params.ends_step != 0u;
    island.moves = u32(done && !falls && island.anchored != 0u && found.utilisation < hopeless_utilisation);
    // The first answer knew nothing of the stiffness that tension gives, so it leaves what hangs to swing back.
    let again = island.moves != 0u && island.newborn == IS_NEWBORN && -low.w > linear_turn && params.ends_step == 0u;
    if done { island.newborn = u32(again); }
    if island.newborn != 0u { raise_to(ANY_UNSETTLED, 1u); }
}

@compute @workgroup_size(TEAM)
fn judge_loads(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let root = listed_island(group, thread);
    if root == NONE { return; }
    let island = &islands[root];
    if agreed_that(island.phase == IDLE) { return; }
    let team = team_for(root);
    if thread == 0u {
        island.share = 0.0;
        island.moves = 0u;
    }
    var found = find_loads(team);
    let converged = agreed_that(island.phase == SOLVED && island.released == 0u);
    if island.released != 0u || !is_finite(vec3f(island.product, found.energy, 0.0)) { found.share = 0.0; }
    if params.settling != 0u {
        settle_island(team, found, converged);
    } else if judge_island(team, found, converged) && thread == 0u {
        make_live(root, live_spell(root));
    }
    if thread != 0u || island.newborn * params.settling != 0u { return; }
    atomicAdd(&atoms[LOAD_SOLVES], 1u);
    if !converged { atomicAdd(&atoms[UNCONVERGED_SOLVES], 1u); }
}

@compute @workgroup_size(GROUP)
fn load_supports(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= counter(MANIFOLD_COUNT) { return; }
    let stored = &manifolds[id.x];
    if is_dynamic(stored.a) || phase_of(stored.b) == IDLE || !is_touching(*stored) { return; }
    let m = *stored;
    let island = &islands[bodies[m.b].island];
    if island.share == 0.0 { return; }
    let reaction = reaction_of(m, support_of(m, island.anchored != 0u), spatial_scaled(nodes[m.b].shift, island.share));
    let forces = max(m.forces + reaction.pressing, vec4f());
    stored.forces = forces;
    stored.crept = select(max(m.crept + forces - m.forces, vec4f()), forces, island.anchored != 0u);
    stored.friction_force += reaction.rubbing;
    stored.friction_torque += m.normal * reaction.twisting;
}

@compute @workgroup_size(GROUP)
fn move_pieces(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count || phase_of(id.x) == IDLE || islands[bodies[id.x].island].moves == 0u { return; }
    let motion = spatial_select(spatial_select(nodes[id.x].shift, nodes[id.x].sag, params.settling != 0u), Spatial(),
                                islands[bodies[id.x].island].moves == STOPS_DEAD);
    poses[id.x].position += motion.linear;
    poses[id.x].rotation = normalize(turn_after(from_rotation_vector(motion.angular), poses[id.x].rotation));
    note_travel(id.x, motion.linear, motion.angular);
    nodes[id.x].sag = Spatial();
    if params.settling == 0u { velocities[id.x] = Velocity(motion.linear / params.dt, 0u, motion.angular / params.dt); }
}

// Each thread takes a share of the ties too.
@compute @workgroup_size(GROUP)
fn end_settling(@builtin(global_invocation_id) id: vec3u) {
    let threads = (params.body_count + GROUP - 1u) / GROUP * GROUP;
    for (var i = id.x; i < params.tie_count; i += threads) { ties[i].marks &= ~UNSETTLED; }
    if id.x >= params.body_count { return; }
    bodies[id.x].flags &= ~DISPLACED;
    if !has_flag(id.x, NETWORKED) || bodies[id.x].island != id.x { return; }
    if islands[id.x].phase == IDLE { islands[id.x].newborn = 0u; }
    islands[id.x].phase = IDLE;
}
