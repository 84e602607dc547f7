#include "dynamics/statics/island_network.h"

#include "core/prefetch.h"
#include "dynamics/contacts/pair_contacts.h"
#include "laws/joint_rule.h"
#include "stress/bond_link.h"

namespace spall::cpu {
namespace {

std::uint32_t node_of(const IslandNetwork::Input& input, Slot body) {
    return body != no_slot && input.state.bodies[body].island == input.island ? input.node_of[body] : no_node;
}

Link link_of(const IslandNetwork::Input& input, const Bond& bond) {
    const BodyMotion &a = input.state.bodies[bond.a].motion, &b = input.state.bodies[bond.b].motion;
    Link link = bond_link({node_of(input, bond.a), node_of(input, bond.b)}, *bond.geometry, a.pose, b.pose, bond.load);
    // A linear step moves pieces along tangents, which would stretch a swaying island for good.
    const Vec3 swing = cross(b.angular_velocity, cross(b.angular_velocity, link.arm_b)) -
                       cross(a.angular_velocity, cross(a.angular_velocity, link.arm_a));
    add_scaled(link.preload, product(link.stiffness, link.in_axes(joined(swing, {}))),
               input.newborn ? 0 : square(input.settings.dt) / 2);
    return link;
}

} // namespace

void IslandNetwork::add_bonds(const Input& input) {
    const std::vector<Slot>& bonds = input.state.islands[input.island].bonds;
    network.links.resize(bonds.size());
    parallel_each(input.settings.tasks, bonds.size(), links_per_task, [&](std::size_t i) {
        if (i + 2 * prefetch_distance < bonds.size()) {
            prefetch(input.state.bonds[bonds[i + 2 * prefetch_distance]]);
            prefetch(*input.state.bonds[bonds[i + prefetch_distance]].geometry);
        }
        network.links[i] = link_of(input, input.state.bonds[bonds[i]]);
    });
}

void IslandNetwork::add_support(const Input& input, Slot slot) {
    const Contact& contact = input.state.contacts[slot];
    const Body& body = input.state.bodies[contact.b];
    const Vec3 normal = normalized(contact.normal.as<double>()), tangent = perpendicular(normal);
    const double stiffness =
        body.youngs_modulus * std::min(body.shape->reach, input.state.bodies[contact.a].shape->reach);
    const bool anchored = input.state.islands[input.island].anchored;
    const float slop = input.newborn || anchored ? law::contact_slop(thinner_of(input.state, contact)) : -unlimited;
    const Vec3 slip = body.motion.velocity - input.state.bodies[contact.a].motion.velocity;
    const double shear = length(slip) < law::waking_speed ? stiffness : 0;
    supports_.push_back({slot, static_cast<std::uint32_t>(network.links.size())});
    for (const ContactPoint& point : contact.used()) {
        Link& link = network.links.emplace_back(Link{
            no_node, node_of(input, contact.b), {normal, tangent, cross(normal, tangent)}, {}, point.arm.as<double>()});
        if (point.force > 0 || point.gap < (input.newborn ? slop : std::min(slop, 0.0F)))
            link.stiffness = {stiffness, shear, shear};
    }
}

void IslandNetwork::add_contact(const Input& input, Slot slot) {
    const Contact& contact = input.state.contacts[slot];
    if (!is_touching(input.state, contact) || input.state.bodies[contact.a].one_way ||
        input.state.bodies[contact.b].one_way)
        return;
    const std::uint32_t a = node_of(input, contact.a), b = node_of(input, contact.b);
    const Vec6 load = load_of(contact);
    if (b != no_node) add_scaled(network.nodes[b].force, load, 1);
    if (a != no_node) {
        const Vec3 between = input.state.bodies[contact.b].motion.pose.position - network.nodes[a].position;
        add_scaled(network.nodes[a].force, wrench_from(load, between), -1);
    }
    if (a == no_node || b == no_node) pressing += contact.force();
    unsteady += std::abs(contact.force() - contact.crept());
    if (!input.state.bodies[contact.a].dynamic()) return add_support(input, slot);
    if (a == no_node || b == no_node || contact.force() > 0) touched.push_back(std::min(a, b));
    borne = borne || contact.force() > 0;
}

void IslandNetwork::add_joint(const Input& input, Slot slot) {
    const State& state = input.state;
    const Joint& joint = state.joints[slot];
    const auto frame_of = [&](Slot body, const Pose& local) {
        return body == no_slot ? local : state.bodies[body].motion.pose * local;
    };
    const Pose first = frame_of(joint.a, joint.frame_a), second = frame_of(joint.b, joint.frame_b);
    Link link{node_of(input, joint.a), node_of(input, joint.b)};
    const Vec6 load = joined(joint.force, joint.torque);
    if (link.a != no_node) {
        link.arm_a = first.position - network.nodes[link.a].position;
        add_scaled(network.nodes[link.a].force, wrench_from(load, link.arm_a), 1);
    }
    if (link.b != no_node) {
        link.arm_b = second.position - network.nodes[link.b].position;
        add_scaled(network.nodes[link.b].force, wrench_from(load, link.arm_b), -1);
    }
    pressing += length(joint.force);
    const Slot other = link.a == no_node ? joint.a : joint.b;
    borne = true;
    if (!input.newborn || (other != no_slot && state.bodies[other].dynamic())) return;
    const law::JointRule rule = rule_of(joint.law);
    const law::JointPlacement placement =
        law::joint_placement(rule.kind, {law::rotor_of(first.rotation)}, {law::rotor_of(second.rotation)},
                             (second.position - first.position).as<float>(), 0);
    link.axes = Mat3f{placement.linear.x, placement.linear.y, placement.linear.z}.as<double>();
    const double stiffness = law::joint_stiffness * state.islands[input.island].mass / square(law::longest_tick);
    const double lever = state.bodies[link.a == no_node ? joint.b : joint.a].shape->reach;
    for (int row = 0; row < 6; ++row) {
        if (law::has_row(law::locked_rows(rule), row)) link.stiffness[row] = stiffness * (row < 3 ? 1 : square(lever));
    }
    joints_.push_back({slot, static_cast<std::uint32_t>(network.links.size())});
    network.links.push_back(link);
}

void IslandNetwork::build(const Input& input) {
    const State& state = input.state;
    const Island& island = state.islands[input.island];
    network.nodes.clear();
    supports_.clear();
    joints_.clear();
    touched.clear();
    pressing = unsteady = 0;
    borne = false;
    rounds = 0;
    for (const Slot slot : island.bodies) {
        const Body& body = state.bodies[slot];
        input.node_of[slot] = static_cast<std::uint32_t>(network.nodes.size());
        // The pieces of a lump do not move with their loads.
        const bool moves = island.anchored && !input.newborn;
        network.nodes.push_back({body.motion.pose.position, body.mass, rotated(body.inertia, body.motion.pose.rotation),
                                 moves ? joined(body.motion.velocity, body.motion.angular_velocity) : Vec6{},
                                 joined(input.settings.gravity * body.mass + body.force, body.torque)});
        pressing += length(body.force) + length(body.torque) / body.shape->reach;
    }
    add_bonds(input);
    for (const Slot body : island.bodies) {
        const auto is_first = [&](Slot other) { return node_of(input, other) == no_node || body < other; };
        state.pairs_of.for_each(body, [&](Slot pair, Slot other) {
            if (!is_first(other)) return;
            for (Slot slot = state.pairs[pair].first_contact; slot != no_slot; slot = state.contacts[slot].next)
                add_contact(input, slot);
        });
        state.joints_of.for_each(body, [&](Slot joint, Slot other) {
            if (is_first(other)) add_joint(input, joint);
        });
    }
}

void IslandNetwork::add_pushes(const Input& input, std::span<const Push> pushes) {
    for (const Push& push : pushes) {
        const std::uint32_t node = node_of(input, push.force.slot);
        const double share = share_of(push, input.settings.dt);
        if (node == no_node || share <= 0) continue;
        add_scaled(network.nodes[node].force, joined(push.force.linear, push.force.angular), share);
        pressing += length(push.force.linear) * share;
    }
}

bool IslandNetwork::release_supports(const Input& input) {
    bool released = false;
    for (const Support& support : supports_) {
        const Contact& contact = input.state.contacts[support.contact];
        const std::span<Link> links = std::span(network.links).subspan(support.first_link, contact.count);
        const Body &a = input.state.bodies[contact.a], &b = input.state.bodies[contact.b];
        const double least = law::load_tolerance * (b.mass * length(input.settings.gravity) + contact.force());
        double pressed = 0;
        Vec3 rubbing = contact.friction_force.as<double>();
        for (std::uint32_t i = 0; i < contact.count; ++i) {
            const double force = contact.points[i].force - links[i].load[0];
            pressed += std::max(force, 0.0);
            rubbing -= links[i].axes * Vec3{0, links[i].load[1], links[i].load[2]};
            if (force > -least) continue;
            links[i].stiffness = {};
            links[i].preload[0] = contact.points[i].force;
            released = true;
        }
        const double limit = std::sqrt(a.friction * b.friction) * pressed;
        const auto sticks = [](const Link& link) { return link.stiffness[1] > 0; };
        if (length(rubbing) < limit + least || std::ranges::none_of(links, sticks)) continue;
        const Vec3 lost = contact.friction_force.as<double>() - normalized(rubbing) * limit;
        for (Link& link : links) {
            link.stiffness[1] = link.stiffness[2] = 0;
            link.preload[1] = dot(link.axes.y, lost) / contact.count;
            link.preload[2] = dot(link.axes.z, lost) / contact.count;
        }
        released = true;
    }
    return released;
}

bool IslandNetwork::solve(const Input& input, double dt, int most_rounds) {
    const double effort = input.settings.effort * (input.newborn ? 4 : 1);
    for (int round = 0; round < most_rounds; ++round) {
        const bool converged = solver_.solve(network, {dt, effort, input.settings.tasks});
        ++rounds;
        if (!release_supports(input)) return converged;
    }
    return false;
}

void IslandNetwork::store_loads(const Input& input, double share) const {
    State& state = input.state;
    const std::vector<Slot>& bonds = state.islands[input.island].bonds;
    parallel_each(input.settings.tasks, bonds.size(), links_per_task, [&](std::size_t i) {
        Bond& bond = state.bonds[bonds[i]];
        for (std::size_t k = 0; k < 6; ++k) bond.load[k] += share * (network.links[i].load[k] - bond.load[k]);
        // These are lasting loads, so nothing is left to creep.
        const BondHistory& history = bond.history();
        if (history.lag != no_history.lag) bond.set_history({history.plastic, {}, history.work});
    });
    for (const Support& support : supports_) {
        Contact& contact = state.contacts[support.contact];
        const Vec3f centre = centre_of_pressure(contact).first;
        for (std::uint32_t i = 0; i < contact.count; ++i) {
            const Link& link = network.links[support.first_link + i];
            ContactPoint& point = contact.points[i];
            const float change = std::max(static_cast<float>(-share * link.load[0]), -point.force);
            const Vec3f rubbing = (link.axes * Vec3{0, link.load[1], link.load[2]} * -share).as<float>();
            point.force += change;
            point.crept = state.islands[input.island].anchored ? point.force : std::max(0.0F, point.crept + change);
            contact.friction_force += rubbing;
            contact.friction_torque += contact.normal * dot(contact.normal, cross(point.arm - centre, rubbing));
        }
    }
    for (const auto [slot, index] : joints_) {
        const Vec6 change = network.links[index].in_world(network.links[index].load);
        state.joints[slot].force += linear_part(change) * share;
        state.joints[slot].torque += angular_part(change) * share;
    }
}

} // namespace spall::cpu
