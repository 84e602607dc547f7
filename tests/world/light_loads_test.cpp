// What a standing structure sleeps through, and what it does not. All is counted, and nothing timed.
#include "support/worlds.h"

#include <spall/builder.h>
#include <spall/building_recipe.h>
#include <spall/character.h>
#include <spall/shot.h>

namespace spall::test {
namespace {

/// A concrete pier of 38 t, with a thin shelf that sticks out along x and ends at `shelf_end`.
struct Pier {
    static constexpr double shelf_end = 1.6, shelf_width = 0.3, shelf_depth = 0.06, shelf_top = 2.53;
    World world;
    std::vector<BodyId> pieces;
    BondId footing, root;

    Pier() {
        Builder builder;
        builder.add_piece(Box{{2, 1, 2}}, {{0, 0.5, 0}}, {.fixed = true});
        for (int i = 0; i < 4; ++i)
            builder.add_piece(Box{{2, 1, 2}}, {{0, 1.5 + i, 0}}, {.material = materials::concrete});
        builder.add_piece(Box{{0.6, shelf_depth, shelf_width}}, {{1.3, 2.5, 0}}, {.material = materials::concrete});
        builder.auto_bond();
        pieces = must(world.bodies(must(world.add(must(builder.build())))));
        footing = must(world.bonds(pieces.front())).front();
        root = must(world.bonds(pieces.back())).front();
        run(world, 1);
    }
    double footing_load() const { return length(must(world.state(footing)).load.force); }
    bool is_asleep() const { return must(world.state(pieces.back())).asleep; }
    /// At the shelf's end, by beam theory, less what its own weight takes.
    static double breaking_force() {
        const double weight = materials::concrete.density * g * 0.6 * shelf_depth * shelf_width;
        return materials::concrete.tensile_strength * shelf_width * shelf_depth * shelf_depth / 6 / 0.6 - weight / 2;
    }
};

World house() {
    World world;
    must(world.add(must(building_asset(must(Building::create(must(generate_building({.furniture = false}))))))));
    return world;
}

TEST(LightLoads, AHouseIsBornAsleepAndSleepsThroughAWalkerAndABullet) {
    World world = house();
    run(world, 1);
    EXPECT_EQ(world.stats().awake_bodies, 0U);
    EXPECT_GT(world.moved_bodies().size(), 200U);

    Vec3 floor{-3, 3.2, 2};
    while (!must(world.overlap(Box{{1.6, 1, 1.6}}, {floor + Vec3{0, 1, 0}})).empty()) floor.x += 0.25;
    Character player = must(Character::create(world, {.position = floor}));
    std::uint32_t solves = 0;
    for (int step = 0; step < 240; ++step) {
        if (step == 100) {
            EXPECT_FALSE(must(world.shoot({.from = {0.3, 2.7, 20}})).passages.empty());
        }
        must(player.move(world, {rotation_about({0, 1, 0}, step / 10.0) * Vec3{1.5, 0, 0}}));
        run(world, 1);
        ASSERT_LT(world.stats().awake_bodies, 20U) << step;
        solves += world.report().load_solves;
    }
    EXPECT_LT(solves, 60U);
}

TEST(LightLoads, ASleeperReadsThemAsTheyComeAndGo) {
    Pier pier;
    const double unloaded = pier.footing_load();
    const BodyId crate =
        must(pier.world.add_body(weighing(30, {.shape = Box{{0.3, 0.3, 0.3}}, .position = {0, 5.15, 0}})));
    const auto expect_load = [&](Vec3 force, double expected) {
        for (int step = 0; step < 45; ++step) {
            if (force != Vec3{}) must(pier.world.apply_force(pier.pieces[3], force));
            run(pier.world, 1);
            ASSERT_TRUE(pier.is_asleep());
        }
        EXPECT_NEAR(pier.footing_load() - unloaded, expected, 5);
    };
    expect_load({}, 30 * g);
    expect_load({0, -500, 0}, 30 * g + 500);
    expect_load({}, 30 * g);
    must(pier.world.remove(crate));
    expect_load({}, 0);
}

TEST(LightLoads, OneThatCreepsUpStillBreaksAWeakPartAtItsStrength) {
    Pier pier;
    double force = 0;
    while (!must(pier.world.state(pier.root)).broken && force < 2 * Pier::breaking_force()) {
        force += Pier::breaking_force() / 500;
        must(pier.world.apply_force(pier.pieces.back(), {0, -force, 0}, Vec3{Pier::shelf_end, 2.5, 0}));
        run(pier.world, 1);
        if (force < 0.8 * Pier::breaking_force()) {
            ASSERT_TRUE(pier.is_asleep()) << force;
        }
    }
    EXPECT_NEAR(force / Pier::breaking_force(), 1, 0.02);
}

TEST(LightLoads, AWeightThatIsSetDownGentlyBreaksAWeakPart) {
    for (const double share : {0.3, 1.5}) {
        Pier pier;
        const BodyDef weight{.shape = Box{{0.1, 0.1, 0.1}},
                             .position = {Pier::shelf_end - 0.05, Pier::shelf_top + 0.05, 0},
                             .material = materials::steel};
        must(pier.world.add_body(weighing(share * Pier::breaking_force() / g, weight)));
        run(pier.world, 20);
        EXPECT_EQ(must(pier.world.state(pier.root)).broken, share > 1);
    }
}

TEST(LightLoads, ASaveResumesExactlyWhileAReviewIsWaiting) {
    Pier pier;
    const auto push = [&](World& world, int steps) {
        for (int step = 0; step < steps; ++step) {
            must(world.apply_force(pier.pieces[3], {100, 0, 0}));
            run(world, 1);
        }
    };
    push(pier.world, 5);
    World resumed;
    EXPECT_EQ(must(resumed.resume(must(pier.world.save()))), Continuation::exact);
    const std::uint64_t before = resumed.state_hash();
    push(pier.world, 12);
    push(resumed, 12);
    EXPECT_NE(resumed.state_hash(), before);
    EXPECT_EQ(resumed.state_hash(), pier.world.state_hash());
}

} // namespace
} // namespace spall::test
