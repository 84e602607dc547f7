// The contacts of one pair, carried from step to step.
#pragma once

#include "core/block.h"
#include "dynamics/state.h"

namespace spall::cpu {

inline double contact_margin(double thickness) { return law::contact_margin(static_cast<float>(thickness)); }
/// How far a body's surface can advance in `dt` by turning.
double turning_reach(const Body& body, double dt);
/// See `law::following_margin`.
double following_margin(const Body& a, const Body& b, double dt);
inline double fall_in_a_step(const StepSettings& settings) {
    return length(settings.gravity) * settings.dt * settings.dt;
}

enum class PairUpdate : std::uint8_t {
    done,
    replaced, ///< The number of contacts has changed; the new ones were appended to `replacements`.
    parted,   ///< Not even their bounds overlap.
};
/// Different pairs can be updated at the same time.
PairUpdate update_contacts(State& state, Pair& pair, const StepSettings& settings, std::vector<Contact>& replacements,
                           float& cost);

/// From the first body's centre to the second's, at the moment when they touch.
inline Vec3 separation(const State& state, const Contact& contact) {
    return state.bodies[contact.b].motion.pose.position - state.bodies[contact.a].motion.pose.position +
           contact.lead.as<double>();
}

inline float least_gap(const Contact& contact) { return std::ranges::min(contact.used(), {}, &ContactPoint::gap).gap; }
/// A mesh stands for something solid.
inline double thinner_of(const Body& a, const Body& b) {
    return a.shape->kind == ShapeKind::triangle_mesh ? b.shape->thickness
                                                     : std::min(a.shape->thickness, b.shape->thickness);
}
inline float thinner_of(const State& state, const Contact& contact) {
    return static_cast<float>(thinner_of(state.bodies[contact.a], state.bodies[contact.b]));
}
/// Whether it carries a force, or would at once.
bool is_touching(const State& state, const Contact& contact);

/// Where friction acts, from B's centre, and the mean distance of the pressure from there.
std::pair<Vec3f, float> centre_of_pressure(const Contact& contact);
/// On B, about its centre.
Vec6 load_of(const Contact& contact);

} // namespace spall::cpu
