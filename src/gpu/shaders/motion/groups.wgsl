// Sorts the movers and links into groups, and by colour within those. The first group holds the wide islands, which
// the whole card solves, a dispatch to each pass; a team solves each of the others in one dispatch. Places within a
// colour differ from run to run, which changes no result.

const WIDE = 0u;

// The bins of a group, in `atoms`. The last counts its contacts that can bounce.
const BODY_BIN = 0u;
const BOND_BIN = 1u;
const JOINT_BINS = 2u;
const CONTACT_BINS = JOINT_BINS + SPARE + 1u;
// Open contacts are of the spare colour, but lie together, in the bin of one that no contact takes.
const OPEN_BIN = CONTACT_BINS + SPARE - 1u;
const BOUNCE_BIN = CONTACT_BINS + SPARE + 1u;
const BINS = BOUNCE_BIN + 1u;

// Turns each class's work into the number of its first group.
@compute @workgroup_size(1)
fn plan_groups() {
    var count = 1u;
    for (var i = 0u; i < CLASSES; i++) {
        let work = counter(CLASS_WORK + i);
        if work == 0u { continue; }
        atomicStore(&atoms[CLASS_WORK + i], count);
        count += (work + TEAM_WORK - 1u) / TEAM_WORK;
    }
    atomicStore(&atoms[GROUP_COUNT], count);
    launch(OVER_GROUPS, count, is_slice_open());
    launch(OVER_TEAMS, (count - 1u) * GROUP, is_slice_open());
}

// Each mover learns its contact island and its group.
@compute @workgroup_size(GROUP)
fn enrol_movers(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.body_count || movable(id.x) != id.x { return; }
    let root = root_of(id.x);
    movers[id.x].root = root;
    let substeps = counter(word_of(SUBSTEPS, root));
    if substeps == 0u { return; }
    let own = counter(word_of(CLASS, root));
    if own == NONE {
        movers[id.x].group = WIDE;
        return;
    }
    let index = counter(CLASS_WORK + own % CLASSES) + own / CLASSES;
    movers[id.x].group = index;
    groups[index].substeps = substeps;
    groups[index].stage = (1u << (own % STAGE_CLASSES)) >> 1u;
}

// The bin of a link or, after all of those, of a mover; or NONE.
fn bin_of(item: u32) -> u32 {
    let link_count = counter(MANIFOLD_COUNT) + params.tie_count;
    if item >= link_count {
        let slot = item - link_count;
        if slot >= params.body_count || movable(slot) != slot || movers[slot].group == NONE { return NONE; }
        return movers[slot].group * BINS + BODY_BIN;
    }
    let link = ends[item];
    if (link.w & IS_IDLE) != 0u { return NONE; }
    let first = movers[min(link.x, link.y)].group * BINS;
    if (link.w & IS_BOND) != 0u { return first + BOND_BIN; }
    if (link.w & IS_OPEN_CONTACT) != 0u { return first + OPEN_BIN; }
    let colour = link.w & COLOUR_MARKS;
    for (var end = 0u; end < 2u && colour == SPARE; end++) {
        if link[end] != NONE { atomicAdd(&atoms[word_of(SPARE_COUNT, link[end])], 1u); }
    }
    if item >= counter(MANIFOLD_COUNT) { return first + JOINT_BINS + colour; }
    if can_bounce(item) { raise_to(params.bins + first + BOUNCE_BIN, 1u); }
    return first + CONTACT_BINS + colour;
}

var<workgroup> wide_places: array<atomic<u32>, BINS>;

// A workgroup takes its places in the wide group together, which keeps neighbours near each other. An argument of 1
// counts the movers, and 0 the links.
@compute @workgroup_size(GROUP)
fn count_items(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread < BINS { atomicStore(&wide_places[thread], 0u); }
    workgroupBarrier();
    let link_count = counter(MANIFOLD_COUNT) + params.tie_count;
    let present = id.x < select(link_count, params.body_count, argument.x == 1u);
    var bin = NONE;
    var rank = 0u;
    if present { bin = bin_of(id.x + argument.x * link_count); }
    if bin < BINS {
        rank = atomicAdd(&wide_places[bin], 1u);
    } else if bin != NONE {
        rank = atomicAdd(&atoms[params.bins + bin], 1u);
    }
    workgroupBarrier();
    if thread < BINS && atomicLoad(&wide_places[thread]) > 0u {
        atomicStore(&wide_places[thread], atomicAdd(&atoms[params.bins + thread], atomicLoad(&wide_places[thread])));
    }
    workgroupBarrier();
    if bin < BINS { rank += atomicLoad(&wide_places[bin]); }
    if present { tables[select(params.lists, params.ranks, argument.x == 1u) + id.x] = vec2u(bin, rank); }
}

// Or NONE.
fn place_of(entry: vec2u) -> u32 {
    if entry.x == NONE { return NONE; }
    return counter(params.bins + entry.x) + entry.y;
}

// Gives `count` bins their places among those that `cursor` counts. Each bin's word then holds its first place.
// Returns their range, a bit for each that is not empty, and the turns that a team takes over them.
fn allocate_bins(first: u32, count: u32, cursor: u32) -> vec4u {
    var total = 0u;
    for (var i = 0u; i < count; i++) { total += counter(first + i); }
    let start = atomicAdd(&atoms[cursor], total);
    var found = vec4u(start, start, 0u, 0u);
    for (var i = 0u; i < count; i++) {
        let size = atomicExchange(&atoms[first + i], found.y);
        found += vec4u(0u, size, u32(size > 0u) << i, team_turns(size));
    }
    return found;
}

@compute @workgroup_size(GROUP)
fn allocate_groups(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= counter(GROUP_COUNT) { return; }
    let own = &groups[id.x];
    let first = params.bins + id.x * BINS;
    let of_bodies = allocate_bins(first + BODY_BIN, 1u, BODY_PLACES);
    let of_bonds = allocate_bins(first + BOND_BIN, 1u, TIE_PLACES);
    let of_joints = allocate_bins(first + JOINT_BINS, SPARE + 1u, TIE_PLACES);
    let of_contacts = allocate_bins(first + CONTACT_BINS, SPARE + 1u, CONTACT_PLACES);
    for (var colour = 0u; colour <= SPARE; colour++) {
        own.joints[colour] = counter(first + JOINT_BINS + colour);
        own.contacts[colour] = counter(first + CONTACT_BINS + colour);
    }
    own.joints[SPARE + 1u] = of_joints.y;
    own.contacts[SPARE] = own.contacts[SPARE - 1u];
    own.contacts[SPARE + 1u] = of_contacts.y;
    own.bodies = of_bodies.xy;
    own.bonds = of_bonds.xy;
    own.joint_colours = of_joints.z;
    own.contact_colours = (of_contacts.z & CONTACT_COLOURS) | (u32(of_contacts.z > CONTACT_COLOURS) << SPARE);
    own.bounces = counter(first + BOUNCE_BIN);
    own.time = float_at(SLICE_TIME);
    own.now = 0u;
    own.next = 0u;
    var wanted = select(own.substeps, 0u, of_bodies.z == 0u);
    var most = params.wide_substeps;
    if id.x == WIDE {
        wanted = counter(WIDE_SUBSTEPS);
        own.stage = select(~counter(WIDE_STAGE), 0u, counter(WIDE_STAGE) == 0u);
    } else {
        // Roughly the turns of its loops that a thread takes in a substep.
        let turns = 80u + of_bodies.w * (6u + 30u * of_bonds.z) + 8u * of_bonds.w + 700u * of_joints.w
            + of_contacts.w * (8u + 400u * own.bounces);
        own.round_substeps = max(TEAM_BUDGET / turns, 1u);
        raise_to(TEAM_ROUNDS, (wanted + own.round_substeps - 1u) / own.round_substeps);
        most = own.round_substeps * params.team_rounds;
    }
    // A host that cannot wait has recorded as many passes as earlier slices needed.
    if wanted > most { raise_to(OUT_OF_SUBSTEPS, 1u); }
    own.substeps = min(wanted, most);
}
