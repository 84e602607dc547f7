#include "player/scene_reader.h"

#include "asset/checks.h"
#include "player/limit_readers.h"
#include "player/physics_json.h"
#include "player/player_state.h"
#include "player/scene_sections.h"
#include "player/scene_traits.h"
#include "player/selection.h"
#include "text/limits.h"
#include "text/words.h"

#include <algorithm>

namespace spall {
namespace {

constexpr std::uint64_t format_version = 1;
constexpr std::size_t most_materials = 10'000;

struct EventKind {
    std::string_view key;
    SceneAction (*read)(const Json&, SceneReader&);
};
constexpr auto event_kinds = std::to_array<EventKind>({
    {"fire", read_fire},     {"explode", read_explosion}, {"shoot", read_shoot},     {"quake", read_quake},
    {"damage", read_damage}, {"remove", read_remove},     {"gravity", read_gravity}, {"impulse", read_impulse},
    {"impact", read_impact}, {"velocity", read_velocity}, {"break", read_break},     {"weaken", read_weaken},
    {"hold", read_hold},     {"release", read_release},   {"wind", read_wind},       {"drag", read_drag},
    {"force", read_force},   {"motor", read_motor},       {"drive", read_drive},
});

/// The first that begins at or after its "time", if it has one.
std::uint64_t step_of(const Json& event, double dt) {
    if (const Json time = event["time"]) {
        if (event["step"]) time.fail("give either a \"step\" or a \"time\"");
        return first_step_at(time.number(0, double(input_limits::steps - 1) * dt), dt);
    }
    if (!event["step"]) event.fail("an event needs a \"step\", or a \"time\" in seconds");
    if (event["step"].whole() == 0) event["step"].fail("the first step is 1");
    return event["step"].whole(1, input_limits::steps);
}

void read_events(const Json& section, SceneReader& reader) {
    std::vector<std::string_view> keys{"step", "time"};
    const double dt = reader.scene.world.dt;
    for (const EventKind& kind : event_kinds) keys.push_back(kind.key);
    std::set<std::uint64_t> damage_steps;
    for (const Json& event : section.elements()) {
        event.allow_keys(keys);
        if (event["damage"]) damage_steps.insert(step_of(event, dt));
    }
    for (const Json& event : section.elements()) {
        const std::uint64_t step = step_of(event, dt);
        if (event.size() == 1) event.fail("the event does nothing; give it an action, such as \"fire\" or \"remove\"");
        reader.step_has_damage = damage_steps.contains(step);
        for (const Json& member : event.members()) {
            for (const EventKind& kind : event_kinds) {
                if (member.key() != kind.key) continue;
                std::string text = concat(kind.key, to_json(member));
                reader.action_steps = 1;
                SceneAction action = kind.read(member, reader);
                reader.scene.events.push_back(
                    {step, std::move(action), member.place(), digest_of(text), reader.action_steps});
            }
        }
    }
}

/// In the order in which they are read, so a later one can name what an earlier one made.
struct Section {
    std::string_view key;
    void (*read)(const Json&, SceneReader&);
};
constexpr auto section_readers = std::to_array<Section>({
    {"materials", read_materials},
    {"bodies", read_bodies},
    {"models", read_models},
    {"buildings", read_buildings},
    {"structures", read_structures},
    {"vehicles", read_vehicles},
    {"bonds", read_bonds},
    {"joints", read_joints},
    {"events", read_events},
    {"delivery", read_delivery},
});

void read_settings(const Json& root, SceneReader& reader) {
    WorldDef& world = reader.scene.world;
    world.gravity = root["gravity"].vector_or(world.gravity);
    world.sleep = root["sleep"].boolean_or(world.sleep);
    world.ground = root["ground"].boolean_or(world.ground);
    world.ground_material = reader.material(root["ground_material"]);
    world.effort = root["effort"].positive_or(world.effort);
    world.max_projectiles = static_cast<int>(root["max_projectiles"].whole_or(world.max_projectiles, 1, 100'000));
    world.cutting_per_step = static_cast<int>(root["cutting_per_step"].whole_or(0, 0, INT32_MAX));
    if (const Json debris = root["debris"]) world.debris = read_debris(debris);
    if (const Json budget = root["budget"]) world.budget = read_budget(budget);
    reader.scene.auto_bond = root["auto_bond"].boolean_or(false);
    if (const Json duration = root["duration"])
        reader.scene.duration = duration.positive(double(input_limits::steps - 1) * world.dt);
    reader.scene.origin = root.place();

    if (!world.ground) reader.warn_no_effect(root, {"ground_material"}, "there is no ground");
    if (std::ranges::none_of(reader.scene.bodies,
                             [](const Scene::Body& body) { return body.destructible.has_value(); }))
        reader.warn_no_effect(root, {"cutting_per_step"}, "no body is destructible");
    if (root["debris"] && !root["debris"]["lifetime"])
        reader.warn_no_effect(root["debris"], {"fade"}, "debris fades at the end of its \"lifetime\", and it has none");
}

template <class Names> std::string unknown_among(std::string_view kind, const Json& given, const Names& names) {
    return unknown_name(kind, given.text(), std::vector<std::string_view>(names.begin(), names.end()));
}

/// Reads `entry` after the entries that it is based on.
void define_material(const Json& section, const Json& entry, SceneReader& reader, std::size_t depth) {
    if (reader.own_materials.contains(entry.key())) return;
    const Json base = setting(entry, "base");
    // A material may be based on the preset whose name it takes.
    for (const Json& other : base.is(JsonKind::text) ? section.members() : std::vector<Json>{}) {
        if (other.key() == entry.key() || !same_name(other.key(), base.text())) continue;
        if (depth > input_limits::nesting) base.fail("the materials are based on each other in a circle");
        define_material(section, other, reader, depth + 1);
    }
    reader.own_materials.emplace(entry.key(), reader.material(entry));
}

} // namespace

std::string no_effect(std::string_view place, std::string_view why) { return concat(place, ": has no effect: ", why); }

void read_section(std::string_view key, const Json& section, SceneReader& reader) {
    for (const Section& known : section_readers) {
        if (known.key == key) known.read(section, reader);
    }
}

bool is_switched_on(const Json& option, std::initializer_list<std::string_view> keys) {
    if (!option.is(JsonKind::object)) return option.boolean_or(false);
    option.allow_keys(keys);
    return true;
}

Json setting(const Json& option, std::string_view key) {
    return option.is(JsonKind::object) ? option[key] : option.absent(key);
}

void read_materials(const Json& section, SceneReader& reader) {
    if (section.size() > most_materials) section.fail("more than the limit of ", most_materials, " named materials");
    for (const Json& entry : section.members()) define_material(section, entry, reader, 0);
}

Material SceneReader::material(const Json& given, const Material& fallback) const {
    if (!given) return fallback;
    if (given.is(JsonKind::object)) {
        const Material made = read_material(given, material(given["base"], {}));
        require(check_material(made), given.place());
        return made;
    }
    if (const auto own = own_materials.find(given.text()); own != own_materials.end()) return own->second;
    std::vector<std::string_view> known = material_preset_names();
    for (const auto& [name, own] : own_materials) {
        if (same_name(name, given.text()) && !material_preset(given.text())) return own;
        known.push_back(name);
    }
    if (const auto preset = material_preset(given.text())) return *preset;
    given.fail(unknown_name("material", given.text(), known));
}

std::string SceneReader::declare_name(const Json& item) {
    std::string name(item["name"].text_or(""));
    if (!name.empty() && !names.insert(name).second)
        item["name"].fail("the name ", in_quotes(name), " is already taken");
    return name;
}

std::string SceneReader::known_name(const Json& given) const {
    if (!names.contains(given.text())) given.fail(unknown_among("name", given, names));
    return std::string(given.text());
}

BodyReference SceneReader::bodies(const Json& given) const {
    const std::string text(given.text());
    if (body_names.contains(text)) return {text};
    for (const Scene::Instance& instance : scene.instances) {
        const std::vector<std::uint32_t> pieces = pieces_called(instance, text);
        if (!pieces.empty()) return {text, pieces.size(), concat(instance.name, "/", pieces[0])};
    }
    std::vector<std::string> known(body_names.begin(), body_names.end());
    for (const auto& [name, building] : buildings) {
        const std::vector<std::uint32_t> parts = parts_called(name, building, text);
        if (!parts.empty()) return {text, parts.size(), concat(name, "/", building.def().parts[parts[0]].key)};
        known.push_back(name);
        if (!path_within(name, text)) continue;
        for (const BuildingPart& part : building.def().parts) known.push_back(concat(name, "/", part.key));
    }
    for (const Scene::Instance& instance : scene.instances) {
        if (!instance.name.empty()) known.push_back(instance.name);
        if (!path_within(instance.name, text)) continue;
        // Its own name would be a poor guess for some of its pieces.
        std::set<std::string> groups;
        for (const Piece& piece : instance.asset->pieces) {
            if (!piece.name.empty())
                groups.insert(concat(instance.name, "/", piece.name.substr(0, piece.name.rfind('/'))));
        }
        if (!groups.empty()) given.fail(unknown_among("name", given, groups));
        given.fail("unknown name ", in_quotes(text), "; the pieces of ", in_quotes(instance.name),
                   " go by their numbers, below ", instance.asset->pieces.size(),
                   ", unless a key of \"materials\" names them");
    }
    given.fail(unknown_among("name", given, known));
}

BodyReference SceneReader::one_body(const Json& given) const {
    BodyReference found = bodies(given);
    if (found.count > 1)
        given.fail(in_quotes(given.text()), " is ", found.count, " pieces; name one, such as ", in_quotes(found.first));
    return found;
}

std::vector<BodyId> BodyReference::find(ScenePlayer& player) const {
    PlayerState& state = PlayerState::of(player);
    require(state.town.show_called(state.world, path));
    return bodies_called(state, path).value_or(std::vector<BodyId>{});
}

void SceneReader::at_set_up(const Json& item, SceneAction action) {
    scene.events.push_back({0, std::move(action), item.place()});
}

void SceneReader::warn_no_effect(const Json& item, std::initializer_list<std::string_view> keys, std::string_view why) {
    for (const std::string_view key : keys) {
        const Json given = item[key];
        if (given && (!given.is(JsonKind::boolean) || given.boolean()))
            scene.warnings.push_back(no_effect(given.place(), why));
    }
}

Result<Scene> parse_scene(std::string_view text, const std::string& source, const SceneOptions& options) {
    return guarded<Result<Scene>>([&] {
        if (text.size() > input_limits::scene_bytes) refuse(source, ": larger than the limit of 256 MiB");
        const JsonDocument document(text, source);
        const Json root = document.root();
        if (const Json version = root["version"]; version.whole_or(1, 1) > format_version) {
            version.fail("version ", version.whole(), " needs a newer Spall; this one reads up to ", format_version);
        }
        std::vector<std::string_view> keys{
            "version",         "gravity",          "dt",     "sleep",  "ground",    "ground_material", "effort",
            "max_projectiles", "cutting_per_step", "debris", "budget", "auto_bond", "duration",        "$schema"};
        for (const Section& section : section_readers) keys.push_back(section.key);
        root.allow_keys(keys);

        SceneReader reader(options);
        reader.scene.world.dt = root["dt"].positive_or(reader.scene.world.dt, 1);
        for (const Section& section : section_readers) {
            if (root[section.key]) section.read(root[section.key], reader);
        }
        read_settings(root, reader);
        return std::move(reader.scene);
    });
}

} // namespace spall
