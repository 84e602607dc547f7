// Prints theory and measurements beside Spall, as the Markdown tables of docs/validation.md.
#include "validation/rig.h"

#ifdef SPALL_HAS_GPU
#include <spall/gpu.h>
#endif

#include <cmath>
#include <cstdio>
#include <exception>
#include <string_view>

namespace {

using namespace spall::validation;

void print_either(double coarse, double fine) {
    std::printf("%.4g", coarse);
    if (fine != coarse) std::printf(" or %.4g", fine);
}

/// Returns whether every figure is in range.
bool print_row(const Case& row, const Setup& usual) {
    std::printf("| %s | ", row.title.c_str());
    print_either(row.expected.theory, row.expected_if_fine.theory);
    std::printf(" | %.4g to %.4g |", row.expected.low, row.expected_if_fine.high);
    bool holds = true;
    Setup fine = usual, brisk = usual;
    fine.fine = true;
    brisk.dt = 1.0 / 120;
    for (const Setup& setup : {usual, fine, brisk}) {
        const double figure = row.figure(setup);
        const bool in_range = figure >= row.expected_for(setup).low && figure <= row.expected_for(setup).high;
        if (std::isfinite(figure)) {
            std::printf(in_range ? " %.4g |" : " **%.4g (out)** |", figure);
        } else {
            std::printf(" **none found** |");
        }
        holds = holds && in_range;
    }
    std::printf("\n");
    std::fflush(stdout);
    return holds;
}

bool print_row(const Measurement& row, const Setup& setup) {
    const double figure = row.simulate(setup);
    std::printf("| %s | %.4g | %.3g | ", row.title.c_str(), row.measured, figure);
    if (row.measured != 0) std::printf("%+.0f%% ", 100 * (figure / row.measured - 1));
    if (std::isinf(row.tolerance)) {
        std::printf("| as found |\n");
    } else {
        std::printf(row.accepts(figure) ? "| %.0f%% |\n" : "| **%.0f%% (out)** |\n", 100 * row.tolerance);
    }
    std::fflush(stdout);
    return row.accepts(figure);
}

} // namespace

int main(int argc, char** argv) try {
    std::vector<std::string_view> arguments(argv + 1, argv + argc);
    Setup setup;
#ifdef SPALL_HAS_GPU
    if (std::erase(arguments, "--gpu") > 0)
        setup.make_backend = [device = value_of(spall::open_gpu())] {
            return value_of(spall::make_gpu_backend(device));
        };
#endif
    const std::string_view filter = arguments.empty() ? "" : arguments.front();
    std::vector<Case> cases = all_cases();
    std::vector<Measurement> measurements = all_measurements();
    const auto is_unwanted = [&](const auto& row) { return row.name.find(filter) == std::string::npos; };
    std::erase_if(cases, is_unwanted);
    std::erase_if(measurements, is_unwanted);
    if (arguments.size() > 1 || (cases.empty() && measurements.empty())) {
        std::fputs("Usage: spall-validate [--gpu] [PART_OF_A_NAME]\nExits with 1 if a figure is out of range. Names:\n",
                   stderr);
        for (const Case& row : all_cases()) std::fprintf(stderr, "  %s\n", row.name.c_str());
        for (const Measurement& row : all_measurements()) std::fprintf(stderr, "  %s\n", row.name.c_str());
        return filter == "--help" ? 0 : 2;
    }
    if (!cases.empty())
        std::printf("| Case | Theory | Accepted | Large pieces | Small pieces | Large, at 120 Hz |\n"
                    "|---|---|---|---|---|---|\n");
    bool all_hold = true;
    for (const Case& row : cases) all_hold = print_row(row, setup) && all_hold;
    if (!measurements.empty())
        std::printf("\n| Experiment | Measured | Spall | Off by | Accepted |\n|---|---|---|---|---|\n");
    for (const Measurement& row : measurements) all_hold = print_row(row, setup) && all_hold;
    return all_hold ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "\n%s\n", error.what());
    return 1;
}
