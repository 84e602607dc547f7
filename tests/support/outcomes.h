// Assertions on results and vectors.
#pragma once

#include <spall/math.h>
#include <spall/result.h>

#include <gtest/gtest.h>

#include <stdexcept>

namespace spall::test {

/// Ends the test with the error's message.
template <class T> T must(Result<T> result) {
    if (!result) throw std::runtime_error(result.error().message);
    return *std::move(result);
}
inline void must(const Status& status) {
    if (!status) throw std::runtime_error(status.error().message);
}

template <class Outcome> testing::AssertionResult refused(const Outcome& outcome, std::string_view cause) {
    if (outcome) return testing::AssertionFailure() << "it was accepted";
    if (outcome.error().message.find(cause) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the message is: " << outcome.error().message;
}

inline testing::AssertionResult near(Vec3 actual, Vec3 expected, double tolerance) {
    if (length(actual - expected) <= tolerance) return testing::AssertionSuccess();
    return testing::AssertionFailure() << actual.x << ", " << actual.y << ", " << actual.z << " is not within "
                                       << tolerance << " of " << expected.x << ", " << expected.y << ", " << expected.z;
}

} // namespace spall::test
