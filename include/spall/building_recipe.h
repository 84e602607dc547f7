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
    BuildingMaterial floors = building_material(materials::concrete); ///< Stairs and flat roofs too.
    BuildingMaterial roof_deck = building_material(materials::wood);  ///< What carries the tiles of a pitched roof.
    bool furniture = true;
    int max_lateral_steps = 1;
};

/// The same recipe gives the same description on every machine.
Result<BuildingDef> generate_building(const BuildingRecipe& recipe);

} // namespace spall
