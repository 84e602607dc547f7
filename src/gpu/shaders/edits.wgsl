// Changes that the host asks for between steps, and what it reads of ties.

fn wake_by_hand(slot: u32, how: u32) {
    bodies[slot].woken |= how;
    velocities[slot].asleep = 0u;
}

// No two edits of a batch name the same body.
@compute @workgroup_size(GROUP)
fn push_bodies(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= edits[0].slot { return; }
    let edit = edits[id.x + 1u];
    let body = &bodies[edit.slot];
    if !is_dynamic(edit.slot) { return; }
    wake_by_hand(edit.slot, WAKE_IT);
    body.force += edit.linear;
    body.torque += edit.angular;
    let impulse = Spatial(edit.position, edit.rotation.xyz);
    if has_flag(edit.slot, NETWORKED) {
        body.blow = spatial_sum(body.blow, impulse);
        nodes[edit.slot].kick = impulse;
    } else {
        velocities[edit.slot].linear += impulse.linear / body.mass;
        velocities[edit.slot].angular += tensor_times(free_inverse(inertia_of(edit.slot), edit.slot), impulse.angular);
    }
}

// Impulses on a free island show at once, though only the next step delivers them.
@compute @workgroup_size(TEAM)
fn show_kicks(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let root = listed_island(group, thread);
    if root == NONE { return; }
    let team = team_for(root);
    var total = Spatial();
    for (var i = thread; i < team.count; i += TEAM) {
        let slot = member(team, i);
        total = spatial_sum(total, about_centre(nodes[slot].kick, poses[slot].position - poses[root].position));
        nodes[slot].kick = Spatial();
    }
    total = Spatial(team_sum3(total.linear), team_sum3(total.angular));
    if agreed_that(islands[root].anchored != 0u || spatial_dot(total, total) == 0.0) { return; }
    let lump = lump_of(team);
    let change = response_to(Mobility(1.0 / lump.mass, inverse_tensor(lump.inertia)),
                             about_centre(total, poses[root].position - lump.centre));
    for (var i = thread; i < team.count; i += TEAM) {
        let slot = member(team, i);
        let own = motion_at(change, poses[slot].position - lump.centre);
        nodes[slot].shown = spatial_sum(nodes[slot].shown, own);
        velocities[slot].linear += own.linear;
        velocities[slot].angular += own.angular;
    }
}

// An island follows the last of a batch's moves that gives a pose, which `tallies` names, and takes its velocity from
// the last of all, which `cursors` names. A rotation of zero gives no pose. Old poses wait in the movers.
@compute @workgroup_size(GROUP)
fn choose_moves(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= edits[0].slot { return; }
    let edit = edits[id.x + 1u];
    let root = bodies[edit.slot].island;
    movers[edit.slot].centre = poses[edit.slot].position;
    movers[edit.slot].rotation = poses[edit.slot].rotation;
    raise_to(params.cursors + root, id.x + 1u);
    if any(edit.rotation != vec4f()) { raise_to(params.tallies + root, id.x + 1u); }
}

@compute @workgroup_size(GROUP)
fn move_bodies(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count || counter(params.cursors + bodies[id.x].island) == 0u { return; }
    let body = &bodies[id.x];
    let last = edits[counter(params.cursors + body.island)];
    var arm = poses[id.x].position - movers[last.slot].centre;
    let edit = edits[counter(params.tallies + body.island)];
    if any(edit.rotation != vec4f())
        && (any(edit.position != movers[edit.slot].centre) || any(edit.rotation != movers[edit.slot].rotation)) {
        let turned = turn_after(edit.rotation, reversed(movers[edit.slot].rotation));
        arm = turn(turned, arm);
        poses[id.x] = Pose(edit.position + turn(turned, poses[id.x].position - movers[edit.slot].centre), 1.0,
                           select(normalize(turn_after(turned, poses[id.x].rotation)), edit.rotation,
                                  edit.slot == id.x));
        if (body.flags & KIND) != KINEMATIC { body.flags |= DISPLACED; }
        if !is_dynamic(id.x) { body.woken |= STRAIN_AROUND; }
    }
    if (body.flags & KIND) != FIXED {
        velocities[id.x] = Velocity(last.linear + cross(last.angular, arm), 0u, last.angular);
    }
    body.blow = Spatial();
    if has_flag(id.x, WAS_BONDED) { nodes[id.x].shown = Spatial(); }
    wake_by_hand(id.x, WAKE_IT | WAKE_AROUND);
}

// A change of kind may part a body's island, or join those around it.
@compute @workgroup_size(GROUP)
fn mark_changes(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= edits[0].slot || params.tie_count == 0u { return; }
    let slot = edits[id.x + 1u].slot;
    for (var i = graph[slot].x; i < graph[slot].y; i++) { island_changed(graph[i].x >> 1u); }
}

// The host has written all else. The edit's position holds the flags of a new body of this kind.
@compute @workgroup_size(GROUP)
fn change_bodies(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= edits[0].slot { return; }
    let edit = edits[id.x + 1u];
    let body = &bodies[edit.slot];
    body.flags = (body.flags & (NETWORKED | JOINTED | WAS_BONDED)) | u32(edit.position.x) | DISPLACED;
    velocities[edit.slot] = Velocity(edit.linear, 0u, edit.angular);
    body.woken |= WAKE_IT | WAKE_AROUND;
    if is_dynamic(edit.slot) { return; }
    body.flags &= ~(NETWORKED | JOINTED | WAS_BONDED);
    body.island = edit.slot;
    body.clan = edit.slot;
    body.force = vec3f();
    body.torque = vec3f();
    body.blow = Spatial();
}

@compute @workgroup_size(GROUP)
fn choose_sleepers(@builtin(global_invocation_id) id: vec3u) {
    if id.x < edits[0].slot { raise_to(params.tallies + bodies[edits[id.x + 1u].slot].clan, 1u); }
}

@compute @workgroup_size(GROUP)
fn lull_bodies(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count || !is_dynamic(id.x) || counter(params.tallies + bodies[id.x].clan) == 0u { return; }
    let body = &bodies[id.x];
    body.flags |= ASLEEP;
    body.woken = 0u;
    body.force = vec3f();
    body.torque = vec3f();
    body.blow = Spatial();
    velocities[id.x] = Velocity(vec3f(), 1u, vec3f());
    if has_flag(id.x, WAS_BONDED) { nodes[id.x].shown = Spatial(); }
    if has_flag(id.x, NETWORKED) { islands[body.island].live_time = 0.0; }
}

@compute @workgroup_size(GROUP)
fn remove_bodies(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= edits[0].slot { return; }
    let slot = edits[id.x + 1u].slot;
    bodies[slot].flags = ABSENT | DISPLACED;
    bodies[slot].woken = WAKE_AROUND;
    poses[slot].present = 0.0;
}

@compute @workgroup_size(GROUP)
fn remove_parts(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.part_count || part_at(id.x).body == NONE { return; }
    if (bodies[part_at(id.x).body].flags & KIND) == ABSENT { parts[id.x][0].w = NONE; }
}

const REMOVE_TIE = 0u;
const BREAK_TIE = 1u;

// The argument is one of the two above; with any other, the tie is new or has a new law.
@compute @workgroup_size(GROUP)
fn edit_ties(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= edits[0].slot { return; }
    let index = edits[id.x + 1u].slot;
    let tie = &ties[index];
    if tie.state == GONE { return; }
    if argument.x <= BREAK_TIE { tie.state = select(GONE, CRACKED, argument.x == BREAK_TIE && tie.state != JOINT); }
    wake_by_hand(tie.a, WAKE_IT);
    if tie.b != NONE { wake_by_hand(tie.b, WAKE_IT); }
    island_changed(index);
}

// A joint's point is given in its first body's frame.
fn reading_of(index: u32) -> Reading {
    let tie = &ties[index];
    var load = Spatial();
    if tie.state == INTACT { load = tie.load; }
    if tie.state == JOINT { load = tie.plastic; }
    var point = tie.position_a;
    if tie.state == JOINT {
        let other = poses[min(tie.b, still_slot())];
        let second = unturn(poses[tie.a].rotation,
                            other.position + turn(other.rotation, tie.position_b) - poses[tie.a].position);
        point = select(0.5 * (point + second), second, tie.law.rule.kind == joint_slider);
    }
    return Reading(load.linear, length(tie.plastic.angular) * tie.law.strength.ductile, load.angular, tie.work, point);
}

@compute @workgroup_size(GROUP)
fn read_ties(@builtin(global_invocation_id) id: vec3u) {
    if id.x < params.tie_count { readings[id.x] = reading_of(id.x); }
}

// These two answer for the slots of a list of edits.
@compute @workgroup_size(GROUP)
fn gather_readings(@builtin(global_invocation_id) id: vec3u) {
    if id.x < edits[0].slot { found_readings[id.x] = reading_of(edits[id.x + 1u].slot); }
}

@compute @workgroup_size(GROUP)
fn gather_poses(@builtin(global_invocation_id) id: vec3u) {
    if id.x < edits[0].slot { found_poses[id.x] = poses[edits[id.x + 1u].slot]; }
}
