#include "world/blueprint.h"

#include "asset/checks.h"
#include "core/algebra.h"
#include "core/text.h"
#include "damage/specimen.h"

#include <bit>
#include <cstddef>

namespace spall {
namespace {

Result<BodyPlan> plan_piece(const Asset& asset, const Piece& piece, const InstanceDef& def, BodyPlanner& planner) {
    if (piece.material >= asset.materials.size()) {
        return Error{concat("it names material ", piece.material, ", but there are only ", asset.materials.size())};
    }
    SPALL_TRY(check_pose(piece.pose));
    const Pose pose = Pose{def.position, def.rotation} * piece.pose;
    auto plan = planner.plan({.shape = piece.shape,
                              .position = pose.position,
                              .rotation = pose.rotation,
                              .material = asset.materials[piece.material],
                              .motion = piece.fixed ? Motion::fixed : Motion::dynamic,
                              .filter = piece.filter,
                              .grain = piece.grain,
                              .mass = piece.mass,
                              .mesh = piece.mesh});
    if (plan && !piece.fixed) {
        BodyMotion& motion = plan->motion;
        motion.velocity = def.velocity + cross(def.angular_velocity, motion.pose.position - def.position);
        motion.angular_velocity = def.angular_velocity;
    }
    return plan;
}

/// A larger thing is a structure. It gives way where it is hit before the rest feels that, as its bonds show.
constexpr double largest_object = 4; // m

bool is_one_solid(const Asset& asset, const InstanceDef& def) {
    const std::uint32_t material = asset.pieces.front().material;
    if (!def.breaks_under_load || def.standing_strength || material >= asset.materials.size()) return false;
    const Material& solid = asset.materials[material];
    return solid.tensile_strength < unlimited && solid.reinforcement == 0 &&
           std::ranges::all_of(
               asset.pieces, [&](const Piece& piece) { return piece.material == material && piece.mesh; }) &&
           std::ranges::none_of(asset.bonds, [](const Bond& bond) { return bond.material || bond.weld; });
}

bool is_small(const Asset& asset) {
    const auto places = mapped(asset.pieces, [](const Piece& piece) { return piece.pose.position; });
    return largest(extent(bounds_around(places))) <= largest_object;
}

/// Remembers the last geometry for each hash.
class GeometryTable {
public:
    explicit GeometryTable(std::size_t count) : last_(std::bit_ceil(std::min<std::size_t>(2 * count, 1U << 18U))) {}

    /// `geometry` must outlive the table.
    void share(std::shared_ptr<const BondGeometry>& geometry) {
        auto& last = last_[std::hash<std::string_view>{}(bytes_of(*geometry)) & (last_.size() - 1)];
        if (last != nullptr && bytes_of(**last) == bytes_of(*geometry)) geometry = *last;
        last = &geometry;
    }

private:
    /// Equal bytes, not equal values, so that sharing cannot change even the sign of a zero.
    static std::string_view bytes_of(const BondGeometry& geometry) {
        constexpr std::size_t size = offsetof(BondGeometry, law) + offsetof(BondLaw, ductile) + sizeof(bool);
        static_assert(sizeof(BondGeometry) - size < alignof(BondGeometry));
        return {reinterpret_cast<const char*>(&geometry), size};
    }

    std::vector<const std::shared_ptr<const BondGeometry>*> last_;
};

} // namespace

void share_geometries(std::span<BondPlan> plans) {
    GeometryTable table(plans.size());
    for (BondPlan& plan : plans) table.share(plan.geometry);
}

Result<Blueprint> Blueprint::begin(const Asset& asset, const InstanceDef& def) {
    SPALL_TRY(first_failure(
        {check_pose({def.position, def.rotation}), check_velocities(def.velocity, def.angular_velocity),
         check_flaws(def.flaws.value_or(Flaws{})),
         def.second_fracture == 0 ? Status{} : check_range("second_fracture", def.second_fracture, 2, 1000),
         check_positive("least_g", def.standing_strength.value_or(StandingStrength{}).least_g, 1e12),
         check_range("the number of pieces", double(asset.pieces.size()), 1, double(limits::bodies)),
         check_range("the number of bonds", double(asset.bonds.size()), 0, double(limits::bonds))}));
    for (std::size_t i = 0; i < asset.materials.size(); ++i) {
        if (const Status checked = check_material(asset.materials[i]); !checked) {
            return in_place(concat("entry ", i, " of the asset's materials"), checked.error());
        }
    }
    Blueprint blueprint{.def = def};
    blueprint.def.rotation = normalized(def.rotation);
    if (def.integrity) {
        SPALL_TRY_ASSIGN(auto graph, IntegrityGraph::create(asset, *def.integrity));
        blueprint.integrity = std::make_shared<IntegrityGraph>(std::move(graph));
        blueprint.def.breaks_under_load = false;
    }
    blueprint.solid = is_one_solid(asset, blueprint.def);
    blueprint.object = blueprint.solid && is_small(asset);
    blueprint.bodies.reserve(asset.pieces.size());
    return blueprint;
}

Status Blueprint::extend(const Asset& asset, BodyPlanner& planner, std::size_t count) {
    for (; count > 0 && bodies.size() < asset.pieces.size(); --count) {
        auto plan = plan_piece(asset, asset.pieces[bodies.size()], def, planner);
        if (!plan) return in_place(concat("piece ", bodies.size()), plan.error());
        bodies.push_back(std::move(*plan));
    }
    bonds.reserve(asset.bonds.size());
    GeometryTable table(std::min(count, asset.bonds.size()));
    for (; count > 0 && bonds.size() < asset.bonds.size(); --count) {
        const Bond& bond = asset.bonds[bonds.size()];
        if (const Status status = check_bond(asset, bond); !status) {
            return in_place(concat("bond ", bonds.size()), status.error());
        }
        const Patch patch{bond.patch.area, Pose{def.position, def.rotation} * bond.patch.centroid,
                          def.rotation * bond.patch.normal, rotated(bond.patch.second_moment, def.rotation)};
        const Material* joint = bond.material ? &asset.materials[*bond.material] : nullptr;
        BondPlan& plan = bonds.emplace_back(
            plan_bond(bodies[bond.a], bodies[bond.b], patch, joint, bond.weld ? &*bond.weld : nullptr));
        plan.a = bond.a;
        plan.b = bond.b;
        if (def.flaws && def.breaks_under_load && !bond.weld)
            add_flaw(plan, bond_material(*bodies[bond.a].type, *bodies[bond.b].type, joint), *def.flaws, bonds.size());
        table.share(plan.geometry);
    }
    return {};
}

} // namespace spall
