// How stiffly the solve holds each constraint.

// A penalty is this many times the mass that its constraint is holding back, over the square of the step. That mass is
// the force over the deflection that it causes, so it needs no tuning to sizes or units. Stacks need a high penalty,
// and hits a low one.
const PENALTY_AT_REST = 3.0;
const PENALTY_IN_A_HIT = 0.5;
const PENALTY_AGAINST_FIXED = 4.0;
const MAX_PENALTY_RATIO = 2e4;

// The penalty with which a lone hit between two movers converges fastest, or 0 if both are still.
fn natural_penalty(a: u32, b: u32) -> f32 {
    let masses = vec2f(aim_at(a).mass, aim_at(b).mass);
    if masses.x == 0.0 || masses.y == 0.0 { return PENALTY_AGAINST_FIXED * (masses.x + masses.y); }
    return masses.x * (masses.y / (masses.x + masses.y));
}

@compute @workgroup_size(GROUP)
fn set_penalties(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= constraint_count() { return; }
    let both = ends_of(id.x);
    var least = natural_penalty(both.x, both.y);
    let first_link = counter(MANIFOLD_COUNT);
    if id.x >= first_link {
        set_link_penalty(id.x - first_link, least);
        return;
    }
    // Islands meet at many manifolds, which share the work.
    let sharing = max(vec2u(list_size(both.x), list_size(both.y)), vec2u(1u));
    least /= max(f32(min(sharing.x, sharing.y)) / 8.0, 1.0);
    put_least_penalty(id.x, least);
}

fn next_penalty(penalty: f32, least: f32, force: f32, a: Shift, b: Shift) -> f32 {
    let jolt = max(max(a.deflection, b.deflection) - 1.1 * fall_per_step(), 0.0);
    let wanted = force / (fall_per_step() / PENALTY_AT_REST + jolt / PENALTY_IN_A_HIT + 0.001 * params.dt);
    return clamp(clamp(wanted, 0.7 * penalty, 2.0 * penalty), least, MAX_PENALTY_RATIO * least);
}
