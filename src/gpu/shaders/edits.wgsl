// Changes that the host asks for between steps.

// No two edits of a batch name the same body.
@compute @workgroup_size(GROUP)
fn push_bodies(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= edits[0].slot { return; }
    let edit = edits[id.x + 1u];
    let body = &bodies[edit.slot];
    if !is_dynamic(edit.slot) { return; }
    wake(body.mover);
    if (body.flags & NETWORKED) != 0u {
        body.push += edit.linear;
        body.push_angular += edit.angular;
        nodes[edit.slot].kick = Six(edit.linear, edit.angular);
        nodes[edit.slot].blow = plus(nodes[edit.slot].blow, Six(edit.position, edit.rotation.xyz));
    } else {
        push_mover(edit.slot, Six(edit.linear, edit.angular));
    }
}

fn push_mover(slot: u32, impulse: Six) {
    let mover = &movers[slot];
    mover.velocity += impulse.linear / mover.mass;
    mover.spin += turn_tensor(mover.rotation, inverse_definite(symmetric(mover.moments, mover.products)))
        * impulse.angular;
}

@compute @workgroup_size(TEAM)
fn push_islands(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let root = listed_island(group, thread);
    if root == NONE { return; }
    let team = team_for(root);
    var total = Six();
    for (var i = thread; i < team.count; i += TEAM) {
        let node = &nodes[member(team, i)];
        total = plus(total, load_from(node.kick, turn(movers[islands[root].mover].rotation, node.position)));
        node.kick = Six();
    }
    total = Six(team_sum3(total.linear), team_sum3(total.angular));
    if thread == 0u && islands[root].anchored == 0u { push_mover(root, total); }
}

// One thread takes them in order, since several may name one mover. A piece cannot move its anchor.
// A rotation of zero leaves the pose as it is.
@compute @workgroup_size(1)
fn move_bodies() {
    for (var i = 1u; i <= edits[0].slot; i++) {
        let edit = edits[i];
        let body = &bodies[edit.slot];
        let mover = &movers[body.mover];
        if body.mover != edit.slot && mover.kind != DYNAMIC { continue; }
        let moved = any(edit.position != poses[edit.slot].position) || any(edit.rotation != poses[edit.slot].rotation);
        if moved && any(edit.rotation != vec4f()) {
            mover.rotation = normalize(compose(edit.rotation, reversed(body.local_rotation)));
            mover.position = edit.position - turn(mover.rotation, body.local_position);
            poses[edit.slot] = Pose(edit.position, 1.0, edit.rotation);
            if mover.kind != KINEMATIC { bodies[body.mover].flags |= DISTURBED; }
        }
        if mover.kind != FIXED {
            mover.velocity = edit.linear - cross(edit.angular, turn(mover.rotation, body.local_position));
            mover.spin = edit.angular;
        }
        wake(body.mover);
    }
}

@compute @workgroup_size(GROUP)
fn remove_bodies(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= edits[0].slot { return; }
    let slot = edits[id.x + 1u].slot;
    bodies[slot].flags = ABSENT | DISTURBED;
    movers[slot] = Mover();
    poses[slot].present = 0.0;
}

@compute @workgroup_size(GROUP)
fn remove_parts(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.part_count || part_at(id.x).body == NONE { return; }
    if (bodies[part_at(id.x).body].flags & KIND) == ABSENT { parts[id.x][0].w = NONE; }
}

const REMOVE_BOND = 0u;
const BREAK_BOND = 1u;

// The argument is one of the two above; with any other, the bond is new or has a new law.
@compute @workgroup_size(GROUP)
fn edit_bonds(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= edits[0].slot { return; }
    let index = edits[id.x + 1u].slot;
    let bond = &bonds[index];
    if bond.state == GONE { return; }
    if argument.x == BREAK_BOND && bond.inside != 0u {
        bond.state = CRACKED;
        bond.secant = crack_secant(index, bond.load);
    } else if argument.x <= BREAK_BOND {
        bond.state = GONE;
        bond.inside = 0u;
    }
    bodies[bodies[bond.a].island].changed = 1u;
    if bond.b != NONE { bodies[bodies[bond.b].island].changed = 1u; }
    raise_to(REGROUP_DUE, 1u);
}
