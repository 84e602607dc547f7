// api_test FIXTURES: spall_c.h from C99, with no framework, so that it also runs in the cross builds.
#include <spall/spall_c.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

static int failures;

static void check(int holds, int line, const char* what) {
    if (holds) return;
    printf("line %d: %s\n  latest error: %s\n", line, what, spall_error());
    ++failures;
}

#define CHECK(condition) check(condition, __LINE__, #condition)
#define OK(call) CHECK((call) == SPALL_OK)
#define REFUSED(call, words) CHECK((call) == SPALL_BAD_INPUT && strstr(spall_error(), words) != NULL)
#define NEAR(value, wanted, tolerance) CHECK(fabs((value) - (wanted)) <= (tolerance))
/// Compiled callers depend on it.
#define SIZE(type, bytes) CHECK(sizeof(type) == (bytes))

static const double g = 9.81;
static const spall_id nothing;

static spall_vec3 vec(double x, double y, double z) { return (spall_vec3){x, y, z}; }
static int same(spall_id a, spall_id b) {
    return a.kind == b.kind && a.index == b.index && a.generation == b.generation;
}

static spall_world world_of(const char* scene) {
    spall_world world;
    OK(spall_world_create(scene, NULL, &world));
    return world;
}

static spall_id body_in(spall_world world, const char* options) {
    spall_id body;
    OK(spall_world_add_body(world, options, 0, &body));
    return body;
}

static void play(spall_world world, int steps) {
    for (int step = 0; step < steps; ++step) OK(spall_world_step(world));
}

static spall_body_state state_of(spall_world world, spall_id body) {
    spall_body_state state;
    OK(spall_body_states(world, &body, 1, &state));
    return state;
}

static uint64_t hash_of(spall_world world) {
    uint64_t hash;
    OK(spall_world_hash(world, &hash));
    return hash;
}

/// From 0 to 1 on each axis. Its top has surface 1.
static spall_mesh_data cube(void) {
    static const float positions[] = {0, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1, 1, 1, 0, 0, 1, 0, 1, 1, 1, 0, 1, 1, 1};
    static const uint32_t indices[] = {0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1,
                                       2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3};
    static const uint32_t surfaces[12] = {[6] = 1, [7] = 1};
    return (spall_mesh_data){
        .vertex_count = 8, .triangle_count = 12, .positions = positions, .indices = indices, .surfaces = surfaces};
}

static spall_mesh cube_mesh(void) {
    const spall_mesh_data data = cube();
    spall_mesh mesh;
    OK(spall_mesh_create(&data, &mesh));
    return mesh;
}

/// Releases it. Adds to `top` the area of surface 1, as seen from above.
static double volume_of(spall_mesh mesh, double* top) {
    spall_mesh_data data;
    double volume = 0;
    OK(spall_mesh_read(mesh, &data));
    for (uint32_t i = 0; i < data.triangle_count; ++i) {
        const float *a = data.positions + 3 * data.indices[3 * i], *b = data.positions + 3 * data.indices[3 * i + 1],
                    *c = data.positions + 3 * data.indices[3 * i + 2];
        const double area = ((b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2])) / 2;
        volume += area * (a[1] + b[1] + c[1]) / 3;
        if (top == NULL) continue;
        if (data.surfaces[i] == 1) *top += area;
        CHECK(data.interior[i] == (data.surfaces[i] == 2));
    }
    OK(spall_release(mesh));
    return volume;
}

static void layouts(void) {
    SIZE(spall_pose, 56), SIZE(spall_id, 16), SIZE(spall_load, 96), SIZE(spall_mesh_data, 8 + 9 * sizeof(void*));
    SIZE(spall_piece, 80), SIZE(spall_bond, 64), SIZE(spall_stats, 56), SIZE(spall_passage, 80);
    SIZE(spall_body_state, 112), SIZE(spall_body_info, 80), SIZE(spall_event, 128), SIZE(spall_ray, 72);
    SIZE(spall_hit, 72), SIZE(spall_island, 208), SIZE(spall_island_motion, 112), SIZE(spall_piece_force, 80);
    SIZE(spall_stress_break, 104), SIZE(spall_stress_report, 32), SIZE(spall_contact, 88),
        SIZE(spall_character_state, 112);
    CHECK(spall_version() == 10000 * SPALL_VERSION_MAJOR + 100 * SPALL_VERSION_MINOR + SPALL_VERSION_PATCH);
}

static void bad_input(void) {
    spall_world world = world_of(NULL), other = world_of(NULL), unmade = 7;
    const spall_id ball = body_in(world, "{\"sphere\": 1}");
    spall_mesh mesh = cube_mesh();
    spall_load load;
    spall_body_state state;
    REFUSED(spall_world_step(0), "never was one");
    REFUSED(spall_world_step(mesh), "of a mesh, not of a world");
    REFUSED(spall_world_create("{\"gravty\": [0, 0, 0]}", NULL, &unmade), "gravity");
    CHECK(unmade == 0);
    REFUSED(spall_world_create("{", NULL, &unmade), "scene:1");
    REFUSED(spall_world_create(NULL, NULL, NULL), "NULL");
    REFUSED(spall_world_find(world, NULL, &(spall_id){0}), "`name` is NULL");
    REFUSED(spall_body_states(world, NULL, 1, &state), "`bodies` is NULL");
    REFUSED(spall_body_set_velocity(world, ball, vec(NAN, 0, 0), vec(0, 0, 0)), "velocity");
    REFUSED(spall_world_load_on(world, ball, &load), "of a body, not of a bond");
    REFUSED(spall_world_resume(world, (const uint8_t*)"rubbish", 7, NULL), "save");
    body_in(other, "{\"sphere\": 1, \"position\": [5, 5, 5]}");
    REFUSED(spall_body_states(other, &ball, 1, &state), "");
    OK(spall_world_remove(world, ball));
    REFUSED(spall_body_states(world, &ball, 1, &state), "");
    for (uint32_t n = 0; n < 500; ++n)
        REFUSED(spall_world_remove(world, (spall_id){n % 9, n * 2654435761U, n / 9, n}), "");

    spall_mesh_data data = cube();
    data.vertex_count = 7;
    REFUSED(spall_mesh_create(&data, &unmade), "uses vertex 7");
    data.triangle_count = UINT32_MAX;
    REFUSED(spall_mesh_create(&data, &unmade), "limit");

    body_in(world, "{\"sphere\": 1, \"fixed\": true, \"mass\": 2}");
    CHECK(strstr(spall_warnings(), "mass: has no effect") != NULL);
    OK(spall_release(world));
    CHECK(spall_warnings()[0] == 0);
    REFUSED(spall_world_step(world), "released");
    REFUSED(spall_release(world), "released");
    OK(spall_release(0) | spall_release(other) | spall_release(mesh));
}

static void bodies_and_queries(void) {
    const spall_world world = world_of("{\"dt\": 0.01}");
    const spall_mesh mesh = cube_mesh();
    const spall_id ball = body_in(world, "{\"sphere\": 0.5, \"mass\": 4, \"position\": [0, 50, 0], \"group\": 2}");
    OK(spall_body_apply_impulse(world, ball, vec(8, 0, 0), NULL));
    OK(spall_body_apply_force(world, ball, vec(0, 0, 400), NULL));
    OK(spall_body_apply_torque(world, ball, vec(0, 40, 0)));
    play(world, 100);
    const spall_body_state state = state_of(world, ball);
    NEAR(state.velocity.x, 2, 1e-4), NEAR(state.velocity.y, -g, 1e-3), NEAR(state.velocity.z, 1, 1e-4);
    NEAR(state.angular_velocity.y, 1, 1e-4), NEAR(state.pose.position.y, 50 - g / 2, 0.05);

    spall_id block, *found;
    spall_body_info info;
    OK(spall_world_add_body(world, "{\"material\": \"concrete\", \"position\": [5, 0, 0]}", mesh, &block));
    OK(spall_body_describe(world, block, &info));
    NEAR(info.mass, 2300, 0.1), NEAR(info.centre.y, 0.5, 1e-5), CHECK(info.material == SPALL_CONCRETE);

    OK(spall_body_set_pose(world, ball, (spall_pose){{0, 3, 0}, {0, 0, 0, 1}}));
    const spall_ray rays[] = {{{0, 10, 0}, {0, -1, 0}, 0, 0, 0},
                              {{0, 10, 0}, {0, -1, 0}, 0, 0, 2},
                              {{0, 10, 0}, {0, -1, 0}, 0, 1, 0},
                              {{0, 10, 0}, {0, -1, 0}, 6, 0, 0}};
    spall_hit hits[4];
    size_t count;
    OK(spall_world_raycast(world, rays, 4, hits));
    CHECK(same(hits[0].body, ball)), CHECK(same(hits[3].body, nothing));
    NEAR(hits[0].distance, 6.5, 1e-4), NEAR(hits[1].distance, 10, 1e-4), NEAR(hits[2].distance, 5.5, 1e-3);
    OK(spall_world_overlap(world, "{\"sphere\": 0.2, \"position\": [5.5, 1, 0.5]}", &found, &count));
    CHECK(count == 1 && same(found[0], block));
    spall_free(found);
    OK(spall_release(world) | spall_release(mesh));
}

static void links(void) {
    const spall_world world = world_of("{\"ground\": false}");
    const spall_id roof = body_in(world, "{\"box\": [1, 1, 1], \"fixed\": true}");
    const spall_id lamp = body_in(world, "{\"box\": [1, 1, 1], \"mass\": 10, \"position\": [0, -1, 0]}");
    const spall_id wheel = body_in(world, "{\"sphere\": 0.5, \"mass\": 3, \"position\": [4, 0, 0]}");
    spall_id bond, hinge;
    spall_load load;
    OK(spall_world_add_bond(world, roof, lamp, "{\"weld\": {\"break_force\": 1000}}", &bond));
    OK(spall_world_add_joint(world, wheel, nothing, "{\"kind\": \"hinge\", \"anchor\": [4, 0, 0]}", &hinge));
    OK(spall_joint_set_motor(world, hinge, "{\"speed\": 2, \"max_force\": 100}"));
    play(world, 30);
    OK(spall_world_load_on(world, bond, &load));
    NEAR(load.force.y, -10 * g, 0.1);
    OK(spall_world_load_on(world, hinge, &load));
    NEAR(load.force.y, 3 * g, 0.1), NEAR(fabs(state_of(world, wheel).angular_velocity.y), 2, 0.01);

    spall_event* events;
    size_t count;
    OK(spall_world_break_bonds(world, &bond, 1));
    play(world, 1);
    OK(spall_world_events(world, SPALL_EVENT_BREAK, &events, &count));
    CHECK(count == 1 && same(events[0].link, bond) && same(events[0].b, lamp));
    NEAR(events[0].point.y, -0.5, 1e-3);
    spall_free(events);
    OK(spall_release(world));
}

static void check_cut_cube(spall_asset asset) {
    spall_piece* pieces;
    size_t count;
    double mass = 0, volume = 0, hulls = 0, top = 0;
    OK(spall_asset_pieces(asset, &pieces, &count));
    CHECK(count == 6);
    for (uint32_t i = 0; i < count; ++i) {
        spall_mesh mesh;
        mass += pieces[i].mass;
        OK(spall_piece_mesh(asset, i, &mesh));
        volume += volume_of(mesh, &top);
        OK(spall_piece_hull(asset, i, 0, &mesh));
        hulls += volume_of(mesh, NULL);
        REFUSED(spall_piece_hull(asset, i, pieces[i].hull_count, &mesh), "no hull");
    }
    NEAR(mass, 1900, 0.01), NEAR(volume, 1, 1e-5), NEAR(hulls, 1, 0.01), NEAR(top, 1, 1e-5);
    spall_free(pieces);
    OK(spall_release(asset));
}

static void assets(const char* fixtures) {
    static uint8_t stored[1 << 16];
    const spall_mesh mesh = cube_mesh();
    spall_asset asset, again;
    uint8_t* bytes;
    size_t size;
    OK(spall_fracture(mesh, "{\"pieces\": 6, \"material\": \"brick\", \"threads\": 2}", &asset));
    OK(spall_asset_pack(asset, &bytes, &size));
    OK(spall_asset_unpack(bytes, size, &again));
    check_cut_cube(again);
    bytes[size / 2] ^= 1;
    REFUSED(spall_asset_unpack(bytes, size, &again), "damaged");
    spall_free(bytes);

    const spall_status saved = spall_asset_save(asset, "api_test.glb");
    if (saved != SPALL_UNAVAILABLE) {
        spall_mesh whole;
        OK(saved);
        OK(spall_asset_load("api_test.glb", &again));
        OK(spall_mesh_load("api_test.glb", &whole));
        NEAR(volume_of(whole, NULL), 1, 1e-5);
        OK(spall_release(again));
        OK(remove("api_test.glb"));
        REFUSED(spall_world_load("missing.json", NULL, &again), "missing.json");
    }
    spall_piece* pieces;
    const uint32_t held[] = {4, 6};
    REFUSED(spall_asset_fix(asset, held, 2, &again), "no piece 6");
    REFUSED(spall_asset_fix_base(asset, (spall_quat){0}, &again), "rotation");
    OK(spall_asset_fix(asset, held, 1, &again));
    OK(spall_asset_pieces(again, &pieces, &size));
    CHECK(pieces[4].fixed && !pieces[3].fixed);
    spall_free(pieces);
    check_cut_cube(again);
    check_cut_cube(asset);

    char path[4096];
    snprintf(path, sizeof path, "%s/cube-v1.cut", fixtures);
    FILE* file = fopen(path, "rb");
    CHECK(file != NULL);
    if (file == NULL) return;
    OK(spall_asset_unpack(stored, fread(stored, 1, sizeof stored, file), &again));
    check_cut_cube(again);
    OK(fclose(file));
    OK(spall_release(mesh));
}

static void fracture_on_impact(void) {
    const spall_world world = world_of(NULL);
    const spall_mesh mesh = cube_mesh();
    spall_id block;
    spall_event* events;
    size_t count, pieces = 0;
    double volume = 0;
    OK(spall_world_add_body(world, "{\"material\": \"glass\", \"destructible\": {\"max_pieces\": 8}}", mesh, &block));
    OK(spall_body_apply_impact(world, block, vec(0, 0, -30000), vec(0.5, 0.5, 1)));
    play(world, 1);
    OK(spall_world_events(world, SPALL_EVENT_ADDED, &events, &count));
    for (size_t i = 0; i < count; ++i) {
        spall_mesh piece;
        if (!same(events[i].b, block)) continue;
        OK(spall_body_mesh(world, events[i].a, &piece));
        volume += volume_of(piece, NULL);
        ++pieces;
    }
    CHECK(pieces > 1), NEAR(volume, 1, 1e-4);
    spall_free(events);
    OK(spall_release(world) | spall_release(mesh));
}

static void scenes_and_saves(void) {
    const char* scene =
        "{\"structures\": [{\"name\": \"wall\", \"kind\": \"brick-wall\", \"length\": 1.5, \"height\": 1}],"
        " \"events\": [{\"step\": 2, \"fire\": {\"from\": [0, 0.6, 1.5]}}]}";
    const spall_world world = world_of(scene), later = world_of(scene);
    spall_world follower;
    spall_snapshot snapshot;
    spall_stats stats, followed;
    uint8_t *save, *log;
    size_t size, count;
    int32_t exact;
    OK(spall_world_create(scene, "{\"follower\": true}", &follower));
    for (int step = 0; step < 5; ++step) {
        play(world, 1), play(follower, 1);
        OK(spall_world_break_log(world, &log, &size));
        if (size > 0) OK(spall_world_apply_break_log(follower, log, size));
        spall_free(log);
    }
    OK(spall_world_stats(world, &stats));
    OK(spall_world_stats(follower, &followed));
    CHECK(stats.steps == 5 && stats.broken_bonds > 0 && followed.broken_bonds == stats.broken_bonds);

    OK(spall_world_snapshot(world, &snapshot));
    OK(spall_world_save(world, &save, &size));
    play(world, 3);
    const uint64_t hash = hash_of(world);
    OK(spall_world_restore(world, snapshot));
    OK(spall_world_resume(later, save, size, &exact));
    CHECK(exact && hash_of(world) != hash);
    play(world, 3), play(later, 3);
    CHECK(hash_of(world) == hash && hash_of(later) == hash);

    spall_id wall, *bonds;
    OK(spall_world_find(world, "wall", &wall));
    OK(spall_world_bonds(world, wall, &bonds, &count));
    CHECK(wall.kind == SPALL_INSTANCE && count >= stats.bonds);
    spall_free(bonds), spall_free(save);
    OK(spall_release(world) | spall_release(later) | spall_release(follower) | spall_release(snapshot));
}

static void hazards(void) {
    const spall_world world = world_of("{\"gravity\": [0, 0, 0], \"ground\": false}");
    const spall_id board = body_in(world, "{\"box\": [1, 1, 0.02], \"material\": \"wood\"}");
    spall_passage* passages;
    size_t count;
    OK(spall_world_shoot(world, "{\"from\": [0, 0, 5]}", &passages, &count));
    CHECK(count == 1 && same(passages[0].through, board) && passages[0].exit_speed < 900);
    NEAR(passages[0].entry.z, 0.01, 1e-4);
    spall_free(passages);
    OK(spall_world_explode(world, "{\"position\": [0, 0, -2]}"));
    CHECK(state_of(world, board).velocity.z > 1);
    OK(spall_world_explode(world, "{\"position\": [500, 0, 0]}"));
    CHECK(strstr(spall_warnings(), "spall_world_explode: has no effect") != NULL);
    OK(spall_release(world));
}

/// A cantilever of 1 m. Its root's moment is w L² / 2 + P L, and it snaps when that passes f b h² / 6.
static void stress(void) {
    const double weight = 2300 * g * 0.2 * 0.1, most = 2.9e6 * 0.2 * 0.1 * 0.1 / 6 - weight / 2;
    spall_asset asset;
    spall_stress solver;
    OK(spall_asset_build("[{\"piece\": {\"box\": [1, 1, 1], \"position\": [-0.5, 0, 0], \"fixed\": true}},"
                         " {\"span\": {\"from\": [0, 0, 0], \"to\": [1, 0, 0], \"width\": 0.2, \"height\": 0.1,"
                         " \"segments\": 4, \"material\": \"concrete\"}}, {\"auto_bond\": {}}]",
                         &asset));
    OK(spall_stress_create(asset, NULL, &solver));
    OK(spall_release(asset));

    spall_piece_force push = {4, {0, -0.98 * most, 0}, {1, 0, 0}, {0, 0, 0}};
    spall_stress_break* breaks;
    spall_island* islands;
    uint8_t* save;
    size_t count, size;
    OK(spall_stress_step(solver, NULL, 0, &push, 1, NULL));
    OK(spall_stress_save(solver, &save, &size));
    OK(spall_stress_breaks(solver, &breaks, &count));
    CHECK(count == 0 && breaks == NULL);
    push.force.y = -1.02 * most;
    OK(spall_stress_step(solver, NULL, 0, &push, 1, NULL));
    OK(spall_stress_breaks(solver, &breaks, &count));
    CHECK(count == 1 && fabs(breaks[0].load.point.x) < 1e-6);
    OK(spall_stress_added(solver, &islands, &count));
    CHECK(count == 2);
    const spall_island fallen = islands[islands[0].anchored];
    const spall_vec3 inertia = fallen.inertia;
    NEAR(fallen.mass, 46, 1e-3), NEAR(fallen.principal.position.x, 0.5, 1e-6);
    NEAR(fmin(inertia.x, fmin(inertia.y, inertia.z)), 46 * (0.04 + 0.01) / 12, 1e-4);
    spall_free(breaks), spall_free(islands);

    push.piece = (uint64_t)1 << 32;
    REFUSED(spall_stress_step(solver, NULL, 0, &push, 1, NULL), "no piece");
    OK(spall_stress_resume(solver, save, size));
    OK(spall_stress_islands(solver, &islands, &count));
    CHECK(count == 1);
    spall_free(islands), spall_free(save);
    OK(spall_release(solver));
}

static void game_calls(void) {
    const spall_world world = world_of(NULL);
    const spall_id crate = body_in(world, "{\"box\": [1, 1, 1], \"mass\": 50, \"position\": [0, 0.5, 0]}");
    const spall_id lift = body_in(world, "{\"box\": [1, 1, 1], \"fixed\": true, \"position\": [5, 2, 0]}");
    spall_id* moved;
    spall_contact* contacts;
    spall_hit hit;
    size_t count;
    uint64_t data;
    play(world, 60);
    OK(spall_body_contacts(world, crate, &contacts, &count));
    CHECK(count == 1 && fabs(contacts[0].force.y - 50 * g) < 5);
    spall_free(contacts);
    OK(spall_world_cast(world, "{\"box\": [1, 2, 1]}", &(spall_ray){{0.8, 5, 0}, {0, -1, 0}, 0, 0, 0}, &hit));
    CHECK(same(hit.body, crate)), NEAR(hit.distance, 3, 0.005);

    REFUSED(spall_body_set_motion(world, lift, 3), "motion");
    OK(spall_body_set_motion(world, lift, SPALL_KINEMATIC));
    OK(spall_body_move_to(world, lift, (spall_pose){{5, 2.1, 0}, {0, 0, 0, 1}}));
    play(world, 1);
    OK(spall_world_moved(world, &moved, &count));
    CHECK(count == 1 && same(moved[0], lift)), NEAR(state_of(world, lift).pose.position.y, 2.1, 1e-5);
    spall_free(moved);

    OK(spall_world_set_user_data(world, crate, UINT64_MAX - 1));
    OK(spall_world_user_data(world, crate, &data));
    CHECK(data == UINT64_MAX - 1);
    OK(spall_body_set_filter(world, crate, 1, 0));
    OK(spall_body_set_locks(world, crate, 1));
    OK(spall_body_apply_torque(world, crate, vec(500, 500, 0)));
    play(world, 30);
    const spall_body_state fallen = state_of(world, crate);
    CHECK(fallen.pose.position.y < -0.5), NEAR(fallen.angular_velocity.x, 0, 1e-4),
        NEAR(fallen.angular_velocity.y, 1, 0.01);
    OK(spall_release(world));
}

static void characters(void) {
    const spall_world world = world_of(NULL);
    const spall_id step = body_in(world, "{\"box\": [4, 0.2, 4], \"fixed\": true, \"position\": [3, 0.1, 0]}");
    const spall_id gate =
        body_in(world, "{\"box\": [0.2, 2, 2], \"fixed\": true, \"sensor\": true, \"position\": [1, 1, 0]}");
    spall_character walker, copy, attached;
    spall_character_state state, again;
    spall_snapshot snapshot;
    spall_id body;
    uint32_t crossed = 0;
    REFUSED(spall_character_create(world, "{\"mass\": -1}", &walker), "mass");
    OK(spall_character_create(world, "{\"mass\": 70}", &walker));
    OK(spall_character_body(walker, &body));
    for (int i = 0; i < 90; ++i) {
        spall_event* events;
        size_t count;
        OK(spall_character_move(world, walker, vec(2, 0, 0), 0, &state));
        play(world, 1);
        OK(spall_world_events(world, SPALL_EVENT_ENTER | SPALL_EVENT_LEAVE, &events, &count));
        if (count == 1 && same(events[0].a, gate) && same(events[0].b, body)) crossed += events[0].kind;
        spall_free(events);
    }
    CHECK(crossed == SPALL_EVENT_ENTER + SPALL_EVENT_LEAVE && state.on_ground && same(state.ground, step));
    NEAR(state.position.x, 3, 0.15), NEAR(state.position.y, 0.2, 0.02);

    OK(spall_world_snapshot(world, &snapshot));
    OK(spall_character_copy(walker, &copy));
    OK(spall_character_move(world, walker, vec(0, 0, 1), 4, &state));
    OK(spall_world_restore(world, snapshot));
    OK(spall_character_move(world, copy, vec(0, 0, 1), 4, &again));
    CHECK(state.position.z == again.position.z && again.velocity.y > 3.5);
    OK(spall_character_attach(world, body, "{\"mass\": 70}", &attached));
    OK(spall_world_remove(world, body));
    REFUSED(spall_character_move(world, attached, vec(0, 0, 0), 0, NULL), "");
    OK(spall_release(world) | spall_release(walker) | spall_release(copy) | spall_release(attached) |
       spall_release(snapshot));
}

int main(int argc, char** argv) {
    if (argc != 2) return 2;
    layouts();
    bad_input();
    bodies_and_queries();
    links();
    assets(argv[1]);
    fracture_on_impact();
    scenes_and_saves();
    hazards();
    stress();
    game_calls();
    characters();
    printf("%d checks of the C library failed\n", failures);
    return failures > 0;
}
