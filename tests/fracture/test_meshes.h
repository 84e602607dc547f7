// Meshes with known volumes, and the checks that every fractured asset must pass.
#pragma once

#include <spall/fracture.h>

#include <string>

namespace spall::testing {

/// Faces come in the order -x, +x, -y, +y, -z, +z, each split into `cuts` by `cuts` squares of its own vertices.
Mesh box_mesh(Vec3 low, Vec3 high, int cuts = 1);
/// Turns a profile of (radius, height) pairs about y. An anticlockwise loop gives a ring.
Mesh lathe(const std::vector<std::array<double, 2>>& profile, int sides);
Mesh ball(double radius, int rings);
Mesh torus(double radius, double tube, int sides);
Mesh joined(Mesh mesh, const Mesh& other);
Mesh flipped(Mesh mesh);
Mesh transformed(Mesh mesh, const Mat3& matrix, Vec3 shift = {});

double volume_of(const Mesh& mesh);
double volume_of(const Asset& asset);
double area_of(const Asset& asset, FaceRole role);
std::vector<Hull> hulls_of(const Piece& piece);

/// Empty if every piece is closed in floats, has volume, mass and small hulls, and all are bonded together.
std::string faults_of(const Asset& asset);

} // namespace spall::testing
