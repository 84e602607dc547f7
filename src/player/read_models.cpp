// The "models" of a scene file.
#include "geometry/mesh_edits.h"
#include "player/item_readers.h"
#include "player/model_parts.h"
#include "player/physics_json.h"
#include "player/read_set_up.h"
#include "text/words.h"

namespace spall {
namespace {

Model read_model(const Json& item, const SceneReader& reader) {
    const Json file = item["file"], node = item["node"];
    if (!reader.options.read_model) file.fail("this program gives scenes no way to read a model");
    const Model whole = value_of(reader.options.read_model(std::string(file.text())), file.place());
    if (!node) return whole;
    if (whole.asset) node.fail("a fractured model is taken whole");
    Model part = only_nodes(whole, node.text());
    if (part.mesh.triangles.empty())
        node.fail("it has no faces: ", unknown_name("node", node.text(), names_in(whole, false)));
    return part;
}

/// It stays one body until something breaks it.
void add_destructible_model(const Json& item, SceneReader& reader) {
    item.allow_keys({"name", "file", "node", "size", "material", "position", "rotation", "on_ground", "velocity",
                     "angular_velocity", "fixed", "hold", "animation", "grain", "destructible"});
    const Model model = read_model(item, reader);
    Mesh mesh = item["size"] ? resized(model.mesh, read_scale(item, model)) : model.mesh;
    if (item["node"]) drop_unused_vertices(mesh);
    add_body(item, {.mesh = std::make_shared<const Mesh>(std::move(mesh))}, reader);
}

struct CutModel {
    Model model;
    std::shared_ptr<const Asset> asset;
};

/// Entries that differ only in where they stand are cut once.
const CutModel& cut_model(const Json& item, std::map<std::string, CutModel>& known, SceneReader& reader) {
    JsonObject recipe;
    for (const std::string_view key : joined_keys(cutting_keys, {"file", "node"})) recipe.add(key, item[key]);
    for (const std::string_view key : {"position", "rotation", "on_ground"}) {
        if (item["detail"]) recipe.add(key, item[key]);
    }
    CutModel& cut = known[concat(to_json(recipe), uses_paint(item), " ", item["seed"].whole_or(0))];
    if (cut.asset) return cut;
    cut.model = read_model(item, reader);
    const Pose pose =
        read_place(item, [&](Quat turn) { return lowest_y(cut.model.mesh, turn) * read_scale(item, cut.model); });
    cut.asset = read_asset(item, cut.model, reader, concat(item.place(), ": ", item["file"].text()), nullptr, pose);
    warn_of_idle_keys(item, cut.model, *cut.asset, reader);
    return cut;
}

/// As "fixed" says. Without it, a building keeps its foundation and any other model its own fixed pieces.
std::shared_ptr<const Asset> with_anchors(const Json& item, const CutModel& cut) {
    const Json fixed = item["fixed"];
    if (fixed.boolean_or(false)) {
        if (item["velocity"].vector_or({}) != Vec3{} || item["angular_velocity"].vector_or({}) != Vec3{})
            fixed.fail("a fixed model cannot have a velocity");
        return fixed_at_base(*cut.asset, read_pose(item).rotation);
    }
    if (!fixed || cut.model.asset || item["fixed_below"] || std::ranges::none_of(cut.asset->pieces, &Piece::fixed))
        return cut.asset;
    Asset loose = *cut.asset;
    for (Piece& piece : loose.pieces) piece.fixed = false;
    return std::make_shared<const Asset>(std::move(loose));
}

} // namespace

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
    auto keys = joined_keys(instance_keys, {"fixed", "file", "node", "destructible", "collider"});
    keys.insert(keys.end(), cutting_keys.begin(), cutting_keys.end());
    keys.insert(keys.end(), set_up_keys.begin(), set_up_keys.end());
    std::map<std::string, CutModel> known;
    for (const Json& item : section.elements()) {
        if (item["destructible"].is(JsonKind::object) || item["destructible"].boolean_or(false)) {
            add_destructible_model(item, reader);
        } else if (item["collider"].boolean_or(false)) {
            item.allow_keys({"name", "file", "node", "size", "material", "position", "rotation", "on_ground",
                             "animation", "collider", "group", "mask"});
            const Model model = read_model(item, reader);
            add_collider(item, model, read_scale(item, model), reader);
        } else {
            item.allow_keys(keys);
            const CutModel& cut = cut_model(item, known, reader);
            add_instance(item, with_anchors(item, cut), reader);
            set_up_instance(item, {&cut.model, read_scale(item, cut.model)}, reader);
        }
    }
}

} // namespace spall
