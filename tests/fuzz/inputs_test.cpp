// The fuzzers' seeds, and the inputs with which they once found a fault.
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

INSTANTIATE_TEST_SUITE_P(Each, SlowFuzzTarget, testing::Range(std::size_t{0}, targets.size()),
                         [](const auto& test) { return std::string(targets[test.param].first); });

} // namespace
} // namespace spall::fuzz
