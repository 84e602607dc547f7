// Repair closes a skin to find its inside. Where one could see in before, the wall is opened again.
#include "fracture/portions.h"

#include "core/algebra.h"
#include "core/disjoint_sets.h"

namespace spall {

Mesh lids_over_openings(const Solid& block, const TriangleTree& skin, const Solid& hollow, double wall) {
    const double depth = wall / block.scale;
    const TriangleTree rooms(all_triangles(hollow, hollow.points));
    std::vector<TriangleTree::Hit> hits;
    const auto meets = [&](const TriangleTree& tree, Vec3 from, Vec3 direction, double reach) {
        tree.cast(from, direction, hits);
        return !hits.empty() && hits[0].distance < reach;
    };
    const auto gap_at = [&](Vec3 point) {
        return skin.nearest(point, depth).value_or(TriangleTree::Nearest{{}, depth, 0}).distance;
    };
    // A lid that faces down is the ground floor.
    const auto lids = filtered(tabulated(count_of(block.faces)), [&](std::uint32_t face) {
        return normalized(area_normal(block.triangle(face))).y > -0.7 &&
               gap_at(centroid(block.triangle(face))) > 0.01 * depth;
    });
    DisjointSets joined(block.points.size());
    for (const std::uint32_t face : lids) {
        for (const std::uint32_t point : block.faces[face].points) joined.join(point, block.faces[face].points[0]);
    }
    // A hole is open or shut as a whole, by most of its area. A mere slit between two faces stays shut.
    std::vector<double> votes(block.points.size()), gaps(block.points.size());
    const auto hole_of = [&](std::uint32_t face) { return joined.root(block.faces[face].points[0]); };
    for (const std::uint32_t face : lids) {
        const Vec3 normal = area_normal(block.triangle(face)), inwards = -normalized(normal),
                   middle = centroid(block.triangle(face));
        const bool sees_in = !meets(skin, middle - inwards * depth, inwards, (1 + opening_depth) * depth) &&
                             meets(rooms, middle, inwards, opening_depth * depth);
        votes[hole_of(face)] += sees_in ? length(normal) : -length(normal);
        gaps[hole_of(face)] = std::max(gaps[hole_of(face)], gap_at(middle));
    }
    Mesh mesh;
    for (const std::uint32_t face : lids) {
        if (votes[hole_of(face)] <= 0 || gaps[hole_of(face)] < depth / 4) continue;
        const std::uint32_t first = count_of(mesh.positions);
        for (const Vec3 point : block.triangle(face)) mesh.positions.push_back(block.origin + point * block.scale);
        mesh.triangles.push_back({{first, first + 1, first + 2}});
    }
    return mesh;
}

} // namespace spall
