// Finds last step's manifold for a pair of parts, and carries its forces over.

// Forces fade a little, so that pieces which are wedged together relax.
const FORCE_KEPT = 0.999;
// An old manifold's `hit` also holds this many times the number of the next in its bucket, counted from 1.
const CHAINED = 4u;

fn history_bucket(pair: vec2u) -> u32 {
    return params.history + (scramble(pair.x * 0x3c6ef35fu + pair.y) & params.history_mask);
}

fn is_disturbed(body: u32) -> bool { return body == NONE || (bodies[body].flags & DISTURBED) != 0u; }

@compute @workgroup_size(GROUP)
fn index_old_manifolds(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= counter(OLD_MANIFOLD_COUNT) { return; }
    let kept = &chained_manifolds[id.x / 4u].kept[id.x % 4u];
    let pair = (*kept)[0].zw;
    // Only an edit or a flexing island disturbs anything.
    if (params.edited | params.bond_count) != 0u {
        let both = vec2u(part_at(pair.x).body, part_at(pair.y).body);
        if is_disturbed(both.x) || is_disturbed(both.y) {
            if both.x != NONE { wake(bodies[both.x].mover); }
            if both.y != NONE { wake(bodies[both.y].mover); }
            return;
        }
    }
    (*kept)[1].w = (*kept)[1].w % CHAINED + CHAINED * atomicExchange(&atoms[history_bucket(pair)], id.x + 1u);
}

fn old_manifold_of(pair: vec2u) -> u32 {
    var index = counter(history_bucket(pair)) - 1u;
    while index != NONE {
        let kept = old_manifolds[index / 4u].kept[index % 4u];
        if all(kept[0].zw == pair) { break; }
        index = kept[1].w / CHAINED - 1u;
    }
    return index;
}

// Whether neither part has moved, in which case the old manifold, if any, stands.
fn keep_if_asleep(pair: vec2u) -> bool {
    let a = part_at(pair.x).mover;
    let b = part_at(pair.y).mover;
    if params.sleep == 0u || ((part_at(pair.x).flags | part_at(pair.y).flags) & (DISTURBED | REGROUPED)) != 0u {
        return false;
    }
    if (mover_at(a).asleep == 0u && mover_at(a).kind != FIXED)
        || (mover_at(b).asleep == 0u && mover_at(b).kind != FIXED) {
        return false;
    }
    let old = old_manifold_of(pair);
    if old != NONE { store_manifold(old_manifold_at(old)); }
    return true;
}

// Which of a manifold's points are nearest to `arm`, as shares.
fn nearest_to(m: Manifold, arm: vec3f) -> vec4f {
    let distances = vec4f(distance(arm, m.arms[0]), distance(arm, m.arms[1]), distance(arm, m.arms[2]),
                          distance(arm, m.arms[3])) + select(vec4f(HUGE), vec4f(), m.gaps < vec4f(NO_POINT));
    let least = min(min(distances.x, distances.y), min(distances.z, distances.w));
    return shares_of(select(vec4f(), vec4f(1.0), distances == vec4f(least)));
}

// Each old point's pressure goes to the nearest new point, so that their sum is kept.
fn inherit_forces(m: ptr<function, Manifold>, index: u32) {
    let old = old_manifold_at(index);
    // The force of a crush falls with its speed, or it would throw back what it has stopped.
    let slowed = select(1.0, min(m.approach / max(old.approach, 1e-9), 1.0), m.hit != 0u);
    let kept = FORCE_KEPT * slowed * max(dot(old.normal, m.normal), 0.0);
    m.pressure = mat4x4f(nearest_to(*m, old.arms[0]), nearest_to(*m, old.arms[1]), nearest_to(*m, old.arms[2]),
                         nearest_to(*m, old.arms[3])) * (old.pressure * kept);
    m.drag = kept * (old.drag - m.normal * dot(old.drag, m.normal));
    m.twist = kept * old.twist;
    m.slip = old.slip - m.normal * dot(old.slip, m.normal);
    m.twist_slip = old.twist_slip;
    m.penalty = old.penalty;
}
