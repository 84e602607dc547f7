// Faults of contacts that users have reported of other engines, each with its right value, on each back end.
#include "core/algebra.h"
#include "core/random.h"
#include "scenes/shard_drops.h"
#include "support/worlds.h"

#include <spall/fracture.h>

namespace spall::test {
namespace {

class Contacts : public OnEachBackend {};
SPALL_ON_EACH_BACKEND(Contacts);

const Material ideal{.density = 1000, .rolling_resistance = 0};
const Material bouncy{.density = 1000, .friction = 0, .restitution = 1};
const WorldDef groundless{.ground = false, .ground_material = ideal};

TEST_P(Contacts, ABallRollsOverFlushTilesAsOverOneSlab) {
    World world = make_world(groundless);
    for (int i = 0; i < 16; ++i) add_box(world, {double(i), -0.25, 0}, {1, 0.5, 2}, ideal, Motion::fixed);
    const BodyId ball = must(world.add_body({Sphere{0.25}, {0, 0.25, 0.13}, {}, {6, 0, 0}, {0, 0, -24}, ideal}));
    for (int step = 0; step < 120; ++step) {
        run(world, 1);
        ASSERT_NEAR(position_of(world, ball).y, 0.25, 0.002) << step;
    }
    EXPECT_NEAR(velocity_of(world, ball).x, 6, 0.12);
}

TEST_P(Contacts, ABoxSlidesOverTheSeamsOfAMesh) {
    World world = make_world(groundless);
    must(world.add_body({.shape = scenes::flat_mesh(32, 0.5), .position = {6, 0, 0}, .motion = Motion::fixed}));
    const BodyId box = must(world.add_body({Box{{0.4, 0.4, 0.4}}, {0, 0.2, 0.13}, {}, {6, 0, 0}, {}, {.friction = 0}}));
    run(world, 120);
    EXPECT_TRUE(near(velocity_of(world, box), {6, 0, 0}, 0.12));
    EXPECT_TRUE(near(position_of(world, box), {12, 0.2, 0.13}, 0.05));
}

TEST_P(Contacts, RollingResistanceStopsABall) {
    World world = make_world({.ground_material = ideal});
    const BodyId ball =
        must(world.add_body({Sphere{0.2}, {0, 0.2, 0}, {}, {1, 0, 0}, {0, 0, -5}, {.rolling_resistance = 0.1}}));
    run(world, 150);
    const double slowing = 5.0 / 7 * 0.1 * g, distance = 1 / (2 * slowing);
    EXPECT_NEAR(position_of(world, ball).x, distance, 0.02 * distance);
    EXPECT_TRUE(must(world.state(ball)).asleep);
}

TEST_P(Contacts, ABallThatSpinsOnTheSpotStops) {
    World world = make_world({.ground_material = ideal});
    const BodyId ball =
        must(world.add_body({Sphere{0.1}, {0, 0.1, 0}, {}, {}, {0, 10, 0}, {.rolling_resistance = 0.1}}));
    run(world, 90);
    EXPECT_TRUE(must(world.state(ball)).asleep);
}

TEST_P(Contacts, ASmallBallWithARestitutionOfOneKeepsItsHeight) {
    World world = make_world();
    const BodyId ball = must(world.add_body({.shape = Sphere{0.014}, .position = {0, 0.314, 0}, .material = bouncy}));
    int bounces = 0;
    for (int step = 0; step < 400 && bounces < 10; ++step) {
        const bool fell = velocity_of(world, ball).y < 0;
        run(world, 1);
        bounces += fell && velocity_of(world, ball).y > 0 ? 1 : 0;
    }
    EXPECT_EQ(bounces, 10);
    const Totals totals(world);
    EXPECT_NEAR(totals.energy() / (totals.mass * g) - 0.014, 0.3, 0.015);
}

TEST_P(Contacts, AFastBallKeepsItsSpeedInTheCornersOfARoom) {
    World world = make_world(empty_space);
    for (const double side : {-2.0, 2.0}) {
        add_box(world, {side, 0, 0}, {0.05, 4.1, 4}, materials::stone, Motion::fixed);
        add_box(world, {0, side, 0}, {4.1, 0.05, 4}, materials::stone, Motion::fixed);
    }
    const BodyId ball = must(world.add_body({Sphere{0.05}, {0.1, 0.3, 0}, {}, {80, 60, 0}, {}, bouncy}));
    run(world, 300);
    EXPECT_TRUE(near(absolute(velocity_of(world, ball)), {80, 60, 0}, 2));
    EXPECT_LT(largest(absolute(position_of(world, ball))), 2);
}

TEST_P(Contacts, NewtonsCradlePassesTheBlowToItsLastBall) {
    World world = make_world(empty_space);
    std::vector<BodyId> balls{must(world.add_body({Sphere{0.1}, {-0.31, 0, 0}, {}, {2, 0, 0}, {}, bouncy}))};
    for (int i = 1; i < 5; ++i)
        balls.push_back(must(world.add_body({Sphere{0.1}, {0.202 * i, 0, 0}, {}, {}, {}, bouncy})));
    run(world, 30);
    for (const BodyId ball : balls) EXPECT_NEAR(velocity_of(world, ball).x, ball == balls.back() ? 2 : 0, 0.04);
}

TEST_P(Contacts, ATonneDroppedOnAKilogramRestsOnTopOfIt) {
    World world = make_world();
    must(world.add_body(weighing(1, {Box{{0.5, 0.5, 0.5}}, {0, 0.25, 0}})));
    const BodyId heavy = must(world.add_body(weighing(1000, {Box{{0.5, 0.5, 0.5}}, {0.03, 1.75, 0.02}})));
    run(world, 120);
    EXPECT_NEAR(position_of(world, heavy).y, 0.75, 0.015);
}

TEST_P(Contacts, AThinHullRestsOnAFlatMesh) {
    World world = make_world(groundless);
    must(world.add_body({.shape = scenes::flat_mesh(6, 2), .motion = Motion::fixed}));
    Hull chip;
    for (const double z : {-0.0095, 0.0095}) {
        for (const Vec3 corner :
             {Vec3{-0.25, 0.232}, {-0.305, -0.278}, {0.304, -0.278}, {0.169, 0.106}, {-0.108, 0.278}})
            chip.points.push_back(corner + Vec3{0, 0, z});
    }
    const BodyId body = must(world.add_body({chip,
                                             {-0.3696, 1.2465, -0.6219},
                                             normalized(Quat{-0.0218, 0.013, 0.0006, 0.9997}),
                                             {0.7193, 0, 0.7222},
                                             {1.0296, 1.8824, 0.8008},
                                             materials::brick}));
    run(world, 150);
    EXPECT_NEAR(position_of(world, body).y, 0.0095, 0.0002);
}

TEST_P(Contacts, NoShardFallsThroughAFloor) {
    const std::vector<Piece> shards = must(scenes::sample_shards());
    for (const scenes::Floor floor : {scenes::Floor::flat_mesh, scenes::Floor::hilly_mesh, scenes::Floor::tiles}) {
        World world = make_world(groundless);
        const int count = GetParam() == "cpu" ? 500 : 100;
        EXPECT_EQ(must(scenes::count_lost_shards(world, shards, {floor, count})), 0) << int(floor);
    }
}

TEST_P(Contacts, PlatesThatSlapDownOnASeamDoNotCatchInIt) {
    World world = make_world(groundless);
    for (const double x : {-4, 4}) add_box(world, {x, -0.025, 0}, {8, 0.05, 16}, {}, Motion::fixed);
    constexpr Vec3 size{0.4, 0.02, 0.3};
    Random random(1);
    std::vector<BodyId> plates;
    for (int i = 0; i < 100; ++i) {
        plates.push_back(must(world.add_body({.shape = Box{size},
                                              .position = random.in_box({-0.1, 0.5, -1}, {0.1, 0.8, 1}),
                                              .rotation = random.rotation(),
                                              .velocity = {0, -14, 0},
                                              .filter = {2, ~2U}})));
    }
    run(world, 90);
    for (const BodyId plate : plates) {
        const Pose pose = pose_of(world, plate);
        EXPECT_GT(pose.position.y - dot(absolute(inverse(pose.rotation) * Vec3{0, 1, 0}), size) / 2, -0.005);
    }
}

TEST_P(Contacts, FastSpinningPlatesAndRodsStopAtAMesh) {
    World world = make_world(empty_space);
    const TriangleMesh wall{{{0, -5, -5}, {0, 5, -5}, {0, 5, 5}, {0, -5, 5}}, {{0, 1, 2}, {0, 2, 3}}};
    must(world.add_body({.shape = wall, .motion = Motion::fixed}));
    const BodyId plate = must(world.add_body({Box{{0.004, 0.3, 0.3}}, {-7.3, 0, 0.3}, {}, {300, 0, 0}, {0, 25, 9}}));
    const BodyId rod = must(world.add_body({Capsule{0.01, 0.5}, {-7.3, 1, 0.3}, {}, {300, 0, 0}, {0, 0, 40}}));
    run(world, 60);
    EXPECT_LT(position_of(world, plate).x, 0);
    EXPECT_LT(position_of(world, rod).x, 0);
}

TEST_P(Contacts, SpinningCompoundsStopAtAMesh) {
    World world = make_world(empty_space);
    const TriangleMesh wall{{{0, -90, -90}, {0, 90, -90}, {0, 90, 90}, {0, -90, 90}}, {{0, 1, 2}, {0, 2, 3}}};
    must(world.add_body({.shape = wall, .motion = Motion::fixed}));
    const Box plate{{0.004, 0.1, 0.15}};
    const Compound shard{{{plate, {{0, -0.1, 0}, {}}}, {plate, {}}, {plate, {{0, 0.1, 0}, {}}}}};
    Random random(1);
    std::vector<BodyId> shards;
    for (int i = 0; i < 200; ++i) {
        shards.push_back(must(world.add_body({.shape = shard,
                                              .position = random.in_box({-2, -5, -5}, {-1, 5, 5}),
                                              .rotation = random.rotation(),
                                              .velocity = random.in_box({10, 0, 0}, {100, 0, 0}),
                                              .angular_velocity = random.in_box({-100, -100, -100}, {100, 100, 100}),
                                              .filter = {2, ~2U}})));
    }
    run(world, 30);
    EXPECT_EQ(std::ranges::count_if(shards, [&](BodyId body) { return position_of(world, body).x > 0; }), 0);
}

TEST_P(Contacts, ABeamStaysOnLedgesOfFourMillimetres) {
    World world = make_world();
    for (const double x : {-0.996, 0.996}) add_box(world, {x, 0.5, 0}, {1, 1, 1}, materials::stone, Motion::fixed);
    const BodyId beam = add_box(world, {0, 1.15, 0}, {1, 0.3, 0.3}, materials::stone);
    run(world, 60);
    EXPECT_NEAR(position_of(world, beam).y, 1.15, 0.001);
    EXPECT_TRUE(must(world.state(beam)).asleep);
}

TEST_P(Contacts, ThinPlatesStackInOrder) {
    World world = make_world();
    std::vector<BodyId> plates;
    for (int i = 0; i < 8; ++i) {
        plates.push_back(must(world.add_body({.shape = Box{{1, 0.002, 1}},
                                              .position = {0.01 * i, 0.05 * (i + 1), 0},
                                              .rotation = rotation_about({0, 1, 0}, 0.2 * i),
                                              .material = materials::steel})));
    }
    run(world, 90);
    for (int i = 0; i < 8; ++i) {
        const double height = 0.001 + 0.002 * i;
        EXPECT_NEAR(position_of(world, plates[i]).y, height, 0.05 * height) << i;
    }
}

TEST_P(Contacts, ThinPlatesThatLandTogetherKeepTheirOrder) {
    Random random(1);
    for (int trial = 0; trial < (GetParam() == "gpu" ? 2 : 12); ++trial) {
        World world = make_world();
        const double lowest = random.uniform(0.05, 0.6), spacing = random.uniform(0.005, 0.05);
        std::vector<BodyId> plates;
        for (int i = 0; i < 5; ++i) {
            const Vec3 position{0.01 * i, lowest + spacing * i + random.uniform(0, 0.002), 0};
            plates.push_back(add_box(world, position, {0.3, 0.002, 0.3}, materials::steel));
        }
        run(world, 75);
        for (int i = 0; i < 5; ++i) EXPECT_NEAR(position_of(world, plates[i]).y, 0.001 + 0.002 * i, 2e-4) << trial;
    }
}

/// A torus about z, of radii 0.2 and 0.04 m.
Mesh ring_mesh() {
    constexpr std::uint32_t segments = 20, sides = 8;
    const auto corner = [](std::uint32_t segment, std::uint32_t side) {
        return segment % segments * sides + side % sides;
    };
    Mesh mesh;
    for (std::uint32_t i = 0; i < segments; ++i) {
        for (std::uint32_t j = 0; j < sides; ++j) {
            const Vec3 section = Vec3{0.2, 0, 0} + rotation_about({0, -1, 0}, 2 * pi * j / sides) * Vec3{0.04, 0, 0};
            mesh.positions.push_back(rotation_about({0, 0, 1}, 2 * pi * i / segments) * section);
            mesh.triangles.push_back({{corner(i, j), corner(i + 1, j), corner(i + 1, j + 1)}});
            mesh.triangles.push_back({{corner(i, j), corner(i + 1, j + 1), corner(i, j + 1)}});
        }
    }
    return mesh;
}

TEST_P(Contacts, LinkedRingsHangFromEachOther) {
    Asset ring = must(fracture(ring_mesh(), {.pieces = 1, .material = materials::steel}));
    World world = make_world();
    std::vector<BodyId> links;
    for (int i = 0; i < 5; ++i) {
        ring.pieces.at(0).fixed = i == 0;
        const InstanceDef place{{0, 3 - 0.3 * i, 0}, rotation_about({0, 1, 0}, i % 2 * pi / 2)};
        links.push_back(must(world.bodies(must(world.add(ring, place))))[0]);
    }
    run(world, 120);
    for (int i = 1; i < 5; ++i)
        EXPECT_NEAR(length(position_of(world, links[i]) - position_of(world, links[i - 1])), 0.31, 0.0155) << i;
}

Hull plate(Vec3 size) {
    Hull hull;
    for (int i = 0; i < 8; ++i)
        hull.points.push_back(scaled(size, {(i & 1) - 0.5, (i >> 1 & 1) - 0.5, (i >> 2) - 0.5}));
    return hull;
}

TEST_P(Contacts, APlateThatHasStuckInTheSeamOfATiledFloorComesOut) {
    for (const Shape& shape : {Shape{Box{{0.004, 0.2, 0.2}}}, Shape{plate({0.004, 0.2, 0.2})}}) {
        World world = make_world(groundless);
        for (const double x : {-1, 1}) add_box(world, {x, -0.25, 0}, {2, 0.5, 2}, ideal, Motion::fixed);
        const BodyId shard = must(world.add_body({shape, {0.01, 0.05, 0}, rotation_about({0, 0, 1}, -0.2)}));
        run(world, 120);
        EXPECT_NEAR(position_of(world, shard).y, 0.002, 0.001);
    }
}

TEST_P(Contacts, APlateWhoseTipHasSlidUnderTheFarSideOfAValleyComesOut) {
    World world = make_world(groundless);
    TriangleMesh valley = scenes::flat_mesh(4, 1);
    for (Vec3& point : valley.positions) point.y = std::max(0.0, -0.5 * point.x);
    must(world.add_body({.shape = valley, .motion = Motion::fixed}));
    const Quat slope = rotation_about({0, 0, 1}, -std::atan(0.5));
    const BodyId shard = must(world.add_body({plate({0.3, 0.004, 0.1}), slope * Vec3{-0.09, 0.001, 0.5}, slope}));
    run(world, 90);
    EXPECT_GT((pose_of(world, shard) * Vec3{0.15, 0, 0}).y, -0.005);
}

TEST_P(Contacts, APlateThatHasCutIntoARidgeOrAValleyComesOut) {
    Random random(2);
    for (const double slope : {0.3, -0.3, 0.15, -0.15}) {
        World world = make_world(groundless);
        const auto height = [&](double x) { return slope * std::min(x, 0.0); };
        TriangleMesh fold = scenes::flat_mesh(8, 1);
        for (Vec3& point : fold.positions) point.y = height(point.x);
        must(world.add_body({.shape = fold, .motion = Motion::fixed}));
        // Each stands on edge across the fold, with its centre just over the slope.
        std::vector<BodyId> shards;
        for (int i = 0; i < 7; ++i) {
            const double x = random.uniform(-0.08, -0.01);
            const Quat turn = rotation_about({0, 1, 0}, random.uniform(-0.7, 0.7)) * rotation_about({1, 0, 0}, 1.4);
            shards.push_back(must(world.add_body({plate({0.3, 0.004, 0.1}), {x, height(x) + 0.002, i - 3.5}, turn})));
        }
        run(world, 120);
        for (const BodyId shard : shards) {
            for (const Vec3 corner : {Vec3{0.15, 0, 0.05}, {0.15, 0, -0.05}, {-0.15, 0, 0.05}, {-0.15, 0, -0.05}}) {
                const Vec3 point = pose_of(world, shard) * corner;
                EXPECT_GT(point.y - height(point.x), -0.005) << slope;
            }
        }
    }
}

TEST_P(Contacts, AShallowBowlThatIsPushedOutOfTheGroundComesToRest) {
    World world = make_world();
    Random random(4);
    Hull bowl;
    for (int i = 0; i < 60; ++i) {
        const Vec3 point = random.in_box({-0.1, 0, -0.1}, {0.1, 0, 0.1});
        bowl.points.push_back(point + Vec3{0, 0.4 * length_squared(point), 0});
    }
    const BodyId body = must(world.add_body({.shape = bowl, .position = {0, -0.005, 0}}));
    run(world, 180);
    EXPECT_TRUE(must(world.state(body)).asleep);
    EXPECT_GT(position_of(world, body).y, -0.0015);
}

TEST_P(Contacts, PushingOutDoesNotSqueezeALightBodyFromAHeavyVice) {
    World world = make_world();
    Compound vice{{{Box{{0.5, 0.2, 0.5}}, {}}}};
    for (const double side : {-1, 1})
        vice.parts.push_back(
            {Box{{0.1, 0.1, 0.1}}, {{0.057 * side, 0.14, 0}, rotation_about({0, 0, 1}, -0.05 * side)}});
    must(world.add_body({.shape = vice, .position = {0, 0.1, 0}}));
    const BodyId chip = add_box(world, {0, 0.26, 0}, {0.024, 0.02, 0.02}, {.friction = 0.005});
    for (int step = 0; step < 90; ++step) {
        run(world, 1);
        ASSERT_LT(length(velocity_of(world, chip)), 2) << step;
    }
}

TEST_P(Contacts, HullsThatMeetEdgeToEdgeBearNothingOnEachOther) {
    for (int turn = 0; turn < 6; ++turn) {
        World world = make_world(groundless);
        const Quat yaw = rotation_about({0, 1, 0}, turn);
        for (const double side : {-1, 1})
            must(world.add_body({.shape = plate({1, 0.6, 2}),
                                 .position = yaw * Vec3{1.25 * side, -0.3, 0},
                                 .rotation = yaw,
                                 .motion = Motion::fixed}));
        const BodyId block = must(world.add_body({plate({1.5, 0.9, 0.3}), yaw * Vec3{0, 0.45, 0.2}, yaw}));
        run(world, 6);
        EXPECT_NEAR(velocity_of(world, block).y, -0.1 * g, 0.01) << turn;
    }
}

TEST_P(Contacts, APlankThatRocksOnANarrowBeamGoesToSleep) {
    World world = make_world(groundless);
    add_box(world, {0, -0.1, 0}, {0.07, 0.2, 1}, materials::wood, Motion::fixed);
    const BodyId plank = must(world.add_body(
        {Box{{2.4, 0.02, 0.2}}, {0, 0.012, 0}, rotation_about({0, 0, 1}, 0.05), {}, {}, materials::wood}));
    run(world, 120);
    EXPECT_FALSE(must(world.state(plank)).asleep);
    run(world, 420);
    EXPECT_TRUE(must(world.state(plank)).asleep);
}

TEST_P(Contacts, ABoxKeepsItsPlaceOnATurntable) {
    World world = make_world(groundless);
    must(world.add_body({.shape = Box{{4, 0.2, 4}}, .angular_velocity = {0, 1.5, 0}, .motion = Motion::kinematic}));
    const BodyId box = must(world.add_body({Box{{0.3, 0.3, 0.3}}, {1, 0.25, 0}, {}, {0, 0, -1.5}, {0, 1.5, 0}}));
    run(world, 600);
    EXPECT_NEAR(length(position_of(world, box) - Vec3{0, 0.25, 0}), 1, 0.02);
}

TEST_P(Contacts, ASlowDriftIsNotTakenForRest) {
    World world = make_world(empty_space);
    const BodyId box = must(world.add_body({.velocity = {0.008, 0, 0}}));
    run(world, 300);
    EXPECT_NEAR(position_of(world, box).x, 0.04, 0.0008);
}

TEST_P(Contacts, AFreeSpinKeepsItsAngularMomentum) {
    World world = make_world(empty_space);
    must(world.add_body({.shape = Box{{0.1, 0.4, 0.8}}, .angular_velocity = {20, 0, 3}}));
    const Totals before(world);
    run(world, 600);
    const Totals after(world);
    EXPECT_TRUE(near(after.angular_momentum, before.angular_momentum, 0.02 * length(before.angular_momentum)));
    EXPECT_NEAR(after.kinetic_energy, before.kinetic_energy, 0.02 * before.kinetic_energy);
}

} // namespace
} // namespace spall::test
