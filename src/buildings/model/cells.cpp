#include "buildings/model/cells.h"

#include "core/algebra.h"
#include "core/disjoint_sets.h"

namespace spall::buildings {
namespace {

constexpr double least_volume = 2e-5;
constexpr double most_cells = 160;
constexpr double flush = 1e-6; ///< A joint that passes this near a face runs along it.

bool touch(const Solid& a, const Solid& b) {
    const auto reaches = [](const Solid& from, const Solid& to) {
        return std::ranges::any_of(from.faces, [&](const Solid::Face& face) {
            return std::ranges::any_of(face.loop, [&](Vec3 point) { return to.contains(point, 1e-4); });
        });
    };
    return reaches(a, b) || reaches(b, a);
}

/// Where the solids begin and end along an axis, in rising order.
std::vector<double> edges_along(Vec3 axis, const Solids& solids) {
    std::vector<double> edges;
    for (const Solid& solid : solids) {
        const auto [low, high] = solid.heights({axis});
        edges.insert(edges.end(), {low, high});
    }
    std::ranges::sort(edges);
    return edges;
}

/// From a part's foot to its top. Piers bend most at the sills and heads of the openings, so those get a bed joint.
std::vector<double> bed_levels(const PartFrame& frame, const Solids& solids, double block_size) {
    const std::vector<double> edges = edges_along(frame.axes.y, solids);
    std::vector<double> levels{edges.front()};
    for (const double edge : edges) {
        const double low = levels.back(), thinnest = 0.25 * std::min(block_size, 1.5);
        if (edge == low || (edge < edges.back() && std::min(edge - low, edges.back() - edge) < thinnest)) continue;
        const int rows = static_cast<int>(std::round((edge - low) / block_size));
        for (int row = 1; row < rows; ++row) levels.push_back(low + (edge - low) * row / rows);
        levels.push_back(edge);
    }
    return levels;
}

template <class Pattern> std::vector<Solids> lumps_in(const Solids& solids, const Pattern& cells) {
    std::vector<Solids> lumps;
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        Solids fragments;
        for (const Solid& solid : solids) {
            Solid fragment = solid.detail ? Solid{} : cells.fragment(solid, cell);
            for (Solid::Face& face : fragment.faces)
                face.label = face.label == original_face ? original_face : broken_face;
            if (!fragment.faces.empty()) fragments.push_back(std::move(fragment));
        }
        DisjointSets joined(fragments.size());
        for (std::uint32_t i = 0; i < fragments.size(); ++i) {
            for (std::uint32_t j = 0; j < i; ++j) {
                if (joined.root(i) != joined.root(j) && touch(fragments[i], fragments[j])) joined.join(i, j);
            }
        }
        std::vector<Solids> by_root(fragments.size());
        for (std::uint32_t i = 0; i < fragments.size(); ++i) by_root[joined.root(i)].push_back(std::move(fragments[i]));
        std::ranges::move(by_root, std::back_inserter(lumps));
    }
    std::erase_if(lumps, [](const Solids& lump) { return lump.empty(); });
    return lumps;
}

} // namespace

Bounds bounds_of(const Solids& solids) {
    Bounds bounds;
    for (const Solid& solid : solids) {
        for (const Solid::Face& face : solid.faces) bounds = merged(bounds, bounds_around(face.loop));
    }
    return bounds;
}

PartFrame frame_of(const Solid& envelope) {
    const auto thickness = [&](const Solid::Face& face) {
        const auto [low, high] = envelope.heights({face.normal});
        return high - low;
    };
    const Solid::Face& broadest = *std::ranges::min_element(envelope.faces, {}, thickness);
    const Vec3 normal = broadest.normal;
    const Vec3 level =
        normalized(std::abs(normal.y) > 0.99 ? broadest.loop[1] - broadest.loop[0] : cross({0, 1, 0}, normal));
    PartFrame frame{{level, cross(normal, level), normal}, {}};
    for (const Vec3 point : envelope.corners()) frame.box = merged(frame.box, transposed_times(frame.axes, point));
    return frame;
}

Cells::Cells(const PartFrame& frame, double cell_size, Random& random) {
    const Vec3 size = extent(frame.box);
    Vec3 counts;
    for (;; cell_size *= 1.2) {
        counts = highest({1, 1, 1}, Vec3{std::round(size.x / cell_size), std::round(size.y / cell_size),
                                         std::floor(size.z / cell_size)});
        if (counts.x * counts.y * counts.z <= most_cells) break;
    }
    counts_ = {static_cast<int>(counts.x), static_cast<int>(counts.y), static_cast<int>(counts.z)};
    const Vec3 pitch{size.x / counts.x, size.y / counts.y, size.z / counts.z};
    // Little enough that only cells within two places on the grid can meet.
    const Vec3 jitter = lowest(pitch, Vec3{1, 1, 0.6} * cell_size) * 0.36;
    for (int z = 0; z < counts_[2]; ++z) {
        for (int y = 0; y < counts_[1]; ++y) {
            for (int x = 0; x < counts_[0]; ++x) {
                const Vec3 middle = frame.box.low + scaled(pitch, Vec3{x + 0.5, y + 0.5, z + 0.5});
                seeds_.push_back(frame.axes * random.in_box(middle - jitter, middle + jitter));
            }
        }
    }
}

Solid Cells::fragment(const Solid& solid, std::size_t cell) const {
    const int index = static_cast<int>(cell);
    const std::array place{index % counts_[0], index / counts_[0] % counts_[1], index / (counts_[0] * counts_[1])};
    std::vector<std::pair<double, int>> neighbours;
    for (int z = std::max(0, place[2] - 2); z < std::min(counts_[2], place[2] + 3); ++z) {
        for (int y = std::max(0, place[1] - 2); y < std::min(counts_[1], place[1] + 3); ++y) {
            for (int x = std::max(0, place[0] - 2); x < std::min(counts_[0], place[0] + 3); ++x) {
                const int other = (z * counts_[1] + y) * counts_[0] + x;
                if (other != index)
                    neighbours.emplace_back(length_squared(seeds_[static_cast<std::size_t>(other)] - seeds_[cell]),
                                            other);
            }
        }
    }
    std::ranges::sort(neighbours); // The nearest cut away the most.
    const auto bisector = [&](int other) {
        const Vec3 seed = seeds_[static_cast<std::size_t>(other)], normal = normalized(seed - seeds_[cell]);
        return HalfSpace{normal, dot(normal, seed + seeds_[cell]) / 2};
    };
    for (const auto& entry : std::span(neighbours).first(std::min<std::size_t>(6, neighbours.size()))) {
        if (solid.heights(bisector(entry.second)).first >= 0) return {};
    }
    Solid fragment = solid;
    for (const auto& entry : neighbours) fragment.clip(bisector(entry.second), entry.second);
    return fragment.volume() > least_volume ? fragment : Solid{};
}

Courses::Courses(const PartFrame& frame, const Solids& solids, double block_size, Random& random) {
    const std::vector<double> beds = bed_levels(frame, solids, block_size), jambs = edges_along(frame.axes.x, solids);
    const double length = extent(frame.box).x;
    double side = random.below(2) == 0 ? 1 : -1;
    for (std::size_t row = 1; row < beds.size(); ++row, side = -side) {
        const std::vector<HalfSpace> course{HalfSpace{frame.axes.y, beds[row - 1]}.flipped(),
                                            {frame.axes.y, beds[row]}};
        const double columns = std::max(1.0, std::round(length * (beds[row] - beds[row - 1]) / square(block_size)));
        blocks_.push_back(course);
        for (int column = 1; column < columns; ++column) {
            const double place = frame.box.low.x + (column + side * random.uniform(0.1, 0.3)) * length / columns;
            const double jamb = std::ranges::min(jambs, {}, [&](double edge) { return std::abs(edge - place); });
            const HalfSpace head{frame.axes.x, std::abs(jamb - place) < 0.15 * length / columns ? jamb : place};
            blocks_.back().push_back(head);
            blocks_.emplace_back(course).push_back(head.flipped());
        }
    }
}

Solid Courses::fragment(const Solid& solid, std::size_t block) const {
    Solid fragment = solid;
    for (const HalfSpace& side : blocks_[block]) {
        const auto [low, high] = fragment.heights(side);
        if (low > -flush) return {};
        if (high > flush) fragment.clip(side, broken_face);
    }
    return fragment.volume() > least_volume ? fragment : Solid{};
}

std::vector<Solids> broken_up(const Solids& solids, const Cells& cells) { return lumps_in(solids, cells); }
std::vector<Solids> broken_up(const Solids& solids, const Courses& courses) { return lumps_in(solids, courses); }

} // namespace spall::buildings
