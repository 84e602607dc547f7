// Tells the host of the contacts that were hit in this step.

const FIRST_HIT = 2u;

// An argument of 1 means that the step has ended, and that the host has since made room for them.
@compute @workgroup_size(GROUP)
fn report_hits(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= counter(select(MANIFOLD_COUNT, OLD_MANIFOLD_COUNT, argument.x == 1u)) { return; }
    if manifold_at(id.x).hit != FIRST_HIT || manifold_at(id.x).approach < params.hit_speed { return; }
    let m = manifold_at(id.x);
    let at = counter(STRIKE_HITS) + atomicAdd(&atoms[CONTACT_HITS], 1u);
    if at >= params.hit_capacity { return; }
    let arm = m.arms * shares_of(m.pressure);
    let relative = minus(six_of(shift_at(m.a)), motion_at(six_of(shift_at(m.b)), m.offset));
    let closing = dot(motion_at(relative, arm).linear, m.normal);
    // What it took to shed part of the speed tells what the whole will take.
    let shed = clamp(1.0 - closing / (params.dt * m.approach), 0.02, 1.0);
    let impulse = sum4(m.pressure) * params.dt * (1.0 + m.rebound / m.approach) / shed;
    hits[at] = Hit(movers[m.a].position + arm, m.approach, m.normal, impulse, bodies_of(m).x, bodies_of(m).y);
}
