// What becomes of a fast striker, and of the pieces, once it has broken something.
#include "support/worlds.h"

#include "core/algebra.h"
#include "core/random.h"
#include "geometry/shape_mesh.h"

#include <spall/destructible.h>

namespace spall::test {
namespace {

const Box block{{0.5, 0.3, 0.2}};

WorldDef space_at(double rate) { return {.gravity = {}, .dt = 1 / rate, .ground = false}; }

/// A free block, as `asset` or else as a destructible body, and a ball that is on its way to it.
BodyId aim_at_block(World& world, const Asset* asset, const Material& material, double speed, double radius,
                    Random& random) {
    const Quat rotation = random.rotation();
    if (asset != nullptr) {
        must(world.add(*asset, {.rotation = rotation}));
    } else {
        must(world.add_destructible({.shape = block, .rotation = rotation, .material = material}, {}));
    }
    return must(world.fire({.from = random.in_box({-0.05, -0.05, 0.5}, {0.05, 0.05, 0.9}),
                            .velocity = {0, 0, -speed * random.uniform(1, 1.5)},
                            .radius = radius}));
}

class SlowStrikers : public OnEachBackend {};
SPALL_ON_EACH_BACKEND(SlowStrikers);

TEST_P(SlowStrikers, GoOnAlikeAtAnyStepWhetherABlockWasCutBeforehandOrNot) {
    const Asset asset = must(fracture(shape_mesh(block), {.pieces = 60, .material = materials::ceramic}));
    for (const double speed : {48.0, 120.0}) {
        const auto speed_after = [&](const Asset* cut, double rate, bool on_cpu) {
            constexpr int shots = 8;
            Random random(7);
            double sum = 0;
            for (int shot = 0; shot < shots; ++shot) {
                World world = on_cpu ? cpu_world(space_at(rate)) : make_world(space_at(rate));
                const BodyId ball = aim_at_block(world, cut, materials::ceramic, speed, 0.06, random);
                run_for(world, 0.07);
                sum -= must(world.state(ball)).velocity.z / shots;
            }
            return sum;
        };
        const double finely = speed_after(nullptr, 960, true);
        EXPECT_NEAR(speed_after(nullptr, 60, false), finely, 0.08 * speed);
        EXPECT_NEAR(speed_after(&asset, 60, false), finely, 0.08 * speed);
    }
}

class Strikers : public OnEachBackend {};
SPALL_ON_EACH_BACKEND(Strikers);

TEST_P(Strikers, ThatComeAtASlantGoThroughAPaneWhereTheyMetIt) {
    for (const double distance : {0.1, 0.25, 0.4}) {
        World world = make_world(empty_space);
        must(world.add_destructible(
            {.shape = Box{{2, 2, 0.006}}, .material = materials::glass, .motion = Motion::fixed}, {}));
        const BodyId ball =
            must(world.fire({.from = {-distance, 0, distance}, .velocity = {30, 0, -30}, .radius = 0.06}));
        run(world, 1);
        ASSERT_EQ(world.events().fractures.size(), 1U);
        EXPECT_TRUE(near(world.events().fractures[0].point, {-0.063, 0, 0.003}, 0.005));
        EXPECT_TRUE(near(position_of(world, ball), {-0.063, 0, 0.063}, 0.005));
        run(world, 2);
        EXPECT_LT(position_of(world, ball).z, -0.4);
    }
}

TEST_P(Strikers, GetNothingBackThatAFreeBackingHasTaken) {
    const Box tile{{0.2, 0.2, 0.02}};
    const Asset asset = must(fracture(shape_mesh(tile), {.pieces = 12, .material = materials::ceramic}));
    Random random(2);
    for (int shot = 0; shot < 8; ++shot) {
        World world = make_world(empty_space);
        if (shot % 2 == 0) must(world.add(asset));
        if (shot % 2 == 1) must(world.add_destructible({.shape = tile, .material = materials::ceramic}, {}));
        const double side = random.uniform(0.15, 0.4), gap = shot < 4 ? 0 : random.uniform(0, 0.1);
        must(world.add_body({.shape = Box{{side, side, side}}, .position = {0, 0, -0.01 - gap - side / 2}}));
        must(world.fire({.from = random.in_box({-0.03, -0.03, 0.1}, {0.03, 0.03, 0.3}),
                         .velocity = {0, 0, -random.uniform(20, 40)},
                         .radius = 0.05}));
        const Totals before(world);
        run(world, 1);
        const Totals after(world);
        EXPECT_GT(world.stats().bodies + world.stats().broken_bonds, shot % 2 == 0 ? 14U : 3U);
        EXPECT_TRUE(near(after.momentum, before.momentum, 0.02 * length(before.momentum))) << shot;
        EXPECT_LT(after.kinetic_energy, before.kinetic_energy) << shot;
    }
}

/// The most kinetic energy that there is once the ball has struck, as a share of its own, in some shots.
double most_energy(const Asset* asset, const Material& material, double speed, double radius) {
    constexpr int rate = 3840;
    Random random(7);
    double most = 0;
    for (int shot = 0; shot < 16; ++shot) {
        World world = cpu_world(space_at(rate));
        const BodyId ball = aim_at_block(world, asset, material, speed, radius, random);
        const double first = Totals(world).kinetic_energy, fastest = length(must(world.state(ball)).velocity);
        for (int step = 0; step < rate / 25; ++step) {
            run(world, 1);
            if (length(must(world.state(ball)).velocity) > 0.999 * fastest) continue;
            most = std::max(most, Totals(world).kinetic_energy / first);
        }
    }
    return most;
}

TEST(SlowShortSlices, LeaveNoForceThatALongerOneWouldTurnIntoSpeed) {
    EXPECT_LE(most_energy(nullptr, materials::ceramic, 48, 0.06), 1);
}

TEST(SlowShortSlices, DoNotShakeAClumpApart) {
    const Asset asset = must(fracture(shape_mesh(block), {.pieces = 200, .material = materials::concrete}));
    EXPECT_LE(most_energy(&asset, materials::concrete, 60, 0.04), 1);
}

} // namespace
} // namespace spall::test
