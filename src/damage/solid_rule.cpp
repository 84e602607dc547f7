// A model that was cut beforehand takes a blow as the one solid that it stands for. Its rigid pieces store no strain
// energy, and its bonds are too soft to carry the wave of a hard hit, so the step alone would leave it far too whole.
// The law is that of a destructible body. Its cracks then follow the bonds that are nearest to where they would run.
#include "asset/checks.h"
#include "damage/blow_rule.h"
#include "damage/collision_blows.h"
#include "damage/collision_response.h"
#include "damage/crack_layout.h"
#include "damage/rewind.h"
#include "damage/timber.h"
#include "geometry/mass_properties.h"
#include "geometry/shape_checks.h"

namespace spall::damage {
namespace {

bool has_joints(const Target& target, std::span<const Slot> pieces) {
    return std::ranges::any_of(pieces, [&](Slot piece) { return target.is_jointed(piece); });
}

/// In the axes of its first piece, which the others were cut in too.
Bounds bounds_of(const Target& target, const StruckSolid& solid) {
    const Pose frame = inverse(solid.poses.front());
    Bounds bounds;
    for (std::size_t i = 0; i < solid.pieces.size(); ++i)
        bounds = merged(bounds, world_bounds(target.type(solid.pieces[i]).collision(), frame * solid.poses[i]));
    return bounds;
}

/// The hits as one, on the solid as it was before its pieces flew apart. `turn` takes its axes to the world's.
HitEvent hit_on(const Target& target, const StruckSolid& solid, Quat turn) {
    return whole_collision(mapped(solid.hits, [&](HitEvent hit) {
        const Slot piece = hit.b.index;
        const Vec3 point = inverse(target.motion(piece).pose) * hit.point;
        hit.point = solid.poses[solid.index_of(piece)] * on_body(point, target.type(piece).collision().bounds);
        hit.normal = inverse(turn) * hit.normal;
        return hit;
    }));
}

Specimen specimen_of(const Target& target, const StruckSolid& solid, double mass, const Bounds& bounds) {
    const Material& material = target.type(solid.pieces.front()).material;
    const double faces = sum_of(solid.pieces, [&](Slot piece) { return surface_area(*target.type(piece).mesh); });
    const double joined = sum_of(solid.bonds, [&](Slot bond) { return target.bond(bond).area; });
    const double volume = mass / material.density;
    // No solid has less surface than a ball.
    const double area = std::max(faces - 2 * joined, 6 * volume / length(extent(bounds)));
    return {material, volume, largest(extent(bounds)), 2 * volume / area};
}

/// The solid as it was before anything broke, in the frame of its poses.
struct Whole {
    MassProperties mass;
    Bounds bounds; ///< As `bounds_of` gives them.
    Specimen specimen;
    Pose to_world;
    bool is_fixed = false;
    Vec3 grain; ///< In the axes of its bounds.
};

/// A blow at `point`, and what it leaves for flinging the clumps apart.
struct Strike {
    Blow blow;
    Vec3 point;
    double dissipated = 0, flung_share = 0, speed = 0;
};

/// Whether the solid is no longer in one part.
bool has_parted(Target& target, const StruckSolid& solid, bool is_fixed) {
    return target.free_islands(solid.pieces).size() > (is_fixed ? 0U : 1U);
}

/// If the solid and its striker can be taken back to where they met. A ductile one that the step has torn apart is
/// not: its clumps can still be torn, so the one blow would do that twice.
std::optional<Touch> touch_of(Target& target, const StruckSolid& solid, bool is_fixed) {
    if (solid.hits.empty() || !is_loose(target, solid.hits.front().a.index) || has_joints(target, solid.pieces) ||
        (target.type(solid.pieces.front()).material.yield_strength < unlimited && has_parted(target, solid, is_fixed)))
        return std::nullopt;
    return solid.touches->first(target, solid.hits.front().a.index, solid.pieces);
}

std::optional<Strike> strike_of_hits(const Target& target, const StruckSolid& solid, const Whole& whole,
                                     const std::optional<Touch>& touch) {
    HitEvent hit = hit_on(target, solid, whole.to_world.rotation), in_world = whole_collision(solid.hits);
    if (touch) {
        hit.point = inverse(whole.to_world) * (in_world.point = touch->point);
        hit.normal = inverse(whole.to_world.rotation) * (in_world.normal = touch->normal);
    }
    const Pose pose{whole.mass.centre, {}};
    const double inverse_mass = whole.is_fixed ? 0 : inverse_effective_mass(whole.mass, pose, hit.point, hit.normal);
    const Collider own{&whole.specimen.material, pose, whole.specimen.size, whole.mass.mass, inverse_mass, hit.point};
    const Collider other = collider_of(target.type(hit.a.index),
                                       touch ? touch->motions[0].pose : target.motion(hit.a.index).pose, in_world);
    if (own.inverse_mass + other.inverse_mass == 0) return std::nullopt;
    // Each piece's hit counts what the striker has yet to deliver, so their sum may be more than it had.
    if (other.inverse_mass > 0 && !target.bond_graph().holds(hit.a.index))
        hit.impulse = std::min(hit.impulse, other.mass * hit.speed);
    const auto [energy, blows] = blows_of(hit, {other, own});
    if (!blows[1]) return std::nullopt;
    // Where the step has let the striker through, less was dissipated than would have stopped it.
    return Strike{*blows[1], hit.point, touch ? energy : std::min(energy, hit.impulse * hit.speed / 2),
                  scatter_share(own.inverse_mass / (own.inverse_mass + other.inverse_mass)), hit.speed};
}

Vec3 point_of(const Target& target, const Pulse& pulse) {
    return target.motion(pulse.body.index).pose.position + pulse.point;
}

/// The pulses fling the clumps apart by themselves.
std::optional<Strike> strike_of_pulses(const Target& target, const StruckSolid& solid, const Whole& whole) {
    const Pose from_world = inverse(whole.to_world);
    const Vec3 impulse = from_world.rotation * sum_of(solid.pulses, &Pulse::impulse);
    if (impulse == Vec3{}) return std::nullopt;
    const Vec3 point =
        from_world *
        (sum_of(solid.pulses, [&](const Pulse& pulse) { return point_of(target, pulse) * length(pulse.impulse); }) /
         sum_of(solid.pulses, [](const Pulse& pulse) { return length(pulse.impulse); }));
    const Pose pose{whole.mass.centre, {}};
    double energy = length_squared(impulse) * inverse_effective_mass(whole.mass, pose, point, normalized(impulse)) / 2;
    if (solid.pulses.front().energy) {
        const Quat to_bounds = inverse(solid.poses.front().rotation) * from_world.rotation;
        const Vec3 sides = extent(whole.bounds), faces{sides.y * sides.z, sides.z * sides.x, sides.x * sides.y};
        energy = sum_of(solid.pulses, [&](const Pulse& pulse) {
            return pulse.squared_impulse * whole.specimen.straining_share(pulse.duration) *
                   dot(absolute(to_bounds * normalized(pulse.impulse)), faces) / (2 * whole.mass.mass);
        });
    }
    return Strike{blow_at(pose, point, impulse, energy, false), point};
}

bool holds(const Whole& whole, const Blow& blow) {
    const Specimen& specimen = whole.specimen;
    const Material& material = specimen.material;
    if (const auto timber = Timber::of(specimen, whole.grain, whole.bounds); timber && timber->splits(blow))
        return false;
    return specimen.ductile() ? blow.energy <= specimen.energy_at(material.yield_strength) + specimen.tearing_work()
                              : specimen.bears(blow.energy, blow.force, material.tensile_strength);
}

double area_of(const Target& target, std::span<const Slot> bonds) {
    return sum_of(bonds, [&](Slot bond) { return target.bond(bond).area; });
}

/// As many as the blow calls for and can pay for, which may be none.
CrackLayout cracks_for(const Target& target, const StruckSolid& solid, const Whole& whole, const Strike& strike) {
    const DestructibleDef usual;
    const double energy = strike.blow.energy;
    Specimen specimen = whole.specimen;
    specimen.material.fracture_energy = cracking_energy(target.type(solid.pieces.front()));
    const auto timber = Timber::of(specimen, whole.grain, whole.bounds);
    int count = int(std::clamp(timber ? timber->piece_count(strike.blow, usual.smallest_piece)
                                      : specimen.piece_count(energy, usual.smallest_piece),
                               2.0, 1.0 * usual.max_pieces));
    for (;;) {
        CrackLayout layout = lay_out_cracks(target, solid, whole.bounds, strike.point, count);
        const double cost = area_of(target, layout.bonds) * specimen.material.fracture_energy;
        if (cost <= energy) return layout;
        if (count == 2) return {};
        count = affordable_cells(count, energy / cost);
    }
}

/// Adds to the motion of each clump, as `launch` does for the pieces of a cut.
void scatter_clumps(Target& target, std::span<const Slot> pieces, const Scatter& scatter) {
    if (has_joints(target, pieces)) return;
    const std::vector<PartSearch::Part> parts = target.free_islands(pieces);
    if (parts.empty()) return;
    const auto clumps = mapped(parts, [&](const PartSearch::Part& part) { return Clump(target, part); });
    auto plans = mapped(clumps, [](const Clump& clump) {
        return BodyPlan{std::make_shared<const BodyType>(BodyType{.mass = clump.mass}), {{clump.mass.centre, {}}}};
    });
    launch(plans, {}, {}, {}, scatter);
    // All are read first, since a GPU would fetch the poses again after each change.
    const auto poses = mapped(parts, [&](const PartSearch::Part& part) { return target.motion(part.front()).pose; });
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const Vec3 spin = clumps[i].spin + plans[i].motion.angular_velocity;
        const Vec3 swing = cross(spin, poses[i].position - clumps[i].mass.centre);
        target.set_motion(parts[i].front(), {poses[i], clumps[i].velocity + plans[i].motion.velocity + swing, spin});
    }
}

} // namespace

Status solid_rule(Target& target, const Cause& cause) {
    const auto* solid = std::get_if<StruckSolid>(&cause);
    if (solid == nullptr) return {};
    const std::span<const Slot> pieces = solid->pieces;
    // A piece's mesh is only for show until now, so nothing has checked it.
    const auto is_sound = [&](Slot piece) {
        const Mesh& mesh = *target.type(piece).mesh;
        return !mesh.triangles.empty() && check_vertices(mesh);
    };
    if (!std::ranges::all_of(pieces, is_sound)) return {};
    const MassProperties mass = mass_of(target, *solid);
    const bool is_fixed = std::ranges::any_of(pieces, [&](Slot piece) { return !target.type(piece).dynamic(); });
    const std::optional<Touch> touch = touch_of(target, *solid, is_fixed);
    // The heaviest piece has been turned least by the hit.
    const Slot known = touch ? touch->bodies[1]
                             : std::ranges::max(pieces, {}, [&](Slot piece) { return target.type(piece).mass.mass; });
    const Bounds bounds = bounds_of(target, *solid);
    const Whole whole{mass,
                      bounds,
                      specimen_of(target, *solid, mass.mass, bounds),
                      (touch ? touch->motions[1] : target.motion(known)).pose *
                          inverse(solid->poses[solid->index_of(known)]),
                      is_fixed,
                      target.type(pieces.front()).grain};
    const auto strike =
        solid->hits.empty() ? strike_of_pulses(target, *solid, whole) : strike_of_hits(target, *solid, whole, touch);
    if (!strike || holds(whole, strike->blow)) return {};
    const Blow& blow = strike->blow;

    const auto [cracks, coarse_pieces] = cracks_for(target, *solid, whole, *strike);
    const double spare = strike->dissipated - area_of(target, cracks) * cracking_energy(target.type(pieces.front()));
    SPALL_TRY(target.emit(BreakBonds{cracks}));
    if (touch && (has_parted(target, *solid, is_fixed) || !coarse_pieces.empty())) {
        const double kept = std::sqrt((1 - strike->flung_share) * std::max(0.0, spare) / strike->dissipated);
        solid->touches->rewind(target, *touch, {strike->dissipated, kept}, *solid, is_fixed);
    }
    if (spare > 0)
        scatter_clumps(target, pieces,
                       {whole.to_world * strike->point, whole.to_world.rotation * blow.impulse,
                        spare * strike->flung_share, strike->speed});

    Status outcome;
    for (const auto& [piece, cells] : coarse_pieces) {
        // One that is destructible already is judged by its own pulse.
        if ((solid->hits.empty() && target.destructible(piece)) || !target.make_breakable(piece)) continue;
        for (const Pulse& pulse : solid->pulses) {
            if (pulse.body.index == piece) target.push(piece, point_of(target, pulse), pulse.impulse);
        }
        const double share = target.type(piece).mass.mass / mass.mass;
        Blow part = blow_at(solid->poses[solid->index_of(piece)], strike->point, blow.impulse * share,
                            blow.energy * share, true);
        part.cells = int(std::min({double(cells), double(target.room_for_pieces(piece)),
                                   double(target.destructible(piece)->def.max_pieces)}));
        if (part.cells >= 2) outcome = first_failure({outcome, cut_in_place(target, target.id(piece), part)});
    }
    return outcome;
}

} // namespace spall::damage
