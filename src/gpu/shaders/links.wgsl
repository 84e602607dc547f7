// Joints and yielding bonds, as six bounded rows between two movers.

const FIXED_JOINT = 0u;
const BALL_JOINT = 1u;
const HINGE_JOINT = 2u;
const SLIDER_JOINT = 3u;
const DISTANCE_JOINT = 4u;
const SPRING_JOINT = 5u;

const LINK_HEALING = 0.3;

struct Row { error: f32, lower: f32, upper: f32 }

// A free direction with stops and a motor. `rate` is how far it is about to move. The rows measure the second body
// from the first, and a joint's angle, travel and speed are those of the first from the second.
fn driven_row(bond: u32, place: f32, rate: f32, low: f32, high: f32) -> Row {
    let force = bonds[bond].motor_force;
    let drive = select(0.0, -bonds[bond].motor_speed * params.dt, force > 0.0);
    if low == high { return Row(LINK_HEALING * (place - low), -HUGE, HUGE); }
    let nearer_high = high - place < place - low;
    let room = select(place - low, high - place, nearer_high);
    let towards = select(-1.0, 1.0, nearer_high);
    let stopped = max(rate * towards, drive * towards) >= room && drive * towards >= min(room, 0.0);
    if force > 0.0 && !stopped { return Row(-drive, -force, force); }
    if room > 1e9 { return Row(); }
    return Row(-towards * select(LINK_HEALING * room, room, room > 0.0), select(-HUGE, 0.0, nearer_high),
               select(0.0, HUGE, nearer_high));
}

fn set_joint_rows(link: ptr<function, Link>, apart: Six, rate: Six) {
    let bond = &bonds[link.bond];
    let kind = bond.joint;
    let held = Six(select(vec3f(HUGE), vec3f(), kind >= DISTANCE_JOINT),
                   select(vec3f(HUGE), vec3f(), kind >= DISTANCE_JOINT || kind == BALL_JOINT));
    link.lower = times(held, -1.0);
    link.upper = held;
    let curvature = link.error.linear.x;
    link.error = plus(link.error, times(apart, LINK_HEALING));
    if kind == HINGE_JOINT {
        // The angle is followed from step to step, so that stops can lie beyond half a turn.
        let change = apart.angular.x - bond.slip;
        bond.slip += change - 6.2831853 * round(change / 6.2831853);
        let row = driven_row(link.bond, bond.slip, rate.angular.x, -bond.upper, -bond.lower);
        link.error.angular.x = row.error;
        link.lower.angular.x = row.lower;
        link.upper.angular.x = row.upper;
    } else if kind >= SLIDER_JOINT {
        let stops = select(vec2f(bond.lower, bond.upper), -vec2f(bond.upper, bond.lower), kind == SLIDER_JOINT);
        var row = driven_row(link.bond, apart.linear.x, rate.linear.x, stops.x, stops.y);
        if kind == SPRING_JOINT {
            let stiffness = max(bond.spring + bond.damping / params.dt, 1e-12);
            // Its force is taken at the start of the step as far as that is stable, since that loses no energy.
            let lightest = min(select(HUGE, movers[link.a].mass, movers[link.a].kind == DYNAMIC),
                               select(HUGE, movers[link.b].mass, movers[link.b].kind == DYNAMIC));
            let implicit = max(stiffness - min(bond.spring, 0.05 * lightest / (params.dt * params.dt)), 1e-3
                * stiffness);
            row = Row((apart.linear.x - bond.rest_length) * bond.spring / implicit, -HUGE, HUGE);
            link.compliance = 1.0 / implicit;
        }
        link.error.linear.x = row.error + curvature;
        link.lower.linear.x = row.lower;
        link.upper.linear.x = row.upper;
    }
}

fn set_yielding_rows(link: ptr<function, Link>) {
    let bond = &bonds[link.bond];
    let used = link.load.linear / bond.capacity.linear;
    link.upper = Six(bond.capacity.linear, bond.capacity.angular * sqrt(max(1.0 - dot(used, used), 0.1)));
    link.lower = times(link.upper, -1.0);
    // It has no rest shape. `shock` sums what it gave without yielding, which is taken back.
    link.error = plus(link.error, times(bond.shock, LINK_HEALING));
}

// How far turning takes the end of an arm from its tangent within the step.
fn arc_error(spin: vec3f, arm: vec3f) -> vec3f {
    return 0.5 * params.dt * params.dt * cross(spin, cross(spin, arm));
}

// How far a point of an anchored piece has flexed in the last step, which its mover knows nothing of.
fn sway_at(slot: u32, point: vec3f) -> Six {
    let sway = turn6(movers[bodies[slot].mover].rotation, nodes[slot].sway);
    return motion_at(times(sway, f32((bodies[slot].flags & NETWORKED) != 0u)), turn(poses[slot].rotation, point));
}

fn lever_squared_of(slot: u32, arm: vec3f) -> f32 {
    if movers[slot].kind != DYNAMIC { return HUGE; }
    return sum3(movers[slot].moments) / (3.0 * movers[slot].mass) + dot(arm, arm);
}

@compute @workgroup_size(GROUP)
fn prepare_links(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.bond_count { return; }
    let bond = &bonds[id.x];
    if bond.state < YIELDING || bond.inside != 0u { return; }
    // A joint with no second body holds to the world, for which the last slot stands.
    let b = min(bond.b, params.body_count - 1u);
    var link = Link();
    link.a = bodies[bond.a].mover;
    link.b = bodies[b].mover;
    if link.a == link.b || (movers[link.a].kind != DYNAMIC && movers[link.b].kind != DYNAMIC) { return; }
    let mover_a = movers[link.a];
    let mover_b = movers[link.b];
    let frame_b = compose(poses[b].rotation, bond.rotation_b);
    let frame_a = compose(poses[bond.a].rotation, bond.rotation_a);
    let arm_a = poses[bond.a].position - mover_a.position + turn(poses[bond.a].rotation, bond.position_a);
    link.arm_b = poses[b].position - mover_b.position + turn(poses[b].rotation, bond.position_b);
    let between = mover_b.position - mover_a.position + link.arm_b - arm_a;
    let tether = bond.state == JOINT && bond.joint >= DISTANCE_JOINT;
    link.arm_a = select(arm_a + between, arm_a, tether);
    link.axes = frame_a;
    if tether {
        let along = direction_or(between, vec3f(1.0, 0.0, 0.0));
        link.axes = normalize(select(vec4f(0.0, -along.z, along.y, 1.0 + along.x), vec4f(0.0, 1.0, 0.0, 0.0),
            along.x < -0.999999));
    }
    link.bond = id.x;
    link.load = times(bond.load, FORCE_KEPT);
    link.penalty = select(bond.penalty, 0.0, ((bodies[bond.a].flags | bodies[b].flags) & REGROUPED) != 0u);
    link.lever_squared = min(lever_squared_of(link.a, link.arm_a), lever_squared_of(link.b, link.arm_b));
    let inward = reversed(link.axes);
    let rate = turn6(inward, times(minus(motion_at(Six(mover_b.velocity, mover_b.spin), link.arm_b),
                                         motion_at(Six(mover_a.velocity, mover_a.spin), link.arm_a)), params.dt));
    link.error.linear = turn(inward, arc_error(mover_b.spin, link.arm_b) - arc_error(mover_a.spin, link.arm_a));
    if tether {
        link.error.linear.x += 0.5 * dot(rate.linear.yz, rate.linear.yz)
            / max(length(between), length(rate.linear) + 1e-9);
    }
    let relative = compose(reversed(frame_a), frame_b);
    var apart = Six(turn(inward, between), to_rotation_vector(relative));
    if bond.state == YIELDING {
        bond.bend = length(apart.angular);
        link.error = plus(link.error, turn6(inward, minus(sway_at(b, bond.position_b),
            sway_at(bond.a, bond.position_a))));
        bond.felt = link.error;
        set_yielding_rows(&link);
        set_bits(params.claims + link.a, HANGS);
        set_bits(params.claims + link.b, HANGS);
    } else {
        if bond.joint == HINGE_JOINT {
            let axis = turn(relative, vec3f(1.0, 0.0, 0.0));
            apart.angular = vec3f(to_rotation_vector(normalize(vec4f(relative.x, 0.0, 0.0, relative.w + 1e-20))).x,
                -axis.z, axis.y);
        }
        set_joint_rows(&link, apart, rate);
        if bond.motor_force > 0.0 && bond.motor_speed != 0.0 {
            movers[link.a].idle = 0.0;
            movers[link.b].idle = 0.0;
        }
    }
    // The host and the load solve need to know where the load acts and which way, in the first body's frame.
    bond.axes = compose(reversed(poses[bond.a].rotation), link.axes);
    bond.arm_a = unturn(poses[bond.a].rotation, link.arm_a + mover_a.position - poses[bond.a].position);
    bond.arm_b = unturn(poses[b].rotation, link.arm_b + mover_b.position - poses[b].position);
    link.load = Six(clamp(link.load.linear, link.lower.linear, link.upper.linear),
                    clamp(link.load.angular, link.lower.angular, link.upper.angular));
    links[atomicAdd(&atoms[LINK_COUNT], 1u)] = link;
}

fn link_force(index: u32) -> f32 {
    return length(links[index].load.linear) + length(links[index].load.angular)
        * inverseSqrt(links[index].lever_squared);
}

fn set_link_penalty(index: u32, natural: f32) {
    let link = &links[index];
    link.least_penalty = 2.0 * natural;
    // A bond that has just yielded arrives with a full load, which a soft row would turn into a leap.
    let held = link_force(index) * PENALTY_AT_REST / (fall_per_step() + 0.01 * params.dt);
    link.penalty = clamp(select(link.penalty, held, link.penalty == 0.0), link.least_penalty, MAX_PENALTY_RATIO
        * link.least_penalty);
}

fn link_movement(index: u32) -> Six {
    let link = &links[index];
    return turn6(reversed(link.axes), minus(motion_at(six_of(shift_at(link.b)), link.arm_b),
        motion_at(six_of(shift_at(link.a)), link.arm_a)));
}

struct Pulling { load: Six, stiffness: Six }

// With `hold`, a stop that pressed after the last iteration does not let go, as with a contact.
fn pull(index: u32, hold: bool) -> Pulling {
    let link = &links[index];
    let penalties = Six(vec3f(link.penalty), vec3f(link.penalty * link.lever_squared));
    let softness = Six(vec3f(1.0 / (1.0 + link.penalty * link.compliance), 1.0, 1.0), vec3f(1.0));
    let trial = each_times(softness, plus(link.load, each_times(penalties, plus(link.error, link_movement(index)))));
    var load = Six(clamp(trial.linear, link.lower.linear, link.upper.linear),
                   clamp(trial.angular, link.lower.angular, link.upper.angular));
    if hold && load.linear.x == 0.0 && link.load.linear.x != 0.0 { load.linear.x = trial.linear.x; }
    if hold && load.angular.x == 0.0 && link.load.angular.x != 0.0 { load.angular.x = trial.angular.x; }
    // A row that is held at its bound stiffens the step by its secant.
    let grip = Six(select(abs(load.linear) / max(abs(trial.linear), vec3f(1e-30)), vec3f(1.0),
                          (load.linear == trial.linear) & (link.lower.linear < link.upper.linear)),
                   select(abs(load.angular) / max(abs(trial.angular), vec3f(1e-30)), vec3f(1.0),
                          (load.angular == trial.angular) & (link.lower.angular < link.upper.angular)));
    return Pulling(load, each_times(each_times(penalties, softness), grip));
}

fn link_system(index: u32, side: u32) -> System {
    let link = &links[index];
    let p = pull(index, true);
    let arm = select(link.arm_a, link.arm_b, side == 1u);
    // Tension turns a body back towards its line, which the linear rows cannot know.
    let geometric = diagonal(vec3f(0.5 * length(p.load.linear) * length(arm)));
    return System(spring_block(turn_tensor(link.axes, diagonal(p.stiffness.linear)),
                               turn_tensor(link.axes, diagonal(p.stiffness.angular)) + geometric, arm),
                  times(load_from(turn6(link.axes, p.load), arm), 1.0 - f32(2u * side)));
}

@compute @workgroup_size(GROUP)
fn update_links(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= counter(LINK_COUNT) || links[id.x].least_penalty == 0.0 { return; }
    let index = id.x;
    let link = &links[index];
    link.load = pull(index, false).load;
    link.penalty = next_penalty(link.penalty, link.least_penalty, 2.0 * link_force(index), shift_at(link.a),
        shift_at(link.b));
}

@compute @workgroup_size(GROUP)
fn finish_links(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= counter(LINK_COUNT) || links[id.x].least_penalty == 0.0 { return; }
    let link = &links[id.x];
    let bond = &bonds[link.bond];
    let load = link.load;
    bond.load = load;
    bond.penalty = link.penalty;
    if params.settling != 0u { return; }
    var torn = length(load.linear) > bond.break_force || length(load.angular) > bond.break_torque;
    if bond.state == YIELDING {
        let moved = plus(link_movement(id.x), bond.felt);
        let slips = abs(load.linear) >= link.upper.linear;
        let bends = abs(load.angular) >= link.upper.angular;
        bond.shock = Six(select(bond.shock.linear + moved.linear, vec3f(), slips),
                         select(bond.shock.angular + moved.angular, vec3f(), bends));
        bond.slip += length(select(vec3f(), moved.linear, slips));
        torn = (any(bends) && bond.bend > bond.break_bend) || bond.slip > bond.break_slip
            || weld_utilisation(bonds[link.bond], load) > 1.0;
    }
    if torn {
        bond.state = GONE;
        add_note(link.bond, length(load.linear));
        movers[link.a].idle = 0.0;
        movers[link.b].idle = 0.0;
    }
}
