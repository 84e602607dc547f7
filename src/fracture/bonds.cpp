// Bonds between the pieces of a cut.
#include "fracture/stages.h"

#include "core/algebra.h"
#include "core/disjoint_sets.h"
#include "core/elementary.h"

namespace spall {
namespace {

using PiecePair = std::array<std::uint32_t, 2>;

/// Sums over a patch, measured from one of its own points to keep rounding small.
struct PatchSums {
    Vec3 origin;
    double area = 0;
    Vec3 first_moment, normal;
    Mat3 second_moment;

    void add(const TrianglePoints& triangle, Vec3 wall_normal, double towards) {
        const Vec3 a = triangle[0] - origin, b = triangle[1] - origin, c = triangle[2] - origin, sum = a + b + c;
        const double part = dot(area_normal(triangle), wall_normal) / 2;
        area += part;
        normal += wall_normal * (part * towards);
        first_moment += sum * (part / 3);
        second_moment += (outer(a, a) + outer(b, b) + outer(c, c) + outer(sum, sum)) * (part / 12);
    }
    Patch patch() const {
        const Vec3 offset = first_moment / area;
        return {area, origin + offset, normalized(normal), second_moment - outer(offset, offset) * area};
    }
};

std::vector<double> piece_volumes(const Partition& partition) {
    std::vector<double> volumes(partition.pieces.size(), 0);
    for (std::size_t i = 0; i < partition.fragments.size(); ++i) {
        volumes[partition.piece_of[i]] += partition.fragments[i].volume;
    }
    return volumes;
}

/// The area of one side of a cube of this volume.
double cross_section(double volume) { return square(portable::cbrt(std::max(volume, 1e-30))); }

/// The shortest gaps between the parts that bonds do not yet connect.
class GapFinder {
public:
    struct Gap {
        double width = unlimited;
        Vec3 middle, normal; ///< The normal points from the first piece of the pair to the second.
    };

    GapFinder(const Cut& cut, const Partition& partition) {
        std::vector<TrianglePoints> triangles;
        for (std::uint32_t polygon = 0; polygon < cut.polygons.size(); ++polygon) {
            cut.for_each_triangle(polygon, [&](const Corners& corners) {
                triangles.push_back(points_at(cut.points, corners));
                piece_of_.push_back(partition.piece_of_element(polygon));
            });
        }
        tree_ = TriangleTree(std::move(triangles));
    }

    /// For every part but `main_part`: the pairs of pieces that are about as near as its nearest.
    std::vector<std::pair<PiecePair, Gap>> find(const SetLabels& parts, std::uint32_t main_part) const {
        auto part_of = mapped(piece_of_, [&](std::uint32_t piece) { return parts.of[piece]; });
        const TriangleTree::Grouping grouping = tree_.grouped(std::move(part_of));
        std::vector<double> reach(parts.count, unlimited);
        Numbering<PiecePair> pairs;
        std::vector<std::pair<PiecePair, Gap>> gaps;
        for (std::uint32_t i = 0; i < piece_of_.size(); ++i) {
            const std::uint32_t part = grouping.of_triangle[i];
            if (part == main_part) continue;
            const TrianglePoints& triangle = tree_.triangles()[i];
            for (const Vec3 point : {centroid(triangle), triangle[i % 3]}) {
                const auto nearest = tree_.nearest(point, reach[part], &grouping, part);
                if (!nearest) continue;
                reach[part] = std::min(reach[part], 1.25 * nearest->distance + 0.002);
                const PiecePair pair{piece_of_[i], piece_of_[nearest->triangle]};
                const auto [number, is_new] = pairs.insert(pair);
                if (is_new) gaps.emplace_back(pair, Gap{});
                if (nearest->distance >= gaps[number].second.width) continue;
                const Vec3 across = nearest->distance > 1e-5 ? nearest->point - point : area_normal(triangle);
                gaps[number].second = {nearest->distance, (point + nearest->point) * 0.5,
                                       across == Vec3{} ? Vec3{0, 1, 0} : normalized(across)};
            }
        }
        std::erase_if(gaps, [&](const auto& gap) { return gap.second.width > reach[parts.of[gap.first[0]]]; });
        return gaps;
    }

private:
    TriangleTree tree_;
    std::vector<std::uint32_t> piece_of_;
};

} // namespace

std::vector<Bond> bond_across_walls(const Cut& cut, const Partition& partition) {
    Numbering<PiecePair> pairs(cut.walls.size());
    std::vector<PatchSums> sums;
    sums.reserve(cut.walls.size());
    for (std::uint32_t index = 0; index < cut.walls.size(); ++index) {
        const Cut::Wall& wall = cut.walls[index];
        const std::uint32_t a = partition.piece_of_element(cut.element_of(index, 0));
        const std::uint32_t b = partition.piece_of_element(cut.element_of(index, 1));
        if (a == b) continue;
        const auto [number, is_new] = pairs.insert({std::min(a, b), std::max(a, b)});
        if (is_new) sums.push_back({cut.points[cut.wall_triangles[wall.first][0]]});
        for (const Corners& triangle : cut.triangles_of(wall)) {
            sums[number].add(points_at(cut.points, triangle), wall.normal, a < b ? 1 : -1);
        }
    }
    std::vector<double> sections = piece_volumes(partition);
    for (double& section : sections) section = cross_section(section);
    std::vector<Bond> bonds;
    bonds.reserve(sums.size());
    for (std::size_t i = 0; i < sums.size(); ++i) {
        const auto [a, b] = pairs.keys()[i];
        // Cells that meet only along a line or at a point share walls without area.
        if (length(sums[i].normal) > 1e-6 * std::min(sections[a], sections[b]))
            bonds.push_back({a, b, sums[i].patch()});
    }
    return bonds;
}

int attach_loose_parts(const Cut& cut, const Partition& partition, std::vector<Bond>& bonds) {
    DisjointSets connected(partition.pieces.size());
    for (const Bond& bond : bonds) connected.join(bond.a, bond.b);
    SetLabels parts(connected, partition.pieces.size());
    const int loose_parts = static_cast<int>(parts.count) - 1;
    if (loose_parts <= 0) return 0;

    const GapFinder finder(cut, partition);
    const std::vector<double> volumes = piece_volumes(partition);
    Numbering<PiecePair> bonded;
    for (std::uint32_t before = no_index; parts.count > 1 && parts.count < before;) {
        std::vector<double> part_volumes(parts.count, 0), links(parts.count, 0);
        for (std::size_t piece = 0; piece < volumes.size(); ++piece) part_volumes[parts.of[piece]] += volumes[piece];
        const auto main_part = std::max_element(part_volumes.begin(), part_volumes.end()) - part_volumes.begin();
        const auto gaps = finder.find(parts, static_cast<std::uint32_t>(main_part));
        for (const auto& gap : gaps) ++links[parts.of[gap.first[0]]];
        for (const auto& [pair, gap] : gaps) {
            const auto [a, b] = std::minmax(pair[0], pair[1]);
            if (!bonded.insert({a, b}).second) continue;
            // There is no true patch across a gap. This square suits the smaller piece, and carries the whole part.
            const std::uint32_t part = parts.of[pair[0]];
            const double area = std::max(0.25 * cross_section(std::min(volumes[a], volumes[b])),
                                         0.1 * cross_section(part_volumes[part]) / links[part]);
            const Mat3 second_moment = (Mat3::identity() - outer(gap.normal, gap.normal)) * (area * area / 12);
            bonds.push_back({a, b, {area, gap.middle, a == pair[0] ? gap.normal : -gap.normal, second_moment}});
            connected.join(a, b);
        }
        before = parts.count;
        parts = SetLabels(connected, partition.pieces.size());
    }
    return loose_parts;
}

} // namespace spall
