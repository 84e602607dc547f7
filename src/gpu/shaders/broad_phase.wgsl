// A hashed grid with a level for each power of two. A part is filed once, by its low corner, on the level whose cells
// are just larger than it; it then looks for partners on its own level and on those above.

const RESTING = 0x80000000u;
const PLANE_REACH = 2e5;
// Slower contacts cannot shock a structure.
const IMPACT_SPEED = 0.5;

fn fall_per_step() -> f32 { return length(params.gravity) * params.dt * params.dt; }

// Contacts are made across gaps this wide.
fn skin_of(thickness: f32) -> f32 { return min(0.02 * thickness, 0.005) + min(1.1 * fall_per_step(), 0.02); }

fn level_of(low: vec3f, high: vec3f) -> u32 {
    return u32(clamp(i32(bitcast<u32>(largest(high - low)) >> 23u) - 114, 0, 31));
}

fn cell_of(point: vec3f, level: u32) -> vec3i {
    return vec3i(floor(clamp(point * bitcast<f32>((139u - level) << 23u), vec3f(-1e9), vec3f(1e9))));
}

fn bucket_of(cell: vec3i, level: u32) -> u32 {
    let c = bitcast<vec3u>(cell);
    return (c.x + scramble(c.y * 0x10001u + c.z * 0x2c1b3c6du + level * 0x297a2d39u)) & params.bucket_mask;
}

fn bucket_of_part(index: u32) -> u32 {
    let level = level_of(parts[index].low, parts[index].high);
    return bucket_of(cell_of(parts[index].low, level), level);
}

@compute @workgroup_size(GROUP)
fn place_parts(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.part_count || parts[id.x].body == NONE { return; }
    let part = &parts[id.x];
    let pose = poses[part.body];
    let index = bodies[part.body].mover;
    let mover = movers[index];
    let position = pose.position + turn(pose.rotation, part.local_position);
    let rotation = compose(pose.rotation, part.local_rotation);
    let travel = (mover.velocity + cross(mover.spin, position - mover.position)) * params.dt;
    let sway = min(length(mover.spin) * params.dt, 1.0) * length(part.half_size);
    let axes = to_matrix(rotation);
    let half = part.half_size;
    let extent = abs(axes[0]) * half.x + abs(axes[1]) * half.y + abs(axes[2]) * half.z
        + (part.radius + sway + 0.5 * skin_of(part.thickness));
    let plane = part.kind == PLANE;
    let low = select(position - extent + min(travel, vec3f()), vec3f(-PLANE_REACH), plane);
    let high = select(position + extent + max(travel, vec3f()), vec3f(PLANE_REACH), plane);
    let level = level_of(low, high);
    part.flags = bodies[part.body].flags;
    part.position = position;
    part.mover = index;
    part.rotation = rotation;
    part.travel = travel;
    part.sway = sway;
    part.low = low;
    part.high = high;
    part.moving = u32(mover.kind != FIXED);
    part.rank = atomicAdd(&atoms[params.bucket_sizes + bucket_of(cell_of(low, level), level)], 1u);
    set_bits(LEVELS_USED, 1u << level);
    if mover.kind != FIXED { set_bits(LEVELS_MOVING, 1u << level); }
    // Positive floats order as their bits do. They are rounded up so that few threads have a new record to write.
    let size = bitcast<vec3u>(high - low) | vec3u(0x7ffffu);
    for (var axis = 0u; axis < 3u; axis++) { raise_to(LEVEL_EXTENTS + 3u * level + axis, size[axis]); }
}

@compute @workgroup_size(GROUP)
fn allocate_buckets(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.part_count || parts[id.x].body == NONE || parts[id.x].rank != 0u { return; }
    let bucket = bucket_of_part(id.x);
    words[params.bucket_starts + bucket] = atomicAdd(&atoms[ENTRY_COUNT], counter(params.bucket_sizes + bucket));
}

@compute @workgroup_size(GROUP)
fn fill_buckets(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.part_count || parts[id.x].body == NONE { return; }
    let part = &parts[id.x];
    entries[words[params.bucket_starts + bucket_of_part(id.x)] + part.rank] =
        Entry(part.low, id.x, part.high, part.mover | select(RESTING, 0u, part.moving != 0u));
}

fn are_linked(a: u32, b: u32) -> bool {
    let range = graph[a];
    for (var i = range.x; i < range.y; i++) {
        if graph[i].y != b { continue; }
        let bond = &bonds[graph[i].x >> 1u];
        if bond.state == YIELDING || (bond.state == JOINT && bond.joint < DISTANCE_JOINT) { return true; }
    }
    return false;
}

fn add_pair(first: u32, second: u32, impacts_only: bool) {
    let swap = select(parts[first].kind > parts[second].kind, first > second, parts[first].kind == parts[second].kind);
    let pair = select(vec2u(first, second), vec2u(second, first), swap);
    let a = &parts[pair.x];
    let b = &parts[pair.y];
    if (a.group & b.mask) == 0u || (b.group & a.mask) == 0u || b.kind == PLANE { return; }
    if a.kind == PLANE {
        let up = turn(a.rotation, vec3f(0.0, 1.0, 0.0));
        if dot(select(b.high, b.low, up > vec3f()) - a.position, up) > length(a.travel) + skin_of(b.thickness) {
            return;
        }
    }
    if impacts_only {
        let closing = length(a.travel - b.travel) + a.sway + b.sway;
        if ((a.flags | b.flags) & BREAKABLE) == 0u || closing < IMPACT_SPEED * params.dt { return; }
    }
    if ((a.flags | b.flags) & LINKED) != 0u && are_linked(select(b.body, a.body, (a.flags & LINKED) != 0u),
                                                         select(a.body, b.body, (a.flags & LINKED) != 0u)) { return; }
    // Boxes fill the list from its front, and the rest from its back.
    var at: u32;
    if a.kind == BOX && b.kind == BOX {
        at = atomicAdd(&atoms[BOX_PAIRS], 1u);
    } else {
        at = params.pair_capacity - 1u - atomicAdd(&atoms[CONVEX_PAIRS], 1u);
    }
    if at < params.pair_capacity {
        words[params.pairs + 2u * at] = pair.x;
        words[params.pairs + 2u * at + 1u] = pair.y;
    }
}

// With an argument of 1, it keeps only the pairs that could shock something breakable.
@compute @workgroup_size(GROUP)
fn find_pairs(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= counter(ENTRY_COUNT) { return; }
    let own = entries[id.x];
    let own_level = level_of(own.low, own.high);
    var levels = counter(select(LEVELS_USED, LEVELS_MOVING, own.mover >= RESTING)) & (NONE << own_level);
    for (; levels != 0u; levels &= levels - 1u) {
        let level = firstTrailingBit(levels);
        let at = LEVEL_EXTENTS + 3u * level;
        let extent = bitcast<vec3f>(vec3u(counter(at), counter(at + 1u), counter(at + 2u)));
        let first = cell_of(own.low - extent, level);
        let span = vec3u(min(cell_of(own.high, level) - first + 1, vec3i(4)));
        for (var i = 0u; i < span.x * span.y * span.z; i++) {
            let cell = first + vec3i(vec3u(i % span.x, i / span.x % span.y, i / (span.x * span.y)));
            let bucket = bucket_of(cell, level);
            let start = words[params.bucket_starts + bucket];
            let end = start + counter(params.bucket_sizes + bucket);
            // Within a level, the earlier entry finds the pair.
            for (var k = select(start, max(start, id.x + 1u), level == own_level); k < end; k++) {
                let other = entries[k];
                if any(other.low > own.high) || any(own.low > other.high) { continue; }
                if other.mover == own.mover || (other.mover & own.mover) >= RESTING { continue; }
                if level_of(other.low, other.high) != level || any(cell_of(other.low, level) != cell) { continue; }
                add_pair(own.part, other.part, argument.x == 1u);
            }
        }
    }
}
