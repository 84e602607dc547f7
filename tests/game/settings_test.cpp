// Locks, setters, user data and the lists that a game draws from.
#include "support/worlds.h"

#include <spall/destructible.h>

#include <map>

namespace spall::test {
namespace {

class BodySettings : public OnEachBackend {};
SPALL_ON_EACH_BACKEND(BodySettings);

TEST_P(BodySettings, ALockedBodyTurnsAboutItsFreeAxisAsIfOnAnAxle) {
    World world = make_world(empty_space);
    const Quat tilt = rotation_about({1, 2, 3}, 0.7);
    const BodyId body =
        must(world.add_body({.shape = Box{{1, 2, 0.5}}, .rotation = tilt, .locks = {.x = true, .z = true}}));
    const Vec3 axle = inverse(tilt) * Vec3{0, 1, 0};
    const double inertia = dot(axle, must(world.info(body)).mass.inertia * axle);
    for (int step = 0; step < 20; ++step) {
        must(world.apply_torque(body, Vec3{5, 6, -7} * inertia));
        run(world, 1);
    }
    EXPECT_TRUE(near(spin_of(world, body), {0, 2, 0}, 1e-3));
    EXPECT_TRUE(near(pose_of(world, body).rotation * axle, {0, 1, 0}, 1e-5));
    must(world.set_locks(body, {true, true, true}));
    must(world.apply_impulse(body, {0, 0, 900}, Vec3{1, 1, 0}));
    run(world, 1);
    EXPECT_EQ(spin_of(world, body), Vec3{});
    EXPECT_TRUE(refused(world.add_bond({body, add_box(world, {})}), "locks"));
}

TEST_P(BodySettings, ALockedBodyBalancesOnACornerAndHangsLevelFromJoints) {
    World world = make_world();
    const Quat tilt = rotation_about({1, 0, 2}, 0.4);
    std::vector<BodyId> bodies;
    for (const double x : {0.0, 4.0, 8.0})
        bodies.push_back(must(
            world.add_body({.shape = Box{}, .position = {x, 1, 0}, .rotation = tilt, .locks = {true, true, true}})));
    must(world.add_joint({.a = bodies[1], .anchor = {4.5, 1.5, 0}, .law = {.kind = JointKind::ball}}));
    must(world.add_joint(
        {.a = bodies[2], .anchor = {8.5, 1.5, 0}, .axis = {0, 0, 1}, .law = {.kind = JointKind::hinge}}));
    run(world, 30);
    for (const BodyId body : bodies)
        EXPECT_TRUE(near(pose_of(world, body).rotation * Vec3{0, 1, 0}, tilt * Vec3{0, 1, 0}, 1e-5));
    EXPECT_LT(position_of(world, bodies[0]).y, 0.8);
    EXPECT_TRUE(near(position_of(world, bodies[1]), {4, 1, 0}, 0.005));
    EXPECT_TRUE(near(position_of(world, bodies[2]), {8, 1, 0}, 0.005));
}

TEST_P(BodySettings, ANewFilterDropsWhatSleptOnABody) {
    World world = make_world();
    const BodyId shelf = add_box(world, {0, 1, 0}, {2, 0.2, 2}, {}, Motion::fixed), box = add_box(world, {0, 1.6, 0});
    const Material* material = must(world.info(shelf)).material;
    run(world, 40);
    ASSERT_TRUE(must(world.state(box)).asleep);
    must(world.set_filter(shelf, {4, 4}));
    run(world, 40);
    EXPECT_NEAR(position_of(world, box).y, 0.5, 0.01);
    EXPECT_EQ(must(world.info(shelf)).filter, (CollisionFilter{4, 4}));
    EXPECT_EQ(must(world.info(shelf)).material, material);
}

TEST_P(BodySettings, AStructureFallsWholeOnceItsAnchorIsDynamicAndStopsWhenItIsFixed) {
    World world = make_world({.ground = false});
    const auto bodies = must(world.bodies(must(world.add(block_grid({1, 3, 1}, {1, 1, 1}, materials::steel, true)))));
    run(world, 2);
    must(world.set_motion_type(bodies[0], Motion::dynamic));
    run(world, 6);
    for (const BodyId body : bodies) EXPECT_NEAR(velocity_of(world, body).y, -g / 10, 1e-3);
    must(world.set_velocity(bodies[0], {}));
    must(world.set_motion_type(bodies[1], Motion::fixed));
    const Vec3 before = position_of(world, bodies[0]);
    run(world, 20);
    EXPECT_TRUE(near(position_of(world, bodies[0]), before, 1e-3));
    EXPECT_NEAR(length(must(world.state(must(world.bonds(bodies[0]))[0])).load.force), materials::steel.density * g,
                800);
    World later = make_world();
    EXPECT_EQ(must(later.resume(must(world.save()))) == Continuation::exact, GetParam() == "cpu");
    EXPECT_EQ(must(later.info(bodies[1])).motion, Motion::fixed);
}

TEST(MotionType, WhatCannotChangeIsRefused) {
    World world;
    const BodyId box = add_box(world, {0, 2, 0});
    must(world.add_joint({.a = box, .anchor = {0, 2, 0}}));
    EXPECT_TRUE(refused(world.set_motion_type(box, Motion::kinematic), "joint"));
    EXPECT_TRUE(refused(world.set_motion_type(world.ground(), Motion::dynamic), "fixed body"));
    EXPECT_TRUE(refused(world.set_kinematic_target(box, {}), "kinematic"));
    EXPECT_TRUE(refused(world.put_to_sleep(world.ground()), "dynamic"));
}

TEST_P(BodySettings, AKinematicBodyReachesItsTargetAndStops) {
    World world = make_world(empty_space);
    const BodyId body = must(world.add_body({.shape = Compound{{{Box{}, {{1, 0, 0}}}}}, .motion = Motion::kinematic}));
    const Pose target{{0.2, 0.1, 0}, rotation_about({0, 1, 1}, 0.3)};
    must(world.set_kinematic_target(body, target));
    for (int step = 0; step < 3; ++step) {
        run(world, 1);
        EXPECT_TRUE(near(pose_of(world, body) * Vec3{1, 2, 3}, target * Vec3{1, 2, 3}, 1e-4));
    }
}

TEST_P(BodySettings, WhatIsPutToSleepHangsUntilItIsWokenOrLosesItsSupport) {
    World world = make_world();
    const auto pair = must(
        world.bodies(must(world.add(block_grid({2, 1, 1}, {1, 1, 1}, materials::steel), {.position = {5, 5, 0}}))));
    const BodyId shelf = add_box(world, {0, 1, 0}, {1, 2, 1}, {}, Motion::fixed), box = add_box(world, {0, 2.5, 0});
    must(world.put_to_sleep(pair[0]));
    must(world.put_to_sleep(box));
    run(world, 5);
    EXPECT_TRUE(must(world.state(pair[1])).asleep);
    EXPECT_TRUE(must(world.state(box)).asleep);
    EXPECT_NEAR(position_of(world, pair[1]).y, 5.5, 1e-6);
    must(world.wake(pair[1]));
    must(world.remove(shelf));
    run(world, 6);
    for (const BodyId body : {pair[0], box}) EXPECT_NEAR(velocity_of(world, body).y, -g / 10, 1e-3);
}

TEST(UserData, ShardsInheritItAndItOutlastsRemovalRebuildingAndSaves) {
    World world = cpu_world(empty_space), later;
    const InstanceId wall =
        must(world.add(block_grid({2, 1, 1}, {1, 1, 1}, {}), {.position = {5, 0, 0}, .user_data = 7}));
    const BodyId pane = must(world.add_destructible(
        {.shape = Box{{1, 1, 0.01}}, .material = materials::glass, .user_data = UINT64_MAX}, {.max_pieces = 4}));
    must(world.apply_impact(pane, {0, 0, 200}, {}));
    run(world, 1);
    EXPECT_EQ(world.events().removed_user_data, std::vector{UINT64_MAX});
    EXPECT_EQ(must(world.user_data(wall)), 7U);
    must(world.set_user_data(wall, 8));
    must(world.rebuild(wall));
    must(later.resume(must(world.save())));
    EXPECT_EQ(must(later.user_data(wall)), 8U);
    EXPECT_EQ(must(later.user_data(world.events().fractures.at(0).pieces.at(1))), UINT64_MAX);
    EXPECT_TRUE(refused(world.user_data(pane), "stale"));
}

TEST(MovedBodies, ACopyThatIsUpdatedFromThemAloneStaysRight) {
    World world;
    const InstanceId wall = must(world.add(block_grid({3, 3, 1}, {0.4, 0.4, 0.4}, materials::mortar, true)));
    const BodyId post = add_box(world, {9, 1, 0}, {1, 1, 1}, {}, Motion::fixed);
    std::map<BodyId, Pose> drawn;
    for (int frame = 0; frame < 60; ++frame) {
        if (frame == 15) must(world.set_pose(post, {{8, 1, 0}}));
        if (frame == 20) must(world.break_bonds(must(world.bonds(must(world.bodies(wall))[8]))));
        must(world.update(0.05));
        const std::vector<BodyId> moved = world.moved_bodies();
        if (frame == 15) EXPECT_EQ(moved, std::vector{post});
        if (frame == 20) EXPECT_EQ(world.events().splits.at(0).bodies, std::vector{must(world.bodies(wall))[8]});
        must(world.update(0));
        EXPECT_EQ(world.moved_bodies(), moved);
        const std::vector<Pose> poses = must(world.poses(moved));
        for (std::size_t i = 0; i < moved.size(); ++i) drawn[moved[i]] = poses[i];
        for (const BodyId body : world.bodies()) ASSERT_EQ(drawn[body], pose_of(world, body)) << frame;
    }
    EXPECT_TRUE(world.moved_bodies().empty());
}

} // namespace
} // namespace spall::test
