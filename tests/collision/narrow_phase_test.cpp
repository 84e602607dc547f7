#include "collision/contact_points.h"
#include "collision/queries.h"
#include "collision/sample_shapes.h"

#include <gtest/gtest.h>

#include <set>

namespace spall {
namespace {

std::vector<Manifold> contacts(const Prepared& a, const Pose& pose_a, const Prepared& b, const Pose& pose_b,
                               double margin = 0.02, Vec3 travel = {}, PairCache* cache = nullptr) {
    std::array<Manifold, max_manifolds_per_pair> out{};
    PairCache fresh;
    const PairQuery query{a.get(), b.get(), pose_a, pose_b, float(margin), travel.as<float>()};
    const std::size_t count = collide(query, cache != nullptr ? *cache : fresh, out);
    return {out.data(), out.data() + count};
}

TEST(PreparedShapes, AHullIsABoxOnlyIfAllItsCornersAreThoseOfItsBounds) {
    Hull hull;
    for (int i = 0; i < 8; ++i) hull.points.push_back({0.1 + (i & 1), 0.2 * (i & 2), 0.7 - 0.1 * (i & 4)});
    const Convex box = (*prepare_shape(hull, {0.6, 0.2, 0.5}))->parts[0];
    EXPECT_EQ(box.kind, ConvexKind::box);
    EXPECT_EQ(box.position, Vec3f{});
    EXPECT_LT(length(box.half_size - Vec3f{0.5F, 0.2F, 0.2F}), 1e-7F);
    for (Vec3& point : hull.points) point.x += 1e-4 * point.y;
    EXPECT_EQ((*prepare_shape(hull, {}))->parts[0].kind, ConvexKind::hull);
}

std::set<std::uint32_t> features(const Manifold& manifold) {
    std::set<std::uint32_t> names;
    for (std::uint32_t i = 0; i < manifold.count; ++i) names.insert(manifold.points[i].feature);
    return names;
}

Pose jiggled(Random& random, Vec3 position, double amount) {
    return {position + random.direction() * amount, from_rotation_vector(random.direction() * amount)};
}

const Box brick{{0.44, 0.14, 0.2}};
std::array<Prepared, 2> both_kinds(const Box& box) { return {prepared(box), prepared(hull_of(box))}; }

/// How far B can go along `direction` before the two overlap, by bisection.
double free_run(const Prepared& a, const Pose& pose_a, const Prepared& b, const Pose& pose_b, Vec3 step) {
    double free = 0, blocked = 1;
    for (int i = 0; i < 22; ++i) {
        const double middle = (free + blocked) / 2;
        (overlap(*a, pose_a, *b, {pose_b.position + step * middle, pose_b.rotation}) ? blocked : free) = middle;
    }
    return free;
}

TEST(NarrowPhase, EveryPairOfConvexShapesTouchesWhereTheirSupportsMeet) {
    Random random(1);
    int grazes = 0;
    const int trials = 3200;
    for (int trial = 0; trial < trials; ++trial) {
        SCOPED_TRACE(trial);
        const double size = std::array{0.005, 1.0, 30.0}[trial % 3];
        const Prepared a = random_convex(random, trial % 4, size), b = random_convex(random, trial / 4 % 4, size);
        const Pose pose_a{{1e4, 0, -1e4}, random.rotation()};
        const Vec3 step = random.direction() * (3 * size);
        const Vec3 target = pose_a * centre(a->bounds);
        Pose pose_b{target - step, random.rotation()};
        pose_b.position += step * free_run(a, pose_a, b, pose_b, step);

        const auto found = contacts(a, pose_a, b, pose_b, 0.02 * size);
        grazes += found.empty() ? 1 : 0;
        for (const Manifold& manifold : found) {
            const Vec3 normal = manifold.normal.as<double>();
            EXPECT_NEAR(length(normal), 1, 1e-5);
            EXPECT_NEAR(least_gap(manifold), 0, 0.004 * size);
            // The normal may have been moved to a face, by up to 0.1 radians.
            EXPECT_NEAR(support(*a, pose_a, normal), -support(*b, pose_b, -normal), 0.12 * size);
            const Prepared probe = prepared(Sphere{0.016 * size});
            for (const ManifoldPoint& point : std::span(manifold.points).first(manifold.count)) {
                const Pose at{pose_b.position + point.arm.as<double>(), {}};
                EXPECT_TRUE(overlap(*a, pose_a, *probe, at) && overlap(*b, pose_b, *probe, at));
            }
        }
    }
    EXPECT_LT(grazes, trials / 50);
}

TEST(NarrowPhase, BoxesAndTheirHullsAgree) {
    Random random(2);
    const auto [box, hull] = both_kinds(brick);
    PairCache cache;
    for (int trial = 0; trial < 2000; ++trial) {
        const Pose pose{random.direction() * 0.27, random.rotation()};
        const auto as_boxes = contacts(box, {}, box, pose, 0), as_hulls = contacts(hull, {}, hull, pose, 0, {}, &cache);
        ASSERT_EQ(as_boxes.size(), as_hulls.size()) << trial;
        if (as_boxes.empty()) continue;
        EXPECT_NEAR(least_gap(as_boxes[0]), least_gap(as_hulls[0]), 0.004) << trial;
    }
}

TEST(NarrowPhase, PlanksAtShallowAnglesNeitherInventNorMissAnOverlap) {
    Random random(8);
    const Prepared floor = prepared(terrain(2, [](double x) { return -0.05 * std::abs(x); }));
    for (int trial = 0; trial < 3000; ++trial) {
        const Box size{{4, 0.05, random.uniform(0.05, 1)}};
        const Prepared plank = both_kinds(size)[trial % 2],
                       other = trial % 3 == 0 ? floor : both_kinds(brick)[trial % 2];
        const Quat yaw = rotation_about({0, 1, 0}, trial % 5 == 0 ? 0 : trial);
        const Vec3 from = yaw * Vec3{random.uniform(-2.2, 2.2), 1, 0};
        Pose pose{from, from_rotation_vector(random.direction() * 0.12) * yaw};
        double share = 0;
        while (share < 1.2 && !overlap(*other, {}, *plank, {from - Vec3{0, share += 0.02, 0}, pose.rotation})) continue;
        if (share >= 1.2) continue;
        pose.position.y -= share * free_run(other, {}, plank, pose, {0, -share, 0});
        for (const double lift : {0.01, -0.003}) {
            float least = 1;
            const Pose moved{pose.position + Vec3{0, lift, 0}, pose.rotation};
            for (const Manifold& found : contacts(other, {}, plank, moved)) least = std::min(least, least_gap(found));
            ASSERT_GT(least, std::min(lift, 0.0) - 0.001) << trial;
            if (lift > 0 || least <= 0) continue;
            // Only a graze may go without a contact: a slightly smaller plank is then clear.
            const Prepared smaller = prepared(Box{size.size - Vec3{0.004, 0.004, 0.004}});
            ASSERT_FALSE(overlap(*other, {}, *smaller, moved)) << trial;
        }
    }
}

TEST(NarrowPhase, StackedBricksKeepFourSteadyCorners) {
    Random random(3);
    for (const Prepared& shape : both_kinds(brick)) {
        for (const double shift : {0.0, 0.22}) {
            const auto names = features(contacts(shape, {}, shape, {{shift, 0.14, 0}, {}}).at(0));
            EXPECT_EQ(names.size(), 4U);
            PairCache cache;
            for (int step = 0; step < 100; ++step) {
                const auto found =
                    contacts(shape, {}, shape, jiggled(random, {shift, 0.14, 0}, 5e-5), 0.02, {}, &cache);
                EXPECT_GT(found.at(0).normal.y, 0.9999);
                EXPECT_EQ(features(found[0]), names);
            }
        }
    }
}

TEST(NarrowPhase, ATwistedBoxKeepsTheWidestFourOfEightPoints) {
    for (const Prepared& cube : both_kinds(Box{})) {
        const Manifold found = contacts(cube, {}, cube, {{0, 1, 0}, rotation_about({0, 1, 0}, pi / 4)}).at(0);
        ASSERT_EQ(found.count, 4U);
        Vec3f sum;
        for (const ManifoldPoint& point : found.points) sum += point.arm;
        EXPECT_LT(length(sum - Vec3f{0, -2, 0}), 1e-3);
    }
}

TEST(NarrowPhase, ASlidingBrickDoesNotCatchOnTheNextTile) {
    Random random(4);
    for (const Prepared& shape : both_kinds(brick)) {
        int supported = 0;
        for (double x = -0.5; x < -0.4; x += 0.0003) {
            for (const Vec3 travel : {Vec3{}, Vec3{0.3, 0, 0}}) {
                for (const Manifold& found :
                     contacts(shape, {}, shape, jiggled(random, {x, 0.1395, 0}, 1e-4), 0.02, travel)) {
                    EXPECT_GT(found.normal.y, 0.999) << x;
                    ++supported;
                }
            }
        }
        EXPECT_GT(supported, 230);
        EXPECT_TRUE(contacts(shape, {}, shape, {{0.44, 0.14, 0.2}, {}}).empty());
        EXPECT_FLOAT_EQ(contacts(shape, {}, shape, {{0.44, 0, 0}, {}}).at(0).normal.x, 1);
    }
}

TEST(NarrowPhase, ATumblingBrickIsSeenComingAtAnEdge) {
    Random random(9);
    for (const Prepared& shape : both_kinds(brick)) {
        const Quat turn = random.rotation();
        const Vec3 beyond{0.24 + support(*shape, {{}, turn}, {-1, 0, 0}),
                          0.09 + support(*shape, {{}, turn}, {0, -1, 0}), 0};
        const Manifold found = contacts(shape, {}, shape, {beyond, turn}, 0.3).at(0);
        EXPECT_GE(least_gap(found), 0.0199);
        EXPECT_GT(dot(found.normal.as<double>(), beyond), 0);
    }
}

TEST(NarrowPhase, AShardRestsExactlyOnAHugeSlab) {
    const Prepared shard = prepared(hull_of(Box{{0.005, 0.002, 0.004}}));
    for (const Prepared& slab : both_kinds(Box{{100, 0.2, 100}})) {
        const Manifold found = contacts(shard, {{41, 0.101, -37}, {}}, slab, {}, 0.001).at(0);
        EXPECT_EQ(found.count, 4U);
        EXPECT_FLOAT_EQ(found.normal.y, -1);
        EXPECT_NEAR(least_gap(found), 0, 1e-7);
    }
}

TEST(NarrowPhase, ALyingCapsuleHasTwoPoints) {
    const Prepared capsule = prepared(Capsule{0.1, 1});
    const Quat lying = rotation_about({0, 1, 0}, 0.3) * rotation_about({0, 0, 1}, pi / 2);
    const std::vector<std::pair<Prepared, Pose>> floors{{prepared(Plane{}), {}},
                                                        {prepared(Box{{4, 2, 4}}), {{0, -1, 0}, {}}},
                                                        {prepared(Box{{0.5, 2, 4}}), {{0, -1, 0}, {}}},
                                                        {capsule, {{0, -0.1, 0}, lying}}};
    for (const auto& [floor, pose] : floors) {
        const Manifold found = contacts(floor, pose, capsule, {{0, 0.105, 0}, lying}).at(0);
        ASSERT_EQ(found.count, 2U);
        EXPECT_GT(length(found.points[0].arm - found.points[1].arm), 0.49);
        EXPECT_NEAR(least_gap(found), 0.005, 1e-5);
    }
}

TEST(NarrowPhase, AFastBallMeetsAThinPlateAtTheExactMoment) {
    const Prepared ball = prepared(Sphere{0.12});
    const Vec3 travel{0, -400.0 / 60, 0};
    const std::array plates{prepared(Box{{2, 0.02, 2}}), prepared(hull_of(Box{{2, 0.02, 2}})),
                            prepared(terrain(2, [](double) { return 0.01; }))};
    for (const Prepared& plate : plates) {
        const Manifold face = contacts(plate, {}, ball, {{0.3, 5, 0.1}, {}}, 0.02, travel).at(0);
        EXPECT_NEAR(face.time * -travel.y, 4.87, 1e-5);
        EXPECT_NEAR(face.points[0].gap, 4.87, 1e-5);
        EXPECT_LT(length(face.points[0].arm - Vec3f{0, -0.12F, 0}), 1e-5);
        const Manifold rim = contacts(plate, {}, ball, {{1.06, 5, 0.3}, {}}, 0.02, travel).at(0);
        EXPECT_NEAR(rim.normal.x, 0.5, 1e-3);
        EXPECT_NEAR(rim.time * -travel.y, 4.99 - 0.12 * std::sqrt(0.75), 1e-4);
        EXPECT_TRUE(contacts(plate, {}, ball, {{1.121, 5, 0}, {}}, 0.02, travel).empty());
        EXPECT_TRUE(contacts(plate, {}, ball, {{0, 6.81, 0}, {}}, 0.02, travel).empty());
    }
    const Manifold reversed = contacts(ball, {{0, 5, 0}, {}}, plates[0], {}, 0.02, -travel).at(0);
    EXPECT_LT(length(reversed.points[0].arm - Vec3f{0, 0.01F, 0}), 1e-5);
    EXPECT_FLOAT_EQ(reversed.normal.y, -1);
}

TEST(NarrowPhase, NothingTunnels) {
    Random random(5);
    const std::array others{prepared(Plane{}), prepared(terrain(4, [](double x) { return 0.3 * std::abs(x); }))};
    for (int trial = 0; trial < 2400; ++trial) {
        const Prepared a = trial % 6 < 4 ? random_convex(random, trial % 6, 1) : others[trial % 6 - 4];
        const Prepared b = random_convex(random, trial / 6 % 4, 0.3);
        const Vec3 from = random.in_box({-2, 4, -2}, {2, 5, 2});
        const Pose pose{from, random.rotation()};
        if (!overlap(*a, {}, *b, {{}, pose.rotation})) continue; // A random hull need not hold the origin.
        const auto found = contacts(a, {}, b, pose, 0.01, from * -1.5);
        ASSERT_FALSE(found.empty()) << trial;
        const float time = std::ranges::min(found, {}, &Manifold::time).time;
        EXPECT_NEAR(time * 1.5, free_run(a, {}, b, pose, -from), 0.004) << trial;
    }
}

TEST(NarrowPhase, AFlatMeshHasNoSeams) {
    Random random(6);
    const Prepared floor = prepared(terrain(6, [](double) { return 0.0; }));
    for (int trial = 0; trial < 1000; ++trial) {
        const Prepared body = random_convex(random, trial % 4, trial % 3 == 0 ? 2 : 0.4);
        Pose pose = jiggled(random, random.in_box({-1, 0, -1}, {1, 0, 1}), 1e-3);
        if (trial % 8 >= 4) pose.rotation = random.rotation();
        pose.position.y += support(*body, pose, {0, -1, 0}) - 0.001;
        const auto found = contacts(floor, {}, body, pose, 0.02, {trial % 5 * 0.1, 0, 0});
        ASSERT_EQ(found.size(), 1U) << trial;
        EXPECT_GT(found[0].normal.y, 0.99999) << trial;
        EXPECT_NEAR(least_gap(found[0]), -0.001, 2e-4) << trial;
    }
}

TEST(NarrowPhase, ABoxAcrossManyTrianglesStandsOnItsOwnCorners) {
    Random random(7);
    const Prepared floor = prepared(terrain(8, [](double) { return 0.0; })), box = prepared(Box{{4, 1, 3}});
    for (int trial = 0; trial < 50; ++trial) {
        const Pose pose{random.in_box({-1, 0.5, -1}, {1, 0.5, 1}), rotation_about({0, 1, 0}, trial)};
        const Manifold found = contacts(floor, {}, box, pose).at(0);
        ASSERT_EQ(found.count, 4U);
        for (const ManifoldPoint& point : found.points) EXPECT_NEAR(length(point.arm), std::sqrt(6.5), 0.01) << trial;
    }
}

TEST(NarrowPhase, RidgesAndValleysOfAMeshBearLoad) {
    const Prepared ridge = prepared(terrain(4, [](double x) { return -std::abs(x); }));
    const Prepared valley = prepared(terrain(4, [](double x) { return std::abs(x); }));
    const Prepared ball = prepared(Sphere{0.5});
    EXPECT_EQ(contacts(valley, {}, ball, {{0, std::sqrt(0.5), 0.3}, {}}).size(), 2U);
    for (const Prepared& body : {ball, prepared(Box{})}) {
        const auto found = contacts(ridge, {}, body, {{0, 0.5, 0.1}, {}});
        ASSERT_EQ(found.size(), 1U);
        EXPECT_NEAR(found[0].normal.y, 1, 1e-6);
        EXPECT_NEAR(least_gap(found[0]), 0, 1e-6);
    }
}

TEST(NarrowPhase, ACompoundWithManyFeetKeepsTheDeepestAndTheWidest) {
    Compound comb;
    for (int i = 0; i < 20; ++i) comb.parts.push_back({Sphere{0.1}, {{double(i), i == 13 ? -0.003 : 0, 0}, {}}});
    for (const Prepared& floor : {prepared(Plane{}), prepared(Box{{100, 1e-6, 100}})}) {
        const auto found = contacts(floor, {}, prepared(comb), {{0, 0.1, 0}, {}});
        EXPECT_EQ(found.size(), max_manifolds_per_pair);
        float deepest = 0, farthest = 0;
        for (const Manifold& manifold : found) {
            deepest = std::min(deepest, least_gap(manifold));
            for (std::uint32_t i = 0; i < manifold.count; ++i) farthest = std::max(farthest, manifold.points[i].arm.x);
        }
        EXPECT_NEAR(deepest, -0.003, 1e-5);
        EXPECT_NEAR(farthest, 19, 1e-4);
    }
}

} // namespace
} // namespace spall
