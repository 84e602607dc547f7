#include "damage/excavation.h"

#include "asset/checks.h"
#include "core/lists.h"
#include "core/random.h"
#include "damage/penetration.h"

namespace spall::damage {
namespace {

/// Whether most of a grid of points over its patch has been shot out of one of its two bodies.
bool is_shot_through(const Target& target, Slot bond, Slot body) {
    const BondGeometry& geometry = *target.bond(bond).geometry;
    const Pose frame = target.bond_graph().ends(bond)[0] == body ? geometry.frame_a : geometry.frame_b;
    const auto holes = target.holes(body);
    int gone = 0;
    for (const double y : {-2.0 / 3, 0.0, 2.0 / 3}) {
        for (const double z : {-2.0 / 3, 0.0, 2.0 / 3}) {
            const Vec3 point = frame * Vec3{0, y * geometry.law.half_y, z * geometry.law.half_z};
            gone += holes && holes->holds(point + target.type(body).mass.centre) ? 1 : 0;
        }
    }
    return gone > 4;
}

} // namespace

Cavity cavity_along(Vec3 from, Vec3 direction, double length, double first_radius, double last_radius) {
    return {.pose = {from, rotation_between({0, 0, 1}, direction)},
            .length = length,
            .first_radius = first_radius,
            .last_radius = last_radius,
            .seed = hash_real(hash_real(0, from), length)};
}

Status cut_cavities(Target& target, std::span<const Cavity> cavities, Slot struck,
                    const std::function<bool(Slot)>& may_cut, std::vector<Slot>& holed) {
    if (cavities.empty() || target.settings().follower) return {};
    Bounds reach;
    for (const Cavity& cavity : cavities) reach = merged(reach, cavity.bounds());
    const Material cracked = target.type(struck).material;
    for (const Slot body : target.bodies_near(reach)) {
        const BodyType& type = target.type(body);
        if (type.collision().parts.empty() || cavity_strength(type.material, 1) == unlimited || target.is_held(body) ||
            !may_cut(body))
            continue;
        const Pose pose = target.motion(body).pose;
        std::vector<Cavity> own;
        for (Cavity cavity : cavities) {
            const bool is_tunnel = cavity.is_tunnel() && cavity.crack_length == 0;
            // Cracks end at the frame of a pane, and a crater at the steel that it lays bare.
            const bool applies =
                is_tunnel || (cavity.crack_length > 0 ? type.material == cracked : is_brittle(type.material));
            if (!applies || !overlaps(cavity.bounds(), world_bounds(type.collision(), pose))) continue;
            cavity.pose = inverse(type.frame_pose(pose)) * cavity.pose;
            own.push_back(cavity);
        }
        if (own.empty()) continue;
        SPALL_TRY(target.emit(CutHoles{body, own}));
        holed.push_back(body);
    }
    return {};
}

bool is_eaten_away(const Target& target, Slot body) {
    const auto holes = target.holes(body);
    return holes && holes->volume > 0 && holes->lost_volume > holes->volume / 2;
}

Losses losses_of(const Target& target, std::vector<Slot> holed) {
    Losses losses;
    sort_unique(holed);
    for (const Slot body : holed) {
        if (!target.may_turn_to_dust(body)) continue;
        if (!target.destructible(body) && is_eaten_away(target, body)) losses.pieces.push_back(body);
        target.bond_graph().for_each_link(body, [&](Slot link, Slot /*other*/) {
            if (target.bond_graph().intact(link) && is_shot_through(target, link, body)) losses.bonds.push_back(link);
        });
    }
    return losses;
}

} // namespace spall::damage
