// The host's side of the records in shaders/core/data.wgsl, and of the numbers that name its counters and dispatches.
#pragma once

#include "laws/scalar.h"

#include <spall/gpu.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace spall::gpu {

using Word = std::uint32_t;
inline constexpr Word none = ~Word{0};
inline constexpr Word group_size = 128;
/// One dispatch of a single row can reach no more threads than this.
inline constexpr Word max_threads = 65535 * group_size;
/// The last is the spare one.
inline constexpr Word colour_count = 16;
inline constexpr Word max_argument = 64;

/// The graph has ranges for some more bodies than there are, so that a new ball does not have it made again.
inline Word graph_ranges(Word bodies) {
    const Word step = std::max(std::bit_floor(bodies) / 4, Word{256});
    return (bodies / step + 1) * step;
}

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
    groups,
    solver_rows,
    parts,
    geometry,
    entries,
    manifolds,
    history,
    ties,
    graph,
    nodes,
    islands,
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

/// What a dispatch runs over.
enum class Over : std::uint8_t {
    bodies,
    parts,
    ties,
    box_pairs,
    convex_pairs,
    manifolds,
    links,
    coloured,
    islands,
    rebuilt,
    bodies_to_regroup,
    ties_to_regroup,
    history,
    groups,
    teams,
    loading_bodies,
    loading_ties,
    loading_manifolds,
    loading_islands
};

enum : Word { dynamic_kind = 1, fixed_kind = 2, kinematic_kind = 3, displaced_flag = 4, one_part_flag = 8 };
enum : Word { may_roll_flag = 8192, may_flatten_flag = 16384, first_lock_flag = 65536, whole_flag = 524288 };
enum : Word { wake_it = 1, wake_around = 2 };
enum : Word { plane_part, hull_part, box_part, capsule_part, sphere_part };
enum : Word { intact_state = 1, joint_state = 3 };
enum : Word { unsettled_mark = 1, passes_through_mark = 2, no_joint_colour_mark = (colour_count - 1) << 8U };
enum : Word { failed_body_mark = 0x80000000, crushed_body_mark = 0x40000000 };
/// The arguments of the kernel `plan`.
enum : Word { in_slice, after_slices, between_steps };

/// The start of `atoms`.
struct Counters {
    std::array<Word, 11> lasting;
    // Of a try at a tick:
    Word notes, hits, awake, any_asleep, any_unsettled, most_wide_work, load_solves, unconverged_solves;
    Word slices, substeps, out_of_substeps, out_of_slices, solved_contacts, finds;
    Word halt, pairs_needed, manifolds_needed, hits_needed, most_team_rounds, most_wide_substeps;
    // Of a slice:
    Word is_last_slice, team_rounds;
};
/// Of `Counters::lasting`.
inline constexpr Word history_count_word = 4;
inline constexpr Word counter_words = 736;
constexpr Word word_of(std::size_t offset) { return Word(offset / sizeof(Word)); }

struct Params {
    Vec3f gravity;
    float dt, hit_speed, effort, push_time, push_time_left;
    Word sleep, wake_all, settling, ends_step;
    Word body_count, part_count, tie_count, epoch;
    Word pair_capacity, manifold_capacity, hit_capacity, jointed;
    Word most_slices, team_rounds, wide_substeps, load_iterations;
    Word bucket_mask, history_mask;
    Word bucket_sizes, degrees, history_heads, body_words, bins;
    Word parents, tallies, anchors, cursors;
    Word buckets, list_ranges, ranks, lists, planes;
    Word unsorted, further_ends, tie_rows, pulls, members;
    std::array<Word, 3> padding;
};

struct alignas(16) Padded {
    Vec3f value;
    float zero = 0; ///< A shader may keep a field here, which must not start as whatever was on the stack.
};

struct Spatial {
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
    float friction, restitution, rolling_resistance, modulus;
    float linear_damping, angular_damping, reach, thickness;
    Vec3f grain;
    float end_strength;
    float strength, spring_back, radius, section, crushed_depth, roundness;
    Word island, clan;
    Vec3f force;
    Word changed;
    Vec3f torque;
    Word woken;
    std::array<Word, 20> found_in_step;
    alignas(16) float press_speed;
    float idle_time, free_mass, last_rate;
};

struct ManifoldRecord {
    Word a, b, part_a, part_b;
    Vec3f normal;
    Word count;
    std::array<std::array<float, 4>, 4> points;
    std::array<float, 4> forces, crept;
    Padded friction_force, friction_torque, lead;
    float speed, time, thickness;
    Word next;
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

/// `law::BondStrength`, as WGSL lays it out.
struct Strength {
    Spatial inverse_capacity;
    float inverse_compression, friction, half_y, half_z, ductile, crack_energy;
    alignas(16) Vec3f inverse_weld_force;
    float inverse_weld_torque, inverse_break_slip, inverse_break_bend;
};

/// The part of a tie that the host may write again.
struct TieLaw {
    Strength strength;
    float break_energy, failing_force;
    law::JointRule rule;
    float break_force, break_torque;
    Word rigid_in_hits;
};

struct Tie {
    Word a, b, state, marks;
    Vec3f position_a;
    float work;
    Quatf rotation_a;
    Vec3f position_b;
    float angle;
    Quatf rotation_b;
    Spatial stiffness, load, lag, plastic;
    std::array<Word, 20> for_load_solve;
    TieLaw law;
};

struct Group {
    Word substeps, stage, now, next, contact_colours, joint_colours, bounces, round_substeps;
    float time;
    alignas(8) std::array<Word, 2> bodies, bonds;
    std::array<Word, colour_count + 1> joints, contacts;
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
    float time_left; ///< Of the tick, as its slice began. Negative if a `TouchRecord` does not follow.
};

/// It takes the room of three hits. All is as the slice began.
struct TouchRecord {
    std::array<GpuPose, 2> poses;
    std::array<Velocity, 2> velocities;
    Vec3f point;
    float delay;
};

struct Reading {
    Vec3f force;
    float bend;
    Vec3f torque;
    float work;
    Padded point;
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
inline constexpr std::uint64_t mover_bytes = 288, entry_bytes = 32, manifold_bytes = sizeof(ManifoldRecord),
                               node_bytes = 448, island_bytes = 88;
/// The rows with which `entries` begins: see grid.wgsl.
inline constexpr Word level_rows = 65;
/// In the records of `sheets` and `solver_rows`, which are of 16 bytes.
inline constexpr Word places_per_sheet = 32, sheet_fields = 54, fields_per_end = 4, contact_fields = 15,
                      tie_fields = 20;
/// In `atoms`.
inline constexpr Word words_per_body = 44, bins_per_group = 35;
/// As in contact_islands.wgsl.
inline constexpr Word schedule_classes = 300, team_work = 256;

static_assert(sizeof(Params) == 192 && sizeof(GpuPose) == 32 && sizeof(Velocity) == 32 && sizeof(Body) == 240);
static_assert(sizeof(Part) == 160 && sizeof(Tie) == 448 && sizeof(Group) == 192 && sizeof(Hit) == 48);
static_assert(sizeof(ManifoldRecord) == 192 && sizeof(TouchRecord) == 3 * sizeof(Hit));
static_assert(sizeof(Reading) == 48 && sizeof(Edit) == 64 && sizeof(ProbeRecord) == 48 && sizeof(Find) == 48);

} // namespace spall::gpu
