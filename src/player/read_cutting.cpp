// The keys that say how a model is cut.
#include "core/algebra.h"
#include "player/item_readers.h"
#include "player/model_parts.h"
#include "player/physics_json.h"
#include "player/read_set_up.h"
#include "text/limits.h"
#include "text/words.h"

namespace spall {
namespace {

constexpr int building_pieces = 600;
constexpr auto part_keys = std::to_array<std::string_view>(
    {"material", "pieces", "pattern", "seed", "impact", "direction", "grain", "seeds", "fill", "thickness", "interior",
     "roughness", "max_hulls", "unit", "bond_material", "chips"});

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

Cutout read_cutout(const Json& given) {
    given.allow_keys({"outlines", "position", "rotation"});
    Cutout cutout{.pose = read_pose(given)};
    for (const Json& outline : given["outlines"].elements()) {
        if (outline.elements().size() < 3) outline.fail("an outline needs at least three corners, each as [x, y]");
        cutout.outlines.push_back(mapped(outline.elements(), [](const Json& corner) {
            return std::array{corner.numbers(2)[0], corner.numbers(2)[1]};
        }));
    }
    if (cutout.outlines.empty()) given.fail("a cut-out needs \"outlines\"");
    return cutout;
}

BuildingFrame read_frame(const Json& given, const SceneReader& reader) {
    given.allow_keys({"storey_height", "floor_thickness", "span", "column_width", "material", "partition_thickness"});
    const BuildingFrame usual;
    return {given["storey_height"].positive_or(usual.storey_height),
            given["floor_thickness"].positive_or(usual.floor_thickness),
            given["span"].positive_or(usual.span),
            given["column_width"].positive_or(usual.column_width),
            reader.material(given["material"], usual.material),
            given["partition_thickness"].number_or(usual.partition_thickness, 0)};
}

/// Overrides whatever `item` gives, but for its material.
FractureDef read_fracture(const Json& item, FractureDef def, const SceneReader& reader) {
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
    if (const Json unit = item["unit"]) def.unit = {unit.numbers(2)[0], unit.at(1).positive()};
    if (item["bond_material"]) def.bond_material = reader.material(item["bond_material"]);
    def.chips = item["chips"].number_or(def.chips, 0, 8);
    if (item["cutout"]) def.cutout = read_cutout(item["cutout"]);
    if (item["frame"]) def.frame = read_frame(item["frame"], reader);
    return def;
}

bool has_own_cut(const Json& part) {
    return part.is(JsonKind::object) &&
           std::ranges::any_of(part_keys, [&](std::string_view key) { return bool(part[key]); });
}

/// A material, or an object that wraps one and says how it is cut.
PartSetup read_part_setup(const Json& given, const FractureDef& whole, const SceneReader& reader) {
    const bool wraps = has_own_cut(given);
    FractureDef def = suited_to(wraps ? reader.material(given["material"], whole.material) : reader.material(given));
    def.seed = whole.seed;
    def.impact = whole.impact;
    def.max_hulls = whole.max_hulls;
    if (def.material.kind != MaterialKind::glass) {
        def.roughness = whole.roughness;
        def.chips = whole.chips;
        if (whole.fill != Fill::building) def.fill = whole.fill, def.thickness = whole.thickness;
    }
    if (wraps) given.allow_keys(part_keys);
    return {std::string(given.key()), wraps ? read_fracture(given, def, reader) : def};
}

ModelSetup read_setup(const Json& item, const SceneReader& reader) {
    ModelSetup setup;
    if (item["size"]) setup.size = item["size"].positive(input_limits::coordinate);
    if (item["material"]) setup.material = reader.material(item["material"]);
    FractureDef usual{.material = setup.material.value_or(materials::stone)};
    const bool is_building =
        item["fill"] && static_cast<Fill>(item["fill"].choice("fill", fill_names)) == Fill::building;
    if (is_building) usual.pieces = building_pieces;
    if (is_building || item["materials"]) usual.pattern = suited_to(usual.material).pattern;
    setup.fracture = read_fracture(item, usual, reader);
    for (const Json& part : item["materials"].members())
        setup.parts.push_back(read_part_setup(part, setup.fracture, reader));
    return setup;
}

} // namespace

double read_scale(const Json& item, const Model& model) {
    const double side = longest_side(model);
    return item["size"] && side > 0 ? item["size"].positive(input_limits::coordinate) / side : 1;
}

std::shared_ptr<const Asset> read_asset(const Json& item, const Model& model, const SceneReader& reader,
                                        const std::string& context, Repairs* repairs, const Pose& pose) {
    ModelSetup setup = read_setup(item, reader);
    setup.fracture.repairs = repairs;
    setup.fracture.tasks = reader.options.tasks;
    setup.fracture.progress = reader.options.progress;
    for (const Json& zone : one_or_more(item["detail"])) {
        setup.fracture.detail.push_back({read_zone(zone, {&model, read_scale(item, model), pose}, {"pieces"}),
                                         read_count(zone["pieces"], Detail{}.pieces, 1, input_limits::pieces)});
    }
    // Paint that marks zones is no part of the look.
    std::optional<Model> unpainted;
    if (uses_paint(item)) unpainted.emplace(model).mesh.colours.clear();
    auto asset = value_of(make_asset(unpainted ? *unpainted : model, setup), context);
    if (!item["fixed_below"]) return asset;
    Asset anchored = *asset;
    for (Piece& piece : anchored.pieces)
        piece.fixed = piece.fixed || piece.pose.position.y < item["fixed_below"].number();
    return std::make_shared<const Asset>(std::move(anchored));
}

void warn_of_idle_keys(const Json& item, const Model& model, const Asset& made, SceneReader& reader) {
    const ModelSetup setup = read_setup(item, reader);
    for (const std::string_view key : cutting_keys) {
        // The parts use these too.
        if (!model.asset && !setup.parts.empty() && (key == "pieces" || key == "impact")) continue;
        if (const auto why = why_idle(key, model.asset != nullptr, setup.fracture); !why.empty())
            reader.warn_no_effect(item, {key}, why);
    }
    const std::vector<MeshPart> parts = model.asset ? std::vector<MeshPart>{} : parts_of(model, setup.parts);
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const Json given = item["materials"].members()[i];
        if (parts[i].triangles.empty()) {
            reader.scene.warnings.push_back(
                no_effect(given.place(), concat("no face is left for it: ",
                                                unknown_name("material or node", given.key(), names_in(model, true)))));
        }
        for (const Json& member : has_own_cut(given) ? given.members() : std::vector<Json>{}) {
            if (const auto why = why_idle(member.key(), false, parts[i].fracture); !why.empty())
                reader.warn_no_effect(given, {member.key()}, why);
        }
    }
    const double lowest = range_of(made.pieces, [](const Piece& piece) { return piece.pose.position.y; }).first;
    if (item["fixed_below"].number_or(unlimited) > lowest) return;
    reader.warn_no_effect(
        item, {"fixed_below"},
        concat("it fixes no piece: in the sized model's own frame, the lowest centre is at y = ", lowest));
}

} // namespace spall
