// Shape casts, depths, contacts, sensors and debug lines, against closed forms.
#include "core/random.h"
#include "support/worlds.h"

#include <spall/debug_lines.h>

#include <algorithm>

namespace spall::test {
namespace {

class GameQueries : public OnEachBackend {};
SPALL_ON_EACH_BACKEND(GameQueries);

TEST(ShapeCast, EachShapeStopsWhereItFirstTouchesEachKindOfFloor) {
    const TriangleMesh sheet{{{-9, 0, -9}, {9, 0, -9}, {9, 0, 9}, {-9, 0, 9}}, {{0, 2, 1}, {0, 3, 2}}};
    const Quat tilted = rotation_about({0, 0, 1}, pi / 4);
    const Compound pair{{{Sphere{0.2}, {{1, 0, 0}}}, {Sphere{0.2}, {{-1, 0, 0}}}}};
    const std::vector<std::tuple<Shape, Quat, double>> shapes{
        {Box{}, {}, 0.5},       {Box{}, tilted, std::sqrt(0.5)}, {Capsule{0.25, 1}, {}, 0.75},
        {Sphere{0.3}, {}, 0.3}, {Box{{30, 1, 30}}, {}, 0.5},     {pair, tilted, std::sqrt(0.5) + 0.2}};
    for (const auto& [floor, y] : {std::pair<Shape, double>{Plane{}, 0}, {sheet, 0}, {Box{{18, 2, 18}}, -1}}) {
        World world = cpu_world(empty_space);
        const BodyId body = must(world.add_body({.shape = floor, .position = {0, y, 0}, .motion = Motion::fixed}));
        for (const auto& [shape, rotation, below] : shapes) {
            const auto hit = must(world.cast({shape, rotation, {{1, 5, 1}, {0, -2, 0}}}));
            ASSERT_TRUE(hit);
            EXPECT_EQ(hit->body, body);
            EXPECT_NEAR(hit->distance, 5 - below, 1e-4);
            EXPECT_TRUE(near(hit->normal, {0, 1, 0}, 1e-4));
            EXPECT_NEAR(hit->point.y, 0, 1e-3);
            EXPECT_FALSE(must(world.cast({shape, rotation, {{1, 5, 1}, {0, -1, 0}, 4.99 - below}})));
            EXPECT_FALSE(must(world.cast({shape, rotation, {{1, below - 0.01, 1}, {0, 1, 0}}})));
        }
    }
}

TEST(ShapeCast, ItEndsTouchingAndPassesThroughNothing) {
    Random random(20);
    const auto any_shape = [&]() -> Shape {
        const std::uint32_t kind = random.below(3);
        if (kind == 0) return Box{random.in_box({0.2, 0.2, 0.2}, {2, 2, 2})};
        if (kind == 1) return Capsule{random.uniform(0.1, 0.5), random.uniform(0.2, 2)};
        Hull hull;
        for (int i = 0; i < 10; ++i) hull.points.push_back(random.direction());
        return hull;
    };
    int hits = 0;
    for (int round = 0; round < 300; ++round) {
        World world = cpu_world(empty_space);
        must(world.add_body({.shape = any_shape(), .rotation = random.rotation()}));
        const Vec3 from = random.direction() * 6.0, direction = normalized(random.direction() * 1.5 - from);
        const ShapeCast cast{any_shape(), random.rotation(), {from, direction}};
        const auto touches = [&](double distance) {
            return !must(world.overlap(cast.shape, {from + direction * distance, cast.rotation})).empty();
        };
        const auto hit = must(world.cast(cast));
        for (double at = 0; at < (hit ? hit->distance - 1e-3 : 12); at += 0.25) ASSERT_FALSE(touches(at)) << round;
        if (!hit) continue;
        ++hits;
        EXPECT_TRUE(touches(hit->distance + 2e-3)) << round;
        EXPECT_FALSE(touches(hit->distance - 2e-3)) << round;
        EXPECT_FALSE(must(world.overlap(Sphere{0.005}, {hit->point})).empty()) << round;
        EXPECT_LT(dot(hit->normal, direction), 0);
    }
    EXPECT_GT(hits, 100);
}

TEST(ShapeCast, ItHeedsItsMaskAndItsOwnBodyAndRefusesBadInput) {
    World world;
    const BodyId own = add_box(world, {0, 3, 0});
    const BodyId ghost = must(world.add_body({.shape = Box{}, .position = {0, 1, 0}, .filter = {2, 2}}));
    const Ray down{{0, 5, 0}, {0, -1, 0}};
    EXPECT_EQ(must(world.cast({Sphere{}, {}, down}))->body, own);
    EXPECT_EQ(must(world.cast({Sphere{}, {}, {down.from, down.direction, unlimited, 2}}))->body, ghost);
    EXPECT_EQ(must(world.cast({Sphere{}, {}, down, own}))->body, world.ground());
    EXPECT_TRUE(refused(world.cast({Plane{}, {}, down}), "cannot be cast"));
    EXPECT_TRUE(refused(world.cast({Sphere{}, {}, {}}), "direction"));
    EXPECT_TRUE(refused(world.cast({Sphere{-1}, {}, down}), "radius"));
}

TEST(Penetrations, GiveDepthAndNormal) {
    World world;
    const BodyId wall = add_box(world, {1, 1, 0}, {1, 2, 4});
    for (const Shape& shape : {Shape(Sphere{0.5}), Shape(Box{})}) {
        const auto found = must(world.penetrations(shape, {{0.1, 0.47, 0}}));
        ASSERT_EQ(found.size(), 2U);
        EXPECT_EQ(found[0].body, world.ground());
        EXPECT_NEAR(found[0].depth, 0.03, 1e-5);
        EXPECT_TRUE(near(found[0].normal, {0, 1, 0}, 1e-5));
        EXPECT_EQ(found[1].body, wall);
        EXPECT_NEAR(found[1].depth, 0.1, 1e-5);
        EXPECT_TRUE(near(found[1].normal, {-1, 0, 0}, 1e-5));
    }
}

TEST_P(GameQueries, TheContactsOfAStackCarryItsWeightsAwakeAndAsleep) {
    World world = make_world();
    const BodyId lower = must(world.add_body(weighing(100, {.shape = Box{}, .position = {0, 0.5, 0}})));
    const BodyId upper = must(world.add_body(weighing(30, {.shape = Box{}, .position = {0, 1.5, 0}})));
    for (const bool asleep : {false, true}) {
        run(world, 24);
        ASSERT_EQ(must(world.state(lower)).asleep, asleep);
        const auto contacts = must(world.contacts(lower));
        ASSERT_EQ(contacts.size(), 2U);
        EXPECT_EQ(contacts[0].other, world.ground());
        EXPECT_TRUE(near(contacts[0].force, {0, 130 * g, 0}, 10));
        EXPECT_EQ(contacts[1].other, upper);
        EXPECT_TRUE(near(contacts[1].force, {0, -30 * g, 0}, 3));
        EXPECT_TRUE(near(contacts[1].normal, {0, -1, 0}, 1e-3));
        EXPECT_TRUE(near(contacts[1].point, {0, 1, 0}, 0.02));
    }
}

TEST_P(GameQueries, ASensorReportsWhatFallsThroughItAndStopsNothing) {
    World world = make_world();
    const BodyId sensor =
        must(world.add_body({.shape = Box{{2, 1, 2}}, .position = {0, 2, 0}, .motion = Motion::fixed, .sensor = true}));
    const BodyId ball = must(world.add_body({.shape = Sphere{0.1}, .position = {0, 3, 0}}));
    EXPECT_EQ(world.raycast({{0.5, 9, 0}, {0, -1, 0}})->body, world.ground());
    std::vector<double> heights;
    for (int step = 0; step < 40; ++step) {
        run(world, 1);
        for (const SensorEvent& event : world.events().sensors) {
            EXPECT_EQ(event.sensor, sensor);
            EXPECT_EQ(event.body, ball);
            EXPECT_EQ(event.entered, heights.empty());
            EXPECT_EQ(must(world.bodies_in(sensor)).size(), event.entered ? 1U : 0U);
            heights.push_back(position_of(world, ball).y);
        }
    }
    ASSERT_EQ(heights.size(), 2U);
    EXPECT_NEAR(heights[0], 2.6 - 0.025, 0.025);
    EXPECT_NEAR(heights[1], 1.4 - 0.05, 0.05);
}

TEST(Sensor, ItLastsThroughASaveAndWhatIsRemovedLeavesIt) {
    World world = cpu_world(empty_space), later;
    const BodyId sensor = must(world.add_body({.shape = Box{}, .motion = Motion::kinematic, .sensor = true}));
    const BodyId box = add_box(world, {});
    run(world, 1);
    must(later.resume(must(world.save())));
    run(later, 1);
    EXPECT_TRUE(later.events().sensors.empty());
    must(later.remove(box));
    run(later, 1);
    ASSERT_EQ(later.events().sensors.size(), 1U);
    EXPECT_FALSE(later.events().sensors[0].entered);
    must(world.set_filter(sensor, {1, 2}));
    run(world, 1);
    EXPECT_TRUE(must(world.bodies_in(sensor)).empty());
    EXPECT_TRUE(refused(world.bodies_in(box), "not a sensor"));
}

TEST(DebugLines, LieOnTheShapesAndShowTheLoads) {
    World world = cpu_world({.ground = false});
    must(world.add(block_grid({1, 2, 1}, {1, 1, 1}, materials::concrete, true)));
    must(world.add_body({.shape = Capsule{0.5, 2}, .position = {9, 0, 0}, .motion = Motion::fixed}));
    run(world, 1);
    EXPECT_EQ(world.debug_lines({.region = {{-1, -1, -1}, {2, 2, 2}}}).size(), 24U);
    const auto round = world.debug_lines({.region = {{8, -1, -1}, {9, 1, 1}}});
    EXPECT_GT(round.size(), 48U);
    for (const DebugLine& line : round)
        EXPECT_NEAR(length(line.to - Vec3{9, std::clamp(line.to.y, -1.0, 1.0), 0}), 0.5, 1e-6);
    const auto lines = world.debug_lines({.shapes = false, .bonds = true, .loads = true});
    ASSERT_EQ(lines.size(), 5U);
    EXPECT_NEAR(length(lines[0].to - lines[0].from), 1, 1e-6);
    EXPECT_TRUE(near(lines[4].to - lines[4].from, {0, -2300 * g * 1e-5, 0}, 1e-3));
}

} // namespace
} // namespace spall::test
