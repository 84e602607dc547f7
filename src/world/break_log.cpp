// The break log: what one world broke, as bytes that a follower turns back into commands.
#include "damage/blow_rule.h"
#include "world/saved_types.h"
#include "world/world_impl.h"

namespace spall {
namespace {

constexpr Format break_log_format{"SPALLBRK", "break log", 1};

/// The id may be stale, if the follower has cleared its debris away sooner.
template <class Handle>
Result<Handle> find(const WorldState& state, BreakLog::Member member, std::vector<Handle> InstanceMembers::* list) {
    SPALL_TRY(check_id(state.instances, member.instance, "logged instance"));
    const auto& members = state.instances[member.instance.index].members;
    if (members && member.index < ((*members).*list).size()) return ((*members).*list)[member.index];
    return Error{
        concat("the logged instance ", member.instance.index, " is of another asset here, or has yet to arrive")};
}

Status check_logged(const BodyMotion& motion) {
    return first_failure({check_pose(motion.pose), check_velocities(motion.velocity, motion.angular_velocity)});
}

} // namespace

std::vector<std::uint8_t> World::break_log() const {
    const WorldState& state = impl_->state;
    BreakLog log = state.published.log;
    log.joints = state.published.events.broken_joints;
    if (log.bonds.empty() && log.loose_bonds.empty() && log.joints.empty() && log.strikes.empty() &&
        log.crushed.empty() && log.cuts.empty())
        return {};
    log.step = state.steps;
    for (const SplitEvent& split : state.published.events.splits) {
        if (!contains(split.body) || !state.bodies[split.body.index].instance) continue;
        const BodyRecord& piece = state.bodies[split.body.index];
        log.freed.push_back({{piece.instance, piece.piece}, impl_->backend->motion(split.body.index)});
    }
    // A follower was filled in the same order, but perhaps in other places, so its ids may have other stamps.
    for (auto* members : {&log.bonds, &log.crushed}) {
        for (BreakLog::Member& member : *members) member.instance.stamp = 0;
    }
    for (auto& [member, motion] : log.freed) member.instance.stamp = 0;
    for (BondId& bond : log.loose_bonds) bond.stamp = 0;
    for (JointId& joint : log.joints) joint.stamp = 0;
    for (BreakLog::Cut& cut : log.cuts) cut.piece.instance.stamp = cut.body.stamp = 0;
    return encode(break_log_format, log);
}

Status World::Impl::check_logged(BodyId body, const Blow& blow) const {
    if (blow.cells <= state.bodies[body.index].destructible->def.max_pieces) return {};
    return Error{"the server's blow cuts a body into more than its max_pieces"};
}

Status World::Impl::follow(const BreakLog::Cut& logged) {
    BodyId body{logged.body.index, logged.body.generation};
    if (logged.piece.instance) {
        SPALL_TRY_ASSIGN(const BodyId piece, find(state, logged.piece, &InstanceMembers::bodies));
        body = piece;
    } else if (logged.seed) {
        body = destructible_with(*logged.seed);
    }
    if (!contains(body) || type(body.index).mass.mass != logged.mass || type(body.index).collision().parts.empty())
        return {};
    return emit(damage::CutHoles{body.index, logged.cavities});
}

Status World::Impl::follow(const BreakLog::Strike& logged) {
    const BodyId body = destructible_with(logged.seed);
    if (!body) return {};
    SPALL_TRY(check_logged(body, logged.blow));
    // The server has waited for the cut already.
    return damage::shatter(*this, body, damage::strike_at_once(*this, body, logged.blow), logged.blow, logged.pieces);
}

Status World::apply_break_log(std::span<const std::uint8_t> bytes) {
    if (bytes.empty()) return {};
    BreakLog log;
    SPALL_TRY(decode(break_log_format, bytes, log));
    for (const auto& [piece, motion] : log.freed) SPALL_TRY(check_logged(motion));
    for (const BreakLog::Strike& strike : log.strikes) {
        for (const BodyMotion& motion : strike.pieces) SPALL_TRY(check_logged(motion));
    }

    WorldState& state = impl_->state;
    const Followed before = state.followed, reached{std::max(log.step, before.step), checksum_of(bytes)};
    if (reached.checksum == before.checksum) return Error{"the break log has already been applied"};
    if (log.step > 0 && log.step <= before.step) {
        return Error{concat("the break log of step ", log.step, " has already been applied, or is out of order: ",
                            "this world has followed its server to step ", before.step)};
    }
    std::vector<BondId> bonds = log.loose_bonds;
    std::vector<BodyId> freed;
    for (const BreakLog::Member member : log.bonds) {
        SPALL_TRY_ASSIGN(const BondId bond, find(state, member, &InstanceMembers::bonds));
        bonds.push_back(bond);
    }
    for (const auto& [member, motion] : log.freed) {
        SPALL_TRY_ASSIGN(const BodyId body, find(state, member, &InstanceMembers::bodies));
        freed.push_back(body);
    }
    std::vector<Slot> dust;
    for (const BreakLog::Member member : log.crushed) {
        SPALL_TRY_ASSIGN(const BodyId body, find(state, member, &InstanceMembers::bodies));
        if (contains(body)) dust.push_back(body.index);
    }

    state.followed = reached;
    std::erase_if(bonds, [&](BondId bond) { return !state.bonds.contains(bond); });
    Status status = break_bonds(bonds);
    impl_->place_events();
    for (std::size_t i = 0; i < freed.size(); ++i) {
        if (!contains(freed[i]) || !impl_->type(freed[i].index).dynamic()) continue;
        const auto parts = impl_->free_islands({&freed[i].index, 1});
        if (parts.empty()) continue;
        impl_->backend->set_motion(freed[i].index, log.freed[i].second);
        for (const Slot body : parts.front()) impl_->note_placed(body);
    }
    sort_unique(dust);
    status = first_failure({status, impl_->emit(damage::TurnToDust{dust})});
    for (const JointId joint : log.joints) {
        if (contains(joint) && state.joint_graph.intact(joint.index))
            status = first_failure({status, impl_->emit(damage::BreakJoint{joint.index})});
    }
    for (std::size_t i = before.cuts; i < log.cuts.size(); ++i)
        status = first_failure({status, impl_->follow(log.cuts[i])});
    for (std::size_t i = before.strikes; i < log.strikes.size(); ++i)
        status = first_failure({status, impl_->follow(log.strikes[i])});
    return status;
}

} // namespace spall
