#include "core/algebra.h"
#include "geometry/exact.h"
#include "geometry/triangulate.h"
#include "geometry/voronoi.h"

#include <gtest/gtest.h>

namespace spall {
namespace {

TEST(Exact, IdentitiesHoldToTheLastBit) {
    Random random(1);
    for (int i = 0; i < 500; ++i) {
        const Vec3 v = on_exact_grid(scaled(random.direction(), {1000, 1, 1e-9}));
        const Exact a(v.x), b(v.y), c(v.z);
        EXPECT_EQ(((a + b) * (a - c) - (a * a - a * c + b * a - c * b)).sign(), 0);
        EXPECT_EQ(((a * a * b + c) - b * a * a).rounded(), v.z);
    }
}

TEST(Exact, SeesOneBitOffAPlane) {
    const Vec3 a{0.1, 0.1, 0.7}, b{12.3, 12.3, 0.3}, c{-24.7, -24.7, 0.9};
    EXPECT_EQ(side_of_plane(a, b, c, {0.51, 0.51, 3}), 0);
    const int above = side_of_plane(a, b, c, {0.51, std::nextafter(0.51, 1), 3});
    EXPECT_EQ(above, side_of_plane(a, b, c, {0, 1, 3}));
    EXPECT_EQ(side_of_plane(a, b, c, {0.51, std::nextafter(0.51, 0), 3}), -above);
}

TEST(Voronoi, NoSeedIsNearerToAVertexThanItsOwn) {
    Random random(2);
    std::vector<Vec3> scattered, grid;
    for (int i = 0; i < 64; ++i) {
        scattered.push_back(on_exact_grid(random.direction() * random.uniform()));
        grid.push_back(Vector3<int>{i % 4, i / 4 % 4, i / 16}.as<double>() / 8.0);
    }
    for (const std::vector<Vec3>& seeds : {scattered, grid}) {
        const Voronoi diagram(seeds, 1);
        for (std::uint32_t vertex = 0; vertex < diagram.vertices.size(); ++vertex) {
            const Vec3 position = diagram.position_of(vertex);
            double nearest = unlimited;
            for (const Vec3 seed : diagram.seeds) nearest = std::min(nearest, length(seed - position));
            for (const std::uint32_t own : diagram.vertices[vertex].seeds) {
                EXPECT_NEAR(length(diagram.seeds[own] - position), nearest, 1e-10);
            }
        }
    }
}

TEST(Triangulator, TilesRandomPixelShapesWithHolesAndIslands) {
    constexpr std::uint32_t size = 12;
    Triangulator triangulator;
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        Random random(seed);
        // Pixels that touch only at a corner are avoided, as they are in a cut.
        std::array<std::array<bool, size>, size> filled{};
        for (std::uint32_t i = 0; i < square(size - 2); ++i) {
            const std::uint32_t x = 1 + i % (size - 2), y = 1 + i / (size - 2);
            filled[x][y] = random.below(3) > 0;
            if (filled[x - 1][y] == filled[x][y - 1] && filled[x - 1][y] != filled[x - 1][y - 1])
                filled[x][y] = filled[x - 1][y];
        }
        const Quat turn = seed % 2 == 0 ? Quat{} : random.rotation();
        std::vector<Vec3> points;
        std::vector<DirectedEdge> edges;
        double area = 0;
        for (std::uint32_t i = 0; i < size * size; ++i) {
            const std::uint32_t x = i % size, y = i / size;
            points.push_back(turn * Vec3{x * 0.1, y * 0.1, 0});
            if (!filled[x][y]) continue;
            area += 0.01;
            if (!filled[x][y - 1]) edges.push_back({i, i + 1});
            if (!filled[x + 1][y]) edges.push_back({i + 1, i + 1 + size});
            if (!filled[x][y + 1]) edges.push_back({i + 1 + size, i + size});
            if (!filled[x - 1][y]) edges.push_back({i + size, i});
        }
        std::vector<Corners> triangles;
        triangulator.fill(edges, points, turn * Vec3{0, 0, 1}, triangles);
        for (const auto& [a, b, c] : triangles) area -= length(cross(points[b] - points[a], points[c] - points[a])) / 2;
        EXPECT_NEAR(area, 0, 1e-12) << seed;
    }
}

} // namespace
} // namespace spall
