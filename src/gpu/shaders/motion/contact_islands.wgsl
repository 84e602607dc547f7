// A contact island is all that contacts, joints and live bonds connect. Each is solved whole, at a substep of its own.
// The links of a slice are its manifolds and then the ties. `ends` holds the two movers of each, or NONE for one
// that cannot move, and what the colouring needs.

// The words of an island's root. Sums are whole numbers, so that their order cannot matter.
const NEEDED = DEMANDS;
const WANTED = DEMANDS + 1u;
const TRUE_RATE = DEMANDS + 2u;
const SOFTNESS = DEMANDS + 3u;
const SPIN = DEMANDS + 4u;
const ARRIVAL = DEMANDS + 5u;
const HEAVIEST = DEMANDS + 6u;
const HEAVIEST_JOINTED = DEMANDS + 7u;
const INVERSE_LIGHTEST = DEMANDS + 8u;
const INVERSE_SHORTEST = DEMANDS + 9u;
const CONTACTS = DEMANDS + 10u;
const LOADED_CONTACTS = DEMANDS + 11u;
const CONTACT_RATES = DEMANDS + 12u;
const BONDS = DEMANDS + 13u;
const BOND_RATES = DEMANDS + 14u;
const JOINTS = DEMANDS + 15u;
const INVERSE_THINNEST = DEMANDS + 16u;
const THICKEST = DEMANDS + 17u;
// Potentials of gravity, from the root's.
const ABOVE = DEMANDS + 18u;
const BELOW = DEMANDS + 19u;
const BREAKING_RATES = DEMANDS + 20u;
// What it is given:
const SUBSTEPS = DEMANDS + 21u;
const CLASS = DEMANDS + 22u;

// The units of the sums of rates.
const CONTACT_RATE_UNIT = 4.0;
const BOND_RATE_UNIT = 1024.0;

// What a link is, in the last word of its `ends`, above its colour.
const COLOURED = 16u;
const IS_BOND = 32u;
const IS_IDLE = 64u;
const IS_OPEN_CONTACT = 128u;

fn movable(slot: u32) -> u32 {
    if slot == NONE || !is_dynamic(slot) || bodies[slot].mover == still_slot() { return NONE; }
    return bodies[slot].mover;
}

// A bounce must be seen coming, so no contact with restitution is left open. Nor is one that a settling stack closes.
fn stays_open(index: u32) -> bool {
    return manifolds[index].speed == 0.0 && !is_touching(manifolds[index]) && !can_bounce(index);
}

fn can_bounce(index: u32) -> bool {
    return max(bodies[manifolds[index].a].restitution, bodies[manifolds[index].b].restitution) > 0.0;
}

// Joints have first claim to a colour, then contacts that will be hit in this slice, then those that bear a load.
fn link_ends(link: u32) -> vec4u {
    if link < counter(MANIFOLD_COUNT) {
        let m = &manifolds[link];
        let is_hit = m.speed > bouncing_speed && m.time <= float_at(SLICE_TIME);
        let rank = select(u32(sum4(m.forces) > 0.0 || m.speed > 0.0), 2u, is_hit);
        let key = (scramble(m.part_a * 0x3c6ef35fu + m.part_b) >> 2u) | (rank << 30u);
        return vec4u(movable(m.a), movable(m.b), key,
                     select(m.marks & COLOUR_MARKS, IS_OPEN_CONTACT | COLOURED | SPARE, stays_open(link)));
    }
    let index = link - counter(MANIFOLD_COUNT);
    let tie = &ties[index];
    if tie.state == GONE { return vec4u(NONE); }
    return vec4u(movable(tie.a), movable(tie.b), (index & 0x3fffffffu) | (3u << 30u),
                 select(IS_BOND | COLOURED, tie.marks >> JOINT_COLOUR_SHIFT, tie.state == JOINT));
}

@compute @workgroup_size(GROUP)
fn join_movers(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= counter(MANIFOLD_COUNT) + params.tie_count { return; }
    var link = link_ends(id.x);
    let either = min(link.x, link.y);
    // A lump's bonds have one mover at both ends.
    if link.x == link.y { link.w = IS_IDLE | COLOURED | SPARE; }
    ends[id.x] = link;
    if (link.w & (IS_IDLE | IS_BOND)) == 0u && max(link.x, link.y) != NONE { join(either, max(link.x, link.y)); }
}

fn acceleration_of(body: u32, force: f32, torque: vec3f) -> f32 {
    return acceleration_under(body, mobility_of(bodies[body].mover), force, torque);
}

// Each end is taken to have its centre at the joint.
fn arrival_at_joint(index: u32, pair: vec2u) -> f32 {
    let tie = &ties[index];
    let a = poses[pair.x];
    let b = poses[pair.y];
    let arm_a = turn(a.rotation, tie.position_a);
    let arm_b = turn(b.rotation, tie.position_b);
    let first = JointEnd(rotor_of(turn_after(a.rotation, tie.rotation_a)), vec3f(), Spatial(), Mobility());
    let second = JointEnd(rotor_of(turn_after(b.rotation, tie.rotation_b)), vec3f(), Spatial(), Mobility());
    let placement = joint_placement(tie.law.rule.kind, first, second, (b.position - a.position) + arm_b - arm_a,
                                    tie.angle);
    return joint_arrival(tie.law.rule, placement, motion_at(velocity_of(pair.x), arm_a),
                         motion_at(velocity_of(pair.y), arm_b),
                         bodies[select(pair.y, pair.x, is_dynamic(pair.x))].reach, float_at(SLICE_TIME));
}

fn add_joint_demand(index: u32, root: u32) {
    let tie = &ties[index];
    let pair = vec2u(tie.a, min(tie.b, still_slot()));
    let spin = max(length(velocities[pair.x].angular), length(velocities[pair.y].angular));
    var acceleration = 0.0;
    var inverse_mass = 0.0;
    for (var end = 0u; end < 2u; end++) {
        let mover = &movers[bodies[pair[end]].mover];
        if mover.inverse_mass == 0.0 { continue; }
        inverse_mass += mover.inverse_mass;
        acceleration += acceleration_of(pair[end], length(tie.load.linear), tie.load.angular);
        raise_float(word_of(HEAVIEST, root), mover.mass);
        raise_float(word_of(HEAVIEST_JOINTED, root), mover.mass);
        raise_float(word_of(INVERSE_LIGHTEST, root), mover.inverse_mass);
        raise_float(word_of(INVERSE_SHORTEST, root), 1.0 / bodies[pair[end]].reach);
    }
    if tie.law.rule.kind == joint_spring {
        raise_float(word_of(WANTED, root), spring_rate(tie.law.rule.stiffness, inverse_mass));
        acceleration = 0.0;
    }
    raise_float(word_of(ARRIVAL, root), arrival_at_joint(index, pair));
    raise_float(word_of(SPIN, root), spin);
    raise_float(word_of(NEEDED, root), joint_rate(acceleration, spin));
    atomicAdd(&atoms[word_of(JOINTS, root)], 1u);
}

// Returns the rate that it needs.
fn add_contact_demand(index: u32, root: u32) -> f32 {
    let m = &manifolds[index];
    let a = &movers[bodies[m.a].mover];
    let b = &movers[bodies[m.b].mover];
    let both_move = a.inverse_mass > 0.0 && b.inverse_mass > 0.0;
    let pace = contact_pace(sum4(m.crept), a.inverse_mass + b.inverse_mass, m.thickness);
    var wanted = pace.wanted;
    if both_move || max(bodies[m.a].restitution, bodies[m.b].restitution) > 0.0 {
        let ratio = select(1.0, max(a.mass * b.inverse_mass, b.mass * a.inverse_mass), both_move);
        wanted = max(wanted, arrival_rate(m.speed, ratio, m.thickness));
    }
    if has_flag(m.a, ASLEEP) || has_flag(m.b, ASLEEP) { signal(root, BY_SLEEPER); }
    raise_float(word_of(WANTED, root), wanted);
    raise_float(word_of(ARRIVAL, root), m.speed);
    raise_float(word_of(HEAVIEST, root), max(a.mass, b.mass));
    if both_move {
        raise_float(word_of(SOFTNESS, root), (a.inverse_mass + b.inverse_mass) / m.thickness);
        raise_float(word_of(INVERSE_THINNEST, root), 1.0 / m.thickness);
        raise_float(word_of(THICKEST, root), m.thickness);
        let potentials = vec2f(dot(params.gravity, poses[root].position - a.centre),
                               dot(params.gravity, poses[root].position - b.centre));
        raise_float(word_of(ABOVE, root), max(potentials.x, potentials.y));
        raise_float(word_of(BELOW, root), -min(potentials.x, potentials.y));
    }
    return pace.needed;
}

// A workgroup's links mostly share an island, whose sums it then adds in one go.
var<workgroup> common_root: atomic<u32>;
var<workgroup> common_sums: array<atomic<u32>, 3>;

@compute @workgroup_size(GROUP)
fn add_link_demands(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread == 0u { atomicStore(&common_root, NONE); }
    if thread < 3u { atomicStore(&common_sums[thread], 0u); }
    workgroupBarrier();
    var root = NONE;
    var sums = vec3u();
    if id.x < coloured_count() && (ends[id.x].w & (IS_IDLE | IS_BOND)) == 0u {
        root = root_of(min(ends[id.x].x, ends[id.x].y));
        atomicMin(&common_root, root);
        if id.x < counter(MANIFOLD_COUNT) {
            let needed = add_contact_demand(id.x, root);
            sums = vec3u(1u, u32(needed > 0.0), u32(needed / CONTACT_RATE_UNIT));
        } else {
            add_joint_demand(id.x - counter(MANIFOLD_COUNT), root);
        }
    }
    workgroupBarrier();
    let common_one = atomicLoad(&common_root);
    for (var i = 0u; i < 3u && sums.x > 0u; i++) {
        if root == common_one {
            atomicAdd(&common_sums[i], sums[i]);
        } else {
            atomicAdd(&atoms[word_of(CONTACTS + i, root)], sums[i]);
        }
    }
    workgroupBarrier();
    if thread < 3u && common_one != NONE {
        atomicAdd(&atoms[word_of(CONTACTS + thread, common_one)], atomicLoad(&common_sums[thread]));
    }
}

@compute @workgroup_size(TEAM)
fn add_island_demands(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let first = listed_island(group, thread);
    if first == NONE { return; }
    if agreed_that(bodies[first].mover != first || !is_live(first)) { return; }
    let team = team_for(first);
    let bond_count = f32(islands[first].bond_count);
    let links = 2.0 * bond_count / f32(team.count);
    var sums = vec4f(); // Of the squares of spins, and of needed rates; then the numbers of each.
    var most = vec4f(); // Of wanted and true rates, and of masses.
    // A sample will do for a large one, which can afford nothing that it merely wants.
    let stride = 1u + team.count / (2u * u32(small_island));
    for (var i = thread * stride; i < team.count; i += TEAM * stride) {
        let slot = member(team, i);
        sums += vec4f(dot(movers[slot].spin, movers[slot].spin), 0.0, 1.0, 0.0);
        most.z = max(most.z, movers[slot].mass);
        for (var k = graph[slot].x; k < graph[slot].y; k++) {
            let other = min(graph[k].y, still_slot());
            if !owns_bond(graph[k], is_dynamic(other)) { continue; }
            let tie = &ties[graph[k].x >> 1u];
            let force = length(tie.load.linear);
            let torque = turn(bond_axes(graph[k].x >> 1u), tie.load.angular);
            let pace =
                bond_pace((acceleration_of(slot, force, torque) + acceleration_of(other, force, torque)) * links);
            let inverse_mass = movers[slot].inverse_mass + movers[bodies[other].mover].inverse_mass;
            sums += vec4f(0.0, pace.needed, 0.0, 1.0);
            most = max(most, vec4f(pace.wanted,
                rate_for_stiffness(tie.stiffness.linear.x * dynamic_modulus, inverse_mass * links), 0.0, 0.0));
        }
    }
    sums = team_sum(sums);
    most = team_greatest(most);
    if thread != 0u { return; }
    let root = root_of(first);
    let rate = min(max(islands[first].rate, sums.y / max(sums.w, 1.0)), greatest_rate);
    atomicAdd(&atoms[word_of(BONDS, root)], islands[first].bond_count);
    atomicAdd(&atoms[word_of(BOND_RATES, root)], u32(round(bond_count * rate / BOND_RATE_UNIT)));
    atomicAdd(&atoms[word_of(BREAKING_RATES, root)], u32(round(bond_count * islands[first].rate / BOND_RATE_UNIT)));
    raise_float(word_of(SPIN, root), sqrt(sums.x / sums.z));
    raise_float(word_of(WANTED, root), max(most.x, islands[first].rate));
    raise_float(word_of(TRUE_RATE, root), most.y);
    raise_float(word_of(HEAVIEST, root), most.z);
}

fn sum_at(field: u32, root: u32) -> f32 { return f32(counter(word_of(field, root))); }

fn most_at(field: u32, root: u32) -> f32 { return float_at(word_of(field, root)); }

fn work_of(root: u32) -> f32 {
    return sum_at(CONTACTS, root) + bond_work * sum_at(BONDS, root) + joint_work * sum_at(JOINTS, root);
}

// No sum of floats would repeat, so its weight is bounded by that of its heaviest body for each link.
fn demand_of(root: u32) -> Demand {
    let links = sum_at(CONTACTS, root) + sum_at(BONDS, root) + sum_at(JOINTS, root);
    return Demand(work_of(root), sum_at(LOADED_CONTACTS, root), sum_at(CONTACT_RATES, root) * CONTACT_RATE_UNIT,
                  sum_at(BONDS, root), sum_at(BOND_RATES, root) * BOND_RATE_UNIT,
                  sum_at(BREAKING_RATES, root) * BOND_RATE_UNIT, most_at(NEEDED, root),
                  most_at(WANTED, root), most_at(HEAVIEST, root) * length(params.gravity) * links,
                  most_at(SOFTNESS, root), most_at(INVERSE_THINNEST, root), most_at(THICKEST, root),
                  most_at(ABOVE, root) + most_at(BELOW, root), most_at(TRUE_RATE, root), most_at(SPIN, root),
                  most_at(ARRIVAL, root), most_at(HEAVIEST_JOINTED, root), most_at(INVERSE_LIGHTEST, root),
                  most_at(INVERSE_SHORTEST, root));
}

@compute @workgroup_size(GROUP)
fn sum_modest_work(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count { return; }
    let work = work_of(id.x);
    if work > 0.0 { atomicAdd(&atoms[MODEST_WORK], u32(ceil(modest_work_of(work)))); }
}

// A class is a number of substeps and a length of stage. The islands of one class share teams.
const STAGE_CLASSES = 6u;
const CLASSES = 50u * STAGE_CLASSES;
// Islands join a team until it has this much work.
const TEAM_WORK = 256u;

// However small an island is, each of its substeps takes the card tens of microseconds. The last few awake pieces of a
// heap would spend many on the fine balance that a calm arch wants, so they get no more than live bonds need.
fn allowed_rate(root: u32, time: f32) -> f32 {
    return select(far_limit, live_substeps / time, is_signalled(root, BY_SLEEPER) && sum_at(JOINTS, root) == 0.0);
}

fn class_of(substeps: u32, stage: u32) -> u32 {
    return (2u * firstLeadingBit(substeps) + countOneBits(substeps) - 1u) * STAGE_CLASSES
        + firstLeadingBit(2u * stage + 1u);
}

@compute @workgroup_size(GROUP)
fn schedule_islands(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count || work_of(id.x) == 0.0 { return; }
    let demand = demand_of(id.x);
    let time = float_at(SLICE_TIME);
    let given = substeps_given(demand, f32(counter(MODEST_WORK)), time, params.effort, length(params.gravity),
                               allowed_rate(id.x, time));
    let substeps = u32(given.count);
    let tied = sum_at(BONDS, id.x) + sum_at(JOINTS, id.x) > 0.0;
    let stage = select(0u, u32(substeps_per_stage(time / f32(substeps), demand.spin)), tied);
    if given.too_few { raise_to(OUT_OF_SUBSTEPS, 1u); }
    raise_to(MOST_SUBSTEPS, substeps);
    atomicStore(&atoms[word_of(SUBSTEPS, id.x)], substeps);
    let work = u32(ceil(demand.work));
    if work > WIDE_ISLAND {
        raise_to(MOST_WIDE_SUBSTEPS, substeps);
        atomicAdd(&atoms[WIDE_WORK], work);
    }
    // A host that cannot wait may have recorded too few passes. A team is then slower, but as true.
    if work > WIDE_ISLAND
        && (substeps <= params.wide_substeps || (work > 40u * WIDE_ISLAND && params.wide_substeps > 0u)) {
        raise_to(WIDE_SUBSTEPS, substeps);
        if tied { raise_to(WIDE_STAGE, ~stage); }
        atomicStore(&atoms[word_of(CLASS, id.x)], NONE);
        return;
    }
    let own = class_of(substeps, stage);
    atomicStore(&atoms[word_of(CLASS, id.x)], own + CLASSES * (atomicAdd(&atoms[CLASS_WORK + own], work) / TEAM_WORK));
}
