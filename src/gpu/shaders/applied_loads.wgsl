// Sums what the step's contacts, links and pushes have done to each bonded piece.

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
