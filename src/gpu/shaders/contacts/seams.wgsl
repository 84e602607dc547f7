// Keeps bodies from catching on the seams between flush parts, and between the triangles of a mesh.

// As on the CPU: normals with a cosine above this belong to one face.
const FACE_PREFERENCE = 0.995;
// After a triangle's vertices, faces and corners: for each edge the way across it into the next triangle, with the
// number of neighbours of its first vertex; then where the directions to those neighbours start.
const WINGS = 13u;

// The overlap that still counts as a graze: a little more than a resting body sinks.
fn graze_depth(thickness: f32) -> f32 { return min(0.0075 * thickness, 0.00075); }

fn is_triangle(shape: Shape) -> bool { return shape.face_count == 2u; }

// Whether the plane of `touch` would stop a motion that runs more along it than into it.
fn may_be_passed(encounter: Encounter, touch: Touch) -> bool {
    let graze = graze_depth(encounter.thickness);
    let closing = -dot(encounter.travel, touch.normal);
    return touch.gap > -graze && closing * (1.0 - touch.time) > max(touch.gap, graze)
        && closing * closing < 0.99 * dot(encounter.travel, encounter.travel);
}

fn has_face_along(shape: Shape, direction: vec3f) -> bool {
    let along = unturn(shape.rotation, direction);
    for (var face = 0u; face < shape.face_count; face++) {
        if dot(face_plane(shape, face).xyz, along) > FACE_PREFERENCE { return true; }
    }
    return false;
}

// Whether `other`, which is apart along `normal`, also barely passes a face at a sharp angle to that, or lies beyond
// one and in line with it, as a neighbour in a wall does. They then meet only along an edge. Where two square edges
// meet, the normal may be any between their faces, so one of those is at 45° or more.
fn grazes(own: Shape, other: Shape, normal: vec3f, travel: vec3f, graze: f32) -> bool {
    for (var face = 0u; face < own.face_count; face++) {
        let plane = face_plane(own, face);
        let side = turn(own.rotation, plane.xyz);
        if abs(dot(side, normal)) >= 0.72 || dot(other.position - own.position, side) < plane.w { continue; }
        let gap = dot(support(other, -side) - own.position, side) - plane.w + min(dot(travel, side), 0.0);
        if gap > -graze && (gap < graze || has_face_along(other, -side)) { return true; }
    }
    return false;
}

fn meets_only_along_an_edge(a: Shape, b: Shape, encounter: Encounter, touch: Touch) -> bool {
    let graze = graze_depth(encounter.thickness);
    if b.radius > 0.0 || is_triangle(a) || touch.time > 0.0 || touch.gap <= -graze { return false; }
    return grazes(a, b, touch.normal, encounter.travel, graze) || grazes(b, a, touch.normal, -encounter.travel, graze);
}

// The touch of the pair, or one that is out of reach if it only grazes.
fn true_touch(a: Shape, b: Shape, encounter: Encounter, guess: vec3f) -> Touch {
    // Rubble is too rough for a missed edge to show.
    let seamed = b.radius > 0.0 || (part_at(encounter.pair.x).flags & KIND) != DYNAMIC
        || (part_at(encounter.pair.y).flags & KIND) != DYNAMIC;
    let graze = graze_depth(encounter.thickness);
    var first = Touch(guess, 0.0, vec3f(), 0.0, vec3f());
    var aim = vec2f(0.5 * encounter.skin);
    // A loop, so that the search is compiled once.
    for (var attempt = 0u; ; attempt++) {
        var touch = touch_convex(a, b, encounter, first, aim.x, aim.y);
        if attempt == 2u || (attempt == 0u && !(seamed && may_be_passed(encounter, touch))) { return touch; }
        if attempt == 0u {
            first = touch;
            aim = vec2f(-1.5, 0.5) * graze;
            continue;
        }
        if dot(touch.normal, first.normal) > select(FACE_PREFERENCE, 0.99999, b.radius > 0.0) { break; }
        let closing = -dot(encounter.travel, touch.normal);
        let misses = touch.gap - closing * (1.0 - touch.time) > -graze;
        if misses && closing > graze { touch.gap = HUGE; }
        if misses || b.radius == 0.0 { return touch; }
        // A ball's normal turns as it sinks in, and is right only at its first touch.
        aim = vec2f(0.0, 0.1 * graze);
    }
    return first;
}

// A shard that has stuck in the seam between two tiles is pushed sideways by both, or hooked under one, and would
// stay. So a tile lifts it instead, if its middle is over the tile, or above one that holds it down. Returns the normal.
fn lifted_from_seam(a: Shape, b: Shape, encounter: Encounter, touch: Touch) -> vec3f {
    let swapped = (part_at(encounter.pair.y).flags & KIND) != DYNAMIC;
    let tile = part_at(select(encounter.pair.x, encounter.pair.y, swapped));
    let shard = part_at(select(encounter.pair.y, encounter.pair.x, swapped));
    if (tile.flags & KIND) == DYNAMIC || -touch.gap < 0.5 * shard.thickness || touch.time > 0.0
        || a.radius + b.radius > 0.0 || is_triangle(a) || length(shard.half_size) > length(tile.half_size) {
        return touch.normal;
    }
    var own = a;
    if swapped { own = b; }
    let side = select(1.0, -1.0, swapped);
    var top = touch.normal;
    var beside = false;
    for (var face = 0u; face < own.face_count; face++) {
        let plane = face_plane(own, face);
        let out = turn(own.rotation, plane.xyz);
        if dot(out, shard.position - tile.position) <= plane.w { continue; }
        if -dot(out, params.gravity) > 0.7 * length(params.gravity) { top = out * side; } else { beside = true; }
    }
    return select(top, touch.normal, dot(top, touch.normal) > select(FACE_PREFERENCE, 0.0, beside));
}

// As `CollisionMesh::is_exposed`.
fn is_exposed(triangle: Shape, direction: vec3f, slope: f32) -> bool {
    let at = triangle.geometry;
    let heights = direction * mat3x3f(geometry[at].xyz, geometry[at + 1u].xyz, geometry[at + 2u].xyz);
    let top = select(select(2u, 1u, heights.y >= heights.z), 0u, heights.x >= max(heights.y, heights.z));
    var level_edge = false;
    for (var k = 1u; k < 3u; k++) {
        let other = (top + k) % 3u;
        if heights[top] - heights[other] > slope * distance(geometry[at + top].xyz, geometry[at + other].xyz) {
            continue;
        }
        level_edge = true;
        if dot(geometry[at + WINGS + select(other, top, k == 1u)].xyz, direction) <= slope { return true; }
    }
    if level_edge { return false; }
    let first = at - u32(geometry[at + WINGS + 3u][top]);
    for (var i = 0u; i < u32(geometry[at + WINGS + top].w); i++) {
        if dot(geometry[first + i].xyz, direction) > slope { return false; }
    }
    return true;
}

// As `CollisionMesh::is_over_ridge`.
fn is_over_ridge(triangle: Shape, side: vec3f, point: vec3f) -> bool {
    let at = triangle.geometry;
    for (var i = 0u; i < 3u; i++) {
        let start = geometry[at + i].xyz;
        var out = normalize(cross(geometry[at + (i + 1u) % 3u].xyz - start, side));
        if dot(out, geometry[at + (i + 2u) % 3u].xyz - start) > 0.0 { out = -out; }
        let run = dot(geometry[at + WINGS + i].xyz, out);
        let rise = dot(geometry[at + WINGS + i].xyz, side);
        if rise > 0.0 && rise < run && dot(point - start, side) * run < dot(point - start, out) * rise { return true; }
    }
    return false;
}

// The normal of the face on whose side of the surface `centre` is.
fn facing_side(triangle: Shape, centre: vec3f) -> vec3f {
    let plane = face_plane(triangle, 0u);
    let point = unturn(triangle.rotation, centre);
    let side = select(-plane.xyz, plane.xyz, dot(plane.xyz, point) >= plane.w);
    return turn(triangle.rotation, select(side, -side, is_over_ridge(triangle, side, point)));
}

// As `CollisionMesh::screens`.
fn screens(triangle: Shape, direction: vec3f, point: vec3f) -> bool {
    let at = triangle.geometry;
    let heights = direction * mat3x3f(geometry[at].xyz, geometry[at + 1u].xyz, geometry[at + 2u].xyz);
    let first = select(select(0u, 2u, heights.y <= heights.z), 1u, heights.x <= min(heights.y, heights.z));
    let start = geometry[at + first].xyz;
    let edge = geometry[at + (first + 1u) % 3u].xyz - start;
    let along = dot(point - start, edge);
    let normal = cross(edge, geometry[at + WINGS + first].xyz);
    return along >= 0.0 && along <= dot(edge, edge) && dot(normal, direction) * dot(normal, point - start) < 0.0;
}

// What has pierced the surface must come out on the side that it came from. A plate whose tip has slid under the far
// side of a valley would otherwise be held there by the valley's edge.
fn is_from_behind(triangle: Shape, b: Shape, centre: vec3f, normal: vec3f) -> bool {
    let facing = dot(normal, facing_side(triangle, centre));
    if b.radius > 0.0 || facing >= 0.0 { return false; }
    return facing < -(1.0 - 1e-6)
        || screens(triangle, unturn(triangle.rotation, normal), unturn(triangle.rotation, centre));
}

// On a mesh, only the faces and the ridges and peaks between them can be touched.
fn is_on_surface(a: Shape, b: Shape, centre: vec3f, normal: vec3f) -> bool {
    if !is_triangle(a) { return true; }
    if is_from_behind(a, b, centre, normal) { return false; }
    let direction = unturn(a.rotation, normal);
    let cosine = abs(dot(direction, face_plane(a, 0u).xyz));
    // A shape that lies along a ridge needs the points that it is about to touch; a sphere has only one.
    let along_ridge = b.kind != SPHERE && cosine < FACE_PREFERENCE;
    return cosine > 1.0 - 1e-6 || is_exposed(a, direction, select(1e-3, 0.03, along_ridge));
}

// A corner that sinks in on a seam leaves every triangle there sideways, so their faces must hold it. A face that
// finds it far deeper than that belongs to the top of a step, which it has only met from the side. Returns the normal.
fn points_on_triangle(a: Shape, b: Shape, centre: vec3f, encounter: Encounter, found: Touch) -> vec3f {
    var touch = found;
    touch.normal = facing_side(a, centre);
    if b.radius > 0.0 { return touch.normal; }
    let face_a = facing_polygon(a, touch.normal, found.on_a, 0u);
    let face_b = facing_polygon(b, -touch.normal, support(b, -touch.normal), MAX_CORNERS);
    overlap_polygons(face_a, face_b, touch.normal, margin_at(encounter, touch));
    for (var i = 0u; i < candidate_count && !is_from_behind(a, b, centre, found.normal); i++) {
        if candidates[i].w < 4.0 * min(found.gap, 0.0) - 2.0 * encounter.skin { candidate_count = 0u; }
    }
    return touch.normal;
}
