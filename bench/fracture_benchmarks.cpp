// Fracture, stage by stage, on generated solids and on the models that SPALL_BENCH_MODELS lists.
#include "bench/fracture_peers.h"

#include "core/algebra.h"
#include "core/text.h"
#include "fracture/piece_mesh.h"
#include "fracture/stages.h"
#include "geometry/repair.h"
#include "geometry/shape_mesh.h"

#ifdef SPALL_HAS_IO
#include <spall/io.h>

#include <sstream>
#endif

namespace spall::bench {
namespace {

constexpr int runs = 5;

/// A lumpy ring of about this many triangles.
Mesh knotted_ring(int triangles) {
    const auto around = static_cast<std::uint32_t>(std::sqrt(triangles / 4.0)), along = 2 * around;
    Mesh mesh;
    for (std::uint32_t i = 0; i < along; ++i) {
        for (std::uint32_t j = 0; j < around; ++j) {
            const double u = 2 * pi * i / along, v = 2 * pi * j / around;
            const double tube = 0.5 + 0.12 * std::sin(5 * u + 3 * v), radius = 1 + tube * std::cos(v);
            mesh.positions.push_back({radius * std::cos(u), radius * std::sin(u), tube * std::sin(v)});
            const std::uint32_t row = i * around, next_row = (i + 1) % along * around, next = (j + 1) % around;
            mesh.triangles.push_back({{row + j, next_row + j, next_row + next}});
            mesh.triangles.push_back({{row + j, next_row + next, row + next}});
        }
    }
    return mesh;
}

/// The cut includes the seeds, the cells, and each piece's mesh and mass.
Status measure_stages(std::vector<Row>& rows, const std::string& name, const Mesh& mesh, int cells,
                      const Options& options) {
    const std::shared_ptr<TaskSystem> pool = make_thread_pool(options.threads);
    const FractureDef def{.pieces = cells, .tasks = pool.get()};
    Row cutting{name, "Spall: cut"}, repair{name, "Spall: repair"}, hulls{name, "Spall: hulls"};
    Row bonds{name, "Spall: bonds"}, whole{name, "Spall: all of it"};
    Result<RepairedSolid> repaired = make_solid(mesh, def.fill, 0);
    if (!repaired) return repaired.error();
    const Solid& solid = repaired->solid;
    const PieceStyle style{.density = 1};
    double volume = 0;
    for (int run = 0; run < runs; ++run) {
        time_run(repair, [&] { static_cast<void>(make_solid(mesh, def.fill, 0)); });
        time_run(whole, [&] { whole.pieces = fracture(mesh, def)->pieces.size(); });
        const double memory_before = resident_megabytes();
        CutPortion portion;
        Cut& cut = portion.cut;
        Partition& partition = portion.partition;
        std::vector<Piece> pieces;
        time_run(cutting, [&] {
            cut = cut_solid(solid, lay_out_cells(solid, repaired->tree, def));
            partition = find_pieces(cut);
            PieceMesher mesher(solid, cut, partition, style);
            for (std::uint32_t i = 0; i < partition.pieces.size(); ++i) pieces.push_back(mesher.build(i));
        });
        cutting.memory_mb = resident_megabytes() - memory_before;
        time_run(hulls, [&] { make_hulls(cut, partition, def.max_hulls, def.tasks); });
        time_run(bonds, [&] {
            std::vector<Bond> made = bond_across_walls(cut, partition);
            attach_loose_parts({&portion, 1}, made);
        });
        volume = 0;
        for (const Piece& piece : pieces) volume += piece.mass->mass / (solid.scale * square(solid.scale));
    }
    cutting.pieces = hulls.pieces = bonds.pieces = repair.pieces = whole.pieces;
    judge_volume(cutting, volume, solid);
    repair.quality = concat(mesh.triangles.size(), " triangles");
    rows.insert(rows.end(), {cutting, repair, hulls, bonds, whole});
    if (!options.peers) return {};
    for (const Row& row : run_fracture_peers(name, solid, lay_out_cells(solid, repaired->tree, def).seeds, options)) {
        rows.push_back(row);
    }
    return {};
}

Result<std::vector<Row>> run_fracture(const Options& options) {
    std::vector<std::tuple<std::string, Mesh, int>> cases;
    const int cells = options.size > 0 ? options.size : 100;
#ifdef SPALL_HAS_IO
    const char* models = std::getenv("SPALL_BENCH_MODELS");
    std::istringstream list(models != nullptr ? models : "");
    for (std::string path; std::getline(list, path, ':');) {
        const Result<Model> model = load_model(path);
        if (!model) return model.error();
        cases.emplace_back(std::filesystem::path(path).stem().string(), model->mesh, cells);
    }
#endif
    for (const int thousands : {6, 60}) {
        cases.emplace_back(concat("ring-", thousands, "k-triangles"), knotted_ring(1000 * thousands), cells);
    }
    for (const int count : {1000, 10'000})
        cases.emplace_back(concat("cube-", count, "-cells"), shape_mesh(Box{}), count);
    std::vector<Row> rows;
    for (const auto& [name, mesh, count] : cases) {
        if (const Status status = measure_stages(rows, name, mesh, count, options); !status) return status.error();
    }
    return rows;
}

const Registration registration({"fracture", run_fracture});

} // namespace
} // namespace spall::bench
