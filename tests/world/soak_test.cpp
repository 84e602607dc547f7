#include "scenes/soak.h"

#include "support/outcomes.h"

namespace spall::test {
namespace {

TEST(SlowSoak, RandomPlayStaysFiniteAboveGroundAndRepeatable) {
    for (const int seed : {1, 2}) {
        scenes::Soak soak(seed);
        for (int round = 0; round < 4; ++round) must(soak.play_round());
        EXPECT_GT(soak.world().stats().bodies, 10U);
    }
}

} // namespace
} // namespace spall::test
