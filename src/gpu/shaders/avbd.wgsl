// Augmented vertex block descent over the movers. The unknowns are displacements from the start of the step.

fn add_systems(a: System, b: System) -> System {
    return System(add_blocks(a.stiffness, b.stiffness), plus(a.load, b.load));
}

fn either(first: Shift, second: Shift, take_second: bool) -> Shift {
    return Shift(select(first.linear, second.linear, take_second),
                 select(first.deflection, second.deflection, take_second),
                 select(first.angular, second.angular, take_second), NONE);
}

// A manifold's dual step is left to whichever of its movers comes first in the next iteration, which has read all that
// it needs.
fn manifold_system(item: u32, own: Shift, other: Shift, dual_step_due: bool) -> System {
    let side = item & 1u;
    let a = either(own, other, side == 1u);
    let b = either(other, own, side == 1u);
    var m = manifold_at(item >> 1u);
    if dual_step_due && own.colour < other.colour {
        m = with_new_forces(m, a, b);
        put_forces(item >> 1u, m);
    }
    return contact_system(m, side, six_of(a), six_of(b));
}

fn descend(aim: Aim, own: Shift, constraints: System) -> Shift {
    let inertia = symmetric(aim.moments, aim.products);
    let system = add_systems(constraints, System(Block(diagonal(vec3f(aim.mass)), mat3x3f(), inertia),
        Six((aim.linear - own.linear) * aim.mass, inertia * (aim.angular - own.angular))));
    let moved = plus(six_of(own), solve_block(factorise(system.stiffness), system.load));
    return Shift(moved.linear, distance(moved.linear, aim.linear), moved.angular, own.colour);
}

fn listed_if_awake(slot: u32) -> u32 { return slot | select(UNLISTED, 0u, aim_at(slot).mass > 0.0); }

@compute @workgroup_size(GROUP)
fn list_mover_ends(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= constraint_count() { return; }
    let both = ends_of(id.x);
    let first_link = counter(MANIFOLD_COUNT);
    var key: vec2u;
    if id.x < first_link {
        key = vec2u(manifold_at(id.x).part_a, manifold_at(id.x).part_b);
    } else {
        key = vec2u(NONE, links[id.x - first_link].bond);
    }
    add_ends(id.x, vec2u(listed_if_awake(both.x), listed_if_awake(both.y)), key);
}

// A mover's threads add up their shares in groups of so many.
const FOLD = 8u;

var<workgroup> partial_systems: array<vec4f, 7u * GROUP>;

fn share_system(thread: u32, system: System) {
    let k = system.stiffness;
    partial_systems[thread] = vec4f(moments_of(k.linear), system.load.linear.x);
    partial_systems[thread + GROUP] = vec4f(products_of(k.linear), system.load.linear.y);
    partial_systems[thread + 2u * GROUP] = vec4f(moments_of(k.angular), system.load.linear.z);
    partial_systems[thread + 3u * GROUP] = vec4f(products_of(k.angular), system.load.angular.x);
    partial_systems[thread + 4u * GROUP] = vec4f(k.coupling[0], system.load.angular.y);
    partial_systems[thread + 5u * GROUP] = vec4f(k.coupling[1], system.load.angular.z);
    partial_systems[thread + 6u * GROUP] = vec4f(k.coupling[2], 0.0);
}

fn shared_system(thread: u32) -> System {
    let a = partial_systems[thread];
    let b = partial_systems[thread + GROUP];
    let c = partial_systems[thread + 2u * GROUP];
    let d = partial_systems[thread + 3u * GROUP];
    let e = partial_systems[thread + 4u * GROUP];
    let f = partial_systems[thread + 5u * GROUP];
    return System(Block(symmetric(a.xyz, b.xyz), mat3x3f(e.xyz, f.xyz, partial_systems[thread + 6u * GROUP].xyz),
        symmetric(c.xyz, d.xyz)),
                  Six(vec3f(a.w, b.w, c.w), vec3f(d.w, e.w, f.w)));
}

// One thread's share of a mover's list. The last threads of a tier have an empty list, and the slot NONE.
struct Duty { slot: u32, list: vec2u, lane: u32, lanes: u32 }

// The most crowded movers start first.
fn duty_of(colour: u32, group: u32, thread: u32) -> Duty {
    let row = order[colour];
    let groups = groups_for(row.xyz);
    let tier = u32(group < groups.z + groups.y) + u32(group < groups.z);
    let lanes = dot(lanes_for(row.xyz), vec3u(vec3u(tier) == vec3u(0u, 1u, 2u)));
    // The tier's first workgroup, and its range in the colour.
    let span = select(select(vec3u(groups.z + groups.y, 0u, row.x), vec3u(groups.z, row.x, row.y), tier == 1u),
                      vec3u(0u, row.x + row.y, row.z), tier == 2u);
    let index = ((group - span.x) * GROUP + thread) >> firstTrailingBit(lanes);
    var mover = vec4u(0u, 0u, NONE, 0u);
    if index < span.z { mover = order[row.w + span.y + index]; }
    return Duty(mover.z, mover.xy, thread & (lanes - 1u), lanes);
}

// Added to the colour in the argument.
const LATER_ITERATION = 16u;

// One Newton step for each mover of a colour. In the spare colour, the results wait in `velocities`, which the step
// will write afresh, until all have been found.
@compute @workgroup_size(GROUP)
fn solve_movers(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let duty = duty_of(argument.x % LATER_ITERATION, group.x, thread);
    let lane = duty.lane;
    let busy_lanes = min(duty.list.y - duty.list.x, duty.lanes);
    var first_link = NONE;
    if params.bond_count > 0u { first_link = counter(MANIFOLD_COUNT); }
    var own = Shift();
    if duty.slot != NONE { own = shift_at(duty.slot); }
    var system = System();
    var end = tables[params.lists + duty.list.x + min(lane, max(busy_lanes, 1u) - 1u)];
    for (var i = duty.list.x + lane; i < duty.list.y; i += duty.lanes) {
        let item = end.x;
        let other = shift_at(end.y & ~UNLISTED);
        end = tables[params.lists + min(i + duty.lanes, duty.list.y - 1u)];
        var added: System;
        if item >> 1u >= first_link {
            added = link_system((item >> 1u) - first_link, item & 1u);
        } else {
            added = manifold_system(item, own, other, argument.x >= LATER_ITERATION);
        }
        system = add_systems(system, added);
        // Two movers that step at once must each go half the way, or they would overshoot ever further.
        if other.colour == own.colour { system.stiffness = add_blocks(system.stiffness, added.stiffness); }
    }
    var aim = Aim();
    if lane == 0u && duty.slot != NONE { aim = aim_at(duty.slot); }
    if LANES > 1u {
        if lane % FOLD > 0u && lane < busy_lanes { share_system(thread, system); }
        workgroupBarrier();
        for (var i = lane + 1u; lane % FOLD == 0u && i < min(lane + FOLD, busy_lanes); i++) {
            system = add_systems(system, shared_system(thread + i - lane));
        }
        if lane % FOLD == 0u && lane > 0u { share_system(thread, system); }
        workgroupBarrier();
    }
    if duty.slot == NONE || lane > 0u { return; }
    for (var i = FOLD; i < busy_lanes; i += FOLD) { system = add_systems(system, shared_system(thread + i)); }
    let moved = packed_shift(descend(aim, own, system));
    if own.colour == SPARE_COLOUR { velocity_quads[duty.slot] = moved; } else { shifts[duty.slot] = moved; }
}

// With an argument of 1 it also takes the dual steps between movers of the spare colour, where neither comes first.
@compute @workgroup_size(GROUP)
fn release_held_shifts(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let duty = duty_of(SPARE_COLOUR, group.x, thread);
    if duty.slot == NONE { return; }
    let own = velocity_quads[duty.slot];
    if duty.lane == 0u { shifts[duty.slot] = own; }
    let first_link = counter(MANIFOLD_COUNT);
    for (var i = duty.list.x + duty.lane; i < duty.list.y && argument.x == 1u; i += duty.lanes) {
        let index = list_item(i) >> 1u;
        let other = list_neighbour(i);
        if (list_item(i) & 1u) == 1u || index >= first_link || other >= UNLISTED { continue; }
        if tables[params.ranks + other].x / TIERS != SPARE_COLOUR { continue; }
        put_forces(index,
                   with_new_forces(manifold_at(index), unpacked_shift(own), unpacked_shift(velocity_quads[other])));
    }
}

// Until the solve converges, the two sides of a contact have felt different forces, which makes or loses momentum.
// So a mover that was hit takes one more step under the final forces, unless they are too stiff for that to be safe.
@compute @workgroup_size(GROUP)
fn balance_momentum(@builtin(global_invocation_id) id: vec3u) {
    if !is_awake(id.x) || shift_at(id.x).deflection < 2.0 * fall_per_step() || list_size(id.x) > CROWDED { return; }
    let own = shift_at(id.x);
    let range = list_of(id.x);
    var system = System();
    var penalties = 0.0;
    for (var i = range.x; i < range.y; i++) {
        let item = list_item(i);
        if item >> 1u >= counter(MANIFOLD_COUNT) { return; }
        if list_neighbour(i) >= UNLISTED {
            system = add_systems(system, manifold_system(item, own, shift_at(list_neighbour(i) & ~UNLISTED), false));
        } else if sum4(manifold_at(item >> 1u).pressure) > 0.0 {
            system.load = plus(system.load, stored_load(item >> 1u, item & 1u));
            penalties += manifold_at(item >> 1u).penalty;
        }
    }
    if penalties > 0.0 && penalties < 3.0 * aim_at(id.x).mass {
        shifts[id.x] = packed_shift(descend(aim_at(id.x), own, system));
    }
}
