// True loads without a world.
#include "call.h"

#include "core/algebra.h"
#include "player/binding_readers.h"

namespace spall::web {
namespace {

void create_solver(Call& call) {
    const Asset& asset = call.object<const Asset>();
    const StressDef def = read_stress_def(call.options());
    call.put_handle(std::make_shared<StressSolver>(value_of(StressSolver::create(asset, def))));
}

void put_island(Call& call, const StressIsland* island) {
    call.put(island != nullptr);
    if (island == nullptr) return;
    const Eigensystem axes = symmetric_eigensystem(island->mass.inertia);
    call.put(island->id, island->parent);
    call.put_list(island->pieces);
    call.put(island->anchored, island->mass.mass, island->mass.centre, axes.values, to_rotation(axes.vectors),
             island->pose, island->velocity, island->angular_velocity);
}

void put_islands(Call& call, const StressSolver& solver, const std::vector<std::uint32_t>& ids) {
    call.put(ids.size());
    for (const std::uint32_t id : ids) put_island(call, solver.island(id));
}

/// The next input is a list of numbers, from which `read` takes one item at a time.
template <class Read> auto read_rows(Call& call, Read read) {
    Call rows(call.array<double>(), {});
    std::vector<decltype(read(rows))> items;
    while (rows.has_number()) items.push_back(read(rows));
    return items;
}

std::vector<std::uint32_t> read_indices(Call& call) {
    return read_rows(call, [](Call& row) { return row.whole("an index"); });
}

void step_solver(Call& call) {
    auto& solver = call.object<StressSolver>();
    const auto motions = read_rows(call, [](Call& row) {
        return IslandMotion{row.whole("an island"),
                            {row.vector(), {row.number(), row.number(), row.number(), row.number()}},
                            row.vector(),
                            row.vector()};
    });
    const auto forces = read_rows(
        call, [](Call& row) { return PieceForce{row.whole("a piece"), row.vector(), row.vector(), row.vector()}; });
    require(solver.step(motions, forces));
    call.put(solver.events().breaks.size());
    for (const StressBreak& event : solver.events().breaks) call.put(event.bond, event.load, true);
    call.put_list(solver.events().removed);
    put_islands(call, solver, solver.events().added);
    const StressReport& report = solver.report();
    call.put(report.solves, report.unconverged_solves, report.work, report.waiting);
}

} // namespace

void define_stress() {
    define("stress.create", create_solver);
    define("stress.step", step_solver);
    define("stress.break", [](Call& call) { require(call.object<StressSolver>().break_bonds(read_indices(call))); });
    define("stress.remove", [](Call& call) { require(call.object<StressSolver>().remove_pieces(read_indices(call))); });
    define("stress.gravity", [](Call& call) {
        auto& solver = call.object<StressSolver>();
        require(solver.set_gravity(call.vector()));
    });
    define("stress.islands", [](Call& call) {
        const auto& solver = call.object<StressSolver>();
        put_islands(call, solver, solver.islands());
    });
    define("stress.island_of", [](Call& call) {
        const auto& solver = call.object<StressSolver>();
        put_island(call, solver.island_of(call.whole("the piece")));
    });
    define("stress.load", [](Call& call) {
        const auto& solver = call.object<StressSolver>();
        const StressBond bond = value_of(solver.state(call.whole("the bond")));
        call.put(bond.load, bond.broken);
    });
    define("stress.utilisations", [](Call& call) { call.put_array(call.object<StressSolver>().utilisations()); });
    define("stress.save", [](Call& call) { call.put_array(call.object<StressSolver>().save()); });
    define("stress.resume", [](Call& call) { require(call.object<StressSolver>().resume(call.bytes())); });
}

} // namespace spall::web
