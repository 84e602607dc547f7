// The fuzzers' seeds, and the inputs with which they once found a fault.
#include "core/random.h"
#include "fuzz/targets.h"
#include "io/files/files.h"
#include "support/source_folder.h"

#include <gtest/gtest.h>

namespace spall::fuzz {
namespace {

class SlowFuzzTarget : public testing::TestWithParam<std::size_t> {};

TEST_P(SlowFuzzTarget, TakesItsSeedsAndSurvivesItsKeptInputs) {
    const auto& [name, target] = targets[GetParam()];
    for (const Bytes& seed : target->seeds()) {
        const Status status = target->run(seed);
        EXPECT_TRUE(status) << status.error().message;
    }
    std::error_code has_none;
    for (const auto& file : std::filesystem::directory_iterator(source_folder() / "fuzz/inputs" / name, has_none)) {
        EXPECT_NO_THROW(static_cast<void>(target->run(read_file(file.path())))) << file.path();
    }
}

TEST(SlowFuzz, BytesFromTheNetworkSurviveFlippedBits) {
    Random random(20);
    int taken = 0;
    for (const Bytes& seed : network.seeds()) {
        for (int round = 0; round < 150; ++round) {
            Bytes bytes = seed;
            for (std::uint32_t flips = 1 + random.below(3); flips > 0; --flips)
                bytes[random.below(std::uint32_t(bytes.size()))] ^= 1U << random.below(8);
            taken += network.run(bytes) ? 1 : 0;
        }
    }
    EXPECT_GT(taken, 50);
    EXPECT_LT(taken, 550);
}

INSTANTIATE_TEST_SUITE_P(Each, SlowFuzzTarget, testing::Range(std::size_t{0}, targets.size()),
                         [](const auto& test) { return std::string(targets[test.param].first); });

} // namespace
} // namespace spall::fuzz
