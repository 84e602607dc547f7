// A hull of points within one cell stays within that cell, so only pieces that share a cell can overlap.
#include "fracture/stages.h"

#include "core/algebra.h"
#include "core/parallel.h"
#include "geometry/convex_hull.h"

#include <utility>

namespace spall {
namespace {

constexpr std::size_t max_hull_vertices = 32;
/// A hull is split if the air in it exceeds both these shares: of the material in it, and of the piece's size cubed.
constexpr double tolerated_air = 0.4;
constexpr double negligible_air = 0.005;
/// A piece with a hole may be hung or threaded by it, so it is allowed this much less.
constexpr double air_share_at_holes = 0.05;
/// The gap around a cut-out's hulls, as a share of its least side. With none it would tilt and lock, as a drawer does.
constexpr double kerf_share = 0.02;

/// A fragment, or what planes have left of one.
struct Part {
    std::uint32_t cell = 0;
    std::vector<Vec3> points;
    /// Closed. Those from `surface_count` on are fans across the cutting planes, good only for measuring volume.
    std::vector<Corners> triangles;
    std::size_t surface_count = 0;
    ConvexHull hull;
    double volume = 0, air = 0;
};

/// Whether the part has any volume.
bool wrap(Part& part) {
    std::vector<Vec3> on_surface;
    std::vector<std::uint8_t> seen(part.points.size(), 0);
    on_surface.reserve(part.points.size());
    part.volume = 0;
    for (std::size_t i = 0; i < part.triangles.size(); ++i) {
        const TrianglePoints triangle = points_at(part.points, part.triangles[i]);
        part.volume += dot(area_normal(triangle), triangle[0] - part.points[0]) / 6;
        if (i >= part.surface_count) continue;
        for (const std::uint32_t point : part.triangles[i]) {
            if (std::exchange(seen[point], 1) == 0) on_surface.push_back(part.points[point]);
        }
    }
    Result<ConvexHull> hull = convex_hull(on_surface, max_hull_vertices);
    if (!hull) return false;
    part.hull = *std::move(hull);
    part.air = volume(part.hull) - part.volume;
    return part.volume > 0;
}

/// What lies behind the plane.
Part clipped(const Part& part, Vec3 normal, double offset) {
    Part kept{part.cell};
    std::vector<double> heights(part.points.size());
    std::vector<std::uint32_t> renumbered(part.points.size(), no_index);
    for (std::size_t i = 0; i < heights.size(); ++i) {
        heights[i] = dot(normal, part.points[i]) - offset;
        if (heights[i] >= 0) continue;
        renumbered[i] = count_of(kept.points);
        kept.points.push_back(part.points[i]);
    }
    const std::uint32_t hub = count_of(kept.points);
    std::vector<Corners> fan;
    for (std::size_t index = 0; index < part.triangles.size(); ++index) {
        std::array<std::uint32_t, 4> loop{};
        std::size_t count = 0;
        Corners across{hub, no_index, no_index};
        for (std::size_t i = 0; i < 3; ++i) {
            const std::uint32_t from = part.triangles[index][i], to = part.triangles[index][(i + 1) % 3];
            if (heights[from] < 0) loop[count++] = renumbered[from];
            if ((heights[from] < 0) == (heights[to] < 0)) continue;
            loop[count++] = across[heights[from] < 0 ? 2 : 1] = count_of(kept.points);
            const double share = heights[from] / (heights[from] - heights[to]);
            kept.points.push_back(part.points[from] + (part.points[to] - part.points[from]) * share);
        }
        for (std::size_t i = 2; i < count; ++i) kept.triangles.push_back({loop[0], loop[i - 1], loop[i]});
        if (across[1] != no_index) fan.push_back(across);
        if (index < part.surface_count) kept.surface_count = kept.triangles.size();
    }
    kept.triangles.insert(kept.triangles.end(), fan.begin(), fan.end());
    return kept;
}

/// Across its length, or where that leaves most of the air, as in a tube, along it.
std::optional<std::pair<Part, Part>> halves_of(const Part& part) {
    const Vec3 middle = mean_of(part.hull.vertices);
    Mat3 spread;
    for (const Vec3 vertex : part.hull.vertices) spread += outer(vertex - middle, vertex - middle);
    const Mat3 axes = symmetric_eigensystem(spread).vectors;
    std::optional<std::pair<Part, Part>> best;
    double least_air = unlimited;
    for (int i = 2; i >= 1 && least_air > 0.7 * part.air; --i) {
        Part near = clipped(part, axes[i], dot(axes[i], middle)), far = clipped(part, -axes[i], -dot(axes[i], middle));
        if (!wrap(near) || !wrap(far) || near.air + far.air >= least_air) continue;
        least_air = near.air + far.air;
        best.emplace(std::move(near), std::move(far));
    }
    return best;
}

/// Halves the worst part until the air is tolerable.
void split_concave_parts(std::vector<Part>& parts, std::size_t max_parts, double size) {
    // By Euler's formula, a closed surface without a hole has more points than half its triangles.
    const auto has_hole = [](const Part& part) { return 2 * part.points.size() <= part.triangles.size(); };
    const double share = std::ranges::any_of(parts, has_hole) ? air_share_at_holes : 1;
    while (parts.size() < max_parts) {
        Part* worst = nullptr;
        for (Part& part : parts) {
            const double limit = share * std::max(tolerated_air * part.volume, negligible_air * size * size * size);
            if (part.air > limit && (worst == nullptr || part.air > worst->air)) worst = &part;
        }
        if (worst == nullptr) return;
        auto halves = halves_of(*worst);
        worst->air = 0;
        if (!halves) continue;
        *worst = std::move(halves->first);
        parts.push_back(std::move(halves->second));
    }
}

struct PlacedHull {
    std::uint32_t cell;
    ConvexHull hull;
};

class PieceWrapper {
public:
    PieceWrapper(const Cut& cut, const Partition& partition)
        : cut_(cut), partition_(partition), local_(cut.points.size(), no_index) {}

    std::vector<PlacedHull> hulls_of(std::uint32_t piece, std::size_t max_hulls) {
        // A piece without any of the solid's surface is a whole cell, and so its own hull.
        const std::uint32_t first = partition_.pieces[piece][0];
        if (partition_.pieces[piece].size() == 1 && partition_.elements[first][0] >= cut_.polygons.size()) {
            const Part cell = part_of(first);
            Numbering<Vec3> corners(cell.points.size());
            for (const Vec3 point : cell.points) corners.insert(point);
            if (corners.keys().size() <= max_hull_vertices) return {{cell.cell, {corners.keys()}}};
        }
        std::vector<std::pair<double, std::uint32_t>> by_volume;
        Bounds bounds;
        for (const std::uint32_t fragment : partition_.pieces[piece]) {
            by_volume.emplace_back(-partition_.fragments[fragment].volume, fragment);
            bounds = merged(bounds, partition_.fragments[fragment].bounds);
        }
        std::sort(by_volume.begin(), by_volume.end());
        const double size = length(extent(bounds));
        std::vector<Part> parts;
        for (const auto& [negative_volume, index] : by_volume) {
            const Fragment& fragment = partition_.fragments[index];
            const bool matters = !fragment.is_film() && fragment.size() > 0.4 * size && parts.size() < max_hulls;
            if (!parts.empty() && !matters) continue;
            if (Part part = part_of(index); wrap(part)) parts.push_back(std::move(part));
        }
        split_concave_parts(parts, max_hulls, size);
        return mapped(parts, [](Part& part) { return PlacedHull{part.cell, std::move(part.hull)}; });
    }

private:
    Part part_of(std::uint32_t fragment) {
        Part part{partition_.fragments[fragment].cell};
        part.points.reserve(64 + partition_.elements[fragment].size());
        part.triangles.reserve(2 * part.points.capacity());
        for (const std::uint32_t element : partition_.elements[fragment]) {
            cut_.for_each_triangle(element, [&](Corners corners) {
                for (std::uint32_t& point : corners) {
                    if (local_[point] == no_index) {
                        local_[point] = count_of(part.points);
                        part.points.push_back(cut_.points[point]);
                        touched_.push_back(point);
                    }
                    point = local_[point];
                }
                part.triangles.push_back(corners);
            });
        }
        for (const std::uint32_t point : touched_) local_[point] = no_index;
        touched_.clear();
        part.surface_count = part.triangles.size();
        return part;
    }

    const Cut& cut_;
    const Partition& partition_;
    std::vector<std::uint32_t> local_, touched_;
};

struct Extent {
    double low = unlimited, high = -unlimited;
};

Extent extent_along(const ConvexHull& hull, Vec3 axis) {
    Extent extent;
    for (const Vec3 vertex : hull.vertices) {
        extent = {std::min(extent.low, dot(axis, vertex)), std::max(extent.high, dot(axis, vertex))};
    }
    return extent;
}

std::vector<std::pair<Vec3, Vec3>> edges_of(const ConvexHull& hull) {
    std::vector<std::pair<Vec3, Vec3>> edges;
    for (const ConvexHull::Face& face : hull.faces) {
        for (std::uint32_t i = 0; i < face.count; ++i) {
            const std::uint32_t from = hull.corners[face.first + i],
                                to = hull.corners[face.first + (i + 1) % face.count];
            if (from < to) edges.emplace_back(hull.vertices[from], hull.vertices[to]);
        }
    }
    return edges;
}

/// Keeps what is behind the plane; if that has no volume, nothing.
void trim(ConvexHull& hull, Vec3 normal, double offset) {
    auto points = filtered(hull.vertices, [&](Vec3 vertex) { return dot(normal, vertex) <= offset; });
    if (points.size() == hull.vertices.size()) return;
    for (const auto& [from, to] : edges_of(hull)) {
        const double start = dot(normal, from) - offset, end = dot(normal, to) - offset;
        if ((start > 0) != (end > 0)) points.push_back(from + (to - from) * (start / (start - end)));
    }
    Result<ConvexHull> rest = convex_hull(points, max_hull_vertices);
    hull = rest ? *std::move(rest) : ConvexHull{};
}

/// Trims two hulls to the plane across their shallowest overlap, each losing the same share of its width. Given a
/// `way_out`, that plane runs along it, so that they can slide apart that way, and they end `kerf` apart.
void separate(ConvexHull& a, ConvexHull& b, Vec3 way_out = {}, double kerf = 0) {
    if (a.vertices.empty() || b.vertices.empty()) return;
    double least_share = unlimited, offset = 0;
    Vec3 normal;
    const auto overlaps_along = [&](Vec3 axis) {
        if (way_out != Vec3{}) {
            if (std::abs(dot(axis, way_out)) > 0.999) return true;
            axis = normalized(axis - way_out * dot(axis, way_out));
        }
        const Extent first = extent_along(a, axis), second = extent_along(b, axis);
        const bool forward = first.high - second.low < second.high - first.low;
        const double overlap = kerf + (forward ? first.high - second.low : second.high - first.low);
        const double share = overlap / (first.high - first.low + second.high - second.low);
        if (share < least_share) {
            least_share = share;
            normal = forward ? axis : -axis;
            offset = (forward ? first.high : -first.low) - share * (first.high - first.low);
        }
        return share > 1e-9;
    };
    if (!overlaps_along(normalized(a.vertices[0] - b.vertices[0] + Vec3{1e-9, 0, 0}))) return;
    for (const ConvexHull* hull : {&a, &b}) {
        for (const ConvexHull::Face& face : hull->faces) {
            if (!overlaps_along(face.normal)) return;
        }
    }
    trim(a, normal, offset);
    trim(b, -normal, -offset - kerf);
}

void separate_within_cells(std::vector<std::vector<PlacedHull>>& pieces, std::uint32_t cell_count, TaskSystem* tasks) {
    struct Entry {
        std::size_t piece;
        PlacedHull* placed;
        Bounds bounds;
    };
    std::vector<Entry> entries;
    for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
        for (PlacedHull& placed : pieces[piece])
            entries.push_back({piece, &placed, bounds_around(placed.hull.vertices)});
    }
    const Groups cells(cell_count, entries.size(), [&](std::uint32_t i) { return entries[i].placed->cell; });
    parallel_for(tasks, cell_count, 64, [&](std::size_t begin, std::size_t end, int) {
        for (std::size_t cell = begin; cell < end; ++cell) {
            for (const std::uint32_t i : cells[cell]) {
                for (const std::uint32_t j : cells[cell]) {
                    if (entries[i].piece >= entries[j].piece || !overlaps(entries[i].bounds, entries[j].bounds))
                        continue;
                    separate(entries[i].placed->hull, entries[j].placed->hull);
                }
            }
        }
    });
}

/// For a piece so thin or so hemmed in that no hull is left.
Hull speck_at(const Bounds& bounds) {
    const Vec3 middle = centre(bounds);
    const double size = std::max(1e-6, 0.01 * largest(extent(bounds)));
    return {{middle + Vec3{size, size, size}, middle + Vec3{-size, size, -size}, middle + Vec3{size, -size, -size},
             middle + Vec3{-size, -size, size}}};
}

} // namespace

Hull trimmed(const Hull& hull, Vec3 normal, double offset) {
    Result<ConvexHull> whole = convex_hull(hull.points);
    if (!whole) return {};
    trim(*whole, normal, offset);
    return {std::move(whole->vertices)};
}

void separate_portions(const Asset& asset, std::span<const CutPortion> portions,
                       std::vector<std::vector<Hull>>& hulls) {
    if (portions.size() < 2) return;
    struct Entry {
        std::uint32_t piece;
        std::size_t portion;
        Bounds bounds;
        ConvexHull hull;
        double kerf = 0;
    };
    std::vector<Entry> entries;
    for (std::size_t portion = 0; portion < portions.size(); ++portion) {
        for (std::uint32_t own = 0; own < portions[portion].partition.pieces.size(); ++own) {
            const std::uint32_t piece = portions[portion].first_piece + own;
            for (const Hull& hull : std::exchange(hulls[piece], {})) {
                auto placed =
                    convex_hull(mapped(hull.points, [&](Vec3 point) { return asset.pieces[piece].pose * point; }));
                if (!placed) continue;
                Entry& entry =
                    entries.emplace_back(Entry{piece, portion, bounds_around(placed->vertices), *std::move(placed)});
                if (portions[portion].way_out == Vec3{}) continue;
                // On its way out, each hull of a cut-out passes all that lies beside the others.
                const Piece& owner = asset.pieces[piece];
                const Bounds whole =
                    bounds_around(owner.mesh->positions, [&](Vec3 point) { return owner.pose * point; });
                entry.kerf = kerf_share * smallest(extent(whole));
                entry.bounds = grown(whole, entry.kerf);
            }
        }
    }
    std::ranges::stable_sort(entries, {}, [](const Entry& entry) { return entry.bounds.low.x; });
    for (auto a = entries.begin(); a != entries.end(); ++a) {
        for (auto b = a + 1; b != entries.end() && b->bounds.low.x < a->bounds.high.x; ++b) {
            // Cut-outs are the last portions.
            if (a->portion != b->portion && overlaps(a->bounds, b->bounds))
                separate(a->hull, b->hull, portions[std::max(a->portion, b->portion)].way_out,
                         std::max(a->kerf, b->kerf));
        }
        for (Vec3& point : a->hull.vertices) point -= asset.pieces[a->piece].pose.position;
        if (!a->hull.vertices.empty()) hulls[a->piece].push_back({std::move(a->hull.vertices)});
    }
    for (std::size_t piece = 0; piece < hulls.size(); ++piece) {
        if (hulls[piece].empty()) hulls[piece].push_back(speck_at(bounds_around(asset.pieces[piece].mesh->positions)));
    }
}

std::vector<std::vector<Hull>> make_hulls(const Cut& cut, const Partition& partition, int max_hulls,
                                          TaskSystem* tasks) {
    std::vector<std::vector<PlacedHull>> placed(partition.pieces.size());
    std::vector<std::optional<PieceWrapper>> wrappers(worker_count(tasks));
    parallel_for(tasks, placed.size(), 4, [&](std::size_t begin, std::size_t end, int worker) {
        if (!wrappers[worker]) wrappers[worker].emplace(cut, partition);
        for (auto piece = static_cast<std::uint32_t>(begin); piece < end; ++piece) {
            placed[piece] = wrappers[worker]->hulls_of(piece, max_hulls);
        }
    });
    separate_within_cells(placed, cut.cell_count, tasks);
    std::vector<std::vector<Hull>> hulls(placed.size());
    for (std::size_t piece = 0; piece < placed.size(); ++piece) {
        for (PlacedHull& one : placed[piece]) {
            if (!one.hull.vertices.empty()) hulls[piece].push_back({std::move(one.hull.vertices)});
        }
        if (hulls[piece].empty())
            hulls[piece].push_back(speck_at(partition.fragments[partition.pieces[piece][0]].bounds));
    }
    return hulls;
}

} // namespace spall
