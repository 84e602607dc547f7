// Makes the movers of a slice from the bodies, and moves the bodies as they have moved.

fn new_mover(lump: Lump, load: Spatial, damping: vec2f) -> Mover {
    var mover = Mover();
    let kept = exp(-damping * float_at(SLICE_TIME));
    mover.velocity = lump.velocity.linear * select(kept.x, 1.0, damping.x == 0.0);
    mover.spin = lump.velocity.angular * select(kept.y, 1.0, damping.y == 0.0);
    mover.centre = lump.centre;
    mover.rotation = NO_TURN;
    mover.group = NONE;
    if lump.mass > 0.0 {
        mover.mass = lump.mass;
        mover.inverse_mass = 1.0 / lump.mass;
        mover.inertia = lump.inertia;
        mover.inverse_inertia = inverse_tensor(lump.inertia);
        mover.acceleration = params.gravity + load.linear / lump.mass;
        mover.torque = load.angular;
    }
    return mover;
}

fn mobility_of(slot: u32) -> Mobility { return Mobility(movers[slot].inverse_mass, movers[slot].inverse_inertia); }

// What is not live takes at once the share of its impulses that falls in this slice.
fn deliver_blow(mover: ptr<function, Mover>, blow: Spatial) {
    let share = min(push_time_left(), float_at(SLICE_TIME)) / params.push_time;
    let change = response_to(Mobility(mover.inverse_mass, mover.inverse_inertia), spatial_scaled(blow, share));
    mover.velocity += change.linear;
    mover.spin += change.angular;
}

fn is_live_bond(tie: u32) -> bool { return ties[tie].state == INTACT || ties[tie].state == CRACKED; }

// The greater of what a force does to a body over its size, and what a torque does.
fn acceleration_under(body: u32, mobility: Mobility, force: f32, torque: vec3f) -> f32 {
    return max(force * mobility.inverse_mass / max(bodies[body].reach, 1e-9),
               length(tensor_times(mobility.inverse_inertia, torque)));
}

fn bond_axes(index: u32) -> vec4f { return turn_after(poses[ties[index].a].rotation, ties[index].rotation_a); }

// See `mass_scaling`.
fn scale_sliver(slot: u32, mover: ptr<function, Mover>) {
    let island = &islands[bodies[slot].island];
    let greatest = greatest_mass_scaling(mover.mass, island.mass / f32(island.count));
    if is_small(bodies[slot].island) || greatest <= 1.0 { return; }
    var acceleration = 0.0;
    for (var i = graph[slot].x; i < graph[slot].y; i++) {
        let index = graph[i].x >> 1u;
        if !is_live_bond(index) || ties[index].law.strength.ductile > 0.0 { continue; }
        let lasting = spatial_difference(ties[index].load, ties[index].lag);
        acceleration = max(acceleration, acceleration_under(slot, Mobility(mover.inverse_mass, mover.inverse_inertia),
                                                            length(lasting.linear),
                                                            turn(bond_axes(index), lasting.angular)));
    }
    let factor = mass_scaling(acceleration * mover.links, island.rate, greatest);
    mover.mass *= factor;
    mover.inverse_mass /= factor;
    mover.inertia = Tensor(mover.inertia.diagonal * factor, mover.inertia.across * factor);
    mover.inverse_inertia = inverse_tensor(mover.inertia);
    mover.acceleration /= factor;
}

// By how much a piece is slower than the press on it, times its force.
fn press_allowance(slot: u32, velocity: Spatial) -> f32 {
    let press = Spatial(bodies[slot].force, bodies[slot].torque);
    return length(press.linear) * bodies[slot].press_speed - spatial_dot(press, velocity);
}

// A piece that has come loose is pressed only until it has the press's speed.
fn limit_press(slot: u32, mover: ptr<function, Mover>) {
    let press = Spatial(bodies[slot].force, bodies[slot].torque);
    let time = float_at(SLICE_TIME);
    let gain = spatial_dot(press, response_to(Mobility(mover.inverse_mass, mover.inverse_inertia), press)) * time;
    let idle = 1.0 - clamp(press_allowance(slot, Spatial(mover.velocity, mover.spin)) / max(gain, 1e-30), 0.0, 1.0);
    mover.acceleration -= press.linear * (mover.inverse_mass * idle);
    mover.torque -= press.angular * idle;
    bodies[slot].idle_time += idle * time;
}

@compute @workgroup_size(GROUP)
fn gather_bodies(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count { return; }
    let body = &bodies[id.x];
    let networked = (body.flags & NETWORKED) != 0u;
    let live = networked && is_live(body.island);
    var own = id.x;
    if is_dynamic(id.x) {
        if networked && !live { own = body.island; }
        if (body.flags & ASLEEP) != 0u || (!live && is_anchored(id.x)) { own = still_slot(); }
    } else if (body.flags & KIND) != KINEMATIC || speed_of(id.x) == 0.0 {
        own = still_slot();
    }
    body.mover = own;
    // The pieces of an island are of one contact island.
    atomicStore(&atoms[params.parents + id.x], body.island);
    if own != id.x || (networked && !live) { return; }
    var mover = new_mover(Lump(poses[id.x].position, body.mass, velocity_of(id.x), inertia_of(id.x)),
                          Spatial(body.force, body.torque), vec2f(body.linear_damping, body.angular_damping));
    if has_flag(id.x, LOCKS) && mover.mass > 0.0 { mover.inverse_inertia = free_inverse(mover.inertia, id.x); }
    if !live && body.press_speed > 0.0 { limit_press(id.x, &mover); }
    if live {
        for (var i = graph[id.x].x; i < graph[id.x].y; i++) { mover.links += f32(is_live_bond(graph[i].x >> 1u)); }
        scale_sliver(id.x, &mover);
        mover.pushed = u32(spatial_dot(body.blow, body.blow) > 0.0 || body.press_speed > 0.0);
    } else if (body.flags & WAS_BONDED) != 0u {
        deliver_blow(&mover, body.blow);
    }
    movers[id.x] = mover;
}

@compute @workgroup_size(TEAM)
fn gather_lumps(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let root = listed_island(group, thread);
    if root == NONE { return; }
    if agreed_that(bodies[root].mover != root || is_live(root)) { return; }
    let team = team_for(root);
    let lump = lump_of(team);
    var force = vec4f();
    var torque = vec4f();
    var blow = Spatial();
    for (var i = thread; i < team.count; i += TEAM) {
        let body = &bodies[member(team, i)];
        let arm = poses[member(team, i)].position - lump.centre;
        force += vec4f(body.force, body.linear_damping * body.mass);
        torque += vec4f(body.torque + cross(arm, body.force), body.angular_damping * body.mass);
        blow = spatial_sum(blow, about_centre(body.blow, arm));
    }
    force = team_sum(force);
    torque = team_sum(torque);
    if agreed_that(push_time_left() > 0.0) { blow = Spatial(team_sum3(blow.linear), team_sum3(blow.angular)); }
    if thread != 0u { return; }
    var mover = new_mover(lump, Spatial(force.xyz, torque.xyz), vec2f(force.w, torque.w) / lump.mass);
    deliver_blow(&mover, blow);
    movers[root] = mover;
}

// How it has moved by the end of the slice, and its velocity then.
struct Outcome { travel: Spatial, velocity: Spatial }

fn outcome_of(slot: u32) -> Outcome {
    let mover = &movers[slot];
    let time = float_at(SLICE_TIME);
    let velocity = spatial_sum(Spatial(mover.velocity, mover.spin), mover.added);
    if mover.group == NONE {
        let gain = spatial_scaled(Spatial(mover.acceleration, tensor_times(mover.inverse_inertia, mover.torque)), time);
        return Outcome(spatial_scaled(spatial_sum(velocity, spatial_scaled(gain, 0.5)), time),
                       spatial_sum(velocity, gain));
    }
    var travel = mover.travel;
    // Symplectic Euler runs ahead of a parabola by half of each substep's gain, which would cost a bouncing ball its
    // height.
    if !is_signalled(slot, PRESSED) && mover.links == 0.0 {
        travel.linear -= mover.acceleration * (0.5 * time * time / f32(counter(word_of(SUBSTEPS, mover.root))));
    }
    return Outcome(travel, velocity);
}

fn spin_when_turned(slot: u32, momentum: vec3f, rotation: vec4f) -> vec3f {
    return turn(rotation, tensor_times(movers[slot].inverse_inertia, unturn(rotation, momentum)));
}

// Returns the slice's rotation, and changes the spin so that the turned body has the same angular momentum.
fn tumble(slot: u32, outcome: ptr<function, Outcome>) -> vec4f {
    let time = float_at(SLICE_TIME);
    let first = outcome.velocity.angular;
    let angle = length(first) * time;
    if movers[slot].inverse_mass == 0.0 || angle < 1e-3 || has_flag(slot, LOCKS) { return from_rotation_vector(outcome.travel.angular); }
    let momentum = tensor_times(movers[slot].inertia, first);
    let pieces = 1.0 + floor(min(angle / 0.2, 15.0));
    var free = NO_TURN;
    var spin = first;
    for (var i = 0.0; i < pieces; i += 1.0) {
        let midway = turn_after(from_rotation_vector(spin * (0.5 * time / pieces)), free);
        free = turn_after(from_rotation_vector(spin_when_turned(slot, momentum, midway) * (time / pieces)), free);
        spin = spin_when_turned(slot, momentum, free);
    }
    let rotation = normalize(turn_after(from_rotation_vector(outcome.travel.angular - first * time), free));
    spin = spin_when_turned(slot, momentum, rotation);
    outcome.velocity.angular = spin * sqrt(min(dot(first, momentum) / dot(spin, momentum), 1.0));
    return rotation;
}

fn note_body(slot: u32, mark: u32) {
    if has_flag(slot, NOTED) { return; }
    bodies[slot].flags |= NOTED;
    add_note(slot | mark, 0.0);
}

@compute @workgroup_size(GROUP)
fn scatter_bodies(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count { return; }
    let body = &bodies[id.x];
    if (body.flags & DISPLACED) != 0u { body.flags &= ~DISPLACED; }
    if is_signalled(id.x, CRUSHED) { note_body(id.x, CRUSHED_BODY); }
    let slot = body.mover;
    if slot == still_slot() { return; }
    if movers[slot].group != NONE { body.last_rate = f32(groups[movers[slot].group].substeps) / float_at(SLICE_TIME); }
    var outcome = outcome_of(slot);
    var rotation = movers[slot].rotation;
    if movers[slot].group == NONE || groups[movers[slot].group].stage == 0u { rotation = tumble(slot, &outcome); }
    stop_at_fixed_bodies(slot, &outcome);
    let sum = abs(outcome.travel.linear) + abs(outcome.travel.angular) + abs(outcome.velocity.linear)
        + abs(outcome.velocity.angular) + abs(rotation.xyz);
    // What outruns light has gone as wrong as what is not a number.
    if !is_finite(sum) || sum_of(sum) > 1e9 {
        velocities[id.x] = Velocity();
        body.flags |= DISPLACED;
        note_body(id.x, FAILED_BODY);
        return;
    }
    let before = poses[id.x].position - movers[slot].centre;
    let twice = 2.0 * cross(rotation.xyz, before);
    let swing = rotation.w * twice + cross(rotation.xyz, twice);
    poses[id.x].position += outcome.travel.linear + swing;
    if any(rotation.xyz != vec3f()) { poses[id.x].rotation = normalize(turn_after(rotation, poses[id.x].rotation)); }
    let velocity = motion_at(outcome.velocity, before + swing);
    velocities[id.x] = Velocity(velocity.linear, 0u, velocity.angular);
    note_travel(id.x, outcome.travel.linear + swing, outcome.travel.angular);
}
