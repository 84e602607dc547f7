// Cannonballs, and what breaking does to energy.
#include "support/worlds.h"

#include "core/random.h"
#include "geometry/shape_mesh.h"
#include "scenes/rigid_scenes.h"

#include <spall/fracture.h>

namespace spall::test {
namespace {

TEST(Cannonballs, NeverTunnelThroughATwoCentimetrePlate) {
    Random random(2);
    for (int shot = 0; shot < 12; ++shot) {
        World world = cpu_world(empty_space);
        const Material strong{.density = 7850, .youngs_modulus = 200e9};
        const InstanceId plate = must(world.add(block_grid({4, 4, 1}, {0.5, 0.5, 0.02}, strong, shot % 2 == 0)));
        const Vec3 from = random.in_box({0.7, 0.7, 1}, {1.3, 1.3, 9});
        const BodyId ball = must(world.fire({.from = from, .velocity = {0, 0, -400}}));
        const Totals before(world);
        while (world.events().hits.empty() && world.stats().steps < 3) run(world, 1);
        ASSERT_FALSE(world.events().hits.empty()) << shot;
        // The plate bends and flies, so which side the ball is on is judged from the piece that it struck.
        const HitEvent hit = world.events().hits.front();
        const BodyState struck = must(world.state(hit.a == ball ? hit.b : hit.a));
        EXPECT_GT((inverse(Pose{struck.position, struck.rotation}) * position_of(world, ball)).z, 0) << shot;
        run(world, 1);
        // Even one loose piece of the plate would take 43% of its speed.
        EXPECT_GT(velocity_of(world, ball).z, -0.57 * 400) << shot;
        EXPECT_LT(Totals(world).kinetic_energy, before.kinetic_energy) << shot;
        EXPECT_TRUE(shot % 2 == 0 || velocity_of(world, must(world.bodies(plate))[5]).z < -10) << shot;
    }
}

TEST(Cannonballs, CarryOnSlowerThroughAPaneAndAddNoEnergyOrMomentum) {
    World world = cpu_world(empty_space);
    must(world.add(block_grid({12, 12, 1}, {0.1, 0.1, 0.02}, materials::glass)));
    const BodyId ball = must(world.fire({.from = {0.62, 0.57, 1.5}}));
    const Totals before(world);
    double energy = before.kinetic_energy;
    for (int step = 0; step < 12; ++step) {
        run(world, 1);
        const Totals now(world);
        EXPECT_LE(now.kinetic_energy, energy * (1 + 1e-4)) << step;
        EXPECT_TRUE(near(now.momentum, before.momentum, 0.02 * length(before.momentum))) << step;
        energy = now.kinetic_energy;
    }
    EXPECT_GT(world.stats().broken_bonds, 10U);
    EXPECT_LT(velocity_of(world, ball).z, -40);
    EXPECT_GT(velocity_of(world, ball).z, -54.9);
}

TEST(Cannonballs, ThatCrossMeetOnlyIfTheyComeWithinReach) {
    Random random(8);
    for (int trial = 0; trial < 40; ++trial) {
        World world = cpu_world(empty_space);
        const Vec3 first = random.direction() * 60.0, second = random.direction() * 40.0;
        const Vec3 aside = normalized(cross(first, second)) * (trial % 2 == 0 ? 0.05 : 0.07);
        const double time = random.uniform(0.02, 0.05);
        const BodyId ball = must(world.fire({.from = first * -time, .velocity = first, .radius = 0.03}));
        must(world.fire({.from = aside - second * time, .velocity = second, .radius = 0.03}));
        run(world, 5);
        EXPECT_EQ(length(velocity_of(world, ball) - first) < 0.1, trial % 2 == 1) << trial;
    }
}

class FastBalls : public OnEachBackend {};
SPALL_ON_EACH_BACKEND(FastBalls);

TEST_P(FastBalls, BreakAFinelyCutStoneWhereTheyFirstTouchIt) {
    const Asset stone = must(fracture(shape_mesh(Sphere{0.4}), {.pieces = 700, .material = materials::stone}));
    Random random(3);
    for (int shot = 0; shot < (GetParam() == "cpu" ? 4 : 1); ++shot) {
        World world = make_world(empty_space);
        must(world.add(stone));
        must(world.fire(
            {.from = random.in_box({-0.1, 0.2, 0.6}, {0.1, 0.3, 0.8}), .velocity = {0, 0, -70}, .radius = 0.1}));
        run(world, 1);
        EXPECT_GT(world.stats().broken_bonds, 50U) << shot;
    }
}

TEST(Breaking, KeepsMomentumAndPaysForEveryCrack) {
    Random random(5);
    constexpr double side = 0.2;
    for (int shot = 0; shot < 4; ++shot) {
        World world = cpu_world(empty_space);
        must(world.add(block_grid({7, 7, 3}, {side, side, side}, materials::mortar)));
        must(world.fire(
            {.from = random.in_box({0.3, 0.3, 1}, {1.1, 1.1, 1.2}), .velocity = {0, 0, -30}, .radius = 0.15}));
        const Totals before(world);
        run(world, 10);
        const Totals after(world);
        ASSERT_EQ(after.mass, before.mass);
        EXPECT_TRUE(near(after.momentum, before.momentum, 1e-5 * length(before.momentum))) << shot;
        EXPECT_TRUE(near(after.angular_momentum, before.angular_momentum, 0.01 * length(before.angular_momentum)))
            << shot;
        const auto cracks = double(world.stats().broken_bonds);
        EXPECT_GT(cracks, 20);
        EXPECT_LT(after.kinetic_energy + cracks * side * side * materials::mortar.fracture_energy,
                  before.kinetic_energy);
    }
}

TEST(Breaking, ACollapseAddsNoEnergy) {
    World world;
    must(world.add(block_grid({1, 14, 2}, {0.2, 0.2, 0.2}, materials::mortar, true),
                   {.position = {0, 2, 0}, .rotation = rotation_about({0, 0, 1}, -1.2)}));
    const auto energy = [&] {
        const Totals totals(world);
        return totals.kinetic_energy + totals.potential_energy;
    };
    const double start = energy();
    for (int step = 0; step < 120; ++step) {
        const double before = energy();
        run(world, 1);
        ASSERT_LT(energy(), std::min(before + 2e-3 * start, start * (1 + 1e-4))) << step;
    }
    EXPECT_GT(world.stats().broken_bonds, 3U);
}

double mean_broken_bonds(const WorldDef& def) {
    const Asset wall = scenes::breakable_wall(9, 11).asset;
    Random random(4);
    double total = 0;
    for (int shot = 0; shot < 10; ++shot) {
        World world = cpu_world(def);
        must(world.add(wall));
        must(world.fire({.from = random.in_box({-1, 0.6, 0.5}, {1, 1.2, 1.5})}));
        run_for(world, 0.25);
        total += double(world.stats().broken_bonds);
    }
    return total / 10;
}

TEST(SlowBreaking, DamageDependsOnNeitherTheTimeStepNorTheEffort) {
    const double usual = mean_broken_bonds({});
    EXPECT_GT(usual, 5);
    EXPECT_NEAR(mean_broken_bonds({.dt = 1.0 / 120}), usual, 0.25 * usual);
    EXPECT_NEAR(mean_broken_bonds({.effort = 2}), usual, 0.25 * usual);
}

} // namespace
} // namespace spall::test
