// Jones-Plassmann colouring of the awake movers, starting from last step's colours, which are kept in `tallies`.
// Its result is that of a greedy pass in order of priority, however the threads are timed.

// Each colour costs a dispatch in every iteration, so their number is bounded. Movers that find none free share one
// more, within which they all see each other's displacements of the iteration before.
const SPARE_COLOUR = 8u;
// A mover with more constraints than this has a workgroup to itself.
const CROWDED = 32u;

fn batch_of(slot: u32, colour: u32) -> u32 { return 2u * colour + u32(LANES > 1u && list_size(slot) > CROWDED); }

fn is_awake(slot: u32) -> bool { return slot < params.body_count && aims[slot].mass > 0.0; }

fn goes_before(a: u32, b: u32) -> bool { return scramble(a) > scramble(b); }

@compute @workgroup_size(GROUP)
fn keep_colours(@builtin(global_invocation_id) id: vec3u) {
    if !is_awake(id.x) { return; }
    // Looking through a very crowded mover's neighbours would keep one thread busy long after the rest.
    if list_size(id.x) > 4u * CROWDED {
        atomicStore(&atoms[params.tallies + id.x], SPARE_COLOUR);
        return;
    }
    var colour = select(movers[id.x].colour, NONE, movers[id.x].colour == SPARE_COLOUR);
    let range = list_of(id.x);
    for (var i = range.x; i < range.y && colour != NONE; i++) {
        let other = list_neighbour(i);
        if other != NONE && movers[other].colour == colour && goes_before(other, id.x) { colour = NONE; }
    }
    // Those who have a late colour try again from time to time, so that it can fall out of use.
    if colour >= 4u && (scramble(id.x) + counter(STEP_COUNT)) % 16u == 0u { colour = NONE; }
    atomicStore(&atoms[params.tallies + id.x], colour);
}

// The argument counts the rounds, from 1.
@compute @workgroup_size(GROUP)
fn choose_colours(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count || counter(params.tallies + id.x) != NONE || !is_awake(id.x) { return; }
    let range = list_of(id.x);
    var taken = 0u;
    for (var i = range.x; i < range.y; i++) {
        let other = list_neighbour(i);
        if other == NONE { continue; }
        let colour = counter(params.tallies + other);
        if colour == NONE && goes_before(other, id.x) { return; }
        if colour < SPARE_COLOUR { taken |= 1u << colour; }
    }
    atomicStore(&atoms[params.tallies + id.x], firstTrailingBit(~taken));
    raise_to(ROUNDS_NEEDED, argument.x);
}

@compute @workgroup_size(GROUP)
fn count_colours(@builtin(global_invocation_id) id: vec3u) {
    if !is_awake(id.x) { return; }
    let colour = counter(params.tallies + id.x);
    if colour == NONE {
        set_bits(HALT, UNCOLOURED);
        return;
    }
    raise_to(COLOURS_NEEDED, colour + 1u);
    if colour >= params.colours { set_bits(HALT, FULL); }
    words[params.ranks + id.x] = atomicAdd(&atoms[COLOUR_COUNTS + batch_of(id.x, colour)], 1u);
}

@compute @workgroup_size(GROUP)
fn order_by_colour(@builtin(global_invocation_id) id: vec3u) {
    if !is_awake(id.x) { return; }
    let colour = counter(params.tallies + id.x);
    movers[id.x].colour = colour;
    words[params.order + counter(COLOUR_STARTS + batch_of(id.x, colour)) + words[params.ranks + id.x]] = id.x;
}
