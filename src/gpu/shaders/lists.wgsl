// For each slot, the constraints that act on it. The lists are sorted, so that sums over them repeat bit for bit.
// An item is twice the constraint's index plus its side, followed by the slot at the other end.

fn add_ends(constraint: u32, owners: vec2u, key: vec2u) {
    for (var side = 0u; side < 2u; side++) {
        let at = params.ends + 6u * constraint + side;
        words[at] = owners[side];
        words[at + 2u] = key[side];
        if owners[side] != NONE { words[at + 4u] = atomicAdd(&atoms[params.degrees + 1u + owners[side]], 1u); }
    }
}

fn list_of(slot: u32) -> vec2u {
    return vec2u(words[params.list_ranges + 2u * slot], words[params.list_ranges + 2u * slot + 1u]);
}

fn list_size(slot: u32) -> u32 { return list_of(slot).y - list_of(slot).x; }

fn list_item(index: u32) -> u32 { return words[params.lists + 2u * index]; }

fn list_neighbour(index: u32) -> u32 { return words[params.lists + 2u * index + 1u]; }

// An argument of 1 means that the constraints are strikes.
fn constraint_count() -> u32 {
    return select(counter(MANIFOLD_COUNT) + counter(LINK_COUNT), counter(STRIKE_COUNT), argument.x == 1u);
}

@compute @workgroup_size(GROUP)
fn allocate_lists(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count { return; }
    let count = counter(params.degrees + 1u + id.x);
    let start = atomicAdd(&atoms[params.degrees], count);
    words[params.list_ranges + 2u * id.x] = start;
    words[params.list_ranges + 2u * id.x + 1u] = start + count;
    atomicStore(&atoms[params.degrees + 1u + id.x], 0u);
}

@compute @workgroup_size(GROUP)
fn scatter_lists(@builtin(global_invocation_id) id: vec3u) {
    if id.x == 0u { atomicStore(&atoms[params.degrees], 0u); }
    if id.x >= constraint_count() { return; }
    let ends = params.ends + 6u * id.x;
    for (var side = 0u; side < 2u; side++) {
        let owner = words[ends + side];
        if owner == NONE { continue; }
        let at = params.unsorted + 2u * (list_of(owner).x + words[ends + 4u + side]);
        words[at] = words[ends + 2u];
        words[at + 1u] = words[ends + 3u];
    }
}

fn comes_before(index: u32, end: u32, key: vec2u) -> u32 {
    let at = params.unsorted + 2u * min(index, end - 1u);
    let other = vec2u(words[at], words[at + 1u]);
    return u32((index < end) & ((other.x < key.x) | ((other.x == key.x) & (other.y < key.y))));
}

@compute @workgroup_size(GROUP)
fn sort_lists(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= constraint_count() { return; }
    let ends = params.ends + 6u * id.x;
    let key = vec2u(words[ends + 2u], words[ends + 3u]);
    for (var side = 0u; side < 2u; side++) {
        let owner = words[ends + side];
        if owner == NONE { continue; }
        let range = list_of(owner);
        var at = range.x;
        for (var i = range.x; i < range.y; i += 4u) {
            at += comes_before(i, range.y, key) + comes_before(i + 1u, range.y, key)
                + comes_before(i + 2u, range.y, key) + comes_before(i + 3u, range.y, key);
        }
        words[params.lists + 2u * at] = 2u * id.x + side;
        words[params.lists + 2u * at + 1u] = words[ends + 1u - side];
    }
}
