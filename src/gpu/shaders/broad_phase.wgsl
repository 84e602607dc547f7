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
    let level = level_of(part_at(index).low, part_at(index).high);
    return bucket_of(cell_of(part_at(index).low, level), level);
}

@compute @workgroup_size(GROUP)
fn place_parts(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.part_count || part_at(id.x).body == NONE { return; }
    var part = part_at(id.x);
    let pose = poses[part.body];
    let index = bodies[part.body].mover;
    let mover = mover_at(index);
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
    put_placement(id.x, part);
    set_bits(LEVELS_USED, 1u << level);
    if mover.kind != FIXED { set_bits(LEVELS_MOVING, 1u << level); }
    // Positive floats order as their bits do. They are rounded up so that few threads have a new record to write.
    let size = bitcast<vec3u>(high - low) | vec3u(0x7ffffu);
    for (var axis = 0u; axis < 3u; axis++) { raise_to(LEVEL_EXTENTS + 3u * level + axis, size[axis]); }
}

@compute @workgroup_size(GROUP)
fn allocate_buckets(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.part_count || part_at(id.x).body == NONE || part_at(id.x).rank != 0u { return; }
    let bucket = bucket_of_part(id.x);
    words[params.bucket_starts + bucket] = atomicAdd(&atoms[ENTRY_COUNT], counter(params.bucket_sizes + bucket));
}

@compute @workgroup_size(GROUP)
fn fill_buckets(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.part_count || part_at(id.x).body == NONE { return; }
    let part = part_at(id.x);
    entries[words[params.bucket_starts + bucket_of_part(id.x)] + part.rank] =
        array(tagged(part.low, id.x), tagged(part.high, part.mover | select(RESTING, 0u, part.moving != 0u)));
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
    let swap = select(part_at(first).kind > part_at(second).kind, first > second,
        part_at(first).kind == part_at(second).kind);
    let pair = select(vec2u(first, second), vec2u(second, first), swap);
    let a = part_at(pair.x);
    let b = part_at(pair.y);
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

// So many threads share out the cells around a part.
const SEARCHERS = max(TEAM / GROUP, 1u);
// Overlaps wait here to be looked into, so that a thread which finds one does not hold up those beside it.
const WAITING_PAIRS = 12u * GROUP;

var<workgroup> waiting_pairs: array<vec2u, WAITING_PAIRS>;
var<workgroup> waiting_count: atomic<u32>;

fn overlaps(own: Entry, other: Entry) -> bool { return all((other.low <= own.high) & (own.low <= other.high)); }

fn search_cell(index: u32, own: Entry, cell: vec3i, level: u32) {
    let bucket = bucket_of(cell, level);
    let start = words[params.bucket_starts + bucket];
    let end = start + counter(params.bucket_sizes + bucket);
    // Within a level, the earlier entry finds the pair.
    for (var k = select(start, max(start, index + 1u), level == level_of(own.low, own.high)); k < end; k += 4u) {
        let at = min(k + vec4u(0u, 1u, 2u, 3u), vec4u(end - 1u));
        var found = u32(overlaps(own, entry_at(at.x))) | (u32(overlaps(own, entry_at(at.y))) << 1u)
            | (u32(overlaps(own, entry_at(at.z))) << 2u) | (u32(overlaps(own, entry_at(at.w))) << 3u);
        for (found &= (1u << min(end - k, 4u)) - 1u; found != 0u; found &= found - 1u) {
            let other = entry_at(k + firstTrailingBit(found));
            if other.mover == own.mover || (other.mover & own.mover) >= RESTING { continue; }
            if level_of(other.low, other.high) != level || any(cell_of(other.low, level) != cell) { continue; }
            let place = atomicAdd(&waiting_count, 1u);
            if place < WAITING_PAIRS {
                waiting_pairs[place] = vec2u(own.part, other.part);
            } else {
                add_pair(own.part, other.part, argument.x == 1u);
            }
        }
    }
}

fn search_grid(index: u32, searcher: u32) {
    let own = entry_at(index);
    var levels = counter(select(LEVELS_USED, LEVELS_MOVING, own.mover >= RESTING))
        & (NONE << level_of(own.low, own.high));
    for (; levels != 0u; levels &= levels - 1u) {
        let level = firstTrailingBit(levels);
        let at = LEVEL_EXTENTS + 3u * level;
        let extent = bitcast<vec3f>(vec3u(counter(at), counter(at + 1u), counter(at + 2u)));
        let first = cell_of(own.low - extent, level);
        let last = min(cell_of(own.high, level), first + 3);
        var cell = first;
        for (var turn = 0u; cell.z <= last.z; turn++) {
            if turn % SEARCHERS == searcher { search_cell(index, own, cell, level); }
            cell.x++;
            if cell.x > last.x { cell = vec3i(first.x, cell.y + 1, cell.z); }
            if cell.y > last.y { cell = vec3i(first.xy, cell.z + 1); }
        }
    }
}

// With an argument of 1, it keeps only the pairs that could shock something breakable.
@compute @workgroup_size(SEARCHERS * GROUP)
fn find_pairs(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread == 0u { atomicStore(&waiting_count, 0u); }
    workgroupBarrier();
    let index = group.x * GROUP + thread % GROUP;
    if index < counter(ENTRY_COUNT) { search_grid(index, thread / GROUP); }
    workgroupBarrier();
    for (var i = thread; i < min(atomicLoad(&waiting_count), WAITING_PAIRS); i += SEARCHERS * GROUP) {
        add_pair(waiting_pairs[i].x, waiting_pairs[i].y, argument.x == 1u);
    }
}
