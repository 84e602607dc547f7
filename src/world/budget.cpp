// Sheds debris when what a step must do leaves too little of its budget.
#include "world/world_impl.h"

namespace spall {
namespace {

/// Debris that is slower than this, in m/s, does not look wrong when it stops.
constexpr double freezing_speed = 0.3;
/// Debris is shed a step late, so it starts to go once this share of the budget is spoken for.
constexpr double spoken_for = 0.75;

} // namespace

Status check_budget(const Budget& budget) {
    return first_failure({check_range("the budget's work", budget.work, 1, unlimited),
                          check_range("largest_retired", budget.largest_retired, 0, unlimited),
                          check_vector("focus", budget.focus, limits::coordinate)});
}

Status World::set_budget(const Budget& budget) {
    SPALL_TRY(check_budget(budget));
    if (budget.work < unlimited && !impl_->backend->counts_work()) return Error{"a budget of work needs a CPU world"};
    impl_->state.budget = budget;
    return {};
}

Status World::set_effort(double effort) {
    SPALL_TRY(check_effort(effort));
    impl_->state.settings.effort = effort;
    return {};
}

void World::Impl::shed_debris(double work) {
    const Budget& budget = state.budget;
    if (work <= spoken_for * budget.work || !(budget.freeze || budget.retire || budget.one_way) || state.follower)
        return;
    std::vector<std::pair<double, Slot>> awake;
    for (const DebrisRecord& debris : state.debris) {
        const Slot slot = debris.body.index;
        if (!contains(debris.body) || !type(slot).dynamic() || backend->asleep(slot)) continue;
        if (state.bond_graph.holds(slot) || is_jointed(slot)) continue;
        awake.emplace_back(type(slot).size() / (type(slot).size() + length(motion(slot).pose.position - budget.focus)),
                           slot);
    }
    std::ranges::sort(awake);
    // Each awake body is taken to have had an equal share in the work.
    double excess = (1 - spoken_for * budget.work / work) * static_cast<double>(state.awake_bodies);
    std::vector<Slot> retired;
    for (std::size_t i = 0; i < awake.size() && excess > 0; ++i) {
        const Slot slot = awake[i].second;
        const BodyMotion moving = motion(slot);
        const double size = type(slot).size();
        const bool is_still = length(moving.velocity) + length(moving.angular_velocity) * size / 2 < freezing_speed;
        const auto is_borne = [](const ContactReading& contact) { return contact.force != Vec3{}; };
        const bool is_small = size <= budget.largest_retired;
        if (budget.one_way && is_small && backend->make_one_way(slot)) {
            excess -= 0.5;
        } else if (budget.retire && is_small) {
            retired.push_back(slot);
            --excess;
        } else if (budget.freeze && is_still && std::ranges::any_of(backend->contacts(slot), is_borne)) {
            backend->put_to_sleep(slot, step_settings());
            --excess;
        }
    }
    std::ranges::sort(retired);
    remove_bodies(retired);
}

} // namespace spall
