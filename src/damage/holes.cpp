#include "damage/holes.h"

#include "asset/checks.h"
#include "core/algebra.h"
#include "core/elementary.h"
#include "core/random.h"
#include "geometry/carve.h"

namespace spall {
namespace {

constexpr int side_count = 8, crack_count = 9, stretches_of_a_crack = 3;
/// They bound the time that a round takes, and a body's memory.
constexpr std::size_t most_cavities = 2000;

Vec3 spoke(double turns) { return {portable::cos(2 * pi * turns), portable::sin(2 * pi * turns), 0}; }

double distance_from_z(Vec3 point) { return std::sqrt(square(point.x) + square(point.y)); }

/// Of the solid of its planes, with room for their raggedness.
double outer_radius(const Cavity& cavity) { return 1.6 * std::max(cavity.first_radius, cavity.last_radius); }

Polyhedron solid_of(const Cavity& cavity) {
    const double half = 2 * outer_radius(cavity);
    const Vec3 middle = cavity.pose * Vec3{0, 0, cavity.length / 2};
    const Mat3 axes = to_matrix(cavity.pose.rotation);
    const std::array<Vec3, 3> reaches{axes.x * half, axes.y * half, axes.z * cavity.length};
    Polyhedron solid;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        for (const double side : {1.0, -1.0}) {
            const Vec3 out = reaches[axis] * side, u = reaches[(axis + 1) % 3] * side, v = reaches[(axis + 2) % 3];
            const Vec3 face = middle + out;
            solid.faces.push_back({{face - u - v, face + u - v, face + u + v, face - u + v}, normalized(out)});
        }
    }
    for (const HalfSpace& plane : cavity.planes()) solid.clip(plane, Polyhedron::uncut);
    return solid;
}

/// A crack seldom runs square through a plate, and it is the slant that makes it show.
std::vector<std::vector<Vec3>> cracks_of(const Cavity& cavity) {
    Random random(cavity.seed + 1);
    std::vector<std::vector<Vec3>> sheets;
    const auto add = [&](Vec3 from, Vec3 to, double slant) {
        const Vec3 up = (Vec3{0, 0, 1} + cross({0, 0, 1}, normalized(to - from)) * slant) * (cavity.length / 2);
        sheets.push_back(
            {cavity.pose * (from - up), cavity.pose * (to - up), cavity.pose * (to + up), cavity.pose * (from + up)});
    };
    const Vec3 middle{0, 0, cavity.length / 2};
    Vec3 ring;
    for (int crack = 0; crack < crack_count; ++crack) {
        const double heading = (crack + random.uniform(0, 0.7)) / crack_count;
        const double stride = cavity.crack_length * random.uniform(0.45, 1) / stretches_of_a_crack;
        Vec3 from = middle;
        for (int stretch = 0; stretch < stretches_of_a_crack; ++stretch) {
            const Vec3 to = from + spoke(heading + random.uniform(-0.03, 0.03)) * stride;
            add(from, to, 0.6 / (stretch + 1));
            if (stretch == 0 && crack > 0) add(ring, to, 0.4);
            if (stretch == 0) ring = to;
            from = to;
        }
    }
    return sheets;
}

} // namespace

std::vector<HalfSpace> Cavity::planes() const {
    std::vector<HalfSpace> found;
    const auto add = [&](Vec3 normal, Vec3 point) {
        const Vec3 unit = pose.rotation * normalized(normal);
        found.push_back({unit, dot(unit, pose * point)});
    };
    add({0, 0, -1}, {});
    add({0, 0, 1}, {0, 0, length});
    Random random(seed);
    for (int side = 0; side < side_count; ++side) {
        const Vec3 out = spoke((side + random.uniform(0, 0.5)) / side_count);
        const double slope = (last_radius - first_radius) / length * random.uniform(0.75, 1.15);
        add(out - Vec3{0, 0, slope}, out * first_radius);
    }
    return found;
}

double Cavity::distance_from_axis(Vec3 point) const { return distance_from_z(inverse(pose) * point); }

bool Cavity::may_meet(Vec3 point, Vec3 direction) const {
    const Vec3 from = inverse(pose) * point, along = inverse(pose.rotation) * direction;
    // The line's nearest approach to the axis, between the two ends.
    double nearest = -(from.x * along.x + from.y * along.y) / (square(along.x) + square(along.y) + 1e-30);
    if (along.z != 0) {
        const double first = -from.z / along.z, last = (length - from.z) / along.z;
        nearest = std::clamp(nearest, std::min(first, last), std::max(first, last));
    }
    return distance_from_z(from + along * nearest) <= outer_radius(*this);
}

bool Cavity::nearly_holds(const Cavity& other) const {
    return std::ranges::all_of(std::array{0.0, other.length}, [&](double along) {
        const Vec3 end = inverse(pose) * (other.pose * Vec3{0, 0, along});
        return distance_from_z(end) + other.last_radius <= 1.2 * last_radius && end.z >= -last_radius &&
               end.z <= length + last_radius;
    });
}

Bounds Cavity::bounds() const {
    const double radius = std::max(outer_radius(*this), crack_length > 0 ? crack_length + length : 0);
    return grown(bounds_around(std::array{pose.position, pose * Vec3{0, 0, length}}), radius);
}

bool Holes::holds(Vec3 point) const {
    return std::ranges::any_of(cavities, [&](const Cavity& cavity) {
        return contains(cavity.bounds(), {point, point}) &&
               std::ranges::all_of(cavity.planes(), [&](const HalfSpace& plane) { return plane.height(point) <= 0; });
    });
}

bool Holes::is_open_at(Vec3 point) const {
    return std::ranges::any_of(cavities, [&](const Cavity& cavity) {
        return cavity.is_wide() && cavity.distance_from_axis(point) < cavity.last_radius &&
               contains(cavity.bounds(), {point, point});
    });
}

Status check_loaded(Cavity& cavity) {
    return first_failure({check_pose(cavity.pose), check_positive("length", cavity.length, 1e15),
                          check_positive("first_radius", cavity.first_radius, limits::coordinate),
                          check_range("last_radius", cavity.last_radius, cavity.first_radius, limits::coordinate),
                          check_range("crack_length", cavity.crack_length, 0, limits::coordinate)});
}

Status check_loaded(Holes& holes) { return holes.mesh ? Status{} : Error{"a body with holes has no mesh"}; }

Holes no_holes(std::shared_ptr<const Mesh> whole) {
    const double volume = enclosed_volume(*whole);
    return {.mesh = std::move(whole), .volume = volume};
}

std::shared_ptr<const Holes> with_cavities(const Holes& before, std::span<const Cavity> cavities) {
    if (before.cavities.size() >= most_cavities) return nullptr;
    Holes after = before;
    Mesh mesh = *before.mesh;
    for (const Cavity& cavity : cavities) {
        const std::size_t triangles = mesh.triangles.size();
        if (cavity.crack_length > 0) add_cracks(mesh, cracks_of(cavity));
        const std::optional<double> lost = carve(mesh, solid_of(cavity));
        // A breach may lie wholly in earlier holes.
        const bool is_breach = cavity.is_wide() && !after.cavities.empty();
        if (!lost && mesh.triangles.size() == triangles && !is_breach) continue;
        after.lost_volume += lost.value_or(0);
        after.cavities.push_back(cavity);
    }
    if (after.cavities.size() == before.cavities.size()) return nullptr;
    after.mesh = std::make_shared<const Mesh>(std::move(mesh));
    return std::make_shared<const Holes>(std::move(after));
}

} // namespace spall
