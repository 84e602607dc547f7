// True loads without a world. ../spall/stress.py keeps threads from sharing a solver.
#include "stage.h"

#include "player/binding_readers.h"

namespace spall::python {
namespace {

StressSolver create_solver(const Geometry& geometry, const std::string& text) {
    return value_of(StressSolver::create(*geometry.model.asset, read_stress_def(JsonDocument(text, "options").root())));
}

std::vector<std::uint32_t> indices_of(const Integers& given) {
    return mapped(values_of(given), [](std::int64_t index) { return checked_index(index, UINT32_MAX, "things"); });
}

/// Returns the bonds that broke.
Table step_solver(StressSolver& solver, const Integers& islands, const Vectors& positions, const Rotations& rotations,
                  const Vectors& velocities, const Vectors& spins, const Integers& pieces, const Vectors& forces,
                  const Vectors& points) {
    std::vector<IslandMotion> motions;
    for (const std::uint32_t island : indices_of(islands)) {
        const std::size_t i = motions.size();
        motions.push_back(
            {island, {row_of(positions, i), row_of(rotations, i)}, row_of(velocities, i), row_of(spins, i)});
    }
    std::vector<PieceForce> pushes;
    for (const std::uint32_t piece : indices_of(pieces))
        pushes.push_back({piece, row_of(forces, pushes.size()), row_of(points, pushes.size())});
    require(solver.step(motions, pushes));
    return std::move(Table().add("bonds", solver.events().breaks, &StressBreak::bond));
}

Table solver_loads(const StressSolver& solver) {
    std::vector<StressBond> bonds(solver.utilisations().size());
    for (std::uint32_t i = 0; i < bonds.size(); ++i) bonds[i] = value_of(solver.state(i));
    Table table;
    return std::move(add_loads(table, bonds));
}

Table solver_islands(const StressSolver& solver, std::size_t piece_count) {
    const auto islands = mapped(solver.islands(), [&](std::uint32_t id) { return *solver.island(id); });
    std::vector<std::uint32_t> owners(piece_count);
    for (const StressIsland& island : islands) {
        for (const std::uint32_t piece : island.pieces) owners.at(piece) = island.id;
    }
    Table table;
    table.add("ids", islands, &StressIsland::id).add("anchored", islands, &StressIsland::anchored);
    table.add("masses", islands, [](const StressIsland& island) { return island.mass.mass; });
    table.add("centres", islands, [](const StressIsland& island) { return island.mass.centre; });
    table.add("of_piece", owners);
    return table;
}

} // namespace

void define_stress(nb::module_& module) {
    nb::class_<StressSolver>(module, "StressSolver")
        .def_static("create", create_solver, Unlocked())
        .def("step", step_solver, Unlocked())
        .def("loads", solver_loads, Unlocked())
        .def("islands", solver_islands, Unlocked())
        .def("is_settled", [](const StressSolver& solver) { return solver.report().waiting == 0; })
        .def("break_bonds",
             [](StressSolver& solver, const Integers& bonds) { require(solver.break_bonds(indices_of(bonds))); })
        .def("remove_pieces",
             [](StressSolver& solver, const Integers& pieces) { require(solver.remove_pieces(indices_of(pieces))); });
}

} // namespace spall::python
