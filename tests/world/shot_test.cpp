// Hitscan rounds, small fast bodies, and the holes that they cut.
#include "support/worlds.h"

#include "core/lists.h"
#include "core/random.h"
#include "geometry/carve.h"
#include "geometry/shape_mesh.h"

#include <spall/destructible.h>
#include <spall/shot.h>

namespace spall::test {
namespace {

class Shots : public OnEachBackend {};
SPALL_ON_EACH_BACKEND(Shots);

TEST_P(Shots, StopInSteelAtTheDepthOfTheClosedForm) {
    World world = make_world(empty_space);
    const BodyId block = add_box(world, {0, 0, -0.5}, {1, 1, 1}, materials::steel, Motion::fixed);
    const ShotResult shot =
        must(world.shoot({.from = {0, 0, 3}, .velocity = {0, 0, -800}, .mass = 0.04, .calibre = 0.0127}));
    const double strength = 2.0 / 3 * 250e6 * (1 + std::log(2 * 200e9 / (3 * 250e6))), inertia = 23.0 / 216 * 7850;
    const double depth = 0.04 / (2 * pi / 4 * 0.0127 * 0.0127 * inertia) * std::log(1 + inertia * 800 * 800 / strength);
    ASSERT_EQ(shot.passages.size(), 1U);
    EXPECT_EQ(shot.passages[0].body, block);
    EXPECT_TRUE(near(shot.passages[0].entry, {}, 1e-6));
    EXPECT_TRUE(near(shot.passages[0].exit, {0, 0, -depth}, 1e-6));
    EXPECT_EQ(shot.velocity, Vec3{});
}

TEST_P(Shots, GoThroughOneThingAfterAnotherAndKeepMomentum) {
    World world = make_world(empty_space);
    add_box(world, {0, 0, 0}, {1, 1, 0.05}, materials::wood);
    must(world.add(block_grid({3, 3, 1}, {0.3, 0.3, 0.03}, materials::concrete), {.position = {-0.4, -0.4, -2}}));
    const BodyId bottle = must(world.add_destructible(
        {.shape = Box{{0.06, 0.2, 0.01}}, .position = {0.01, 0.03, -4}, .material = materials::glass},
        {.max_pieces = 8}));
    const ShotDef def{.from = {0.02, 0.05, 3}};
    const ShotResult shot = must(world.shoot(def));
    ASSERT_EQ(shot.passages.size(), 3U);
    EXPECT_EQ(shot.passages[1].entry_speed, shot.passages[0].exit_speed);
    EXPECT_NEAR(shot.passages[1].entry.z - shot.passages[1].exit.z, 0.03, 1e-6);
    EXPECT_FALSE(world.contains(bottle));
    const Vec3 lost = (def.velocity - shot.velocity) * def.mass;
    EXPECT_TRUE(near(Totals(world).momentum, lost, 1e-4 * length(lost)));
    EXPECT_TRUE(near(Totals(world).angular_momentum, cross(def.from, lost), 1e-3 * length(lost)));
}

TEST_P(Shots, LeaveAPaneInItsFrameWithAHoleAndCracks) {
    World world = make_world();
    const BodyId pane = must(world.add_destructible(
        {.shape = Box{{1, 1, 0.006}}, .position = {0, 1, 0}, .material = materials::glass, .motion = Motion::fixed},
        {}));
    const ShotDef def{.from = {0, 1, 3}, .velocity = {0, 0, -360}, .mass = 0.008, .calibre = 0.009};
    EXPECT_LT(must(world.shoot(def)).velocity.z, -0.6 * 360);
    run(world, 1);
    ASSERT_EQ(world.events().holes.size(), 1U);
    const Mesh& mesh = *must(world.info(pane)).mesh;
    EXPECT_TRUE(crossings(mesh, {0, 0, 1}, {0, 0, -1}).empty());
    EXPECT_EQ(crossings(mesh, {0.3, 0.1, 1}, {0, 0, -1}).size(), 2U);
    EXPECT_GT(crossings(mesh, {-1, 0.04, 0}, {1, 0, 0}).size(), 6U);
    EXPECT_TRUE(must(world.shoot(def)).passages.empty());
}

TEST_P(Shots, ChewThroughAWall) {
    World world = make_world();
    must(world.add(block_grid({2, 3, 1}, {1, 1, 0.25}, materials::concrete, true)));
    Random random(4);
    int rounds = 1;
    for (; rounds < 200; ++rounds) {
        if (must(world.shoot({.from = random.in_box({0.98, 1.48, 5}, {1.02, 1.52, 5})})).velocity != Vec3{}) break;
        if (rounds % 8 == 0) run(world, 1);
    }
    EXPECT_GT(rounds, 2);
    EXPECT_LT(rounds, 100);
    EXPECT_EQ(world.stats().broken_bonds, 0U);
}

TEST_P(Shots, TakeTheMassOfTheirHolesAndLetRaysThrough) {
    World world = make_world(empty_space);
    const Box slab{{0.2, 0.2, 0.03}};
    const BodyId plate = must(world.add_body({.shape = slab, .material = materials::concrete}));
    const BodyId wall = add_box(world, {0, 0, -2}, {1, 1, 1}, materials::steel, Motion::fixed);
    const Ray along{.from = {0.02, 0.01, 1}, .direction = {0, 0, -1}};
    const Ray beside{.from = {0.08, 0.01, 1}, .direction = {0, 0, -1}};
    EXPECT_EQ(world.raycast(along)->body, plate);
    must(world.shoot({.from = along.from}));
    const BodyInfo info = must(world.info(plate));
    EXPECT_LT(info.mass.mass, 0.995 * 2300 * 0.2 * 0.2 * 0.03);
    EXPECT_NEAR(info.mass.mass, 2300 * enclosed_volume(*info.mesh), 1e-4);
    const double before = velocity_of(world, plate).x;
    must(world.apply_impulse(plate, {info.mass.mass, 0, 0}));
    EXPECT_NEAR(velocity_of(world, plate).x - before, 1, 1e-4);
    EXPECT_EQ(world.raycast(along)->body, wall);
    EXPECT_LT(world.raycast(along)->point.z, -1.51) << "the floor of the hole in the steel";
    EXPECT_EQ(world.raycast(std::array{along, beside})[0]->body, wall);
    EXPECT_EQ(world.raycast(beside)->body, plate);
    EXPECT_EQ(world.sphere_sweep(along, 0.02)->body, plate);
}

/// Whether a ball of 3 cm that is tossed along -z at `place` comes out behind a wall at z = 0.
bool lets_ball_through(World& world, Vec3 place) {
    const BodyId ball = must(world.fire(
        {.from = place + Vec3{0, 0, 0.3}, .velocity = {0, 0, -6}, .radius = 0.015, .material = materials::wood}));
    run(world, 8);
    const bool is_through = position_of(world, ball).z < -0.3;
    must(world.remove(ball));
    return is_through;
}

TEST_P(Shots, OfALargeCalibreLeaveAHoleThatBodiesPassThrough) {
    World world = make_world(empty_space), resumed = make_world();
    const BodyId plate = add_box(world, {}, {1, 1, 0.02}, materials::steel, Motion::fixed);
    const Snapshot whole = must(world.snapshot());
    EXPECT_FALSE(lets_ball_through(world, {}));
    must(world.shoot({.from = {0, 0, 3}, .mass = 2, .calibre = 0.05}));
    must(resumed.resume(must(world.save())));
    for (World* each : {&world, &resumed}) {
        EXPECT_TRUE(lets_ball_through(*each, {}));
        EXPECT_FALSE(lets_ball_through(*each, {0.06, 0, 0}));
        const Ray along{.from = {0, 0, 1}, .direction = {0, 0, -1}};
        EXPECT_FALSE(each->sphere_sweep(along, 0.02));
        EXPECT_EQ(each->sphere_sweep(along, 0.04)->body, plate);
        EXPECT_TRUE(must(each->overlap(Sphere{0.02}, {})).empty());
        EXPECT_EQ(must(each->shoot({.from = along.from, .mass = 10, .calibre = 0.12})).passages.size(), 1U);
    }
    must(world.restore(whole));
    EXPECT_FALSE(lets_ball_through(world, {}));
}

TEST_P(Shots, SideBySideMakeAHoleThatBodiesPassThrough) {
    for (const auto& [material, thickness] : {std::pair(materials::concrete, 0.1), {materials::wood, 0.02}}) {
        World world = make_world(empty_space), follower = cpu_world({.gravity = {}, .ground = false, .follower = true});
        // The hole is where four bonded pieces meet.
        for (World* each : {&world, &follower})
            must(each->add(block_grid({2, 3, 1}, {1, 1, thickness}, material, true),
                           {.position = {-1, -2, -thickness}}));
        Random random(4);
        for (int round = 0; round < 200; ++round) {
            must(world.shoot(
                {.from = random.in_box({-0.03, -0.03, 5}, {0.03, 0.03, 5}), .mass = 0.025, .calibre = 0.0127}));
            if (round % 50 != 49) continue;
            run(world, 1);
            must(follower.apply_break_log(world.break_log()));
        }
        for (World* each : {&world, &follower}) {
            EXPECT_TRUE(lets_ball_through(*each, {})) << thickness;
            EXPECT_FALSE(lets_ball_through(*each, {0.1, 0, 0}));
        }
        EXPECT_EQ(world.stats().broken_bonds, 0U);
    }
}

TEST_P(Shots, DropWhatRestedWhereTheirHoleIs) {
    World world = make_world();
    add_box(world, {0, 1, 0}, {1, 0.01, 1}, materials::steel, Motion::fixed);
    const BodyId over = add_box(world, {0.03, 1.015, 0}, {0.02, 0.02, 0.02}),
                 beside = add_box(world, {0.2, 1.015, 0}, {0.02, 0.02, 0.02});
    run(world, 40);
    must(world.shoot({.from = {0, 0.5, 0}, .velocity = {0, 900, 0}, .mass = 10, .calibre = 0.12}));
    run(world, 20);
    EXPECT_LT(position_of(world, over).y, 0.8);
    EXPECT_NEAR(position_of(world, beside).y, 1.015, 1e-3);
}

TEST_P(Shots, AsBodiesGoThroughGlassAndStopInConcrete) {
    for (const double dt : {1.0 / 30, 1.0 / 240}) {
        World world = make_world({.gravity = {}, .dt = dt, .ground = false});
        const BodyId pane =
            must(world.add_destructible({.shape = Box{{1, 1, 0.006}}, .material = materials::glass}, {}));
        const BodyId wall = must(world.add_destructible(
            {.shape = Box{{3, 2.5, 0.2}}, .position = {0, 0, -60}, .material = materials::concrete}, {}));
        const BodyId ball = must(world.fire({.from = {0, 0.1, 3}, .velocity = {0, 0, -360}, .radius = 0.006}));
        const Totals before(world);
        run_for(world, 0.1);
        EXPECT_LT(velocity_of(world, ball).z, -0.6 * 360);
        EXPECT_GT(velocity_of(world, ball).z, -0.95 * 360);
        run_for(world, 0.2);
        EXPECT_NEAR(position_of(world, ball).z, -59.9, 0.02);
        EXPECT_TRUE(must(world.info(pane)).has_holes && must(world.info(wall)).has_holes);
        EXPECT_TRUE(near(Totals(world).momentum, before.momentum, 1e-3 * length(before.momentum)));
    }
}

TEST(Shot, DoesTheSameHoweverAWallIsCut) {
    Random random(7);
    for (int trial = 0; trial < 6; ++trial) {
        const ShotDef def{.from = random.in_box({0.2, 0.2, 0.3}, {0.4, 0.4, 0.3}),
                          .velocity = random.in_box({-250, -250, -900}, {250, 250, -300})};
        std::vector<std::pair<ShotResult, double>> outcomes;
        for (const int cuts : {1, 3, 8}) {
            World world = cpu_world(empty_space);
            const Vector3<int> counts{cuts, cuts, (cuts + 1) / 2};
            must(world.add(block_grid(counts, {0.6 / cuts, 0.6 / cuts, 0.06 / counts.z}, materials::concrete)));
            outcomes.emplace_back(must(world.shoot(def)), 0.6 * 0.6 * 0.06);
            auto& [shot, lost] = outcomes.back();
            for (const BodyId body : world.bodies()) {
                const BodyInfo info = must(world.info(body));
                lost -= enclosed_volume(info.mesh ? *info.mesh : shape_mesh(*info.shape));
            }
            EXPECT_TRUE(near(shot.velocity, outcomes[0].first.velocity, 2));
            EXPECT_TRUE(near(shot.passages.back().exit, outcomes[0].first.passages.back().exit, 1e-4));
            EXPECT_NEAR(lost, outcomes[0].second, 0.3 * outcomes[0].second);
            EXPECT_GT(lost, 1e-6);
        }
    }
}

TEST(Shot, LeavesAClosedMeshThatOnlyShrinks) {
    Random random(11);
    for (const Shape& shape : {Shape(Box{{0.2, 0.2, 0.1}}), Shape(Sphere{0.1}), Shape(Box{{0.3, 0.3, 0.005}})}) {
        World world = cpu_world(empty_space);
        const BodyId body = must(world.add_body(
            {.shape = shape, .rotation = random.rotation(), .material = materials::brick, .motion = Motion::fixed}));
        double volume = enclosed_volume(shape_mesh(shape));
        for (int round = 0; round < 25; ++round) {
            const Vec3 direction = random.direction();
            if (must(world.shoot({.from = random.direction() * 0.03 - direction, .velocity = direction * 700.0}))
                    .passages.empty())
                continue;
            const Mesh& mesh = *must(world.info(body)).mesh;
            Vec3 area;
            for (const Triangle& triangle : mesh.triangles) {
                const auto [a, b, c] = triangle.corners;
                area += cross(mesh.positions[b] - mesh.positions[a], mesh.positions[c] - mesh.positions[a]) / 2.0;
            }
            EXPECT_LT(length(area), 1e-6) << round;
            EXPECT_LT(enclosed_volume(mesh), volume + 1e-8) << round;
            volume = enclosed_volume(mesh);
        }
    }
}

TEST(Shot, BreaksASmallTileAndHolesALargeOneWhetherCutBeforehandOrNot) {
    for (const double width : {0.1, 0.6}) {
        World world = cpu_world(empty_space);
        must(world.add(block_grid({3, 3, 1}, {width / 3, width / 3, 0.008}, materials::ceramic)));
        const BodyId whole = must(world.add_destructible(
            {.shape = Box{{width, width, 0.008}}, .position = {5, 0, 0}, .material = materials::ceramic},
            {.max_pieces = 9}));
        for (const Vec3 from : {Vec3{width / 2, width / 2, 1}, {5, 0, 1}}) must(world.shoot({.from = from}));
        run(world, 2);
        EXPECT_EQ(world.contains(whole), width > 0.1);
        EXPECT_EQ(world.stats().broken_bonds == 0, width > 0.1);
    }
}

TEST(Shot, GrindsASmallPieceAwayAndNeverGivesAChipItsOwnSpeed) {
    World world = cpu_world(empty_space);
    must(world.add(block_grid({19, 19, 1}, {0.012, 0.012, 0.012}, materials::concrete)));
    const BodyId chip = add_box(world, {0.054, 0.054, -1}, {0.008, 0.008, 0.008}, {});
    const ShotResult shot = must(world.shoot({.from = {0.054, 0.054, 1}}));
    EXPECT_LT(world.stats().bodies, 362U);
    EXPECT_NEAR(velocity_of(world, chip).z, shot.velocity.z, 1e-6);
    EXPECT_TRUE(near(Totals(world).momentum + shot.velocity * 0.004, {0, 0, -3.6}, 1e-6));
}

TEST(Shot, HasItsHolesSavedRewoundAndSentToAFollower) {
    const auto fill = [](World& world) {
        must(world.add(block_grid({2, 2, 1}, {1, 1, 0.02}, materials::brick, true)));
        must(world.add_destructible({.shape = Box{{1, 1, 0.01}},
                                     .position = {1, 1.5, -1},
                                     .material = materials::glass,
                                     .motion = Motion::fixed},
                                    {}));
        add_box(world, {1, 1.5, -2}, {1, 1, 0.1}, materials::wood, Motion::fixed);
    };
    const auto triangles = [](const World& world) {
        return mapped(world.bodies(), [&](BodyId body) {
            const BodyInfo info = must(world.info(body));
            return info.has_holes ? info.mesh->triangles.size() : 0;
        });
    };
    World server, resumed, follower = cpu_world({.follower = true});
    fill(server);
    fill(follower);
    const Snapshot whole = must(server.snapshot());
    const ShotDef def{.from = {1.005, 1.5, 3}};
    must(server.shoot(def));
    must(follower.shoot({.from = {0.5, 0.5, 3}}));
    run(server, 1);
    EXPECT_EQ(std::ranges::count(triangles(server), 0U), 2);
    must(follower.apply_break_log(server.break_log()));
    EXPECT_EQ(triangles(follower), triangles(server));
    must(resumed.resume(must(server.save())));
    EXPECT_EQ(triangles(resumed), triangles(server));
    EXPECT_TRUE(must(resumed.shoot(def)).passages.empty());
    must(server.restore(whole));
    EXPECT_EQ(must(server.shoot(def)).passages.size(), 3U);
}

} // namespace
} // namespace spall::test
