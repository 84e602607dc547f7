// Stretches a user's mesh over a vehicle, with its wheels on the vehicle's axles.
#include "vehicle/coachwork.h"

#include "core/disjoint_sets.h"

#include <map>

namespace spall::soft {
namespace {

/// For each facet, the bounds of all that is joined to it.
std::vector<Bounds> bounds_of_shells(const Facets& facets) {
    DisjointSets shells(facets.size());
    std::map<std::array<double, 3>, Index> first_at;
    for (Index i = 0; i < facets.size(); ++i) {
        for (const auto& [at, normal, paint] : facets[i].corners)
            shells.join(i, first_at.try_emplace({at.x, at.y, at.z}, i).first->second);
    }
    std::vector<Bounds> bounds(facets.size());
    for (Index i = 0; i < facets.size(); ++i) {
        for (const Facet::Corner& corner : facets[i].corners)
            bounds[shells.root(i)] = merged(bounds[shells.root(i)], corner.position);
    }
    for (Index i = 0; i < facets.size(); ++i) bounds[i] = bounds[shells.root(i)];
    return bounds;
}

/// It stands on the ground, to one side, and is as tall as it is long.
bool looks_like_wheel(const Bounds& shell, const Bounds& whole) {
    const Vec3 size = extent(shell), all = extent(whole);
    return shell.low.y < whole.low.y + 0.03 * all.y && std::abs(size.y - size.z) < 0.15 * size.y &&
           size.y > 0.1 * all.y && size.x > 0 && size.x < 0.4 * all.x;
}

Vec3 stretched(Vec3 place, const Bounds& from, const Bounds& to) {
    for (int axis = 0; axis < 3; ++axis)
        place[axis] = to.low[axis] + (place[axis] - from.low[axis]) / extent(from)[axis] * extent(to)[axis];
    return place;
}

void stretch_corner(Facet::Corner& corner, const Bounds& from, const Bounds& to) {
    corner.position = stretched(corner.position, from, to);
    for (int axis = 0; axis < 3; ++axis) corner.normal[axis] *= extent(from)[axis] / extent(to)[axis];
    corner.normal = normalized(corner.normal);
}

} // namespace

Facets fitted_skin(const VehicleModel& model) {
    const std::vector<VehicleDesign::Wheel>& wheels = model.design.wheels;
    Facets facets = facets_of(*model.design.skin);
    const std::vector<Bounds> shells = bounds_of_shells(facets);
    const Bounds whole = bounds_around(shells);
    Bounds room = grown(bounds_around(model.rest), skin_depth);
    room.low.y = std::min(room.low.y, 0.0);

    std::vector<Bounds> found(wheels.size());
    for (const Bounds& shell : shells) {
        if (wheels.empty() || !looks_like_wheel(shell, whole)) continue;
        const Vec3 hub = stretched(centre(shell), whole, room);
        const auto distance = [&](const VehicleDesign::Wheel& wheel) { return length_squared(wheel.position - hub); };
        Bounds& nearest = found[std::ranges::min_element(wheels, {}, distance) - wheels.begin()];
        if (!(extent(nearest).y >= extent(shell).y)) nearest = shell;
    }
    // Lengthwise, the stretch changes at each axle.
    std::map<double, double> stations{{room.low.z, whole.low.z}, {room.high.z, whole.high.z}};
    for (std::size_t i = 0; i < wheels.size(); ++i) {
        const auto next = stations.upper_bound(wheels[i].position.z);
        const double z = centre(found[i]).z;
        if (next != stations.end() && z < next->second && z > std::prev(next)->second)
            stations.emplace(wheels[i].position.z, z);
    }
    for (std::size_t i = 0; i < facets.size(); ++i) {
        const auto holds_it = [&](const Bounds& wheel) {
            return wheel != Bounds{} && contains(grown(wheel, 0.1 * extent(wheel).y), shells[i]);
        };
        const auto index = static_cast<std::size_t>(std::ranges::find_if(found, holds_it) - found.begin());
        for (Facet::Corner& corner : facets[i].corners) {
            if (index < wheels.size()) {
                const Vec3 half{wheels[index].width / 2, wheels[index].radius, wheels[index].radius};
                stretch_corner(corner, found[index], {wheels[index].position - half, wheels[index].position + half});
                facets[i].part = model.wheel_part(index);
                continue;
            }
            auto end = std::next(stations.begin());
            while (end->second < corner.position.z) ++end;
            Bounds from = whole, to = room;
            std::tie(to.low.z, from.low.z) = *std::prev(end);
            std::tie(to.high.z, from.high.z) = *end;
            stretch_corner(corner, from, to);
        }
    }
    return facets;
}

} // namespace spall::soft
