#include "core/algebra.h"

#include "core/elementary.h"

#include <utility>

namespace spall {

Quat rotation_about(Vec3 axis, double radians) { return from_rotation_vector(normalized(axis) * radians); }

Quat to_rotation(const Mat3& axes) {
    const auto& [x, y, z] = axes;
    if (trace(axes) > 0) return normalized(Quat{y.z - z.y, z.x - x.z, x.y - y.x, 1 + trace(axes)});
    if (x.x >= y.y && x.x >= z.z) return normalized(Quat{1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y});
    if (y.y >= z.z) return normalized(Quat{x.y + y.x, 1 + y.y - x.x - z.z, y.z + z.y, z.x - x.z});
    return normalized(Quat{z.x + x.z, y.z + z.y, 1 + z.z - x.x - y.y, x.y - y.x});
}

Quat from_rotation_vector(Vec3 turn) {
    const double half_squared = length_squared(turn) / 4;
    if (half_squared < 1e-4) {
        const Vec3 v = turn * (0.5 - half_squared * (1.0 / 12 - half_squared * (1.0 / 240)));
        return {v.x, v.y, v.z, 1 - half_squared * (0.5 - half_squared * (1.0 / 24 - half_squared * (1.0 / 720)))};
    }
    const double half = std::sqrt(half_squared);
    const Vec3 v = turn * (portable::sin(half) / (2 * half));
    return {v.x, v.y, v.z, portable::cos(half)};
}

Vec3 to_rotation_vector(Quat q) {
    const Vec3 v = q.w < 0 ? Vec3{-q.x, -q.y, -q.z} : Vec3{q.x, q.y, q.z};
    const double sine_squared = length_squared(v);
    if (sine_squared < 1e-5) return v * (2 + sine_squared * (1.0 / 3 + sine_squared * (3.0 / 20)));
    const double sine = std::sqrt(sine_squared);
    return v * (2 * portable::atan2(sine, std::abs(q.w)) / sine);
}

Quat rotation_between(Vec3 from, Vec3 to) {
    const double w = 1 + dot(from, to);
    const Vec3 axis = w < 1e-12 ? perpendicular(from) : cross(from, to);
    return normalized(Quat{axis.x, axis.y, axis.z, w < 1e-12 ? 0 : w});
}

Pose interpolate(const Pose& from, const Pose& to, double share) {
    const Vec3 turn = to_rotation_vector(to.rotation * inverse(from.rotation));
    return {from.position + (to.position - from.position) * share,
            normalized(from_rotation_vector(turn * share) * from.rotation)};
}

Eigensystem symmetric_eigensystem(const Mat3& m) {
    Mat3 reduced = m;
    Mat3 vectors = Mat3::identity();
    // Cyclic Jacobi, which converges quadratically: eight sweeps are past double precision.
    for (int turn = 0; turn < 24; ++turn) {
        const int p = turn % 3;
        const int q = (turn + 1) % 3;
        if (std::abs(reduced[p][q]) <= 1e-17 * (std::abs(reduced[p][p]) + std::abs(reduced[q][q]))) continue;
        const double cotangent = (reduced[q][q] - reduced[p][p]) / (2 * reduced[p][q]);
        const double tangent = (cotangent < 0 ? -1 : 1) / (std::abs(cotangent) + std::sqrt(square(cotangent) + 1));
        const double cosine = 1 / std::sqrt(square(tangent) + 1);
        Mat3 step = Mat3::identity();
        step[p][p] = step[q][q] = cosine;
        step[q][p] = tangent * cosine;
        step[p][q] = -tangent * cosine;
        reduced = transposed(step) * reduced * step;
        vectors = vectors * step;
    }
    Vec3 values{reduced.x.x, reduced.y.y, reduced.z.z};
    for (const int i : {0, 1, 0}) {
        if (values[i] <= values[i + 1]) continue;
        std::swap(values[i], values[i + 1]);
        std::swap(vectors[i], vectors[i + 1]);
    }
    vectors.z = cross(vectors.x, vectors.y);
    return {values, vectors};
}

} // namespace spall
