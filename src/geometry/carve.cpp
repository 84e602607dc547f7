#include "geometry/carve.h"

#include "core/algebra.h"
#include "geometry/mass_properties.h"

#include <numeric>
#include <utility>

namespace spall {
namespace {

using PointLoop = std::vector<Vec3>;
using Corners3 = std::array<Vec3, 3>;

constexpr double carving_tolerance = 2e-7;

Corners3 corners_of(const Mesh& mesh, const Triangle& triangle) {
    const auto [a, b, c] = triangle.corners;
    return {mesh.positions[a], mesh.positions[b], mesh.positions[c]};
}

Vec3 area_across(const Corners3& corners) { return cross(corners[1] - corners[0], corners[2] - corners[0]); }

HalfSpace plane_through(Vec3 point, Vec3 normal) { return {normal, dot(normal, point)}; }
HalfSpace plane_of(const Corners3& corners) { return plane_through(corners[0], normalized(area_across(corners))); }
HalfSpace flipped(const HalfSpace& plane) { return {-plane.normal, -plane.offset}; }

std::optional<Crossing> crossing_of(const Corners3& corners, Vec3 from, Vec3 direction) {
    const Vec3 a = corners[0] - from, b = corners[1] - from, c = corners[2] - from;
    const Vec3 sides{dot(cross(b, c), direction), dot(cross(c, a), direction), dot(cross(a, b), direction)};
    if (smallest(sides) <= 0 && largest(sides) >= 0) return std::nullopt;
    return Crossing{dot(a * sides.x + b * sides.y + c * sides.z, direction) / (sides.x + sides.y + sides.z),
                    normalized(area_across(corners))};
}

/// A run of triangles that is the fan of one flat, convex polygon. Cutting them as one leaves far fewer slivers.
std::span<const Triangle> polygon_at(const Mesh& mesh, std::span<const Triangle> rest) {
    const Corners3 first = corners_of(mesh, rest[0]);
    const Vec3 normal = area_across(first);
    std::size_t count = 1;
    for (; count < rest.size(); ++count) {
        const Triangle &last = rest[count - 1], &next = rest[count];
        const auto [hub, before, corner] = last.corners;
        if (next.corners != std::array{hub, corner, corner + 1} || next.surface != last.surface ||
            next.role != last.role)
            break;
        const Vec3 added = mesh.positions[corner + 1], previous = mesh.positions[corner];
        const auto turns_left = [&](const Corners3& bend) { return dot(area_across(bend), normal) >= 0; };
        if (std::abs(dot(added - first[0], normalized(normal))) > carving_tolerance ||
            !turns_left({first[0], previous, added}) || !turns_left({mesh.positions[before], previous, added}) ||
            !turns_left({added, first[0], first[1]}))
            break;
    }
    return rest.first(count);
}

PointLoop loop_of(const Mesh& mesh, std::span<const Triangle> fan) {
    PointLoop loop{mesh.positions[fan[0].corners[0]], mesh.positions[fan[0].corners[1]]};
    for (const Triangle& triangle : fan) loop.push_back(mesh.positions[triangle.corners[2]]);
    return loop;
}

struct BoundedTriangle {
    Corners3 corners;
    Bounds bounds;
};

/// A triangle of the surface, which may pass through a polygon.
struct Cutter {
    Bounds bounds;
    HalfSpace plane;
    std::array<HalfSpace, 3> sides;

    explicit Cutter(const Corners3& corners) : bounds(bounds_around(corners)), plane(plane_of(corners)) {
        for (std::size_t i = 0; i < 3; ++i)
            sides[i] = plane_through(corners[i], normalized(cross(corners[(i + 1) % 3] - corners[i], plane.normal)));
    }

    bool passes_through(const PointLoop& polygon) const {
        const auto above = [&](Vec3 point) { return plane.height(point) > carving_tolerance; };
        const auto below = [&](Vec3 point) { return plane.height(point) < -carving_tolerance; };
        const auto is_beside = [&](const HalfSpace& side) {
            return std::ranges::all_of(polygon, [&](Vec3 point) { return side.height(point) > 0; });
        };
        if (std::ranges::none_of(polygon, above) || std::ranges::none_of(polygon, below) ||
            std::ranges::any_of(sides, is_beside))
            return false;
        const PointLoop over = clipped(clipped(clipped(polygon, sides[0]), sides[1]), sides[2]);
        return !std::ranges::all_of(over, above) && !std::ranges::all_of(over, below);
    }
};

/// The solid near some bounds.
class Neighbourhood {
public:
    Neighbourhood(const Mesh& mesh, const Bounds& bounds) {
        const double radius = length(extent(bounds)) / 2;
        const Bounds shadow = grown({seen(centre(bounds)), seen(centre(bounds))}, radius);
        double least = unlimited;
        for (const Triangle& triangle : mesh.triangles) {
            if (triangle.role == FaceRole::interior) fresh_surface_ = triangle.surface;
            if (triangle.role == FaceRole::detail) continue;
            const Corners3 corners = corners_of(mesh, triangle);
            const Bounds outline = bounds_around(corners, [&](Vec3 point) { return seen(point); });
            if (!overlaps(outline, shadow)) continue;
            in_line_.push_back({corners, outline});
            const Vec3 normal = normalized(area_across(corners));
            if (normal == Vec3{} || !overlaps(bounds_around(corners), bounds)) continue;
            near_.emplace_back(corners);
            const double distance = std::abs(dot(normal, centre(bounds) - corners[0]));
            if (distance < least) nearest_surface_ = triangle.surface;
            least = std::min(least, distance);
        }
        // A generated texture serves for its own fresh faces, so a window in a wall keeps to glass.
        const auto* surfaces = mesh.appearance ? &mesh.appearance->surfaces : nullptr;
        if (surfaces != nullptr && nearest_surface_ < surfaces->size() && (*surfaces)[nearest_surface_].pattern)
            fresh_surface_.reset();
    }

    std::uint32_t fresh_surface() const { return fresh_surface_.value_or(nearest_surface_); }

    /// Splits a convex polygon where the surface passes through it, and keeps the parts within.
    std::vector<PointLoop> parts_within(const PointLoop& polygon) const {
        std::vector<PointLoop> parts;
        const Bounds outline = bounds_around(polygon, [&](Vec3 point) { return seen(point); });
        const auto in_line =
            filtered(in_line_, [&](const BoundedTriangle& other) { return overlaps(other.bounds, outline); });
        keep_within(polygon, mapped(near_, [](const Cutter& cutter) { return &cutter; }), in_line, parts);
        return parts;
    }

private:
    /// Along no axis or diagonal, on which edges tend to lie.
    static constexpr Vec3 probe{0.4163, 0.5471, 0.72620064};

    /// Along the probe.
    Vec3 seen(Vec3 point) const { return {dot(point, across_), dot(point, up_), 0}; }

    /// Returns whether all of it is. It is then kept in one part.
    bool keep_within(const PointLoop& polygon, std::span<const Cutter* const> surface,
                     std::span<const BoundedTriangle> in_line, std::vector<PointLoop>& parts) const {
        const Bounds bounds = grown(bounds_around(polygon), carving_tolerance);
        const auto cutters = filtered(surface, [&](const Cutter* other) {
            return overlaps(other->bounds, bounds) && other->passes_through(polygon);
        });
        const std::size_t before = parts.size();
        if (cutters.empty()) {
            if (!holds(mean_of(polygon), in_line)) return false;
        } else {
            const HalfSpace plane = cutters.front()->plane;
            const bool below = keep_within(clipped(polygon, plane), std::span(cutters).subspan(1), in_line, parts);
            if (!keep_within(clipped(polygon, flipped(plane)), std::span(cutters).subspan(1), in_line, parts) || !below)
                return false;
        }
        parts.resize(before);
        parts.push_back(polygon);
        return true;
    }

    /// By the winding number, which must be positive both ways: an open sheet has no inside.
    bool holds(Vec3 point, std::span<const BoundedTriangle> in_line) const {
        const Bounds spot{seen(point), seen(point)};
        int ahead = 0, behind = 0;
        for (const auto& [corners, outline] : in_line) {
            if (!overlaps(outline, spot)) continue;
            if (const auto crossing = crossing_of(corners, point, probe))
                (crossing->distance > 0 ? ahead : behind) += dot(crossing->normal, probe) > 0 ? 1 : -1;
        }
        return ahead > 0 && behind < 0;
    }

    Vec3 across_ = perpendicular(probe), up_ = cross(probe, across_);
    std::vector<Cutter> near_;
    std::vector<BoundedTriangle> in_line_; ///< With their bounds as they are `seen`.
    std::optional<std::uint32_t> fresh_surface_;
    std::uint32_t nearest_surface_ = 0;
};

template <std::size_t size>
void blend(std::vector<std::array<float, size>>& values, const Triangle& triangle, Vec3f weights) {
    if (values.empty()) return;
    std::array<float, size> value{};
    for (std::size_t i = 0; i < size; ++i) {
        for (int corner = 0; corner < 3; ++corner) value[i] += values[triangle.corners[corner]][i] * weights[corner];
    }
    values.push_back(value);
}

/// Its corners are the last `count` vertices.
void add_fan(Mesh& mesh, std::size_t count, std::uint32_t surface, FaceRole role) {
    const auto first = static_cast<std::uint32_t>(mesh.positions.size() - count);
    for (std::uint32_t i = 2; i < count; ++i)
        mesh.triangles.push_back({{first, first + i - 1, first + i}, surface, role});
}

void add_remnant(Mesh& mesh, const Triangle& triangle, const PointLoop& loop) {
    const Corners3 corners = corners_of(mesh, triangle);
    const Vec3 normal = area_across(corners) / length_squared(area_across(corners));
    for (const Vec3 point : loop) {
        const Vec3 a = corners[0] - point, b = corners[1] - point, c = corners[2] - point;
        const Vec3f weights =
            Vec3{dot(cross(b, c), normal), dot(cross(c, a), normal), dot(cross(a, b), normal)}.as<float>();
        mesh.positions.push_back(point);
        if (!mesh.normals.empty()) {
            const auto [i, j, k] = triangle.corners;
            mesh.normals.push_back(
                normalized(mesh.normals[i] * weights.x + mesh.normals[j] * weights.y + mesh.normals[k] * weights.z));
        }
        blend(mesh.uvs, triangle, weights);
        blend(mesh.second_uvs, triangle, weights);
        blend(mesh.tangents, triangle, weights);
        blend(mesh.colours, triangle, weights);
        if (!mesh.tangents.empty()) {
            auto& [x, y, z, side] = mesh.tangents.back();
            const Vec3f unit = normalized(Vec3f{x, y, z});
            mesh.tangents.back() = {unit.x, unit.y, unit.z, side < 0 ? -1.0F : 1.0F};
        }
    }
    add_fan(mesh, loop.size(), triangle.surface, triangle.role);
}

void add_fresh_face(Mesh& mesh, const PointLoop& loop, Vec3 normal, std::uint32_t surface) {
    const Vec3 across = perpendicular(normal), along = cross(normal, across);
    for (const Vec3 point : loop) {
        const std::array uv{float(dot(point, across)), float(dot(point, along))};
        mesh.positions.push_back(point);
        if (!mesh.normals.empty()) mesh.normals.push_back(normal.as<float>());
        if (!mesh.uvs.empty()) mesh.uvs.push_back(uv);
        if (!mesh.second_uvs.empty()) mesh.second_uvs.push_back(uv);
        if (!mesh.tangents.empty()) mesh.tangents.push_back({float(across.x), float(across.y), float(across.z), 1});
        if (!mesh.colours.empty()) mesh.colours.push_back({1, 1, 1, 1});
    }
    add_fan(mesh, loop.size(), surface, FaceRole::interior);
}

PointLoop reversed(const PointLoop& loop) { return {loop.rbegin(), loop.rend()}; }

void integrate(SolidIntegral& integral, const PointLoop& loop) {
    for (std::size_t i = 2; i < loop.size(); ++i) integral.add_triangle(loop[0], loop[i - 1], loop[i]);
}

/// Empty if it only touches the solid of the planes, as the wall of an earlier bite may.
PointLoop part_within(PointLoop loop, std::span<const HalfSpace> planes) {
    for (const HalfSpace& plane : planes) {
        if (std::ranges::none_of(loop, [&](Vec3 point) { return plane.height(point) < -carving_tolerance; })) return {};
        loop = clipped(loop, plane);
    }
    return loop.size() >= 3 ? loop : PointLoop{};
}

/// What is left of a polygon without its part within the planes. Only those that bound that part cut it.
std::vector<PointLoop> parts_around(PointLoop loop, const PointLoop& inside, std::span<const HalfSpace> planes) {
    std::vector<PointLoop> parts;
    for (const HalfSpace& plane : planes) {
        if (std::ranges::none_of(inside, [&](Vec3 point) { return plane.height(point) > -carving_tolerance; }))
            continue;
        if (PointLoop part = clipped(loop, flipped(plane)); part.size() >= 3) parts.push_back(std::move(part));
        loop = clipped(loop, plane);
    }
    return parts;
}

void compact_vertices(Mesh& mesh) {
    std::vector<std::uint32_t> kept_before(mesh.positions.size() + 1);
    for (const Triangle& triangle : mesh.triangles) {
        for (const std::uint32_t corner : triangle.corners) kept_before[corner + 1] = 1;
    }
    std::partial_sum(kept_before.begin(), kept_before.end(), kept_before.begin());
    for (Triangle& triangle : mesh.triangles) {
        for (std::uint32_t& corner : triangle.corners) corner = kept_before[corner];
    }
    const auto close_up = [&](auto& values) {
        for (std::size_t i = 0; i < values.size(); ++i) values[kept_before[i]] = values[i];
        if (!values.empty()) values.resize(kept_before.back());
    };
    close_up(mesh.positions);
    close_up(mesh.normals);
    close_up(mesh.uvs);
    close_up(mesh.second_uvs);
    close_up(mesh.tangents);
    close_up(mesh.colours);
}

} // namespace

std::vector<Crossing> crossings(const Mesh& mesh, Vec3 from, Vec3 direction) {
    // People aim at the middle of a face, which is on the edge between two triangles.
    const Vec3 aside = perpendicular(direction);
    from += aside * 0.7e-6 + cross(direction, aside) * 0.3e-6;
    std::vector<Crossing> found;
    for (const Triangle& triangle : mesh.triangles) {
        if (triangle.role == FaceRole::detail) continue;
        if (const auto crossing = crossing_of(corners_of(mesh, triangle), from, direction)) found.push_back(*crossing);
    }
    std::ranges::stable_sort(found, {}, &Crossing::distance);
    return found;
}

std::optional<double> carve(Mesh& mesh, const Polyhedron& bite) {
    const Bounds bounds = bounds_around(bite.corners());
    const Neighbourhood solid(mesh, bounds);
    SolidIntegral lost(centre(bounds));
    bool changed = false;
    const std::vector<HalfSpace> planes =
        mapped(bite.faces, [](const Polyhedron::Face& face) { return plane_through(face.loop[0], face.normal); });
    const std::vector<Triangle> before = std::exchange(mesh.triangles, {});
    for (std::span<const Triangle> rest = before, fan; !rest.empty(); rest = rest.subspan(fan.size())) {
        fan = polygon_at(mesh, rest);
        const auto is_near = [&](const Triangle& triangle) {
            return overlaps(bounds_around(corners_of(mesh, triangle)), bounds);
        };
        const PointLoop inside =
            std::ranges::any_of(fan, is_near) ? part_within(loop_of(mesh, fan), planes) : PointLoop{};
        const auto area = [&](const Triangle& triangle) {
            return length_squared(area_across(corners_of(mesh, triangle)));
        };
        if (inside.empty() || area(*std::ranges::max_element(fan, {}, area)) == 0) {
            mesh.triangles.insert(mesh.triangles.end(), fan.begin(), fan.end());
            continue;
        }
        changed = true;
        if (fan[0].role != FaceRole::detail) integrate(lost, inside);
        for (const PointLoop& remnant : parts_around(loop_of(mesh, fan), inside, planes))
            add_remnant(mesh, *std::ranges::max_element(fan, {}, area), remnant);
    }
    // A hollow that reaches no surface could not be seen.
    if (!changed) return std::nullopt;
    for (const Polyhedron::Face& face : bite.faces) {
        for (const PointLoop& part : solid.parts_within(face.loop)) {
            integrate(lost, part);
            add_fresh_face(mesh, reversed(part), -face.normal, solid.fresh_surface());
        }
    }
    compact_vertices(mesh);
    return std::max(0.0, lost.volume());
}

void add_cracks(Mesh& mesh, std::span<const std::vector<Vec3>> sheets) {
    Bounds bounds;
    for (const PointLoop& sheet : sheets) bounds = merged(bounds, bounds_around(sheet));
    const Neighbourhood solid(mesh, bounds);
    for (const PointLoop& sheet : sheets) {
        const Vec3 normal = normalized(area_across({sheet[0], sheet[1], sheet[2]}));
        for (const PointLoop& part : solid.parts_within(sheet)) {
            add_fresh_face(mesh, part, normal, solid.fresh_surface());
            add_fresh_face(mesh, reversed(part), -normal, solid.fresh_surface());
        }
    }
}

double enclosed_volume(const Mesh& mesh) {
    SolidIntegral integral(mesh.positions.empty() ? Vec3{} : mesh.positions.front());
    for (const Triangle& triangle : mesh.triangles) {
        const auto [a, b, c] = corners_of(mesh, triangle);
        if (triangle.role != FaceRole::detail) integral.add_triangle(a, b, c);
    }
    return integral.volume();
}

} // namespace spall
