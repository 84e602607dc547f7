// Physical cases with known answers, for the tests and for the table in docs/validation.md.
#pragma once

#include <spall/world.h>

#include <array>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

namespace spall::validation {

/// Each case is run with large pieces and with small ones. Everything else is at its default.
struct Setup {
    bool fine = false;
    double dt = 1.0 / 60;
    std::function<std::shared_ptr<Backend>()> make_backend = [] { return nullptr; };

    template <class T> T pick(T for_coarse, T for_fine) const { return fine ? for_fine : for_coarse; }
};

struct Expected {
    double theory = 0;
    double low = 0, high = 0; ///< The accepted range.

    static Expected within(double theory, double margin) { return {theory, theory - margin, theory + margin}; }
    static Expected within_share(double theory, double share) { return within(theory, theory * share); }
};

/// A case either measures a figure, or says on which side of a threshold a value lies.
struct Case {
    std::string name;  ///< An identifier.
    std::string title; ///< With the unit.
    Expected expected;
    std::function<double(const Setup&)> measure;
    std::function<bool(const Setup&, double)> is_above;
    /// For a case whose theory depends on the number of pieces.
    Expected expected_if_fine = expected;

    const Expected& expected_for(const Setup& setup) const { return setup.fine ? expected_if_fine : expected; }
    /// A threshold is found by bisection, to about a sixteenth of the accepted range. Not finite if there is none near.
    double figure(const Setup& setup) const;
};

/// Running a case throws std::runtime_error if the world refuses a call.
std::vector<Case> all_cases();

/// A figure from an experiment.
struct Measurement {
    std::string name, title;
    double measured = 0;
    double tolerance = 0; ///< As a share. Unlimited for one that is only reported.
    std::function<double(const Setup&)> simulate;

    bool accepts(double figure) const {
        return std::isinf(tolerance) || std::abs(figure - measured) <= tolerance * measured;
    }
};

std::vector<Measurement> all_measurements();

} // namespace spall::validation
