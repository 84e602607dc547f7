// Bodies that are cut when they are hit, and instances under the integrity graph.
#include "support/worlds.h"

#include <spall/destructible.h>

#include <algorithm>

namespace spall::test {
namespace {

/// 16 cm tall, with a foot, a stem and a bowl whose wall is 3 mm thick.
std::shared_ptr<const Mesh> goblet() {
    const std::vector<std::array<double, 2>> outline{{36, 0},   {36, 3},   {5, 8},   {5, 70}, {32, 90},
                                                     {42, 160}, {39, 160}, {29, 92}, {3, 75}};
    constexpr std::uint32_t sides = 12;
    const auto rings = static_cast<std::uint32_t>(outline.size());
    Mesh mesh;
    for (const auto& [radius, height] : outline) {
        for (std::uint32_t side = 0; side < sides; ++side) {
            mesh.positions.push_back(rotation_about({0, 1, 0}, 2 * pi * side / sides) * Vec3{radius, height, 0} /
                                     1000.0);
        }
    }
    mesh.positions.insert(mesh.positions.end(), {Vec3{}, Vec3{0, 0.075, 0}});
    for (std::uint32_t side = 0; side < sides; ++side) {
        const std::uint32_t next = (side + 1) % sides;
        const std::uint32_t last = (rings - 1) * sides;
        for (std::uint32_t ring = 0; ring < last; ring += sides) {
            mesh.triangles.push_back({{ring + side, ring + next, ring + sides + next}});
            mesh.triangles.push_back({{ring + side, ring + sides + next, ring + sides + side}});
        }
        mesh.triangles.push_back({{last + sides, next, side}});
        mesh.triangles.push_back({{last + sides + 1, last + side, last + next}});
    }
    return std::make_shared<const Mesh>(std::move(mesh));
}

TEST(Destructibles, APreCutPieceBreaksAgainIfItMayAndThereIsRoom) {
    const auto shards = [](int second_fracture, std::size_t limit, double speed) {
        World world = cpu_world({.debris = {.second_fracture_limit = limit}});
        must(world.add(block_grid({2, 2, 1}, {0.3, 0.3, 0.3}, materials::stone), {.second_fracture = second_fracture}));
        must(world.fire({.from = {0.15, 0.45, 0.45}, .velocity = {0, 0, -speed}, .radius = 0.1}));
        std::size_t count = 0;
        for (int step = 0; step < 15; ++step) {
            run(world, 1);
            for (const FractureEvent& fracture : world.events().fractures) count += fracture.pieces.size();
        }
        return count;
    };
    EXPECT_EQ(shards(0, 2000, 40), 0U);
    EXPECT_EQ(shards(8, 2000, 0.6), 0U);
    EXPECT_EQ(shards(8, 0, 40), 0U);
    EXPECT_GE(shards(8, 2000, 40), 8U);
    EXPECT_LE(shards(50, 10, 40), 10U);
}

TEST(Destructibles, ALightThingThatStandsOnTheGroundDoesNotStopWhatBreaksIt) {
    World world;
    must(world.add_destructible({.material = materials::ceramic, .mesh = goblet()}, {}));
    const BodyId ball = must(world.fire({.from = {0, 0.35, 0}, .velocity = {0, -6, 0}, .radius = 0.1}));
    for (int step = 0; step < 5 && world.events().fractures.empty(); ++step) run(world, 1);
    EXPECT_FALSE(world.events().fractures.empty());
    EXPECT_LT(velocity_of(world, ball).y, -3);
}

TEST(Destructibles, NoChipLeavesALandingAtOverTwiceItsSpeed) {
    World world;
    must(world.add_destructible({Box{{0.3, 1, 0.4}}, {0, 0.7, 0}, rotation_about({0.6, 0, 0.8}, 0.5), {0, -8, 0}}, {}));
    double fastest = 0;
    for (int step = 0; step < 10; ++step) {
        run(world, 1);
        for (const BodyId body : world.bodies()) fastest = std::max(fastest, length(velocity_of(world, body)));
    }
    EXPECT_GT(world.stats().bodies, 5U);
    EXPECT_LT(fastest, 16);
}

TEST(Destructibles, ALargeBlockOfGlassSplitsUnderACannonballButNotAPebble) {
    for (const double radius : {0.12, 0.01}) {
        World world;
        const BodyId block =
            must(world.add_destructible({.position = {0, 0.5, 0}, .material = materials::glass}, {.max_pieces = 6}));
        must(world.fire({.from = {0, 0.5, 1}, .radius = radius}));
        run(world, 3);
        EXPECT_EQ(world.contains(block), radius < 0.1);
    }
}

std::size_t bodies_after_drop(const Material& material, double height, double dt) {
    World world = cpu_world({.dt = dt});
    must(world.add_destructible({.position = {0, height, 0}, .material = material, .mesh = goblet()}, {}));
    run_for(world, 0.9);
    for (const BodyId body : world.bodies()) {
        EXPECT_LT(length(position_of(world, body)), 3);
        EXPECT_GT(position_of(world, body).y, -0.005);
    }
    return world.stats().bodies;
}

TEST(Destructibles, AGlassGobletShattersFromAHeightAndASteelOneSurvives) {
    std::vector<double> counts;
    for (const double dt : {1.0 / 60, 1.0 / 120}) {
        // A few millimetres in where it lands decide whether the cracks run up the stem, so one drop says little.
        counts.push_back(0);
        for (const double height : {1.4, 1.45, 1.5, 1.55, 1.6}) {
            const std::size_t count = bodies_after_drop(materials::glass, height, dt);
            EXPECT_GE(count, 6U);
            counts.back() += double(count);
        }
        EXPECT_EQ(bodies_after_drop(materials::glass, 0.002, dt), 1U);
        EXPECT_EQ(bodies_after_drop(materials::steel, 1.5, dt), 1U);
    }
    EXPECT_NEAR(counts[0], counts[1], 0.25 * counts[0]);
}

const BodyDef glass_plate{.shape = Box{{0.4, 0.3, 0.01}}, .material = materials::glass};
const BodyDef stone_block{.shape = Box{{0.5, 0.4, 0.3}}};

/// Strikes a body through its middle, along -z, and steps once.
struct Struck {
    World world = cpu_world(empty_space);
    BodyId body;

    Struck(const BodyDef& def, const DestructibleDef& rule, double energy)
        : body(must(world.add_destructible(def, rule))) {
        strike(energy);
    }
    void strike(double energy) {
        const Vec3 point =
            position_of(world, body) + Vec3{0, 0, std::get<Box>(*must(world.info(body)).shape).size.z / 2};
        must(world.apply_impact(body, {0, 0, -std::sqrt(2 * energy * must(world.info(body)).mass.mass)}, point));
        run(world, 1);
    }
    bool broke() const { return !world.contains(body); }
};

TEST(Destructibles, PiecesKeepMassMomentumAndAngularMomentumAndTheNearestFlyFastest) {
    for (const Shape& shape : {stone_block.shape, Shape{Sphere{0.25}}}) {
        World world = cpu_world(empty_space);
        const BodyDef def{shape, {1, 2, 3}, rotation_about({1, 1, 0}, 0.1), {1, 0, 0}, {0, 2, 1}};
        const BodyId body = must(world.add_destructible(def, {.max_pieces = 30}));
        const Totals before(world);
        const Vec3 point{1.1, 2.1, 3.15};
        const Vec3 impulse{0, 0, -1500};
        must(world.apply_impact(body, impulse, point));
        const Totals after(world);
        ASSERT_GT(world.stats().bodies, 10U);
        EXPECT_NEAR(after.mass, before.mass, 1e-9 * before.mass);
        EXPECT_TRUE(near(after.momentum, before.momentum + impulse, 0.01));
        EXPECT_TRUE(near(after.angular_momentum, before.angular_momentum + cross(point, impulse), 0.05));
        std::vector<BodyId> pieces = world.bodies();
        std::ranges::sort(pieces, {}, [&](BodyId piece) { return length(position_of(world, piece) - point); });
        EXPECT_LT(velocity_of(world, pieces.front()).z, velocity_of(world, pieces.back()).z - 5);
    }
}

TEST(Destructibles, MoreEnergyGivesMorePiecesAndCracksNeverCostMoreThanItSupplies) {
    Material tough = materials::concrete;
    tough.fracture_energy = 4000;
    tough.tensile_strength = 1e5;
    for (const BodyDef& def : {glass_plate, BodyDef{.shape = stone_block.shape, .material = tough}}) {
        std::size_t previous = 0;
        for (const double energy : {100.0, 2000.0, 40000.0}) {
            const Struck struck(def, {.max_pieces = 400, .smallest_piece = 0},
                                energy * (def.material == tough ? 1 : 0.1));
            EXPECT_GT(struck.world.stats().bodies, previous);
            previous = struck.world.stats().bodies;
            for (const FractureEvent& event : struck.world.events().fractures) {
                std::vector<BodyId> accounted = struck.world.bodies();
                for (const CrushEvent& dust : struck.world.events().crushes) accounted.push_back(dust.body);
                EXPECT_TRUE(std::ranges::is_permutation(event.pieces, accounted));
                EXPECT_LE(event.crack_area * def.material.fracture_energy, event.energy);
            }
        }
        EXPECT_GT(previous, 5U);
    }
}

TEST(Destructibles, ADeeperFlawBreaksAtALighterBlow) {
    EXPECT_FALSE(Struck(glass_plate, {.flaws = {.size = 10e-6, .scatter = 0}}, 2).broke());
    EXPECT_TRUE(Struck(glass_plate, {.flaws = {.size = 1e-3, .scatter = 0}}, 2).broke());
    EXPECT_FALSE(Struck({.shape = glass_plate.shape, .material = {}}, {}, 1e5).broke());
}

TEST(Destructibles, ABlowThatDentsWarmSteelShattersColdSteel) {
    const BodyDef plate{.shape = glass_plate.shape, .material = materials::steel};
    Struck warm(plate, {}, 600);
    ASSERT_FALSE(warm.broke());
    ASSERT_EQ(warm.world.events().dents.size(), 1U);
    EXPECT_GT(warm.world.events().dents[0].depth, 1e-3);
    EXPECT_TRUE(Struck(plate, {.temperature = 200}, 600).broke());
    EXPECT_TRUE(Struck(plate, {}, 5).world.events().dents.empty());
    for (int blow = 0; blow < 10 && !warm.broke(); ++blow) warm.strike(600);
    EXPECT_TRUE(warm.broke());
}

TEST(Destructibles, ADentShowsInTheMesh) {
    World world = cpu_world(empty_space);
    const auto mesh = goblet();
    const BodyId body = must(world.add_destructible({.material = materials::steel, .mesh = mesh}, {}));
    const std::size_t rim = 5 * 12;
    must(world.apply_impact(body, {-3, 0, 0}, mesh->positions[rim]));
    run(world, 1);
    ASSERT_EQ(world.events().dents.size(), 1U);
    const Mesh& dented = *must(world.info(body)).mesh;
    EXPECT_TRUE(near(dented.positions[rim], mesh->positions[rim] - Vec3{world.events().dents[0].depth, 0, 0}, 1e-9));
    EXPECT_EQ(dented.positions[0], mesh->positions[0]);
}

TEST(Destructibles, APaneThatBreaksNeitherStopsTheBallNorSpeedsItUp) {
    for (const int budget : {0, 1000}) {
        for (const double speed : {3.0, 30.0}) {
            // The ball arrives at each moment of a step in turn.
            for (int eighth = 0; eighth < 8; ++eighth) {
                SCOPED_TRACE(testing::Message() << budget << " " << speed << " " << eighth);
                World world = cpu_world({.gravity = {}, .ground = false, .cutting_per_step = budget});
                BodyDef pane = glass_plate;
                pane.motion = Motion::fixed;
                const BodyId body = must(world.add_destructible(pane, {.max_pieces = 40}));
                const double start = 0.065 + speed * world.dt() * (1.05 + eighth / 8.0);
                const BodyId ball =
                    must(world.fire({.from = {0.05, 0, start}, .velocity = {0, 0, -speed}, .radius = 0.06}));
                const double energy = Totals(world).kinetic_energy;
                run(world, 3);
                EXPECT_EQ(world.contains(body), budget > 0 && speed > 10)
                    << "only a slow ball needs the pieces at once";
                run(world, 7);
                EXPECT_FALSE(world.contains(body));
                EXPECT_LT(velocity_of(world, ball).z, -speed / 2);
                EXPECT_LT(position_of(world, ball).z, -0.1);
                EXPECT_LT(Totals(world).kinetic_energy, energy);
            }
        }
    }
}

TEST(Destructibles, ABallThatPassesAPaneAwaitingItsPiecesStillMeetsTheWallBehind) {
    World world = cpu_world({.gravity = {}, .ground = false, .cutting_per_step = 1000});
    BodyDef pane = glass_plate;
    pane.motion = Motion::fixed;
    must(world.add_destructible(pane, {.max_pieces = 40}));
    add_box(world, {0, 0, -0.04}, {2, 2, 0.02}, materials::steel, Motion::fixed);
    const BodyId ball = must(world.fire({.from = {0.05, 0, 1.3}, .velocity = {0, 0, -30}, .radius = 0.06}));
    run(world, 10);
    EXPECT_GT(position_of(world, ball).z, 0);
}

TEST(Destructibles, TheShardsOfADroppedGobletScatterWithoutGainingEnergy) {
    for (const int budget : {0, 5000}) {
        World world = cpu_world({.cutting_per_step = budget});
        const BodyId body =
            must(world.add_destructible({.position = {0, 1.5, 0}, .material = materials::glass, .mesh = goblet()}, {}));
        const double energy = must(world.info(body)).mass.mass * g * 1.6;
        for (int step = 0; step < 100; ++step) {
            run(world, 1);
            EXPECT_LT(Totals(world).kinetic_energy, energy);
        }
        std::vector<double> distances;
        for (const BodyId shard : world.bodies()) distances.push_back(length(position_of(world, shard)));
        std::ranges::sort(distances);
        EXPECT_GT(distances[distances.size() / 2], 0.16) << "half of them lie further off than it was tall";
        EXPECT_GT(distances.back(), 0.5);
    }
}

TEST(Destructibles, PiecesBreakAgainDownToTheDepthAndSizeLimits) {
    const auto generations = [](int depth, double smallest) {
        Struck struck({.shape = stone_block.shape, .filter = {.mask = 0}},
                      {.max_pieces = 4, .depth = depth, .smallest_piece = smallest}, 1e5);
        int count = 0;
        for (; struck.broke() && count < 5; ++count) {
            struck.body = struck.world.events().fractures.at(0).pieces.at(0);
            must(struck.world.apply_impact(struck.body, {0, 0, 100 * must(struck.world.info(struck.body)).mass.mass},
                                           position_of(struck.world, struck.body)));
            run(struck.world, 1);
        }
        return count;
    };
    EXPECT_EQ(generations(1, 0.01), 1);
    EXPECT_EQ(generations(3, 0.01), 3);
    EXPECT_EQ(generations(3, 0.4), 1);
}

TEST(Destructibles, BackgroundCutsArriveInTurnAtFixedStepsAndSurviveARestore) {
    World world = cpu_world({.gravity = {}, .ground = false, .cutting_per_step = 500});
    std::vector<BodyId> blocks;
    for (const double x : {0.0, 5.0, 10.0}) {
        blocks.push_back(
            must(world.add_destructible({.shape = stone_block.shape, .position = {x, 0, 0}}, {.max_pieces = 12})));
        must(world.apply_impact(blocks.back(), {0, 0, -3000}, {x, 0, 0.15}));
    }
    must(world.remove(blocks[2]));
    const Totals before(world);
    const Snapshot snapshot = must(world.snapshot());
    std::vector<std::uint64_t> hashes;
    for (int round = 0; round < 2; ++round) {
        must(world.restore(snapshot));
        // Each cut counts 12 triangles and 12 pieces, which is three steps' work.
        for (int step = 1; step <= 10; ++step) {
            run(world, 1);
            EXPECT_EQ(world.contains(blocks[0]), step < 3);
            EXPECT_EQ(world.contains(blocks[1]), step < 6);
        }
        hashes.push_back(world.state_hash());
    }
    EXPECT_EQ(hashes[0], hashes[1]);
    EXPECT_TRUE(near(Totals(world).momentum, before.momentum, 0.02 * length(before.momentum)));
}

TEST(Destructibles, ARestoreUndoesAFractureAndItsPiecesAreDebris) {
    World world = cpu_world({.debris = {.lifetime = 0.2}});
    const BodyId body =
        must(world.add_destructible({.shape = stone_block.shape, .position = {0, 0.2, 0}}, {.max_pieces = 8}));
    const Snapshot whole = must(world.snapshot());
    std::vector<std::uint64_t> hashes;
    for (int round = 0; round < 2; ++round) {
        must(world.restore(whole));
        EXPECT_EQ(world.bodies(), std::vector{body});
        must(world.explode({.position = {0, 0.2, 0.3}}));
        run(world, 5);
        EXPECT_GT(world.stats().bodies, 4U);
        hashes.push_back(world.state_hash());
        run(world, 8);
        EXPECT_EQ(world.stats().bodies, 0U);
    }
    EXPECT_EQ(hashes[0], hashes[1]);
}

TEST(Destructibles, BadInputIsRefused) {
    World world;
    EXPECT_TRUE(refused(world.add_destructible({.shape = Plane{}, .motion = Motion::fixed}, {}), "plane"));
    EXPECT_TRUE(refused(world.add_destructible({}, {.max_pieces = 1}), "max_pieces"));
    EXPECT_TRUE(refused(world.add_destructible({}, {.flaws = {.size = -1}}), "flaw size"));
    EXPECT_TRUE(refused(world.add_destructible({.mesh = std::make_shared<const Mesh>()}, {}), "triangle"));
    EXPECT_TRUE(refused(world.apply_impact({}, {1, 0, 0}, {}), "null"));
    EXPECT_EQ(world.stats().bodies, 0U);
}

TEST(IntegrityRule, ImpactsWearAnInstanceUntilItsTopFalls) {
    World world;
    const Asset post = block_grid({1, 5, 1}, {0.3, 0.3, 0.3}, materials::wood, true);
    const InstanceId id = must(world.add(post, {.integrity = IntegrityDef{}}));
    const auto chop = [&] {
        const BodyId piece = must(world.bodies(id))[2];
        must(world.apply_impact(piece, {200, 0, 0}, position_of(world, piece)));
        run(world, 1);
        return world.stats().broken_bonds;
    };
    const Snapshot fresh = must(world.snapshot());
    EXPECT_EQ(chop(), 0U);
    EXPECT_NEAR(must(world.state(must(world.bonds(id))[1])).load.utilisation, 200.0 / 350, 1e-9);
    must(world.restore(fresh));
    EXPECT_EQ(chop(), 0U);
    EXPECT_EQ(chop(), 2U);
    EXPECT_EQ(world.events().splits.size(), 2U);
    must(world.rebuild(id));
    EXPECT_EQ(chop(), 0U);
}

TEST(IntegrityRule, ABallGoesThroughGlassAndBouncesOffWood) {
    for (const Material& material : {materials::glass, materials::wood}) {
        World world = cpu_world(empty_space);
        must(world.add(block_grid({5, 5, 1}, {0.2, 0.2, 0.02}, material, true), {.integrity = IntegrityDef{}}));
        const BodyId ball = must(world.fire({.from = {0.5, 0.5, 1}, .velocity = {0, 0, -20}, .radius = 0.06}));
        run(world, 10);
        const bool glass = material == materials::glass;
        EXPECT_EQ(world.stats().broken_bonds > 0, glass);
        EXPECT_EQ(velocity_of(world, ball).z < -10, glass);
    }
}

} // namespace
} // namespace spall::test
