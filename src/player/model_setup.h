// The helpers of <spall/set_up.h>.
#pragma once

#include <spall/set_up.h>

#include <array>
#include <string_view>

namespace spall {

/// In the order of Pattern and Fill.
inline constexpr auto pattern_names = std::to_array<std::string_view>(
    {"uniform", "radial", "directional", "shatter", "slice-grid", "poisson", "splinter", "bricks", "planks"});
inline constexpr auto fill_names = std::to_array<std::string_view>({"automatic", "solid", "shell", "building"});

double longest_side(const Model& model);
Mesh resized(Mesh mesh, double factor);

/// With the pieces on which it would stand made fixed, once it is turned by `rotation`.
std::shared_ptr<const Asset> fixed_at_base(Asset asset, Quat rotation);

/// Why the setting with this key has no effect on the pieces, or nothing if it has one or is no setting of a cut.
std::string_view why_idle(std::string_view key, bool is_fractured, const FractureDef& def);

/// Of the piece, in the asset's frame.
Result<MassProperties> piece_mass(const Asset& asset, const Piece& piece);

} // namespace spall
