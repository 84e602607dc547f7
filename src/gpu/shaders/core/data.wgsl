// The records and buffers of the step. layout.h mirrors those that the host reads or writes. The laws, and the types
// that they use, are translated from src/laws.

const NONE = 0xffffffffu;
const HUGE = 1e30;
const GROUP = 128u;

const ABSENT = 0u;
const DYNAMIC = 1u;
const FIXED = 2u;
const KINEMATIC = 3u;

// Flags of a body, above its kind.
const KIND = 3u;
const DISPLACED = 4u;    // It is new, gone or moved by hand, so its old contacts mean nothing.
const ONE_PART = 8u;
const NETWORKED = 16u;   // It has an intact bond, and so belongs to an island.
const JOINTED = 32u;
const WAS_BONDED = 64u;
const REGROUPING = 128u;
const ASLEEP = 256u;
const DISTURBED = 512u;  // Something restless bears on it, however indirectly.
const RESTLESS = 1024u;
const JUST_SLEPT = 2048u;
const NOTED = 4096u;     // The host has been told of it in this tick.
const MAY_ROLL = 8192u;  // A hull may stand for something round, but a box only tips.
const MAY_FLATTEN = 16384u;
const DAMAGED = 32768u;   // Its island was, as it began to regroup.
const FIRST_LOCK = 65536u; // Of rotation: about x, y and z.
const LOCKS = 7u * FIRST_LOCK;
const ADDED_WHOLE = 524288u;

// What an edit asks of the next step, in a body's `woken`.
const WAKE_IT = 1u;
const WAKE_AROUND = 2u;
const STRAIN_AROUND = 4u;

const PLANE = 0u;
const HULL = 1u;
const BOX = 2u;
const CAPSULE = 3u;
const SPHERE = 4u;

// States of a tie.
const GONE = 0u;
const INTACT = 1u;
const CRACKED = 2u; // Its faces bear on each other until the next search for contacts.
const JOINT = 3u;

// A tie's `marks`.
const UNSETTLED = 1u;
const PASSES_THROUGH = 2u; // Its bodies do not collide once it has broken.

// Counters, at the start of `atoms`. These last from tick to tick:
const ISLAND_COUNT = 0u;
const REGROUP_DUE = 1u;
const REBUILT_COUNT = 2u;
const REBUILDING = 3u;
const HISTORY_COUNT = 4u;
const TICK_COUNT = 5u;
const HALTED_EPOCH = 6u;
const TIME_LEFT = 7u;
const SLICES_LEFT = 8u;
const HORIZON = 9u;
const LAST_AWAKE_COUNT = 10u;
// These are cleared for each try at a tick:
const NOTE_COUNT = 11u;
const HIT_COUNT = 12u;
const AWAKE_COUNT = 13u;
const ANY_ASLEEP = 14u;
const ANY_UNSETTLED = 15u;
const MOST_WIDE_WORK = 16u;
const LOAD_SOLVES = 17u;
const UNCONVERGED_SOLVES = 18u;
const SLICE_COUNT = 19u;
const SUBSTEP_COUNT = 20u;
const OUT_OF_SUBSTEPS = 21u;
const OUT_OF_SLICES = 22u;
const SOLVED_CONTACTS = 23u;
const FIND_COUNT = 24u;
const HALT = 25u;
const PAIRS_NEEDED = 26u;
const MANIFOLDS_NEEDED = 27u;
const HITS_NEEDED = 28u;
const MOST_TEAM_ROUNDS = 29u;
const MOST_WIDE_SUBSTEPS = 30u;
// These are cleared for each slice:
const IS_LAST_SLICE = 31u;
const TEAM_ROUNDS = 32u;
const IS_OPEN = 33u;
const IS_FIRST_SLICE = 34u;
const SLICE_TIME = 35u;
const BOX_PAIRS = 36u;
const CONVEX_PAIRS = 37u;
const MANIFOLD_COUNT = 38u;
const KEPT_COUNT = 39u;
const ARRIVAL_COUNT = 40u;
const ENTRY_COUNT = 41u;
const KNOCK_ROUNDS = 42u;
const FIRST_KNOCK_END = 43u;
const FIRST_THREAT = 44u;
const BRIEF_TIME = 45u;
const MODEST_WORK = 46u;
const MOST_SUBSTEPS = 47u;
const WIDE_SUBSTEPS = 48u;
const WIDE_STAGE = 49u;
const WIDE_WORK = 50u;
const GROUP_COUNT = 51u;
const BODY_PLACES = 52u;
const TIE_PLACES = 53u;
const CONTACT_PLACES = 54u;
const ANY_LOADING = 55u;
const PLANE_COUNT = 56u;
const FIRST_BORING_END = 57u;
const LEVEL_MEASURES = 64u;
const CLASS_WORK = 416u; // For each class of schedule.

// Each body has a word in `atoms` for each of these, cleared for each slice.
const SIGNALS = 0u;
const KNOCKS = 1u; // Two.
const COLOURS_TAKEN = 3u;
const SPARE_COUNT = 4u;
const CLAIMS = 5u; // One for each colour. Once those are given out, the sums of split impulses take their place.
const FIRST_HIT = 20u;
const DEMANDS = 21u;

// Bits of SIGNALS.
const ROUSED = 1u;
const WOKEN = 2u;
const DRIVEN = 4u;
const PRESSED = 8u;
const CRUSHED = 16u;
const HELD = 32u;
const UNSETTLING = 64u;
const STOPPED = 128u;
const LED = 256u; // A heap, by a moving kinematic body.
const BY_SLEEPER = 512u; // A contact island that has a contact with one.

struct Params {
    gravity: vec3f, dt: f32,
    hit_speed: f32, effort: f32, push_time: f32, push_time_left: f32, // The last as this tick begins.
    sleep: u32, wake_all: u32, settling: u32, ends_step: u32,
    body_count: u32, part_count: u32, tie_count: u32, epoch: u32,
    pair_capacity: u32, manifold_capacity: u32, hit_capacity: u32, jointed: u32,
    most_slices: u32, team_rounds: u32, wide_substeps: u32, load_iterations: u32,
    bucket_mask: u32, history_mask: u32,
    // Where each region starts in `atoms`:
    bucket_sizes: u32, degrees: u32, history_heads: u32, body_words: u32, bins: u32,
    parents: u32, tallies: u32, anchors: u32, cursors: u32,
    // In `tables`, where the pairs are spent before the lists take their room:
    buckets: u32, list_ranges: u32, ranks: u32, lists: u32, planes: u32,
    unsorted: u32,     // In `ends`.
    further_ends: u32, // In `sheets`.
    tie_rows: u32, pulls: u32, members: u32, // In `solver_rows`.
}

struct Pose { position: vec3f, present: f32, rotation: vec4f }

struct Velocity { linear: vec3f, asleep: u32, angular: vec3f }

struct Body {
    moments: vec3f, mass: f32,
    products: vec3f, flags: u32,
    friction: f32, restitution: f32, rolling_resistance: f32, modulus: f32,
    linear_damping: f32, angular_damping: f32, reach: f32, thickness: f32,
    grain: vec3f, end_strength: f32, // These two lines are as `Crushability`.
    strength: f32, spring_back: f32, radius: f32, section: f32, crushed_depth: f32,
    roundness: f32,
    island: u32, clan: u32,    // The lowest slot of what bonds join it to, and of what bonds and joints do.
    force: vec3f, changed: u32, // Set on an island's lowest slot when it must be found again.
    torque: vec3f, woken: u32,
    blow: Spatial,              // Impulses on a bonded body, which the next step delivers.
    rest_shift: vec3f, hold_time: f32,
    rest_turn: vec3f, mover: u32,
    rest: Rest,
    // Above 0, `force` is a vehicle's, and pauses while the body gives way faster than this.
    @align(16) press_speed: f32, idle_time: f32,
    // Of all that bonds join it to, as of the last tick, or 0 if that is anchored. It spares a kernel one buffer.
    free_mass: f32,
    last_rate: f32, // One over its last substep.
}

// A rigid body of one slice: a loose body, a piece of a live island, or a whole lump. All is in world axes. Its
// velocity is the sum of `velocity` and of what contacts and joints have `added`; they are taken to add that again
// in the next substep, which is a warm start without a pass over them.
struct Mover {
    velocity: vec3f, inverse_mass: f32,
    spin: vec3f, splits: f32,      // Among its links in the spare colour.
    added: Spatial,
    travel: Spatial,
    inverse_inertia: Tensor,
    centre: vec3f, mass: f32,      // As the slice began, like `inertia`.
    rotation: vec4f,               // From then to the start of this stage.
    acceleration: vec3f, links: f32,
    torque: vec3f, root: u32,      // Of its contact island.
    inertia: Tensor,
    gyroscopic: vec3f, group: u32, // NONE if nothing acts on it but its own forces.
    staged_turn: vec3f, pushed: u32,
    @size(32) surplus: vec3f,      // See `Turning`.
}

struct Part {
    local_position: vec3f, body: u32,
    local_rotation: vec4f,
    half_size: vec3f, radius: f32,
    kind: u32, geometry: u32, vertex_count: u32, face_count: u32,
    group: u32, mask: u32, thickness: f32, flags: u32,
    // Found in each slice:
    position: vec3f, strength: f32,
    rotation: vec4f,
    travel: vec3f, sway: f32, // How far it moves, and how much further turning can take a corner.
    low: vec3f,
    high: vec3f,
}

struct Entry { low: vec3f, part: u32, high: vec3f, body: u32 }

// Up to four points in a plane, with the forces that act on b. A fixed or kinematic body is a.
struct Manifold {
    a: u32, b: u32, part_a: u32, part_b: u32,
    normal: vec3f, count: u32,
    points: mat4x4f, // Each an arm from b's centre, and a gap. Those not in use repeat the last.
    forces: vec4f, crept: vec4f,
    friction_force: vec3f, dent: f32,
    friction_torque: vec3f, sleeping_force: f32,
    lead: vec3f, marks: u32,   // How far b moves relative to a before they touch.
    speed: f32, time: f32,     // Of its approach.
    thickness: f32, next: u32, // In its bucket of the history.
}

// A manifold's `marks`.
const COLOUR_MARKS = 15u;
const ARRIVING = 16u;
const SLIDING = 32u;
const RELEASED = 64u; // From here up, a bit for each point.
const A_IS_FRAILER = 1024u;
// The lesser squash load of its two parts is the upper half of a float, which keeps a manifold to whole lines of memory.
const SQUASH_LOAD = 0xffff0000u;
const SQUASH_MARKS = SQUASH_LOAD | A_IS_FRAILER;

struct TieLaw {
    strength: BondStrength,
    break_energy: f32, failing_force: f32,
    rule: JointRule,
    break_force: f32, break_torque: f32, rigid_in_hits: u32,
}

// A bond or a joint. A bond's loads are in its frame, and a joint's, on a, in world axes.
struct Tie {
    a: u32, b: u32, state: u32, marks: u32,
    position_a: vec3f, work: f32, // In a joint, the time that `lag` spans.
    rotation_a: vec4f,
    position_b: vec3f, angle: f32,
    rotation_b: vec4f,
    stiffness: Spatial,
    load: Spatial,
    lag: Spatial,     // Of its Kelvin element's load behind its own. In a joint, the impulse of this tick.
    plastic: Spatial, // The strain that it would keep if unloaded. In a joint, the mean load of the last tick.
    // For the load solve, in world axes:
    arm_a: vec3f, arm_b: vec3f, axes: vec4f, trial: Spatial,
    law: TieLaw,
}

// A symmetric 6 x 6 matrix.
struct Block { linear: mat3x3f, coupling: mat3x3f, angular: mat3x3f }

// A bonded piece, in world axes. The last fields belong to the place, not to the slot: an island owns a range of
// places, which list its members with neighbours together.
struct Node {
    position: vec3f, mass: f32, // From its island's lowest slot.
    moments: vec3f, range_start: u32,
    products: vec3f, near: u32, // Its place in that range, from 1.
    applied: Spatial, velocity: Spatial,
    support: Block,
    shift: Spatial, sag: Spatial, // What the last solve found, and what all have while it settles.
    kick: Spatial, shown: Spatial, // An edit's impulse, and the velocity that stands in for `blow`.
    pressing: f32, unsteady: f32, marks: u32, reach: f32,
    taut: f32, live_time: f32, old_threat_energy: f32, old_rate: f32, old_gives: u32,
    member: u32, key: u32, listed: u32, rebuilt: u32,
    found: u32, // The member as regrouping found them, in no order.
}

// The dynamic bodies that intact bonds hold together, as `cpu::Island`.
struct Island {
    first: u32, count: u32, bond_count: u32, anchored: u32,
    jointed: u32, newborn: u32, damaged: u32, stale: u32,
    mass: f32, threat_energy: f32, rate: f32, live_time: f32,
    gives: u32, // Not all its bonds are `rigid_in_hits`.
    // Of its load solve:
    phase: u32, released: u32, supported: u32, moves: u32,
    inertia: f32, product: f32, last_product: f32, energy: f32,
    share: f32,
}

// Fifteen colours, and a spare one whose constraints act at once, each on a share of its bodies' mass.
const SPARE = 15u;

// Contact islands with one schedule, and the places of what they hold.
struct Group {
    substeps: u32, stage: u32, now: u32, next: u32,
    contact_colours: u32, joint_colours: u32, bounces: u32, round_substeps: u32,
    time: f32,
    bodies: vec2u, bonds: vec2u,
    joints: array<u32, SPARE + 2u>, contacts: array<u32, SPARE + 2u>,
}

struct Reading { force: vec3f, bend: f32, torque: vec3f, work: f32, point: vec3f }

// A box that is swept along a ray, and that lies within `radius` of it.
struct Probe { start: vec3f, reach: f32, direction: vec3f, mask: u32, half_size: vec3f, radius: f32 }

struct Find { pose: Pose, probe: u32, body: u32, distance: f32 }

// The first of a batch holds, as its slot, the number that follow. A push has a force and a torque, then an impulse
// and an angular impulse.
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
@group(0) @binding(9) var<storage, read_write> groups: array<Group>;
@group(0) @binding(10) var<storage, read_write> solver_rows: array<vec4u>;
@group(0) @binding(11) var<storage, read_write> parts: array<array<vec4u, 10>>;
@group(0) @binding(12) var<storage, read> geometry: array<vec4f>;
@group(0) @binding(13) var<storage, read_write> entries: array<array<vec4u, 2>>;
@group(0) @binding(14) var<storage, read_write> manifolds: array<Manifold>;
@group(0) @binding(15) var<storage, read_write> history: array<Manifold>;
@group(0) @binding(16) var<storage, read_write> ties: array<Tie>;
@group(0) @binding(17) var<storage, read> graph: array<vec2u>;
@group(0) @binding(18) var<storage, read_write> nodes: array<Node>;
@group(0) @binding(19) var<storage, read_write> islands: array<Island>;
@group(0) @binding(20) var<storage, read_write> notes: array<vec2u>;
@group(0) @binding(21) var<storage, read_write> hits: array<array<vec4u, 3>>; // See layout.h.
@group(0) @binding(22) var<storage, read> edits: array<Edit>;
@group(0) @binding(23) var<storage, read_write> readings: array<Reading>;
@group(0) @binding(24) var<storage, read_write> sheets: array<vec4f>;
@group(0) @binding(25) var<storage, read_write> ends: array<vec4u>;
@group(0) @binding(26) var<storage, read> probes: array<Probe>;
@group(0) @binding(27) var<storage, read_write> finds: array<Find>;
// Other views of the same buffers. No kernel may use both views of one.
@group(0) @binding(14) var<storage, read_write> manifold_quads: array<vec4u>;
@group(0) @binding(15) var<storage, read_write> history_quads: array<vec4u>;
@group(0) @binding(27) var<storage, read_write> found_poses: array<Pose>;
@group(0) @binding(27) var<storage, read_write> found_readings: array<Reading>;
