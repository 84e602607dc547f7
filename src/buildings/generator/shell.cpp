// Lays out the outer walls, the bearing walls and the stairs.
#include "buildings/generator/plan.h"
#include "core/text.h"

#include <array>

namespace spall::plan {
namespace {

constexpr double section_length = 2.5;
constexpr double bearing_thickness = 0.2;
constexpr double longest_span = 6.2;
constexpr double column_width = 0.45;

Wall make_wall(Polygon outline, const Frame& frame, double thickness, Span run) {
    std::vector<Span> sections = divided(run, std::round(run.length() / section_length));
    // A mitre can reach past the end of the run.
    const Span whole = frame.extent_along(outline);
    sections.front().low = whole.low;
    sections.back().high = whole.high;
    return {std::move(outline), frame, thickness, std::move(sections)};
}

struct Chord {
    std::size_t edge = 0; ///< The one that it ends on.
    Vec3 end;
    double cost = unlimited;
};

Chord cast_chord(const Polygon& polygon, std::size_t start, Vec3 direction) {
    const Vec3 from = polygon[start];
    const Vec3 in = normalized(edge(polygon, start + polygon.size() - 1)), out = normalized(edge(polygon, start));
    if (turn(in, direction) < -1e-9 || turn(out, direction) < -1e-9) return {}; // It would leave the corner reflex.

    Chord chord;
    double reach = unlimited, far_sine = 0;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        const Frame side = edge_frame(polygon, i);
        const double closing = -dot(direction, side.across), gap = dot(from - side.origin, side.across);
        if (closing < 1e-9 || gap < tolerance || gap / closing > reach) continue;
        const Vec3 end = from + direction * (gap / closing);
        if (distance_to_segment(end, polygon[i], corner(polygon, i + 1)) > tolerance) continue;
        reach = gap / closing;
        far_sine = closing;
        chord = {i, end};
    }
    if (reach == unlimited) return {};

    // Prefer short chords that make square corners and pass no other corner narrowly.
    const auto sharpness = [](double cosine) { return cosine > 0 ? cosine * cosine : 0; };
    double awkwardness = sharpness(dot(direction, out)) + sharpness(-dot(direction, in)) + 1 - far_sine * far_sine;
    awkwardness += std::min(turn(in, direction), turn(out, direction)) > 1e-9 ? 0.1 : 0;
    for (const Vec3 point : polygon) {
        const double clearance = distance_to_segment(point, from, chord.end);
        if (clearance > tolerance) awkwardness += std::max(0.0, 1.5 - clearance);
    }
    chord.cost = (2 + reach) * (1 + 3 * awkwardness);
    return chord;
}

void cut_at_reflex_corners(const Polygon& polygon, Random& random, ConvexRegions& result) {
    const std::size_t count = polygon.size();
    Chord best;
    std::size_t start = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const Vec3 in = normalized(edge(polygon, i + count - 1)), out = normalized(edge(polygon, i));
        if (turn(in, out) > -1e-9) continue;
        for (const Vec3 direction : {in, -out, left_of(in), left_of(out), normalized(left_of(in + out))}) {
            Chord chord = cast_chord(polygon, i, direction);
            chord.cost *= random.uniform(1, 1.3);
            if (chord.cost >= best.cost) continue;
            best = chord;
            start = i;
        }
    }
    if (best.cost == unlimited) {
        if (area(polygon) > tolerance) result.regions.push_back(polygon);
        return;
    }
    Polygon right{best.end}, left{best.end};
    for (std::size_t i = start; i != (best.edge + 1) % count; i = (i + 1) % count) right.push_back(polygon[i]);
    for (std::size_t i = (best.edge + 1) % count; i != start; i = (i + 1) % count) left.push_back(polygon[i]);
    left.push_back(polygon[start]);
    // A wall on the side with the tighter corner lines up with the outer wall that the chord extends.
    const Vec3 along = normalized(best.end - polygon[start]);
    const bool wall_on_left =
        dot(along, normalized(edge(polygon, start))) < -dot(along, normalized(edge(polygon, start + count - 1)));
    result.chords.push_back(wall_on_left ? std::pair(polygon[start], best.end) : std::pair(best.end, polygon[start]));
    cut_at_reflex_corners(simplified(std::move(right)), random, result);
    cut_at_reflex_corners(simplified(std::move(left)), random, result);
}

void raise_wall_on_chord(Vec3 from, Vec3 to, Polygon& region, std::vector<Wall>& walls) {
    const Frame frame = frame_between(from, to);
    const Span run = frame.contact(region, 0);
    if (run.within({0, length(to - from)}).length() < 1.2 || frame.extent_across(region).high < 1.6) return;
    const HalfSpace beyond = through(frame.at(0, bearing_thickness), frame.across);
    Polygon outline = clip(region, beyond.flipped());
    // Beside a nearly straight corner, the wall would be a long wedge.
    if (frame.extent_along(outline).length() > run.length() + 1) return;
    walls.push_back(make_wall(std::move(outline), frame, bearing_thickness, run));
    region = clip(region, beyond);
}

/// Lines up with the room's longest edge, and has u along the room's longer side.
Frame long_axis(const Polygon& room) {
    std::size_t longest = 0;
    for (std::size_t i = 1; i < room.size(); ++i) {
        if (length(edge(room, i)) > length(edge(room, longest)) + tolerance) longest = i;
    }
    const Frame frame = edge_frame(room, longest);
    return frame.extent_across(room).length() > frame.extent_along(room).length() ? frame.turned() : frame;
}

void divide_into_bays(const Polygon& region, double span, Random& random, Shell& shell) {
    std::optional<Division> division;
    if (long_axis(region).extent_along(region).length() > span) {
        division = divide(region, {bearing_thickness, 2.2, {}, shell.window_zones}, random);
    }
    if (!division) {
        shell.bays.push_back(region);
        return;
    }
    shell.bearing_walls.push_back(std::move(division->wall));
    divide_into_bays(division->first, span, random, shell);
    divide_into_bays(division->second, span, random, shell);
}

void list_stair_sites(const Polygon& bay, Stairwell stairs, bool against_wall, std::vector<Stairwell>& sites) {
    const auto try_site = [&](const Frame& frame) {
        stairs.frame = frame;
        const auto inside = [&](Vec3 point) { return contains(bay, point, 0); };
        if (!std::ranges::all_of(stairs.with_approach(), inside)) return false;
        sites.push_back(stairs);
        return true;
    };
    for (std::size_t i = 0; i < bay.size(); ++i) {
        const Frame side = edge_frame(bay, i);
        if (!against_wall) {
            const Vec3 shift = side.along * (stairs.length - stairs.approach) + side.across * stairs.width;
            try_site({centroid(bay) - shift / 2, side.along, side.across});
            continue;
        }
        // As far into each of the edge's two corners as it will go.
        const double run = length(edge(bay, i));
        for (double back = stairs.length; back + stairs.approach <= run + tolerance; back += 0.25) {
            if (try_site({side.at(back, 0), -side.along, side.across})) break;
        }
        for (double back = stairs.length; back + stairs.approach <= run + tolerance; back += 0.25) {
            if (try_site({side.at(run - back, 0), side.along, side.across})) break;
        }
    }
}

std::optional<Stairwell> place_stairs(std::span<const Polygon> bays, int attempt, Random& random) {
    // Steep stairs are a last resort, after other bays have been tried.
    const std::array scales{1.0, 0.85, 0.7, 0.55};
    for (const double scale : std::span(scales).first(std::min<std::size_t>(4, 1 + attempt / 2))) {
        for (const bool against_wall : {true, false}) {
            if (!against_wall && attempt < 4) continue;
            std::vector<Stairwell> sites;
            const Stairwell size{{}, 2.9 * scale, std::max(1.3, 1.9 * scale), std::max(0.75, scale)};
            for (const Polygon& bay : bays) list_stair_sites(bay, size, against_wall, sites);
            if (sites.empty()) continue;
            if (attempt % 4 != 3) return sites[random.below(static_cast<std::uint32_t>(sites.size()))];
            // In a narrow building, stairs block the way unless they are at its very end.
            const Vec3 outwards = random.direction();
            return std::ranges::max(sites, {},
                                    [&](const Stairwell& site) { return dot(centroid(site.well()), outwards); });
        }
    }
    return std::nullopt;
}

void put_columns_in(Wall& wall) {
    const Span whole = wall.frame.extent_along(wall.outline);
    if (whole.length() < 4 * column_width) {
        wall.columns = {whole};
        wall.sections.clear();
        return;
    }
    wall.columns = {{whole.low, whole.low + column_width}};
    for (std::size_t i = 2; i < wall.sections.size(); i += 2)
        wall.columns.push_back(centred(wall.sections[i].low, column_width));
    wall.columns.push_back({whole.high - column_width, whole.high});
    for (std::size_t i = 0; i < wall.sections.size(); ++i)
        wall.sections[i] = wall.sections[i].within({wall.columns[i / 2].high, wall.columns[i / 2 + 1].low});
}

} // namespace

void place_columns(Shell& shell) {
    for (auto* walls : {&shell.outer_walls, &shell.bearing_walls}) std::ranges::for_each(*walls, put_columns_in);
}

ConvexRegions convex_regions(const Polygon& polygon, Random& random) {
    ConvexRegions result;
    cut_at_reflex_corners(polygon, random, result);
    return result;
}

std::optional<Division> divide(const Polygon& room, const DivisionRules& rules, Random& random) {
    const Frame axis = long_axis(room);
    const Span whole = axis.extent_along(room);
    const Span choice = whole.grown(-std::max(rules.narrowest_room, 0.3 * whole.length()));
    if (choice.length() < 0) return std::nullopt;

    std::optional<Division> division;
    for (int tries = 0; tries < 8; ++tries) {
        const Span strip = centred(random.uniform(choice.low, choice.high), rules.thickness);
        Polygon outline = axis.slice(room, strip);
        const Frame frame{axis.at(strip.low, 0), -axis.across, axis.along};
        const Span run = frame.contact(outline, 0).within(frame.contact(outline, rules.thickness));
        if (run.length() < 1.3 || overlaps_any(outline, rules.forbidden)) continue;
        const bool welcome = !overlaps_any(outline, rules.unwelcome);
        division = {make_wall(std::move(outline), frame, rules.thickness, run),
                    axis.slice(room, {whole.low - 1, strip.low}), axis.slice(room, {strip.high, whole.high + 1})};
        if (welcome) break;
    }
    return division;
}

Result<Shell> plan_shell(const Polygon& footprint, double wall_thickness, bool stairs, int attempt, Random& random) {
    const Polygon inside = inset(footprint, wall_thickness);
    if (inside.empty()) {
        return Error{concat("the footprint has an edge too short, or a part too narrow, for walls ", wall_thickness,
                            " m thick")};
    }
    Shell shell{.footprint = footprint};
    for (std::size_t i = 0; i < footprint.size(); ++i) {
        const Frame frame = edge_frame(footprint, i);
        const Wall& wall = shell.outer_walls.emplace_back(
            make_wall({footprint[i], corner(footprint, i + 1), corner(inside, i + 1), inside[i]}, frame, wall_thickness,
                      {0, length(edge(footprint, i))}));
        for (const Span section : wall.sections) {
            shell.window_zones.push_back(frame.rectangle(centred(section.middle(), 1.3), {0, wall_thickness + 0.1}));
        }
    }

    ConvexRegions cut = convex_regions(inside, random);
    for (const auto& [from, to] : cut.chords) {
        if (attempt >= 8 && random.below(8) < static_cast<std::uint32_t>(attempt - 7)) continue;
        for (Polygon& region : cut.regions) raise_wall_on_chord(from, to, region, shell.bearing_walls);
    }
    const double span = longest_span + 0.25 * std::max(0, attempt - 4);
    for (const Polygon& region : cut.regions) divide_into_bays(region, span, random, shell);

    if (stairs) shell.stairs = place_stairs(shell.bays, attempt, random);
    if (stairs && !shell.stairs) return Error{"no part of the footprint is large enough for stairs; use one storey"};
    return shell;
}

} // namespace spall::plan
