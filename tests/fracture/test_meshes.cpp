#include "fracture/test_meshes.h"

#include "core/algebra.h"
#include "core/disjoint_sets.h"
#include "core/text.h"
#include "geometry/convex_hull.h"

namespace spall::testing {
namespace {

/// Sums a hash of each edge minus a hash of its reverse, which cancel only if every edge has a partner.
bool is_closed(const Mesh& mesh) {
    std::vector<std::uint64_t> names;
    for (const Vec3 position : mesh.positions) names.push_back(hash_real(0, position.as<float>().as<double>()));
    std::uint64_t balance = 0;
    for (const Triangle& triangle : mesh.triangles) {
        for (int i = 0; i < 3; ++i) {
            const std::uint64_t from = names[triangle.corners[i]], to = names[triangle.corners[(i + 1) % 3]];
            balance += hash_combine(from, to) - hash_combine(to, from);
        }
    }
    return balance == 0;
}

std::string faults_of(const Piece& piece) {
    const Mesh& mesh = *piece.mesh;
    if (!is_closed(mesh)) return "is open";
    if (!(volume_of(mesh) > 0)) return "has no volume";
    if (mesh.normals.size() != mesh.positions.size() || mesh.uvs.size() != mesh.positions.size()) {
        return "lacks normals or UVs";
    }
    for (const Vec3f normal : mesh.normals) {
        if (!(std::abs(length(normal) - 1) < 1e-3)) return "has a normal that is not a unit vector";
    }
    if (!(piece.mass->mass > 0 && symmetric_eigensystem(piece.mass->inertia).values.x > 0)) return "has no inertia";
    for (const Hull& hull : hulls_of(piece)) {
        if (hull.points.size() > 32 || !convex_hull(hull.points)) return "has a bad hull";
    }
    return "";
}

void add_quad(Mesh& mesh, std::uint32_t a, std::uint32_t b, std::uint32_t c, std::uint32_t d) {
    for (const Corners corners : {Corners{a, b, c}, Corners{a, c, d}}) {
        const auto [p, q, r] = points_at(mesh.positions, corners);
        if (p != q && q != r && r != p) mesh.triangles.push_back({corners});
    }
}

} // namespace

Mesh gridded_box(Vec3 low, Vec3 high, int cuts) {
    Mesh mesh;
    const auto along = [&](int axis, int step) {
        return step == cuts ? high[axis] : low[axis] + (high[axis] - low[axis]) * step / cuts;
    };
    for (int face = 0; face < 6; ++face) {
        const int axis = face / 2, u = (axis + 2 - face % 2) % 3, v = (axis + 1 + face % 2) % 3;
        for (int i = 0; i <= cuts; ++i) {
            for (int j = 0; j <= cuts; ++j) {
                Vec3 point = face % 2 == 0 ? low : high;
                point[u] = along(u, i);
                point[v] = along(v, j);
                const std::uint32_t here = count_of(mesh.positions);
                mesh.positions.push_back(point);
                if (i > 0 && j > 0) add_quad(mesh, here - cuts - 2, here - 1, here, here - cuts - 1);
            }
        }
    }
    return mesh;
}

Mesh lathe(const std::vector<std::array<double, 2>>& profile, int sides) {
    Mesh mesh;
    for (std::size_t row = 0; row < profile.size(); ++row) {
        for (int side = 0; side <= sides; ++side) {
            const double angle = 2 * pi * (side % sides) / sides;
            const std::uint32_t here = count_of(mesh.positions);
            mesh.positions.push_back(
                {profile[row][0] * std::cos(angle), profile[row][1], profile[row][0] * std::sin(angle)});
            if (row > 0 && side > 0) add_quad(mesh, here - sides - 2, here - 1, here, here - sides - 1);
        }
    }
    return mesh;
}

Mesh ball(double radius, int rings) {
    std::vector<std::array<double, 2>> profile;
    for (int i = 0; i <= rings; ++i) {
        profile.push_back({i == rings ? 0 : radius * std::sin(pi * i / rings), -radius * std::cos(pi * i / rings)});
    }
    return lathe(profile, 2 * rings);
}

Mesh torus(double radius, double tube, int sides) {
    std::vector<std::array<double, 2>> profile;
    for (int i = 0; i <= sides; ++i) {
        const double angle = 2 * pi * (i % sides) / sides;
        profile.push_back({radius + tube * std::cos(angle), tube * std::sin(angle)});
    }
    return lathe(profile, 2 * sides);
}

Mesh without_sides(Mesh box, std::initializer_list<int> sides) {
    std::erase_if(box.triangles, [&](const Triangle& triangle) {
        return std::ranges::count(sides, static_cast<int>(triangle.corners[0] / 4)) > 0;
    });
    return box;
}

Mesh joined(Mesh mesh, const Mesh& other) {
    for (Triangle triangle : other.triangles) {
        for (std::uint32_t& corner : triangle.corners) corner += count_of(mesh.positions);
        mesh.triangles.push_back(triangle);
    }
    mesh.positions.insert(mesh.positions.end(), other.positions.begin(), other.positions.end());
    return mesh;
}

Mesh flipped(Mesh mesh) {
    for (Triangle& triangle : mesh.triangles) std::swap(triangle.corners[1], triangle.corners[2]);
    return mesh;
}

Mesh transformed(Mesh mesh, const Mat3& matrix, Vec3 shift) {
    for (Vec3& position : mesh.positions) position = matrix * position + shift;
    return determinant(matrix) < 0 ? flipped(mesh) : mesh;
}

double volume_of(const Mesh& mesh) {
    double volume = 0;
    for (const Triangle& triangle : mesh.triangles) {
        const TrianglePoints points = points_at(mesh.positions, triangle.corners);
        volume += dot(area_normal(points), points[0] - mesh.positions[0]) / 6;
    }
    return volume;
}

double volume_of(const Asset& asset) {
    double volume = 0;
    for (const Piece& piece : asset.pieces) volume += volume_of(*piece.mesh);
    return volume;
}

double area_of(const Asset& asset, FaceRole role) {
    double area = 0;
    for (const Piece& piece : asset.pieces) {
        for (const Triangle& triangle : piece.mesh->triangles) {
            if (triangle.role == role)
                area += length(area_normal(points_at(piece.mesh->positions, triangle.corners))) / 2;
        }
    }
    return area;
}

double bonded_area(const Asset& asset) {
    double area = 0;
    for (const Bond& bond : asset.bonds) area += bond.patch.area;
    return area;
}

TriangleTree tree_of(const Mesh& mesh) {
    std::vector<TrianglePoints> triangles;
    for (const Triangle& triangle : mesh.triangles) triangles.push_back(points_at(mesh.positions, triangle.corners));
    return TriangleTree(std::move(triangles));
}

TriangleTree tree_of(const Asset& asset) {
    Mesh all;
    for (const Piece& piece : asset.pieces) {
        all = joined(std::move(all), transformed(*piece.mesh, Mat3::identity(), piece.pose.position));
    }
    return tree_of(all);
}

int lost_triangles(const Mesh& source, const Asset& asset, double near) {
    const TriangleTree pieces = tree_of(asset);
    int lost = 0;
    for (const Triangle& triangle : source.triangles) {
        const TrianglePoints points = points_at(source.positions, triangle.corners);
        if (length(area_normal(points)) < near * near) continue;
        lost += !pieces.nearest(centroid(points), near) && pieces.winding_at(centroid(points)) < 1 ? 1 : 0;
    }
    return lost;
}

std::vector<Hull> hulls_of(const Piece& piece) {
    if (const auto* hull = std::get_if<Hull>(&piece.shape)) return {*hull};
    std::vector<Hull> hulls;
    for (const Compound::Part& part : std::get<Compound>(piece.shape).parts)
        hulls.push_back(std::get<Hull>(part.shape));
    return hulls;
}

std::string faults_of(const Asset& asset) {
    DisjointSets connected(asset.pieces.size());
    for (const Bond& bond : asset.bonds) {
        const bool sound = bond.patch.area > 0 && std::abs(length(bond.patch.normal) - 1) < 1e-9 &&
                           trace(bond.patch.second_moment) > 0 && bond.a != bond.b;
        if (!sound) return concat("the bond of ", bond.a, " and ", bond.b, " has a bad patch");
        connected.join(bond.a, bond.b);
    }
    for (std::uint32_t i = 0; i < asset.pieces.size(); ++i) {
        if (const std::string fault = faults_of(asset.pieces[i]); !fault.empty())
            return concat("piece ", i, " ", fault);
        if (connected.root(i) != 0) return concat("piece ", i, " is loose");
    }
    return asset.pieces.empty() ? "no pieces" : "";
}

} // namespace spall::testing
