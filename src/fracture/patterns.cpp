// Where each pattern puts its cells.
#include "fracture/stages.h"

#include "core/algebra.h"
#include "core/elementary.h"
#include "fracture/box_grid.h"
#include "fracture/splinters.h"

namespace spall {
namespace {

constexpr double directional_stretch = 3.5;

struct Target {
    const Solid& solid;
    SolidSampler sampler;
    std::size_t cells;
    Vec3 impact, direction;
};

Vec3 in_solid(const Solid& solid, Vec3 point) { return (point - solid.origin) / solid.scale; }

/// Sets `to_cell_space` so that cells come out `stretch` times as long along `axis`.
CellLayout stretched(std::vector<Vec3> seeds, Vec3 axis, double stretch) {
    CellLayout layout{std::move(seeds), Mat3::identity() - outer(axis, axis) * (1 - 1 / stretch)};
    for (Vec3& seed : layout.seeds) seed = layout.in_cell_space(seed);
    return layout;
}

std::vector<Vec3> draw_pool(Target& target, std::size_t per_cell) {
    return target.sampler.draw(std::clamp<std::size_t>(per_cell * target.cells, 1000, 4'000'000));
}

/// Picks from a pool without replacement, each point with a chance in proportion to its `density`.
template <class Density> std::vector<Vec3> draw_weighted(Target& target, const Density& density) {
    const std::vector<Vec3> pool = draw_pool(target, 16);
    std::vector<std::pair<double, std::uint32_t>> waits;
    for (std::uint32_t i = 0; i < pool.size(); ++i) {
        waits.emplace_back(-portable::log(1 - target.sampler.random().uniform()) / density(pool[i]), i);
    }
    std::partial_sort(waits.begin(), waits.begin() + static_cast<std::ptrdiff_t>(target.cells), waits.end());
    return tabulated(target.cells, [&](std::size_t i) { return pool[waits[i].second]; });
}

CellLayout radial(Target& target) {
    const double core = 0.06 * target.solid.diagonal();
    return {draw_weighted(target, [&](Vec3 point) {
        const double distance = core + length(point - target.impact);
        return 1 / (distance * distance * distance);
    })};
}

CellLayout directional(Target& target) {
    const double core = 0.2 * target.solid.diagonal();
    const auto density = [&](Vec3 point) {
        return 1 / (core + length(cross(point - target.impact, target.direction)));
    };
    return stretched(draw_weighted(target, density), target.direction, directional_stretch);
}

/// Roughly how far apart the cells' centres are, whether the solid is a block or a sheet.
double cell_spacing(const Target& target) {
    const auto cells = static_cast<double>(target.cells);
    return std::max(portable::cbrt(target.sampler.volume() / cells), std::sqrt(target.sampler.area() / (6 * cells)));
}

/// Poisson-disc sampling by dart throwing. The least distance is lowered until there are enough seeds.
CellLayout poisson(Target& target) {
    const std::vector<Vec3> pool = draw_pool(target, 8);
    std::vector<Vec3> seeds;
    for (double distance = 1.15 * cell_spacing(target); seeds.size() < target.cells && distance > 1e-7;
         distance *= 0.94) {
        Numbering<Corners> boxes(target.cells);
        std::vector<std::uint32_t> newest_in_box, older;
        const auto place = [&](Vec3 point) {
            return (point - target.solid.bounds.low) / (2 * distance) + Vec3{1, 1, 1};
        };
        const auto file = [&](Vec3 seed) {
            const auto [box, is_new] = boxes.insert(grid_cell(place(seed)));
            if (is_new) newest_in_box.push_back(no_index);
            older.push_back(newest_in_box[box]);
            newest_in_box[box] = count_of(older) - 1;
        };
        const auto has_room = [&](Vec3 point) {
            const auto [x, y, z] = grid_cell(place(point) - Vec3{0.5, 0.5, 0.5});
            for (std::uint32_t step = 0; step < 8; ++step) {
                const std::uint32_t box = boxes.find({x + step % 2, y + step / 2 % 2, z + step / 4});
                for (std::uint32_t i = box == no_index ? no_index : newest_in_box[box]; i != no_index; i = older[i]) {
                    if (length_squared(seeds[i] - point) < square(distance)) return false;
                }
            }
            return true;
        };
        for (const Vec3 seed : seeds) file(seed);
        for (std::size_t i = 0; i < pool.size() && seeds.size() < target.cells; ++i) {
            if (!has_room(pool[i])) continue;
            seeds.push_back(pool[i]);
            file(pool[i]);
        }
    }
    return {seeds};
}

/// Seeds on spokes and rings about the hit, each halfway through the thickness where it lies.
std::vector<Vec3> web_seeds(Target& target, double radius, double wanted) {
    const int spokes = std::max(3, static_cast<int>(1.5 * std::sqrt(wanted)));
    const int rings = std::max(1, static_cast<int>(std::ceil(wanted / spokes)));
    const Vec3 right = perpendicular(target.direction), up = cross(target.direction, right);
    Random& random = target.sampler.random();
    const double first_angle = random.uniform(0, 2 * pi);
    std::vector<Vec3> seeds;
    for (int spoke = 0; spoke < spokes; ++spoke) {
        const double angle = first_angle + (spoke + random.uniform(-0.3, 0.3)) * 2 * pi / spokes;
        const Vec3 outward = right * portable::cos(angle) + up * portable::sin(angle);
        // Spokes branch as they go, so that the innermost shards are not needles.
        for (int ring = rings < 4 || spoke % 2 == 0 ? 0 : rings / 4; ring < rings; ++ring) {
            const double share = (ring + 0.5) / rings;
            const double wobble = 1 + random.uniform(-0.6, 0.6) / spokes;
            const Vec3 point = target.impact + outward * (radius * wobble * share * (0.25 + 0.75 * share));
            const auto spans = target.sampler.spans_along(point, target.direction);
            if (spans.empty()) continue;
            const SolidSampler::Span span = spans[random.below(count_of(spans))];
            seeds.push_back(point + target.direction * ((span.from + span.to) / 2));
        }
    }
    return seeds;
}

CellLayout shatter_web(Target& target) {
    const auto off_axis = [&](Vec3 point) { return length(cross(point - target.impact, target.direction)); };
    double radius = range_of(target.solid.points, off_axis).second;
    std::vector<Vec3> seeds;
    const auto cells = static_cast<double>(target.cells);
    for (double wanted = cells; seeds.size() < target.cells && wanted < 100 * cells;) {
        seeds = web_seeds(target, radius, wanted);
        wanted *= std::clamp(1.03 * cells / static_cast<double>(seeds.size() + 1), 1.05, 4.0);
    }
    while (seeds.size() > target.cells) {
        std::swap(seeds[target.sampler.random().below(count_of(seeds))], seeds.back());
        seeds.pop_back();
    }
    for (const Vec3 seed : target.sampler.draw(target.cells - seeds.size())) seeds.push_back(seed);
    return {seeds};
}

/// The grid of near-cubes in which the number of boxes that hold some of the solid is nearest to what was asked.
BoxGrid choose_grid(Target& target, const Bounds& bounds) {
    const std::vector<Vec3> pool = draw_pool(target, 16);
    const auto occupied = [&](const BoxGrid& grid) {
        Numbering<Corners> boxes(2 * target.cells);
        for (const Vec3 point : pool) boxes.insert(grid.box_of(point));
        return boxes.keys().size();
    };
    BoxGrid grid{bounds}, coarser = grid;
    std::size_t count = 1, coarser_count = 1;
    while (count < target.cells && largest(grid.counts) < 20'000) {
        coarser = grid;
        coarser_count = count;
        const double growth = portable::cbrt(static_cast<double>(target.cells) / static_cast<double>(count));
        const double longest_step = largest(grid.step()) / std::max(1.0, 0.8 * growth);
        do {
            const Vec3 step = grid.step();
            const int axis = step.x > 0.999 * largest(step) ? 0 : (step.y > 0.999 * largest(step) ? 1 : 2);
            grid.counts[axis] += 1;
        } while (largest(grid.step()) > 1.001 * longest_step);
        count = occupied(grid);
    }
    return count > target.cells && count - target.cells > target.cells - coarser_count ? coarser : grid;
}

CellLayout slice_grid(Target& target) {
    const BoxGrid grid = choose_grid(target, bounds_around(target.solid.points));
    return layout_of_boxes(grid, occupied_boxes(grid, target.solid, target.sampler).keys());
}

CellLayout single_slice(const Solid& solid, const SlicePlane& plane) {
    const Vec3 normal = normalized(plane.normal);
    const double offset = std::clamp(dot(normal, in_solid(solid, plane.point)), -4.0, 4.0);
    return {{-normal, normal}, Mat3::identity(), normal * offset};
}

} // namespace

Vec3 grain_of(const Solid& solid, const FractureDef& def) {
    if (def.grain != Vec3{} || def.pattern != Pattern::splinter) return normalized(def.grain);
    return Mat3::identity()[largest_axis(extent(solid.bounds))];
}

CellLayout lay_out_cells(const Solid& solid, const TriangleTree& tree, const FractureDef& def) {
    if (def.slice) return single_slice(solid, *def.slice);
    if (!def.seeds.empty()) {
        CellLayout layout;
        for (const Vec3 seed : def.seeds) layout.seeds.push_back(in_solid(solid, seed));
        return layout;
    }
    const Vec3 front{0, 0, solid.bounds.high.z};
    Target target{solid, SolidSampler(solid, tree, def.seed), static_cast<std::size_t>(def.pieces),
                  def.impact ? in_solid(solid, *def.impact) : tree.nearest(front)->point, normalized(def.direction)};
    switch (def.pattern) {
    case Pattern::radial: return radial(target);
    case Pattern::directional: return directional(target);
    case Pattern::shatter: return shatter_web(target);
    case Pattern::slice_grid: return slice_grid(target);
    case Pattern::poisson: return poisson(target);
    case Pattern::splinter: return stretched(target.sampler.draw(target.cells), grain_of(solid, def), splinter_stretch);
    default: break;
    }
    return {target.sampler.draw(target.cells)};
}

} // namespace spall
