// Floor plans. Walls and convex rooms tile the footprint exactly, so nothing that is raised from them can overlap.
#pragma once

#include "buildings/generator/polygon.h"
#include "core/random.h"

#include <spall/result.h>

namespace spall::plan {

/// Its two faces lie at v = 0 and v = `thickness`. The second face of an outer wall is its inner one.
struct Wall {
    Polygon outline;
    Frame frame;
    double thickness = 0;
    std::vector<Span> sections; ///< Each becomes a part, and stands on its twin in the storey below.
    std::vector<Span> columns;  ///< Of a frame. The sections lie between them.

    std::vector<Span> spans() const {
        std::vector<Span> all = sections;
        all.insert(all.end(), columns.begin(), columns.end());
        return all;
    }
};

/// Two flights and a landing, at u from 0 to `length` and v from 0 to `width`. One steps on and off at u = 0.
struct Stairwell {
    Frame frame;
    double length = 0, width = 0;
    double approach = 0; ///< The depth of free floor in front of it.

    Polygon well() const { return frame.rectangle({0, length}, {0, width}); }
    Polygon with_approach() const { return frame.rectangle({-approach, length}, {0, width}); }
    Vec3 doorstep() const { return frame.at(-approach / 2, width / 2); }
};

/// What all storeys share.
struct Shell {
    Polygon footprint;
    std::vector<Wall> outer_walls, bearing_walls;
    std::vector<Polygon> bays;         ///< The convex spaces between those walls.
    std::vector<Polygon> window_zones; ///< Where an inner wall had better not end.
    std::optional<Stairwell> stairs;
};

struct Opening {
    Span span;
    bool window = false; ///< Or else a doorway.
};

struct PlannedRoom {
    Polygon outline;
    std::vector<std::uint32_t> neighbours;
    std::vector<Polygon> walkways;      ///< Lead from each doorway to one point, and must stay clear.
    std::vector<Polygon> below_windows; ///< No place for anything tall.
    bool entrance = false, stairs = false;
};

struct Storey {
    std::vector<Wall> partitions;
    std::vector<PlannedRoom> rooms;
    /// For each outer wall, then each bearing wall, then each partition.
    std::vector<std::vector<Opening>> openings;
};

struct ConvexRegions {
    std::vector<Polygon> regions;
    std::vector<std::pair<Vec3, Vec3>> chords; ///< The cuts, each with the side that suits a wall on its left.
};

/// Cuts a simple polygon at its reflex corners.
ConvexRegions convex_regions(const Polygon& polygon, Random& random);

struct Division {
    Wall wall;
    Polygon first, second;
};

struct DivisionRules {
    double thickness = 0;
    double narrowest_room = 0;
    std::span<const Polygon> forbidden, unwelcome;
};

/// Puts a wall across the longer side of a convex room, if there is space.
std::optional<Division> divide(const Polygon& room, const DivisionRules& rules, Random& random);

/// Each further `attempt` gives up more of the inner walls, so that awkward footprints still work.
Result<Shell> plan_shell(const Polygon& footprint, double wall_thickness, bool stairs, int attempt, Random& random);

/// Puts a column at each end of the outer and bearing walls, and between every two of their sections.
void place_columns(Shell& shell);

/// Every room can be reached from every other; on the ground floor, from outside too.
Result<Storey> plan_storey(const Shell& shell, bool ground_floor, Random& random);

} // namespace spall::plan
