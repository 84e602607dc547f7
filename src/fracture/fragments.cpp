#include "fracture/fragments.h"

#include "core/algebra.h"
#include "core/disjoint_sets.h"

namespace spall {
namespace {

/// A fragment is a crumb if it is this small beside the largest in its cell, or beside the average cell.
constexpr double crumb_share_of_cell = 0.01;
constexpr double crumb_share_of_average = 2e-4;

SetLabels connect_elements(const Cut& cut) {
    const Groups by_cell(cut.cell_count, cut.element_count(), [&](std::uint32_t i) { return cut.cell_of(i); });
    DisjointSets sets(cut.element_count());
    struct Visit {
        std::uint32_t cell = no_index, element = 0;
    };
    std::vector<Visit> visits(cut.points.size());
    for (std::uint32_t cell = 0; cell < cut.cell_count; ++cell) {
        for (const std::uint32_t element : by_cell[cell]) {
            cut.for_each_triangle(element, [&](const Corners& corners) {
                for (const std::uint32_t point : corners) {
                    if (visits[point].cell == cell && visits[point].element != element) {
                        sets.join(visits[point].element, element);
                    }
                    visits[point] = {cell, element};
                }
            });
        }
    }
    return {sets, cut.element_count()};
}

class Merger {
public:
    Merger(const Cut& cut, Partition& partition)
        : cut_(cut), partition_(partition), fragments_(partition.fragments), wall_areas_(cut.walls.size()),
          sets_(partition.elements.size()) {
        for (std::uint32_t i = 0; i < partition.elements.size(); ++i) fragments_.push_back(measure(i));
        totals_ = fragments_;
        in_cell_ = Groups(cut.cell_count, fragments_.size(), [&](std::uint32_t i) { return fragments_[i].cell; });
        leaders_.assign(cut.cell_count, no_index);
        double total = 0;
        for (std::uint32_t i = 0; i < fragments_.size(); ++i) {
            std::uint32_t& leader = leaders_[fragments_[i].cell];
            if (leader == no_index || fragments_[i].volume > fragments_[leader].volume) leader = i;
            if (fragments_[i].volume > fragments_[largest_].volume) largest_ = i;
            total += fragments_[i].volume;
        }
        least_volume_ = crumb_share_of_average * total / cut.cell_count;
        sound_in_cell_ = Groups(cut.cell_count, fragments_.size(), [&](std::uint32_t i) {
            return is_crumb(fragments_[i]) ? no_index : fragments_[i].cell;
        });
    }

    SetLabels merge() {
        for (std::uint32_t i = 0; i < fragments_.size(); ++i) {
            if (is_cavity(i)) join(i, host_of(i));
        }
        while (merge_crumbs_across_walls()) {}
        for (std::uint32_t i = 0; i < fragments_.size(); ++i) {
            if (sets_.root(i) != i || !is_crumb(i)) continue;
            const bool is_speck = totals_[i].size() < 0.3 * fragments_[leaders_[totals_[i].cell]].size();
            if (is_speck || totals_[i].is_film()) join(i, nearest_sound_fragment(i));
        }
        return {sets_, fragments_.size()};
    }

private:
    Fragment measure(std::uint32_t index) {
        Fragment fragment{cut_.cell_of(partition_.elements[index][0])};
        std::optional<Vec3> origin;
        for (const std::uint32_t element : partition_.elements[index]) {
            double area = 0;
            cut_.for_each_triangle(element, [&](const Corners& corners) {
                const TrianglePoints triangle = points_at(cut_.points, corners);
                if (!origin) origin = triangle[0];
                const Vec3 normal = area_normal(triangle);
                fragment.volume += dot(normal, triangle[0] - *origin) / 6;
                area += length(normal) / 2;
                for (const Vec3 point : triangle) fragment.bounds = merged(fragment.bounds, point);
            });
            fragment.area += area;
            if (element >= cut_.polygons.size()) wall_areas_[(element - cut_.polygons.size()) / 2] = area;
        }
        return fragment;
    }

    /// A cavity lies wholly within one cell, so it has no walls, and those come last.
    bool is_cavity(std::uint32_t index) const {
        return fragments_[index].volume < 0 && partition_.elements[index].back() < cut_.polygons.size();
    }

    std::uint32_t host_of(std::uint32_t cavity) const {
        std::vector<std::pair<double, std::uint32_t>> candidates;
        for (const std::uint32_t i : in_cell_[fragments_[cavity].cell]) {
            if (fragments_[i].volume > 0 && contains(fragments_[i].bounds, fragments_[cavity].bounds)) {
                candidates.emplace_back(fragments_[i].volume, i);
            }
        }
        if (candidates.empty()) return nearest_sound_fragment(cavity);
        std::sort(candidates.begin(), candidates.end());
        const Vec3 probe = cut_.points[cut_.corners_of(cut_.polygons[partition_.elements[cavity][0]])[0].point];
        for (std::size_t i = 0; i + 1 < candidates.size(); ++i) {
            std::vector<TrianglePoints> surface;
            for (const std::uint32_t element : partition_.elements[candidates[i].second]) {
                cut_.for_each_triangle(element,
                                       [&](const Corners& t) { surface.push_back(points_at(cut_.points, t)); });
            }
            if (TriangleTree(std::move(surface)).winding_at(probe) > 0) return candidates[i].second;
        }
        return candidates.back().second;
    }

    std::uint32_t nearest_sound_fragment(std::uint32_t index) const {
        const Vec3 point = centre(fragments_[index].bounds);
        const auto distance_to = [&](std::uint32_t i) {
            const Bounds& box = fragments_[i].bounds;
            return length(highest(box.low, lowest(box.high, point)) - point) + 0.01 * length(centre(box) - point);
        };
        std::pair<double, std::uint32_t> best{unlimited, largest_};
        const auto consider = [&](std::uint32_t i) {
            if (i != index && !is_crumb(fragments_[i])) best = std::min(best, {distance_to(i), i});
        };
        for (const std::uint32_t i : sound_in_cell_[fragments_[index].cell]) consider(i);
        if (best.first < unlimited) return best.second;
        for (std::uint32_t i = 0; i < fragments_.size(); ++i) consider(i);
        return best.second;
    }

    bool is_crumb(const Fragment& fragment) const {
        return fragment.is_film() || fragment.volume < least_volume_ ||
               fragment.volume < crumb_share_of_cell * fragments_[leaders_[fragment.cell]].volume;
    }
    bool is_crumb(std::uint32_t root) const { return is_crumb(totals_[root]); }

    void join(std::uint32_t first, std::uint32_t second) {
        const Fragment a = totals_[sets_.root(first)], b = totals_[sets_.root(second)];
        if (!sets_.join(first, second)) return;
        totals_[sets_.root(first)] = {a.volume > b.volume ? a.cell : b.cell, a.volume + b.volume, a.area + b.area,
                                      merged(a.bounds, b.bounds)};
    }

    /// Each crumb joins the neighbour with which it shares its largest wall. Returns whether any did.
    bool merge_crumbs_across_walls() {
        std::vector<std::pair<double, std::uint32_t>> best(fragments_.size(), {-1, no_index});
        for (std::uint32_t wall = 0; wall < cut_.walls.size(); ++wall) {
            const std::uint32_t a = sets_.root(partition_.fragment_of[cut_.element_of(wall, 0)]);
            const std::uint32_t b = sets_.root(partition_.fragment_of[cut_.element_of(wall, 1)]);
            if (a == b) continue;
            if (is_crumb(a)) best[a] = std::max(best[a], {wall_areas_[wall], b});
            if (is_crumb(b)) best[b] = std::max(best[b], {wall_areas_[wall], a});
        }
        bool any = false;
        for (std::uint32_t i = 0; i < best.size(); ++i) {
            if (best[i].second == no_index || !is_crumb(sets_.root(i))) continue;
            join(i, best[i].second);
            any = true;
        }
        return any;
    }

    const Cut& cut_;
    const Partition& partition_;
    std::vector<Fragment>& fragments_;
    std::vector<Fragment> totals_; ///< At the root of each set.
    std::vector<double> wall_areas_;
    std::vector<std::uint32_t> leaders_; ///< The largest fragment of each cell.
    Groups in_cell_, sound_in_cell_;
    DisjointSets sets_;
    std::uint32_t largest_ = 0;
    double least_volume_ = 0;
};

} // namespace

Partition find_pieces(const Cut& cut) {
    SetLabels fragments = connect_elements(cut);
    Partition partition;
    partition.elements = fragments.groups();
    partition.fragment_of = std::move(fragments.of);
    SetLabels pieces = Merger(cut, partition).merge();
    partition.pieces = pieces.groups();
    partition.piece_of = std::move(pieces.of);
    return partition;
}

} // namespace spall
