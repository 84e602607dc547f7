// Bodies that all overlap one another.
#include "support/worlds.h"

namespace spall::test {
namespace {

constexpr double side = 0.2;

World crowd(std::size_t count, int threads = 1) {
    World world = cpu_world({.threads = threads});
    must(world.add_bodies(std::vector(count, BodyDef{Box{{side, side, side}}, {0, side / 2, 0}})));
    return world;
}

TEST(Crowd, ContactsFollowTheNumberOfBodiesAndRepeatOnAnyThreads) {
    World world = crowd(600), threaded = crowd(600, 3), resumed;
    for (int step = 0; step < 6; ++step) {
        run(world, 1);
        EXPECT_LT(world.stats().contacts, 600U * 50);
    }
    run(threaded, 3);
    EXPECT_EQ(must(resumed.resume(must(threaded.save()))), Continuation::exact);
    run(resumed, 3);
    EXPECT_EQ(resumed.state_hash(), world.state_hash());
}

TEST(Crowd, OneThatGathersSlowlyIsHeldToTheSameNumber) {
    World world = cpu_world(empty_space);
    for (int step = 0; step < 20; ++step) {
        must(world.add_bodies(std::vector(20, BodyDef{Box{}})));
        run(world, 1);
    }
    EXPECT_LT(world.stats().contacts, 400U * 70);
}

TEST(Crowd, ABallStillHitsItAndNothingSinks) {
    World world = crowd(300);
    const BodyId ball = must(world.fire({.from = {0, side / 2, 0.7}, .velocity = {0, 0, -20}, .radius = 0.05}));
    run(world, 4);
    EXPECT_GT(velocity_of(world, ball).z, -10);
    for (const BodyId body : world.bodies()) EXPECT_GT(position_of(world, body).y, 0);
}

} // namespace
} // namespace spall::test
