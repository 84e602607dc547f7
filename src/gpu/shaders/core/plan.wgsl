// Opens and closes ticks and slices, and sizes the coming dispatches from the counters. If a buffer has filled, it
// sizes them all to nothing, and the host takes the rest of the tick again with more room.

const OVER_BODIES = 0u;
const OVER_PARTS = 1u;
const OVER_TIES = 2u;
const OVER_BOX_PAIRS = 3u;
const OVER_CONVEX_PAIRS = 4u;
const OVER_MANIFOLDS = 5u;
const OVER_LINKS = 6u;
const OVER_COLOURED = 7u;
const OVER_ISLANDS = 8u;
const OVER_REBUILT = 9u;
const OVER_BODIES_TO_REGROUP = 10u;
const OVER_TIES_TO_REGROUP = 11u;
const OVER_HISTORY = 12u;
const OVER_GROUPS = 13u;
const OVER_TEAMS = 14u;
const OVER_LOADING_BODIES = 15u;
const OVER_LOADING_TIES = 16u;
const OVER_LOADING_MANIFOLDS = 17u;
const OVER_LOADING_ISLANDS = 18u;

// The arguments of `plan`.
const IN_SLICE = 0u;
const AFTER_SLICES = 1u;
const BETWEEN_STEPS = 2u;

// A dispatch of more workgroups than this has several rows. Only pairs and islands can be so many.
const ROW = 65535u;

fn launch(over: u32, threads: u32, live: bool) {
    let count = select(0u, (threads + GROUP - 1u) / GROUP, live);
    launches[over] = vec4u(min(count, ROW), count / ROW + 1u, 1u, 0u);
}

fn is_slice_open() -> bool { return counter(HALT) == 0u && counter(IS_OPEN) != 0u; }

fn launch_all(live: bool) {
    let manifold_count = counter(MANIFOLD_COUNT);
    let regroup = live && counter(REGROUP_DUE) != 0u;
    let loading = live && counter(ANY_LOADING) != 0u;
    launch(OVER_BODIES, params.body_count, live);
    launch(OVER_PARTS, params.part_count, live);
    launch(OVER_TIES, params.tie_count, live);
    launch(OVER_BOX_PAIRS, counter(BOX_PAIRS), live);
    launch(OVER_CONVEX_PAIRS, counter(CONVEX_PAIRS), live);
    launch(OVER_MANIFOLDS, manifold_count, live);
    launch(OVER_LINKS, manifold_count + params.tie_count, live);
    launch(OVER_COLOURED, manifold_count + params.tie_count * params.jointed, live);
    launch(OVER_ISLANDS, counter(ISLAND_COUNT) * GROUP, live);
    atomicStore(&atoms[REBUILDING], atomicExchange(&atoms[REBUILT_COUNT], 0u));
    launch(OVER_REBUILT, counter(REBUILDING) * GROUP, regroup);
    launch(OVER_BODIES_TO_REGROUP, params.body_count, regroup);
    launch(OVER_TIES_TO_REGROUP, params.tie_count, regroup);
    launch(OVER_HISTORY, counter(HISTORY_COUNT), live);
    launch(OVER_LOADING_BODIES, params.body_count, loading);
    launch(OVER_LOADING_TIES, params.tie_count, loading);
    launch(OVER_LOADING_MANIFOLDS, manifold_count, loading);
    launch(OVER_LOADING_ISLANDS, counter(ISLAND_COUNT) * GROUP, loading);
}

@compute @workgroup_size(1)
fn plan() {
    let pairs = counter(BOX_PAIRS) + counter(CONVEX_PAIRS);
    let most_hits = counter(HIT_COUNT) + atomicExchange(&atoms[ARRIVAL_COUNT], 0u);
    if argument.x == IN_SLICE {
        raise_to(PAIRS_NEEDED, pairs);
        raise_to(MANIFOLDS_NEEDED, counter(MANIFOLD_COUNT));
        raise_to(HITS_NEEDED, most_hits);
        if pairs > params.pair_capacity || counter(MANIFOLD_COUNT) > params.manifold_capacity
            || most_hits > params.hit_capacity {
            raise_to(HALT, 1u);
        }
    }
    launch_all(is_slice_open() || argument.x == BETWEEN_STEPS || (argument.x == AFTER_SLICES && counter(HALT) == 0u));
}

// An argument of 1 begins a tick, unless one was halted part of the way through. The host may not know yet that an
// earlier tick has halted.
@compute @workgroup_size(1)
fn open_slice() {
    if counter(HALTED_EPOCH) == params.epoch { raise_to(HALT, 1u); }
    if counter(HALT) == 0u {
        if params.settling == 0u && argument.x == 1u && counter(SLICES_LEFT) == 0u { put_float(TIME_LEFT, params.dt); }
        put_float(HORIZON, select(float_at(TIME_LEFT), params.dt, params.settling != 0u));
        atomicStore(&atoms[IS_OPEN], u32(horizon() > 0.0));
        atomicStore(&atoms[IS_FIRST_SLICE], u32(counter(SLICES_LEFT) == 0u));
    }
    launch_all(is_slice_open());
}

// Of those with an end that is awake.
fn contact_count() -> f32 { return f32(counter(MANIFOLD_COUNT) - counter(KEPT_COUNT)); }

// This one included.
fn slices_left() -> u32 {
    if counter(IS_FIRST_SLICE) == 0u { return counter(SLICES_LEFT); }
    return min(u32(slices_for(contact_count() + f32(counter(LAST_AWAKE_COUNT)), params.effort)), params.most_slices);
}

@compute @workgroup_size(1)
fn plan_slice() {
    if !is_slice_open() { return; }
    let brief = float_at(BRIEF_TIME);
    let time = slice_time(horizon(), f32(slices_left()), least_time(FIRST_KNOCK_END), least_time(FIRST_BORING_END),
                          select(least_time(FIRST_THREAT), brief, brief > 0.0));
    put_float(SLICE_TIME, time);
    atomicStore(&atoms[IS_LAST_SLICE], u32(time == horizon()));
}

@compute @workgroup_size(1)
fn close_slice() {
    if !is_slice_open() { return; }
    atomicStore(&atoms[HISTORY_COUNT], counter(MANIFOLD_COUNT));
    if params.settling != 0u { return; }
    groups[WIDE].substeps = 0u;
    let last = counter(IS_LAST_SLICE) != 0u;
    atomicStore(&atoms[SLICES_LEFT], select(slices_left() - 1u, 0u, last));
    put_float(TIME_LEFT, select(horizon() - float_at(SLICE_TIME), 0.0, last));
    atomicAdd(&atoms[SLICE_COUNT], 1u);
    atomicAdd(&atoms[SUBSTEP_COUNT], counter(MOST_SUBSTEPS));
    atomicStore(&atoms[SOLVED_CONTACTS], counter(CONTACT_PLACES));
    raise_to(MOST_TEAM_ROUNDS, counter(TEAM_ROUNDS));
    raise_to(MOST_WIDE_WORK, counter(WIDE_WORK));
}

@compute @workgroup_size(1)
fn close_tick() {
    if counter(HALT) != 0u {
        atomicStore(&atoms[HALTED_EPOCH], params.epoch);
    } else if params.settling == 0u {
        atomicAdd(&atoms[TICK_COUNT], 1u);
        atomicStore(&atoms[LAST_AWAKE_COUNT], counter(AWAKE_COUNT));
    }
}
