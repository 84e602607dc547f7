// The shapes of bodies, as plain data in the body's own frame.
#pragma once

#include <spall/math.h>
#include <spall/result.h>

#include <array>
#include <cstdint>
#include <variant>
#include <vector>

namespace spall {

struct Box {
    Vec3 size{1, 1, 1}; ///< Full widths.
    friend bool operator==(const Box&, const Box&) = default;
};

struct Sphere {
    double radius = 0.5;
    friend bool operator==(const Sphere&, const Sphere&) = default;
};

/// Lies along y.
struct Capsule {
    double radius = 0.25;
    double length = 1; ///< Between the centres of its two ends.
    friend bool operator==(const Capsule&, const Capsule&) = default;
};

/// The convex hull of some points.
struct Hull {
    std::vector<Vec3> points;
    friend bool operator==(const Hull&, const Hull&) = default;
};

/// Several convex shapes that move as one.
struct Compound {
    struct Part {
        std::variant<Box, Sphere, Capsule, Hull> shape;
        Pose pose;
        friend bool operator==(const Part&, const Part&) = default;
    };
    std::vector<Part> parts;
    friend bool operator==(const Compound&, const Compound&) = default;
};

/// A surface for fixed bodies only, such as terrain.
struct TriangleMesh {
    std::vector<Vec3> positions;
    std::vector<std::array<std::uint32_t, 3>> triangles;
    friend bool operator==(const TriangleMesh&, const TriangleMesh&) = default;
};

/// Everything below y = 0, for fixed bodies only.
struct Plane {
    friend bool operator==(const Plane&, const Plane&) = default;
};

using Shape = std::variant<Box, Sphere, Capsule, Hull, Compound, TriangleMesh, Plane>;

struct MassProperties {
    double mass = 0;
    Vec3 centre;  ///< In the shape's frame.
    Mat3 inertia; ///< About `centre`, in the shape's axes.
    friend bool operator==(const MassProperties&, const MassProperties&) = default;
};

/// Fails for a shape with no volume.
Result<MassProperties> mass_properties(const Shape& shape, double density);

/// Two bodies collide if each one's `mask` shares a bit with the other's `group`.
struct CollisionFilter {
    /// The ground's group. A mask of this alone collides with nothing but the ground.
    static constexpr std::uint32_t ground = 1U << 31U;
    /// The default group of vehicles. Shards of their windows leave it out of their mask.
    static constexpr std::uint32_t vehicles = 1U << 30U;

    std::uint32_t group = 1;
    std::uint32_t mask = ~0U;

    bool collides_with(const CollisionFilter& other) const {
        return (group & other.mask) != 0 && (other.group & mask) != 0;
    }
    friend bool operator==(const CollisionFilter&, const CollisionFilter&) = default;
};

} // namespace spall
