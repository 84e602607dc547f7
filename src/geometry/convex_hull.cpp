// The points are stretched to fill an integer lattice, which gives a needle or a flake as many digits across as along.
// The lattice decides which points are joined; the hull's vertices are the caller's own points.
#include "geometry/convex_hull.h"

#include "core/algebra.h"
#include "core/text.h"
#include "core/try.h"
#include "geometry/lattice_hull.h"

namespace spall {
namespace {

constexpr std::uint32_t unassigned = ~0U;

/// A large tetrahedron among the points, and their box in its axes.
struct Frame {
    std::array<std::uint32_t, 4> tetrahedron{};
    Vec3 origin;
    Mat3 axes;
    Bounds box;
};

template <class Measure> std::uint32_t farthest(std::span<const Vec3> points, const Measure& measure) {
    return static_cast<std::uint32_t>(std::ranges::max_element(points, {}, measure) - points.begin());
}

Result<Frame> frame_of(std::span<const Vec3> points) {
    const std::uint32_t a = farthest(points, [&](Vec3 p) { return length_squared(p - points[0]); });
    const Vec3 origin = points[a];
    const std::uint32_t b = farthest(points, [&](Vec3 p) { return length_squared(p - origin); });
    const double size = length(points[b] - origin);
    const double noise = std::max(1e-10 * size, 2e-15 * largest(absolute(origin)));
    if (!(size < 1e100)) return Error{"the hull's points are too far apart"};
    if (size <= noise) return Error{"the hull has no volume: its points are all the same"};

    const Vec3 along = (points[b] - origin) / size;
    std::uint32_t c = farthest(points, [&](Vec3 p) { return length_squared(cross(along, p - origin)); });
    const Vec3 area = cross(along, points[c] - origin);
    if (length(area) <= noise) return Error{"the hull has no volume: its points lie on one line"};

    const Vec3 across = normalized(cross(area, along));
    const Vec3 up = cross(along, across);
    std::uint32_t d = farthest(points, [&](Vec3 p) { return std::abs(dot(up, p - origin)); });
    const double height = dot(up, points[d] - origin);
    if (std::abs(height) <= noise) return Error{"the hull has no volume: its points lie in one plane"};
    if (height < 0) std::swap(c, d);

    Frame frame{{a, b, c, d}, origin, {along, across, up}, {}};
    for (const Vec3 point : points) frame.box = merged(frame.box, transposed_times(frame.axes, point - origin));
    return frame;
}

std::vector<LatticePoint> on_lattice(std::span<const Vec3> points, const Frame& frame) {
    const Vec3 widths = extent(frame.box);
    const Vec3 scale = Vec3{1 / widths.x, 1 / widths.y, 1 / widths.z} * double(lattice_size);
    std::vector<LatticePoint> lattice;
    lattice.reserve(points.size());
    for (const Vec3 point : points) {
        const Vec3 local = transposed_times(frame.axes, point - frame.origin) - frame.box.low;
        lattice.push_back((scaled(local, scale) + Vec3{0.5, 0.5, 0.5}).as<std::int64_t>());
    }
    return lattice;
}

/// Gathers triangles into flat polygons, largest first, and keeps each polygon a disc.
class FaceMerger {
public:
    FaceMerger(std::span<const Vec3> points, const Frame& frame, std::vector<HullTriangle> triangles)
        : points_(points), frame_(frame), triangles_(std::move(triangles)), face_of_(triangles_.size(), unassigned),
          corners_(points.size()) {}

    ConvexHull merge() {
        std::vector<std::pair<double, std::uint32_t>> by_size;
        by_size.reserve(triangles_.size());
        for (std::uint32_t i = 0; i < triangles_.size(); ++i) by_size.emplace_back(-length_squared(area_vector(i)), i);
        std::ranges::sort(by_size);
        hull_.faces.reserve(triangles_.size());
        hull_.corners.reserve(3 * triangles_.size());
        for (const auto& [size, triangle] : by_size) {
            if (face_of_[triangle] == unassigned) add_face(triangle);
        }
        mark_straight_corners();
        return without_straight_corners();
    }

private:
    struct Corner {
        std::uint32_t last_face = unassigned;
        std::uint32_t next = unassigned; ///< Along the rim of `last_face`.
        std::uint32_t faces = 0;
        std::uint32_t vertex = unassigned;
        bool straight = false;
    };

    Vec3 area_vector(std::uint32_t triangle) const {
        const auto [a, b, c] = triangles_[triangle].corners;
        return cross(points_[b] - points_[a], points_[c] - points_[a]);
    }

    /// Covers the rounding to the lattice, and points that have been through floats.
    double flatness(Vec3 normal) const {
        const Vec3 widths = extent(frame_.box);
        return 4 * dot(absolute(transposed_times(frame_.axes, normal)), widths) / double(lattice_size) +
               std::min(5e-7 * widths.x, 1e-3 * smallest(widths));
    }

    bool keeps_disc(const HullTriangle& triangle, std::uint32_t face) const {
        int shared_edges = 0, shared_corners = 0;
        for (std::size_t i = 0; i < 3; ++i) {
            shared_edges += face_of_[triangle.neighbours[i]] == face ? 1 : 0;
            shared_corners += corners_[triangle.corners[i]].last_face == face ? 1 : 0;
        }
        return shared_edges == 2 || (shared_edges == 1 && shared_corners == 2);
    }

    void add_face(std::uint32_t seed) {
        const auto face = static_cast<std::uint32_t>(hull_.faces.size());
        const Vec3 normal = normalized(area_vector(seed));
        const Vec3 anchor = points_[triangles_[seed].corners[0]];
        const double tolerance = flatness(normal);
        const auto in_plane = [&](std::uint32_t p) { return std::abs(dot(normal, points_[p] - anchor)) <= tolerance; };
        Vec3 area;
        const auto take = [&](std::uint32_t triangle) {
            face_of_[triangle] = face;
            members_.push_back(triangle);
            area += area_vector(triangle);
            for (const std::uint32_t corner : triangles_[triangle].corners) corners_[corner].last_face = face;
        };
        members_.clear();
        take(seed);
        for (std::size_t i = 0; i < members_.size(); ++i) {
            for (const std::uint32_t next : triangles_[members_[i]].neighbours) {
                if (face_of_[next] == unassigned && std::ranges::all_of(triangles_[next].corners, in_plane) &&
                    keeps_disc(triangles_[next], face)) {
                    take(next);
                }
            }
        }
        const auto first = static_cast<std::uint32_t>(hull_.corners.size());
        trace_rim(face);
        hull_.faces.push_back({normalized(area), 0, first, static_cast<std::uint32_t>(hull_.corners.size()) - first});
    }

    void trace_rim(std::uint32_t face) {
        std::uint32_t start = unassigned;
        for (const std::uint32_t member : members_) {
            const HullTriangle& triangle = triangles_[member];
            for (std::size_t i = 0; i < 3; ++i) {
                if (face_of_[triangle.neighbours[i]] == face) continue;
                corners_[triangle.corners[i]].next = triangle.corners[(i + 1) % 3];
                start = std::min(start, triangle.corners[i]);
            }
        }
        std::uint32_t corner = start;
        do {
            hull_.corners.push_back(corner);
            ++corners_[corner].faces;
            corner = corners_[corner].next;
        } while (corner != start);
    }

    /// A corner of only two faces lies along the edge between them.
    void mark_straight_corners() {
        const double tolerance = 2e-5 * extent(frame_.box).x;
        for (const ConvexHull::Face& face : hull_.faces) {
            const auto loop = std::span(hull_.corners).subspan(face.first, face.count);
            for (std::size_t i = 0; i < loop.size(); ++i) {
                if (corners_[loop[i]].faces != 2) continue;
                const Vec3 before = points_[loop[(i + loop.size() - 1) % loop.size()]];
                const Vec3 chord = points_[loop[(i + 1) % loop.size()]] - before;
                corners_[loop[i]].straight =
                    length(cross(chord, points_[loop[i]] - before)) <= tolerance * length(chord);
            }
        }
    }

    ConvexHull without_straight_corners() {
        ConvexHull result;
        result.faces.reserve(hull_.faces.size());
        result.corners.reserve(hull_.corners.size());
        result.vertices.reserve(triangles_.size() / 2 + 2);
        const auto is_kept = [&](std::uint32_t point) { return !corners_[point].straight; };
        for (const ConvexHull::Face& face : hull_.faces) {
            const auto loop = std::span(hull_.corners).subspan(face.first, face.count);
            const auto count = static_cast<std::uint32_t>(std::ranges::count_if(loop, is_kept));
            if (count < 3) continue;
            ConvexHull::Face kept{face.normal, -unlimited, static_cast<std::uint32_t>(result.corners.size()), count};
            for (const std::uint32_t point : loop) {
                if (!is_kept(point)) continue;
                if (corners_[point].vertex == unassigned) {
                    corners_[point].vertex = static_cast<std::uint32_t>(result.vertices.size());
                    result.vertices.push_back(points_[point]);
                }
                result.corners.push_back(corners_[point].vertex);
                kept.offset = std::max(kept.offset, dot(face.normal, points_[point]));
            }
            result.faces.push_back(kept);
        }
        return result;
    }

    std::span<const Vec3> points_;
    const Frame& frame_;
    std::vector<HullTriangle> triangles_;
    std::vector<std::uint32_t> face_of_;
    std::vector<Corner> corners_;
    std::vector<std::uint32_t> members_;
    ConvexHull hull_; ///< Its corners index the points.
};

} // namespace

Result<ConvexHull> convex_hull(std::span<const Vec3> points, std::size_t max_vertices) {
    if (points.size() < 4) return Error{concat("a hull needs at least 4 points, and this one has ", points.size())};
    for (std::size_t i = 0; i < points.size(); ++i) {
        if (!is_finite(points[i])) return Error{concat("point ", i, " of the hull is not finite")};
    }
    SPALL_TRY_ASSIGN(const Frame frame, frame_of(points));
    return FaceMerger(points, frame, lattice_hull(on_lattice(points, frame), frame.tetrahedron, max_vertices)).merge();
}

double volume(const ConvexHull& hull) {
    double six_volumes = 0;
    for (const ConvexHull::Face& face : hull.faces) {
        const auto corner = [&](std::uint32_t i) {
            return hull.vertices[hull.corners[face.first + i]] - hull.vertices[0];
        };
        for (std::uint32_t i = 2; i < face.count; ++i) six_volumes += dot(corner(0), cross(corner(i - 1), corner(i)));
    }
    return six_volumes / 6;
}

} // namespace spall
