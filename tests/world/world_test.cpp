// Ids, input checks, frames, time, events and queries.
#include "support/worlds.h"

#include "core/random.h"

namespace spall::test {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

TEST(WorldInput, BadSettingsAreRefused) {
    EXPECT_TRUE(refused(World::create({.gravity = {0, nan, 0}}), "gravity"));
    EXPECT_TRUE(refused(World::create({.dt = 0}), "dt"));
    EXPECT_TRUE(refused(World::create({.ground_material = {.friction = -1}}), "friction"));
    EXPECT_TRUE(refused(World::create({.effort = nan}), "effort"));
    EXPECT_TRUE(refused(World::create({.max_projectiles = 0}), "max_projectiles"));
    EXPECT_TRUE(refused(World::create({.debris = {.lifetime = -1}}), "lifetime"));
    EXPECT_TRUE(refused(World::create({.threads = -1}), "threads"));
    World world;
    EXPECT_TRUE(refused(world.update(nan), "elapsed"));
    EXPECT_TRUE(refused(world.update(1e9), "elapsed"));
    EXPECT_TRUE(refused(world.update(1, 0), "max_steps"));
    EXPECT_TRUE(refused(world.set_gravity({unlimited, 0, 0}), "not finite"));
    EXPECT_TRUE(refused(world.restore({}), "empty"));
}

TEST(WorldInput, ABadBodyIsNamedAndItsBatchAddsNothing) {
    const std::vector<std::pair<BodyDef, std::string>> faults{
        {{.shape = Box{{1, 0, 1}}}, "box"},
        {{.shape = Sphere{nan}}, "sphere"},
        {{.shape = Hull{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}}}}, "hull"},
        {{.shape = Compound{}}, "compound"},
        {{.shape = Compound{{{Box{}, {}}, {Box{}, {{0, 1e9, 0}}}}}}, "wide"},
        {{.shape = Compound{{{Box{}, {{0, 1e9, 0}}}}}, .motion = Motion::fixed}, "centre"},
        {{.shape = Plane{}}, "fixed"},
        {{.shape = TriangleMesh{{{0, 0, 0}}, {{0, 1, 2}}}, .motion = Motion::fixed}, "mesh"},
        {{.position = {nan, 0, 0}}, "position"},
        {{.position = {1e30, 0, 0}}, "past the limit"},
        {{.rotation = {0, 0, 0, 0}}, "unit quaternion"},
        {{.rotation = {nan, 0, 0, 1}}, "unit quaternion"},
        {{.velocity = {0, unlimited, 0}}, "velocity"},
        {{.velocity = {1, 0, 0}, .motion = Motion::fixed}, "kinematic"},
        {{.material = {.density = 0}}, "density"},
        {{.material = {.restitution = 2}}, "restitution"},
        {{.material = {.tensile_strength = nan}}, "tensile_strength"},
        {{.linear_damping = -1}, "linear_damping"},
        {{.mass = MassProperties{.mass = 1}}, "inertia"},
    };
    World world;
    const std::uint64_t hash = world.state_hash();
    for (const auto& [def, cause] : faults) {
        const auto added = world.add_bodies(std::array{BodyDef{}, def});
        EXPECT_TRUE(refused(added, cause));
        EXPECT_TRUE(refused(added, "body 1"));
    }
    EXPECT_EQ(world.state_hash(), hash);
    run(world, 1);
    EXPECT_TRUE(world.events().added.empty());
}

TEST(WorldInput, BadBondsJointsAndPushesAreRefused) {
    World world;
    const BodyId a = add_box(world, {0, 0.5, 0});
    const BodyId b = add_box(world, {0, 1.5, 0});
    const BodyId apart = add_box(world, {5, 0.5, 0}, {1, 1, 1}, {}, Motion::fixed);
    EXPECT_TRUE(refused(world.add_bond({a, a}), "two different"));
    EXPECT_TRUE(refused(world.add_bond({a, {}}), "null"));
    EXPECT_TRUE(
        refused(world.add_bonds(std::array{BondDef{a, b}, BondDef{a, apart}}), "bond 1: the two bodies share no"));
    EXPECT_TRUE(refused(world.add_bond({a, b, Patch{}}), "area"));
    EXPECT_TRUE(refused(world.add_bond({.a = a, .b = b, .weld = Weld{.break_force = -1}}), "break_force"));
    EXPECT_EQ(world.stats().bonds, 0U);

    EXPECT_TRUE(refused(world.add_joint({.a = apart}), "dynamic"));
    EXPECT_TRUE(refused(world.add_joint({.a = a, .axis = {}, .law = {JointKind::hinge}}), "axis"));
    EXPECT_TRUE(refused(world.add_joint({.a = a, .law = {JointKind::hinge, 1, -1}}), "limits"));
    EXPECT_TRUE(refused(world.add_joint({.a = a, .law = {.kind = JointKind::spring, .stiffness = nan}}), "stiffness"));
    EXPECT_TRUE(refused(world.set_motor(must(world.add_joint({.a = a})), {1, 1}), "hinge"));

    EXPECT_TRUE(refused(world.apply_force(a, {nan, 0, 0}), "force"));
    EXPECT_TRUE(refused(world.apply_impulse(apart, {1, 0, 0}), "dynamic"));
    EXPECT_TRUE(refused(world.set_velocity(apart, {1, 0, 0}), "kinematic"));
    EXPECT_TRUE(refused(world.set_pose(a, {{}, {0, 0, 0, 2}}), "rotation"));
    EXPECT_TRUE(refused(world.fire({.radius = 0}), "projectile"));
    EXPECT_TRUE(refused(world.explode({.radius = -1}), "radius"));
}

TEST(WorldIds, GoStaleAndStayStaleWhenTheSlotIsReused) {
    World world;
    const BodyId old = add_box(world, {0, 0.5, 0});
    const BondId bond = must(world.add_bond({old, world.ground()}));
    const JointId joint = must(world.add_joint({.a = old}));
    must(world.remove(old));
    const BodyId fresh = add_box(world, {0, 0.5, 0});
    EXPECT_EQ(fresh.index, old.index);
    EXPECT_TRUE(refused(world.state(old), "stale"));
    EXPECT_TRUE(refused(world.state(bond), "stale"));
    EXPECT_TRUE(refused(world.state(joint), "stale"));
    EXPECT_TRUE(refused(world.remove(std::array{fresh, old}), "stale"));
    EXPECT_TRUE(refused(world.info(BodyId{1000000, 1}), "stale"));
    EXPECT_TRUE(refused(world.remove(InstanceId{}), "null"));
    EXPECT_EQ(world.bodies(), std::vector{fresh});
    must(world.remove(std::array{fresh, fresh}));
    EXPECT_EQ(world.stats().bodies, 0U);
}

TEST(WorldIds, HoldInACopyAndAreRefusedByAWorldThatNeverGaveThemOut) {
    World world, copy, other;
    const BodyId removed = add_box(world, {0, 0.5, 0});
    must(world.remove(removed));
    const BodyId box = add_box(world, {0, 0.5, 0});
    must(copy.resume(must(world.save())));
    EXPECT_TRUE(copy.contains(box));
    EXPECT_TRUE(refused(copy.state(removed), "it was removed"));
    EXPECT_TRUE(refused(other.state(box), "another world"));
    ASSERT_EQ(add_box(other, {0, 0.5, 0}).index, box.index);
    EXPECT_TRUE(refused(other.state(box), "another world"));
}

TEST(WorldIds, AreRefusedByAWorldThatHasAnotherObjectInTheirSlot) {
    struct Filled {
        World world;
        BodyId body;
        BondId bond;
        JointId joint;
        InstanceId instance;

        explicit Filled(double x)
            : body(add_box(world, {x, 0.5, 0})), bond(must(world.add_bond({body, world.ground()}))),
              joint(must(world.add_joint({.a = body}))),
              instance(must(world.add({{materials::stone}, {{.shape = Box{}}}}, {.position = {x, 5, 0}}))) {}
        int known_to(const World& other) const {
            return int{other.contains(body)} + int{other.contains(bond)} + int{other.contains(joint)} +
                   int{other.contains(instance)};
        }
    };
    Filled first(0), twin(0), other(0.001);
    ASSERT_EQ(other.body, first.body);
    EXPECT_EQ(first.known_to(twin.world), 4);
    EXPECT_EQ(first.known_to(other.world), 0);
    EXPECT_TRUE(refused(other.world.remove(first.body), "another world"));
    EXPECT_TRUE(other.world.contains(BodyId{first.body.index, first.body.generation}));

    World resumed = must(World::create({.follower = true})), restored;
    must(resumed.resume(must(first.world.save())));
    must(restored.restore(must(first.world.snapshot())));
    for (const World* copy : {&resumed, &restored}) {
        EXPECT_EQ(first.known_to(*copy), 4);
        EXPECT_EQ(other.known_to(*copy), 0);
        EXPECT_FALSE(other.world.contains(must(copy->bodies(first.instance)).front()));
    }
}

TEST(WorldDebris, AMarkedBodyAgesAndGoes) {
    World world = must(World::create({.debris = {.lifetime = 3.0 / 60}}));
    const BodyId kept = add_box(world, {0, 0.5, 0}), marked = add_box(world, {5, 0.5, 0});
    EXPECT_TRUE(refused(world.mark_debris(world.ground()), "dynamic"));
    for (std::uint64_t age = 0; age < 3; ++age) {
        must(world.mark_debris(marked));
        ASSERT_EQ(world.debris().size(), 1U);
        EXPECT_EQ(world.debris()[0].age, age);
        must(world.step());
    }
    EXPECT_EQ(world.bodies(), std::vector{kept});
    EXPECT_TRUE(world.debris().empty());
}

TEST(WorldBodies, EqualShapesAndMaterialsAreStoredOnce) {
    World world;
    const BodyInfo first = must(world.info(add_box(world, {})));
    const BodyInfo other = must(world.info(add_box(world, {0, 5, 0}, {1, 1, 1}, materials::wood)));
    const BodyInfo twin = must(world.info(add_box(world, {0, 9, 0})));
    EXPECT_EQ(first.shape, other.shape);
    EXPECT_EQ(first.material, twin.material);
    EXPECT_DOUBLE_EQ(other.mass.mass, 420);
}

TEST(WorldBodies, PosesAreOfTheUsersFrameAndMotionIsAboutTheCentreOfMass) {
    World world = cpu_world(empty_space);
    const Compound offset{{{Sphere{0.5}, {{2, 0, 0}}}}};
    const BodyId body = must(world.add_body({.shape = offset, .position = {0, 1, 0}, .angular_velocity = {0, pi, 0}}));
    EXPECT_TRUE(near(position_of(world, body), {0, 1, 0}, 1e-12));
    run(world, 60);
    EXPECT_TRUE(near(position_of(world, body), {4, 1, 0}, 0.02));
    must(world.set_pose(body, {{7, 0, 0}, rotation_about({0, 0, 1}, pi / 2)}));
    EXPECT_TRUE(near(position_of(world, body), {7, 0, 0}, 1e-6));
    EXPECT_NEAR(world.raycast({.from = {7, 9, 0}, .direction = {0, -1, 0}}).value().point.y, 2.5, 1e-5);
}

TEST(WorldBodies, TheOldestProjectileGoes) {
    World world = cpu_world({.max_projectiles = 2});
    std::vector<BodyId> balls;
    for (int i = 0; i < 4; ++i) {
        balls.push_back(must(world.fire({.from = {double(i), 1, 0}})));
        if (i == 1) must(world.remove(balls[1]));
    }
    EXPECT_FALSE(world.contains(balls[0]));
    EXPECT_TRUE(world.contains(balls[2]) && world.contains(balls[3]));
}

TEST(WorldBonds, AutoBondFindsEachSharedFaceOnce) {
    World world;
    const std::array boxes{add_box(world, {0, 0.5, 0}), add_box(world, {1, 0.5, 0}), add_box(world, {0.5, 1.5, 0}),
                           add_box(world, {2, 0.5, 1})};
    EXPECT_EQ(must(world.auto_bond(boxes)).size(), 3U);
    EXPECT_TRUE(must(world.auto_bond(boxes)).empty());
    EXPECT_EQ(must(world.bonds(boxes[2])).size(), 2U);
}

TEST(WorldTime, UpdateTakesWholeStepsAndInterpolatesTheRest) {
    World world = cpu_world({.gravity = {}, .dt = 0.1, .ground = false});
    const BodyId box = must(world.add_body({.velocity = {1, 0, 0}}));
    EXPECT_EQ(must(world.update(0.25)), 2);
    EXPECT_NEAR(must(world.interpolated_pose(box)).position.x, 0.15, 1e-6);
    EXPECT_EQ(must(world.update(0.03)), 0);
    EXPECT_NEAR(must(world.interpolated_pose(box)).position.x, 0.18, 1e-6);
    EXPECT_EQ(must(world.update(0.02)), 1);
    EXPECT_NEAR(must(world.interpolated_pose(box)).position.x, 0.2, 1e-6);
    must(world.set_pose(box, {{9, 0, 0}}));
    EXPECT_NEAR(must(world.interpolated_pose(box)).position.x, 9, 1e-6);
}

TEST(WorldTime, UpdateDropsTheTimeOfStepsPastItsCap) {
    World world = cpu_world({.dt = 0.1});
    EXPECT_EQ(must(world.update(2.05, 4)), 4);
    EXPECT_EQ(must(world.update(0.04, 4)), 0);
    EXPECT_EQ(must(world.update(0.01, 4)), 1);
    EXPECT_EQ(world.stats().steps, 5U);
}

TEST(WorldTime, UpdateDropsTimePastOneSecondByDefault) {
    for (const int rate : {10, 60, 1000}) {
        World world = cpu_world({.dt = 1.0 / rate});
        EXPECT_EQ(must(world.update(0.5)), rate / 2);
        EXPECT_EQ(must(world.update(1.0)), rate);
        EXPECT_EQ(must(world.update(10)), rate);
        EXPECT_EQ(must(world.update(0)), 0);
    }
}

TEST(WorldTime, TheDefaultCapKeepsTheRemainderOfEarlierUpdates) {
    World world = cpu_world({.dt = 0.03});
    EXPECT_EQ(must(world.update(1.0)), 33);
    EXPECT_EQ(must(world.update(10)), 33);
    EXPECT_EQ(must(world.update(1.0)), 34);
}

TEST(WorldTime, MaxStepsCanRaiseTheCapPastOneSecond) {
    World world = cpu_world({.dt = 0.1});
    EXPECT_EQ(must(world.update(10, 25)), 25);
    EXPECT_EQ(must(world.update(10, std::numeric_limits<int>::max())), 100);
}

TEST(WorldEvents, AreCompleteBeforeTheyAreAskedFor) {
    World world = cpu_world(empty_space);
    const Events& events = world.events();
    const InstanceId pair = must(world.add(block_grid({2, 1, 1}, {1, 1, 1}, materials::wood), {.position = {0, 7, 0}}));
    const BondId bond = must(world.bonds(pair)).at(0);
    const Vec3 point = must(world.state(bond)).load.point;
    must(world.break_bond(bond));
    run(world, 1);
    EXPECT_TRUE(near(events.breaks.at(0).point, point, 1e-6));
    EXPECT_NEAR(events.splits.at(0).size, 1, 1e-6);
}

TEST(WorldEvents, CallsBetweenStepsAreReportedByTheNextStepAlone) {
    World world = cpu_world(empty_space);
    const InstanceId chain = must(world.add(block_grid({7, 1, 1}, {1, 1, 1}, materials::wood)));
    const auto pieces = must(world.bodies(chain));
    const BondId bond = must(world.bonds(chain))[1];
    must(world.break_bonds(std::array{bond, bond}));
    must(world.break_bond(bond));
    must(world.remove(pieces[5]));
    EXPECT_EQ(must(world.update(0)), 0);
    EXPECT_TRUE(world.events().added.empty());
    run(world, 1);
    const Events& events = world.events();
    EXPECT_EQ(events.added, pieces);
    EXPECT_EQ(events.removed, std::vector{pieces[5]});
    ASSERT_EQ(events.breaks.size(), 1U);
    EXPECT_TRUE(near(events.breaks[0].point, {2, 0.5, 0.5}, 1e-6));
    EXPECT_TRUE(near(events.breaks[0].normal, {1, 0, 0}, 1e-6));
    EXPECT_EQ(events.breaks[0].material, MaterialKind::wood);
    ASSERT_EQ(events.splits.size(), 2U);
    EXPECT_EQ(events.splits[0].pieces, 2U);
    EXPECT_EQ(events.splits[1].body, pieces[6]);
    EXPECT_EQ(world.stats().broken_bonds, 1U);
    run(world, 1);
    EXPECT_TRUE(world.events().breaks.empty() && world.events().added.empty());
}

TEST(WorldEvents, OneWorldsBreaksCanBeAppliedToAnother) {
    const Asset wall = block_grid({6, 6, 1}, {0.3, 0.2, 0.1}, materials::mortar, true);
    World server;
    World client;
    const InstanceId id = must(server.add(wall));
    must(client.add(wall, {.breaks_under_load = false}));
    for (World* world : {&server, &client}) must(world->fire({.from = {0.9, 0.7, 2}}));
    for (int step = 0; step < 20; ++step) {
        run(server, 1);
        run(client, 1);
        for (const BreakEvent& event : server.events().breaks) must(client.break_bond(event.bond));
    }
    EXPECT_GT(server.stats().broken_bonds, 0U);
    for (const BondId bond : must(server.bonds(id))) {
        EXPECT_EQ(must(client.state(bond)).broken, must(server.state(bond)).broken);
    }
}

TEST(WorldQueries, RaysSweepsAndOverlapsRespectRangeAndMask) {
    World world;
    const BodyId box = must(world.add_body({.position = {0, 2, 0}, .filter = {.group = 2}}));
    const Ray down{.from = {0, 5, 0}, .direction = {0, -3, 0}};
    const RayHit hit = world.raycast(down).value();
    EXPECT_EQ(hit.body, box);
    EXPECT_NEAR(hit.distance, 2.5, 1e-6);
    EXPECT_TRUE(near(hit.normal, {0, 1, 0}, 1e-6));
    EXPECT_EQ(world.raycast({down.from, down.direction, unlimited, ~2U}).value().body, world.ground());
    EXPECT_FALSE(world.raycast({down.from, down.direction, 2.4}));
    EXPECT_FALSE(world.raycast({down.from, {}}));
    EXPECT_FALSE(world.raycast({{nan, 0, 0}, down.direction}));
    EXPECT_NEAR(world.sphere_sweep({{0.8, 5, 0}, down.direction}, 0.5).value().distance, 2.1, 1e-3);
    EXPECT_EQ(must(world.overlap(Sphere{1.1}, {{0, 1, 0}})), (std::vector{world.ground(), box}));
    EXPECT_EQ(must(world.overlap(Sphere{1.1}, {{0, 1, 0}}, 2)), std::vector{box});
    EXPECT_TRUE(must(world.overlap(Sphere{0.5}, {{0.9, 2.9, 0}})).empty());
    EXPECT_FALSE(world.overlap(Sphere{-1}, {}));
}

TEST(WorldQueries, BatchedRaysMatchClosedFormsAsSpheresComeMoveAndGo) {
    World world = cpu_world({.gravity = {}, .ground = false, .threads = 2});
    Random random(7);
    const Vec3 corner{4, 4, 4};
    for (int round = 0; round < 12; ++round) {
        for (int i = 0; i < (round == 0 ? 40 : 3); ++i) {
            const Vec3 velocity = i % 8 == 0 ? random.direction() * 20.0 : Vec3{};
            must(world.add_body({.shape = Sphere{0.5},
                                 .position = random.in_box(-corner, corner),
                                 .velocity = velocity,
                                 .filter = {.mask = 0}}));
        }
        must(world.remove(world.bodies()[random.below(30)]));
        must(world.set_pose(world.bodies()[random.below(30)], {random.in_box(-corner, corner)}));
        run(world, 1 + round % 3);
        std::vector<Ray> rays(130);
        for (Ray& ray : rays) {
            ray.from = random.direction() * 30.0;
            ray.direction = normalized(random.in_box(-corner, corner) - ray.from);
        }
        const auto hits = world.raycast(rays);
        std::vector<Vec3> centres;
        for (const BodyId body : world.bodies()) centres.push_back(position_of(world, body));
        for (std::size_t i = 0; i < rays.size(); ++i) {
            double nearest = 1000;
            for (const Vec3& centre : centres) {
                const double along = dot(centre - rays[i].from, rays[i].direction);
                const double inside = 0.25 - length_squared(centre - rays[i].from) + along * along;
                if (inside > 0 && along > 0) nearest = std::min(nearest, along - std::sqrt(inside));
            }
            ASSERT_NEAR(hits[i] ? hits[i]->distance : 1000, nearest, 1e-3);
        }
    }
}

} // namespace
} // namespace spall::test
