// Colours the awake movers, starting from last step's colours. In each round a mover either keeps the colour that it
// has claimed, for good, or claims another. A round reads only the one before, so the threads' timing cannot matter.
// Claims pass between `cursors` and `tallies`.

// Each colour costs a dispatch in every iteration, so their number is bounded. Movers that find none free share one
// more, within which they all see each other's displacements of the iteration before.
const SPARE_COLOUR = 8u;
const KEPT = 16u;
const NO_CLAIM = 15u;
const CROWDED = 32u;

// The more constraints a mover has, the more threads share them: up to LANES, 16 or a whole workgroup.
const TIERS = 3u;
const BATCHES = TIERS * (SPARE_COLOUR + 1u);
// `order` begins with a row for each colour: its number of movers in each tier, and where they follow. Each of those
// has a row with its slot and its list.
const COLOUR_ROWS = 16u;
// About as many threads as a large card runs at once. A colour with fewer movers spreads each over more of them.
const RESIDENT_THREADS = 65536u;

fn lanes_for(counts: vec3u) -> vec3u {
    let spread = 1u << firstLeadingBit((RESIDENT_THREADS / max(counts.x, 1u)) | 2u);
    return vec3u(min(spread, LANES), 16u, GROUP);
}

fn groups_for(counts: vec3u) -> vec3u { return (counts * lanes_for(counts) + (GROUP - 1u)) / GROUP; }

fn batch_of(slot: u32, colour: u32) -> u32 {
    let size = list_size(slot);
    return TIERS * colour + select(0u, u32(size > 8u) + u32(size > CROWDED), LANES > 1u);
}

fn is_awake(slot: u32) -> bool { return slot < params.body_count && aim_at(slot).mass > 0.0; }

fn goes_before(a: u32, b: u32) -> bool { return scramble(a) > scramble(b); }

// Those who have a late colour try again from time to time, so that it can fall out of use.
fn first_claim(slot: u32, colour: u32) -> u32 {
    let retries = colour >= 4u && (scramble(slot) + counter(STEP_COUNT)) % 16u == 0u;
    return select(colour, NO_CLAIM, colour >= SPARE_COLOUR || retries);
}

// A bit for the colour that a neighbour has claimed, and the bit KEPT if it has a better right to `own`.
fn rivalry(slot: u32, own: u32, claims: u32, index: u32) -> u32 {
    let other = list_neighbour(index);
    let claim = counter(claims + select(other, slot, other >= UNLISTED));
    let wins = claim == (own | KEPT) || (claim == own && goes_before(other, slot));
    return select((1u << (claim % KEPT)) | (u32(wins) << KEPT), 0u, other >= UNLISTED);
}

fn next_claim(slot: u32, claims: u32) -> u32 {
    let own = counter(claims + slot);
    if own >= KEPT { return own; }
    let range = list_of(slot);
    // Looking through a very crowded mover's neighbours would keep one thread busy long after the rest.
    if range.y - range.x > 4u * CROWDED { return SPARE_COLOUR | KEPT; }
    var seen = 0u;
    for (var i = range.x; i < range.y; i += 4u) {
        let at = min(i + vec4u(0u, 1u, 2u, 3u), vec4u(range.y - 1u));
        seen |= rivalry(slot, own, claims, at.x) | rivalry(slot, own, claims, at.y) | rivalry(slot, own, claims, at.z)
            | rivalry(slot, own, claims, at.w);
    }
    if own != NO_CLAIM && (seen >> KEPT) == 0u { return own | KEPT; }
    var free = ~seen & ((1u << SPARE_COLOUR) - 1u);
    if free == 0u { return SPARE_COLOUR | KEPT; }
    // Neighbours that choose at once would all take the first.
    let contested = own != NO_CLAIM || (seen & (1u << NO_CLAIM)) != 0u;
    var passes = select(0u, scramble(slot + 0x1000000u * argument.x) % 3u, contested);
    for (; passes > 0u && countOneBits(free) > 1u; passes--) { free &= free - 1u; }
    return firstTrailingBit(free);
}

// The argument counts the rounds, whose number must be even.
@compute @workgroup_size(GROUP)
fn choose_colours(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count { return; }
    let regions = select(vec2u(params.cursors, params.tallies), vec2u(params.tallies, params.cursors),
                         argument.x % 2u == 1u);
    atomicStore(&atoms[regions.y + id.x], next_claim(id.x, regions.x));
}

var<workgroup> batch_places: array<atomic<u32>, BATCHES>;

// The last round. Each workgroup takes its places in the batches together, which keeps neighbours near each other.
@compute @workgroup_size(GROUP)
fn count_colours(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread < BATCHES { atomicStore(&batch_places[thread], 0u); }
    workgroupBarrier();
    var batch = NONE;
    var rank = 0u;
    if is_awake(id.x) {
        let claim = next_claim(id.x, params.cursors);
        let colour = select(SPARE_COLOUR, claim % KEPT, claim >= KEPT);
        batch = batch_of(id.x, colour);
        rank = atomicAdd(&batch_places[batch], 1u);
    }
    workgroupBarrier();
    if thread < BATCHES && atomicLoad(&batch_places[thread]) > 0u {
        atomicStore(&batch_places[thread], atomicAdd(&atoms[COLOUR_COUNTS + thread],
            atomicLoad(&batch_places[thread])));
        raise_to(COLOURS_NEEDED, thread / TIERS + 1u);
        if thread / TIERS >= params.colours { set_bits(HALT, FULL); }
    }
    workgroupBarrier();
    if batch != NONE { rank += atomicLoad(&batch_places[batch]); }
    if id.x < params.body_count { tables[params.ranks + id.x] = vec2u(batch, rank); }
}

@compute @workgroup_size(GROUP)
fn order_by_colour(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count || tables[params.ranks + id.x].x == NONE { return; }
    let place = tables[params.ranks + id.x];
    let colour = place.x / TIERS;
    let row = order[colour];
    if movers[id.x].colour != colour {
        movers[id.x].colour = colour;
        shifts[id.x][1].w = colour;
    }
    let before = select(0u, row.x, place.x % TIERS > 0u) + select(0u, row.y, place.x % TIERS > 1u);
    order[row.w + before + place.y] = vec4u(list_of(id.x), id.x, 0u);
}
