#include "collision/collision_mesh.h"

#include "core/lists.h"
#include "geometry/indexing.h"

namespace spall {

CollisionMesh::CollisionMesh(const TriangleMesh& mesh, Vec3 centre) {
    mesh_.positions = mesh.positions;
    for (Vec3& position : mesh_.positions) position -= centre;
    Numbering<Vec3> distinct(mesh_.positions.size());
    std::vector<std::uint32_t> firsts, welded; // For each position, the first that equals it.
    for (const Vec3 position : mesh_.positions) {
        const auto [number, is_new] = distinct.insert(position);
        if (is_new) firsts.push_back(count_of(welded));
        welded.push_back(firsts[number]);
    }
    std::vector<BoundsTree::Leaf> leaves;
    for (const auto& [i, j, k] : mesh.triangles) {
        const Vec3 a = mesh_.positions[i], b = mesh_.positions[j], c = mesh_.positions[k];
        const Bounds bounds = merged(merged(Bounds{a, a}, b), c);
        if (length(cross(b - a, c - a)) <= 1e-9 * length_squared(extent(bounds))) continue;
        leaves.push_back({static_cast<std::uint32_t>(leaves.size()), compact(bounds)});
        mesh_.triangles.push_back({welded[i], welded[j], welded[k]});
    }
    tree_.assign(leaves);
    link_neighbours();
}

void CollisionMesh::link_neighbours() {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> edges;
    edges.reserve(6 * mesh_.triangles.size());
    for (const auto& triangle : mesh_.triangles) {
        for (std::size_t i = 0; i < 3; ++i) {
            edges.emplace_back(triangle[i], triangle[(i + 1) % 3]);
            edges.emplace_back(triangle[(i + 1) % 3], triangle[i]);
        }
    }
    sort_unique(edges);
    neighbours_.fill(mesh_.positions.size(), [&](const auto& put) {
        for (const auto& [from, to] : edges) put(from, to);
    });
}

std::array<Vec3, 3> CollisionMesh::corners(std::uint32_t triangle) const {
    const auto [a, b, c] = mesh_.triangles[triangle];
    return {mesh_.positions[a], mesh_.positions[b], mesh_.positions[c]};
}

bool CollisionMesh::is_exposed(std::uint32_t triangle, Vec3 direction, double slope) const {
    const auto& positions = mesh_.positions;
    const auto& corners = mesh_.triangles[triangle];
    const std::uint32_t top =
        std::ranges::max(corners, {}, [&](std::uint32_t v) { return dot(positions[v], direction); });
    const auto from_top = [&](std::uint32_t vertex) { return positions[vertex] - positions[top]; };
    const auto rises = [&](Vec3 step) { return dot(step, direction) > slope * length(step); };

    bool level_edge = false;
    for (const std::uint32_t other : corners) {
        if (other == top || rises(-from_top(other))) continue;
        level_edge = true;
        const Vec3 along = normalized(from_top(other));
        const auto wing_rises = [&](std::uint32_t wing) {
            return std::ranges::binary_search(neighbours(other), wing) &&
                   rises(from_top(wing) - along * dot(along, from_top(wing)));
        };
        if (std::ranges::none_of(neighbours(top), wing_rises)) return true;
    }
    return !level_edge && std::ranges::none_of(neighbours(top), [&](std::uint32_t v) { return rises(from_top(v)); });
}

bool CollisionMesh::screens(std::uint32_t triangle, Vec3 direction, Vec3 point) const {
    const auto& positions = mesh_.positions;
    auto corners = mesh_.triangles[triangle];
    std::ranges::rotate(
        corners, std::ranges::min_element(corners, {}, [&](std::uint32_t v) { return dot(positions[v], direction); }));
    const Vec3 start = positions[corners[1]], edge = positions[corners[2]] - start;
    if (const double along = dot(point - start, edge); along < 0 || along > length_squared(edge)) return false;
    return std::ranges::any_of(neighbours(corners[1]), [&](std::uint32_t wing) {
        if (wing == corners[0] || !std::ranges::binary_search(neighbours(corners[2]), wing)) return false;
        const Vec3 normal = cross(edge, positions[wing] - start);
        return dot(normal, direction) * dot(normal, point - start) < 0;
    });
}

bool CollisionMesh::is_over_ridge(std::uint32_t triangle, Vec3 side, Vec3 point) const {
    const auto& positions = mesh_.positions;
    const auto& corners = mesh_.triangles[triangle];
    for (std::size_t i = 0; i < 3; ++i) {
        const std::uint32_t from = corners[i], to = corners[(i + 1) % 3], third = corners[(i + 2) % 3];
        Vec3 out = normalized(cross(positions[to] - positions[from], side));
        if (dot(out, positions[third] - positions[from]) > 0) out = -out;
        const double beyond = dot(point - positions[from], out), height = dot(point - positions[from], side);
        int wings = 0, ridges = 0;
        for (const std::uint32_t wing : beyond > 0 ? neighbours(from) : std::span<const std::uint32_t>()) {
            if (wing == third || !std::ranges::binary_search(neighbours(to), wing)) continue;
            const double run = dot(positions[wing] - positions[from], out),
                         rise = dot(positions[wing] - positions[from], side);
            ++wings;
            ridges += rise > 0 && rise < run && height * run < beyond * rise ? 1 : 0;
        }
        if (wings > 0 && ridges == wings) return true;
    }
    return false;
}

} // namespace spall
