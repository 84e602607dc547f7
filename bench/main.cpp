#include "bench/registry.h"

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <thread>

namespace spall::bench {

std::vector<Benchmark>& benchmarks() {
    static std::vector<Benchmark> all;
    return all;
}

namespace {

using Json = nlohmann::ordered_json;

std::string processor_name() {
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line);) {
        if (line.starts_with("model name")) return line.substr(std::min(line.find(':') + 2, line.size()));
    }
    return "unknown processor";
}

/// `first` is Spall's row for the same benchmark.
void print(const Row& row, const Row& first) {
    std::printf("%-24s %-24s %8zu %5d %9.3f %9.2f %9.3f ", row.benchmark.c_str(), row.engine.c_str(), row.pieces,
                row.runs, row.mean_ms, row.worst_ms, row.cpu_ms);
    &row != &first&& first.mean_ms > 0 ? std::printf("%7.1fx ", row.mean_ms / first.mean_ms) : std::printf("%9s", "");
    row.memory_mb ? std::printf("%7.1f", *row.memory_mb) : std::printf("%7s", "");
    std::printf("  %s%s\n", row.passed ? "" : "MISSES: ", row.quality.c_str());
    std::fflush(stdout);
}

Json to_json(const Row& row) {
    Json json{{"benchmark", row.benchmark}, {"engine", row.engine},   {"pieces", row.pieces},
              {"runs", row.runs},           {"mean_ms", row.mean_ms}, {"worst_ms", row.worst_ms},
              {"cpu_ms", row.cpu_ms},       {"quality", row.quality}, {"passed", row.passed}};
    if (row.memory_mb) json["memory_mb"] = *row.memory_mb;
    for (const auto& [name, value] : row.figures) json["figures"][name] = value;
    return json;
}

bool write(const std::string& path, const Json& json) {
    const std::string draft = path + ".part";
    std::ofstream file(draft);
    file << json.dump(2) << '\n';
    file.close();
    std::error_code error;
    if (file) std::filesystem::rename(draft, path, error);
    if (file && !error) return true;
    std::filesystem::remove(draft, error);
    std::fprintf(stderr, "cannot write %s\n", path.c_str());
    return false;
}

int run(const std::vector<std::string>& chosen, const Options& options, const std::string& json_path) {
    Json report{{"version", 1},
                {"processor", processor_name()},
                {"cores", std::thread::hardware_concurrency()},
                {"threads", options.threads},
                {"backend", options.gpu ? "gpu" : "cpu"},
                {"effort", options.effort},
                {"results", Json::array()}};
    std::printf("%s, threads: %d. Times are ms per run or step; peers use one thread.\n\n", processor_name().c_str(),
                options.threads);
    std::printf("%-24s %-24s %8s %5s %9s %9s %9s %8s %7s  %s\n", "benchmark", "engine", "pieces", "runs", "mean",
                "worst", "cpu", "vs Spall", "MB", "quality");
    bool failed = false;
    for (const Benchmark& benchmark : benchmarks()) {
        if (chosen.empty() ? options.gpu && !benchmark.on_gpu : std::ranges::count(chosen, benchmark.name) == 0)
            continue;
        const Result<std::vector<Row>> rows = benchmark.run(options);
        if (!rows) {
            std::fprintf(stderr, "%s: %s\n", benchmark.name.c_str(), rows.error().message.c_str());
            if (rows.error().kind == ErrorKind::unavailable) return 1;
            failed = true;
            continue;
        }
        for (const Row& row : *rows) {
            print(row, *std::ranges::find(*rows, row.benchmark, &Row::benchmark));
            report["results"].push_back(to_json(row));
        }
    }
    return (json_path.empty() || write(json_path, report)) && !failed ? 0 : 1;
}

} // namespace
} // namespace spall::bench

int main(int argc, char** argv) {
    using namespace spall::bench;
    std::vector<std::string> names, chosen;
    for (const Benchmark& benchmark : benchmarks()) names.push_back(benchmark.name);
    Options options;
    std::string backend = "cpu", json_path;
    CLI::App app("Times Spall beside its peers, and says how good each result is.", "spall_bench");
    app.option_defaults()->always_capture_default();
    app.add_option("scene,--scene", chosen, "What to run; by default, everything")
        ->check(CLI::IsMember(names))
        ->default_str("");
    app.add_option("--size", options.size, "Pieces, roughly; 0 for each scene's own size")
        ->check(CLI::Range(0, 4000000));
    app.add_option("--steps", options.steps, "0 for each scene's own number")->check(CLI::Range(0, 1000000));
    app.add_option("--threads", options.threads, "Spall's threads; 0 for one per core")->check(CLI::Range(0, 256));
    app.add_option("--backend", backend, "Peers run only beside the CPU")->check(CLI::IsMember({"cpu", "gpu"}));
    app.add_option("--effort", options.effort, "Multiplies Spall's iterations")->check(CLI::PositiveNumber);
    app.add_flag("!--no-peers", options.peers, "Run Spall alone")->default_str("");
    app.add_option("--peer-seconds", options.peer_seconds, "Stop a peer after this long, where all steps cost the same")
        ->check(CLI::PositiveNumber);
    app.add_option("--json", json_path, "Also write the results to this file");
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    options.gpu = backend == "gpu";
    return run(chosen, options, json_path);
}
