// Readers of single items of a scene file, which the JavaScript API shares for its options. Faults are thrown.
#pragma once

#include "player/model_setup.h"
#include "player/scene_reader.h"
#include "text/json_writer.h"

#include <spall/town_bodies.h>

namespace spall {

/// Those of a body, beside its shape and its name.
inline constexpr auto body_keys = std::to_array<std::string_view>(
    {"position", "rotation", "velocity", "angular_velocity", "material", "mass", "fixed", "kinematic", "linear_damping",
     "angular_damping", "group", "mask", "grain", "destructible"});

/// Those of a joint, beside its bodies and its name.
inline constexpr auto joint_keys =
    std::to_array<std::string_view>({"kind", "anchor", "anchor_b", "axis", "lower", "upper", "swing", "motor",
                                     "rest_length", "stiffness", "damping", "break_force", "break_torque"});
inline constexpr auto motor_keys = std::to_array<std::string_view>({"speed", "max_force", "target"});
/// Leaves the check of the keys to the caller.
Motor read_motor_settings(const Json& item);
JointDef read_joint(const Json& item);
void warn_of_idle_keys(const Json& joint, const JointLaw& law, SceneReader& reader);

/// Those that say how a model is cut.
inline constexpr auto cutting_keys = std::to_array<std::string_view>(
    {"size",      "material",  "fixed_below", "pieces",        "pattern", "seed",      "impact",   "direction",
     "grain",     "seeds",     "slice",       "hierarchy",     "fill",    "thickness", "interior", "roughness",
     "max_hulls", "materials", "unit",        "bond_material", "cutout",  "detail",    "chips",    "frame"});
/// `context` comes before the message of a cut that fails. The model will stand at `pose`, for the zones of its detail.
std::shared_ptr<const Asset> read_asset(const Json& item, const Model& model, const SceneReader& reader,
                                        const std::string& context, Repairs* repairs = nullptr, const Pose& pose = {});
/// The factor that an item's "size" gives.
double read_scale(const Json& item, const Model& model);
void add_collider(const Json& item, const Model& model, double scale, SceneReader& reader);
void warn_of_idle_keys(const Json& item, const Model& model, const Asset& made, SceneReader& reader);

/// Empty if the option is switched off.
std::optional<StandingStrength> read_standing_strength(const Json& option);
std::optional<IntegrityDef> read_integrity(const Json& option);
ProjectileDef read_projectile(const Json& given, const SceneReader& reader);
ShotDef read_shot(const Json& given);

/// A building's recipe or its parts; then where it stands, and its damage.
BuildingDef read_design(const Json& item, const SceneReader& reader);
Town::Site read_site(const Json& item, const Building& building);
DamageEvent read_damage_event(const Json& given);
/// The damage in a building's entry in the report.
JsonObject site_report(const Town::Site& site, BuildingRule rule = BuildingRule::exact);

} // namespace spall
