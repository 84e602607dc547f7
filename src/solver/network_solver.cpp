#include "solver/network_solver.h"

#include "solver/link_law.h"

#include <algorithm>

namespace spall {
namespace {

/// Block products that one network may spend in a step, and the limits on the solves that this buys.
constexpr double work_budget = 300000;
constexpr double fewest_solves = 2, most_solves = 40;
constexpr int patient_solves = 8;
constexpr double linear_tolerance = 1e-3;
constexpr double force_tolerance = 3e-3;
/// A bond breaks in the same batch as the worst only if it is at least this share as overloaded.
constexpr double batch_share = 0.6;

constexpr Vec6 at_rest{};

const Vec6& of_node(std::span<const Vec6> values, std::uint32_t node) {
    return node == no_node ? at_rest : values[node];
}

Vec6 momentum_of(const Node& node, const Vec6& velocity) {
    return joined(linear_part(velocity) * node.mass, node.inertia * angular_part(velocity));
}

Block stiffness_in_world(const Link& link, const Block& local) {
    Block half;
    for (std::size_t i = 0; i < 6; ++i) half[i] = link.in_world(local[i]);
    half = transposed(half);
    for (Vec6& column : half) column = link.in_world(column);
    return half;
}

/// Forces that differ by much less than this, or than the weight of the lighter body, are the same.
bool agree(const Network& network, const Link& link, const Vec6& difference) {
    const auto mass = [&](std::uint32_t node) { return node == no_node ? unlimited : network.nodes[node].mass; };
    const double lever = 1e-9 + length(link.b == no_node ? link.arm_a : link.arm_b);
    const auto size = [&](const Vec6& load) { return length(linear_part(load)) + length(angular_part(load)) / lever; };
    return size(difference) <= force_tolerance * (size(link.load) + 10 * std::min(mass(link.a), mass(link.b)));
}

} // namespace

void NetworkSolver::lay_out(const Network& network) {
    matrix_.diagonal.resize(network.nodes.size());
    matrix_.edges.clear();
    std::size_t strong_edges = 0;
    for (const Link& link : network.links) {
        if (link.a == no_node || link.b == no_node) continue;
        matrix_.edges.push_back({std::min(link.a, link.b), std::max(link.a, link.b)});
        if (link.is_bond()) strong_edges = matrix_.edges.size();
    }
    matrix_.coupling.resize(matrix_.edges.size());
    linear_.analyse(matrix_, strong_edges);
    positions_.clear();
    for (const Node& node : network.nodes) positions_.push_back(node.position);
}

double NetworkSolver::assemble(const Network& network, double dt) {
    const double rate = 1 / square(dt);
    forces_.resize(network.nodes.size());
    for (std::size_t i = 0; i < network.nodes.size(); ++i) {
        const Node& node = network.nodes[i];
        Vec6 lag = motions_[i];
        add_scaled(lag, node.velocity, -dt);
        forces_[i] = node.force;
        add_scaled(forces_[i], momentum_of(node, lag), -rate);
        matrix_.diagonal[i] = block_diagonal(Mat3::identity() * (node.mass * rate), node.inertia * rate);
    }
    nonlinear_.clear();
    tangents_.clear();
    double energy = 0;
    std::size_t edge = 0;
    for (std::uint32_t i = 0; i < network.links.size(); ++i) {
        const Link& link = network.links[i];
        const Vec6 local_load = link_load(network, link, strains_[i]);
        const Vec6 load = link.in_world(local_load);
        Block stiffness;
        if (link.kind == LinkKind::elastic) {
            stiffness = link.stiffness_in_world(link.law->stiffness);
            energy += std::min(dot(local_load, strains_[i]), elastic_energy(*link.law, link.load) * 2) / 2;
        } else {
            nonlinear_.push_back(i);
            stiffness = stiffness_in_world(link, tangents_.emplace_back(link_stiffness(network, link, strains_[i])));
        }
        if (link.a != no_node) {
            add_scaled(forces_[link.a], wrench_from(load, link.arm_a), 1);
            add_scaled(matrix_.diagonal[link.a], stiffness_from(stiffness, link.arm_a, link.arm_a), 1);
        }
        if (link.b != no_node) {
            add_scaled(forces_[link.b], wrench_from(load, link.arm_b), -1);
            add_scaled(matrix_.diagonal[link.b], stiffness_from(stiffness, link.arm_b, link.arm_b), 1);
        }
        if (link.a == no_node || link.b == no_node) continue;
        Block& coupling = matrix_.coupling[edge++] = {};
        add_scaled(coupling,
                   link.a < link.b ? stiffness_from(stiffness, link.arm_a, link.arm_b)
                                   : stiffness_from(stiffness, link.arm_b, link.arm_a),
                   -1);
    }
    return energy;
}

double NetworkSolver::line_search(const Network& network, double dt) {
    if (nonlinear_.empty()) return 1;
    // The energy's slope along the step is start + curvature * share, plus the change in the nonlinear links.
    double start = 0, curvature = 0;
    for (std::size_t i = 0; i < network.nodes.size(); ++i) {
        start -= dot(forces_[i], steps_[i]);
        curvature += dot(momentum_of(network.nodes[i], steps_[i]), steps_[i]) / square(dt);
    }
    for (std::size_t i = 0; i < network.links.size(); ++i) {
        const Link& link = network.links[i];
        if (link.kind == LinkKind::elastic)
            curvature += dot(link_load(network, link, strain_steps_[i]), strain_steps_[i]);
    }
    const auto nonlinear_slope = [&](double share) {
        double slope = 0;
        for (const std::uint32_t i : nonlinear_) {
            Vec6 strain = strains_[i];
            add_scaled(strain, strain_steps_[i], share);
            slope += dot(link_load(network, network.links[i], strain), strain_steps_[i]);
        }
        return slope;
    };
    const double base = start - nonlinear_slope(0);
    const auto slope_at = [&](double share) { return base + curvature * share + nonlinear_slope(share); };
    const double flat = 0.01 * std::abs(start);
    double low = 0, high = 1, low_slope = start, high_slope = slope_at(1);
    if (!(start < 0) || high_slope <= flat) return 1;
    // Ending just past the least energy leaves the link that stopped the step switched on for the next one.
    for (int i = 0; i < 24 && high_slope > 10 * flat; ++i) {
        const double secant = low + (high - low) * low_slope / (low_slope - high_slope);
        const double share = i % 2 == 0 ? secant : std::sqrt(std::max(low, 1e-6 * high) * high);
        const double slope = slope_at(share);
        (slope < 0 ? low : high) = share;
        (slope < 0 ? low_slope : high_slope) = slope;
    }
    return high;
}

bool NetworkSolver::iterate(Network& network, const Settings& settings) {
    const double energy = assemble(network, settings.dt);
    steps_ = forces_;
    linear_.solve(matrix_, positions_, steps_, linear_tolerance / settings.effort, energy);
    for (std::size_t i = 0; i < network.links.size(); ++i) {
        const Link& link = network.links[i];
        strain_steps_[i] = link.strain_from(of_node(steps_, link.a), of_node(steps_, link.b));
    }
    const double share = line_search(network, settings.dt);
    for (std::size_t i = 0; i < motions_.size(); ++i) add_scaled(motions_[i], steps_[i], share);
    bool converged = true;
    std::size_t tangent = 0;
    for (std::size_t i = 0; i < network.links.size(); ++i) {
        Link& link = network.links[i];
        Vec6 expected{};
        if (link.kind != LinkKind::elastic) {
            expected = link_load(network, link, strains_[i]);
            add_scaled(expected, times(tangents_[tangent++], strain_steps_[i]), 1);
        }
        add_scaled(strains_[i], strain_steps_[i], share);
        accept_strain(network, link, strains_[i]);
        if (link.kind == LinkKind::elastic || !converged) continue;
        add_scaled(expected, link.load, -1);
        converged = agree(network, link, expected);
    }
    unsolved_ *= 1 - share;
    return converged;
}

bool NetworkSolver::break_worst(Network& network) {
    worst_.clear();
    for (std::uint32_t i = 0; i < network.links.size(); ++i) {
        const Link& link = network.links[i];
        if (!link.is_bond()) continue;
        const double used =
            link.law->ductile ? weld_utilisation(*link.law, link.load) : utilisation(*link.law, link.load);
        if (used > 1) worst_.emplace_back(-used, i);
    }
    overloaded_ = !worst_.empty();
    if (!overloaded_) return false;
    std::ranges::sort(worst_);
    // A break changes the loads of the bonds on its two bodies and on their neighbours, so those wait for a new solve.
    near_break_.assign(network.nodes.size(), false);
    links_at_.fill(network.nodes.size(), [&](const auto& put) {
        for (std::uint32_t i = 0; i < network.links.size(); ++i) {
            for (const std::uint32_t node : {network.links[i].a, network.links[i].b}) {
                if (node != no_node && network.links[i].is_bond()) put(node, i);
            }
        }
    });
    const auto is_near = [&](std::uint32_t node) { return node != no_node && near_break_[node]; };
    for (const auto& [used, index] : worst_) {
        Link& link = network.links[index];
        if (used > batch_share * worst_.front().first) break;
        if (is_near(link.a) || is_near(link.b)) continue;
        for (const std::uint32_t node : {link.a, link.b}) {
            if (node == no_node) continue;
            for (const std::uint32_t beside : links_at_[node]) {
                for (const std::uint32_t end : {network.links[beside].a, network.links[beside].b}) {
                    if (end != no_node) near_break_[end] = true;
                }
            }
        }
        breaks_.push_back({index, length(linear_part(link.load))});
        if (link.law->ductile) {
            link.kind = LinkKind::severed;
        } else {
            crack(network, link);
        }
    }
    return true;
}

void NetworkSolver::limit_energy(const Network& network, double dt) {
    Vec3 drift;
    double mass = 0;
    for (std::size_t i = 0; i < motions_.size(); ++i) {
        drift += linear_part(motions_[i]) * network.nodes[i].mass;
        mass += network.nodes[i].mass;
    }
    drift = drift / mass;
    // Twice the energies, times dt². The common drift is left alone, which keeps momentum.
    double available = -mass * length_squared(drift), found = available;
    for (std::size_t i = 0; i < motions_.size(); ++i) {
        const Node& node = network.nodes[i];
        Vec6 coasting{};
        add_scaled(coasting, node.velocity, dt);
        available +=
            dot(momentum_of(node, coasting), coasting) + 2 * square(dt) * std::max(0.0, dot(node.force, motions_[i]));
        found += dot(momentum_of(node, motions_[i]), motions_[i]);
    }
    for (const Link& link : network.links) {
        if (link.law != nullptr)
            available += square(dt) * std::max(0.0, dot(link_load(network, link, link.strain), link.strain));
    }
    if (found <= available) return;
    const double share = std::sqrt(std::max(0.0, available) / found);
    for (Vec6& motion : motions_) {
        motion = joined(drift + (linear_part(motion) - drift) * share, angular_part(motion) * share);
    }
}

void NetworkSolver::solve(Network& network, const Settings& settings) {
    lay_out(network);
    breaks_.clear();
    overloaded_ = false;
    unsolved_ = 1;
    motions_.assign(network.nodes.size(), at_rest);
    for (std::size_t i = 0; i < motions_.size(); ++i) add_scaled(motions_[i], network.nodes[i].velocity, settings.dt);
    strains_.resize(network.links.size());
    strain_steps_.resize(network.links.size());
    for (std::size_t i = 0; i < network.links.size(); ++i) {
        const Link& link = network.links[i];
        strains_[i] = link.strain;
        add_scaled(strains_[i], link.strain_from(of_node(motions_, link.a), of_node(motions_, link.b)), 1);
    }
    const double affordable = std::clamp(work_budget / static_cast<double>(linear_.work()), fewest_solves, most_solves);
    const int budget = static_cast<int>(std::ceil(affordable * settings.effort));
    for (int used = 0, in_round = 0; used < budget;) {
        const bool converged = iterate(network, settings);
        const bool last = ++used == budget;
        // Slow convergence of a few contacts must not put off breaking for ever.
        const bool nearly = ++in_round >= std::min(budget, patient_solves) && unsolved_ < 0.01;
        if (!converged && !nearly && !(last && unsolved_ < 0.01)) continue;
        if (settings.breaking && break_worst(network)) {
            in_round = 0;
            unsolved_ = 1;
        } else if (converged) {
            return;
        }
    }
    limit_energy(network, settings.dt);
}

} // namespace spall
