// The host's side of the records in shaders/data.wgsl, and of the numbers that name its counters and dispatches.
#pragma once

#include <spall/gpu.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace spall::gpu {

using Word = std::uint32_t;
inline constexpr Word none = ~Word{0};
inline constexpr Word group_size = 128;
/// One dispatch of a single row can reach no more threads than this.
inline constexpr Word max_threads = 65535 * group_size;
/// The last is shared by all movers for which no other is free.
inline constexpr Word max_colours = 9;
inline constexpr Word max_argument = 64;

/// The graph has ranges for some more bodies than there are, so that a new ball does not have it made again.
inline Word graph_ranges(Word bodies) { return (bodies / 256 + 1) * 256; }

/// WGSL has no infinity.
inline float to_float(double value) { return static_cast<float>(std::clamp(value, -1e30, 1e30)); }

/// In the order of their bindings.
enum class Store : std::uint8_t {
    params,
    argument,
    atoms,
    tables,
    launches,
    poses,
    velocities,
    bodies,
    movers,
    shifts,
    aims,
    parts,
    geometry,
    entries,
    manifolds,
    old_manifolds,
    links,
    bonds,
    graph,
    nodes,
    islands,
    strikes,
    notes,
    hits,
    edits,
    readings,
    sheets,
    ends,
    probes,
    finds
};
inline constexpr std::size_t store_count = std::size_t(Store::finds) + 1;

/// What a dispatch runs over. Colours follow `colour`.
enum class Over : std::uint16_t {
    bodies,
    parts,
    bonds,
    box_pairs,
    convex_pairs,
    manifolds,
    constraints,
    strikes,
    islands,
    rebuilt,
    bodies_to_regroup,
    bonds_to_regroup,
    old_manifolds,
    links,
    colour
};

enum : Word { dynamic_kind = 1, fixed_kind = 2, kinematic_kind = 3, disturbed_flag = 256 };
enum : Word { plane_part, hull_part, box_part, capsule_part, sphere_part };
enum : Word { intact_state = 1, joint_state = 4 };
enum : Word { ductile_flag = 1, break_on_pull_flag = 2 };
enum : Word { later_iteration = 16 };
enum : Word { first_round = 1, last_round = 2 };
enum : Word { failed_body_mark = 0x80000000 };

/// The start of `atoms`.
struct Counters {
    std::array<Word, 7> lasting;
    Word notes, strike_hits, contact_hits, awake, any_fast, any_pending, largest_island, load_iterations, finds;
    Word halt, pairs_needed, manifolds_needed, strikes_needed, colours_needed, impact_rounds;
    Word box_pairs, convex_pairs, manifolds, links;
};
inline constexpr Word counter_words = 384;
constexpr Word word_of(std::size_t offset) { return Word(offset / sizeof(Word)); }

struct Params {
    Vec3f gravity;
    float dt, hit_speed;
    Word sleep, wake_all, stamp;
    Word body_count, part_count, bond_count, epoch;
    Word pair_capacity, manifold_capacity, strike_capacity, hit_capacity;
    Word colours, settling, edited, team_budget;
    Word bucket_mask, history_mask;
    Word bucket_sizes, claims, degrees, history, parents, tallies, anchors, cursors;
    Word buckets, list_ranges, ranks, lists;
    Word unsorted, further_ends, load_iterations;
    std::array<Word, 3> padding;
};

struct alignas(16) Padded {
    Vec3f value;
};

struct Six {
    Padded linear, angular;
};

struct Velocity {
    Vec3f linear;
    Word asleep;
    Padded angular;
};

struct Body {
    Vec3f moments;
    float mass;
    Vec3f products;
    Word flags;
    float friction, restitution, linear_damping, angular_damping;
    float modulus, crush_strength, reach, weakest;
    Vec3f local_position;
    Word mover;
    Quatf local_rotation;
    Vec3f push;
    Word island;
    Vec3f push_angular;
    Word changed;
};

struct Mover {
    Vec3f position;
    float mass;
    Quatf rotation;
    Vec3f moments;
    float reach;
    Vec3f products;
    Word kind;
    Vec3f velocity;
    float linear_damping;
    Vec3f spin;
    float angular_damping;
    float falling, idle;
    Word colour, asleep;
    std::array<Word, 8> found_in_step;
};

struct Part {
    Vec3f local_position;
    Word body;
    Quatf local_rotation;
    Vec3f half_size;
    float radius;
    Word kind, geometry, vertex_count, face_count;
    Word group, mask;
    float thickness;
    std::array<Word, 21> found_in_step;
};

struct GeometryEntry {
    Vec3f xyz;
    float w;
};

/// The part of a bond that the host may write again.
struct Strength {
    Six capacity;
    float compression_capacity, friction, crack_energy;
    Word flags;
    float break_bend, break_slip, break_force, break_torque;
};

struct Drive {
    float speed, force;
};

struct Bond {
    Word a, b, state, inside;
    Vec3f arm_a;
    float half_y;
    Vec3f arm_b;
    float half_z;
    Quatf axes;
    Six stiffness;
    Padded secant;
    std::array<Word, 40> found_in_step;
    Padded position_a;
    Quatf rotation_a;
    Padded position_b;
    Quatf rotation_b;
    Strength strength;
    Word joint;
    float lower, upper, rest_length;
    Drive motor;
    float spring, damping;
};

struct Note {
    Word subject;
    float force;
};

struct alignas(16) Hit {
    Vec3f point;
    float speed;
    Vec3f normal;
    float impulse;
    Word a, b;
};

struct Reading {
    Vec3f force;
    float bend;
    Padded torque, point;
};

struct Edit {
    Vec3f linear;
    Word slot;
    Padded angular, position;
    Quatf rotation;
};

struct ProbeRecord {
    Vec3f start;
    float reach;
    Vec3f direction;
    Word mask;
    Vec3f half_size;
    float radius;
};

struct alignas(16) Find {
    GpuPose pose;
    Word probe, body;
    float distance;
};

/// The sizes of the records that only the shaders look into.
inline constexpr std::uint64_t shift_bytes = 32, aim_bytes = 64, entry_bytes = 32, manifold_bytes = 160,
                               link_bytes = 208, node_bytes = 448, island_bytes = 176, strike_bytes = 192;
/// The part of a manifold that an iteration reads, and the part that it writes.
inline constexpr std::uint64_t solved_manifold_bytes = 128, force_bytes = 32;
/// The rows with which `entries` and `order` begin: see grid.wgsl and colouring.wgsl.
inline constexpr Word level_rows = 65, colour_rows = 16;
/// In the records of `sheets`, which are of 16 bytes: see sheets.wgsl.
inline constexpr Word sheet_fields = 48, places_per_sheet = 32, fields_per_end = 4;

static_assert(sizeof(Params) == 160 && sizeof(GpuPose) == 32 && sizeof(Velocity) == 32 && sizeof(Body) == 128);
static_assert(sizeof(Mover) == 144 && sizeof(Part) == 160 && sizeof(Bond) == 432 && sizeof(Hit) == 48);
static_assert(sizeof(Reading) == 48 && sizeof(Edit) == 64 && sizeof(ProbeRecord) == 48 && sizeof(Find) == 48);

} // namespace spall::gpu
