// Whether a blow dents or breaks a destructible body. It is judged by energy, so the time step does not matter.
#include "damage/blow_rule.h"

#include "asset/checks.h"
#include "core/text.h"
#include "damage/collision_blows.h"
#include "damage/collision_response.h"
#include "damage/rewind.h"
#include "damage/timber.h"

namespace spall::damage {
namespace {

Pattern pattern_for(const BodyType& type) {
    if (type.grain != Vec3{}) return Pattern::splinter;
    return is_pane(type.collision().bounds) ? Pattern::shatter : Pattern::radial;
}

/// Presses a smooth hollow into the mesh, along the unit vector `direction`.
Mesh dented(Mesh mesh, Vec3 point, Vec3 direction, double depth, double radius) {
    for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
        const Vec3 offset = mesh.positions[i] - point;
        const double closeness = 1 - length_squared(offset) / square(radius);
        if (closeness <= 0) continue;
        mesh.positions[i] += direction * (depth * square(closeness));
        if (i >= mesh.normals.size()) continue;
        const Vec3 slope = offset * (-4 * depth * closeness / square(radius));
        const Vec3 normal = mesh.normals[i].as<double>();
        mesh.normals[i] = normalized(normal * (1 + dot(slope, direction)) - slope * dot(direction, normal)).as<float>();
    }
    return mesh;
}

/// Whether the body stays whole. A ductile one that yields is dented.
bool absorbs(Target& target, BodyId body, const Destructible& record, const Blow& blow) {
    const Specimen& specimen = record.specimen;
    if (!specimen.ductile()) return specimen.bears(blow.energy, blow.force, record.strength);
    const BodyType& type = target.type(body.index);
    if (const auto timber = Timber::of(specimen, type.grain, type.collision().bounds); timber && timber->splits(blow))
        return false;
    const double work = blow.energy - specimen.energy_at(specimen.material.yield_strength);
    if (work <= 0) return true;
    if (record.absorbed + work > specimen.tearing_work()) return false;

    const double radius = specimen.size / 3;
    // Any deeper, and the hollow would fold the mesh over itself.
    const double depth = std::min(work / specimen.denting_force(), radius / 2);
    const Vec3 direction = normalized(blow.impulse), point = blow.point + type.mass.centre;
    const auto changed = std::make_shared<Destructible>(record);
    changed->absorbed += work;
    changed->mesh = std::make_shared<const Mesh>(dented(*record.mesh, point, direction, depth, radius));
    const Pose pose = target.motion(body.index).pose;
    const DentEvent event{body, pose * blow.point, pose.rotation * direction, specimen.material.kind, depth, work};
    return bool(target.emit(Dent{blow, changed, event}));
}

/// How to cut the body, unless it holds or is being cut already. Settles `blow.cells`.
std::optional<CutOrder> order_cut(Target& target, BodyId body, Blow& blow) {
    const std::shared_ptr<const Destructible> record = target.destructible(body.index);
    if (!record || record->cutting || (blow.cells == 0 && absorbs(target, body, *record, blow))) return std::nullopt;
    const BodyType& parent = target.type(body.index);
    const DestructibleDef& def = record->def;
    Specimen specimen = record->specimen;
    specimen.material.fracture_energy = cracking_energy(parent);
    const auto timber = Timber::of(specimen, parent.grain, parent.collision().bounds);
    const double count = std::clamp(timber ? timber->piece_count(blow, def.smallest_piece)
                                           : specimen.piece_count(blow.energy, def.smallest_piece),
                                    2.0, 1.0 * def.max_pieces);
    if (blow.cells == 0) blow.cells = static_cast<int>(std::min(count, double(target.room_for_pieces(body.index))));
    if (blow.cells < 2) return std::nullopt;
    std::optional<SlicePlane> crack;
    if (timber && blow.cells == 2 && !def.pattern) {
        crack = timber->only_crack(blow);
        crack->point += parent.mass.centre;
    }
    return CutOrder{.type = std::make_shared<const BodyType>(parent),
                    .mesh = record->mesh,
                    .def = {.pieces = blow.cells,
                            .material = parent.material,
                            .pattern = def.pattern.value_or(pattern_for(parent)),
                            .seed = record->cuts_alike ? 1 : record->seed,
                            .impact = blow.point + parent.mass.centre,
                            .direction = normalized(blow.impulse),
                            .grain = parent.grain,
                            .slice = crack,
                            .fill = def.fill,
                            .thickness = def.thickness},
                    .energy = blow.energy};
}

Result<BodyCut> cut_at_once(Target& target, BodyId body, CutOrder order) {
    order.def.tasks = target.settings().tasks;
    return target.destructible(body.index)->cuts_alike ? target.recent_cuts().cut(order) : cut_body(std::move(order));
}

/// Gives no pieces if the body holds, or is cut in the background.
Result<BodyCut> strike(Target& target, BodyId body, Blow blow, const HitEvent* hit) {
    const auto record = target.destructible(body.index);
    if (record && record->cutting && hit != nullptr) let_pass(target, *hit, body, blow);
    std::optional<CutOrder> order = order_cut(target, body, blow);
    if (!order) return BodyCut{};
    if (!target.settings().cuts_in_background || (hit != nullptr && !let_pass(target, *hit, body, blow)))
        return cut_at_once(target, body, *std::move(order));
    order->energy = blow.energy;
    SPALL_TRY(target.emit(StartCut{body, blow, *std::move(order)}));
    return BodyCut{};
}

/// Lets what is `left` of a collision go on, now that the sides which `broke` are in pieces.
void carry_on(Target& target, const Collision& collision, const std::optional<Touch>& touch, std::array<bool, 2> broke,
              Touches::Remainder left) {
    HitEvent hit = whole_collision(collision.hits);
    const std::array bodies{hit.a, hit.b};
    // What is tied to other things has moved on with them.
    const auto can_go_back = [&](std::size_t side) {
        const Slot other = bodies[1 - side].index;
        return is_loose(target, bodies[side].index) &&
               (is_loose(target, other) || target.type(other).motion == Motion::fixed || broke[1 - side]);
    };
    if (touch && (can_go_back(0) || can_go_back(1))) {
        collision.touches->rewind(target, *touch, left);
        return;
    }
    const Vec3 resultant = sum_of(collision.hits, [](const HitEvent& part) { return part.normal * part.impulse; });
    for (std::size_t side = 0; side < 2; ++side) {
        const Slot body = bodies[side].index;
        // What a free backing has taken stays with it. Rubble's hits are too many to look into.
        if (broke[side] &&
            (!is_loose(target, body) || target.may_turn_to_dust(body) || collision.touches->is_backed(target, body)))
            hit = without_backing(target, hit, resultant, bodies[side], left.kept);
    }
    give_back(target, hit, hit.speed * left.kept);
}

Status judge_collision(Target& target, const Collision& collision) {
    const HitEvent hit = whole_collision(collision.hits);
    const std::array bodies{hit.a, hit.b};
    const std::optional<Touch> touch = collision.touches->first(target, hit.a.index, {&hit.b.index, 1});
    Approach approach(target, hit);
    HitEvent first = hit;
    for (std::size_t side = 0; touch && side < 2; ++side) {
        first.point = touch->point;
        first.normal = touch->normal;
        approach.sides[side] = collider_of(target.type(bodies[side].index), touch->motions[side].pose, first);
    }
    if (approach.inverse_mass() == 0) return {};
    const auto [energy, dealt] = blows_of(first, approach.sides);

    std::array<Blow, 2> blows;
    std::array<BodyCut, 2> cuts;
    double spare = energy, stopped_share = 0;
    for (std::size_t side = 0; side < 2; ++side) {
        const std::optional<Blow>& blow = dealt[side];
        if (!blow) continue;
        blows[side] = *blow;
        Result<BodyCut> cut = strike(target, bodies[side], blows[side], &hit);
        if (!cut) return shatter(target, bodies[side], std::move(cut), blows[side]);
        cuts[side] = std::move(*cut);
        spare = std::max(0.0, spare - cuts[side].crack_area * cracking_energy(target.type(bodies[side].index)));
        if (!cuts[side].pieces.empty()) stopped_share += approach.sides[side].inverse_mass / approach.inverse_mass();
    }
    const std::array broke{!cuts[0].pieces.empty(), !cuts[1].pieces.empty()};
    if (!broke[0] && !broke[1]) return {};

    // If it broke a solid too, that has shared out the energy already.
    const bool is_shared = collision.touches->is_rewound(hit.a.index) && collision.touches->is_rewound(hit.b.index);
    const double scatter = is_shared ? 0 : scatter_share(stopped_share);
    if (!is_shared) carry_on(target, collision, touch, broke, {energy, std::sqrt((1 - scatter) * spare / energy)});
    const double flung = scatter * spare / (broke[0] && broke[1] ? 2 : 1);
    Status outcome;
    for (std::size_t side = 0; side < 2; ++side) {
        if (!broke[side]) continue;
        outcome = first_failure({outcome, target.emit(launched(target, bodies[side], std::move(cuts[side]), blows[side],
                                                               flung, hit.speed))});
    }
    return outcome;
}

Status judge_impact(Target& target, const Impact& impact) {
    const auto& [body, point, impulse, contact_energy, given_energy] = impact;
    const Pose pose = target.motion(body.index).pose;
    const double inverse_mass = inverse_effective_mass(target.type(body.index).mass, pose, point, normalized(impulse));
    const double energy = contact_energy.value_or(given_energy.value_or(length_squared(impulse) * inverse_mass / 2));
    const Blow blow = blow_at(pose, point, impulse, energy, contact_energy.has_value());
    Result<BodyCut> cut = strike(target, body, blow, nullptr);
    if (!cut || cut->pieces.empty() || !given_energy || !is_pane(target.type(body.index).collision().bounds))
        return shatter(target, body, std::move(cut), blow);
    // A wave presses a pane all over, so it carries the shards along, and hardly wedges them apart.
    return target.emit(launched(target, body, *std::move(cut), blow, scatter_share(0) * energy));
}

/// A pane does not come out of its frame whole: what wrenches the frame cracks it all over.
Status judge_tear(Target& target, const TornPiece& torn) {
    const auto record = target.destructible(torn.body.index);
    if (!record || record->specimen.ductile() || record->def.pattern != Pattern::shatter) return {};
    const Specimen& specimen = record->specimen;
    const Vec3 sides = extent(target.type(torn.body.index).collision().bounds);
    const auto cells = std::min<std::size_t>(record->def.max_pieces, target.room_for_pieces(torn.body.index));
    if (cells < 2) return {};
    // From the middle of its nearer end, so that the many equal panes of a building break in few ways.
    Blow blow{.from_collision = true, .cells = static_cast<int>(cells)};
    blow.point[largest_axis(sides)] = std::copysign(largest(sides) / 2, torn.point[largest_axis(sides)]);
    blow.impulse[largest_axis(-sides)] = 1e-6 * target.type(torn.body.index).mass.mass;
    blow.energy = blow.cells * specimen.material.fracture_energy * specimen.volume / specimen.size;
    return shatter(target, torn.body, strike(target, torn.body, blow, nullptr), blow);
}

} // namespace

Result<BodyCut> strike_at_once(Target& target, BodyId body, Blow blow) {
    std::optional<CutOrder> order = order_cut(target, body, blow);
    return order ? cut_at_once(target, body, *std::move(order)) : BodyCut{};
}

Status cut_in_place(Target& target, BodyId body, const Blow& blow) {
    Result<BodyCut> cut = strike(target, body, blow, nullptr);
    if (!cut || cut->pieces.empty()) return shatter(target, body, std::move(cut), blow);
    return target.emit(launched(target, body, *std::move(cut), blow, 0));
}

bool is_pane(const Bounds& bounds) {
    const Vec3 sides = extent(bounds);
    return smallest(sides) < 0.1 * (sides.x + sides.y + sides.z - largest(sides) - smallest(sides));
}

Shatter launched(const Target& target, BodyId body, BodyCut cut, const Blow& blow, double spare_energy,
                 double hit_speed) {
    const BodyType& parent = target.type(body.index);
    const BodyMotion motion = target.motion(body.index);
    const Scatter scatter{motion.pose * blow.point, motion.pose.rotation * blow.impulse, spare_energy, hit_speed};
    Vec3 momentum = motion.velocity * parent.mass.mass;
    Vec3 angular_momentum = rotated(parent.mass.inertia, motion.pose.rotation) * motion.angular_velocity;
    // The pieces take the impulse, since a body's bonds would pass it on. One that waited for its cut has had it.
    if (!blow.from_collision && !(parent.dynamic() && target.destructible(body.index)->cutting)) {
        momentum += scatter.impulse;
        angular_momentum += cross(scatter.point - motion.pose.position, scatter.impulse);
    }
    launch(cut.pieces, motion.pose, momentum, angular_momentum, scatter);
    return {body, blow, std::move(cut)};
}

Status shatter(Target& target, BodyId body, Result<BodyCut> cut, const Blow& blow,
               std::span<const BodyMotion> motions) {
    if (!cut) return in_place(concat("body ", body.index, " could not be cut"), cut.error());
    if (cut->pieces.empty()) return {};
    const double spare = blow.energy - cut->crack_area * cracking_energy(target.type(body.index));
    Shatter command = launched(target, body, *std::move(cut), blow, spare);
    if (motions.size() == command.cut.pieces.size()) {
        for (std::size_t i = 0; i < motions.size(); ++i) command.cut.pieces[i].motion = motions[i];
    }
    return target.emit(std::move(command));
}

Status blow_rule(Target& target, const Cause& cause) {
    if (const auto* impact = std::get_if<Impact>(&cause)) {
        if (target.destructible(impact->body.index) && impact->impulse != Vec3{}) return judge_impact(target, *impact);
    } else if (const auto* torn = std::get_if<TornPiece>(&cause)) {
        if (target.contains(torn->body)) return judge_tear(target, *torn);
    } else if (const auto* collision = std::get_if<Collision>(&cause)) {
        const HitEvent& hit = collision->hits.front();
        if (target.destructible(hit.a.index) || target.destructible(hit.b.index))
            return judge_collision(target, *collision);
    }
    return {};
}

} // namespace spall::damage
