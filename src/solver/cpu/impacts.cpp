#include "solver/cpu/impacts.h"

#include "core/elementary.h"
#include "core/sort_unique.h"

#include "solver/cpu/impulses.h"
#include "solver/cpu/pair_contacts.h"
#include "solver/cpu/sleep.h"

#include <iterator>
#include <tuple>

namespace spall::cpu {
namespace {

/// Budgets, in links times steps.
constexpr double work_per_hit = 400000;
constexpr double work_per_step = 1200000;
/// What a hit frees can hit something else within the same step.
constexpr int most_rounds = 5;
constexpr double slowest_hit = 0.3;
/// In seconds, so that damage does not depend on the step. A longer contact goes on in the main step.
constexpr double longest_hit = 0.012;
constexpr float grinding_time = 0.15F;
constexpr double fewest_bodies = 24, most_bodies = 320;
/// An impulse says nothing of how long it takes; this is about a blast's or a hammer's time.
constexpr double impulse_time = 0.002;
/// N: a press as light as a laden wheel's may be a lasting load.
constexpr double steady_force = 8000;
/// Confined under a point, a material bears about this many times its crushing strength.
constexpr double confinement = 2;

/// An edge crushes more easily than a face.
constexpr double edge_stiffness_share = 0.25;

double break_energy(const State& state, Slot body) {
    const Island* island = state.island_of(body);
    return island == nullptr ? unlimited : island->break_energy;
}

/// Hertz's contact, made linear for a hit of this energy, or the softer one of a surface that is being crushed.
double hit_stiffness(const Body& a, const Body& b, double energy) {
    const double radius = std::min(a.shape->thickness, b.shape->thickness) / 2;
    const double modulus = 1 / (1 / a.youngs_modulus + 1 / b.youngs_modulus);
    const double depth = portable::pow(15 * energy / (8 * modulus * std::sqrt(radius)), 0.4);
    return std::min(2 * energy / square(depth),
                    2 * pi * radius * confinement * std::min(a.crush_strength, b.crush_strength));
}

std::size_t bodies_for(double energy, double weakest, double effort) {
    return static_cast<std::size_t>(std::min(fewest_bodies + energy / weakest, most_bodies * effort));
}

/// The sphere of a contact that is not against a flat face, if there is one.
Slot ball_on_edge(const State& state, const Contact& contact) {
    for (const auto& [ball, other] : {std::pair{contact.a, contact.b}, std::pair{contact.b, contact.a}}) {
        const std::vector<Convex>& parts = state.bodies[ball].shape->parts;
        const Body& struck = state.bodies[other];
        if (parts.size() != 1 || parts[0].kind != ConvexKind::sphere || struck.shape->parts.empty()) continue;
        const Vec3f outwards =
            inverse(struck.motion.pose.rotation.as<float>()) * (ball == contact.b ? contact.normal : -contact.normal);
        for (const Convex& part : struck.shape->parts) {
            const Vec3f local = inverse(part.rotation) * outwards;
            for (const Polytope::Face& face : part.polytope.faces) {
                if (dot(face.normal, local) > 0.999F) return no_slot;
            }
        }
        return ball;
    }
    return no_slot;
}

double kinetic_energy(const Network& network, std::span<const Vec6> velocities) {
    double twice = 0;
    for (std::size_t i = 0; i < velocities.size(); ++i)
        twice += dot(momentum_of(network.nodes[i], velocities[i]), velocities[i]);
    return twice / 2;
}

/// How much of `changes` can be added to the nodes' `velocities` at a cost of `energy`. Any share keeps momentum.
double affordable_share(const Network& network, std::span<const Vec6> velocities, std::span<const Vec6> changes,
                        double energy, double time) {
    double along = 0, size = 0;
    for (std::size_t i = 0; i < changes.size(); ++i) {
        const Node& node = network.nodes[i];
        if (node.force != Vec6{}) energy += node.most_power * time;
        along += dot(momentum_of(node, changes[i]), velocities[i]);
        size += dot(momentum_of(node, changes[i]), changes[i]);
    }
    return along + size / 2 <= energy ? 1 : (std::sqrt(square(along) + 2 * size * energy) - along) / size;
}

Node node_for(const Body& body) {
    return {body.motion.pose.position, body.mass, rotated(body.inertia, body.motion.pose.rotation),
            joined(body.motion.velocity, body.motion.angular_velocity)};
}

std::uint64_t key_of(const Contact& contact) { return std::uint64_t{contact.a} << 32U | contact.b; }

} // namespace

struct Impacts::Step {
    State& state;
    const StepSettings& settings;
    StepRecords& records;
};

Vec6 Impacts::true_velocity(const State& state, Slot body) const {
    Vec6 velocity = joined(state.bodies[body].motion.velocity, state.bodies[body].motion.angular_velocity);
    add_scaled(velocity, withheld_of_[body], 1);
    return velocity;
}

void Impacts::find_hits(const Step& step, std::span<const Touch> touching) {
    const State& state = step.state;
    hits_.clear();
    if (state.islands.in_use() == 0) return;
    for (const auto& [slot, a, b] : touching) {
        if (state.bodies[a].island == state.bodies[b].island) continue;
        const Contact& contact = state.contacts[slot];
        const double weakest = std::min(break_energy(state, contact.a), break_energy(state, contact.b));
        if (weakest == unlimited) continue;
        Hit hit{0, slot, 0, 1 / (inverse_mass_behind(state, contact.a) + inverse_mass_behind(state, contact.b)), 1};
        if (hit.mass == unlimited) hit.mass = state.island_of(contact.b)->mass;
        for (const ContactPoint& point : contact.used()) {
            const double closing = closing_speed(state, contact, point);
            if (closing < slowest_hit || point.force > 0 || point.gap >= closing * step.settings.dt) continue;
            const Vec3 arm = point.arm.as<double>();
            const Vec3 withheld = linear_part(motion_at(withheld_of_[contact.a], arm + separation(state, contact))) -
                                  linear_part(motion_at(withheld_of_[contact.b], arm));
            hit.speed = std::max(hit.speed, closing + dot(withheld, contact.normal.as<double>()));
            hit.share = std::min(hit.share, std::max(0.0, point.gap / (closing * step.settings.dt)));
        }
        hit.energy = hit.mass * square(hit.speed) / 2;
        if (hit.speed >= slowest_hit && hit.energy > weakest && !std::ranges::binary_search(judged_, key_of(contact)))
            hits_.push_back(hit);
    }
    // The first to land goes first; of those that land together, the hardest.
    std::ranges::sort(hits_, {},
                      [](const Hit& hit) { return std::tuple(std::floor(hit.share * 64), -hit.energy, hit.contact); });
}

void Impacts::add_node(const Node& moving, const Vec6& withheld) {
    present_.push_back(moving.velocity);
    add_scaled(network_.nodes.emplace_back(moving).velocity, withheld, 1);
}

std::uint32_t Impacts::remainder_of(const State& state, Slot island) {
    if (const auto found = std::ranges::find(remainders_, island, &Remainder::island); found != remainders_.end())
        return found->node;
    outside_.clear();
    std::ranges::copy_if(state.islands[island].bodies, std::back_inserter(outside_),
                         [&](Slot member) { return node_of_[member] == no_node; });
    const Lump lump = lump_of(state, outside_);
    Vec6 momentum{};
    for (const Slot slot : outside_) {
        if (withheld_of_[slot] == Vec6{}) continue;
        const Node piece = node_for(state.bodies[slot]);
        add_scaled(momentum, wrench_from(momentum_of(piece, withheld_of_[slot]), piece.position - lump.centre), 1);
    }
    remainders_.push_back({island, static_cast<std::uint32_t>(network_.nodes.size())});
    add_node({lump.centre, lump.mass, lump.inertia, joined(lump.velocity, lump.spin)},
             joined(linear_part(momentum) / lump.mass, inverse(lump.inertia) * angular_part(momentum)));
    return remainders_.back().node;
}

End Impacts::end_of(const State& state, Slot slot) {
    const Body& body = state.bodies[slot];
    const bool in_remainder = node_of_[slot] == no_node && body.island != no_slot;
    const std::uint32_t node = in_remainder ? remainder_of(state, body.island) : node_of_[slot];
    if (node != no_node) return {node, network_.nodes[node].position};
    return {no_node, body.motion.pose.position, true_velocity(state, slot)};
}

void Impacts::add_region_contact(const Step& step, Slot slot, const Hit& hit) {
    const State& state = step.state;
    const Contact& contact = state.contacts[slot];
    const End a = end_of(state, contact.a), b = end_of(state, contact.b);
    Link& link = add_bearing(network_, state, slot, a, b, 1);
    Bearing& bearing = network_.bearings.back();
    std::array<double, 4> gaps{};
    for (std::uint32_t i = 0; i < contact.count; ++i) {
        const ContactPoint& point = contact.points[i];
        const double gap = point.gap - closing_speed(state, contact, point) * hit.share * step.settings.dt;
        gaps[i] = point.force > 0 ? 0 : std::max(0.0, gap);
    }
    const double nearest = *std::min_element(gaps.begin(), gaps.begin() + contact.count);
    const double slop = contact_slop(state, contact);
    const auto together =
        std::count_if(gaps.begin(), gaps.begin() + contact.count, [&](double gap) { return gap <= nearest + slop; });
    bearing.stiffness =
        hit_stiffness(state.bodies[contact.a], state.bodies[contact.b], hit.energy) / static_cast<double>(together);
    for (std::uint32_t i = 0; i < contact.count; ++i) bearing.points[i].preload = -gaps[i] * bearing.stiffness;
    if (const Slot ball = ball_on_edge(state, contact); ball != no_slot) {
        bearing.radius = state.bodies[ball].shape->reach;
        bearing.stiffness *= edge_stiffness_share;
        bearing.points[0].preload *= edge_stiffness_share;
        const Vec3 inwards = link.axes.x * (ball == contact.b ? bearing.radius : -bearing.radius);
        link.arm_a += inwards;
        link.arm_b += inwards;
        // Only the approach has been brought forward to the hit; the ball has also to come level with the edge.
        const Vec3 travel = (state.bodies[contact.b].motion.velocity - state.bodies[contact.a].motion.velocity) *
                            (hit.share * step.settings.dt);
        const Vec3 short_of = transposed_times(link.axes, travel - contact.lead.as<double>());
        bearing.points[0].pregrip = {short_of.y, short_of.z};
    }
}

void Impacts::build_network(const Step& step, std::size_t size, const Hit& hit) {
    const State& state = step.state;
    network_.clear();
    remainders_.clear();
    present_.clear();
    const auto enter = [&](Slot slot) {
        node_of_[slot] = static_cast<std::uint32_t>(network_.nodes.size());
        add_node(node_for(state.bodies[slot]), withheld_of_[slot]);
    };
    const auto reach = [&](Slot slot) {
        if (region_.size() >= size || node_of_[slot] != no_node || !state.bodies[slot].dynamic()) return;
        region_.push_back(slot);
        enter(slot);
    };
    for (const Slot slot : region_) enter(slot);
    for (std::size_t i = 0; i < region_.size() && region_.size() < size; ++i) {
        state.bonds_of.for_each(region_[i], [&](Slot, Slot other) { reach(other); });
        state.pairs_of.for_each(region_[i], [&](Slot pair, Slot other) {
            if (state.pairs[pair].first_contact != no_slot) reach(other);
        });
    }
    const auto is_first_end = [&](Slot own, Slot other) { return node_of_[own] < node_of_[other]; };
    for (const Slot body : region_) {
        state.bonds_of.for_each(body, [&](Slot slot, Slot other) {
            if (!is_first_end(body, other)) return;
            const End a = end_of(state, state.bonds[slot].a), b = end_of(state, state.bonds[slot].b);
            add_bond(network_, state, slot, a, b, Strain::none, 1);
        });
        state.pairs_of.for_each(body, [&](Slot pair, Slot other) {
            const bool left_out =
                node_of_[other] == no_node && state.bodies[other].dynamic() && state.bodies[other].island == no_slot;
            if (left_out || !is_first_end(body, other)) return;
            for (Slot slot = state.pairs[pair].first_contact; slot != no_slot; slot = state.contacts[slot].next) {
                add_region_contact(step, slot, hit);
            }
        });
    }
}

bool Impacts::solve(const Step& step, ImpactSolver::Settings settings, double share) {
    State& state = step.state;
    before_.clear();
    for (const Node& node : network_.nodes) before_.push_back(node.velocity);
    settings.work =
        work_per_hit * step.settings.effort * std::max(1.0, static_cast<double>(region_.size()) / most_bodies);
    settings.rigid_nodes_from = region_.size();
    double stored = 0;
    for (const Link& link : network_.links) stored += link.is_bond() ? elastic_energy(*link.law, link.load) : 0;
    work_left_ -= solver_.solve(network_, settings);
    const bool changed = !solver_.breaks().empty() || solver_.yielded();
    changes_.assign(before_.size(), {});
    for (std::size_t i = 0; i < changes_.size(); ++i) {
        add_scaled(changes_[i], network_.nodes[i].velocity, 1);
        add_scaled(changes_[i], before_[i], -1);
    }
    // Softened bonds hold more energy than real ones at the same load.
    const double affordable = affordable_share(network_, before_, changes_, stored, settings.contact_time);
    // Undoing a kick that is still withheld would fling a body the other way, so that must wait too.
    const double awaited = std::max(0.0, kinetic_energy(network_, before_) - kinetic_energy(network_, present_));
    if (affordable > 0)
        share = std::max(share,
                         1 - affordable_share(network_, present_, changes_, stored + awaited, settings.contact_time) /
                                 affordable);
    const auto kick = [&](Slot body, std::uint32_t node) {
        Vec6 change{};
        add_scaled(change, changes_[node], affordable);
        change = motion_at(change, state.bodies[body].motion.pose.position - network_.nodes[node].position);
        apply_kick(state, {body, linear_part(change), angular_part(change)}, 1 - share);
        add_scaled(withheld_of_[body], change, share);
        withheld_.push_back({body, linear_part(change) * share, angular_part(change) * share});
        wake(state, body);
        if (node < region_.size() || !state.island_of(body)->anchored) changed_.push_back(body);
    };
    if (changed) {
        for (const Slot body : region_) kick(body, node_of_[body]);
        for (const Remainder& rest : remainders_) {
            for (const Slot body : state.islands[rest.island].bodies) {
                if (node_of_[body] == no_node) kick(body, rest.node);
            }
        }
        withheld_ends_.push_back(withheld_.size());
        for (const LinkBreak& broken : solver_.breaks()) {
            const Slot slot = network_.links[broken.link].source;
            verdict_.breaks.push_back({slot, broken.force});
            for (const Slot end : {state.bonds[slot].a, state.bonds[slot].b})
                state.bodies[end].grinding_time = state.bodies[end].dynamic() ? grinding_time : 0;
        }
    }
    for (const Slot body : region_) {
        node_of_[body] = no_node;
        if (changed) busy_[body] = true;
        if (solver_.yielded() && state.bodies[body].island != no_slot)
            verdict_.bending.push_back(state.bodies[body].island);
    }
    apply(state, verdict_, step.records);
    return changed;
}

void Impacts::deliver_hit(const Step& step, const Hit& hit) {
    State& state = step.state;
    const Contact& contact = state.contacts[hit.contact];
    if (busy_[contact.a] || busy_[contact.b] || std::ranges::binary_search(judged_, key_of(contact))) return;
    const Body &a = state.bodies[contact.a], &b = state.bodies[contact.b];
    const double contact_time = pi * std::sqrt(hit.mass / hit_stiffness(a, b, hit.energy));
    region_.assign(1, contact.b);
    if (a.dynamic()) region_.push_back(contact.a);
    const double weakest = std::min(break_energy(state, contact.a), break_energy(state, contact.b));
    build_network(step, bodies_for(hit.energy, weakest, step.settings.effort), hit);
    const bool changed = solve(
        step, {std::min(contact_time, longest_hit), longest_hit, std::max(a.restitution, b.restitution)}, hit.share);
    for (std::size_t i = 0; i < network_.links.size(); ++i) {
        const Link& link = network_.links[i];
        if (link.kind != LinkKind::contact || (solver_.impulse(i) == 0 && link.source != hit.contact)) continue;
        const std::uint64_t key = key_of(state.contacts[link.source]);
        if (!changed) judged_.insert(std::ranges::lower_bound(judged_, key), key);
        if (!changed || link.source != hit.contact) continue;
        const Vec3 point = b.motion.pose.position + b.motion.velocity * (hit.share * step.settings.dt) + link.arm_b;
        step.records.hits.push_back(
            {contact.a, contact.b, point, contact.normal.as<double>(), hit.speed, solver_.impulse(i)});
    }
}

void Impacts::deliver_impulses(const Step& step) {
    State& state = step.state;
    region_.clear();
    double energy = 0, weakest = unlimited;
    for (const BodyPush& impulse : state.impulses) {
        energy += length_squared(impulse.linear) / (2 * state.bodies[impulse.slot].mass);
        weakest = std::min(weakest, break_energy(state, impulse.slot));
        region_.push_back(impulse.slot);
    }
    if (!(energy > weakest)) return;
    sort_unique(region_);
    const double mean_energy = energy / static_cast<double>(region_.size());
    build_network(step, 2 * region_.size() + bodies_for(energy, weakest, step.settings.effort),
                  {mean_energy, no_slot, 0, 0, 0});
    for (const BodyPush& impulse : state.impulses) {
        add_scaled(network_.nodes[node_of_[impulse.slot]].force, joined(impulse.linear, impulse.angular),
                   1 / impulse_time);
    }
    if (solve(step, {impulse_time, longest_hit}, 0)) state.impulses.clear();
}

void Impacts::deliver_presses(const Step& step, std::span<Press> presses) {
    State& state = step.state;
    const double dt = step.settings.dt;
    region_.clear();
    double energy = 0, weakest = unlimited;
    for (const Press& press : presses) {
        if (press.speed >= slowest_hit) energy += length(press.force.linear) * press.speed * dt;
        weakest = std::min(weakest, break_energy(state, press.force.slot));
        region_.push_back(press.force.slot);
    }
    if (energy > weakest) {
        build_network(step, 2 * region_.size() + bodies_for(energy, weakest, step.settings.effort),
                      {energy / static_cast<double>(presses.size()), no_slot, 0, 0, 0});
        for (std::size_t i = 0; i < presses.size(); ++i) {
            network_.nodes[i].force = joined(presses[i].force.linear, presses[i].force.angular);
            network_.nodes[i].most_power = length(presses[i].force.linear) * std::max(presses[i].speed, slowest_hit);
        }
        if (solve(step, {dt, dt}, 0)) {
            for (std::size_t i = 0; i < presses.size(); ++i) presses[i].taken = 1 - solver_.idle_time(i) / dt;
            return;
        }
    }
    for (const Press& press : presses) {
        Body& body = state.bodies[press.force.slot];
        // The main step is told only as much of a blow as could not fling the piece, should it break there after all.
        const bool borne = energy > weakest && body.island != no_slot && state.islands[body.island].anchored;
        const double safe = std::max(body.mass * press.speed / dt, steady_force);
        const double share = borne ? safe / std::max(safe, length(press.force.linear)) : 1;
        body.force += press.force.linear * share;
        body.torque += press.force.angular * share;
    }
}

void Impacts::resolve(State& state, ContactFinder& finder, const StepSettings& settings, std::span<Press> presses,
                      StepRecords& records) {
    const Step step{state, settings, records};
    node_of_.resize(state.bodies.size(), no_node);
    busy_.resize(state.bodies.size());
    withheld_of_.resize(state.bodies.size());
    judged_.clear();
    work_left_ = work_per_step * settings.effort;
    if (!state.impulses.empty()) deliver_impulses(step);
    impulses_to_forces(state, settings.dt);
    if (!presses.empty()) deliver_presses(step, presses);
    for (int round = 0; round < most_rounds; ++round) {
        find_hits(step, finder.touching());
        for (const Hit& hit : hits_) {
            if (work_left_ > 0) deliver_hit(step, hit);
        }
        if (changed_.empty()) break;
        sort_unique(changed_);
        regroup(state);
        share_momentum(state, changed_);
        for (const Slot body : changed_) busy_[body] = false;
        finder.update_around(state, settings, changed_);
        changed_.clear();
    }
}

void Impacts::release_withheld(State& state) {
    std::size_t first = 0;
    for (const std::size_t last : withheld_ends_) {
        const std::span<const Kick> kicks = std::span(withheld_).subspan(first, last - first);
        first = last;
        // The main step may have stopped a body that the hit would only have slowed: never give more than adds no
        // energy.
        double along = 0, size = 0;
        for (const Kick& kick : kicks) {
            const Body& body = state.bodies[kick.slot];
            const Vec3 angular = rotated(body.inertia, body.motion.pose.rotation) * kick.spin;
            along += body.mass * dot(kick.velocity, body.motion.velocity) + dot(angular, body.motion.angular_velocity);
            size += body.mass * length_squared(kick.velocity) + dot(angular, kick.spin);
        }
        const double share = size > 0 ? std::clamp(-2 * along / size, 0.0, 1.0) : 0;
        for (const Kick& kick : kicks) {
            apply_kick(state, kick, share);
            withheld_of_[kick.slot] = {};
            changed_.push_back(kick.slot);
        }
    }
    share_momentum(state, changed_);
    changed_.clear();
    withheld_.clear();
    withheld_ends_.clear();
}

} // namespace spall::cpu
