// A solid, cut by the cells of a Voronoi diagram.
#pragma once

#include "geometry/solid.h"
#include "geometry/triangulate.h"
#include "geometry/voronoi.h"

namespace spall {

/// Where the cells are. Distances are measured in cell space, so squeezing that space stretches the cells.
struct CellLayout {
    std::vector<Vec3> seeds; ///< In cell space.
    Mat3 to_cell_space = Mat3::identity();
    Vec3 centre; ///< The point of the solid at cell space's origin.
    /// Empty, or a number for each seed. The cells that share one become one cell, which must be convex.
    std::vector<std::uint32_t> units;
    double box_side = 0; ///< If the cells are a grid of cubes in cell space, with one about its origin.

    Vec3 in_cell_space(Vec3 point) const { return to_cell_space * (point - centre); }
};

/// The polygons and walls of any one cell form closed surfaces.
struct Cut {
    struct Corner {
        std::uint32_t point;
        Vec3f weights; ///< Of the corners of the solid's face.
    };
    /// The convex part of one of the solid's faces that lies in one cell.
    struct Polygon {
        std::uint32_t face, cell;
        std::uint32_t first, count; ///< In `corners`.
    };
    /// A connected fresh face, shared by two cells.
    struct Wall {
        std::uint32_t a, b;
        std::uint32_t first, count; ///< In `wall_triangles`, which face `b`.
        Vec3 normal;                ///< Unit, towards `b`.
    };

    std::span<const Corner> corners_of(const Polygon& polygon) const {
        return std::span(corners).subspan(polygon.first, polygon.count);
    }
    std::span<const Corners> triangles_of(const Wall& wall) const {
        return std::span(wall_triangles).subspan(wall.first, wall.count);
    }

    /// Elements number the polygons first, and then each wall twice: as part of `a`, and as part of `b`.
    std::uint32_t element_count() const { return count_of(polygons) + 2 * count_of(walls); }
    std::uint32_t element_of(std::uint32_t wall, std::uint32_t side) const {
        return count_of(polygons) + 2 * wall + side;
    }
    std::uint32_t cell_of(std::uint32_t element) const {
        if (element < polygons.size()) return polygons[element].cell;
        const std::uint32_t side = element - count_of(polygons);
        return side % 2 == 0 ? walls[side / 2].a : walls[side / 2].b;
    }
    /// Calls `visit(corners)` for each triangle of an element, facing out of its cell.
    template <class Visit> void for_each_triangle(std::uint32_t element, const Visit& visit) const {
        if (element < polygons.size()) {
            const std::span<const Corner> loop = corners_of(polygons[element]);
            for (std::size_t i = 2; i < loop.size(); ++i)
                visit(Corners{loop[0].point, loop[i - 1].point, loop[i].point});
            return;
        }
        const std::uint32_t side = element - count_of(polygons);
        for (const Corners& t : triangles_of(walls[side / 2])) visit(side % 2 == 0 ? t : Corners{t[0], t[2], t[1]});
    }

    std::uint32_t cell_count = 0;
    std::vector<Vec3> points; ///< The solid's own come first.
    std::vector<Corner> corners;
    std::vector<Polygon> polygons;
    std::vector<Wall> walls;
    std::vector<Corners> wall_triangles;
};

/// Where the solid's surface meets the diagram.
struct SurfaceTrace {
    /// Part of the outline of a wall.
    struct Segment {
        std::uint32_t face; ///< Of the diagram.
        DirectedEdge edge;
    };
    /// Where an edge of the diagram passes through the surface.
    struct Piercing {
        std::uint32_t edge;
        std::uint32_t point;
        bool leaves; ///< Whether the edge passes out of the solid.
    };
    std::vector<Segment> segments;
    std::vector<Piercing> piercings;
};

/// Adds the polygons. `cell_points` are the solid's points in cell space, on the exact grid.
SurfaceTrace cut_surface(const Solid& solid, std::span<const Vec3> cell_points, const Voronoi& diagram, Cut& cut);

Cut cut_solid(const Solid& solid, const CellLayout& layout);

} // namespace spall
