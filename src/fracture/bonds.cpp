// Bonds between the pieces of a cut.
#include "fracture/stages.h"

#include "core/algebra.h"
#include "core/disjoint_sets.h"
#include "core/elementary.h"
#include "geometry/polyhedron.h"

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

/// The solids' own faces, as the pieces divide them, in the shared frame.
struct OuterFaces {
    TriangleTree tree;
    std::vector<std::uint32_t> piece_of, portion_of;

    explicit OuterFaces(std::span<const CutPortion> portions) {
        std::vector<TrianglePoints> triangles;
        for (std::uint32_t index = 0; index < portions.size(); ++index) {
            const CutPortion& portion = portions[index];
            for (std::uint32_t polygon = 0; polygon < portion.cut.polygons.size(); ++polygon) {
                portion.cut.for_each_triangle(polygon, [&](const Corners& corners) {
                    for (Vec3& point : triangles.emplace_back(points_at(portion.cut.points, corners)))
                        point = portion.offset + point * portion.scale;
                    piece_of.push_back(portion.first_piece + portion.partition.piece_of_element(polygon));
                    portion_of.push_back(index);
                });
            }
        }
        tree = TriangleTree(std::move(triangles));
    }
};

/// Sums the areas in which the faces of different portions lie back to back.
struct SeamFinder {
    static constexpr double widest_gap = 1e-6;

    OuterFaces faces;
    Numbering<PiecePair> pairs;
    std::vector<PatchSums> sums;
    std::vector<Vec3> first_normals;

    void add(std::uint32_t first, std::uint32_t second) {
        if (faces.portion_of[first] == faces.portion_of[second]) return;
        if (faces.piece_of[first] > faces.piece_of[second]) std::swap(first, second);
        const TrianglePoints &own = faces.tree.triangles()[first], &other = faces.tree.triangles()[second];
        const Vec3 normal = normalized(area_normal(own));
        if (dot(normal, normalized(area_normal(other))) > -0.999) return;
        std::vector<Vec3> shared(other.rbegin(), other.rend());
        for (int i = 0; i < 3; ++i) {
            const Vec3 outwards = normalized(cross(own[(i + 1) % 3] - own[i], normal));
            shared = clipped(shared, {outwards, dot(outwards, own[i])});
        }
        const auto is_apart = [&](Vec3 point) { return std::abs(dot(normal, point - own[0])) > widest_gap; };
        if (shared.size() < 3 || std::ranges::any_of(shared, is_apart)) return;
        const auto [number, is_new] = pairs.insert({faces.piece_of[first], faces.piece_of[second]});
        if (is_new) {
            sums.push_back({shared[0]});
            first_normals.push_back(normal);
        }
        for (std::size_t i = 2; i < shared.size(); ++i)
            sums[number].add({shared[0], shared[i - 1], shared[i]}, normal, 1);
    }
};

std::vector<double> piece_volumes(std::span<const CutPortion> portions) {
    std::vector<double> volumes;
    for (const CutPortion& portion : portions) {
        for (const double volume : piece_volumes(portion.partition))
            volumes.push_back(volume * portion.scale * square(portion.scale));
    }
    return volumes;
}

/// The shortest gaps between the parts that bonds do not yet connect.
class GapFinder {
public:
    struct Gap {
        double width = unlimited;
        Vec3 middle, normal; ///< The normal points from the first piece of the pair to the second.
    };

    explicit GapFinder(OuterFaces faces) : tree_(std::move(faces.tree)), piece_of_(std::move(faces.piece_of)) {}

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

std::vector<Bond> bond_across_portions(std::span<const CutPortion> portions) {
    if (portions.size() < 2) return {};
    SeamFinder finder{OuterFaces(portions), Numbering<PiecePair>()};
    finder.faces.tree.visit_close_pairs(
        [](void* context, std::uint32_t a, std::uint32_t b) { static_cast<SeamFinder*>(context)->add(a, b); }, &finder);
    const std::vector<double> volumes = piece_volumes(portions);
    std::vector<Bond> bonds;
    for (std::size_t i = 0; i < finder.sums.size(); ++i) {
        const auto [a, b] = finder.pairs.keys()[i];
        PatchSums& sums = finder.sums[i];
        if (sums.area < 1e-3 * cross_section(std::min(volumes[a], volumes[b]))) continue;
        // The faces of a pane in a groove look every way.
        if (length(sums.normal) < 1e-3 * sums.area) sums.normal = finder.first_normals[i];
        bonds.push_back({a, b, sums.patch()});
    }
    return bonds;
}

int attach_loose_parts(std::span<const CutPortion> portions, std::vector<Bond>& bonds) {
    const std::vector<double> volumes = piece_volumes(portions);
    DisjointSets connected(volumes.size());
    for (const Bond& bond : bonds) connected.join(bond.a, bond.b);
    SetLabels parts(connected, volumes.size());
    const int loose_parts = static_cast<int>(parts.count) - 1;
    if (loose_parts <= 0) return 0;

    const GapFinder finder{OuterFaces(portions)};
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
        parts = SetLabels(connected, volumes.size());
    }
    return loose_parts;
}

} // namespace spall
