#include "geometry/lattice_hull.h"

#include <algorithm>
#include <queue>
#include <utility>

namespace spall {
namespace {

constexpr std::uint32_t none = ~0U;
constexpr double rounding_height = 2;

class Quickhull {
public:
    Quickhull(std::span<const LatticePoint> points, std::array<std::uint32_t, 4> tetrahedron)
        : points_(points), next_outside_(points.size()), face_from_(points.size()) {
        const auto [a, b, c, d] = tetrahedron;
        faces_.reserve(128);
        add_face({{a, c, b}, {3, 2, 1}});
        add_face({{a, b, d}, {0, 2, 3}});
        add_face({{b, c, d}, {0, 3, 1}});
        add_face({{c, a, d}, {0, 1, 2}});
        for (std::uint32_t point = 0; point < points.size(); ++point) assign(point, 0);
        for (std::uint32_t face = 0; face < 4; ++face) enqueue(face);
    }

    void grow(std::size_t max_vertices) {
        while (!queue_.empty() && live_faces_ / 2 + 2 < max_vertices) {
            const std::uint32_t face = queue_.top().second;
            queue_.pop();
            if (!faces_[face].alive) continue;
            const std::uint32_t point = faces_[face].first_outside;
            faces_[face].first_outside = next_outside_[point];
            if (find_visible(face, point) > rounding_height) {
                add_vertex(point);
            } else {
                enqueue(face);
            }
        }
    }

    std::vector<HullTriangle> triangles() const {
        std::vector<HullTriangle> result;
        result.reserve(live_faces_);
        std::vector<std::uint32_t> index(faces_.size());
        for (std::size_t face = 0; face < faces_.size(); ++face) {
            index[face] = static_cast<std::uint32_t>(result.size());
            if (faces_[face].alive) result.push_back(faces_[face].triangle);
        }
        for (HullTriangle& triangle : result) {
            for (std::uint32_t& neighbour : triangle.neighbours) neighbour = index[neighbour];
        }
        return result;
    }

private:
    struct Face {
        HullTriangle triangle;
        LatticePoint normal;
        double inverse_length;
        std::uint32_t first_outside = none; ///< Heads a list of points, and starts as the farthest of them.
        std::uint32_t seen_from = none;
        bool alive = true;
    };

    void add_face(const HullTriangle& triangle) {
        const LatticePoint origin = points_[triangle.corners[0]];
        const LatticePoint normal = cross(points_[triangle.corners[1]] - origin, points_[triangle.corners[2]] - origin);
        faces_.push_back({triangle, normal, 1 / length(normal.as<double>())});
        ++live_faces_;
    }

    /// Its sign is exact.
    double height(const Face& face, std::uint32_t point) const {
        return double(dot(face.normal, points_[point] - points_[face.triangle.corners[0]])) * face.inverse_length;
    }

    void assign(std::uint32_t point, std::size_t first_face) {
        Face* best = nullptr;
        double greatest = 0;
        for (Face& face : std::span(faces_).subspan(first_face)) {
            const double above = height(face, point);
            if (above <= greatest) continue;
            greatest = above;
            best = &face;
        }
        if (best == nullptr) return;
        const std::uint32_t head = best->first_outside;
        std::uint32_t& link =
            head == none || greatest > height(*best, head) ? best->first_outside : next_outside_[head];
        next_outside_[point] = std::exchange(link, point);
    }

    void enqueue(std::uint32_t face) {
        if (faces_[face].first_outside != none) queue_.emplace(height(faces_[face], faces_[face].first_outside), face);
    }

    /// Returns the point's greatest height above any face.
    double find_visible(std::uint32_t start, std::uint32_t point) {
        visible_.assign(1, start);
        faces_[start].seen_from = point;
        double greatest = height(faces_[start], point);
        for (std::size_t i = 0; i < visible_.size(); ++i) {
            for (const std::uint32_t neighbour : faces_[visible_[i]].triangle.neighbours) {
                if (faces_[neighbour].seen_from == point) continue;
                const double above = height(faces_[neighbour], point);
                if (above <= 0) continue;
                greatest = std::max(greatest, above);
                faces_[neighbour].seen_from = point;
                visible_.push_back(neighbour);
            }
        }
        return greatest;
    }

    void add_vertex(std::uint32_t point) {
        const auto first_new = static_cast<std::uint32_t>(faces_.size());
        for (const std::uint32_t face : visible_) {
            const HullTriangle old = faces_[face].triangle;
            for (std::size_t edge = 0; edge < 3; ++edge) {
                HullTriangle& beyond = faces_[old.neighbours[edge]].triangle;
                if (faces_[old.neighbours[edge]].seen_from == point) continue;
                const std::uint32_t from = old.corners[edge], to = old.corners[(edge + 1) % 3];
                face_from_[from] = static_cast<std::uint32_t>(faces_.size());
                beyond.neighbours[std::ranges::find(beyond.corners, to) - beyond.corners.begin()] = face_from_[from];
                add_face({{from, to, point}, {old.neighbours[edge], none, none}});
            }
        }
        for (std::uint32_t face = first_new; face < faces_.size(); ++face) {
            const std::uint32_t next = face_from_[faces_[face].triangle.corners[1]];
            faces_[face].triangle.neighbours[1] = next;
            faces_[next].triangle.neighbours[2] = face;
        }
        for (const std::uint32_t face : visible_) {
            faces_[face].alive = false;
            for (std::uint32_t orphan = faces_[face].first_outside; orphan != none;) {
                assign(std::exchange(orphan, next_outside_[orphan]), first_new);
            }
        }
        live_faces_ -= visible_.size();
        for (std::uint32_t face = first_new; face < faces_.size(); ++face) enqueue(face);
    }

    std::span<const LatticePoint> points_;
    std::vector<std::uint32_t> next_outside_;
    std::vector<std::uint32_t> face_from_; ///< The new face whose horizon edge starts at a point.
    std::vector<Face> faces_;
    std::vector<std::uint32_t> visible_;
    std::priority_queue<std::pair<double, std::uint32_t>> queue_;
    std::size_t live_faces_ = 0;
};

} // namespace

std::vector<HullTriangle> lattice_hull(std::span<const LatticePoint> points, std::array<std::uint32_t, 4> tetrahedron,
                                       std::size_t max_vertices) {
    Quickhull hull(points, tetrahedron);
    hull.grow(max_vertices);
    return hull.triangles();
}

} // namespace spall
