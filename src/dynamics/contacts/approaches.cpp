#include "dynamics/contacts/approaches.h"

#include "core/prefetch.h"
#include "dynamics/contacts/pair_contacts.h"

namespace spall::cpu {
namespace {

Approach approach_of(const State& state, const Contact& contact, float horizon) {
    const BodyMotion &a = state.bodies[contact.a].motion, &b = state.bodies[contact.b].motion;
    const Vec3 at_centre = a.velocity + cross(a.angular_velocity, separation(state, contact)) - b.velocity;
    const float closing = dot(contact.normal, at_centre.as<float>());
    const Vec3f tilting = cross(contact.normal, (a.angular_velocity - b.angular_velocity).as<float>());
    Approach approach{0, horizon};
    for (const ContactPoint& point : contact.used()) {
        const float speed = closing + dot(tilting, point.arm);
        if (speed <= 0 || point.gap >= speed * horizon) continue;
        approach.time = std::min(approach.time, std::max(0.0F, point.gap) / speed);
        if (speed > approach.speed) approach = {speed, approach.time, point.force == 0};
    }
    approach.touching = is_touching(state, contact);
    return approach;
}

} // namespace

void measure_approaches(const State& state, std::span<const ContactEdge> contacts, const StepSettings& settings,
                        std::vector<Approach>& approaches) {
    approaches.resize(contacts.size());
    parallel_for(settings.tasks, contacts.size(), 1024, [&](std::size_t begin, std::size_t end, int) {
        for (std::size_t i = begin; i < end; ++i) {
            if (i + prefetch_distance < end) prefetch(state.contacts[contacts[i + prefetch_distance].contact]);
            approaches[i] = approach_of(state, state.contacts[contacts[i].contact], static_cast<float>(settings.dt));
        }
    });
}

} // namespace spall::cpu
