// Ready-made structures, at real sizes and strengths. Each stands on fixed footings at y = 0, centred on the origin.
// North is -z and east is +x. docs/structures.md lists the names of their pieces.
#pragma once

#include <spall/asset.h>
#include <spall/result.h>

#include <string>
#include <string_view>
#include <vector>

namespace spall {

/// A timber frame with a tiled roof. Its ridge runs along x, and its door faces south.
struct BarnDef {
    double length = 9;
    double width = 6;
    double height = 3.2;            ///< To the eaves.
    bool glass_ground_only = false; ///< Whether the panes' shards collide with the ground alone.
};

/// A riveted steel tank on four braced legs.
struct WaterTowerDef {
    double height = 10; ///< Of the legs.
    double tank_radius = 2.2;
    double tank_height = 3;
    double fill = 0.8; ///< The share of the tank that holds water.
};

/// Runs along x.
struct BrickWallDef {
    double length = 8;
    double height = 3;
};

struct ChimneyDef {
    int courses = 70;
    int bricks_per_side = 2;
};

Result<Asset> barn(const BarnDef& def = {});
Result<Asset> water_tower(const WaterTowerDef& def = {});
Result<Asset> brick_wall(const BrickWallDef& def = {});
Result<Asset> chimney(const ChimneyDef& def = {});

/// "barn", "water-tower", "brick-wall" and "chimney".
std::vector<std::string> structure_names();
/// At its default size.
Result<Asset> structure(std::string_view name);

} // namespace spall
