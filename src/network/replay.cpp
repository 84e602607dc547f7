#include "network/replay.h"

#include "damage/blow_rule.h"

namespace spall::net {
namespace {

/// Gives the shards the server's mean velocity and spread, and lists in `spent` those that the server no longer has.
Status replay(WorldImpl& world, const BlowRecord& record, std::vector<BodyId>& spent) {
    const auto& [seed, blow] = record.past;
    const BodyId body = world.destructible_with(seed);
    if (!body) return {};
    SPALL_TRY(world.check_logged(body, blow));
    SPALL_TRY_ASSIGN(BodyCut cut, damage::strike_at_once(world, body, blow));
    if (cut.pieces.empty()) return {};
    damage::Shatter command = damage::launched(world, body, std::move(cut), blow, blow.energy);
    std::vector<BodyPlan>& pieces = command.cut.pieces;
    const auto [mean, spread] = scatter_of(mapped(pieces, [](const BodyPlan& piece) { return piece.motion.velocity; }));
    const double share = spread > std::abs(record.spread) ? std::abs(record.spread) / spread : 1;
    for (BodyPlan& piece : pieces) {
        BodyMotion& motion = piece.motion;
        motion = {motion.pose, record.velocity + (motion.velocity - mean) * share, motion.angular_velocity * share};
        if (!check_velocities(motion.velocity, motion.angular_velocity)) motion = {motion.pose};
    }
    SPALL_TRY(world.emit(std::move(command)));
    const std::vector<BodyId>& shards = world.state.gathering.events.fractures.back().pieces;
    for (std::uint32_t i = 0; i < shards.size(); ++i) {
        if (!std::ranges::binary_search(record.shards, i)) spent.push_back(shards[i]);
    }
    return {};
}

} // namespace

Status check_fit(const WorldImpl& world, const Changes& changes) {
    const auto& instances = world.state.instances;
    for (const InstanceChanges& each : changes.instances) {
        // The game may have removed it here already.
        if (!instances.contains(each.id) && instances.has_given_out(each.id)) continue;
        const auto members = instances.contains(each.id) ? instances[each.id.index].members : nullptr;
        const auto all_below = [](const std::vector<std::uint32_t>& indices, std::size_t count) {
            return indices.empty() || indices.back() < count;
        };
        if (!members || members->bonds.size() != each.bond_count || !all_below(each.broken, each.bond_count) ||
            !all_below(each.crushed, members->bodies.size()) || !all_below(each.removed, members->bodies.size()))
            return Error{
                concat("the server's instance ", each.id.index, " is missing here, or is of another asset or place")};
    }
    return {};
}

Status check_fit_of_join(const WorldImpl& world, const Changes& changes) {
    const WorldState& state = world.state;
    if (!state.follower) return Error{"only a follower can join: set WorldDef::follower"};
    SPALL_TRY(check_fit(world, changes));
    for (const Name& name : changes.bodies) {
        if (name.kind != Name::Kind::plain || !state.bodies.used(name.slot)) continue;
        const Name own = name_of(world, name.slot);
        if (own.kind == name.kind && own.number >> 16U == name.number >> 16U && own != name)
            return Error{
                concat("the server's body ", name.slot, " has another mass or place here: load the same level")};
    }
    bool is_fresh = std::ranges::none_of(state.bodies.ids(), [&](BodyId body) {
        return state.bodies[body.index].led || state.bodies[body.index].blows;
    });
    for (const InstanceChanges& each : changes.instances) {
        if (!state.instances.contains(each.id)) continue;
        const std::vector<BondId>& bonds = state.instances[each.id.index].members->bonds;
        for (std::uint32_t i = 0; i < bonds.size(); ++i) {
            is_fresh = is_fresh && ((state.bonds.contains(bonds[i]) && state.bond_graph.intact(bonds[i].index)) ||
                                    std::ranges::binary_search(each.broken, i));
        }
    }
    return is_fresh ? Status{}
                    : Error{"this world has been played in: load the level again, or restore a snapshot of it"};
}

void invert_join(const WorldImpl& world, Changes& changes) {
    const WorldState& state = world.state;
    const auto all_but = [](const auto& all, auto kept) {
        sort_unique(kept);
        return filtered(all, [&](const auto& item) { return !std::ranges::binary_search(kept, item); });
    };
    const auto names = mapped(state.bodies.ids(), [&](BodyId body) { return name_of(world, body.index); });
    changes.bodies =
        all_but(filtered(names, [](const Name& name) { return name.kind == Name::Kind::plain; }), changes.bodies);
    changes.bonds = all_but(filtered(state.bonds.ids(), [&](BondId bond) { return !state.bonds[bond.index].instance; }),
                            changes.bonds);
    changes.joints = all_but(state.joints.ids(), changes.joints);
    const auto has_arrived = [&](InstanceId id) { return state.instances[id.index].members != nullptr; };
    changes.removed_instances =
        all_but(filtered(state.instances.ids(), has_arrived), mapped(changes.instances, &InstanceChanges::id));
}

Status replay(World& world, const Changes& changes) {
    WorldImpl& impl = WorldAccess::of(world);
    Status status;
    const auto also = [&](const Status& next) { status = first_failure({status, next}); };
    for (const InstanceId instance : changes.removed_instances) {
        if (world.contains(instance)) also(world.remove(instance));
    }
    std::vector<BondId> bonds = changes.bonds;
    std::vector<BodyId> dust, spent;
    for (const InstanceChanges& each : changes.instances) {
        if (!world.contains(each.id)) continue;
        if (each.rebuilt) also(world.rebuild(each.id));
        const InstanceMembers& members = *impl.state.instances[each.id.index].members;
        for (const std::uint32_t bond : each.broken) bonds.push_back(members.bonds[bond]);
        for (const std::uint32_t piece : each.crushed) dust.push_back(members.bodies[piece]);
        for (const std::uint32_t piece : each.removed) spent.push_back(members.bodies[piece]);
    }
    const auto those_left = [&](const auto& ids) { return filtered(ids, [&](auto id) { return world.contains(id); }); };
    also(world.break_bonds(those_left(bonds)));
    for (const JointId joint : those_left(changes.joints)) {
        if (impl.state.joint_graph.intact(joint.index)) also(impl.emit(damage::BreakJoint{joint.index}));
    }
    for (const BlowRecord& blow : changes.blows) also(replay(impl, blow, spent));
    for (const HoleRecord& holes : changes.holes) {
        const BodyId body = body_named(impl, holes.name);
        if (body && !impl.type(body.index).collision().parts.empty())
            also(impl.emit(damage::CutHoles{body.index, holes.cavities}));
    }
    std::vector<Slot> slots = mapped(those_left(dust), &BodyId::index);
    sort_unique(slots);
    also(impl.emit(damage::TurnToDust{slots}));
    for (const Name& name : changes.bodies) spent.push_back(body_named(impl, name));
    also(world.remove(those_left(spent)));
    return status;
}

} // namespace spall::net
