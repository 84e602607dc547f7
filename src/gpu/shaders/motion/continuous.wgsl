// Keeps the centre of a body from passing into a fixed one, which true contact never lets it reach. A contact is a
// plane that was found before the slice, so a body that is knocked or spins fast can get round it.

// The greatest corrections along and against each axis are kept in six words, which have no order to depend on.
const STOPS = DEMANDS;

fn stop_words(slot: u32, first: u32) -> vec3f {
    return vec3f(float_at(word_of(first, slot)), float_at(word_of(first + 1u, slot)),
                 float_at(word_of(first + 2u, slot)));
}

fn stop_at_fixed_bodies(slot: u32, outcome: ptr<function, Outcome>) {
    if !is_signalled(slot, STOPPED) { return; }
    let correction = stop_words(slot, STOPS) - stop_words(slot, STOPS + 3u);
    let normal = direction_or(correction, vec3f());
    outcome.travel.linear += correction;
    outcome.velocity.linear -= normal * min(dot(outcome.velocity.linear, normal), 0.0);
}

// Of a point that the body carries.
fn path_of(body: u32, point: vec3f) -> vec3f {
    let slot = bodies[body].mover;
    if !is_dynamic(body) || slot == still_slot() { return vec3f(); }
    let travel = outcome_of(slot).travel;
    let arm = point - movers[slot].centre;
    return travel.linear + (turn(from_rotation_vector(travel.angular), arm) - arm);
}

fn stop_body(body: u32, correction: vec3f) {
    if all(correction == vec3f()) { return; }
    let slot = bodies[body].mover;
    signal(slot, STOPPED);
    for (var axis = 0u; axis < 3u; axis++) {
        raise_float(word_of(STOPS + axis + select(0u, 3u, correction[axis] < 0.0), slot), abs(correction[axis]));
    }
}

// The plane through which a path from `start`, in the shape's frame, enters it; or zero.
fn entry_plane(shape: Shape, start: vec3f, path: vec3f) -> vec4f {
    var span = vec2f(0.0, 1.0);
    var entered = vec4f();
    for (var face = 0u; face < shape.face_count; face++) {
        let plane = face_plane(shape, face);
        let height = dot(plane.xyz, start) - plane.w;
        let before = span.x;
        span = span_below(span, height, dot(plane.xyz, path));
        if span.x > before { entered = vec4f(plane.xyz, height); }
    }
    for (var i = 0u; i < 3u && is_triangle(shape); i++) {
        let corner = geometry[shape.geometry + i].xyz;
        let outward =
            normalize(cross(geometry[shape.geometry + (i + 1u) % 3u].xyz - corner, face_plane(shape, 0u).xyz));
        // No path may slip between two triangles.
        if dot(start + path * span.x - corner, outward) > 1e-4 * length(shape.half_size) { return vec4f(); }
    }
    return select(vec4f(), entered, span.x <= span.y + 1e-5);
}

// A path's first meeting with a wall: the face's normal, the start's height above it, and the share of the path.
struct Meeting { plane: vec4f, share: f32, wall: u32 }

fn meet_wall(part: Part, start: vec3f, path: vec3f, index: u32, first: ptr<function, Meeting>) {
    let other = part_at(index);
    if (other.flags & KIND) == DYNAMIC || bodies[other.body].mover != still_slot() || !passes_filters(part, other) {
        return;
    }
    let wall = shape_of(index, start);
    // A solid pushes out whatever creeps into it, but a mesh has no inside.
    if !is_triangle(wall) && ((part.flags & ONE_PART) == 0u || length(path) < core_share * part.thickness) { return; }
    let plane = entry_plane(wall, unturn(wall.rotation, -wall.position), unturn(wall.rotation, path));
    if plane.w <= 0.0 { return; }
    let normal = turn(wall.rotation, plane.xyz);
    let share = -plane.w / dot(path, normal);
    if share < first.share || (share == first.share && index < first.wall) {
        *first = Meeting(vec4f(normal, plane.w), share, index);
    }
}

// Walks the path a cell at a time.
fn meet_in_level(part: Part, start: vec3f, path: vec3f, level: u32, meeting: ptr<function, Meeting>) {
    let filed = level_at(level);
    var span = vec2f(0.0, 1.0);
    for (var axis = 0u; axis < 3u; axis++) {
        span = span_below(span, (start - filed.high)[axis], path[axis]);
        span = span_below(span, (filed.low - start)[axis], -path[axis]);
    }
    if span.x > span.y { return; }
    let count = ceil(clamp(largest(abs(path)) * (span.y - span.x) * cells_per_metre(level), 1.0, 1000.0));
    for (var i = 0.0; i < count; i += 1.0) {
        let near = start + path * mix(span.x, span.y, i / count);
        let far = start + path * mix(span.x, span.y, (i + 1.0) / count);
        let stretch = Entry(min(near, far), 0u, max(near, far), 0u);
        let first = cell_of(max(stretch.low - filed.extent, filed.low), level);
        let size = min(cell_of(stretch.high, level) - first + 1, vec3i(3));
        for (var k = 0; k < size.x * size.y * size.z; k++) {
            let range = entries_near(first + vec3i(k % size.x, k / size.x % size.y, k / (size.x * size.y)), level);
            for (var e = range.x; e < range.y; e++) {
                if overlaps(stretch, entry_at(e)) { meet_wall(part, start, path, entry_at(e).part, meeting); }
            }
        }
    }
}

@compute @workgroup_size(GROUP)
fn find_stops(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.part_count { return; }
    let part = part_at(id.x);
    if part.body == NONE { return; }
    let pose = poses[part.body];
    let travel = path_of(part.body, pose.position);
    if !is_finite(travel) { return; }
    let body_core = core_share * bodies[part.body].thickness;
    for (var i = 0u; i < counter(PLANE_COUNT) && length(travel) >= body_core; i++) {
        let plane = part_at(tables[params.planes + i].x);
        let up = turn(plane.rotation, vec3f(0.0, 1.0, 0.0));
        let height = dot(pose.position - plane.position, up);
        if passes_filters(part, plane) {
            stop_body(part.body, up * max(min(body_core, height) - height - dot(travel, up), 0.0));
        }
    }
    // The centre of a compound may lie in a hollow, through which things may rightly pass, so its parts' centres serve.
    let alone = (part.flags & ONE_PART) != 0u;
    let start = select(pose.position + turn(pose.rotation, part.local_position), pose.position, alone);
    let core = select(core_share * part.thickness, body_core, alone);
    let wanted = path_of(part.body, start);
    var path = wanted;
    for (var deflections = 0; any(path != vec3f()); deflections++) {
        var meeting = Meeting(vec4f(), HUGE, NONE);
        for (var levels = census().walls; levels != 0u; levels &= levels - 1u) {
            meet_in_level(part, start, path, firstTrailingBit(levels), &meeting);
        }
        if meeting.wall == NONE { break; }
        let overshoot = core - meeting.plane.w - dot(path, meeting.plane.xyz);
        path = select(path + meeting.plane.xyz * overshoot, vec3f(), deflections == most_deflections);
    }
    stop_body(part.body, path - wanted);
}
