// Adding destructible bodies, and receiving those that were cut in the background.
#include "damage/blow_rule.h"
#include "world/world_impl.h"

namespace spall {

Result<BodyId> World::add_destructible(const BodyDef& body, const DestructibleDef& def) {
    SPALL_TRY(first_failure({check_destructible(body, def), impl_->check_network_ids({&body, 1})}));
    BodyDef fitted = body;
    fitted.material = at_temperature(body.material, def.temperature);
    if (body.mesh && !body.mass) {
        const FractureDef options{.material = fitted.material, .fill = def.fill, .thickness = def.thickness};
        SPALL_TRY(fit_to_mesh(fitted, options));
    }
    SPALL_TRY_ASSIGN(const auto plan, impl_->planner.plan(fitted));
    SPALL_TRY_ASSIGN(auto destructible, spall::make_destructible(*plan.type, def, impl_->state.destructibles_added));
    SPALL_TRY(impl_->submit_bodies({&plan, 1}, true));
    const BodyId id = impl_->record_bodies({&plan, 1}, {}).front();
    impl_->record_traits(id, body);
    ++impl_->state.destructibles_added;
    impl_->state.bodies[id.index].destructible = std::make_shared<const Destructible>(std::move(destructible));
    return id;
}

Status World::make_destructible(BodyId body, const DestructibleDef& def) {
    SPALL_TRY(impl_->check(body));
    BodyRecord& record = impl_->state.bodies[body.index];
    if (record.destructible) return Error{"the body is destructible already"};
    const BodyType& type = *record.type;
    if (impl_->state.bodies[body.index].held) return Error{"the body is held; release it first"};
    SPALL_TRY(check_destructible({.shape = type.shape->shape, .material = type.material}, def));
    if (at_temperature(type.material, def.temperature) != type.material)
        return Error{"at that temperature it is of another material; add it with add_destructible"};
    SPALL_TRY_ASSIGN(auto made, spall::make_destructible(type, def, impl_->state.destructibles_added));
    ++impl_->state.destructibles_added;
    made.cuts_alike = bool(record.instance);
    record.destructible = std::make_shared<const Destructible>(std::move(made));
    return {};
}

void World::Impl::set_cutting(BodyId body, bool cutting) {
    std::shared_ptr<const Destructible>& record = state.bodies[body.index].destructible;
    Destructible changed = *record;
    changed.cutting = cutting;
    record = std::make_shared<const Destructible>(std::move(changed));
}

Status World::Impl::receive_cuts() {
    Status outcome;
    for (; !state.cuts.empty() && state.cuts.front().arrival <= state.steps; state.cuts.pop_front()) {
        const PendingCut& pending = state.cuts.front();
        if (!state.bodies.contains(pending.body)) continue;
        outcome = first_failure({outcome, damage::shatter(*this, pending.body, pending.job->result(), pending.blow)});
        if (state.bodies.contains(pending.body)) set_cutting(pending.body, false);
    }
    if (!state.cuts.empty()) state.cuts.front().job->start();
    return outcome;
}

} // namespace spall
