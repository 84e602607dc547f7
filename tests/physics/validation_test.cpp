// Every case with a known answer, at two piece sizes, and each threshold from both sides.
#include "support/worlds.h"
#include "validation/cases.h"

namespace spall::validation {

void PrintTo(const Case& row, std::ostream* stream) { *stream << row.name; }

namespace {

class Theory : public testing::TestWithParam<Case> {};

TEST_P(Theory, Holds) {
    const Case& row = GetParam();
    for (const bool fine : {false, true}) {
        SCOPED_TRACE(fine ? "small pieces" : "large pieces");
        const validation::Setup setup{.fine = fine};
        const Expected& expected = row.expected_for(setup);
        if (row.measure) {
            const double figure = row.measure(setup);
            EXPECT_GE(figure, expected.low);
            EXPECT_LE(figure, expected.high);
        } else {
            EXPECT_FALSE(row.is_above(setup, expected.low));
            EXPECT_TRUE(row.is_above(setup, expected.high));
        }
    }
}

INSTANTIATE_TEST_SUITE_P(SlowValidation, Theory, testing::ValuesIn(all_cases()),
                         [](const auto& test) { return test.param.name; });

class Measurements : public test::OnEachBackend {};
SPALL_ON_EACH_BACKEND(Measurements);

TEST_P(Measurements, AreMetWhereTheyAreAccepted) {
    for (const Measurement& row : all_measurements()) {
        if (std::isinf(row.tolerance)) continue;
        EXPECT_NEAR(row.simulate({.make_backend = make_backend}), row.measured, row.tolerance * row.measured)
            << row.name;
    }
}

} // namespace
} // namespace spall::validation
