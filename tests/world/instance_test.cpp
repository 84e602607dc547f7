// Instances, their strength, their debris, and explosions.
#include "support/worlds.h"

namespace spall::test {
namespace {

const Vec3 cube{0.2, 0.2, 0.2};
/// Turns a column into a cantilever along x.
const InstanceDef sideways{.position = {0, 5, 0}, .rotation = rotation_about({0, 0, 1}, -pi / 2)};

TEST(Instances, AFaultyAssetIsNamedAndAddsNothing) {
    World world;
    const auto broken_by = [&](const auto& change) {
        Asset asset = block_grid({3, 1, 1}, cube, {});
        change(asset);
        return world.add(asset);
    };
    EXPECT_TRUE(refused(broken_by([](Asset& asset) { asset.pieces[2].material = 4; }), "piece 2: it names material"));
    EXPECT_TRUE(refused(broken_by([](Asset& asset) { asset.pieces[1].shape = Sphere{0}; }), "piece 1"));
    EXPECT_TRUE(refused(broken_by([](Asset& asset) { asset.bonds[1].b = 9; }), "bond 1: it names piece 9"));
    EXPECT_TRUE(refused(broken_by([](Asset& asset) { asset.bonds[0].patch.normal = {}; }), "normal"));
    EXPECT_TRUE(refused(broken_by([](Asset& asset) { asset.materials[0].density = -1; }), "density"));
    EXPECT_TRUE(refused(world.add(Asset{}), "pieces"));
    EXPECT_EQ(world.stats().bodies + world.stats().bonds, 0U);
}

TEST(Instances, ShareAnAssetButNotTheirDamage) {
    World world;
    const Asset asset = block_grid({1, 3, 1}, cube, {}, true);
    const InstanceId first = must(world.add(asset));
    const InstanceId second = must(world.add(asset, sideways));
    must(world.break_bond(must(world.bonds(first))[0]));
    EXPECT_FALSE(must(world.state(must(world.bonds(second))[0])).broken);
    const BodyId tip = must(world.bodies(second))[2];
    EXPECT_TRUE(near(position_of(world, tip), {0.5, 4.9, 0.1}, 1e-6));
    EXPECT_EQ(must(world.info(tip)).instance, second);
    must(world.remove(first));
    EXPECT_EQ(world.bodies(), must(world.bodies(second)));
    EXPECT_EQ(world.stats().broken_bonds, 0U);
}

TEST(Instances, ListTheirOverstressedBondsBeforeTheFirstStep) {
    // The bond with n cubes beyond it is stressed to 3 n² ρ g h.
    const double unit_stress = 3 * 2400 * g * cube.x;
    World world;
    const InstanceId beam =
        must(world.add(block_grid({1, 11, 1}, cube, {.tensile_strength = 70 * unit_stress}, true), sideways));
    const auto bonds = must(world.bonds(beam));
    EXPECT_EQ(must(world.overstressed_bonds(beam)), (std::vector{bonds[0], bonds[1]}));
    EXPECT_NEAR(must(world.state(bonds[0])).load.utilisation, 100.0 / 70, 0.02);
    EXPECT_NEAR(world.peak_utilisations()[must(world.bodies(beam))[3].index], 64.0 / 70, 0.02);
    EXPECT_EQ(world.stats().broken_bonds, 0U);
    run(world, 2);
    EXPECT_TRUE(must(world.state(bonds[0])).broken);
}

TEST(Instances, StrengthFromStandingLoadHoldsTheMarginAndNoMore) {
    const Material feeble{.tensile_strength = 1, .shear_strength = 1, .standing_margin = 2};
    InstanceDef def = sideways;
    def.standing_strength = {.least_g = 1};
    for (const double load : {1.9, 2.1}) {
        World world;
        const InstanceId beam = must(world.add(block_grid({1, 8, 1}, cube, feeble, true), def));
        EXPECT_TRUE(must(world.overstressed_bonds(beam)).empty());
        EXPECT_NEAR(must(world.state(must(world.bonds(beam))[0])).load.utilisation, 0.5, 0.01);
        must(world.rebuild(beam));
        for (int step = 1; step <= 40; ++step) {
            must(world.set_gravity({0, -g * (1 + (load - 1) * std::min(1.0, step / 30.0)), 0}));
            run(world, 1);
        }
        EXPECT_EQ(world.stats().broken_bonds > 0, load > 2);
    }
}

TEST(Instances, StrengthFromStandingLoadHasAFloor) {
    for (const double pull : {9.0, 11.0}) {
        World world = cpu_world(empty_space);
        const Asset pair = block_grid({1, 2, 1}, {1, 1, 1}, {.density = 10, .tensile_strength = 1}, true);
        const InstanceId id = must(world.add(pair, {.standing_strength = StandingStrength{.least_g = 10}}));
        for (int step = 0; step < 3; ++step) {
            must(world.apply_force(must(world.bodies(id))[1], {0, pull * 10 * g, 0}));
            run(world, 1);
        }
        EXPECT_EQ(world.stats().broken_bonds > 0, pull > 10);
    }
}

TEST(Instances, AGradualOneArrivesAtAKnownStepAndEqualsAnImmediateOne) {
    const auto asset = std::make_shared<const Asset>(block_grid({4, 4, 1}, cube, materials::brick, true));
    World world;
    const InstanceId id = must(world.add_gradually(asset, {}, 10));
    must(world.remove(must(world.add_gradually(asset))));
    run(world, 3);
    const Snapshot half_done = must(world.snapshot());
    run(world, 5);
    must(world.restore(half_done));
    EXPECT_TRUE(must(world.bodies(id)).empty());
    run(world, 1);
    EXPECT_EQ(world.events().arrived, std::vector{id});
    EXPECT_EQ(world.events().added.size(), 16U);

    World immediate;
    must(immediate.add(*asset));
    run(immediate, 5);
    run(world, 5);
    EXPECT_EQ(world.state_hash(), immediate.state_hash());
}

TEST(Instances, AFaultyGradualOneFailsOneStepAndIsDropped) {
    Asset asset = block_grid({3, 1, 1}, cube, {});
    asset.pieces[2].shape = Sphere{0};
    World world;
    const InstanceId id = must(world.add_gradually(std::make_shared<const Asset>(asset), {}, 2));
    run(world, 1);
    EXPECT_TRUE(refused(world.step(), "piece 2"));
    EXPECT_TRUE(refused(world.bodies(id), "stale"));
    run(world, 1);
}

TEST(Instances, RebuildingMendsEverything) {
    World world;
    const InstanceId id = must(world.add(block_grid({1, 4, 1}, cube, materials::stone, true), sideways));
    const BodyId old_tip = must(world.bodies(id))[3];
    must(world.break_bonds(must(world.bonds(id))));
    must(world.remove(must(world.bodies(id))[1]));
    run(world, 20);
    must(world.rebuild(id));
    run(world, 20);
    EXPECT_FALSE(world.contains(old_tip));
    EXPECT_EQ(world.stats().bodies, 4U);
    EXPECT_EQ(world.stats().broken_bonds, 0U);
    EXPECT_TRUE(near(position_of(world, must(world.bodies(id))[3]), {0.7, 4.9, 0.1}, 1e-3));
}

TEST(Debris, FadesAndGoesAtTheEndOfItsLifetime) {
    World world = cpu_world({.dt = 0.1, .debris = {.lifetime = 1, .fade = 0.4}});
    const BodyId crate = add_box(world, {5, 0.5, 0});
    const InstanceId column = must(world.add(block_grid({1, 4, 1}, cube, {}, true)));
    const auto pieces = must(world.bodies(column));
    must(world.break_bond(must(world.bonds(column))[1]));
    run(world, 5);
    EXPECT_TRUE(world.fading().empty());
    run(world, 1);
    EXPECT_EQ(world.events().fading, (std::vector{pieces[2], pieces[3]}));
    run(world, 2);
    ASSERT_EQ(world.fading().size(), 2U);
    EXPECT_NEAR(world.fading()[0].opacity, 0.5, 1e-6);
    run(world, 2);
    EXPECT_EQ(world.events().removed.size(), 2U);
    EXPECT_EQ(world.bodies(), (std::vector{crate, pieces[0], pieces[1]}));
}

TEST(Debris, KeepsToItsBudgetOldestFirst) {
    World world = cpu_world({.debris = {.budget = 2}});
    const InstanceId row = must(world.add(block_grid({6, 1, 1}, cube, {})));
    const auto pieces = must(world.bodies(row));
    for (const BondId bond : must(world.bonds(row))) {
        must(world.break_bond(bond));
        run(world, 1);
    }
    EXPECT_EQ(world.bodies(), (std::vector{pieces[4], pieces[5]}));
}

TEST(Debris, ThatIsTooSmallGoesOnceItComesAway) {
    World world = cpu_world({.debris = {.smallest = 0.5}});
    const InstanceId small = must(world.add(block_grid({1, 2, 1}, cube, {}, true)));
    const InstanceId large = must(world.add(block_grid({1, 2, 1}, {1, 1, 1}, {}, true), {.position = {3, 0, 0}}));
    run(world, 1);
    EXPECT_EQ(world.stats().bodies, 4U);
    for (const InstanceId id : {large, small}) must(world.break_bonds(must(world.bonds(id))));
    run(world, 1);
    EXPECT_EQ(world.events().removed, std::vector{must(world.bodies(small))[1]});
}

TEST(Explosions, GiveEachBodyTheShareThatItBlocks) {
    World world = cpu_world(empty_space);
    const ExplosionDef blast{.position = {1, 2, 3}, .impulse = 1e5, .radius = 8};
    const auto ball_at = [&](Vec3 offset) {
        return must(world.add_body({.shape = Sphere{0.2}, .position = blast.position + offset}));
    };
    const std::array offsets{Vec3{2, 0, 0}, Vec3{0, -2.4, 3.2}, Vec3{-9, 0, 0}};
    const std::array balls{ball_at(offsets[0]), ball_at(offsets[1]), ball_at(offsets[2])};
    must(world.explode(blast));
    for (std::size_t i = 0; i < balls.size(); ++i) {
        const double distance = length(offsets[i]);
        const double blocked = (1 - std::sqrt(1 - 0.04 / (distance * distance))) / 2;
        const double fade = std::max(0.0, 1 - std::pow((distance - 0.133) / blast.radius, 2));
        const double speed = blast.impulse * blocked * fade / must(world.info(balls[i])).mass.mass;
        EXPECT_TRUE(near(velocity_of(world, balls[i]), normalized(offsets[i]) * speed, 0.07 * speed)) << i;
    }
}

TEST(Explosions, AWallTakesItsShareAndSheltersWhatIsBehindIt) {
    for (const bool shielding : {true, false}) {
        World world;
        const BodyId wall = add_box(world, {1.05, 500, 0}, {0.1, 1000, 1000}, {.density = 1e-3});
        const BodyId behind = add_box(world, {3, 0.5, 0});
        const BodyId open = add_box(world, {-3, 0.5, 0});
        must(world.explode({.impulse = 100, .radius = 1e4, .shielding = shielding}));
        EXPECT_LT(velocity_of(world, open).x, 0);
        EXPECT_EQ(velocity_of(world, behind).x > 0, !shielding);
        // A quarter of all directions meet the wall, and on average half of their push is along its normal.
        EXPECT_NEAR(velocity_of(world, wall).x * 100, 100.0 / 8, 1);
    }
}

TEST(Explosions, BreakAWallNearThemAndLeaveAFarOne) {
    World world;
    const Asset wall = block_grid({6, 6, 1}, {0.3, 0.2, 0.1}, materials::mortar, true);
    must(world.add(wall, {.position = {-0.9, 0, -1}}));
    const InstanceId far = must(world.add(wall, {.position = {-0.9, 0, 40}}));
    run(world, 2);
    must(world.explode({.position = {0, 0.6, 0}, .impulse = 10000, .radius = 50}));
    run(world, 10);
    EXPECT_GT(world.stats().broken_bonds, 5U);
    for (const BondId bond : must(world.bonds(far))) EXPECT_FALSE(must(world.state(bond)).broken);
}

} // namespace
} // namespace spall::test
