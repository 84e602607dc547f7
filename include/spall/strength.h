// Strength from flaws and from temperature.
#pragma once

#include <spall/material.h>

#include <cstdint>

namespace spall {

/// The small cracks from which a brittle material fails.
struct Flaws {
    /// Half the length of the worst crack, in metres, for Griffith's criterion. 0 keeps the material's own strength.
    double size = 0;
    double scatter = 0.1; ///< The standard deviation of strength, as a share of its median. It follows Weibull's law.
    std::uint64_t seed = 1;
};

/// The tension at which a crack of half-length `flaw_size` runs: √(2Eγ / πa), with 2γ the fracture energy.
double griffith_strength(const Material& material, double flaw_size);

/// The tensile strength of one specimen among many; the same number always gives the same strength.
double flawed_strength(const Material& material, const Flaws& flaws, std::uint64_t specimen);

/// Below its transition temperature a ductile material no longer yields. Its toughness falls over some tens of kelvin.
Material at_temperature(const Material& material, double kelvin);

} // namespace spall
