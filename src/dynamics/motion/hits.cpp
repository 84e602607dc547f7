#include "dynamics/motion/hits.h"

#include "dynamics/contacts/pair_contacts.h"

namespace spall::cpu {
namespace {

bool is_hit(const State& state, const SolverContact& solved, double least_speed) {
    if (!solved.approach.arriving || solved.approach.speed < least_speed || !(solved.impulse > 0)) return false;
    const Contact& contact = state.contacts[solved.contact];
    return !state.bodies[contact.a].one_way && !state.bodies[contact.b].one_way;
}

/// As the slice began.
Vec3 point_of(const State& state, const Contact& contact) {
    Vec3f arm;
    for (const ContactPoint& point : contact.used()) arm += point.arm * point.crept;
    arm = contact.crept() > 0 ? arm / contact.crept() : centre_of_pressure(contact).first;
    return state.bodies[contact.b].motion.pose.position + arm.as<double>();
}

} // namespace

void record_touch(const State& state, const SolverContact& solved, double least_speed, StepRecords& records) {
    if (!is_hit(state, solved, least_speed)) return;
    const Contact& contact = state.contacts[solved.contact];
    const Body &a = state.bodies[contact.a], &b = state.bodies[contact.b];
    const auto is_swift = [&](const Body& body) {
        return is_thrown(body) && law::is_swift_hit(solved.approach.speed, static_cast<float>(body.shape->reach));
    };
    if (!is_swift(a) && !is_swift(b)) return;
    const Touch start{{contact.a, contact.b},
                      {a.motion, b.motion},
                      point_of(state, contact),
                      contact.normal.as<double>(),
                      double(records.report.slices)};
    records.touches.push_back(advanced(start, solved.approach.time));
}

void record_hit(const State& state, const SolverBodies& bodies, const SolverContact& solved, double least_speed,
                std::vector<HitRecord>& hits) {
    if (!is_hit(state, solved, least_speed)) return;
    const Contact& contact = state.contacts[solved.contact];
    const Vec3 point = point_of(state, contact);
    const Vec3 normal = contact.normal.as<double>();
    const SolverBody &a = bodies[solved.a], &b = bodies[solved.b];
    const Vec3 arm_a = point + contact.lead.as<double>() - a.centre, arm_b = point - b.centre;
    const auto mobility = [&](const SolverBody& body, Vec3 lever) {
        return body.inverse_mass + dot(lever, body.inverse_inertia * lever);
    };
    // A contact that closes late in a slice has stopped the body only in part; the rest follows in the next.
    const double closing = dot(normal, a.velocity + cross(a.spin, arm_a) - b.velocity - cross(b.spin, arm_b));
    const double to_come =
        std::max(0.0, closing) / (mobility(a, cross(arm_a, normal)) + mobility(b, cross(arm_b, normal)));
    hits.push_back({contact.a, contact.b, point + b.shift, normal, solved.approach.speed, solved.impulse + to_come});
}

} // namespace spall::cpu
