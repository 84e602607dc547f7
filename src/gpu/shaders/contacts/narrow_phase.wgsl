// Turns pairs into manifolds.

// Of gravity alone, from rest, with room to spare.
fn fall_allowed() -> vec3f { return params.gravity * (horizon() * horizon()); }

// Whatever slope a body falls down, it goes along a normal by at most half of `fall`, and half of its component there.
// `margin` holds the first half.
struct Encounter {
    pair: vec2u, thickness: f32,
    travel: vec3f, skin: f32, // A pair that is swept is taken on to this gap.
    fall: vec3f, margin: f32,
    slop: f32,
}

fn encounter_of(pair: vec2u) -> Encounter {
    let a = part_at(pair.x);
    let b = part_at(pair.y);
    let thickness = min(a.thickness, b.thickness);
    let fall = fall_allowed();
    let reach = min(length(a.half_size) + a.radius, length(b.half_size) + b.radius);
    let following = following_margin(min(length(a.travel), length(b.travel)), thickness, reach);
    let margin = contact_margin(thickness) + 0.5 * length(fall) + a.sway + b.sway + following;
    return Encounter(pair, thickness, b.travel - a.travel, min(0.02 * thickness, 0.005), fall, margin,
                     min(0.01 * thickness, 5e-4));
}

// The widest gap along its normal that may close in the time that is left.
fn margin_at(encounter: Encounter, touch: Touch) -> f32 {
    return encounter.margin + 0.5 * abs(dot(encounter.fall, touch.normal))
        + max(-dot(encounter.travel, touch.normal), 0.0) * (1.0 - touch.time);
}

fn squash_load_of(part: Part, normal: vec3f) -> f32 {
    if (part.flags & KIND) != DYNAMIC { return far_limit; }
    return squash_load(part.strength, part.half_size + part.radius, normal * to_matrix(part.rotation));
}

// The candidates are measured from `origin`, with the second part where it is at the touch.
fn add_manifold(encounter: Encounter, touch: Touch, origin: vec3f) {
    let a = part_at(encounter.pair.x);
    let b = part_at(encounter.pair.y);
    let count = keep_four(touch.normal, encounter.slop + a.sway + b.sway);
    if count == 0u { return; }
    let swapped = (b.flags & KIND) != DYNAMIC;
    let lead = encounter.travel * touch.time;
    var m = Manifold();
    m.a = select(a.body, b.body, swapped);
    m.b = select(b.body, a.body, swapped);
    m.part_a = encounter.pair.x;
    m.part_b = encounter.pair.y;
    m.normal = select(touch.normal, -touch.normal, swapped);
    m.lead = select(lead, -lead, swapped);
    m.count = count;
    let squash = vec2f(squash_load_of(a, touch.normal), squash_load_of(b, touch.normal));
    m.marks = SPARE | (bitcast<u32>(min(squash.x, squash.y)) & SQUASH_LOAD)
        | select(0u, A_IS_FRAILER, squash.x < squash.y && !swapped);
    let offset = vec4f(origin - poses[m.b].position - select(lead, vec3f(), swapped), -dot(lead, touch.normal));
    m.points = mat4x4f(candidates[0] + offset, candidates[min(1u, count - 1u)] + offset,
                       candidates[min(2u, count - 1u)] + offset, candidates[count - 1u] + offset);
    let at = atomicAdd(&atoms[MANIFOLD_COUNT], 1u);
    if at < params.manifold_capacity { manifolds[at] = m; }
}

// Points on a plane are measured from below the other part, not from the plane's far origin.
fn foot_on_plane(pair: vec2u) -> vec3f {
    let up = turn(part_at(pair.x).rotation, vec3f(0.0, 1.0, 0.0));
    return part_at(pair.y).position - up * dot(part_at(pair.y).position - part_at(pair.x).position, up);
}

@compute @workgroup_size(GROUP)
fn collide_boxes(@builtin(global_invocation_id) id: vec3u) {
    let index = id.x + id.y * ROW * GROUP;
    if index >= counter(BOX_PAIRS) { return; }
    let encounter = encounter_of(tables[params.lists + index]);
    let origin = part_at(encounter.pair.x).position;
    let a = shape_of(encounter.pair.x, origin);
    var b = shape_of(encounter.pair.y, origin);
    var touch = touch_boxes(encounter);
    if touch.gap == HUGE { return; }
    touch.normal = lifted_from_seam(a, b, encounter, touch);
    b.position += encounter.travel * touch.time;
    let face_a = box_face(a, touch.normal, 0u);
    let face_b = box_face(b, -touch.normal, MAX_CORNERS);
    overlap_polygons(face_a, face_b, touch.normal, margin_at(encounter, touch));
    add_manifold(encounter, touch, origin);
}

@compute @workgroup_size(GROUP)
fn collide_convex(@builtin(global_invocation_id) id: vec3u) {
    let index = id.x + id.y * ROW * GROUP;
    if index >= counter(CONVEX_PAIRS) { return; }
    let encounter = encounter_of(tables[params.lists + params.pair_capacity - 1u - index]);
    let on_plane = part_at(encounter.pair.x).kind == PLANE;
    let origin = select(part_at(encounter.pair.x).position, foot_on_plane(encounter.pair), on_plane);
    let a = shape_of(encounter.pair.x, origin);
    var b = shape_of(encounter.pair.y, origin);
    var touch = Touch();
    if on_plane {
        touch.normal = turn(a.rotation, vec3f(0.0, 1.0, 0.0));
        let gap = dot(support(b, -touch.normal), touch.normal) - b.radius;
        let closing = -dot(encounter.travel, touch.normal);
        if gap > encounter.margin && closing > gap { touch.time = gap / closing; }
        b.position += encounter.travel * touch.time;
        points_on_plane(b, touch.normal, margin_at(encounter, touch));
    } else {
        var guess = direction_or(b.position, vec3f(0.0, 1.0, 0.0));
        let old = old_manifold_of(encounter.pair);
        if old != NONE {
            guess = select(-history[old].normal, history[old].normal, history[old].a == part_at(encounter.pair.x).body);
        }
        touch = true_touch(a, b, encounter, guess);
        if touch.gap > margin_at(encounter, touch) || meets_only_along_an_edge(a, b, encounter, touch) { return; }
        b.position += encounter.travel * touch.time;
        let lifted = lifted_from_seam(a, b, encounter, touch);
        if any(lifted != touch.normal) {
            touch = Touch(lifted, touch.gap, support(a, lifted), 0.0, support(b, -lifted));
        }
        // Its side of a mesh is that of its centre of mass, which `find_stops` keeps there.
        let second = part_at(encounter.pair.y);
        let centre = select(b.position, poses[second.body].position - origin, (second.flags & ONE_PART) != 0u);
        if is_on_surface(a, b, centre, touch.normal) {
            points_between(a, b, touch, margin_at(encounter, touch), encounter.slop);
        } else {
            touch.normal = points_on_triangle(a, b, centre, encounter, touch);
        }
    }
    add_manifold(encounter, touch, origin);
}
