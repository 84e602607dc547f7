// Each body sleeps by itself, with its clan, once it and all that it touches have rested.

fn rouse(slot: u32) {
    if !has_flag(slot, ASLEEP) { return; }
    bodies[slot].flags = (bodies[slot].flags & ~ASLEEP) | DISTURBED;
    bodies[slot].hold_time = time_to_sleep_again;
}

// An edit wakes the whole of each sleeping heap that it touches. These four kernels find those heaps.
@compute @workgroup_size(GROUP)
fn start_heaps(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count { return; }
    atomicStore(&atoms[params.parents + id.x], bodies[id.x].clan);
    atomicStore(&atoms[params.tallies + id.x], 0u);
}

@compute @workgroup_size(GROUP)
fn join_heaps(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= counter(HISTORY_COUNT) { return; }
    let old = &history[id.x];
    if has_flag(old.a, ASLEEP) && has_flag(old.b, ASLEEP) { join(old.a, old.b); }
}

fn wake_heap(slot: u32) { raise_to(params.tallies + root_of(slot), 1u); }

fn wake_beside(edited: u32, other: u32) {
    if (bodies[edited].woken & WAKE_AROUND) != 0u { wake_heap(other); }
}

// Only live bonds feel that their anchor has been moved.
fn strain_beside(edited: u32, other: u32) {
    if (bodies[edited].woken & STRAIN_AROUND) != 0u && has_flag(other, NETWORKED) {
        islands[bodies[other].island].live_time = time_to_sleep;
    }
}

// Each thread takes a share of the old contacts and of the ties too.
@compute @workgroup_size(GROUP)
fn mark_heaps(@builtin(global_invocation_id) id: vec3u) {
    let threads = (params.body_count + GROUP - 1u) / GROUP * GROUP;
    if id.x < params.body_count && (bodies[id.x].woken != 0u || params.wake_all != 0u) { wake_heap(id.x); }
    for (var i = id.x; i < counter(HISTORY_COUNT); i += threads) {
        wake_beside(history[i].a, history[i].b);
        wake_beside(history[i].b, history[i].a);
    }
    for (var i = id.x; i < params.tie_count; i += threads) {
        let tie = &ties[i];
        if tie.state == GONE || tie.b == NONE { continue; }
        wake_beside(tie.a, tie.b);
        wake_beside(tie.b, tie.a);
        if tie.state != INTACT { continue; }
        strain_beside(tie.a, tie.b);
        strain_beside(tie.b, tie.a);
    }
}

// It also takes back the velocities that stood in for impulses.
@compute @workgroup_size(GROUP)
fn wake_heaps(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count { return; }
    bodies[id.x].woken = 0u;
    if !is_dynamic(id.x) { return; }
    if counter(params.tallies + root_of(id.x)) != 0u {
        rouse(id.x);
        bodies[id.x].rest.time = 0.0;
        bodies[id.x].rest.lingering = 0.0;
    }
    if !has_flag(id.x, WAS_BONDED) || params.settling != 0u { return; }
    velocities[id.x].linear -= nodes[id.x].shown.linear;
    velocities[id.x].angular -= nodes[id.x].shown.angular;
    nodes[id.x].shown = Spatial();
}

fn note_travel(slot: u32, shift: vec3f, turned: vec3f) {
    bodies[slot].rest_shift += shift;
    bodies[slot].rest_turn += turned;
}

fn has_running_motor(slot: u32) -> bool {
    for (var i = graph[slot].x; i < graph[slot].y; i++) {
        let tie = &ties[graph[i].x >> 1u];
        let rule = tie.law.rule;
        if tie.state == JOINT && rule.motor_speed != 0.0 && rule.motor_force > 0.0 && rule.motor_goal >= far_limit {
            return true;
        }
    }
    return false;
}

// The root of its contact island in the last slice, or NONE if it stood.
fn heap_of(slot: u32) -> u32 {
    if bodies[slot].mover == still_slot() { return NONE; }
    return movers[bodies[slot].mover].root;
}

@compute @workgroup_size(GROUP)
fn note_rest(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count { return; }
    let body = &bodies[id.x];
    var flags = body.flags & ~(RESTLESS | JUST_SLEPT | NOTED);
    body.free_mass = select(0.0, mass_with(id.x), is_dynamic(id.x) && !is_anchored(id.x));
    if is_dynamic(id.x) && (flags & ASLEEP) == 0u {
        let travel = length(body.rest_shift) + length(body.rest_turn) * body.reach;
        let jointed = (flags & JOINTED) != 0u || ((flags & NETWORKED) != 0u && islands[body.island].jointed != 0u);
        body.rest = rest_after(body.rest, travel, speed_of(id.x), params.dt, jointed);
        if body.rest.time == 0.0 {
            body.rest_shift = vec3f();
            body.rest_turn = vec3f();
        }
        body.hold_time = max(body.hold_time - params.dt, 0.0);
        let rested = has_rested(body.rest) && !((flags & JOINTED) != 0u && has_running_motor(id.x));
        if !rested { flags |= RESTLESS; }
        if !rested && heap_of(id.x) != NONE { signal(heap_of(id.x), UNSETTLING); }
        if !rested || body.hold_time > 0.0 || params.sleep == 0u { signal(body.clan, HELD); }
    } else if (flags & KIND) == KINEMATIC && speed_of(id.x) > 0.0 {
        flags |= RESTLESS;
    }
    if flags != body.flags { body.flags = flags; }
}

@compute @workgroup_size(GROUP)
fn hold_neighbours(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= counter(HISTORY_COUNT) { return; }
    let m = &history[id.x];
    // A moving support may lead a heap slowly towards a collapse, and sleepers would prop up the rest.
    if !is_dynamic(m.a) && has_flag(m.a, RESTLESS) && heap_of(m.b) != NONE { signal(heap_of(m.b), LED); }
    if has_flag(m.a, RESTLESS) == has_flag(m.b, RESTLESS) || !is_touching(*m) { return; }
    signal(bodies[m.a].clan, HELD);
    signal(bodies[m.b].clan, HELD);
}

var<workgroup> awake_in_group: atomic<u32>;

// Returns whether it is awake.
fn end_tick_of(slot: u32) -> bool {
    let body = &bodies[slot];
    var flags = body.flags;
    if is_dynamic(slot) && (flags & ASLEEP) == 0u {
        let heap = heap_of(slot);
        flags = select(flags & ~DISTURBED, flags | DISTURBED, heap == NONE || is_signalled(heap, UNSETTLING));
        if params.ends_step != 0u {
            body.force = vec3f();
            body.torque = vec3f();
            body.blow = Spatial();
            body.press_speed = 0.0;
        }
        if !is_signalled(body.clan, HELD) && (heap == NONE || !is_signalled(heap, LED)) {
            flags |= ASLEEP | JUST_SLEPT;
            velocities[slot] = Velocity();
            body.rest_shift = vec3f();
            body.rest_turn = vec3f();
            if (flags & NETWORKED) != 0u { islands[body.island].live_time = 0.0; }
        }
        body.flags = flags;
    }
    if (flags & ASLEEP) != 0u { raise_to(ANY_ASLEEP, 1u); }
    velocities[slot].asleep = u32((flags & ASLEEP) != 0u);
    return select((flags & RESTLESS) != 0u, (flags & ASLEEP) == 0u, is_dynamic(slot));
}

@compute @workgroup_size(GROUP)
fn fall_asleep(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread == 0u { atomicStore(&awake_in_group, 0u); }
    workgroupBarrier();
    if id.x < params.body_count && end_tick_of(id.x) { atomicAdd(&awake_in_group, 1u); }
    workgroupBarrier();
    if thread == 0u { atomicAdd(&atoms[AWAKE_COUNT], atomicLoad(&awake_in_group)); }
}

@compute @workgroup_size(GROUP)
fn note_sleeping_forces(@builtin(global_invocation_id) id: vec3u) {
    if counter(ANY_ASLEEP) == 0u || id.x >= counter(HISTORY_COUNT) { return; }
    let m = &history[id.x];
    if has_flag(m.a, JUST_SLEPT) || has_flag(m.b, JUST_SLEPT) { m.sleeping_force = sum4(m.crept); }
}
