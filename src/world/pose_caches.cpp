#include "world/pose_caches.h"

namespace spall {

void StaleSlots::mark(Slot slot) {
    if (all_) return;
    if (slot >= marked_.size()) marked_.resize(std::size_t{slot} + 1);
    if (!marked_[slot]) slots_.push_back(slot);
    marked_[slot] = true;
}

void StaleSlots::mark(std::span<const Slot> slots, Slot slot_count) {
    if (std::max(slots.size(), slots_.size()) > slot_count / 2) all_ = true;
    if (all_) return;
    for (const Slot slot : slots) mark(slot);
}

std::vector<Slot> StaleSlots::take(Slot slot_count) {
    std::vector<Slot> slots = std::exchange(slots_, {});
    for (const Slot slot : slots) marked_[slot] = false;
    if (std::exchange(all_, false)) return tabulated(slot_count);
    return slots;
}

void QueryIndex::refresh(const WorldState& state, const Backend& backend) {
    const auto bounds_of = [&](Slot slot) {
        return world_bounds(state.bodies[slot].type->collision(), backend.motion(slot).pose);
    };
    // The slack spares the tree most small movements.
    const auto slack_bounds = [&](Slot slot) {
        const BodyType& type = *state.bodies[slot].type;
        return grown(bounds_of(slot), type.motion == Motion::fixed ? 0 : 0.1 * type.collision().thickness);
    };
    std::vector<Slot> changed = stale.take(state.bodies.slot_count());
    std::erase_if(changed, [&](Slot slot) {
        if (state.bodies.used(slot)) return tree.contains(slot) && contains(tree.bounds(slot), bounds_of(slot));
        tree.remove(slot);
        return true;
    });
    if (changed.size() <= state.bodies.size() / 4) {
        for (const Slot slot : changed) tree.set(slot, slack_bounds(slot));
        return;
    }
    const auto leaf = [&](BodyId body) { return BoundsTree::Leaf{body.index, compact(slack_bounds(body.index))}; };
    auto leaves = mapped(state.bodies.ids(), leaf);
    tree.assign(leaves);
}

void PoseHistory::refresh(const WorldState& state, const Backend& backend) {
    before.resize(state.bodies.slot_count());
    for (const Slot slot : stale.take(state.bodies.slot_count())) {
        if (state.bodies.used(slot)) before[slot] = backend.motion(slot).pose;
    }
}

} // namespace spall
