// Cracks in glass: when one runs, and how finely a blow divides it.
#include "validation/rig.h"

#include <spall/builder.h>
#include <spall/destructible.h>

namespace spall::validation {
namespace {

constexpr double plate_size = 0.48, plate_thickness = 0.01;

/// A plate, half as tall again as it is wide, with a crack across its middle, pulled at its top and bottom edges.
bool crack_runs(const Setup& setup, double half_length, double stress) {
    const int cells = setup.pick(24, 36);
    const double cell = plate_size / cells;
    Builder builder;
    for (int i = 0; i < cells * cells * 3 / 2; ++i) {
        const int row = i / cells;
        const Vec3 centre{(i % cells + 0.5) * cell - plate_size / 2, (row + 0.5) * cell - 0.75 * plate_size, 0};
        builder.add_piece(Box{{cell, cell, plate_thickness}}, {centre}, {.material = materials::glass});
    }
    builder.auto_bond();
    const Asset plate = value_of(builder.build());

    Rig rig(setup, {});
    const InstanceId id = value_of(rig.world.add(plate, {.flaws = Flaws{.scatter = 0}}));
    const std::vector<BodyId> bodies = value_of(rig.world.bodies(id));
    const std::vector<BondId> bonds = value_of(rig.world.bonds(id));
    for (std::size_t i = 0; i < bonds.size(); ++i) {
        const Vec3 at = plate.bonds[i].patch.centroid;
        if (std::abs(at.y) < cell / 4 && std::abs(at.x) < half_length) require(rig.world.break_bond(bonds[i]));
    }
    const auto pull = [&](double share) {
        const Vec3 force = up * (share * stress * cell * plate_thickness);
        for (int i = 0; i < cells; ++i) {
            require(rig.world.apply_force(bodies[i], -force));
            require(rig.world.apply_force(bodies[bodies.size() - 1 - i], force));
        }
    };
    return rig.gives_way(0.05, 0.3, pull, {rig.mark(bodies.back(), plate.pieces.back().pose.position)}, cell);
}

/// With Feddersen's correction for the plate's finite width.
double critical_megapascals(double half_length) {
    return griffith_strength(materials::glass, half_length) * std::sqrt(std::cos(pi * half_length / plate_size)) / 1e6;
}

/// The mean size of the pieces of a glass cube that a blow strains at `rate` per second.
double fragment_size(const Setup& setup, double rate) {
    const double size = setup.pick(0.12, 0.1);
    Rig rig(setup, {});
    const BodyId cube =
        value_of(rig.world.add_destructible({.shape = Box{{size, size, size}}, .material = materials::glass},
                                            {.max_pieces = 5000, .smallest_piece = 0, .flaws = {.size = 1e-3}}));
    const double mass = value_of(rig.world.info(cube)).mass.mass;
    require(rig.world.apply_impact(cube, up * (-mass * rate * size), up * (size / 2)));
    return size / std::cbrt(double(rig.world.stats().bodies));
}

} // namespace

std::vector<Case> crack_cases() {
    std::vector<Case> cases;
    for (const int millimetres : {40, 80}) {
        const double half_length = millimetres / 1000.0;
        cases.push_back({.name = "griffith_" + std::to_string(2 * millimetres),
                         .title = "Tension at which a crack of " + std::to_string(2 * millimetres) +
                                  " mm runs through a glass plate (MPa)",
                         .expected = Expected::within_share(critical_megapascals(half_length), 0.05),
                         .is_above = [=](const Setup& setup, double megapascals) {
                             return crack_runs(setup, half_length, megapascals * 1e6);
                         }});
    }
    cases.push_back({"grady_slope", "Slope of fragment size against strain rate, on log scales",
                     Expected::within(-2.0 / 3, 0.03), [](const Setup& setup) {
                         return std::log(fragment_size(setup, 160) / fragment_size(setup, 50)) / std::log(160.0 / 50);
                     }});
    return cases;
}

} // namespace spall::validation
