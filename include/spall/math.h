// Vectors, rotations and poses. SI units, y up, right-handed.
#pragma once

#include <cmath>
#include <limits>

namespace spall {

inline constexpr double pi = 3.14159265358979323846;
/// The value of a strength or a limit that is never reached.
inline constexpr double unlimited = std::numeric_limits<double>::infinity();

template <class T> struct Vector3 {
    T x = 0, y = 0, z = 0;

    constexpr T& operator[](int axis) { return axis == 0 ? x : (axis == 1 ? y : z); }
    constexpr T operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }
    template <class U> constexpr Vector3<U> as() const { return {U(x), U(y), U(z)}; }

    constexpr Vector3& operator+=(Vector3 b) { return *this = *this + b; }
    constexpr Vector3& operator-=(Vector3 b) { return *this = *this - b; }
    constexpr Vector3& operator*=(T s) { return *this = *this * s; }
    friend constexpr Vector3 operator+(Vector3 a, Vector3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend constexpr Vector3 operator-(Vector3 a, Vector3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend constexpr Vector3 operator-(Vector3 a) { return {-a.x, -a.y, -a.z}; }
    friend constexpr Vector3 operator*(Vector3 a, T s) { return {a.x * s, a.y * s, a.z * s}; }
    friend constexpr Vector3 operator*(T s, Vector3 a) { return a * s; }
    friend constexpr Vector3 operator/(Vector3 a, T s) { return {a.x / s, a.y / s, a.z / s}; }
    friend constexpr bool operator==(const Vector3&, const Vector3&) = default;
};
using Vec3 = Vector3<double>;
using Vec3f = Vector3<float>;

template <class T> constexpr T dot(Vector3<T> a, Vector3<T> b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
template <class T> constexpr Vector3<T> cross(Vector3<T> a, Vector3<T> b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
template <class T> constexpr T length_squared(Vector3<T> a) { return dot(a, a); }
template <class T> T length(Vector3<T> a) { return std::sqrt(dot(a, a)); }
/// The zero vector stays zero.
template <class T> Vector3<T> normalized(Vector3<T> a) {
    const T size = length(a);
    return size > 0 ? a / size : a;
}

/// A unit quaternion. The default is no rotation.
template <class T> struct Quaternion {
    T x = 0, y = 0, z = 0, w = 1;

    template <class U> constexpr Quaternion<U> as() const { return {U(x), U(y), U(z), U(w)}; }

    /// `a * b` turns by `b` first.
    friend constexpr Quaternion operator*(Quaternion a, Quaternion b) {
        return {a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
                a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
    }
    friend constexpr Vector3<T> operator*(Quaternion q, Vector3<T> v) {
        const Vector3<T> axis{q.x, q.y, q.z};
        const Vector3<T> twice = cross(axis, v) * T(2);
        return v + twice * q.w + cross(axis, twice);
    }
    friend constexpr bool operator==(const Quaternion&, const Quaternion&) = default;
};
using Quat = Quaternion<double>;
using Quatf = Quaternion<float>;

template <class T> constexpr Quaternion<T> inverse(Quaternion<T> q) { return {-q.x, -q.y, -q.z, q.w}; }
template <class T> Quaternion<T> normalized(Quaternion<T> q) {
    const T scale = T(1) / std::sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    return {q.x * scale, q.y * scale, q.z * scale, q.w * scale};
}
/// A turn of `radians` about `axis`, with the same bits on every platform.
Quat rotation_about(Vec3 axis, double radians);

/// A 3 x 3 matrix, as its columns. The default is zero.
template <class T> struct Matrix3 {
    Vector3<T> x, y, z;

    static constexpr Matrix3 diagonal(Vector3<T> d) { return {{d.x, 0, 0}, {0, d.y, 0}, {0, 0, d.z}}; }
    static constexpr Matrix3 identity() { return diagonal({1, 1, 1}); }
    constexpr Vector3<T>& operator[](int column) { return column == 0 ? x : (column == 1 ? y : z); }
    constexpr const Vector3<T>& operator[](int column) const { return column == 0 ? x : (column == 1 ? y : z); }
    template <class U> constexpr Matrix3<U> as() const {
        return {x.template as<U>(), y.template as<U>(), z.template as<U>()};
    }

    constexpr Matrix3& operator+=(const Matrix3& b) { return *this = *this + b; }
    friend constexpr Matrix3 operator+(const Matrix3& a, const Matrix3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend constexpr Matrix3 operator-(const Matrix3& a, const Matrix3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend constexpr Matrix3 operator*(const Matrix3& a, T s) { return {a.x * s, a.y * s, a.z * s}; }
    friend constexpr Vector3<T> operator*(const Matrix3& a, Vector3<T> v) { return a.x * v.x + a.y * v.y + a.z * v.z; }
    friend constexpr Matrix3 operator*(const Matrix3& a, const Matrix3& b) { return {a * b.x, a * b.y, a * b.z}; }
    friend constexpr bool operator==(const Matrix3&, const Matrix3&) = default;
};
using Mat3 = Matrix3<double>;
using Mat3f = Matrix3<float>;

/// A place and an orientation: maps a local frame into its parent.
struct Pose {
    Vec3 position;
    Quat rotation;

    friend constexpr Vec3 operator*(const Pose& pose, Vec3 point) { return pose.position + pose.rotation * point; }
    friend constexpr Pose operator*(const Pose& a, const Pose& b) { return {a * b.position, a.rotation * b.rotation}; }
    friend constexpr bool operator==(const Pose&, const Pose&) = default;
};

constexpr Pose inverse(const Pose& pose) { return {inverse(pose.rotation) * -pose.position, inverse(pose.rotation)}; }

/// An axis-aligned box. The default is empty.
struct Bounds {
    Vec3 low{unlimited, unlimited, unlimited};
    Vec3 high{-unlimited, -unlimited, -unlimited};

    friend constexpr bool operator==(const Bounds&, const Bounds&) = default;
};

} // namespace spall
