// Assets in a world: adding them at once or over several steps, fitting their strength, rebuilding and removing them.
#include "world/world_impl.h"

namespace spall {

Result<InstanceRecord> World::Impl::build(std::shared_ptr<const Blueprint> blueprint, InstanceId id, bool breakable) {
    const std::vector<Slot> slots = state.bodies.upcoming_slots(blueprint->bodies.size());
    SPALL_TRY(submit_bodies(blueprint->bodies, false));
    if (const Status status = submit_bonds({blueprint, &blueprint->bonds}, slots, breakable); !status) {
        backend->remove_bodies(slots);
        return status.error();
    }
    auto members = std::make_shared<InstanceMembers>();
    members->bodies = record_bodies(blueprint->bodies, id);
    members->bonds = record_bonds({blueprint, &blueprint->bonds}, slots, id);
    const DestructibleDef again{.pattern = Pattern::radial, .max_pieces = blueprint->def.second_fracture};
    for (std::size_t i = 0; again.max_pieces > 0 && i < slots.size(); ++i) {
        const BodyType& piece = *blueprint->bodies[i].type;
        if (!piece.dynamic() || piece.material.yield_strength < unlimited) continue;
        if (auto made = spall::make_destructible(piece, again, state.destructibles_added++))
            state.bodies[slots[i]].destructible = std::make_shared<const Destructible>(*std::move(made));
    }
    return InstanceRecord{blueprint, std::move(members), blueprint->integrity, state.instances[id.index].user_data};
}

Result<InstanceRecord> World::Impl::build_first(Blueprint blueprint, InstanceId id) {
    // Standing strengths are written into the blueprint, before anything else can share it, so a rebuild keeps them.
    const auto kept = std::make_shared<Blueprint>(std::move(blueprint));
    const InstanceDef& def = kept->def;
    const bool breakable = breaks_under_load(state, def);
    auto record = build(kept, id, breakable && !def.standing_strength);
    if (!record || !def.standing_strength) return record;
    if (const Status status = settle(); !status) {
        clear(*record, id);
        return status.error();
    }
    const auto loads = mapped(record->members->bonds, [&](BondId id) { return backend->bond_reading(id.index).load; });
    for (std::size_t i = 0; i < loads.size(); ++i) {
        BondPlan& bond = kept->bonds[i];
        fit_to_load(bond, loads[i], *kept->bodies[bond.a].type, *kept->bodies[bond.b].type, *def.standing_strength);
        if (breakable) backend->set_bond_law(record->members->bonds[i].index, {kept, bond.geometry.get()});
    }
    return record;
}

IntegrityGraph* World::Impl::integrity_of(InstanceId instance) {
    if (!instance || !state.instances[instance.index].integrity) return nullptr;
    std::shared_ptr<IntegrityGraph>& graph = state.instances[instance.index].integrity;
    if (graph.use_count() > 1) graph = std::make_shared<IntegrityGraph>(*graph);
    return graph.get();
}

damage::IntegrityNode World::Impl::integrity(Slot body) {
    const BodyRecord& record = state.bodies[body];
    IntegrityGraph* graph = record.held ? nullptr : integrity_of(record.instance);
    if (graph == nullptr) return {};
    return {graph, record.piece, state.instances[record.instance.index].members->bonds};
}

void World::Impl::clear(const InstanceRecord& record, InstanceId id) {
    std::vector<BodyId> bodies = filtered(record.members->bodies, [&](BodyId body) { return contains(body); });
    if (record.blueprint->solid && bodies.size() < record.members->bodies.size())
        std::ranges::copy(shards_of(id), std::back_inserter(bodies));
    auto slots = mapped(bodies, &BodyId::index);
    sort_unique(slots);
    remove_bodies(slots);
}

Status World::Impl::advance_arrivals() {
    Status outcome;
    for (ArrivingInstance& arriving : state.arriving) {
        Status status = arriving.blueprint.extend(*arriving.asset, planner, arriving.per_step);
        if (status && !arriving.blueprint.covers(*arriving.asset)) continue;
        const InstanceId id = std::exchange(arriving.id, {});
        auto record = status ? build_first(std::move(arriving.blueprint), id) : status.error();
        if (record) {
            state.instances[id.index] = std::move(*record);
            state.gathering.events.arrived.push_back(id);
        } else {
            state.instances.remove(id.index);
            outcome = in_place(concat("instance ", id.index, " could not be added"), record.error());
        }
    }
    std::erase_if(state.arriving, [](const ArrivingInstance& arriving) { return !arriving.id; });
    return outcome;
}

Result<InstanceId> World::add(const Asset& asset, const InstanceDef& def) {
    SPALL_TRY_ASSIGN(auto blueprint, Blueprint::begin(asset, def));
    SPALL_TRY(blueprint.extend(asset, impl_->planner, SIZE_MAX));
    auto& instances = impl_->state.instances;
    const InstanceId id = instances.add({.user_data = def.user_data}, hash_real(asset.pieces.size(), def.position));
    auto record = impl_->build_first(std::move(blueprint), id);
    if (!record) {
        instances.remove(id.index);
        return record.error();
    }
    instances[id.index] = std::move(*record);
    return id;
}

Result<InstanceId> World::add_gradually(std::shared_ptr<const Asset> asset, const InstanceDef& def,
                                        int pieces_per_step) {
    if (!asset) return Error{"the asset is null"};
    SPALL_TRY(check_positive("pieces_per_step", pieces_per_step));
    SPALL_TRY_ASSIGN(auto blueprint, Blueprint::begin(*asset, def));
    const InstanceId id =
        impl_->state.instances.add({.user_data = def.user_data}, hash_real(asset->pieces.size(), def.position));
    impl_->state.arriving.push_back({id, std::move(asset), std::move(blueprint), std::size_t(pieces_per_step)});
    return id;
}

Status World::rebuild(InstanceId instance) {
    SPALL_TRY(impl_->check(instance));
    const InstanceRecord old = impl_->state.instances[instance.index];
    if (!old.blueprint) return {};
    // The new one comes first, so that a refusal leaves the old one standing.
    SPALL_TRY_ASSIGN(auto record, impl_->build(old.blueprint, instance, breaks_under_load(impl_->state, instance)));
    impl_->clear(old, instance);
    impl_->state.instances[instance.index] = std::move(record);
    return {};
}

Status World::remove(InstanceId instance) {
    SPALL_TRY(impl_->check(instance));
    WorldState& state = impl_->state;
    if (const InstanceRecord record = state.instances[instance.index]; record.members) impl_->clear(record, instance);
    std::erase_if(state.arriving, [&](const ArrivingInstance& arriving) { return arriving.id == instance; });
    state.instances.remove(instance.index);
    return {};
}

Result<std::vector<BodyId>> World::bodies(InstanceId instance) const {
    SPALL_TRY(impl_->check(instance));
    const auto& members = impl_->state.instances[instance.index].members;
    return members ? members->bodies : std::vector<BodyId>{};
}

Result<std::vector<BondId>> World::bonds(InstanceId instance) const {
    SPALL_TRY(impl_->check(instance));
    const auto& members = impl_->state.instances[instance.index].members;
    return members ? members->bonds : std::vector<BondId>{};
}

Result<std::vector<BondId>> World::overstressed_bonds(InstanceId instance) {
    SPALL_TRY_ASSIGN(const auto all, bonds(instance));
    SPALL_TRY(impl_->settle());
    std::vector<std::pair<double, BondId>> ranked;
    for (const BondId bond : all) {
        const double used = impl_->check(bond) ? impl_->bond_utilisation(bond.index) : 0;
        // A bond that yields stays at its capacity, to within rounding.
        if (used > 1 - 1e-5) ranked.emplace_back(-used, bond);
    }
    std::sort(ranked.begin(), ranked.end());
    return mapped(ranked, &std::pair<double, BondId>::second);
}

} // namespace spall
