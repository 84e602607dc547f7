// The world's side of a budget of work: it limits cutting, and sheds debris.
#include "world/world_impl.h"

namespace spall {
namespace {

/// Debris that is slower than this, in m/s, does not look wrong when it stops.
constexpr double freezing_speed = 0.3;
/// Debris is shed a step late, so it starts to go once this share of the budget is spoken for.
constexpr double spoken_for = 0.75;
/// What a cut costs for each piece that it makes, as in dynamics/work.h. Cuts come after the solver has spent the
/// budget, and may add this share to it, or make this many pieces.
constexpr double piece_work = 5000, cutting_share = 0.2, fewest_pieces = 4;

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

std::size_t World::Impl::room_for_pieces(Slot body) const {
    const auto affordable = static_cast<std::size_t>(std::clamp(cutting_left / piece_work, 0.0, 1e9));
    const BodyRecord& record = state.bodies[body];
    const Blueprint* blueprint = record.instance ? state.instances[record.instance.index].blueprint.get() : nullptr;
    if (blueprint == nullptr || (blueprint->def.second_fracture == 0 && !blueprint->solid)) return affordable;
    const std::size_t limit = state.debris_def.second_fracture_limit;
    return std::min(affordable, limit - std::min(state.debris_count, limit));
}

void World::Impl::allow_cutting() {
    // What is cut in the background has a budget of its own.
    if (state.cutting_per_step == 0)
        cutting_left = std::max(cutting_share * state.budget.work, fewest_pieces * piece_work);
}

void World::Impl::pay_for_cut(std::size_t pieces) {
    StepReport& report = state.gathering.report;
    report.work += piece_work * double(pieces);
    cutting_left -= piece_work * double(pieces);
    report.cracks_waited = report.cracks_waited || cutting_left < 2 * piece_work;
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
