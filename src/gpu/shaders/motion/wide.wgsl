// The passes of the wide group, each a dispatch of any size. The group counts its own substeps, in two words, since no
// dispatch may write what it reads: `next` is the substep whose velocities come next, and `now` is the one whose
// sweep is under way.

fn wide_substep(index: u32) -> Substep {
    let own = &groups[WIDE];
    return Substep(index, own.substeps, own.stage, own.time / f32(max(own.substeps, 1u)), own.time);
}

// Between slices it has no substeps.
fn is_due(index: u32) -> bool { return index < groups[WIDE].substeps; }

// The bits of the argument of `integrate_wide`.
const POSITIONS = 1u;
const VELOCITIES = 2u;

@compute @workgroup_size(GROUP)
fn integrate_wide(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) size: vec3u) {
    let next = groups[WIDE].next;
    let moves = (argument.x & POSITIONS) != 0u && is_due(next - 1u);
    let speeds = (argument.x & VELOCITIES) != 0u && is_due(next);
    if id.x == 0u && (argument.x & VELOCITIES) != 0u { groups[WIDE].now = next; }
    if !is_due(0u) { return; }
    for (var i = groups[WIDE].bodies.x + id.x; i < groups[WIDE].bodies.y; i += size.x * GROUP) {
        if argument.x == 0u { absorb_splits(solver_rows[params.members + i].x); }
        if moves { integrate_position(i, wide_substep(next - 1u)); }
        if speeds { integrate_velocity(i, wide_substep(next)); }
    }
}

@compute @workgroup_size(GROUP)
fn strain_wide(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) size: vec3u) {
    if !is_due(groups[WIDE].next - 1u) { return; }
    for (var i = groups[WIDE].bonds.x + id.x; i < groups[WIDE].bonds.y; i += size.x * GROUP) {
        advance_bond(i, wide_substep(groups[WIDE].next - 1u));
    }
}

// In these three, the argument is the colour, plus sixteen times the kind of sweep.
@compute @workgroup_size(GROUP)
fn sweep_wide(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) size: vec3u) {
    let colour = argument.x % 16u;
    let now = groups[WIDE].now;
    if id.x == 0u && argument.x == 16u * SOLVE + SPARE { groups[WIDE].next = now + 1u; }
    if !is_due(now) { return; }
    for (var i = groups[WIDE].contacts[colour] + id.x; i < groups[WIDE].contacts[colour + 1u]; i += size.x * GROUP) {
        sweep_contact(i, wide_substep(now), argument.x / 16u, colour == SPARE);
    }
}

@compute @workgroup_size(GROUP)
fn sweep_wide_joints(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) size: vec3u) {
    let colour = argument.x % 16u;
    if !is_due(groups[WIDE].now) { return; }
    for (var i = groups[WIDE].joints[colour] + id.x; i < groups[WIDE].joints[colour + 1u]; i += size.x * GROUP) {
        sweep_joint(i, wide_substep(groups[WIDE].now), argument.x / 16u, colour == SPARE);
    }
}

@compute @workgroup_size(GROUP)
fn bounce_wide(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) size: vec3u) {
    let colour = argument.x % 16u;
    if !is_due(groups[WIDE].next) { return; }
    for (var i = groups[WIDE].contacts[colour] + id.x; i < groups[WIDE].contacts[colour + 1u]; i += size.x * GROUP) {
        bounce_contact(i, wide_substep(groups[WIDE].next));
    }
}
