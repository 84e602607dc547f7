// A surface whose connections are kept apart from its vertex attributes, so that UV seams are not holes.
#pragma once

#include "geometry/triangle_tree.h"

#include <spall/mesh.h>

namespace spall {

/// Half-edge `3 f + k` runs from corner `k` of face `f` to the next corner.
struct Solid {
    struct Face {
        Corners points;
        Corners vertices; ///< Index `attributes`.
        std::uint32_t surface = 0;
        FaceRole role = FaceRole::exterior;
    };

    /// Centred, and scaled by a power of two into the cube of ±1: the mesh has each at `origin + point * scale`.
    std::vector<Vec3> points;
    std::vector<Face> faces;
    Mesh attributes; ///< Always has normals. Its positions and triangles are empty.
    Vec3 origin;
    double scale = 1;
    Bounds bounds; ///< Of the source's points.

    double diagonal() const { return length(bounds.high - bounds.low); }
    TrianglePoints triangle(std::uint32_t face) const { return points_at(points, faces[face].points); }
    std::uint32_t half_edge_count() const { return 3 * count_of(faces); }
    std::uint32_t start_of(std::uint32_t half_edge) const { return faces[half_edge / 3].points[half_edge % 3]; }
    std::uint32_t end_of(std::uint32_t half_edge) const { return faces[half_edge / 3].points[(half_edge + 1) % 3]; }
};

constexpr std::uint32_t next_half_edge(std::uint32_t edge) { return edge % 3 == 2 ? edge - 2 : edge + 1; }
constexpr std::uint32_t previous_half_edge(std::uint32_t edge) { return edge % 3 == 0 ? edge + 2 : edge - 1; }

/// The power of two that scales something of this longest side into the cube of ±1.
double scale_for(double size);

/// The solid's faces, with `points` in place of its own.
std::vector<TrianglePoints> all_triangles(const Solid& solid, std::span<const Vec3> points);

/// Appends to `to` the attributes that `weights` mix from three vertices of `from`, and returns their index.
/// The two meshes may be one.
std::uint32_t append_blend(Mesh& to, const Mesh& from, const Corners& vertices, Vec3f weights);

/// Appends a copy of a vertex's attributes with another normal, and returns its index.
std::uint32_t append_with_normal(Mesh& attributes, std::uint32_t vertex, Vec3f normal);

/// Swaps a face's front and back, and turns any of its normals that would then point inwards.
void turn_over(Solid& solid, Solid::Face& face);

} // namespace spall
