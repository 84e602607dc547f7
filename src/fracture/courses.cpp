// Bricks and planks. Staggered joints are no Voronoi diagram, so each unit is a row of a finer grid's boxes.
#include "fracture/stages.h"

#include "core/elementary.h"
#include "core/text.h"
#include "fracture/box_grid.h"

namespace spall {
namespace {

constexpr double most_boxes = 1e6;
constexpr UnitSize usual_plank{1.8, 0.15};
/// A building's units are each many bricks, which in a brick's proportions would fall like beams.
constexpr UnitSize usual_block{0.45, 0.225};
/// A wall of no more boxes than this is one unit thick, so that the grid does not split it into leaves and slivers.
constexpr std::uint32_t thin_run = 4;

Corners stepped(Corners box, int axis, std::uint32_t by) {
    box[axis] += by;
    return box;
}

class Bricklayer {
public:
    /// `grain` is the axis along which planks run, if that is given.
    Bricklayer(const Numbering<Corners>& boxes, std::uint32_t boxes_along, bool bricks, std::optional<int> grain,
               int longest_side)
        : units(boxes.keys().size(), no_index), boxes_(boxes), boxes_along_(boxes_along), bricks_(bricks) {
        lies_ = mapped(boxes.keys(), [&](const Corners& box) { return lie_of(box, grain, longest_side); });
        auto order = boxes.keys();
        std::ranges::sort(order);
        for (const Corners& box : order) {
            if (units[boxes.find(box)] == no_index) lay_from(box);
        }
    }

    std::vector<std::uint32_t> units; ///< For each box.

private:
    struct Lie {
        int along = 0, across = 2;
        bool thin = false;
    };

    /// The boxes in a row through this one, counted to one past `thin_run`.
    std::uint32_t run_through(const Corners& box, int axis) const {
        std::uint32_t run = 1;
        for (const std::uint32_t step : {1U, ~0U}) {
            for (std::uint32_t by = step; run <= thin_run && boxes_.find(stepped(box, axis, by)) != no_index;
                 by += step)
                ++run;
        }
        return run;
    }

    Lie lie_of(const Corners& box, std::optional<int> grain, int longest_side) const {
        const std::array runs{run_through(box, 0), run_through(box, 1), run_through(box, 2)};
        // Where two walls meet, the courses take turns, which ties the corner.
        const int at_corner = bricks_ && runs[0] > thin_run ? int(box[1] % 2) * 2 : longest_side;
        Lie lie{grain.value_or(runs[0] == runs[2] ? at_corner : (runs[0] > runs[2] ? 0 : 2))};
        const int level = lie.along == 0 ? 2 : 0, other = 3 - lie.along - level;
        lie.across = bricks_ || runs[level] <= runs[other] ? level : other;
        lie.thin = runs[lie.across] <= thin_run;
        return lie;
    }

    /// Takes a whole box of boxes, so that the unit is convex.
    void lay_from(const Corners& first) {
        const Lie lie = lies_[boxes_.find(first)];
        const auto is_free = [&](const Corners& box) {
            const std::uint32_t index = boxes_.find(box);
            return index != no_index && units[index] == no_index && lies_[index].along == lie.along;
        };
        // A unit that starts in a corner is as thick as the wall that it runs into.
        Corners wall = first;
        const auto is_thin = [&](const Corners& box) { return is_free(box) && lies_[boxes_.find(box)].thin; };
        for (std::uint32_t ahead = 0; ahead < thin_run && !is_thin(wall); ++ahead) ++wall[lie.along];
        const int across = is_thin(wall) ? lies_[boxes_.find(wall)].across : lie.across;
        std::vector<Corners> row{first};
        for (std::uint32_t by = 1;
             is_thin(wall) && is_free(stepped(wall, across, by)) && is_free(stepped(first, across, by)); ++by)
            row.push_back(stepped(first, across, by));
        const std::uint32_t stagger = first[3 - lie.along - across] * std::max(1U, boxes_along_ * 5 / 12);
        const auto fits = [&](const Corners& box) { return boxes_.find(box) == no_index || is_free(box); };
        do {
            for (Corners& box : row) {
                if (const std::uint32_t index = boxes_.find(box); index != no_index) units[index] = count_;
                ++box[lie.along];
            }
        } while ((row[0][lie.along] + stagger) % boxes_along_ != 0 && std::ranges::all_of(row, fits) &&
                 std::ranges::any_of(row, is_free));
        ++count_;
    }

    const Numbering<Corners>& boxes_;
    std::uint32_t boxes_along_;
    std::uint32_t count_ = 0;
    bool bricks_;
    std::vector<Lie> lies_;
};

} // namespace

Result<CellLayout> lay_courses(const Solid& solid, const TriangleTree& tree, const FractureDef& def) {
    SolidSampler sampler(solid, tree, def.seed);
    const bool bricks = def.pattern == Pattern::bricks;
    const UnitSize usual_brick = def.fill == Fill::building ? usual_block : UnitSize{};
    const UnitSize unit = def.unit.value_or(bricks ? usual_brick : usual_plank);
    const double aspect = unit.length / unit.height;
    const auto boxes_along = static_cast<std::uint32_t>(bricks ? 2 : std::clamp(std::round(aspect), 1.0, 64.0));
    const Vec3 box_shape{aspect / boxes_along, 1, aspect / boxes_along};
    const double least_height =
        std::max(portable::cbrt(sampler.volume() / (most_boxes * square(box_shape.x))),
                 std::sqrt(sampler.area() / (2 * most_boxes * box_shape.x * smallest(box_shape))));
    if (def.unit && unit.height / solid.scale < least_height)
        return Error{
            concat("the unit is too small for this model: its height must be at least ", least_height * solid.scale)};

    const Bounds bounds = bounds_around(solid.points);
    const auto grain = bricks || def.grain == Vec3{} ? std::nullopt : std::optional(largest_axis(absolute(def.grain)));
    double height = def.unit ? unit.height / solid.scale : std::sqrt(sampler.area() / (2 * aspect * def.pieces));
    const std::vector<Vec3> pool = sampler.draw(def.unit ? 0 : std::clamp(16 * def.pieces, 1000, 4'000'000));
    CellLayout best;
    double least_miss = unlimited;
    for (int trial = 0; trial < (def.unit ? 1 : 5) && least_miss > 1.05; ++trial) {
        height = std::max(height, least_height);
        BoxGrid grid{bounds};
        for (int axis = 0; axis < 3; ++axis)
            grid.counts[axis] =
                std::clamp(std::round(extent(bounds)[axis] / (height * box_shape[axis])), 1.0, 20'000.0);
        const Numbering<Corners> boxes = occupied_boxes(grid, solid, sampler);
        Bricklayer layer(boxes, boxes_along, bricks, grain, extent(bounds).x >= extent(bounds).z ? 0 : 2);
        // Some units only lie beside the solid.
        std::vector<std::uint32_t> used;
        for (const Vec3 point : pool) {
            if (const std::uint32_t box = boxes.find(grid.box_of(point)); box != no_index)
                used.push_back(layer.units[box]);
        }
        sort_unique(used);
        const double excess = std::max(1.0, double(used.size())) / def.pieces;
        height *= portable::pow(excess, 0.4);
        if (std::max(excess, 1 / excess) >= least_miss) continue;
        least_miss = std::max(excess, 1 / excess);
        best = layout_of_boxes(grid, boxes.keys());
        best.units = std::move(layer.units);
    }
    return best;
}

} // namespace spall
