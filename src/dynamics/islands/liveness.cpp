#include "dynamics/islands/liveness.h"

#include "dynamics/islands/islands.h"

namespace spall::cpu {
namespace {

/// Keeps that `share` of the motion of an island's pieces among each other. Returns whether it still vibrates.
bool damp_vibration(State& state, const Island& island, double share) {
    const Lump lump = lump_of(state, island.bodies), rest = island.anchored ? Lump{} : lump;
    double twice_energy = 0;
    for (const Slot slot : island.bodies) {
        Body& body = state.bodies[slot];
        BodyMotion& motion = body.motion;
        motion.velocity += (lump.velocity_at(motion.pose.position) - motion.velocity) * (1 - share);
        motion.angular_velocity += (lump.spin - motion.angular_velocity) * (1 - share);
        const Vec3 spin = inverse(motion.pose.rotation) * (motion.angular_velocity - rest.spin);
        twice_energy += body.mass * length_squared(motion.velocity - rest.velocity_at(motion.pose.position)) +
                        dot(spin, body.inertia * spin);
    }
    return twice_energy > island.mass * square(law::calm_speed);
}

} // namespace

bool is_brief(const Island& island, std::size_t contacts) {
    return law::is_brief(island.rate, static_cast<float>(island.bonds.size()), static_cast<float>(contacts));
}

void make_live(State& state, Slot id, float time, std::vector<Slot>& changed) {
    Island& island = state.islands[id];
    if (island.lumped()) changed.insert(changed.end(), island.bodies.begin(), island.bodies.end());
    island.live_time = std::max(island.live_time, time);
    island.has_reserve = false;
}

void calm_islands(State& state, double time, std::size_t contacts) {
    for_each_awake_island(state, [&](Slot, Island& island) {
        if (island.live_time == 0) return;
        island.live_time -= static_cast<float>(time);
        if (island.live_time <= 0.01F * live_spell(island)) island.live_time = 0;
        if (!is_brief(island, contacts)) {
            if (damp_vibration(state, island, law::vibration_kept(static_cast<float>(time))))
                island.live_time = std::max(island.live_time, live_spell(island));
        } else if (!island.live() && !island.anchored) {
            // Its ringing would have died away in milliseconds, and the loads of that with it.
            for (const Slot bond : island.bonds) state.bonds[bond].load = {};
        }
    });
}

} // namespace spall::cpu
