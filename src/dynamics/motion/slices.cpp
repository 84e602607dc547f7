#include "dynamics/motion/slices.h"

#include "dynamics/islands/liveness.h"

namespace spall::cpu {
namespace {

float ploughing_end(const Body& a, const Body& b, float time, float horizon) {
    const bool first = !a.dynamic() || a.mass > b.mass;
    const Body &ball = first ? a : b, &struck = first ? b : a;
    if (ball.roundness() <= struck.shape->reach) return law::far_limit;
    return law::ploughing_end(ball.motion.velocity.as<float>(), struck.motion.velocity.as<float>(),
                              ball.dynamic() ? static_cast<float>(ball.mass) : law::far_limit,
                              static_cast<float>(struck.mass), ball.roundness(), time, horizon);
}

float boring_end(const Body& a, const Body& b, const Approach& approach, float horizon) {
    const Body& striker = a.added_whole ? a : b;
    if (!a.dynamic() || a.added_whole == b.added_whole || striker.island != no_slot) return law::far_limit;
    return law::boring_end(approach.speed, approach.time, static_cast<float>(striker.shape->reach), horizon);
}

/// When what the first fast knock sets moving may have outrun the contacts that were found for it, and the same for
/// the first striker that bores into pieces.
std::pair<float, float> ends_of_first_knocks(const State& state, const SliceInput& input) {
    const auto horizon = static_cast<float>(input.remaining);
    float end = law::far_limit, boring = law::far_limit;
    const bool follows_sliding = law::can_follow_sliding(static_cast<float>(input.contacts.size()));
    for (std::size_t i = 0; i < input.contacts.size(); ++i) {
        const Approach& approach = input.approaches[i];
        const bool knocks = approach.speed >= law::bouncing_speed;
        if (!knocks && !(follows_sliding && approach.touching)) continue;
        const Body &a = state.bodies[input.contacts[i].a], &b = state.bodies[input.contacts[i].b];
        if (a.round || b.round) end = std::min(end, ploughing_end(a, b, knocks ? approach.time : 0, horizon));
        if (!knocks) continue;
        const CollisionShape& heavier = *(a.dynamic() && a.mass > b.mass ? a : b).shape;
        auto reach = static_cast<float>(heavier.reach);
        if (!a.dynamic() && !a.moving() && a.restitution == 0 && b.restitution == 0)
            reach = a.is_wall() ? law::slapping_reach(static_cast<float>(heavier.thickness), reach) : law::far_limit;
        end = std::min(end, law::knock_end(approach.speed, approach.time, reach, horizon));
        boring = std::min(boring, boring_end(a, b, approach, horizon));
    }
    return {end, boring};
}

} // namespace

Slice plan_slice(State& state, const SliceInput& input, std::vector<Slot>& changed) {
    const std::size_t contacts = input.contacts.size();
    const bool last = input.slices_left <= 1;
    Slice slice{input.remaining};
    double approach = unlimited, brief = 0;
    for (const auto [id, time, lasting] : input.threats) {
        const Island& island = state.islands[id];
        // What is driven or pushed for the whole slice cannot wait.
        if (lasting < input.remaining && !input.allowance.admit(state, id)) continue;
        const float spell = live_spell(island);
        if (!is_brief(island, contacts) || (!last && time < spell) || lasting >= input.remaining) {
            make_live(state, id, time + lasting + spell, changed);
        } else if (input.slices_left > 2) {
            approach = std::min<double>(approach, time - spell / 4);
        } else {
            slice.cut_short = true;
        }
    }
    for_each_awake_island(state, [&](Slot, Island& island) {
        if (island.live_time == 0 || !is_brief(island, contacts)) return;
        brief = std::max<double>(brief, island.live_time);
        if (!last || island.live_time >= input.remaining) return;
        island.live_time = 0;
        slice.cut_short = true;
        changed.insert(changed.end(), island.bodies.begin(), island.bodies.end());
    });
    if (last) return slice;
    const auto remaining = static_cast<float>(input.remaining);
    const auto [knock, boring] = ends_of_first_knocks(state, input);
    const float time = law::slice_time(remaining, static_cast<float>(input.slices_left), knock, boring,
                                       static_cast<float>(brief > 0 ? brief : approach));
    if (time < remaining) slice.time = time;
    return slice;
}

} // namespace spall::cpu
