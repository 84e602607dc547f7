// Shapes for the collision tests, and slow but plain measures of them to compare with.
#pragma once

#include "collision/collision_shape.h"
#include "core/algebra.h"
#include "core/random.h"

namespace spall {

using Prepared = std::shared_ptr<const CollisionShape>;

inline Prepared prepared(const Shape& shape) { return *prepare_shape(shape, {}); }

inline Hull hull_of(const Box& box) {
    Hull hull;
    for (const double x : {-0.5, 0.5}) {
        for (const double y : {-0.5, 0.5}) {
            for (const double z : {-0.5, 0.5}) hull.points.push_back(scaled(box.size, {x, y, z}));
        }
    }
    return hull;
}

/// A box, a hull, a capsule or a sphere, by `kind`, within about `size` of the origin.
inline Prepared random_convex(Random& random, int kind, double size) {
    const Vec3 widths = random.in_box({0.3, 0.3, 0.3}, {1.2, 1.2, 1.2}) * size;
    if (kind == 0) return prepared(Box{widths});
    if (kind == 2) return prepared(Capsule{widths.x / 3, widths.y});
    if (kind == 3) return prepared(Sphere{widths.x / 2});
    Hull hull;
    for (int i = 0; i < 12; ++i) hull.points.push_back(scaled(random.direction(), widths) * 0.7);
    return prepared(hull);
}

/// How far a shape of one part reaches along `direction`.
inline double support(const CollisionShape& shape, const Pose& pose, Vec3 direction) {
    const Convex& part = shape.parts[0];
    const Vec3 local = inverse(pose.rotation) * direction;
    double most = part.polytope.vertices.empty() ? std::abs(local.y) * part.half_size.y + part.radius : -unlimited;
    for (const Vec3f vertex : part.polytope.vertices) most = std::max(most, dot(local, vertex.as<double>()));
    return most + dot(direction, pose * part.position.as<double>());
}

/// A square of `cells` by `cells` metres about the origin, as loose triangles, with heights given by `height(x)`.
template <class Height> TriangleMesh terrain(int cells, const Height& height) {
    TriangleMesh mesh;
    const auto add_corner = [&](int x, int z) {
        mesh.positions.push_back({x - cells / 2.0, height(x - cells / 2.0), z - cells / 2.0});
        return static_cast<std::uint32_t>(mesh.positions.size() - 1);
    };
    for (int x = 0; x < cells; ++x) {
        for (int z = 0; z < cells; ++z) {
            mesh.triangles.push_back({add_corner(x, z), add_corner(x, z + 1), add_corner(x + 1, z)});
            mesh.triangles.push_back({add_corner(x + 1, z), add_corner(x, z + 1), add_corner(x + 1, z + 1)});
        }
    }
    return mesh;
}

} // namespace spall
