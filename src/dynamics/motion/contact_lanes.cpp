#include "dynamics/motion/contact_lanes.h"

#include "core/assert.h"
#include "core/elementary.h"
#include "dynamics/contacts/cracks.h"
#include "dynamics/contacts/pair_contacts.h"
#include "dynamics/islands/islands.h"

namespace spall::cpu {
namespace {

using PointOrder = std::array<std::uint8_t, 4>;

PointOrder order_of(const Contact& contact) {
    PointOrder order{};
    std::size_t count = 0;
    for (const bool loaded : {true, false}) {
        for (std::uint32_t i = 0; i < contact.count; ++i) {
            if ((contact.points[i].force > 0) == loaded) order[count++] = static_cast<std::uint8_t>(i);
        }
    }
    return order;
}

/// It would otherwise decay into denormal numbers, which are slow.
void set_crept(ContactPoint& point, float crept) { point.crept = crept < 1e-20F ? 0 : crept; }

const Body& weaker_of(const Body& a, const Body& b) { return a.crushing.strength < b.crushing.strength ? a : b; }

law::ContactShape shape_of(const Contact& contact, const Body& a, const Body& b, float size) {
    const law::ContactShape shape{.radius = law::ball_radius(a.roundness(), b.roundness()),
                                  .points = static_cast<float>(contact.count)};
    if (contact.count == 1) return shape;
    std::array<Vec3f, 4> arms;
    for (std::uint32_t i = 0; i < 4; ++i) arms[i] = contact.points[std::min(i, contact.count - 1)].arm;
    const auto [nearest, furthest] = std::ranges::minmax(contact.used(), {}, &ContactPoint::gap);
    return law::flat_shape(shape, arms, contact.normal,
                           law::flat_share(furthest.gap - nearest.gap, -nearest.gap, size));
}

float squash_load_of(const Body& body, std::size_t index, Vec3f local_normal) {
    const std::vector<Convex>& parts = body.shape->parts;
    if (!body.dynamic() || index >= parts.size()) return law::far_limit;
    const Convex& part = parts[index];
    return law::squash_load(body.crushing.end_strength, part.half_size + Vec3f{1, 1, 1} * part.radius,
                            inverse(part.rotation) * local_normal);
}

/// The lesser of the two parts' that meet, and whose it is.
std::pair<float, const Body*> squash_load_of(const Contact& contact, const Body& a, const Body& b) {
    if (contact.key == crack_key) return {law::far_limit, &b};
    const auto count = static_cast<std::uint32_t>(b.shape->parts.size());
    const float first = squash_load_of(a, contact.key / count, contact.local_normal);
    const float second =
        squash_load_of(b, contact.key % count, inverse(b.motion.pose.rotation.as<float>()) * contact.normal);
    return first < second ? std::pair(first, &a) : std::pair(second, &b);
}

law::Crushing crushing_of(const Contact& contact, const Body& a, const Body& b, float approach, float substep) {
    const Crushability& weaker = weaker_of(a, b).crushing;
    if (weaker.strength == unlimited) return law::no_crushing();
    const float size = std::min(a.crushing.radius, b.crushing.radius);
    const auto strength_of = [&](const Body& body) {
        const Crushability& own = body.crushing;
        if (own.strength == own.end_strength) return own.strength;
        return law::strength_along(own.strength, body.motion.pose.rotation.as<float>() * own.grain, contact.normal);
    };
    return law::crushing_of(std::max(std::min(strength_of(a), strength_of(b)), 1.0F), shape_of(contact, a, b, size),
                            std::min(weaker.section, law::far_limit), squash_load_of(contact, a, b).first, size,
                            std::max(std::min(a.crushing.spring_back, b.crushing.spring_back), approach),
                            law::crushing_bottom(static_cast<float>(thinner_of(a, b)), weaker.section, weaker.depth),
                            substep);
}

/// A piece of a free island rolls with all of it, as a ball of the island's mass would.
float rolling_diameter(const State& state, const Contact& contact, float thickness) {
    float diameter = unlimited;
    for (const Slot slot : {contact.a, contact.b}) {
        const Body& body = state.bodies[slot];
        const Island* island = state.island_of(slot);
        if (!body.dynamic() || (island != nullptr && island->anchored)) continue;
        if (island == nullptr) return thickness;
        diameter =
            std::min(diameter, 2 * body.crushing.radius * static_cast<float>(portable::cbrt(island->mass / body.mass)));
    }
    return diameter < unlimited ? std::max(diameter, thickness) : thickness;
}

float push_share(const Group& group, const SolverContact& solved, Vec3f normal) {
    if (!group.bodies.dynamic(std::min(solved.a, solved.b))) return 1;
    const Vec3 heap = group.bodies[group.islands.root(solved.a)].velocity;
    const auto speed = [&](std::uint32_t body) {
        return dot((group.bodies[body].velocity - heap).as<float>(), normal);
    };
    return law::push_share(std::max(speed(solved.b), -speed(solved.a)));
}

/// Returns the body that it has crushed through, if any.
Slot update_dent(const Group& group, const BodyRows& bodies, const ContactBatch& batch, std::size_t lane, float speed,
                 Contact& contact) {
    float push = 0;
    for (const ContactBatch::Point& point : batch.points) push = std::max(push, point.push[lane]);
    if (contact.dent == 0 && batch.crushed[lane] == 0 && push == 0) return no_slot;
    const law::Spatial a = bodies.motions[batch.a[lane]].travel(), b = bodies.motions[batch.b[lane]].travel();
    const law::Spatial moved = law::relative_motion(a, lane_of(batch.arm_a, lane), b, lane_of(batch.arm_b, lane));
    const Vec3f centre = centre_of_pressure(contact).first;
    float overlap = 0;
    for (const ContactPoint& point : contact.used())
        overlap = std::max(overlap,
                           -point.gap - dot(contact.normal, moved.linear + cross(moved.angular, point.arm - centre)));
    const bool crushed = batch.crushed[lane] > 0;
    const float opened = -least_gap(contact) - overlap, time = static_cast<float>(group.time);
    contact.dent =
        law::dent_after(law::wedged_dent(contact.dent, push, opened, time), overlap,
                        length(cross(contact.normal, b.linear - a.linear)), crushed, thinner_of(group.state, contact));
    const Body &first = group.state.bodies[contact.a], &second = group.state.bodies[contact.b];
    float crept = 0, force = 0;
    for (const ContactBatch::Point& point : batch.points) {
        crept += point.crept[lane] / group.substep();
        force += point.impulse[lane] / group.substep();
    }
    const Body& weaker = weaker_of(first, second);
    if (law::is_bedded(crushed, weaker.crushing.section, push, opened / time)) contact.dent = overlap;
    if (crushed && overlap >= weaker.crushing.depth &&
        law::has_crushed(batch.crushing.get(lane), overlap, crept, speed, group.substep()))
        return weaker.slot;
    if (const auto [squash, frailer] = squash_load_of(contact, first, second);
        law::is_squashed(overlap, thinner_of(group.state, contact), std::min(force, crept), squash,
                         static_cast<float>(frailer->mass), opened / time))
        return frailer->slot;
    const Body& thinner = first.dynamic() && first.shape->thickness < second.shape->thickness ? first : second;
    const Body& pinned = may_flatten(thinner) ? thinner : weaker;
    const bool flattened =
        may_flatten(pinned) &&
        law::is_flattened(overlap, static_cast<float>(pinned.shape->thickness), pinned.shape->parts.size() == 1,
                          pinned.crushing.section, contact.crept() / static_cast<float>(pinned.mass), opened / time);
    return flattened ? pinned.slot : no_slot;
}

void store_forces(const ContactBatch& batch, std::size_t lane, float rate, Contact& contact) {
    const PointOrder order = order_of(contact);
    contact.rate = rate;
    for (std::uint32_t i = 0; i < contact.count; ++i) {
        ContactPoint& point = contact.points[order[i]];
        point.force = batch.points[i].impulse[lane] * rate;
        set_crept(point, batch.points[i].crept[lane] * rate);
    }
    const Vec3f tangent = lane_of(batch.tangent, lane), second = cross(contact.normal, tangent);
    const law::Planar sliding = batch.sliding.get(lane), rolling = batch.rolling.get(lane);
    contact.friction_force = (tangent * sliding.y + second * sliding.z) * rate;
    contact.friction_torque = (contact.normal * batch.twisting[lane] + tangent * rolling.y + second * rolling.z) * rate;
}

} // namespace

void fill_contact_lane(const Group& group, const SolverContact& solved, ContactBatch& batch) {
    const std::size_t lane = batch.used++;
    const Contact& contact = group.state.contacts[solved.contact];
    const Body &a = group.state.bodies[contact.a], &b = group.state.bodies[contact.b];
    const SolverBody &solved_a = group.bodies[solved.a], &solved_b = group.bodies[solved.b];
    SPALL_ASSERT(lane < batch_width && solved.a != solved.b && contact.count >= 1 && contact.count <= 4);
    const float substep = group.substep();
    batch.a[lane] = group.islands.place(solved.a);
    batch.b[lane] = group.islands.place(solved.b);

    const auto [centre, radius] = centre_of_pressure(contact);
    const Vec3f tangent = perpendicular(contact.normal), second = cross(contact.normal, tangent);
    const Vec3 point = b.motion.pose.position + centre.as<double>();
    // A loaded contact's arms are those of the middle of the slice. Arms that lag would feed whatever swings on them,
    // and carry a body outwards on a turntable.
    Vec3 lead = contact.lead.as<double>(), swing;
    if (contact.force() > 0) {
        const Vec3 moving = solved_b.velocity - solved_a.velocity;
        const Vec3 across = moving - contact.normal.as<double>() * dot(moving, contact.normal.as<double>());
        const Vec3f rate = cross(across, solved_a.spin).as<float>();
        if (!a.round && !b.round)
            swing = law::arm_swing((point - solved_b.centre).as<float>(), solved_b.spin.as<float>(), contact.normal,
                                   static_cast<float>(group.time / 2))
                        .as<double>();
        lead = across * (group.time / 2) + swing;
        batch.slip_rate.put(lane, {dot(rate, tangent), dot(rate, second)});
    } else if (lead == Vec3{} && (solved.open || solved.approach.speed > 0)) {
        // Both arms must reach one point as they touch, or the impulse would change their angular momentum.
        lead = (solved_b.velocity - solved_a.velocity) * double{solved.approach.time};
    }
    put(batch.normal, lane, contact.normal);
    put(batch.tangent, lane, tangent);
    if (solved.a != SolverBodies::still) put(batch.arm_a, lane, (point - solved_a.centre + lead).as<float>());
    if (solved.b != SolverBodies::still) put(batch.arm_b, lane, (point - solved_b.centre + swing).as<float>());

    // A sleeper's give still counts. If it were pushed out, it would come back as a kick when the sleeper wakes.
    const auto inverse_mass_of = [&](const Body& body, const SolverBody& moved) {
        return body.asleep ? inverse_mass_behind(group.state, body.slot) : moved.inverse_mass;
    };
    const auto inverse_mass = static_cast<float>(inverse_mass_of(a, solved_a) + inverse_mass_of(b, solved_b));
    const float thickness = thinner_of(group.state, contact);
    const float explained = contact.dent + law::contact_slop(thickness) +
                            law::contact_give(contact.force() * substep, inverse_mass, substep);
    const float noise = law::gap_noise * static_cast<float>(b.shape->reach);
    const float pushed = -least_gap(contact) > explained ? push_share(group, solved, contact.normal) : 0;
    const float warm = substep * law::warm_share(contact.force(), contact.crept(), contact.rate, substep);
    const PointOrder order = order_of(contact);
    for (std::uint32_t i = 0; i < contact.count; ++i) {
        const ContactPoint& found = contact.points[order[i]];
        ContactBatch::Point& own = batch.points[i];
        own.y[lane] = dot(found.arm - centre, tangent);
        own.z[lane] = dot(found.arm - centre, second);
        own.gap[lane] = found.gap > noise ? found.gap : std::min(found.gap, 0.0F);
        own.push[lane] = law::push_out(-found.gap - explained) * pushed;
        own.mass[lane] = 1;
        // The sweep's short cuts need a zero to be positive.
        own.impulse[lane] = found.force * warm + 0;
        own.crept[lane] = found.crept * substep + 0;
    }
    batch.most_points = std::max(batch.most_points, contact.count);
    const double heavier =
        std::max(solved_a.inverse_mass > 0 ? solved_a.mass : 0, solved_b.inverse_mass > 0 ? solved_b.mass : 0);
    batch.inverse_push_limit[lane] = law::inverse_push_limit_of(static_cast<float>(heavier), inverse_mass, substep);
    batch.crushing.put(lane, crushing_of(contact, a, b, solved.approach.speed, substep));
    const Vec3f passing = (solved_b.velocity - solved_a.velocity).as<float>() +
                          cross(solved_b.spin.as<float>(), lane_of(batch.arm_b, lane)) -
                          cross(solved_a.spin.as<float>(), lane_of(batch.arm_a, lane));
    batch.friction[lane] =
        law::friction_between(static_cast<float>(a.friction), static_cast<float>(b.friction), passing, contact.normal);
    batch.twist_radius[lane] = radius;
    const Vec3f force = contact.friction_force * warm, torque = contact.friction_torque * warm;
    batch.sliding.put(lane, {dot(force, tangent), dot(force, second)});
    batch.twisting[lane] = dot(torque, contact.normal);
    // What rests on a face cannot roll.
    if (solved.loaded > 2) return;
    const double resistance = may_roll(a) || may_roll(b) ? std::max(a.rolling_resistance, b.rolling_resistance) : 0;
    const double longer = std::max(a.dynamic() ? a.shape->reach : 0, b.dynamic() ? b.shape->reach : 0);
    const bool corner = solved.loaded > 0 && !a.round && !b.round && radius < law::point_like_share * longer;
    batch.rolling_radius[lane] = law::seat_radius(
        static_cast<float>(resistance), resistance > 0 ? rolling_diameter(group.state, contact, thickness) : 0,
        contact.dent, std::min(a.crushing.radius, b.crushing.radius), corner);
    batch.twist_radius[lane] = std::max(radius, batch.rolling_radius[lane]);
    batch.rolling.put(lane, {dot(torque, tangent), dot(torque, second)});
    batch.rolls = true;
}

Slot store_contact_lane(const Group& group, const BodyRows& bodies, const ContactBatch& batch, std::size_t lane,
                        SolverContact& solved) {
    Contact& contact = group.state.contacts[solved.contact];
    const Slot crushed = update_dent(group, bodies, batch, lane, solved.approach.speed, contact);
    store_forces(batch, lane, 1 / group.substep(), contact);
    solved.impulse += batch.total[lane];
    return crushed;
}

void fill_gap_lane(const Group& group, const SolverContact& solved, GapBatch& batch) {
    const std::size_t lane = batch.used++;
    Contact& contact = group.state.contacts[solved.contact];
    batch.a[lane] = group.islands.place(solved.a);
    batch.b[lane] = group.islands.place(solved.b);
    const Vec3 centre = group.centre_of(contact.b);
    const Vec3f offset = (group.state.bodies[contact.b].motion.pose.position - centre).as<float>();
    put(batch.normal, lane, contact.normal);
    put(batch.lever_a, lane, cross((centre - group.centre_of(contact.a)).as<float>() + contact.lead, contact.normal));
    const float kept = 1 - law::creep_share(static_cast<float>(group.time));
    for (std::uint32_t i = 0; i < contact.count; ++i) {
        ContactPoint& point = contact.points[i];
        batch.points[i].gap[lane] = point.gap;
        put(batch.points[i].lever, lane, cross(offset + point.arm, contact.normal));
        set_crept(point, point.crept * kept);
    }
    contact.friction_force = contact.friction_torque = {};
    contact.dent = 0;
}

} // namespace spall::cpu
