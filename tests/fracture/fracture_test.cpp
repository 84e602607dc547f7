#include "fracture/test_meshes.h"

#include <gtest/gtest.h>

namespace spall::testing {
namespace {

constexpr std::array all_patterns{Pattern::uniform,    Pattern::radial,  Pattern::directional, Pattern::shatter,
                                  Pattern::slice_grid, Pattern::poisson, Pattern::splinter};

TEST(Fracture, EveryPatternTilesConvexAndConcaveSolids) {
    for (const Mesh& mesh : {box_mesh({0, 0, 0}, {2, 1, 1}, 4), torus(1, 0.4, 10)}) {
        for (const Pattern pattern : all_patterns) {
            SCOPED_TRACE(static_cast<int>(pattern));
            const Asset asset = *fracture(mesh, {.pieces = 60, .pattern = pattern});
            EXPECT_EQ(faults_of(asset), "");
            EXPECT_NEAR(volume_of(asset), volume_of(mesh), 1e-9);
            EXPECT_NEAR(static_cast<double>(asset.pieces.size()), 66, 20);
            // Equal only if no fresh triangle is folded over another.
            double bonded = 0;
            for (const Bond& bond : asset.bonds) bonded += bond.patch.area;
            EXPECT_NEAR(area_of(asset, FaceRole::interior), 2 * bonded, 1e-6);
        }
    }
}

} // namespace
} // namespace spall::testing
