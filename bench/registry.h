// What a benchmark is given and what it reports. Any file in this folder can register more.
#pragma once

#include <spall/result.h>

#include <chrono>
#include <cstdint>
#include <ctime>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace spall::bench {

struct Options {
    int size = 0;  ///< Pieces; 0 for the benchmark's own size.
    int steps = 0; ///< 0 for the benchmark's own number.
    int threads = 1;
    bool gpu = false;
    double effort = 1;
    bool peers = true;
    double peer_seconds = 20; ///< After this long a peer stops, in a scene where every step costs the same.
};

/// One engine on one benchmark. Times are for one step, or one run of whatever else is measured.
struct Row {
    std::string benchmark;
    std::string engine = "Spall";
    std::size_t pieces = 0;
    int runs = 0;
    double mean_ms = 0, worst_ms = 0;
    double cpu_ms = 0; ///< Processor time of all threads, which other programs disturb less.
    std::optional<double> memory_mb;
    std::string quality;
    bool passed = true;                                  ///< Whether the quality is what the benchmark requires.
    std::vector<std::pair<std::string, double>> figures; ///< For the JSON file.
};

struct Benchmark {
    std::string name;
    std::function<Result<std::vector<Row>>(const Options&)> run;
    bool on_gpu = false; ///< Whether it heeds `Options::gpu`.
};

std::vector<Benchmark>& benchmarks();

/// Define one at namespace scope: `const Registration mine({"name", run});`
struct Registration {
    explicit Registration(Benchmark benchmark) { benchmarks().push_back(std::move(benchmark)); }
};

/// Times `work`, and adds it to `row` as one more run.
template <class Work> void time_run(Row& row, const Work& work) {
    const std::clock_t cpu_start = std::clock();
    const auto start = std::chrono::steady_clock::now();
    work();
    const double ms = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    const double cpu_ms = 1e3 * double(std::clock() - cpu_start) / CLOCKS_PER_SEC;
    ++row.runs;
    row.mean_ms += (ms - row.mean_ms) / row.runs;
    row.cpu_ms += (cpu_ms - row.cpu_ms) / row.runs;
    if (ms > row.worst_ms) row.worst_ms = ms;
}

/// The process's resident memory, after giving back what is free. Zero where the system does not say.
double resident_megabytes();
/// Calls of `operator new` so far.
std::uint64_t allocation_count();

} // namespace spall::bench
