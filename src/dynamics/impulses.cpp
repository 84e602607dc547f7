#include "dynamics/impulses.h"

#include "asset/rotation_locks.h"
#include "dynamics/islands/islands.h"
#include "dynamics/islands/nudges.h"

#include <map>

namespace spall::cpu {
namespace {

/// Shows the effect of impulses that all act on one free island.
void show(State& state, const Island& island, std::span<const BodyPush> impulses) {
    const Lump lump = lump_of(state, island.bodies);
    Vec3 linear, angular;
    for (const BodyPush& impulse : impulses) {
        linear += impulse.linear;
        angular +=
            impulse.angular + cross(state.bodies[impulse.slot].motion.pose.position - lump.centre, impulse.linear);
    }
    const Vec3 spin = inverse(lump.inertia) * angular;
    for (const Slot slot : island.bodies) {
        const Kick kick{slot, linear / lump.mass + cross(spin, state.bodies[slot].motion.pose.position - lump.centre),
                        spin};
        apply_kick(state, state.shown_kicks.emplace_back(kick), 1);
    }
}

} // namespace

void deliver_impulses(State& state, std::span<const BodyPush> impulses) {
    const std::size_t first = state.impulses.size();
    for (const BodyPush& impulse : impulses) {
        const Body& body = state.bodies[impulse.slot];
        if (!body.dynamic()) continue;
        nudge_or_wake(state, impulse.slot);
        if (body.island != no_slot) {
            state.impulses.push_back(impulse);
            continue;
        }
        const Vec3 spin = free_inverse(rotated(body.inertia, body.motion.pose.rotation), body.locks) * impulse.angular;
        apply_kick(state, {impulse.slot, impulse.linear / body.mass, spin}, 1);
    }
    const auto island_of = [&](const BodyPush& impulse) { return state.bodies[impulse.slot].island; };
    std::span<BodyPush> waiting = std::span(state.impulses).subspan(first);
    std::ranges::stable_sort(waiting, {}, island_of);
    while (!waiting.empty()) {
        const Slot island = island_of(waiting.front());
        const auto count =
            static_cast<std::size_t>(std::ranges::upper_bound(waiting, island, {}, island_of) - waiting.begin());
        if (!state.islands[island].anchored) show(state, state.islands[island], waiting.first(count));
        waiting = waiting.subspan(count);
    }
}

void withdraw_shown_kicks(State& state) {
    for (const Kick& kick : state.shown_kicks) apply_kick(state, kick, -1);
    state.shown_kicks.clear();
}

void make_pushes(State& state, std::span<const Press> presses, double dt, std::vector<Push>& pushes) {
    pushes.clear();
    for (const Press& press : presses)
        pushes.push_back({press.force, std::max<double>(press.speed, law::slowest_hit), dt});
    const double time = std::min<double>(law::impulse_time, dt);
    for (const BodyPush& impulse : state.impulses)
        pushes.push_back({{impulse.slot, impulse.linear / time, impulse.angular / time}, unlimited, time});
    state.impulses.clear();
}

void add_pushed_islands(const State& state, std::span<const Push> pushes, std::vector<Threat>& threats) {
    std::map<Slot, std::pair<double, double>> energies_and_times;
    for (const Push& push : pushes) {
        const Body& body = state.bodies[push.force.slot];
        if (body.island == no_slot || push.time_left <= 0 || push.speed <= law::slowest_hit) continue;
        const double impulse = length(push.force.linear) * push.time_left;
        auto& [energy, time] = energies_and_times[body.island];
        energy += impulse * std::min(push.speed, impulse / (2 * body.mass));
        time = std::max(time, push.time_left);
    }
    for (const auto& [island, pushed] : energies_and_times) {
        if (is_threatened_by(state.islands[island], pushed.first))
            threats.push_back({island, 0, static_cast<float>(pushed.second)});
    }
}

} // namespace spall::cpu
