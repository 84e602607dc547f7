// Puts an island's members in an order in which every run of 4, 16, 64... is compact, as the preconditioner needs.

// So many members are ordered at once in workgroup memory.
const TILE = 2u * TEAM;

// A member's cell in its island's bounds, with ten bits to an axis, and its slot.
var<workgroup> tile_members: array<vec2u, TILE>;
// For each run, the lowest bit of the axis along which it is longest.
var<workgroup> longest_axes: array<u32, TILE / 8u>;

fn spread_bits(value: vec3u) -> vec3u {
    var v = (value | (value << vec3u(16u))) & vec3u(0x030000ffu);
    v = (v | (v << vec3u(8u))) & vec3u(0x0300f00fu);
    v = (v | (v << vec3u(4u))) & vec3u(0x030c30c3u);
    return (v | (v << vec3u(2u))) & vec3u(0x09249249u);
}

fn cell_in(packed: u32) -> vec3u { return (vec3u(packed) >> vec3u(0u, 10u, 20u)) & vec3u(1023u); }

fn morton_code(packed: u32) -> u32 { return dot(spread_bits(cell_in(packed)), vec3u(1u, 4u, 2u)); }

// In a bitonic sort, while it merges runs of this length.
fn partner_of(index: u32, run: u32, stride: u32) -> u32 { return index ^ select(stride, 2u * run - 1u, stride == run); }

fn order_places(low: u32, high: u32) {
    let a = vec2u(nodes[low].key, nodes[low].member);
    let b = vec2u(nodes[high].key, nodes[high].member);
    if is_before(vec2u(morton_code(a.x), a.y), vec2u(morton_code(b.x), b.y)) { return; }
    nodes[low].key = b.x;
    nodes[low].member = b.y;
    nodes[high].key = a.x;
    nodes[high].member = a.y;
}

fn sort_into_morton_order(team: Team) {
    for (var run = 1u; run < team.count; run *= 2u) {
        for (var stride = run; stride > 0u; stride /= 2u) {
            for (var i = thread_in_team; i < team.count; i += TEAM) {
                let partner = partner_of(i, run, stride);
                if partner > i && partner < team.count { order_places(team.first + i, team.first + partner); }
            }
            team_sync();
        }
    }
}

fn longest_axis(first: u32, end: u32) -> u32 {
    var low = vec3u(NONE);
    var high = vec3u();
    for (var i = first; i < end; i++) {
        low = min(low, cell_in(tile_members[i].x));
        high = max(high, cell_in(tile_members[i].x));
    }
    let size = high - low;
    return select(select(20u, 10u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
}

// Sorts each run of `size` along its longest axis, which parts its halves.
fn halve_runs(count: u32, size: u32) {
    let thread = thread_in_team;
    if thread * size < count { longest_axes[thread] = longest_axis(thread * size, min((thread + 1u) * size, count)); }
    workgroupBarrier();
    let axis = longest_axes[2u * thread / size];
    for (var run = 1u; run < size; run *= 2u) {
        for (var stride = run; stride > 0u; stride /= 2u) {
            let low = 2u * thread - (thread & (stride - 1u));
            let high = partner_of(low, run, stride);
            let a = tile_members[low];
            let b = tile_members[high];
            if high < count && is_before(vec2u((b.x >> axis) & 1023u, b.y), vec2u((a.x >> axis) & 1023u, a.y)) {
                tile_members[low] = b;
                tile_members[high] = a;
            }
            workgroupBarrier();
        }
    }
}

var<workgroup> held_places: array<atomic<u32>, TEAM>;

// The sum of `count` over the threads before this one, and over all.
fn team_prefix(count: u32) -> vec2u {
    let thread = thread_in_team;
    var sum = count;
    for (var stride = 1u; stride < TEAM; stride *= 2u) {
        tile_members[thread].x = sum;
        workgroupBarrier();
        if thread >= stride { sum += tile_members[thread - stride].x; }
        workgroupBarrier();
    }
    tile_members[thread].x = sum;
    workgroupBarrier();
    return vec2u(sum - count, tile_members[TEAM - 1u].x);
}

// Part of an island keeps the order that it had there, which is nearly as compact as a new one and far cheaper. Each
// member's rank is the number of bits below its own, in a map of the old places.
fn inherit_order(team: Team) {
    let thread = thread_in_team;
    var ranked = 0u;
    for (var low = 1u; agreed_that(ranked < team.count && low <= params.body_count); low += 32u * TEAM) {
        atomicStore(&held_places[thread], 0u);
        workgroupBarrier();
        for (var i = thread; i < team.count; i += TEAM) {
            let place = nodes[team.first + i].key - low;
            if place < 32u * TEAM { atomicOr(&held_places[place / 32u], 1u << (place % 32u)); }
        }
        workgroupBarrier();
        let below = team_prefix(countOneBits(atomicLoad(&held_places[thread])));
        tile_members[thread].y = ranked + below.x;
        workgroupBarrier();
        for (var i = thread; i < team.count; i += TEAM) {
            let place = nodes[team.first + i].key - low;
            if place >= 32u * TEAM { continue; }
            let lower = atomicLoad(&held_places[place / 32u]) & ((1u << (place % 32u)) - 1u);
            nodes[team.first + tile_members[place / 32u].y + countOneBits(lower)].member = nodes[team.first + i].found;
        }
        ranked += below.y;
    }
    team_sync();
}

fn sort_members(team: Team) {
    var low = vec3f(HUGE);
    var high = vec3f(-HUGE);
    for (var i = thread_in_team; i < team.count; i += TEAM) {
        low = min(low, poses[member(team, i)].position);
        high = max(high, poses[member(team, i)].position);
    }
    low = team_least(vec4f(low, 0.0)).xyz;
    let scale = 1023.0 / max(largest(-team_least(vec4f(-high, 0.0)).xyz - low), 1e-9);
    for (var i = thread_in_team; i < team.count; i += TEAM) {
        let cell = vec3u((poses[member(team, i)].position - low) * scale);
        nodes[team.first + i].key = dot(cell, vec3u(1u, 1u << 10u, 1u << 20u));
    }
    team_sync();
    if team.count > TILE { sort_into_morton_order(team); }
    for (var first = team.first; first < team.first + team.count; first += TILE) {
        let count = min(team.first + team.count - first, TILE);
        for (var i = thread_in_team; i < count; i += TEAM) {
            tile_members[i] = vec2u(nodes[first + i].key, nodes[first + i].member);
        }
        workgroupBarrier();
        for (var size = 2u << firstLeadingBit((count - 1u) | 7u); size >= 8u; size /= 2u) { halve_runs(count, size); }
        for (var i = thread_in_team; i < count; i += TEAM) { nodes[first + i].member = tile_members[i].y; }
    }
    team_sync();
}
