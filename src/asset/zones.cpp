// Regions and paint as zones, and what they choose of an asset.
#include "asset/asset_edits.h"
#include "asset/checks.h"
#include "asset/convex_region.h"
#include "core/algebra.h"
#include "core/text.h"
#include "geometry/shape_checks.h"
#include "geometry/triangle_tree.h"

namespace spall {
namespace {

struct PaintedSurface {
    Vec3 origin;
    double size = 1;
    TriangleTree tree;
    std::vector<std::array<Vec3, 3>> colours; ///< Of each triangle's corners.

    Vec3 colour_near(Vec3 point) const {
        const auto nearest = tree.nearest((point - origin) / size);
        if (!nearest) return {unlimited, unlimited, unlimited};
        const TrianglePoints& corners = tree.triangles()[nearest->triangle];
        Vec3 mixed;
        double total = 0;
        for (int i = 0; i < 3; ++i) {
            const double weight =
                length(area_normal({nearest->point, corners[(i + 1) % 3], corners[(i + 2) % 3]})) + 1e-30;
            mixed += colours[nearest->triangle][i] * weight;
            total += weight;
        }
        return mixed / total;
    }
};

Material unbreakable(Material material) {
    material.tensile_strength = material.compressive_strength = unlimited;
    material.shear_strength = material.yield_strength = unlimited;
    material.reinforcement = 0;
    return material;
}

} // namespace

Quat rotation_in_degrees(Vec3 angles) {
    Quat rotation;
    for (int axis = 0; axis < 3; ++axis)
        rotation = rotation_about(Mat3::identity()[axis], std::fmod(angles[axis], 720) * pi / 180) * rotation;
    return rotation;
}

Result<Zone> zone_of(const Region& region) {
    SPALL_TRY_ASSIGN(const ConvexRegion convex, ConvexRegion::create(region));
    return Zone{[convex](Vec3 point) { return convex.holds(point); }, convex.bounds()};
}

Result<Zone> painted_zone(const Mesh& mesh, Colour colour, double tolerance) {
    SPALL_TRY(first_failure({check_vertices(mesh), check_positive("tolerance", tolerance)}));
    if (mesh.colours.empty() || mesh.triangles.empty()) return Error{"the model has no vertex colours"};
    const Bounds bounds = bounds_of_triangles(mesh);
    const auto surface = std::make_shared<PaintedSurface>();
    surface->origin = centre(bounds);
    surface->size = largest(extent(bounds)) + 1e-30;
    std::vector<TrianglePoints> triangles(mesh.triangles.size());
    surface->colours.resize(triangles.size());
    for (std::size_t i = 0; i < triangles.size(); ++i) {
        for (std::size_t k = 0; k < 3; ++k) {
            const std::uint32_t vertex = mesh.triangles[i].corners[k];
            triangles[i][k] = (mesh.positions[vertex] - surface->origin) / surface->size;
            surface->colours[i][k] = {mesh.colours[vertex][0], mesh.colours[vertex][1], mesh.colours[vertex][2]};
        }
    }
    surface->tree = TriangleTree(std::move(triangles));
    const Vec3 wanted{colour[0], colour[1], colour[2]};
    // A sheet gets its thickness later, behind the faces.
    return Zone{[=](Vec3 point) { return length(surface->colour_near(point) - wanted) <= tolerance; },
                grown(bounds, 0.05 * surface->size)};
}

std::vector<std::uint32_t> pieces_in(const Asset& asset, const Zone& zone) {
    return filtered(tabulated(count_of(asset.pieces)), [&](std::uint32_t index) {
        const Piece& piece = asset.pieces[index];
        const Result<MassProperties> mass = piece.mass ? *piece.mass : mass_properties(piece.shape, 1);
        return zone.contains && zone.contains(piece.pose * (mass ? mass->centre : Vec3{}));
    });
}

std::vector<std::uint32_t> bonds_in(const Asset& asset, const Zone& zone) {
    return filtered(tabulated(count_of(asset.bonds)), [&](std::uint32_t index) {
        return zone.contains && zone.contains(asset.bonds[index].patch.centroid);
    });
}

Status protect(Asset& asset, const std::vector<std::uint32_t>& pieces) {
    for (const Bond& bond : asset.bonds) SPALL_TRY(check_bond(asset, bond));
    std::vector<bool> is_protected(asset.pieces.size());
    for (const std::uint32_t piece : pieces) {
        if (piece >= asset.pieces.size() || asset.pieces[piece].material >= asset.materials.size())
            return Error{concat("the asset lacks piece ", piece, ", or its material")};
        is_protected[piece] = true;
    }
    for (const std::uint32_t index : pieces) {
        Piece& piece = asset.pieces[index];
        piece.material = material_index(asset, unbreakable(asset.materials[piece.material]));
    }
    for (Bond& bond : asset.bonds) {
        if (is_protected[bond.a] && is_protected[bond.b]) bond = {bond.a, bond.b, bond.patch};
    }
    return {};
}

} // namespace spall
