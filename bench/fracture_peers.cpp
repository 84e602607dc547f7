#include "bench/fracture_peers.h"

#include "core/algebra.h"
#include "core/text.h"
#include "geometry/shape_mesh.h"
#include "geometry/shells.h"

#include <spall/fracture.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#ifdef SPALL_HAS_VORO
#include <voro++/voro++.hh>
#endif

namespace spall::bench {
namespace {

template <class Triples> void write_triples(std::ostream& out, const Triples& triples) {
    const char* separator = "";
    out << '[';
    for (const auto& triple : triples) {
        out << separator << '[' << triple[0] << ',' << triple[1] << ',' << triple[2] << ']';
        separator = ",";
    }
    out << ']';
}

void write_job(const std::filesystem::path& path, const Solid& solid, const std::vector<Vec3>& seeds) {
    std::ofstream out(path);
    out.precision(12);
    std::vector<Corners> faces;
    for (const Solid::Face& face : solid.faces) faces.push_back(face.points);
    write_triples(out << "{\"points\":", solid.points);
    write_triples(out << ",\"faces\":", faces);
    write_triples(out << ",\"seeds\":", seeds);
    out << ",\"cells\":[";
    const Asset cells = *fracture(shape_mesh(Box{extent(solid.bounds) * 1.01}), {.seeds = seeds});
    for (const Piece& cell : cells.pieces) {
        Numbering<Vec3> corners;
        for (const Vec3 position : cell.mesh->positions) corners.insert(cell.pose * position);
        write_triples(out << (&cell == cells.pieces.data() ? "" : ","), corners.keys());
    }
    out << "]}";
}

std::string quoted(const std::filesystem::path& path) {
    std::string text = "'";
    for (const char letter : path.string()) text += letter == '\'' ? "'\\''" : std::string(1, letter);
    return text + "'";
}

void add_npm_peers(std::vector<Row>& rows, const std::string& benchmark, const Solid& solid,
                   const std::vector<Vec3>& seeds, const Options& options) {
    const std::filesystem::path folder = SPALL_FRACTURE_PEERS, scratch = SPALL_BENCH_SCRATCH;
    if (!std::filesystem::exists(folder / "node_modules")) return;
    write_job(scratch / "job.json", solid, seeds);
    // three-pinata clips the whole mesh by every other seed for each cell.
    const auto cells = static_cast<double>(seeds.size());
    const double pinata_seconds = 5e-6 * cells * (static_cast<double>(solid.faces.size()) + 30 * cells);
    for (const std::string peer : {"manifold-3d", "three-pinata"}) {
        if (peer == "three-pinata" && pinata_seconds > options.peer_seconds) continue;
        const std::string command = concat("node ", quoted(folder / "cut.js"), " ", peer, " < ",
                                           quoted(scratch / "job.json"), " > ", quoted(scratch / "result.txt"));
        Row row{.benchmark = benchmark, .engine = peer, .quality = "it failed", .passed = false};
        double volume = 0;
        if (std::system(command.c_str()) == 0 &&
            std::ifstream(scratch / "result.txt") >> row.pieces >> row.runs >> row.mean_ms >> row.cpu_ms >> volume) {
            row.worst_ms = row.mean_ms;
            judge_volume(row, volume, solid);
        }
        rows.push_back(row);
    }
}

#ifdef SPALL_HAS_VORO
Row bare_cells(const std::string& benchmark, const Solid& solid, const std::vector<Vec3>& seeds) {
    Row row{.benchmark = benchmark, .engine = "voro++ (bare cells)", .pieces = seeds.size()};
    const auto [low, high] = solid.bounds;
    const int blocks = 1 + static_cast<int>(std::cbrt(static_cast<double>(seeds.size()) / 5.6));
    double volume = 0;
    for (int run = 0; run < 3; ++run) {
        time_run(row, [&] {
            voro::container box(low.x, high.x, low.y, high.y, low.z, high.z, blocks, blocks, blocks, false, false,
                                false, 8);
            for (std::size_t i = 0; i < seeds.size(); ++i)
                box.put(static_cast<int>(i), seeds[i].x, seeds[i].y, seeds[i].z);
            volume = box.sum_cell_volumes();
        });
    }
    judge_volume(row, volume, solid);
    return row;
}
#endif

} // namespace

void judge_volume(Row& row, double volume, const Solid& solid) {
    const double error = std::abs(volume / measure(all_triangles(solid, solid.points)).volume - 1);
    row.quality = concat("volume off by ", error);
    row.passed = error < 1e-3;
    row.figures.emplace_back("volume_error", error);
}

std::vector<Row> run_fracture_peers(const std::string& benchmark, const Solid& solid, const std::vector<Vec3>& seeds,
                                    const Options& options) {
    std::vector<Row> rows;
    add_npm_peers(rows, benchmark, solid, seeds, options);
#ifdef SPALL_HAS_VORO
    if (solid.faces.size() == 12) rows.push_back(bare_cells(benchmark, solid, seeds));
#endif
    return rows;
}

} // namespace spall::bench
