#include "damage/specimen.h"

#include "asset/checks.h"
#include "core/algebra.h"
#include "core/elementary.h"
#include "laws/constants.h"

namespace spall {

double Specimen::bending_share() const {
    // A compact body is mostly compressed, and feels far less tension. The line between the two is an estimate.
    return square(std::min(1.0, 0.05 * size / thickness));
}

double Specimen::energy_at(double stress) const {
    // In bending, the surface sees three times the stress that even straining would give it: U = (σ / 3)² V / 2E.
    return square(stress / 3) * volume / (2 * material.youngs_modulus * bending_share());
}

double Specimen::splitting_force() const {
    if (material.fracture_energy == 0 || material.tensile_strength == unlimited) return unlimited;
    // Under an indenter, a median crack grows until K = χ P / c^1.5 (Lawn and Fuller), with χ about 0.07.
    return std::sqrt(material.youngs_modulus * material.fracture_energy * size / 2) * size / 2 / 0.07;
}

bool Specimen::bears(double energy, double force, double strength) const {
    if (force == 0 || strength == unlimited) return energy <= energy_at(strength);
    if (force > splitting_force()) return false;
    // A hit parts it fast, so a porous solid gains what its bonds would: see `cracking_response`.
    const double porosity = law::porous_strength / (law::porous_strength + strength);
    const double toughness =
        material.fracture_energy + porosity * std::min(law::greatest_toughness_gain * material.fracture_energy,
                                                       law::bridged_opening * strength / 2);
    // The rest crushes the place that is struck, or rings on. The share is an estimate.
    constexpr double reaching_the_crack = 0.25;
    return energy <= energy_at(strength * (1 + porosity * law::greatest_rate_gain)) ||
           energy * reaching_the_crack <= toughness * volume / size;
}

double Specimen::straining_share(double duration) const {
    // A pressure p that outlasts a wall's period T strains it only as much as the impulse p T / π does. For a plate,
    // T is about 0.6 L² / (c t).
    const double period = 0.6 * square(size) / (std::sqrt(material.youngs_modulus / material.density) * thickness);
    return square(std::min(1.0, 2 * period / (pi * duration)));
}

double Specimen::tearing_work() const {
    const double section = volume / size;
    // A plastic hinge across the section, Mp = σy A t / 4, turns through the breaking bend, and then cracks.
    const double plastic_moment = material.yield_strength * section * thickness / 4;
    return plastic_moment * material.break_bend + material.fracture_energy * section;
}

double Specimen::denting_force() const { return material.yield_strength * volume * thickness / square(size); }

double Specimen::piece_count(double energy, double smallest) const {
    // A material that gives no fracture energy is taken to fail from flaws of a millimetre.
    const double strength = std::min(material.tensile_strength, material.yield_strength);
    const double toughness = material.fracture_energy > 0 ? material.fracture_energy
                                                          : square(strength) * pi * 1e-3 / material.youngs_modulus;
    const double rate = std::sqrt(2 * energy / (material.density * volume)) / size;
    const double width = std::max(smallest, fragment_size(toughness, material.density, rate));
    // Pieces that are wider than the wall is thick go right through it.
    return volume / (square(width) * std::min(width, thickness));
}

double fragment_size(double fracture_energy, double density, double rate) {
    return portable::cbrt(24 * fracture_energy / (density * square(rate)));
}

Status check_flaws(const Flaws& flaws) {
    return first_failure({check_range("flaw size", flaws.size, 0, limits::coordinate),
                          check_range("flaw scatter", flaws.scatter, 0, 1)});
}

} // namespace spall
