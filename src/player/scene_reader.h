// What the readers of a scene file's parts share. Faults are thrown; see bad_input.h.
//
// To add a top-level key or a kind of event, declare its reader here and add a row to its table in scene_reader.cpp.
#pragma once

#include "text/json_reader.h"

#include <spall/building.h>
#include <spall/scene.h>

#include <map>
#include <set>

namespace spall {

using SceneAction = std::function<Status(ScenePlayer&)>;

/// The warning that what was written at `place` does nothing.
std::string no_effect(std::string_view place, std::string_view why);
inline constexpr std::string_view subject_is_gone = "what it names is already gone";

/// Some bodies, named in the file and looked up when they are needed.
struct BodyReference {
    std::string path;
    std::size_t count = 1; ///< Of the pieces or parts that it means.
    std::string first;     ///< The path of the first of those alone.

    /// Those that are still there.
    std::vector<BodyId> find(ScenePlayer& player) const;
};

class SceneReader {
public:
    explicit SceneReader(const SceneOptions& given) : options(given) {}

    /// From the name of a preset or of one of the file's materials, or from a material written in place.
    Material material(const Json& given, const Material& fallback = materials::stone) const;
    /// The item's "name", which no other item may have; empty if it has none.
    std::string declare_name(const Json& item);
    /// The text of `given`, which must be a declared name.
    std::string known_name(const Json& given) const;
    /// A body's name, or `MODEL/PIECE` for the pieces whose names are or start with PIECE, or whose number it is.
    /// Likewise `BUILDING/KEY` for parts.
    BodyReference bodies(const Json& given) const;
    BodyReference one_body(const Json& given) const;
    /// Runs `action` once the bodies and instances are in the world, before the first step.
    void at_set_up(const Json& item, SceneAction action);
    /// Warns of each of the `keys` that `item` gives, unless it gives `false`.
    void warn_no_effect(const Json& item, std::initializer_list<std::string_view> keys, std::string_view why);

    const SceneOptions& options;
    Scene scene;
    std::map<std::string, Material, std::less<>> own_materials;
    std::set<std::string, std::less<>> names, body_names, joint_names, vehicle_names;
    std::map<std::string, Building, std::less<>> buildings; ///< By name.
    std::uint64_t action_steps = 1;                         ///< For how many the action that was read last goes on.
    bool step_has_damage = false; ///< Whether a "damage" event acts in the step of the event that is being read.
};

// Each reads the value of one top-level key.
void read_materials(const Json& section, SceneReader& reader);
void read_bodies(const Json& section, SceneReader& reader);
void read_models(const Json& section, SceneReader& reader);
void read_buildings(const Json& section, SceneReader& reader);
void read_structures(const Json& section, SceneReader& reader);
void read_vehicles(const Json& section, SceneReader& reader);
void read_bonds(const Json& section, SceneReader& reader);
void read_joints(const Json& section, SceneReader& reader);
void read_delivery(const Json& section, SceneReader& reader);

// Each reads the value of one kind of event.
SceneAction read_fire(const Json& given, SceneReader& reader);
SceneAction read_explosion(const Json& given, SceneReader& reader);
SceneAction read_shoot(const Json& given, SceneReader& reader);
SceneAction read_quake(const Json& given, SceneReader& reader);
SceneAction read_damage(const Json& given, SceneReader& reader);
SceneAction read_remove(const Json& given, SceneReader& reader);
SceneAction read_gravity(const Json& given, SceneReader& reader);
SceneAction read_impulse(const Json& given, SceneReader& reader);
SceneAction read_impact(const Json& given, SceneReader& reader);
SceneAction read_velocity(const Json& given, SceneReader& reader);
SceneAction read_break(const Json& given, SceneReader& reader);
SceneAction read_weaken(const Json& given, SceneReader& reader);
SceneAction read_hold(const Json& given, SceneReader& reader);
SceneAction read_release(const Json& given, SceneReader& reader);
SceneAction read_wind(const Json& given, SceneReader& reader);
SceneAction read_drag(const Json& given, SceneReader& reader);
SceneAction read_force(const Json& given, SceneReader& reader);
SceneAction read_motor(const Json& given, SceneReader& reader);
SceneAction read_drive(const Json& given, SceneReader& reader);

/// A scene's events leave a joint alone once it is broken or gone.
inline bool is_intact(const World& world, JointId joint) {
    const auto state = world.state(joint);
    return state && !state->broken;
}

/// Adds a body from the keys that an item of "bodies" has beside its shape.
void add_body(const Json& item, BodyDef def, SceneReader& reader);
/// Whether an option that is either `true` or an object of settings is on. Checks the object's keys.
bool is_switched_on(const Json& option, std::initializer_list<std::string_view> keys);
/// A setting of such an option, which is absent if the option is just `true`.
Json setting(const Json& option, std::string_view key);
Flaws read_flaws(const Json& option);

/// The keys that place a model or a structure, and their reader.
inline constexpr auto instance_keys = std::to_array<std::string_view>(
    {"name", "position", "rotation", "velocity", "angular_velocity", "standing_strength", "breaks_under_load",
     "integrity", "flaws", "second_fracture"});
void add_instance(const Json& item, std::shared_ptr<const Asset> asset, SceneReader& reader);

} // namespace spall
