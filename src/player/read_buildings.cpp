// A scene file's "buildings", and its "damage" events.
#include "buildings/damage/envelope.h"
#include "core/elementary.h"
#include "player/item_readers.h"
#include "player/physics_json.h"
#include "player/player_state.h"
#include "text/words.h"

#include <spall/building_recipe.h>

#include <algorithm>
#include <charconv>

namespace spall {
namespace {

constexpr std::size_t most_distinct_parts = 1'000'000;
constexpr auto site_keys = std::to_array<std::string_view>({"name", "position", "heading", "rotation", "damage"});
constexpr auto roof_names = std::to_array<std::string_view>({"flat", "pitched", "hipped"});

Centimetres read_point(const Json& given) { return value_of(to_centimetres(given.vector()), given.place()); }

/// A material as anywhere else, or an object that wraps one and adds thresholds and a colour.
BuildingMaterial read_building_material(const Json& given, const Material& usual, const SceneReader& reader) {
    if (!given.is(JsonKind::object) || !(given["material"] || given["thresholds"] || given["colour"])) {
        return building_material(reader.material(given, usual));
    }
    given.allow_keys({"material", "thresholds", "colour"});
    BuildingMaterial material = building_material(reader.material(given["material"], usual));
    if (const Json levels = given["thresholds"]) {
        if (!std::ranges::is_sorted(levels.numbers(3))) {
            levels.fail("give the thresholds for cracked, breached and gone, in rising order");
        }
        const auto level = [&](std::size_t i) { return static_cast<std::int32_t>(levels.at(i).whole(1, INT32_MAX)); };
        material.thresholds = {level(0), level(1), level(2)};
    }
    if (given["colour"]) material.colour = read_colour(given["colour"]);
    return material;
}

int read_lateral_steps(const Json& item) {
    return static_cast<int>(item["max_lateral_steps"].whole_or(1, 0, INT32_MAX));
}

BuildingDef read_recipe(const Json& item, const SceneReader& reader) {
    item.allow_keys(joined_keys(site_keys, {"seed", "storeys", "width", "depth", "footprint", "storey_height", "roof",
                                            "walls", "floors", "roof_deck", "furniture", "frame", "mortar",
                                            "piece_size", "max_lateral_steps", "true_loads", "parts"}));
    BuildingRecipe recipe;
    recipe.seed = item["seed"].whole_or(recipe.seed);
    recipe.storeys = static_cast<int>(item["storeys"].whole_or(2, 0, INT32_MAX));
    recipe.width = item["width"].number_or(recipe.width);
    recipe.depth = item["depth"].number_or(recipe.depth);
    if (const Json footprint = item["footprint"]) {
        if (item["width"] || item["depth"]) footprint.fail("give either a footprint, or a width and a depth");
        if (footprint.elements().size() < 3) footprint.fail("a footprint needs at least three corners, each as [x, z]");
        for (const Json& corner : footprint.elements())
            recipe.footprint.push_back({corner.numbers(2)[0], corner.numbers(2)[1]});
    }
    recipe.storey_height = item["storey_height"].number_or(recipe.storey_height);
    if (item["roof"]) recipe.roof = static_cast<RoofType>(item["roof"].choice("roof", roof_names));
    recipe.walls = read_building_material(item["walls"], recipe.walls.physical, reader);
    recipe.floors = read_building_material(item["floors"], recipe.floors.physical, reader);
    recipe.roof_deck = read_building_material(item["roof_deck"], recipe.roof_deck.physical, reader);
    recipe.furniture = item["furniture"].boolean_or(recipe.furniture);
    recipe.frame = item["frame"].boolean_or(recipe.frame);
    recipe.mortar = reader.material(item["mortar"], recipe.mortar);
    recipe.piece_size = item["piece_size"].number_or(recipe.piece_size);
    recipe.max_lateral_steps = read_lateral_steps(item);
    return value_of(generate_building(recipe), item.place());
}

std::vector<Centimetres> read_envelope(const Json& part) {
    if (static_cast<bool>(part["box"]) == static_cast<bool>(part["hull"]))
        part.fail("a part needs either a \"box\" or a \"hull\"");
    std::vector<Vec3> points = read_points(part["hull"]);
    if (part["box"]) {
        const Vec3 half = std::get<Box>(read_shape(part)).size / 2;
        for (unsigned i = 0; i < 8; ++i)
            points.push_back({i & 1U ? half.x : -half.x, i & 2U ? half.y : -half.y, i & 4U ? half.z : -half.z});
    }
    const Pose pose = read_pose(part);
    return mapped(points, [&](Vec3 point) { return value_of(to_centimetres(pose * point), part.place()); });
}

BuildingDef read_description(const Json& item, const SceneReader& reader) {
    item.allow_keys(joined_keys(site_keys, {"parts", "piece_size", "max_lateral_steps", "true_loads"}));
    BuildingDef def{.max_lateral_steps = read_lateral_steps(item)};
    def.piece_size = item["piece_size"].number_or(def.piece_size);
    std::map<std::string, std::uint32_t> material_numbers;
    std::map<std::string_view, std::uint32_t> part_numbers;
    const std::vector<Json> parts = item["parts"].elements();
    for (const Json& part : parts) {
        part.allow_keys(
            {"key", "box", "hull", "position", "rotation", "material", "anchor", "indestructible", "rests_on", "ties"});
        const auto [material, added] =
            material_numbers.try_emplace(part["material"] ? to_json(part["material"]) : "", def.materials.size());
        if (added) def.materials.push_back(read_building_material(part["material"], materials::brick, reader));
        if (!part_numbers.try_emplace(part["key"].text(), def.parts.size()).second) {
            part["key"].fail("the key ", in_quotes(part["key"].text()), " is already taken");
        }
        def.parts.push_back({std::string(part["key"].text()), read_envelope(part), material->second,
                             part["anchor"].boolean_or(false), part["indestructible"].boolean_or(false)});
    }
    for (std::uint32_t index = 0; index < parts.size(); ++index) {
        for (const auto& [key, kind] :
             {std::pair("rests_on", ConnectionKind::rests), std::pair("ties", ConnectionKind::ties)}) {
            for (const Json& other : parts[index][key].elements()) {
                if (!part_numbers.contains(other.text())) {
                    std::vector<std::string_view> known;
                    for (const BuildingPart& part : def.parts) known.push_back(part.key);
                    other.fail("the connection dangles: ", unknown_name("part", other.text(), known));
                }
                def.connections.push_back({index, part_numbers[other.text()], kind});
            }
        }
    }
    return def;
}

Placement read_placement(const Json& item) {
    double heading = item["heading"].number_or(0, -3600, 3600);
    if (const Json rotation = item["rotation"]) {
        const Quat turn = read_rotation(rotation);
        if (item["heading"]) rotation.fail("give either a heading or a rotation");
        if (std::abs(turn.x) + std::abs(turn.z) > 1e-3) rotation.fail("a building can only turn about y");
        heading = 2 * portable::atan2(turn.y, turn.w) * 180 / pi;
    }
    return {item["position"] ? read_point(item["position"]) : Centimetres{},
            static_cast<std::int32_t>(std::round(heading))};
}

BuildingDamage read_saved_damage(const Json& given, const Building& building) {
    if (!given) return {};
    const std::string_view text = given.text();
    std::vector<std::uint8_t> bytes((text.size() + 1) / 2);
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        const char* digits = text.data() + 2 * i;
        if (text.size() % 2 != 0 || std::from_chars(digits, digits + 2, bytes[i], 16).ptr != digits + 2) {
            given.fail("expected the hexadecimal \"damage\" of a report");
        }
    }
    return value_of(decode_damage(building, bytes), given.place());
}

/// All that an item says about the building itself, as opposed to where it stands.
std::string design_of(const Json& item) {
    JsonObject design;
    for (const Json& member : item.members()) {
        if (std::ranges::count(site_keys, member.key()) == 0) design.add(member.key(), member);
    }
    return to_json(design);
}

} // namespace

BuildingDef read_design(const Json& item, const SceneReader& reader) {
    return item["parts"] ? read_description(item, reader) : read_recipe(item, reader);
}

Town::Site read_site(const Json& item, const Building& building) {
    return {building, read_placement(item), read_saved_damage(item["damage"], building)};
}

void read_buildings(const Json& section, SceneReader& reader) {
    std::map<std::string, Building> designs;
    std::size_t distinct_parts = 0;
    for (const Json& item : section.elements()) {
        const std::string text = design_of(item);
        const bool true_loads = item["true_loads"].boolean_or(false);
        if (true_loads) reader.warn_no_effect(item, {"max_lateral_steps"}, "true loads decide how far a part can hang");
        if (!true_loads)
            reader.warn_no_effect(item, {"mortar", "piece_size"}, "only true loads cut a building into pieces");
        auto design = designs.find(text);
        if (design == designs.end()) {
            BuildingDef def = read_design(item, reader);
            distinct_parts += def.parts.size();
            if (distinct_parts > most_distinct_parts) {
                item.fail("the scene's different buildings have more than ", most_distinct_parts,
                          " parts in all; repeat some recipes");
            }
            if (true_loads) def.max_lateral_steps = INT32_MAX - 1; // The solver decides how far a part can hang.
            design = designs.emplace(text, value_of(Building::create(std::move(def)), item.place())).first;
        }
        Town::Site site = read_site(item, design->second);
        const std::string name = reader.declare_name(item);
        if (!name.empty()) reader.buildings.emplace(name, design->second);
        reader.at_set_up(item,
                         placing(name, std::move(site), true_loads ? BuildingRule::true_loads : BuildingRule::exact));
    }
}

DamageEvent read_damage_event(const Json& given) {
    given.allow_keys({"position", "radius", "energy", "seed"});
    DamageEvent event{.position = read_point(given["position"]), .seed = given["seed"].whole_or(0)};
    const double radius = given["radius"].positive_or(event.radius / 100.0, max_event_radius / 100.0);
    event.radius = std::max(1, static_cast<std::int32_t>(std::round(100 * radius)));
    event.energy = std::llround(given["energy"].number_or(static_cast<double>(event.energy), 0, max_event_energy));
    return event;
}

SceneAction read_damage(const Json& given, SceneReader& /*reader*/) {
    return [event = read_damage_event(given)](ScenePlayer& player) {
        PlayerState& state = PlayerState::of(player);
        if (!value_of(state.town.damage(state.world, event))) {
            state.warn_no_effect("it reaches no part of a building that it can harm; models, structures and bodies "
                                 "take \"explode\" or \"impact\"");
        }
        return Status{};
    };
}

} // namespace spall
