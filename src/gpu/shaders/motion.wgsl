// Before and after the solve: where each mover would go alone, and where it went.

// Slower movers start the solve from where they are: extrapolating them pumps energy into tall stacks.
const STILL_SPEED = 0.1;
// Per second. Perfectly hard points would let a slow piece rock or spin on the ground for ever.
const ROCKING_DAMPING = 4.0;
// As on the CPU, a hull stands for a rough surface. It is damped so up to this speed, and an island of hulls beyond it.
const ROCKING_SPEED = 0.5;
const ROLLING_DAMPING = 2.0;
const MAX_TURN_PER_STEP = 2.0;

// What contacts and links note in a mover's `claims`.
const HANGS = 1u; // On a yielding bond. If it started from rest in each step, it could only creep.
const ROUGH = 2u;
const ROUGH_ISLAND = 4u;

fn note_bearing(part: Part) {
    if part.kind != HULL { return; }
    set_bits(params.claims + part.mover, ROUGH | select(0u, ROUGH_ISLAND, (part.flags & NETWORKED) != 0u));
}

@compute @workgroup_size(GROUP)
fn aim_movers(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count { return; }
    var mover = mover_at(id.x);
    let h = params.dt;
    let running = f32(1u - params.settling);
    if params.wake_all != 0u { mover.idle = 0.0; }
    var asleep = false;
    if params.sleep != 0u && params.wake_all == 0u && mover.kind == DYNAMIC {
        asleep = counter(params.tallies + root_of(id.x)) == 0u;
    }
    let changed = params.wake_all != 0u || mover.asleep != u32(asleep);
    mover.asleep = u32(asleep);
    if asleep {
        mover.velocity = vec3f();
        mover.spin = vec3f();
    }
    if changed { put_mover(id.x, mover); }
    let moves = mover.kind == DYNAMIC && !asleep;
    atomicStore(&atoms[params.cursors + id.x], select(KEPT, first_claim(id.x, mover.colour), moves));
    if !moves {
        shifts[id.x] = packed_shift(Shift(mover.velocity * (h * running), 0.0, mover.spin * (h * running), NONE));
        aims[id.x][0] = vec4u();
        return;
    }
    let coast = mover.velocity * (running * h * exp(-h * mover.linear_damping));
    let marks = counter(params.claims + id.x);
    let speed = (length(mover.velocity) + length(mover.spin) * mover.reach) * running;
    let still = (marks & HANGS) == 0u && speed < STILL_SPEED;
    let rocks = (still && mover.falling < 0.0) || ((marks & ROUGH) != 0u && speed < ROCKING_SPEED);
    let rocking = select(select(0.0, ROLLING_DAMPING, (marks & ROUGH_ISLAND) != 0u), ROCKING_DAMPING, rocks);
    let angular = mover.spin * (running * h * exp(-h * (mover.angular_damping + rocking)));
    let fall = params.gravity * (h * h);
    let inertia = turn_tensor(mover.rotation, symmetric(mover.moments, mover.products)) * (1.0 / (h * h));
    put_aim(id.x, Aim(coast + fall, mover.mass / (h * h), angular, moments_of(inertia), products_of(inertia)));
    let guess = select(coast + fall * max(mover.falling, 0.0), vec3f(), still);
    let deflection = distance(guess, coast + fall);
    shifts[id.x] = packed_shift(Shift(guess, deflection, select(angular, vec3f(), still), mover.colour));
}

@compute @workgroup_size(GROUP)
fn advance_movers(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count { return; }
    var mover = mover_at(id.x);
    if aim_at(id.x).mass == 0.0 && !is_driven(mover) { return; }
    let h = params.dt;
    var shift = shift_at(id.x);
    if !is_finite(mover.position + shift.linear) || !is_finite(shift.angular) {
        shift = Shift();
        add_note(id.x | FAILED_BODY, 0.0);
    }
    let angular = at_most(shift.angular, MAX_TURN_PER_STEP);
    let before = mover.rotation;
    mover.position += shift.linear;
    if any(angular != vec3f()) { mover.rotation = normalize(compose(from_rotation_vector(angular), before)); }
    let speed = (length(shift.linear) + length(angular) * mover.reach) / h;
    if speed > 0.5 * IMPACT_SPEED { raise_to(ANY_FAST, 1u); }
    if mover.kind != DYNAMIC {
        put_mover(id.x, mover);
        return;
    }

    // The angular momentum stays as the body turns, unless that would add energy.
    let inertia = symmetric(mover.moments, mover.products);
    let local_spin = unturn(before, angular / h);
    let momentum = unturn(mover.rotation, turn(before, inertia * local_spin));
    let spin = inverse_definite(inertia) * momentum;
    let gain = dot(spin, momentum) / max(dot(local_spin, inertia * local_spin), 1e-36);
    mover.spin = turn(mover.rotation, spin) * inverseSqrt(max(gain, 1.0));
    let velocity = shift.linear / h;
    mover.falling = saturate(dot(velocity - mover.velocity, params.gravity)
        / max(h * dot(params.gravity, params.gravity), 1e-12));
    let touching = list_size(id.x) > 0u && list_item(list_of(id.x).x) >> 1u < counter(MANIFOLD_COUNT);
    if touching && mover.falling < 0.5 && fall_per_step() > 0.0 { mover.falling = -1.0; }
    mover.velocity = velocity;
    note_rest(&mover, Six(shift.linear, angular), speed, list_size(id.x) > 0u);
    put_mover(id.x, mover);
}

// Puts each body where its mover has taken it. An argument of 1 ends a step.
@compute @workgroup_size(GROUP)
fn follow_movers(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count { return; }
    let body = &bodies[id.x];
    if argument.x == 1u && (body.flags & (DISTURBED | REGROUPED)) != 0u { body.flags &= ~(DISTURBED | REGROUPED); }
    if argument.x == 1u && body.flags >= SHAKEN && params.settling == 0u { body.flags -= SHAKEN; }
    if (body.flags & KIND) == ABSENT { return; }
    let mover = mover_at(body.mover);
    let arm = turn(mover.rotation, body.local_position);
    let resting = mover.asleep != 0u || (mover.kind != DYNAMIC && !is_driven(mover) && params.sleep != 0u);
    let rotation = compose(mover.rotation, body.local_rotation);
    pose_quads[id.x] = array(quad_of(mover.position + arm, 1.0), bitcast<vec4u>(rotation));
    velocity_quads[id.x] = array(tagged(mover.velocity + cross(mover.spin, arm), u32(resting)),
        quad_of(mover.spin, 0.0));
    if argument.x == 1u && !resting && (body.flags & KIND) != FIXED { atomicAdd(&atoms[AWAKE_COUNT], 1u); }
}
