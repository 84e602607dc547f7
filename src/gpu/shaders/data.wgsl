// The records and buffers of the step. layout.h mirrors those that the host reads or writes.

const NONE = 0xffffffffu;
const HUGE = 1e30;
const GROUP = 128u;

const ABSENT = 0u;
const DYNAMIC = 1u;
const FIXED = 2u;
const KINEMATIC = 3u;

// Flags of a body, above its kind.
const KIND = 3u;
const NETWORKED = 4u;   // It has an intact bond, and so a node in the load solve.
const BREAKABLE = 8u;
const LINKED = 16u;     // It has a joint or a yielding bond.
const WAS_BONDED = 32u;
const REGROUPING = 64u;
const REGROUPED = 128u; // Its island changed since the last contacts were found.
const DISTURBED = 256u; // It is new, gone or moved by hand, so its old contacts mean nothing.
const SHAKEN = 0x10000u; // From here up, the steps for which a hit's fresh cracks in it go on grinding.

const PLANE = 0u;
const HULL = 1u;
const BOX = 2u;
const CAPSULE = 3u;
const SPHERE = 4u;

// States of a bond.
const GONE = 0u;
const INTACT = 1u;
const CRACKED = 2u;
const YIELDING = 3u; // It has bent so far that it no longer holds its island together.
const JOINT = 4u;

const DUCTILE = 1u;
const BREAK_ON_PULL = 2u;

// Counters, at the start of `atoms`. These last from step to step:
const ISLAND_COUNT = 0u;
const REGROUP_DUE = 1u;
const REBUILT_COUNT = 2u;
const REBUILDING = 3u;
const OLD_MANIFOLD_COUNT = 4u;
const STEP_COUNT = 5u;
const HALTED_EPOCH = 6u;
// These are cleared as a step's own work begins:
const NOTE_COUNT = 7u;
const STRIKE_HITS = 8u;
const CONTACT_HITS = 9u;
const AWAKE_COUNT = 10u;
const ANY_FAST = 11u;
const ANY_PENDING = 12u;
const LARGEST_ISLAND = 13u;
const LOAD_ITERATIONS = 14u;
const FIND_COUNT = 15u;
// These are cleared for its opening, which may run before the host has read those above:
const HALT = 16u;
const PAIRS_NEEDED = 17u;
const MANIFOLDS_NEEDED = 18u;
const STRIKES_NEEDED = 19u;
const COLOURS_NEEDED = 20u;
const IMPACT_ROUNDS = 21u;
// These are cleared for each search for contacts:
const BOX_PAIRS = 22u;
const CONVEX_PAIRS = 23u;
const MANIFOLD_COUNT = 24u;
const LINK_COUNT = 25u;
const STRIKE_COUNT = 26u;
const SHOCK_COUNT = 27u;
const LISTED_STRIKES = 28u;
const ENTRY_COUNT = 29u;
const COLOUR_COUNTS = 32u; // For each tier of each colour.
const LEVEL_MEASURES = 64u;

struct Params {
    gravity: vec3f, dt: f32,
    hit_speed: f32, sleep: u32, wake_all: u32, stamp: u32,
    body_count: u32, part_count: u32, bond_count: u32, epoch: u32,
    pair_capacity: u32, manifold_capacity: u32, strike_capacity: u32, hit_capacity: u32,
    colours: u32, settling: u32, edited: u32, team_budget: u32,
    bucket_mask: u32, history_mask: u32,
    // Where each region starts in `atoms`:
    bucket_sizes: u32, claims: u32, degrees: u32, history: u32, parents: u32, tallies: u32, anchors: u32, cursors: u32,
    // In `tables`, where the pairs are spent before the lists take their room:
    buckets: u32, list_ranges: u32, ranks: u32, lists: u32,
    unsorted: u32,     // In `ends`.
    further_ends: u32, // In `sheets`.
    load_iterations: u32,
}

struct Six { linear: vec3f, angular: vec3f }

struct Pose { position: vec3f, present: f32, rotation: vec4f }

struct Velocity { linear: vec3f, asleep: u32, angular: vec3f }

struct Body {
    moments: vec3f, mass: f32,
    products: vec3f, flags: u32,
    friction: f32, restitution: f32, linear_damping: f32, angular_damping: f32,
    modulus: f32, crush_strength: f32, reach: f32, weakest: f32, // The force that its weakest bond can bear.
    local_position: vec3f, mover: u32, // Its place in its mover's frame.
    local_rotation: vec4f,
    push: vec3f, island: u32,          // Impulses given by hand since the last step; the island's lowest slot.
    push_angular: vec3f, changed: u32, // Set on that slot when the island must be found again.
}

// How far a mover has strayed of late, and for how long it has gained speed in every step.
struct Rest { shift: vec3f, last_speed: f32, turn: vec3f, gaining: f32 }

// What moves as one: a lone body, a free island, or a fixed or kinematic body with all that is bonded to it.
struct Mover {
    position: vec3f, mass: f32,
    rotation: vec4f,
    moments: vec3f, reach: f32,
    products: vec3f, kind: u32,
    velocity: vec3f, linear_damping: f32,
    spin: vec3f, angular_damping: f32,
    // The share of gravity that it followed, or -1 if it lay on something.
    falling: f32, idle: f32, colour: u32, asleep: u32,
    rest: Rest,
}

// A mover's displacement within the step, and how far that is from where it would go alone. One that is not being
// solved has the colour NONE.
struct Shift { linear: vec3f, deflection: f32, angular: vec3f, colour: u32 }

// Where a mover would go alone, with its mass and world inertia over the square of the step.
struct Aim { linear: vec3f, mass: f32, angular: vec3f, moments: vec3f, products: vec3f }

struct Part {
    local_position: vec3f, body: u32,
    local_rotation: vec4f,
    half_size: vec3f, radius: f32,
    kind: u32, geometry: u32, vertex_count: u32, face_count: u32,
    group: u32, mask: u32, thickness: f32, flags: u32,
    // Found in each step:
    position: vec3f, mover: u32,
    rotation: vec4f,
    travel: vec3f, sway: f32, // How far it moves, and how much further turning can take a corner.
    low: vec3f, friction: f32,
    high: vec3f, restitution: f32,
}

struct Entry { low: vec3f, part: u32, high: vec3f, mover: u32 }

// Up to four points in a plane. Friction acts once, at their centre of pressure. Forces are those on b.
struct Manifold {
    a: u32, b: u32, part_a: u32, part_b: u32,
    normal: vec3f, friction: f32,
    offset: vec3f, least_penalty: f32, // From b's centre to a's. The penalty is 0 if both movers are still.
    arms: mat4x3f,                     // From a's centre.
    gaps: vec4f,                       // That the step may close, or NO_POINT.
    pressure: vec4f, penalty: f32,
    drag: vec3f, twist: f32,
    slip: vec3f, twist_slip: f32,
    overlap: f32, approach: f32, rebound: f32, hit: u32,
}

// Four manifolds. What an iteration needs of each fills one line of the cache.
struct ManifoldBlock { solved: array<array<vec4u, 8>, 4>, kept: array<array<vec4u, 2>, 4> }

// Six rows between two movers, for a joint or a yielding bond. Loads are those on a, in `axes`.
struct Link {
    a: u32, b: u32, bond: u32, compliance: f32,
    arm_a: vec3f, penalty: f32,
    arm_b: vec3f, least_penalty: f32,
    axes: vec4f,
    error: Six, lower: Six, upper: Six, load: Six,
    lever_squared: f32,
}

struct Bond {
    a: u32, b: u32, state: u32, inside: u32, // `inside`: the load solve of one island holds both ends.
    arm_a: vec3f, half_y: f32,               // Arms and axes in the mover's frame.
    arm_b: vec3f, half_z: f32,
    axes: vec4f,
    stiffness: Six,
    secant: vec3f, utilisation: f32,         // The share of axial, shear and bending load that it still carries.
    load: Six,                               // Before `secant`.
    shock: Six, felt: Six,                   // In an impact, its load or a crack's strain; and what its ends feel.
    dents: vec4f,                            // The bend and slip that it keeps; or a crack's crushed corners.
    softened: Six,                           // The stiffness that the impact solve can follow.
    bend: f32, slip: f32, damage: f32, penalty: f32,
    position_a: vec3f, delay: f32,           // The substeps that a crack still needs to cross it.
    rotation_a: vec4f,
    position_b: vec3f, rotation_b: vec4f,
    capacity: Six,
    compression_capacity: f32, friction: f32, crack_energy: f32, flags: u32,
    break_bend: f32, break_slip: f32, break_force: f32, break_torque: f32,
    joint: u32, lower: f32, upper: f32, rest_length: f32,
    motor_speed: f32, motor_force: f32, spring: f32, damping: f32,
}

// A symmetric 6 x 6 matrix.
struct Block { linear: mat3x3f, coupling: mat3x3f, angular: mat3x3f }

// A bonded piece in its mover's frame. The last fields belong to the place, not to the slot: an island owns a range
// of places, which list its members with neighbours together.
struct Node {
    position: vec3f, mass: f32,
    rotation: vec4f,
    moments: vec3f, range_start: u32,
    products: vec3f, near: u32,
    applied: Six, // In the piece's own axes.
    kick: Six,
    blow: Six, blast: Six, // Sudden impulses since the last step, and the force that they are in an impact.
    sway: Six, last_sway: Six, // How far it has flexed in this step, and in the one before.
    shift: Six, residual: Six, direction: Six, scratch: Six,
    flex: Six,                 // How far it has flexed since it was last moved for that.
    cracked: u32, taut: f32,   // See `steadying`.
    range: vec2u,              // In an impact, its range in `graph`.
    member: u32, key: u32, listed: u32, rebuilt: u32,
}

struct Island {
    first: u32, count: u32, mover: u32, anchored: u32,
    stale: u32, pending: u32, solving: u32, tried: u32,
    product: f32, energy: f32, adjustments: u32, iterations: u32,
    pin: Six,
    impact: u32, shattered: u32, near_count: u32, substeps: u32,
    substep: f32, elapsed: f32, arrival: f32, peak_force: f32,
    approach: vec3f, meets_fixed: u32, // How far a free island goes before it meets something fixed.
    last_product: f32, stirred: u32, // The steps for which its loads must still be looked at.
    blasted: u32, harmless: u32,     // The substeps since a bond last gave.
    flexed: u32,
    quiet: u32, unfinished: u32, inertia: f32, // One over the square of the step, or 0 in a static solve.
    shocks: vec2u, contacts: vec2u, // The ranges of the bonds and contacts that take part in its impact.
}

// One contact of an impact, in the frame of the island that is hit.
struct Strike {
    piece: u32, island: u32, striker: u32, lead: u32, // The striker's first strike holds its change of velocity.
    normal: vec3f, gap: f32,
    arm: vec3f, stiffness: f32,
    lever: vec3f, friction: f32,
    velocity: vec3f, inverse_mass: f32,
    inverse_moments: vec3f, duration: f32,
    inverse_products: vec3f, arrival: f32,
    force: vec3f, impulse: f32,
    point: vec3f, other: u32,
    gain: vec3f, listed: u32, // `listed` belongs to the place: each impact has a range that names its strikes.
    spin_gain: vec3f,
    edge: vec3f, radius: f32, // If a ball meets an edge: from its centre to there.
}

struct Hit { point: vec3f, speed: f32, normal: vec3f, impulse: f32, a: u32, b: u32 }

struct Reading { force: vec3f, bend: f32, torque: vec3f, point: vec3f }

// A box that is swept along a ray, and that lies within `radius` of it.
struct Probe { start: vec3f, reach: f32, direction: vec3f, mask: u32, half_size: vec3f, radius: f32 }

struct Find { pose: Pose, probe: u32, body: u32, distance: f32 }

// The first of a batch holds, as its slot, the number that follow.
// In a push, the last two hold the part of the first two that is sudden.
struct Edit { linear: vec3f, slot: u32, angular: vec3f, position: vec3f, rotation: vec4f }

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<uniform> argument: vec4u;
@group(0) @binding(2) var<storage, read_write> atoms: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> tables: array<vec2u>;
@group(0) @binding(4) var<storage, read_write> launches: array<vec4u>;
@group(0) @binding(5) var<storage, read_write> poses: array<Pose>;
@group(0) @binding(6) var<storage, read_write> velocities: array<Velocity>;
@group(0) @binding(7) var<storage, read_write> bodies: array<Body>;
@group(0) @binding(8) var<storage, read_write> movers: array<Mover>;
@group(0) @binding(9) var<storage, read_write> shifts: array<array<vec4u, 2>>;
@group(0) @binding(10) var<storage, read_write> aims: array<array<vec4u, 4>>;
@group(0) @binding(11) var<storage, read_write> parts: array<array<vec4u, 10>>;
@group(0) @binding(12) var<storage, read> geometry: array<vec4f>;
@group(0) @binding(13) var<storage, read_write> entries: array<array<vec4u, 2>>;
@group(0) @binding(14) var<storage, read_write> manifolds: array<ManifoldBlock>;
@group(0) @binding(15) var<storage, read> old_manifolds: array<ManifoldBlock>;
@group(0) @binding(16) var<storage, read_write> links: array<Link>;
@group(0) @binding(17) var<storage, read_write> bonds: array<Bond>;
@group(0) @binding(18) var<storage, read> graph: array<vec2u>;
@group(0) @binding(19) var<storage, read_write> nodes: array<Node>;
@group(0) @binding(20) var<storage, read_write> islands: array<Island>;
@group(0) @binding(21) var<storage, read_write> strikes: array<Strike>;
@group(0) @binding(22) var<storage, read_write> notes: array<vec2u>;
@group(0) @binding(23) var<storage, read_write> hits: array<Hit>;
@group(0) @binding(24) var<storage, read> edits: array<Edit>;
@group(0) @binding(25) var<storage, read_write> readings: array<Reading>;
@group(0) @binding(26) var<storage, read_write> sheets: array<vec4f>;
@group(0) @binding(27) var<storage, read_write> ends: array<vec4u>;
@group(0) @binding(28) var<storage, read> probes: array<Probe>;
@group(0) @binding(29) var<storage, read_write> finds: array<Find>;
// Other views of the same buffers. No kernel may use both views of one.
@group(0) @binding(15) var<storage, read_write> chained_manifolds: array<ManifoldBlock>;
@group(0) @binding(27) var<storage, read_write> order: array<vec4u>;
@group(0) @binding(5) var<storage, read_write> pose_quads: array<array<vec4u, 2>>;
@group(0) @binding(6) var<storage, read_write> velocity_quads: array<array<vec4u, 2>>;
@group(0) @binding(8) var<storage, read_write> mover_quads: array<array<vec4u, 9>>;

fn counter(index: u32) -> u32 { return atomicLoad(&atoms[index]); }

// Reading first spares the many threads that would change nothing from queueing at one address.
fn raise_to(index: u32, value: u32) {
    if counter(index) < value { atomicMax(&atoms[index], value); }
}

fn set_bits(index: u32, bits: u32) {
    if (counter(index) & bits) != bits { atomicOr(&atoms[index], bits); }
}

const FAILED_BODY = 0x80000000u;

// Tells the host of a broken bond, or of a body whose slot is marked with FAILED_BODY.
fn add_note(subject: u32, force: f32) {
    notes[atomicAdd(&atoms[NOTE_COUNT], 1u)] = vec2u(subject, bitcast<u32>(force));
}
