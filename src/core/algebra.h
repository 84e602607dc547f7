// Vector, matrix and rotation helpers that the public headers leave out.
#pragma once

#include "core/lists.h"

#include <spall/math.h>

namespace spall {

template <class T> constexpr T square(T value) { return value * value; }

template <class T> constexpr Vector3<T> scaled(Vector3<T> a, Vector3<T> b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
template <class T> constexpr Vector3<T> lowest(Vector3<T> a, Vector3<T> b) {
    return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
}
template <class T> constexpr Vector3<T> highest(Vector3<T> a, Vector3<T> b) {
    return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)};
}
template <class T> Vector3<T> absolute(Vector3<T> a) { return {std::abs(a.x), std::abs(a.y), std::abs(a.z)}; }
template <class T> constexpr T largest(Vector3<T> a) { return std::max(a.x, std::max(a.y, a.z)); }
template <class T> constexpr T smallest(Vector3<T> a) { return std::min(a.x, std::min(a.y, a.z)); }
/// The first of those that tie.
template <class T> constexpr int largest_axis(Vector3<T> a) { return a.x == largest(a) ? 0 : (a.y >= a.z ? 1 : 2); }
template <class T> bool is_finite(Vector3<T> a) {
    return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z);
}

/// A unit vector at right angles to the unit vector `n`.
template <class T> Vector3<T> perpendicular(Vector3<T> n) {
    return normalized(std::abs(n.x) > T(0.57) ? Vector3<T>{n.y, -n.x, 0} : Vector3<T>{0, n.z, -n.y});
}

template <class T> constexpr Matrix3<T> transposed(const Matrix3<T>& m) {
    return {{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}
/// mᵀ v
template <class T> constexpr Vector3<T> transposed_times(const Matrix3<T>& m, Vector3<T> v) {
    return {dot(m.x, v), dot(m.y, v), dot(m.z, v)};
}
template <class T> constexpr Matrix3<T> outer(Vector3<T> a, Vector3<T> b) { return {a * b.x, a * b.y, a * b.z}; }
/// The matrix of `cross(v, ·)`.
template <class T> constexpr Matrix3<T> skew(Vector3<T> v) { return {{0, v.z, -v.y}, {-v.z, 0, v.x}, {v.y, -v.x, 0}}; }
template <class T> constexpr T trace(const Matrix3<T>& m) { return m.x.x + m.y.y + m.z.z; }
template <class T> constexpr T determinant(const Matrix3<T>& m) { return dot(m.x, cross(m.y, m.z)); }
/// Zero for a singular matrix.
template <class T> constexpr Matrix3<T> inverse(const Matrix3<T>& m) {
    const T det = determinant(m);
    return det == 0 ? Matrix3<T>{}
                    : transposed(Matrix3<T>{cross(m.y, m.z), cross(m.z, m.x), cross(m.x, m.y)}) * (1 / det);
}
template <class T> constexpr Matrix3<T> to_matrix(Quaternion<T> q) {
    const T xx = q.x * q.x, yy = q.y * q.y, zz = q.z * q.z;
    const T xy = q.x * q.y, xz = q.x * q.z, yz = q.y * q.z;
    const T wx = q.w * q.x, wy = q.w * q.y, wz = q.w * q.z;
    return {{1 - 2 * (yy + zz), 2 * (xy + wz), 2 * (xz - wy)},
            {2 * (xy - wz), 1 - 2 * (xx + zz), 2 * (yz + wx)},
            {2 * (xz + wy), 2 * (yz - wx), 1 - 2 * (xx + yy)}};
}
/// The tensor `m`, turned by `rotation`.
template <class T> constexpr Matrix3<T> rotated(const Matrix3<T>& m, Quaternion<T> rotation) {
    const Matrix3<T> r = to_matrix(rotation);
    return r * m * transposed(r);
}
/// The inertia of a unit mass at `offset`.
constexpr Mat3 point_inertia(Vec3 offset) { return Mat3::identity() * dot(offset, offset) - outer(offset, offset); }

/// `axes` must be orthonormal and right-handed.
Quat to_rotation(const Mat3& axes);
/// The exponential map: the rotation about `turn` by its length.
Quat from_rotation_vector(Vec3 turn);
/// The inverse of `from_rotation_vector`, by the shorter way round.
Vec3 to_rotation_vector(Quat q);
/// The shortest turn that takes one unit vector to another.
Quat rotation_between(Vec3 from, Vec3 to);
Pose interpolate(const Pose& from, const Pose& to, double share);

struct Eigensystem {
    Vec3 values;  ///< In rising order.
    Mat3 vectors; ///< Right-handed, as columns.
};
Eigensystem symmetric_eigensystem(const Mat3& m);

constexpr Bounds merged(const Bounds& a, Vec3 point) { return {lowest(a.low, point), highest(a.high, point)}; }
constexpr Bounds merged(const Bounds& a, const Bounds& b) { return {lowest(a.low, b.low), highest(a.high, b.high)}; }
/// Of `point_of(item)` for each item.
template <class Items, class PointOf = std::identity> Bounds bounds_around(const Items& items, PointOf point_of = {}) {
    Bounds bounds;
    for (const auto& item : items) bounds = merged(bounds, point_of(item));
    return bounds;
}
/// The least and the greatest `of(item)`. With no item, the first is above the second.
template <class Items, class Of> std::pair<double, double> range_of(const Items& items, const Of& of) {
    std::pair range{unlimited, -unlimited};
    for (const auto& item : items) {
        const double value = std::invoke(of, item);
        range = {std::min(range.first, value), std::max(range.second, value)};
    }
    return range;
}
inline Vec3 mean_of(const std::vector<Vec3>& points) {
    return sum_of(points, [&](Vec3 point) { return point / static_cast<double>(points.size()); });
}
constexpr Bounds grown(const Bounds& a, double margin) {
    return {a.low - Vec3{margin, margin, margin}, a.high + Vec3{margin, margin, margin}};
}
constexpr Vec3 centre(const Bounds& a) { return (a.low + a.high) * 0.5; }
constexpr Vec3 extent(const Bounds& a) { return a.high - a.low; }
/// Half the size of the bounds around a box that is turned to `axes`.
inline Vec3 turned_half_size(const Mat3& axes, Vec3 half) {
    return Mat3{absolute(axes.x), absolute(axes.y), absolute(axes.z)} * half;
}
constexpr bool overlaps(const Bounds& a, const Bounds& b) {
    return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y && b.low.y <= a.high.y &&
           a.low.z <= b.high.z && b.low.z <= a.high.z;
}
constexpr bool contains(const Bounds& outside, const Bounds& inside) {
    return lowest(outside.low, inside.low) == outside.low && highest(outside.high, inside.high) == outside.high;
}

} // namespace spall
