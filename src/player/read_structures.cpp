// The "structures" of a scene file.
#include "player/binding_readers.h"
#include "player/physics_json.h"
#include "player/read_set_up.h"

#include <spall/structures.h>

namespace spall {
namespace {

std::vector<std::string_view> structure_keys(std::initializer_list<std::string_view> own) {
    auto keys = joined_keys(instance_keys, own);
    keys.insert(keys.end(), set_up_keys.begin(), set_up_keys.end());
    return keys;
}

Result<Asset> read_barn(const Json& item) {
    item.allow_keys(structure_keys({"kind", "length", "width", "height", "glass_ground_only"}));
    const BarnDef usual;
    return barn({item["length"].positive_or(usual.length), item["width"].positive_or(usual.width),
                 item["height"].positive_or(usual.height),
                 item["glass_ground_only"].boolean_or(usual.glass_ground_only)});
}

Result<Asset> read_water_tower(const Json& item) {
    item.allow_keys(structure_keys({"kind", "height", "tank_radius", "tank_height", "fill"}));
    const WaterTowerDef usual;
    return water_tower({item["height"].positive_or(usual.height), item["tank_radius"].positive_or(usual.tank_radius),
                        item["tank_height"].positive_or(usual.tank_height), item["fill"].number_or(usual.fill, 0, 1)});
}

Result<Asset> read_brick_wall(const Json& item) {
    item.allow_keys(structure_keys({"kind", "length", "height"}));
    const BrickWallDef usual;
    return brick_wall({item["length"].positive_or(usual.length), item["height"].positive_or(usual.height)});
}

Result<Asset> read_chimney(const Json& item) {
    item.allow_keys(structure_keys({"kind", "courses", "bricks_per_side"}));
    const ChimneyDef usual;
    return chimney({static_cast<int>(item["courses"].whole_or(usual.courses, 1, INT32_MAX)),
                    static_cast<int>(item["bricks_per_side"].whole_or(usual.bricks_per_side, 1, INT32_MAX))});
}

} // namespace

Asset read_structure(const Json& item) {
    static constexpr auto kinds = std::to_array<std::string_view>({"barn", "water-tower", "brick-wall", "chimney"});
    static constexpr std::array readers{read_barn, read_water_tower, read_brick_wall, read_chimney};
    // A misspelt "kind" deserves its suggestion.
    if (!item["kind"]) item.allow_keys(structure_keys({"kind"}));
    return value_of(readers.at(item["kind"].choice("kind of structure", kinds))(item), item.place());
}

void read_structures(const Json& section, SceneReader& reader) {
    for (const Json& item : section.elements()) {
        add_instance(item, std::make_shared<const Asset>(read_structure(item)), reader);
        set_up_instance(item, {}, reader);
    }
}

} // namespace spall
