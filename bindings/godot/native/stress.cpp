// The stress solver, for breakable.gd.
#include "values.h"

#include "core/lists.h"

namespace spall::godot {
namespace {

/// A motion is [island, transform, velocity, spin], and a force [piece, force, point].
Variant step_solver(Arguments given) {
    const spall_stress stress = whole_of(given.at(0));
    const auto motions = mapped(given.at(1).elements(), [](const Variant& motion) {
        const auto row = motion.elements();
        return spall_island_motion{whole_of(row.at(0)), pose_of(row.at(1)), vector_of(row.at(2)), vector_of(row.at(3))};
    });
    const auto forces = mapped(given.at(2).elements(), [](const Variant& force) {
        const auto row = force.elements();
        return spall_piece_force{whole_of(row.at(0)), vector_of(row.at(1)), vector_of(row.at(2))};
    });
    check(spall_stress_step(stress, motions.data(), motions.size(), forces.data(), forces.size(), nullptr));
    const Variant breaks = array_of(listed<spall_stress_break>(spall_stress_breaks, stress), [](const auto& broken) {
        return Variant::array({to_godot(broken.load.point), to_godot(broken.load.force)});
    });
    return Variant::dictionary({{"breaks", breaks}, {"removed", listed<std::uint32_t>(spall_stress_removed, stress)}});
}

Variant added_islands(Arguments given) {
    const spall_stress stress = whole_of(given.at(0));
    return array_of(listed<spall_island>(spall_stress_added, stress), [&](const spall_island& island) {
        return Variant::dictionary({{"id", whole(island.id)},
                                    {"anchored", island.anchored != 0},
                                    {"pieces", listed<std::uint32_t>(spall_island_pieces, stress, island.id)},
                                    {"mass", island.mass},
                                    {"inertia", to_godot(island.inertia)},
                                    {"principal", to_godot(island.principal)},
                                    {"transform", to_godot(island.pose)},
                                    {"velocity", to_godot(island.velocity)},
                                    {"spin", to_godot(island.angular_velocity)}});
    });
}

} // namespace

void define_stress() {
    define("stress_create", [](Arguments given) {
        return whole(asked<spall_stress>(spall_stress_create, whole_of(given.at(0)), given.at(1).text().c_str()));
    });
    define("stress_step", step_solver);
    define("stress_added", added_islands);
    define("stress_remove_pieces", [](Arguments given) {
        const auto pieces = given.at(1).list<std::uint32_t>();
        return check(spall_stress_remove_pieces(whole_of(given.at(0)), pieces.data(), pieces.size())), Variant();
    });
    define("stress_utilisations",
           [](Arguments given) -> Variant { return listed<float>(spall_stress_utilisations, whole_of(given.at(0))); });
}

} // namespace spall::godot
