// The substeps of a group: the same passes, in the same order, as in motion_solver.cpp.

struct Substep { index: u32, count: u32, stage: u32, length: f32, slice: f32 }

fn substep_of(index: u32, count: u32, stage: u32) -> Substep {
    let slice = float_at(SLICE_TIME);
    return Substep(index, count, stage, slice / f32(max(count, 1u)), slice);
}

// Of the stage that holds the substep `index`: its first, and their number.
fn stage_of(step: Substep, index: u32) -> vec2u {
    let first = index / step.stage * step.stage;
    return vec2u(first, min(step.stage, step.count - first));
}

fn ends_stage(step: Substep) -> bool {
    return step.stage > 0u && ((step.index + 1u) % step.stage == 0u || step.index + 1u == step.count);
}

// One end of a link. In the spare colour it answers as a share of its mass would (Tonge et al., 2012).
struct End { velocity: Spatial, added: Spatial, travel: Spatial, mobility: Mobility, share: f32 }
const UNSHARED = 0.0;

// A kinematic body is shared among groups, so its travel by `time` is worked out afresh.
fn end_of(slot: u32, time: f32, spare: bool) -> End {
    let mover = &movers[slot];
    let velocity = spatial_sum(Spatial(mover.velocity, mover.spin), mover.added);
    let splits = select(1.0, max(mover.splits, 1.0), spare);
    let inverse = mover.inverse_inertia;
    return End(velocity, mover.added,
               spatial_select(mover.travel, spatial_scaled(velocity, time), mover.inverse_mass == 0.0),
               Mobility(mover.inverse_mass * splits, Tensor(inverse.diagonal * splits, inverse.across * splits)),
               select(UNSHARED, 1.0 / splits, spare));
}

// Split changes of velocity are summed in fixed point: a coarse word for each component, and a fine one.
const COARSE_STEPS = 16384.0;
const FINE_STEPS = 65536.0;

fn add_split(slot: u32, first: u32, change: vec3f) {
    let coarse = round(change * COARSE_STEPS);
    let fine = vec3i(round((change * COARSE_STEPS - coarse) * FINE_STEPS));
    for (var i = 0u; i < 3u; i++) {
        if coarse[i] != 0.0 { atomicAdd(&atoms[word_of(first + i, slot)], bitcast<u32>(i32(coarse[i]))); }
        if fine[i] != 0 { atomicAdd(&atoms[word_of(first + 3u + i, slot)], bitcast<u32>(fine[i])); }
    }
}

fn take_words(slot: u32, first: u32) -> vec3f {
    return vec3f(bitcast<vec3i>(vec3u(atomicExchange(&atoms[word_of(first, slot)], 0u),
                                      atomicExchange(&atoms[word_of(first + 1u, slot)], 0u),
                                      atomicExchange(&atoms[word_of(first + 2u, slot)], 0u))));
}

fn take_splits(slot: u32, first: u32) -> vec3f {
    return (take_words(slot, first) + take_words(slot, first + 3u) / FINE_STEPS) / COARSE_STEPS;
}

fn add_velocity(slot: u32, end: End, change: Spatial) {
    if end.mobility.inverse_mass == 0.0 { return; }
    if end.share == UNSHARED {
        movers[slot].added = spatial_sum(end.added, change);
    } else {
        add_split(slot, CLAIMS, change.linear * end.share);
        add_split(slot, CLAIMS + 6u, change.angular * end.share);
    }
}

// It also makes room for the contacts that have closed.
fn absorb_splits(slot: u32) {
    let splits = counter(word_of(SPARE_COUNT, slot));
    if splits == 0u { return; }
    let mover = &movers[slot];
    let change = Spatial(take_splits(slot, CLAIMS), take_splits(slot, CLAIMS + 6u));
    // Until its first, the words hold what the colouring left.
    if mover.splits > 0.0 { mover.added = spatial_sum(mover.added, change); }
    mover.splits = f32(splits);
}

fn pull_row(position: u32) -> u32 { return params.pulls + 2u * position; }

// Or nothing, from `end` on.
fn pull_at(position: u32, end: u32) -> Spatial {
    let row = pull_row(min(position, end - 1u));
    return spatial_select(Spatial(), Spatial(xyz_of(solver_rows[row]), xyz_of(solver_rows[row + 1u])), position < end);
}

fn begin_stage(slot: u32, spin: vec3f, time: f32) {
    let mover = &movers[slot];
    let turning = turning_for(mover.inertia, inverse_tensor(mover.inertia), rotor_of(mover.rotation), spin, time);
    mover.inverse_inertia = turning.inverse_inertia;
    mover.gyroscopic = turning.gyroscopic;
    // Only the inverse is kept, and inverting that rounds differently. It must not change a steady spin.
    mover.surplus = turning.surplus + tensor_times(inverse_tensor(turning.inverse_inertia), spin)
        - tensor_times(turning.inertia, spin);
}

@compute @workgroup_size(GROUP)
fn fill_movers(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count { return; }
    let place = place_of(tables[params.ranks + id.x]);
    if place == NONE { return; }
    let mover = &movers[id.x];
    var range = vec2u();
    if mover.links > 0.0 { range = graph[id.x]; }
    solver_rows[params.members + place] = vec4u(id.x, range, 0u);
    for (var i = pull_row(range.x); i < pull_row(range.y); i++) { solver_rows[i] = vec4u(); }
    absorb_splits(id.x);
    for (var i = 0u; i < 6u && mover.root == id.x; i++) { atomicStore(&atoms[word_of(STOPS + i, id.x)], 0u); }
    let step = substep_of(0u, groups[mover.group].substeps, groups[mover.group].stage);
    if mover.root == id.x { atomicStore(&atoms[word_of(SUBSTEPS, id.x)], step.count); }
    if step.stage > 0u && !has_flag(id.x, LOCKS) { begin_stage(id.x, mover.spin, f32(stage_of(step, 0u).y) * step.length); }
}

// Adds what its own forces and its bonds give in a substep, and what contacts and joints last gave.
fn integrate_velocity(place: u32, step: Substep) {
    let own = solver_rows[params.members + place];
    let mover = &movers[own.x];
    var load = Spatial(vec3f(), mover.torque + mover.gyroscopic);
    // By fours, so that their reads are under way together.
    for (var i = own.y; i < own.z; i += 4u) {
        load = spatial_sum(load, spatial_sum(spatial_sum(pull_at(i, own.z), pull_at(i + 1u, own.z)),
                                             spatial_sum(pull_at(i + 2u, own.z), pull_at(i + 3u, own.z))));
    }
    var impulse = spatial_scaled(load, step.length);
    if mover.pushed != 0u {
        let time = clamp(push_time_left() - f32(step.index) * step.length, 0.0, step.length);
        impulse = spatial_sum(impulse, spatial_scaled(bodies[own.x].blow, time / params.push_time));
        let body = &bodies[own.x];
        let velocity = spatial_sum(Spatial(mover.velocity, mover.spin), mover.added);
        if body.press_speed > 0.0 && press_allowance(own.x, velocity) < 0.0 {
            impulse = spatial_difference(impulse, spatial_scaled(Spatial(body.force, body.torque), step.length));
            body.idle_time += step.length;
        }
    }
    let gain = response_to(mobility_of(own.x), impulse);
    mover.velocity = (mover.velocity + mover.added.linear) + (gain.linear + mover.acceleration * step.length);
    mover.spin = (mover.spin + mover.added.angular) + gain.angular;
}

// Turns the body, and keeps its angular momentum.
fn end_stage(slot: u32, step: Substep) {
    let mover = &movers[slot];
    let turned = mover.travel.angular - mover.staged_turn;
    let before = rotor_of(mover.rotation);
    let after = turned_by(before, turned);
    mover.rotation = quaternion_of(after);
    mover.staged_turn = mover.travel.angular;
    if has_flag(slot, LOCKS) { return; }
    let inertia = inverse_tensor(mover.inverse_inertia);
    let momentum = tensor_times(inertia, mover.spin + mover.added.angular) - mover.surplus;
    let spin = spin_after_turn(momentum, inverse_tensor(mover.inertia), before, after, turned);
    begin_stage(slot, spin, f32(stage_of(step, step.index + 1u).y) * step.length);
    mover.added.angular = tensor_times(mover.inverse_inertia, tensor_times(inertia, mover.added.angular));
    mover.spin = spin - mover.added.angular;
}

fn integrate_position(place: u32, step: Substep) {
    let slot = solver_rows[params.members + place].x;
    absorb_splits(slot);
    let mover = &movers[slot];
    mover.travel = spatial_sum(mover.travel,
        spatial_scaled(spatial_sum(Spatial(mover.velocity, mover.spin), mover.added), step.length));
    if ends_stage(step) { end_stage(slot, step); }
}

// The kinds of sweep over the colours.
const WARM_START = 0u;
const SOLVE = 1u;
const SOLVE_AGAIN = 2u;

// Most worlds have no joints, whose code takes many registers.
const WITH_JOINTS = false;
const WITH_JOINTS_in_run_jointed_teams = true;

var<workgroup> team_group: Group;
var<workgroup> any_bounced: atomic<u32>;

// One impact at a time, as in Newton's cradle. What these sweeps leave is stopped without a bounce.
fn bounce_in_team(colours: u32, step: Substep) {
    for (var sweep = 0; sweep < most_bounce_sweeps; sweep++) {
        for (var left = colours & ~(1u << SPARE); left != 0u; left &= left - 1u) {
            let colour = firstTrailingBit(left);
            for (var i = team_group.contacts[colour] + thread_in_team; i < team_group.contacts[colour + 1u];
                 i += TEAM) {
                if bounce_contact(i, step) { atomicStore(&any_bounced, 1u); }
            }
            team_sync();
        }
        var again = false;
        if thread_in_team == 0u { again = atomicExchange(&any_bounced, 0u) != 0u; }
        if !agreed_that(again) { break; }
    }
}

// The joints' colours there and back, since a sweep that runs one way would feed a linkage's oscillations. Then the
// contacts' colours, and last the spare one of both. One loop serves them all, so that each solve is compiled once.
fn sweep_in_team(joint_colours: u32, contact_colours: u32, step: Substep, kind: u32) {
    let there = select(0u, joint_colours & ~(1u << SPARE), WITH_JOINTS);
    let back = select(0u, there & ~(1u << firstLeadingBit(there | 1u)), kind == SOLVE);
    var left = vec3u(there, back, contact_colours | (joint_colours & (1u << SPARE)));
    while any(left != vec3u()) {
        let leg = select(select(2u, 1u, left.y != 0u), 0u, left.x != 0u);
        let colour = select(firstTrailingBit(left[leg]), firstLeadingBit(left.y), leg == 1u);
        left[leg] &= ~(1u << colour);
        let joints_end = select(0u, team_group.joints[colour + 1u], WITH_JOINTS && (leg < 2u || colour == SPARE));
        for (var i = team_group.joints[colour] + thread_in_team; WITH_JOINTS && i < joints_end; i += TEAM) {
            sweep_joint(i, step, select(kind, SOLVE_AGAIN, leg == 1u), colour == SPARE);
        }
        let contacts_end = select(0u, team_group.contacts[colour + 1u], leg == 2u);
        for (var i = team_group.contacts[colour] + thread_in_team; i < contacts_end; i += TEAM) {
            sweep_contact(i, step, kind, colour == SPARE);
        }
        team_sync();
    }
}

fn run_team(index: u32) {
    let thread = thread_in_team;
    if thread == 0u {
        team_group = groups[index];
        atomicStore(&any_bounced, 0u);
    }
    let count = agreed(groups[index].substeps);
    let first = agreed(team_group.next);
    let end = min(first + agreed(team_group.round_substeps), count);
    let colours = agreed(team_group.contact_colours);
    let joint_colours = agreed(team_group.joint_colours);
    let bonded = agreed_that(team_group.bonds.y > team_group.bonds.x);
    let bounces = agreed_that(team_group.bounces != 0u);
    let members = team_group.bodies + vec2u(thread, 0u);
    var step = substep_of(first, count, team_group.stage);
    for (var now = first; now < end; now++) {
        step.index = now;
        if bounces { bounce_in_team(colours, step); }
        for (var i = members.x; i < members.y; i += TEAM) { integrate_velocity(i, step); }
        for (var kind = select(SOLVE, WARM_START, now == 0u); kind <= SOLVE; kind++) {
            team_sync();
            sweep_in_team(joint_colours, colours, step, kind);
            for (var i = members.x; i < members.y && kind == WARM_START; i += TEAM) {
                absorb_splits(solver_rows[params.members + i].x);
            }
        }
        for (var i = members.x; i < members.y; i += TEAM) { integrate_position(i, step); }
        if bonded || bounces { team_sync(); }
        for (var i = team_group.bonds.x + thread; i < team_group.bonds.y; i += TEAM) { advance_bond(i, step); }
        if bonded { team_sync(); }
    }
    if thread == 0u { groups[index].next = end; }
}

@compute @workgroup_size(TEAM)
fn run_teams(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    thread_in_team = thread;
    let index = 1u + group.x + group.y * ROW;
    if agreed_that(index < counter(GROUP_COUNT)) { run_team(index); }
}

@compute @workgroup_size(TEAM)
fn run_jointed_teams(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    thread_in_team = thread;
    let index = 1u + group.x + group.y * ROW;
    if agreed_that(index < counter(GROUP_COUNT)) { run_team(index); }
}
