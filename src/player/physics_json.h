// Materials, shapes and welds as JSON. Scene files and fractured GLBs spell them the same way.
#pragma once

#include "text/json_reader.h"
#include "text/json_writer.h"

#include <spall/region.h>

#include <array>
#include <optional>
#include <string_view>
#include <vector>

namespace spall {

/// In the order of MaterialKind.
inline constexpr auto material_kind_names = std::to_array<std::string_view>(
    {"stone", "concrete", "brick", "mortar", "wood", "metal", "glass", "ceramic", "tile", "ice"});

std::vector<std::string_view> material_preset_names();
/// Takes the name in any case.
std::optional<Material> material_preset(std::string_view name);

/// Overrides whatever `object` gives. The caller deals with its "base".
Material read_material(const Json& object, Material material);
JsonObject write_material(const Material& material);

/// An object gives a shape by having exactly one of these.
inline constexpr std::array<std::string_view, 7> shape_keys{"box",      "sphere", "capsule", "hull",
                                                            "compound", "mesh",   "plane"};
Shape read_shape(const Json& object);
void write_shape(JsonObject& object, const Shape& shape);

std::vector<Vec3> read_points(const Json& array);
/// A quaternion, three angles in degrees, or an "axis" and its "degrees".
Quat read_rotation(const Json& given);
/// From an object's "position" and "rotation".
Pose read_pose(const Json& object, const Pose& fallback = {});
/// A convex shape and its pose. The object may have the `other` keys too.
Region read_region(const Json& object, std::span<const std::string_view> other = {});
/// From an object's "group" and "mask".
CollisionFilter read_filter(const Json& object);
Colour read_colour(const Json& given);
Weld read_weld(const Json& object);
JsonObject write_weld(const Weld& weld);

/// The keys of `first`, then those of `second`.
std::vector<std::string_view> joined_keys(std::span<const std::string_view> first,
                                          std::initializer_list<std::string_view> second);

} // namespace spall
