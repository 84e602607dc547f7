// A hashed grid with a level for each power of two. A part is filed once, by its low corner, on the level whose cells
// are just larger than it.

const RESTING = 0x80000000u;
const PLANE_REACH = 2e5;
const LEVELS = 32u;
// `entries` begins with two rows for each level, and one for them all.
const LEVEL_ROWS = 2u * LEVELS + 1u;
// For each level, the greatest of its parts' negated low corners, high corners and sizes; whether any can move;
// and whether any is a wall: neither dynamic nor a plane.
const MEASURES = 11u;

// The bounds of its parts, and their greatest size.
struct Level { low: vec3f, high: vec3f, extent: vec3f }

// The first three have a bit for each level.
struct Census { used: u32, moving: u32, walls: u32, entries: u32 }

fn level_at(level: u32) -> Level {
    return Level(xyz_of(entries[2u * level][0]), xyz_of(entries[2u * level][1]), xyz_of(entries[2u * level + 1u][0]));
}

fn census() -> Census {
    let row = entries[2u * LEVELS][0];
    return Census(row.x, row.y, row.z, row.w);
}

fn level_of(low: vec3f, high: vec3f) -> u32 {
    return u32(clamp(i32(bitcast<u32>(largest(high - low)) >> 23u) - 114, 0, 31));
}

fn cells_per_metre(level: u32) -> f32 { return bitcast<f32>((139u - level) << 23u); }

fn cell_of(point: vec3f, level: u32) -> vec3i {
    return vec3i(floor(clamp(point * cells_per_metre(level), vec3f(-1e9), vec3f(1e9))));
}

fn bucket_of(cell: vec3i, level: u32) -> u32 {
    let c = bitcast<vec3u>(cell);
    return (c.x + scramble(c.y * 0x10001u + c.z * 0x2c1b3c6du + level * 0x297a2d39u)) & params.bucket_mask;
}

// The range of entries among which a cell's lie.
fn entries_near(cell: vec3i, level: u32) -> vec2u { return tables[params.buckets + bucket_of(cell, level)]; }

fn is_filed_in(entry: Entry, cell: vec3i, level: u32) -> bool {
    return level_of(entry.low, entry.high) == level && all(cell_of(entry.low, level) == cell);
}

// Words that are in the order of the floats, and all above zero.
fn to_ordered(v: vec3f) -> vec3u {
    let bits = bitcast<vec3u>(v);
    return select(bits | vec3u(0x80000000u), ~bits, bits >= vec3u(0x80000000u));
}

fn measure_at(level: u32, first: u32) -> vec3f {
    let at = LEVEL_MEASURES + MEASURES * level + first;
    let ordered = vec3u(counter(at), counter(at + 1u), counter(at + 2u));
    return bitcast<vec3f>(select(~ordered, ordered & vec3u(0x7fffffffu), ordered >= vec3u(0x80000000u)));
}

var<workgroup> measures: array<atomic<u32>, LEVELS * MEASURES>;

fn raise_measure(index: u32, value: u32) {
    if atomicLoad(&measures[index]) < value { atomicMax(&measures[index], value); }
}

fn raise_measures(first: u32, v: vec3f) {
    raise_measure(first, to_ordered(v).x);
    raise_measure(first + 1u, to_ordered(v).y);
    raise_measure(first + 2u, to_ordered(v).z);
}

// Two such bodies keep the contacts that they have.
fn is_resting(slot: u32) -> bool {
    let flags = bodies[slot].flags;
    return (flags & DISPLACED) == 0u && ((flags & ASLEEP) != 0u || (flags & KIND) == FIXED);
}

// Returns its bucket, and its rank there.
fn place_part(index: u32) -> vec2u {
    var part = part_at(index);
    if part.body == NONE { return vec2u(NONE); }
    let pose = poses[part.body];
    let velocity = velocities[part.body];
    let time = horizon();
    let arm = turn(pose.rotation, part.local_position);
    let resting = is_resting(part.body);
    part.flags = bodies[part.body].flags;
    part.strength = bodies[part.body].end_strength;
    part.position = pose.position + arm;
    part.rotation = turn_after(pose.rotation, part.local_rotation);
    part.travel = (velocity.linear + cross(velocity.angular, arm)) * time;
    part.sway = min(length(velocity.angular) * time, 1.0) * length(part.half_size);
    let axes = to_matrix(part.rotation);
    let half = part.half_size;
    let extent = abs(axes[0]) * half.x + abs(axes[1]) * half.y + abs(axes[2]) * half.z
        + (part.radius + part.sway + 0.5 * (contact_margin(part.thickness) + length(fall_allowed())));
    part.low = part.position - extent + min(part.travel, vec3f());
    part.high = part.position + extent + max(part.travel, vec3f());
    if part.kind == PLANE {
        // Most of a world is clear of level ground.
        let top = select(PLANE_REACH, part.high.y, all(part.rotation.xz == vec2f()));
        part.low = vec3f(-PLANE_REACH, min(-PLANE_REACH, top), -PLANE_REACH);
        part.high = vec3f(PLANE_REACH, top, PLANE_REACH);
        tables[params.planes + atomicAdd(&atoms[PLANE_COUNT], 1u)].x = index;
    }
    put_placement(index, part);
    let level = level_of(part.low, part.high);
    raise_measures(MEASURES * level, -part.low);
    raise_measures(MEASURES * level + 3u, part.high);
    raise_measures(MEASURES * level + 6u, part.high - part.low);
    raise_measure(MEASURES * level + 9u, u32(!resting));
    raise_measure(MEASURES * level + 10u, u32(!is_dynamic(part.body) && part.kind != PLANE));
    let bucket = bucket_of(cell_of(part.low, level), level);
    let rank = atomicAdd(&atoms[params.bucket_sizes + bucket], 1u);
    return vec2u(bucket | select(0u, RESTING, resting), rank);
}

@compute @workgroup_size(GROUP)
fn place_parts(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    for (var i = thread; i < LEVELS * MEASURES; i += GROUP) { atomicStore(&measures[i], 0u); }
    workgroupBarrier();
    if id.x < params.part_count { tables[params.ranks + id.x] = place_part(id.x); }
    let threads = (params.part_count + GROUP - 1u) / GROUP * GROUP;
    for (var i = id.x; i <= params.bucket_mask; i += threads) { tables[params.buckets + i] = vec2u(); }
    workgroupBarrier();
    for (var i = thread; i < LEVELS * MEASURES; i += GROUP) {
        let value = atomicLoad(&measures[i]);
        if value > 0u { raise_to(LEVEL_MEASURES + i, value); }
    }
}

var<workgroup> entries_taken: atomic<u32>;

// The first part in each bucket finds it room. A workgroup takes its room in one go, which keeps neighbours together.
@compute @workgroup_size(GROUP)
fn allocate_buckets(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread == 0u { atomicStore(&entries_taken, 0u); }
    workgroupBarrier();
    let first = id.x < params.part_count && tables[params.ranks + id.x].y == 0u;
    var bucket = 0u;
    var range = vec2u();
    if first {
        bucket = tables[params.ranks + id.x].x & ~RESTING;
        let size = counter(params.bucket_sizes + bucket);
        range = atomicAdd(&entries_taken, size) + vec2u(0u, size);
    }
    workgroupBarrier();
    if thread == 0u { atomicStore(&entries_taken, atomicAdd(&atoms[ENTRY_COUNT], atomicLoad(&entries_taken))); }
    workgroupBarrier();
    if first { tables[params.buckets + bucket] = range + atomicLoad(&entries_taken); }
}

var<workgroup> level_bits: array<atomic<u32>, 3>;

// The first workgroup also copies the measures to where they can be read without atomics.
@compute @workgroup_size(GROUP)
fn fill_buckets(@builtin(global_invocation_id) id: vec3u) {
    if id.x < 3u { atomicStore(&level_bits[id.x], 0u); }
    workgroupBarrier();
    if id.x < LEVELS && counter(LEVEL_MEASURES + MEASURES * id.x) != 0u {
        entries[2u * id.x] = array(quad_of(-measure_at(id.x, 0u), 0.0), quad_of(measure_at(id.x, 3u), 0.0));
        entries[2u * id.x + 1u][0] = quad_of(measure_at(id.x, 6u), 0.0);
        atomicOr(&level_bits[0], 1u << id.x);
        atomicOr(&level_bits[1], counter(LEVEL_MEASURES + MEASURES * id.x + 9u) << id.x);
        atomicOr(&level_bits[2], counter(LEVEL_MEASURES + MEASURES * id.x + 10u) << id.x);
    }
    workgroupBarrier();
    if id.x == 0u {
        entries[2u * LEVELS][0] =
            vec4u(atomicLoad(&level_bits[0]), atomicLoad(&level_bits[1]), atomicLoad(&level_bits[2]),
                  counter(ENTRY_COUNT));
    }
    if id.x >= params.part_count || tables[params.ranks + id.x].y == NONE { return; }
    let place = tables[params.ranks + id.x];
    let part = part_at(id.x);
    entries[LEVEL_ROWS + tables[params.buckets + (place.x & ~RESTING)].x + place.y] =
        array(tagged(part.low, id.x), tagged(part.high, part.body | (place.x & RESTING)));
}
