// Vehicles driving, and meeting the rest of the world.
#include "vehicle/garage.h"

#include <spall/builder.h>
#include <spall/destructible.h>
#include <spall/shot.h>
#include <spall/structures.h>

#include <hwy/targets.h>

namespace spall::test {
namespace {

TEST(Driving, ItAcceleratesTurnsByItsWheelbaseAndBrakesWithinItsGrip) {
    World world;
    const VehicleId car = add_sedan(world, {});
    must(world.drive(car, {.throttle = 0.5}));
    run_for(world, 2);
    // Half of 2 x 1,100 N·m on tyres of 0.32 m, less what rolling takes.
    const VehicleState going = must(world.state(car));
    EXPECT_NEAR(going.velocity.z, 2 * (1100 / 0.32 / going.mass - 0.012 * g), 0.2);

    must(world.drive(car, {.steering = 0.25}));
    run_for(world, 1.5);
    const VehicleState turning = must(world.state(car));
    EXPECT_NEAR(length(turning.velocity) / -turning.angular_velocity.y, 2.72 / std::tan(0.25 * 0.6), 1.5);

    const VehicleId fast = add_sedan(world, {100, 0, 0}, {0, 0, 20});
    must(world.drive(fast, {.brake = 1}));
    run_for(world, 6);
    const VehicleState stopped = must(world.state(fast));
    EXPECT_TRUE(stopped.asleep);
    EXPECT_NEAR(20 * 20 / (2 * g * stopped.position.z), 0.82, 0.12);
    EXPECT_TRUE(is_undamaged(world, fast));
}

TEST(SlowDriving, ParkedOnASlopeForTenMinutesItNeitherCreepsNorWears) {
    World world = cpu_world({.gravity = {1, -9.6, 1.7}, .sleep = false});
    const VehicleId car = add_sedan(world, {});
    must(world.drive(car, {.brake = 1}));
    run_for(world, 5);
    const Vec3 parked = must(world.state(car)).position;
    run_for(world, 600);
    std::printf("moved %.2f mm\n", 1000 * length(must(world.state(car)).position - parked));
    EXPECT_TRUE(near(must(world.state(car)).position, parked, 0.005));
    EXPECT_TRUE(is_undamaged(world, car));
}

TEST(SlowDriving, TenMinutesOfHardDrivingDoNoDamage) {
    World world;
    const VehicleId car = add_sedan(world, {});
    double distance = 0;
    for (int second = 0; second < 600; ++second) {
        const bool brakes = second % 20 >= 16;
        must(world.drive(
            car,
            {.throttle = brakes ? 0.0 : 1.0, .brake = brakes ? 1.0 : 0.0, .steering = 0.15 * std::sin(0.7 * second)}));
        run_for(world, 1);
        distance += length(must(world.state(car)).velocity);
    }
    EXPECT_GT(distance, 8000);
    EXPECT_TRUE(is_undamaged(world, car));
}

TEST(Driving, ItSleepsWhenParkedAndWakesWhenShot) {
    World world;
    const VehicleId car = must(world.add_vehicle({.model = pickup()}));
    run_for(world, 3);
    ASSERT_TRUE(must(world.state(car)).asleep);
    EXPECT_TRUE(near(must(world.state(car)).position, {}, 0.02));
    const BodyId ball = must(world.fire({.from = {6, 0.85, 0.5}, .velocity = {-55, 0, 0}}));
    run(world, 15);
    EXPECT_GT(position_of(world, ball).x, 0);
    EXPECT_FALSE(is_undamaged(world, car));
}

TEST(Contact, AStruckBoxTakesTheMomentumThatTheCarLoses) {
    World world = cpu_world(empty_space);
    VehicleDesign design = must(built_in_vehicle("sedan"));
    design.drag_area = 0;
    const VehicleId car = must(world.add_vehicle(
        {.model = must(make_vehicle_model(design)), .position = {0, 0, -3.5}, .velocity = {0, 0, 8}}));
    const BodyId box = add_box(world, {0.2, 0.5, 0}, {0.7, 0.7, 0.7});
    const double momentum = 8 * must(world.state(car)).mass;
    run(world, 25);
    const VehicleState state = must(world.state(car));
    EXPECT_GT(velocity_of(world, box).z, 4);
    const double glass = Totals(world).mass + state.mass - momentum / 8 - must(world.info(box)).mass.mass;
    EXPECT_TRUE(near(state.velocity * state.mass + Totals(world).momentum, {0, 0, momentum}, 2 + 8 * glass));
}

TEST(Contact, ALoadRestsOnTheRoofAndPressesTheSprings) {
    World world;
    const VehicleId car = add_sedan(world, {});
    must(world.drive(car, {.brake = 1}));
    const BodyId load = add_box(world, {0, 1.6, -0.35}, {0.6, 0.25, 0.6});
    run_for(world, 4);
    EXPECT_NEAR(position_of(world, load).y - must(world.state(car)).position.y, 1.41 + 0.03 + 0.125, 0.02);
    EXPECT_TRUE(near(velocity_of(world, load), {}, 0.03));
    // Four springs of 35 kN/m on average, each on a tyre of 250 kN/m.
    EXPECT_NEAR(must(world.state(car)).position.y, -216 * g * (1 / 35e3 + 1 / 250e3) / 4, 0.006);
}

TEST(Contact, AThinPostBetweenThePointsStopsTheCarAndLetsItBackAway) {
    World world;
    add_box(world, {0.19, 1, 0}, {0.08, 2, 0.08}, materials::steel, Motion::fixed);
    const VehicleId car = add_sedan(world, {0, 0, -2.6}, {0, 0, 11});
    run_for(world, 1);
    EXPECT_LT(must(world.state(car)).position.z, -1.3);
    EXPECT_GT(must(world.state(car)).crush, 0.1);
    must(world.drive(car, {.throttle = -1}));
    run_for(world, 2);
    EXPECT_LT(must(world.state(car)).position.z, -4);
}

TEST(Contact, TwoCarsHeadOnCrushEachOtherAsAWallWould) {
    World world;
    const VehicleId first = add_sedan(world, {0, 0, -2.6}, {0, 0, 15.6});
    const VehicleId second = must(world.add_vehicle(
        {.model = sedan(), .position = {0, 0, 2.6}, .rotation = {0, 1, 0, 0}, .velocity = {0, 0, -15.6}}));
    run(world, 30);
    for (const VehicleId car : {first, second}) EXPECT_NEAR(must(world.state(car)).crush, 0.48, 0.15);
    EXPECT_LT(must(world.state(first)).position.z, -1.4);
    EXPECT_GT(must(world.state(second)).position.z, 1.4);
}

TEST(Contact, ItDrivesUpARampOfTriangles) {
    World world;
    must(
        world.add_body({.shape = TriangleMesh{{{-3, 0, 0}, {3, 0, 0}, {3, 3, 30}, {-3, 3, 30}}, {{0, 2, 1}, {0, 3, 2}}},
                        .motion = Motion::fixed}));
    const VehicleId car = add_sedan(world, {0, 0, -3}, {0, 0, 8});
    run_for(world, 2);
    const Vec3 position = must(world.state(car)).position;
    EXPECT_GT(position.z, 9);
    EXPECT_NEAR(position.y, position.z / 10, 0.03);
    EXPECT_TRUE(is_undamaged(world, car));
}

TEST(Contact, AGateSwingsAsideUnlessItsHingeIsLocked) {
    for (const double swing : {2.0, 0.001}) {
        World world;
        const BodyId gate = add_box(world, {0, 0.7, 0}, {3, 1, 0.1}, materials::wood);
        must(world.add_joint(
            {.a = gate, .anchor = {1.5, 0.7, 0}, .law = {.kind = JointKind::hinge, .lower = -swing, .upper = swing}}));
        const VehicleId car = add_sedan(world, {0, 0, -2.6}, {0, 0, 4});
        run_for(world, 1.5);
        EXPECT_EQ(must(world.state(car)).position.z > 0, swing > 1);
    }
}

TEST(Contact, ItBreaksAPaneOfGlassAndABlastThrowsIt) {
    World world;
    const BodyId pane = must(world.add_destructible(
        {.shape = Box{{3, 2, 0.01}}, .position = {0, 1, 0}, .material = materials::glass, .motion = Motion::fixed},
        {.max_pieces = 20}));
    const VehicleId car = add_sedan(world, {0, 0, -2.6}, {0, 0, 10});
    run(world, 12);
    EXPECT_FALSE(world.contains(pane));
    EXPECT_GT(must(world.state(car)).velocity.z, 8);
    must(world.explode({.position = must(world.state(car)).position + Vec3{2, 0.6, 0}, .impulse = 30000}));
    EXPECT_LT(must(world.state(car)).velocity.x, -1);
}

TEST(Contact, RoundsGoThroughItAndShatterItsWindowsAndAChargeRocksIt) {
    World world;
    const VehicleId car = add_sedan(world, {}, {});
    const ShotResult low = must(world.shoot({.from = {5, 0.6, 0.1}, .velocity = {-900, 0, 0}}));
    ASSERT_GE(low.passages.size(), 2U);
    EXPECT_EQ(low.passages[0].vehicle, car);
    EXPECT_GT(low.velocity.x, -890);
    run(world, 1);
    EXPECT_EQ(world.stats().bodies, 0U);
    must(world.shoot({.from = {5, 1.15, 0.1}, .velocity = {-900, 0, 0}}));
    run(world, 1);
    EXPECT_EQ(world.events().vehicles.size(), 2U);
    EXPECT_GT(world.stats().bodies, 0U);

    must(world.explode({.position = {20, 0, 0}, .tnt = 200}));
    run(world, 1);
    EXPECT_NEAR(must(world.state(car)).velocity.x, 0, 0.05);
    run(world, 1);
    EXPECT_LT(must(world.state(car)).velocity.x, -1);
}

TEST(SlowContact, ItGoesThroughABrickWallAndIsDentedByIt) {
    ScenePlayer player = must(ScenePlayer::create(must(built_in_scene("car-through-wall"))));
    const auto state_after = [&](int steps) {
        for (int step = 0; step < steps; ++step) must(player.step());
        return must(player.world().state(player.find("car")->vehicle));
    };
    EXPECT_NEAR(state_after(40).velocity.z, 10, 7);
    const VehicleState state = state_after(60);
    EXPECT_GT(state.position.z, 2.5);
    EXPECT_GT(state.crush, 0.05);
    EXPECT_GT(player.world().stats().broken_bonds, 100U);
}

TEST(SlowContact, ShovingAWallOverSlowlyFlingsNoBricks) {
    for (const double speed : {1.8, 2.0, 3.3, 4.5}) {
        World world;
        must(world.add(must(brick_wall({.length = 4, .height = 1.5}))));
        const VehicleId car = add_sedan(world, {0, 0, -2.5}, {0, 0, speed});
        const auto energy = [&] {
            const VehicleState state = must(world.state(car));
            const Totals bricks(world);
            return state.energy + state.mass * g * state.centre.y + bricks.kinetic_energy + bricks.potential_energy;
        };
        const double start = energy();
        for (int step = 0; step < 40; ++step) {
            must(world.step());
            ASSERT_LT(energy(), start + 100) << speed << " m/s, step " << step;
        }
        // Mortar is stronger under a bump than under a steady load, and bears the slower ones.
        EXPECT_EQ(world.stats().broken_bonds > 0, speed > 3) << speed << " m/s";
    }
}

TEST(SlowContact, ItKnocksOutABarnPost) {
    World world;
    const Asset asset = must(barn());
    const std::vector<BodyId> pieces = must(world.bodies(must(world.add(asset))));
    std::vector<std::pair<BodyId, Vec3>> post;
    for (const std::uint32_t piece : pieces_named(asset, "post/south-1"))
        post.emplace_back(pieces[piece], position_of(world, pieces[piece]));
    const VehicleId car = add_sedan(world, {post[0].second.x + 0.4, 0, 5.8}, {0, 0, -14});
    run(world, 20);
    double furthest = 0;
    for (const auto& [body, before] : post) furthest = std::max(furthest, before.z - position_of(world, body).z);
    EXPECT_GT(furthest, 0.4);
    EXPECT_FALSE(is_undamaged(world, car));
}

/// Two cars, a wall and a loose block.
World pile_up(int threads = 1) {
    World world = cpu_world({.threads = threads});
    add_barrier(world, 1);
    add_box(world, {-2, 0.3, 0}, {0.6, 0.6, 0.6});
    add_sedan(world, {-1.3, 0, -2.6}, {0, 0, 22});
    must(world.drive(must(world.add_vehicle({.model = pickup(), .position = {20, 0, 0}})),
                     {.throttle = 1, .steering = 1}));
    return world;
}

TEST(VehicleState, ACrashGoesOnBitForBitFromASnapshotOrASave) {
    World world = pile_up();
    run(world, 5);
    const Snapshot snapshot = must(world.snapshot());
    const std::vector<std::uint8_t> save = must(world.save());
    run(world, 40);
    const std::uint64_t hash = world.state_hash();
    EXPECT_GT(world.stats().bodies, 2U);

    World resumed;
    EXPECT_EQ(must(resumed.resume(save)), Continuation::exact);
    must(world.restore(snapshot));
    for (World* again : {&world, &resumed}) {
        EXPECT_NE(again->state_hash(), hash);
        run(*again, 40);
        EXPECT_EQ(again->state_hash(), hash);
    }
}

TEST(VehicleState, IsTheSameAtEachLaneWidthAndThreadCount) {
    std::set<std::uint64_t> hashes;
    int threads = 1;
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        hwy::SetSupportedTargetsForTest(target);
        World world = pile_up(threads++ % 3 + 1);
        run(world, 12);
        hashes.insert(world.state_hash());
    }
    hwy::SetSupportedTargetsForTest(0);
    EXPECT_EQ(hashes.size(), 1U);
}

TEST(VehicleState, BadCallsAreRefused) {
    World world;
    EXPECT_TRUE(refused(world.add_vehicle({}), "no model"));
    EXPECT_TRUE(refused(world.add_vehicle({.model = sedan(), .velocity = {NAN, 0, 0}}), "velocity"));
    const VehicleId car = add_sedan(world, {});
    EXPECT_TRUE(refused(world.drive(car, {.throttle = 2}), "throttle"));
    must(world.remove(car));
    EXPECT_TRUE(refused(world.skins(car), "stale"));
    EXPECT_TRUE(refused(world.drive(car, {}), "stale"));
}

TEST(VehicleQueries, RaysAndCastsThatAskForThemHitBodyworkAndTyres) {
    World world;
    const VehicleId car = add_sedan(world, {5, 0, 0});
    Ray down{{5, 9, 0}, {0, -1, 0}};
    EXPECT_EQ(world.raycast(down)->body, world.ground());
    down.vehicles = true;
    const double roof = range_of(must(world.points(car)), [](Vec3 point) { return point.y; }).second;
    const auto hit = world.raycast(down);
    EXPECT_EQ(std::pair(hit->vehicle, hit->body), std::pair(car, BodyId{}));
    EXPECT_NEAR(hit->point.y, roof, 0.08);
    EXPECT_EQ(world.raycast(std::vector{down})[0]->distance, hit->distance);
    EXPECT_NEAR(must(world.cast({Box{{3, 1, 6}}, {}, down}))->distance, 8.5 - roof, 1e-3);
    const VehicleDesign::Wheel wheel = must(built_in_vehicle("sedan")).wheels[0];
    EXPECT_EQ(world.raycast({{9, 0.05, wheel.position.z}, {-1, 0, 0}, unlimited, ~0U, true})->vehicle, car);
    down.mask = ~CollisionFilter::vehicles;
    EXPECT_EQ(world.raycast(down)->body, world.ground());
}

TEST(VehicleQueries, TwoCarsReportTheirClosingSpeed) {
    World world;
    const VehicleId first = add_sedan(world, {0, 0, -5}, {0, 0, 8}), second = add_sedan(world, {}, {0, 0, 3});
    while (world.events().vehicle_hits.empty() && world.stats().steps < 30) run(world, 1);
    const VehicleHitEvent hit = world.events().vehicle_hits.at(0);
    EXPECT_EQ(std::pair(hit.vehicle, hit.other), std::pair(first, second));
    EXPECT_NEAR(hit.speed, 5, 0.3);
    EXPECT_LT(hit.normal.z, -0.9);
}

class VehicleBackends : public OnEachBackend {};
TEST_P(VehicleBackends, ACarThatHitsACrateSharesItsMomentumAndReportsTheImpulse) {
    World world = make_world();
    const Material slippery{.friction = 0};
    const BodyId crate =
        must(world.add_body(weighing(300, {.shape = Box{}, .position = {0, 0.5, 3}, .material = slippery})));
    const VehicleId car = add_sedan(world, {}, {0, 0, 6});
    double impulse = 0, fastest = 0;
    for (int step = 0; step < 20; ++step) {
        run(world, 1);
        for (const VehicleHitEvent& hit : world.events().vehicle_hits) {
            EXPECT_EQ(std::pair(hit.vehicle, hit.body), std::pair(car, crate));
            EXPECT_LT(hit.normal.z, -0.9);
            impulse += hit.impulse;
            fastest = std::max(fastest, hit.speed);
        }
    }
    const VehicleState state = must(world.state(car));
    const double taken = 300 * velocity_of(world, crate).z;
    EXPECT_GT(taken, 300 * 4.5);
    EXPECT_NEAR(state.mass * state.velocity.z + taken, state.mass * 6, state.mass * 0.3);
    // While they close, it is the impulse that gives them one velocity.
    EXPECT_NEAR(impulse, 6 / (1 / state.mass + 1.0 / 300), 0.15 * impulse);
    EXPECT_NEAR(fastest, 6, 0.3);
}

TEST_P(VehicleBackends, ACarBreaksThroughAWallAsOnTheCpuAndAddsNoEnergy) {
    const auto speed_after_wall = [](World world) {
        must(world.add(must(brick_wall({.length = 2.5, .height = 1}))));
        const VehicleId car = add_sedan(world, {0, 0, -2.5}, {0, 0, 12});
        const auto energy = [&] { return must(world.state(car)).energy + Totals(world).kinetic_energy; };
        const double start = energy();
        for (int step = 0; step < 12; ++step) {
            run(world, 1);
            EXPECT_LT(energy(), start + 1000) << step;
        }
        EXPECT_GT(world.stats().broken_bonds, 10U);
        return must(world.state(car)).velocity.z;
    };
    const double speed = speed_after_wall(make_world());
    EXPECT_GT(speed, 3);
    EXPECT_NEAR(speed, speed_after_wall(World()), 1);
}
SPALL_ON_EACH_BACKEND(VehicleBackends);

} // namespace
} // namespace spall::test
