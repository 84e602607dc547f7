// Generates furnished buildings from a few numbers.
#pragma once

#include <spall/building.h>

#include <array>

namespace spall {

enum class RoofType : std::uint8_t {
    flat,    ///< Behind a parapet.
    pitched, ///< With a gable at the square end of each wing.
    hipped,  ///< Slopes down to every wall.
};

/// Joints that are laid on site are weaker than a laboratory's: EN 1996-1-1, for clay bricks in ordinary mortar.
inline constexpr Material site_mortar = [] {
    Material material = materials::mortar;
    material.tensile_strength = 0.1e6;
    material.shear_strength = 0.2e6;
    material.fracture_energy = 7;
    material.youngs_modulus = 0.82e9; // Of a whole joint, with its two faces (Lourenço and Rots, 1997).
    return material;
}();

/// Lengths are in metres. North is +z and east is +x.
struct BuildingRecipe {
    std::uint64_t seed = 1;
    double width = 10, depth = 8; ///< Along x and z, centred on the origin.
    /// The x and z of each corner of a simple polygon, in either order. It replaces `width` and `depth`.
    std::vector<std::array<double, 2>> footprint;
    int storeys = 2;
    double storey_height = 3;
    RoofType roof = RoofType::pitched;
    BuildingMaterial walls = building_material(materials::brick);
    BuildingMaterial floors = building_material(materials::reinforced_concrete); ///< Stairs, flat roofs and frames too.
    BuildingMaterial roof_deck = building_material(materials::wood); ///< What carries the tiles of a pitched roof.
    bool furniture = true;
    int max_lateral_steps = 1;
    /// Columns and beams carry it, and its walls only fill them in.
    bool frame = false;
    Material mortar = site_mortar; ///< For partitions, and for walls of brick or stone.
    double piece_size = 1.5;       ///< As in `BuildingDef`.
};

/// The same recipe gives the same description on every machine.
Result<BuildingDef> generate_building(const BuildingRecipe& recipe);

} // namespace spall
