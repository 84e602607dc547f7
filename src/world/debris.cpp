// Clears away loose pieces by age, size and number.
#include "world/world_impl.h"

namespace spall {
namespace {

double time_left(const WorldState& state, const DebrisRecord& debris) {
    // The allowance lets a lifetime of a whole number of steps end on that step.
    return state.debris_def.lifetime - (double(state.steps - debris.since) + 1e-9) * state.settings.dt;
}

} // namespace

Status check_debris(const DebrisDef& debris) {
    return first_failure({check_range("debris lifetime", debris.lifetime, 0, unlimited),
                          check_range("debris fade", debris.fade, 0, 1e9),
                          check_range("debris smallest", debris.smallest, 0, limits::coordinate)});
}

Status World::set_debris(const DebrisDef& debris) {
    SPALL_TRY(check_debris(debris));
    WorldState& state = impl_->state;
    state.debris_def = debris;
    for (DebrisRecord& record : state.debris) {
        record.fading = record.fading && time_left(state, record) <= debris.fade;
        if (state.bodies.contains(record.body) && impl_->type(record.body.index).size() < debris.smallest)
            record.too_small = true;
    }
    std::ranges::stable_partition(state.debris, &DebrisRecord::too_small);
    return {};
}

void World::Impl::note_debris(Slot body) {
    BodyRecord& record = state.bodies[body];
    if (record.debris) return;
    record.debris = true;
    ++state.debris_count;
    if (record.type->size() < state.debris_def.smallest) {
        state.debris.push_front({.body = state.bodies.id(body), .too_small = true});
    } else {
        state.debris.push_back({.body = state.bodies.id(body), .since = state.steps});
    }
}

void World::Impl::sweep_debris() {
    std::vector<Slot> gone;
    for (; !state.debris.empty(); state.debris.pop_front()) {
        const DebrisRecord& oldest = state.debris.front();
        if (!state.bodies.contains(oldest.body)) continue;
        const bool over_budget = state.debris_count - gone.size() > state.debris_def.budget;
        if (!oldest.too_small && !over_budget && time_left(state, oldest) > 0) break;
        gone.push_back(oldest.body.index);
    }
    for (DebrisRecord& debris : state.debris) {
        if (time_left(state, debris) > state.debris_def.fade) break;
        if (!std::exchange(debris.fading, true) && state.bodies.contains(debris.body)) {
            state.gathering.events.fading.push_back(debris.body);
        }
    }
    if (state.debris.size() > 2 * state.debris_count + 64) {
        std::erase_if(state.debris, [&](const DebrisRecord& debris) { return !state.bodies.contains(debris.body); });
    }
    std::sort(gone.begin(), gone.end());
    remove_bodies(gone);
}

Status World::mark_debris(BodyId body) {
    SPALL_TRY(impl_->check(body));
    if (!impl_->type(body.index).dynamic()) return Error{"only a dynamic body can be debris"};
    impl_->note_debris(body.index);
    return {};
}

std::vector<DebrisBody> World::debris() const {
    const WorldState& state = impl_->state;
    return mapped(filtered(state.debris, [&](const DebrisRecord& debris) { return contains(debris.body); }),
                  [&](const DebrisRecord& debris) { return DebrisBody{debris.body, state.steps - debris.since}; });
}

std::vector<FadingBody> World::fading() const {
    const WorldState& state = impl_->state;
    const double fade = std::min(state.debris_def.fade, state.debris_def.lifetime);
    std::vector<FadingBody> bodies;
    for (const DebrisRecord& debris : state.debris) {
        if (debris.too_small || !contains(debris.body)) continue;
        if (!debris.fading) break;
        bodies.push_back({debris.body, time_left(state, debris) / fade});
    }
    return bodies;
}

} // namespace spall
