// The direction that best separates two convex parts, at their first touch if they are closing. Coordinates have
// world axes and the first part's position as their origin.

struct Shape {
    position: vec3f, kind: u32, rotation: vec4f, half_size: vec3f, radius: f32,
    geometry: u32, vertex_count: u32, face_count: u32,
}

struct Touch {
    normal: vec3f, gap: f32,
    on_a: vec3f, time: f32, // The nearest points of the cores, and the share of the step after which all this holds.
    on_b: vec3f,
}

fn shape_of(index: u32, origin: vec3f) -> Shape {
    let part = part_at(index);
    return Shape(part.position - origin, part.kind, part.rotation, part.half_size, part.radius,
                 part.geometry, part.vertex_count, part.face_count);
}

// A hull's vertices are followed by two entries for each face: its plane, then its first corner and their number.
fn face_entry(shape: Shape, face: u32) -> u32 { return shape.geometry + shape.vertex_count + 2u * face; }

fn reach_of(vertex: u32, along: vec3f) -> vec4f {
    return vec4f(geometry[vertex].xyz, dot(geometry[vertex].xyz, along));
}

fn further(first: vec4f, second: vec4f) -> vec4f { return select(first, second, second.w > first.w); }

// Of the core: a sphere is a point, and a capsule a segment.
fn support(shape: Shape, direction: vec3f) -> vec3f {
    let along = unturn(shape.rotation, direction);
    var best = vec4f(select(-shape.half_size, shape.half_size, along > vec3f()), -HUGE);
    // By fours, so that their reads are under way together.
    for (var i = 0u; i < shape.vertex_count; i += 4u) {
        let at = shape.geometry + min(i + vec4u(0u, 1u, 2u, 3u), vec4u(shape.vertex_count - 1u));
        let found = further(further(reach_of(at.x, along), reach_of(at.y, along)),
                            further(reach_of(at.z, along), reach_of(at.w, along)));
        best = further(best, found);
    }
    return shape.position + turn(shape.rotation, best.xyz);
}

fn gap_along(a: Shape, b: Shape, normal: vec3f) -> f32 { return dot(support(b, -normal) - support(a, normal),
    normal); }

fn nearest_on_segment(p: vec3f, q: vec3f) -> vec2f {
    let t = saturate(dot(p, p - q) / max(dot(p - q, p - q), 1e-36));
    return vec2f(1.0 - t, t);
}

// The weights of a triangle's point nearest to the origin, which is known not to lie on the edge q r alone.
fn nearest_on_triangle(p: vec3f, q: vec3f, r: vec3f) -> vec3f {
    let across = cross(q - p, r - p);
    let normal = direction_or(across, vec3f());
    let foot = normal * dot(normal, p);
    let areas = normal * mat3x3f(cross(q - foot, r - foot), cross(r - foot, p - foot), cross(p - foot, q - foot));
    if all(areas > vec3f()) && dot(across, across) > 1e-10 * dot(q - p, q - p) * dot(r - p, r - p) {
        return areas / sum_of(areas);
    }
    let first = nearest_on_segment(p, q);
    let second = nearest_on_segment(p, r);
    let on_first = p * first.x + q * first.y;
    let on_second = p * second.x + r * second.y;
    return select(vec3f(second.x, 0.0, second.y), vec3f(first, 0.0),
        dot(on_first, on_first) <= dot(on_second, on_second));
}

// Gilbert, Johnson and Keerthi's walk, for cores that are apart once b is moved by `lift`.
fn nearest_points(a: Shape, b: Shape, lift: vec3f, guess: vec3f) -> Touch {
    var corners = mat3x3f(); // Of the difference b - a. A segment or a point repeats a corner.
    var on_a = mat3x3f();
    var weights = vec3f(1.0, 0.0, 0.0);
    var normal = guess;
    var distance = HUGE;
    for (var i = 0u; i < 24u; i++) {
        let from_a = support(a, normal);
        let fresh = support(b, -normal) + lift - from_a;
        if i == 0u {
            corners = mat3x3f(fresh, fresh, fresh);
            on_a = mat3x3f(from_a, from_a, from_a);
        } else if distance - dot(fresh, normal) < 1e-5 * distance {
            break;
        }
        var best_corners = corners;
        var best_on_a = on_a;
        let before = distance;
        for (var k = 0u; k < 3u; k++) {
            let next = (k + 1u) % 3u;
            let triangle = mat3x3f(fresh, corners[k], corners[next]);
            let tried = nearest_on_triangle(fresh, corners[k], corners[next]);
            let size = length(triangle * tried);
            if size < distance {
                distance = size;
                weights = tried;
                best_corners = triangle;
                best_on_a = mat3x3f(from_a, on_a[k], on_a[next]);
            }
        }
        if distance >= before { break; }
        corners = best_corners;
        on_a = best_on_a;
        let nearest = corners * weights;
        // A face's normal is known far more exactly than its nearest point.
        let across = cross(corners[1] - corners[0], corners[2] - corners[0]);
        normal = direction_or(select(nearest, across * sign(dot(across, nearest)), all(weights > vec3f())), normal);
    }
    return Touch(normal, 0.0, on_a * weights, 0.0, (on_a + corners) * weights - lift);
}

fn face_plane(shape: Shape, face: u32) -> vec4f {
    if shape.kind == HULL { return geometry[face_entry(shape, face)]; }
    let axis = select(vec3f(), vec3f(1.0), vec3u(face >> 1u) == vec3u(0u, 1u, 2u));
    return vec4f(select(axis, -axis, (face & 1u) == 1u), dot(axis, shape.half_size));
}

// The face of `shape` that `other` lies furthest beyond: its outward normal, and how far.
fn widest_face(shape: Shape, other: Shape) -> vec4f {
    var best = vec4f(0.0, 1.0, 0.0, -HUGE);
    for (var face = 0u; face < shape.face_count; face++) {
        let plane = face_plane(shape, face);
        let normal = turn(shape.rotation, plane.xyz);
        // The other's centre is no further in than its nearest point, which spares most searches.
        if dot(other.position - shape.position, normal) - plane.w < best.w && other.face_count != 2u { continue; }
        let gap = dot(support(other, -normal) - shape.position, normal) - plane.w;
        if gap > best.w { best = vec4f(normal, gap); }
    }
    return best;
}

// Overlapping shapes are drawn apart along the best direction so far, and the nearest points then give a better one.
// The pair is taken on along its travel until its gap is `aim`, or within `nearly` of that.
fn touch_convex(a: Shape, start: Shape, encounter: Encounter, begun: Touch, aim: f32, nearly: f32) -> Touch {
    let travel = encounter.travel;
    var b = start;
    b.position += travel * begun.time;
    var touch = Touch(begun.normal, gap_along(a, b, begun.normal), a.position, begun.time, b.position);
    let clearance = max(0.05 * encounter.thickness, 1e-4 * (length(a.half_size) + length(b.half_size)));
    let tolerance = 0.01 * clearance;
    var searched_faces = false;
    for (var i = 0u; i < 16u; i++) {
        if touch.gap - a.radius - b.radius > margin_at(encounter, touch) { break; }
        let lift = max(clearance - touch.gap, 0.0);
        let found = nearest_points(a, b, touch.normal * lift, touch.normal);
        let gap = gap_along(a, b, found.normal);
        let gain = gap - touch.gap;
        touch.on_a = found.on_a;
        touch.on_b = found.on_b;
        if gain > -tolerance {
            touch.normal = found.normal;
            touch.gap = gap;
        }
        if lift > 0.0 && gain > tolerance && i % 4u != 3u { continue; }
        if touch.gap < -0.5 * clearance && !searched_faces {
            searched_faces = true;
            let of_a = widest_face(a, b);
            let of_b = widest_face(b, a);
            let face = select(of_a, vec4f(-of_b.xyz, of_b.w), of_b.w > of_a.w);
            if face.w > touch.gap + tolerance {
                touch.normal = face.xyz;
                touch.gap = face.w;
                continue;
            }
        }
        let clear = touch.gap - a.radius - b.radius;
        let closing = -dot(travel, touch.normal);
        let way = clear - aim;
        let left = closing * (1.0 - touch.time);
        // A ball that stops just short of this plane may be far from the edge that gave it, so it is taken on too.
        let is_far_off = b.radius > 0.0 && left > b.radius;
        if way <= nearly || (left <= max(clear, 0.0) && !is_far_off) || i == 15u { break; }
        touch.gap -= min(way, left);
        touch.time = select(touch.time + way / closing, 1.0, way >= left);
        b.position = start.position + travel * touch.time;
    }
    touch.gap -= a.radius + b.radius;
    return touch;
}
