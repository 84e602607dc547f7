// Live bonds. They are explicit springs, so their loads need no iteration, and do not depend on their order.

// The fields of a bond's row. The geometry is that of the middle of the stage.
const BOND_ENDS = 0u;    // Its movers, and the places in `graph` where its pulls go.
const BOND_STATE = 1u;   // Its tie, its phase, and the phase that breaking gives it.
const AXES = 2u;
const BOND_ARMS = 5u;
const CENTRIPETAL = 7u;
const STIFFNESS = 8u;
const BIAS = 10u;        // The rate of strain from creep and from taking out drift.
const LOAD = 12u;
const STRENGTH = 14u;
const CRACK = 18u;
const DAMAGE = 19u;      // Its work, that as the stage began, its size, and the force at which it broke.
const TIE_FIELDS = 20u;

fn tie_row(place: u32) -> u32 { return params.tie_rows + row_start(place, TIE_FIELDS); }

// An end of a tie as the slice began, in world axes.
struct TieEnd { mover: u32, frame: Rotor, anchor: vec3f, centre: vec3f }

// A still body may be vast, so it is taken to have its centre at the tie.
fn tie_end(body: u32, position: vec3f, rotation: vec4f) -> TieEnd {
    let slot = min(body, still_slot());
    let pose = poses[slot];
    let mover = bodies[slot].mover;
    let frame = rotor_of(turn_after(pose.rotation, rotation));
    let arm = turn(pose.rotation, position);
    if mover == still_slot() { return TieEnd(mover, frame, vec3f(), pose.position + arm); }
    return TieEnd(mover, frame, (pose.position - movers[mover].centre) + arm, movers[mover].centre);
}

// Its rotation since the slice began, given its `travel`.
fn rotation_now(slot: u32, travel: Spatial) -> Rotor {
    return turned_by(rotor_of(movers[slot].rotation), travel.angular - movers[slot].staged_turn);
}

fn placement_of(index: u32, a: End, b: End) -> BondPlacement {
    let tie = &ties[index];
    let first = tie_end(tie.a, tie.position_a, tie.rotation_a);
    let second = tie_end(tie.b, tie.position_b, tie.rotation_b);
    let turn_a = rotation_now(first.mover, a.travel);
    let turn_b = rotation_now(second.mover, b.travel);
    return bond_placement(compose(turn_a, first.frame), rotate(turn_a, first.anchor), compose(turn_b, second.frame),
                          rotate(turn_b, second.anchor),
                              (second.centre - first.centre) + (b.travel.linear - a.travel.linear));
}

fn strength_at(row: u32) -> BondStrength {
    let linear = row_at(row, STRENGTH);
    let angular = row_at(row, STRENGTH + 1u);
    let shape = row_at(row, STRENGTH + 2u);
    let weld = row_at(row, STRENGTH + 3u);
    return BondStrength(Spatial(linear.xyz, angular.xyz), linear.w, angular.w, shape.x, shape.y, shape.z, shape.w,
                        weld.xyz, weld.w, 0.0, 0.0);
}

fn crack_at(row: u32) -> Crack {
    let corners = row_at(row, CRACK);
    return Crack(corners.x, corners.y, corners.z, corners.w);
}

fn put_crack(row: u32, crack: Crack) {
    put_row(row, CRACK, vec4f(crack.corner_0, crack.corner_1, crack.corner_2, crack.corner_3));
}

// Returns its new phase.
fn break_bond(row: u32, load: Spatial) -> u32 {
    let state = row_words(row, BOND_STATE);
    let strength = strength_at(row);
    put_row_words(row, BOND_STATE, vec4u(state.x, state.zzz));
    put_row(row, DAMAGE, vec4f(row_at(row, DAMAGE).xyz, length(load.linear)));
    put_crack(row, crack_under(strength.half_y, strength.half_z, load));
    return state.z;
}

// Takes stock of what has flowed by `time`, and finds its geometry and its bias for a stage of `span`. While a bond
// is live, its tie's `lag` holds its Kelvin element's load.
fn stage_bond(row: u32, time: f32, span: f32) {
    let state = row_words(row, BOND_STATE);
    let tie = &ties[state.x];
    let a = end_of(row_words(row, BOND_ENDS).x, time, false);
    let b = end_of(row_words(row, BOND_ENDS).y, time, false);
    let place = placement_of(state.x, a, b);
    let load = row_spatial(row, LOAD);
    let compliance = spatial_reciprocals(row_spatial(row, STIFFNESS));
    let elastic = elastic_strain(compliance, load, tie.lag);
    let damage = row_at(row, DAMAGE);
    var phase = state.y;
    if phase == INTACT && damage.x > damage.y {
        tie.plastic = spatial_difference(place.strain, elastic);
        put_row(row, DAMAGE, damage.xxzw);
        if is_torn(tie.law.strength, tie.plastic) { phase = break_bond(row, load); }
    }
    if phase == CRACKED && has_slid_off(strength_at(row), place.strain) {
        put_row_words(row, BOND_STATE, vec4u(state.x, GONE, state.zw));
    }
    if span == 0.0 { return; }
    let creep = spatial_scaled(spatial_difference(load, tie.lag), creep_share(span));
    tie.lag = spatial_sum(tie.lag, creep);
    let bias = spatial_difference(drift_correction(spatial_difference(place.strain, tie.plastic), elastic, damage.z),
                                  spatial_scaled(spatial_product(compliance, creep), (dynamic_modulus - 1.0) / span));
    put_row_spatial(row, BIAS, spatial_select(Spatial(), bias, phase == INTACT));
    let soon = placement_after(place, a.velocity, b.velocity, 0.5 * span);
    put_row_spatial(row, AXES, Spatial(soon.axes.x, soon.axes.y));
    put_row(row, AXES + 2u, vec4f(soon.axes.z, 0.0));
    put_row_spatial(row, BOND_ARMS, Spatial(soon.arm_a, soon.arm_b));
    put_row(row, CENTRIPETAL,
        vec4f(to_basis(soon.axes, centripetal(a.velocity.angular, soon.arm_a, b.velocity.angular, soon.arm_b)), 0.0));
}

fn axes_at(row: u32) -> Basis {
    return Basis(row_at(row, AXES).xyz, row_at(row, AXES + 1u).xyz, row_at(row, AXES + 2u).xyz);
}

fn put_pull(position: u32, pull: Spatial) {
    if position == NONE { return; }
    solver_rows[pull_row(position)] = quad_of(pull.linear, 0.0);
    solver_rows[pull_row(position) + 1u] = quad_of(pull.angular, 0.0);
}

fn mover_velocity(slot: u32) -> Spatial {
    return spatial_sum(Spatial(movers[slot].velocity, movers[slot].spin), movers[slot].added);
}

// With a `time` of zero, it only finds the pulls.
fn strain_bond(row: u32, time: f32, substep: f32, past_mid: f32) {
    let pair = row_words(row, BOND_ENDS);
    let axes = axes_at(row);
    let arm_a = row_at(row, BOND_ARMS).xyz;
    let arm_b = row_at(row, BOND_ARMS + 1u).xyz;
    var rate = to_axes(axes, relative_motion(mover_velocity(pair.x), arm_a, mover_velocity(pair.y), arm_b));
    rate.linear += row_at(row, CENTRIPETAL).xyz * past_mid;
    rate = spatial_sum(rate, row_spatial(row, BIAS));
    let strain = spatial_scaled(rate, time);
    let before = row_spatial(row, LOAD);
    let stiffness = row_spatial(row, STIFFNESS);
    let strength = strength_at(row);
    var load = spatial_sum(before, spatial_product(stiffness, strain));
    let damage = row_at(row, DAMAGE);
    var phase = row_words(row, BOND_STATE).y;
    if phase == CRACKED {
        put_crack(row, strained_crack(strength, stiffness, crack_at(row), strain));
    } else if phase == INTACT && bond_utilisation(strength, load, damage.x) > 1.0 {
        let response = overloaded_response(strength, stiffness, load, rate, damage.x);
        load = response.load;
        put_row(row, DAMAGE, vec4f(response.work, damage.yzw));
        if response.breaks { phase = break_bond(row, load); }
    }
    if phase == CRACKED { load = crack_load(strength, crack_at(row), load); }
    if phase == GONE { load = Spatial(); }
    put_row_spatial(row, LOAD, load);
    let viscosity = select(0.0, bond_viscosity, phase == INTACT);
    var gain = spatial_difference(load, before);
    if time == 0.0 { gain = first_gain(strength, stiffness, load, spatial_scaled(rate, substep), damage.x); }
    let pull = from_axes(axes, spatial_sum(load, spatial_scaled(gain, viscosity)));
    put_pull(pair.z, about_centre(pull, arm_a));
    put_pull(pair.w, spatial_scaled(about_centre(pull, arm_b), -1.0));
}

// After the substep's positions.
fn advance_bond(place: u32, step: Substep) {
    let row = tie_row(place);
    let stage = stage_of(step, step.index);
    strain_bond(row, step.length, step.length, (f32(step.index - stage.x) + 0.5 - 0.5 * f32(stage.y)) * step.length);
    if !ends_stage(step) { return; }
    let next = step.index + 1u;
    stage_bond(row, f32(next) * step.length,
               select(f32(stage_of(step, next).y) * step.length, 0.0, next == step.count));
}

fn position_in_graph(body: u32, item: u32) -> u32 {
    if !is_dynamic(body) { return NONE; }
    var at = graph[body].x;
    while graph[at].x != item { at++; }
    return at;
}

// As the slice began, like the bond's `axes`. The mover's own is already that of the middle of its first stage.
fn first_mobility(slot: u32, arm: vec3f, axes: Basis) -> BondMobility {
    let mover = &movers[slot];
    var mobility = Mobility();
    if mover.inverse_mass > 0.0 { mobility = Mobility(mover.inverse_mass, inverse_tensor(mover.inertia)); }
    return bond_mobility(mobility, mover.links, arm, axes);
}

fn fill_bond(index: u32, row: u32, step: Substep) {
    let tie = &ties[index];
    let pair = vec2u(bodies[tie.a].mover, bodies[tie.b].mover);
    let a = end_of(pair.x, 0.0, false);
    let b = end_of(pair.y, 0.0, false);
    let place = placement_of(index, a, b);
    let stable = stable_stiffness(first_mobility(pair.x, place.arm_a, place.axes),
                                  first_mobility(pair.y, place.arm_b, place.axes));
    let stiffness = live_stiffness(tie.stiffness, stable, 1.0 / step.length);
    let size = min(bodies[tie.a].reach, bodies[tie.b].reach);
    let s = live_strength(tie.law.strength, tie.stiffness, stiffness, size);
    let broken = select(CRACKED, GONE, (tie.marks & PASSES_THROUGH) != 0u);
    put_row_words(row, BOND_ENDS,
                  vec4u(pair, position_in_graph(tie.a, 2u * index), position_in_graph(tie.b, 2u * index + 1u)));
    put_row_words(row, BOND_STATE, vec4u(index, INTACT, broken, 0u));
    put_row_spatial(row, STIFFNESS, stiffness);
    put_row_spatial(row, LOAD, tie.load);
    put_row(row, STRENGTH, vec4f(s.inverse_capacity.linear, s.inverse_compression));
    put_row(row, STRENGTH + 1u, vec4f(s.inverse_capacity.angular, s.friction));
    put_row(row, STRENGTH + 2u, vec4f(s.half_y, s.half_z, s.ductile, s.crack_energy));
    put_row(row, STRENGTH + 3u, vec4f(s.inverse_weld_force, s.inverse_weld_torque));
    put_row(row, DAMAGE, vec4f(tie.work, tie.work, size, 0.0));
    tie.lag = spatial_difference(tie.load, tie.lag);
    // The load solve may have broken it since the search for contacts.
    if tie.state == CRACKED { break_bond(row, tie.load); }
    stage_bond(row, 0.0, f32(stage_of(step, 0u).y) * step.length);
    strain_bond(row, 0.0, step.length, 0.0);
}

fn store_bond(row: u32) {
    let state = row_words(row, BOND_STATE);
    let tie = &ties[state.x];
    let load = row_spatial(row, LOAD);
    let damage = row_at(row, DAMAGE);
    // Its bodies have failed, and will be put back.
    if !is_finite(load.linear + load.angular) {
        tie.lag = Spatial();
        return;
    }
    if state.y != INTACT || damage.x > tie.work {
        islands[bodies[select(tie.b, tie.a, is_dynamic(tie.a))].island].damaged = 1u;
    }
    if state.y != INTACT {
        if tie.state == INTACT { add_note(state.x, damage.w); }
        tie.state = CRACKED;
        island_changed(state.x);
    }
    tie.load = load;
    tie.lag = spatial_difference(load, tie.lag);
    tie.work = damage.x;
}
