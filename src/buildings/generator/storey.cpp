// Lays out one storey: its partitions, doorways and windows.
#include "buildings/generator/plan.h"
#include "core/disjoint_sets.h"

#include <array>
#include <utility>

namespace spall::plan {
namespace {

constexpr double partition_thickness = 0.1;
constexpr double door_width = 0.9, narrow_door_width = 0.7, window_width = 1.1;
constexpr double least_jamb = 0.12; ///< The least wall beside an opening.
constexpr double walker_radius = 0.3;
constexpr double smallest_room_area = 1.5; ///< A smaller space that nothing leads to is left sealed.

struct Frontage {
    std::uint32_t room = 0;
    Span span;
};

/// A possible way from one room to another, or outside.
struct Doorway {
    std::optional<std::size_t> wall; ///< None where two rooms simply meet.
    Span span;
    std::array<std::uint32_t, 2> rooms{};
    std::vector<std::pair<std::uint32_t, Polygon>> walkways;
};

class StoreyPlanner {
public:
    StoreyPlanner(const Shell& shell, double largest_room, Random& random) : shell_(shell), random_(random) {
        if (shell.stairs) stair_space_ = {shell.stairs->with_approach()};
        for (const Polygon& bay : shell.bays) divide_into_rooms(bay, largest_room);
        for (const auto* walls : {&shell.outer_walls, &shell.bearing_walls, &std::as_const(storey_.partitions)}) {
            for (const Wall& wall : *walls) walls_.push_back(&wall);
        }
        storey_.openings.resize(walls_.size());
    }

    /// Opens a random spanning tree of doorways, and a few more.
    bool connect_rooms() {
        std::vector<Doorway> doorways;
        for (std::size_t wall = shell_.outer_walls.size(); wall < walls_.size(); ++wall) list_doorways(wall, doorways);
        for (std::size_t i = doorways.size(); i > 1; --i) {
            std::swap(doorways[i - 1], doorways[random_.below(static_cast<std::uint32_t>(i))]);
        }
        DisjointSets linked(storey_.rooms.size());
        for (const Doorway& seam : list_seams()) {
            linked.join(seam.rooms[0], seam.rooms[1]);
            open(seam);
        }
        for (const Doorway& doorway : doorways) {
            if (linked.join(doorway.rooms[0], doorway.rooms[1]) || random_.below(4) == 0) open(doorway);
        }
        std::optional<std::uint32_t> root;
        for (std::uint32_t room = 0; room < storey_.rooms.size(); ++room) {
            if (storey_.rooms.size() > 1 && sealed(storey_.rooms[room])) continue;
            if (linked.root(room) != root.value_or(linked.root(room))) return false;
            root = linked.root(room);
        }
        return root.has_value();
    }

    /// On the wall that looks most nearly north, of those that have space.
    bool add_entrance() {
        auto order = tabulated(shell_.outer_walls.size());
        std::ranges::stable_sort(order, {}, [&](std::size_t wall) { return walls_[wall]->frame.across.z; });
        return std::ranges::any_of(order, [&](std::size_t wall) { return add_entrance_in(wall); }) ||
               std::ranges::any_of(order, [&](std::size_t wall) { return add_entrance_from(wall); });
    }

    void add_windows() {
        for (std::size_t index = 0; index < shell_.outer_walls.size(); ++index) {
            const Wall& wall = *walls_[index];
            const std::vector<Frontage> rooms = frontages(wall, wall.thickness);
            for (const Span section : wall.sections) {
                const auto in_section = [&](const Opening& door) { return door.span.within(section).length() > 0; };
                if (rooms.empty() || std::ranges::any_of(storey_.openings[index], in_section)) continue;
                const Frontage widest = std::ranges::max(
                    rooms, {}, [&](const Frontage& room) { return room.span.within(section).length(); });
                const Span space = widest.span.grown(-0.1).within(section.within(outer_face(wall)).grown(-0.3));
                if (space.length() < 0.5) continue;
                const Span span = fitted(section.middle(), std::min(window_width, space.length()), space);
                storey_.openings[index].push_back({span, true});
                storey_.rooms[widest.room].below_windows.push_back(
                    wall.frame.rectangle(span, {0, wall.thickness + 0.6}));
            }
        }
    }

    Storey finish() {
        std::vector<std::uint32_t> numbers;
        std::vector<PlannedRoom> rooms;
        for (PlannedRoom& room : storey_.rooms) {
            numbers.push_back(static_cast<std::uint32_t>(rooms.size()));
            if (storey_.rooms.size() == 1 || !sealed(room)) rooms.push_back(std::move(room));
        }
        for (PlannedRoom& room : rooms) {
            for (std::uint32_t& neighbour : room.neighbours) neighbour = numbers[neighbour];
        }
        storey_.rooms = std::move(rooms);
        return std::move(storey_);
    }

private:
    static bool sealed(const PlannedRoom& room) {
        return room.neighbours.empty() && !room.stairs && area(room.outline) < smallest_room_area;
    }
    static Span outer_face(const Wall& wall) { return wall.frame.contact(wall.outline, 0); }
    static Span fitted(double middle, double width, Span space) {
        return centred(std::min(std::max(middle, space.low + width / 2), space.high - width / 2), width);
    }

    void divide_into_rooms(const Polygon& space, double largest_room) {
        std::optional<Division> division;
        if (area(space) > largest_room * random_.uniform(0.45, 1)) {
            division = divide(space, {partition_thickness, 1.9, stair_space_, shell_.window_zones}, random_);
        }
        if (!division) {
            PlannedRoom& room = storey_.rooms.emplace_back(PlannedRoom{.outline = space});
            room.stairs = shell_.stairs && contains(space, shell_.stairs->doorstep(), 0);
            if (room.stairs) room.walkways = stair_space_;
            return;
        }
        storey_.partitions.push_back(std::move(division->wall));
        divide_into_rooms(division->first, largest_room);
        divide_into_rooms(division->second, largest_room);
    }

    /// The rooms along one face of a wall.
    std::vector<Frontage> frontages(const Wall& wall, double face) const {
        std::vector<Frontage> found;
        const Span run = wall.frame.contact(wall.outline, face);
        for (std::uint32_t room = 0; room < storey_.rooms.size(); ++room) {
            const Span span = wall.frame.contact(storey_.rooms[room].outline, face).within(run);
            if (span.length() > 0.01) found.push_back({room, span});
        }
        return found;
    }

    /// Adds a walkway from an opening at v = 0 into the room at v > 0, unless one cannot get through there.
    bool lead_in(std::uint32_t index, const Frame& frame, Doorway& doorway) const {
        const PlannedRoom& room = storey_.rooms[index];
        const Vec3 step = frame.at(doorway.span.middle(), walker_radius + 0.05);
        const Polygon threshold = frame.rectangle(doorway.span, {0, 2 * walker_radius + 0.1});
        std::vector<Polygon> obstacles;
        std::vector<Vec3> detours{step};
        if (room.stairs) {
            const Stairwell& stairs = *shell_.stairs;
            obstacles = {stairs.well()};
            detours.insert(detours.end(), {stairs.frame.at(-0.35, -0.35), stairs.frame.at(-0.35, stairs.width + 0.35)});
        }
        if (!contains(room.outline, step, walker_radius) || overlaps_any(threshold, obstacles)) return false;

        const auto corridor = [](Vec3 from, Vec3 to) {
            const Frame along = frame_between(from, length(to - from) < tolerance ? from + Vec3{1, 0, 0} : to);
            return along.rectangle(Span{0, length(to - from)}.grown(0.05), centred(0, 2 * walker_radius));
        };
        const Vec3 hub = room.stairs ? shell_.stairs->doorstep() : centroid(room.outline);
        for (const Vec3 detour : detours) {
            const std::array legs{corridor(step, detour), corridor(detour, hub)};
            if (!contains(room.outline, detour, walker_radius)) continue;
            if (overlaps_any(legs[0], obstacles) || overlaps_any(legs[1], obstacles)) continue;
            const Polygon turning_space = frame_between(hub, hub + frame.along).rectangle({-0.4, 0.4}, {-0.4, 0.4});
            for (const Polygon& way : {threshold, legs[0], legs[1], turning_space})
                doorway.walkways.emplace_back(index, way);
            return true;
        }
        return false;
    }

    bool lead_through(const Frame& frame, double thickness, Doorway& doorway) const {
        return lead_in(doorway.rooms[0], {frame.origin, frame.along, -frame.across}, doorway) &&
               lead_in(doorway.rooms[1], {frame.at(0, thickness), frame.along, frame.across}, doorway);
    }

    std::optional<Doorway> find_doorway(std::size_t index, const Frontage& first, const Frontage& second) {
        const Wall& wall = *walls_[index];
        const Span shared = first.span.within(second.span);
        if (shared.length() < narrow_door_width + 2 * least_jamb) return std::nullopt;
        for (int tries = 0; tries < 12; ++tries) {
            const double middle = random_.uniform(shared.low, shared.high);
            Span space = shared;
            for (const Span section : wall.sections) { // Early tries keep within one section.
                if (tries < 6 && section.low <= middle && middle < section.high) space = shared.within(section);
            }
            space = space.grown(-least_jamb);
            const bool archway = tries == 0 && random_.below(3) == 0;
            const double width = archway ? 1.6 : (tries < 9 ? door_width : narrow_door_width);
            if (space.length() < width) continue;
            Doorway doorway{index, fitted(middle, width, space), {first.room, second.room}, {}};
            const auto blocks = [&](Span column) { return column.within(doorway.span).length() > 0; };
            if (std::ranges::any_of(wall.columns, blocks)) continue;
            if (lead_through(wall.frame, wall.thickness, doorway)) return doorway;
        }
        return std::nullopt;
    }

    void list_doorways(std::size_t index, std::vector<Doorway>& doorways) {
        const std::vector<Frontage> far_side = frontages(*walls_[index], walls_[index]->thickness);
        for (const Frontage& first : frontages(*walls_[index], 0)) {
            for (const Frontage& second : far_side) {
                if (auto doorway = find_doorway(index, first, second)) doorways.push_back(std::move(*doorway));
            }
        }
    }

    std::vector<Doorway> list_seams() const {
        std::vector<Doorway> seams;
        for (std::uint32_t second = 0; second < storey_.rooms.size(); ++second) {
            const Polygon& outline = storey_.rooms[second].outline;
            for (std::size_t side = 0; side < outline.size(); ++side) {
                const Frame frame = edge_frame(outline, side);
                for (std::uint32_t first = 0; first < second; ++first) {
                    const Span shared =
                        frame.contact(storey_.rooms[first].outline, 0).within({0, length(edge(outline, side))});
                    if (shared.length() < narrow_door_width) continue;
                    for (const double middle : {shared.middle(), shared.low, shared.high}) {
                        Doorway seam{{}, fitted(middle, narrow_door_width, shared), {first, second}, {}};
                        if (!lead_through(frame, 0, seam)) continue;
                        seams.push_back(std::move(seam));
                        break;
                    }
                }
            }
        }
        return seams;
    }

    void open(const Doorway& doorway) {
        if (doorway.wall) storey_.openings[*doorway.wall].push_back({doorway.span, false});
        for (const auto& [room, way] : doorway.walkways) storey_.rooms[room].walkways.push_back(way);
        const auto [first, second] = doorway.rooms;
        if (first == second) {
            storey_.rooms[first].entrance = true;
            return;
        }
        storey_.rooms[first].neighbours.push_back(second);
        storey_.rooms[second].neighbours.push_back(first);
    }

    bool try_entrance(Doorway doorway, const Frame& inner_face) {
        if (storey_.rooms.size() > 1 && sealed(storey_.rooms[doorway.rooms[0]])) return false;
        if (!lead_in(doorway.rooms[0], inner_face, doorway)) return false;
        open(doorway);
        return true;
    }

    bool add_entrance_in(std::size_t index) {
        const Wall& wall = *walls_[index];
        if (wall.sections.empty()) return false;
        const Frame face{wall.frame.at(0, wall.thickness), wall.frame.along, wall.frame.across};
        const std::size_t start = random_.below(static_cast<std::uint32_t>(wall.sections.size()));
        for (std::size_t i = 0; i < wall.sections.size(); ++i) {
            const Span section = wall.sections[(start + i) % wall.sections.size()].within(outer_face(wall));
            for (const Frontage& frontage : frontages(wall, wall.thickness)) {
                const Span space = frontage.span.within(section).grown(-least_jamb);
                if (space.length() < door_width) continue;
                for (const double middle : {section.middle(), space.low, space.high}) {
                    const Span span = fitted(middle, std::min(1.0, space.length()), space);
                    if (try_entrance({index, span, {frontage.room, frontage.room}, {}}, face)) return true;
                }
            }
        }
        return false;
    }

    /// Where every wall is too short for a door, as in a round tower, opens several in a row.
    bool add_entrance_from(std::size_t first) {
        if (!walls_[first]->columns.empty()) return false;
        const std::size_t count = shell_.outer_walls.size();
        const Vec3 from = walls_[first]->outline[3];
        std::size_t last = first;
        while (last < first + count / 3 && length(walls_[last % count]->outline[2] - from) < door_width) ++last;
        const Vec3 to = walls_[last % count]->outline[2];
        if (length(to - from) < door_width || length(to - from) > 2 * door_width) return false;
        const Frame gap = frame_between(from, to);
        for (std::uint32_t room = 0; room < storey_.rooms.size(); ++room) {
            if (!try_entrance({{}, {0, length(to - from)}, {room, room}, {}}, gap)) continue;
            for (std::size_t i = first; i <= last; ++i) {
                const Wall& wall = *walls_[i % count];
                storey_.openings[i % count].push_back({wall.frame.extent_along(wall.outline), false});
            }
            return true;
        }
        return false;
    }

    const Shell& shell_;
    Random& random_;
    Storey storey_;
    std::vector<Polygon> stair_space_;
    std::vector<const Wall*> walls_;
};

} // namespace

Result<Storey> plan_storey(const Shell& shell, bool ground_floor, Random& random) {
    const char* cause = "";
    for (const double largest_room : {26.0, 26.0, 26.0, 34.0, 50.0, unlimited, unlimited}) {
        StoreyPlanner planner(shell, largest_room * (ground_floor ? 1.3 : 1), random);
        cause = "some part of the footprint is too narrow to walk through";
        if (!planner.connect_rooms()) continue;
        cause = "no outer wall has space for a door";
        if (ground_floor && !planner.add_entrance()) continue;
        planner.add_windows();
        return planner.finish();
    }
    return Error{cause};
}

} // namespace spall::plan
