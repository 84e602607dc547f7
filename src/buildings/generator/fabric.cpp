// Raises foundations, walls, slabs and stairs from a plan.
#include "buildings/generator/draft.h"

namespace spall::plan {
namespace {

constexpr double door_height = 2.05, sill_height = 0.9, window_height = 1.35;
constexpr double least_lintel = 0.3;
constexpr double deepest_beam = 0.5;
constexpr double widest_slab_section = 3.4;
constexpr std::size_t most_outline_corners = 16;

/// Makes the pieces of one section of a wall.
struct Mason {
    const Wall& wall;
    Polygon outline;
    Span height;
    BuildingPart& part;

    void lay(Span along, Span up) {
        const Polygon slice = wall.frame.slice(outline, along);
        if (!slice.empty()) part.pieces.push_back({prism(slice, up), part.material});
    }

    void fit(Span along, Span across, Span up, Finish finish) {
        const Polygon slice = intersection(wall.frame.rectangle(along, across), outline);
        if (!slice.empty()) part.pieces.push_back({prism(slice, up), finish, finish != glazing});
    }

    void frame(Span along, Span across, Span up, double bar) {
        fit({along.low, along.low + bar}, across, {up.low, up.high - bar}, trim);
        fit({along.high - bar, along.high}, across, {up.low, up.high - bar}, trim);
        fit(along, across, {up.high - bar, up.high}, trim);
    }

    void glaze(Span along, Span up) {
        const double depth = 0.4 * wall.thickness;
        const Span inner = along.grown(-0.06), across = centred(depth, 0.07);
        fit(along, centred(depth, 0.02), up, glazing);
        frame(along, across, {up.low + 0.06, up.high}, 0.06);
        fit(along, {0, wall.thickness}, {up.low, up.low + 0.06}, trim);
        fit(centred(along.middle(), 0.04), across, {up.low + 0.06, up.high - 0.06}, trim);
        fit(inner, across.grown(-0.005), centred(up.low + 0.68 * up.length(), 0.04), trim);
    }

    void build(Span section, std::vector<Opening> openings, double ceiling) {
        std::ranges::sort(openings, {}, [](const Opening& opening) { return opening.span.low; });
        double done = section.low;
        for (const Opening& opening : openings) {
            const Span along = opening.span.within(section);
            if (along.length() <= 0) continue;
            const double head = height.low + (opening.window ? sill_height + window_height : door_height);
            const Span up{height.low + (opening.window ? sill_height : 0), std::min(head, ceiling - least_lintel / 2)};
            lay({done, along.low}, height);
            lay(along, {up.high, height.high});
            if (opening.window) {
                lay(along, {height.low, up.low});
                glaze(along, up);
            } else if (opening.span.length() < section.length()) {
                frame(opening.span, {0, wall.thickness}, up, 0.03);
            }
            done = along.high;
        }
        lay({done, section.high}, height);
    }
};

void build_wall(const Wall& wall, const std::vector<Opening>& openings, const BuildingPart& pattern, const Plot& plot,
                double ceiling, Draft& draft) {
    for (const Span section : wall.sections) {
        BuildingPart part = pattern;
        Mason mason{wall, wall.frame.slice(wall.outline, section), plot.height, part};
        mason.build(section, openings, ceiling);
        draft.add(std::move(part), {mason.outline, plot.height, plot.duty});
    }
}

/// A wall that carries the floor above, or the columns and beams that do so around it.
void build_bearing_wall(const Wall& wall, const std::vector<Opening>& openings, const BuildingPart& pattern,
                        const StoreySite& site, const std::string& side, Draft& draft) {
    const Span height = site.height;
    if (wall.columns.empty())
        return build_wall(wall, openings, pattern, {{}, height}, height.high - slab_thickness, draft);
    const double soffit =
        height.high - std::clamp(height.length() - door_height - least_lintel / 2, slab_thickness, deepest_beam);
    const auto cast = [&](const char* member, Span along, Span up) {
        draft.add({.key = site.prefix + member + side, .material = slab, .facings = pattern.facings},
                  {wall.frame.slice(wall.outline, along), up});
    };
    for (const Span column : wall.columns) cast("/column/", column, height);
    for (std::size_t i = 1; i < wall.columns.size(); ++i)
        cast("/beam/", {wall.columns[i - 1].high, wall.columns[i].low}, {soffit, height.high});
    build_wall(wall, openings, pattern, {{}, {height.low, soffit}, Duty::infill}, soffit, draft);
}

/// Halves a slab for as long as each half still has a wall to hang from.
void build_slab_sections(const Polygon& outline, const Polygon& bay, const BuildingPart& pattern, Span height,
                         Draft& draft) {
    Frame frame = edge_frame(bay, 0);
    if (frame.extent_across(outline).length() > frame.extent_along(outline).length()) frame = frame.turned();
    const Span whole = frame.extent_along(outline);
    const bool intricate = outline.size() > most_outline_corners;
    if (whole.length() > widest_slab_section || intricate) {
        const HalfSpace half = through(frame.at(whole.middle(), 0), frame.along);
        const Polygon first = clip(outline, half), second = clip(outline, half.flipped());
        if (intricate || std::min(shared_length(first, bay), shared_length(second, bay)) > 0.5) {
            build_slab_sections(first, bay, pattern, height, draft);
            build_slab_sections(second, bay, pattern, height, draft);
            return;
        }
    }
    draft.add(pattern, {outline, height});
}

} // namespace

void build_foundations(const Shell& shell, Span height, Draft& draft) {
    BuildingPart footing{.key = "foundation/footing", .material = foundation, .anchor = true, .indestructible = true};
    for (const auto* walls : {&shell.outer_walls, &shell.bearing_walls}) {
        for (const Wall& wall : *walls) {
            for (const Span span : wall.spans()) draft.add(footing, {wall.frame.slice(wall.outline, span), height});
        }
    }
    footing.key = "foundation/floor";
    footing.facings = {{{0, 1, 0}, floorboards}};
    for (const Polygon& bay : shell.bays) build_slab_sections(bay, bay, footing, height, draft);
}

void build_walls(const Shell& shell, const Storey& storey, const StoreySite& site, Draft& draft) {
    const double ceiling = site.height.high - slab_thickness;
    auto openings = storey.openings.begin();
    for (const Wall& wall : shell.outer_walls) {
        const std::string side = compass_name(-wall.frame.across);
        const BuildingPart pattern{
            .key = site.prefix + "/wall/" + side, .material = masonry, .facings = {{wall.frame.across, plaster}}};
        build_bearing_wall(wall, *openings++, pattern, site, side, draft);
    }
    for (const Wall& wall : shell.bearing_walls) {
        const BuildingPart pattern{.key = site.prefix + "/wall/inner",
                                   .material = masonry,
                                   .facings = {{wall.frame.across, plaster}, {-wall.frame.across, wallpaper}}};
        build_bearing_wall(wall, *openings++, pattern, site, "inner", draft);
    }
    for (const Wall& wall : storey.partitions) {
        const BuildingPart pattern{
            .key = site.prefix + "/partition", .material = plaster, .facings = {{wall.frame.across, wallpaper}}};
        build_wall(wall, *openings++, pattern, {{}, {site.height.low, ceiling}, Duty::infill}, ceiling, draft);
    }
}

void build_stairs(const Stairwell& stairs, const StoreySite& site, Draft& draft) {
    const double run = stairs.length - stairs.width / 2, landing = site.height.middle();
    const std::vector<Span> treads = divided({0, run}, std::ceil(site.height.length() / 2 / 0.19));
    const double rise = site.height.length() / 2 / static_cast<double>(treads.size());
    BuildingPart part{.key = site.prefix + "/stairs", .material = slab, .facings = {{{0, 1, 0}, floorboards}}};

    // Each step has a sloping underside, so that the flight is one continuous waist.
    const auto add_step = [&](double near, double far, Span across, double top) {
        PartPiece& step = part.pieces.emplace_back(PartPiece{{}, slab});
        for (const double v : {across.low, across.high}) {
            for (const auto& [u, y] : {std::pair(near, top), std::pair(far, top), std::pair(far, top - slab_thickness),
                                       std::pair(near, top - slab_thickness - rise)}) {
                step.points.push_back(stairs.frame.at(u, v) + Vec3{0, std::max(y, site.height.low), 0});
            }
        }
    };
    for (std::size_t i = 0; i < treads.size(); ++i) {
        const double climbed = rise * static_cast<double>(i + 1);
        add_step(treads[i].low, treads[i].high, {0, stairs.width / 2 - 0.02}, site.height.low + climbed);
        add_step(run - treads[i].low, run - treads[i].high, {stairs.width / 2 + 0.02, stairs.width}, landing + climbed);
    }
    part.pieces.push_back({prism(stairs.frame.rectangle({run, stairs.length}, {0, stairs.width}),
                                 Span{landing - slab_thickness, landing}),
                           slab});
    draft.add(std::move(part), {stairs.well(), site.height, Duty::infill});
}

void build_slab(const Shell& shell, const Stairwell* stairs, const BuildingPart& pattern, double level, Draft& draft) {
    for (const Polygon& bay : shell.bays) {
        for (const Polygon& outline : stairs ? subtract(bay, sides(stairs->well())) : std::vector<Polygon>{bay}) {
            build_slab_sections(outline, bay, pattern, {level - slab_thickness, level}, draft);
        }
    }
}

} // namespace spall::plan
