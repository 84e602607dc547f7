// Spall for C99, and for any language that can call C. Link spall::c, or -lspall_c. docs/c.md is its guide.
//
// Options are JSON text, spelt as in a scene file; NULL stands for "{}". All text is UTF-8. Units are SI, y is up, and
// axes are right-handed. Later releases add functions, constants and keys, and change no struct or signature.
#pragma once

#include <spall/version.h>

#include <stddef.h>
#include <stdint.h>

#if !defined(SPALL_C_BUILDING)
#define SPALL_API extern
#elif defined(_WIN32)
#define SPALL_API __declspec(dllexport)
#else
#define SPALL_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(modernize-use-using)

// ---- Errors and memory ----

/// A call that fails changes nothing, and clears what it was to return.
typedef int32_t spall_status;
enum {
    SPALL_OK = 0,
    SPALL_BAD_INPUT = 1,   ///< Such as a bad handle, a stale id, a NULL, or an unknown key.
    SPALL_UNAVAILABLE = 2, ///< Something that this build lacks.
    SPALL_FAILED = 3       ///< Anything else, such as a full disk.
};

/// The cause of this thread's latest failure. It lasts until the next.
SPALL_API const char* spall_error(void);
/// What this thread's latest call was given that has no effect, a line for each. It lasts until the next call.
SPALL_API const char* spall_warnings(void);
/// Of the library that was loaded: 10000 × major + 100 × minor + patch.
SPALL_API uint32_t spall_version(void);

/// 0 is no object, and no handle is used twice. Any thread may use one; calls on one object take turns.
typedef uint64_t spall_handle;
typedef spall_handle spall_mesh, spall_asset, spall_world, spall_snapshot, spall_character, spall_stress;
/// What was made from the object lives on. Releasing 0 does nothing.
SPALL_API spall_status spall_release(spall_handle handle);
/// For each list and text that a call returns through a `T**`. An empty list is NULL.
SPALL_API void spall_free(void* list);

// ---- Values ----

typedef struct spall_vec3 {
    double x, y, z;
} spall_vec3;

typedef struct spall_quat {
    double x, y, z, w;
} spall_quat;

typedef struct spall_pose {
    spall_vec3 position;
    spall_quat rotation;
} spall_pose;

enum { SPALL_NOTHING, SPALL_BODY, SPALL_BOND, SPALL_JOINT, SPALL_INSTANCE, SPALL_VEHICLE };
/// Something in a world. All zeros is null. Indices are small and reused, so they suit arrays; two ids are the same if
/// their kinds, indices and generations are.
typedef struct spall_id {
    uint32_t kind, index, generation, stamp;
} spall_id;

/// How a material looks and sounds.
enum {
    SPALL_STONE,
    SPALL_CONCRETE,
    SPALL_BRICK,
    SPALL_MORTAR,
    SPALL_WOOD,
    SPALL_METAL,
    SPALL_GLASS,
    SPALL_CERAMIC,
    SPALL_TILE,
    SPALL_ICE
};

/// What a bond or a joint exerts on its first body, in world axes.
typedef struct spall_load {
    spall_vec3 force, torque, point;
    double utilisation; ///< It breaks or yields at 1.
    double bend;
    int64_t broken;
} spall_load;

// ---- Meshes ----

/// All arrays but `positions` and `indices` may be NULL. Attributes follow glTF's conventions.
typedef struct spall_mesh_data {
    uint32_t vertex_count, triangle_count;
    const float *positions, *normals; ///< Three for each vertex.
    const float *uvs, *second_uvs;    ///< Two.
    const float *tangents, *colours;  ///< Four.
    const uint32_t* indices;          ///< Three for each triangle, anticlockwise from outside.
    const uint32_t* surfaces;         ///< One for each triangle: the number of your render material, up to 65,535.
    const uint8_t* interior;          ///< One for each triangle: 1 if a cut made it. Only `spall_mesh_read` sets it.
} spall_mesh_data;

/// Copies the data.
SPALL_API spall_status spall_mesh_create(const spall_mesh_data* data, spall_mesh* mesh);
/// Reads glTF, GLB, OBJ, STL, PLY or FBX.
SPALL_API spall_status spall_mesh_load(const char* path, spall_mesh* mesh);
/// The arrays last until the mesh is released.
SPALL_API spall_status spall_mesh_read(spall_mesh mesh, spall_mesh_data* data);

// ---- Assets: pieces, and the bonds between them ----

typedef struct spall_piece {
    spall_pose pose; ///< Places its mesh and its hulls in the asset.
    double mass;
    uint32_t material, fixed, hull_count, reserved;
} spall_piece;

typedef struct spall_bond {
    uint32_t a, b; ///< Pieces.
    double area;
    spall_vec3 centroid, normal;
} spall_bond;

/// Takes the keys that cut a scene's model, and `threads`.
SPALL_API spall_status spall_fracture(spall_mesh mesh, const char* options, spall_asset* asset);
/// A ready-made one, by its `kind` and its sizes.
SPALL_API spall_status spall_asset_structure(const char* options, spall_asset* asset);
/// From a list of steps, each a `piece`, a `span`, a `bond` or an `auto_bond`.
SPALL_API spall_status spall_asset_build(const char* steps, spall_asset* asset);
/// A copy in which more pieces are fixed: these, or those on which it would stand once it is turned by `rotation`.
SPALL_API spall_status spall_asset_fix(spall_asset asset, const uint32_t* pieces, size_t count, spall_asset* copy);
SPALL_API spall_status spall_asset_fix_base(spall_asset asset, spall_quat rotation, spall_asset* copy);
/// To and from a fractured GLB.
SPALL_API spall_status spall_asset_save(spall_asset asset, const char* path);
SPALL_API spall_status spall_asset_load(const char* path, spall_asset* asset);
/// To and from bytes that hold it exactly.
SPALL_API spall_status spall_asset_pack(spall_asset asset, uint8_t** bytes, size_t* size);
SPALL_API spall_status spall_asset_unpack(const uint8_t* bytes, size_t size, spall_asset* asset);

SPALL_API spall_status spall_asset_pieces(spall_asset asset, spall_piece** pieces, size_t* count);
SPALL_API spall_status spall_asset_bonds(spall_asset asset, spall_bond** bonds, size_t* count);
/// "post" finds "post/north-east" too.
SPALL_API spall_status spall_asset_named(spall_asset asset, const char* name, uint32_t** pieces, size_t* count);
/// What to draw, and a convex part to collide with, both in the piece's frame.
SPALL_API spall_status spall_piece_mesh(spall_asset asset, uint32_t piece, spall_mesh* mesh);
SPALL_API spall_status spall_piece_hull(spall_asset asset, uint32_t piece, uint32_t hull, spall_mesh* mesh);

// ---- Worlds and scenes ----

typedef struct spall_stats {
    uint64_t steps, bodies, awake_bodies, bonds, broken_bonds, contacts;
    double dt;
} spall_stats;

/// From the text of a scene file, which may be NULL or hold settings alone, or from the name of a built-in scene.
/// `options` has `threads` and `follower`.
SPALL_API spall_status spall_world_create(const char* scene, const char* options, spall_world* world);
/// From a scene file and the files that it names.
SPALL_API spall_status spall_world_load(const char* path, const char* options, spall_world* world);
/// Applies the scene's events that are due, and advances by `dt`.
SPALL_API spall_status spall_world_step(spall_world world);
SPALL_API spall_status spall_world_set_gravity(spall_world world, spall_vec3 gravity);
SPALL_API spall_status spall_world_stats(spall_world world, spall_stats* stats);
SPALL_API spall_status spall_world_hash(spall_world world, uint64_t* hash);
/// The JSON that `spall run --report` writes.
SPALL_API spall_status spall_world_report(spall_world world, char** report);
/// By its name in the scene.
SPALL_API spall_status spall_world_find(spall_world world, const char* name, spall_id* id);
SPALL_API spall_status spall_world_contains(spall_world world, spall_id id, int32_t* contains);
SPALL_API spall_status spall_world_remove(spall_world world, spall_id id);

/// Each takes the keys of the scene's event: `fire`, `explode`, `quake` and `shoot`. Wherever a call adds something,
/// the pointer for its id may be NULL.
SPALL_API spall_status spall_world_fire(spall_world world, const char* options, spall_id* ball);
SPALL_API spall_status spall_world_explode(spall_world world, const char* options);
SPALL_API spall_status spall_world_shake(spall_world world, const char* options);
/// A round's way through one body or vehicle.
typedef struct spall_passage {
    spall_id through;
    spall_vec3 entry, exit;
    double entry_speed, exit_speed;
} spall_passage;
SPALL_API spall_status spall_world_shoot(spall_world world, const char* options, spall_passage** passages,
                                         size_t* count);

// ---- Bodies, instances, bonds and joints ----

typedef struct spall_body_state {
    spall_pose pose;
    spall_vec3 velocity, angular_velocity;
    int64_t asleep;
} spall_body_state;

enum { SPALL_DYNAMIC, SPALL_FIXED, SPALL_KINEMATIC };
typedef struct spall_body_info {
    double mass;
    spall_vec3 centre; ///< Of mass, in its own frame.
    spall_vec3 box;    ///< Its widths if it is drawn as a plain box, and otherwise zero.
    spall_id instance;
    uint32_t material, motion;
} spall_body_info;

/// Takes the keys of a scene's body, and `sensor`. `mesh`, unless it is 0, is what to draw, and stands in for a missing
/// shape: as itself in a destructible or a fixed body, and as its convex hull in any other.
SPALL_API spall_status spall_world_add_body(spall_world world, const char* options, spall_mesh mesh, spall_id* body);
/// Takes the keys that place a scene's model.
SPALL_API spall_status spall_world_add(spall_world world, spall_asset asset, const char* options, spall_id* instance);
/// Takes `material` and `weld`.
SPALL_API spall_status spall_world_add_bond(spall_world world, spall_id a, spall_id b, const char* options,
                                            spall_id* bond);
/// Takes the keys of a scene's joint. A null `b` is the world.
SPALL_API spall_status spall_world_add_joint(spall_world world, spall_id a, spall_id b, const char* options,
                                             spall_id* joint);
/// An instance's, in its asset's order, stale ones too. For a null id, all but the ground.
SPALL_API spall_status spall_world_bodies(spall_world world, spall_id instance, spall_id** bodies, size_t* count);
/// Of a body, or of an instance.
SPALL_API spall_status spall_world_bonds(spall_world world, spall_id of, spall_id** bonds, size_t* count);
SPALL_API spall_status spall_world_break_bonds(spall_world world, const spall_id* bonds, size_t count);
/// Of a bond or a joint.
SPALL_API spall_status spall_world_load_on(spall_world world, spall_id link, spall_load* load);
SPALL_API spall_status spall_joint_set_motor(spall_world world, spall_id joint, const char* motor);

/// Those that the last step, or your calls before it, may have moved.
SPALL_API spall_status spall_world_moved(spall_world world, spall_id** bodies, size_t* count);
/// Fills an array of yours.
SPALL_API spall_status spall_body_states(spall_world world, const spall_id* bodies, size_t count,
                                         spall_body_state* states);
SPALL_API spall_status spall_body_describe(spall_world world, spall_id body, spall_body_info* info);
/// In its own frame. Ask again after a dent or a hole.
SPALL_API spall_status spall_body_mesh(spall_world world, spall_id body, spall_mesh* mesh);
SPALL_API spall_status spall_body_set_pose(spall_world world, spall_id body, spall_pose pose);
/// Takes a kinematic body to `pose` in the next step, pushing what it meets.
SPALL_API spall_status spall_body_move_to(spall_world world, spall_id body, spall_pose pose);
SPALL_API spall_status spall_body_set_motion(spall_world world, spall_id body, uint32_t motion);
SPALL_API spall_status spall_body_set_filter(spall_world world, spall_id body, uint32_t group, uint32_t mask);
/// Keeps it from turning about the world's axes: 1 is x, 2 is y and 4 is z.
SPALL_API spall_status spall_body_set_locks(spall_world world, spall_id body, uint32_t axes);
/// A number of yours, on a body or an instance. It is saved, and the pieces of a destructible body inherit it.
SPALL_API spall_status spall_world_set_user_data(spall_world world, spall_id id, uint64_t data);
SPALL_API spall_status spall_world_user_data(spall_world world, spall_id id, uint64_t* data);
SPALL_API spall_status spall_body_set_velocity(spall_world world, spall_id body, spall_vec3 velocity,
                                               spall_vec3 angular_velocity);
/// A NULL `point` is the centre of mass. A force or a torque acts during the next step.
SPALL_API spall_status spall_body_apply_impulse(spall_world world, spall_id body, spall_vec3 impulse,
                                                const spall_vec3* point);
SPALL_API spall_status spall_body_apply_force(spall_world world, spall_id body, spall_vec3 force,
                                              const spall_vec3* point);
SPALL_API spall_status spall_body_apply_torque(spall_world world, spall_id body, spall_vec3 torque);
/// An impulse that also damages a destructible body.
SPALL_API spall_status spall_body_apply_impact(spall_world world, spall_id body, spall_vec3 impulse, spall_vec3 point);

// ---- Events ----

enum {
    SPALL_EVENT_BREAK = 1,         ///< The bond `link` between `a` and `b` broke. `amount` is its force.
    SPALL_EVENT_SPLIT = 2,         ///< Pieces came away, `a` among them. `amount` is their mass.
    SPALL_EVENT_HIT = 4,           ///< `a` met `b` at `speed`. `amount` is the impulse.
    SPALL_EVENT_FRACTURE = 8,      ///< `a` was replaced by its pieces. `amount` is the energy.
    SPALL_EVENT_DENT = 16,         ///< The mesh of `a` changed. `amount` is the energy, and `size` the depth.
    SPALL_EVENT_CRUSH = 32,        ///< `a` was crushed through. `amount` is its mass.
    SPALL_EVENT_HOLE = 64,         ///< The mesh of `a` changed.
    SPALL_EVENT_JOINT_BREAK = 128, ///< The joint `link` broke.
    SPALL_EVENT_REMOVED = 256,     ///< `a` is gone.
    SPALL_EVENT_ADDED = 512,       ///< `a` is new. If it is a piece of a body that broke, `b` is that body.
    SPALL_EVENT_FADING = 1024,     ///< The debris `a` began to fade.
    SPALL_EVENT_FAILED = 2048,     ///< The motion of `a` stopped being finite, and it was put back.
    SPALL_EVENT_ENTER = 4096,      ///< `b` came into the sensor `a`.
    SPALL_EVENT_LEAVE = 8192       ///< `b` left it.
};

/// What does not apply is zero.
typedef struct spall_event {
    uint32_t kind, material;
    spall_id a, b, link;
    spall_vec3 point, normal;
    double size, amount, speed;
} spall_event;

/// Those of the last step whose kinds are in `kinds`, kind by kind. One may name a body that is gone.
SPALL_API spall_status spall_world_events(spall_world world, uint32_t kinds, spall_event** events, size_t* count);

// ---- Queries ----

typedef struct spall_ray {
    spall_vec3 from, direction;
    double max_distance; ///< 0 sets no limit.
    double radius;       ///< Above 0, it sweeps a sphere.
    uint64_t ignore;     ///< The collision groups that it passes through.
} spall_ray;

typedef struct spall_hit {
    spall_id body; ///< Null for a miss.
    spall_vec3 point, normal;
    double distance;
} spall_hit;

/// Fills an array of yours, with a hit for each ray.
SPALL_API spall_status spall_world_raycast(spall_world world, const spall_ray* rays, size_t count, spall_hit* hits);
/// Takes a shape, `position`, `rotation` and `mask`.
SPALL_API spall_status spall_world_overlap(spall_world world, const char* options, spall_id** bodies, size_t* count);

/// Takes a shape and its `rotation`, and moves it along `path`, whose `radius` is 0.
SPALL_API spall_status spall_world_cast(spall_world world, const char* shape, const spall_ray* path, spall_hit* hit);

typedef struct spall_contact {
    spall_id other;
    spall_vec3 point, normal, force; ///< The normal is out of the other body, and the force is on this one.
} spall_contact;
SPALL_API spall_status spall_body_contacts(spall_world world, spall_id body, spall_contact** contacts, size_t* count);

// ---- Characters ----

typedef struct spall_character_state {
    spall_vec3 position, velocity; ///< Of its feet.
    spall_id ground;
    spall_vec3 ground_normal;
    double landing_speed;  ///< Above 0 in the move in which it lands.
    double crushing_force; ///< What squeezes it from opposite sides.
    int64_t on_ground;
} spall_character_state;

/// Adds an upright capsule that walks, and weighs on what it stands on. It takes `position`, `radius`, `height`,
/// `mass`, `step_height`, `max_slope`, `strength`, `group` and `mask`. Releasing the handle leaves its body in the
/// world.
SPALL_API spall_status spall_character_create(spall_world world, const char* options, spall_character* character);
/// Takes up the body that was made with these options, as after `spall_world_resume`.
SPALL_API spall_status spall_character_attach(spall_world world, spall_id body, const char* options,
                                              spall_character* character);
/// To keep beside a snapshot of its world.
SPALL_API spall_status spall_character_copy(spall_character character, spall_character* copy);
SPALL_API spall_status spall_character_body(spall_character character, spall_id* body);
/// Call it once before each step. `jump` is the speed at which it leaves the ground. `state` may be NULL.
SPALL_API spall_status spall_character_move(spall_world world, spall_character character, spall_vec3 velocity,
                                            double jump, spall_character_state* state);

// ---- Snapshots, saves and break logs ----

SPALL_API spall_status spall_world_snapshot(spall_world world, spall_snapshot* snapshot);
SPALL_API spall_status spall_world_restore(spall_world world, spall_snapshot snapshot);
SPALL_API spall_status spall_world_save(spall_world world, uint8_t** bytes, size_t* size);
/// The world must be of the same scene, or both of a scene of settings alone. `exact` may be NULL.
SPALL_API spall_status spall_world_resume(spall_world world, const uint8_t* bytes, size_t size, int32_t* exact);
SPALL_API spall_status spall_world_break_log(spall_world world, uint8_t** bytes, size_t* size);
SPALL_API spall_status spall_world_apply_break_log(spall_world world, const uint8_t* bytes, size_t size);

// ---- True loads for another physics engine ----

/// Pieces that bonds hold together, which your engine moves as one rigid body.
typedef struct spall_island {
    uint32_t id, parent, anchored, reserved;
    double mass;
    spall_vec3 inertia;   ///< Its principal moments.
    spall_pose principal; ///< Its centre of mass and principal axes, in the asset's frame.
    spall_pose pose;      ///< Of the asset's frame.
    spall_vec3 velocity, angular_velocity;
} spall_island;

typedef struct spall_island_motion {
    uint64_t island;
    spall_pose pose; ///< Of the asset's frame.
    spall_vec3 velocity, angular_velocity;
} spall_island_motion;

/// What a contact or a joint exerts on a piece, in world coordinates.
typedef struct spall_piece_force {
    uint64_t piece;
    spall_vec3 force, point, torque;
} spall_piece_force;

typedef struct spall_stress_break {
    uint64_t bond;
    spall_load load;
} spall_stress_break;

typedef struct spall_stress_report {
    uint64_t solves, unconverged_solves, work, waiting;
} spall_stress_report;

/// Takes `position`, `rotation`, `gravity`, `standing_strength`, `budget` and `effort`.
SPALL_API spall_status spall_stress_create(spall_asset asset, const char* options, spall_stress* stress);
/// Call it after each of your engine's steps. `report` may be NULL.
SPALL_API spall_status spall_stress_step(spall_stress stress, const spall_island_motion* motions, size_t motion_count,
                                         const spall_piece_force* forces, size_t force_count,
                                         spall_stress_report* report);
/// Of the last step. Before the first, all islands are added.
SPALL_API spall_status spall_stress_added(spall_stress stress, spall_island** islands, size_t* count);
SPALL_API spall_status spall_stress_removed(spall_stress stress, uint32_t** islands, size_t* count);
SPALL_API spall_status spall_stress_breaks(spall_stress stress, spall_stress_break** breaks, size_t* count);
SPALL_API spall_status spall_stress_islands(spall_stress stress, spall_island** islands, size_t* count);
SPALL_API spall_status spall_island_pieces(spall_stress stress, uint32_t island, uint32_t** pieces, size_t* count);
SPALL_API spall_status spall_stress_load_on(spall_stress stress, uint32_t bond, spall_load* load);
SPALL_API spall_status spall_stress_utilisations(spall_stress stress, float** by_bond, size_t* count);
/// The islands follow these two in the next step.
SPALL_API spall_status spall_stress_break_bonds(spall_stress stress, const uint32_t* bonds, size_t count);
SPALL_API spall_status spall_stress_remove_pieces(spall_stress stress, const uint32_t* pieces, size_t count);
SPALL_API spall_status spall_stress_set_gravity(spall_stress stress, spall_vec3 gravity);
SPALL_API spall_status spall_stress_save(spall_stress stress, uint8_t** bytes, size_t* size);
SPALL_API spall_status spall_stress_resume(spall_stress stress, const uint8_t* bytes, size_t size);

// NOLINTEND(modernize-use-using)
#ifdef __cplusplus
}
#endif
