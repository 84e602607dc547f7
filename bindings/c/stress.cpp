// True loads without a world.
#include "values.h"

#include "core/algebra.h"
#include "player/binding_readers.h"

using namespace spall;
using namespace spall::c;

template <> inline constexpr std::string_view spall::c::kind_of<StressSolver> = "a stress solver";

namespace {

using HeldSolver = Held<StressSolver>;

std::vector<spall_island> islands_of(const StressSolver& solver, const std::vector<std::uint32_t>& ids) {
    return mapped(ids, [&](std::uint32_t id) {
        const StressIsland& island = *solver.island(id);
        const Eigensystem axes = symmetric_eigensystem(island.mass.inertia);
        return spall_island{.id = id,
                            .parent = island.parent,
                            .anchored = island.anchored,
                            .mass = island.mass.mass,
                            .inertia = to_c(axes.values),
                            .principal = to_c(Pose{island.mass.centre, to_rotation(axes.vectors)}),
                            .pose = to_c(island.pose),
                            .velocity = to_c(island.velocity),
                            .angular_velocity = to_c(island.angular_velocity)};
    });
}

/// The structs hold them in 64 bits, so as to have no padding.
std::uint32_t narrowed(std::uint64_t number, std::string_view kind) {
    if (number > UINT32_MAX) refuse("there is no ", kind, " ", number);
    return static_cast<std::uint32_t>(number);
}

} // namespace

spall_status spall_stress_create(spall_asset asset, const char* options, spall_stress* stress) {
    return give(stress, [&] {
        const StressDef def = read_stress_def(Options(options).root());
        return keep(std::make_shared<StressSolver>(value_of(StressSolver::create(*shared<Asset>(asset), def))));
    });
}

spall_status spall_stress_step(spall_stress stress, const spall_island_motion* motions, size_t motion_count,
                               const spall_piece_force* forces, size_t force_count, spall_stress_report* report) {
    return offer(report, [&] {
        const auto moved = mapped(given(motions, motion_count, "motions"), [](const spall_island_motion& each) {
            return IslandMotion{narrowed(each.island, "island"), from_c(each.pose), from_c(each.velocity),
                                from_c(each.angular_velocity)};
        });
        const auto pushed = mapped(given(forces, force_count, "forces"), [](const spall_piece_force& each) {
            return PieceForce{narrowed(each.piece, "piece"), from_c(each.force), from_c(each.point),
                              from_c(each.torque)};
        });
        const HeldSolver solver(stress);
        require(solver->step(moved, pushed));
        const StressReport& done = solver->report();
        return spall_stress_report{done.solves, done.unconverged_solves, done.work, done.waiting};
    });
}

spall_status spall_stress_added(spall_stress stress, spall_island** islands, size_t* count) {
    return give_list(islands, count, [&] {
        const HeldSolver solver(stress);
        return islands_of(*solver, solver->events().added);
    });
}

spall_status spall_stress_removed(spall_stress stress, uint32_t** islands, size_t* count) {
    return give_list(islands, count, [&] { return std::vector(HeldSolver(stress)->events().removed); });
}

spall_status spall_stress_breaks(spall_stress stress, spall_stress_break** breaks, size_t* count) {
    return give_list(breaks, count, [&] {
        return mapped(HeldSolver(stress)->events().breaks,
                      [](const StressBreak& each) { return spall_stress_break{each.bond, to_c(each.load, true)}; });
    });
}

spall_status spall_stress_islands(spall_stress stress, spall_island** islands, size_t* count) {
    return give_list(islands, count, [&] {
        const HeldSolver solver(stress);
        return islands_of(*solver, solver->islands());
    });
}

spall_status spall_island_pieces(spall_stress stress, uint32_t island, uint32_t** pieces, size_t* count) {
    return give_list(pieces, count, [&] {
        const HeldSolver solver(stress);
        if (solver->island(island) == nullptr) refuse("there is no island ", island, ": it has split, or never was");
        return solver->island(island)->pieces;
    });
}

spall_status spall_stress_load_on(spall_stress stress, uint32_t bond, spall_load* load) {
    return give(load, [&] {
        const StressBond state = value_of(HeldSolver(stress)->state(bond));
        return to_c(state.load, state.broken);
    });
}

spall_status spall_stress_utilisations(spall_stress stress, float** by_bond, size_t* count) {
    return give_list(by_bond, count, [&] { return HeldSolver(stress)->utilisations(); });
}

spall_status spall_stress_break_bonds(spall_stress stress, const uint32_t* bonds, size_t count) {
    return call([&] { require(HeldSolver(stress)->break_bonds(given(bonds, count, "bonds"))); });
}

spall_status spall_stress_remove_pieces(spall_stress stress, const uint32_t* pieces, size_t count) {
    return call([&] { require(HeldSolver(stress)->remove_pieces(given(pieces, count, "pieces"))); });
}

spall_status spall_stress_set_gravity(spall_stress stress, spall_vec3 gravity) {
    return call([&] { require(HeldSolver(stress)->set_gravity(from_c(gravity))); });
}

spall_status spall_stress_save(spall_stress stress, uint8_t** bytes, size_t* size) {
    return give_list(bytes, size, [&] { return HeldSolver(stress)->save(); });
}

spall_status spall_stress_resume(spall_stress stress, const uint8_t* bytes, size_t size) {
    return call([&] { require(HeldSolver(stress)->resume(given(bytes, size, "bytes"))); });
}
