// The laws of the motion solve, for single numbers.
//
// Each law is written once, in a file laws/*-inl.h, and built three ways: here; for vector lanes, in laws/wide-inl.h;
// and as WGSL, by cmake/laws.cmake. So those files keep to what all three share: structs with one member to a line,
// constants, and functions without overloads, whose variables are declared one at a time and with a value. They use
// `select` where lanes may differ, and braces on every block. `real` makes a number of a literal.
#pragma once

#include "core/algebra.h"
#include "core/elementary.h"
#include "laws/constants.h"

#include <array>

namespace spall::law {

using Real = float;
using Real3 = Vec3f;
using Flag = bool;
template <class T, std::size_t count> using Array = std::array<T, count>;

using std::abs, std::floor, std::sqrt;
constexpr Real real(Real value) { return value; }
constexpr Real min(Real a, Real b) { return b < a ? b : a; }
constexpr Real max(Real a, Real b) { return a < b ? b : a; }
constexpr Real clamp(Real value, Real low, Real high) { return min(max(value, low), high); }
template <class T> constexpr T select(T unless_so, T if_so, Flag condition) { return condition ? if_so : unless_so; }
constexpr Flag both(Flag a, Flag b) { return a && b; }
constexpr Flag either(Flag a, Flag b) { return a || b; }
constexpr bool in_any_lane(Flag flag) { return flag; }
inline Real atan2(Real y, Real x) { return static_cast<Real>(portable::atan2(y, x)); }

constexpr Real3 operator*(Real3 a, Real3 b) { return scaled(a, b); }
constexpr Real3 operator/(Real3 a, Real3 b) { return {a.x / b.x, a.y / b.y, a.z / b.z}; }
constexpr Real3 min(Real3 a, Real3 b) { return lowest(a, b); }
constexpr Real3 max(Real3 a, Real3 b) { return highest(a, b); }
inline Real3 abs(Real3 v) { return absolute(v); }
inline Real3 sqrt(Real3 v) { return {sqrt(v.x), sqrt(v.y), sqrt(v.z)}; }
inline Real3 normalize(Real3 v) { return normalized(v); }

#define SPALL_LAW inline
#include "laws/algebra-inl.h"

#include "laws/contact-inl.h"

#include "laws/bond-inl.h"
#include "laws/bounce-inl.h"
#include "laws/joint-inl.h"
#include "laws/pace-inl.h"

#include "laws/island-inl.h"
#undef SPALL_LAW

inline Rotor rotor_of(Quat q) { return {Vec3{q.x, q.y, q.z}.as<float>(), static_cast<float>(q.w)}; }
inline Quat quat_of(const Rotor& q) { return {q.axis.x, q.axis.y, q.axis.z, q.w}; }
inline Tensor tensor_of(const Mat3& m) {
    return {Vec3{m.x.x, m.y.y, m.z.z}.as<float>(), Vec3{m.x.y, m.x.z, m.y.z}.as<float>()};
}
inline Spatial spatial_of(Vec3 linear, Vec3 angular) { return {linear.as<float>(), angular.as<float>()}; }
inline Spatial spatial_of(const std::array<double, 6>& v) { return spatial_of({v[0], v[1], v[2]}, {v[3], v[4], v[5]}); }
inline std::array<double, 6> widened(const Spatial& v) {
    return {v.linear.x, v.linear.y, v.linear.z, v.angular.x, v.angular.y, v.angular.z};
}

} // namespace spall::law
