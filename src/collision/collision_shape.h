// A shape prepared for collision: immutable, shared between bodies, with the centre of mass at its origin.
#pragma once

#include <spall/shape.h>

#include <memory>
#include <vector>

namespace spall {

/// A hull with more vertices collides as the hull of this many of them.
inline constexpr std::size_t max_polytope_vertices = 128;

/// A convex hull in floats, with its edges.
struct Polytope {
    struct Face {
        Vec3f normal;
        float offset;
        std::uint16_t first, count; ///< Its loop in `corners`, anticlockwise seen from outside.
    };
    struct Edge {
        std::uint16_t from, to;
        std::uint16_t left, right; ///< The faces in which it runs forwards and backwards.
    };
    std::vector<Vec3f> vertices;
    std::vector<Face> faces;
    std::vector<std::uint16_t> corners;
    std::vector<Edge> edges;
};

enum class ConvexKind : std::uint8_t { sphere, capsule, box, hull };

struct Convex {
    ConvexKind kind = ConvexKind::box;
    Vec3f position; ///< In the shape's frame.
    Quatf rotation;
    Vec3f half_size;     ///< A box's half widths; a capsule's half length in y; a hull's bounds about `position`.
    float radius = 0;    ///< Of a sphere or a capsule.
    float reach = 0;     ///< From `position` to the farthest point.
    float thickness = 0; ///< Roughly, the least width.
    Polytope polytope;   ///< Of a hull or a box, in the part's own frame.
};

class CollisionMesh;

enum class ShapeKind : std::uint8_t { convex_parts, triangle_mesh, plane };

struct CollisionShape {
    ShapeKind kind = ShapeKind::convex_parts;
    std::vector<Convex> parts;
    std::shared_ptr<const CollisionMesh> triangles;
    Bounds bounds;
    double reach = 0;     ///< From the origin to the farthest point; unlimited for a plane.
    double thickness = 0; ///< Roughly, the least width of its thinnest part; unlimited for a plane.
};

/// Moves `centre`, a point in the shape's frame, to the origin. Fails, naming the cause, for an invalid shape.
Result<std::shared_ptr<const CollisionShape>> prepare_shape(const Shape& shape, Vec3 centre);

Bounds world_bounds(const CollisionShape& shape, const Pose& pose);

} // namespace spall
