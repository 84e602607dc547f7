// Sizes the coming dispatches from the counters. If a buffer has filled, it sizes them all to nothing, and the host
// takes the step again with more room.

const OVER_BODIES = 0u;
const OVER_PARTS = 1u;
const OVER_BONDS = 2u;
const OVER_BOX_PAIRS = 3u;
const OVER_CONVEX_PAIRS = 4u;
const OVER_MANIFOLDS = 5u;
const OVER_CONSTRAINTS = 6u;
const OVER_STRIKES = 7u;
const OVER_ISLANDS = 8u;
const OVER_REBUILT = 9u;
const OVER_BODIES_TO_REGROUP = 10u;
const OVER_BONDS_TO_REGROUP = 11u;
const OVER_OLD_MANIFOLDS = 12u;
const OVER_LINKS = 13u;
const OVER_COLOUR = 14u;

const FULL = 1u;
// A dispatch of more workgroups than this has several rows. Only pairs and islands can be so many.
const ROW = 65535u;

fn launch(over: u32, threads: u32, live: bool) {
    let groups = select(0u, (threads + GROUP - 1u) / GROUP, live);
    launches[over] = vec4u(min(groups, ROW), groups / ROW + 1u, 1u, 0u);
}

// The host may not know yet that an earlier step has stopped.
@compute @workgroup_size(1)
fn open_step() {
    let live = counter(HALTED_EPOCH) != params.epoch;
    if !live { set_bits(HALT, FULL); }
    launch(OVER_OLD_MANIFOLDS, counter(OLD_MANIFOLD_COUNT), live);
}

@compute @workgroup_size(1)
fn close_step() {
    if counter(HALT) != 0u {
        atomicStore(&atoms[HALTED_EPOCH], params.epoch);
        return;
    }
    atomicStore(&atoms[OLD_MANIFOLD_COUNT], counter(MANIFOLD_COUNT));
    atomicAdd(&atoms[STEP_COUNT], 1u - params.settling);
}

// The argument is the number of impact rounds that must have found work for the coming dispatches to have any.
@compute @workgroup_size(1)
fn plan() {
    let pairs = counter(BOX_PAIRS) + counter(CONVEX_PAIRS);
    let manifold_count = counter(MANIFOLD_COUNT);
    let strike_count = counter(STRIKE_COUNT);
    raise_to(PAIRS_NEEDED, pairs);
    raise_to(MANIFOLDS_NEEDED, manifold_count);
    raise_to(STRIKES_NEEDED, strike_count);
    if pairs > params.pair_capacity || manifold_count > params.manifold_capacity
        || strike_count > params.strike_capacity {
        set_bits(HALT, FULL);
    }
    let live = counter(HALT) == 0u && counter(IMPACT_ROUNDS) >= argument.x;
    let regroup = live && counter(REGROUP_DUE) != 0u;
    launch(OVER_BODIES, params.body_count, live);
    launch(OVER_PARTS, params.part_count, live);
    launch(OVER_BONDS, params.bond_count, live);
    launch(OVER_BOX_PAIRS, counter(BOX_PAIRS), live);
    launch(OVER_CONVEX_PAIRS, counter(CONVEX_PAIRS), live);
    launch(OVER_MANIFOLDS, manifold_count, live);
    launch(OVER_CONSTRAINTS, manifold_count + counter(LINK_COUNT), live);
    launch(OVER_LINKS, counter(LINK_COUNT), live);
    launch(OVER_STRIKES, strike_count, live);
    launch(OVER_ISLANDS, counter(ISLAND_COUNT) * GROUP, live);
    atomicStore(&atoms[REBUILDING], atomicExchange(&atoms[REBUILT_COUNT], 0u));
    launch(OVER_REBUILT, counter(REBUILDING) * GROUP, regroup);
    launch(OVER_BODIES_TO_REGROUP, params.body_count, regroup);
    launch(OVER_BONDS_TO_REGROUP, params.bond_count, regroup);
}

// A thread for each colour writes its row at the head of `order`.
@compute @workgroup_size(SPARE_COLOUR + 1u)
fn plan_colours(@builtin(local_invocation_index) colour: u32) {
    var start = COLOUR_ROWS;
    for (var batch = 0u; batch < TIERS * colour; batch++) { start += counter(COLOUR_COUNTS + batch); }
    let at = COLOUR_COUNTS + TIERS * colour;
    let counts = vec3u(counter(at), counter(at + 1u), counter(at + 2u));
    order[colour] = vec4u(counts, start);
    launch(OVER_COLOUR + colour, dot(groups_for(counts), vec3u(GROUP)), counter(HALT) == 0u);
}
