// Holding bodies still and whole, and letting them go.
#include "world/world_impl.h"

namespace spall {
namespace {

BodyType moving_as(BodyType type, Motion motion) {
    type.motion = motion;
    return type;
}

} // namespace

Status World::hold(std::span<const BodyId> bodies) {
    SPALL_TRY_ASSIGN(auto slots, slots_of(impl_->state.bodies, bodies, "body"));
    // One that is being cut has broken already.
    std::erase_if(slots, [&](Slot slot) {
        const BodyRecord& record = impl_->state.bodies[slot];
        return !record.type->dynamic() || (record.destructible && record.destructible->cutting);
    });
    for (const Slot slot : slots) {
        SPALL_TRY(impl_->record_type(slot, moving_as(impl_->type(slot), Motion::kinematic)));
        BodyRecord& record = impl_->state.bodies[slot];
        record.held = true;
        record.held_destructible = std::exchange(record.destructible, {});
    }
    // Bodies are stopped only once they are kinematic, or each would stop all that is bonded to it.
    impl_->renew_bodies(slots);
    // All are read first, since a GPU would fetch the poses again after each change.
    const auto motions = mapped(slots, [&](Slot slot) { return impl_->motion(slot); });
    for (std::size_t i = 0; i < slots.size(); ++i) impl_->backend->set_motion(slots[i], {motions[i].pose});
    return {};
}

Status World::release(std::span<const BodyId> bodies) {
    SPALL_TRY_ASSIGN(auto slots, slots_of(impl_->state.bodies, bodies, "body"));
    std::erase_if(slots, [&](Slot slot) { return !impl_->state.bodies[slot].held; });
    for (const Slot slot : slots) {
        SPALL_TRY(impl_->record_type(slot, moving_as(impl_->type(slot), Motion::dynamic)));
        BodyRecord& record = impl_->state.bodies[slot];
        record.held = false;
        record.destructible = std::exchange(record.held_destructible, {});
        impl_->state.steered.erase(impl_->id(slot));
    }
    impl_->renew_bodies(slots);
    return {};
}

} // namespace spall
