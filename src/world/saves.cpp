// A world as bytes, and back.
#include "core/edge_order.h"
#include "damage/pierced_shape.h"
#include "dynamics/solver_save.h"
#include "world/saved_types.h"
#include "world/world_impl.h"

namespace spall {
namespace {

constexpr Format format{"SPALLWLD", "save of a world", 1};

struct SavedLink {
    Slot slot = 0;
    std::array<Slot, 2> ends{};
    bool intact = false;

    friend SPALL_FIELDS(SavedLink, slot, ends, intact);
};

struct SavedWorld {
    WorldState state;
    std::vector<SavedLink> bond_links, joint_links; ///< Oldest first.
    SolverSave solver;

    friend SPALL_FIELDS(SavedWorld, state, bond_links, joint_links, solver);
};

std::vector<SavedLink> links_of(const BondGraph& graph, Slot slot_count) {
    const auto at_node = [&](Slot node, const auto& visit) { graph.for_each_link(node, visit); };
    return mapped(order_of_adding(graph.node_count(), slot_count, at_node),
                  [&](Slot slot) { return SavedLink{slot, graph.ends(slot), graph.intact(slot)}; });
}

/// Fails unless there is one link for each record, and `fits` it.
template <class Pool, class Fits>
bool build_graph(BondGraph& graph, const Pool& records, std::span<const SavedLink> links, const Fits& fits) {
    std::vector<bool> seen(records.slot_count());
    for (const SavedLink& link : links) {
        if (!records.used(link.slot) || seen[link.slot] || link.ends[0] == link.ends[1] || !fits(link)) return false;
        seen[link.slot] = true;
        graph.add(link.slot, link.ends[0], link.ends[1]);
        if (!link.intact) graph.cut(link.slot);
    }
    return links.size() == records.size();
}

/// Most bonds share their plan with their instance's blueprint, which is saved anyway.
std::shared_ptr<const BondPlan> blueprint_plan(const WorldState& state, const BondRecord& bond) {
    if (!bond.instance) return nullptr;
    const std::shared_ptr<const Blueprint>& blueprint = state.instances[bond.instance.index].blueprint;
    return {blueprint, &blueprint->bonds[bond.index]};
}

/// Works out what a save leaves out.
Status fill_in(SavedWorld& saved) {
    WorldState& state = saved.state;
    const auto joins_bodies = [&](const SavedLink& link) {
        return state.bodies.used(link.ends[0]) && state.bodies.used(link.ends[1]);
    };
    const auto is_as_set_up = [&](const SavedLink& link) {
        const JointSetup& setup = state.joints[link.slot].setup;
        return link.ends == std::array{setup.a + 1, setup.b + 1};
    };
    if (!build_graph(state.bond_graph, state.bonds, saved.bond_links, joins_bodies) ||
        !build_graph(state.joint_graph, state.joints, saved.joint_links, is_as_set_up)) {
        return Error{"its bonds or joints do not fit its bodies"};
    }
    state.bodies.for_each([&](Slot body) {
        state.bond_graph.set_anchor(body, !state.bodies[body].type->dynamic());
        if (BodyRecord& record = state.bodies[body]; record.holes)
            record.pierced = pierced_shape(*record.type, *record.holes);
        state.debris_count += state.bodies[body].debris ? 1 : 0;
        if (state.bodies[body].network_id != 0) state.networked[state.bodies[body].network_id] = body;
    });
    state.bonds.for_each([&](Slot slot) {
        BondRecord& bond = state.bonds[slot];
        if (!bond.plan) bond.plan = blueprint_plan(state, bond);
    });
    for (EventBatch* batch : {&state.gathering, &state.published}) {
        batch->placed_breaks = batch->events.breaks.size();
        batch->events.removed_user_data.resize(batch->events.removed.size());
    }

    const SolverSave& solver = saved.solver;
    if (solver.motions.size() != state.bodies.slot_count() || solver.bonds.size() != state.bonds.slot_count() ||
        solver.joint_angles.size() != state.joints.slot_count()) {
        return Error{"its motions and loads do not fit its bodies"};
    }
    for (const BodyMotion& motion : solver.motions) SPALL_TRY(check_motion(motion));
    return {};
}

/// Turns a server's save into a follower's, in which nothing breaks by itself.
void make_follower(SavedWorld& saved) {
    WorldState& state = saved.state;
    state.follower = true;
    state.followed = {
        .step = state.steps, .strikes = state.gathering.log.strikes.size(), .cuts = state.gathering.log.cuts.size()};
    state.joints.for_each([&](Slot slot) {
        JointLaw& law = state.joints[slot].setup.law;
        law.break_force = law.break_torque = unlimited;
    });
    // The solver's warm state holds the server's strengths, so it must not be used.
    saved.solver.backend.clear();
}

SolverContents contents_of(const WorldState& state, const SolverSave& solver) {
    SolverContents contents;
    state.bodies.for_each(
        [&](Slot slot) { contents.bodies.push_back(setup_of(state.bodies[slot], solver.motions[slot], slot)); });
    state.bonds.for_each([&](Slot slot) {
        const BondRecord& bond = state.bonds[slot];
        const auto [a, b] = state.bond_graph.ends(slot);
        contents.bonds.push_back({slot, a, b, geometry_of(bond.plan, is_breakable(state, slot))});
        if (!state.bond_graph.intact(slot)) contents.broken_bonds.push_back(slot);
    });
    state.joints.for_each([&](Slot slot) {
        contents.joints.push_back(state.joints[slot].setup);
        if (!state.joint_graph.intact(slot)) contents.broken_joints.push_back(slot);
    });
    return contents;
}

} // namespace

Result<std::vector<std::uint8_t>> World::save() const {
    impl_->place_events();
    const Backend& backend = *impl_->backend;
    SavedWorld saved{impl_->state};
    WorldState& state = saved.state;
    saved.bond_links = links_of(state.bond_graph, state.bonds.slot_count());
    saved.joint_links = links_of(state.joint_graph, state.joints.slot_count());

    SolverSave& solver = saved.solver;
    solver.backend = backend.name();
    solver.motions.resize(state.bodies.slot_count());
    solver.bonds.resize(state.bonds.slot_count());
    solver.joint_angles.resize(state.joints.slot_count());
    state.bodies.for_each([&](Slot slot) { solver.motions[slot] = backend.motion(slot); });
    state.bonds.for_each([&](Slot slot) {
        solver.bonds[slot].load = backend.bond_reading(slot).load;
        if (BondRecord& bond = state.bonds[slot]; bond.plan == blueprint_plan(state, bond)) bond.plan = nullptr;
    });
    SPALL_TRY(backend.complete(solver));
    return encode(format, saved);
}

Result<Continuation> World::resume(std::span<const std::uint8_t> save) {
    SavedWorld saved;
    SPALL_TRY(decode(format, save, saved));
    // A save may leave out any field, even this one.
    Status status = check_loaded(saved.state);
    if (status) status = fill_in(saved);
    if (!status) return in_place("the save of a world cannot be read", status.error());
    if (saved.state.vehicles.size() > 0) SPALL_TRY(impl_->check_prompt("vehicles"));
    const bool joins_late = impl_->state.follower && !saved.state.follower;
    if (joins_late) make_follower(saved);
    SPALL_TRY_ASSIGN(Continuation continuation,
                     impl_->backend->resume(contents_of(saved.state, saved.solver), saved.solver));
    impl_->adopt(std::move(saved.state));
    if (!joins_late) return continuation;
    // A log will bring the pieces of what the server is still cutting.
    for (const PendingCut& cut : std::exchange(impl_->state.cuts, {})) {
        if (contains(cut.body)) impl_->set_cutting(cut.body, false);
    }
    return continuation;
}

} // namespace spall
