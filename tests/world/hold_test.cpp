// Holding and releasing bodies, and scaling the strength of bonds.
#include "support/worlds.h"

#include <spall/destructible.h>

namespace spall::test {
namespace {

class Holding : public OnEachBackend {};
SPALL_ON_EACH_BACKEND(Holding);

TEST_P(Holding, WhatIsHeldHangsInTheAirWithItsLoadAndThenFallsFreely) {
    World world = make_world({.ground = false});
    const BodyId hook = add_box(world, {}), load = add_box(world, {0, -1, 0}), bob = add_box(world, {3, 0, 0});
    const BondId bond = must(world.add_bond({hook, load}));
    const JointId rope = must(world.add_joint({.a = bob,
                                               .anchor = {3, 0, 0},
                                               .anchor_b = Vec3{3, 50, 0},
                                               .law = {.kind = JointKind::distance, .upper = 50.5}}));
    must(world.hold(std::array{hook, bob}));
    run(world, 20);
    EXPECT_EQ(position_of(world, hook), Vec3{});
    EXPECT_EQ(position_of(world, bob), (Vec3{3, 0, 0}));
    EXPECT_NEAR(length(must(world.state(bond)).load.force), 2400 * g, 24 * g);

    must(world.resume(must(world.save())));
    EXPECT_TRUE(must(world.info(hook)).held);
    must(world.release(std::array{hook, load, bob}));
    run(world, 60);
    EXPECT_TRUE(near(velocity_of(world, load), {0, -g, 0}, 0.01));
    EXPECT_NEAR(position_of(world, hook).y - position_of(world, load).y, 1, 1e-3);
    EXPECT_NEAR(position_of(world, bob).y, -0.5, 0.02);
    EXPECT_FALSE(must(world.state(rope)).broken);
}

TEST_P(Holding, ABondBreaksOnceItIsScaledBelowItsLoad) {
    World world = make_world({.ground = false});
    const BodyId hook = add_box(world, {}, {1, 1, 1}, {}, Motion::fixed);
    const BodyId load = add_box(world, {0, -1, 0}, {1, 1, 1}, {.tensile_strength = 10 * 2400 * g});
    const std::array bond{must(world.add_bond({hook, load}))};
    must(world.scale_strength(bond, 0.2));
    run(world, 10);
    EXPECT_NEAR(must(world.state(bond[0])).load.utilisation, 0.5, 0.01);
    must(world.scale_strength(bond, 0.4));
    run(world, 10);
    EXPECT_TRUE(must(world.state(bond[0])).broken);
    EXPECT_FALSE(world.scale_strength(bond, 0));
}

TEST(HeldPane, TakesNoHarmUntilItIsReleased) {
    World world = cpu_world(empty_space);
    const std::array pane{must(world.add_destructible({.shape = Box{{1, 1, 0.01}}, .material = materials::glass}, {}))};
    must(world.hold(pane));
    must(world.apply_impact(pane[0], {0, 0, -200}, {}));
    run(world, 2);
    ASSERT_TRUE(world.contains(pane[0]));
    must(world.release(pane));
    must(world.apply_impact(pane[0], {0, 0, -200}, {}));
    run(world, 2);
    EXPECT_FALSE(world.contains(pane[0]));
}

} // namespace
} // namespace spall::test
