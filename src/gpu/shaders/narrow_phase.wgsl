// Turns pairs into manifolds.

// The share of an overlap that one step of 1/60 s removes, and the fastest that it may do so, in m/s.
const HEALING = 0.05;
const HEALING_SPEED = 0.5;
// Healing stops at a force that would give the pair this acceleration, in m/s². Pieces that are hooked into each other
// cannot heal, and would otherwise press ever harder until they burst apart.
const HEALING_ACCELERATION = 1000.0;
// Slower hits do not bounce.
const BOUNCE_SPEED = 0.5;
// Both in thicknesses of the thinner part. A hit that goes further in a step meets at other points in the next.
const CRUSHED_DEPTH = 0.05;
const FASTEST_CRUSH = 4.0;
const HAIRLINE = 0.5;

fn fall_per_step() -> f32 { return length(params.gravity) * params.dt * params.dt; }

// A little more than gravity moves a body from rest in one step.
fn fall_allowed() -> vec3f { return at_most(params.gravity * (1.1 * params.dt * params.dt), 0.02); }

// Contacts are made across gaps this wide, if they lie one above the other.
fn skin_of(thickness: f32) -> f32 { return min(0.02 * thickness, 0.005) + length(fall_allowed()); }

// Whatever slope a body falls down, it goes along a normal by at most half of `fall`, and half of its component there.
// `margin` holds the first half.
struct Encounter {
    pair: vec2u, old: u32, thickness: f32,
    travel: vec3f, skin: f32,
    fall: vec3f, margin: f32,
    slop: f32,
}

fn encounter_of(pair: vec2u) -> Encounter {
    let a = part_at(pair.x);
    let b = part_at(pair.y);
    let thickness = min(a.thickness, b.thickness);
    let skin = skin_of(thickness);
    // Either of two bodies that fly together may be stopped within the step.
    let shared_travel = min(0.5 * min(length(a.travel), length(b.travel)), 0.25 * thickness);
    let margin = skin - 0.5 * length(fall_allowed()) + a.sway + b.sway + shared_travel;
    return Encounter(pair, NONE, thickness, b.travel - a.travel, skin, fall_allowed(), margin,
                     min(0.01 * thickness, 5e-4));
}

// The widest gap along `normal` that may close in what is left of the step after `time`.
fn margin_along(encounter: Encounter, normal: vec3f, time: f32) -> f32 {
    return encounter.margin + 0.5 * abs(dot(encounter.fall, normal))
        + max(-dot(encounter.travel, normal), 0.0) * (1.0 - time);
}

fn margin_at(encounter: Encounter, touch: Touch) -> f32 { return margin_along(encounter, touch.normal, touch.time); }

fn store_manifold(manifold: Manifold) {
    let at = atomicAdd(&atoms[MANIFOLD_COUNT], 1u);
    if at < params.manifold_capacity { put_manifold(at, manifold); }
}

fn healing_share() -> f32 { return min(HEALING * 60.0 * params.dt, 0.2); }

// The speed with which a body will leave, given that the step's velocities hold half a step before its poses.
fn rebound_speed(m: Manifold, gap: f32, falling: f32, restitution: f32) -> f32 {
    if m.approach < BOUNCE_SPEED || restitution == 0.0 { return 0.0; }
    let now = m.approach + 0.5 * falling * params.dt;
    return max(restitution * sqrt(max(now * now + 2.0 * falling * max(gap, 0.0), 0.0)) - 0.5 * falling * params.dt,
        0.0);
}

// The solve takes turns to be small, so a fast part that meets a broad one with a corner could pivot straight through
// it. One more point, at the small part's centre, forbids that. Returns the new number of points.
fn guard_centre(encounter: Encounter, touch: Touch, origin: vec3f, count: u32) -> u32 {
    let a_is_small = part_at(encounter.pair.x).kind != PLANE
        && length(part_at(encounter.pair.x).half_size)
            + part_at(encounter.pair.x).radius < length(part_at(encounter.pair.y).half_size);
    let small = part_at(select(encounter.pair.y, encounter.pair.x, a_is_small));
    let broad = part_at(select(encounter.pair.x, encounter.pair.y, a_is_small));
    if small.kind == SPHERE || margin_at(encounter, touch) < encounter.skin + 0.5 * small.thickness { return count; }
    let moved = encounter.travel * touch.time;
    let centre = small.position - origin + select(moved, vec3f(), a_is_small);
    let outward = select(touch.normal, -touch.normal, a_is_small);
    let height = dot(centre - candidates[0].xyz, outward);
    let foot = centre - outward * height;
    let within = unturn(broad.rotation, foot - (broad.position - origin + select(vec3f(), moved, a_is_small)));
    if broad.kind != PLANE && any(abs(within) > broad.half_size + abs(candidates[0].w) + encounter.skin) {
        return count;
    }
    candidates[count] = vec4f(foot, max(height - 0.4 * small.thickness, 0.0) + max(candidates[0].w, 0.0));
    return count + 1u;
}

// The candidates are measured from `world_origin`.
fn add_manifold(encounter: Encounter, touch: Touch, world_origin: vec3f, keep_gaps: bool) {
    var count = keep_four(touch.normal, encounter.slop + part_at(encounter.pair.x).sway
        + part_at(encounter.pair.y).sway);
    if count == 0u { return; }
    if count < 4u && !keep_gaps { count = guard_centre(encounter, touch, world_origin, count); }
    let a = part_at(encounter.pair.x);
    let b = part_at(encounter.pair.y);
    let mover_a = mover_at(a.mover);
    let mover_b = mover_at(b.mover);
    if mover_a.kind != DYNAMIC && mover_b.kind != DYNAMIC { return; }
    var m = Manifold();
    m.a = a.mover;
    m.b = b.mover;
    m.normal = touch.normal;
    m.part_a = encounter.pair.x;
    m.part_b = encounter.pair.y;
    m.friction = sqrt(a.friction * b.friction);
    if max(a.flags, b.flags) >= SHAKEN && length(encounter.travel) > 4.0 * GRINDING_SPEED * params.dt && !keep_gaps {
        m.friction *= GROUND_FRICTION_SHARE;
    }
    m.offset = mover_a.position - mover_b.position - encounter.travel * touch.time;
    let origin = world_origin - mover_a.position;
    let travelled = max(-dot(encounter.travel, touch.normal), 0.0) * touch.time;
    var deepest = HUGE;
    for (var i = 0u; i < count; i++) { deepest = min(deepest, candidates[i].w + travelled); }

    let regrouped = ((a.flags | b.flags) & REGROUPED) != 0u;
    var bounce = 0.0;
    var crushed = false;
    var healing = f32(1u - params.settling);
    if encounter.old != NONE {
        let old = old_manifold_at(encounter.old);
        m.overlap = clamp(-deepest, 0.0, old.overlap);
        m.hit = u32(old.hit != 0u);
        crushed = deepest + m.overlap < -CRUSHED_DEPTH * encounter.thickness
            && old.approach * params.dt < FASTEST_CRUSH * encounter.thickness;
        let mobility = 1.0 / mass_or_huge(m.a) + 1.0 / mass_or_huge(m.b);
        healing *= saturate(1.0 - sum4(old.pressure) * mobility / HEALING_ACCELERATION);
        if sum4(old.pressure) > 0.0 && !keep_gaps {
            note_bearing(a);
            note_bearing(b);
        }
        bounce = select(0.0, old.rebound, old.hit == FIRST_HIT);
    } else if regrouped && (a.flags & b.flags & WAS_BONDED) != 0u {
        // The hulls of neighbouring pieces overlap from birth. They may slide out, but are not forced out.
        m.overlap = max(-deepest, 0.0);
    }
    let points = mat4x4f(candidates[0], candidates[min(1u, count - 1u)], candidates[min(2u, count - 1u)],
                         candidates[count - 1u]);
    let arms = mat4x3f(origin + points[0].xyz, origin + points[1].xyz, origin + points[2].xyz, origin + points[3].xyz);
    var gaps = transpose(points)[3] + (travelled + m.overlap);
    let relative = minus(Six(mover_a.velocity, mover_a.spin), motion_at(Six(mover_b.velocity, mover_b.spin), m.offset));
    let closing = dot(touch.normal, relative.linear) + cross(touch.normal, relative.angular) * arms;
    let approach = select(vec4f(), max(closing, vec4f()), closing * params.dt + fall_per_step() > gaps);
    m.approach = max(largest(approach.xyz), approach.w);
    if !keep_gaps {
        // A hairline gap counts as closed, so that a nearly flat base bears on all its points and not on three.
        let healed = max(healing_share() * min(gaps + encounter.slop, vec4f()), vec4f(-HEALING_SPEED * params.dt));
        gaps = select(healed * healing, max(gaps - HAIRLINE * encounter.slop, vec4f()), gaps >= vec4f());
    }
    if bounce > 0.0 { gaps = select(gaps, vec4f(-bounce * params.dt), gaps < vec4f(encounter.skin)); }
    m.gaps = select(vec4f(NO_POINT), gaps, vec4u(0u, 1u, 2u, 3u) < vec4u(count));
    m.arms = arms;
    let falling = dot(params.gravity, touch.normal) * (f32(mover_a.kind == DYNAMIC) - f32(mover_b.kind == DYNAMIC));
    m.rebound = rebound_speed(m, deepest, falling, max(a.restitution, b.restitution));
    // The force of a hit, or of the weight of an island that has since split, is no guide to this step's. But a hit
    // that has sunk in is a crush, whose force must build up from step to step.
    let split = ((a.flags & REGROUPED) != 0u && mover_a.kind == DYNAMIC)
        || ((b.flags & REGROUPED) != 0u && mover_b.kind == DYNAMIC);
    if encounter.old != NONE && !split && (m.hit == 0u || crushed) { inherit_forces(&m, encounter.old); }
    if bounce > 0.0 { m.approach = max(m.approach, BOUNCE_SPEED); }
    store_manifold(m);
}

// Points on a plane are measured from below the other part, not from the plane's far origin.
fn foot_on_plane(pair: vec2u) -> vec3f {
    let up = turn(part_at(pair.x).rotation, vec3f(0.0, 1.0, 0.0));
    return part_at(pair.y).position - up * dot(part_at(pair.y).position - part_at(pair.x).position, up);
}

// In both kernels, an argument of 1 asks for plain gaps, as the impact solve needs them.
@compute @workgroup_size(GROUP)
fn collide_boxes(@builtin(global_invocation_id) id: vec3u) {
    let index = id.x + id.y * ROW * GROUP;
    if index >= counter(BOX_PAIRS) { return; }
    var encounter = encounter_of(tables[params.lists + index]);
    if keep_if_asleep(encounter.pair) { return; }
    let origin = part_at(encounter.pair.x).position;
    let a = shape_of(encounter.pair.x, origin);
    var b = shape_of(encounter.pair.y, origin);
    let touch = touch_boxes(encounter);
    if touch.gap == HUGE { return; }
    b.position += encounter.travel * touch.time;
    let face_a = box_face(a, touch.normal, 0u);
    let face_b = box_face(b, -touch.normal, MAX_CORNERS);
    overlap_polygons(face_a, face_b, touch.normal, margin_at(encounter, touch));
    if candidate_count == 0u { return; }
    encounter.old = old_manifold_of(encounter.pair);
    add_manifold(encounter, touch, origin, argument.x == 1u);
}

@compute @workgroup_size(GROUP)
fn collide_convex(@builtin(global_invocation_id) id: vec3u) {
    let index = id.x + id.y * ROW * GROUP;
    if index >= counter(CONVEX_PAIRS) { return; }
    var encounter = encounter_of(tables[params.lists + params.pair_capacity - 1u - index]);
    if keep_if_asleep(encounter.pair) { return; }
    encounter.old = old_manifold_of(encounter.pair);
    let on_plane = part_at(encounter.pair.x).kind == PLANE;
    let origin = select(part_at(encounter.pair.x).position, foot_on_plane(encounter.pair), on_plane);
    let a = shape_of(encounter.pair.x, origin);
    var b = shape_of(encounter.pair.y, origin);
    var touch = Touch();
    if on_plane {
        touch.normal = turn(a.rotation, vec3f(0.0, 1.0, 0.0));
        let gap = dot(support(b, -touch.normal), touch.normal) - b.radius;
        let closing = -dot(encounter.travel, touch.normal);
        if gap > encounter.skin && closing > gap { touch.time = gap / closing; }
        b.position += encounter.travel * touch.time;
        points_on_plane(b, touch.normal, margin_at(encounter, touch));
    } else {
        var guess = direction_or(b.position, vec3f(0.0, 1.0, 0.0));
        if encounter.old != NONE { guess = old_manifold_at(encounter.old).normal; }
        touch = touch_convex(a, b, encounter, guess);
        if touch.gap > margin_at(encounter, touch) { return; }
        b.position += encounter.travel * touch.time;
        points_between(a, b, touch, margin_at(encounter, touch), encounter.slop);
    }
    add_manifold(encounter, touch, origin, argument.x == 1u);
}
