#include "geometry/self_intersections.h"

#include "core/algebra.h"
#include "geometry/exact.h"

namespace spall {
namespace {

constexpr double accuracy = 1e-13;

using Pair = std::array<std::uint32_t, 2>;
using Stop = SelfIntersections::Stop;
using Sides = std::array<int, 3>;

class IntersectionFinder {
public:
    IntersectionFinder(const Solid& solid, std::vector<Vec3> points, std::span<const std::uint32_t> twins)
        : solid_(solid), twins_(twins), first_crossing_(count_of(points)), limit_(500'000 + 4 * solid.faces.size()) {
        found_.points = std::move(points);
        found_.corner_steps.assign(twins.size(), 0);
    }

    std::optional<SelfIntersections> run(const TriangleTree& tree) {
        planes_.reserve(solid_.faces.size());
        for (const auto& [a, b, c] : tree.triangles()) {
            const auto [x, y, z] = cross(difference<Filtered>(b, a), difference<Filtered>(c, a));
            planes_.push_back({a, {x.value, y.value, z.value}, (x + y + z).error()});
        }
        tree.visit_close_pairs(
            [](void* finder, std::uint32_t a, std::uint32_t b) {
                static_cast<IntersectionFinder*>(finder)->intersect(std::min(a, b), std::max(a, b));
            },
            this);
        if (!failed_) find_triple_points();
        if (failed_) return {};
        for (auto* stops : {&found_.edge_stops, &found_.seam_stops}) {
            std::sort(stops->begin(), stops->end(), [&](const Stop& a, const Stop& b) { return precedes(a, b); });
        }
        return std::move(found_);
    }

private:
    struct FacePlane {
        Vec3 point, normal;
        double doubt; ///< In a height, for each unit of distance from `point`.
    };

    TrianglePoints triangle(std::uint32_t face) const { return points_at(found_.points, solid_.faces[face].points); }
    bool has_point(std::uint32_t face, std::uint32_t point) const {
        const Corners& corners = solid_.faces[face].points;
        return corners[0] == point || corners[1] == point || corners[2] == point;
    }
    template <class Number> Number height(std::uint32_t face, std::uint32_t point) const {
        const auto [a, b, c] = triangle(face);
        return height_over<Number>(a, b, c, found_.points[point]);
    }

    /// Whether the corners of `face`, a shared one aside, lie on both sides of the plane of `other`.
    bool straddles(std::uint32_t face, std::uint32_t other, Sides& sides) {
        const FacePlane& plane = planes_[other];
        for (int i = 0; i < 3; ++i) {
            const std::uint32_t point = solid_.faces[face].points[i];
            if (has_point(other, point)) continue;
            const Vec3 offset = found_.points[point] - plane.point;
            const double rise = dot(plane.normal, offset);
            const bool is_sure = std::abs(rise) > plane.doubt * largest(absolute(offset));
            sides[i] = is_sure ? (rise > 0 ? 1 : -1) : height<Exact>(other, point).sign();
            failed_ = failed_ || sides[i] == 0;
        }
        return std::min({sides[0], sides[1], sides[2]}) < 0 && std::max({sides[0], sides[1], sides[2]}) > 0;
    }

    bool pierces(std::uint32_t edge, std::uint32_t face, int start_side) {
        const Vec3 start = found_.points[solid_.start_of(edge)], end = found_.points[solid_.end_of(edge)];
        const TrianglePoints corners = triangle(face);
        for (int i = 0; i < 3; ++i) {
            const int turn = side_of_plane(start, end, corners[i], corners[(i + 1) % 3]);
            failed_ = failed_ || turn == 0;
            if (turn != -start_side) return false;
        }
        return true;
    }

    std::uint32_t crossing_point(std::uint32_t half_edge, std::uint32_t face, int start_side) {
        const std::uint32_t edge = std::min(half_edge, twins_[half_edge]);
        const auto [number, is_new] = crossings_.insert({edge, face});
        if (is_new) {
            const std::uint32_t start = solid_.start_of(edge), end = solid_.end_of(edge);
            const auto share = [&](auto zero) {
                const auto above = height<decltype(zero)>(face, start);
                return std::array{above, zero, zero, above - height<decltype(zero)>(face, end)};
            };
            const Vec3 span = found_.points[end] - found_.points[start];
            const double along = ratios_of(share, accuracy / length(span)).x;
            found_.points.push_back(found_.points[start] + span * along);
            found_.edge_stops.push_back(
                {edge, along, first_crossing_ + number, face, edge == half_edge ? start_side : -start_side});
        }
        return first_crossing_ + number;
    }

    void intersect(std::uint32_t first, std::uint32_t second) {
        const auto shared =
            std::ranges::count_if(solid_.faces[first].points, [&](auto p) { return has_point(second, p); });
        std::array<Sides, 2> sides{};
        if (failed_ || shared > 1 || !straddles(first, second, sides[0]) || !straddles(second, first, sides[1])) return;
        SelfIntersections::Seam seam{{first, second}, {no_index, no_index}};
        for (std::uint32_t which = 0; which < 2; ++which) {
            for (std::uint32_t i = 0; i < 3; ++i) {
                const std::uint32_t edge = 3 * seam.faces[which] + i, other = seam.faces[1 - which];
                const int side = sides[which][i];
                if (side * sides[which][(i + 1) % 3] >= 0 || !pierces(edge, other, side)) continue;
                seam.ends[(side > 0) == (which == 0) ? 1 : 0] = crossing_point(edge, other, side);
            }
        }
        if (seam.ends[0] == no_index && seam.ends[1] == no_index) return;
        for (std::uint32_t which = 0; which < 2; ++which) {
            for (std::uint32_t i = 0; i < 3; ++i) {
                if (sides[which][i] != 0) continue;
                const std::uint32_t corner = 3 * seam.faces[which] + i;
                found_.corner_steps[corner] -= sides[which][(i + 1) % 3];
                std::replace(seam.ends.begin(), seam.ends.end(), no_index, solid_.start_of(corner));
            }
        }
        failed_ = failed_ || seam.ends[0] == no_index || seam.ends[1] == no_index || found_.seams.size() > limit_;
        seams_.insert(seam.faces);
        found_.seams.push_back(seam);
    }

    /// For the end of a seam. 0 if it is on the face's own edge or corner.
    int side_of(std::uint32_t point, std::uint32_t face) const {
        if (point < first_crossing_) {
            return has_point(face, point) ? 0 : sign_of([&](auto zero) { return height<decltype(zero)>(face, point); });
        }
        const FacePlane& plane = planes_[face];
        const double rise = dot(plane.normal, found_.points[point] - plane.point);
        if (std::abs(rise) > 100 * plane.doubt) return rise > 0 ? 1 : -1; // Covers the point's own inaccuracy.
        const auto [edge, pierced] = crossings_.keys()[point - first_crossing_];
        const std::uint32_t start = solid_.start_of(edge), end = solid_.end_of(edge);
        if (has_point(face, start) && has_point(face, end)) return 0;
        const Exact above = height<Exact>(pierced, start);
        return above.sign() *
               (above * height<Exact>(face, end) - height<Exact>(pierced, end) * height<Exact>(face, start)).sign();
    }

    /// The offset from the first face's first corner, and a divisor for it.
    template <class Number> std::array<Number, 4> meeting_of(const Corners& faces) const {
        std::array<Triple<Number>, 3> normals;
        Triple<Number> heights;
        for (int i = 0; i < 3; ++i) {
            const auto [a, b, c] = triangle(faces[i]);
            normals[i] = cross(difference<Number>(b, a), difference<Number>(c, a));
            heights[i] = dot(normals[i], difference<Number>(a, triangle(faces[0])[0]));
        }
        const auto u = cross(normals[2], normals[0]), v = cross(normals[0], normals[1]);
        const auto along = [&](int axis) { return u[axis] * heights[1] + v[axis] * heights[2]; };
        return {along(0), along(1), along(2), dot(v, normals[2])};
    }

    int side_of_meeting(const Corners& faces, std::uint32_t face) const {
        const auto [x, y, z, divisor] = meeting_of<Exact>(faces);
        const auto [a, b, c] = triangle(face);
        const auto normal = cross(difference<Exact>(b, a), difference<Exact>(c, a));
        const Exact base = dot(normal, difference<Exact>(triangle(faces[0])[0], a));
        return (base * divisor + dot(normal, {x, y, z})).sign() * divisor.sign();
    }

    /// Where two stops are too close to tell apart by position, the one still on the near side of the other's face.
    bool precedes(const Stop& a, const Stop& b) const {
        if (a.line != b.line || a.point == b.point) return a.line < b.line;
        if (length(found_.points[a.point] - found_.points[b.point]) > 1000 * accuracy) return a.along < b.along;
        if (a.point - first_crossing_ < crossings_.keys().size()) return side_of(a.point, b.face) == b.step;
        const auto [first, second] = found_.seams[a.line].faces;
        return side_of_meeting({first, second, a.face}, b.face) == b.step;
    }

    /// Seam i is between the two faces other than face i.
    void try_triple(const Corners& faces, const Corners& seams) {
        Sides steps{};
        for (int i = 0; i < 3; ++i) {
            const Pair& ends = found_.seams[seams[i]].ends;
            steps[i] = side_of(ends[0], faces[i]);
            if (steps[i] == 0 || side_of(ends[1], faces[i]) != -steps[i]) return;
        }
        const auto offset = [&](auto zero) { return meeting_of<decltype(zero)>(faces); };
        const Vec3 point = triangle(faces[0])[0] + ratios_of(offset, accuracy);
        for (int i = 0; i < 3; ++i) {
            const auto [start, end] = found_.seams[seams[i]].ends;
            const double along = dot(point - found_.points[start], found_.points[end] - found_.points[start]);
            found_.seam_stops.push_back({seams[i], along, count_of(found_.points), faces[i], steps[i]});
        }
        found_.points.push_back(point);
    }

    void find_triple_points() {
        const auto face_at = [&](std::uint32_t side) { return found_.seams[side / 2].faces[side % 2]; };
        const Groups sides_on(solid_.faces.size(), 2 * found_.seams.size(), face_at);
        std::size_t work = 0;
        for (std::uint32_t seam = 0; seam < found_.seams.size() && !failed_; ++seam) {
            const auto [a, b] = found_.seams[seam].faces;
            for (const std::uint32_t side : sides_on[sides_on[a].size() < sides_on[b].size() ? a : b]) {
                const std::uint32_t c = face_at(side ^ 1U);
                if (c <= b) continue;
                ++work;
                const Corners seams{seams_.find({b, c}), seams_.find({a, c}), seam};
                if (seams[0] != no_index && seams[1] != no_index) try_triple({a, b, c}, seams);
            }
            failed_ = work > 20 * limit_ || found_.seam_stops.size() > 2 * limit_;
        }
    }

    const Solid& solid_;
    std::span<const std::uint32_t> twins_;
    SelfIntersections found_;
    std::vector<FacePlane> planes_;
    std::uint32_t first_crossing_;
    std::size_t limit_;
    Numbering<Pair> crossings_, seams_;
    bool failed_ = false;
};

} // namespace

std::optional<SelfIntersections> find_self_intersections(const Solid& solid, std::vector<Vec3> points,
                                                         std::span<const std::uint32_t> twins,
                                                         const TriangleTree& tree) {
    return IntersectionFinder(solid, std::move(points), twins).run(tree);
}

} // namespace spall
