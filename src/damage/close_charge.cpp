#include "damage/close_charge.h"

#include "asset/checks.h"
#include "core/elementary.h"
#include "core/lists.h"
#include "damage/airblast.h"
#include "damage/blow_rule.h"
#include "damage/collision_blows.h"
#include "damage/excavation.h"
#include "damage/line_of_fire.h"
#include "damage/penetration.h"

namespace spall::damage {
namespace {

// Lengths are scaled by the cube root of the charge's mass. At the distance Z, reinforced concrete is breached up to a
// thickness of 0.03 Z^-0.62, and scabs up to 0.07 Z^-0.62 (after McVay, Spall Damage of Concrete Structures, 1988).
constexpr double breached = 0.03, scabbed = 0.07, fading = 0.62;
/// From further off, the wave loads whole pieces, and their bonds tell what breaks.
constexpr double close_range = 0.5;
/// The pull at which the bars of those walls yield, over their whole section.
constexpr double tested_strength = 5e6;
/// In contact, the crater is a third as deep as the wall that would just be breached. A cone is this many times as
/// wide, from its axis, as it is deep.
constexpr double crater_share = 1.0 / 3, cone_slope = 2;

/// How many times as far a charge reaches into this body. Masonry lies between its units and its joints, and wood
/// between its two directions; the geometric mean is an estimate.
double frailty_of(const Target& target, Slot body) {
    const Material& material = target.type(body).material;
    const double own = std::max(std::min(material.tensile_strength, material.yield_strength),
                                material.reinforcement * material.bar_strength);
    double pull = 0, area = 0;
    target.bond_graph().for_each_link(body, [&](Slot link, Slot /*other*/) {
        const BondPlan& bond = target.bond(link);
        pull += std::min(bond.geometry->law.capacity[0], own * bond.area);
        area += bond.area;
    });
    const double weaker = std::min(own * material.cross_grain_strength, area > 0 ? pull / area : unlimited);
    // What yields sheds no scab, so the crater must go right through.
    const double share = material.yield_strength < unlimited ? 0.5 : 1;
    return share * portable::cbrt(tested_strength / std::max(std::sqrt(own * weaker), 1e3));
}

/// Square on to each face that the charge sees from close by. Beside an edge, as in a doorway, a line from the charge
/// itself would miss, so that one starts as far from the nearest point that was seen.
std::vector<Ray> lines_into_faces(const Surroundings& around, Vec3 from, double reach) {
    std::vector<Surroundings::Hit> hits;
    for (int i = 0; i < 27; ++i) {
        const Vec3 way{i % 3 - 1.0, int{i / 3} % 3 - 1.0, int{i / 9} - 1.0};
        if (const auto hit = way == Vec3{} ? std::nullopt : around.cast(from, normalized(way), 1.2 * reach))
            hits.push_back(*hit);
    }
    std::ranges::stable_sort(hits, {}, &Surroundings::Hit::distance);
    std::vector<Ray> lines;
    for (const Surroundings::Hit& hit : hits) {
        if (std::ranges::any_of(lines, [&](const Ray& line) { return dot(line.direction, hit.normal) < -0.6; }))
            continue;
        const bool faces_it = around.cast(from, -hit.normal, 1.01 * hit.distance).has_value();
        lines.push_back({faces_it ? from : hit.point + hit.normal * hit.distance, -hit.normal});
    }
    return lines;
}

struct Wound {
    std::vector<Cavity> cavities;
    Wall wall;
    Vec3 way;
    double frailty = 0; ///< Of the body at the face.
    double breach_radius = 0;
};

Wound wound_along(const Target& target, const ExplosionDef& def, const Ray& ray) {
    const Vec3 way = ray.direction;
    const double scale = portable::cbrt(def.tnt), contact = Charge(def.tnt).radius();
    LineOfFire line(target, {ray.from, way, unlimited, def.mask}, contact);
    Wound wound{.wall = line.next_wall(close_range * scale), .way = way};
    if (wound.wall.empty()) return wound;
    const double face = wound.wall.front().from, thickness = wound.wall.back().to - face;
    const double distance = std::max(face, contact);
    wound.frailty = frailty_of(target, wound.wall.front().body.index);
    const double reach = wound.frailty * scale * portable::pow(distance / scale, -fading);
    if (reach == 0) return wound;

    if (thickness < breached * reach) {
        // It is breached as far out as the far face lies within that same distance of the charge's foot.
        wound.breach_radius = std::max(std::sqrt(square(breached * reach) - square(thickness)), contact / 2);
        wound.cavities.push_back(cavity_along(line.at(face - contact), way, thickness + 2 * contact,
                                              wound.breach_radius, wound.breach_radius));
    }
    const auto add_cone = [&](double mouth, double outwards, double depth) {
        if (depth < 0.1 * contact) return;
        const double floor = std::max(0.9 * wound.breach_radius, contact / 2), length = depth + contact / 2;
        wound.cavities.push_back(cavity_along(line.at(mouth - outwards * depth), way * outwards, length, floor,
                                              floor + cone_slope * length));
    };
    const double crater = crater_share * std::min(breached * reach * contact / distance, thickness);
    add_cone(face, -1, crater);
    // The scab deepens as the wall thins, until it meets the crater.
    const double share = (scabbed - thickness / reach) / (scabbed - breached);
    add_cone(face + thickness, 1, 0.95 * std::min(share, 1.0) * (thickness - crater));
    return wound;
}

enum class Fate : std::uint8_t { holed, thrown_out, severed };

/// A piece may lie wholly within the breach, or be a post or a pier that the breach cuts in two, which no hole could
/// show.
Fate fate_of(const Target& target, Slot body, const Wound& wound) {
    const BodyType& type = target.type(body);
    if (wound.breach_radius == 0 || !type.dynamic()) return Fate::holed;
    const Cavity& tunnel = wound.cavities.front();
    const Pose pose = target.motion(body).pose;
    const Vec3 sides = extent(type.collision().bounds);
    const int depth = largest_axis(absolute(inverse(pose.rotation) * wound.way));
    const auto [width, span] = std::minmax({sides[(depth + 1) % 3], sides[(depth + 2) % 3]});
    const double radius = wound.breach_radius;
    const bool is_within = tunnel.distance_from_axis(pose.position) + length(Vec3{width, span, 0}) / 2 < radius;
    const bool is_cut_across = width < 2.5 * radius && span > 2 * width;
    if (!(is_within || is_cut_across) ||
        !sphere_sweep(type.collision(), pose, tunnel.pose.position, wound.way, tunnel.length,
                      is_within ? radius : std::max(radius - width, 0.0)))
        return Fate::holed;
    return is_within || type.material.yield_strength < unlimited ? Fate::thrown_out : Fate::severed;
}

/// Whole, it would jam between its neighbours. Its lumps are about as wide as it is thick, and the wave throws them.
Status break_up(Target& target, Slot piece, Vec3 charge) {
    if (!target.make_breakable(piece)) return {};
    const BodyType& type = target.type(piece);
    const Pose pose = target.motion(piece).pose;
    const Vec3 sides = extent(type.collision().bounds);
    Blow blow = blow_at(pose, charge, normalized(pose.position - charge), 0, true);
    blow.point = on_body(blow.point, type.collision().bounds);
    blow.cells =
        int(std::min({std::ceil(sides.x * sides.y * sides.z / (smallest(sides) * square(smallest(sides)))),
                      double(target.room_for_pieces(piece)), double(target.destructible(piece)->def.max_pieces)}));
    blow.energy = blow.cells * type.material.fracture_energy * 3 * square(smallest(sides));
    return blow.cells < 2 ? Status{} : cut_in_place(target, target.id(piece), blow);
}

} // namespace

Result<bool> damage_close_walls(Target& target, const Surroundings& around, const ExplosionDef& def) {
    if (def.tnt == 0 || target.settings().follower) return false;
    const auto wounds = mapped(lines_into_faces(around, def.position, close_range * portable::cbrt(def.tnt)),
                               [&](const Ray& ray) { return wound_along(target, def, ray); });
    std::vector<Slot> holed, freed, severed;
    for (const Wound& wound : wounds) {
        if (wound.cavities.empty()) continue;
        const auto may_cut = [&](Slot body) {
            // The wave's energy breaks a destructible body, and steel in a brick wall is only laid bare.
            if ((target.type(body).filter.group & def.mask) == 0 || target.destructible(body) ||
                frailty_of(target, body) < wound.frailty / 3)
                return false;
            const Fate fate = fate_of(target, body, wound);
            if (fate == Fate::holed) return true;
            if (!target.may_turn_to_dust(body)) return false;
            target.bond_graph().for_each_link(body, [&](Slot link, Slot /*other*/) { freed.push_back(link); });
            if (fate == Fate::severed) severed.push_back(body);
            return false;
        };
        SPALL_TRY(cut_cavities(target, wound.cavities, wound.wall.front().body.index, may_cut, holed));
    }
    auto [dust, bonds] = losses_of(target, holed);
    bonds.insert(bonds.end(), freed.begin(), freed.end());
    sort_unique(bonds);
    SPALL_TRY(first_failure({target.emit(BreakBonds{bonds}), target.emit(TurnToDust{dust})}));
    sort_unique(severed);
    for (const Slot piece : severed) {
        if (!std::ranges::binary_search(dust, piece)) SPALL_TRY(break_up(target, piece, def.position));
    }
    return !holed.empty() || !severed.empty();
}

} // namespace spall::damage
