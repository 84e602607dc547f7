// Bumps on fresh faces.
#include "fracture/stages.h"

#include "core/algebra.h"
#include "core/noise.h"

namespace spall {
namespace {

/// The most that a wall is refined, in triangles, before its outline's own are counted.
constexpr double triangles_per_wall = 100;

/// Adds points within a flat triangulation and keeps it Delaunay. The outline, which others share, stays as it is.
class WallRefiner {
public:
    WallRefiner(std::span<const Corners> triangles, Vec3 normal, std::vector<Vec3>& points)
        : triangles(triangles.begin(), triangles.end()), points_(points), normal_(normal),
          twins_(3 * triangles.size(), no_index) {
        Numbering<std::array<std::uint32_t, 2>> edges(twins_.size());
        std::vector<std::uint32_t> first_use;
        for (std::uint32_t edge = 0; edge < twins_.size(); ++edge) {
            if (edges.insert({start_of(edge), start_of(next_half_edge(edge))}).second) first_use.push_back(edge);
            const std::uint32_t reverse = edges.find({start_of(next_half_edge(edge)), start_of(edge)});
            if (reverse != no_index && twins_[first_use[reverse]] == no_index) link(edge, first_use[reverse]);
            suspects_.push_back(edge);
        }
        for (std::uint32_t edge = 0; edge < twins_.size(); ++edge) {
            if (twins_[edge] == no_index) rim_.push_back({start_of(edge), start_of(next_half_edge(edge))});
        }
        flip_suspects();
    }

    std::vector<Corners> triangles;

    double area_of(const Corners& corners) const { return dot(area_normal(points_at(points_, corners)), normal_) / 2; }

    void refine(double largest_area) {
        for (std::size_t before = 0; before < triangles.size();) {
            before = triangles.size();
            for (std::uint32_t i = 0; i < before; ++i) {
                if (area_of(triangles[i]) > largest_area) split(i);
            }
        }
    }

    double distance_to_rim(Vec3 point) const {
        double least = unlimited;
        for (const auto& [from, to] : rim_) {
            const Vec3 offset = point - points_[from], span = points_[to] - points_[from];
            const double share = std::clamp(dot(offset, span) / (length_squared(span) + 1e-300), 0.0, 1.0);
            least = std::min(least, length_squared(offset - span * share));
        }
        return std::sqrt(least);
    }

private:
    std::uint32_t start_of(std::uint32_t edge) const { return triangles[edge / 3][edge % 3]; }
    void link(std::uint32_t edge, std::uint32_t twin) {
        twins_[edge] = twin;
        if (twin != no_index) twins_[twin] = edge;
    }

    void split(std::uint32_t index) {
        const auto [a, b, c] = triangles[index];
        const std::uint32_t middle = count_of(points_), first = 3 * index, second = count_of(twins_),
                            third = second + 3;
        points_.push_back(centroid(points_at(points_, triangles[index])));
        triangles[index] = {a, b, middle};
        triangles.insert(triangles.end(), {{b, c, middle}, {c, a, middle}});
        twins_.resize(twins_.size() + 6);
        link(second, twins_[first + 1]);
        link(third, twins_[first + 2]);
        link(first + 1, second + 2);
        link(second + 1, third + 2);
        link(third + 1, first + 2);
        suspects_ = {first, second, third};
        flip_suspects();
    }

    void flip_suspects() {
        for (std::size_t budget = square(twins_.size()); !suspects_.empty() && budget > 0; --budget) {
            const std::uint32_t edge = suspects_.back(), twin = twins_[edge];
            suspects_.pop_back();
            if (twin == no_index) continue;
            const std::uint32_t before = previous_half_edge(edge), twin_before = previous_half_edge(twin);
            const std::uint32_t a = start_of(edge), b = start_of(twin), c = start_of(before), d = start_of(twin_before);
            const double cosine_c = dot(points_[a] - points_[c], points_[b] - points_[c]);
            const double cosine_d = dot(points_[a] - points_[d], points_[b] - points_[d]);
            // The angles at c and d add up to more than a half turn where the sine of their sum is negative.
            const bool improves = cosine_c * area_of({b, a, d}) + cosine_d * area_of({a, b, c}) < -1e-24;
            if (!improves || area_of({d, b, c}) < 1e-20 || area_of({c, a, d}) < 1e-20) continue;
            triangles[edge / 3][edge % 3] = d;
            triangles[twin / 3][twin % 3] = c;
            const std::uint32_t outer = twins_[before], twin_outer = twins_[twin_before];
            link(edge, twin_outer);
            link(twin, outer);
            link(before, twin_before);
            suspects_.insert(suspects_.end(), {edge, twin, next_half_edge(edge), next_half_edge(twin)});
        }
    }

    std::vector<Vec3>& points_;
    Vec3 normal_;
    std::vector<std::uint32_t> twins_, suspects_;
    std::vector<DirectedEdge> rim_;
};

} // namespace

void roughen(Cut& cut, const Partition& partition, const TriangleTree& surface, double height, std::uint64_t seed) {
    std::vector<Corners> all_refined;
    for (std::uint32_t index = 0; index < cut.walls.size(); ++index) {
        Cut::Wall& wall = cut.walls[index];
        // A thin piece must not be dented right through.
        double limit = height;
        for (const std::uint32_t side : {0U, 1U}) {
            const Fragment& fragment = partition.fragments[partition.fragment_of[cut.element_of(index, side)]];
            limit = fragment.is_film() ? 0 : std::min(limit, 0.6 * fragment.volume / fragment.area);
        }
        const std::size_t first_new = cut.points.size();
        WallRefiner refiner(cut.triangles_of(wall), wall.normal, cut.points);
        const double area = sum_of(refiner.triangles, [&](const Corners& t) { return std::abs(refiner.area_of(t)); });
        const double largest_area = std::max({2 * square(limit), 2 * area / triangles_per_wall, 1e-12});
        if (limit > 0) refiner.refine(largest_area);
        for (Vec3& point : std::span(cut.points).subspan(first_new)) {
            const double room = std::min(limit, 0.6 * refiner.distance_to_rim(point));
            const auto nearest = surface.nearest(point, 2 * room);
            const double bump =
                0.9 * value_noise(point / (6 * height), seed) + 0.6 * value_noise(point / (2 * height), ~seed);
            point += wall.normal * (std::clamp(bump, -1.0, 1.0) * (nearest ? nearest->distance / 2 : room));
        }
        wall.first = count_of(all_refined);
        wall.count = count_of(refiner.triangles);
        all_refined.insert(all_refined.end(), refiner.triangles.begin(), refiner.triangles.end());
    }
    cut.wall_triangles = std::move(all_refined);
}

} // namespace spall
