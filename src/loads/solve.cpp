// The loads in one island, and what gives first as they rise from those that it last bore (an event-to-event analysis).
#include "laws/scalar.h"
#include "loads/structure.h"
#include "stress/bond_link.h"

namespace spall::loads {
namespace {

/// After so many solves in a row in which cracks opened or closed, they only open, so that the active set cannot cycle.
constexpr std::uint32_t most_crack_rounds = 8;
/// A crack opens or closes only for this share of the island's greatest force, which a solve can tell from nothing.
constexpr double crack_tolerance = 1e-3;
/// The most that one solve softens a bond, and the give at which a bond that never tears is a mechanism all the same.
constexpr double greatest_softening = 4, greatest_give = 1e5;

const BondLaw& law_of(const Structure& structure, std::uint32_t bond) {
    return structure.plan->bonds[bond].geometry->law;
}

/// The laws work in single precision, and a load that overflows that is past any strength.
double used_share(const BondLaw& law, const Vec6& load) {
    const double used = utilisation(law, load);
    return std::isnan(used) ? unlimited : used;
}

/// Gravity loads only what is held, and a spin only what is free.
Vec3 field_of(const Structure& structure, const StressIsland& island) {
    return inverse(island.pose.rotation) * (island.anchored ? structure.gravity : island.angular_velocity);
}

std::uint64_t hash_of_forces(const Structure& structure, const StressIsland& island) {
    std::uint64_t hash = hash_real(0, field_of(structure, island));
    for (const std::uint32_t piece : island.pieces) {
        const Vec6& force = structure.pieces[piece].force;
        if (force == Vec6{}) continue;
        hash = hash_real(hash_real(hash_combine(hash, piece), linear_part(force)), angular_part(force));
    }
    return hash | 1U;
}

/// An intact bond has all six springs, and a closed crack only that across it.
void set_springs(Link& link, const LoadedBond& bond) {
    if (bond.seam == Seam::intact) {
        for (double& stiffness : link.stiffness) stiffness /= bond.give;
        return;
    }
    const double bears = bond.seam == Seam::bearing ? 1 : 0;
    link.stiffness = {link.stiffness[0] * bears};
    link.preload = {link.preload[0] * bears};
}

/// Whether it flows before it snaps. A weld can do either.
bool yields_under(const BondLaw& law, const LoadedBond& bond, const Vec6& load) {
    if (!law.ductile || bond.seam != Seam::intact) return false;
    const law::BondStrength strength = strength_of(law);
    return law::ductile_utilisation(strength, law::spatial_of(load)) >=
           law::weld_utilisation(strength, law::spatial_of(load));
}

/// The secant method: a bond past its yield surface is made softer, until the rest takes the excess, or it has
/// flowed so far that it tears. Returns whether it holds.
bool flow(const BondLaw& law, LoadedBond& bond) {
    Vec6 plastic{};
    for (std::size_t k = 0; k < 6; ++k) plastic[k] = bond.trial[k] * (bond.give - 1) / law.stiffness[k];
    bond.bend = std::max(bond.bend, length(angular_part(plastic)));
    if (law::is_torn(strength_of(law), law::spatial_of(plastic)) || bond.give > greatest_give) return false;
    // In a mechanism the excess stays as it is, so the steps grow while it lasts.
    const double softening = std::min(1 + (used_share(law, bond.trial) - 1) * ++bond.yields, greatest_softening);
    bond.give *= softening;
    for (double& component : bond.trial) component /= softening;
    return true;
}

} // namespace

Load load_of(const Structure& structure, std::uint32_t index) {
    const BondPlan& plan = structure.plan->bonds[index];
    const LoadedBond& bond = structure.bonds[index];
    const auto island = structure.islands.find(structure.pieces[plan.a].island);
    if (island == structure.islands.end()) return {};
    const Pose frame = island->second.shown.pose * structure.centre(plan.a) * plan.geometry->frame_a;
    if (bond.seam != Seam::intact) return {.point = frame.position};
    return {frame.rotation * linear_part(bond.load), frame.rotation * angular_part(bond.load), frame.position,
            used_share(plan.geometry->law, bond.load), bond.bend};
}

bool is_settled(const Structure& structure, const Island& island) {
    return island.bonds.empty() || island.solved_for == hash_of_forces(structure, island.shown);
}

bool settle_if_unloaded(Structure& structure, Island& island) {
    const auto is_pushed = [&](std::uint32_t piece) { return structure.pieces[piece].force != Vec6{}; };
    if (field_of(structure, island.shown) != Vec3{} || std::ranges::any_of(island.shown.pieces, is_pushed))
        return false;
    for (const std::uint32_t bond : island.bonds) structure.bonds[bond].load = structure.bonds[bond].trial = {};
    island.solved_for = hash_of_forces(structure, island.shown);
    return true;
}

bool IslandSolver::solve(Structure& structure, const Island& island, double effort, TaskSystem* tasks) {
    const StressIsland& shown = island.shown;
    const Vec3 field = field_of(structure, shown);
    const auto moving = filtered(shown.pieces, [&](std::uint32_t piece) { return !structure.is_fixed(piece); });
    network_.nodes = mapped(moving, [&](std::uint32_t piece) {
        const MassProperties& own = structure.plan->bodies[piece].type->mass;
        Node node{structure.centre(piece).position,
                  own.mass,
                  rotated(own.inertia, structure.centre(piece).rotation),
                  {},
                  structure.pieces[piece].force};
        if (shown.anchored) add_scaled(node.force, joined(field, {}), own.mass);
        return node;
    });
    if (!shown.anchored) relieve_inertia(network_, shown.mass.centre, field);
    const auto node_of = [&](std::uint32_t piece) {
        return structure.is_fixed(piece) ? no_node
                                         : std::uint32_t(std::ranges::lower_bound(moving, piece) - moving.begin());
    };
    network_.links = mapped(island.bonds, [&](std::uint32_t bond) {
        const BondPlan& plan = structure.plan->bonds[bond];
        Link link = bond_link({node_of(plan.a), node_of(plan.b)}, *plan.geometry, structure.centre(plan.a),
                              structure.centre(plan.b), structure.bonds[bond].trial);
        set_springs(link, structure.bonds[bond]);
        return link;
    });

    const double time = shown.anchored ? anchored_solve_time : law::free_solve_time;
    const bool converged = solver_.solve(network_, {time, effort, tasks});
    const auto is_sound = [](const Vec6& motion) { return dot(motion, motion) < unlimited; };
    if (!std::ranges::all_of(solver_.motions(), is_sound)) return false;
    const auto motion = [&](std::uint32_t node) { return node == no_node ? Vec6{} : solver_.motions()[node]; };
    for (std::size_t i = 0; i < island.bonds.size(); ++i) {
        const Link& link = network_.links[i];
        LoadedBond& bond = structure.bonds[island.bonds[i]];
        const double parting = link.strain_from(motion(link.a), motion(link.b))[0];
        bond.trial = bond.seam == Seam::open
                         ? Vec6{bond.trial[0] + parting * law_of(structure, island.bonds[i]).stiffness[0]}
                         : link.load;
    }
    return converged;
}

/// An active set: a crack cannot pull, and its faces cannot pass through each other.
bool IslandSolver::open_and_close_cracks(Structure& structure, Island& island) const {
    const auto force = [](const Link& link) { return length(linear_part(link.load)); };
    const double least = crack_tolerance * range_of(network_.links, force).second;
    bool changed = false;
    for (const std::uint32_t index : island.bonds) {
        LoadedBond& bond = structure.bonds[index];
        const bool opens = bond.seam == Seam::bearing && bond.trial[0] > least;
        const bool closes =
            bond.seam == Seam::open && bond.trial[0] < -least && island.crack_rounds < most_crack_rounds;
        if (opens || closes) bond.seam = opens ? Seam::open : Seam::bearing;
        changed = changed || opens || closes;
    }
    island.crack_rounds = changed ? island.crack_rounds + 1 : 0;
    return changed;
}

void IslandSolver::judge(Structure& structure, Island& island, std::vector<StressBreak>& breaks) const {
    if (open_and_close_cracks(structure, island)) return;
    const std::size_t count = island.bonds.size();
    const auto share_of = [&](std::size_t i) -> double {
        const BondLaw& law = law_of(structure, island.bonds[i]);
        return law::failing_share(static_cast<float>(used_share(law, structure.bonds[island.bonds[i]].load)),
                                  static_cast<float>(used_share(law, network_.links[i].load)));
    };
    const std::vector<double> shares = tabulated(count, share_of);
    const auto yields = [&](std::size_t i) {
        return yields_under(law_of(structure, island.bonds[i]), structure.bonds[island.bonds[i]],
                            network_.links[i].load);
    };
    double first_snap = law::far_limit;
    for (std::size_t i = 0; i < count; ++i) {
        if (shares[i] < first_snap && !yields(i)) first_snap = shares[i];
    }

    // What yields before anything snaps changes all the loads, so nothing snaps on this answer.
    std::vector<std::size_t> failing;
    bool flowed = false;
    for (std::size_t i = 0; i < count; ++i) {
        LoadedBond& bond = structure.bonds[island.bonds[i]];
        if (shares[i] >= first_snap || !yields(i)) {
            bond.yields = 0;
            continue;
        }
        flowed = true;
        if (!flow(law_of(structure, island.bonds[i]), bond)) failing.push_back(i);
    }
    if (flowed && failing.empty()) return;
    const auto snaps = [&](std::size_t i) { return shares[i] <= first_snap * (1 + law::load_tolerance) && !yields(i); };
    if (!flowed && first_snap < law::far_limit) failing = filtered(tabulated(count), snaps);

    const double share = failing.empty() ? 1 : std::min(1.0, std::ranges::min(shares));
    for (std::size_t i = 0; i < count; ++i) {
        Vec6& load = structure.bonds[island.bonds[i]].load;
        for (std::size_t k = 0; k < 6; ++k) load[k] += share * (network_.links[i].load[k] - load[k]);
    }
    for (const std::size_t i : failing) {
        LoadedBond& bond = structure.bonds[island.bonds[i]];
        if (bond.seam == Seam::intact) breaks.push_back({island.bonds[i], load_of(structure, island.bonds[i])});
        crack(bond);
    }
    island.may_split = !failing.empty();
    if (failing.empty()) island.solved_for = hash_of_forces(structure, island.shown);
}

void crack(LoadedBond& bond) {
    const Seam seam = bond.seam != Seam::intact ? Seam::gone : (bond.trial[0] < 0 ? Seam::bearing : Seam::open);
    bond = {seam, {std::min(bond.load[0], 0.0)}, {bond.trial[0]}};
}

} // namespace spall::loads
