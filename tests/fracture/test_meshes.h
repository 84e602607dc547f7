// Meshes with known volumes, and the checks that every fractured asset must pass.
#pragma once

#include "geometry/triangle_tree.h"

#include <spall/fracture.h>

#include <string>

namespace spall::testing {

inline constexpr std::array all_patterns{Pattern::uniform,    Pattern::radial,  Pattern::directional, Pattern::shatter,
                                         Pattern::slice_grid, Pattern::poisson, Pattern::splinter};

/// Faces come in the order -x, +x, -y, +y, -z, +z, each split into `cuts` by `cuts` squares of its own vertices.
Mesh gridded_box(Vec3 low, Vec3 high, int cuts = 1);
/// Turns a profile of (radius, height) pairs about y. An anticlockwise loop gives a ring.
Mesh lathe(const std::vector<std::array<double, 2>>& profile, int sides);
Mesh ball(double radius, int rings);
Mesh torus(double radius, double tube, int sides);
/// Without those of `gridded_box`'s faces, in a box of one cut.
Mesh without_sides(Mesh box, std::initializer_list<int> sides);
Mesh joined(Mesh mesh, const Mesh& other);
Mesh flipped(Mesh mesh);
Mesh transformed(Mesh mesh, const Mat3& matrix, Vec3 shift = {});

double volume_of(const Mesh& mesh);
double volume_of(const Asset& asset);
double area_of(const Asset& asset, FaceRole role);
double bonded_area(const Asset& asset);
TriangleTree tree_of(const Mesh& mesh);
/// Of all the pieces, in place.
TriangleTree tree_of(const Asset& asset);
/// How many of the source's triangles have their middle neither within `near` of a piece nor inside one.
int lost_triangles(const Mesh& source, const Asset& asset, double near);
std::vector<Hull> hulls_of(const Piece& piece);

/// Empty if every piece is closed in floats, has volume, mass and small hulls, and all are bonded together.
std::string faults_of(const Asset& asset);

} // namespace spall::testing
