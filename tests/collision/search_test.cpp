#include "collision/broad_phase.h"
#include "collision/queries.h"
#include "collision/sample_shapes.h"

#include <gtest/gtest.h>

#include <set>

namespace spall {
namespace {

/// Mostly alike, with a few that are huge, far away or endless.
Bounds random_bounds(Random& random) {
    const std::uint32_t kind = random.below(100);
    if (kind == 0) return {{-unlimited, -unlimited, -unlimited}, {unlimited, 1, unlimited}};
    const Vec3 low = random.in_box({-6, 0, -4}, {6, 5, 4}) * (kind == 1 ? 1e4 : 1);
    return {low, low + random.in_box({0.1, 0.1, 0.1}, {1, 1, 1}) * (kind < 5 ? 10 : 1)};
}

TEST(BroadPhase, FindsExactlyThePairsOfWhatMoved) {
    Random random(1);
    const auto pool = make_thread_pool(3);
    const std::uint32_t count = 900;
    std::vector<Bounds> bounds(count);
    std::vector<std::uint32_t> groups(count);
    BroadPhase broad_phase;
    std::vector<std::uint64_t> found;
    for (int round = 0; round < 50; ++round) {
        std::set<std::uint32_t> moved;
        for (std::uint32_t change = 0; change < (round % 25 < 2 ? count : round % 7); ++change) {
            const std::uint32_t id = random.below(count);
            moved.insert(id);
            groups[id] = random.below(3);
            bounds[id] = random_bounds(random);
            broad_phase.set(id, bounds[id], groups[id]);
            if (random.below(10) != 0) continue;
            bounds[id] = {};
            broad_phase.remove(id);
        }
        std::set<std::uint64_t> wanted;
        for (const std::uint32_t a : moved) {
            for (std::uint32_t b = 0; b < count; ++b) {
                if (bounds[a] == Bounds{} || bounds[b] == Bounds{} || (groups[a] != 0 && groups[a] == groups[b]))
                    continue;
                if (a != b && overlaps(bounds[a], bounds[b])) wanted.insert(pair_key(a, b));
            }
        }
        broad_phase = BroadPhase(broad_phase);
        broad_phase.find_pairs(round % 2 == 0 ? pool.get() : nullptr, found);
        ASSERT_EQ(found, std::vector(wanted.begin(), wanted.end())) << round;
    }
}

TEST(BoundsTree, QueriesAndCastsMissNothing) {
    Random random(2);
    BoundsTree tree;
    std::vector<Bounds> bounds(300);
    for (int round = 0; round < 1500; ++round) {
        const std::uint32_t id = random.below(300);
        tree.set(id, bounds[id] = random_bounds(random));
        if (round % 4 == 0) {
            tree.remove(id);
            bounds[id] = {};
        }
        const Vec3 from = random.in_box({-6, 0, -4}, {6, 5, 4}), direction = random.direction();
        const Bounds box = grown({from + direction * 3, from + direction * 3}, 0.1);
        std::set<std::uint32_t> wanted, queried, swept;
        for (std::uint32_t i = 0; i < bounds.size(); ++i) {
            if (overlaps(bounds[i], box)) wanted.insert(i);
        }
        tree.query(box, [&](std::uint32_t found) { queried.insert(found); });
        tree.cast(from, direction, 4, 0.1,
                  [&](std::uint32_t found, double reach) { return swept.insert(found), reach; });
        ASSERT_EQ(queried, wanted);
        ASSERT_TRUE(std::ranges::includes(swept, wanted));
        ASSERT_LT(swept.size(), 40U);
    }
}

TEST(BoundsTree, CopesWithNestedAndEqualBoxes) {
    BoundsTree tree;
    for (std::uint32_t id = 0; id < 2000; ++id) tree.set(id, grown({{}, {}}, id < 1000 ? std::pow(1.02, id) : 1));
    std::size_t found = 0;
    tree.query(Bounds{{}, {}}, [&](std::uint32_t) { ++found; });
    EXPECT_EQ(found, 2000U);
}

TEST(Queries, CastsStopWhereOverlapBegins) {
    Random random(3);
    const std::array others{prepared(Plane{}), prepared(terrain(4, [](double x) { return 0.4 * std::abs(x); })),
                            prepared(Compound{{{Box{}, {{0.7, 0, 0}, random.rotation()}}, {Capsule{}, {}}}})};
    int hits = 0;
    for (int trial = 0; trial < 1400; ++trial) {
        const Prepared shape = trial % 7 < 4 ? random_convex(random, trial % 7, 1) : others[trial % 7 - 4];
        const Pose pose{{1e4, 5, 0}, random.rotation()};
        const Vec3 from = pose * random.in_box({-2, 3, -2}, {2, 4, 2});
        const Vec3 direction = normalized(pose.position + random.direction() * 0.6 - from);
        const double radius = trial % 2 * 0.2;
        const auto touches = [&](double distance, double size) {
            return overlap(*shape, pose, *prepared(Sphere{size}), {from + direction * distance, {}});
        };
        const auto hit = sphere_sweep(*shape, pose, from, direction, unlimited, radius);
        for (double distance = 2; distance < (hit ? hit->distance - 1e-3 : 6); distance += 0.1) {
            ASSERT_FALSE(touches(distance, std::max(radius - 1e-4, 1e-6))) << trial;
        }
        if (!hit) continue;
        ++hits;
        EXPECT_TRUE(touches(hit->distance, radius + 1e-5)) << trial;
        EXPECT_LT(length(from + direction * hit->distance - hit->normal * radius - hit->point), 1e-6) << trial;
        EXPECT_LT(dot(hit->normal, direction), 0);
        EXPECT_FALSE(sphere_sweep(*shape, pose, from, direction, hit->distance * 0.999, radius));
    }
    EXPECT_GT(hits, 900);
}

TEST(Queries, StartingInsideStopsASphereButNotARay) {
    Random random(4);
    for (int kind = 0; kind < 5; ++kind) {
        const Prepared shape = kind < 4 ? random_convex(random, kind, 1) : prepared(Plane{});
        EXPECT_FALSE(ray_cast(*shape, {}, {0, -0.01, 0}, {0, 1, 0}, 10));
        EXPECT_EQ(sphere_sweep(*shape, {}, {0, -0.01, 0}, {0, 1, 0}, 10, 0.1).value().distance, 0);
    }
}

TEST(CollisionShape, BoundsAreTight) {
    Random random(5);
    for (int trial = 0; trial < 100; ++trial) {
        const Prepared shape = random_convex(random, trial % 4, 2);
        const Pose pose{random.direction(), random.rotation()};
        const Bounds bounds = world_bounds(*shape, pose);
        for (int axis = 0; axis < 3; ++axis) {
            EXPECT_NEAR(bounds.high[axis], support(*shape, pose, Mat3::identity()[axis]), 1e-9);
            EXPECT_NEAR(bounds.low[axis], -support(*shape, pose, -Mat3::identity()[axis]), 1e-9);
        }
    }
    EXPECT_EQ(world_bounds(*prepared(Plane{}), {{0, 2, 0}, {}}).high, (Vec3{unlimited, 2, unlimited}));
}

TEST(CollisionShape, NamesWhatIsWrong) {
    const auto fault = [](const Shape& shape) { return prepare_shape(shape, {}).error().message; };
    EXPECT_EQ(fault(TriangleMesh{{{}, {}}, {{0, 1, 2}}}), "triangle 0 uses point 2, and the mesh has 2");
    EXPECT_EQ(fault(TriangleMesh{{{}, {}}, {{0, 1, 1}}}), "no triangle of the mesh has any area");
    EXPECT_EQ(fault(Compound{{{Box{}, {{}, {0, 0, 0, 0}}}}}),
              "part 0 of the compound: the rotation is zero or not finite");
}

} // namespace
} // namespace spall
