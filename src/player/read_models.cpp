// The "models" of a scene file.
#include "core/algebra.h"
#include "player/item_readers.h"
#include "player/physics_json.h"
#include "text/limits.h"

namespace spall {
namespace {

int read_count(const Json& given, int fallback, std::uint64_t least, std::uint64_t most) {
    return static_cast<int>(given.whole_or(static_cast<std::uint64_t>(fallback), least, most));
}

Surface read_interior(const Json& given) {
    given.allow_keys({"colour", "roughness", "metallic"});
    Surface surface{.name = "interior"};
    if (given["colour"]) std::ranges::copy(read_colour(given["colour"]), surface.base_colour.begin());
    surface.roughness = static_cast<float>(given["roughness"].number_or(surface.roughness, 0, 1));
    surface.metallic = static_cast<float>(given["metallic"].number_or(surface.metallic, 0, 1));
    return surface;
}

Hierarchy read_hierarchy(const Json& given) {
    given.allow_keys({"depth", "branching", "smallest_chunk", "seam_strength"});
    const Hierarchy usual;
    return {read_count(given["depth"], 1, 0, 16), read_count(given["branching"], usual.branching, 2, 1000),
            given["smallest_chunk"].number_or(usual.smallest_chunk, 0),
            given["seam_strength"].positive_or(usual.seam_strength, 1)};
}

FractureDef read_fracture(const Json& item) {
    FractureDef def;
    def.pieces = read_count(item["pieces"], def.pieces, 1, input_limits::pieces);
    if (item["pattern"]) def.pattern = static_cast<Pattern>(item["pattern"].choice("pattern", pattern_names));
    def.seed = item["seed"].whole_or(def.seed);
    if (item["impact"]) def.impact = item["impact"].vector();
    if (item["direction"]) def.direction = item["direction"].direction();
    if (item["grain"]) def.grain = item["grain"].direction();
    def.seeds = read_points(item["seeds"]);
    if (const Json slice = item["slice"]) {
        slice.allow_keys({"point", "normal"});
        def.slice = {slice["point"].vector(), slice["normal"].direction()};
    }
    if (item["hierarchy"]) def.hierarchy = read_hierarchy(item["hierarchy"]);
    if (item["fill"]) def.fill = static_cast<Fill>(item["fill"].choice("fill", fill_names));
    def.thickness = item["thickness"].positive_or(def.thickness);
    if (item["interior"]) def.interior = read_interior(item["interior"]);
    def.roughness = item["roughness"].number_or(def.roughness, 0);
    def.max_hulls = read_count(item["max_hulls"], def.max_hulls, 1, 256);
    return def;
}

Model read_model(const Json& file, const SceneReader& reader) {
    if (!reader.options.read_model) file.fail("this program gives scenes no way to read a model");
    return value_of(reader.options.read_model(std::string(file.text())), file.place());
}

/// It stays one body until something breaks it.
void add_destructible_model(const Json& item, SceneReader& reader) {
    item.allow_keys({"name", "file", "size", "material", "position", "rotation", "velocity", "angular_velocity",
                     "fixed", "grain", "destructible"});
    Model model = read_model(item["file"], reader);
    if (item["size"]) {
        const double factor = item["size"].positive(input_limits::coordinate) / longest_side(model);
        model.mesh = resized(std::move(model.mesh), factor);
    }
    add_body(item, {.mesh = std::make_shared<const Mesh>(std::move(model.mesh))}, reader);
}

} // namespace

std::shared_ptr<const Asset> read_asset(const Json& item, const Model& model, const SceneReader& reader,
                                        const std::string& context, Repairs* repairs) {
    ModelSetup setup{.fracture = read_fracture(item)};
    setup.fracture.repairs = repairs;
    setup.fracture.tasks = reader.options.tasks;
    setup.fracture.progress = reader.options.progress;
    if (item["size"]) setup.size = item["size"].positive(input_limits::coordinate);
    if (item["material"]) setup.material = reader.material(item["material"]);
    auto asset = value_of(make_asset(model, setup), context);
    if (!item["fixed_below"]) return asset;
    Asset anchored = *asset;
    for (Piece& piece : anchored.pieces)
        piece.fixed = piece.fixed || piece.pose.position.y < item["fixed_below"].number();
    return std::make_shared<const Asset>(std::move(anchored));
}

void warn_of_idle_keys(const Json& item, const Model& model, const Asset& made, SceneReader& reader) {
    const FractureDef def = read_fracture(item);
    for (const std::string_view key : cutting_keys) {
        if (const auto why = why_idle(key, model.asset != nullptr, def); !why.empty())
            reader.warn_no_effect(item, {key}, why);
    }
    const double lowest = range_of(made.pieces, [](const Piece& piece) { return piece.pose.position.y; }).first;
    if (item["fixed_below"].number_or(unlimited) > lowest) return;
    reader.warn_no_effect(
        item, {"fixed_below"},
        concat("it fixes no piece: in the sized model's own frame, the lowest centre is at y = ", lowest));
}

std::optional<IntegrityDef> read_integrity(const Json& option) {
    if (!is_switched_on(option, {"propagation", "decay", "threshold", "least"})) return {};
    const IntegrityDef usual;
    return IntegrityDef{setting(option, "propagation").number_or(usual.propagation, 0, 1),
                        setting(option, "decay").number_or(usual.decay, 0, 1),
                        setting(option, "threshold").positive_or(usual.threshold),
                        setting(option, "least").positive_or(usual.least)};
}

std::optional<StandingStrength> read_standing_strength(const Json& option) {
    if (!is_switched_on(option, {"least_g"})) return {};
    return StandingStrength{setting(option, "least_g").positive_or(StandingStrength{}.least_g)};
}

void add_instance(const Json& item, std::shared_ptr<const Asset> asset, SceneReader& reader) {
    const Pose pose = read_pose(item);
    InstanceDef def{pose.position, pose.rotation, item["velocity"].vector_or({}),
                    item["angular_velocity"].vector_or({})};
    def.standing_strength = read_standing_strength(item["standing_strength"]);
    def.integrity = read_integrity(item["integrity"]);
    if (item["flaws"]) def.flaws = read_flaws(item["flaws"]);
    def.breaks_under_load = item["breaks_under_load"].boolean_or(true);
    def.second_fracture = static_cast<int>(item["second_fracture"].whole_or(0, 0, INT32_MAX));
    if (def.integrity) {
        reader.warn_no_effect(item, {"breaks_under_load", "standing_strength", "flaws"},
                              "the integrity graph decides what breaks, in place of loads");
    } else if (!def.breaks_under_load) {
        reader.warn_no_effect(item, {"standing_strength", "flaws"}, "\"breaks_under_load\" is off");
    }
    reader.scene.instances.push_back({reader.declare_name(item), std::move(asset), def, item.place()});
}

void read_models(const Json& section, SceneReader& reader) {
    auto keys = joined_keys(instance_keys, {"fixed", "file", "destructible"});
    keys.insert(keys.end(), cutting_keys.begin(), cutting_keys.end());

    // Entries that differ only in where they stand are cut once.
    std::map<std::string, std::shared_ptr<const Asset>> assets;
    for (const Json& item : section.elements()) {
        if (item["destructible"].is(JsonKind::object) || item["destructible"].boolean_or(false)) {
            add_destructible_model(item, reader);
            continue;
        }
        item.allow_keys(keys);
        JsonObject recipe;
        for (const std::string_view key : std::span(keys).subspan(instance_keys.size() + 1)) recipe.add(key, item[key]);
        auto& asset = assets[concat(to_json(recipe), item["seed"].whole_or(0))];
        if (!asset) {
            const Model model = read_model(item["file"], reader);
            asset = read_asset(item, model, reader, concat(item.place(), ": ", item["file"].text()));
            warn_of_idle_keys(item, model, *asset, reader);
        }
        if (!item["fixed"].boolean_or(false)) {
            add_instance(item, asset, reader);
        } else if (item["velocity"].vector_or({}) == Vec3{} && item["angular_velocity"].vector_or({}) == Vec3{}) {
            add_instance(item, fixed_at_base(*asset, read_pose(item).rotation), reader);
        } else {
            item["fixed"].fail("a fixed model cannot have a velocity");
        }
    }
}

} // namespace spall
