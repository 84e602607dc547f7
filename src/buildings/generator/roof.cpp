// Flat and pitched roofs over any simple footprint.
#include "buildings/generator/draft.h"

namespace spall::plan {
namespace {

constexpr double parapet_height = 0.6;
constexpr double eaves = 0.35, deck_depth = 0.18, steepest_pitch = 0.75, tallest_roof = 5.5;
constexpr double section_width = 2.8, section_depth = 2.3;

/// The part of a roof that rises from one edge.
struct Slope {
    Frame frame;
    std::vector<Polygon> parts;
};

/// Where an edge's slope can lie: straight in from the edge, and out to the valley at a reflex corner.
std::vector<HalfSpace> reach_of_edge(const Polygon& outline, std::size_t index) {
    const Frame frame = edge_frame(outline, index);
    const Vec3 before = edge_frame(outline, index + outline.size() - 1).along,
               after = edge_frame(outline, index + 1).along;
    return {through(frame.origin, frame.across),
            through(frame.origin, turn(before, frame.along) < 0 ? normalized(before + frame.along) : frame.along),
            through(corner(outline, index + 1),
                    turn(frame.along, after) < 0 ? -normalized(after + frame.along) : -frame.along)};
}

/// Where the slope of `low` is beneath that of `high`. The two must not be parallel.
HalfSpace beneath(const Frame& low, const Frame& high) {
    const Vec3 normal = high.across - low.across;
    return {-normalized(normal), (dot(low.across, low.origin) - dot(high.across, high.origin)) / length(normal)};
}

/// A hipped roof is the lowest of its edges' slopes, each within its reach.
std::vector<Slope> hipped_slopes(const Polygon& outline, Random& random) {
    const std::vector<Polygon> regions = convex_regions(outline, random).regions;
    std::vector<Slope> slopes;
    for (std::size_t i = 0; i < outline.size(); ++i) {
        Slope& slope = slopes.emplace_back(Slope{edge_frame(outline, i), {}});
        for (const Polygon& region : regions) {
            if (Polygon part = clip(region, reach_of_edge(outline, i)); !part.empty()) slope.parts.push_back(part);
        }
        for (std::size_t j = 0; j < outline.size(); ++j) {
            const Frame rival = edge_frame(outline, j);
            std::vector<HalfSpace> lost = reach_of_edge(outline, j);
            if (length(rival.across - slope.frame.across) > tolerance) {
                lost.push_back(beneath(rival, slope.frame));
            } else if (const double lead = dot(rival.origin - slope.frame.origin, rival.across);
                       lead < (j < i ? -tolerance : tolerance)) {
                continue;
            }
            std::vector<Polygon> kept;
            for (const Polygon& part : slope.parts) std::ranges::move(subtract(part, lost), std::back_inserter(kept));
            merge_convex(kept);
            slope.parts = std::move(kept);
        }
    }
    return slopes;
}

/// Hands each triangular hip between two square corners to its neighbours, which leaves a gable there.
void open_gables(const Polygon& outline, std::vector<Slope>& slopes) {
    const std::size_t count = outline.size();
    for (std::size_t i = 0; i < count; ++i) {
        Slope &before = slopes[(i + count - 1) % count], &after = slopes[(i + 1) % count];
        const double covered = sum_of(slopes[i].parts, area);
        if (before.parts.empty() || after.parts.empty() || turn(before.frame.along, slopes[i].frame.along) < 0.9995 ||
            turn(slopes[i].frame.along, after.frame.along) < 0.9995 ||
            std::abs(4 * covered / length_squared(edge(outline, i)) - 1) > 0.04) {
            continue;
        }
        // In a nearly square roof all four sides pass that test, and the gables belong on the shorter two.
        if (count == 4 && length(edge(outline, i)) > length(edge(outline, i + 1)) + tolerance) continue;
        const HalfSpace near = beneath(before.frame, after.frame);
        for (const Polygon& part : slopes[i].parts) {
            if (Polygon half = clip(part, near); !half.empty()) before.parts.push_back(half);
            if (Polygon half = clip(part, near.flipped()); !half.empty()) after.parts.push_back(half);
        }
        slopes[i].parts.clear();
        merge_convex(before.parts);
        merge_convex(after.parts);
    }
}

std::vector<Polygon> sections_of(const Slope& slope) {
    Polygon all;
    for (const Polygon& part : slope.parts) all.insert(all.end(), part.begin(), part.end());
    if (all.empty()) return {};
    const Span along = slope.frame.extent_along(all), up = slope.frame.extent_across(all);
    std::vector<Polygon> sections;
    for (const Span row : divided(up, std::ceil(up.length() / section_depth))) {
        for (const Span column : divided(along, std::ceil(along.length() / section_width))) {
            std::vector<Polygon> parts;
            for (const Polygon& part : slope.parts) {
                Polygon cut = slope.frame.turned().slice(slope.frame.slice(part, column), row);
                if (area(cut) > 1e-3) parts.push_back(std::move(cut));
            }
            merge_convex(parts);
            std::ranges::move(parts, std::back_inserter(sections));
        }
    }
    return sections;
}

class Roofer {
public:
    Roofer(const Shell& shell, double level, Draft& draft)
        : shell_(shell), level_(level), draft_(draft), inside_(inset(shell.footprint, shell.outer_walls[0].thickness)) {
    }

    void build_slope(const Slope& slope, double pitch) {
        const Level underside{level_ + 0.02 - pitch * dot(slope.frame.across, slope.frame.origin),
                              slope.frame.across * pitch};
        const Level top{underside.base + deck_depth, underside.slope};
        const BuildingPart pattern{.key = "roof/" + compass_name(-slope.frame.across),
                                   .material = roof_deck,
                                   .facings = {{normalized(Vec3{0, 1, 0} - top.slope), roof_tiles}}};
        for (const Polygon& outline : sections_of(slope)) {
            // All sections get one nominal height, so that they tie to each other wherever they meet.
            const auto section =
                draft_.add(pattern, {outline, {level_ + 1, level_ + 2}, Duty::infill}, prism(outline, underside, top));
            if (!section) continue;
            if (!raise_walls_to(*section, outline, underside)) prop(*section, outline, underside);
            const Vec3 middle = centroid(outline);
            if (top.at(middle) > chimney_.height && contains(outline, middle, 0.45) && over_floor(middle, 0.45)) {
                chimney_ = {*section, {middle, slope.frame.along, slope.frame.across}, top, top.at(middle)};
            }
        }
    }

    void build_chimney() {
        if (chimney_.height == -unlimited) return;
        const Polygon outline = chimney_.frame.rectangle(centred(0, 0.68), centred(0, 0.5));
        const double top = chimney_.height + 1.3;
        const auto chimney =
            draft_.add({.key = "roof/chimney", .material = masonry}, {outline, {chimney_.height, top}, Duty::standing},
                       prism(outline, chimney_.roof, {top}));
        if (chimney) draft_.rest(*chimney, chimney_.section);
    }

private:
    bool over_floor(Vec3 point, double clearance) const {
        bool inside = false;
        for (std::size_t i = 0; i < inside_.size(); ++i) {
            const Vec3 from = inside_[i], to = corner(inside_, i + 1);
            if (distance_to_segment(point, from, to) < clearance) return false;
            if ((from.z > point.z) != (to.z > point.z) && (turn(to - from, point - from) > 0) == (to.z > from.z))
                inside = !inside;
        }
        return inside;
    }

    bool support(std::uint32_t section, BuildingPart part, const Polygon& outline, const Level& underside) {
        const auto added = draft_.add(std::move(part), {outline, {level_, level_ + 0.01}, Duty::standing},
                                      prism(outline, {level_}, underside));
        if (added) draft_.rest(section, *added);
        return added.has_value();
    }

    bool raise_walls_to(std::uint32_t section, const Polygon& outline, const Level& underside) {
        bool raised = false;
        for (const Wall& wall : shell_.outer_walls) {
            const Polygon under = intersection(wall.outline, outline);
            if (area(under) < 2e-3) continue;
            raised |= support(section, {.key = "roof/wall/" + compass_name(-wall.frame.across), .material = masonry},
                              under, underside);
        }
        return raised;
    }

    void prop(std::uint32_t section, const Polygon& outline, const Level& underside) {
        const Vec3 middle = centroid(outline);
        if (!contains(outline, middle, 0.12) || !over_floor(middle, 0.12)) return;
        const Frame frame = frame_between(middle, middle + underside.slope);
        support(section, {.key = "roof/post", .material = roof_deck},
                frame.rectangle(centred(0, 0.16), centred(0, 0.16)), underside);
    }

    struct ChimneySite {
        std::uint32_t section = 0;
        Frame frame;
        Level roof;
        double height = -unlimited;
    };

    const Shell& shell_;
    double level_;
    Draft& draft_;
    Polygon inside_;
    ChimneySite chimney_;
};

void build_parapet(const Shell& shell, double level, Draft& draft) {
    const Span height{level, level + parapet_height};
    for (const Wall& wall : shell.outer_walls) {
        for (const Span section : wall.spans()) {
            const Polygon outline = wall.frame.slice(wall.outline, section);
            draft.add({.key = "roof/parapet/" + compass_name(-wall.frame.across),
                       .material = masonry,
                       .pieces = {{prism(outline, Span{height.low, height.high - 0.1}), masonry},
                                  {prism(outline, Span{height.high - 0.1, height.high}), foundation}}},
                      {outline, height, Duty::standing});
        }
    }
}

} // namespace

void build_roof(const Shell& shell, RoofType type, double level, Random& random, Draft& draft) {
    if (type == RoofType::flat) {
        build_parapet(shell, level, draft);
        return;
    }
    Polygon outline = inset(shell.footprint, -eaves);
    if (outline.empty()) outline = shell.footprint;
    std::vector<Slope> slopes = hipped_slopes(outline, random);
    if (type == RoofType::pitched) open_gables(outline, slopes);

    double deepest = 0;
    for (const Slope& slope : slopes) {
        for (const Polygon& part : slope.parts) deepest = std::max(deepest, slope.frame.extent_across(part).high);
    }
    Roofer roofer(shell, level, draft);
    for (const Slope& slope : slopes) roofer.build_slope(slope, std::min(steepest_pitch, tallest_roof / deepest));
    roofer.build_chimney();
}

} // namespace spall::plan
