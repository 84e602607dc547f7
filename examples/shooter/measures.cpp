#include "measures.h"

#include "must.h"

#include <algorithm>

using namespace spall;

namespace {

constexpr double heavy = 200;

Pose pose_of(const World& world, BodyId body) { return must(world.poses({&body, 1})).front(); }

bool is_heavy(const World& world, BodyId body) {
    const BodyInfo info = must(world.info(body));
    return info.motion == Motion::dynamic && info.mass.mass > heavy;
}

/// The corners of the uniform box that has its inertia about each axis.
std::vector<Vec3> corners_of(const MassProperties& mass) {
    const Vec3 moments{mass.inertia.x.x, mass.inertia.y.y, mass.inertia.z.z};
    std::vector<Vec3> corners(8, mass.centre);
    for (int axis = 0; axis < 3; ++axis) {
        const double half = std::sqrt(1.5 * (moments.x + moments.y + moments.z - 2 * moments[axis]) / mass.mass);
        for (int corner = 0; corner < 8; ++corner) corners[corner][axis] += (corner >> axis) % 2 == 0 ? half : -half;
    }
    return corners;
}

} // namespace

void find_sunken(const World& world, std::set<BodyId>& sunken) {
    for (const BodyId body : world.moved_bodies()) {
        const BodyInfo info = must(world.info(body));
        const Vec3 centre = pose_of(world, body) * info.mass.centre;
        const auto surface = terrain_at(world, centre.x, centre.z);
        if (info.motion != Motion::fixed && surface && centre.y < surface->y - 0.01) sunken.insert(body);
    }
}

double height_of_house(const Game& game, std::size_t house) {
    double moment = 0, mass = 0;
    for (const BodyId piece : must(game.world.bodies(game.houses[house]))) {
        const auto info = game.world.info(piece);
        if (!info || info->motion != Motion::dynamic) continue;
        moment += info->mass.mass * ((pose_of(game.world, piece) * info->mass.centre).y - Level::sites[house].y);
        mass += info->mass.mass;
    }
    return moment / mass;
}

std::size_t heavy_bodies_awake(const Game& game) {
    return std::ranges::count_if(game.world.moved_bodies(), [&](BodyId body) { return is_heavy(game.world, body); });
}

double worst_error(const Game& game, const Client& client) {
    double worst = 0;
    for (const BodyId body : game.world.bodies()) {
        if (!is_heavy(game.world, body)) continue;
        // The level was loaded alike, so what is left of it has the same ids.
        if (!client.world.contains(body)) return unlimited;
        for (const Vec3 corner : corners_of(game.world.info(body)->mass))
            worst = std::max(worst, length(pose_of(game.world, body) * corner - pose_of(client.world, body) * corner));
    }
    return worst;
}
