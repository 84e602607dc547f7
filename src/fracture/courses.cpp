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
constexpr std::uint32_t usual_thin_run = 4;
/// Ratios to the number of pieces that was asked for.
constexpr double near_enough = 1.05, far_off = 1.25;

double miss_of(double excess) { return std::max(excess, 1 / excess); }

Corners stepped(Corners box, int axis, std::uint32_t by) {
    box[axis] += by;
    return box;
}

class Bricklayer {
public:
    /// `grain` is the axis along which planks run, if that is given.
    Bricklayer(const Numbering<Corners>& boxes, std::uint32_t boxes_along, bool bricks, std::optional<int> grain,
               int longest_side, std::uint32_t thin_run)
        : units_(boxes.keys().size(), no_index), along_(units_.size()), boxes_(boxes), boxes_along_(boxes_along),
          thin_run_(thin_run), bricks_(bricks) {
        lies_ = mapped(boxes.keys(), [&](const Corners& box) { return lie_of(box, grain, longest_side); });
    }

    /// For each box, its unit and how far along that it lies.
    struct Places {
        std::vector<std::uint32_t> units, along;
    };

    /// Each box that is `loose` is a unit by itself. A unit ends early before each of `joints`, which are sorted.
    Places lay(std::span<const Corners> loose, std::span<const Corners> joints) && {
        for (const Corners& box : loose) {
            if (const std::uint32_t index = boxes_.find(box); index != no_index && units_[index] == no_index)
                units_[index] = count_++;
        }
        auto order = boxes_.keys();
        std::ranges::sort(order);
        for (const Corners& box : order) {
            if (units_[boxes_.find(box)] == no_index) lay_from(box, joints);
        }
        return {std::move(units_), std::move(along_)};
    }

private:
    struct Lie {
        int along = 0, across = 2;
        bool thin = false;
    };

    /// The boxes in a row through this one, counted to one past `thin_run_`.
    std::uint32_t run_through(const Corners& box, int axis) const {
        std::uint32_t run = 1;
        for (const std::uint32_t step : {1U, ~0U}) {
            for (std::uint32_t by = step; run <= thin_run_ && boxes_.find(stepped(box, axis, by)) != no_index;
                 by += step)
                ++run;
        }
        return run;
    }

    Lie lie_of(const Corners& box, std::optional<int> grain, int longest_side) const {
        const std::array runs{run_through(box, 0), run_through(box, 1), run_through(box, 2)};
        // Where two walls meet, the courses take turns, which ties the corner.
        const int at_corner = bricks_ && runs[0] > thin_run_ ? int(box[1] % 2) * 2 : longest_side;
        Lie lie{grain.value_or(runs[0] == runs[2] ? at_corner : (runs[0] > runs[2] ? 0 : 2))};
        const int level = lie.along == 0 ? 2 : 0, other = 3 - lie.along - level;
        lie.across = bricks_ || runs[level] <= runs[other] ? level : other;
        lie.thin = runs[lie.across] <= thin_run_;
        return lie;
    }

    /// Takes a whole box of boxes, so that the unit is convex.
    void lay_from(const Corners& first, std::span<const Corners> joints) {
        const Lie lie = lies_[boxes_.find(first)];
        const auto is_free = [&](const Corners& box) {
            const std::uint32_t index = boxes_.find(box);
            return index != no_index && units_[index] == no_index && lies_[index].along == lie.along;
        };
        // A unit that starts in a corner is as thick as the wall that it runs into.
        Corners wall = first;
        const auto is_thin = [&](const Corners& box) { return is_free(box) && lies_[boxes_.find(box)].thin; };
        for (std::uint32_t ahead = 0; ahead < thin_run_ && !is_thin(wall); ++ahead) ++wall[lie.along];
        const int across = is_thin(wall) ? lies_[boxes_.find(wall)].across : lie.across;
        std::vector<Corners> row{first};
        for (std::uint32_t by = 1;
             is_thin(wall) && is_free(stepped(wall, across, by)) && is_free(stepped(first, across, by)); ++by)
            row.push_back(stepped(first, across, by));
        const std::uint32_t stagger = first[3 - lie.along - across] * std::max(1U, boxes_along_ * 5 / 12);
        const auto fits = [&](const Corners& box) {
            return boxes_.find(box) == no_index || (is_free(box) && !std::ranges::binary_search(joints, box));
        };
        do {
            for (Corners& box : row) {
                if (const std::uint32_t index = boxes_.find(box); index != no_index) {
                    units_[index] = count_;
                    along_[index] = box[lie.along];
                }
                ++box[lie.along];
            }
        } while ((row[0][lie.along] + stagger) % boxes_along_ != 0 && std::ranges::all_of(row, fits) &&
                 std::ranges::any_of(row, is_free));
        ++count_;
    }

    std::vector<std::uint32_t> units_, along_;
    const Numbering<Corners>& boxes_;
    std::uint32_t boxes_along_, thin_run_;
    std::uint32_t count_ = 0;
    bool bricks_;
    std::vector<Lie> lies_;
};

/// The boxes from whose cells further seeds take something: those with a corner nearer to one than to their middle.
std::vector<Corners> boxes_cut_by(const BoxGrid& grid, std::span<const Vec3> seeds) {
    const Vec3 step = grid.step();
    std::vector<Corners> boxes;
    for (const Vec3 seed : seeds) {
        const Vec3 place = scaled(seed - grid.bounds.low, {1 / step.x, 1 / step.y, 1 / step.z});
        for (int i = 0; i < 27; ++i) {
            const std::array<int, 3> shift{i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1};
            const Corners box = grid_cell(place + Vec3{double(shift[0]), double(shift[1]), double(shift[2])});
            const Vec3 from_middle = place - Vec3{box[0] + 0.5, box[1] + 0.5, box[2] + 0.5};
            if (length_squared(absolute(from_middle) - Vec3{0.5, 0.5, 0.5}) < 0.75) boxes.push_back(box);
        }
    }
    return boxes;
}

UnitSize unit_of(const FractureDef& def) {
    if (def.pattern == Pattern::planks) return def.unit.value_or(usual_plank);
    return def.unit.value_or(def.fill == Fill::building ? usual_block : UnitSize{});
}

/// Finds the grid on which units are laid.
class Coursing {
public:
    Coursing(const Solid& solid, const TriangleTree& tree, const FractureDef& def)
        : solid_(solid), def_(def), sampler_(solid, tree, def.seed), bounds_(bounds_around(solid.points)),
          bricks_(def.pattern == Pattern::bricks), aspect_(unit_of(def).length / unit_of(def).height),
          boxes_along_(static_cast<std::uint32_t>(bricks_ ? 2 : std::clamp(std::round(aspect_), 1.0, 64.0))),
          box_shape_{aspect_ / boxes_along_, 1, aspect_ / boxes_along_},
          least_height_(std::max(portable::cbrt(sampler_.volume() / (most_boxes * square(box_shape_.x))),
                                 std::sqrt(sampler_.area() / (2 * most_boxes * box_shape_.x * smallest(box_shape_))))) {
    }

    Result<CellLayout> by_unit(double height, std::span<const Vec3> detail) {
        if (height / solid_.scale < least_height_) {
            return Error{concat("the unit is too small for this model: its height must be at least ",
                                least_height_ * solid_.scale)};
        }
        return lay(counts_for(height / solid_.scale), usual_thin_run, detail).layout;
    }

    /// The number of units jumps where a wall becomes too thick for one, and with each course of a coarse grid. So
    /// if no size will do, walls are split sooner, then the units' proportions give, and at last some are halved.
    CellLayout by_count(std::span<const Vec3> detail) {
        pool_ = sampler_.draw(std::clamp(16 * def_.pieces, 1000, 4'000'000));
        for (const std::uint32_t thin_run : {usual_thin_run, usual_thin_run / 2}) {
            if (best_.miss > far_off) search_heights(thin_run);
        }
        for (double before = unlimited; best_.miss > near_enough && best_.miss < before;) {
            before = best_.miss;
            stretch(best_.counts, best_.thin_run, best_.excess);
        }
        if (best_.miss > near_enough) halve_units();
        return lay(best_.counts, best_.thin_run, detail, best_.joints).layout;
    }

private:
    struct Trial {
        Vec3 counts;
        std::uint32_t thin_run = 0;
        double excess = 0, miss = unlimited;
        std::vector<Corners> joints;
    };
    struct Laid {
        Numbering<Corners> boxes;
        CellLayout layout;
        std::vector<std::uint32_t> along;
    };

    Vec3 counts_for(double height) const {
        Vec3 counts;
        for (int axis = 0; axis < 3; ++axis)
            counts[axis] = std::clamp(std::round(extent(bounds_)[axis] / (height * box_shape_[axis])), 1.0, 20'000.0);
        return counts;
    }

    Laid lay(Vec3 counts, std::uint32_t thin_run, std::span<const Vec3> detail = {},
             std::span<const Corners> joints = {}) {
        const BoxGrid grid{bounds_, counts};
        Numbering<Corners> boxes = occupied_boxes(grid, solid_, sampler_);
        const auto grain =
            bricks_ || def_.grain == Vec3{} ? std::nullopt : std::optional(largest_axis(absolute(def_.grain)));
        const int longest_side = extent(bounds_).x >= extent(bounds_).z ? 0 : 2;
        CellLayout layout = layout_of_boxes(grid, boxes.keys());
        auto [units, along] = Bricklayer(boxes, boxes_along_, bricks_, grain, longest_side, thin_run)
                                  .lay(boxes_cut_by(grid, detail), joints);
        layout.units = std::move(units);
        const std::uint32_t laid = std::ranges::max(layout.units) + 1;
        for (std::uint32_t i = 0; i < detail.size(); ++i) layout.units.push_back(laid + i);
        return {std::move(boxes), std::move(layout), std::move(along)};
    }

    double pieces_of(const CellLayout& layout) const {
        return double(find_pieces(cut_solid(solid_, layout)).pieces.size());
    }

    /// Keeps the grid if it is the best yet. Returns its pieces over those that were asked for.
    double try_grid(Vec3 counts, std::uint32_t thin_run) {
        const BoxGrid grid{bounds_, counts};
        const auto [boxes, layout, along] = lay(counts, thin_run);
        // Some units only lie beside the solid.
        std::vector<std::uint32_t> used;
        for (const Vec3 point : pool_) {
            if (const std::uint32_t box = boxes.find(grid.box_of(point)); box != no_index)
                used.push_back(layout.units[box]);
        }
        sort_unique(used);
        const double sampled = std::max(1.0, double(used.size()));
        const auto miss = [&] { return miss_of(sampled * pieces_per_unit_ / def_.pieces); };
        // Samples miss slivers, and units that fall in two, so a promising layout is cut to count them.
        if (miss() < std::min(best_.miss, 2.0)) pieces_per_unit_ = pieces_of(layout) / sampled;
        const double excess = sampled * pieces_per_unit_ / def_.pieces;
        if (miss() < best_.miss) best_ = {counts, thin_run, excess, miss()};
        if (excess < 1 && miss() < too_few_.miss) too_few_ = {counts, thin_run, excess, miss()};
        return excess;
    }

    /// The count goes as the height to a power between -2, in a wall, and -3. Bisection takes over at a jump.
    void search_heights(std::uint32_t thin_run) {
        double height = std::max(least_height_, std::sqrt(sampler_.area() / (2 * aspect_ * def_.pieces)));
        double too_low = 0, too_high = unlimited;
        for (int trial = 0; trial < 8 && best_.miss > near_enough && too_high > least_height_; ++trial) {
            const double excess = try_grid(counts_for(height), thin_run);
            (excess > 1 ? too_low : too_high) = height;
            height = std::max(least_height_, height * portable::pow(excess, 0.4));
            if (height <= too_low || height >= too_high) height = std::sqrt(too_low * too_high);
        }
    }

    /// Tries other numbers of boxes along one axis at a time.
    void stretch(Vec3 counts, std::uint32_t thin_run, double excess) {
        for (const int axis : {1, 0, 2}) {
            Vec3 other = counts;
            const double wanted = std::round(counts[axis] / std::clamp(excess, 2.0 / 3, 1.5));
            other[axis] = excess > 1 ? std::min(wanted, counts[axis] - 1) : std::max(wanted, counts[axis] + 1);
            const bool is_too_fine = excess < 1 && other[axis] > counts_for(least_height_)[axis];
            if (other[axis] >= 1 && !is_too_fine && best_.miss > near_enough) try_grid(other, thin_run);
        }
    }

    /// Brings a layout that has too few pieces up to the number. Halving one unit may give several, or none.
    void halve_units() {
        for (Vec3 counts = best_.counts; too_few_.miss == unlimited && largest(counts) > 1;) {
            counts[largest_axis(counts)] = std::floor(0.8 * largest(counts));
            try_grid(counts, best_.thin_run);
        }
        Trial trial = too_few_;
        for (int round = 0; round < 5 && trial.miss < unlimited && best_.miss > near_enough; ++round) {
            const Laid laid = lay(trial.counts, trial.thin_run, {}, trial.joints);
            const double pieces = pieces_of(laid.layout);
            trial.miss = miss_of(pieces / def_.pieces);
            if (trial.miss < best_.miss) best_ = trial;
            const std::vector<Corners> more = middles_of_units(laid, {bounds_, trial.counts});
            if (pieces >= def_.pieces || more.empty()) return;
            // Half of what is lacking at first, so as not to overshoot.
            const auto wanted = std::size_t(std::ceil((def_.pieces - pieces) * (round == 0 ? 0.5 : 1)));
            trial.joints.insert(trial.joints.end(), more.begin(),
                                more.begin() + std::ptrdiff_t(std::min(wanted, more.size())));
            std::ranges::sort(trial.joints);
        }
    }

    /// Where each unit can be halved. Those whose smaller half holds the most samples come first.
    std::vector<Corners> middles_of_units(const Laid& laid, const BoxGrid& grid) const {
        std::vector<Corners> samples;
        for (const Vec3 point : pool_) {
            if (const std::uint32_t box = laid.boxes.find(grid.box_of(point)); box != no_index)
                samples.push_back({laid.layout.units[box], laid.along[box], box});
        }
        std::ranges::sort(samples);
        std::vector<Corners> halves;
        for (std::uint32_t first = 0, end = 0; first < samples.size(); first = end) {
            while (end < samples.size() && samples[end][0] == samples[first][0]) ++end;
            Corners best{};
            for (std::uint32_t i = first + 1; i < end; ++i) {
                if (samples[i][1] != samples[i - 1][1])
                    best = std::max(best, {std::min(i - first, end - i), samples[i][2], 0});
            }
            if (best[0] > 0) halves.push_back(best);
        }
        std::ranges::sort(halves);
        std::ranges::reverse(halves);
        return mapped(halves, [&](const Corners& half) { return laid.boxes.keys()[half[1]]; });
    }

    const Solid& solid_;
    const FractureDef& def_;
    SolidSampler sampler_;
    Bounds bounds_;
    bool bricks_;
    double aspect_;
    std::uint32_t boxes_along_;
    Vec3 box_shape_;
    double least_height_;
    std::vector<Vec3> pool_;
    double pieces_per_unit_ = 1;
    Trial best_, too_few_;
};

} // namespace

Result<CellLayout> lay_courses(const Solid& solid, const TriangleTree& tree, const FractureDef& def,
                               std::span<const Vec3> detail) {
    Coursing coursing(solid, tree, def);
    return def.unit ? coursing.by_unit(def.unit->height, detail) : coursing.by_count(detail);
}

} // namespace spall
