#include "dynamics/motion/contact_islands.h"

#include "core/prefetch.h"
#include "core/random.h"
#include "dynamics/contacts/pair_contacts.h"
#include "dynamics/work.h"
#include "laws/joint_rule.h"

namespace spall::cpu {
namespace {

/// Islands join a group until it has this many contacts, or their like.
constexpr float group_work = 512;

law::Pace pace_of(const State& state, const Contact& contact, const SolverBody& a, const SolverBody& b,
                  const Approach& approach) {
    const float thickness = thinner_of(state, contact);
    law::Pace pace = law::contact_pace(contact.crept(), static_cast<float>(a.inverse_mass + b.inverse_mass), thickness);
    const bool both_move = a.inverse_mass > 0 && b.inverse_mass > 0;
    if (both_move || state.bodies[contact.a].restitution > 0 || state.bodies[contact.b].restitution > 0) {
        const double ratio = both_move ? std::max(a.mass * b.inverse_mass, b.mass * a.inverse_mass) : 1;
        pace.wanted = std::max(pace.wanted, law::arrival_rate(approach.speed, static_cast<float>(ratio), thickness));
    }
    return pace;
}

/// A bounce must be seen coming, so no contact with restitution is left open. Nor is one that a settling stack closes.
bool stays_open(const State& state, const Contact& contact, const Approach& approach) {
    const Body &a = state.bodies[contact.a], &b = state.bodies[contact.b];
    return approach.speed == 0 && a.restitution == 0 && b.restitution == 0 && !approach.touching;
}

float arrival_of(const State& state, const Joint& joint, float time) {
    const Body& a = state.bodies[joint.a];
    const BodyMotion b = joint.b == no_slot ? BodyMotion{} : state.bodies[joint.b].motion;
    const Pose first = a.motion.pose * joint.frame_a, second = b.pose * joint.frame_b;
    // Each end is taken to have its centre at the joint.
    const auto velocity_at = [](const BodyMotion& motion, Vec3 point) {
        return law::spatial_of(motion.velocity + cross(motion.angular_velocity, point - motion.pose.position),
                               motion.angular_velocity);
    };
    const law::JointRule rule = rule_of(joint.law);
    const law::JointPlacement placement =
        law::joint_placement(rule.kind, {law::rotor_of(first.rotation)}, {law::rotor_of(second.rotation)},
                             (second.position - first.position).as<float>(), static_cast<float>(joint.angle));
    const double reach = (a.dynamic() ? a : state.bodies[joint.b]).shape->reach;
    return law::joint_arrival(rule, placement, velocity_at(a.motion, first.position), velocity_at(b, second.position),
                              static_cast<float>(reach), time);
}

} // namespace

void ContactIslands::list_links(const Input& input, const StepSettings& slice) {
    const State& state = input.state;
    const SolverBodies& bodies = input.bodies;
    contact_list_.assign(slice.tasks, input.contacts.size(), 1024, contacts, [&](std::size_t i, auto& out) {
        if (i + prefetch_distance < input.contacts.size())
            prefetch(state.contacts[input.contacts[i + prefetch_distance].contact]);
        const Slot slot = input.contacts[i].contact;
        const std::uint32_t a = bodies.of(input.contacts[i].a), b = bodies.of(input.contacts[i].b);
        if (a == b || !bodies.dynamic(std::max(a, b))) return;
        const Approach& approach = input.approaches[i];
        const Contact& contact = state.contacts[slot];
        const double inverse_mass =
            bodies.dynamic(std::min(a, b)) ? bodies[a].inverse_mass + bodies[b].inverse_mass : 0;
        const auto loaded = std::ranges::count_if(contact.used(), [](const auto& point) { return point.force > 0; });
        out.push_back({{slot, a, b},
                       approach,
                       pace_of(state, contact, bodies[a], bodies[b], approach),
                       static_cast<float>(inverse_mass) / thinner_of(state, contact),
                       static_cast<std::uint32_t>(hash_combine(contact.a, contact.b)),
                       0,
                       static_cast<std::uint8_t>(loaded),
                       stays_open(state, contact, approach)});
    });
    live_islands_.clear();
    joints_.clear();
    if (state.islands.in_use() == 0 && state.joints.empty()) return;
    for (const Slot slot : state.awake) {
        const Island* island = state.island_of(slot);
        if (island != nullptr && island->live() && island->bodies.front() == slot)
            live_islands_.push_back(state.bodies[slot].island);
        const std::uint32_t own = bodies.of(slot);
        state.joints_of.for_each(slot, [&](Slot joint, Slot other) {
            if (bodies.dynamic(own) && bodies.of(other) < own) joints_.push_back(joint);
        });
    }
}

void ContactIslands::add_stand_ins(const Input& input) {
    for (SolverContact& contact : contacts) {
        if (contact.softness == 0) continue;
        const bool first = input.state.bodies[input.bodies[contact.a].body].one_way;
        if (!first && !input.state.bodies[input.bodies[contact.b].body].one_way) continue;
        std::uint32_t& pusher = first ? contact.b : contact.a;
        pusher = input.bodies.add_stand_in(pusher);
        contact.softness = 0;
        contact.pace.wanted = 0;
    }
}

void ContactIslands::join(const Input& input) {
    const SolverBodies& bodies = input.bodies;
    sets_.reset(bodies.size());
    island_of_.assign(bodies.size(), none);
    const auto link = [&](std::uint32_t a, std::uint32_t b) {
        if (bodies.dynamic(a)) island_of_[a] = 0;
        if (bodies.dynamic(b)) island_of_[b] = 0;
        if (bodies.dynamic(std::min(a, b))) sets_.join(a, b);
    };
    for (const SolverContact& contact : contacts) link(contact.a, contact.b);
    for (const Slot joint : joints_)
        link(bodies.of(input.state.joints[joint].a), bodies.of(input.state.joints[joint].b));
    for (const Slot id : live_islands_) {
        const std::vector<Slot>& members = input.state.islands[id].bodies;
        for (const Slot body : members) link(bodies.of(members.front()), bodies.of(body));
    }
    for (const Push& push : input.pushes) link(SolverBodies::still, bodies.of(push.force.slot));
    demands_.clear();
    for (std::uint32_t index = bodies.first_dynamic(); index < bodies.size(); ++index) {
        if (island_of_[index] == none) continue;
        const std::uint32_t root = sets_.root(index);
        island_of_[index] = root == index ? static_cast<std::uint32_t>(demands_.size()) : island_of_[root];
        if (root == index) demands_.emplace_back().root = root;
    }
}

ContactIslands::Demand& ContactIslands::demand_at(std::uint32_t a, std::uint32_t b) {
    return demands_[island_of_[std::max(a, b)]];
}

void ContactIslands::add_live_island(const Input& input, const Island& island) {
    const State& state = input.state;
    const SolverBodies& bodies = input.bodies;
    Demand& demand = demands_[island_of_[bodies.of(island.bodies.front())]];
    demand.tied = true;
    demand.work += law::bond_work * static_cast<float>(island.bonds.size());
    demand.cost += work::strained_bond * static_cast<float>(island.bonds.size());
    double spins = 0;
    for (const Slot slot : island.bodies) spins += length_squared(state.bodies[slot].motion.angular_velocity);
    demand.spin = std::max(demand.spin, static_cast<float>(std::sqrt(spins / double(island.bodies.size()))));
    // A sample will do for the mean of a large one, which can afford nothing that it merely wants.
    const std::size_t stride = 1 + island.bonds.size() / (2 * law::small_island);
    const float links = 2 * float(island.bonds.size()) / float(island.bodies.size());
    float sum = 0, count = 0;
    for (std::size_t i = 0; i < island.bonds.size(); i += stride, ++count) {
        const Bond& bond = state.bonds[island.bonds[i]];
        const Vec3 torque = axes_of(state, bond) * angular_part(bond.load);
        float acceleration = 0;
        for (const Slot end : {bond.a, bond.b})
            acceleration += acceleration_of(state.bodies[end], bodies[bodies.of(end)], linear_part(bond.load), torque);
        const law::Pace pace = law::bond_pace(acceleration * links);
        sum += pace.needed;
        demand.wanted = std::max(demand.wanted, pace.wanted);
        const double inverse_mass = bodies[bodies.of(bond.a)].inverse_mass + bodies[bodies.of(bond.b)].inverse_mass;
        demand.true_rate =
            std::max(demand.true_rate,
                     law::rate_for_stiffness(static_cast<float>(bond.geometry->law.stiffness[0]) * law::dynamic_modulus,
                                             static_cast<float>(inverse_mass) * links));
    }
    demand.bonds += static_cast<float>(island.bonds.size());
    demand.breaking_rates += static_cast<float>(island.bonds.size()) * island.rate;
    demand.bond_rates += static_cast<float>(island.bonds.size()) * std::max(island.rate, sum / count);
    demand.wanted = std::max(demand.wanted, island.rate);
}

void ContactIslands::add_joint(const Input& input, const Joint& joint, float time) {
    const SolverBodies& bodies = input.bodies;
    Demand& demand = demand_at(bodies.of(joint.a), bodies.of(joint.b));
    demand.tied = true;
    demand.work += law::joint_work;
    demand.cost += law::joint_work;
    float acceleration = 0, spin = 0;
    double pull = length(joint.force), inverse_mass = 0;
    for (const Slot slot : {joint.a, joint.b}) {
        if (slot == no_slot) continue;
        spin = std::max(spin, static_cast<float>(length(input.state.bodies[slot].motion.angular_velocity)));
        inverse_mass += bodies[bodies.of(slot)].inverse_mass;
    }
    for (const Slot slot : {joint.a, joint.b}) {
        const SolverBody& solved = bodies[bodies.of(slot)];
        if (solved.inverse_mass == 0) continue;
        const Body& body = input.state.bodies[slot];
        acceleration += acceleration_of(body, solved, {pull, 0, 0}, joint.torque);
        demand.inverse_lightest = std::max(demand.inverse_lightest, static_cast<float>(solved.inverse_mass));
        demand.heaviest = std::max(demand.heaviest, static_cast<float>(solved.mass));
        demand.inverse_shortest = std::max(demand.inverse_shortest, static_cast<float>(1 / body.shape->reach));
    }
    demand.spin = std::max(demand.spin, spin);
    if (joint.law.kind == JointKind::spring) {
        demand.wanted = std::max(
            demand.wanted, law::spring_rate(static_cast<float>(joint.law.stiffness), static_cast<float>(inverse_mass)));
        acceleration = 0;
    }
    demand.arrival = std::max(demand.arrival, arrival_of(input.state, joint, time));
    demand.needed = std::max(demand.needed, law::joint_rate(acceleration, spin));
}

law::Substeps ContactIslands::substeps_of(const Demand& demand, const StepSettings& slice, float allowed) const {
    const auto effort = static_cast<float>(slice.effort), time = static_cast<float>(slice.dt);
    return law::substeps_given(demand, modest_work_, time, effort, static_cast<float>(length(slice.gravity)),
                               allowed / (time * effort));
}

float ContactIslands::allowed_substeps(const StepSettings& slice) {
    least_cost = 0;
    if (slice.work == unlimited) return law::far_limit;
    const auto cost_at = [&](float allowed) {
        double sum = 0, most = 0;
        for (const Demand& demand : demands_) {
            const double count = substeps_of(demand, slice, allowed).count;
            sum += demand.cost * count + work::live_bond * demand.bonds;
            most = std::max(most, count);
        }
        // The groups' counts fall off in a series, whose sum is about three times its first term.
        return sum + 3 * most * work::group;
    };
    least_cost = cost_at(0);
    // Bisection over the counts that `law::substeps_for` gives.
    const auto count_at = [](int step) { return float((2U + unsigned(step) % 2) << (unsigned(step) / 2)); };
    int fits = 0, too_many = 28;
    while (too_many - fits > 1) {
        const int step = (fits + too_many) / 2;
        (cost_at(count_at(step)) <= slice.work ? fits : too_many) = step;
    }
    return count_at(fits);
}

void ContactIslands::schedule_islands(const StepSettings& slice) {
    const auto time = static_cast<float>(slice.dt);
    modest_work_ = 0;
    for (Demand& demand : demands_) {
        modest_work_ += law::modest_work_of(demand.work);
        demand.head = static_cast<float>(demand.highest - demand.lowest);
    }
    const float allowed = allowed_substeps(slice);
    cost = 0;
    groups_.clear();
    open_groups_.clear();
    most_substeps = 0;
    out_of_substeps = false;
    for (Demand& demand : demands_) {
        const float size = std::max(demand.work, 1.0F);
        const law::Substeps given = substeps_of(demand, slice, allowed);
        cost += demand.cost * float(given.count) + work::live_bond * demand.bonds;
        out_of_substeps = out_of_substeps || given.too_few;
        Schedule schedule{given.count};
        if (demand.tied) schedule.stage = law::substeps_per_stage(time / float(schedule.substeps), demand.spin);
        most_substeps = std::max(most_substeps, schedule.substeps);

        const bool small = size < group_work;
        auto open =
            std::ranges::find(open_groups_, schedule, [&](std::uint32_t group) { return groups_[group].schedule; });
        if (!small || open == open_groups_.end()) {
            open = open_groups_.insert(open_groups_.end(), static_cast<std::uint32_t>(groups_.size()));
            groups_.push_back({schedule});
            cost += work::group * float(given.count);
        }
        demand.group = *open;
        if ((groups_[demand.group].work += size) >= group_work) open_groups_.erase(open);
    }
}

void ContactIslands::fill_groups(const Input& input) {
    const SolverBodies& bodies = input.bodies;
    const auto group_of = [&](std::uint32_t a, std::uint32_t b = 0) { return demand_at(a, b).group; };
    const auto sort_bodies = [&] {
        bodies_in.fill(groups_.size(), [&](const auto& put) {
            for (std::uint32_t index = bodies.first_dynamic(); index < bodies.size(); ++index) {
                if (!is_free(index)) put(group_of(index), index);
            }
        });
        places_.resize(bodies.size());
        for (std::uint32_t index = 0; index < bodies.first_dynamic(); ++index) places_[index] = index;
        for (std::size_t group = 0; group < groups_.size(); ++group) {
            std::uint32_t place = bodies.first_dynamic();
            for (const std::uint32_t index : bodies_in[group]) places_[index] = place++;
        }
    };
    sort_bodies();
    for (const bool open : {false, true}) {
        (open ? open_in : contacts_in).fill(groups_.size(), [&](const auto& put) {
            for (std::uint32_t i = 0; i < contacts.size(); ++i) {
                if (contacts[i].open == open) put(group_of(contacts[i].a, contacts[i].b), i);
            }
        });
    }
    islands_in.fill(groups_.size(), [&](const auto& put) {
        for (const Slot id : live_islands_) put(group_of(bodies.of(input.state.islands[id].bodies.front())), id);
    });
    joints_in.fill(groups_.size(), [&](const auto& put) {
        for (const Slot slot : joints_)
            put(group_of(bodies.of(input.state.joints[slot].a), bodies.of(input.state.joints[slot].b)), slot);
    });
    pushes_in.fill(groups_.size(), [&](const auto& put) {
        for (std::uint32_t i = 0; i < input.pushes.size(); ++i) {
            const std::uint32_t body = bodies.of(input.pushes[i].force.slot);
            if (bodies.dynamic(body)) put(group_of(body), i);
        }
    });
}

void ContactIslands::find(const Input& input, const StepSettings& slice) {
    list_links(input, slice);
    add_stand_ins(input);
    join(input);
    for (const SolverContact& contact : contacts) {
        Demand& demand = demand_at(contact.a, contact.b);
        demand.work += 1;
        demand.cost += contact.open ? work::open_contact : 1;
        demand.loaded_contacts += contact.pace.needed > 0 ? 1.0F : 0.0F;
        demand.contact_rates += contact.pace.needed;
        demand.wanted = std::max(demand.wanted, contact.pace.wanted);
        demand.arrival = std::max(demand.arrival, contact.approach.speed);
        demand.softness = std::max(demand.softness, contact.softness);
        const double inverse_mass = input.bodies[contact.a].inverse_mass + input.bodies[contact.b].inverse_mass;
        if (contact.softness == 0) continue;
        const float inverse_thickness = contact.softness / static_cast<float>(inverse_mass);
        demand.inverse_thinnest = std::max(demand.inverse_thinnest, inverse_thickness);
        demand.thickest = std::max(demand.thickest, 1 / inverse_thickness);
    }
    for (std::uint32_t index = input.bodies.first_dynamic(); index < input.bodies.size(); ++index) {
        if (is_free(index)) continue;
        Demand& demand = demand_at(index, 0);
        demand.cost += work::moved_body;
        demand.weight += static_cast<float>(length(input.bodies[index].force));
        const double potential = -dot(slice.gravity, input.bodies[index].centre);
        demand.highest = std::max(demand.highest, potential);
        demand.lowest = std::min(demand.lowest, potential);
    }
    for (const Slot id : live_islands_) add_live_island(input, input.state.islands[id]);
    for (const Slot joint : joints_) add_joint(input, input.state.joints[joint], static_cast<float>(slice.dt));
    schedule_islands(slice);
    fill_groups(input);
}

} // namespace spall::cpu
