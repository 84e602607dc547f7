#include "collision/collision_mesh.h"

#include <numeric>
#include <tuple>

namespace spall {
namespace {

/// For each position, the first that equals it.
std::vector<std::uint32_t> first_equals(std::span<const Vec3> positions) {
    std::vector<std::uint32_t> order(positions.size()), first(positions.size());
    std::iota(order.begin(), order.end(), 0U);
    std::ranges::sort(order, {},
                      [&](std::uint32_t i) { return std::tuple(positions[i].x, positions[i].y, positions[i].z, i); });
    for (std::size_t i = 0; i < order.size(); ++i) {
        const bool repeats = i > 0 && positions[order[i]] == positions[order[i - 1]];
        first[order[i]] = repeats ? first[order[i - 1]] : order[i];
    }
    return first;
}

} // namespace

CollisionMesh::CollisionMesh(const TriangleMesh& mesh, Vec3 centre) {
    mesh_.positions = mesh.positions;
    for (Vec3& position : mesh_.positions) position -= centre;
    const std::vector<std::uint32_t> welded = first_equals(mesh_.positions);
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
    std::ranges::sort(edges);
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
    first_neighbour_.assign(mesh_.positions.size() + 1, 0);
    neighbours_.reserve(edges.size());
    for (const auto& [from, to] : edges) {
        ++first_neighbour_[from + 1];
        neighbours_.push_back(to);
    }
    std::partial_sum(first_neighbour_.begin(), first_neighbour_.end(), first_neighbour_.begin());
}

std::span<const std::uint32_t> CollisionMesh::neighbours(std::uint32_t vertex) const {
    return {neighbours_.data() + first_neighbour_[vertex], neighbours_.data() + first_neighbour_[vertex + 1]};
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

} // namespace spall
