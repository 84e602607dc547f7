// Checks on the numbers that users hand in. Each message names the field and the cause.
#pragma once

#include "core/try.h"

#include <spall/asset.h>

#include <initializer_list>
#include <string_view>

namespace spall {

namespace limits {
inline constexpr double coordinate = 1e7; ///< m
inline constexpr double speed = 1e5;      ///< m/s or rad/s
inline constexpr double acceleration = 1e6;
inline constexpr double load = 1e18; ///< N, N·m or N·s
inline constexpr double least_mass = 1e-15, mass = 1e18;
inline constexpr std::size_t bodies = std::size_t{1} << 24U;
inline constexpr std::size_t bonds = std::size_t{1} << 26U;
} // namespace limits

Status first_failure(std::initializer_list<Status> checks);
/// The same error, said to have happened in `place`, such as "piece 3".
Error in_place(std::string_view place, const Error& error);

/// Both ends are allowed, and may be `unlimited`.
Status check_range(std::string_view name, double value, double low, double high);
Status check_positive(std::string_view name, double value, double high = unlimited);
/// No component may be larger than `limit`.
Status check_vector(std::string_view name, Vec3 value, double limit);
/// Lets through the rounding of a quaternion that was typed with a few digits; normalise it afterwards.
Status check_pose(const Pose& pose);

Status check_material(const Material& material);
Status check_mass(const MassProperties& mass);
Status check_patch(const Patch& patch);
Status check_weld(const Weld& weld);
/// Checks the indices into `asset` too.
Status check_bond(const Asset& asset, const Bond& bond);

} // namespace spall
