// Queries that go through the card's broad phase, against the same queries in a CPU world.
#include "core/random.h"
#include "gpu_worlds.h"

#include <algorithm>

namespace spall::test {
namespace {

class SlowQueries : public OnTheGpu {};

/// Of every kind, and of sizes that fall on several levels of the grid.
std::vector<BodyDef> scattered_bodies(Random& random, int count) {
    Hull lump;
    for (int i = 0; i < 16; ++i) lump.points.push_back(random.in_box({-0.3, -0.2, -0.1}, {0.3, 0.2, 0.1}));
    const std::array<Shape, 6> shapes{Box{{0.44, 0.14, 0.2}},
                                      Sphere{0.15},
                                      Capsule{0.1, 0.5},
                                      lump,
                                      Compound{{{lump, {}}, {Box{{0.2, 0.2, 0.2}}, {{0.4, 0, 0}}}}},
                                      Box{{0.05, 0.1, 0.02}}};
    std::vector<BodyDef> defs;
    for (int i = 0; i < count; ++i) {
        defs.push_back({.shape = i % 200 == 0 ? Box{{3, 0.1, 1}} : shapes[i % shapes.size()],
                        .position = random.in_box({-8, 1, -8}, {8, 12, 8}),
                        .rotation = random.rotation(),
                        .velocity = random.in_box({-3, -3, -3}, {3, 3, 3}),
                        .filter = {.group = 1U << (8 + i % 2)}});
    }
    return defs;
}

Ray random_ray(Random& random, int kind) {
    Ray ray{.from = random.in_box({-12, 0.1, -12}, {12, 14, 12})};
    ray.direction = random.in_box({-8, 0, -8}, {8, 12, 8}) - ray.from;
    if (kind % 5 == 1) ray.direction = {0, 0, -ray.from.z};
    if (kind % 5 == 2) ray.from -= ray.direction * 50.0;
    if (kind % 5 == 3) ray.max_distance = 4;
    if (kind % 5 == 4) ray.mask = 1U << 8U;
    return ray;
}

void expect_same(const std::optional<RayHit>& found, const std::optional<RayHit>& expected) {
    ASSERT_EQ(found.has_value(), expected.has_value());
    if (!expected) return;
    EXPECT_EQ(found->body, expected->body);
    EXPECT_NEAR(found->distance, expected->distance, 1e-3);
}

/// Slots, parts and bonds are used again at once, while their edits still wait on the host.
TEST_F(SlowQueries, AnswersFollowAnyRunOfComingsGoingsAndPushes) {
    std::array worlds{cpu_world(empty_space), gpu_world(empty_space)};
    Random random(5);
    std::array<std::vector<BodyId>, 2> bodies;
    for (int i = 0; i < 600; ++i) {
        const std::size_t count = bodies[0].size(), chosen = random.below(count + 1) % std::max<std::size_t>(count, 1);
        const auto action = count < 4 ? 0 : random.below(6);
        const Vec3 push = random.direction() * 20.0, place{10.0 * (i % 25), 10 * std::floor(i / 25.0), 0};
        for (std::size_t side = 0; side < 2; ++side) {
            World& world = worlds[side];
            std::vector<BodyId>& own = bodies[side];
            if (action <= 1) own.push_back(add_box(world, place, {0.5, 0.5, 0.5 + 0.001 * i}));
            if (action == 1 && i % 3 == 0) {
                own.push_back(add_box(world, place + Vec3{0.5, 0, 0}, {0.5, 0.5, 0.5}));
                const BondId bond = must(world.add_bond({.a = own[count], .b = own[count + 1]}));
                if (i % 2 == 0) must(world.break_bond(bond));
                must(world.remove(own.back()));
                own.pop_back();
            }
            if (action == 2) must(world.apply_impulse(own[chosen], push));
            if (action == 3) {
                must(world.remove(own[chosen]));
                own.erase(own.begin() + std::ptrdiff_t(chosen));
            }
            if (i % 50 == 49) run(world, 1);
        }
        for (std::size_t k = i % 50 == 49 ? 0 : chosen; action >= 4 && k < count; ++k) {
            ASSERT_TRUE(near(position_of(worlds[1], bodies[1][k]), position_of(worlds[0], bodies[0][k]), 1e-3)) << i;
            ASSERT_TRUE(near(velocity_of(worlds[1], bodies[1][k]), velocity_of(worlds[0], bodies[0][k]), 1e-4)) << i;
        }
    }
    for (const BodyId body : bodies[1]) {
        const auto hit = worlds[1].raycast({position_of(worlds[1], body) + Vec3{0, 0, 5}, {0, 0, -1}});
        EXPECT_TRUE(hit && hit->body == body);
    }
}

TEST_F(SlowQueries, RaysSweepsAndOverlapsFindWhatTheyDoOnTheCpu) {
    Random random(3);
    const std::vector<BodyDef> defs = scattered_bodies(random, 2400);
    World world = gpu_world(), twin;
    const auto bodies = must(world.add_bodies(defs));
    must(twin.add_bodies(defs));
    // Before any step, after one that followed an edit, and after one that has searched ahead.
    for (int round = 0; round < 3; ++round) {
        std::vector<Ray> rays;
        for (int i = 0; i < 300; ++i) rays.push_back(random_ray(random, i));
        const auto found = world.raycast(rays), expected = twin.raycast(rays);
        for (std::size_t i = 0; i < rays.size(); ++i) expect_same(found[i], expected[i]);
        EXPECT_GT(std::ranges::count_if(found, [&](const auto& hit) { return hit && hit->body != world.ground(); }),
                  80);
        // The last of these are too many for the card, and go to the host's tree.
        for (int i = 0; i < 16; ++i) {
            expect_same(world.sphere_sweep(rays[i], 0.2), twin.sphere_sweep(rays[i], 0.2));
            const Pose place{random.in_box({-8, 0, -8}, {8, 12, 8}), random.rotation()};
            const Sphere ball{i == 0 ? 30.0 : 1.0};
            EXPECT_EQ(must(world.overlap(ball, place)), must(twin.overlap(ball, place)));
        }
        run(world, 1);
        for (const BodyId body : bodies) {
            const BodyState state = *world.state(body);
            must(twin.set_pose(body, {state.position, state.rotation}));
        }
    }
}

TEST_F(SlowQueries, ARayFollowsEditsAndChangesNoBitOfTheSimulation) {
    World asked = gpu_world(), left_alone = gpu_world();
    const Ray down{.from = {0, 9, 0}, .direction = {0, -1, 0}};
    const BodyId box = add_box(asked, {0, 0.6, 0});
    add_box(left_alone, {0, 0.6, 0});
    for (int step = 0; step < 12; ++step) {
        EXPECT_EQ(asked.raycast(down).value().body, box);
        run(asked, 1);
        run(left_alone, 1);
    }
    EXPECT_EQ(asked.state_hash(), left_alone.state_hash());
    must(asked.set_pose(box, {{0, 5, 0}, {}}));
    EXPECT_NEAR(asked.raycast(down).value().distance, 3.5, 1e-4);
    must(asked.remove(box));
    EXPECT_NEAR(asked.raycast(down).value().distance, 9, 1e-4);
}

} // namespace
} // namespace spall::test
