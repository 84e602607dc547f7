// Adding, breaking, removing and reading bonds.
#include "world/world_impl.h"

#include "asset/shared_patch.h"
#include "core/block.h"

namespace spall {
namespace {

Slot slot_of(std::uint32_t end, std::span<const Slot> body_slots) { return body_slots.empty() ? end : body_slots[end]; }

Result<BondPlan> plan_between(const BodyPlan& a, const BodyPlan& b, const BondDef& def) {
    SPALL_TRY(first_failure({def.patch ? check_patch(*def.patch) : Status{},
                             def.material ? check_material(*def.material) : Status{},
                             def.weld ? check_weld(*def.weld) : Status{}}));
    if (def.a == def.b) return Error{"a bond needs two different bodies"};
    if (a.type->locks.any() || b.type->locks.any())
        return Error{"a body with rotation locks cannot be bonded; give it a joint"};
    const std::optional<Patch> patch =
        def.patch ? def.patch : shared_patch(a.type->collision(), a.motion.pose, b.type->collision(), b.motion.pose);
    if (!patch) return Error{"the two bodies share no face; give the bond a patch"};
    BondPlan plan = plan_bond(a, b, *patch, def.material ? &*def.material : nullptr, def.weld ? &*def.weld : nullptr);
    plan.a = def.a.index;
    plan.b = def.b.index;
    return plan;
}

bool bonded(const BondGraph& graph, Slot a, Slot b) {
    // An anchor, such as the ground, may have very many bonds.
    if (graph.anchor(a)) std::swap(a, b);
    bool found = false;
    graph.for_each_link(a, [&](Slot link, Slot other) { found = found || (other == b && graph.intact(link)); });
    return found;
}

} // namespace

Status World::Impl::submit_bonds(const std::shared_ptr<const std::vector<BondPlan>>& plans,
                                 std::span<const Slot> body_slots, bool breakable) {
    if (state.bonds.size() + plans->size() > limits::bonds) {
        return Error{concat("a world holds at most ", limits::bonds, " bonds")};
    }
    const auto setup_of = [&](std::size_t i) {
        const BondPlan& plan = (*plans)[i];
        return BondSetup{state.bonds.upcoming(i), slot_of(plan.a, body_slots), slot_of(plan.b, body_slots),
                         geometry_of({plans, &plan}, breakable)};
    };
    const auto withdraw = [&](std::size_t count) { backend->remove_bonds(state.bonds.upcoming_slots(count)); };
    return submit_in_batches(
        plans->size(), setup_of, [&](std::span<const BondSetup> batch) { return backend->add_bonds(batch); }, withdraw);
}

std::vector<BondId> World::Impl::record_bonds(const std::shared_ptr<const std::vector<BondPlan>>& plans,
                                              std::span<const Slot> body_slots, InstanceId instance) {
    std::vector<BondId> ids;
    ids.reserve(plans->size());
    for (const BondPlan& plan : *plans) {
        const Slot a = slot_of(plan.a, body_slots), b = slot_of(plan.b, body_slots);
        const BondId id = state.bonds.add({{plans, &plan}, instance, static_cast<std::uint32_t>(ids.size())},
                                          hash_combine(state.bodies.id(a).stamp, state.bodies.id(b).stamp));
        ids.push_back(id);
        state.bond_graph.add(id.index, a, b);
    }
    draw_bars(ids);
    return ids;
}

Result<std::vector<BondId>> World::Impl::add_bonds(std::vector<BondPlan> plans) {
    const auto shared = std::make_shared<const std::vector<BondPlan>>(std::move(plans));
    SPALL_TRY(submit_bonds(shared, {}, breaks_under_load(state, InstanceId{})));
    return record_bonds(shared, {}, {});
}

void World::Impl::discard_bonds(std::span<const Slot> slots) {
    if (slots.empty()) return;
    backend->remove_bonds(slots);
    for (auto slot = slots.rbegin(); slot != slots.rend(); ++slot) {
        SPALL_ASSERT(!state.bond_graph.intact(*slot));
        state.bond_graph.remove(*slot);
        state.bonds.remove(*slot);
    }
}

double World::Impl::bond_utilisation(Slot bond) const {
    if (!state.bond_graph.intact(bond)) return 0;
    const BondRecord& record = state.bonds[bond];
    if (record.instance && state.instances[record.instance.index].integrity) {
        return state.instances[record.instance.index].integrity->wear()[record.index];
    }
    const BondReading reading = backend->bond_reading(bond);
    return utilisation(record.plan->geometry->law, reading.load, reading.work);
}

Load World::Impl::bond_load(Slot bond) const {
    const Pose frame = backend->motion(state.bond_graph.ends(bond)[0]).pose * state.bonds[bond].plan->geometry->frame_a;
    const BondReading reading = backend->bond_reading(bond);
    const BondVector load = state.bond_graph.intact(bond) ? reading.load : BondVector{};
    return {.force = frame.rotation * linear_part(load),
            .torque = frame.rotation * angular_part(load),
            .point = frame.position,
            .utilisation = bond_utilisation(bond),
            .bend = reading.bend};
}

Result<BondId> World::add_bond(const BondDef& def) {
    SPALL_TRY_ASSIGN(const auto ids, add_bonds({&def, 1}));
    return ids.front();
}

Result<std::vector<BondId>> World::add_bonds(std::span<const BondDef> defs) {
    std::vector<BondPlan> plans;
    plans.reserve(defs.size());
    for (const BondDef& def : defs) {
        const Status ends = first_failure({impl_->check(def.a), impl_->check(def.b)});
        const Result<BondPlan> plan =
            ends ? plan_between(impl_->plan_of(def.a.index), impl_->plan_of(def.b.index), def) : ends.error();
        if (!plan) return defs.size() == 1 ? plan.error() : in_place(concat("bond ", plans.size()), plan.error());
        plans.push_back(*plan);
    }
    return impl_->add_bonds(std::move(plans));
}

Result<std::vector<BondId>> World::auto_bond(std::span<const BodyId> bodies) {
    SPALL_TRY_ASSIGN(const auto slots, slots_of(impl_->state.bodies, bodies, "body"));
    if (std::ranges::any_of(slots, [&](Slot slot) { return impl_->type(slot).locks.any(); }))
        return Error{"a body with rotation locks cannot be bonded; give it a joint"};
    const auto placed = [&](Slot slot) { return PosedShape{&impl_->type(slot).collision(), impl_->motion(slot).pose}; };

    const std::vector<TouchingPair> pairs = touching_pairs(mapped(slots, placed));
    std::vector<BondPlan> plans;
    plans.reserve(pairs.size());
    for (const TouchingPair& pair : pairs) {
        const Slot a = slots[pair.a];
        const Slot b = slots[pair.b];
        if (bonded(impl_->state.bond_graph, a, b)) continue;
        BondPlan& plan =
            plans.emplace_back(plan_bond(impl_->plan_of(a), impl_->plan_of(b), pair.patch, nullptr, nullptr));
        plan.a = a;
        plan.b = b;
    }
    return impl_->add_bonds(std::move(plans));
}

Status World::remove(BondId bond) { return remove(std::span<const BondId>{&bond, 1}); }

Status World::remove(std::span<const BondId> bonds) {
    SPALL_TRY_ASSIGN(const auto slots, slots_of(impl_->state.bonds, bonds, "bond"));
    impl_->place_events();
    impl_->cut_bonds(slots);
    impl_->discard_bonds(slots);
    return {};
}

Status World::break_bond(BondId bond) { return break_bonds({&bond, 1}); }

Status World::break_bonds(std::span<const BondId> bonds) {
    SPALL_TRY_ASSIGN(const auto slots, slots_of(impl_->state.bonds, bonds, "bond"));
    return impl_->emit(damage::BreakBonds{slots});
}

Status World::scale_strength(std::span<const BondId> bonds, double factor) {
    SPALL_TRY(check_range("factor", factor, 1e-9, 1e9));
    WorldState& state = impl_->state;
    SPALL_TRY_ASSIGN(const auto slots, slots_of(state.bonds, bonds, "bond"));
    for (const Slot slot : slots) {
        if (!state.bond_graph.intact(slot)) continue;
        BondRecord& bond = state.bonds[slot];
        const auto plan = std::make_shared<BondPlan>(*bond.plan);
        BondLaw& law = plan->own_law();
        law = with_scaled_strength(law, factor);
        bond.plan = plan;
        impl_->backend->set_bond_law(slot, geometry_of(plan, is_breakable(state, slot)));
    }
    return {};
}

Result<BondState> World::state(BondId bond) const {
    SPALL_TRY(impl_->check(bond));
    const WorldState& state = impl_->state;
    const auto [a, b] = state.bond_graph.ends(bond.index);
    return BondState{state.bodies.id(a), state.bodies.id(b), !state.bond_graph.intact(bond.index),
                     impl_->bond_load(bond.index)};
}

Result<std::vector<BondId>> World::bonds(BodyId body) const {
    SPALL_TRY(impl_->check(body));
    const WorldState& state = impl_->state;
    std::vector<BondId> ids;
    state.bond_graph.for_each_link(body.index, [&](Slot link, Slot /*other*/) { ids.push_back(state.bonds.id(link)); });
    std::sort(ids.begin(), ids.end());
    return ids;
}

std::vector<float> World::peak_utilisations() const {
    const WorldState& state = impl_->state;
    std::vector<float> peaks(state.bodies.slot_count());
    state.bonds.for_each([&](Slot bond) {
        const auto used = static_cast<float>(impl_->bond_utilisation(bond));
        for (const Slot body : state.bond_graph.ends(bond)) peaks[body] = std::max(peaks[body], used);
    });
    return peaks;
}

} // namespace spall
