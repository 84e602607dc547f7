// A scene file's cues and fields.
#include "player/physics_json.h"
#include "player/player_state.h"
#include "player/selection.h"
#include "text/words.h"

#include <spall/direction.h>

namespace spall {
namespace {

constexpr auto selection_keys = std::to_array<std::string_view>({"of", "in", "to", "duration"});

/// A name alone, or an object that may have these `own` keys too.
Selection read_selection(const Json& given, std::initializer_list<std::string_view> own, const SceneReader& reader) {
    if (given.is(JsonKind::text)) return {reader.bodies(given).path};
    given.allow_keys(joined_keys(selection_keys, own));
    Selection selection;
    if (given["of"]) selection.of = reader.bodies(given["of"]).path;
    if (given["in"]) selection.in = read_region(given["in"]);
    if (const Json to = given["to"]) {
        if (!given["in"] || !given["duration"]) to.fail("to travel, it needs a region \"in\", and a \"duration\"");
        selection.to = to.vector();
    }
    return selection;
}

template <class Def> SceneAction lasting_action(const Def& def, const Json& given, SceneReader& reader) {
    Scene::Event event = value_of(make_event(def, reader.scene.world.dt), given.place());
    reader.action_steps = event.steps;
    return std::move(event.act);
}

SceneAction read_cue(CueKind kind, std::initializer_list<std::string_view> own, const Json& given,
                     SceneReader& reader) {
    Cue cue{.kind = kind, .selection = read_selection(given, own, reader)};
    cue.duration = setting(given, "duration").number_or(0, 0);
    cue.factor = setting(given, "factor").number_or(cue.factor, 1e-9, 1e9);
    cue.scatter = setting(given, "scatter").number_or(0, 0, 1000);
    return lasting_action(cue, given, reader);
}

Field read_field(const Json& given, std::initializer_list<std::string_view> own, const SceneReader& reader) {
    given.allow_keys(joined_keys(selection_keys, own));
    Field field{.selection = read_selection(given, own, reader)};
    field.duration = given["duration"].positive_or(field.duration);
    field.eddy_size = given["eddy_size"].positive_or(field.eddy_size);
    field.seed = given["seed"].whole_or(field.seed);
    return field;
}

} // namespace

SceneAction read_break(const Json& given, SceneReader& reader) {
    return read_cue(CueKind::break_bonds, {"scatter"}, given, reader);
}
SceneAction read_weaken(const Json& given, SceneReader& reader) {
    return read_cue(CueKind::weaken, {"factor"}, given, reader);
}
SceneAction read_hold(const Json& given, SceneReader& reader) { return read_cue(CueKind::hold, {}, given, reader); }
SceneAction read_release(const Json& given, SceneReader& reader) {
    return read_cue(CueKind::release, {}, given, reader);
}

SceneAction read_remove(const Json& given, SceneReader& reader) {
    const bool is_whole_thing = given.is(JsonKind::text) && (reader.names.contains(given.text()) ||
                                                             given.text().find('/') == std::string_view::npos);
    if (!is_whole_thing) return read_cue(CueKind::remove, {}, given, reader);
    return [name = reader.known_name(given)](ScenePlayer& player) -> Status {
        const NamedItem* named = PlayerState::of(player).find(name);
        if (named == nullptr) return Error{concat(in_quotes(name), " cannot be removed")};
        if (!named->report(player.world()).empty()) return named->remove(player.world());
        const std::vector<BodyId> shards = shards_called(PlayerState::of(player), name);
        if (shards.empty()) PlayerState::of(player).warn_no_effect(subject_is_gone);
        return player.world().remove(shards);
    };
}

SceneAction read_wind(const Json& given, SceneReader& reader) {
    Field field = read_field(given, {"velocity", "gusts", "eddy_size", "seed"}, reader);
    field.wind = given["velocity"].vector();
    field.gusts = given["gusts"].number_or(0, 0, 10);
    if (field.gusts == 0) reader.warn_no_effect(given, {"eddy_size", "seed"}, "the wind has no \"gusts\"");
    return lasting_action(field, given, reader);
}

SceneAction read_drag(const Json& given, SceneReader& reader) {
    Field field = read_field(given, {"rate"}, reader);
    field.drag = given["rate"].positive();
    return lasting_action(field, given, reader);
}

SceneAction read_force(const Json& given, SceneReader& reader) {
    Field field = read_field(
        given, {"acceleration", "radial", "vortex", "turbulence", "centre", "axis", "eddy_size", "seed"}, reader);
    if (!given["acceleration"] && !given["radial"] && !given["vortex"] && !given["turbulence"])
        given.fail("a force needs an \"acceleration\", or a \"radial\", a \"vortex\" or a \"turbulence\"");
    field.acceleration = given["acceleration"].vector_or({});
    field.radial = given["radial"].number_or(0);
    field.vortex = given["vortex"].number_or(0);
    field.turbulence = given["turbulence"].number_or(0, 0);
    if (given["centre"]) field.centre = given["centre"].vector();
    if (given["axis"]) field.axis = given["axis"].direction();
    if (field.turbulence == 0) reader.warn_no_effect(given, {"eddy_size", "seed"}, "the force has no \"turbulence\"");
    if (field.vortex == 0) reader.warn_no_effect(given, {"axis"}, "the force has no \"vortex\"");
    if (field.vortex == 0 && field.radial == 0)
        reader.warn_no_effect(given, {"centre"}, "the force is not \"radial\", and has no \"vortex\"");
    return lasting_action(field, given, reader);
}

} // namespace spall
