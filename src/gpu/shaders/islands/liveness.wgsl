// When an island goes live, and when it stops.

fn is_small(root: u32) -> bool { return islands[root].bond_count <= u32(small_island); }

// Joints load a lump in ways that only its true stiffness can share out.
fn is_live(root: u32) -> bool {
    return islands[root].live_time > 0.0 || (islands[root].jointed != 0u && is_small(root));
}

// How long it stays live after a hit or a sign of damage.
fn live_spell(root: u32) -> f32 { return live_substeps / islands[root].rate; }

fn is_brief_island(root: u32) -> bool {
    return is_brief(islands[root].rate, f32(islands[root].bond_count), contact_count());
}

fn make_live(root: u32, time: f32) { islands[root].live_time = max(islands[root].live_time, time); }

fn renewed_live_time(root: u32) -> f32 {
    return max(islands[root].live_time,
               select(0.0, float_at(SLICE_TIME) + live_spell(root), islands[root].damaged != 0u));
}

// One that cannot be followed for long is approached by a slice that ends just before the threat.
fn meet_threat(root: u32, time: f32, lasting: f32) {
    let spell = live_spell(root);
    if !is_brief_island(root) || (slices_left() > 1u && time < spell) || lasting >= horizon() {
        make_live(root, time + lasting + spell);
    } else if slices_left() > 2u {
        lower_time(FIRST_THREAT, time - spell / 4.0);
    } else {
        raise_to(OUT_OF_SLICES, 1u);
    }
}

// Makes live what will be hit or pushed, and marks the others for the load solve.
@compute @workgroup_size(TEAM)
fn threaten_islands(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let root = listed_island(group, thread);
    if root == NONE { return; }
    if agreed_that(has_flag(root, ASLEEP)) { return; }
    let team = team_for(root);
    let pushing = push_time_left();
    var pushed = 0.0;
    if agreed_that(pushing > 0.0) {
        for (var i = thread; i < team.count; i += TEAM) {
            let body = &bodies[member(team, i)];
            let impulse = body.blow.linear * (pushing / params.push_time);
            pushed += dot(impulse, impulse) / (2.0 * body.mass);
        }
        pushed = team_sum(vec4f(pushed)).x;
    }
    if thread != 0u { return; }
    let knock = knock_on(root);
    let time = min(least_time(word_of(FIRST_HIT, root)),
                   select(HUGE, knock.time, knock.energy > islands[root].threat_energy));
    if time < HUGE { meet_threat(root, time, 0.0); }
    if pushed > islands[root].threat_energy { meet_threat(root, 0.0, pushing); }
    if is_signalled(root, DRIVEN) { meet_threat(root, 0.0, longest_tick); }
    if counter(IS_FIRST_SLICE) != 0u && !is_live(root) { ask_for_loads(root); }
}

// A slice ends with the spell of what is live only briefly.
@compute @workgroup_size(GROUP)
fn time_brief_islands(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= counter(ISLAND_COUNT) { return; }
    let root = nodes[id.x].listed;
    let island = &islands[root];
    island.phase = IDLE;
    if is_live(root) { island.stale = 1u; }
    if island.live_time == 0.0 || has_flag(root, ASLEEP) || !is_brief_island(root) { return; }
    raise_float(BRIEF_TIME, island.live_time);
    if slices_left() > 1u || island.live_time >= horizon() { return; }
    island.live_time = 0.0;
    raise_to(OUT_OF_SLICES, 1u);
}

// Damps the motion of an island's pieces among each other. Returns whether it still vibrates.
fn damp_vibration(team: Team) -> bool {
    let lump = lump_of(team);
    let rest = spatial_select(lump.velocity, Spatial(), islands[team.root].anchored != 0u);
    let lost = 1.0 - vibration_kept(float_at(SLICE_TIME));
    var twice_energy = 0.0;
    for (var i = thread_in_team; i < team.count; i += TEAM) {
        let slot = member(team, i);
        let arm = poses[slot].position - lump.centre;
        let change = spatial_scaled(spatial_difference(motion_at(lump.velocity, arm), velocity_of(slot)), lost);
        velocities[slot].linear += change.linear;
        velocities[slot].angular += change.angular;
        let own = spatial_difference(velocity_of(slot), motion_at(rest, arm));
        twice_energy += bodies[slot].mass * dot(own.linear, own.linear)
            + dot(own.angular, tensor_times(inertia_of(slot), own.angular));
    }
    return team_sum(vec4f(twice_energy)).x > lump.mass * calm_speed * calm_speed;
}

// Counts the slice off each live island, and lets those whose spell is over be lumps or stand.
@compute @workgroup_size(TEAM)
fn calm_islands(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let root = listed_island(group, thread);
    if root == NONE { return; }
    let island = &islands[root];
    var rings = false;
    if thread == 0u && !has_flag(root, ASLEEP) {
        let time = renewed_live_time(root);
        let left = time - float_at(SLICE_TIME);
        rings = time > 0.0;
        island.damaged = 0u;
        island.live_time = select(0.0, left, left > 0.01 * live_spell(root));
    }
    if !agreed_that(rings) { return; }
    let team = team_for(root);
    if !agreed_that(is_brief_island(root)) {
        if damp_vibration(team) && thread == 0u { make_live(root, live_spell(root)); }
    } else if island.anchored == 0u && !is_live(root) {
        // Its ringing would have died away in milliseconds, and the loads of that with it.
        forget_loads(team);
    }
}
