// Joins the parts of a model file into one mesh, in world coordinates.
#pragma once

#include "geometry/mesh_edits.h"

#include <spall/io.h>

#include <optional>
#include <string>

namespace spall {

struct Affine {
    Mat3 linear = Mat3::identity();
    Vec3 offset;

    friend Affine operator*(const Affine& a, const Affine& b) {
        return {a.linear * b.linear, a.linear * b.offset + a.offset};
    }
};

/// From the sixteen numbers of a matrix, column by column.
inline Affine from_columns(const double* m) {
    return {{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}, {m[12], m[13], m[14]}};
}

/// Those that glTF gives a mesh that has none.
void give_flat_normals(Mesh& mesh);

/// Adds `part`, placed by `transform`, and turns it right side out if that mirrors it. Attributes that only some parts
/// have are filled in. Throws, naming `place`, if a position is not finite or the mesh grows past its limits.
void append_part(Mesh& mesh, Mesh part, const Affine& transform, const std::string& place);

/// Throws, naming `place`, if these counts are past the limits.
void check_mesh_size(std::uint64_t vertices, std::uint64_t triangles, const std::string& place);

/// An image in a format that glTF can hold, which is told by its first bytes.
std::optional<Image> make_image(std::string name, Bytes bytes);

} // namespace spall
