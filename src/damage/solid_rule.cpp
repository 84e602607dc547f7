// A model that was cut beforehand takes a blow as the one solid that it stands for. Its rigid pieces store no strain
// energy, and its bonds are too soft to carry the wave of a hard hit, so the step alone would leave it far too whole.
// The law is that of a destructible body. Its cracks then follow the bonds that are nearest to where they would run.
#include "asset/checks.h"
#include "damage/blow_rule.h"
#include "damage/collision_blows.h"
#include "damage/collision_response.h"
#include "damage/crack_layout.h"
#include "geometry/mass_properties.h"
#include "geometry/shape_checks.h"

namespace spall::damage {
namespace {

/// Pieces, as one rigid body with their momentum. It has the world's axes.
struct Clump {
    Clump(const Target& target, std::span<const Slot> pieces) {
        const auto masses = mapped(pieces, [&](Slot piece) {
            const BodyType& type = target.type(piece);
            return transformed(type.mass, type.frame_pose(target.motion(piece).pose));
        });
        mass = combined(masses);
        Vec3 angular_momentum;
        for (std::size_t i = 0; i < pieces.size(); ++i) {
            const BodyMotion own = target.motion(pieces[i]);
            velocity += own.velocity * (masses[i].mass / mass.mass);
            angular_momentum += masses[i].inertia * own.angular_velocity +
                                cross(masses[i].centre - mass.centre, own.velocity * masses[i].mass);
        }
        spin = inverse(mass.inertia) * angular_momentum;
    }

    MassProperties mass;
    Vec3 velocity, spin;
};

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

/// Adds to the motion of each clump, as `launch` does for the pieces of a cut.
void scatter_clumps(Target& target, std::span<const Slot> pieces, const Scatter& scatter) {
    if (std::ranges::any_of(pieces, [&](Slot piece) { return target.is_jointed(piece); })) return;
    const std::vector<PartSearch::Part> parts = target.free_islands(pieces);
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
    const auto masses = tabulated(pieces.size(), [&](std::size_t i) {
        const BodyType& type = target.type(pieces[i]);
        return transformed(type.mass, type.frame_pose(solid->poses[i]));
    });
    const MassProperties mass = combined(masses);
    // The heaviest piece has been turned least by the hit.
    const auto heaviest = std::size_t(std::ranges::max_element(masses, {}, &MassProperties::mass) - masses.begin());
    const Pose to_world = target.motion(pieces[heaviest]).pose * inverse(solid->poses[heaviest]);
    HitEvent hit = hit_on(target, *solid, to_world.rotation);
    const Bounds bounds = bounds_of(target, *solid);
    const Specimen specimen = specimen_of(target, *solid, mass.mass, bounds);
    const Pose pose{mass.centre, {}};
    const Collider own{
        &specimen.material, pose, specimen.size, mass.mass, inverse_effective_mass(mass, pose, hit.point, hit.normal),
        hit.point};
    const Collider other = collider_of(target, hit.a.index, whole_collision(solid->hits));
    // Each piece's hit counts what the striker has yet to deliver, so their sum may be more than it had.
    if (other.inverse_mass > 0 && !target.bond_graph().holds(hit.a.index))
        hit.impulse = std::min(hit.impulse, other.mass * hit.speed);
    const auto [energy, blows] = blows_of(hit, {other, own});
    const std::optional<Blow>& blow = blows[1];
    if (!blow || specimen.bears(blow->energy, blow->force, specimen.material.tensile_strength)) return {};

    const DestructibleDef usual;
    const double count =
        std::clamp(specimen.piece_count(blow->energy, usual.smallest_piece), 2.0, 1.0 * usual.max_pieces);
    const auto [cracks, coarse_pieces] = lay_out_cracks(target, *solid, bounds, hit.point, int(count));
    const double cost =
        specimen.material.fracture_energy * sum_of(cracks, [&](Slot bond) { return target.bond(bond).area; });
    SPALL_TRY(target.emit(BreakBonds{cracks}));

    // Where the step has let the striker through, less was dissipated than would have stopped it.
    const double spare = std::max(0.0, std::min(energy, hit.impulse * hit.speed / 2) - cost);
    const double flung = spare * scatter_share(own.inverse_mass / (own.inverse_mass + other.inverse_mass));
    scatter_clumps(target, pieces, {to_world * hit.point, to_world.rotation * blow->impulse, flung, hit.speed});

    Status outcome;
    for (const auto& [piece, cells] : coarse_pieces) {
        if (!target.make_breakable(piece)) continue;
        const double share = target.type(piece).mass.mass / mass.mass;
        Blow part =
            blow_at(solid->poses[solid->index_of(piece)], hit.point, blow->impulse * share, blow->energy * share, true);
        part.cells = int(std::min({double(cells), double(target.room_for_pieces(piece)),
                                   double(target.destructible(piece)->def.max_pieces)}));
        if (part.cells >= 2) outcome = first_failure({outcome, cut_in_place(target, target.id(piece), part)});
    }
    return outcome;
}

} // namespace spall::damage
