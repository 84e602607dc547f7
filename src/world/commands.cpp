// Carries out break commands, whoever emitted them, and writes each into the events and the break log.
#include "core/block.h"
#include "damage/pierced_shape.h"
#include "geometry/shape_checks.h"
#include "geometry/shape_mesh.h"
#include "world/world_impl.h"

namespace spall {
namespace {

std::shared_ptr<const std::vector<PastBlow>> blows_after(const BodyRecord& record, const Blow& blow) {
    auto blows = std::make_shared<std::vector<PastBlow>>();
    if (record.blows) *blows = *record.blows;
    blows->push_back({record.destructible->seed, blow});
    return blows;
}

} // namespace

Status World::Impl::emit(damage::Command command) {
    return std::visit([&](auto& kind) { return carry_out(kind); }, command);
}

Status World::Impl::carry_out(const damage::BreakBonds& command) {
    const bool by_backend = !command.forces.empty();
    SPALL_ASSERT(!by_backend || command.forces.size() == command.bonds.size());
    if (!by_backend)
        backend->expect_questions({},
                                  filtered(command.bonds, [&](Slot slot) { return state.bond_graph.intact(slot); }));
    std::vector<Slot> intact;
    for (std::size_t i = 0; i < command.bonds.size(); ++i) {
        const Slot slot = command.bonds[i];
        if (!state.bond_graph.intact(slot)) continue;
        intact.push_back(slot);
        const BondRecord& bond = state.bonds[slot];
        const auto [a, b] = state.bond_graph.ends(slot);
        const double force = by_backend ? command.forces[i] : length(linear_part(backend->bond_reading(slot).load));
        state.gathering.events.breaks.push_back({.bond = state.bonds.id(slot),
                                                 .a = id(a),
                                                 .b = id(b),
                                                 .material = bond.plan->material,
                                                 .size = std::sqrt(bond.plan->area),
                                                 .force = force});
        if (bond.instance) {
            state.gathering.log.bonds.push_back({bond.instance, bond.index});
        } else {
            state.gathering.log.loose_bonds.push_back(state.bonds.id(slot));
        }
    }
    if (!by_backend && !intact.empty()) backend->break_bonds(intact);
    cut_bonds(intact);
    return {};
}

Status World::Impl::carry_out(const damage::BreakJoint& command) {
    if (!command.by_backend) backend->break_joints({&command.joint, 1});
    state.joint_graph.cut(command.joint);
    state.gathering.events.broken_joints.push_back(state.joints.id(command.joint));
    return {};
}

Status World::Impl::carry_out(const damage::WeakenBond& command) {
    SPALL_ASSERT(state.bond_graph.intact(command.bond));
    state.bonds[command.bond].plan = command.plan;
    backend->set_bond_law(command.bond, geometry_of(command.plan, is_breakable(state, command.bond)));
    return {};
}

Status World::Impl::carry_out(const damage::Dent& command) {
    BodyRecord& record = state.bodies[command.event.body.index];
    record.destructible = command.dented;
    record.blows = blows_after(record, command.blow);
    if (record.holes) {
        auto holes = std::make_shared<Holes>(*record.holes);
        const auto anew = with_cavities(no_holes(command.dented->mesh), holes->cavities);
        holes->mesh = anew ? anew->mesh : command.dented->mesh;
        record.holes = std::move(holes);
    }
    state.gathering.log.strikes.push_back({command.dented->seed, command.blow});
    state.gathering.events.dents.push_back(command.event);
    return {};
}

Status World::Impl::carry_out(const damage::Shatter& command) {
    const auto& [body, blow, cut, crushed] = command;
    const BodyRecord parent = state.bodies[body.index];
    SPALL_ASSERT(contains(body) && parent.destructible && cut.pieces.size() >= 2);
    const Vec3 point = motion(body.index).pose * blow.point;
    CrushEvent crush = crush_event(body.index);
    SPALL_TRY(submit_bodies(cut.pieces, false));
    const std::vector<BodyId> pieces = crush.pieces = record_bodies(cut.pieces, {});
    remove_bodies({&body.index, 1});

    pay_for_cut(pieces.size());
    const auto blows = blows_after(parent, blow);
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        BodyRecord& piece = state.bodies[pieces[i].index];
        piece.shard = true;
        piece.source = parent.instance && state.instances[parent.instance.index].blueprint->solid ? parent.instance
                                                                                                  : parent.source;
        piece.user_data = parent.user_data;
        piece.blows = blows;
        piece.network_id = shard_network_id(parent.destructible->seed, i);
        state.networked[piece.network_id] = pieces[i].index;
        piece.destructible = destructible_piece(*parent.destructible, *piece.type, i + 1);
        note_debris(pieces[i].index);
    }
    state.gathering.log.strikes.push_back({parent.destructible->seed, blow, mapped(cut.pieces, &BodyPlan::motion)});
    state.gathering.events.fractures.push_back(
        {body, pieces, point, crush.material, crush.size, blow.energy, cut.crack_area});
    if (crushed) state.gathering.events.crushes.push_back(std::move(crush));
    return {};
}

Status World::Impl::carry_out(const damage::StartCut& command) {
    SPALL_ASSERT(state.cutting_per_step > 0 && !destructible(command.body.index)->cutting);
    const std::uint64_t start = state.cuts.empty() ? state.steps : state.cuts.back().arrival;
    const std::uint64_t steps = (command.order.work() + state.cutting_per_step - 1) / state.cutting_per_step;
    state.cuts.push_back({command.body, command.blow, start + steps, std::make_shared<BackgroundCut>(command.order)});
    state.cuts.front().job->start();
    set_cutting(command.body, true);
    return {};
}

Status World::Impl::carry_out(const damage::TurnToDust& command) {
    backend->expect_questions(command.bodies, {});
    for (const Slot body : command.bodies) {
        state.gathering.events.crushes.push_back(crush_event(body));
        if (const BodyRecord& record = state.bodies[body]; record.instance)
            state.gathering.log.crushed.push_back({record.instance, record.piece});
    }
    remove_bodies(command.bodies);
    return {};
}

Status World::Impl::carry_out(const damage::CutHoles& command) {
    BodyRecord& record = state.bodies[command.body];
    const BodyType cut = *record.type;
    const auto whole = [&] {
        if (record.destructible) return record.destructible->mesh;
        return cut.mesh ? cut.mesh : std::make_shared<const Mesh>(shape_mesh(cut.shape->shape));
    };
    // The mesh of a plain body is only for show, so nothing has checked it yet.
    if (!record.holes && cut.mesh && !check_vertices(*cut.mesh)) return {};
    auto holes = with_cavities(record.holes ? *record.holes : no_holes(whole()), command.cavities);
    if (!holes) return {};
    const std::vector<Cavity> made(holes->cavities.begin() + (record.holes ? std::ssize(record.holes->cavities) : 0),
                                   holes->cavities.end());
    const double kept = holes->share_left() / (record.holes ? record.holes->share_left() : 1);
    record.holes = std::move(holes);

    const Cavity& widest = *std::ranges::max_element(made, {}, &Cavity::last_radius);
    const Vec3 point = cut.frame_pose(motion(command.body).pose) * (widest.pose * Vec3{0, 0, widest.length / 2});
    state.gathering.events.holes.push_back({id(command.body), point, cut.material.kind, 2 * widest.last_radius});
    const auto seed = record.destructible ? std::optional(record.destructible->seed) : std::nullopt;
    state.gathering.log.cuts.push_back({{record.instance, record.piece}, seed, id(command.body), cut.mass.mass, made});
    if (std::ranges::any_of(made, &Cavity::is_wide)) reshape(command.body);
    return kept < 1 ? lighten(command.body, kept) : Status{};
}

void World::Impl::reshape(Slot body) {
    BodyRecord& record = state.bodies[body];
    record.pierced = pierced_shape(*record.type, *record.holes);
    renew_bodies({&body, 1});
}

/// Its centre of mass stays, since its shape, its bonds and its joints are all placed about that.
Status World::Impl::lighten(Slot body, double kept) {
    // A new mass wakes a whole structure, and has its loads solved afresh. That waits until it is worth it.
    constexpr double unfelt_share = 0.01;
    BodyRecord& record = state.bodies[body];
    const auto weighed = record.weighed_type ? record.weighed_type : record.type;
    BodyType lighter = *record.type;
    state.holed_mass += lighter.mass.mass * (1 - kept);
    lighter.mass = {lighter.mass.mass * kept, lighter.mass.centre, lighter.mass.inertia * kept};
    SPALL_TRY(record_type(body, std::move(lighter)));
    if (!record.type->dynamic()) return {};
    if (record.type->mass.mass > (1 - unfelt_share) * weighed->mass.mass && free_islands({&body, 1}).empty()) {
        record.weighed_type = weighed;
    } else {
        renew_bodies({&body, 1});
    }
    return {};
}

CrushEvent World::Impl::crush_event(Slot body) const {
    const BodyType& crushed = type(body);
    return {id(body), {}, backend->pose(body).position, crushed.material.kind, crushed.size(), crushed.mass.mass};
}

} // namespace spall
