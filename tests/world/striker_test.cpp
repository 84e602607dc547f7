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

TEST_P(Strikers, FindClumpsThatAreRigid) {
    const Asset asset = must(fracture(shape_mesh(block), {.pieces = 200, .material = materials::concrete}));
    World world = make_world(empty_space);
    Random random(1);
    aim_at_block(world, &asset, materials::concrete, 60, 0.04, random);
    run(world, 1);
    ASSERT_GT(world.stats().broken_bonds, 0U);
    std::vector<std::pair<BondState, double>> lengths;
    const auto length_of = [&](const BondState& bond) {
        return length(position_of(world, bond.b) - position_of(world, bond.a));
    };
    for (const BodyId body : world.bodies()) {
        for (const BondId id : must(world.bonds(body))) {
            if (const BondState bond = must(world.state(id)); !bond.broken) lengths.emplace_back(bond, length_of(bond));
        }
    }
    run(world, 1);
    ASSERT_GT(lengths.size(), 100U);
    for (const auto& [bond, before] : lengths) {
        if (world.contains(bond.a) && world.contains(bond.b)) ASSERT_NEAR(length_of(bond), before, 2e-6);
    }
}

/// The most kinetic energy that there is in `steps`, once the ball has struck, as a share of what it brought.
double most_energy(World& world, BodyId ball, int steps) {
    const double first = Totals(world).kinetic_energy, fastest = length(must(world.state(ball)).velocity);
    double most = 0;
    for (; steps > 0; --steps) {
        run(world, 1);
        if (length(must(world.state(ball)).velocity) < 0.999 * fastest)
            most = std::max(most, Totals(world).kinetic_energy / first);
    }
    return most > 0 ? most : unlimited;
}

TEST(SlowShortSlices, LeaveNoForceThatALongerSubstepWouldTurnIntoSpeed) {
    Random random(7);
    for (int shot = 0; shot < 24; ++shot) {
        World world = cpu_world(space_at(3840));
        EXPECT_LE(most_energy(world, aim_at_block(world, nullptr, materials::ceramic, 48, 0.06, random), 120), 1);
    }
}

TEST(SlowShortSlices, DoNotShakeBondsApart) {
    const Asset asset = must(fracture(shape_mesh(block), {.pieces = 200, .material = Material{}}));
    for (const double rate : {4000.0, 16000.0}) {
        World world = cpu_world(space_at(rate));
        must(world.add(asset));
        const BodyId ball = must(world.fire({.from = {0.1, 0.03, 0.16}, .velocity = {0, 0, -60}, .radius = 0.05}));
        EXPECT_LE(most_energy(world, ball, 400), 1);
    }
}

/// A row of things that are destructible, cut beforehand or plain, some of which touch.
void add_row(World& world, Random& random) {
    const std::array kinds{materials::ceramic, materials::stone, materials::glass, materials::concrete};
    double z = 0;
    for (std::uint32_t i = 0, count = 2 + random.below(3); i < count; ++i) {
        const Box box{random.in_box({0.1, 0.1, 0.02}, {0.5, 0.5, 0.3})};
        const BodyDef def{.shape = box, .position = {0, 0, z - box.size.z / 2}, .material = kinds.at(random.below(4))};
        z -= box.size.z + (random.below(2) == 0 ? 0 : random.uniform(0, 0.2));
        const std::uint32_t kind = random.below(i == 0 ? 2 : 3);
        if (kind == 0) must(world.add_destructible(def, {}));
        if (kind == 1)
            must(world.add(must(fracture(shape_mesh(box), {.pieces = 20, .material = def.material})), {def.position}));
        if (kind == 2) must(world.add_body({.shape = box, .position = def.position}));
    }
}

TEST(SlowRows, KeepTheirMomentumAndGainNoEnergyAsABallGoesThrough) {
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
        Random random(seed);
        World world = cpu_world(empty_space);
        add_row(world, random);
        const Vec3 from = random.in_box({-0.3, -0.3, 0.3}, {0.3, 0.3, 0.6});
        must(world.fire({.from = from,
                         .velocity = normalized(from) * -random.uniform(8, 70),
                         .radius = random.uniform(0.03, 0.12)}));
        const Totals first(world);
        for (int step = 0; step < 8; ++step) {
            const Totals before(world);
            run(world, 1);
            const Totals after(world);
            EXPECT_LT(after.kinetic_energy, before.kinetic_energy + 0.05 * first.kinetic_energy) << seed;
            // Dust takes its own away.
            if (world.events().crushes.empty())
                EXPECT_TRUE(near(after.momentum, before.momentum, 0.02 * length(first.momentum))) << seed;
        }
    }
}

} // namespace
} // namespace spall::test
