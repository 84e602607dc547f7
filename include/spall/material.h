// What pieces and bonds are made of.
#pragma once

#include <spall/math.h>

#include <cstdint>

namespace spall {

/// How a material looks and sounds. The simulation ignores it.
enum class MaterialKind : std::uint8_t { stone, concrete, brick, mortar, wood, metal, glass, ceramic, tile, ice };

/// Strengths and moduli are in pascals. A material cannot break in any way for which it gives no strength.
struct Material {
    MaterialKind kind = MaterialKind::stone;
    double density = 2400;  ///< kg/m³
    double friction = 0.6;  ///< A pair uses the geometric mean of its two values.
    double restitution = 0; ///< A pair uses the larger of its two values.
    double damping = 0;     ///< Share of a body's velocity lost per second.
    double youngs_modulus = 30e9;
    double poisson_ratio = 0.2;
    double tensile_strength = unlimited;
    double compressive_strength = unlimited;
    double shear_strength = unlimited; ///< Cohesion; friction adds to it under compression.
    /// Makes the material ductile: bonds yield at this stress, keep their bend, and tear at `break_bend`.
    double yield_strength = unlimited;
    double break_bend = unlimited; ///< radians
    double fracture_energy = 0;    ///< J/m² of new crack; 0 puts no energy limit on cracking.
    /// Stiffness and strength across a piece's grain, as shares of those along it.
    double cross_grain_stiffness = 1;
    double cross_grain_strength = 1;
    /// From 0 to 1: how little stress the integrity graph lets its bonds gather. The other rules ignore it.
    double brittleness = 0.5;
    /// With strength from standing load, a bond holds this many times what it carries at rest.
    double standing_margin = 3;
    /// A ductile material is brittle below this temperature, in kelvin, and then has `cold_fracture_energy`.
    double transition_temperature = 0;
    double cold_fracture_energy = 0;
    /// A rolling body meets a torque of this times its load and its radius. A pair uses the larger of its two values.
    double rolling_resistance = 0.005;
    /// The share of every section of a brittle material that is bars, half of them inside each of two opposite faces.
    /// A bond that cracks then holds by them: they yield at `bar_strength`, and tear at `break_bend`.
    double reinforcement = 0;
    double bar_strength = 500e6;
    double bar_cover = 0.04; ///< From a face to the middle of its bars, in metres.

    friend constexpr bool operator==(const Material&, const Material&) = default;
};

/// Presets with real values; docs/materials.md gives their sources.
namespace materials {

inline constexpr Material stone{.kind = MaterialKind::stone,
                                .density = 2640,
                                .friction = 0.65,
                                .youngs_modulus = 50e9,
                                .tensile_strength = 9.6e6,
                                .compressive_strength = 233e6,
                                .shear_strength = 25e6,
                                .fracture_energy = 16,
                                .brittleness = 0.6,
                                .rolling_resistance = 0.02};
inline constexpr Material concrete{.kind = MaterialKind::concrete,
                                   .density = 2300,
                                   .friction = 0.7,
                                   .youngs_modulus = 30e9,
                                   .tensile_strength = 2.9e6,
                                   .compressive_strength = 38e6,
                                   .shear_strength = 4e6,
                                   .fracture_energy = 140,
                                   .brittleness = 0.55,
                                   .rolling_resistance = 0.02};
inline constexpr Material reinforced_concrete = [] {
    Material material = concrete;
    material.reinforcement = 0.01;
    material.break_bend = 0.4;
    return material;
}();
inline constexpr Material brick{.kind = MaterialKind::brick,
                                .density = 1900,
                                .friction = 0.7,
                                .youngs_modulus = 15e9,
                                .tensile_strength = 2e6,
                                .compressive_strength = 30e6,
                                .shear_strength = 3e6,
                                .fracture_energy = 80,
                                .brittleness = 0.7,
                                .rolling_resistance = 0.02};
inline constexpr Material mortar{.kind = MaterialKind::mortar,
                                 .density = 1900,
                                 .friction = 0.75,
                                 .youngs_modulus = 5e9,
                                 .tensile_strength = 0.25e6,
                                 .compressive_strength = 10e6,
                                 .shear_strength = 0.35e6,
                                 .fracture_energy = 18,
                                 .brittleness = 0.8,
                                 .rolling_resistance = 0.02};
inline constexpr Material wood{.kind = MaterialKind::wood,
                               .density = 420,
                               .friction = 0.5,
                               .youngs_modulus = 11e9,
                               .tensile_strength = 24e6,
                               .compressive_strength = 21e6,
                               .shear_strength = 4e6,
                               .yield_strength = 16e6,
                               .break_bend = 0.15,
                               .fracture_energy = 10000,
                               .cross_grain_stiffness = 0.034,
                               .cross_grain_strength = 0.4 / 24,
                               .brittleness = 0.3,
                               .standing_margin = 4};
inline constexpr Material glass{.kind = MaterialKind::glass,
                                .density = 2480,
                                .friction = 0.6,
                                .youngs_modulus = 70e9,
                                .poisson_ratio = 0.22,
                                .tensile_strength = 50e6,
                                .compressive_strength = 1000e6,
                                .shear_strength = 50e6,
                                .fracture_energy = 8,
                                .brittleness = 0.98};
inline constexpr Material ceramic{.kind = MaterialKind::ceramic,
                                  .density = 3600,
                                  .friction = 0.5,
                                  .youngs_modulus = 147e9,
                                  .tensile_strength = 56e6,
                                  .compressive_strength = 560e6,
                                  .shear_strength = 56e6,
                                  .fracture_energy = 15,
                                  .brittleness = 0.92};
inline constexpr Material steel{.kind = MaterialKind::metal,
                                .density = 7850,
                                .friction = 0.6,
                                .youngs_modulus = 200e9,
                                .poisson_ratio = 0.3,
                                .tensile_strength = 400e6,
                                .shear_strength = 230e6,
                                .yield_strength = 250e6,
                                .break_bend = 1.0,
                                .fracture_energy = 98000,
                                .brittleness = 0.05,
                                .standing_margin = 5,
                                .transition_temperature = 243,
                                .cold_fracture_energy = 4500};
inline constexpr Material iron{.kind = MaterialKind::metal,
                               .density = 7200,
                               .friction = 0.4,
                               .youngs_modulus = 80e9,
                               .poisson_ratio = 0.26,
                               .tensile_strength = 145e6,
                               .compressive_strength = 570e6,
                               .shear_strength = 179e6,
                               .fracture_energy = 1200,
                               .brittleness = 0.35,
                               .standing_margin = 5};
inline constexpr Material ice{.kind = MaterialKind::ice,
                              .density = 917,
                              .friction = 0.05,
                              .youngs_modulus = 9e9,
                              .poisson_ratio = 0.33,
                              .tensile_strength = 1.4e6,
                              .compressive_strength = 10e6,
                              .shear_strength = 1e6,
                              .fracture_energy = 1.1,
                              .brittleness = 0.9};
inline constexpr Material tile{.kind = MaterialKind::tile,
                               .density = 2000,
                               .friction = 0.6,
                               .youngs_modulus = 20e9,
                               .tensile_strength = 8e6,
                               .compressive_strength = 40e6,
                               .shear_strength = 8e6,
                               .fracture_energy = 30,
                               .brittleness = 0.85,
                               .rolling_resistance = 0.02};

// Like mortar, these are for bonds. A fastener's strength is spread over the whole patch that it holds.

/// Weak lime mortar, as in the brick panels of a timber frame.
inline constexpr Material nogging{.kind = MaterialKind::mortar,
                                  .density = 1930,
                                  .friction = 0.7,
                                  .youngs_modulus = 5.2e9,
                                  .tensile_strength = 0.1e6,
                                  .compressive_strength = 2.5e6,
                                  .shear_strength = 0.1e6,
                                  .fracture_energy = 12,
                                  .brittleness = 0.85};
inline constexpr Material putty{.kind = MaterialKind::glass,
                                .density = 2000,
                                .friction = 0.6,
                                .youngs_modulus = 1e9,
                                .tensile_strength = 0.3e6,
                                .compressive_strength = 3e6,
                                .shear_strength = 0.3e6,
                                .fracture_energy = 20,
                                .brittleness = 0.9};
inline constexpr Material nails{.kind = MaterialKind::wood,
                                .density = 420,
                                .friction = 0.5,
                                .youngs_modulus = 0.37e9,
                                .tensile_strength = 0.08e6,
                                .compressive_strength = 2.5e6,
                                .shear_strength = 0.12e6,
                                .fracture_energy = 800,
                                .brittleness = 0.6};
/// Pegged mortices and tenons.
inline constexpr Material joinery{.kind = MaterialKind::wood,
                                  .density = 420,
                                  .friction = 0.5,
                                  .youngs_modulus = 0.37e9,
                                  .tensile_strength = 2.5e6,
                                  .shear_strength = 2.5e6,
                                  .yield_strength = 2.5e6,
                                  .break_bend = 0.3,
                                  .fracture_energy = 10000,
                                  .brittleness = 0.3,
                                  .standing_margin = 4};
inline constexpr Material rivets{.kind = MaterialKind::metal,
                                 .density = 7850,
                                 .friction = 0.6,
                                 .youngs_modulus = 200e9,
                                 .poisson_ratio = 0.3,
                                 .tensile_strength = 224e6,
                                 .shear_strength = 129e6,
                                 .yield_strength = 140e6,
                                 .break_bend = 1.2,
                                 .fracture_energy = 98000,
                                 .brittleness = 0.1,
                                 .standing_margin = 5};

} // namespace materials
} // namespace spall
