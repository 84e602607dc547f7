#include "dynamics/motion/contact_constraints.h"

#include "core/assert.h"
#include "core/elementary.h"
#include "core/prefetch.h"
#include "dynamics/contacts/pair_contacts.h"
#include "dynamics/islands/islands.h"
#include "dynamics/motion/restitution.h"

#include <bit>

namespace spall::cpu {
namespace {

constexpr std::size_t batches_per_task = 8;
/// With fewer, passing the bodies between caches at each colour costs more than the threads save.
constexpr std::size_t least_shared_batches = 192;
/// Contacts are coloured in a scrambled order. In the order of building, a sweep would visit each brick's left side
/// before its right, and that bias drives a wave that runs round a ring of bricks for ever.
constexpr std::size_t colouring_rounds = 64;

const Body& weaker_of(const Body& a, const Body& b) { return a.crushing.strength < b.crushing.strength ? a : b; }

law::ContactShape shape_of(const Contact& contact, const Body& a, const Body& b, float size) {
    const auto radius_of = [](const Body& body) { return body.round ? body.shape->parts.front().radius : 0; };
    const law::ContactShape shape{.radius = law::ball_radius(radius_of(a), radius_of(b)),
                                  .points = static_cast<float>(contact.count)};
    if (contact.count == 1) return shape;
    std::array<Vec3f, 4> arms;
    for (std::uint32_t i = 0; i < 4; ++i) arms[i] = contact.points[std::min(i, contact.count - 1)].arm;
    const auto [nearest, furthest] = std::ranges::minmax(contact.used(), {}, &ContactPoint::gap);
    return law::flat_shape(shape, arms, contact.normal,
                           law::flat_share(furthest.gap - nearest.gap, -nearest.gap, size));
}

law::Crushing crushing_of(const Contact& contact, const Body& a, const Body& b, float approach, float substep) {
    const Crushability& weaker = weaker_of(a, b).crushing;
    if (weaker.strength == unlimited) return law::no_crushing();
    const float size = std::min(a.crushing.radius, b.crushing.radius);
    return law::crushing_of(
        std::max(weaker.strength, 1.0F), shape_of(contact, a, b, size), std::min(weaker.section, law::far_limit), size,
        std::max(std::min(a.crushing.spring_back, b.crushing.spring_back), approach),
        law::crushing_bottom(static_cast<float>(thinner_of(a, b)), weaker.section, weaker.depth), substep);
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

void fill_lane(const Group& group, const SolverContact& solved, ContactBatch& batch) {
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
    int loaded = 0;
    for (std::uint32_t i = 0; i < contact.count; ++i) {
        const ContactPoint& found = contact.points[i];
        ContactBatch::Point& own = batch.points[i];
        own.y[lane] = dot(found.arm - centre, tangent);
        own.z[lane] = dot(found.arm - centre, second);
        own.gap[lane] = found.gap > noise ? found.gap : std::min(found.gap, 0.0F);
        own.push[lane] = law::push_out(-found.gap - explained);
        own.mass[lane] = 1;
        own.impulse[lane] = found.force * substep;
        own.crept[lane] = found.crept * substep;
        loaded += found.force > 0 ? 1 : 0;
    }
    batch.most_points = std::max(batch.most_points, contact.count);
    const double heavier =
        std::max(solved_a.inverse_mass > 0 ? solved_a.mass : 0, solved_b.inverse_mass > 0 ? solved_b.mass : 0);
    batch.inverse_push_limit[lane] = law::inverse_push_limit_of(static_cast<float>(heavier), inverse_mass, substep);
    batch.crushing.put(lane, crushing_of(contact, a, b, solved.approach.speed, substep));
    batch.friction[lane] = static_cast<float>(std::sqrt(a.friction * b.friction));
    batch.twist_radius[lane] = radius;
    const Vec3f force = contact.friction_force * substep, torque = contact.friction_torque * substep;
    batch.sliding.put(lane, {dot(force, tangent), dot(force, second)});
    batch.twisting[lane] = dot(torque, contact.normal);
    // What rests on a face cannot roll.
    if (loaded > 2) return;
    const double resistance = may_roll(a) || may_roll(b) ? std::max(a.rolling_resistance, b.rolling_resistance) : 0;
    const double longer = std::max(a.dynamic() ? a.shape->reach : 0, b.dynamic() ? b.shape->reach : 0);
    const bool corner = loaded > 0 && !a.round && !b.round && radius < law::point_like_share * longer;
    batch.rolling_radius[lane] = law::seat_radius(
        static_cast<float>(resistance), resistance > 0 ? rolling_diameter(group.state, contact, thickness) : 0,
        contact.dent, std::min(a.crushing.radius, b.crushing.radius), corner);
    batch.twist_radius[lane] = std::max(radius, batch.rolling_radius[lane]);
    batch.rolling.put(lane, {dot(torque, tangent), dot(torque, second)});
    batch.rolls = true;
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
    float crept = 0;
    for (const ContactBatch::Point& point : batch.points) crept += point.crept[lane] / group.substep();
    const Body& weaker = weaker_of(first, second);
    if (law::is_bedded(crushed, weaker.crushing.section, push, opened / time)) contact.dent = overlap;
    if (crushed && overlap >= weaker.crushing.depth &&
        law::has_crushed(batch.crushing.get(lane), overlap, crept, speed, group.substep()))
        return weaker.slot;
    const Body& thinner = first.dynamic() && first.shape->thickness < second.shape->thickness ? first : second;
    const bool flattened =
        may_flatten(thinner) && law::is_flattened(overlap, static_cast<float>(thinner.shape->thickness),
                                                  contact.crept() / static_cast<float>(thinner.mass), opened / time);
    return flattened ? thinner.slot : no_slot;
}

void store_forces(const ContactBatch& batch, std::size_t lane, float rate, Contact& contact) {
    for (std::uint32_t i = 0; i < contact.count; ++i) {
        contact.points[i].force = batch.points[i].impulse[lane] * rate;
        contact.points[i].crept = batch.points[i].crept[lane] * rate;
        // It would otherwise decay into denormal numbers, which are slow.
        if (contact.points[i].crept < 1e-20F) contact.points[i].crept = 0;
    }
    const Vec3f tangent = lane_of(batch.tangent, lane), second = cross(contact.normal, tangent);
    const law::Planar sliding = batch.sliding.get(lane), rolling = batch.rolling.get(lane);
    contact.friction_force = (tangent * sliding.y + second * sliding.z) * rate;
    contact.friction_torque = (contact.normal * batch.twisting[lane] + tangent * rolling.y + second * rolling.z) * rate;
}

} // namespace

void ContactConstraints::colour(const Group& group, std::size_t body_count) {
    const std::span<const std::uint32_t> contacts = group.islands.contacts_in[group.index];
    const std::uint32_t first_dynamic = group.bodies.first_dynamic();
    taken_.assign(body_count, 0);
    colours_.resize(contacts.size());
    places_.resize(contacts.size());
    for (std::size_t i = 0; i < contacts.size(); ++i) {
        const SolverContact& contact = group.islands.contacts[contacts[i]];
        places_[i] = {group.islands.place(contact.a), group.islands.place(contact.b)};
        colours_[i] = static_cast<std::uint8_t>(contact.scramble % colouring_rounds);
    }
    by_round_.fill(colouring_rounds, [&](const auto& put) {
        for (std::uint32_t i = 0; i < contacts.size(); ++i) put(colours_[i], i);
    });
    for (std::size_t round = 0; round < colouring_rounds; ++round) {
        for (const std::uint32_t i : by_round_[round]) {
            const auto [a, b] = places_[i];
            const std::uint64_t taken = taken_[a] | taken_[b], bit = ~taken & (taken + 1);
            colours_[i] = static_cast<std::uint8_t>(std::countr_one(taken));
            if (a >= first_dynamic) taken_[a] |= bit;
            if (b >= first_dynamic) taken_[b] |= bit;
        }
    }
    by_colour_.fill(colour_count, [&](const auto& put) {
        for (std::size_t i = 0; i < contacts.size(); ++i) put(colours_[i], contacts[i]);
    });
    members_.clear();
    colour_starts_.clear();
    for (std::size_t colour = 0; colour < colour_count; ++colour) {
        const std::span<const std::uint32_t> members = by_colour_[colour];
        const bool leftovers = colour + 1 == colour_count;
        const std::size_t width = leftovers ? 1 : batch_width;
        if (!members.empty() || leftovers) colour_starts_.push_back(members_.size());
        for (std::size_t i = 0; i < members.size(); i += width)
            members_.push_back(members.subspan(i, std::min(width, members.size() - i)));
    }
}

void ContactConstraints::fill(const Group& group, const BodyRows& bodies) {
    colour(group, bodies.count);
    if (room_ < members_.size()) {
        room_ = members_.size() + members_.size() / 2;
        batches_ = std::make_unique_for_overwrite<ContactBatch[]>(room_); // NOLINT(modernize-avoid-c-arrays)
    }
    tasks_ = if_many(group.tasks, members_.size(), least_shared_batches);
    const std::vector<SolverContact>& contacts = group.islands.contacts;
    bouncer_list_.assign(group.tasks, members_.size(), batches_per_task, bouncers_, [&](std::size_t i, auto& bouncers) {
        for (std::size_t k = 0; i + 1 < members_.size() && k < members_[i + 1].size(); ++k)
            prefetch(group.state.contacts[contacts[members_[i + 1][k]].contact]);
        ContactBatch& batch = batches_[i] = {};
        for (const std::uint32_t member : members_[i]) {
            const Contact& contact = group.state.contacts[contacts[member].contact];
            const double restitution =
                std::max(group.state.bodies[contact.a].restitution, group.state.bodies[contact.b].restitution);
            if (restitution > 0) bouncers.push_back({&batch, batch.used, static_cast<float>(restitution), member});
            fill_lane(group, contacts[member], batch);
        }
        prepare_contacts({&batch, 1}, bodies);
    });
}

template <class Pass> void ContactConstraints::for_each_colour(const Pass& pass) {
    if (worker_count(tasks_) == 1) return pass(batches());
    for (std::size_t colour = 0; colour < colour_starts_.size(); ++colour) {
        const bool leftovers = colour + 1 == colour_starts_.size();
        const std::size_t first = colour_starts_[colour];
        parallel_for(leftovers ? nullptr : tasks_, (leftovers ? members_.size() : colour_starts_[colour + 1]) - first,
                     batches_per_task, [&](std::size_t begin, std::size_t end, int) {
                         pass(batches().subspan(first + begin, end - begin));
                     });
    }
}

void ContactConstraints::prepare(const BodyRows& bodies) {
    parallel_for(tasks_, members_.size(), batches_per_task, [&](std::size_t begin, std::size_t end, int) {
        prepare_contacts(batches().subspan(begin, end - begin), bodies);
    });
}

void ContactConstraints::bounce(BodyRows& bodies, float substep) {
    bool bounced = true;
    for (int sweep = 0; sweep < law::most_bounce_sweeps && std::exchange(bounced, false); ++sweep) {
        for (Bouncer& bouncer : bouncers_) {
            const float impulse = bounce_contact(*bouncer.batch, bouncer.lane, bouncer.restitution, bodies, substep);
            bouncer.impulse += impulse;
            bounced = bounced || impulse > 0;
        }
    }
}

void ContactConstraints::warm_start(BodyRows& bodies) {
    for_each_colour([&](std::span<ContactBatch> some) { warm_start_contacts(some, bodies); });
}

void ContactConstraints::solve(BodyRows& bodies, float substep, float past_mid) {
    for_each_colour([&](std::span<ContactBatch> some) { solve_contacts(some, bodies, substep, past_mid); });
}

void ContactConstraints::store(const Group& group, const BodyRows& bodies, std::span<std::uint8_t> pressed,
                               MotionOutcome& outcome) {
    std::vector<SolverContact>& contacts = group.islands.contacts;
    slot_list_.append(
        group.tasks, members_.size(), batches_per_task, outcome.crushed, [&](std::size_t i, auto& crushed) {
            for (std::size_t k = 0; i + 1 < members_.size() && k < members_[i + 1].size(); ++k)
                prefetch(group.state.contacts[contacts[members_[i + 1][k]].contact]);
            const ContactBatch& batch = batches_[i];
            for (std::size_t lane = 0; lane < batch.used; ++lane) {
                SolverContact& solved = contacts[members_[i][lane]];
                Contact& contact = group.state.contacts[solved.contact];
                if (const Slot body = update_dent(group, bodies, batch, lane, solved.approach.speed, contact);
                    body != no_slot)
                    crushed.push_back(body);
                store_forces(batch, lane, 1 / group.substep(), contact);
                solved.impulse = batch.total[lane];
            }
        });
    for (const ContactBatch& batch : batches()) {
        for (std::size_t lane = 0; lane < batch.used; ++lane) {
            if (batch.total[lane] > 0) pressed[batch.a[lane]] = pressed[batch.b[lane]] = 1;
        }
    }
    for (const Bouncer& bouncer : bouncers_) contacts[bouncer.contact].impulse += bouncer.impulse;
}

} // namespace spall::cpu
