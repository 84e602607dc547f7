// The space within a building's walls. Offsetting a game's mesh inwards folds it at every sill and frame, so the space
// is instead covered with a few convex rooms, each grown from a point until planes keep it clear of the skin (as in
// Deits and Tedrake's IRIS).
#include "fracture/portions.h"

#include "core/algebra.h"
#include "core/text.h"
#include "fracture/solid_sampler.h"
#include "geometry/polyhedron.h"
#include "geometry/shape_mesh.h"

namespace spall {
namespace {

constexpr int samples_along = 32, most_trials = 200;
/// A room that adds less than this share of the space is left solid.
constexpr double least_new_share = 0.01;

/// The points of a lattice that lie well inside, deepest first.
std::vector<Vec3> deep_points(const Solid& block, const TriangleTree& tree, double least_depth) {
    SolidSampler sampler(block, tree, 0);
    const Vec3 step = extent(block.bounds) / double(samples_along);
    std::vector<std::pair<double, Vec3>> found;
    for (int y = 0; y < samples_along; ++y) {
        for (int z = 0; z < samples_along; ++z) {
            const Vec3 start = block.bounds.low + scaled(step, {0, y + 0.5, z + 0.5});
            for (const SolidSampler::Span& span : sampler.spans_along(start, {1, 0, 0})) {
                for (int x = 0; x < samples_along; ++x) {
                    const double along = (x + 0.5) * step.x;
                    if (along < span.from || along > span.to) continue;
                    const Vec3 point = start + Vec3{along, 0, 0};
                    if (const double depth = tree.nearest(point)->distance; depth > least_depth)
                        found.emplace_back(-depth, point);
                }
            }
        }
    }
    std::ranges::stable_sort(found, {}, &std::pair<double, Vec3>::first);
    return mapped(found, &std::pair<double, Vec3>::second);
}

/// The plane that stays `wall` from `face` and leaves `point` the most room. Those that are square to the face or to
/// an axis come first, since they give walls of even thickness.
HalfSpace plane_before(const std::vector<Vec3>& face, Vec3 face_normal, Vec3 point, Vec3 nearest, double wall) {
    const auto facing = [&](Vec3 normal) {
        return HalfSpace{normal, range_of(face, [&](Vec3 corner) { return dot(normal, corner); }).first - wall};
    };
    HalfSpace best = facing(face_normal);
    for (int axis = 0; axis < 3; ++axis) {
        for (const double side : {-1.0, 1.0}) {
            const HalfSpace other = facing(Mat3::identity()[axis] * side);
            if (other.height(point) < best.height(point)) best = other;
        }
    }
    const HalfSpace direct = facing(normalized(nearest - point));
    return best.height(point) < 0.5 * direct.height(point) ? best : direct;
}

Polyhedron room_around(Vec3 point, const Solid& block, const TriangleTree& tree, double wall) {
    const std::vector<TrianglePoints>& triangles = tree.triangles();
    auto by_distance = tabulated(count_of(triangles), [&](std::uint32_t i) {
        return std::pair{length_squared(nearest_on_triangle(triangles[i], point) - point), i};
    });
    std::ranges::sort(by_distance);
    Polyhedron room = to_polyhedron(*convex_hull(shape_mesh(Box{extent(block.bounds)}).positions));
    std::vector<HalfSpace> planes;
    for (const auto& [distance, index] : by_distance) {
        const TrianglePoints& triangle = triangles[index];
        std::vector<Vec3> too_near(triangle.begin(), triangle.end());
        for (std::size_t i = 0; i < planes.size() && !too_near.empty(); ++i)
            too_near = clipped(too_near, {planes[i].normal, planes[i].offset + 0.9 * wall});
        const Vec3 normal = normalized(area_normal(triangle));
        if (too_near.empty() || normal == Vec3{}) continue;
        planes.push_back(plane_before(too_near, normal, point, nearest_on_triangle(triangle, point), wall));
        room.clip(planes.back(), 0);
    }
    return room;
}

} // namespace

Result<Solid> hollow_of(const Solid& block, const TriangleTree& tree, double wall) {
    const double depth = wall / block.scale;
    std::vector<Vec3> uncovered = deep_points(block, tree, 1.5 * depth);
    const double least_new = least_new_share * static_cast<double>(uncovered.size());
    Compound rooms;
    for (int trial = 0; trial < most_trials && !uncovered.empty(); ++trial) {
        const Vec3 start = uncovered.front();
        const Polyhedron room = room_around(start, block, tree, depth);
        const auto added =
            std::erase_if(uncovered, [&](Vec3 point) { return point == start || room.contains(point, 0); });
        if (room.faces.empty() || static_cast<double>(added) < least_new) continue;
        rooms.parts.push_back(
            {Hull{mapped(room.corners(), [&](Vec3 p) { return block.origin + p * block.scale; })}, {}});
    }
    if (rooms.parts.empty()) {
        return Error{concat("the model has no room within walls ", wall,
                            " m thick: as a building, it must be a skin "
                            "that encloses its space, and be sized in metres")};
    }
    return tool_for(block, shape_mesh(rooms), FaceRole::exterior);
}

} // namespace spall
