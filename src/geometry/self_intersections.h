// Finds where a closed surface passes through itself.
#pragma once

#include "geometry/solid.h"

namespace spall {

struct SelfIntersections {
    /// A point along an edge or a seam at which the winding number changes.
    struct Stop {
        std::uint32_t line; ///< The edge, as the lower of its half-edges, or the seam.
        double along;
        std::uint32_t point, face;
        int step; ///< 1 where the line passes behind a face, -1 where it comes out in front.
    };
    /// The segment that two faces share. It runs along the cross product of their normals.
    struct Seam {
        std::array<std::uint32_t, 2> faces;
        std::array<std::uint32_t, 2> ends; ///< Points. At least one of them is a crossing.
    };

    /// The points given; then one for each crossing of an edge with a face; then those where three faces meet.
    std::vector<Vec3> points;
    std::vector<Seam> seams;
    std::vector<Stop> edge_stops, seam_stops; ///< Sorted by line, and then along it.
    /// For each half-edge, how the winding number changes round the corner at which it starts.
    std::vector<int> corner_steps;
};

/// `points` stand in for the solid's own. They are on the exact grid and in general position: nothing touches without
/// crossing. Gives nothing if they turn out not to be, or if the tangle is too dense to work out in reasonable time.
std::optional<SelfIntersections> find_self_intersections(const Solid& solid, std::vector<Vec3> points,
                                                         std::span<const std::uint32_t> twins,
                                                         const TriangleTree& tree);

} // namespace spall
