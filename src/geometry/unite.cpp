// Every stretch of an edge or a seam gets the winding number just in front of it, by counting crossings from one ray
// cast per shell. The stretches with 0 outline what stays of each face; those with -1, what stays but is turned over.
#include "geometry/repair_stages.h"

#include "geometry/exact.h"
#include "geometry/self_intersections.h"
#include "geometry/triangulate.h"

#include <limits>

namespace spall {
namespace {

constexpr int unknown = std::numeric_limits<int>::min();
constexpr std::uint64_t attempts = 3;

class Uniter {
public:
    Uniter(Solid& solid, const std::vector<std::uint32_t>& twins, const SelfIntersections& found)
        : solid_(solid), twins_(twins), found_(found),
          on_edge_(twins.size(), found.edge_stops.size(), [&](std::uint32_t i) { return found.edge_stops[i].line; }),
          on_seam_(found.seams.size(), found.seam_stops.size(),
                   [&](std::uint32_t i) { return found.seam_stops[i].line; }),
          sides_on_(solid.faces.size(), 2 * found.seams.size(),
                    [&](std::uint32_t side) { return found.seams[side / 2].faces[side % 2]; }),
          windings_(twins.size(), unknown) {}

    /// Fails if two ways of counting disagree, as they would if two crossings coincided exactly.
    bool find_windings(const Groups& shells, const TriangleTree& tree) {
        for (std::uint32_t shell = 0; shell < shells.size(); ++shell) {
            if (!spread_from(anchor(shells[shell], tree))) return false;
        }
        return find_seam_windings() && triple_points_agree();
    }

    /// Returns how many faces were trimmed or buried.
    int rebuild(const SetLabels& shells, std::optional<int> least_winding) {
        std::vector<bool> crossed(shells.count, false);
        for (const auto& seam : found_.seams)
            crossed[shells.of[seam.faces[0]]] = crossed[shells.of[seam.faces[1]]] = true;
        solid_.points.insert(solid_.points.end(), found_.points.begin() + std::ssize(solid_.points),
                             found_.points.end());
        for (std::uint32_t corner = 0; corner < twins_.size(); ++corner) {
            const std::uint32_t point = solid_.start_of(corner);
            if (crossed[shells.of[corner / 3]]) solid_.points[point] = found_.points[point];
        }
        const int outside = least_winding.value_or(1) - 1;
        int changed = 0;
        for (std::uint32_t face = 0; face < solid_.faces.size(); ++face) {
            const int winding = windings_[std::size_t{3} * face];
            const bool whole = sides_on_[face].empty();
            if (whole && winding == outside) {
                faces_.push_back(solid_.faces[face]);
                continue;
            }
            ++changed;
            if (!whole) add_region(face, outside);
            if (!least_winding && (!whole || winding == -1)) add_region(face, -1);
        }
        solid_.faces = std::move(faces_);
        return changed;
    }

private:
    /// Calls `visit(from, to, change)` for each stretch of a line, with the winding's change since the line's start.
    /// Returns the change over the whole line.
    template <class Visit>
    static int walk(std::uint32_t from, std::uint32_t to, std::span<const std::uint32_t> indices, const auto& stops,
                    bool forwards, const Visit& visit) {
        int change = 0;
        for (std::size_t i = 0; i < indices.size(); ++i) {
            const auto& stop = stops[indices[forwards ? i : indices.size() - 1 - i]];
            visit(from, stop.point, change);
            from = stop.point;
            change += forwards ? stop.step : -stop.step;
        }
        visit(from, to, change);
        return change;
    }
    template <class Visit> int walk_edge(std::uint32_t edge, const Visit& visit) const {
        return walk(solid_.start_of(edge), solid_.end_of(edge), on_edge_[std::min(edge, twins_[edge])],
                    found_.edge_stops, edge < twins_[edge], visit);
    }
    template <class Visit> int walk_seam(std::uint32_t seam, const Visit& visit) const {
        const auto [from, to] = found_.seams[seam].ends;
        return walk(from, to, on_seam_[seam], found_.seam_stops, true, visit);
    }

    /// Sets the winding of one half-edge by a ray from the shell's longest stretch, and returns that half-edge.
    std::uint32_t anchor(std::span<const std::uint32_t> faces, const TriangleTree& tree) {
        std::uint32_t best = 0;
        double longest = -1;
        int change_there = 0;
        Vec3 origin;
        for (const std::uint32_t face : faces.first(std::min<std::size_t>(faces.size(), 64))) {
            for (std::uint32_t edge = 3 * face; edge < 3 * face + 3; ++edge) {
                walk_edge(edge, [&](std::uint32_t from, std::uint32_t to, int change) {
                    const Vec3 span = found_.points[to] - found_.points[from];
                    if (length_squared(span) <= longest) return;
                    longest = length_squared(span);
                    best = edge;
                    change_there = change;
                    origin = found_.points[from] + span * 0.381966;
                });
            }
        }
        const std::uint32_t left = best / 3, right = twins_[best] / 3;
        const auto& [a, b, c] = tree.triangles()[left];
        const bool convex =
            side_of_plane(a, b, c, found_.points[solid_.start_of(previous_half_edge(twins_[best]))]) < 0;
        const Vec3 direction = Random(best).direction();
        const bool before_left = dot(direction, area_normal(tree.triangles()[left])) > 0;
        const bool before_right = dot(direction, area_normal(tree.triangles()[right])) > 0;
        int winding = (convex ? before_left || before_right : before_left && before_right) ? 0 : -1;
        tree.cast(origin, direction, hits_);
        for (const TriangleTree::Hit& hit : hits_) {
            if (hit.triangle != left && hit.triangle != right) winding += hit.leaves ? 1 : -1;
        }
        windings_[best] = winding - change_there;
        return best;
    }

    bool spread_from(std::uint32_t first) {
        bool agreed = true;
        for (std::vector<std::uint32_t> pending{first}; !pending.empty();) {
            const std::uint32_t edge = pending.back(), next = next_half_edge(edge);
            pending.pop_back();
            const int at_end = windings_[edge] + walk_edge(edge, [](std::uint32_t, std::uint32_t, int) {});
            for (const auto& [other, winding] :
                 {std::pair{twins_[edge], at_end}, {next, at_end + found_.corner_steps[next]}}) {
                if (windings_[other] == unknown) {
                    windings_[other] = winding;
                    pending.push_back(other);
                }
                agreed = agreed && windings_[other] == winding;
            }
        }
        return agreed;
    }

    /// A seam's winding is the one in front of both its faces: the lower of the two beside its end, along the edge.
    bool find_seam_windings() {
        std::vector<int> at_point(found_.points.size(), unknown);
        int winding = 0;
        for (std::size_t i = 0; i < found_.edge_stops.size(); ++i) {
            const auto& stop = found_.edge_stops[i];
            if (i == 0 || found_.edge_stops[i - 1].line != stop.line) winding = windings_[stop.line];
            at_point[stop.point] = std::min(winding, winding + stop.step);
            winding += stop.step;
        }
        for (std::uint32_t seam = 0; seam < found_.seams.size(); ++seam) {
            const int start = at_point[found_.seams[seam].ends[0]], end = at_point[found_.seams[seam].ends[1]];
            const int change = walk_seam(seam, [](std::uint32_t, std::uint32_t, int) {});
            if (start != unknown && end != unknown && start + change != end) return false;
            seam_windings_.push_back(start != unknown ? start : end - change);
        }
        return true;
    }

    bool triple_points_agree() const {
        std::vector<int> at_point(found_.points.size(), unknown);
        int winding = 0;
        for (std::size_t i = 0; i < found_.seam_stops.size(); ++i) {
            const auto& stop = found_.seam_stops[i];
            if (i == 0 || found_.seam_stops[i - 1].line != stop.line) winding = seam_windings_[stop.line];
            const int in_front = std::min(winding, winding + stop.step);
            if (at_point[stop.point] != unknown && at_point[stop.point] != in_front) return false;
            at_point[stop.point] = in_front;
            winding += stop.step;
        }
        return true;
    }

    /// Adds the part of a face that has this winding number in front of it.
    void add_region(std::uint32_t index, int level) {
        outline_.clear();
        for (std::uint32_t edge = 3 * index; edge < 3 * index + 3; ++edge) {
            walk_edge(edge, [&](std::uint32_t from, std::uint32_t to, int change) {
                if (windings_[edge] + change == level) outline_.push_back({from, to});
            });
        }
        for (const std::uint32_t side : sides_on_[index]) {
            walk_seam(side / 2, [&](std::uint32_t from, std::uint32_t to, int change) {
                if (side % 2 == 0) std::swap(from, to);
                if (seam_windings_[side / 2] + change == level) outline_.push_back({from, to});
                if (seam_windings_[side / 2] + change + 1 == level) outline_.push_back({to, from});
            });
        }
        if (outline_.empty()) return;
        triangles_.clear();
        triangulator_.fill(outline_, solid_.points, area_normal(solid_.triangle(index)), triangles_);
        for (const Corners& points : triangles_) {
            Solid::Face face = solid_.faces[index];
            face.points = points;
            for (int i = 0; i < 3; ++i) face.vertices[i] = vertex_at(index, points[i]);
            if (level < 0) turn_over(solid_, face);
            faces_.push_back(face);
        }
    }

    std::uint32_t vertex_at(std::uint32_t index, std::uint32_t point) {
        const Solid::Face& face = solid_.faces[index];
        for (int i = 0; i < 3; ++i) {
            if (face.points[i] == point) return face.vertices[i];
        }
        const auto [number, is_new] = blended_.insert({index, point});
        if (is_new) {
            const TrianglePoints corners = solid_.triangle(index);
            const auto share = [&](int i) {
                return length(area_normal({solid_.points[point], corners[(i + 1) % 3], corners[(i + 2) % 3]})) + 1e-30;
            };
            const Vec3 weights = Vec3{share(0), share(1), share(2)} / (share(0) + share(1) + share(2));
            blends_.push_back(append_blend(solid_.attributes, solid_.attributes, face.vertices, weights.as<float>()));
        }
        return blends_[number];
    }

    Solid& solid_;
    const std::vector<std::uint32_t>& twins_;
    const SelfIntersections& found_;
    Groups on_edge_, on_seam_, sides_on_;
    std::vector<int> windings_, seam_windings_; ///< At the start of each half-edge and of each seam.
    std::vector<TriangleTree::Hit> hits_;
    std::vector<Solid::Face> faces_;
    std::vector<DirectedEdge> outline_;
    std::vector<Corners> triangles_;
    Triangulator triangulator_;
    Numbering<std::array<std::uint32_t, 2>> blended_;
    std::vector<std::uint32_t> blends_;
};

} // namespace

TriangleTree unite(Solid& solid, Repairs& repairs, std::optional<int> least_winding) {
    const std::vector<std::uint32_t> twins = make_edges_simple(solid);
    const SetLabels shells = connected_faces(twins);
    for (std::uint64_t attempt = 0; attempt < attempts; ++attempt) {
        std::vector<Vec3> points = perturbed_points(solid, shells, attempt);
        TriangleTree tree(all_triangles(solid, points));
        const std::optional<SelfIntersections> found = find_self_intersections(solid, std::move(points), twins, tree);
        if (!found) continue;
        if (shells.count > 1 || !found->seams.empty()) {
            Uniter uniter(solid, twins, *found);
            if (!uniter.find_windings(shells.groups(), tree)) continue;
            repairs.overlapping_triangles = uniter.rebuild(shells, least_winding);
        }
        if (repairs.overlapping_triangles > 0) return TriangleTree(all_triangles(solid, solid.points));
        tree.nudge(all_triangles(solid, solid.points));
        return tree;
    }
    repairs.overlaps_remain = true;
    return TriangleTree(all_triangles(solid, solid.points));
}

} // namespace spall
