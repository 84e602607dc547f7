#include "damage/collision_blows.h"

#include "core/assert.h"
#include "core/elementary.h"
#include "laws/constants.h"

namespace spall::damage {
namespace {

/// For a body that stood in the striker's way, and for one that was itself stopped.
constexpr double scatter_if_struck = 0.1, scatter_if_stopped = 0.4;
/// A specimen is taken to bend about the one point that is struck. That is far too harsh for a slab that is lowered
/// onto its face, so a landing counts only from this speed, which is a fall of 20 cm.
constexpr double slowest_landing = 2;

/// Hertz's, as though the smaller body were a ball, or what the softer one bears as it crushes, if that is less.
double peak_force(const Material& a, const Material& b, double radius, double energy) {
    const double stiffness = 4 * std::sqrt(radius) / (3 / a.youngs_modulus + 3 / b.youngs_modulus);
    const double hardness = law::confinement * std::min({a.compressive_strength, a.yield_strength,
                                                         b.compressive_strength, b.yield_strength});
    return std::min(stiffness * portable::pow(2.5 * energy / stiffness, 0.6),
                    std::sqrt(4 * pi * radius * hardness * energy));
}

} // namespace

HitEvent whole_collision(std::span<const HitEvent> hits) {
    HitEvent whole = hits.front();
    for (const HitEvent& hit : hits.subspan(1)) {
        if (hit.impulse <= 0) continue;
        whole.impulse += hit.impulse;
        const double share = hit.impulse / whole.impulse;
        whole.point += (hit.point - whole.point) * share;
        whole.speed = std::max(whole.speed, hit.speed);
        if (share > 0.5) whole.normal = hit.normal;
    }
    return whole;
}

Blow blow_at(const Pose& pose, Vec3 point, Vec3 impulse, double energy, bool from_collision) {
    return {inverse(pose) * point, inverse(pose.rotation) * impulse, energy, from_collision};
}

CollisionBlows blows_of(const HitEvent& hit, const std::array<Collider, 2>& sides) {
    const Material &first = *sides[0].material, &second = *sides[1].material;
    const double inverse_mass = sides[0].inverse_mass + sides[1].inverse_mass;
    SPALL_ASSERT(inverse_mass > 0);
    const double compliance = 1 / first.youngs_modulus + 1 / second.youngs_modulus;
    const double restitution = std::max(first.restitution, second.restitution);
    // The impulse that would stop two free bodies. One that is held from behind takes more, as the hit's own shows.
    const double stopping = hit.speed / inverse_mass;
    CollisionBlows found{std::max(stopping, hit.impulse / (1 + restitution)) * hit.speed / 2};
    for (std::size_t i = 0; i < 2; ++i) {
        const Collider& side = sides[i];
        const bool lands = side.inverse_mass > inverse_mass / 2 && found.energy < side.mass * square(hit.speed);
        const bool is_brittle = side.material->yield_strength == unlimited;
        if (lands && is_brittle && hit.speed < slowest_landing) continue;
        // What a first corner leaves of a fall comes with the next ones, and whether in this step is chance.
        const bool falls = lands && is_brittle && sides[1 - i].inverse_mass == 0;
        const double energy = falls ? side.mass * square(hit.speed) / 2 : found.energy;
        // Like springs in series, the two store the energy in proportion to their compliance, 1 / E.
        Blow& blow = found.blows[i].emplace(blow_at(side.pose, side.point, hit.normal * (i == 0 ? -stopping : stopping),
                                                    energy / (side.material->youngs_modulus * compliance), true));
        // A ductile body that meets something larger is not struck on one spot.
        if (!is_brittle && sides[1 - i].size > side.size) continue;
        blow.force = peak_force(first, second, std::min(sides[0].size, sides[1].size) / 2, energy);
    }
    return found;
}

double scatter_share(double stopped_share) {
    return scatter_if_struck + (scatter_if_stopped - scatter_if_struck) * stopped_share;
}

} // namespace spall::damage
