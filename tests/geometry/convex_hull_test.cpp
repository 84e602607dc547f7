#include "core/algebra.h"
#include "core/random.h"
#include "geometry/convex_hull.h"
#include "geometry/mass_properties.h"

#include <gtest/gtest.h>

#include <set>

namespace spall {
namespace {

/// A lattice that fills a box, so that most points lie on its faces and edges.
std::vector<Vec3> box_lattice(Vec3 size, const Pose& pose, int steps) {
    std::vector<Vec3> points;
    for (int x = 0; x <= steps; ++x) {
        for (int y = 0; y <= steps; ++y) {
            for (int z = 0; z <= steps; ++z) {
                const Vec3 share = Vec3{double(x), double(y), double(z)} / double(steps) - Vec3{0.5, 0.5, 0.5};
                points.push_back(pose * scaled(size, share));
            }
        }
    }
    return points;
}

void expect_closed_around(const ConvexHull& hull, const std::vector<Vec3>& points, double tolerance) {
    std::set<std::pair<std::uint32_t, std::uint32_t>> edges;
    double outside = 0;
    for (const ConvexHull::Face& face : hull.faces) {
        EXPECT_NEAR(length(face.normal), 1, 1e-9);
        for (std::uint32_t i = 0; i < face.count; ++i) {
            EXPECT_TRUE(
                edges.emplace(hull.corners[face.first + i], hull.corners[face.first + (i + 1) % face.count]).second);
        }
        for (const Vec3 point : points) outside = std::max(outside, dot(face.normal, point) - face.offset);
    }
    for (const auto& [from, to] : edges) EXPECT_TRUE(edges.contains({to, from}));
    EXPECT_EQ(hull.vertices.size() + hull.faces.size(), edges.size() / 2 + 2);
    EXPECT_LE(outside, tolerance);
}

void expect_same(const MassProperties& found, const MassProperties& wanted, double share) {
    EXPECT_NEAR(found.mass, wanted.mass, share * wanted.mass);
    EXPECT_LE(length(found.centre - wanted.centre), share);
    for (int i = 0; i < 3; ++i) EXPECT_LE(length(found.inertia[i] - wanted.inertia[i]), share * trace(wanted.inertia));
}

TEST(ConvexHull, ABoxKeepsSixFacesAtAnyScalePlaceAndSlenderness) {
    Random random(1);
    for (const Vec3 size : {Vec3{1, 1, 1}, Vec3{1e-5, 2e-5, 3e-5}, Vec3{100, 1e-3, 100}, Vec3{1, 1e-5, 1e-5}}) {
        for (int trial = 0; trial < 30; ++trial) {
            const Pose pose{random.direction() * (trial % 2 * 1e4), trial < 2 ? Quat{} : random.rotation()};
            std::vector<Vec3> points = box_lattice(size, pose, 1 + trial % 4);
            points.push_back(points[3]);
            const auto hull = convex_hull(points);
            ASSERT_TRUE(hull) << hull.error().message;
            EXPECT_EQ(hull->vertices.size(), 8U);
            EXPECT_EQ(hull->faces.size(), 6U);
            EXPECT_NEAR(volume(*hull) / (size.x * size.y * size.z), 1, 1e-5);
            expect_closed_around(*hull, points, 1e-6 * largest(size));
        }
    }
}

TEST(ConvexHull, StaysClosedUnderNoiseOfEverySize) {
    Random random(2);
    for (int trial = 0; trial < 300; ++trial) {
        std::vector<Vec3> points = box_lattice({1, 0.5, trial % 2 == 0 ? 0.7 : 0.01}, {{}, random.rotation()}, 3);
        const double noise = std::pow(10, random.uniform(-9, -3));
        for (Vec3& point : points) point += random.direction() * noise;
        const auto hull = convex_hull(points);
        ASSERT_TRUE(hull);
        SCOPED_TRACE(noise);
        expect_closed_around(*hull, points, 1e-4);
    }
}

TEST(ConvexHull, AVertexLimitKeepsMostOfTheVolume) {
    Random random(3);
    std::vector<Vec3> points(1000);
    for (Vec3& point : points) point = random.direction();
    const auto whole = convex_hull(points), reduced = convex_hull(points, 64);
    expect_closed_around(*whole, points, 2e-5);
    EXPECT_EQ(reduced->vertices.size(), 64U);
    EXPECT_LT(volume(*reduced), volume(*whole));
    EXPECT_GT(volume(*reduced), 0.88 * volume(*whole));
}

TEST(ConvexHull, SaysWhyPointsSpanNoVolume) {
    const auto fault = [](const std::vector<Vec3>& points) { return convex_hull(points).error().message; };
    const Pose pose{{1e3, 2, 3}, Random(4).rotation()};
    EXPECT_NE(fault(box_lattice({1, 0, 1}, pose, 2)).find("one plane"), std::string::npos);
    EXPECT_NE(fault(box_lattice({1, 0, 0}, pose, 2)).find("one line"), std::string::npos);
    EXPECT_NE(fault(box_lattice({0, 0, 0}, pose, 2)).find("the same"), std::string::npos);
    EXPECT_NE(fault({}).find("at least 4"), std::string::npos);
    EXPECT_NE(fault({{}, {1, 0, 0}, {0, unlimited, 0}, {0, 0, 1}}).find("point 2"), std::string::npos);
}

TEST(MassProperties, ABoxAgreesWithItsHullAndWithItsHalves) {
    const Pose pose{{5, -2, 1000}, Random(5).rotation()};
    const MassProperties box = *mass_properties(Box{{2, 3, 4}}, 10);
    expect_same(box, {240, {}, Mat3::diagonal({500, 400, 260})}, 1e-12);
    expect_same(*mass_properties(Hull{box_lattice({2, 3, 4}, pose, 1)}, 10), transformed(box, pose), 1e-10);
    const Compound halves{
        {{Box{{1, 3, 4}}, pose * Pose{{0.5, 0, 0}, {}}}, {Box{{1, 3, 4}}, pose * Pose{{-0.5, 0, 0}, {}}}}};
    expect_same(*mass_properties(halves, 10), transformed(box, pose), 1e-10);
}

TEST(MassProperties, RoundShapesAgreeWithFineHulls) {
    Random random(6);
    Hull capsule;
    for (int i = 0; i < 6000; ++i) {
        const Vec3 direction = random.direction();
        for (const double end : {-0.5, 0.5}) capsule.points.push_back(direction * 0.3 + Vec3{0, end, 0});
    }
    expect_same(*mass_properties(capsule, 7), *mass_properties(Capsule{0.3, 1}, 7), 0.005);
    expect_same(*mass_properties(Sphere{2}, 3), {32 * pi, {}, Mat3::identity() * (0.4 * 32 * pi * 4)}, 1e-12);
}

TEST(MassProperties, RefusesWhatHasNoMass) {
    EXPECT_FALSE(mass_properties(Plane{}, 1));
    EXPECT_FALSE(mass_properties(Box{}, 0));
    EXPECT_FALSE(mass_properties(Box{{1, -1, 1}}, 1));
    EXPECT_FALSE(mass_properties(Sphere{std::nan("")}, 1));
    EXPECT_FALSE(mass_properties(Compound{}, 1));
    EXPECT_TRUE(mass_properties(Compound{{{Box{}, {}}, {Hull{}, {}}}}, 1).error().message.starts_with("part 1 "));
}

} // namespace
} // namespace spall
