#include <spall/strength.h>

#include "core/elementary.h"
#include "core/random.h"

namespace spall {

double griffith_strength(const Material& material, double flaw_size) {
    if (material.fracture_energy == 0) return material.tensile_strength;
    return std::sqrt(material.youngs_modulus * material.fracture_energy / (pi * flaw_size));
}

double flawed_strength(const Material& material, const Flaws& flaws, std::uint64_t specimen) {
    const double median = flaws.size > 0 ? griffith_strength(material, flaws.size) : material.tensile_strength;
    if (flaws.scatter == 0) return median;
    const double survival = Random(hash_combine(flaws.seed, specimen)).uniform(1e-9, 1 - 1e-9);
    // A Weibull modulus m gives a coefficient of variation of about 1.2 / m.
    return median * portable::pow(portable::log(survival) / portable::log(0.5), flaws.scatter / 1.2);
}

Material at_temperature(const Material& material, double kelvin) {
    if (material.transition_temperature == 0) return material;
    constexpr double transition_width = 10;
    const double cold_share = 1 / (1 + portable::exp((kelvin - material.transition_temperature) / transition_width));
    Material result = material;
    result.fracture_energy += (material.cold_fracture_energy - material.fracture_energy) * cold_share;
    result.brittleness += (1 - material.brittleness) * 0.9 * cold_share;
    result.transition_temperature = 0;
    if (kelvin < material.transition_temperature) {
        if (result.tensile_strength == unlimited) result.tensile_strength = material.yield_strength;
        result.yield_strength = unlimited;
        result.break_bend = unlimited;
    }
    return result;
}

} // namespace spall
