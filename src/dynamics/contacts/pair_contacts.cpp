#include "dynamics/contacts/pair_contacts.h"

#include "collision/contact_points.h"
#include "core/algebra.h"
#include "dynamics/contacts/cracks.h"
#include "dynamics/work.h"

namespace spall::cpu {
namespace {

/// Contacts are moved along with their bodies, not found again, until those have shifted by this share of the margin,
/// or by half their gap.
constexpr double recycling_share = 0.2;

/// What turning adds to the travel of B's surface as A sees it. That is little for two that turn together.
double turning_as_seen(const Body& a, const Body& b, double dt) {
    const Vec3 moving = b.motion.velocity - a.motion.velocity;
    const Vec3 seen = moving - cross(a.motion.angular_velocity, b.motion.pose.position - a.motion.pose.position);
    const double spin = length(b.motion.angular_velocity - a.motion.angular_velocity);
    return std::max(0.0, length(seen) + spin * b.shape->reach - length(moving)) * dt;
}

bool is_hull(const CollisionShape& shape) { return shape.parts.front().kind == ConvexKind::hull; }

void move_contacts(State& state, const Pair& pair, Vec3f shift, Quatf rotation) {
    const Quatf rotation_a = state.bodies[pair.a].motion.pose.rotation.as<float>();
    const Mat3f axes_b = to_matrix(state.bodies[pair.b].motion.pose.rotation.as<float>());
    for (Slot slot = pair.first_contact; slot != no_slot; slot = state.contacts[slot].next) {
        Contact& contact = state.contacts[slot];
        const float opened = dot(contact.local_normal, shift);
        const Vec3f tilt =
            inverse(rotation) * contact.local_normal - inverse(pair.found_rotation) * contact.local_normal;
        contact.normal = rotation_a * contact.local_normal;
        for (ContactPoint& point : contact.used()) {
            point.arm = axes_b * point.anchor;
            point.gap = point.found_gap + opened + dot(tilt, point.anchor);
        }
    }
}

/// How B has moved in A's frame since the pair's contacts were found.
struct Drift {
    Vec3f shift;
    Quatf rotation; ///< As it is now.
    double distance;
};

Drift drift_of(const Pair& pair, Vec3 offset, Quatf rotation, double reach) {
    const Quatf turn = rotation * inverse(pair.found_rotation);
    const Vec3f shift = (offset - pair.found_offset).as<float>();
    return {shift, rotation, length(shift) + 2 * length(Vec3f{turn.x, turn.y, turn.z}) * reach};
}

/// Returns whether the contacts that were found still serve, for a `margin`. It then moves them.
bool recycle(State& state, const Pair& pair, const Drift& drift, double margin) {
    if (state.bodies[pair.a].round || state.bodies[pair.b].round || !(drift.distance + margin < pair.found_margin))
        return false;
    if (pair.first_contact == no_slot) return true;
    if (drift.distance >= pair.recycling_reach) return false;
    move_contacts(state, pair, drift.shift, drift.rotation);
    return true;
}

double sum_of_sizes(Vec3 v) { return std::abs(v.x) + std::abs(v.y) + std::abs(v.z); }

/// No point of it is faster.
double rough_speed(const Body& body) {
    const double spin = sum_of_sizes(body.motion.angular_velocity);
    return sum_of_sizes(body.motion.velocity) + (spin > 0 ? spin * body.shape->reach : 0);
}

/// Hands each old point's force to the new point of the same feature, or else to the nearest.
void inherit_forces(const Contact& old, Contact& fresh) {
    const float alignment = dot(old.local_normal, fresh.local_normal);
    if (alignment < 0.7F) return;
    for (const ContactPoint& before : old.used()) {
        if (before.force == 0 && before.crept == 0) continue;
        const auto distance = [&](const ContactPoint& point) {
            return point.feature == before.feature ? -1 : length_squared(point.anchor - before.anchor);
        };
        ContactPoint& heir = *std::ranges::min_element(fresh.used(), {}, distance);
        heir.force += before.force;
        heir.crept += before.crept;
    }
    fresh.friction_force = old.friction_force - fresh.normal * dot(old.friction_force, fresh.normal);
    fresh.friction_torque = old.friction_torque;
    fresh.sleeping_force = old.sleeping_force;
    fresh.rate = old.rate;
}

Contact contact_from(State& state, const Pair& pair, const Manifold& manifold, Vec3f travel) {
    const Body &a = state.bodies[pair.a], &b = state.bodies[pair.b];
    Contact contact{.a = pair.a, .b = pair.b, .key = manifold.key, .count = manifold.count};
    contact.normal = manifold.normal;
    contact.local_normal = inverse(a.motion.pose.rotation.as<float>()) * manifold.normal;
    contact.lead = travel * manifold.time;
    const Mat3f axes_b = to_matrix(b.motion.pose.rotation.as<float>());
    for (std::uint32_t i = 0; i < manifold.count; ++i) {
        const ManifoldPoint& found = manifold.points[i];
        contact.points[i] = {transposed_times(axes_b, found.arm), found.gap, found.arm, found.gap, found.feature};
    }
    for (Slot slot = pair.first_contact; slot != no_slot; slot = state.contacts[slot].next) {
        Contact& old = state.contacts[slot];
        // The hulls of pieces that were bonded may always have overlapped.
        if (old.key == crack_key) contact.dent = std::max(0.0F, -least_gap(contact));
        if (old.key == contact.key) contact.dent = old.dent;
        if (old.key != contact.key && old.key != crack_key) continue;
        inherit_forces(old, contact);
        // Only one of several manifolds takes over a crack's load.
        if (old.key == crack_key && contact.force() > 0) old.points = {};
    }
    return contact;
}

} // namespace

double turning_reach(const Body& body, double dt) {
    if (body.motion.angular_velocity == Vec3{}) return 0;
    const CollisionShape& shape = *body.shape;
    return std::clamp(shape.reach - shape.thickness / 2, 0.0, length(body.motion.angular_velocity) * dt * shape.reach);
}

double following_margin(const Body& a, const Body& b, double dt) {
    const double faster = a.dynamic() ? std::max(length(a.motion.velocity), length(b.motion.velocity)) : 0;
    return law::following_margin(static_cast<float>(faster * dt), static_cast<float>(thinner_of(a, b)),
                                 static_cast<float>(std::min(a.shape->reach, b.shape->reach)));
}

PairUpdate update_contacts(State& state, Pair& pair, const StepSettings& settings, std::vector<Contact>& replacements,
                           float& cost) {
    const Body &a = state.bodies[pair.a], &b = state.bodies[pair.b];
    const Pose &pose_a = a.motion.pose, &pose_b = b.motion.pose;
    const Vec3 offset = inverse(pose_a.rotation) * (pose_b.position - pose_a.position);
    const Quatf rotation = (inverse(pose_a.rotation) * pose_b.rotation).as<float>();
    const Drift drift = drift_of(pair, offset, rotation, b.shape->reach);
    // Most pairs of a heap are too slow for their margin to need working out.
    const double rough_margin =
        (rough_speed(a) + rough_speed(b) + sum_of_sizes(settings.gravity) * settings.dt) * settings.dt;
    if (rough_margin <= 0.5 * thinner_of(a, b) && recycle(state, pair, drift, rough_margin)) return PairUpdate::done;

    const Vec3 travel = (b.motion.velocity - a.motion.velocity) * settings.dt;
    const double distance = length(travel);
    const bool swept = distance > 0.5 * thinner_of(a, b);
    const double resting_margin = contact_margin(thinner_of(a, b));
    double turning = turning_reach(a, settings.dt) + turning_reach(b, settings.dt);
    if (a.dynamic() && !swept) turning = std::min(turning, turning_as_seen(a, b, settings.dt));
    const double closing = turning + std::max(following_margin(a, b, settings.dt), swept ? 0 : distance);
    const double needed_margin = closing + fall_in_a_step(settings);

    if (!swept && recycle(state, pair, drift, needed_margin)) return PairUpdate::done;
    if (pair.first_contact == no_slot && !overlaps(state.broad_phase.bounds(pair.a), state.broad_phase.bounds(pair.b)))
        return PairUpdate::parted;

    const PairQuery query{a.shape.get(), b.shape.get(), pose_a, pose_b,
                          static_cast<float>(needed_margin + resting_margin), swept ? travel.as<float>() : Vec3f{},
                          // Rubble is too rough for a missed edge to show, and has too many pairs.
                          a.is_wall() || a.round || b.round ? travel.as<float>() : Vec3f{}, static_cast<float>(turning),
                          a.is_wall() ? -settings.gravity.as<float>() : Vec3f{}};
    std::array<Manifold, max_manifolds_per_pair> manifolds;
    const std::size_t count = collide(query, pair.cache, manifolds);
    const bool hulls = !a.shape->parts.empty() && (is_hull(*a.shape) || is_hull(*b.shape));
    cost += work::search * float(std::max<std::size_t>(a.shape->parts.size(), 1) + b.shape->parts.size() - 1) +
            float(count) * (hulls ? work::hull_manifold : work::plain_manifold);
    pair.found_offset = offset;
    pair.found_rotation = rotation;
    pair.found_margin = swept ? 0 : query.margin;

    // A corner that was left out would sink in unseen, and pushing it out again would rock the body for ever.
    pair.recycling_reach = law::far_limit;
    for (const Manifold& manifold : std::span(manifolds).first(count)) {
        const float slop = law::contact_slop(static_cast<float>(thinner_of(a, b)));
        const float reach = std::max(static_cast<float>(recycling_share * resting_margin), least_gap(manifold) / 2);
        pair.recycling_reach = std::min({pair.recycling_reach, reach, std::max(manifold.unseen_gap, 0.0F) + slop});
    }

    const std::size_t first = replacements.size();
    for (std::size_t i = 0; i < count; ++i)
        replacements.push_back(contact_from(state, pair, manifolds[i], travel.as<float>()));
    std::size_t held = 0;
    for (Slot slot = pair.first_contact; slot != no_slot; slot = state.contacts[slot].next) ++held;
    if (held != count) return PairUpdate::replaced;
    for (Slot slot = pair.first_contact; replacements.size() > first; replacements.pop_back()) {
        Contact& contact = state.contacts[slot];
        slot = replacements.back().next = contact.next;
        contact = replacements.back();
    }
    return PairUpdate::done;
}

bool is_touching(const State& state, const Contact& contact) {
    return contact.force() > 0 || least_gap(contact) < law::contact_slop(thinner_of(state, contact));
}

std::pair<Vec3f, float> centre_of_pressure(const Contact& contact) {
    if (contact.count == 1) return {contact.points[0].arm, 0.0F};
    const float pressed = contact.force(), nearest = least_gap(contact);
    std::array<float, 4> weights{};
    Vec3f centre;
    float total = 0, radius = 0;
    for (std::uint32_t i = 0; i < contact.count; ++i) {
        const ContactPoint& point = contact.points[i];
        // Before there is any force, the nearest points are the ones that will carry it.
        const float lag = point.gap - nearest;
        weights[i] = pressed > 0 ? point.force : 1 / (1 + 1e4F * square(lag) / (length_squared(point.arm) + 1e-12F));
        centre += point.arm * weights[i];
        total += weights[i];
    }
    centre = centre / total;
    for (std::uint32_t i = 0; i < contact.count; ++i) radius += weights[i] * length(contact.points[i].arm - centre);
    return {centre, radius / total};
}

Vec6 load_of(const Contact& contact) {
    Vec3f force = contact.friction_force;
    Vec3f moment = cross(centre_of_pressure(contact).first, force) + contact.friction_torque;
    for (const ContactPoint& point : contact.used()) {
        force += contact.normal * point.force;
        moment += cross(point.arm, contact.normal * point.force);
    }
    return joined(force.as<double>(), moment.as<double>());
}

} // namespace spall::cpu
